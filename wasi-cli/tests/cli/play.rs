//! `allot play`, as a browser and as a stranger meet it.

use serde_json::{Value, json};

use crate::support::{Folder, RULES, Server};

fn serving() -> (Folder, Server, String) {
    let folder = Folder::new()
        .with("allot.yml", "version: 1\nrules: [rules.yml]\ntools: [tools]\n")
        .with("tools/bwa.xml", "<tool id='bwa' version='1'><macros><import>m.xml</import></macros></tool>")
        .with("tools/m.xml", "<macros/>")
        .with("tools/private.txt", "secret")
        .with("page/index.html", "the page");
    let server = Server::start(&folder, "allot play --playground page");
    let token = format!("Authorization: Bearer {}\r\n", server.url.split_once("#site=").unwrap().1);
    (folder, server, token)
}

#[test]
fn it_serves_the_site_to_its_own_page_and_nothing_else() {
    let (_folder, server, token) = serving();
    assert_eq!(server.ask("GET /", "", ""), (200, "the page".into()));
    let (_, body) = server.ask("GET /site", &token, "");
    let served: Value = serde_json::from_str(&body).unwrap();
    assert_eq!(served["site"]["rules"], json!([{ "name": "rules.yml", "text": RULES }]));
    assert_eq!(
        (&served["site"]["tools"][1]["name"], &served["editable"]),
        (&json!("tools/m.xml"), &json!(["rules.yml"]))
    );
    assert!(!body.contains("secret"));
    for path in ["/../rules.yml", "/%2e%2e/rules.yml", "/site/../tools/private.txt", "/site/history/0"] {
        assert_eq!(server.ask(&format!("GET {path}"), &token, "").0, 404, "{path}");
    }
    for headers in
        [String::new(), format!("{token}Origin: http://other.example\r\n"), format!("{token}Host: other.example\r\n")]
    {
        assert_eq!(server.ask("GET /site", &headers, "").0, 403, "{headers}");
    }
}

#[test]
fn it_saves_only_the_sites_files_and_never_over_a_newer_change() {
    let (folder, server, token) = serving();
    let save = |path, old, new| {
        server.ask("POST /site", &token, &json!([{ "path": path, "old": old, "new": new }]).to_string())
    };
    assert_eq!(save("tools/private.txt", "secret", "").0, 403);
    assert_eq!(save("rules.yml", RULES, "tools: [").0, 200);
    let (status, why) = save("rules.yml", RULES, "tools: {}");
    assert!(status == 409 && why.contains("has changed"), "{why}");
    assert_eq!((folder.read("rules.yml"), folder.read("tools/private.txt")), ("tools: [".into(), "secret".into()));
}

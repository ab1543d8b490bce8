//! `allot lsp` on messages that no good editor sends. `tests/editor` tries it with a real one.

use serde_json::{Value, json};

use crate::support::Folder;

fn framed(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

#[test]
fn odd_messages_are_answered_or_passed_over() {
    let folder = Folder::new();
    let document = json!({ "uri": format!("file://{}/rules.yml", folder.path().display()) });
    let at = |line: i64, character: i64| json!({ "textDocument": document, "position": { "line": line, "character": character } });
    let requests = [
        ("textDocument/hover", at(2, 5)),
        ("textDocument/completion", at(1 << 30, 1 << 40)),
        ("textDocument/hover", at(-1, 0)),
        ("textDocument/hover", Value::Null),
        ("other", Value::Null),
        ("shutdown", Value::Null),
    ];
    let request = |(id, (method, params))| framed(&json!({ "id": id, "method": method, "params": params }).to_string());
    let input = framed("{not JSON") + &String::from_iter(requests.into_iter().enumerate().map(request));
    let ran = folder.with("input", input).run("allot lsp < input");
    let bodies = ran.ends(0).split("Content-Length").skip(1).map(|frame| frame.split_once("\r\n\r\n").unwrap().1);
    let replies: Vec<Value> = bodies.map(|body| serde_json::from_str(body).unwrap()).collect();
    assert!(replies[0]["result"]["contents"]["value"].as_str().unwrap().contains("cores"), "{ran:#?}");
    assert_eq!(
        Vec::from_iter(replies.iter().map(|reply| reply["error"].is_object())),
        [false, false, true, false, true, false]
    );
    assert!(ran.stderr.contains("cannot be read"));
}

#[test]
fn a_message_of_any_claimed_length_takes_no_memory() {
    let ran = Folder::new().with("input", "Content-Length: 99999999999999\r\n\r\n").run("allot lsp < input");
    assert!(ran.ends(1).is_empty() && ran.stderr.contains("larger than the limit"), "{ran:#?}");
}

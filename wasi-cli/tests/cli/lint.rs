//! `allot lint`: its forms of output, its exit status, and `--fix`.

use std::fs;

use crate::support::Folder;

const TYPO: &str = "tools:\n  fold:  # The folding tool.\n    gpu: 1\n";

#[test]
fn the_status_is_one_for_errors_and_warnings_only() {
    let folder = Folder::new().with("typo.yml", TYPO).with("hint.yml", "tools:\n  fold: {cores: 2}\n");
    assert_eq!(folder.run("allot lint rules.yml").ends(0), "no findings\n");
    assert!(folder.run("allot lint hint.yml").ends(0).ends_with("1 hint\n"));
    assert!(folder.run("allot lint typo.yml").ends(1).contains("typo.yml:3:5"));
    folder.run("allot lint --preserve-temp-code --ignore T102,T104 typo.yml").ends(0);
    assert!(folder.run("allot lint --ignore unknown-kee typo.yml").stderr.contains("did you mean `unknown-key`?"));
    folder.run("allot lint missing.yml").refuses(&["missing.yml"]);
    folder.run("echo '{' | allot lint rules.yml --jobs -").refuses(&["<stdin>:1"]);
}

#[test]
fn unloadable_files_are_diagnostics() {
    let folder =
        Folder::new().with("yaml.yml", "tools: [").with("bytes.yml", b"tools: \xff").with("bad.yml.j2", "{% if %}");
    for (file, code) in [("yaml.yml", "yaml-syntax"), ("bytes.yml", "encoding"), ("bad.yml.j2", "template")] {
        let ran = folder.run(&format!("allot lint --format json {file}"));
        ran.ends(1);
        let first = &ran.json()[0];
        assert_eq!([&first["file"], &first["code"], &first["severity"]], [file, code, "error"]);
    }
}

#[test]
fn text_from_the_files_cannot_start_a_github_command() {
    let folder = Folder::new().with("a,b.yml", "tools:\n  fold:\n    \"x\\n::error::100%\": 1\n");
    let ran = folder.run("allot lint --format github a,b.yml");
    let lines: Vec<&str> = ran.ends(1).lines().collect();
    assert_eq!(lines.len(), 2);
    assert!(lines[0].starts_with("::warning file=a%2Cb.yml,line=3,endLine=3,col=5,") && lines[0].contains("100%25"));
}

#[test]
fn many_hints_are_counted_until_asked_for() {
    let tools: String = (0..11).map(|number| format!("  tool{number}$: {{cores: 2}}\n")).collect();
    let folder = Folder::new().with("many.yml", format!("tools:\n{tools}"));
    assert_eq!(
        folder.run("allot lint many.yml").ends(0),
        "11 hints\n`--hints` shows the hints:\n    11 cores-without-mem\n"
    );
    assert_eq!(folder.run("allot lint --hints many.yml").ends(0).matches("hint[cores-without-mem]").count(), 11);
}

#[test]
fn fixing_keeps_the_encoding_and_a_templates_own_text() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let template = format!("{{# Sizes. #}}\n{TYPO}    mem: {{{{ 2 * 4 }}}}\n");
    let folder = Folder::new().with("wide.yml", utf16(TYPO)).with("site.yml.j2", &template);
    assert_eq!(folder.run("allot lint --fix wide.yml site.yml.j2").ends(0), "no findings\n");
    assert_eq!(fs::read(folder.path().join("wide.yml")).unwrap(), utf16(&TYPO.replace("gpu", "gpus")));
    assert_eq!(folder.read("site.yml.j2"), template.replace("gpu", "gpus"));
}

#[test]
fn checks_can_be_looked_up() {
    let folder = Folder::new();
    assert!(folder.run("allot lint --list").ends(0).contains("\nunknown-key\tT104\n"));
    assert!(folder.run("allot lint --explain T102").ends(0).starts_with("### cores-without-mem"));
    folder.run("allot lint --explain nothing").refuses(&["no check named `nothing`"]);
}

#[test]
fn fixing_never_replaces_a_job_configuration_with_the_rules_inside_it() {
    let conf = "execution:\n  environments:\n    tpv_dispatcher:\n      tpv_configs:\n        - tools:\n            fold: {gpu: 1}\n";
    let folder = Folder::new().with("job_conf.yml", conf);
    let ran = folder.run("allot lint --fix --job-conf job_conf.yml");
    assert!(ran.stderr.contains("job_conf.yml:6: not fixed (write `gpus`)"), "{ran:#?}");
    assert_eq!(folder.read("job_conf.yml"), conf);
}

#[test]
fn rules_that_would_still_not_load_are_neither_promised_a_fix_nor_given_one() {
    let text = format!("{TYPO}    inherits: elsewhere\n");
    let folder = Folder::new().with("part.yml", &text);
    assert!(folder.run("allot lint part.yml").ends(1).ends_with("1 error, 1 warning\n"));
    assert!(folder.run("allot lint --fix part.yml").stderr.contains("the result would not load (part.yml:4:"));
    assert_eq!(folder.read("part.yml"), text);
}

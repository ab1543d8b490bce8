//! `fmt` and `test`, which can change users' files.

use crate::support::{Folder, RULES};

pub const STALE_SUITE: &str =
    "version: 1\nrules: [rules.yml]\ntests:\n  - job: {tool: bwa}\n    expect: {cores: 2}  # why\n";

#[test]
fn fmt_prints_checks_or_writes() {
    let untidy = RULES.replace("  ", "    ").replace("        fail", "      fail");
    let folder = Folder::new().with("untidy.yml", &untidy).with("broken.yml", "tools: [");
    assert_eq!(folder.run("allot format untidy.yml").ends(0), RULES);
    assert_eq!(folder.run("allot fmt --check rules.yml untidy.yml").ends(1), "not tidy: untidy.yml\n");
    assert_eq!(folder.read("untidy.yml"), untidy);
    folder.run("allot fmt --write broken.yml untidy.yml").refuses(&["broken.yml:1:"]);
    assert_eq!((folder.read("untidy.yml").as_str(), folder.read("broken.yml").as_str()), (RULES, "tools: ["));
}

#[test]
fn a_rewritten_file_stays_behind_its_link() {
    let folder = Folder::new().with("real/site.yml", "tools:   {}\n");
    let ran = folder.run("ln -s real/site.yml link.yml && allot fmt -w link.yml && readlink link.yml && ls -A real");
    assert_eq!((ran.ends(0), folder.read("real/site.yml").as_str()), ("real/site.yml\nsite.yml\n", "tools: {}\n"));
}

#[test]
fn a_suite_fails_until_it_is_updated() {
    let folder = Folder::new().with("suite.yml", STALE_SUITE);
    assert!(folder.run("allot test suite.yml --junit out.xml").ends(1).contains("cores: expected 2, got 4"));
    assert!(folder.read("out.xml").contains("<failure message=\"cores: expected 2, got 4\">"));
    assert!(folder.run("allot test suite.yml --update").ends(0).ends_with("1 passed, 0 failed\n"));
    assert_eq!(folder.read("suite.yml"), STALE_SUITE.replace("cores: 2", "cores: 4"));
}

#[test]
fn coverage_adds_up_over_suites_in_several_folders() {
    let refusing =
        "{version: 1, rules: ../rules.yml, tests: [{job: {tool: bwa, inputs: [size: 1T]}, expect: {message: large}}]}";
    let folder = Folder::new().with("suite.yml", STALE_SUITE.replace('2', "4")).with("more/suite.yml", refusing);
    let expected = "coverage: 1 of 1 rules fired, 1 of 1 destinations chosen\n2 passed, 0 failed\n";
    assert_eq!(folder.run("allot test ./suite.yml more/suite.yml").ends(0), expected);
    folder.run("allot test rules.yml").refuses(&["a rule file, not a test suite"]);
}

#[test]
fn a_rewritten_file_keeps_its_encoding() {
    let wide = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>();
    let folder =
        Folder::new().with("site.yml", wide("tools:   {}\n")).with("suite.yml", format!("\u{feff}{STALE_SUITE}"));
    folder.run("allot fmt -w site.yml && allot test --update suite.yml").ends(0);
    assert_eq!(std::fs::read(folder.path().join("site.yml")).unwrap(), wide("tools: {}\n"));
    assert!(folder.read("suite.yml").starts_with("\u{feff}version"));
}

#[test]
fn no_suite_is_updated_unless_all_can_be() {
    let folder = Folder::new().with("suite.yml", STALE_SUITE).with("broken.yml", "tests: [");
    folder.run("allot test --update suite.yml broken.yml").refuses(&["broken.yml:1"]);
    folder.run("allot test --update - < suite.yml").refuses(&["cannot be changed in place"]);
    assert_eq!(folder.read("suite.yml"), STALE_SUITE);
}

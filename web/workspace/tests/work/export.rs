use allot_core::SourceFile;
use allot_core::suite::Suite;
use allot_workspace::{Kind, export};

use crate::{RULES, SUITE, id, site};

#[test]
fn an_exported_suite_names_the_open_files_and_keeps_all_else() {
    let tests = "tests: [{job: {tool: {id: t, version: 1.10}}, expect: {cores: 1}}]";
    let suites = [
        format!("version: 1 # kept\r\nrules:\r\n  - old.yml\r\n  - 'b.yml' # last\r\n# kept\r\n{tests}\r\n"),
        format!("version: 1\nrules:\n- old.yml\nvars: old.yml\n{tests} # kept"),
        format!("version: 1\nrules:\nvars: [\n  old.yml\n]\n{tests} # kept"),
        format!(".all: &all [x.yml]\nversion: 1\nrules: *all\n{tests} # kept"),
        format!("  version: 1\n  {tests} # kept"),
        format!("{{version: 1, {tests}}} # kept"),
    ];
    for suite in suites {
        let files = [("a.yml", RULES), ("my site, 2.yml", RULES), ("vars.yml", "a: 1"), ("tests.yml", &suite)];
        let exported = export::files(site(&files).workspace()).pop().unwrap().text;
        let read =
            Suite::read(SourceFile::new("", &exported)).unwrap_or_else(|faults| panic!("{exported}: {faults:?}"));
        assert_eq!((read.rules, read.vars), (vec!["a.yml".into(), "my site, 2.yml".into()], vec!["vars.yml".into()]));
        assert!(exported.contains(tests) && exported.matches("# kept").count() == suite.matches("# kept").count());
        assert_eq!(
            exported.matches('\n').count() == exported.matches("\r\n").count(),
            suite.contains('\r') || !exported.contains('\n')
        );
    }
}

#[test]
fn a_suite_that_is_right_is_left_alone() {
    let session = site(&[("rules.yml", RULES), ("tests.yml", SUITE)]);
    assert_eq!(export::files(session.workspace()), *session.workspace().files);
    assert_eq!(export::expectations(SUITE), ["cores: 1"]);
}

#[test]
fn the_command_quotes_names() {
    let mut session = site(&[("a.yml", SUITE), ("b.yml", SUITE), ("c.yml", SUITE)]);
    session.rename(id(&session, "b.yml"), "Ann's $tests.yml", Kind::Tests).unwrap();
    session.rename(id(&session, "c.yml"), "-c.yml", Kind::Tests).unwrap();
    assert_eq!(export::command(session.workspace()), r"allot test a.yml 'Ann'\''s $tests.yml' ./-c.yml");
}

//! What a slip in YAML is called.

use allot_core::SourceFile;
use allot_core::source::yaml::parse;

/// The line and the message, for these lines of a tool's entry.
fn fault(entry: &str) -> (u32, String) {
    let file = SourceFile::new("rules.yml", &format!("tools:\n  t:\n{entry}\ndestinations: {{}}\n"));
    let problem = parse(&file, 0).unwrap_err();
    (file.place(problem.span.bytes()).line, problem.message)
}

#[test]
fn a_missing_space_is_named_on_its_own_line() {
    for (entry, line) in [
        ("    mem: 4\n    cores:20", 4),
        ("    mem: 4\n    cores:20\n    gpus: 1", 4),
        ("    cores:20\n    mem: 4", 3),
        ("    cores:20\r\n\r\n    mem: 4", 3),
        ("    rules:\n    - cores:20\n      mem: 4", 4),
    ] {
        assert_eq!(fault(entry), (line, "`cores:` needs a space after it".into()), "{entry}");
    }
}

#[test]
fn usual_slips_are_told_in_plain_words() {
    for (entry, words) in [
        ("    mem: 4\n    cores 2\n    gpus: 1", "neither `key: value`"),
        ("    mem: 4\n      cores: 2", "a key cannot start here"),
        ("    mem: 4\n   cores: 2", "does not line up"),
        ("    fail: \"too large", "a quote is never closed"),
        ("    if: 'a' in tool.id", "after its closing quote"),
        ("    fail: {cores} is too many", "after its closing bracket"),
        ("    if: \"\\d\"", "a backslash starts an escape"),
        ("    mem: *big", "`&name`"),
        ("    if: | True", "may follow `|`"),
        ("    fail: @home", "cannot start with this character"),
        ("    tags: [a, b}", "no opening one"),
        ("    rules:\n      - if: a\n      mem: 2", "items of a list"),
    ] {
        let (_, message) = fault(entry);
        assert!(message.contains(words), "{entry}: {message}");
    }
}

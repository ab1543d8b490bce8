//! Patterns as entry keys. Their agreement with Python's `re` is tested in `tests/python`.

use allot_core::pattern::{Anchor, Fault, Pattern, check, example};
use allot_core::value::Runtime;

/// Every text of up to `length` of these parts.
fn words(parts: &[&str], length: usize) -> Vec<String> {
    let shorter = if length == 0 { Vec::new() } else { words(parts, length - 1) };
    let longer = shorter.iter().flat_map(|start| parts.iter().map(move |part| format!("{start}{part}")));
    std::iter::once(String::new()).chain(longer).collect()
}

#[test]
fn the_quick_paths_agree_with_the_full_parser_and_matcher() {
    let texts = words(&["a", "b"], 3);
    for written in words(&["a", ".", ".*", "*", "$", "^"], 4) {
        assert_eq!(check(&written).is_ok(), Pattern::new(&written).is_ok(), "{written}");
        let Ok(pattern) = Pattern::new(&written) else { continue };
        for text in &texts {
            let found = pattern.find(&mut Runtime::default(), text, 0, Anchor::Start);
            assert_eq!(
                pattern.matches_start(text).ok(),
                found.ok().map(|found| found.is_some()),
                "{written} on {text}"
            );
        }
    }
}

#[test]
fn examples_are_plausible_and_match() {
    assert_eq!(example("shed.org/repos/.*/bwa/.*").unwrap(), "shed.org/repos/any/bwa/1.0");
    assert_eq!(example(r".*@example\.org$").unwrap(), "any@example.org");
    assert_eq!(example(r"(?!fold)(fold|train)_\d{2}[x-z]").unwrap(), "train_00x");
    assert_eq!(example("a$b"), None);
    assert_eq!(example("((a{9999}){9999}){9999}"), None);
}

#[test]
fn size_nesting_and_backtracking_are_limits() {
    assert_eq!(check(&"(".repeat(5000)).unwrap_err().fault, Fault::Limit);
    assert_eq!(check(&"a".repeat(1 << 20)).unwrap_err().fault, Fault::Limit);
    for runaway in [r"(a*)*\1b", "(a|a)*b", "(((){999}){999}){999}"] {
        assert!(!Pattern::new(runaway).unwrap().matches_start(&"a".repeat(50)).unwrap_err().is_catchable());
    }
    let deepest = format!("{}a{}", "(?:b|".repeat(29), ")+".repeat(29));
    assert_eq!(Pattern::new(&deepest).unwrap().matches_start("a").ok(), Some(true));
}

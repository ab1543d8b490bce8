//! The reference of keys and names.

use allot_core::galaxy;
use allot_core::reference::reference;

#[test]
fn every_key_and_name_is_described() {
    let reference = reference();
    for groups in [&reference.keys, &reference.names] {
        for (group, term) in groups.iter().flat_map(|group| group.terms.iter().map(move |term| (group, term))) {
            assert!(term.description.ends_with('.'), "describe {}.{} in descriptions.txt", group.name, term.name);
            assert!(term.group.is_none_or(|inner| groups.iter().any(|group| group.name == inner)), "{term:?}");
        }
    }
    for name in galaxy::VARIABLES {
        assert!(reference.names[0].terms.iter().any(|term| term.name == *name), "describe the variable {name}");
    }
}

#[test]
fn rhai_has_its_own_functions_and_none_of_pythons_words() {
    let groups = reference().rhai_names;
    for term in groups.iter().flat_map(|group| &group.terms) {
        let text = format!("{} {}", term.takes, term.description);
        assert!(["None", "dict", "=..."].iter().all(|word| !text.contains(word)), "{text}");
    }
    for name in ["refuse", "wait", "try_next"] {
        assert!(groups[0].terms.iter().any(|term| term.name == name && term.description.ends_with('.')), "{name}");
    }
}

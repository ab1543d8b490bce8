//! Schedulers' listings of their machines. The cases are in `tests/inventory`.

use allot_core::inventory::Inventory;
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    case: String,
    listing: String,
    nodes: String,
    warnings: Vec<String>,
    line: u32,
    error: Option<String>,
}

fn cases() -> Vec<Case> {
    serde_yaml::from_str(include_str!("../../../tests/inventory/listings.yml")).unwrap()
}

#[test]
fn listings_give_their_nodes_however_they_were_saved() {
    for case in cases().iter().filter(|case| case.error.is_none()) {
        let from_windows = format!("\u{feff}{}", case.listing.replace('\n', "\r\n"));
        for listing in [&case.listing, &from_windows, &format!("[ann@login ~]$ cat listing\n\n{}\n\n", case.listing)] {
            // A prompt cannot be told from the first row of a table without a header.
            if listing.starts_with("[ann") && case.case.contains("without") {
                continue;
            }
            let inventory =
                Inventory::read("listing", listing).unwrap_or_else(|error| panic!("{}: {error}", case.case));
            let yaml = inventory.to_yaml();
            assert_eq!(yaml.lines().skip(1).map(str::trim).collect::<Vec<_>>(), case.nodes.lines().collect::<Vec<_>>());
            assert_eq!(inventory.warnings.iter().map(|warning| &*warning.code).collect::<Vec<_>>(), case.warnings);
            let rules = RuleSet::load(vec![SourceFile::new("nodes.yml", &inventory.to_rule_file("a: b"))]).unwrap();
            let loaded = rules.dump().get("destinations").unwrap().get("a: b").unwrap().get("nodes").cloned();
            assert_eq!(loaded, Some(inventory.nodes));
        }
    }
}

#[test]
fn a_bad_listing_is_refused_at_its_line() {
    for case in cases() {
        let Some(expected) = &case.error else { continue };
        let error = Inventory::read("listing", &case.listing).expect_err(&case.case);
        assert!(error.message.contains(expected), "{}: {error}", case.case);
        assert_eq!(error.place.line, case.line, "{}", case.case);
    }
}

#[test]
fn a_listing_cut_anywhere_gives_nodes_that_load_or_an_error() {
    for listing in cases().iter().map(|case| &case.listing).filter(|listing| !listing.contains("99999")) {
        for end in (0..listing.len()).step_by(7) {
            let Ok(inventory) = Inventory::read("listing", &listing[..end]) else { continue };
            let file = SourceFile::new("nodes.yml", &inventory.to_rule_file("cluster"));
            assert!(RuleSet::load(vec![file]).is_ok(), "{}", &listing[..end]);
        }
    }
}

//! Advice over a site's own rules.

use allot_core::advise::Action;

use super::*;

/// The report, and the site's rules with its rule file on top.
fn over(site: &str, history: &Jobs) -> (Report, RuleSet) {
    let report = history.advise_over(&load(&[SITE, site]));
    let advised = load(&[SITE, site, &report.rules()]);
    (report, advised)
}

#[test]
fn the_baseline_is_what_the_rules_decide() {
    let site = "global: {default_inherits: default}\ntools:\n  default: {cores: 2, mem: cores * 20}\n  tight: {mem: 2}\n  right: {mem: 4.4}\n";
    let history = ["plain", "tight", "right"].iter().fold(jobs(), |jobs, name| jobs.steady(name, 10, 8.0, 4.0));
    let (report, advised) = over(site, &history);
    let outcome =
        |name| (tool(&report, name).mem_now.unwrap(), tool(&report, name).action, memory(&advised, name, 0.0).unwrap());
    assert_eq!(
        ["plain", "tight", "right"].map(outcome),
        [(40.0, Action::Cut, 4.22), (2.0, Action::Raise, 4.22), (4.4, Action::Keep, 4.4)]
    );
    assert!((report.backtest.compared.gib_hours_now - 3.0 * (40.0 + 6.0 + 4.4)).abs() < 1e-3);
}

#[test]
fn advice_wins_over_entries_rules_and_the_tools_own_limits() {
    let history = jobs().sized(&format!("{BWA}/1.0"), 20, 64.0, |_| 4.0);
    let sites = [
        format!("tools:\n  {BWA}/.*: {{mem: 64}}\n  .*bwa.*: {{mem: 50}}\n"),
        format!("tools:\n  {BWA}/.*:\n    mem: 30\n    rules:\n      - {{if: input_size > 5, mem: 64}}\n"),
        format!("tools:\n  {BWA}/.*: {{mem: 64, min_mem: 32}}\n"),
        format!("tools:\n  {BWA}/.*: {{mem: 1, max_mem: 2}}\n"),
        "global: {default_inherits: default}\ntools:\n  default:\n    rules:\n      - if: true\n        execute: entity.mem = 64\n".to_owned(),
    ];
    for site in sites {
        let (_, advised) = over(&site, &history);
        assert_eq!([1.0, 15.0].map(|size| memory(&advised, &format!("{BWA}/2.0"), size)), [Some(4.2); 2], "{site}");
    }
}

#[test]
fn what_the_history_does_not_show_is_left_to_the_rules() {
    let site = "tools:\n  a:\n    mem: 30\n    rules:\n      - {if: input_size > 5, mem: 64}\n";
    let (_, advised) = over(site, &jobs().sized("a", 20, 64.0, |_| 4.0));
    assert_eq!(memory(&advised, "a", 500.0), Some(64.0));
    let (report, _) = over(site, &jobs().steady("a", 20, 64.0, 4.0));
    assert_eq!(report.tools[0].reason, "its rules go by input size, which the history lacks");
}

#[test]
fn other_tools_and_roles_keep_what_they_had() {
    let site = "tools:\n  cat: {mem: 30}\n  child: {inherits: cat}\nroles:\n  training: {mem: 1}\n";
    let (_, advised) = over(site, &jobs().steady("cat", 10, 30.0, 4.0));
    assert_eq!(["cat", "cat2", "child"].map(|name| memory(&advised, name, 0.0)), [Some(4.22), Some(30.0), Some(30.0)]);
    assert_eq!(
        given(&advised, "cat", 0.0, ", \"user\": {\"email\": \"a@b.c\", \"roles\": [\"training\"]}").0,
        Some(1.0)
    );
}

#[test]
fn the_sites_policy_holds_and_is_reported() {
    let history = jobs().steady("a", 10, 30.0, 4.0);
    let (report, advised) = over("tools:\n  a: {mem: 30}\ndestinations:\n  local: {min_mem: 8}\n", &history);
    assert_eq!((report.tools[0].mem, memory(&advised, "a", 0.0)), (Some(8.0), Some(8.0)));
    assert_eq!(report.tools[0].notes, ["a limit or a destination in the rules holds some jobs at 8 GiB"]);
    for (destination, reason) in
        [("{mem: 30}", "would undo the advice"), ("{min_accepted_mem: 16}", "would no longer place its jobs")]
    {
        let (report, advised) =
            over(&format!("tools:\n  a: {{mem: 30}}\ndestinations:\n  local: {destination}\n"), &history);
        assert!(report.tools[0].reason.contains(reason), "{}", report.tools[0].reason);
        assert_eq!(memory(&advised, "a", 0.0), Some(30.0));
    }
}

#[test]
fn fewer_cores_do_not_take_away_memory_that_is_reckoned_from_them() {
    let (site, id) = (format!("tools:\n  {BWA}/.*: {{cores: 8, mem: cores * 4}}\n"), format!("{BWA}/1.0"));
    let history = jobs().using(8, 1.0, UNKNOWN).steady(&id, 10, 32.0, 30.0);
    for advised in [over(&site, &history).1, load(&[SITE, &site, &history.advise().rules()])] {
        assert_eq!(given(&advised, &id, 0.0, ""), (Some(32.0), Some(1.0)));
    }
}

#[test]
fn jobs_that_the_rules_cannot_place_are_reported() {
    let (report, _) = over("tools:\n  a:\n    mem: app.config.memory\n", &jobs().steady("a", 10, 30.0, 4.0));
    assert_eq!(report.tools[0].mem_now, Some(30.0));
    assert!(report.notes[0].starts_with("the rules do not place 10 jobs"), "{:?}", report.notes);
}

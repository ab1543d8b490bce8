//! Writing advice into a site's own files.

use allot_core::advise::Edits;

use super::*;

const NOTE: &str = "# allot: raw 4.2 from 10 jobs; was 8";

/// Edits `site`, which is loaded after a file that may not be edited.
fn edit(site: &str, history: &Jobs, replace_expressions: bool) -> Edits {
    let rules = load(&[&format!("global: {{default_inherits: default}}\ntools:\n  default: {{mem: 8}}\n{SITE}"), site]);
    history.advise_over(&rules).edit(&rules, &|name| name == "1.yml", replace_expressions)
}

#[test]
fn only_the_advised_value_changes_whatever_the_layout() {
    let cases = [
        (
            "# Ours.\ntools:\n  z: {mem: 1}\n\n  a$:  # why\n    mem:   8   # a guess\n    cores: 2\n",
            "# Ours.\ntools:\n  z: {mem: 1}\n\n  a$:  # why\n    mem: 4.22   # a guess  NOTE\n    cores: 2\n",
        ),
        (
            "tools:\n  a$:  # why\n    # Two do.\n    cores: 2\n",
            "tools:\n  a$:  # why\n    mem: 4.22  NOTE\n    # Two do.\n    cores: 2\n",
        ),
        ("tools:\r\n  a$:\r\n    cores: 2\r\n", "tools:\r\n  a$:\r\n    mem: 4.22  NOTE\r\n    cores: 2\r\n"),
        ("tools:\n  a$:\n    mem: '8'", "tools:\n  a$:\n    mem: 4.22  NOTE"),
        ("tools:\n  a$:\n    mem:  # ż\n      8\n", "tools:\n  a$:\n    mem: 4.22  # ż  NOTE\n"),
        ("tools:\n  a$: {cores: 2, mem: 8}  # c\n", "tools:\n  a$: {cores: 2, mem: 4.22}  # c\n"),
        ("tools:\n  a$: {cores: 2}\n", "tools:\n  a$: {mem: 4.22, cores: 2}\n"),
        (
            "tools:\n    z:\n        mem: 1\n\n# Next.\nusers: {}\n",
            "tools:\n    z:\n        mem: 1\n    a$:\n        mem: 4.22  NOTE\n\n# Next.\nusers: {}\n",
        ),
        ("tools: {}  # none yet\n", "tools:  # none yet\n  a$:\n    mem: 4.22  NOTE\n"),
        ("users: {}", "users: {}\n\ntools:\n  a$:\n    mem: 4.22  NOTE"),
        // An entry that others depend on is left as it is.
        (
            "tools:\n  a: &usual\n    mem: 8\n  b: *usual\n",
            "tools:\n  a: &usual\n    mem: 8\n  b: *usual\n  a$:\n    mem: 4.22  NOTE\n",
        ),
        (
            "tools:\n  a: {mem: 8}\n  b: {inherits: a}\n",
            "tools:\n  a: {mem: 8}\n  b: {inherits: a}\n  a$:\n    mem: 4.22  NOTE\n",
        ),
        (
            "tools:\n  a$: {mem: 8}\n  b: {inherits: a$}\n",
            "tools:\n  a$: {mem: 8}\n  b: {inherits: a$}\n  '(?:a$)':\n    mem: 4.22  NOTE\n",
        ),
        (
            "tools:\n  b: {mem: &size 8}\n  a$: {mem: *size}\n",
            "tools:\n  b: {mem: &size 8}\n  a$: {mem: *size}\n  '(?:a$)':\n    mem: 4.22  NOTE\n",
        ),
        ("tools:\n  a|b: {mem: 8}\n", "tools:\n  a|b: {mem: 8}\n  a$:\n    mem: 4.22  NOTE\n"),
        (
            "tools:\n  b: {mem: &size 8}\n  a: {mem: *size}\n",
            "tools:\n  b: {mem: &size 8}\n  a: {mem: *size}\n  a$:\n    mem: 4.22  NOTE\n",
        ),
        (
            "tools:\n  b: &usual {mem: 8}\n  a:\n    <<: *usual\n",
            "tools:\n  b: &usual {mem: 8}\n  a:\n    <<: *usual\n  a$:\n    mem: 4.22  NOTE\n",
        ),
    ];
    for (before, after) in cases {
        let edits = edit(before, &jobs().steady("a", 10, 8.0, 4.0), false);
        assert_eq!(
            edits.files.iter().map(|file| &file.text).collect::<Vec<_>>(),
            [&after.replace("NOTE", NOTE)],
            "{before}"
        );
        assert_eq!(edit(&edits.files[0].text, &jobs().steady("a", 10, 8.0, 4.0), false), Edits::default());
    }
}

#[test]
fn an_expression_is_replaced_only_when_asked() {
    let history = jobs().steady("a", 10, 8.0, 4.0);
    for value in ["2 * 4", "|\n      half = 4\n      2 * half"] {
        let site = format!("tools:\n  a$:\n    mem: {value}\n    cores: 1\n");
        let unasked = edit(&site, &history, false);
        assert!(
            unasked.files.is_empty()
                && unasked.unwritten[0].is_expression
                && unasked.unwritten[0].reason.contains("1.yml:")
        );
        assert_eq!(
            edit(&site, &history, true).files[0].text,
            format!("tools:\n  a$:\n    mem: 4.22  {NOTE}\n    cores: 1\n")
        );
    }
}

#[test]
fn a_later_round_updates_its_own_lines_in_either_language() {
    for start in ["", "global: {language: rhai}\n"] {
        for entry in ["    mem: 200\n", "    rules:\n      - {if: true, mem: 200}\n"] {
            let first = edit(
                &format!("{start}tools:\n  a$:\n{entry}"),
                &jobs().sized("a", 30, 64.0, |size| 4.0 + 4.0 * size),
                false,
            );
            let second = edit(&first.files[0].text, &jobs().sized("a", 30, 64.0, |size| 3.0 + size), false);
            let text = &second.files[0].text;
            assert_eq!(text.lines().count(), first.files[0].text.lines().count(), "{text}");
            assert!((13.0..15.0).contains(&memory(&load(&[SITE, text]), "a", 10.0).unwrap()), "{text}");
        }
    }
}

#[test]
fn a_pattern_that_covers_a_whole_repository_is_not_changed_for_one_tool() {
    let site = "tools:\n  toolshed.g2.bx.psu.edu/repos/devteam/bwa/.*: {mem: 8}\n";
    let id = |name: &str| format!("toolshed.g2.bx.psu.edu/repos/devteam/bwa/{name}/1.0");
    let rules = load(&[SITE, &edit(site, &jobs().steady(&id("bwa"), 10, 8.0, 4.0), false).files[0].text]);
    assert_eq!(["bwa", "bwa_mem"].map(|name| memory(&rules, &id(name), 0.0)), [Some(4.22), Some(8.0)]);
}

#[test]
fn cores_and_gpu_memory_are_written_too() {
    let history = jobs().using(8, 1.0, 13.0).steady("a", 10, 8.0, 4.0);
    let text = &edit("tools:\n  a$: {cores: 8, gpus: 1, accelerator: {min_mem: 40}}\n", &history, false).files[0].text;
    assert_eq!(text, "tools:\n  a$: {mem: 4.22, cores: 1, gpus: 1, accelerator: {min_mem: 14}}\n");
}

#[test]
fn a_key_that_other_tools_match_is_never_cut() {
    let shed = "shed.example.org/repos/lab/align";
    let [own, longer] = ["align", "align_add"].map(|name| format!("{shed}/{name}/1.0"));
    let cases = [
        (format!("{shed}/align/*"), &*own, &*longer),
        (format!("{shed}/align"), &own, &longer),
        (format!("{shed}/align.*"), &own, &longer),
        (format!("{shed}/align/?"), &own, &longer),
        (format!("{shed}/align(_add)?/.*"), &own, &longer),
        (format!("{shed}/align/.*|sort"), &own, "sort"),
        (".*/align/align/.*".into(), &own, "shed.example.org/repos/other/align/align/1.0"),
        ("align".into(), "align", "align_add"),
    ];
    for (key, advised, other) in cases {
        let edits = edit(&format!("tools:\n  {key}: {{mem: 8}}\n"), &jobs().steady(advised, 10, 8.0, 4.0), false);
        let rules = load(&[SITE, &edits.files[0].text]);
        assert_eq!([advised, other].map(|id| memory(&rules, id, 0.0)), [Some(4.22), Some(8.0)], "{key}");
    }
    let exact = |mem| format!("tools:\n  {shed}/align/.*: {{mem: {mem}}}\n");
    assert_eq!(edit(&exact(8.0), &jobs().steady(&own, 10, 8.0, 4.0), false).files[0].text, exact(4.22));
}

#[test]
fn the_heirs_of_a_namesake_in_another_file_keep_their_memory() {
    let shared = format!("tools:\n  a$: {{cores: 1}}\n  b: {{inherits: a$}}\n{SITE}");
    let rules = load(&[&shared, "tools:\n  z: {mem: 1}\n"]);
    let edits = jobs().steady("a", 10, 8.0, 4.0).advise_over(&rules).edit(&rules, &|name| name == "1.yml", false);
    let rules = load(&[&shared, &edits.files[0].text]);
    assert_eq!(["a", "b"].map(|id| memory(&rules, id, 0.0)), [Some(4.22), None]);
}

#[test]
fn advice_that_no_writable_file_can_carry_is_reported() {
    let rules = load(&["tools:\n  a: {mem: 16}\n", &format!("tools:\n  a: {{mem: 8}}\n{SITE}")]);
    let edits = jobs().steady("a", 10, 8.0, 4.0).advise_over(&rules).edit(&rules, &|name| name == "0.yml", false);
    assert!(edits.files.is_empty() && edits.unwritten[0].reason.starts_with("no file that can be edited"));
}

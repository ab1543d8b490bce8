//! What `lint --fix` applies, what it only offers, and what it declines.

use allot_core::data::Data;
use allot_core::lint::{self, Mended, Options};
use allot_core::source::{self, Diagnostic, Severity, SourceFile};

const CLUSTER: &str = "destinations:\n  cluster: {runner: slurm}\n";

fn files(texts: &[&str]) -> Vec<SourceFile> {
    texts.iter().enumerate().map(|(index, text)| SourceFile::new(format!("{index}.yml"), text)).collect()
}

fn mend(texts: &[&str]) -> Mended {
    lint::mend(files(texts), &Options::default(), &|_| true)
}

fn finding(text: &str) -> Diagnostic {
    let found = lint::lint(files(&[text]), &Options::default());
    found.into_iter().find(|it| it.severity > Severity::Hint).unwrap_or_else(|| panic!("nothing is found in {text}"))
}

fn tool(body: &str) -> String {
    format!("tools:\n  fold$:\n    {}\n{CLUSTER}", body.replace('\n', "\n    "))
}

#[test]
fn what_can_be_nothing_else_is_fixed() {
    for (before, after) in [
        ("core: 4", "cores: 4"),
        ("Cores: 4", "cores: 4"),
        ("coers: 4", "cores: 4"),
        ("max-mem: 4", "max_mem: 4"),
        ("contex: {a: 1}", "context: {a: 1}"),
        ("scheduling: {prefers: fast}", "scheduling: {prefer: [fast]}"),
        ("env: [{name: A, value: 007}]", "env: [{name: A, value: \"007\"}]"),
        ("rules:\n- if: false\n  fail: No. Hint: wait", "rules:\n- if: false\n  fail: 'No. Hint: wait'"),
        ("rules:\n- if: job == {1: 2}\n  mem: 1", "rules:\n- if: 'job == {1: 2}'\n  mem: 1"),
    ] {
        let fixed = mend(&[&tool(before)]).files;
        assert_eq!(fixed.iter().map(|file| &file.text).collect::<Vec<_>>(), [&tool(after)]);
    }
}

#[test]
fn a_guess_is_offered_and_never_applied() {
    for (body, title) in [
        ("cpus: 8", "write `cores`"),
        ("max_cpus: 8", "write `max_cores`"),
        ("max_concurrent_cpus: 8", "write `max_concurrent_cores`"),
        ("memo: 8", "write `mem`"),
        ("CORES: 8", "write `cores`"),
        ("wall_time: 8", "write `walltime`"),
        ("gpu: 1\nrules: [{if: entity.gpu, mem: 1}]", "write `gpus`"),
        ("env: {SLURM_CPU_BIND: cores}", "add braces"),
        ("params: {gpu_partition: gpus-2}", "add braces"),
        ("scheduling: {prefer: fast disk}", "make it a list"),
        ("rules: [{if: true, fail: false}]", "quote it"),
        ("env:\n  A: b C: d", "quote the value"),
    ] {
        let fix = finding(&tool(body)).fix.unwrap_or_else(|| panic!("nothing is offered for {body}"));
        assert_eq!((&*fix.title, fix.is_guess), (title, true));
        assert_eq!(mend(&[&tool(body)]), Mended::default(), "{body}");
    }
    for text in ["tool:\n  fold: {mem: 1}\n", "global: {default_inherit: fold}\ntools:\n  fold: {mem: 1}\n"] {
        assert!(finding(text).fix.unwrap().is_guess, "{text}");
    }
    for key in ["fo+ld", r"fold/\d+galaxy1"] {
        assert!(finding(&format!("tools:\n  {key}: {{mem: 1}}\n")).fix.unwrap().is_guess);
    }
}

#[test]
fn what_would_spoil_the_rules_is_not_even_offered() {
    for body in ["contact: the lab", "gpu: A100", "mem_mb: 8000", "inherit: nobody", "cores: '{{ site_cores }}'"] {
        assert_eq!(finding(&tool(body)).fix, None, "{body}");
        assert_eq!(mend(&[&tool(body)]).files, [], "{body}");
    }
}

#[test]
fn a_fix_that_fails_the_check_is_declined_with_the_reason_and_the_others_are_applied() {
    for (body, reason) in [
        ("inherit: nobody", "the result would not load (0.yml:3: there is no tool named `nobody`)"),
        ("scheduling: {requires: [absent]}", "a job of `fold` would no longer be placed"),
    ] {
        let mended = mend(&[&tool(&format!("{body}\ncore: 2"))]);
        assert_eq!(mended.files[0].text, tool(&format!("{body}\ncores: 2")));
        assert!(matches!(&mended.declined[..], [one] if one.reason.starts_with(reason)), "{mended:?}");
    }
    let unloadable = mend(&[&tool("core: 2\nscheduling: {prefer: fast}\ninherits: nobody")]);
    assert_eq!((unloadable.files.len(), unloadable.declined.len()), (0, 2));
}

#[test]
fn a_fix_must_not_reach_what_shares_its_anchor_or_reads_its_entry() {
    let shared = "global:\n  context: &both\n    core: 4\ntools:\n  fold: {env: {A: b}, <<: *both}\n";
    let mended = mend(&[&shared.replace("core: 4", "min_mem: '{4}'")]);
    assert_eq!((mended.files.len(), &*mended.declined[0].reason), (0, "it would also change the `global` settings"));
    assert_eq!(mend(&[shared]).files, []);
}

#[test]
fn a_key_is_renamed_wherever_it_is_named_or_not_at_all() {
    let first = "tools:\n  fold/2+galaxy1: {mem: 64}\n";
    let second = "tools:\n  \"fold/2+galaxy1\": {cores: 2}\n  batch:\n    inherits: fold/2+galaxy1\n";
    let texts: Vec<String> = mend(&[first, second]).files.into_iter().map(|file| file.text).collect();
    assert_eq!(texts, [first, second].map(|text| text.replace('+', "\\+").replace('"', "'")));
    let partly = lint::mend(files(&[first, second]), &Options::default(), &|name| name == "1.yml");
    assert!(partly.files.is_empty() && partly.declined[0].reason.contains("`0.yml` is not a file"), "{partly:?}");
}

#[test]
fn a_template_gets_no_jinja_and_a_line_in_a_loop_is_fixed_once() {
    let text =
        "tools:\n{% for name in ['a', 'b'] %}\n  {{ name }}:\n    core: 2\n    env:\n      W: ${HOME}\n{% endfor %}\n";
    let fixed = lint::fix(vec![source::prepare("a.yml.j2", text, &Data::Null).0], &Options::default());
    assert_eq!(fixed[0].text, text.replace("core", "cores"));
}

#[test]
fn the_help_fits_the_site() {
    let with_context = |name: &str| format!("global: {{context: {{{name}: 1}}}}\n{}", tool("time: 48:00:00"));
    let old_import = tool("rules: [{if: true, execute: from tpv.core.entities import TagSetManager}]");
    for (text, part) in [
        (tool("time: 48:00:00"), "here that is called `walltime`"),
        (with_context("time"), "take `time` from `context`"),
        (with_context("walltime"), "move it there, as `walltime`"),
        (old_import, "`SchedulingTags`"),
        ("jobs:\n  rules:\n    a.yml:\n      tools: {fold: {mem: 1}}\n".into(), "`jobs.rules.a.yml` (line 3)"),
        ("web: {env: []}\njobs:\n  rules:\n    a.yml: |\n      tools:\n        fold: {}\n".into(), "Helm"),
        ("execution: {tpv: {tpv_configs: [{tools: {fold: {mem: 1}}}]}}\n".into(), "`--job-conf`"),
        ("fold: {mem: 1}\n".into(), "indent it under `tools`"),
    ] {
        let help = finding(&text).help.unwrap();
        assert!(help.contains(part), "{text}\n{help}");
    }
}

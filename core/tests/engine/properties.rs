//! What must hold for any rule set, checked on ones that are drawn from fixed seeds.

use std::rc::Rc;

use allot_core::diff::Comparer;
use allot_core::{Job, Options, RuleSet, SourceFile, lint, probe, tidy};

use crate::draw::Draw;

const RULE_SETS: u64 = 40;
const JOBS_EACH: usize = 30;

impl Draw {
    fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).for_each(|index| items.swap(index, self.below(index + 1)));
        items
    }

    /// About half of the keys, in any order, each with one of the values that `|` parts.
    fn keys(&mut self, keys: &[(&str, &str)], indent: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for (key, values) in self.shuffled(keys.to_vec()) {
            let values: Vec<_> = values.split(" | ").collect();
            if let Some(value) = values.get(self.below(values.len() * 2)) {
                let comment = ["", "", "# A remark.\n"][self.below(3)];
                lines.push(format!("{comment}{key}: {value}").replace('\n', &format!("\n{:indent$}", "")));
            }
        }
        lines
    }

    fn entry(&mut self, key: &str, own: &[(&str, &str)], always: &str) -> String {
        let mut lines = self.keys(&[SETTINGS, own].concat(), 4);
        lines.push(always.into());
        let rules = (0..self.below(3)).map(|_| {
            let condition = CONDITIONS[self.below(CONDITIONS.len())];
            let keys = self.keys(&[SETTINGS, RULE].concat(), 8);
            format!(
                "\n      - if: {condition}{}",
                String::from_iter(keys.iter().map(|line| format!("\n        {line}")))
            )
        });
        let rules: String = rules.collect();
        lines.extend((!rules.is_empty()).then(|| format!("rules:{rules}")));
        format!("  {key}:\n    {}\n", self.shuffled(lines).join("\n    "))
    }

    fn file(&mut self, is_first: bool) -> String {
        let mut sections = vec!["global:\n  default_inherits: default\n  context: {scale: 2, seen: []}\n".to_owned()];
        let parent = [("inherits", "base")];
        for (section, keys, own, always) in [
            ("tools", "align align.* .*_fast train", &parent[..], "max_mem: 512"),
            ("roles", "course.* staff", &[], "max_gpus: 2"),
            ("users", "ann@.* .*example.org", &[], "max_mem: 256"),
            ("destinations", "zeta alpha mid", DESTINATION, "runner: slurm"),
        ] {
            let keys = self.shuffled(keys.split(' ').collect());
            let mut entries: Vec<_> =
                keys[usize::from(!is_first)..].iter().map(|key| self.entry(key, own, always)).collect();
            if section == "tools" && is_first {
                entries.push("  default: {cores: 1, mem: 2, gpus: 0, params: {}}\n".into());
                entries.push(self.entry("base", &[], "abstract: true"));
            }
            sections.push(format!("{section}:\n{}", self.shuffled(entries).concat()));
        }
        self.shuffled(sections).concat()
    }
}

const SETTINGS: &[(&str, &str)] = &[
    ("cores", "2 | 16 | scale * 2 | min(8, int(input_size) + 1)"),
    ("mem", "3.5 | cores * 4 | \"cores * scale\" | |\n  base = 4\n  base + input_size"),
    ("max_cores", "4 | 12"),
    ("env", "{Z: '1', A: '{cores}'} | \n  - {execute: setup}\n  - {name: A, value: '010'} | {SEEN: '{seen}'}"),
    ("params", "{queue: 'no', flags: '-n {cores}'} | {queue: long, retries: 3} | {note: \"a: b # c\"}"),
    ("context", "{scale: 3} | {scale: 1, extra: [1]}"),
    ("scheduling", "{prefer: [fast]} | {accept: [slow, fast]} | {prefer: [slow], reject: [offline]}"),
];
const RULE: &[(&str, &str)] = &[
    ("id", "one | two | three"),
    ("execute", "seen.append(tool.id) | entity.cores = 3 | |\n  import random\n  entity.cores = random.randint(1, 9)"),
];
const DESTINATION: &[(&str, &str)] = &[("max_accepted_cores", "8 | 64"), ("max_accepted_mem", "32 | 1000")];
const CONDITIONS: &[&str] = &[
    "true",
    "input_size > 5",
    "user is None",
    "len(seen) > 0",
    "job.get_param_values(app).get('mode') == 'deep'",
    "helpers.tool_version_gte(tool, '2.0')",
    "1 / input_size < 0.5",
];

fn load(texts: &[String]) -> RuleSet {
    let files = texts.iter().enumerate().map(|(index, text)| SourceFile::new(format!("{index}.yml"), text));
    RuleSet::load(files.collect()).unwrap_or_else(|problems| panic!("{problems:?}\n{}", texts.join("---\n")))
}

/// Calls `check` with each rule set's files, some jobs for it, and options with a seed.
fn for_each_rule_set(check: impl Fn(&[String], &[Rc<Job>], &Options)) {
    for_rule_sets(RULE_SETS, check);
}

/// The same for checks that lint, which is slow. `ALLOT_SWEEP=1` takes ten times as many.
fn for_a_few_rule_sets(check: impl Fn(&[String], &[Rc<Job>], &Options)) {
    for_rule_sets(if std::env::var_os("ALLOT_SWEEP").is_some() { 80 } else { 8 }, check);
}

fn for_rule_sets(count: u64, check: impl Fn(&[String], &[Rc<Job>], &Options)) {
    let (mut placed, mut all) = (0, 0);
    for seed in 0..count {
        let (mut draw, options) = (Draw(seed), Options { seed: Some(seed), ..Options::default() });
        let texts: Vec<_> = (0..1 + seed % 2).map(|index| draw.file(index == 0)).collect();
        let rules = load(&texts);
        let probes = draw.shuffled(probe::jobs(&rules, &options, &[]).jobs);
        let jobs: Vec<_> = probes.into_iter().take(JOBS_EACH).map(|probe| probe.job).collect();
        placed += jobs.iter().filter(|job| rules.decide(job, &options).placement().is_some()).count();
        all += jobs.len();
        check(&texts, &jobs, &options);
    }
    assert!(placed * 2 > all, "only {placed} of {all} jobs are placed, so little was checked");
}

fn assert_same_decisions(old: &[String], new: &[String], jobs: &[Rc<Job>], options: &Options) {
    let (report, _) = Comparer::new(load(old), load(new)).compare_all(Some(jobs.into()), options);
    assert_eq!(report.totals.changed, 0, "{}\n{}\n=====\n{}", report.to_text(), old.join("---\n"), new.join("---\n"));
}

#[test]
fn fmt_never_changes_a_decision_and_is_done_after_one_pass() {
    for_each_rule_set(|texts, jobs, options| {
        let tidy =
            |text: &String| tidy::tidy("rules.yml", text).unwrap_or_else(|problems| panic!("{problems:?}\n{text}"));
        let tidied: Vec<_> = texts.iter().map(tidy).collect();
        assert_ne!(tidied, texts);
        assert_eq!(Vec::from_iter(tidied.iter().map(tidy)), tidied);
        assert_same_decisions(texts, &tidied, jobs, options);
    });
}

/// Lines with a mistake, each with what `--fix` may make of it, if anything.
const MISTAKES: &[(&str, Option<&str>)] = &[
    ("gpu: 0", Some("gpus: 0")),
    ("min-mem: 6", Some("min_mem: 6")),
    ("min_core: 3", Some("min_cores: 3")),
    ("min_gpus: \"{0 * 1}\"", Some("min_gpus: \"0 * 1\"")),
    ("resubmit: {again: {handler: '${POOL}'}}", Some("resubmit: {again: {handler: '${{POOL}}'}}")),
    ("inherit: nobody", None),
    ("cpus: 8", None),
    ("max_cpus: 2", None),
    ("memo: 3", None),
    ("ranks: 4", None),
    ("contact: the imaging lab", None),
    ("notes: [old]", None),
    ("content: {a: 1}", None),
    ("core: facility", None),
];

#[test]
fn fixing_random_mistakes_never_breaks_the_load_or_touches_an_unrelated_job() {
    let (fixes, unrelated) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    for_a_few_rule_sets(|texts, jobs, options| {
        let (mut draw, mut texts) = (Draw(options.seed.unwrap()), texts.to_vec());
        for (mistake, _) in draw.shuffled(MISTAKES.to_vec()).into_iter().take(4) {
            let file = draw.below(texts.len());
            let entries = texts[file].match_indices("\n    max_").map(|(at, _)| at).collect::<Vec<_>>();
            texts[file].insert_str(entries[draw.below(entries.len())], &format!("\n    {mistake}"));
        }
        let (before, mut fixed, mut edited) = (load(&texts), texts.clone(), Vec::new());
        for file in lint::fix(before.sources().0.clone(), &lint::Options::default()) {
            let index: usize = file.name[..1].parse().unwrap();
            let lines = (1..).zip(texts[index].lines().zip(file.text.lines()));
            for (line, (old, new)) in lines.filter(|(_, (old, new))| old != new) {
                assert!(MISTAKES.contains(&(old.trim(), Some(new.trim()))), "{old} became {new}");
                let starts_above = |span| before.sources().place(span).line < line;
                let entries = before.files()[index].definitions.iter().map(|entry| entry.entity.span);
                edited.extend(entries.filter(|span| starts_above(*span)).max());
            }
            fixed[index] = file.text;
        }
        let after = load(&fixed);
        let destinations = before.destinations().iter().flat_map(|entry| entry.lineage.iter());
        let is_for_all = destinations.into_iter().any(|entry| edited.contains(&entry.entity.span));
        for job in jobs {
            let ((old, trace), new) = (before.trace(job, options), after.decide(job, options));
            let mut met = trace.matched.iter().flat_map(|matched| matched.entry.lineage.iter());
            if !is_for_all && !met.any(|entry| edited.contains(&entry.entity.span)) {
                assert_eq!((old.status(), old.placement()), (new.status(), new.placement()), "{}", fixed.join("---\n"));
                unrelated.set(unrelated.get() + usize::from(!edited.is_empty()));
            }
        }
        fixes.set(fixes.get() + edited.len());
    });
    assert!(fixes.get() > 4 && unrelated.get() > 20, "only {fixes:?} fixes and {unrelated:?} jobs were checked");
}

#[test]
fn fmt_never_changes_what_random_noqa_comments_silence() {
    for_a_few_rule_sets(|texts, _, options| {
        let (mut draw, mut text, mut notes) = (Draw(options.seed.unwrap()), String::new(), 0..);
        for line in texts[0].lines() {
            let key = line.trim_start();
            let indent = &line[..line.len() - key.len()];
            if SETTINGS.iter().any(|(name, _)| key.starts_with(&format!("{name}:"))) {
                text += &format!("{indent}zz_note_{}: 1\n", notes.next().unwrap());
            }
            let is_key = key.split_once(':').is_some_and(|(name, _)| !name.contains(['{', '#']));
            text += &match draw.below(if is_key { 14 } else { 1 }) {
                1 => format!("{indent}# noqa: unknown-key\n{line}\n"),
                2 => format!("{line}  # noqa: unknown-key\n"),
                _ => format!("{line}\n"),
            };
        }
        let reported = |text: &str| {
            let found = lint::lint(vec![SourceFile::new("rules.yml", text)], &lint::Options::default());
            let unknown = found.into_iter().filter(|it| it.code == "unknown-key").map(|it| it.message);
            unknown.collect::<std::collections::BTreeSet<_>>()
        };
        let tidied = tidy::tidy("rules.yml", &text).unwrap_or_else(|problems| panic!("{problems:?}\n{text}"));
        assert_eq!(reported(&text), reported(&tidied), "{text}");
    });
}

#[test]
fn a_dump_decides_as_the_files_that_it_merges() {
    for_each_rule_set(|texts, jobs, options| {
        assert_same_decisions(texts, &[serde_yaml::to_string(&load(texts).dump()).unwrap()], jobs, options);
    });
}

#[test]
fn a_trace_never_changes_a_decision() {
    for_each_rule_set(|texts, jobs, options| {
        let rules = load(texts);
        let watched: Vec<_> = rules.definitions().flat_map(|entry| &entry.rules).map(|(_, rule)| rule.span).collect();
        for job in jobs {
            assert_eq!(rules.trace(job, options).0, rules.decide(job, options));
            assert_eq!(rules.trace_watching(job, options, &watched).0, rules.decide(job, options));
        }
    });
}

#[test]
fn the_order_of_jobs_never_matters() {
    for_each_rule_set(|texts, jobs, options| {
        let (one, other) = (load(texts), load(texts));
        let forwards: Vec<_> = jobs.iter().map(|job| one.decide(job, options)).collect();
        for index in Draw(1).shuffled((0..jobs.len() * 2).collect()) {
            assert_eq!(other.decide(&jobs[index / 2], options), forwards[index / 2], "{}", texts.join("---\n"));
        }
    });
}

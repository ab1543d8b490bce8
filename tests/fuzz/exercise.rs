//! What each fuzz target does with its bytes. It passes unless it panics. The engine's tests include this file too.

use std::rc::Rc;

use allot_core::api::{self, Engine, TextFile};
use allot_core::data::Data;
use allot_core::diff::Comparer;
use allot_core::history::HistoryReader;
use allot_core::inventory::Inventory;
use allot_core::render::{Settings, Target};
use allot_core::{Job, Options, RuleSet, SourceFile, advise, explain, lint, probe, source, tidy};

const JOB: &str = r#"{"tool": "shed/repos/lab/tool/1.2+galaxy0", "user": {"email": "ann@example.org", "roles": ["staff"]},
    "params": {"mode": {"kind": "deep"}, "reads": {"$input": "reads"}}, "inputs": [{"name": "reads", "size": 5000000000}],
    "history_tags": ["name:run"], "now": "2026-01-15T12:00:00Z"}"#;
const DESTINATIONS: &str = "destinations: {local: {runner: slurm}}";

fn decide(rules: &RuleSet, job: &Rc<Job>) {
    let decision = explain::explain(rules, job, &Options::default());
    decision.to_text(true);
    if let Some(placement) = rules.decide(job, &Options::default()).placement() {
        Target::ALL.into_iter().for_each(|target| drop(placement.render(job, target, &Settings::default())));
    }
}

fn files(text: &str) -> Vec<SourceFile> {
    vec![SourceFile::new("rules.yml", text)]
}

fn usual_job() -> Rc<Job> {
    Rc::new(Job::from_json(JOB).expect("a sound job"))
}

pub fn rules(bytes: &[u8]) {
    let Ok(text) = source::decode("rules.yml", bytes) else { return };
    let rules = RuleSet::load_leniently(files(&text));
    drop((rules.warnings(), rules.dump()));
    let jobs = probe::jobs(&rules, &Options::default(), &[]).jobs;
    jobs.iter().rev().take(3).for_each(|probe| decide(&rules, &probe.job));
    retype(&text);
}

/// Loading again after typing the middle character, or after deleting it, must give what a fresh load does.
fn retype(text: &str) {
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let without = start.chars().chain(end.chars().skip(1)).collect::<String>();
    let shown = |loaded: Result<RuleSet, _>| format!("{:?}", loaded.map(|rules| (rules.dump(), rules.warnings())));
    for (before, after) in [(text, &*without), (&without, text)] {
        assert_eq!(
            shown(RuleSet::load_leniently(files(before)).reload(files(after))),
            shown(RuleSet::load(files(after)))
        );
    }
}

/// Rules that loaded must still load once they are fixed.
pub fn lint(bytes: &[u8]) {
    let (text, options) = (String::from_utf8_lossy(bytes), lint::Options::default());
    lint::lint(files(&text), &options);
    for fixed in lint::fix(files(&text), &options) {
        assert!(RuleSet::load(files(&fixed.text)).is_ok() || RuleSet::load(files(&text)).is_err());
    }
}

/// Compares the rules with themselves, which must change no job, and with the same less their middle line.
pub fn diff(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut lines: Vec<&str> = text.split('\n').collect();
    lines.remove(lines.len() / 2);
    for edited in [&*text, &lines.join("\n")] {
        let (Ok(old), Ok(new)) = (RuleSet::load(files(&text)), RuleSet::load(files(edited))) else { return };
        let (report, changes) = Comparer::new(old, new).compare_all(None, &Options::default());
        drop((report.to_text(), report.to_markdown()));
        assert!(changes.is_empty() || edited != text);
    }
}

/// Formatting a second time must change nothing.
pub fn fmt(bytes: &[u8]) {
    if let Ok(tidied) = tidy::tidy("rules.yml", &String::from_utf8_lossy(bytes)) {
        assert_eq!(tidy::tidy("rules.yml", &tidied).as_ref(), Ok(&tidied));
    }
}

/// Runs the text as the value of a rule's `key`.
fn code(language: &str, key: &str, bytes: &[u8]) {
    let code = Data::from(&*String::from_utf8_lossy(bytes));
    let rule = if key == "if" { format!("if: {code}") } else { format!("if: true, {key}: {code}") };
    let text =
        format!("global: {{language: {language}}}\ntools: {{.*: {{rules: [{{id: it, {rule}}}]}}}}\n{DESTINATIONS}");
    let (rules, job) = (RuleSet::load_leniently(files(&text)), usual_job());
    rules.decide(&job, &Options::default());
    drop(explain::why_rule(&rules, &job, &Options::default(), "it"));
}

pub fn python(bytes: &[u8]) {
    code("python", "if", bytes);
}

pub fn rhai(bytes: &[u8]) {
    code("rhai", "if", bytes);
}

/// As a rule's `{template}` in both languages, and as a Jinja file.
pub fn templates(bytes: &[u8]) {
    ["python", "rhai"].into_iter().for_each(|language| code(language, "fail", bytes));
    let vars = Data::map([("site", "north".into()), ("sizes", Data::list([Data::Int(1), Data::Int(2)]))]);
    let (file, _) = source::prepare("rules.yml.j2", &String::from_utf8_lossy(bytes), &vars);
    RuleSet::load_leniently(vec![file]).warnings();
}

pub fn jobs(bytes: &[u8]) {
    const RULES: &str = "tools: {.*: {mem: input_size + len(job.get_param_values(app)), rules: [\
        {if: \"helpers.tool_version_gte(tool, '1.1+galaxy2')\", gpus: 1}]}}";
    let text = String::from_utf8_lossy(bytes);
    let rules = RuleSet::load_leniently(vec![SourceFile::new("rules.yml", &format!("{RULES}\n{DESTINATIONS}"))]);
    for read in [Job::from_json(&text), Job::from_text(&text)] {
        match read {
            Ok(job) => decide(&rules, &Rc::new(job)),
            Err(error) => drop(error.locate(&SourceFile::new("job.yml", &text))),
        }
    }
}

pub fn inventories(bytes: &[u8]) {
    if let Ok(inventory) = Inventory::read("nodes", &String::from_utf8_lossy(bytes)) {
        let rules = RuleSet::load_leniently(vec![SourceFile::new("rules.yml", &inventory.to_rule_file("cluster"))]);
        decide(&rules, &usual_job());
    }
}

pub fn histories(bytes: &[u8]) {
    let mut reader = HistoryReader::new(None);
    let Ok(history) = reader.read("history", bytes).and_then(|()| reader.finish()) else { return };
    if let Ok(report) = advise::advise(&history, None, None, &advise::Options::default()) {
        drop((report.text(), report.markdown(), report.rules()));
    }
}

/// What follows a form feed is the text of every import.
pub fn tools(bytes: &[u8]) {
    const RULES: &str =
        "tools: {fold: {rules: [{if: \"job.get_param_values(app)['model']['kind'] == 'complex'\", mem: 9}]}}";
    let text = String::from_utf8_lossy(bytes);
    let (own, imported) = text.split_once('\x0c').unwrap_or((&text, ""));
    let mut reader = allot_core::tools::Reader::default();
    if reader.add("tool.xml", own, &mut |_| Ok(imported.into())).is_ok() {
        let catalogue = reader.finish();
        let rules = RuleSet::load_leniently(vec![SourceFile::new("rules.yml", &format!("{RULES}\n{DESTINATIONS}"))]);
        catalogue.summaries();
        allot_core::lint::lint_with_tools(&rules, &Default::default(), &catalogue);
        drop(allot_core::query::query(&rules, &catalogue, &Default::default(), &Options::default()));
    }
}

fn engine(rules: &str) -> Engine {
    Engine::default()
        .load(&[TextFile::new("rules.yml", format!("{rules}\n{DESTINATIONS}"))].into())
        .expect("sound rules")
}

/// As a site file, and as the job configuration of a folder that has none.
pub fn sites(bytes: &[u8]) {
    for name in ["allot.yml", "config/job_conf.yml", "job_conf.xml", "values.yaml"] {
        let files = vec![TextFile::new(name, String::from_utf8_lossy(bytes)), TextFile::new("rules.yml", DESTINATIONS)];
        drop(Engine::default().call(api::OpenSite { files }));
    }
}

/// A job as Galaxy's API, gxadmin, `scontrol` or `sbatch` has it.
pub fn records(bytes: &[u8]) {
    let file = TextFile::new("record", String::from_utf8_lossy(bytes));
    drop(Engine::default().call(api::JobFromSbatch { text: file.text.clone() }));
    if let Ok(recorded) = Engine::default().call(api::ReadJob { file, ..Default::default() }) {
        decide(&RuleSet::load_leniently(files(DESTINATIONS)), &recorded.job.into());
    }
}

/// What follows a form feed is the pipeline's script, and what comes before it its config.
pub fn pipelines(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (config, script) = text.split_once('\x0c').unwrap_or((&text, "process A { label 'low' }"));
    let files = vec![TextFile::new("nextflow.config", config), TextFile::new("main.nf", script)];
    drop(engine("tools: {.*: {max_cores: 2, max_mem: 8}}").call(api::Nextflow { files, ..Default::default() }));
}

/// A Pod, in an admission request. One that is let in must come through a second time unchanged.
pub fn admissions(bytes: &[u8]) {
    let Ok(mut pod) = serde_json::from_slice::<serde_json::Value>(bytes) else { return };
    let engine =
        engine("tools: {.*: {max_cores: 2, max_mem: 4, max_gpus: 1}, gpu: {gpus: 1, accelerator: {min_mem: 20}}}");
    let review = |pod: &serde_json::Value| {
        let request = serde_json::json!({ "uid": "1", "kind": { "kind": "Pod" }, "object": pod });
        allot_core::kubernetes::review(engine.rules().expect("they are loaded"), &Options::default(), &request, true)
            .patch
    };
    let Ok(patch) = review(&pod) else { return };
    for step in patch {
        let (parent, key) = step["path"].as_str().and_then(|path| path.rsplit_once('/')).expect("a path");
        pod.pointer_mut(parent).expect("a part of the Pod")[key] = step["value"].clone();
    }
    assert_eq!(review(&pod), Ok(Vec::new()), "{pod}");
}

/// An editor's questions, with the cursor at the first form feed.
pub fn cursors(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (before, after) = text.split_once('\x0c').unwrap_or((&text, ""));
    let file = TextFile::new("rules.yml", [before, after].concat());
    let Ok(engine) = Engine::default().load_leniently(&[file.clone()].into()) else { return };
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() as u32 + 1;
    let at = api::At { file, line: before.matches('\n').count() as u32 + 1, column };
    drop((engine.call(api::Complete(at.clone())), engine.call(api::GetHover(at.clone()))));
    drop((engine.call(api::FindDefinitions(at.clone())), engine.call(api::FindReferences(at))));
    let file = String::from("rules.yml");
    drop((
        engine.call(api::GetSymbols { file: file.clone() }),
        engine.call(api::GetHints { file, lines: Some((1, 9)) }),
    ));
}

//! The replay of a queue: small cases whose answer is plain, real Slurm's recordings, and what must hold for any.

use allot_core::api::{Engine, HistoryFile, HistoryInput, Simulate, TextFile};
use allot_core::history::HistoryReader;
use allot_core::simulate::{Options, Outcome, Report, Scheduler};

use crate::draw::Draw;

const PASS_ON: &str = "destinations:\n  cluster: {runner: slurm}\n";
const ONE_NODE: &str = "n1|main|8|8192|(null)|(null)|1-00:00:00";

/// Each row is `NAME USER PARTITION SUBMITTED SECONDS LIMIT_MINUTES TRES`, and may end in its peak in GiB.
fn sacct(rows: &[impl AsRef<str>]) -> HistoryInput {
    let mut text = "JobID|JobName|User|Partition|State|Submit|ElapsedRaw|TimelimitRaw|ReqTRES|MaxRSS\n".to_owned();
    for (id, row) in rows.iter().enumerate() {
        let cells: Vec<&str> = row.as_ref().split(' ').collect();
        let (time, peak) =
            (1_750_000_000 + cells[3].parse::<u32>().unwrap(), cells.get(7).map(|gib| format!("{gib}G")));
        let (who, what) = (cells[..3].join("|"), cells[4..7].join("|"));
        text += &format!("{id}|{who}|COMPLETED|{time}|{what}|{}\n", peak.unwrap_or_default());
    }
    vec![HistoryFile { name: "sacct".into(), text: Some(text), base64: None }].into()
}

fn replay(rules: Option<&str>, nodes: &str, history: HistoryInput, options: Options) -> Report {
    let load = |text| Engine::default().load(&[TextFile::new("rules.yml", text)].into()).unwrap();
    let nodes = (!nodes.is_empty()).then(|| TextFile::new("sinfo", nodes));
    rules
        .map(load)
        .unwrap_or_default()
        .call(Simulate { history, nodes, options, ..Simulate::default() })
        .unwrap()
        .report
}

fn eager() -> Options {
    Options { backfill_interval: Some(1), ..Options::default() }
}

fn first_fit() -> Options {
    Options { scheduler: Scheduler::FirstFit, ..Options::default() }
}

/// The mean wait of each tool that is named by one of these letters.
fn waits(outcome: &Outcome, tools: &str) -> Vec<f64> {
    let wait = |name: char| outcome.tools.iter().find(|it| it.name == name.to_string()).unwrap().waits.mean_wait;
    tools.chars().map(wait).collect()
}

#[test]
fn only_a_job_that_delays_no_earlier_one_is_backfilled() {
    let rows =
        ["a u main 0 600 10 cpu=6", "b u main 10 60 1 cpu=8", "c u main 20 60 60 cpu=2", "d u main 30 60 5 cpu=2"];
    assert_eq!(waits(&replay(None, ONE_NODE, sacct(&rows), eager()).simulated, "abcd"), [0.0, 590.0, 640.0, 0.0]);
    assert_eq!(waits(&replay(None, ONE_NODE, sacct(&rows), first_fit()).simulated, "abcd"), [0.0, 590.0, 0.0, 50.0]);
}

#[test]
fn a_machine_with_three_kinds_of_card_is_one_machine() {
    let node = "g1|main|8|65536|gpu:a100:1,gpu:t4:1,gpu:a100_1g.5gb:1|(null)|1:00:00";
    let rows = [
        "a u main 0 3600 60 cpu=4,gres/gpu=1,gres/gpu:a100=1",
        "b u main 0 3600 60 cpu=4,gres/gpu=1,gres/gpu:t4=1",
        "c u main 0 3600 60 cpu=4,gres/gpu=1,gres/gpu:a100_1g.5gb=1",
    ];
    let outcome = replay(None, node, sacct(&rows), first_fit()).simulated;
    assert_eq!(waits(&outcome, "abc"), [0.0, 0.0, 3600.0]);
    // The slice is idle for want of cores while the first two run.
    assert_eq!((outcome.stranded_gpu_hours, outcome.used.gpus), (1.0, Some(0.5)));
}

#[test]
fn shares_fill_one_card_and_keep_it_from_whole_jobs() {
    let node = "g1|main|32|65536|gpu:v100:2,shard:v100:8|(null)|1:00:00";
    let rows = [
        "a u main 0 100 9 cpu=1,gres/shard=2",
        "b u main 0 200 9 cpu=1,gres/shard=2",
        "c u main 0 300 9 cpu=1,gres/gpu=1",
        "d u main 0 100 9 cpu=1,gres/gpu=1",
    ];
    assert_eq!(waits(&replay(None, node, sacct(&rows), first_fit()).simulated, "abcd"), [0.0, 0.0, 0.0, 200.0]);
}

#[test]
fn jobs_of_several_nodes_and_exclusive_ones_need_them_all() {
    let nodes = "n[1-2]|main|8|8192|(null)|(null)|1:00:00";
    let rows = [
        "a u main 0 100 9 cpu=1",
        "b u main 1 100 9 cpu=16,node=2",
        "c u main 2 100 9 cpu=24,node=3",
        "d u other 3 9 9 cpu=1",
    ];
    let outcome = replay(None, nodes, sacct(&rows), eager()).simulated;
    assert_eq!(waits(&outcome, "ab"), [0.0, 99.0]);
    let reasons: Vec<_> = outcome.never_started.iter().map(|it| it.reason.as_str()).collect();
    assert_eq!(reasons, ["fewer than 3 nodes in queue `main` hold 8 cores and 9m", "no node is in queue `other`"]);
    let rules = format!("tools:\n  .*: {{exclusive: true}}\n{PASS_ON}");
    let rows = ["a u main 0 100 9 cpu=1", "b u main 0 100 9 cpu=1"];
    assert_eq!(waits(&replay(Some(&rules), ONE_NODE, sacct(&rows), eager()).simulated, "ab"), [0.0, 100.0]);
}

#[test]
fn a_job_that_now_gets_too_little_is_killed_and_tried_again() {
    let rows = ["a u main 0 1000 60 cpu=1,mem=4G 3"];
    let outcome = |entry: &str| {
        replay(Some(&format!("tools:\n  a: {entry}\n{PASS_ON}")), ONE_NODE, sacct(&rows), eager()).simulated
    };
    let seen = |it: Outcome| (it.killed_for_memory, it.killed_for_time, it.span, it.waits.jobs);
    assert_eq!(seen(outcome("{mem: 3}")), (0, 0, 1000, 1));
    assert_eq!(seen(outcome("{mem: 1}")), (2, 0, 3000, 1));
    assert_eq!(seen(outcome("{walltime: 10m}")), (0, 1, 1600, 1));
}

#[test]
fn a_pool_holds_back_only_its_own_user() {
    let store = "global:\n  resource_pool_store: {class: x.InMemoryAllocationStore}\n";
    let rules = format!("{store}pools:\n  all: {{max_concurrent_cores: 2}}\n{PASS_ON}");
    let rows = ["a ann main 0 100 9 cpu=2", "b ann main 1 100 9 cpu=2", "c bo main 2 100 9 cpu=2"];
    let report = replay(Some(&rules), ONE_NODE, sacct(&rows), eager());
    assert_eq!(waits(&report.simulated, "abc"), [0.0, 99.0, 0.0]);
    assert_eq!(report.changes.unwrap().users.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["ann"]);
}

#[test]
fn destinations_that_list_the_same_nodes_share_them_and_native_specifications_count() {
    let rules = "tools:\n  a: {scheduling: {require: [x]}}\n  c: {rules: [{if: true, fail: No}]}\ndestinations:\n  \
        one:\n    runner: slurm\n    nodes: [{name: n, cores: 8, queue: [p, q]}]\n    params: {native_specification: --partition=q}\n  \
        two: {inherits: one, queue: p, params: {native_specification: ''}, scheduling: {require: [x]}}\n";
    let rows = ["a u main 0 100 9 cpu=8", "b u main 0 100 9 cpu=8", "c u main 0 100 9 cpu=1"];
    let outcome = replay(Some(rules), "", sacct(&rows), eager()).simulated;
    assert_eq!(waits(&outcome, "ab"), [0.0, 100.0]);
    assert_eq!(outcome.queues.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["q", "p"]);
    assert!(outcome.never_started[0].reason.starts_with("refused: "));
}

#[test]
fn a_what_if_is_set_beside_the_cluster_as_it_is() {
    let rows = ["a u main 0 100 9 cpu=8", "b u main 50 100 9 cpu=8"];
    let sides = |options| {
        let report = replay(None, ONE_NODE, sacct(&rows), options);
        [report.baseline.unwrap(), report.simulated].map(|it| (it.waits.jobs, it.waits.mean_wait))
    };
    assert_eq!(sides(Options { add: vec!["n1=1".into()], ..eager() }), [(2, 25.0), (2, 0.0)]);
    assert_eq!(sides(Options { drain: vec!["n1".into()], ..eager() }), [(2, 25.0), (0, 0.0)]);
    assert_eq!(sides(Options { load: 5.0, ..eager() }), [(2, 25.0), (2, 45.0)]);
}

fn recorded(shape: &str, options: Options, nodes: impl Fn(String) -> String) -> Report {
    let read = |name| std::fs::read(format!("{}/../tests/queues/{shape}/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut reader = HistoryReader::new(None).for_queue();
    reader.read("sacct", &read("sacct.psv.gz")).unwrap();
    let history = HistoryInput::Read(reader.finish().unwrap().into());
    replay(None, &nodes(String::from_utf8(read("sinfo.txt")).unwrap()), history, options)
}

#[test]
fn real_slurm_waits_as_long() {
    for shape in ["backlog", "bursts", "cards", "wide"] {
        let Report { simulated, recorded, accuracy, .. } = recorded(shape, Options::default(), |nodes| nodes);
        let (real, accuracy) = (recorded.unwrap(), accuracy.unwrap());
        let span_error = simulated.span as f64 / real.span as f64 - 1.0;
        assert_eq!(simulated.waits.jobs, real.waits.jobs, "{shape}");
        assert!(accuracy.error.unwrap().abs() < 0.12 && span_error.abs() < 0.08, "{shape}: {accuracy:?}, {span_error}");
    }
}

#[test]
fn it_warns_when_it_cannot_reproduce_what_happened() {
    let report = recorded("backlog", Options::default(), |nodes| nodes.replace("|16|64000|", "|64|256000|"));
    assert!(!report.accuracy.unwrap().is_trusted && report.warnings[0].starts_with("do not trust"));
}

#[test]
fn no_node_is_over_full_every_job_is_counted_and_the_result_repeats() {
    const GPUS: [&str; 6] = ["", "", ",gres/gpu=1", ",gres/gpu=2", ",gres/gpu=1,gres/gpu:t4=1", ",gres/shard=3"];
    for seed in 0..200 {
        let draw = &mut Draw(seed);
        // The use of a single machine, second by second, is its own. With more, an excess would overflow its counters.
        let (machines, count) = (1 + draw.below(2) * draw.below(5), 1 + draw.below(40));
        let nodes = format!("g[1-{machines}]|main|8|16384|gpu:a100:1,gpu:t4:2,shard:12|(null)|1:00:00");
        let mut row = |_| {
            let (spread, who) = (1 + draw.below(4) / 3, format!("t{} u{}", draw.below(3), draw.below(3)));
            let times = format!("{} {} {}", draw.below(30), draw.below(5), 1 + draw.below(3));
            let sizes = format!(
                "node={spread},cpu={},mem={}G{}",
                spread * (1 + draw.below(9)),
                1 + draw.below(12),
                GPUS[draw.below(6)]
            );
            format!("{who} main {times} {sizes} {}", 1 + draw.below(3))
        };
        let rows: Vec<String> = (0..count).map(&mut row).collect();
        let rules = format!("tools:\n  t0: {{mem: 1}}\n  t1: {{walltime: 2}}\n{PASS_ON}");
        let (rules, options) = ((seed % 3 == 0).then_some(&*rules), [eager(), first_fit()][seed as usize % 2].clone());
        let report = replay(rules, &nodes, sacct(&rows), options.clone());
        let Outcome { waits, never_started, timeline, .. } = &report.simulated;
        assert_eq!(waits.jobs + never_started.iter().map(|it| it.jobs).sum::<u64>(), count as u64, "seed {seed}");
        assert!(
            [&timeline.cores, &timeline.mem, &timeline.gpus].into_iter().flatten().all(|share| *share <= 1.0),
            "seed {seed}"
        );
        assert_eq!(report, replay(rules, &nodes, sacct(&rows), options), "seed {seed}");
    }
}

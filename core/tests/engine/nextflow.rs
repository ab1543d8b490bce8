//! Pipelines and what is written for them. tests/hosts has Groovy judge generated ones.

use allot_core::api::{Engine, Nextflow, TextFile};
use allot_core::nextflow::{self, Config};
use allot_core::render::Settings;
use allot_core::{Options, RuleSet, SourceFile};

const EMPTY: &str = "destinations: {cluster: {}}";
const CAPS: &str = "destinations: {cluster: {max_cores: 4, max_mem: 32, max_gpus: 1}}";
const GPU: &str = "tools: {A$: {gpus: 1}}\ndestinations: {cluster: {}}";
const SCRIPT: &str = "process A {\n  label 'big'\n  script: 'a'\n}\nworkflow W { A() }\nworkflow { W() }\n";

fn rules(text: &str) -> RuleSet {
    RuleSet::load_leniently(vec![SourceFile::new("rules.yml", text)])
}

fn try_config(rule_text: &str, script: &str, config: &str) -> Result<Config, String> {
    let files = vec![TextFile::new("main.nf", script), TextFile::new("nextflow.config", config)];
    let engine = Engine::default().load(&[TextFile::new("rules.yml", rule_text)].into()).unwrap();
    engine.call(Nextflow { files, ..Nextflow::default() }).map_err(|error| error.to_string())
}

/// The lines inside `process`, and the warnings.
fn written_for(rule_text: &str, script: &str, process: &str) -> (String, String) {
    let engine = "apptainer { enabled = true; envWhitelist = 'CUDA_VISIBLE_DEVICES' }";
    let config = format!("{engine}\nprocess {{\nexecutor = 'slurm'\n{process}\n}}");
    let config = try_config(rule_text, script, &config).unwrap();
    let said = config.warnings.iter().map(|warning| warning.message.clone()).chain(config.unplaced);
    let lines =
        config.text.lines().map(str::trim).filter(|line| !["process {", "}", "", "withName: 'A' {"].contains(line));
    (lines.collect::<Vec<_>>().join("; "), said.collect::<Vec<_>>().join("\n"))
}

#[track_caller]
fn check(rule_text: &str, process: &str, lines: &str, warning: &str) {
    let (written, said) = written_for(rule_text, SCRIPT, process);
    assert_eq!(written, lines, "{process}\n{said}");
    assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{process}\n{said}");
}

#[test]
fn the_strongest_selector_is_the_request() {
    check(CAPS, "cpus = 9; withLabel: big { cpus = 2 }", "", "");
    check(CAPS, "withName: A { cpus = 9 }; withLabel: big { cpus = 2 }", "cpus = 4", "");
    check(CAPS, "'withLabel:big' { cpus = 9 }", "cpus = 4", "");
    check(CAPS, "withLabel: '!big' { cpus = 9 }", "", "");
    check(CAPS, "withName: '.*:A' { cpus = 2 }; withName: A { cpus = 9 }", "", "");
    check(CAPS, "withName: '.*:A' { cpus = 9 }", "cpus = 4; withName: 'W:A' {; cpus = 4", "");
    check(CAPS, "withName: A { cpus = 2 }; withName: 'A|B' { cpus = 9 }", "withName: '(A)' {; cpus = 4", "");
}

#[test]
fn a_size_that_follows_another_stays_as_decided() {
    check(CAPS, "cpus = 8; memory = { 2.GB * task.cpus }", "cpus = 4; memory = '16384 MB'", "");
}

#[test]
fn the_pipelines_limits_hold_and_are_named() {
    check(CAPS, "memory = 99.GB; resourceLimits = [memory: '15.GB']", "", "");
    let big = "tools: {A: {cores: 64}}\ndestinations: {cluster: {}}";
    check(
        big,
        "resourceLimits = [cpus: 16]",
        "cpus = 16",
        "`resourceLimits` (nextflow.config:4) holds its `cpus` at 16",
    );
    let older = "params.max_cpus = 6\nprocess.cpus = { check_max(12) }\ndef check_max(n) { Math.min(n, params.max_cpus as int) }";
    assert!(try_config(big, SCRIPT, older).unwrap().warnings[0].message.contains("`params.max_cpus`"));
}

#[test]
fn what_cannot_be_read_stays_in_force_within_the_rules() {
    let by_input = "memory = { 6.B * reads.size() }";
    check(EMPTY, by_input, "", "its `memory` (nextflow.config:4) cannot be read");
    let default = "global: {default_inherits: d}\ntools: {d: {abstract: true, mem: 4}}\ndestinations: {cluster: {}}";
    check(default, by_input, "", "stays in force");
    check(CAPS, by_input, "resourceLimits = [memory: '32768 MB']", "within the rules' limit");
    let refusing = "destinations: {cluster: {max_accepted_mem: 100}}";
    check(refusing, by_input, "resourceLimits = [memory: '102400 MB']", "within the rules' limit");
    check("tools: {A: {cores: 3}}\ndestinations: {cluster: {}}", "cpus = { reads.size() }", "cpus = 3", "");
    check(CAPS, "if (System.getenv('BIG')) { cpus = 64 }", "resourceLimits = [cpus: 4]", "nextflow.config:4");
    let endless = "memory = { 1.GB * task.attempt }; errorStrategy = 'retry'; maxRetries = 50";
    check(CAPS, endless, "resourceLimits = [memory: '32768 MB']", "within the rules' limit");
    check(EMPTY, "params.putAll([cpus: 16])", "", "cannot be read");
    check(EMPTY, "includeConfig 'https://example.org/site.config'", "", "is not fetched");
    check(EMPTY, "['A'].each { withName(it) { cpus = 2 } }", "", "cannot be read");
}

#[test]
fn sizes_in_cluster_options_meet_the_rules() {
    check(CAPS, "clusterOptions = '-A lab --mem=500G'", "memory = '32768 MB'; clusterOptions = '-A lab'", "");
    check(CAPS, "clusterOptions = '-c16 --qos x'", "cpus = 4; clusterOptions = '--qos x'", "");
    check(CAPS, "clusterOptions = '--cpus-per-t 16'", "cpus = 4; clusterOptions = null", "");
    check(
        CAPS,
        "cpus = 8; clusterOptions = '--mem-per-cpu=2G'",
        "cpus = 4; memory = '16384 MB'; clusterOptions = null",
        "",
    );
    check(CAPS, "clusterOptions = '--mem=0'", "memory = '32768 MB'; clusterOptions = null", "gets the rules' limit");
    check(CAPS, "clusterOptions = \"--mem=${env('M')}\"", "", "even beyond the rules' limit");
    check(CAPS, "clusterOptions = '--ntasks=16'", "", "several tasks or nodes");
    check(EMPTY, "clusterOptions = '--ntasks=16 --mem-per-cpu=3G'", "", "");
    let select = "executor = 'pbspro'; clusterOptions = '-l select=1:ncpus=8:mem=64gb,walltime=02:00:00'";
    let resized = "cpus = 4; memory = '32768 MB'; clusterOptions = '-l select=1:ncpus=4:mem=32768mb,walltime=02:00:00'";
    check(CAPS, select, resized, "");
}

#[test]
fn amounts_that_follow_from_other_options_meet_the_rules() {
    let options = |options: &str| format!("clusterOptions = '{options}'");
    let one_card = "clusterOptions = '--gres=gpu:1'";
    let cut = [
        ("--gres=gpu:1 --cpus-per-gpu=16", format!("cpus = 4; {one_card}"), ""),
        ("--gres=gpu:1 --mem-per-gpu=80G", format!("memory = '32768 MB'; {one_card}"), ""),
        ("--mincpus=24", "cpus = 4; clusterOptions = null".into(), ""),
        ("--gres=gpu:1 --cpus-per-gpu=4 --mem-per-gpu=8G", String::new(), ""),
        ("-n 4 --gpus-per-task=1", String::new(), "cannot change its `accelerator`"),
        ("-n 4 --ntasks-per-gpu=2", String::new(), "cannot change its `accelerator`"),
        ("--gres=gpu:a100:1,gpu:t4:1", String::new(), "several types"),
        ("--gpus=a100:1,t4:1", String::new(), "several types"),
        ("--gpus-per-socket=1 --sockets-per-node=2", String::new(), "cannot change its `accelerator`"),
        ("--tres-per-task=cpu=16", String::new(), "cannot change its `cpus`"),
        ("--exclusive", String::new(), "takes a whole node"),
        ("--gres=shard:40", String::new(), "may go against"),
    ];
    for (asked, lines, warning) in cut {
        check(CAPS, &options(asked), &lines, warning);
        check(EMPTY, &options(asked), "", "");
    }
    let fewer = "cpus = 4; memory = '16384 MB'; accelerator = [request: 1, limit: 1]; clusterOptions = '-G 1'; \
        containerOptions = '--nv'";
    check(CAPS, &options("-G 2 --cpus-per-gpu=2 --mem-per-gpu=8G"), fewer, "");
    check("destinations: {cluster: {max_gpus: 3}}", &options("-N 2 --gpus=3"), "", "");
    check(CAPS, "executor = 'sge'; clusterOptions = '-pe smp 16'", "", "may go against");
}

#[test]
fn a_card_joins_the_pipelines_own_options() {
    let with = |options: &str| {
        format!("accelerator = [request: 1, limit: 1]; clusterOptions = {options}; containerOptions = '--nv'")
    };
    check(GPU, "clusterOptions = '--account=lab'", &with("'--account=lab --gres=gpu:1'"), "");
    check(GPU, "clusterOptions = ['-A lab', '--gres=tmp:9']", &with("'-A lab --gres=gpu:1,tmp:9'"), "");
    check(GPU, "clusterOptions = '--gres=gpu:ampere:4'", &with("'--gres=gpu:ampere:1'"), "");
    check(
        GPU,
        "clusterOptions = \"-A ${env('LAB')}\"",
        &with("{ ('-A ' + (env('LAB')) + ' --gres=gpu:1') }"),
        "in full",
    );
    let follows = "clusterOptions = { task.accelerator ? \"--gpus=${task.accelerator.request}\" : '' }";
    check(GPU, follows, "accelerator = [request: 1, limit: 1]; containerOptions = '--nv'", "");
    let local = "def lab = env('LAB'); clusterOptions = \"-A $lab\"";
    check(GPU, local, "accelerator = [request: 1, limit: 1]; containerOptions = '--nv'", "--gres=gpu:1");
    assert!(written_for(GPU, SCRIPT, "clusterOptions = \"-A $params.lab\"").0.contains("params.lab"));
    let optional = "clusterOptions = { params.lab ? \"-A $params.lab\" : '' }";
    assert!(written_for(GPU, SCRIPT, optional).0.contains("params.lab ?"));
}

#[test]
fn a_container_that_is_not_told_its_cards_is_named() {
    let config = try_config(GPU, SCRIPT, "singularity.enabled = true\nprocess.executor = 'slurm'").unwrap();
    assert!(config.warnings.iter().any(|warning| warning.code == "container-sees-every-gpu"));
}

#[test]
fn a_card_that_is_denied_is_taken_away() {
    let own = "accelerator = 2; clusterOptions = '--gres=gpu:2 -A lab'; containerOptions = '-B /x --nv'";
    let cleared = "accelerator = null; clusterOptions = '-A lab'; containerOptions = '-B /x'";
    check("tools: {A: {gpus: 0}}\ndestinations: {cluster: {}}", own, cleared, "");
    check(EMPTY, own, "", "");
    check(EMPTY, "accelerator = 2", "", "ignores its `accelerator`");
}

#[test]
fn an_alias_keeps_what_the_rules_leave_to_it() {
    let script = "include { A as B } from './main'\nprocess A {\n  cpus { reads.size() }\n  script: 'a'\n}";
    let (written, _) = written_for("tools: {A$: {cores: 3}}\ndestinations: {cluster: {}}", script, "");
    assert_eq!(written, "cpus = 3; withName: 'B' {; cpus = { reads.size() }");
}

#[test]
fn a_retry_does_not_outgrow_a_rule() {
    let capping = "tools:\n  A:\n    mem: 48\n    max_mem: 64\ndestinations: {cluster: {}}";
    check(capping, "errorStrategy = 'retry'", "memory = { task.attempt == 1 ? '49152 MB' : '65536 MB' }", "");
    let by_rule = "tools: {A: {rules: [{if: job.request.mem > 20, mem: 20}]}}\ndestinations: {cluster: {}}";
    check(by_rule, "memory = 72.GB", "memory = '20480 MB'", "");
    let least = "tools: {A: {mem: 'min(job.request.mem, 20)'}}\ndestinations: {cluster: {}}";
    check(least, "memory = { 72.GB * task.attempt }", "memory = '20480 MB'", "");
}

#[test]
fn the_pipelines_queue_and_local_processes_stay() {
    check("destinations: {cluster: {nodes: [{name: n, queue: main}]}}", "queue = 'mine'", "", "");
    check(
        "destinations: {cluster: {queue: long}}",
        "clusterOptions = '-p mine'",
        "queue = 'long'; clusterOptions = null",
        "",
    );
    check("destinations: {cluster: {runner: slurm}}", "withName: A { executor = 'local' }", "", "stays in force");
}

#[test]
fn runaway_configs_end() {
    let doubling = format!("def a = 'x'\n{}process.memory = a", "a = a + a\n".repeat(99));
    let chain = format!("process.cpus = 1{}", " + 1".repeat(50_000));
    for config in ["def f(n) { f(n) + f(n) }\nprocess.cpus = f(1)", "process.cpus = { task.cpus }", &doubling, &chain] {
        assert!(try_config(EMPTY, SCRIPT, config).unwrap().warnings[0].message.contains("cannot be read"));
    }
    assert!(try_config(EMPTY, SCRIPT, "includeConfig 'nextflow.config'").unwrap_err().contains("include itself"));
    assert!(try_config(EMPTY, SCRIPT, &"[".repeat(50_000)).unwrap_err().contains("nested too deeply"));
}

#[test]
fn scripts_alone_give_processes_whose_sizes_grow() {
    let script =
        "process A {\n  memory '8 GB'\n  accelerator 2, type: 'nvidia.com/gpu'\n  time { 1.h * task.attempt }\n}";
    let (processes, _) = nextflow::processes(&[script.into()], &[]);
    assert_eq!(
        (processes[0].request.accelerator.as_str(), &processes[0].unread[..]),
        (Some("nvidia:2"), &["time".into()][..])
    );
    let config = nextflow::config(&rules(EMPTY), &processes, 2, &Settings::default(), &Options::default());
    assert!(config.text.contains("memory = { task.attempt == 1 ? '8192 MB' : '16384 MB' }"), "{config:?}");
}

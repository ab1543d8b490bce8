//! How `allot nextflow` finds a pipeline's files. tests/hosts has Groovy judge what it writes.

use crate::support::Folder;

fn folder() -> Folder {
    Folder::new()
        .with("rules.yml", "destinations:\n  here: {runner: local, max_mem: 50}\n")
        .with("main.nf", "include { ALIGN } from './align'\nworkflow { ALIGN() }\n")
        .with("align.nf", "process ALIGN {\n  label 'big'\n  script: 'align'\n}\n")
        .with("nextflow.config", "params.gb = 8\nprocess { withLabel: big { memory = { 1.GB * params.gb } } }\nprofiles { wide { params.gb = 80 } }\n")
        .with("site.config", "process { withName: 'AL.*' { memory = 99.GB } }\n")
        .with("params.yml", "gb: 60\n")
}

#[test]
fn a_main_script_brings_its_modules_and_its_config() {
    let plain = folder().run("allot nextflow rules.yml --pipeline main.nf");
    assert_eq!((plain.ends(0), plain.stderr.as_str()), ("process {\n}\n", ""));
    for flags in ["--profile wide", "--param gb=51", "--params-file params.yml", "-c site.config"] {
        let capped = folder().run(&format!("allot nextflow rules.yml --pipeline main.nf {flags}"));
        assert_eq!(
            capped.ends(0),
            "process {\n    withName: 'ALIGN' {\n        memory = '51200 MB'\n    }\n}\n",
            "{flags}"
        );
    }
}

#[test]
fn what_cannot_be_loaded_is_named() {
    folder().run("allot nextflow rules.yml --pipeline . --profile wode").refuses(&["`wode`", "did you mean `wide`"]);
    folder().run("allot nextflow rules.yml --pipeline . -c lost.config").refuses(&["lost.config"]);
    folder().run("allot nextflow rules.yml --pipeline . --params-file main.nf").refuses(&["main.nf"]);
    let broken = folder().with("site.config", "\nprocess {\n  cpus = 2\n");
    broken.run("allot nextflow rules.yml --pipeline . -c site.config").refuses(&["site.config:2", "not closed"]);
}

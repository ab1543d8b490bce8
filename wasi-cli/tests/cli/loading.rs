//! Where rules come from, and what is said when they cannot be loaded.

use crate::support::{Folder, RULES};

#[track_caller]
fn cores(folder: &Folder, rules: &str) -> serde_json::Value {
    folder.run(&format!("allot decide --tool bwa --format json {rules}")).json()["cores"].clone()
}

#[test]
fn files_load_however_they_were_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{RULES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder =
        Folder::new().with("wide.yml", utf16).with("dos.yml", format!("\u{feff}{}", RULES.replace('\n', "\r\n")));
    for rules in ["wide.yml", "dos.yml", "- < rules.yml", "\"$PWD/rules.yml\"", "../${PWD##*/}/rules.yml"] {
        assert_eq!(cores(&folder, rules), 4, "{rules}");
    }
}

#[test]
fn a_file_that_cannot_be_loaded_is_named_with_the_cause() {
    let folder = Folder::new()
        .with("code.yml", "tools:\n  bwa:\n    mem: cores *\n")
        .with("latin.yml", b"# caf\xe9\n")
        .with("fenced.yml", "```yaml\ntools: {}\n```\n")
        .with("pasted.yml", "tools:\n  bwa:\n    cores:\u{a0}4\n    mem: 8\n")
        .with("huge.yml", vec![b' '; 17 << 20]);
    let decide = |rules| folder.run(&format!("allot decide --tool bwa {rules}"));
    decide("rules.yml code.yml").refuses(&["code.yml:3:", "mem: cores *", "^", "help:"]);
    decide("fenced.yml").refuses(&["Markdown code fence"]);
    decide("pasted.yml").refuses(&["no-break space"]);
    decide("latin.yml").refuses(&["latin.yml:1:6", "not valid UTF-8"]);
    decide("rules.yaml").refuses(&["cannot read `rules.yaml`", "did you mean `rules.yml`?"]);
    decide("huge.yml").refuses(&["`huge.yml` is larger than the limit of 16 MiB"]);
    decide(".").refuses(&["it is a folder"]);
    decide("").refuses(&["no rule files"]);
}

#[test]
fn a_no_break_space_is_named_wherever_it_spoils_the_layout() {
    let pasted = [
        ("tools:~\n  bwa:\n    cores: 4\n", 1),
        ("tools~:\n  bwa:\n    cores: 4\n", 1),
        ("users: {}\ntools:~\n\n  # aligners\n  bwa:\n    cores: 4\n", 2),
        ("tools:\n~~bwa:\n~~~~cores: 4\n", 2),
        ("tools:\n  bwa:\n ~  cores: 4\n", 3),
        ("tools:\n  bwa:\n    cores:~4\n", 3),
        ("tools:\n  bwa:\n    cores:~4\n\n    mem: 8\n", 3),
        ("tools:\n  bwa:\n    cores: 4\n~\n  sort:\n    cores: 2\n", 4),
        ("tools:\n  bwa:\n    env:\n      -~name: A\n        value: b\n", 4),
    ];
    let said =
        |text: &str| Folder::new().with("pasted.yml", text.replace('~', "\u{a0}")).run("allot dump pasted.yml").stderr;
    for (text, line) in pasted {
        let said = said(text);
        assert!(said.contains(&format!("line {line} has a no-break space")), "{text}{said}");
    }
    let in_prose = said("tools:\n  bwa:\n    # note:~slow\n    gpu: 1\n    params: {note: 8~GB}\n");
    assert!(in_prose.contains("did you mean `gpus`?") && !in_prose.contains("no-break"), "{in_prose}");
}

#[test]
fn an_unknown_key_is_a_plain_warning_on_stderr() {
    let ran =
        Folder::new().with("typo.yml", "tools: {bwa: {gpu: 1}}").run("allot dump rules.yml typo.yml --format json");
    assert_eq!(ran.json()["tools"]["bwa"]["cores"], 4);
    assert!(ran.stderr.contains("did you mean `gpus`?") && !ran.stderr.contains('\x1b'), "{ran:?}");
}

#[test]
fn a_dump_loads_as_the_same_rules() {
    let folder = Folder::new().with("site.yml", "tools: {bwa: {cores: 6}}");
    folder.run("allot dump --output-format text rules.yml site.yml > merged.yml").ends(0);
    assert_eq!(folder.run("allot decide merged.yml --tool bwa --format json").json()["mem"], 12.0);
}

#[test]
fn only_a_j2_file_is_rendered() {
    let template = "#jinja2: trim_blocks: True\ntools:\n  bwa:\n    cores: {{ base * 2 }}\n";
    let folder = Folder::new()
        .with("site.yml.j2", template)
        .with("rendered.yml", "#jinja2: trim_blocks: True\ntools: {bwa: {params: {a: '{{b}}'}}}")
        .with("all.yml", "base: 1")
        .with("host.json", r#"{"base": 3}"#);
    assert_eq!(cores(&folder, "rules.yml site.yml.j2 --vars all.yml --vars host.json"), 6);
    let unset = folder.run("allot dump site.yml.j2");
    assert_eq!((unset.status, unset.stderr.matches("warning").count()), (0, 1));
    assert_eq!(folder.run("allot decide rules.yml rendered.yml --tool bwa --format json").json()["params"]["a"], "{b}");
}

#[test]
fn galaxys_job_configuration_lists_the_rules() {
    let inline = "execution:\n  environments:\n    other: {tpv_config_files: absent.yml}\n    tpv_dispatcher:\n      tpv_configs:\n        \
        - ../rules.yml\n        - tools:\n            bwa:\n              cores: 7\n              gpu: 1\n";
    let xml = r#"<job_conf><destination id="a"><!-- <param id="tpv_config_files">old.yml</param> -->
        <param id="tpv_config_files">rules.yml, config/site.yml</param></destination></job_conf>"#;
    let folder = Folder::new()
        .with("config/inline.yml", inline)
        .with("config/site.yml", "tools: {bwa: {cores: 5}}")
        .with("config/job_conf.xml", xml)
        .with(
            "galaxy.yml",
            "galaxy: {job_config: {execution: {environments: {tpv: {tpv_config_files: [rules.yml]}}}}}",
        );
    for (job_conf, expected) in [("config/inline.yml", 7), ("config/job_conf.xml", 5), ("galaxy.yml", 4)] {
        assert_eq!(cores(&folder, &format!("--job-conf {job_conf}")), expected, "{job_conf}");
    }
    assert!(folder.run("allot dump --job-conf config/inline.yml").stderr.contains("config/inline.yml:10:15"));
    folder.run("allot dump --job-conf rules.yml").refuses(&["lists no rules"]);
}

#[test]
fn a_job_configuration_in_xml_is_read_as_xml() {
    let xml = r#"<?xml version="1.0"?><!DOCTYPE job_conf [<!ENTITY site "r">]>
<job_conf><destination id="a>b"><param id="tpv_config_files">absent.yml</param></destination>
<destination runner="dynamic"
id = 'tpv_dispatcher'><param id="tpv_config_files"><![CDATA[rules.yml]]>,<!-- old.yml, --> &site;&amp;d.yml</param></destination>
</job_conf>"#;
    let folder = Folder::new()
        .with("r&d.yml", "tools: {bwa: {cores: 5}}")
        .with("job_conf.xml", xml)
        .with("broken.xml", "<job_conf>\n<destination>\n</job_conf>");
    assert_eq!(cores(&folder, "--job-conf job_conf.xml"), 5);
    folder.run("allot dump --job-conf broken.xml").refuses(&["not well-formed XML", "broken.xml:3:1"]);
}

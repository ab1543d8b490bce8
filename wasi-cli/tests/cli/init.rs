//! `allot init`.

use crate::support::Folder;

fn job_conf(paths: &str) -> String {
    format!(
        "execution:\n  environments:\n    tpv_dispatcher:\n      runner: dynamic\n      tpv_config_files: {paths}\n"
    )
}

#[track_caller]
fn cores_after_init(folder: &Folder, flags: &str) -> serde_json::Value {
    folder.run(&format!("allot init {flags} && allot decide --tool bwa --format json")).json()["cores"].clone()
}

#[test]
fn a_galaxy_folder_keeps_its_order_and_is_never_overwritten() {
    let folder = Folder::new()
        .with("config/job_conf.yml", job_conf("[rules.yml, config/local.yml]"))
        .with("config/local.yml", "tools:\n  bwa: {cores: 9}\n")
        .with("tools/bwa.xml", r#"<tool id="bwa" version="1"><inputs/></tool>"#);
    assert_eq!(cores_after_init(&folder, ""), 9);
    assert!(folder.read("allot.yml").contains("tools/"));
    let folder = folder.with("allot.yml", "mine");
    folder.run("allot init").refuses(&["already here"]);
    assert_eq!(folder.read("allot.yml"), "mine");
}

#[test]
fn deployed_paths_lead_back_to_their_sources_in_an_ansible_repository() {
    let variables = "config_dir: /srv/galaxy\nslots: 6\ngalaxy_config_templates:\n\
        \x20 - {src: templates/job_conf.yml.j2, dest: '{{ config_dir }}/job_conf.yml'}\n\
        \x20 - {src: files/sizes.yml.j2, dest: '{{ config_dir }}/tpv/local.yml'}\n";
    let paths = "['https://example.invalid/db.yml', '{{ config_dir }}/tpv/local.yml']";
    let folder = Folder::new()
        .with("galaxy.yml", "- hosts: galaxy\n  roles: [galaxyproject.galaxy]\n")
        .with("group_vars/galaxy.yml", variables)
        .with("group_vars/staging.yml", "slots: 1\n")
        .with("templates/job_conf.yml.j2", job_conf(paths))
        .with("files/sizes.yml.j2", "tools:\n  bwa:\n    cores: {{ slots }}\n    env: {KEY: '{{ secret }}'}\n");
    assert!(folder.run("allot init --print").stderr.contains("variables `secret`"));
    assert_eq!(cores_after_init(&folder, "--copy rules.yml"), 6);
}

#[test]
fn helm_values_give_their_own_rules_over_the_shared_ones() {
    let values = "jobs:\n  rules:\n    tpv_rules_local.yml:\n      tools:\n        bwa: {cores: 5}\n";
    assert_eq!(cores_after_init(&Folder::new().with("values.yaml", values), "--copy rules.yml"), 5);
}

#[test]
fn what_cannot_be_worked_out_is_said_and_not_left_out() {
    let folder = Folder::new().with("job_conf.yml", job_conf("[rules.yml, /srv/gone.yml]"));
    assert!(folder.run("allot init").stderr.contains("`/srv/gone.yml` was not found"));
    folder.run("allot lint").refuses(&["allot.yml:", "/srv/gone.yml"]);
    Folder::new().run("rm rules.yml; allot init").refuses(&["no job configuration"]);
}

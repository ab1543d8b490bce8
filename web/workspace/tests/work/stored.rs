use allot_workspace::adding::{Answers, Question};
use allot_workspace::{Document, File, Kind, Session, Site, Workspace, link, saved};

use crate::{RULES, example, incoming, names, site, text, type_in};

#[test]
fn a_link_brings_back_the_workspace() {
    let fragment = link::encode(&example());
    assert!(fragment.starts_with("v3."));
    assert_eq!(link::decode(&fragment), Ok(example()));
    assert_eq!(link::decode(&format!("{fragment}).")), Ok(example()));
}

#[test]
fn the_first_releases_link_and_saved_work_open_whole() {
    let released: serde_json::Value = serde_json::from_str(include_str!("../../../tests/first-release.json")).unwrap();
    let stored = released["localStorage"]["allot work /"].as_str().unwrap();
    let old = &serde_json::from_str::<serde_json::Value>(stored).unwrap()["work"];
    let session = Session::resume(saved::decode(stored).unwrap(), 1);
    assert_eq!(names(&session), ["rules.yml", "tests.yml"]);
    assert_eq!(text(&session, "rules.yml"), old["workspace"]["files"][0]["text"]);
    assert_eq!(text(&session, "tests.yml"), old["workspace"]["tests"]);
    assert_eq!(*session.workspace().job, old["workspace"]["job"]);
    assert_eq!(*session.work().baseline[0].text, old["baseline"][0]["text"]);
    assert_eq!(session.work().baseline[0].id, session.workspace().files[0].id);
    assert!(session.holds(&link::decode(released["fragment"].as_str().unwrap()).unwrap()));
}

#[test]
fn the_first_version_had_its_variables_apart_and_did_not_tell_an_example_from_a_link() {
    let stored = r#"{"version":1,"work":{"baseline":[],"edited":false,
        "workspace":{"files":[{"name":"vars.yml","text":"tools: {}"}],"job":"tool: a","variables":"a: 1"}}}"#;
    let session = Session::resume(saved::decode(stored).unwrap(), 1);
    assert_eq!(names(&session), ["vars.yml", "2/vars.yml"]);
    assert_eq!(&*session.workspace().variables(), r#"[{"name":"2/vars.yml","text":"a: 1"}]"#);
    assert_eq!(session.question(&incoming(&[("a.yml", RULES)]), Answers::default()), Some(Question::Example));
}

#[test]
fn a_link_cut_anywhere_is_refused() {
    let fragment = link::encode(&example());
    for end in 0..fragment.len() {
        assert!(link::decode(&fragment[..end]).unwrap_err().contains("cut short"), "cut at {end}");
    }
}

#[test]
fn refusals_name_their_cause() {
    let refusal = |text: &str, copies| {
        let files = vec![Document::new(Kind::Rules, "a", text); copies].into();
        link::decode(&link::encode(&Workspace { files, ..example() })).unwrap_err()
    };
    assert!(refusal(&" ".repeat(link::MAX_BYTES), 1).contains("more than 20 MiB"));
    assert!(refusal("", 2).contains("same name"));
    assert!(refusal("", 201).contains("more than 200 files"));
    assert!(link::decode("v4.AAAA").unwrap_err().contains("newer"));
    assert!(saved::decode(r#"{"version":4,"work":7}"#).unwrap_err().contains("newer"));
    assert!(saved::decode_shelf(r#"{"version":4,"work":7}"#).unwrap_err().contains("newer"));
    assert!(saved::decode("{").unwrap_err().contains("damaged"));
}

#[test]
fn an_unchanged_file_is_saved_once() {
    let mut session = site(&[("a.yml", RULES), ("b.yml", "tools: {was: {}}")]);
    type_in(&mut session, "b.yml", "tools: {}");
    let stored = saved::encode(session.work());
    assert_eq!(stored.matches("runner: local").count(), 1);
    assert_eq!(saved::decode(&stored).as_ref(), Ok(session.work()));
}

#[test]
fn the_second_version_had_no_site() {
    let now = link::encode(&example());
    assert_eq!(link::decode(&now.replacen("v3.", "v2.", 1)), Ok(example()));
    let stored = r#"{"version":2,"work":{"id":1,"baseline":[{"unchanged":2}],"example":null,
        "workspace":{"files":[{"id":2,"name":"a.yml","text":"tools: {}"}],"job":"tool: a"}}}"#;
    assert_eq!(names(&Session::resume(saved::decode(stored).unwrap(), 1)), ["a.yml"]);
}

#[test]
fn tools_are_kept_unless_they_are_large_and_then_another_tab_does_not_take_them_away() {
    let with_tool = |text: String| {
        let tools = [File { name: "a.xml".into(), text: text.into() }].into();
        Workspace { site: Site { tools, answers: Some("{}".into()), ..Site::default() }, ..example() }
    };
    let (small, large) = (with_tool("<tool/>".into()), with_tool(" ".repeat(2 << 20)));
    assert_eq!(link::decode(&link::encode(&small)), Ok(small));
    assert_eq!(link::decode(&link::encode(&large)).unwrap().site.tools_left_out, 1);
    let mut session = Session::start(&large, 1);
    let mut other = Session::resume(saved::decode(&saved::encode(session.work())).unwrap(), 2);
    other.replace_job("tool: other".into());
    assert!(session.receive(saved::decode(&saved::encode(other.work())).unwrap()));
    assert_eq!((&session.workspace().site, &*session.workspace().job), (&large.site, "tool: other"));
}

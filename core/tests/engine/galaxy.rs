//! Galaxy's objects, TPV's helpers and the order of versions, against what TPV and Galaxy themselves gave.

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::decide::{Decision, Options};
use allot_core::galaxy::version::compare;
use allot_core::job::Job;
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;

/// Runs statements that end in an expression. Its repr becomes the message of a refusal.
pub fn run(code: &str, job: Job, options: &Options) -> Decision {
    let (statements, last) = code.rsplit_once('\n').unwrap_or(("", code));
    let code =
        format!("{statements}\nimport galaxy.jobs.mapper as stop\nraise stop.JobMappingException(repr(({last})))");
    let text = format!(
        "tools:\n  .*:\n    scheduling: {{prefer: [wanted], reject: [unwanted]}}\n    rules:\n    - if: true\n      \
         execute: |\n        {}\n",
        code.trim_start().replace('\n', "\n        ")
    );
    RuleSet::load(vec![SourceFile::new("rules.yml", &text)]).unwrap().decide(&Rc::new(job), options)
}

/// The repr, the class of the error, or else the status.
pub fn outcome(decision: &Decision) -> &str {
    let reason = decision.reason().unwrap();
    match decision.status() {
        "refused" => &reason.message,
        "error" => reason.error.as_deref().unwrap(),
        status => status,
    }
}

#[test]
fn objects_and_helpers_give_what_tpv_gives() {
    let recorded: Data = serde_json::from_str(include_str!("../../../tests/galaxy/objects.json")).unwrap();
    let job = Job::from_data(recorded.get("job").unwrap()).unwrap();
    for case in recorded.get("cases").unwrap().as_list().unwrap() {
        let [Data::Str(code), Data::Str(expected)] = case.as_list().unwrap() else { panic!("{case}") };
        let decision = run(code, job.clone(), &Options::default());
        assert_eq!(outcome(&decision), expected, "{code}\n{decision:?}");
    }
}

#[test]
fn versions_are_in_galaxys_order() {
    let groups: Vec<Vec<String>> = serde_json::from_str(include_str!("../../../tests/galaxy/versions.json")).unwrap();
    let ranked: Vec<_> =
        groups.iter().enumerate().flat_map(|(rank, group)| group.iter().map(move |text| (rank, text))).collect();
    assert!(ranked.len() > 500);
    for pair in ranked.windows(2) {
        let ((left_rank, left), (right_rank, right)) = (pair[0], pair[1]);
        assert_eq!(compare(left, right), left_rank.cmp(&right_rank), "{left:?} against {right:?}");
        assert_eq!(compare(right, left), right_rank.cmp(&left_rank), "{right:?} against {left:?}");
    }
}

#[test]
fn a_request_is_none_where_it_is_silent() {
    let job = Job::from_json(r#"{"tool": "t", "request": {"mem": "512M", "walltime": "2h"}}"#).unwrap();
    let decision = run("job.request.mem, job.request.walltime, job.request.cores, user", job, &Options::default());
    assert_eq!(outcome(&decision), "(0.5, 7200, None, None)");
}

#[test]
fn a_misspelt_name_gets_a_suggestion() {
    for (code, help) in [("tool.verison", "`version`"), ("input_sise", "`input_size`"), ("math.pi", "`import math`")] {
        let decision = run(code, Job::from_json(r#"{"tool": "t"}"#).unwrap(), &Options::default());
        assert!(decision.reason().unwrap().message.contains(help), "{decision:?}");
    }
}

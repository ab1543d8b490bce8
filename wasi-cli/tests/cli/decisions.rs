//! Replays the cases in `tests/decisions` through the command.

#[path = "../../../tests/decisions/cases.rs"]
mod cases;

use crate::support::Folder;

#[test]
fn every_case_decides_as_written() {
    for case in cases::all() {
        let jobs: String = case.jobs.iter().map(|trial| format!("{}\n", trial["job"])).collect();
        let folder = case.files.iter().fold(Folder::new(), |folder, (name, text)| folder.with(name, text));
        let ran = folder.with("jobs.jsonl", jobs).run("allot decide --no-random --jobs jobs.jsonl [0-9].yml");
        if !case.refused.is_null() {
            ran.refuses(&[&format!("1.yml:{}:", case.refused["line"])]);
            continue;
        }
        let decisions = ran.json_lines();
        assert_eq!(decisions.len(), case.jobs.len());
        for (trial, decision) in case.jobs.iter().zip(&decisions) {
            assert_eq!(case.fault(trial, decision), None);
        }
    }
}

//! Time limits, and waste by owner.

use super::*;

const HEADER: &str = "JobID|JobName|User|Account|State|Submit|Elapsed|Timelimit|AllocCPUS|NNodes|TotalCPU|ReqMem";

fn job(name: &str, state: &str, elapsed: &str, limit: &str) -> String {
    format!("#0|{name}|ann|lab|{state}|2026-01-0#T00:00:00|{elapsed}|{limit}|4|1|{elapsed}|8G")
}

fn walltime(rules: &RuleSet, asked: &str) -> Option<u64> {
    let job = Job::from_json(&format!(r#"{{"tool": "align", "request": {{"walltime": "{asked}"}}}}"#)).unwrap();
    rules.decide(&Rc::new(job), &Default::default()).placement().unwrap().allotment.walltime
}

fn advice(rows: &str, rules: Option<&RuleSet>) -> Report {
    advise(&repeated(HEADER, rows), rules, None, &Options::default()).unwrap()
}

#[test]
fn brief_jobs_that_ask_for_days_are_cut_even_without_peaks() {
    let report = advice(&job("align", "COMPLETED", "00:20:00", "2-00:00:00"), None);
    assert_eq!(walltime(&load(&[SITE, &report.rules()]), "2d"), Some(1800));
    let tally = report.backtest.walltime;
    assert_eq!((tally.jobs, tally.hours_now, tally.hours_advised, tally.timed_out_advised), (3, 144.0, 1.5, 0));
    let user = &report.users[0];
    assert_eq!(
        (user.name.as_str(), user.jobs, user.idle_core_hours.round(), &*report.accounts[0].name),
        ("ann", 8, 8.0, "lab")
    );
}

#[test]
fn a_job_that_asks_for_less_keeps_that() {
    let long = job("align", "COMPLETED", "00:20:00", "2-00:00:00");
    let rules = load(&[
        SITE,
        &advice(&[&*long, &long, &job("align", "COMPLETED", "00:09:00", "00:10:00")].join("\n"), None).rules(),
    ]);
    assert_eq!((walltime(&rules, "10m"), walltime(&rules, "2d")), (Some(600), Some(2700)));
}

#[test]
fn a_limit_stays_if_jobs_reach_it_or_the_name_is_no_tool_or_a_destination_overrides_it() {
    let brief = job("align", "COMPLETED", "00:20:00", "2-00:00:00");
    let overriding = load(&["destinations:\n  local: {runner: local, walltime: 1d}\n"]);
    let reports = [
        advice(&format!("{brief}\n{}", job("align", "TIMEOUT", "2-00:00:05", "2-00:00:00")), None),
        advice(&brief.replace("align", "wrap"), None),
        advice(&brief, Some(&overriding)),
    ];
    assert_eq!(reports.map(|report| report.tools[0].walltime), [None; 3]);
}

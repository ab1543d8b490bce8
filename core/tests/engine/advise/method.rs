//! What is advised, from the history alone.

use allot_core::advise::Action;

use super::*;

#[test]
fn a_steady_tool_gets_little_more_than_its_largest_peak() {
    for (count, peak) in [(5, 3.0), (12, 10.0), (300, 47.0), (2000, 100.0)] {
        let advised = jobs().steady("a", count, 4.0 * peak, peak).advise().tools[0].mem.unwrap();
        assert!((1.04 * peak..=1.12 * peak).contains(&advised), "{advised} for {peak}");
    }
}

#[test]
fn scatter_and_few_jobs_widen_the_margin() {
    let advised = |count| {
        jobs().ending("ok", "a", count, 200.0, |share| (UNKNOWN, 10.0 - 8.0 * share)).advise().tools[0].mem.unwrap()
    };
    assert!(advised(8) > 15.0 && advised(8) > advised(50) && advised(50) > advised(900) && advised(900) <= 11.0);
}

#[test]
fn five_jobs_are_enough_only_when_every_peak_is_far_below() {
    let scattered =
        |count, request| jobs().ending("ok", "a", count, request, |share| (UNKNOWN, 2.0 - 1.9 * share)).advise();
    assert_eq!(scattered(5, 32.0).tools[0].action, Action::Cut);
    assert_eq!(scattered(4, 32.0).tools[0].reason, "fewer than five of its jobs succeeded");
    assert_eq!(scattered(5, 5.0).tools[0].reason, "its peaks scatter too much for the gain to be clear");
    assert!(scattered(5, 5.0).rules().ends_with("tools: {}\n"));
}

#[test]
fn memory_follows_input_size_only_where_that_is_clearly_better() {
    let report = jobs()
        .sized("grows", 60, 64.0, |size| 3.0 + 2.0 * size)
        .sized("flat", 60, 64.0, |size| 10.0 + 0.02 * size)
        .advise();
    assert_eq!(tool(&report, "flat").mem_rule.as_deref(), Some("11"));
    let rules = load(&[SITE, &report.rules()]);
    for size in [1.0, 5.0, 20.0] {
        let share = memory(&rules, "grows", size).unwrap() / (3.0 + 2.0 * size);
        assert!((1.05..1.15).contains(&share), "{share} at {size}");
    }
    assert_eq!(memory(&rules, "grows", 5000.0), Some(64.0));
    assert!(memory(&rules, "grows", 0.0).unwrap() > 43.0);
}

#[test]
fn page_cache_at_the_limit_is_neither_cut_nor_raised() {
    let report = jobs().steady("a", 40, 16.0, 1.0).ending("ok", "a", 10, 16.0, |_| (UNKNOWN, 16.004)).advise();
    assert_eq!((report.tools[0].action, report.tools[0].at_limit), (Action::Keep, 10));
    assert!(report.tools[0].reason.contains("page cache"));
}

#[test]
fn a_killed_job_is_a_lower_bound_and_repeated_kills_raise_the_tool() {
    let killed =
        |state, count, peak| jobs().steady("a", 30, 8.0, 3.0).ending(state, "a", count, 8.0, |_| (UNKNOWN, peak));
    assert_eq!(
        killed("oom", 1, UNKNOWN).advise().tools[0].reason,
        "a job ran out of memory, though too few did to raise it"
    );
    for history in [killed("oom", 4, UNKNOWN), killed("oom", 4, 2.0), killed("error", 4, 8.0)] {
        let advice = &history.advise().tools[0];
        assert_eq!((advice.action, advice.mem, advice.killed), (Action::Raise, Some(16.0), 4));
    }
    // Where retries finished, their peaks say how much is needed.
    assert_eq!(
        killed("oom", 4, 8.0)
            .steady("a", 200, 32.0, 11.0)
            .steady("a", 60, 8.0, 3.0)
            .ending("oom", "a", 9, 8.0, |_| (UNKNOWN, 8.0))
            .advise()
            .tools[0]
            .mem,
        Some(11.6)
    );
}

#[test]
fn jobs_that_failed_early_earn_no_cut_but_their_peaks_are_covered() {
    let failed = |count, peak| jobs().ending("error", "a", count, 32.0, |_| (UNKNOWN, peak));
    assert_eq!(failed(50, 0.1).advise().tools[0].action, Action::Keep);
    assert_eq!(failed(1, 10.0).steady("a", 20, 32.0, 3.0).advise().tools[0].mem, Some(10.5));
}

#[test]
fn rare_outliers_are_left_to_a_retry_except_by_data_managers() {
    let advised =
        |name| jobs().steady(name, 1500, 64.0, 4.0).steady(name, 3, 64.0, 20.0).advise().tools[0].mem.unwrap();
    assert!(advised("aligner") < 5.0 && advised("data_manager_index_builder") >= 21.0);
}

#[test]
fn one_batch_of_varied_jobs_is_not_enough() {
    let mut history =
        jobs().ending("ok", "a", 100, 64.0, |share| (UNKNOWN, 1.0 + share)).steady("b", 20, 8.0, 1.0).history();
    assert_eq!(tool(&advise(&history, None, None, &Options::default()).unwrap(), "a").action, Action::Cut);
    history.tools[0].runs.iter_mut().zip(1_750_000_000..).for_each(|(run, time)| run.submitted = time);
    assert!(tool(&advise(&history, None, None, &Options::default()).unwrap(), "a").reason.contains("one batch"));
}

#[test]
fn versions_pool_unless_they_differ_and_an_unseen_one_gets_the_most() {
    let id = |version: &str| format!("{BWA}/{version}");
    let advised = |newer_peak| {
        let report =
            jobs().steady(&id("1.0+galaxy0"), 20, 64.0, 20.0).steady(&id("2.0+galaxy0"), 20, 64.0, newer_peak).advise();
        let rules = load(&[SITE, &report.rules()]);
        (
            report.tools.len(),
            ["1.0+galaxy0", "2.0+galaxy0", "2.0+galaxy01"].map(|version| memory(&rules, &id(version), 0.0).unwrap()),
        )
    };
    assert_eq!(advised(19.0), (1, [21.2; 3]));
    assert_eq!(advised(4.0), (2, [21.2, 4.22, 21.2]));
}

#[test]
fn a_name_selects_its_own_tool_and_stays_text() {
    let names = [
        "cat1",
        "Show beginning1",
        "a.b",
        "c++ (fast)",
        "it's: #1 [x] {y} |<b>@z",
        "true",
        "12",
        "say \"hi\"",
        "żółć",
        "\\d",
        &"+".repeat(900),
    ];
    let report = names.iter().fold(jobs(), |jobs, name| jobs.steady(name, 6, 32.0, 1.0)).advise();
    let rules = load(&[SITE, &report.rules()]);
    assert!(names.iter().all(|name| memory(&rules, name, 0.0) == Some(2.5)));
    assert!(["cat10", "aXb", "5"].iter().all(|name| memory(&rules, name, 0.0).is_none()));
    assert!(report.markdown().contains(r"| it's: \#1 \[x\] {y} \|&lt;b\>@&#8203;z | 6 |"));
}

#[test]
fn a_job_that_asks_for_less_keeps_its_request() {
    let rules = load(&[SITE, &jobs().steady("a", 300, 64.0, 10.0).steady("a", 10, 4.0, 3.0).advise().rules()]);
    let asking = |request: &str| given(&rules, "a", 0.0, &format!(", \"request\": {{{request}}}")).0;
    assert_eq!(["\"mem\": 4", "\"mem\": 64", ""].map(asking), [Some(4.0), Some(10.6), Some(10.6)]);
}

#[test]
fn every_job_without_a_request_gets_some_memory() {
    let history = jobs().steady("once", 1, UNKNOWN, 4.0).steady("brief", 3, UNKNOWN, 0.0);
    let report = history.steady("mixed", 10, 8.0, 7.5).steady("mixed", 2, UNKNOWN, 7.5).advise();
    let rules = load(&[SITE, &report.rules()]);
    assert_eq!(["once", "brief", "mixed"].map(|name| memory(&rules, name, 0.0)), [Some(8.05), Some(2.5), Some(7.9)]);
    assert_eq!(given(&rules, "mixed", 0.0, ", \"request\": {\"mem\": 9}").0, Some(9.0));
}

#[test]
fn the_options_do_what_admins_asked_for() {
    let history = jobs()
        .steady("small", 20, 8.0, 0.2)
        .steady(&format!("{BWA}/1"), 20, 64.0, 10.0)
        .steady("middle", 20, 20.0, 10.0);
    let advised = |options| {
        let report = history.advise_with(options);
        [BWA, "middle", "small"].map(|name| tool(&report, name).mem)
    };
    let usual = Options::default;
    assert_eq!(advised(usual()), [Some(10.6), Some(10.6), Some(2.5)]);
    assert_eq!(advised(Options { floor: 0.0, ..usual() })[2], Some(0.21));
    assert_eq!(advised(Options { margin: 45.0, ..usual() })[0], Some(14.6));
    assert_eq!(advised(Options { max_step: Some(2.0), ..usual() }), [Some(32.0), Some(10.6), Some(4.0)]);
    assert_eq!(advised(Options { top: Some(1), ..usual() }), [Some(10.6), None, None]);
    assert_eq!(advised(Options { exclude: vec!["bwa_mem".into(), "s.*".into()], ..usual() }), [None, Some(10.6), None]);
    assert!(
        history.advise_with(Options { exclude: vec!["midle".into()], ..usual() }).notes[0]
            .ends_with("did you mean `middle`?")
    );
    assert!(
        Options { floor: f64::NAN, ..usual() }.check().is_err()
            && Options { max_step: Some(0.5), ..usual() }.check().is_err()
    );

    let report = history.advise();
    assert_eq!(
        report.tools.iter().map(|tool| (tool.label.clone(), tool.large_cut)).collect::<Vec<_>>(),
        [("bwa_mem".into(), true), ("middle".into(), false), ("small".into(), true)]
    );
    assert!(
        report.rules().contains("    mem: 10.6  # allot: raw 10.5 from 20 jobs; was 64; LARGE CUT (6x)\n"),
        "{}",
        report.rules()
    );
}

#[test]
fn cores_follow_cpu_use_and_gpu_memory_its_peak() {
    let history =
        jobs().using(8, 1.02, UNKNOWN).steady("serial", 9, 8.0, 1.0).using(8, 6.5, 13.0).steady("busy", 9, 8.0, 1.0);
    let report = history.advise();
    assert_eq!(
        ["serial", "busy"].map(|name| (tool(&report, name).cores, tool(&report, name).gpu_mem)),
        [(Some(1.0), None), (None, Some(14.0))]
    );
    assert_eq!(given(&load(&[SITE, &report.rules()]), "serial", 0.0, ""), (Some(2.5), Some(1.0)));
    assert!(report.rules().contains("    accelerator:\n      min_mem: 14  # allot: the largest peak was 13\n"));
}

#[test]
fn the_backtest_holds_out_the_newer_jobs_and_charges_their_retries() {
    let report = jobs().steady("a", 9, 16.0, 1.0).steady("a", 1, 16.0, 6.0).advise();
    let test = report.backtest.compared;
    assert_eq!((test.jobs, test.failed_now, test.failed_advised), (3, 0, 1));
    assert_eq!((test.gib_hours_now, test.gib_hours_advised), (3.0 * 16.0, 2.0 * 2.5 + (2.5 + 5.0 + 10.0)));
    assert_eq!((report.backtest.failures[0].needed, report.backtest.failures[0].advised), (6.0, 2.5));
    for form in [report.text(), report.markdown(), report.rules()] {
        assert!(form.contains("48.0 now, 22.5 as advised (53.1% saved)"), "{form}");
    }
}

#[test]
fn later_history_shows_the_saving_that_was_achieved() {
    let before = jobs().steady("deployed", 20, 10.0, 1.0).steady("waiting", 20, 10.0, 1.0);
    let after = jobs()
        .steady("deployed", 4, 2.5, 1.0)
        .ending("oom", "deployed", 1, 2.5, |_| (UNKNOWN, 2.5))
        .steady("deployed", 1, 5.0, 4.0)
        .steady("waiting", 5, 10.0, 1.0);
    let later = advise(&before.history(), None, Some(&after.history()), &Options::default()).unwrap().later.unwrap();
    let outcomes: Vec<_> = later
        .tools
        .iter()
        .map(|tool| (tool.expected.saving(), tool.achieved.saving(), tool.achieved.failed_advised, tool.in_use))
        .collect();
    assert_eq!(outcomes, [(Some(0.75), Some(1.0 - 17.5 / 50.0), 1, true), (Some(0.75), Some(0.0), 0, false)]);
    assert_eq!(later.tools[1].replayed.saving(), Some(0.75));
}

#[test]
fn a_thinned_plot_keeps_its_outliers() {
    let report = jobs()
        .steady("a", 777, 64.0, 1.0)
        .steady("a", 1, 64.0, 30.0)
        .steady("a", 99, 64.0, 1.0)
        .advise_with(Options { dots: 50, ..Options::default() });
    let dots = &report.tools[0].dots;
    assert!(dots.len() <= 50 && dots.iter().any(|dot| (dot.number, dot.peak, dot.now) == (778, 30.0, Some(64.0))));
}

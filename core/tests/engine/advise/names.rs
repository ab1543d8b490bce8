//! Advice reaches the next job under the name that it will have, and no other job.

use super::*;

const RUN: &str = "0b1c2d3e-4f50-4617-8293-a4b5c6d7e8f9";
const NEXT_RUN: &str = "11111111-2222-4333-8444-555555555555";

/// Jobs with these names and comments, which ask for 64 GiB and use so many.
fn sacct(jobs: &[(&str, &str, u32)]) -> History {
    let row = |(at, (name, comment, peak)): (usize, &(&str, &str, u32))| {
        format!("{at}#|{name}|COMPLETED|64G||{comment}\n{at}#.batch|batch|COMPLETED||{peak}G|\n")
    };
    repeated("JobID|JobName|State|ReqMem|MaxRSS|Comment", &jobs.iter().enumerate().map(row).collect::<String>())
}

fn advised(history: &History, options: &Options) -> RuleSet {
    load(&[SITE, &advise(history, Some(&load(&[SITE])), None, options).unwrap().rules()])
}

/// What a job gets that asks for 200 GiB.
fn gets(rules: &RuleSet, name: &str, comment: &str) -> f64 {
    let params = if comment.is_empty() { String::new() } else { format!(r#", "params": {{"comment": "{comment}"}}"#) };
    given(rules, name, 0.0, &format!(r#", "request": {{"mem": 200}}{params}"#)).0.unwrap()
}

#[test]
fn a_name_that_unrelated_jobs_have_is_no_tool_unless_the_site_says_so() {
    for name in ["wrap", "sbatch", "interactive", "bash", "python3.11", "run.sh", "job.slurm", "sys/dashboard/x", RUN] {
        let history = sacct(&[(name, "", 10)]);
        assert_eq!(gets(&advised(&history, &Options::default()), name, ""), 200.0, "{name}");
        let options = Options { include: vec![name.into()], ..Options::default() };
        assert_eq!(gets(&advised(&history, &options), name, ""), 10.5, "{name}");
    }
    assert_eq!(gets(&advised(&sacct(&[("align.sh", "", 10)]), &Options::default()), "align.sh", ""), 10.5);
    let condor = repeated("Cmd,JobStatus,ExitCode,RequestMemory,MemoryUsage", "/bin/bash,4,0,65536,1000");
    assert_eq!(gets(&advised(&condor, &Options::default()), "bash", ""), 200.0);
}

#[test]
fn the_jobs_of_workflow_engines_are_pooled_and_their_next_run_is_reached() {
    let history = sacct(&[
        ("nf-LAB_ALIGN_(sample_#)", "", 10),
        ("toil_job_#_Call", "", 20),
        ("snakejob.trim.#.sh", "", 30),
        (RUN, "rule_map_wildcards_s#", 10),
        (RUN, "rule_map_all", 20),
    ]);
    let rules = advised(&history, &Options::default());
    let cases = [
        ("nf-LAB_ALIGN_(new_(one))", "", 10.5),
        ("nf-LAB_ALIGN", "", 10.5),
        ("nf-LAB_ALIGN_INDEX_(x)", "", 200.0),
        ("toil_job_99_Call", "", 21.0),
        ("Call", "", 21.0),
        ("snakejob.trim.99.sh", "", 31.6),
        (NEXT_RUN, "rule_map_wildcards_new", 10.5),
        (NEXT_RUN, "rule_map_all", 21.0),
        (NEXT_RUN, "rule_mapper", 200.0),
        (NEXT_RUN, "", 200.0),
        ("map", "", 10.5),
        ("other", "rule_map", 200.0),
    ];
    for (name, comment, expected) in cases {
        assert_eq!(gets(&rules, name, comment), expected, "{name} {comment}");
    }
}

#[test]
fn advice_by_comment_is_written_in_both_languages_and_again_later() {
    for language in ["python", "rhai"] {
        let mut text = format!("global:\n  language: {language}\n{SITE}");
        for (peak, expected) in [(20, 21.0), (10, 10.5)] {
            let history = sacct(&[(RUN, "rule_map_wildcards_s#", peak), (RUN, "rule_count", 30)]);
            let rules = load(&[&text]);
            let edits =
                advise(&history, Some(&rules), None, &Options::default()).unwrap().edit(&rules, &|_| true, true);
            assert_eq!(edits.unwritten, []);
            text.clone_from(&edits.files[0].text);
            let got = ["rule_map", "rule_count", ""].map(|comment| gets(&load(&[&text]), NEXT_RUN, comment));
            assert_eq!(got, [expected, 31.6, 200.0], "{text}");
        }
    }
}

#[test]
fn a_process_is_advised_by_its_simple_name_for_all_its_callers() {
    let light = "#,LAB:READS:ALIGN (a:b),COMPLETED,0,1h,64 GB,4 GB\n".repeat(150);
    let rows = light + "#,LAB:LONG:ALIGN (c),COMPLETED,0,1h,64 GB,20 GB";
    let history = repeated("hash,name,status,exit,realtime,memory,peak_rss", &rows);
    let rules = advised(&history, &Options::default());
    let advice = memory(&rules, "ALIGN", 0.0).unwrap();
    assert!((20.0..30.0).contains(&advice), "{advice}");
    assert_eq!([memory(&rules, "LAB:READS:ALIGN", 0.0), memory(&rules, "REALIGN", 0.0)], [Some(advice), None]);
    let options = Options { exclude: vec!["LAB:LONG:ALIGN".into()], ..Options::default() };
    assert_eq!(memory(&advised(&history, &options), "ALIGN", 0.0), None);
}

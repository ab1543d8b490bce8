//! What each source's numbers and endings allow to be cut.

use allot_core::advise::Action::{Cut, Keep, Raise};

use super::*;

const SACCT: &str =
    "JobID|JobName|State|ExitCode|Start|Elapsed|AllocCPUS|NNodes|NTasks|TotalCPU|ReqMem|MaxRSS|TRESUsageInTot";
const TRACE: &str = "hash,process,status,exit,realtime,memory,peak_rss";

fn advice(header: &str, rows: &str) -> ToolAdvice {
    let report = advise(&repeated(header, rows), None, None, &Options::default()).unwrap();
    assert_eq!(report.tools.len(), 1);
    report.tools[0].clone()
}

/// A job of two hours, with 32 cores and 64 GiB on each node, that keeps four cores of each busy.
fn job(id: &str, state: &str, nodes: u32) -> String {
    format!("{id}|a|{state}|2026-03-01T09:00:00|02:00:00|{}|{nodes}||{}:00:00|64Gn||\n", 32 * nodes, 8 * nodes)
}

/// A step of one hour.
fn step(id: &str, state: &str, hour: u32, (nodes, tasks): (u32, u32), peak: &str) -> String {
    format!("{id}|x|{state}|2026-03-01T{hour:02}:00:00|01:00:00|32|{nodes}|{tasks}|||{peak}\n")
}

const DONE: &str = "COMPLETED|0:0";

fn with_steps(nodes: u32, steps: &[(u32, (u32, u32), &str)]) -> String {
    let steps = steps.iter().enumerate().map(|(at, it)| step(&format!("#.{at}"), DONE, it.0, it.1, it.2));
    [job("#", DONE, nodes), step("#.batch", DONE, 9, (1, 1), "1G|")].into_iter().chain(steps).collect()
}

/// The table with one column's name changed, as if it had not been exported.
fn without(header: &str, columns: &[&str]) -> String {
    columns.iter().fold(header.to_owned(), |header, column| header.replace(column, &format!("Other{column}")))
}

#[test]
fn a_node_holds_all_its_tasks_and_all_steps_that_overlap() {
    let cases = [
        (with_steps(1, &[(9, (1, 1), "3G|")]), 4.0, Some(5.0)),
        (with_steps(1, &[(9, (1, 8), "3G|")]), 25.0, None),
        (with_steps(1, &[(9, (1, 8), "3G|mem=10G")]), 11.0, None),
        (with_steps(1, &[(9, (1, 1), "3G|"), (9, (1, 1), "4G|")]), 8.0, None),
        (with_steps(1, &[(9, (1, 1), "3G|"), (10, (1, 1), "4G|")]), 5.0, Some(5.0)),
        (with_steps(4, &[(9, (4, 4), "3G|mem=12G")]), 4.0, Some(5.0)),
        // Slurm may have put five of the eight tasks on the first node.
        (with_steps(4, &[(9, (4, 8), "3G|mem=24G")]), 16.0, None),
    ];
    for (rows, peak, cores) in cases {
        let advice = advice(SACCT, &rows);
        assert_eq!((advice.action, advice.largest_peak, advice.cores), (Cut, Some(peak), cores), "{rows}");
    }
}

#[test]
fn what_the_steps_leave_open_is_not_cut() {
    let hostname = "#.0|x|COMPLETED|0:0|2026-03-01T09:00:00|00:00:01|32|4|4|||1M|\n";
    let cases = [
        (with_steps(4, &[]), "nodes whose use was not recorded"),
        (with_steps(4, &[(9, (2, 2), "3G|")]), "nodes whose use was not recorded"),
        (with_steps(4, &[]) + hostname, "nodes whose use was not recorded"),
        (with_steps(1, &[]).replace('#', "#+0") + &*job("#+1", DONE, 1), "nodes whose use was not recorded"),
        (with_steps(1, &[(9, (1, 1), "|")]), "a long step"),
        // Shared pages count once for each task, so this is no reason to raise it either.
        (with_steps(1, &[(9, (1, 32), "3G|mem=96G")]), "may together use all"),
        (with_steps(1, &[]) + &*job("9#", DONE, 1) + &*step("9#.batch", DONE, 9, (1, 1), "300G|"), "four times"),
    ];
    for (rows, reason) in cases {
        let advice = advice(SACCT, &rows);
        assert!(!advice.changes_anything() && advice.reason.contains(reason), "{rows}{}", advice.reason);
    }
}

#[test]
fn a_column_that_safety_needs_is_named() {
    let failing = with_steps(1, &[]) + &*job("9#", "FAILED|1:0", 1);
    let task = "#,a,COMPLETED,0,1h,32 GB,3 GB\n9#,a,FAILED,1,1h,32 GB,-";
    let condor = "Cmd,JobStatus,ExitCode,LastHoldReasonCode,LastHoldReasonSubCode,RequestMemory,MemoryUsage";
    let held = "a,4,0,,,32768,3000\na,3,,34,104,32768,3000";
    let cases: [(&str, &str, &[&str]); 7] = [
        (SACCT, &with_steps(1, &[(9, (1, 1), "3G|mem=3G")]), &["NTasks", "TRESUsageInTot"]),
        (SACCT, &failing, &["ExitCode"]),
        (SACCT, &failing, &["State", "ExitCode"]),
        (TRACE, task, &["exit"]),
        (condor, held, &["LastHoldReasonSubCode"]),
        (condor, held, &["LastHoldReasonCode"]),
        (condor, held, &["JobStatus", "ExitCode"]),
    ];
    for (header, rows, columns) in cases {
        assert_eq!(advice(header, rows).action, Cut, "{columns:?}");
        let report = advise(&repeated(&without(header, columns), rows), None, None, &Options::default()).unwrap();
        assert!(!report.tools[0].changes_anything(), "{columns:?}");
        for said in [report.text(), report.tool_notes().concat()] {
            assert!(said.contains(&format!("`{}`", columns[0])), "{said}");
        }
    }
    let unknown_nodes = advice(&without(SACCT, &["NNodes"]), &with_steps(1, &[]));
    assert!(unknown_nodes.cores.is_none() && unknown_nodes.notes[0].contains("`NNodes`"));
}

#[test]
fn each_way_that_a_slurm_job_ends() {
    let cases = [
        ("FAILED|1:0", "FAILED|1:0", Cut),
        ("TIMEOUT|0:0", "CANCELLED|0:15", Cut),
        ("CANCELLED by 1000|0:0", "CANCELLED|0:9", Cut),
        ("CANCELLED by 0|0:0", "CANCELLED|0:15", Keep),
        ("FAILED|0:9", "CANCELLED|0:9", Keep),
        ("FAILED|9:0", "FAILED|9:0", Keep),
        ("FAILED|137:0", "FAILED|137:0", Keep),
        (DONE, "CANCELLED by 0|0:9", Keep),
        ("SPECIAL_EXIT|0:0", DONE, Keep),
        ("OUT_OF_MEMORY|0:125", "OUT_OF_MEMORY|0:125", Raise),
        (DONE, "OUT_OF_ME+|0:125", Raise),
    ];
    for (of_job, of_step, action) in cases {
        let rows = with_steps(1, &[]) + &*job("9#", of_job, 1) + &*step("9#.batch", of_step, 9, (1, 1), "1G|");
        assert_eq!(advice(SACCT, &rows).action, action, "{of_job}, {of_step}");
    }
}

#[test]
fn each_way_that_a_nextflow_task_ends() {
    let action = |header: &str, ending: &str| {
        advice(header, &format!("#,a,COMPLETED,0,1h,32 GB,3 GB\n9#,a,{ending},1m,32 GB,-")).action
    };
    for exit in ["-", "9", "104", "130", "134", "139", "140", "143", "247", "265", "-9", "2147483647"] {
        assert_eq!(action(TRACE, &format!("FAILED,{exit}")), Keep, "{exit}");
    }
    for ending in ["FAILED,0", "FAILED,1", "FAILED,127", "FAILED,255", "ABORTED,-", "ABORTED,143"] {
        assert_eq!(action(TRACE, ending), Cut, "{ending}");
    }
    assert_eq!(action(TRACE, "FAILED,137"), Raise);
    // Any figure could be less than the task has now.
    let without_memory = without(TRACE, &["memory"]);
    assert_eq!([action(&without_memory, "FAILED,137"), action(&without_memory, "FAILED,143")], [Keep, Keep]);
}

#[test]
fn each_way_that_an_htcondor_job_ends() {
    let cases = [
        ("JobStatus = 3;LastHoldReasonCode = 34;LastHoldReasonSubCode = 102", Raise),
        ("JobStatus = 3;LastHoldReasonCode = 34;LastHoldReasonSubCode = 104", Cut),
        ("JobStatus = 3;LastHoldReasonCode = 34", Keep),
        ("JobStatus = 3;HoldReasonCode = 34;HoldReason = \"Job has gone over memory limit\"", Raise),
        ("JobStatus = 3;LastHoldReasonCode = 26;LastHoldReason = \"Used too much disk\"", Cut),
        ("JobStatus = 3;LastHoldReasonCode = 26;LastHoldReason = \"Policy\"", Keep),
        ("JobStatus = 3;LastHoldReasonCode = 13", Cut),
        ("JobStatus = 3;RemoveReason = \"via condor_rm (by user memory)\"", Cut),
        ("JobStatus = 3;RemoveReason = \"SYSTEM_PERIODIC_REMOVE 'MemoryUsage > RequestMemory'\"", Raise),
        ("JobStatus = 4;ExitCode = 1", Cut),
        ("JobStatus = 4;ExitCode = 137", Keep),
        ("JobStatus = 4;ExitBySignal = true", Keep),
        ("JobStatus = 4;ExitCode = 0;MaxHosts = 4", Keep),
    ];
    for (ending, action) in cases {
        let ad = |ending| format!("Cmd = \"/bin/a\";RequestMemory = 32768;MemoryUsage = 3000;{ending};;");
        let ads = (ad("JobStatus = 4;ExitCode = 0") + &*ad(ending)).replace(';', "\n");
        assert_eq!(advice("", &ads).action, action, "{ending}");
    }
}

#[test]
fn each_way_that_a_job_ends_in_a_table() {
    let cases = [("error,1", Cut), ("error,143", Keep), ("signal,", Keep), ("odd,", Keep), ("TERM_MEMLIMIT,", Raise)];
    for header in
        ["tool,state,exit_code,requested_mem_bytes,peak_mem_bytes", "tool_id,state,exit_code,memory.max,memory.peak"]
    {
        for (ending, action) in cases {
            assert_eq!(advice(header, &format!("a,ok,0,32e9,3e9\na,{ending},32e9,")).action, action, "{ending}");
        }
    }
    let galaxy = |rows| advice("tool_id,state,info,memory.max,memory.peak,memory.events.oom_kill", rows).action;
    assert_eq!(galaxy("a,ok,,32e9,3e9,0\na,ok,,32e9,3e9,1"), Keep);
    assert_eq!(galaxy("a,ok,,32e9,3e9,0\na,error,It used more memory than it was allocated.,32e9,,"), Raise);
}

#[test]
fn a_signal_under_a_smaller_limit_or_one_in_thousands_stops_no_cut() {
    let signalled = |count, limit| jobs().ending("signal", "a", count, limit, |_| (UNKNOWN, UNKNOWN));
    let action = |history: Jobs| history.advise().tools[0].action;
    assert_eq!(action(signalled(5, 4.0).steady("a", 20, 64.0, 6.0)), Cut);
    assert_eq!(action(signalled(1, 64.0).steady("a", 200, 64.0, 6.0)), Keep);
    assert_eq!(action(signalled(1, 64.0).steady("a", 2000, 64.0, 6.0)), Cut);
}

#[test]
fn a_rise_in_doubt_gives_no_job_less() {
    let history = jobs().steady("a", 3, 100.0, 2.0).ending("odd", "a", 1, 8.0, |_| (UNKNOWN, 1.0));
    let advice = &history.ending("oom", "a", 8, 8.0, |_| (UNKNOWN, 8.0)).advise().tools[0];
    assert_eq!((advice.action, advice.mem), (Raise, Some(100.0)));
}

#[test]
fn a_job_that_was_never_sampled_keeps_what_it_asked_for() {
    let rows =
        with_steps(1, &[]) + &*job("9#", DONE, 1).replace("|a|", "|b|") + &*step("9#.batch", DONE, 9, (1, 1), "0|");
    for rows in [rows.replace("02:00:00", "00:00:05"), rows] {
        assert!(!advise(&repeated(SACCT, &rows), None, None, &Options::default()).unwrap().rules().contains("b$"));
    }
}

#[test]
fn a_snakemake_benchmark_is_in_mebibytes() {
    let header = "s\th:m:s\tmax_rss\tcpu_time\tjobid\trule_name\tthreads\tresources\tinput_size_mb";
    let row =
        "3600.0\t1:00:00\t6144.00\t3500.0\t#\tmap\t8\t{'mem_mb': 32768, 'tmpdir': '/tmp'}\t{'a': 512.0, 'b': 512.0}";
    let history = repeated(header, row);
    let run = history.tools[0].runs[0];
    assert_eq!((history.files[0].format, run.peak, run.allocated, run.input), ("snakemake", 6.0, 32.0, 1.0));
    assert_eq!((advice(header, row).action, advice(header, row).cores), (Cut, Some(1.0)));
    let refusal = HistoryReader::new(None).read("b.tsv", b"s\th:m:s\tmax_rss\tcpu_time\n").unwrap_err();
    assert!(refusal.message.contains("Snakemake") && refusal.help.unwrap().contains("--unnamed"));
}

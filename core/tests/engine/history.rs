//! Reading job histories. Every file in `tests/history/samples` holds the same three jobs.

use allot_core::history::{Ending, History, HistoryReader};

const PLAIN: &str = include_str!("../../../tests/history/samples/plain.csv");
const SACCT: &str = include_str!("../../../tests/history/samples/sacct.psv");
const TRACE: &str = include_str!("../../../tests/history/samples/nextflow-human.tsv");
const RAW_TRACE: &str = include_str!("../../../tests/history/samples/nextflow-raw.csv");
const CONDOR: &str = include_str!("../../../tests/history/samples/condor-columns.txt");
const ADS: &str = include_str!("../../../tests/history/samples/condor-long.txt");
const WIDE: &str = include_str!("../../../tests/history/samples/galaxy-wide.csv");
const JOBS: &str = include_str!("../../../tests/history/samples/galaxy-job.csv");
const METRICS: &str = include_str!("../../../tests/history/samples/galaxy-metrics.csv");

const THREE_JOBS: [&str; 3] = [
    "align at 1768478400: 1.5 of 8 GiB, 3600 s, 7200 CPU s of 4 cores, Succeeded",
    "align at 1768482000: 8 of 8 GiB, 90 s, 45 CPU s of 4 cores, Killed",
    "sort at 1768485600: 0.25 of 2 GiB, 120 s, 60 CPU s of 1 cores, Succeeded",
];

fn read_in_chunks(files: &[&[u8]], chunk: usize) -> Result<History, String> {
    let mut reader = HistoryReader::new(None);
    for bytes in files {
        reader.start("file");
        bytes
            .chunks(chunk)
            .try_for_each(|bytes| reader.feed(bytes))
            .and_then(|()| reader.end())
            .map_err(|error| error.to_string())?;
    }
    reader.finish().map_err(|error| error.to_string())
}

fn read(files: &[&str]) -> History {
    read_in_chunks(&files.iter().map(|text| text.as_bytes()).collect::<Vec<_>>(), 4096).unwrap()
}

fn jobs(history: &History) -> Vec<String> {
    let mut jobs = Vec::new();
    for (tool, run) in history.tools.iter().flat_map(|tool| tool.runs.iter().map(move |run| (tool, run))) {
        let peak = if run.ending == Ending::Killed { run.allocated } else { run.peak };
        let used = format!("{} s, {} CPU s of {} cores, {:?}", run.seconds, run.cpu_seconds, run.cores, run.ending);
        jobs.push(format!("{} at {}: {peak} of {} GiB, {used}", tool.name, run.submitted, run.allocated));
    }
    jobs.sort();
    jobs
}

fn set_aside(history: &History) -> Vec<String> {
    history.files.iter().flat_map(|file| &file.set_aside).map(ToString::to_string).collect()
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let header = [0x1f, 0x8b, 8, 8, 0, 0, 0, 0, 0, 3, b'n', 0];
    let trailer = [crc32fast::hash(text), text.len() as u32].map(u32::to_le_bytes).concat();
    [&header[..], &miniz_oxide::deflate::compress_to_vec(text, 6), &trailer].concat()
}

#[test]
fn a_total_is_known_wherever_its_label_stands() {
    let with = |row: &str| {
        let mut reader = HistoryReader::new(Some("a"));
        let jobs = "2026-02-01,ann,2G\n".repeat(4);
        reader.read("file", format!("submitted,user,peak_mem_bytes\n{jobs}{row}\n").as_bytes()).unwrap();
        reader.finish().unwrap().files[0].jobs
    };
    for total in ["Total,,9G", ",Grand Total,9G", "SUM:,,9G", "Average,,2G", "a Total,,9G", ",,8G", "Yhteensä,,8G"] {
        assert_eq!(with(total), 4, "{total}");
    }
    assert_eq!([with("2026-02-02,max,8G"), with(",ann,3G")], [5, 5]);
    assert_eq!(read(&["tool,peak_mem_bytes\nsum,1G\nTotal counts,1G\nTotal,2G\n"]).files[0].jobs, 2);
}

#[test]
fn a_day_that_does_not_exist_is_noted() {
    let notes = |time: &str| read(&[&PLAIN.replace("2026-01-15T12:00:00", time)]).files[0].notes.concat();
    for time in
        ["2026-02-31T10:00:00", "2025-02-29 10:00:00", "2026-00-10T10:00:00", "2026-04-00T10:00:00", "31.04.2026"]
    {
        assert!(notes(time).contains("does not exist"), "{time}");
    }
    assert_eq!(notes("2024-02-29T10:00:00"), "");
}

#[test]
fn a_row_of_totals_is_no_job() {
    for (text, tool, peak) in [(WIDE, "tool_id", "memory.peak"), (RAW_TRACE, "process", "peak_rss")] {
        let cell = |name| {
            if name == tool {
                "TOTAL"
            } else if name == peak {
                "9000000000"
            } else {
                ""
            }
        };
        let totals: Vec<&str> = text.lines().next().unwrap().split(',').map(cell).collect();
        let history = read(&[&format!("{text}{}\n", totals.join(","))]);
        assert_eq!(jobs(&history), THREE_JOBS);
        assert!(set_aside(&history).concat().contains("a spreadsheet's total"), "{tool}");
    }
}

#[test]
fn every_format_gives_the_same_jobs_however_it_is_cut_into_chunks() {
    let formats: [(&[&str], &str); 9] = [
        (&[PLAIN], "csv"),
        (&[SACCT], "sacct"),
        (&[TRACE], "nextflow"),
        (&[RAW_TRACE], "nextflow"),
        (&[CONDOR], "htcondor"),
        (&[ADS], "htcondor"),
        (&[WIDE], "galaxy"),
        (&[JOBS, METRICS], "galaxy"),
        (&[METRICS, JOBS], "galaxy"),
    ];
    let savings: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.trim_end().replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| gzip(text.as_bytes()),
        |text| text.as_bytes().chunks(100).flat_map(gzip).collect(),
    ];
    for ((texts, format), save) in formats.iter().flat_map(|format| savings.map(|save| (format, save))) {
        let files: Vec<Vec<u8>> = texts.iter().map(|text| save(text)).collect();
        for chunk in [1, 7, 1 << 20] {
            let history = read_in_chunks(&files.iter().map(Vec::as_slice).collect::<Vec<_>>(), chunk).unwrap();
            assert_eq!(jobs(&history), THREE_JOBS, "{format}");
            assert_eq!((history.files[0].format, set_aside(&history)), (*format, vec![]));
        }
    }
}

#[test]
fn names_survive_windows_1252_and_utf_16() {
    let name = |bytes: &[u8], chunk| read_in_chunks(&[bytes], chunk).unwrap().tools[0].name.to_string();
    // These five are no characters.
    let signs: Vec<u8> = (0x80..=0xff).filter(|byte| ![0x81, 0x8d, 0x8f, 0x90, 0x9d].contains(byte)).collect();
    let table = [b"tool,peak_mem_bytes\n", &signs[..], b",1G\n"].concat();
    assert_eq!(name(&table, 7), encoding_rs::WINDOWS_1252.decode(&signs).0);
    for (unit, chunk) in [u16::to_le_bytes, u16::to_be_bytes].into_iter().flat_map(|unit| [(unit, 1), (unit, 99)]) {
        let table: Vec<u8> = "tool,peak_mem_bytes\né🧬x,1G".encode_utf16().flat_map(unit).collect();
        assert_eq!(name(&table, chunk), "é🧬x");
    }
}

#[test]
fn a_large_gzip_file_is_read_whole_and_a_damaged_one_is_refused() {
    let packed = gzip(format!("{PLAIN}{}", PLAIN.split_once('\n').unwrap().1.repeat(2000)).as_bytes());
    assert_eq!(read_in_chunks(&[&packed], 500).unwrap().files[0].jobs, 6003);
    assert!(read_in_chunks(&[&packed[..packed.len() - 20]], 500).unwrap_err().contains("ends too soon"));
    let mut damaged = packed.clone();
    damaged[packed.len() - 6] ^= 1;
    assert!(read_in_chunks(&[&damaged], 500).unwrap_err().contains("is damaged"));
}

#[test]
fn a_table_as_people_save_it_gives_the_same_jobs() {
    let (header, rows) = PLAIN.split_once('\n').unwrap();
    let quoted: String = PLAIN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
    let variants = [
        PLAIN.replace(',', ";").replace("60.0", "60,0").replace("1610612736", "1.610.612.736").replace("3600", "3.600"),
        TRACE.replace("\t137", "\t137.0").replace(" (", "\u{a0}("),
        format!("```\n{PLAIN}Total,,1,10468982784,,1,1,1,\n```\n"),
        PLAIN.replace(',', "\t"),
        format!("{}\n---+---\n{}(3 rows)\n", header.replace(',', " | "), rows.replace(',', " | ")),
        quoted.replace("1610612736", "1,610,612,736"),
        format!("Cores and state of each tool\n,,,\n{}\n\n{rows},,,\n", header.to_uppercase().replace('_', " ")),
        PLAIN.replace("1610612736", "1.5 GiB").replace(",3600,", ",1h,").replace("268435456", "2.68435456E+08"),
        PLAIN.replace("2026-01-15T", "15.01.2026 "),
        PLAIN.replace("2026-01-15T12:00:00", "2026-01-15 13:00:00+01:00"),
        PLAIN.replacen("\nsort", &format!("\n{header}\nsort"), 1),
        format!("{header},remark\n{}", rows.replace("oom\n", "oom,\"two,\nlines\"\n")),
    ];
    for variant in variants {
        assert_eq!(jobs(&read(&[&variant])), THREE_JOBS, "{variant}");
    }
}

#[test]
fn every_unusable_row_is_counted_and_explained() {
    let rows = [
        "a,,,,4294967296,1,1,1,ok",
        "a,,,,4294967296,1,1,1,ok",
        "a,,,0,4294967296,1,1,1,ok",
        "a,,,-5,4294967296,1,1,1,ok",
        "a,,,lots,4294967296,1,1,1,ok",
        "a,,,9223372036854771712,,1,1,1,ok",
        "a,,,274877906944,4294967296,1,1,1,ok",
        "a,,,1073741824,16,1,1,1,ok",
        "a,,,1073741824,4294967296,1,1,1,running",
        "a,,,1073741824,4294967296,1,1,1,fine",
        ",,,1073741824,4294967296,1,1,1,ok",
        "a,b,,,1073741824,4294967296,1,1,1,ok",
        "\"a,,,1073741824,4294967296,1,1,1,ok",
        "a,,,10737",
    ];
    let history = read(&[&format!("{PLAIN}{}", rows.join("\n"))]);
    assert_eq!(jobs(&history), THREE_JOBS);
    let file = &history.files[0];
    assert_eq!(file.rows, file.jobs + file.set_aside.iter().map(|group| group.rows).sum::<u64>());
    let expected = [
        "2 rows set aside: no peak memory was recorded (first at line 5)",
        "1 row set aside: the peak is zero, so memory was never sampled (at line 7)",
        "1 row set aside: `peak_mem_bytes` is negative (at line 8: `-5`)",
        "1 row set aside: `peak_mem_bytes` cannot be read (at line 9: `lots`)",
        "1 row set aside: the peak is impossible (at line 10: `8192 PiB`)",
        "1 row set aside: the peak is far above the allocation, as a whole node's would be (at line 11: `256 GiB of 4 GiB`)",
        "1 row set aside: the allocation is impossibly small (at line 12: `16 B`)",
        "1 row set aside: the job had not finished (at line 13: `running`)",
        "1 row set aside: the state is not one of `ok`, `error` and `oom` (at line 14: `fine`)",
        "1 row set aside: no tool is named (at line 15)",
        "1 row set aside: the row has more cells than the header (at line 16: `a,b,,,1073741824,4294967296,1,1,1,ok`)",
        "1 row set aside: a quote is not closed (at line 17: `\"a,,,1073741824,4294967296,1,1,1,ok`)",
        "1 row set aside: the row has fewer cells than the header (at line 18: `a,,,10737`)",
    ];
    assert_eq!(set_aside(&history), expected);
}

#[test]
fn a_file_that_cannot_be_used_is_refused_with_what_it_lacks() {
    let cases = [
        ("", "is empty"),
        (PLAIN.lines().next().unwrap(), "no job that can be used"),
        (&PLAIN.replace("peak_mem_bytes", "peak_mem_byte"), "did you mean `peak_mem_bytes`?"),
        (&PLAIN.replace("cores", "state"), "two columns are named `state`"),
        (&SACCT.replace("JobName", "User"), "lacks `JobName`"),
        (SACCT.split_once('\n').unwrap().1, "lacks its header line"),
        (&SACCT.replace('|', "   "), "without `-P`"),
        (
            &SACCT.lines().filter(|line| line.contains("sort|") || line.contains("Job")).collect::<Vec<_>>().join("\n"),
            "`-X`",
        ),
        (&TRACE.replace("peak_rss", "peak_vmem"), "lacks `peak_rss`"),
        (&CONDOR.replace("Cmd", "Owner"), "lacks `Cmd`"),
        (JOBS, "give the `job_metric_numeric` table"),
        (METRICS, "lacks `tool_id`"),
        ("{\"jobs\": []}", "is JSON"),
        ("PK\x03\x04", "a spreadsheet"),
        (&"x".repeat(2 << 20), "longer than 1 MiB"),
    ];
    for (text, expected) in cases {
        let error = read_in_chunks(&[text.as_bytes()], 4096).unwrap_err();
        assert!(error.starts_with("file:") && error.contains(expected), "{error}");
    }
}

#[test]
fn sizes_and_gpu_memory_come_from_the_formats_that_have_them() {
    let first = |text: &str| read(&[text]).tools.iter().find(|tool| tool.name == "align").unwrap().runs[0];
    assert_eq!((first(PLAIN).input, first(ADS).input), (1.0, 1.0));
    assert_eq!((first(SACCT).gpu_peak, first(ADS).gpu_peak), (3.0, 3.0));
}

#[test]
fn a_job_on_several_nodes_is_reckoned_for_one() {
    let text = "JobID|JobName|NNodes|AllocCPUS|AllocTRES|MaxRSS|SubmitLine\n1|mpi|4|64|cpu=64,mem=128G||sbatch a | b\n1.0|x|4|64||3G|\n";
    let run = read(&[text]).tools[0].runs[0];
    assert_eq!((run.peak, run.allocated, run.cores), (3.0, 32.0, 16.0));
}

#[test]
fn a_resumed_run_does_not_count_a_task_twice() {
    let resumed = TRACE.replace("COMPLETED", "CACHED").replace("FAILED\t137", "RUNNING\t-");
    for files in [[TRACE, &resumed], [&resumed, TRACE]] {
        let history = read(&files);
        assert_eq!(jobs(&history), THREE_JOBS);
        assert!(
            set_aside(&history).iter().any(|reason| reason.starts_with("2 rows set aside: the row repeats a task"))
        );
    }
}

#[test]
fn two_sites_may_number_their_jobs_alike() {
    let history = read(&[JOBS, METRICS, &JOBS.replace("sort", "merge"), &METRICS.replace("268435456", "536870912")]);
    let peak = |name: &str| history.tools.iter().find(|tool| tool.name == name).unwrap().runs[0].peak;
    assert_eq!((peak("sort"), peak("merge"), set_aside(&history)), (0.25, 0.5, vec![]));
}

#[test]
fn galaxys_tables_are_known_by_their_shape_when_they_have_no_header() {
    let bare = |text: &str| text.split_once('\n').unwrap().1.replace(',', "\t");
    let history = read(&[&bare(JOBS), &bare(METRICS)]);
    assert_eq!(jobs(&history)[2], THREE_JOBS[2]);
    assert!(history.files.iter().all(|file| file.notes[0].starts_with("there is no header")));
}

#[test]
fn an_unclear_date_or_an_unused_column_is_noted() {
    let history = read(&[&PLAIN.replace("2026-01-15T", "01/02/2026 ").replace("input_bytes", "input_byte")]);
    assert_eq!(history.files[0].jobs, 3);
    assert_eq!(history.files[0].notes[0], "the column `input_byte` is not used; did you mean `input_bytes`?");
    assert!(history.files[0].notes[1].contains("`01/02/2026 12:00:00` (line 2) is unclear"));
}

#[test]
fn no_damage_to_a_file_makes_a_reader_panic() {
    let mut read = 0;
    for text in [PLAIN, SACCT, TRACE, CONDOR, ADS, WIDE, METRICS] {
        for (at, byte) in (0..text.len()).zip(b"\",|\n\xff.- 9\0#;".iter().cycle()) {
            let mut bytes = text.as_bytes().to_vec();
            bytes[at] = *byte;
            read += usize::from(read_in_chunks(&[&bytes], 64).is_ok());
        }
    }
    assert!(read > 2000, "{read}");
}

#[test]
fn a_point_in_slurms_whole_seconds_groups_thousands() {
    for (written, seconds) in [("6.243", 6243.0), ("6243.0", 6243.0), ("6.000", 6.0), ("1.006.243", 1_006_243.0)] {
        let head = "JobID|JobName|State|Submit|ElapsedRaw|ReqMem|MaxRSS";
        let history = read(&[&format!("{head}\n1|a|COMPLETED|2026-01-15T12:00:00|{written}|8G|1G\n")]);
        assert_eq!(history.tools[0].runs[0].seconds, seconds, "{written}");
    }
}

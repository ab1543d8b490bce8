//! What the page makes of the engine's places and sentences.

use allot_core::data::Data;
use allot_core::history::HistoryReader;
use allot_core::lint::lint;
use allot_core::source::{SourceFile, prepare};
use allot_workspace::lines::follow;
use allot_workspace::wording::{for_page, with_short_numbers};

#[test]
fn a_line_is_followed_through_edits() {
    let old = "rules:\n- if: |\n    a\n- if: |\n    b\n";
    assert_eq!(follow(old, &format!("# new\n{old}"), 4), Some(5));
    assert_eq!(follow(old, &old.replace("    a\n", "    a\n- if: |\n    pasted\n"), 4), Some(6));
    assert_eq!(follow(old, &format!("{old}- if: |\n    c\n"), 4), Some(4));
    assert_eq!(follow(old, "rules:\n- if: |\n    a\n- if: >\n    b\n", 4), Some(4));
    assert_eq!(follow(old, &format!("# top\n{old}# end\n"), 4), Some(5));
    assert_eq!(follow(old, "rules:\n- if: |\n    b\n", 2), None);
    assert_eq!(follow(old, "rules:\n- if: |\n    a\n", 4), None);
}

#[test]
fn advice_names_no_flag_of_the_command() {
    let refusal = |bytes: &[u8]| {
        let mut reader = HistoryReader::new(None);
        reader.start("history");
        reader.feed(bytes).and_then(|()| reader.end()).unwrap_err()
    };
    let found = [
        prepare("a.yml.j2", "tools: {{ lacking }}", &Data::Null).1.remove(0),
        refusal(b"JobID|ReqMem|MaxRSS\n1|4G|\n"),
        refusal(b"\xfd7zXZ\0\0\0\0\0\0\0"),
    ];
    for help in found.map(|found| found.help.unwrap()) {
        let shown = for_page(&help);
        assert!(["--vars", "--unnamed", "--history"].iter().all(|flag| !shown.contains(flag)), "{shown}");
    }
}

#[test]
fn findings_and_changes_name_no_flag_of_the_command() {
    let job_conf = "execution:\n  environments:\n    tpv:\n      tpv_configs:\n      - tools: {t: {cores: 1}}\n";
    let found = lint(vec![SourceFile::new("job_conf.yml", job_conf)], &Default::default());
    let found = serde_json::to_string(&found).unwrap();
    assert!(found.contains("--job-conf") && !for_page(&found).contains("--"), "{found}");
    assert_eq!(for_page("tool t, by chance (--seed 12), say"), "tool t, by chance, say");
}

#[test]
fn numbers_are_rounded_unless_that_hides_a_change() {
    assert_eq!(with_short_numbers("mem: 48 -> 6.412999999709427, gpus: 1"), "mem: 48 -> 6.41, gpus: 1");
    for same in ["mem: 6.41 -> 6.412999999709427", "version: 1.10 -> 1.2.30000000"] {
        assert_eq!(with_short_numbers(same), same);
    }
}

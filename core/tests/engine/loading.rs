//! Reading rule files: YAML as TPV reads it, what is refused and where, and the pattern index.

use allot_core::data::Data;
use allot_core::pattern::Pattern;
use allot_core::rules::Kind;
use allot_core::source::{decode, nearest, yaml};
use allot_core::{Diagnostic, RuleSet, SourceFile};

fn load(text: &str) -> Result<RuleSet, Vec<Diagnostic>> {
    RuleSet::load(vec![SourceFile::new("rules.yml", text)])
}

fn as_json(text: &str) -> String {
    yaml::parse(&SourceFile::new("rules.yml", text), 0).unwrap().unwrap().to_data().to_string()
}

/// The code of each problem, with the text that it underlines.
fn problems(text: &str) -> Vec<(String, String)> {
    let file = SourceFile::new("rules.yml", text);
    let found = RuleSet::load_leniently(vec![file.clone()]).warnings();
    let underlined = |Diagnostic { code, place, .. }| {
        let bytes =
            file.written_offset(place.line, place.column)..file.written_offset(place.end_line, place.end_column);
        (code.to_string(), file.written()[bytes].to_owned())
    };
    found.into_iter().map(underlined).collect()
}

#[test]
fn scalars_mean_what_they_mean_to_ruamel() {
    assert_eq!(
        as_json("[1_0, 0o17, 010, 0b11, 0x1F, 1e3, 1.e3, .5, .5e3, 1:30, +1, _1, 1_, 0X1F, yes, True, ~, '1', 1.2.3]"),
        r#"[10,15,10,3,31,1000.0,1000.0,0.5,".5e3","1:30",1,"_1",1,"0X1F","yes",true,null,"1","1.2.3"]"#
    );
    assert_eq!(as_json("%YAML 1.1\n---\n[yes, 010]"), "[true,8]");
    assert_eq!(as_json("a:\n  b: \"x\ny\"\n  c: [1,\n2\n]\n"), r#"{"a":{"b":"x y","c":[1,2]}}"#);
}

#[test]
fn merged_keys_follow_own_keys_and_the_first_source_wins() {
    let json = as_json("- &a {x: 1, y: 2}\n- &b {y: 5, w: 1}\n- {p: 0, <<: [*a, *b], z: 3, x: 9}");
    assert!(json.ends_with(r#"{"p":0,"z":3,"x":9,"y":2,"w":1}]"#), "{json}");
}

#[test]
fn each_fault_is_underlined() {
    for (text, code, underlined) in [
        ("tools:\n  a: {gpu: 1}", "unknown-key", "gpu"),
        ("tool:\n  a: {}", "unknown-key", "tool"),
        ("tools:\n  a: {}\n  a: {}", "duplicate-key", "a"),
        ("tools:\n  a:\n", "empty-entry", "a"),
        ("tools:\n", "wrong-type", "tools"),
        ("tools:\n  7: {}", "wrong-type", "7"),
        ("tools:\n  a: {scheduling: {require: big}}", "wrong-type", "big"),
        ("tools:\n  a: {scheduling: {require: [x], accept: [y, x]}}", "repeated-tag", "x"),
        ("tools:\n  a: {env: [{name: N, value: 1}]}", "wrong-type", "1"),
        ("tools:\n  a: {rules: [{mem: 1}]}", "missing-condition", "mem"),
        ("tools:\n  a: {inherits: b}", "unknown-parent", "b"),
        ("tools:\n  a: {inherits: a}", "inheritance-cycle", "a"),
        ("tools:\n  '*.x': {}", "invalid-pattern", "'*.x'"),
        ("tools:\n  a: {mem: 99999999999999999999}", "limit", "99999999999999999999"),
        ("tools:\n  a:\n    mem: |\n      x = 1\n      x $ 2\n", "code-syntax", "$"),
        ("tools:\n  a: {mem: \"'\\u00e9' + \\\"\u{1f600}\\\" $ 2\"}", "code-syntax", "$"),
        ("tools:\r\n  a:\r\n    mem: >\r\n      1 +\r\n      2 $ 3\r\n", "code-syntax", "$"),
        (
            "tools:\n  a:\n    rules:\n    - if: x\n      fail: Too big. Hint: split\n",
            "yaml-syntax",
            "Too big. Hint: split",
        ),
        ("pools:\n  gpu: {}", "pool-store", "gpu"),
        ("global: {language: lua}", "wrong-type", "lua"),
        ("# nothing\n", "empty-file", ""),
    ] {
        assert_eq!(problems(text), [(code.to_owned(), underlined.to_owned())], "{text}");
    }
}

#[test]
fn a_syntax_error_in_a_rule_waits_for_a_job_to_reach_it() {
    assert!(load("tools:\n  a: {rules: [{if: '(', mem: ')'}]}").unwrap().warnings().is_empty());
}

#[test]
fn a_key_that_only_holds_anchors_is_not_unknown() {
    assert_eq!(problems("shared: {big: &big {mem: 64}}\ntools: {a: *big}"), []);
}

#[test]
fn reading_goes_on_past_broken_lines() {
    let text = "tools:\n  a:\n    mem: 1\n    - if: x\n      mem: 2\n  b: {gpu: 1}\n  c:\n    fail: a: b\n    mem: 1\n  d: {core: 1}\n";
    let codes: Vec<_> = problems(text).into_iter().map(|(code, _)| code).collect();
    assert_eq!(codes, ["yaml-syntax", "unknown-key", "yaml-syntax", "unknown-key"]);
}

#[test]
fn files_load_in_any_usual_encoding() {
    let text = "tools:\r\n  caf\u{e9}: {mem: 2}\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [format!("\u{feff}{text}").into_bytes(), [&[0xff, 0xfe], &little[..]].concat(), little, big] {
        assert_eq!(decode("rules.yml", &bytes).unwrap(), text);
    }
    let latin_1 = decode("rules.yml", b"tools:\n  caf\xe9: {}").unwrap_err();
    assert_eq!((latin_1.place.line, latin_1.place.column), (2, 6));
}

#[test]
fn inheritance_that_copies_too_much_is_refused() {
    let params: String = (0..5000).map(|index| format!("p{index}: 1, ")).collect();
    let children: String = (0..2000).map(|index| format!("  c{index}: {{inherits: a, params: {{x: 1}}}}\n")).collect();
    let errors = load(&format!("tools:\n  a: {{params: {{{params}}}}}\n{children}")).err().unwrap();
    assert_eq!(errors.iter().map(|error| error.code.as_str()).collect::<Vec<_>>(), ["limit"]);
}

#[test]
fn the_index_agrees_with_trying_each_pattern() {
    let parts = [
        "a",
        "b",
        "/",
        ".",
        ".*",
        "b*",
        "/*",
        "a+",
        "a?",
        "\\.",
        "[ab]",
        "[^/]*",
        "(a|b/)",
        "|",
        "$",
        "\u{e9}",
        "a{2}",
        "(?!b)",
        "\\d",
        "aaaa.aaaa",
    ];
    let letters = ["a", "b", "/", ".", "\u{e9}", "\n", "1", "aaaa", "aaaa"];
    let mut state = 7_u64;
    let mut word = |from: &[&str], longest: u64| {
        let mut next = || {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            state >> 33
        };
        (0..next() % longest).map(|_| from[next() as usize % from.len()]).collect::<String>()
    };
    let keys: std::collections::BTreeSet<String> = (0..200).map(|_| word(&parts, 6)).collect();
    let tools = Data::map(keys.iter().map(|key| (key.as_str(), Data::Map([].into()))));
    let rules = load(&format!("tools: {tools}")).unwrap();
    let patterns: Vec<Pattern> = keys.iter().map(|key| Pattern::new(key).unwrap()).collect();
    for subject in (0..150).map(|_| word(&letters, 8)) {
        let indexed: Vec<&str> =
            rules.matching(Kind::Tool, &subject).ok().unwrap().map(|entry| entry.key.as_str()).collect();
        let tried = patterns.iter().filter(|pattern| pattern.matches_start(&subject).ok().unwrap());
        assert_eq!(indexed, tried.map(Pattern::as_str).collect::<Vec<_>>(), "{subject:?}");
    }
}

#[test]
fn parsing_after_an_edit_gives_what_parsing_afresh_does() {
    const RULES: &str = "\
global: {default_inherits: a}
tools:
  a:
    cores: 2  # é
    env:
      EMPTY:
      NOTE: |+
        kept

  # Between.
  b: {mem: 'x', gpus: [1]}
  c:
    rules:
    - if: >
        1 +
        2
  d: plain
  e:
destinations:
  f: {}
  g: {}
";
    let insertions = [
        "", "b", "1", " ", "\n", "\n\n", "\n  ", "\r", "\t", ":", ": ", "#", " #", "-", "- ", "? ", "'", "\"", "[",
        "|", "&x ", "*x", "!t ", "<<: {}", "\n  z: 1", "\n  e: 1", "\nz: 1", "\n---\n", "\n...\n", "\n   ", "é",
    ];
    let mut quick = 0;
    for old in [RULES.to_owned(), RULES.replace('\n', "\r\n")] {
        let document = yaml::parse(&SourceFile::new("rules.yml", &old), 3).unwrap().unwrap();
        for (at, character) in old.char_indices() {
            for (inserted, removed) in insertions.iter().flat_map(|text| [(text, 0), (text, character.len_utf8())]) {
                let new = SourceFile::new("rules.yml", &[&old[..at], inserted, &old[at + removed..]].concat());
                let Some(reparsed) = yaml::reparse(&old, &document, &new) else { continue };
                let (afresh, problems) = yaml::parse_leniently(&new, 3);
                assert!(problems.is_empty(), "{:?}: {problems:?}", new.text());
                assert_eq!(format!("{:?}", Some(reparsed)), format!("{afresh:?}"), "{:?}", new.text());
                quick += 1;
            }
        }
    }
    assert!(quick > 3000, "{quick}");
}

#[test]
fn a_suggestion_is_found_for_every_slip_of_one_letter() {
    for name in ["gpus", "max_accepted_mem", "bwa-mem2", "aaab"] {
        for at in 0..name.len() - 1 {
            let (start, [this, next], end) = (&name[..at], [at, at + 1].map(|at| &name[at..=at]), &name[at + 2..]);
            let slips = [next.to_owned(), format!("{next}{this}"), format!("9{next}"), format!("{this}Z{next}")];
            for written in slips.iter().map(|slip| format!("{start}{slip}{end}")).filter(|written| written != name) {
                assert_eq!(nearest(&written, ["other", name]), Some(name), "{written}");
            }
        }
    }
    assert_eq!(nearest("spug", ["gpus"]), None);
}

//! What decisions share for speed must never show in a result.

use std::rc::Rc;

use allot_core::{Decision, Job, Options, RuleSet, SourceFile, Str};

fn load(text: &str) -> RuleSet {
    RuleSet::load(vec![SourceFile::new("rules.yml", text)]).unwrap()
}

fn decide(rules: &RuleSet, job: &str) -> Decision {
    rules.decide(&Rc::new(Job::from_text(job).unwrap()), &Options::default())
}

fn params(rules: &RuleSet, job: &str) -> String {
    let decision = decide(rules, job);
    decision.placement().unwrap_or_else(|| panic!("{decision:?}")).params.to_string()
}

#[test]
fn changes_to_the_mapper_and_the_context_end_with_the_decision() {
    let rules = load(
        "
global: {context: {seen: []}}
tools:
  change:
    rules:
      - if: true
        execute: |
          from tpv.core.entities import TagType
          seen.append(1)
          d = mapper.destinations['d']
          d.runner = 'other'
          d.context['size'] = 2
          d.tpv_dest_tags.add_tag_override(TagType.REQUIRE, 'new')
          mapper.destinations['e'] = d
destinations:
  d:
    runner: local
    context: {size: 1}
    params:
      view: \"{seen} {[(d.runner, d.context, d.tpv_dest_tags.require) for d in mapper.destinations.values()][-1]}\"
",
    );
    let untouched = r#"{"view":"[] ('local', {'size': 1}, [])"}"#;
    assert_eq!(params(&rules, "tool: look"), untouched);
    assert_eq!(params(&rules, "tool: change"), r#"{"view":"[1] ('other', {'size': 2}, ['new'])"}"#);
    assert_eq!(params(&rules, "tool: look"), untouched);
}

#[test]
fn a_variable_is_found_among_many_and_after_many_destinations() {
    let context: String = (0..300).map(|index| format!("name_{index}: {index}, ")).collect();
    let passing: String = (0..20)
        .map(|index| {
            let rule =
                "{if: true, execute: 'from tpv.core.entities import TryNextDestinationOrFail as Next; raise Next()'}";
            format!("  d{index}: {{context: {{name_7: {index}, only_{index}: 1}}, rules: [{rule}]}}\n")
        })
        .collect();
    let rules = load(&format!(
        "tools: {{t: {{context: {{{context} len: 5}}, mem: name_299 + len}}}}
destinations:
{passing}  last: {{context: {{name_0: -1}}, params: {{seen: '{{name_0}} {{name_7}} {{only_3}} {{mem}} {{abs(-2)}}'}}}}"
    ));
    assert_eq!(params(&rules, "tool: t"), r#"{"seen":"-1 7 1 304 2"}"#);
}

#[test]
fn each_job_gets_its_own_answers_whichever_came_before() {
    let rules = load("tools: {t: {params: {sum: '{first() + second()}'}}}\ndestinations: {d: {}}");
    let decide_with = |answers: &str| decide(&rules, &format!("{{tool: t, answers: {{{answers}}}}}"));
    for (answers, sum) in
        [("first: 1", None), ("second: 2", None), ("first: 1, second: 2", Some("3")), ("first: 1", None)]
    {
        let decision = decide_with(answers);
        assert_eq!(decision.placement().and_then(|it| it.params.get("sum")?.as_str()), sum, "{decision:?}");
    }
}

#[test]
fn a_comprehension_is_worked_out_again_whenever_what_it_reads_differs() {
    let rules = load(
        "
global: {context: {least: 1}}
tools:
  float: {context: {least: 1.0}}
  high: {context: {least: 5}}
  own_len: {context: {len: 3}}
  change: {rules: [{if: true, execute: \"mapper.destinations['d'].max_accepted_cores = 9\"}]}
destinations:
  d:
    max_accepted_cores: 4
    params:
      a: \"{[d.max_accepted_cores * least for d in mapper.destinations.values()]}\"
      b: \"{(found := [n for n in range(2)]).append(least) or found}\"
      c: \"{sum(len(key) for key in 'ab') if callable(len) else sum(len for key in 'ab')}\"
",
    );
    let usual = r#"{"a":"[4]","b":"[0, 1, 1]","c":"2"}"#;
    for (job, wanted) in [
        ("tool: float", r#"{"a":"[4.0]","b":"[0, 1, 1.0]","c":"2"}"#),
        ("tool: high", r#"{"a":"[20]","b":"[0, 1, 5]","c":"2"}"#),
        ("tool: own_len", r#"{"a":"[4]","b":"[0, 1, 1]","c":"6"}"#),
        ("tool: change", r#"{"a":"[9]","b":"[0, 1, 1]","c":"2"}"#),
        ("{tool: t, answers: {mapper.destinations.values: [], len: 7}}", r#"{"a":"[]","b":"[0, 1, 1]","c":"14"}"#),
    ] {
        for _ in 0..2 {
            assert_eq!((params(&rules, "tool: t"), params(&rules, job)), (usual.into(), wanted.into()), "{job}");
        }
    }
}

#[test]
fn a_comprehension_that_changes_something_runs_for_every_job() {
    for change in ["d.context.clear()", "setattr(d, 'context', {})", "max(['a'], key=d.context.pop)"] {
        let rules = load(&format!(
            "tools: {{t: {{rules: [{{if: true, execute: \"[bool({change}) for d in mapper.destinations.values()]\"}}]}}}}
destinations: {{d: {{context: {{a: 1}}, params: {{left: \"{{mapper.destinations['d'].context}}\"}}}}}}"
        ));
        assert_eq!([0, 1].map(|_| params(&rules, "tool: t")), [r#"{"left":"{}"}"#; 2], "{change}");
    }
}

#[test]
fn a_result_that_is_kept_costs_each_job_its_steps() {
    let block = "sum(n for n in range(700_000))";
    let rules = load(&format!(
        "tools: {{once: {{cores: {block}}}, often: {{cores: &a {block}, mem: *a, gpus: *a, min_mem: *a, max_mem: *a}}}}
destinations: {{d: {{}}}}"
    ));
    assert_eq!(decide(&rules, "tool: once").status(), "ok");
    assert_eq!(decide(&rules, "tool: often").reason().and_then(|it| it.error.as_deref()), Some("LimitExceeded"));
}

#[test]
fn a_block_that_mostly_finds_its_options_unset_heeds_each_that_is_set() {
    let rules = load(
        "
global: {default_inherits: default, context: {few: null, many: null}}
tools:
  default:
    cores: |
      from numbers import Number
      count = 1
      if few is not None:
        count = few
      many if many else count
  few: {context: {few: 2}}
  many: {context: {many: 8}}
  unknown: {cores: 'missing is None'}
destinations: {d: {params: {cores: '{cores}'}}}
",
    );
    for (job, cores) in [("tool: t", 1), ("tool: few", 2), ("tool: many", 8), ("{tool: t, answers: {count: 3}}", 3)] {
        assert_eq!(params(&rules, job), format!(r#"{{"cores":"{cores}"}}"#), "{job}");
    }
    assert_eq!(decide(&rules, "tool: unknown").reason().and_then(|it| it.error.as_deref()), Some("NameError"));
}

#[test]
fn text_is_equal_only_if_every_byte_is() {
    for length in 0..70 {
        let text = "x".repeat(length);
        let shared = Str::from(&text);
        assert!(shared == text && shared != format!("{text}x"));
        for position in 0..length {
            assert!(shared != format!("{}y{}", &text[..position], &text[position + 1..]), "{length} {position}");
        }
    }
}

#[test]
fn an_objection_shows_its_numbers_in_full() {
    for (asked, shown) in [("100", "100"), ("2.5", "2.5"), ("10.05", "10.05"), ("1e15", "1000000000000000")] {
        let rules =
            load(&format!("tools: {{t: {{mem: {asked}}}}}\ndestinations: {{d: {{max_accepted_mem: 0.00001}}}}"));
        let decision = serde_json::to_string(&decide(&rules, "tool: t")).unwrap();
        assert!(decision.contains(&format!("d: mem {shown} is above its max_accepted_mem of 0.00001")), "{decision}");
    }
}

#[test]
fn a_context_variable_comes_back_after_a_size_of_the_same_name() {
    let rules = load(
        "
tools: {t: {context: {cores: 3}, cores: cores * 2}}
destinations: {d: {runner: local, params: {cores: '{cores}'}}}
",
    );
    assert_eq!(params(&rules, "tool: t"), r#"{"cores":"6"}"#);
}

#[test]
fn a_dict_kept_from_an_earlier_rule_no_longer_changes_the_job() {
    let rules = load(
        "
global: {context: {kept: []}}
tools:
  t:
    params: {a: 0}
    rules:
      - {if: true, execute: \"entity.params['a'] = 1\"}
      - {if: true, execute: \"entity.params['b'] = 2; kept.append(entity.params)\"}
      - {if: true, execute: \"kept[0]['late'] = 3; entity.params['c'] = 4\"}
      - {if: true, execute: \"del entity.params['a']\"}
destinations: {d: {runner: local}}
",
    );
    assert_eq!(params(&rules, "tool: t"), r#"{"b":2,"c":4}"#);
}

#[test]
fn a_decision_is_appended_as_one_line_of_json() {
    let mut written = b"[".to_vec();
    Decision::malformed_job("a\nb").write_json(&mut written);
    assert_eq!(written, br#"[{"status":"error","error":"InvalidJob","message":"a\nb"}"#);
}

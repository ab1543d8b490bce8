//! The answer that `needs_host` suggests is one that works, and an idle server can always be assumed.

use std::rc::Rc;

use allot_core::{Decision, Job, Options, RuleSet, SourceFile};

fn rules_with(code: &str) -> RuleSet {
    let block = code.replace('\n', "\n          ");
    let text = format!(
        "tools:\n  t:\n    cores: 2\n    rules:\n      - if: true\n        execute: |\n          {block}\n\
         destinations:\n  d: {{runner: slurm}}\n"
    );
    RuleSet::load(vec![SourceFile::new("rules.yml", &text)]).unwrap()
}

fn decide(rules: &RuleSet, job: Job) -> Decision {
    rules.decide(&Rc::new(job), &Options::default())
}

#[test]
fn the_suggested_key_takes_data_wherever_one_can() {
    const QUERY: &str = "import db\ndef load():\n  with db.connect() as c:\n    return c.rows()\n";
    let cases = [
        ("n = app.queue.size()\nif n > 3: entity.cores = 1".to_owned(), "app.queue.size", false),
        ("if app.config.name.lower() == 'x': pass".to_owned(), "app.config.name.lower", false),
        ("n = app.model.query(1).filter(2).count()\nif n > 3: pass".to_owned(), "n", false),
        (format!("{QUERY}courses = load()\nif 'a' in courses: pass"), "courses", false),
        (format!("{QUERY}if 'a' in load() or len(load()) > 2: pass"), "load", false),
        (format!("{QUERY}def outer():\n  return load().first()\nrow = outer()"), "row", false),
        (format!("{QUERY}try:\n  rows = load()\nexcept db.Error:\n  rows = []"), "rows", false),
        (format!("{QUERY}try:\n  rows = load()\nexcept Exception as e:\n  app.report(e)"), "rows", false),
        ("import requests\nload = requests.get('u').json()['load']\nload + 1".to_owned(), "load", false),
        (
            "import db\nc = db.connect()\nk = c.cursor()\nk.run()\nif k.one()[0] > 3: pass".to_owned(),
            "db.connect",
            true,
        ),
        ("with open('f') as f:\n  for line in f: pass\n  int(f.read()) * 2".to_owned(), "open", true),
        ("sorted([1, 2], key=lambda d: app.db.query(d).count())".to_owned(), "app.db.query", true),
    ];
    for (code, key, needs_object) in cases {
        let (rules, job) = (rules_with(&code), Job::from_text("tool: t").unwrap());
        let reason = decide(&rules, job.clone()).reason().cloned().unwrap();
        assert_eq!((reason.answer.as_deref(), reason.message.contains("$idle")), (Some(key), needs_object), "{code}");

        let answers = rules.idle_answers(&job, &Options::default());
        assert_eq!(answers[0].0, *key, "{code}");
        assert_eq!(decide(&rules, Job { answers: answers.into(), ..job }).status(), "ok", "{code}");
    }
}

#[test]
fn an_idle_answer_that_fails_only_later_is_taken_back() {
    let rules = rules_with("names = app.names()\nlimit = app.limit()\nif len(names & {'a'}) > limit: pass");
    let answers = rules.idle_answers(&Job::from_text("tool: t").unwrap(), &Options::default());
    let shown: Vec<_> = answers.iter().map(|(key, value)| format!("{key}={value}")).collect();
    assert_eq!(shown, [r#"app.names={"$set":[]}"#, "app.limit=0"]);
}

#[test]
fn a_tool_shed_id_without_its_version_earns_a_warning() {
    let rules = rules_with("pass");
    for (tool, warnings) in [
        ("shed.example.org/repos/lab/fold/fold", 1),
        ("shed.example.org/repos/lab/fold/fold/", 1),
        ("shed.example.org/repos/lab/fold/fold/v2", 0),
        ("{id: shed.example.org/repos/lab/fold/fold, version: '2'}", 0),
        ("fold", 0),
    ] {
        let decision = decide(&rules, Job::from_text(&format!("tool: {tool}")).unwrap());
        assert_eq!(decision.warnings.iter().filter(|it| it.code == "tool-version").count(), warnings, "{tool}");
    }
}

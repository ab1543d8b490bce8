//! Rhai code against `tests/rhai/code.yml`, and the tree that it is studied through.

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::job::Job;
use allot_core::limits;
use allot_core::script::python::Node;
use allot_core::script::python::ast::ExprKind;
use allot_core::script::{Mode, ops, rhai};
use allot_core::value::Runtime;

/// A value, or an error's class, the text that it points at, and its message.
type Result = std::result::Result<Data, (String, String, String)>;

fn run(compiler: &rhai::Compiler, job: &Rc<Job>, text: &str, mode: Mode, watched: bool) -> (Result, Vec<String>) {
    let part = |range: std::ops::Range<u32>| text[range.start as usize..range.end as usize].to_owned();
    let program = match compiler.compile(text, mode) {
        Ok(program) => program,
        Err(error) => return (Err((error.class.into(), part(error.range), error.message)), Vec::new()),
    };
    let mut rt = Runtime::default();
    (rt.job, rt.now, rt.observations) = (job.clone(), job.now, watched.then(Vec::new));
    // With most of the budget spent, runaway code ends sooner.
    assert!(
        rt.step(limits::STEPS as usize - 200_000)
            .and(rt.allocate(limits::ALLOCATED_BYTES as usize - (16 << 20)))
            .is_ok()
    );
    assert!(allot_core::galaxy::bind(&mut rt).is_ok());
    let result = program.run(&mut rt).and_then(|value| ops::to_data(&mut rt, &value)).map_err(|raised| {
        let message = raised.exception().args.first().and_then(|first| first.as_str()).unwrap_or_default();
        (raised.exception().class_name().into(), raised.range().map(part).unwrap_or_default(), message.into())
    });
    let seen = rt.observations.take().unwrap_or_default().into_iter().take(20);
    let shown = |value| ops::repr(&mut Runtime::default(), &value).unwrap_or_default();
    (result, seen.map(|seen| format!("{} = {}", part(seen.range), shown(seen.value))).collect())
}

fn cases() -> (Rc<Job>, Data) {
    let file: Data = serde_yaml::from_str(include_str!("../../../tests/rhai/code.yml")).unwrap();
    (Rc::new(Job::from_json(&file.get("job").unwrap().to_string()).unwrap()), file.get("cases").unwrap().clone())
}

#[test]
fn code_gives_what_its_case_says_with_and_without_a_trace() {
    let ((job, cases), compiler) = (cases(), rhai::Compiler::default());
    let unanswered = Rc::new(Job { answers: Default::default(), ..(*job).clone() });
    let mut failures = Vec::new();
    for case in cases.as_list().unwrap() {
        let field = |name| case.get(name).and_then(Data::as_str);
        let (text, mode) =
            field("code").map_or_else(|| (field("template").unwrap(), Mode::Template), |code| (code, Mode::Expression));
        let job = if job.answers.iter().any(|(key, _)| text.contains(&**key)) { &job } else { &unanswered };
        for watched in [false, true] {
            let (result, _) = run(&compiler, job, text, mode, watched);
            let is_right = match &result {
                Ok(value) => case.get("is") == Some(value),
                Err((class, at, _)) => field("raises") == Some(class) && field("at").is_none_or(|wanted| wanted == at),
            };
            if !is_right {
                failures.push(format!("{case}\n  gave {result:?}"));
                break;
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_trace_has_both_sides_of_each_comparison() {
    let code =
        "let mode = job.get_param_values(app).mode;\nmode.depth > 1 && (mode.kind == \"fast\" || input_size < 2)";
    let (result, seen) = run(&rhai::Compiler::default(), &cases().0, code, Mode::Expression, true);
    assert_eq!(result, Ok(Data::Bool(false)));
    for wanted in [
        "mode = {'depth': 3, 'kind': 'deep'}",
        "mode.kind = 'deep'",
        "mode.kind == \"fast\" = False",
        "input_size = 4.0",
    ] {
        assert!(seen.iter().any(|line| line == wanted), "{wanted} is not in {seen:#?}");
    }
}

#[test]
fn the_tree_has_calls_and_comparisons_with_their_ranges() {
    let code = "a {helpers.get_input_size(job, #{param_name: \"x\"}) >= (1 + 2) * -3} b";
    let mut found = Vec::new();
    Node::walk_all(&rhai::parse(code, Mode::Template).unwrap(), &mut |node| {
        let text = &code[node.range().start as usize..node.range().end as usize];
        match node {
            Node::Expression(part) if let ExprKind::Call { keywords, .. } = &part.kind => {
                found.push(format!("{text} names {}", keywords[0].name.as_ref().unwrap().text));
            }
            Node::Expression(part) if matches!(part.kind, ExprKind::Binary { .. } | ExprKind::Name(_)) => {
                found.push(text.into())
            }
            _ => {}
        }
        true
    });
    let call = "helpers.get_input_size(job, #{param_name: \"x\"}) names param_name";
    assert_eq!(found, [call, "helpers", "job", "(1 + 2) * -3", "1 + 2"]);
}

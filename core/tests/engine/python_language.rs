//! What rule Python does that CPython cannot be asked about: places, answers, traces, limits and refusals.

use std::rc::Rc;

use allot_core::job::Job;
use allot_core::script::{Mode, ops, python};
use allot_core::value::{Given, Runtime, Value};

/// The result's `repr`; or the error's class, and the text that it points at.
fn run_in(runtime: &mut Runtime, code: &str, mode: Mode) -> Result<String, (String, String)> {
    let at = |range: std::ops::Range<u32>| code[range.start as usize..range.end as usize].to_owned();
    let program = python::compile(code, mode).map_err(|error| (error.class.to_owned(), at(error.range)))?;
    let result = program.run(runtime).and_then(|value| ops::repr(runtime, &value));
    result.map_err(|raised| (raised.exception().class_name().to_owned(), raised.range().map(at).unwrap_or_default()))
}

fn run(code: &str) -> Result<String, (String, String)> {
    run_in(&mut Runtime::default(), code, Mode::Expression)
}

#[test]
fn errors_point_at_their_cause() {
    for (mode, code, class, text) in [
        (Mode::Expression, "1 + (2 / 0) * 3", "ZeroDivisionError", "2 / 0"),
        (Mode::Expression, "def f():\n  return [][1]\nf()", "IndexError", "[][1]"),
        (Mode::Expression, "try:\n  missing\nfinally:\n  pass\n1", "NameError", "missing"),
        (Mode::Expression, "x = 1\r\nif x:\r\n  x", "AssertionError", "if x:\r\n  x"),
        (Mode::Expression, "# nothing", "IndexError", ""),
        (Mode::Expression, "max(1, (2)", "SyntaxError", "("),
        (Mode::Template, "é {1:{wide}}", "NameError", "wide"),
        (Mode::Template, "say 'a'", "SyntaxError", "'"),
        (Mode::Template, "a {1 +* 2} b", "SyntaxError", "*"),
        (Mode::Statements, "class A: pass", "Unsupported", "class"),
        (Mode::Statements, "async def f(): pass", "Unsupported", "async"),
        (Mode::Statements, "x = 9223372036854775808", "Unsupported", "9223372036854775808"),
        (Mode::Statements, "x = 2j", "Unsupported", "2j"),
    ] {
        assert_eq!(run_in(&mut Runtime::default(), code, mode), Err((class.into(), text.into())), "{code}");
    }
}

#[test]
fn messages_name_each_type_as_its_class_does() {
    let code = "import collections as c
[None, True, 1, 1.0, '', [], (), {}, c.OrderedDict(), c.Counter(), c.defaultdict(), set(), frozenset(), len, int, c]";
    let runtime = &mut Runtime::default();
    let list = python::compile(code, Mode::Expression).unwrap().run(runtime).ok().unwrap();
    for value in ops::collect(runtime, &list).ok().unwrap() {
        assert_eq!(ops::type_name(&value), ops::class_of(&value).name);
    }
}

#[test]
fn a_block_keeps_its_variables_to_itself() {
    let runtime = &mut Runtime::default();
    runtime.set_variable(Given::Cores, 4.into());
    let code = "cores += 1\ndef f():\n  global other\n  other = cores\nf()\nother";
    assert_eq!(run_in(runtime, code, Mode::Expression).unwrap(), "5");
    assert_eq!(run_in(runtime, "cores, 'other' in locals()", Mode::Expression).unwrap(), "(4, False)");
    assert_eq!(run_in(runtime, "del cores\ncores", Mode::Expression).unwrap_err().0, "NameError");
}

#[test]
fn answers_stand_in_for_calls_and_plain_assignments() {
    let job = Job::from_json(r#"{"tool": "t", "answers": {"db.count": 3, "busy": {"$set": ["a"]}}}"#).unwrap();
    let runtime = &mut Runtime::for_job(Rc::new(job));
    let code = "busy = 1 / 0\nfirst = busy\nbusy = other = 7\ndb.count(1 / 0), (lambda: db.count())(), first, busy";
    assert_eq!(run_in(runtime, code, Mode::Expression).unwrap(), "(3, 3, {'a'}, 7)");
}

#[test]
fn a_trace_has_each_evaluated_expression_inner_first() {
    let runtime = &mut Runtime::default();
    runtime.observations = Some(Vec::new());
    let code = "n = 2\nn + 1 > 5 and never";
    run_in(runtime, code, Mode::Expression).unwrap();
    let seen = runtime.observations.take().unwrap().into_iter().map(|seen| {
        format!(
            "{}: {}",
            &code[seen.range.start as usize..seen.range.end as usize],
            ops::repr(runtime, &seen.value).ok().unwrap()
        )
    });
    assert_eq!(seen.collect::<Vec<_>>(), ["n: 2", "n + 1: 3", "n + 1 > 5: False", "n + 1 > 5 and never: False"]);
}

#[test]
fn no_handler_sees_a_limit() {
    for code in [
        "def f(): f()\ntry:\n  f()\nexcept BaseException:\n  pass\n1",
        "def f():\n  try:\n    while True: pass\n  finally:\n    return 1\nf()",
        "def g(): yield from g()\nlist(g())",
        "g = [1]\nfor _ in range(1000): g = (n for n in g)\nlist(g)",
        "def f(n): return sorted([1, 2], key=f)\nf(1)",
    ] {
        assert_eq!(run(code).unwrap_err().0, "LimitExceeded", "{code}");
    }
}

#[test]
fn deep_code_is_run_or_refused_within_a_small_stack() {
    let shapes = [
        ("(", ")"),
        ("[", "]"),
        ("{1: ", "}"),
        ("abs(", ")"),
        ("-", ""),
        ("not ", ""),
        ("lambda: ", ""),
        ("2 ** ", ""),
        ("1 if x else ", ""),
        ("[x for x in ", "]"),
        ("(x for x in [1] if ", ")"),
        ("x[", "]"),
        ("(x := ", ")"),
        ("", " + x"),
        ("", ".real"),
        ("", "()"),
        ("lambda a=", ": 1"),
        ("x(a=", ")"),
        ("(x + x * ", " + x + x)"),
    ];
    for (before, after) in shapes {
        for depth in [10, 30, 48, 97, 99] {
            let outcome = run(&format!("x = 0\n{}x{}", before.repeat(depth), after.repeat(depth)));
            assert!(depth > 10 || outcome.err().is_none_or(|(class, _)| class != "LimitExceeded"), "{before}{after}");
        }
        let outcome = run(&format!("{}x{}", before.repeat(20_000), after.repeat(20_000)));
        assert_eq!(outcome.unwrap_err().0, "LimitExceeded", "{before}{after}");
    }
    for opening in ["if 1:", "def f():", "for x in [1]:", "with x:"] {
        let nested = |depth| {
            (0..depth).map(|level| format!("{}{opening}\n", " ".repeat(level))).collect::<String>()
                + " ".repeat(depth).as_str()
        };
        assert!(python::compile(&(nested(95) + "x"), Mode::Statements).is_ok(), "{opening}");
        assert_eq!(python::compile(&(nested(500) + "x"), Mode::Statements).err().unwrap().class, "LimitExceeded");
    }
}

#[test]
fn flat_chains_may_be_long() {
    assert_eq!(run(&format!("x = 0\n{}7", "x or ".repeat(5000))).unwrap(), "7");
    assert_eq!(run(&format!("x = 0\nif x: pass\n{}else: x = 7\nx", "elif x: pass\n".repeat(5000))).unwrap(), "7");
}

#[test]
fn plain_templates_are_their_own_result() {
    let texts = include_str!("../../../tests/python/templates.txt").lines().chain(["", "two\nlines", "a\r\nb"]);
    let plain: Vec<&str> = texts.filter(|text| python::is_plain_template(text)).collect();
    assert_eq!(plain.len(), 5);
    for text in plain {
        assert_eq!(run_in(&mut Runtime::default(), text, Mode::Template).unwrap(), ops::quoted(text));
    }
}

#[test]
fn a_block_that_its_first_variable_settles_gives_what_a_traced_run_does() {
    let values =
        [Value::None, false.into(), true.into(), 0.into(), 7.into(), 2.5.into(), 1e20.into(), "".into(), "a".into()];
    let templates = ["{cores}", "{cores!r}", "{cores} ", "{(cores)}{cores}"].map(|code| (Mode::Template, code));
    let conditions = [
        "cores and 1",
        "cores and 1 and 2",
        "cores and 1 or 2",
        "cores or 3",
        "cores is not None and 4",
        "cores is None and 4",
        "cores is not False and 4",
        "5 if cores else cores",
        "cores is not None and 4 or 5",
        "while cores: break\n6",
    ];
    for (mode, code) in templates.into_iter().chain(conditions.map(|code| (Mode::Expression, code))) {
        for value in &values {
            let [plain, traced] = [None, Some(Vec::new())].map(|observations| {
                let runtime = &mut Runtime::default();
                runtime.observations = observations;
                runtime.set_variable(Given::Cores, value.clone());
                (run_in(runtime, code, mode).unwrap(), runtime.steps_taken())
            });
            assert_eq!(plain, traced, "{code}");
        }
    }
}

#[test]
fn blocks_and_functions_of_any_size_run_and_free_their_values() {
    for count in (1..15).chain(20..26).chain(44..50) {
        let (runtime, shared) = (&mut Runtime::default(), Rc::<[Value]>::from([]));
        runtime.set_variable(Given::Cores, Value::Tuple(shared.clone()));
        let lines: String = (0..count).map(|index| format!("v{index} = cores; ")).collect();
        let items = vec!["cores"; count].join(", ");
        for code in [format!("{lines}len([{items}])"), format!("def f(): {lines}return len([{items}])\nf()")] {
            assert_eq!(run_in(runtime, &code, Mode::Expression), Ok(count.to_string()));
        }
        assert_eq!(run_in(runtime, &format!("{lines}[{items}, 1 / 0]"), Mode::Expression).unwrap_err().1, "1 / 0");
        *runtime = Runtime::default();
        assert_eq!(Rc::strong_count(&shared), 1, "{count}");
    }
}

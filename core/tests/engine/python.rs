//! Rule Python against CPython 3.11: the cases in `tests/python`, and programs generated from a seed.
//!
//! `ALLOT_PYTHON_SEED` and `ALLOT_PYTHON_CASES` choose other programs, and more of them.

use std::env;
use std::process::Command;
use std::rc::Rc;

use allot_core::script::{Mode, ops, python};
use allot_core::value::{Runtime, Value};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    name: String,
    code: String,
    #[serde(default)]
    generated: bool,
    #[serde(default)]
    template: bool,
    #[serde(flatten)]
    expected: Outcome,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Outcome {
    Value { value: String },
    Error { error: String, message: String },
}

fn run(code: &str) -> Outcome {
    run_as(code, Mode::Expression)
}

fn run_as(code: &str, mode: Mode) -> Outcome {
    let program = match python::compile(code, mode) {
        Ok(program) => program,
        Err(error) => return Outcome::Error { error: error.class.into(), message: error.message },
    };
    let runtime = &mut Runtime::default();
    match program.run(runtime).and_then(|value| ops::repr(runtime, &value)) {
        Ok(value) => Outcome::Value { value },
        Err(raised) => {
            let message = ops::text(&mut Runtime::default(), &Value::Exception(Rc::clone(raised.exception())));
            Outcome::Error {
                error: raised.exception().class_name().into(),
                message: message.unwrap_or_default().into(),
            }
        }
    }
}

fn cases() -> Vec<Case> {
    let setting = |name, default: &str| env::var(name).unwrap_or_else(|_| default.into());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/python/reference.py");
    let args = ["-B".into(), script.into(), setting("ALLOT_PYTHON_SEED", "1"), setting("ALLOT_PYTHON_CASES", "4000")];
    let start = |program| Command::new(program).args(&args).output();
    let output = start(setting("ALLOT_PYTHON", "python3.11")).or_else(|_| start("python3".into())).expect("python3");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect()
}

#[test]
fn results_and_errors_are_cpythons() {
    let cases = cases();
    let (mut differences, mut refused) = (Vec::new(), 0);
    for case in &cases {
        match (run_as(&case.code, if case.template { Mode::Template } else { Mode::Expression }), &case.expected) {
            (found, expected) if found == *expected => {}
            // Code that does not compile is explained in our own words.
            (Outcome::Error { error, .. }, Outcome::Error { error: expected, .. })
                if error == *expected && (case.name.contains("syntax-errors") || error == "SyntaxError") => {}
            // Huge integers and complex numbers come up by chance, and are refused by name.
            (Outcome::Error { error, .. }, _) if case.generated && error == "Unsupported" => refused += 1,
            // Ill-typed programs reach CPython's rarest messages, so only the written cases hold those to the letter.
            (Outcome::Error { error, .. }, Outcome::Error { error: expected, .. })
                if case.generated && error == "TypeError" && error == *expected => {}
            // CPython looks a method up before it works out the arguments, which matters only when both fail.
            (Outcome::Error { .. }, Outcome::Error { error, .. }) if case.generated && error == "AttributeError" => {}
            (found, expected) => {
                differences
                    .push(format!("{}\n{}\n  CPython: {expected:?}\n  allot:   {found:?}\n", case.name, case.code));
            }
        }
    }
    assert!(differences.is_empty(), "{} cases differ:\n{}", differences.len(), differences.join("\n"));
    let values = cases.iter().filter(|case| matches!(case.expected, Outcome::Value { .. })).count();
    assert!(values * 2 > cases.len(), "only {values} of {} cases give a value", cases.len());
    assert!(refused * 30 < cases.len(), "{refused} of {} cases were refused", cases.len());
}

#[test]
fn what_is_left_out_is_refused_by_name_and_cannot_be_caught() {
    for (code, named) in [
        ("2 ** 64", "integers beyond 64 bits"),
        ("int('9' * 30)", "integers beyond 64 bits"),
        ("(-8) ** 0.5", "complex numbers"),
        ("eval('1')", "`eval`"),
        ("bytearray(1)", "`bytearray`"),
        ("'a'.encode('utf-16')", "`utf-16`"),
        ("(1.5).hex()", "hexadecimal"),
        ("[].__add__", "`__add__`"),
    ] {
        let Outcome::Error { error, message } = run(&format!("try:\n  {code}\nexcept BaseException:\n  pass\n1"))
        else {
            panic!("`{code}` was not refused");
        };
        assert!(error == "Unsupported" && message.contains(named), "`{code}` gave {error}: {message}");
    }
}

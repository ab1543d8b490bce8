//! Named parts of a task, which can be run alone.

use std::time::Instant;

use crate::shell::Outcome;

/// A name, what it does, and the work.
pub type Step = (&'static str, &'static str, fn() -> Outcome);

/// Runs the steps that `arguments` name, or else the `usual` ones. One that fails does not stop the rest.
pub fn run(arguments: &[String], usual: &[Step], on_request: &[Step]) -> Outcome {
    if arguments.iter().any(|argument| argument == "--list") {
        usual.iter().chain(on_request).for_each(|(name, about, _)| println!("{name:<12} {about}"));
        return Ok(());
    }
    let mut failures = Vec::new();
    for (name, about, work) in named(arguments, usual, on_request)? {
        eprintln!("\n== {name}: {about}");
        let (started, outcome) = (Instant::now(), work());
        eprintln!(
            "== {name}: {} in {} s",
            if outcome.is_ok() { "done" } else { "FAILED" },
            started.elapsed().as_secs()
        );
        failures.extend(outcome.err().map(|error| format!("{name}: {error}")));
    }
    if failures.is_empty() { Ok(()) } else { Err(format!("some steps failed\n  {}", failures.join("\n  ")).into()) }
}

/// The steps with these names, or the `usual` ones if there are no names.
pub fn named<'a>(names: &[String], usual: &'a [Step], on_request: &'a [Step]) -> Outcome<Vec<&'a Step>> {
    let find = |name: &String| {
        let step = usual.iter().chain(on_request).find(|step| step.0 == name);
        step.ok_or_else(|| format!("no step `{name}`; see --list").into())
    };
    if names.is_empty() { Ok(usual.iter().collect()) } else { names.iter().map(find).collect() }
}

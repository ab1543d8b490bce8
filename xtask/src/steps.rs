//! Named parts of a task, which can be run alone.

use std::time::Instant;

use crate::shell::Outcome;

/// A name, what it does, and the work.
pub type Step = (&'static str, &'static str, fn() -> Outcome);

/// Runs the steps that `arguments` name, or else the `usual` ones. One that fails does not stop the rest.
pub fn run(arguments: &[String], usual: &[Step], on_request: &[Step]) -> Outcome {
    let all = || usual.iter().chain(on_request);
    if arguments.iter().any(|argument| argument == "--list") {
        all().for_each(|(name, about, _)| println!("{name:<12} {about}"));
        return Ok(());
    }
    let named = |name: &String| all().find(|step| step.0 == name).ok_or(format!("no step `{name}`; see --list"));
    let chosen: Vec<&Step> = if arguments.is_empty() {
        usual.iter().collect()
    } else {
        arguments.iter().map(named).collect::<Result<_, _>>()?
    };
    let mut failures = Vec::new();
    for (name, about, work) in chosen {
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

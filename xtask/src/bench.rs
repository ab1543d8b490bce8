//! `cargo xtask bench`: builds what the chosen parts need. `tests/bench/run.py` measures them.

use crate::shell::{self, Outcome, Run, command};
use crate::steps::{self, Step};
use crate::{dist, guided, native, python, wasi, web};

/// Each with the build that it needs besides the native command.
#[rustfmt::skip]
const PARTS: &[Step] = &[
    ("decide", "load, time a job and memory, beside TPV", || Ok(())),
    ("heavy", "time a job on rules with long blocks of code and dozens of params", || Ok(())),
    ("service", "decisions a second over HTTP, under wrk", || shell::need_from_debian("wrk")),
    ("slurm", "submissions a second to real Slurm, with the plug-in off and on; it takes root", || command("tests/schedulers/install.sh slurm").run()),
    ("floor", "only reading a job and writing its decision", || native::optimised("--example json_only").map(drop)),
    ("wasi", "load, time a job and lint, under WASI", || wasi::build().map(drop)),
    ("npm", "the same through the npm package", || dist::run(&["npm".into()])),
    ("wheel", "load and time a job through the Python package", || crate::wheels::alone().map(drop)),
    ("lint", "lint, beside TPV's", || Ok(())),
    ("threads", "a file of jobs on one core and on all", || Ok(())),
    ("scaling", "ten times the tools", || Ok(())),
    ("memory", "memory over many different jobs, with code that builds cycles", || Ok(())),
    ("diff", "time and memory of diff as the jobs grow", || Ok(())),
    ("advise", "time and memory of advise on a long history", || Ok(())),
    ("simulate", "time and memory of simulate on 1,000 nodes, with a backlog and without", || Ok(())),
    ("editor", "completion and findings from the language server, as a rule is typed", || Ok(())),
    ("keystroke", "from a keystroke in the playground to its decision", || web::playground().and(web::browser())),
];
const BESIDE_TPV: [&str; 5] = ["decide", "wasi", "npm", "wheel", "lint"];

/// The parts come first, then flags for the script.
pub fn run(arguments: &[String]) -> Outcome {
    if arguments.iter().any(|word| word == "--list") {
        return steps::run(arguments, PARTS, &[]);
    }
    let (names, flags) = arguments.split_at(arguments.iter().take_while(|word| !word.starts_with('-')).count());
    let parts = steps::named(names, PARTS, &[])?;
    let built = guided::build()?;
    parts.iter().try_for_each(|(_, _, build)| build())?;
    let mut script = command("python3 tests/bench/run.py");
    script.args(parts.iter().map(|part| part.0)).args(flags).arg("--built").arg(built);
    if parts.iter().any(|part| BESIDE_TPV.contains(&part.0)) && !flags.iter().any(|flag| flag == "--python") {
        script.arg("--python").arg(python::tpv()?.join("python"));
    }
    script.run()
}

/// Fails if a decision, a load or a lint takes many more instructions than is on record. The counts are of the build that
/// CI makes, which is not optimised as a whole.
pub fn count_instructions() -> Outcome {
    shell::need_from_debian("valgrind")?;
    let mut script = command("python3 -B tests/bench/instructions.py");
    script.arg(native::in_parts()?).args(std::env::var_os("ALLOT_UPDATE").map(|_| "--update")).run()
}

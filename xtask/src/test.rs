//! `cargo xtask test`.

use crate::shell::{Outcome, Run, command};
use crate::steps::{self, Step};
use crate::toolchain::Cross;
use crate::{native, style, wasi, web};

#[rustfmt::skip]
const STEPS: &[Step] = &[
    ("rust", "the tests of the engine, the command and the docs", rust),
    ("schemas", "a real validator judges the JSON Schemas on the examples", web::test_schemas),
    ("style", "rustfmt and clippy", style::rust),
    ("scripts", "ruff, mypy and shellcheck", style::scripts),
    ("no-std", "the engine builds for a target without std", no_std),
    ("wasi", "the command's tests, under WASI", wasi::test),
    ("runaway", "runaway input ends in a clear error, natively and under WASI", crate::robustness::runaway),
    ("playground", "the playground, in Chromium", web::test_playground),
    ("firefox", "the playground's main story, in Firefox", web::test_in_firefox),
    ("npm", "the packed npm package, in Node, TypeScript, Vite and Chromium", web::test_package),
    ("wheel", "the Python package, its command and the embedding examples", crate::hosts::test_package),
    ("web-style", "clippy for the browser, tsc, eslint and prettier", web::style),
    ("size", "the engine and the playground are small enough to download", web::size),
];

/// These install and start real schedulers and servers, so they run only by name or with `--real-hosts`.
#[rustfmt::skip]
const REAL_HOSTS: &[Step] = &[
    ("schedulers", "real schedulers judge the output written for them", schedulers),
    ("tpv", "the decision cases and random rule sets, beside TPV", beside_tpv),
    ("templates", "generated templates and variables, beside ansible-core", beside_ansible),
    ("action", "actionlint judges the GitHub Action and its workflow", style::action),
    ("instructions", "callgrind counts a decision, a load and a lint, beside the record", crate::bench::count_instructions),
    ("install", "both wheels as uv, pre-commit and the Action install them, with no Rust", crate::installed::wheels),
    ("neovim", "the language server in Neovim, native and from the wheel", crate::installed::neovim),
    ("galaxy", "the Galaxy adapter beside TPV, and pools in Valkey", crate::hosts::test_galaxy),
    ("history", "advice from real PostgreSQL and `sacct`, in TPV and Slurm", crate::hosts::test_history),
    ("adapters", "the adapters for Slurm, Toil and Nextflow", crate::hosts::test_slurm),
    ("service", "the HTTP service, with curl, schemathesis, TLS and Valkey", crate::hosts::test_service),
    ("webhook", "the Kubernetes webhook, with the API server and the scheduler", crate::hosts::test_webhook),
    ("snakemake", "the Snakemake adapter, on Slurm", crate::hosts::test_snakemake),
    ("mixes", "the Slurm plug-in, on mixes of options and with several nodes", crate::hosts::test_slurm_mixes),
];

/// These are slow, so they run only by name.
#[rustfmt::skip]
const ON_DEMAND: &[Step] = &[
    ("vscode", "the extension in code-server; it leaves target/vscode.png", crate::installed::vscode),
    ("cargo-install", "`cargo install --git` of the last commit", crate::installed::with_cargo),
];

pub fn run(arguments: &[String]) -> Outcome {
    if let [only, rest @ ..] = arguments
        && only == "--only-real-hosts"
    {
        let skipped = match rest {
            [] => Vec::new(),
            [flag, names @ ..] if flag == "--skip" => steps::named(names, &[], REAL_HOSTS)?,
            _ => return Err("only `--skip STEP...` can follow --only-real-hosts".into()),
        };
        let wanted = REAL_HOSTS.iter().filter(|step| skipped.iter().all(|other| other.0 != step.0));
        return steps::run(&[], &wanted.copied().collect::<Vec<_>>(), &[]);
    }
    let (flags, mut names): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(|word| word == "--real-hosts");
    if !flags.is_empty() {
        let usual = if names.is_empty() { STEPS } else { &[] };
        names.extend(usual.iter().chain(REAL_HOSTS).map(|step| step.0.to_owned()));
    }
    steps::run(&names, STEPS, &[REAL_HOSTS, ON_DEMAND].concat())
}

/// The longest builds and installs of the tests. Each keeps only one core busy, so they can run beside the first steps.
pub fn prepare() -> Outcome {
    native::optimised("")?;
    web::generate(&web::profile())?;
    crate::python::tpv().map(drop)
}

fn rust() -> Outcome {
    native::cargo_test("--no-fail-fast -- --quiet").run()
}

fn schedulers() -> Outcome {
    let cache = crate::shell::cache();
    command("tests/schedulers/install.sh").env("ALLOT_CACHE", &cache).run()?;
    command("tests/schedulers/run.sh").arg(native::debug()?).env("ALLOT_CACHE", cache).run()
}

fn no_std() -> Outcome {
    Cross::new("thumbv7em-none-eabi")?.cargo("check --locked --package allot-core --no-default-features")?.run()
}

fn beside_tpv() -> Outcome {
    let python = crate::python::tpv()?.join("python");
    let script = |words: &str| {
        let mut script = std::process::Command::new(&python);
        script.args(words.split(' '));
        script
    };
    script("tests/decisions/cases.py --oracle tests/tpv/oracle.py").run()?;
    script("tests/random_rules/compare.py --decisions 2000").arg(native::debug()?).run()
}

fn beside_ansible() -> Outcome {
    let python = crate::python::environment("ansible", "ansible-core==2.19.15")?.join("python");
    std::process::Command::new(python).arg("tests/templates/compare.py").arg(native::debug()?).run()
}

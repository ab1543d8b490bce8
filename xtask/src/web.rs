//! The npm package and the playground. This builds their WebAssembly into `web/generated`; `web/build.js` does the rest.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::shell::{self, Outcome, Run, command};
use crate::toolchain::{self, BROWSER, Cross};
use crate::{native, wasi};

const GENERATED: &str = "web/generated";
/// Each list is built by itself, since `lite` has the core without Rhai and templates.
const MODULES: [&[&str]; 2] = [&["workbench", "playground", "engine"], &["lite"]];
const PLAYGROUND: &[&str] = &["workbench", "playground"];
/// What rustc's `wasm32-unknown-unknown` uses. A stripped module no longer says so itself.
const FEATURES: &str = "--enable-bulk-memory --enable-multivalue --enable-mutable-globals --enable-reference-types \
    --enable-nontrapping-float-to-int --enable-sign-ext --enable-simd";
/// Inlining more would make a module shorter, and its compressed form longer.
const SHRINK: &str = "--low-memory-unused --one-caller-inline-max-function-size=4 -Oz --gufa -Oz";

/// `ALLOT_WEB_PROFILE=web-dev` is much quicker to build, and much larger and slower.
pub fn profile() -> String {
    std::env::var("ALLOT_WEB_PROFILE").unwrap_or_else(|_| "web".into())
}

/// `cargo xtask play [--dev] [--port N]`. It serves an unoptimised page as soon as it can, and then replaces it.
pub fn play(arguments: &[String]) -> Outcome {
    let (mut last_profile, mut port, mut words) = (profile(), 8080_u16, arguments.iter());
    while let Some(word) = words.next() {
        match word.as_str() {
            "--dev" => last_profile = "web-dev".into(),
            "--port" => port = words.next().and_then(|port| port.parse().ok()).ok_or("--port takes a port's number")?,
            _ => return Err(format!("unknown option `{word}`; there are --dev and --port N").into()),
        }
    }
    let build =
        |profile| build_modules(PLAYGROUND, profile).and_then(|()| command("node web/build.js playground").run());
    eprintln!("== Building the engine and the page for the browser. The first time, this takes a few minutes.");
    build("web-dev")?;
    let mut server = command("node web/serve.js dist/playground").arg(port.to_string()).spawn()?;
    if last_profile != "web-dev" {
        eprintln!("\n== You can use the page now. A quicker engine is being built, which large rule sets need.");
        match build(&last_profile) {
            Ok(()) => eprintln!("\n== The quicker engine is ready. Reload http://127.0.0.1:{port}/ to use it."),
            Err(error) => eprintln!("\n== The quicker engine could not be built, so the first one stays: {error}"),
        }
    }
    if server.wait()?.success() { Ok(()) } else { Err("the server stopped".into()) }
}

pub fn playground() -> Outcome {
    generate(&profile())?;
    // A step beside this one may be reading the folder, so it is left alone if nothing has changed.
    let _lock = shell::lock("web")?;
    let mut inputs = shell::files(&["web", "examples", "index.html", "LICENSE"])?;
    inputs.extend(PLAYGROUND.iter().map(|name| format!("{GENERATED}/{name}.stamp")));
    inputs.push("dist/playground/index.html".into());
    let times = || {
        format!(
            "{:?}",
            Vec::from_iter(inputs.iter().map(|path| Path::new(path).metadata().and_then(|it| it.modified()).ok()))
        )
    };
    let stamp = format!("{GENERATED}/site.stamp");
    if !std::fs::read_to_string(&stamp).is_ok_and(|held| held == times()) {
        command("node web/build.js playground").run()?;
        std::fs::write(stamp, times())?;
    }
    Ok(())
}

pub fn extension() -> Outcome {
    install_node_modules()?;
    wasi::build()?;
    command("node web/build.js extension").run()
}

pub fn tarball() -> Outcome {
    node_engine()?;
    playground()?;
    typescript()?;
    wasi::build()?;
    command("node web/build.js tarball").run()
}

/// The main entry's engine once more, built for speed. Its JavaScript is that of the one for download.
fn node_engine() -> Outcome {
    let _lock = shell::lock("node-engine")?;
    let profile = Some(profile()).filter(|profile| profile != "web").unwrap_or_else(|| "node".into());
    command("cargo build --locked --package allot-web-tools").run()?;
    let module = compile(&["engine"], &profile)?.join("allot_engine.wasm");
    bind(&module, &format!("{GENERATED}/node"), "engine", &profile)
}

pub fn style() -> Outcome {
    generate(&profile())?;
    typescript()?;
    let clippy = |names: &&[&str]| {
        Cross::new(BROWSER)?.cargo(&format!("clippy {}", packages(names)))?.args(["--", "--deny", "warnings"]).run()
    };
    command("npm run --silent --prefix web check").run().and(MODULES.iter().try_for_each(clippy))
}

pub fn test_playground() -> Outcome {
    playground()?;
    node_tests("playground")
}

/// Where it can, in a network namespace with only loopback, so that none of Firefox's own services calls out.
pub fn test_in_firefox() -> Outcome {
    playground()?;
    let browsers = ["firefox-esr", "firefox"];
    if std::env::var_os("FIREFOX").is_none() && browsers.iter().all(|browser| shell::find(browser).is_none()) {
        shell::install_from_debian("firefox-esr")?;
    }
    let tests = "node --test-reporter=spec web/tests/firefox.js";
    let alone = |script: &str| {
        let mut shell = command("unshare --map-root-user --net sh -c");
        shell.arg(format!("ip link set lo up && {script}"));
        shell
    };
    if alone("true").succeeds() { alone(tests) } else { command(tests) }.run()
}

pub fn test_package() -> Outcome {
    tarball()?;
    node_tests("package")
}

pub fn test_schemas() -> Outcome {
    install_node_modules()?;
    command("node --test-reporter=spec web/tests/schemas.js").env("ALLOT", native::debug()?).run()
}

/// `cargo xtask types`.
pub fn refresh_types() -> Outcome {
    Command::new(native::example("schemas")?).arg("core/schemas").run()?;
    typescript()
}

/// Writes `web/generated/types.ts`. Only `tsc` reads it, so the playground is built without.
fn typescript() -> Outcome {
    install_node_modules()?;
    std::fs::create_dir_all(GENERATED)?;
    std::fs::write(format!("{GENERATED}/types.json"), Command::new(native::example("schemas")?).read()?)?;
    command("node web/types.js").run()
}

pub fn size() -> Outcome {
    tarball()?;
    command("node web/tests/size.js").run()
}

pub fn browser() -> Outcome {
    let browsers = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
    if std::env::var_os("CHROMIUM").is_none() && browsers.iter().all(|browser| shell::find(browser).is_none()) {
        shell::install_from_debian("chromium-headless-shell")?;
    }
    Ok(())
}

/// Runs `web/tests/NAME.js`, which may use a browser and the native command.
fn node_tests(name: &str) -> Outcome {
    browser()?;
    let mut node = command(&format!("node --test-reporter=spec web/tests/{name}.js"));
    node.env("ALLOT", native::debug()?).run()
}

/// Fills `web/generated`, once however many steps need it.
pub fn generate(profile: &str) -> Outcome {
    static DONE: OnceLock<()> = OnceLock::new();
    if DONE.get().is_none() {
        MODULES.iter().try_for_each(|names| build_modules(names, profile))?;
        DONE.get_or_init(|| ());
    }
    Ok(())
}

fn packages(names: &[&str]) -> String {
    names.iter().fold("--locked".into(), |flags, name| format!("{flags} --package allot-{name}"))
}

fn build_modules(names: &[&str], profile: &str) -> Outcome {
    // `cargo xtask prepare` may be doing the same.
    let _lock = shell::lock("web")?;
    // npm mostly waits for downloads, so it runs beside the compiler.
    let (installed, built) = std::thread::scope(|scope| {
        let npm = scope.spawn(|| install_node_modules().map_err(|error| error.to_string()));
        let built =
            command("cargo build --locked --package allot-web-tools").run().and_then(|()| compile(names, profile));
        (npm.join(), built)
    });
    installed.map_err(|_| "installing the npm packages panicked")??;
    let built = built?;
    names.iter().try_for_each(|name| bind(&built.join(format!("allot_{name}.wasm")), GENERATED, name, profile))
}

/// Builds the modules, and gives the folder that they are in.
fn compile(names: &[&str], profile: &str) -> Outcome<PathBuf> {
    let words = format!("build {} --profile {profile}", packages(names));
    let is_for_download = profile == "web";
    let cross = if is_for_download { Cross::with_source(BROWSER) } else { Cross::new(BROWSER) }?;
    if is_for_download { cross.smallest(&words) } else { cross.cargo(&words) }?.run()?;
    Ok(cross.output(profile))
}

fn tools() -> Command {
    Command::new(shell::target().join("debug/allot-web-tools"))
}

/// Writes the JavaScript for a module, and shrinks it, unless that is done already.
fn bind(module: &Path, folder: &str, name: &str, profile: &str) -> Outcome {
    let built = format!("{profile} {:?}", module.metadata()?.modified()?);
    unless_stamped(Path::new(&format!("{folder}/{name}.stamp")), &built, || {
        tools().arg("bind").arg(module).args([folder, name]).run()?;
        let Some(optimiser) = wasm_opt(profile) else { return Ok(()) };
        let bound = format!("{folder}/{name}_bg.wasm");
        let optimise = |passes: &str| {
            let flags = FEATURES.split_whitespace().chain(passes.split(' '));
            Command::new(&optimiser).args(flags).args([&bound, "-o", &bound]).run()
        };
        optimise(&format!("{SHRINK} --reorder-functions --strip-debug"))?;
        tools().args(["order", &bound]).run()?;
        optimise("--reorder-functions-by-name --strip-debug --strip-target-features")
    })
}

fn wasm_opt(profile: &str) -> Option<PathBuf> {
    if profile != "web" {
        return None;
    }
    let found = toolchain::conda().ok().map(|conda| conda.join("bin/wasm-opt")).or_else(|| shell::find("wasm-opt"));
    if found.is_none() {
        eprintln!("warning: there is no wasm-opt (binaryen), so the WebAssembly is left somewhat larger");
    }
    found
}

fn install_node_modules() -> Outcome {
    shell::find("npm").ok_or("this needs Node.js 20 or later, with npm (https://nodejs.org)")?;
    let _lock = shell::lock("npm")?;
    let wanted = std::fs::read_to_string("web/package-lock.json")?;
    unless_stamped(Path::new("web/node_modules/.installed"), &wanted, || {
        command("npm ci --prefix web --ignore-scripts --no-audit --no-fund --loglevel=error").run()
    })
}

/// Does `work` unless `stamp` shows that it was last done for the same `inputs`.
fn unless_stamped(stamp: &Path, inputs: &str, work: impl FnOnce() -> Outcome) -> Outcome {
    if !std::fs::read_to_string(stamp).is_ok_and(|held| held == inputs) {
        work()?;
        std::fs::write(stamp, inputs)?;
    }
    Ok(())
}

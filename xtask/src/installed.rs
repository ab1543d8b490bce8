//! The tests of what users install, each from outside the checkout.

use std::path::Path;
use std::process::Command;

use crate::shell::{self, Outcome, Run, command};
use crate::{native, python, web, wheels};

pub fn wheels() -> Outcome {
    let tools = python::environment("installers", "uv==0.13.15 pre-commit==4.* pytest==9.2.0 pyyaml==6.0.3")?;
    let mut tests = wheels::python_in(&tools, "-B -m pytest --quiet -p no:cacheprovider tests/hosts/test_install.py");
    tests.env("PORTABLE_WHEEL", wheels::portable()?).env("NATIVE_WHEEL", wheels::native()?).run()
}

pub fn neovim() -> Outcome {
    for folder in [native::debug()?.with_file_name(""), wheels::alone()?] {
        let path = shell::path_with(folder)?;
        Command::new(shell::from_conda("nvim")?)
            .args(["--clean", "-l", "tests/editor/neovim.lua"])
            .env("PATH", path)
            .run()?;
    }
    Ok(())
}

/// In a network namespace with only loopback, so that none of the editor's own services calls out.
pub fn vscode() -> Outcome {
    web::extension()?;
    web::browser()?;
    let mut alone = command("unshare --map-root-user --net --pid --fork --kill-child --mount-proc sh -c");
    alone.arg("ip link set lo up && node --test-reporter=spec web/tests/vscode.js");
    alone.env("CODE_SERVER", shell::from_conda("code-server")?).run()
}

pub fn with_cargo() -> Outcome {
    let folder = std::env::temp_dir().join(format!("allot-install-{}", std::process::id()));
    let mut install = command("cargo install --debug --locked allot-cli --git");
    install
        .arg(format!("file://{}", shell::root().display()))
        .arg("--root")
        .arg(&folder)
        .current_dir(Path::new("/"))
        .run()?;
    native::cargo_test("--test cli -- --quiet tutorial").env("ALLOT_INSTALLED", folder.join("bin")).run()?;
    Ok(std::fs::remove_dir_all(folder)?)
}

//! The command as a WASI module.

use std::path::PathBuf;

use crate::native;
use crate::shell::{self, Outcome, Run};
use crate::toolchain::{Cross, WASI};

/// The module that hosts call in their own process.
pub const EMBEDDED: &str = "dist/allot-embedded.wasm";

/// Builds `dist/allot.wasm`, and [`EMBEDDED`] beside it.
pub fn build() -> Outcome<PathBuf> {
    let (built, module) = (
        Cross::new(WASI)?.build("allot-cli --features embedded", &shell::profile("wasi"))?,
        shell::root().join("dist/allot.wasm"),
    );
    std::fs::create_dir_all("dist")?;
    for name in ["allot.wasm", "allot-embedded.wasm"] {
        // Another step may be running the old one.
        let draft = format!("dist/{name}.{}", std::process::id());
        std::fs::copy(built.join(name), &draft)?;
        std::fs::rename(draft, format!("dist/{name}"))?;
    }
    Ok(module)
}

/// Runs the command's own tests again, with the module in place of the native command.
pub fn test() -> Outcome {
    native::cargo_test("--test cli -- --quiet --skip native::").env("ALLOT_WASM", build()?).run()
}

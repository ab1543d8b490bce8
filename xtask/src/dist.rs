//! `cargo xtask dist`.

use crate::shell::Outcome;
use crate::steps::{self, Step};
use crate::{wasi, web, wheels};

#[rustfmt::skip]
const STEPS: &[Step] = &[
    ("wasi", "dist/allot.wasm, the command for any WASI runtime", || wasi::build().map(drop)),
    ("wheel", "dist/allot_rules-*.whl, the Python package with the command, for any machine", || wheels::portable().map(drop)),
    ("native", "dist/native/allot_rules-*.whl, the same with this machine's native command", || wheels::native().map(drop)),
    ("playground", "dist/playground, the static site", web::playground),
    ("npm", "dist/allot-*.tgz, the npm package", web::tarball),
    ("vscode", "dist/allot-*.vsix, the VS Code extension", web::extension),
];

pub fn run(arguments: &[String]) -> Outcome {
    steps::run(arguments, STEPS, &[])
}

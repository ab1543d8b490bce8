//! `cargo xtask dist`.

use crate::shell::Outcome;
use crate::steps::{self, Step};
use crate::{wasi, web};

#[rustfmt::skip]
const STEPS: &[Step] = &[
    ("wasi", "dist/allot.wasm, the command for any WASI runtime", || wasi::build().map(drop)),
    ("wheel", "dist/allot_rules-*.whl, the Python package", || crate::hosts::wheel().map(drop)),
    ("playground", "dist/playground, the static site", web::playground),
    ("npm", "dist/allot-*.tgz, the npm package", web::tarball),
];

pub fn run(arguments: &[String]) -> Outcome {
    steps::run(arguments, STEPS, &[])
}

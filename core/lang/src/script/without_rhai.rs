//! Takes Rhai's place in a build without it, and refuses its code.

use allot_base::prelude::*;

use super::program::{CompileError, Mode, Program};
use super::python::ast::Stmt;

#[derive(Default)]
pub struct Compiler(());

impl Compiler {
    pub fn compile(&self, text: &str, _: Mode) -> Result<Rc<dyn Program>, CompileError> {
        Err(refusal(text))
    }
}

pub fn parse(text: &str, _: Mode) -> Result<Vec<Stmt>, CompileError> {
    Err(refusal(text))
}

fn refusal(text: &str) -> CompileError {
    let help =
        Some("write the rule in Python, or use the full engine: in JavaScript, `allot` and not `allot/lite`".into());
    CompileError {
        class: "Unsupported",
        message: "this build cannot run Rhai".into(),
        help,
        range: 0..text.len() as u32,
    }
}

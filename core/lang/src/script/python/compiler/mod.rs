//! Turns a syntax tree into instructions. This file has the state: registers, labels and scopes.

mod call;
mod comprehension;
mod constant;
mod expression;
mod function;
mod item;
mod log;
mod pattern;
mod state;
mod statement;
mod steady;

use self::state::Compiler;
use super::ast::{Stmt, StmtKind};
use super::code::{Code, Op, Opening};
use super::errors::{Parsed, fault};
use crate::script::program::Mode;
use crate::value::Value;

pub(super) use state::Variant;

pub(super) fn compile(block: &[Stmt], mode: Mode, variant: Variant) -> Parsed<Code> {
    let mut compiler = Compiler { variant, ..Compiler::default() };
    let result = match block.split_last() {
        _ if mode == Mode::Statements => compiler.block(block).map(|()| compiler.constant(Value::None))?,
        Some((Stmt { kind: StmtKind::Expression(last), .. }, before)) => {
            compiler.block(before)?;
            compiler.operand(last)?
        }
        Some((last, _)) => {
            let help = match last.kind {
                StmtKind::Assign { .. } => {
                    compiler.block(block)?;
                    "`=` assigns and `==` compares; put the result alone on the last line"
                }
                StmtKind::Return(_) => "leave out `return`",
                _ => "keep the result in a variable, and put that alone on the last line",
            };
            let mut error = fault("AssertionError", "this code must end in an expression", last.range.clone());
            error.help = Some(help.into());
            return Err(error);
        }
        None => return Err(fault("IndexError", "there is no code here, so it has no result", 0..0)),
    };
    compiler.emit(Op::Return(result), &(0..0));
    let code = compiler.unit.finish();
    Ok(Code { answerable: compiler.answerable, opening: Opening::of(&code), ..code })
}

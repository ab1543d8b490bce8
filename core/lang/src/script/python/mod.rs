//! The Python that rules are written in: text, to tokens, to a tree, to instructions for a small register machine.
//!
//! The machine does not recurse within a block, so only calls use the native stack, and a generator is a saved frame.

pub mod ast;
mod code;
mod compiler;
mod errors;
mod lexer;
mod machine;
mod memo;
mod parser;
mod visit;

use core::cell::{OnceCell, RefCell};

use allot_base::prelude::*;

use self::ast::Stmt;
use self::code::Code;
use self::compiler::Variant;
use self::parser::Window;
use super::program::{CompileError, Mode, Program};
use crate::value::{Outcome, Raised, Runtime};

pub use visit::{Node, as_expression};

/// The statements of a block. A template is one statement, an f-string, unless `'''` stands in it.
///
/// Only [`compile`] finds the faults that depend on context, such as `return` outside a function.
pub fn parse(text: &str, mode: Mode) -> Result<Vec<Stmt>, CompileError> {
    let length = text.len() as u32;
    if mode != Mode::Template {
        return parser::parse(text, Window { offset: 0, length }).map_err(|error| *error);
    }
    // TPV pastes the text between quotes without escaping it.
    parser::parse(&["f'''", text, "'''"].concat(), Window { offset: 4, length }).map_err(|error| {
        let (range, message) = match text.find("'''") {
            Some(at) => (at as u32..at as u32 + 3, "a template cannot contain `'''`"),
            None if error.range.start < length && !error.range.is_empty() => return *error,
            None if text.ends_with('\'') => (length - 1..length, "a template cannot end in `'`"),
            None if text.ends_with('\\') => (length - 1..length, "a template cannot end in `\\`"),
            None => return *error,
        };
        let help = Some("templates are Python strings between `'''`; put a `\\` before it".into());
        CompileError { message: message.into(), help, range, ..*error }
    })
}

pub fn compile(text: &str, mode: Mode) -> Result<Rc<dyn Program>, CompileError> {
    let plain = compile_as(text, mode, Variant::Plain)?;
    Ok(Rc::new(Block { plain, text: text.into(), mode, answering: RefCell::default(), observing: OnceCell::new() }))
}

/// Whether a template's result is its own text, so that it need not be compiled.
pub fn is_plain_template(text: &str) -> bool {
    let ends_the_string = |at: usize| matches!(text.as_bytes()[at + 1..], [] | [b'\'', b'\'', ..]);
    text.bytes().enumerate().all(|(at, byte)| match byte {
        b'\'' => !ends_the_string(at),
        _ => !matches!(byte, b'{' | b'}' | b'\\' | b'\r' | 0),
    })
}

fn compile_as(text: &str, mode: Mode, variant: Variant) -> Result<Code, CompileError> {
    compiler::compile(&parse(text, mode)?, mode, variant).map_err(|error| *error)
}

/// A block is compiled again when it meets a trace, or an answer that is new to it, so that other jobs pay for neither.
struct Block {
    plain: Code,
    text: Str,
    mode: Mode,
    /// With the bits of the names that it asks for.
    answering: RefCell<Option<(u64, Rc<Code>)>>,
    observing: OnceCell<Option<Box<Code>>>,
}

impl Program for Block {
    fn run(&self, runtime: &mut Runtime) -> Outcome {
        if runtime.observations.is_some() || runtime.answer_bits() & self.plain.answerable != 0 {
            return self.run_variant(runtime);
        }
        machine::run(runtime, &self.plain)
    }
}

impl Block {
    #[inline(never)]
    fn run_variant(&self, runtime: &mut Runtime) -> Outcome {
        let compile = |variant| compile_as(&self.text, self.mode, variant).ok();
        let (answering, wanted) = (self.answering.borrow().clone(), runtime.answer_bits() & self.plain.answerable);
        let answering = match answering {
            _ if runtime.observations.is_some() => None,
            Some((bits, code)) if wanted & !bits == 0 => Some(code),
            earlier => {
                let bits = wanted | earlier.map_or(0, |(bits, _)| bits);
                let code = compile(Variant::Answering(bits)).map(Rc::new);
                self.answering.replace(code.clone().map(|code| (bits, code)));
                code
            }
        };
        let observing = || self.observing.get_or_init(|| compile(Variant::Observing).map(Box::new)).as_deref();
        let code = answering.as_deref().or_else(observing);
        machine::run(runtime, code.ok_or_else(|| Raised::unsupported("tracing this code"))?)
    }
}

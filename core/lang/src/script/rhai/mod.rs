//! Rhai as rule code.
//!
//! Rhai's own engine runs it. The engine cannot count memory or say what an expression's value was, so the code is
//! parsed once to find its expressions (`outline`), and run with a call around each of them (`metered`).

mod calls;
mod convert;
mod engine;
mod library;
mod metered;
mod outline;
mod run;
mod scan;
mod template;

use core::cell::OnceCell;

use allot_base::prelude::*;

use self::engine::Machine;
use self::metered::Metered;
use self::template::Part;
use super::program::{CompileError, Mode, Program};
use super::python::ast::{Expr, ExprKind, Piece, Stmt, StmtKind};
use super::{ops, python};
use crate::value::{Outcome, Raised, Runtime, Value};

/// Builds its engine on first use.
#[derive(Default)]
pub struct Compiler(OnceCell<Rc<Machine>>);

impl Compiler {
    pub fn compile(&self, text: &str, mode: Mode) -> Result<Rc<dyn Program>, CompileError> {
        let machine = self.0.get_or_init(|| Rc::new(Machine::new()));
        if mode != Mode::Template {
            return Ok(Rc::new(Script::new(machine, text, 0, mode)?));
        }
        let script = |code: &str, offset| Script::new(machine, code, offset, Mode::Expression);
        Ok(Rc::new(Template(template::parse(text, &script)?)))
    }
}

/// Rhai code as the Python that is nearest in meaning, with ranges in the Rhai text. It is for reading, not running:
/// through it, whatever studies rule code serves both languages.
pub fn parse(text: &str, mode: Mode) -> Result<Vec<Stmt>, CompileError> {
    let parser = engine::parser();
    if mode != Mode::Template {
        return outline::outline(&parser, text, 0, mode).map(|outline| outline.with_imports());
    }
    let parts = template::parse(text, &|code, offset| outline::outline(&parser, code, offset, Mode::Expression))?;
    let (mut statements, range) = (Vec::new(), 0..text.len() as u32);
    let kind = ExprKind::FString(pieces(parts, &mut statements));
    statements.push(Stmt { kind: StmtKind::Expression(Expr::new(kind, range.clone())), range });
    Ok(statements)
}

fn pieces(parts: Vec<Part<outline::Outline>>, before: &mut Vec<Stmt>) -> Vec<Piece> {
    let piece = |part| match part {
        Part::Text(text) => Piece::Text(text),
        Part::Field { code, spec, range } => {
            before.extend(outline::Outline::with_imports(code));
            let value = python::as_expression(before.pop().into_iter().collect(), range);
            Piece::Field { value, conversion: None, spec: pieces(spec, before) }
        }
    };
    parts.into_iter().map(piece).collect()
}

struct Template(Vec<Part<Script>>);

impl Program for Template {
    fn run(&self, rt: &mut Runtime) -> Outcome {
        fill(rt, &self.0).map(|text| Value::Str(text.into()))
    }
}

fn fill(rt: &mut Runtime, parts: &[Part<Script>]) -> Outcome<String> {
    let mut out = String::new();
    for part in parts {
        match part {
            Part::Text(text) => ops::push(rt, &mut out, text)?,
            Part::Field { code, spec, range } => {
                let (value, spec) = (code.run(rt)?, fill(rt, spec)?);
                ops::format_into(rt, &mut out, &value, &spec).map_err(|raised| raised.at(range.clone()))?;
            }
        }
    }
    Ok(out)
}

struct Script {
    machine: Rc<Machine>,
    text: Str,
    offset: u32,
    mode: Mode,
    plain: Rc<Metered>,
    /// For a job with `answers`, or a trace.
    watched: OnceCell<Option<Rc<Metered>>>,
}

impl Script {
    pub fn new(machine: &Rc<Machine>, text: &str, offset: u32, mode: Mode) -> Result<Self, CompileError> {
        let plain = Metered::new(&machine.parser, &machine.engine, text, offset, mode, false)?;
        Ok(Self { machine: machine.clone(), text: text.into(), offset, mode, plain, watched: OnceCell::new() })
    }
}

impl Program for Script {
    fn run(&self, rt: &mut Runtime) -> Outcome {
        let mut code = &self.plain;
        if rt.observations.is_some() || !rt.job.answers.is_empty() {
            let watched = self.watched.get_or_init(|| {
                Metered::new(&self.machine.parser, &self.machine.engine, &self.text, self.offset, self.mode, true).ok()
            });
            code = watched.as_ref().ok_or_else(|| Raised::unsupported("tracing this code"))?;
        }
        rt.nested(|rt| run::run(&self.machine.engine, &self.machine.shared, code, rt))
    }
}

//! The part of Groovy that pipelines size their processes with. Whatever lies beyond it evaluates to
//! [`Value::Unknown`], never to a guess.

mod builtins;
mod evaluate;
mod file;
mod parse;
mod syntax;
mod tokens;
mod value;

pub use evaluate::{Evaluator, Scope};
pub use file::{Excerpt, File};
pub use parse::statements;
pub use syntax::{Expression, Form, Statement};
pub use tokens::{Kind, Token, tokens};
pub use value::{Gapped, Value};

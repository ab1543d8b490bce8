//! Reads Rhai's syntax tree into the tree that rule code is studied in, with a range for every node, and notes the
//! expressions to meter. This file has the statements.

mod expression;
mod reader;

use allot_base::limits;
use allot_base::prelude::*;
use rhai::{Engine, ParseError, ParseErrorType};

use self::reader::Reader;
use super::scan::{Tokens, syntax_error};
use crate::script::program::{CompileError, Mode};

pub use reader::{Outline, Site};

pub fn outline(parser: &Engine, text: &str, offset: u32, mode: Mode) -> Result<Outline, CompileError> {
    if text.len() > limits::RHAI_CODE_BYTES {
        let message = format!("a block of Rhai is longer than {} bytes", limits::RHAI_CODE_BYTES);
        return Err(CompileError { class: "LimitExceeded", ..syntax_error(message, offset..offset + 1) });
    }
    let tokens = Tokens::new(text);
    let ast = parser.compile(text).map_err(|error| refusal(&tokens, offset, &error))?;
    let mut reader = Reader {
        ast: &ast,
        tokens: &tokens,
        offset,
        in_function: false,
        receivers: Vec::new(),
        maps: OrderedMap::default(),
        found: Outline::default(),
    };
    let mut statements = reader.functions();
    statements.extend(reader.block(ast.statements()));
    let ends_without_value =
        matches!(ast.statements().last(), None | Some(rhai::Stmt::Var(..) | rhai::Stmt::Assignment(_)));
    if mode == Mode::Expression && ends_without_value {
        let range = statements.last().map_or(offset..offset + text.len() as u32, |last| last.range.clone());
        return Err(syntax_error("this code must end in an expression", range));
    }
    Ok(Outline { statements, ..reader.found })
}

fn refusal(tokens: &Tokens, offset: u32, error: &ParseError) -> CompileError {
    let token = tokens.at(error.position()).unwrap_or_default();
    let help = match tokens.text(&token) {
        "and" | "or" | "not" => Some("this file is Rhai: write `&&`, `||` and `!`"),
        "null" | "nil" | "is" => Some("Rhai's nothing is `()`: write `x == ()`"),
        "if" => Some("Rhai's conditional is `if test { a } else { b }`"),
        "import" => Some("`math`, `re` and the other pure modules need no import; for others, call `import_module`"),
        "#" => Some("Rhai's comments start with `//`"),
        text if text.starts_with('\'') => Some("Rhai's strings are in double quotes"),
        _ => None,
    };
    let is_limit = matches!(error.err_type(), ParseErrorType::ExprTooDeep | ParseErrorType::TooManyFunctions);
    CompileError {
        class: if is_limit { "LimitExceeded" } else { "SyntaxError" },
        message: error.err_type().to_string(),
        help: help.map(String::from),
        range: token.start + offset..token.end + offset,
    }
}

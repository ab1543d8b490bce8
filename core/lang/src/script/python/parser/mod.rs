//! A recursive-descent parser for Python 3.11. This file has the cursor over the tokens.

mod brackets;
mod cursor;
mod expression;
mod literal;
mod pattern;
mod statement;

use allot_base::prelude::*;

use self::cursor::Parser;
use super::ast::Stmt;
use super::errors::{Parsed, syntax_error};
use super::lexer::Kind;

pub(super) use cursor::Window;

pub(super) fn parse(text: &str, window: Window) -> Parsed<Vec<Stmt>> {
    if let Some(at) = text.find('\0') {
        return Err(syntax_error("code cannot contain a null character", window.map(at as u32..at as u32 + 1)));
    }
    let mut parser = Parser { text, window, tokens: window.tokenize(text, 0, false)?, at: 0, depth: 0 };
    let mut block = Vec::with_capacity(1);
    while parser.kind() != Kind::End {
        parser.statement(&mut block)?;
    }
    Ok(block)
}

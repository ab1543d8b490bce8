//! Parsed Groovy.

use allot_base::prelude::*;

use super::file::Excerpt;

pub struct Expression {
    pub form: Form,
    pub source: Excerpt,
}

pub enum Form {
    /// Syntax that is not read here.
    Other,
    Integer(i64),
    Decimal(f64),
    Literal(Str),
    /// A string with `${}` in it.
    Joined(Vec<Expression>),
    Name(Str),
    List(Vec<Expression>),
    Map(Vec<(Expression, Expression)>),
    Closure(Rc<Function>),
    /// `a.b` and `a[b]`.
    Member(Box<[Expression; 2]>),
    /// Named arguments come first, as one map.
    Call {
        on: Option<Box<Expression>>,
        name: Str,
        arguments: Vec<Expression>,
    },
    Not(Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    /// `a as Type`, with the last part of the type's name.
    Cast(Box<Expression>, Str),
    Choice(Box<[Expression; 3]>),
}

pub struct Function {
    pub parameters: Vec<Str>,
    pub body: Vec<Statement>,
}

pub enum Statement {
    Value(Expression),
    Return(Expression),
    /// `def name = value`.
    Declare(Str, Expression),
    /// `a.b.c = value`.
    Assign(Vec<Str>, Expression),
    Define(Str, Rc<Function>),
    If(Expression, Vec<Statement>, Vec<Statement>),
    /// Only the part that is tried: a value that fails there is unknown anyway.
    Try(Vec<Statement>),
    /// `a.b { ... }`, with the braces as a closure.
    Block(Vec<Str>, Expression),
    /// `withName: pattern { ... }`.
    Selector {
        by_label: bool,
        pattern: Expression,
        body: Vec<Statement>,
    },
}

impl Expression {
    /// The statements of a closure.
    pub fn body(&self) -> Option<&[Statement]> {
        if let Form::Closure(function) = &self.form { Some(&function.body) } else { None }
    }
}

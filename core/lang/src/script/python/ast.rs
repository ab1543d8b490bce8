//! The syntax tree of rule code. Every range is in bytes of the code's own text, and the parser bounds a tree's
//! height, so it is safe to recurse over one. [`Node`](super::Node) visits it.

use core::ops::Range;

use allot_base::prelude::*;

use crate::value::Operator;

#[derive(Clone, Debug, PartialEq)]
pub struct Identifier {
    pub text: Str,
    pub range: Range<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub range: Range<u32>,
}

/// Annotations are parsed and dropped, since they are never evaluated.
#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    Expression(Expr),
    /// `a = b = value`.
    Assign {
        targets: Vec<Expr>,
        value: Expr,
    },
    /// `target += value`.
    Update {
        target: Box<Expr>,
        operator: Operator,
        value: Expr,
    },
    /// `target: type = value`.
    Annotated {
        target: Box<Expr>,
        value: Option<Expr>,
    },
    Delete(Vec<Expr>),
    /// The `if` and each `elif`, then the `else`.
    If {
        branches: Vec<(Expr, Vec<Stmt>)>,
        otherwise: Vec<Stmt>,
    },
    While {
        test: Box<Expr>,
        body: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    For {
        target: Box<Expr>,
        iterable: Box<Expr>,
        body: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    Try(Box<Try>),
    /// Each context manager with its `as` target.
    With {
        items: Vec<(Expr, Option<Expr>)>,
        body: Vec<Stmt>,
    },
    Match {
        subject: Box<Expr>,
        cases: Vec<Case>,
    },
    Function(Box<Function>),
    Return(Option<Expr>),
    Raise {
        exception: Option<Expr>,
        cause: Option<Box<Expr>>,
    },
    Assert {
        test: Expr,
        message: Option<Box<Expr>>,
    },
    Import(Vec<Alias>),
    /// `names` is empty for `import *`. A relative module's name starts with its dots.
    ImportFrom {
        module: Identifier,
        names: Vec<Alias>,
    },
    Global(Vec<Identifier>),
    Nonlocal(Vec<Identifier>),
    Pass,
    Break,
    Continue,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Try {
    pub body: Vec<Stmt>,
    pub handlers: Vec<Handler>,
    pub otherwise: Vec<Stmt>,
    pub finally: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Handler {
    pub class: Option<Expr>,
    pub name: Option<Identifier>,
    pub body: Vec<Stmt>,
    /// The `except` keyword.
    pub range: Range<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    /// Dotted, after a plain `import`.
    pub name: Identifier,
    pub rename: Option<Identifier>,
}

impl Alias {
    /// The variable that the import sets.
    pub fn variable(&self) -> &str {
        let name = &self.rename.as_ref().unwrap_or(&self.name).text;
        name.split_once('.').map_or(name, |(first, _)| first)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub decorators: Vec<Expr>,
    pub name: Identifier,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: Identifier,
    pub kind: ParameterKind,
    pub default: Option<Expr>,
}

/// In the order in which they may be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ParameterKind {
    PositionalOnly,
    Ordinary,
    /// `*args`.
    Rest,
    KeywordOnly,
    /// `**kwargs`.
    RestKeywords,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    pub kind: PatternKind,
    pub range: Range<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PatternKind {
    /// A literal or a dotted name.
    Value(Box<Expr>),
    /// `_`, `name`, or `pattern as name`.
    Capture {
        pattern: Option<Box<Pattern>>,
        name: Option<Identifier>,
    },
    Or(Vec<Pattern>),
    Sequence(Vec<Pattern>),
    /// `*name` or `*_`, in a sequence.
    Star(Option<Identifier>),
    Mapping {
        entries: Vec<(Expr, Pattern)>,
        rest: Option<Identifier>,
    },
    Class {
        class: Box<Expr>,
        positional: Vec<Pattern>,
        keywords: Vec<(Identifier, Pattern)>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    /// Without any brackets that only group it.
    pub range: Range<u32>,
    pub(super) height: u16,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Constant(Constant),
    Name(Str),
    /// An f-string, and so also a whole template.
    FString(Vec<Piece>),
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Set(Vec<Expr>),
    /// An entry with no key is `**value`.
    Dict(Vec<(Option<Expr>, Expr)>),
    Comprehension(Box<Comprehension>),
    Attribute {
        value: Box<Expr>,
        name: Identifier,
    },
    Subscript {
        value: Box<Expr>,
        index: Box<Expr>,
    },
    Slice {
        lower: Option<Box<Expr>>,
        upper: Option<Box<Expr>>,
        step: Option<Box<Expr>>,
    },
    Call {
        function: Box<Expr>,
        arguments: Vec<Expr>,
        keywords: Vec<Keyword>,
    },
    Not(Box<Expr>),
    /// `-`, `+` or `~`. A minus before a number is part of the constant instead.
    Unary {
        symbol: &'static str,
        operand: Box<Expr>,
    },
    Binary {
        left: Box<Expr>,
        operator: Operator,
        right: Box<Expr>,
    },
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// `left < a <= b`.
    Compare {
        left: Box<Expr>,
        rest: Vec<(Comparison, Expr)>,
    },
    /// `then if test else otherwise`.
    Conditional {
        test: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Lambda {
        parameters: Vec<Parameter>,
        body: Box<Expr>,
    },
    /// `target := value`.
    Named {
        target: Identifier,
        value: Box<Expr>,
    },
    Starred(Box<Expr>),
    Yield(Option<Box<Expr>>),
    YieldFrom(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Str),
    Bytes(Vec<u8>),
    Ellipsis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `==`, `!=`, `<`, `<=`, `>` or `>=`.
    Operator(Operator),
    Is,
    IsNot,
    In,
    NotIn,
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Operator(operator) => operator.symbol(),
            Self::Is => "is",
            Self::IsNot => "is not",
            Self::In => "in",
            Self::NotIn => "not in",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Keyword {
    /// `None` for `**value`.
    pub name: Option<Identifier>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(Str),
    /// `{value!conversion:spec}`.
    Field {
        value: Expr,
        conversion: Option<char>,
        spec: Vec<Piece>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Comprehension {
    pub kind: ComprehensionKind,
    /// The key, in a dict comprehension.
    pub element: Expr,
    /// Only in a dict comprehension.
    pub value: Option<Expr>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ComprehensionKind {
    List,
    Set,
    Dict,
    Generator,
}

/// `for target in iterable if condition if ...`.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub target: Expr,
    pub iterable: Expr,
    pub conditions: Vec<Expr>,
}

impl Expr {
    /// A node of a tree whose height something other than the Python parser bounds.
    pub fn new(kind: ExprKind, range: Range<u32>) -> Self {
        Self { kind, range, height: 0 }
    }

    pub fn as_name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        if let ExprKind::Constant(constant) = &self.kind { Some(constant) } else { None }
    }

    /// The text of a string literal.
    pub fn as_str(&self) -> Option<&str> {
        if let Constant::Str(text) = self.as_constant()? { Some(text) } else { None }
    }

    /// The value of an int or float literal.
    pub fn as_number(&self) -> Option<f64> {
        match *self.as_constant()? {
            Constant::Int(number) => Some(number as f64),
            Constant::Float(number) => Some(number),
            _ => None,
        }
    }

    /// `a.b.c`, if this is a name or a chain of attributes of one.
    pub fn dotted_name(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Name(name) => Some(name.as_str().into()),
            ExprKind::Attribute { value, name } => Some(value.dotted_name()? + "." + name.text.as_str()),
            _ => None,
        }
    }

    pub fn is_starred(&self) -> bool {
        matches!(self.kind, ExprKind::Starred(_))
    }
}

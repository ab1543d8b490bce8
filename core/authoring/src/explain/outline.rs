//! A condition reduced to what matters for saying why it was false, whichever language it is in.

use core::ops::Range;

use allot_base::data::Data;
use allot_base::prelude::*;

#[derive(Default)]
pub struct Outline {
    /// In the order written. A function's `return` counts as an assignment to the function's name.
    pub assignments: Vec<Assignment>,
    /// The expression that the condition ends in.
    pub result: Option<Term>,
}

pub struct Assignment {
    pub name: Str,
    pub value: Term,
    /// What had to happen for it to run, outermost first.
    pub guards: Vec<Guard>,
}

#[derive(Clone)]
pub enum Guard {
    /// The test of an `if` or `while`, or the iterable of a `for`, and the truth that it needed.
    Test(Rc<Term>, bool),
    /// It is in a handler, so one of these had to raise.
    Raised(Rc<[Term]>),
}

pub struct Term {
    /// Bytes of the code's text, as in the observations of it.
    pub range: Range<u32>,
    pub shape: Shape,
}

pub enum Shape {
    /// A literal, with its value if that is plain data.
    Constant(Option<Data>),
    Name(Str),
    Not(Box<Term>),
    And(Vec<Term>),
    Or(Vec<Term>),
    /// Two or more operands, and Python's symbols for the operators between them.
    Compare(Vec<Term>, Vec<&'static str>),
    /// The test, then the two results.
    Conditional(Box<[Term; 3]>),
    /// `container[key]` or `container.get(key)`.
    Lookup(Box<[Term; 2]>),
    /// The function's own name, what it was called on, and its arguments.
    Call(Str, Option<Box<Term>>, Vec<Term>),
    /// A comprehension: its iterable, its filters and its element.
    Each(Box<Term>, Vec<Term>, Box<Term>),
    /// Anything else, with the terms inside it.
    Other(Vec<Term>),
}

impl Term {
    pub fn parts(&self) -> Vec<&Term> {
        match &self.shape {
            Shape::Constant(_) | Shape::Name(_) => Vec::new(),
            Shape::Not(inner) => vec![inner],
            Shape::And(parts) | Shape::Or(parts) | Shape::Compare(parts, _) | Shape::Other(parts) => {
                parts.iter().collect()
            }
            Shape::Conditional(parts) => parts.iter().collect(),
            Shape::Lookup(parts) => parts.iter().collect(),
            Shape::Call(_, receiver, arguments) => receiver.as_deref().into_iter().chain(arguments).collect(),
            Shape::Each(iterable, filters, element) => {
                [&**iterable].into_iter().chain(filters).chain([&**element]).collect()
            }
        }
    }

    /// Whether it is written out in full, so that showing its value would only repeat it.
    pub fn is_literal(&self) -> bool {
        matches!(self.shape, Shape::Constant(_))
    }
}

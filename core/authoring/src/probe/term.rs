//! Rule code of either language, cut down to what tells where its values come from and what they are compared with.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::value::Operator;

pub(super) enum Term {
    Constant(Data),
    Name(Str),
    List(Vec<Term>),
    Map(Vec<[Term; 2]>),
    Attribute(Box<Term>, Str),
    Item(Box<[Term; 2]>),
    /// Keyword arguments follow the others, without their names.
    Call {
        receiver: Option<Box<Term>>,
        name: Str,
        arguments: Vec<Term>,
    },
    Binary(Operator, Box<[Term; 2]>),
    /// The item, then the container.
    In(Box<[Term; 2]>),
    /// A value that is used as true or false.
    Test(Box<Term>),
    /// Any one item of an iterable.
    Element(Box<Term>),
    Assign(Str, Box<Term>),
    Function(Rc<Function>),
    Return(Box<Term>),
    /// Any one of the values.
    Either(Vec<Term>),
    /// The last of the values.
    Block(Vec<Term>),
}

pub(super) struct Function {
    pub parameters: Vec<Str>,
    pub body: Term,
}

impl Term {
    pub const NOTHING: Self = Self::Block(Vec::new());

    pub fn tested(self) -> Self {
        Self::Test(Box::new(self))
    }

    pub fn element(self) -> Self {
        Self::Element(Box::new(self))
    }

    pub fn assigned_to(self, name: &str) -> Self {
        Self::Assign(name.into(), Box::new(self))
    }

    pub fn function(parameters: Vec<Str>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }
}

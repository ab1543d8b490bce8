//! One value of an entry: what rule code sees of it, how it is evaluated, and where it was set.

use core::cell::RefCell;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_base::source::yaml::{Content, Node};
use allot_lang::script::{Code, Language, Mode};
use allot_lang::value::{Dict, Key, Value};

pub struct Setting {
    /// As written: an expression is still its text. Never handed to rule code without being copied.
    pub value: Value,
    pub form: Form,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Written {
        key: Span,
        value: Span,
    },
    /// Assigned by the block of rule code at this span.
    Assigned(Span),
    /// The tool's own resource requirements.
    Requirement,
    /// The submitter's request.
    Request,
    /// What the format gives when nothing is written.
    Implied,
}

impl Origin {
    pub fn span(self) -> Option<Span> {
        match self {
            Self::Written { value: span, .. } | Self::Assigned(span) => Some(span),
            _ => None,
        }
    }
}

/// A value, ready to be evaluated. Whatever holds no code is folded into `Fixed`.
#[derive(Clone)]
pub enum Form {
    Fixed(Data),
    Code(Rc<Code>),
    List(Rc<[Form]>),
    Map(Rc<[(Str, Form)]>),
}

impl Form {
    pub fn code(text: &Str, mode: Mode, language: Language, span: Span) -> Self {
        if mode == Mode::Template && language.is_plain_template(text) {
            return Self::Fixed(Data::Str(text.clone()));
        }
        Self::Code(Rc::new(Code::new(text.clone(), mode, language, span)))
    }

    /// Every string in `node`, at any depth, as a template.
    pub fn templates(node: &Node, language: Language) -> Self {
        match &node.content {
            Content::Scalar(Data::Str(text)) => Self::code(text, Mode::Template, language, node.span),
            Content::Scalar(data) => Self::Fixed(data.clone()),
            Content::List(items) => Self::list(items.iter().map(|item| Self::templates(item, language)).collect()),
            Content::Map(entries) => {
                Self::map(entries.iter().map(|(key, item)| (key.key_text(), Self::templates(item, language))).collect())
            }
        }
    }

    pub fn list(items: Vec<Form>) -> Self {
        let fixed: Option<Rc<[Data]>> = items.iter().map(|item| item.fixed().cloned()).collect();
        fixed.map_or_else(|| Self::List(items.into()), |items| Self::Fixed(Data::List(items)))
    }

    pub fn map(entries: Vec<(Str, Form)>) -> Self {
        let fixed: Option<Rc<[_]>> =
            entries.iter().map(|(key, item)| Some((key.clone(), item.fixed()?.clone()))).collect();
        fixed.map_or_else(|| Self::Map(entries.into()), |entries| Self::Fixed(Data::Map(entries)))
    }

    pub fn fixed(&self) -> Option<&Data> {
        if let Self::Fixed(data) = self { Some(data) } else { None }
    }

    /// The value with its code left as text.
    pub fn unevaluated(&self) -> Data {
        match self {
            Self::Fixed(data) => data.clone(),
            Self::Code(code) => Data::Str(code.text.clone()),
            Self::List(items) => Data::list(items.iter().map(Self::unevaluated)),
            Self::Map(entries) => Data::map(entries.iter().map(|(key, item)| (key.clone(), item.unevaluated()))),
        }
    }

    pub fn visit_code<'a>(&'a self, visit: &mut dyn FnMut(&'a Rc<Code>)) {
        match self {
            Self::Fixed(_) => {}
            Self::Code(code) => visit(code),
            Self::List(items) => items.iter().for_each(|item| item.visit_code(visit)),
            Self::Map(entries) => entries.iter().for_each(|(_, item)| item.visit_code(visit)),
        }
    }
}

impl Setting {
    pub fn new(value: Value, form: Form, origin: Origin) -> Rc<Self> {
        Rc::new(Self { value, form, origin })
    }

    pub fn fixed(data: Data, origin: Origin) -> Rc<Self> {
        Self::new(value_of_data(&data), Form::Fixed(data), origin)
    }

    pub fn code(&self) -> Option<&Rc<Code>> {
        if let Form::Code(code) = &self.form { Some(code) } else { None }
    }

    pub fn span(&self) -> Option<Span> {
        self.origin.span()
    }
}

/// A value that outlives decisions, so it is on no runtime's heap. It has no cycles and is not deep.
pub(super) fn value_of_node(node: &Node) -> Value {
    match &node.content {
        Content::Scalar(data) => value_of_data(data),
        Content::List(items) => Value::List(Rc::new(RefCell::new(items.iter().map(value_of_node).collect()))),
        Content::Map(entries) => dict(&mut entries.iter().map(|(key, item)| (key_of(key), value_of_node(item)))),
    }
}

pub(super) fn value_of_data(data: &Data) -> Value {
    match data {
        Data::Null => Value::None,
        Data::Bool(flag) => Value::Bool(*flag),
        Data::Int(number) => Value::Int(*number),
        Data::Float(number) => Value::Float(*number),
        Data::Str(text) => Value::Str(text.clone()),
        Data::List(items) => Value::List(Rc::new(RefCell::new(items.iter().map(value_of_data).collect()))),
        Data::Map(entries) => {
            dict(&mut entries.iter().map(|(key, item)| (Key::text(key.clone()), value_of_data(item))))
        }
    }
}

fn dict(entries: &mut dyn Iterator<Item = (Key, Value)>) -> Value {
    Value::Dict(Rc::new(Dict { entries: RefCell::new(entries.collect()), ..Dict::default() }))
}

fn key_of(node: &Node) -> Key {
    match node.scalar() {
        None | Some(Data::Str(_)) => Key::text(node.key_text()),
        Some(scalar) => allot_lang::script::ops::key(&mut Default::default(), &value_of_data(scalar))
            .unwrap_or_else(|_| Key::text(node.key_text())),
    }
}

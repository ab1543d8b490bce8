//! The expressions of an outline.

use core::ops::Range;

use allot_base::prelude::*;
use rhai::{ASTFlags, Expr as Written, FnCallExpr, FnPtr, Position};

use super::reader::{Reader, Site};
use crate::script::python::ast::{Comparison, Constant, Expr, ExprKind, Identifier, Keyword, Piece};
use crate::script::python::{Node, as_expression};
use crate::script::rhai::{calls, library};
use crate::value::Operator;

/// Shorter string literals cost too little to meter.
const LONG_LITERAL: usize = 100;

/// The variables, attributes and methods that give a map.
const MAPS: &[&str] = &[
    "get_param_values",
    "params_from_strings",
    "params",
    "context",
    "destination_params",
    "resource_params",
    "extra_preferences",
];
/// A parameter may be a dataset, which is no map.
const DATASET_ATTRIBUTES: &[&str] = &["metadata", "dataset", "extension", "ext"];

impl Reader<'_> {
    pub(super) fn node(&mut self, kind: ExprKind, own: &[Option<Range<u32>>]) -> Expr {
        let mut node = Expr::new(kind, 0..0);
        node.range = self.extent(Node::Expression(&node), own);
        node
    }

    /// An expression whose value is copied out of it.
    pub(super) fn value(&mut self, written: &Written) -> Expr {
        let value = self.expression(written);
        match written {
            Written::Stmt(_) | Written::DynamicConstant(..) => {}
            _ if value.as_constant().is_some() && value.range.len() < LONG_LITERAL => {}
            _ => self.meter(&value),
        }
        value
    }

    fn meter(&mut self, value: &Expr) {
        let (mut start, answer) = match &value.kind {
            ExprKind::Call { function, .. } if !function.range.is_empty() => (&**function, function.dotted_name()),
            _ => (value, None),
        };
        let mut root = None;
        while let ExprKind::Attribute { value, .. } | ExprKind::Subscript { value, .. } = &start.kind {
            (start, root) = (value, value.as_name().map(|_| self.inner(&value.range)));
        }
        self.found.sites.push(Site { range: self.inner(&value.range), answer: answer.map(Str::from), root });
    }

    fn values(&mut self, written: &[Written]) -> Vec<Expr> {
        written.iter().map(|item| self.value(item)).collect()
    }

    /// An expression that may stand for a place, so that nothing may be put around it.
    pub(super) fn expression(&mut self, written: &Written) -> Expr {
        let token = self.token(written.position());
        let constant = match written {
            Written::BoolConstant(flag, _) => Constant::Bool(*flag),
            Written::IntegerConstant(number, _) => Constant::Int(*number),
            Written::FloatConstant(number, _) => Constant::Float(**number),
            Written::CharConstant(letter, _) => Constant::Str(letter.to_string().into()),
            Written::StringConstant(text, _) => Constant::Str(text.as_str().into()),
            Written::Unit(_) if token.as_ref().is_some_and(|token| self.text(token) == "(") => Constant::None,
            Written::Unit(_) => return Expr::new(ExprKind::Constant(Constant::None), 0..0),
            _ => return self.compound(written, token),
        };
        let mut last = token.clone();
        while let Some(sign) = last.as_ref().filter(|last| matches!(self.text(last), "-" | "+" | "(")) {
            last = Some(self.token_after(sign));
        }
        self.node(ExprKind::Constant(constant), &[token, last])
    }

    fn compound(&mut self, written: &Written, token: Option<Range<u32>>) -> Expr {
        let kind = match written {
            Written::Variable(variable, index, _) => {
                if variable.0.is_none() && index.is_none() {
                    self.note_free(&variable.1);
                }
                ExprKind::Name(variable.1.as_str().into())
            }
            Written::ThisPtr(_) => {
                self.found.given.insert("this".into(), ());
                ExprKind::Name("this".into())
            }
            Written::Array(items, _) => ExprKind::List(self.values(items)),
            Written::Map(map, _) => {
                let entries = map.0.iter().map(|(key, value)| {
                    let Identifier { text, range } = self.identifier(key.as_str(), key.pos);
                    (Some(Expr::new(ExprKind::Constant(Constant::Str(text)), range)), self.value(value))
                });
                ExprKind::Dict(entries.collect())
            }
            Written::InterpolatedString(parts, _) => {
                let pieces = parts.iter().map(|part| match part {
                    Written::StringConstant(text, _) => Piece::Text(text.as_str().into()),
                    _ => Piece::Field { value: self.value(part), conversion: None, spec: Vec::new() },
                });
                ExprKind::FString(pieces.collect())
            }
            Written::And(operands, _) => ExprKind::And(self.values(operands)),
            Written::Or(operands, _) | Written::Coalesce(operands, _) => ExprKind::Or(self.values(operands)),
            Written::FnCall(call, position) => return self.call(call, *position),
            Written::Dot(link, ..) | Written::Index(link, ..) => {
                let is_place = matches!(link.lhs, Written::Variable(..) | Written::ThisPtr(_));
                let start = if is_place { self.expression(&link.lhs) } else { self.value(&link.lhs) };
                self.receivers.push(start.as_name().unwrap_or_default().into());
                let whole = self.chain(start, written, &link.rhs);
                self.receivers.pop();
                return whole;
            }
            Written::DynamicConstant(constant, _) => self.closure(constant, 0),
            Written::Stmt(block) => match captures(block.statements()) {
                Some((closure, captured)) => {
                    for variable in captured {
                        let name = Str::from(self.expression(variable).as_name().unwrap_or_default());
                        self.found.reentered.extend(self.receivers.contains(&name).then_some(name));
                    }
                    self.closure(closure, captured.len())
                }
                None => {
                    let statements = self.block(block.statements());
                    let ends = [token, self.token(block.end_position())];
                    let parts: Vec<_> = statements.iter().map(|part| Some(part.range.clone())).chain(ends).collect();
                    let range = self.node(ExprKind::Tuple(Vec::new()), &parts).range;
                    return as_expression(statements, range);
                }
            },
            _ => ExprKind::Constant(Constant::Ellipsis),
        };
        self.node(kind, &[token])
    }

    fn note_free(&mut self, name: &str) {
        if library::is_given_variable(name) {
            self.found.given.insert(name.into(), ());
        }
        if !self.in_function {
            self.found.free.insert(name.into(), ());
        }
    }

    fn closure(&mut self, pointer: &rhai::Dynamic, captured: usize) -> ExprKind {
        let name = pointer.read_lock::<FnPtr>().map(|pointer| pointer.fn_name().to_owned());
        let Some(function) = self.ast.iter_fn_def().find(|function| Some(function.name.as_str()) == name.as_deref())
        else {
            return ExprKind::Constant(Constant::Ellipsis);
        };
        let (parameters, body) = self.function(function, captured);
        let ends = [self.token(function.body.start_position()), self.token(function.body.end_position())];
        let parts: Vec<_> = body.iter().map(|part| Some(part.range.clone())).chain(ends).collect();
        let range = self.node(ExprKind::Tuple(Vec::new()), &parts).range;
        ExprKind::Lambda { parameters, body: Box::new(as_expression(body, range)) }
    }

    /// Rhai nests `a.b[c].d` to the right. `rest` is what follows the `.` or `[` of `link`.
    fn chain(&mut self, start: Expr, link: &Written, rest: &Written) -> Expr {
        let is_dot = matches!(link, Written::Dot(..));
        let next = match rest {
            Written::Dot(next, ..) | Written::Index(next, ..)
                if is_dot || !link.options().contains(ASTFlags::BREAK) =>
            {
                Some(next)
            }
            _ => None,
        };
        // A call around part of a chain would stop a `?.` in that part from skipping the rest.
        if matches!(start.kind, ExprKind::Call { .. }) && !self.text(&start.range).contains('?') {
            self.meter(&start);
        }
        let value = Box::new(start);
        let longer = match next.map_or(rest, |next| &next.lhs) {
            Written::Property(property, position)
                if self.is_map(&value) && !DATASET_ATTRIBUTES.contains(&&*property.2) =>
            {
                let Identifier { text, range } = self.identifier(&property.2, *position);
                let index = Box::new(Expr::new(ExprKind::Constant(Constant::Str(text)), range));
                self.node(ExprKind::Subscript { value, index }, &[])
            }
            Written::Property(property, position) if is_dot => self.attribute(value, &property.2, *position),
            Written::MethodCall(call, position) if is_dot => {
                let (function, arguments) = (self.attribute(value, &call.name, *position), self.values(&call.args));
                self.invocation(function, arguments)
            }
            index => {
                let mut opening = self.token_after(&value.range);
                while self.text(&opening) == ")" {
                    opening = self.token_after(&opening);
                }
                let index = Box::new(self.value(index));
                self.node(ExprKind::Subscript { value, index }, &[Some(opening)])
            }
        };
        match next {
            Some(next) => self.chain(longer, rest, &next.rhs),
            None => longer,
        }
    }

    /// Whether this is known to be a map, or something in one, so that `.key` after it is Python's `["key"]`.
    pub(super) fn is_map(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Dict(_) => true,
            ExprKind::Name(name) => self.maps.get(name).copied().unwrap_or(MAPS.contains(&&**name)),
            ExprKind::Attribute { name, .. } => MAPS.contains(&&*name.text),
            ExprKind::Call { function: inner, .. } | ExprKind::Subscript { value: inner, .. } => self.is_map(inner),
            ExprKind::Or(options) => options.iter().any(|option| self.is_map(option)),
            _ => false,
        }
    }

    fn attribute(&mut self, value: Box<Expr>, name: &str, position: Position) -> Expr {
        let name = self.identifier(name, position);
        let own = [Some(name.range.clone())];
        self.node(ExprKind::Attribute { value, name }, &own)
    }

    fn invocation(&mut self, function: Expr, mut arguments: Vec<Expr>) -> Expr {
        let mut opening = self.token_after(&function.range);
        if self.text(&opening) == "!" {
            opening = self.token_after(&opening);
        }
        let helper = function.dotted_name().and_then(|name| name.strip_prefix("helpers.").map(String::from));
        let takes_map = helper.is_some_and(|helper| calls::takes_named_map(&helper, arguments.len()));
        let keywords = arguments.last().and_then(|last| match &last.kind {
            ExprKind::Call { function, arguments, .. } if function.as_name() == Some("named") => {
                keywords(arguments.first()?)
            }
            _ => keywords(last).filter(|_| takes_map),
        });
        arguments.pop_if(|_| keywords.is_some());
        let kind = ExprKind::Call { function: Box::new(function), arguments, keywords: keywords.unwrap_or_default() };
        self.node(kind, &[Some(opening)])
    }

    fn call(&mut self, call: &FnCallExpr, position: Position) -> Expr {
        let token = self.token(position);
        let written = token.as_ref().map_or("", |token| self.text(token)).to_owned();
        if written == call.name.as_str() && call.op_token.is_none() {
            if library::is_function(&written) {
                self.found.given.insert(written.as_str().into(), ());
            }
            // Rhai passes a first argument that is a variable by reference.
            let (first, others) = call
                .args
                .split_at(usize::from(matches!(call.args.first(), Some(Written::Variable(..) | Written::ThisPtr(_)))));
            let mut arguments: Vec<_> = first.iter().map(|variable| self.expression(variable)).collect();
            arguments.extend(self.values(others));
            let function = self.node(ExprKind::Name(written.into()), &[token]);
            return self.invocation(function, arguments);
        }
        let kind = match (call.name.as_str(), &call.args[..]) {
            ("contains", [container, item]) => self.comparison(item, Comparison::In, container),
            ("!", [Written::FnCall(inner, at)])
                if let (true, [container, item]) = (*at == position, &inner.args[..]) =>
            {
                self.comparison(item, Comparison::NotIn, container)
            }
            ("!", [operand]) => ExprKind::Not(Box::new(self.value(operand))),
            (symbol, [operand]) => ExprKind::Unary {
                symbol: if symbol == "-" { "-" } else { "+" },
                operand: Box::new(self.value(operand)),
            },
            ("==", [left, right @ Written::Unit(_)]) => self.comparison(left, Comparison::Is, right),
            ("!=", [left, right @ Written::Unit(_)]) => self.comparison(left, Comparison::IsNot, right),
            (symbol, [left, right]) if let Some(operator) = library::operator(symbol) => {
                self.operation(left, operator, right)
            }
            (symbol, bounds) => {
                let end = token.as_ref().map(|token| token.start..token.start + symbol.len() as u32);
                let function = Box::new(Expr::new(ExprKind::Name("range".into()), 0..0));
                let kind = ExprKind::Call { function, arguments: self.values(bounds), keywords: Vec::new() };
                return self.node(kind, &[end]);
            }
        };
        self.node(kind, &[token])
    }

    fn comparison(&mut self, left: &Written, comparison: Comparison, right: &Written) -> ExprKind {
        ExprKind::Compare { left: Box::new(self.value(left)), rest: vec![(comparison, self.value(right))] }
    }

    fn operation(&mut self, left: &Written, operator: Operator, right: &Written) -> ExprKind {
        if operator.holds_for(core::cmp::Ordering::Equal).is_some() {
            return self.comparison(left, Comparison::Operator(operator), right);
        }
        ExprKind::Binary { left: Box::new(self.value(left)), operator, right: Box::new(self.value(right)) }
    }
}

/// Rhai writes a closure that captures variables as a block that shares them and curries them in.
fn captures(block: &[rhai::Stmt]) -> Option<(&rhai::Dynamic, &[Written])> {
    let [rhai::Stmt::Share(_), rhai::Stmt::Expr(curried)] = block else { return None };
    let Written::FnCall(curry, _) = &**curried else { return None };
    let [Written::DynamicConstant(closure, _), captured @ ..] = &curry.args[..] else { return None };
    Some((closure, captured))
}

fn keywords(map: &Expr) -> Option<Vec<Keyword>> {
    let ExprKind::Dict(entries) = &map.kind else { return None };
    let keyword = |(key, value): &(Option<Expr>, Expr)| {
        let name = Identifier { text: key.as_ref()?.as_str()?.into(), range: key.as_ref()?.range.clone() };
        Some(Keyword { name: Some(name), value: value.clone() })
    };
    entries.iter().map(keyword).collect()
}

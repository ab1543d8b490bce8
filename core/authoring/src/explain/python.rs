//! The outline of a condition, from Python's syntax tree. Rhai is read into the same tree.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::{Constant, Expr, ExprKind, Stmt, StmtKind};
use allot_lang::script::{Code, Mode};

use super::outline::{Assignment, Guard, Outline, Shape, Term};

pub(super) fn outline(code: &Code) -> Outline {
    let block = code.language.parse(&code.text, Mode::Expression).unwrap_or_default();
    let mut reader = Reader::default();
    reader.block(&block);
    reader.outline.result = block.last().map(|last| match &last.kind {
        StmtKind::Expression(result) | StmtKind::Return(Some(result)) => term(result),
        _ => term(&allot_lang::script::python::as_expression(vec![last.clone()], last.range.clone())),
    });
    reader.outline
}

#[derive(Default)]
struct Reader {
    outline: Outline,
    guards: Vec<Guard>,
    function: Str,
}

impl Reader {
    fn block(&mut self, block: &[Stmt]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        let outer = self.guards.len();
        match &statement.kind {
            StmtKind::Assign { targets, value } => {
                targets.iter().for_each(|target| self.assign(target.as_name(), value))
            }
            StmtKind::Annotated { target, value: Some(value) } => self.assign(target.as_name(), value),
            StmtKind::Return(Some(value)) => self.assign(Some(&self.function.clone()), value),
            StmtKind::Expression(value) => self.assign(None, value),
            StmtKind::If { branches, otherwise } => {
                for (test, body) in branches {
                    let test = self.guarded(test, body);
                    self.guards.push(Guard::Test(test, false));
                }
                self.block(otherwise);
            }
            StmtKind::While { test, body, otherwise } | StmtKind::For { iterable: test, body, otherwise, .. } => {
                self.guarded(test, body);
                self.block(otherwise);
            }
            StmtKind::Try(attempt) => {
                self.block(&attempt.body);
                self.block(&attempt.otherwise);
                self.guards.push(Guard::Raised(attempt.body.iter().filter_map(evaluated_by).map(term).collect()));
                attempt.handlers.iter().for_each(|handler| self.block(&handler.body));
                self.guards.pop();
                self.block(&attempt.finally);
            }
            StmtKind::With { body, .. } => self.block(body),
            StmtKind::Function(function) => {
                let outer = core::mem::replace(&mut self.function, function.name.text.clone());
                self.block(&function.body);
                self.function = outer;
            }
            _ => {}
        }
        self.guards.truncate(outer);
    }

    fn guarded(&mut self, test: &Expr, body: &[Stmt]) -> Rc<Term> {
        self.assign(None, test);
        let test = Rc::new(term(test));
        self.guards.push(Guard::Test(test.clone(), true));
        self.block(body);
        self.guards.pop();
        test
    }

    /// Notes each `:=` inside `value` as well.
    fn assign(&mut self, name: Option<&str>, value: &Expr) {
        let mut note = |name: &str, value: &Expr| {
            self.outline.assignments.push(Assignment {
                name: name.into(),
                value: term(value),
                guards: self.guards.clone(),
            });
        };
        Node::Expression(value).walk(&mut |node| {
            if let Node::Expression(Expr { kind: ExprKind::Named { target, value }, .. }) = node {
                note(&target.text, value);
            }
            true
        });
        name.into_iter().for_each(|name| note(name, value));
    }
}

/// The expression that a statement always evaluates.
fn evaluated_by(statement: &Stmt) -> Option<&Expr> {
    match &statement.kind {
        StmtKind::Assign { value, .. } | StmtKind::Expression(value) | StmtKind::Return(Some(value)) => Some(value),
        StmtKind::If { branches, .. } => branches.first().map(|(test, _)| test),
        StmtKind::For { iterable, .. } => Some(iterable),
        _ => None,
    }
}

fn term(expression: &Expr) -> Term {
    let terms = |expressions: &[Expr]| expressions.iter().map(term).collect::<Vec<_>>();
    let shape = match &expression.kind {
        _ if let Some(data) = literal(expression) => Shape::Constant(Some(data)),
        ExprKind::Constant(_) => Shape::Constant(None),
        ExprKind::Name(name) => Shape::Name(name.clone()),
        ExprKind::Named { value, .. } => return term(value),
        ExprKind::Not(inner) => Shape::Not(Box::new(term(inner))),
        ExprKind::And(operands) => Shape::And(terms(operands)),
        ExprKind::Or(operands) => Shape::Or(terms(operands)),
        ExprKind::Compare { left, rest } => {
            let operands = [&**left].into_iter().chain(rest.iter().map(|(_, operand)| operand));
            Shape::Compare(operands.map(term).collect(), rest.iter().map(|(how, _)| how.symbol()).collect())
        }
        ExprKind::Conditional { test, then, otherwise } => {
            Shape::Conditional(Box::new([test, then, otherwise].map(|it| term(it))))
        }
        ExprKind::Subscript { value, index } => Shape::Lookup(Box::new([term(value), term(index)])),
        ExprKind::Call { function, arguments, keywords } => {
            let mut given = terms(arguments);
            given.extend(keywords.iter().map(|keyword| term(&keyword.value)));
            match (&function.kind, arguments.first()) {
                (ExprKind::Attribute { value, name }, Some(key)) if name.text == "get" => {
                    Shape::Lookup(Box::new([term(value), term(key)]))
                }
                (ExprKind::Attribute { value, name }, _) => {
                    Shape::Call(name.text.clone(), Some(Box::new(term(value))), given)
                }
                _ => Shape::Call(function.as_name().unwrap_or_default().into(), None, given),
            }
        }
        ExprKind::Comprehension(each) if let Some(first) = each.clauses.first() => {
            let filters = each.clauses.iter().flat_map(|clause| terms(&clause.conditions)).collect();
            Shape::Each(Box::new(term(&first.iterable)), filters, Box::new(term(&each.element)))
        }
        _ => {
            let mut parts = Vec::new();
            Node::Expression(expression).for_each_child(&mut |child| {
                if let Node::Expression(part) = child {
                    parts.push(term(part));
                }
            });
            Shape::Other(parts)
        }
    };
    Term { range: expression.range.clone(), shape }
}

fn literal(expression: &Expr) -> Option<Data> {
    Some(match &expression.kind {
        ExprKind::Constant(Constant::None) => Data::Null,
        ExprKind::Constant(Constant::Bool(flag)) => Data::Bool(*flag),
        ExprKind::Constant(Constant::Int(number)) => Data::Int(*number),
        ExprKind::Constant(Constant::Float(number)) => Data::Float(*number),
        ExprKind::Constant(Constant::Str(text)) => Data::Str(text.clone()),
        ExprKind::List(items) | ExprKind::Tuple(items) | ExprKind::Set(items) => {
            Data::List(items.iter().map(literal).collect::<Option<_>>()?)
        }
        ExprKind::Dict(entries) => {
            let entries = entries.iter().map(|(key, value)| Some((key.as_ref()?.as_str()?.into(), literal(value)?)));
            Data::Map(entries.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

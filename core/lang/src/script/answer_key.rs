//! Which key of a job's `answers` can take the place of one use of the live host.
//!
//! Plain data cannot stand for a connection or a query builder. Where code treats what the host gives as such an
//! object, the key to answer is further out: the variable or function that receives the data in the end.

use core::ops::Range;

use allot_base::prelude::*;

use super::python::Node;
use super::python::ast::{Expr, ExprKind, Stmt, StmtKind};

/// How many functions deep a result is followed.
const MOST_CALLS: usize = 6;
/// The methods that code calls on data, and seldom on a database's or a server's objects.
const DATA_METHODS: [&str; 13] = [
    "endswith",
    "get",
    "intersection",
    "items",
    "keys",
    "lower",
    "replace",
    "split",
    "splitlines",
    "startswith",
    "strip",
    "upper",
    "values",
];

#[derive(Clone, Debug)]
pub struct AnswerKey {
    /// `None` where only an object would do.
    pub for_data: Option<Str>,
    /// Whether the use is in an `except` clause, and so only follows from an earlier failure.
    pub is_in_handler: bool,
}

/// `written` is the dotted name that stands at `used`.
pub(super) fn find(block: &[Stmt], used: &Range<u32>, written: &Str) -> AnswerKey {
    let mut path = path_to(block, used);
    let is_in_handler = path.iter().any(|node| {
        matches!(node, Node::Statement(Stmt { kind: StmtKind::Try(attempt), .. })
        if attempt.handlers.iter().any(|handler| {
            let end = handler.body.last().map_or(0, |last| last.range.end);
            (handler.range.start..end).contains(&used.start)
        }))
    });
    if let [.., Node::Expression(parent), Node::Expression(name)] = path[..]
        && matches!(&parent.kind, ExprKind::Call { function, .. } if core::ptr::eq(&**function, name))
    {
        path.pop();
    }
    let for_data = if is_object(block, &path, 0) { receiver(block, &path, 0) } else { Some(written.clone()) };
    AnswerKey { for_data, is_in_handler }
}

/// The statements and expressions that hold these bytes, outermost first.
fn path_to<'a>(block: &'a [Stmt], bytes: &Range<u32>) -> Vec<Node<'a>> {
    let mut path = Vec::new();
    Node::walk_all(block, &mut |node| {
        let (Node::Statement(Stmt { range, .. }) | Node::Expression(Expr { range, .. })) = node else { return false };
        let holds = range.start <= bytes.start && bytes.end <= range.end;
        path.extend(holds.then_some(node));
        holds
    });
    path
}

/// The paths to the expressions for which `is_wanted` holds.
fn paths_where<'a>(block: &'a [Stmt], is_wanted: &dyn Fn(&Expr) -> bool) -> Vec<Vec<Node<'a>>> {
    const MOST_USES: usize = 8;
    let mut paths = Vec::new();
    Node::walk_all(block, &mut |node| {
        if let Node::Expression(expression) = node
            && is_wanted(expression)
        {
            paths.push(path_to(block, &expression.range));
        }
        paths.len() < MOST_USES
    });
    paths
}

fn calls_of<'a>(block: &'a [Stmt], name: &str) -> Vec<Vec<Node<'a>>> {
    paths_where(
        block,
        &|expression| matches!(&expression.kind, ExprKind::Call { function, .. } if function.as_name().is_some_and(|it| it == name)),
    )
}

fn enclosing_function<'a>(path: &[Node<'a>]) -> Option<&'a Str> {
    path.iter().rev().find_map(|node| match node {
        Node::Statement(Stmt { kind: StmtKind::Function(function), .. }) => Some(&function.name.text),
        _ => None,
    })
}

/// The variable of a plain assignment.
fn assigned(node: Node<'_>) -> Option<&Str> {
    let Node::Statement(Stmt { kind: StmtKind::Assign { targets, .. }, .. }) = node else { return None };
    if let [Expr { kind: ExprKind::Name(name), .. }] = &targets[..] { Some(name) } else { None }
}

/// Whether the code does something with the value at the end of `path` that data does not allow.
fn is_object(block: &[Stmt], path: &[Node], depth: usize) -> bool {
    let [.., parent, Node::Expression(value)] = *path else { return false };
    match parent {
        Node::Expression(Expr { kind: ExprKind::Attribute { name, .. }, .. }) => !DATA_METHODS.contains(&&*name.text),
        Node::Expression(Expr { kind: ExprKind::Call { function, .. }, .. }) => core::ptr::eq(&**function, value),
        Node::Statement(Stmt { kind: StmtKind::With { .. }, .. }) => true,
        // The search branches at each step, so it is kept short.
        _ if depth >= 2 => false,
        Node::Statement(Stmt { kind: StmtKind::Return(_), .. }) => enclosing_function(path)
            .is_some_and(|name| calls_of(block, name).iter().any(|call| is_object(block, call, depth + 1))),
        _ => assigned(parent).is_some_and(|name| holds_object(block, name, depth)),
    }
}

fn holds_object(block: &[Stmt], variable: &str, depth: usize) -> bool {
    let uses = paths_where(block, &|expression| expression.as_name().is_some_and(|name| name == variable));
    uses.iter().any(|path| is_object(block, path, depth + 1))
}

/// The nearest variable or function that the expression at the end of `path` is a part of, and that holds data.
fn receiver(block: &[Stmt], path: &[Node], depth: usize) -> Option<Str> {
    let statement = path.iter().rfind(|node| matches!(node, Node::Statement(_)))?;
    if let Some(variable) = assigned(*statement).filter(|name| !holds_object(block, name, 0)) {
        return Some(variable.clone());
    }
    let function = enclosing_function(path).filter(|_| depth < MOST_CALLS)?;
    let calls = calls_of(block, function);
    match &calls[..] {
        [] => None,
        [call, ..] if calls.iter().any(|call| is_object(block, call, 0)) => receiver(block, call, depth + 1),
        [only] => Some(only.iter().nth_back(1).and_then(|parent| assigned(*parent)).unwrap_or(function).clone()),
        _ => Some(function.clone()),
    }
}

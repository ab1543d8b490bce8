//! Small questions about syntax trees that several checks ask.

use allot_base::prelude::*;
use allot_lang::script::python::ast::{Expr, ExprKind, Keyword, Piece, Stmt, StmtKind};
use allot_lang::script::python::{self, Node};
use allot_lang::script::{Code, Language, rhai};

/// Empty if the code does not parse.
pub(super) fn parse(code: &Code) -> Vec<Stmt> {
    match code.language {
        Language::Python => python::parse(&code.text, code.mode).unwrap_or_default(),
        Language::Rhai => rhai::parse(&code.text, code.mode).unwrap_or_default(),
    }
}

pub(super) fn result(tree: &[Stmt]) -> Option<&Expr> {
    if let StmtKind::Expression(last) = &tree.last()?.kind { Some(last) } else { None }
}

pub(super) fn nodes(tree: &[Stmt]) -> Vec<Node<'_>> {
    let mut found = Vec::new();
    Node::walk_all(tree, &mut |node| {
        found.push(node);
        true
    });
    found
}

/// Every expression that is read, outer ones first.
pub(super) fn expressions(tree: &[Stmt]) -> Vec<&Expr> {
    nodes(tree)
        .into_iter()
        .filter_map(|node| if let Node::Expression(found) = node { Some(found) } else { None })
        .collect()
}

/// Whether the expression is the name or chain of attributes `path`.
pub(super) fn is_path(expression: &Expr, path: &str) -> bool {
    match (&expression.kind, path.rsplit_once('.')) {
        (ExprKind::Name(name), None) => name == path,
        (ExprKind::Attribute { value, name }, Some((before, last))) => name.text == last && is_path(value, before),
        _ => false,
    }
}

/// `name`, if the expression is `entity.name` or `self.name`.
pub(super) fn entity_attribute(expression: &Expr) -> Option<&str> {
    let ExprKind::Attribute { value, name } = &expression.kind else { return None };
    matches!(value.as_name(), Some("entity" | "self")).then_some(&name.text)
}

pub(super) struct Call<'a> {
    pub function: &'a Expr,
    /// The last part of the function's name.
    pub name: &'a str,
    /// What stands before the dot.
    pub receiver: Option<&'a Expr>,
    pub arguments: &'a [Expr],
    pub keywords: &'a [Keyword],
}

impl<'a> Call<'a> {
    pub fn of(expression: &'a Expr) -> Option<Self> {
        let ExprKind::Call { function, arguments, keywords } = &expression.kind else { return None };
        let (name, receiver) = match &function.kind {
            ExprKind::Name(name) => (name, None),
            ExprKind::Attribute { value, name } => (&name.text, Some(&**value)),
            _ => return None,
        };
        Some(Self { function, name, receiver, arguments, keywords })
    }

    /// A call of `helpers.name`.
    pub fn of_helper(expression: &'a Expr, name: &str) -> Option<Self> {
        Self::of(expression).filter(|call| call.name == name && call.is_on("helpers"))
    }

    pub fn is_on(&self, path: &str) -> bool {
        self.receiver.is_some_and(|receiver| is_path(receiver, path))
    }

    pub fn argument(&self, position: usize, name: &str) -> Option<&'a Expr> {
        let named = self.keywords.iter().find(|keyword| keyword.name.as_ref().is_some_and(|it| it.text == name));
        self.arguments.get(position).or(named.map(|keyword| &keyword.value))
    }
}

/// The container and the key of `container['key']` or `container.get('key')`.
pub(super) fn lookup(expression: &Expr) -> Option<(&Expr, &str)> {
    if let ExprKind::Subscript { value, index } = &expression.kind {
        return Some((value, index.as_str()?));
    }
    let call = Call::of(expression).filter(|call| call.name == "get")?;
    Some((call.receiver?, call.arguments.first()?.as_str()?))
}

/// One `{field}` of a template, with the text on each side of it.
pub(super) struct Slot<'a> {
    pub before: &'a str,
    pub value: &'a Expr,
    pub has_spec: bool,
    pub after: &'a str,
}

pub(super) fn slots(expression: &Expr) -> Vec<Slot<'_>> {
    let ExprKind::FString(pieces) = &expression.kind else { return Vec::new() };
    let text = |index: usize| if let Some(Piece::Text(text)) = pieces.get(index) { text.as_str() } else { "" };
    let slots = pieces.iter().enumerate().filter_map(|(index, piece)| {
        let Piece::Field { value, spec, .. } = piece else { return None };
        Some(Slot { before: text(index.wrapping_sub(1)), value, has_spec: !spec.is_empty(), after: text(index + 1) })
    });
    slots.collect()
}

/// The first line of some code, cut to a length that fits in a message.
pub(super) fn brief(text: &str) -> String {
    const LONGEST: usize = 60;
    let line = text.trim().lines().next().unwrap_or_default();
    let kept = &line[..line.floor_char_boundary(LONGEST)];
    if kept.len() < text.trim().len() { format!("{kept}...") } else { kept.into() }
}

/// For a call of `job_args_match` with a literal: each path of keys, and what stands at its end.
pub(super) fn wanted(call: &Expr) -> Vec<(Vec<&str>, &Expr)> {
    let argument = Call::of_helper(call, "job_args_match").and_then(|call| call.argument(2, "args"));
    let Some(Expr { kind: ExprKind::Dict(entries), .. }) = argument else { return Vec::new() };
    let paths = entries.iter().filter_map(|(key, value)| {
        let (mut path, mut value) = (vec![key.as_ref()?.as_str()?], value);
        while let ExprKind::Dict(inner) = &value.kind
            && let [(key, next)] = &inner[..]
        {
            path.push(key.as_ref()?.as_str()?);
            value = next;
        }
        Some((path, value))
    });
    paths.collect()
}

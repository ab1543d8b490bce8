//! Which names a block takes from outside itself.

use core::ops::Range;

use allot_base::prelude::*;
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::{Expr, ExprKind, Parameter, Stmt, StmtKind};

pub(super) struct Read {
    pub name: Str,
    pub range: Range<u32>,
    pub own: Assigned,
}

/// Whether the block sets the name itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Assigned {
    No,
    Later,
    /// Earlier, but only in some branches of an `if`.
    Sometimes,
}

type Names<'a> = OrderedMap<&'a str, ()>;

pub(super) fn of(tree: &[Stmt]) -> Vec<Read> {
    let mut walker = Walker { anywhere: bindings(tree), ..Walker::default() };
    let mut imports_all = false;
    Node::walk_all(tree, &mut |node| {
        match node {
            Node::Statement(Stmt { kind: StmtKind::Global(names), .. }) => {
                walker.set.extend(names.iter().map(|name| (name.text.as_str(), true)));
            }
            Node::Statement(Stmt { kind: StmtKind::ImportFrom { names, .. }, .. }) => imports_all |= names.is_empty(),
            _ => {}
        }
        matches!(node, Node::Statement(_))
    });
    walker.block(tree);
    if imports_all { Vec::new() } else { walker.reads }
}

/// The names that statements set in their own scope.
pub(super) fn bindings(block: &[Stmt]) -> Names<'_> {
    let mut names = Names::default();
    block.iter().for_each(|statement| add_bindings(Node::Statement(statement), &mut names));
    names
}

fn add_bindings<'a>(node: Node<'a>, names: &mut Names<'a>) {
    node.walk_scope(&mut |node| {
        if let Node::Binding(name, _) = node {
            names.insert(name, ());
        }
    });
}

#[derive(Default)]
struct Walker<'a> {
    anywhere: Names<'a>,
    /// The block's variables so far, and whether each is set on every path.
    set: OrderedMap<&'a str, bool>,
    /// The functions and comprehensions around this point.
    scopes: Vec<Names<'a>>,
    functions: usize,
    /// How many conditions around this point may keep it from running.
    conditions: usize,
    reads: Vec<Read>,
}

impl<'a> Walker<'a> {
    fn block(&mut self, block: &'a [Stmt]) {
        block.iter().for_each(|statement| self.visit(Node::Statement(statement)));
    }

    fn children(&mut self, node: Node<'a>) {
        node.for_each_child(&mut |child| self.visit(child));
    }

    fn visit(&mut self, node: Node<'a>) {
        match node {
            Node::Binding(name, _) if self.functions == 0 && !self.is_inner(name) => drop(self.set.insert(name, true)),
            Node::Statement(statement) => self.statement(statement),
            Node::Expression(expression) => self.expression(expression),
            _ => self.children(node),
        }
    }

    fn is_inner(&self, name: &str) -> bool {
        self.scopes.iter().any(|scope| scope.contains_key(name))
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match &statement.kind {
            StmtKind::Function(function) => {
                function.decorators.iter().for_each(|decorator| self.expression(decorator));
                self.visit(Node::Binding(&function.name.text, &function.name.range));
                self.function(&function.parameters, bindings(&function.body), &mut |walker| {
                    walker.block(&function.body)
                });
            }
            StmtKind::If { branches, otherwise } if self.functions == 0 => self.branches(branches, otherwise),
            StmtKind::For { body, .. } | StmtKind::While { body, .. } if self.functions == 0 => {
                // An earlier round may have set them.
                for name in bindings(body).into_keys() {
                    self.set.entry(name).or_insert(false);
                }
                self.conditionally(Node::Statement(statement));
            }
            StmtKind::Try(_) | StmtKind::Match { .. } => self.conditionally(Node::Statement(statement)),
            _ => self.children(Node::Statement(statement)),
        }
    }

    fn conditionally(&mut self, node: Node<'a>) {
        self.conditions += 1;
        self.children(node);
        self.conditions -= 1;
    }

    fn branches(&mut self, branches: &'a [(Expr, Vec<Stmt>)], otherwise: &'a [Stmt]) {
        let (mut counts, mut paths) = (OrderedMap::<&str, usize>::default(), 0);
        let tested = branches.iter().map(|(test, body)| (Some(test), body.as_slice()));
        for (index, (test, body)) in tested.chain([(None, otherwise)]).enumerate() {
            self.conditions += usize::from(index > 0);
            test.into_iter().for_each(|test| self.expression(test));
            self.conditions += usize::from(index == 0);
            let unset: Vec<&str> =
                bindings(body).into_keys().filter(|name| self.set.get(name) != Some(&true)).collect();
            self.block(body);
            self.conditions -= 1;
            let goes_on = !matches!(body.last().map(|last| &last.kind), Some(StmtKind::Raise { .. }));
            paths += usize::from(goes_on);
            for name in unset {
                *counts.entry(name).or_default() += usize::from(self.set.insert(name, false) == Some(true) && goes_on);
            }
        }
        self.set.extend(counts.into_iter().map(|(name, count)| (name, count == paths)));
    }

    fn function(&mut self, parameters: &'a [Parameter], mut own: Names<'a>, body: &mut dyn FnMut(&mut Self)) {
        parameters
            .iter()
            .filter_map(|parameter| parameter.default.as_ref())
            .for_each(|default| self.expression(default));
        own.extend(parameters.iter().map(|parameter| (parameter.name.text.as_str(), ())));
        self.scopes.push(own);
        self.functions += 1;
        body(self);
        self.functions -= 1;
        self.scopes.pop();
    }

    fn expression(&mut self, expression: &'a Expr) {
        let node = Node::Expression(expression);
        match &expression.kind {
            ExprKind::Name(name) if !self.is_inner(name) => {
                let own = match (self.set.get(name.as_str()), self.anywhere.contains_key(name.as_str())) {
                    (Some(false), _) if self.conditions + self.functions == 0 => Assigned::Sometimes,
                    (Some(_), _) => return,
                    (None, true) if self.functions > 0 => return,
                    (None, true) => Assigned::Later,
                    (None, false) => Assigned::No,
                };
                self.reads.push(Read { name: name.clone(), range: expression.range.clone(), own });
            }
            ExprKind::Lambda { parameters, body } => {
                let mut own = Names::default();
                add_bindings(Node::Expression(body), &mut own);
                self.function(parameters, own, &mut |walker| walker.expression(body));
            }
            ExprKind::Comprehension(_) => {
                self.scopes.push(Names::default());
                node.for_each_child(&mut |child| match (child, self.scopes.last_mut()) {
                    (Node::Binding(name, _), Some(scope)) => drop(scope.insert(name, ())),
                    _ => self.visit(child),
                });
                self.scopes.pop();
            }
            ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Conditional { .. } => self.conditionally(node),
            _ => self.children(node),
        }
    }
}

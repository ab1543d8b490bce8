//! Visiting a syntax tree, in the order in which its parts run.

use core::ops::Range;

use allot_base::prelude::*;

use super::ast::{Constant, Expr, ExprKind, Identifier, Parameter, Pattern, PatternKind, Piece, Stmt, StmtKind};

#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Statement(&'a Stmt),
    /// An expression whose value is read.
    Expression(&'a Expr),
    /// A variable that is set or deleted here, by any construct. Parameters and loop variables count.
    Binding(&'a str, &'a Range<u32>),
    /// An attribute or item that is set or deleted.
    Target(&'a Expr),
}

type Visit<'v, 'a> = &'v mut dyn FnMut(Node<'a>);

impl<'a> Node<'a> {
    /// Visits this node and, wherever `enter` answers true, the nodes inside it.
    pub fn walk(self, enter: &mut dyn FnMut(Node<'a>) -> bool) {
        if enter(self) {
            self.for_each_child(&mut |child| child.walk(enter));
        }
    }

    /// [`Node::walk`] for each statement of a block.
    pub fn walk_all(block: &'a [Stmt], enter: &mut dyn FnMut(Node<'a>) -> bool) {
        block.iter().for_each(|statement| Node::Statement(statement).walk(enter));
    }

    /// Visits this node and those inside it, but not the bodies of functions nor the variables of comprehensions.
    pub fn walk_scope(self, visit: Visit<'_, 'a>) {
        let defaults =
            |parameters: &'a [Parameter]| parameters.iter().filter_map(|parameter| parameter.default.as_ref());
        visit(self);
        match self {
            Self::Statement(Stmt { kind: StmtKind::Function(function), .. }) => {
                let parts = function.decorators.iter().chain(defaults(&function.parameters));
                parts.for_each(|part| Self::Expression(part).walk_scope(visit));
                bind(&function.name, visit);
            }
            Self::Expression(Expr { kind: ExprKind::Lambda { parameters, .. }, .. }) => {
                defaults(parameters).for_each(|part| Self::Expression(part).walk_scope(visit));
            }
            Self::Expression(Expr { kind: ExprKind::Comprehension(_), .. }) => self.for_each_child(&mut |child| {
                if !matches!(child, Self::Binding(..)) {
                    child.walk_scope(visit);
                }
            }),
            _ => self.for_each_child(&mut |child| child.walk_scope(visit)),
        }
    }

    pub fn for_each_child(self, visit: Visit<'_, 'a>) {
        match self {
            Self::Statement(statement) => statement_parts(statement, visit),
            Self::Expression(expression) | Self::Target(expression) => expression_parts(expression, visit),
            Self::Binding(..) => {}
        }
    }

    /// The bindings and targets of one assignment target, which may be a tuple of them.
    pub fn for_each_target(target: &'a Expr, visit: Visit<'_, 'a>) {
        match &target.kind {
            ExprKind::Name(name) => visit(Node::Binding(name, &target.range)),
            ExprKind::Tuple(items) | ExprKind::List(items) => {
                items.iter().for_each(|item| Self::for_each_target(item, visit));
            }
            ExprKind::Starred(inner) => Self::for_each_target(inner, visit),
            _ => visit(Node::Target(target)),
        }
    }

    /// The expressions and bindings of a `case` pattern.
    pub fn for_each_in_pattern(pattern: &'a Pattern, visit: Visit<'_, 'a>) {
        match &pattern.kind {
            PatternKind::Value(value) => read(value, visit),
            PatternKind::Capture { pattern, name } => {
                pattern.iter().for_each(|inner| Self::for_each_in_pattern(inner, visit));
                name.iter().for_each(|name| bind(name, visit));
            }
            PatternKind::Or(items) | PatternKind::Sequence(items) => {
                items.iter().for_each(|item| Self::for_each_in_pattern(item, visit));
            }
            PatternKind::Star(name) => name.iter().for_each(|name| bind(name, visit)),
            PatternKind::Mapping { entries, rest } => {
                for (key, inner) in entries {
                    read(key, visit);
                    Self::for_each_in_pattern(inner, visit);
                }
                rest.iter().for_each(|name| bind(name, visit));
            }
            PatternKind::Class { class, positional, keywords } => {
                read(class, visit);
                let inner = positional.iter().chain(keywords.iter().map(|(_, inner)| inner));
                inner.for_each(|inner| Self::for_each_in_pattern(inner, visit));
            }
        }
    }

    pub fn range(self) -> Range<u32> {
        match self {
            Self::Statement(Stmt { range, .. })
            | Self::Expression(Expr { range, .. })
            | Self::Target(Expr { range, .. })
            | Self::Binding(_, range) => range.clone(),
        }
    }
}

fn read<'a>(expression: &'a Expr, visit: Visit<'_, 'a>) {
    visit(Node::Expression(expression));
}

fn read_if<'a>(expression: Option<&'a Expr>, visit: Visit<'_, 'a>) {
    if let Some(expression) = expression {
        read(expression, visit);
    }
}

fn read_all<'a>(expressions: &'a [Expr], visit: Visit<'_, 'a>) {
    expressions.iter().for_each(|expression| read(expression, visit));
}

fn bind<'a>(name: &'a Identifier, visit: Visit<'_, 'a>) {
    visit(Node::Binding(&name.text, &name.range));
}

fn block<'a>(statements: &'a [Stmt], visit: Visit<'_, 'a>) {
    statements.iter().for_each(|statement| visit(Node::Statement(statement)));
}

fn signature<'a>(parameters: &'a [Parameter], visit: Visit<'_, 'a>) {
    parameters.iter().for_each(|parameter| read_if(parameter.default.as_ref(), visit));
    parameters.iter().for_each(|parameter| bind(&parameter.name, visit));
}

fn fields<'a>(pieces: &'a [Piece], visit: Visit<'_, 'a>) {
    for piece in pieces {
        if let Piece::Field { value, spec, .. } = piece {
            read(value, visit);
            fields(spec, visit);
        }
    }
}

fn statement_parts<'a>(statement: &'a Stmt, visit: Visit<'_, 'a>) {
    match &statement.kind {
        StmtKind::Expression(value) => read(value, visit),
        StmtKind::Assign { targets, value } => {
            read(value, visit);
            targets.iter().for_each(|target| Node::for_each_target(target, visit));
        }
        StmtKind::Update { target, value, .. } => {
            read_if(target.as_name().map(|_| &**target), visit);
            read(value, visit);
            Node::for_each_target(target, visit);
        }
        StmtKind::Annotated { target, value } => {
            read_if(value.as_ref(), visit);
            Node::for_each_target(target, visit);
        }
        StmtKind::Delete(targets) => targets.iter().for_each(|target| Node::for_each_target(target, visit)),
        StmtKind::If { branches, otherwise } => {
            for (test, body) in branches {
                read(test, visit);
                block(body, visit);
            }
            block(otherwise, visit);
        }
        StmtKind::While { test, body, otherwise } => {
            read(test, visit);
            block(body, visit);
            block(otherwise, visit);
        }
        StmtKind::For { target, iterable, body, otherwise } => {
            read(iterable, visit);
            Node::for_each_target(target, visit);
            block(body, visit);
            block(otherwise, visit);
        }
        StmtKind::Try(attempt) => {
            block(&attempt.body, visit);
            for handler in &attempt.handlers {
                read_if(handler.class.as_ref(), visit);
                handler.name.iter().for_each(|name| bind(name, visit));
                block(&handler.body, visit);
            }
            block(&attempt.otherwise, visit);
            block(&attempt.finally, visit);
        }
        StmtKind::With { items, body } => {
            for (manager, target) in items {
                read(manager, visit);
                target.iter().for_each(|target| Node::for_each_target(target, visit));
            }
            block(body, visit);
        }
        StmtKind::Match { subject, cases } => {
            read(subject, visit);
            for case in cases {
                Node::for_each_in_pattern(&case.pattern, visit);
                read_if(case.guard.as_ref(), visit);
                block(&case.body, visit);
            }
        }
        StmtKind::Function(function) => {
            read_all(&function.decorators, visit);
            bind(&function.name, visit);
            signature(&function.parameters, visit);
            block(&function.body, visit);
        }
        StmtKind::Return(value) => read_if(value.as_ref(), visit),
        StmtKind::Raise { exception, cause } => {
            read_if(exception.as_ref(), visit);
            read_if(cause.as_deref(), visit);
        }
        StmtKind::Assert { test, message } => {
            read(test, visit);
            read_if(message.as_deref(), visit);
        }
        StmtKind::Import(names) | StmtKind::ImportFrom { names, .. } => {
            for alias in names {
                visit(Node::Binding(alias.variable(), &alias.rename.as_ref().unwrap_or(&alias.name).range));
            }
        }
        StmtKind::Global(_) | StmtKind::Nonlocal(_) | StmtKind::Pass | StmtKind::Break | StmtKind::Continue => {}
    }
}

fn expression_parts<'a>(expression: &'a Expr, visit: Visit<'_, 'a>) {
    match &expression.kind {
        ExprKind::Constant(_) | ExprKind::Name(_) => {}
        ExprKind::FString(pieces) => fields(pieces, visit),
        ExprKind::List(items)
        | ExprKind::Tuple(items)
        | ExprKind::Set(items)
        | ExprKind::And(items)
        | ExprKind::Or(items) => read_all(items, visit),
        ExprKind::Dict(entries) => {
            for (key, value) in entries {
                read_if(key.as_ref(), visit);
                read(value, visit);
            }
        }
        ExprKind::Comprehension(comprehension) => {
            for clause in &comprehension.clauses {
                read(&clause.iterable, visit);
                Node::for_each_target(&clause.target, visit);
                read_all(&clause.conditions, visit);
            }
            read(&comprehension.element, visit);
            read_if(comprehension.value.as_ref(), visit);
        }
        ExprKind::Attribute { value, .. }
        | ExprKind::Not(value)
        | ExprKind::Unary { operand: value, .. }
        | ExprKind::Starred(value)
        | ExprKind::YieldFrom(value) => read(value, visit),
        ExprKind::Subscript { value: left, index: right } | ExprKind::Binary { left, right, .. } => {
            read(left, visit);
            read(right, visit);
        }
        ExprKind::Slice { lower, upper, step } => {
            [lower, upper, step].into_iter().for_each(|bound| read_if(bound.as_deref(), visit));
        }
        ExprKind::Call { function, arguments, keywords } => {
            read(function, visit);
            read_all(arguments, visit);
            keywords.iter().for_each(|keyword| read(&keyword.value, visit));
        }
        ExprKind::Compare { left, rest } => {
            read(left, visit);
            rest.iter().for_each(|(_, right)| read(right, visit));
        }
        ExprKind::Conditional { test, then, otherwise } => {
            [test, then, otherwise].into_iter().for_each(|part| read(part, visit));
        }
        ExprKind::Lambda { parameters, body } => {
            signature(parameters, visit);
            read(body, visit);
        }
        ExprKind::Named { target, value } => {
            read(value, visit);
            bind(target, visit);
        }
        ExprKind::Yield(value) => read_if(value.as_deref(), visit),
    }
}

/// A block that is used for its value. What Python has no expression for becomes the last item of a tuple of the
/// block's parts, so that every name that is set or read is still there to be found.
pub fn as_expression(mut block: Vec<Stmt>, range: Range<u32>) -> Expr {
    let at = |kind| Expr::new(kind, range.clone());
    match block.pop() {
        None => return at(ExprKind::Constant(Constant::None)),
        Some(Stmt { kind: StmtKind::Expression(only), .. }) if block.is_empty() => return only,
        Some(Stmt { kind: StmtKind::If { mut branches, otherwise }, range })
            if block.is_empty() && branches.len() == 1 =>
        {
            let (test, then) = branches.remove(0);
            let [then, otherwise] = [then, otherwise].map(|block| Box::new(as_expression(block, range.clone())));
            return Expr::new(ExprKind::Conditional { test: Box::new(test), then, otherwise }, range);
        }
        Some(last) => block.push(last),
    }
    let mut parts = Vec::new();
    Node::walk_all(&block, &mut |node| {
        match node {
            Node::Expression(part) | Node::Target(part) => parts.push(part.clone()),
            Node::Binding(name, range) => {
                let value = parts.pop().unwrap_or_else(|| at(ExprKind::Tuple(Vec::new())));
                let target = Identifier { text: name.into(), range: range.clone() };
                parts.push(at(ExprKind::Named { target, value: Box::new(value) }));
            }
            Node::Statement(_) => return true,
        }
        false
    });
    let [value, index] = [ExprKind::Tuple(parts), ExprKind::Constant(Constant::Int(-1))].map(at).map(Box::new);
    at(ExprKind::Subscript { value, index })
}

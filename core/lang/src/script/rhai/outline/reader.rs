//! What is known of a script's expressions and variables, and the reader that collects it from its statements.

use core::ops::Range;

use allot_base::prelude::*;
use rhai::{AST, ASTFlags, ASTNode, Position};

use crate::script::python::Node;
use crate::script::python::ast::{
    Alias, Constant, Expr, ExprKind, Function, Handler, Identifier, Parameter, ParameterKind, Stmt, StmtKind, Try,
};
use crate::script::rhai::library;
use crate::script::rhai::scan::Tokens;

/// The statements' ranges are in the whole text; all others are in this piece of code.
#[derive(Default)]
pub struct Outline {
    pub statements: Vec<Stmt>,
    pub sites: Vec<Site>,
    /// Every expression and statement, for placing errors.
    pub nodes: Vec<Range<u32>>,
    /// Each `catch`: where its block opens, and its variable or else where one would stand.
    pub catches: Vec<(u32, Result<Str, u32>)>,
    /// The variables that the code uses outside its functions without declaring them.
    pub free: OrderedMap<Str, ()>,
    /// The variables that a closure uses while it is passed to one of their methods.
    pub reentered: Vec<Str>,
    /// The modules and functions that it uses and that only Rhai code has without an import.
    pub(super) given: OrderedMap<Str, ()>,
}

/// An expression whose value is a copy, so that a call around it changes nothing.
pub struct Site {
    pub range: Range<u32>,
    /// The key of `answers` that stands for it.
    pub answer: Option<Str>,
    /// The variable at the start of its chain, which must stay bare so that methods can change it.
    pub root: Option<Range<u32>>,
}

impl Outline {
    pub fn with_imports(self) -> Vec<Stmt> {
        let alias = |text| Alias { name: Identifier { text, range: 0..0 }, rename: None };
        let import = |name| Stmt { kind: StmtKind::Import(vec![alias(name)]), range: 0..0 };
        self.given.into_keys().map(import).chain(self.statements).collect()
    }
}

pub(super) struct Reader<'a> {
    pub ast: &'a AST,
    pub tokens: &'a Tokens,
    pub offset: u32,
    pub in_function: bool,
    /// The variables whose chains are being read.
    pub receivers: Vec<Str>,
    /// The variables that were last given a map.
    pub maps: OrderedMap<Str, bool>,
    pub found: Outline,
}

impl Reader<'_> {
    /// The token at a position, as a range of the whole text.
    pub fn token(&self, position: Position) -> Option<Range<u32>> {
        self.tokens.at(position).map(|range| self.outer(range))
    }

    pub fn token_after(&self, range: &Range<u32>) -> Range<u32> {
        self.outer(self.tokens.from(range.end - self.offset))
    }

    pub fn text(&self, range: &Range<u32>) -> &str {
        self.tokens.text(&self.inner(range))
    }

    fn outer(&self, range: Range<u32>) -> Range<u32> {
        range.start + self.offset..range.end + self.offset
    }

    pub fn inner(&self, range: &Range<u32>) -> Range<u32> {
        range.start.saturating_sub(self.offset)..range.end.saturating_sub(self.offset)
    }

    /// The range of a node: its own tokens, its children, and the partners of any brackets among them.
    pub fn extent(&mut self, node: Node, own: &[Option<Range<u32>>]) -> Range<u32> {
        let mut parts: Vec<_> = own.iter().flatten().cloned().collect();
        node.for_each_child(&mut |child| parts.push(child.range()));
        let hull =
            parts.into_iter().filter(|part| !part.is_empty()).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let range = self.tokens.balanced(hull.map_or(0..0, |hull| self.inner(&hull)));
        self.found.nodes.push(range.clone());
        self.outer(range)
    }

    pub fn identifier(&self, text: &str, position: Position) -> Identifier {
        Identifier { text: text.into(), range: self.token(position).unwrap_or_default() }
    }

    pub fn block(&mut self, statements: &[rhai::Stmt]) -> Vec<Stmt> {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    pub fn functions(&mut self) -> Vec<Stmt> {
        let named = self.ast.iter_fn_def().filter(|function| !function.name.contains('$'));
        let definitions = named.map(|function| {
            let (parameters, mut body) = self.function(function, 0);
            if let Some(Stmt { kind: StmtKind::Expression(result), range }) = body.last().cloned() {
                body.pop();
                body.push(Stmt { kind: StmtKind::Return(Some(result)), range });
            }
            let name = Identifier { text: function.name.as_str().into(), range: 0..0 };
            let kind = StmtKind::Function(Box::new(Function { decorators: Vec::new(), name, parameters, body }));
            self.finish(kind, &[self.token(function.body.start_position())])
        });
        let mut definitions: Vec<_> = definitions.collect();
        definitions.sort_by_key(|definition| definition.range.start);
        definitions
    }

    /// A closure's first `captured` parameters are not written.
    pub fn function(&mut self, function: &rhai::ScriptFuncDef, captured: usize) -> (Vec<Parameter>, Vec<Stmt>) {
        // Rhai shows a function's statements only to a walk, and its `clone_functions_only_filtered` does not filter.
        let is_this_one = |_, _, name: &str, count| function.name == name && count == function.params.len();
        let mut statements = Vec::new();
        self.ast.clone_functions_only().retain_functions(is_this_one).walk(&mut |path: &[ASTNode]| {
            if let [ASTNode::Stmt(statement)] = path {
                statements.push((*statement).clone());
            }
            true
        });
        let outer = core::mem::replace(&mut self.in_function, true);
        let body = self.block(&statements);
        self.in_function = outer;
        let names =
            function.params.iter().skip(captured).map(|name| Identifier { text: name.as_str().into(), range: 0..0 });
        (names.map(|name| Parameter { name, kind: ParameterKind::Ordinary, default: None }).collect(), body)
    }

    fn finish(&mut self, kind: StmtKind, own: &[Option<Range<u32>>]) -> Stmt {
        let mut statement = Stmt { kind, range: 0..0 };
        statement.range = self.extent(Node::Statement(&statement), own);
        statement
    }

    fn assignment(&mut self, target: Expr, value: Expr) -> StmtKind {
        if let Some(name) = target.as_name().filter(|_| !value.range.is_empty()) {
            self.maps.insert(name.into(), self.is_map(&value));
            self.found.sites.push(Site { range: self.inner(&value.range), answer: Some(name.into()), root: None });
        }
        StmtKind::Assign { targets: vec![target], value }
    }

    pub fn variable(&self, name: &rhai::Ident) -> Expr {
        Expr::new(ExprKind::Name(name.as_str().into()), self.token(name.pos).unwrap_or_default())
    }

    fn statement(&mut self, statement: &rhai::Stmt) -> Stmt {
        use rhai::Stmt as Written;
        let mut own = vec![self.token(statement.position())];
        let kind = match statement {
            Written::Expr(value) => StmtKind::Expression(self.value(value)),
            Written::FnCall(call, position) => {
                StmtKind::Expression(self.value(&rhai::Expr::FnCall(call.clone(), *position)))
            }
            Written::Var(declared, ..) => {
                let value = self.value(&declared.1);
                self.assignment(self.variable(&declared.0), value)
            }
            Written::Assignment(assignment) => {
                let (target, value) = (self.expression(&assignment.1.lhs), self.value(&assignment.1.rhs));
                match assignment.0.get_op_assignment_info().and_then(|info| library::operator(info.5)) {
                    Some(operator) => StmtKind::Update { target: Box::new(target), operator, value },
                    None => self.assignment(target, value),
                }
            }
            Written::If(flow, _) => {
                own.extend([&flow.body, &flow.branch].map(|block| self.token(block.position())));
                own.extend([&flow.body, &flow.branch].map(|block| self.token(block.end_position())));
                let branches = vec![(self.value(&flow.expr), self.block(flow.body.statements()))];
                StmtKind::If { branches, otherwise: self.block(flow.branch.statements()) }
            }
            Written::While(flow, _) | Written::Do(flow, ..) => {
                own.push(self.token(flow.body.position()));
                let test = match flow.expr {
                    rhai::Expr::Unit(_) => Expr::new(ExprKind::Constant(Constant::Bool(true)), 0..0),
                    _ => self.value(&flow.expr),
                };
                StmtKind::While {
                    test: Box::new(test),
                    body: self.block(flow.body.statements()),
                    otherwise: Vec::new(),
                }
            }
            Written::For(parts, _) => {
                let (item, counter, flow) = &**parts;
                own.push(self.token(flow.body.position()));
                let target = match counter {
                    Some(counter) => self.node(ExprKind::Tuple(vec![self.variable(item), self.variable(counter)]), &[]),
                    None => self.variable(item),
                };
                let (iterable, body) = (Box::new(self.value(&flow.expr)), self.block(flow.body.statements()));
                StmtKind::For { target: Box::new(target), iterable, body, otherwise: Vec::new() }
            }
            Written::Switch(switch, _) => {
                let subject = self.value(&switch.0);
                let mut opening = self.token_after(&subject.range);
                while self.text(&opening) == ")" {
                    opening = self.token_after(&opening);
                }
                own.push(Some(opening));
                let arms = switch.1.expressions.iter().map(|arm| {
                    let guard = (!matches!(arm.lhs, rhai::Expr::BoolConstant(..))).then(|| self.value(&arm.lhs));
                    let result = StmtKind::Expression(self.value(&arm.rhs));
                    (guard.unwrap_or_else(|| subject.clone()), vec![self.finish(result, &[])])
                });
                StmtKind::If { branches: arms.collect(), otherwise: Vec::new() }
            }
            Written::TryCatch(flow, _) => {
                own.push(self.token(flow.branch.position()));
                self.attempt(flow)
            }
            Written::Block(block) => {
                let body = self.block(block.statements());
                StmtKind::Try(Box::new(Try { body, handlers: Vec::new(), otherwise: Vec::new(), finally: Vec::new() }))
            }
            Written::Return(value, flags, _) => {
                let value = value.as_ref().map(|value| self.value(value));
                match flags.contains(ASTFlags::BREAK) {
                    true => StmtKind::Raise { exception: value, cause: None },
                    false => StmtKind::Return(value),
                }
            }
            Written::BreakLoop(Some(value), ..) => StmtKind::Expression(self.value(value)),
            Written::BreakLoop(None, flags, _) if flags.contains(ASTFlags::BREAK) => StmtKind::Break,
            Written::BreakLoop(..) => StmtKind::Continue,
            _ => StmtKind::Pass,
        };
        self.finish(kind, &own)
    }

    fn attempt(&mut self, flow: &rhai::FlowControl) -> StmtKind {
        let name = match &flow.expr {
            rhai::Expr::Variable(variable, _, position) => Some(self.identifier(&variable.1, *position)),
            _ => None,
        };
        let opening = self.token(flow.branch.position()).unwrap_or_default();
        let Range { start, end } = self.inner(&opening);
        self.found.catches.push((end, name.as_ref().map(|name| name.text.clone()).ok_or(start)));
        let (body, handling) = (self.block(flow.body.statements()), self.block(flow.branch.statements()));
        let handlers = vec![Handler { class: None, name, body: handling, range: opening }];
        StmtKind::Try(Box::new(Try { body, handlers, otherwise: Vec::new(), finally: Vec::new() }))
    }
}

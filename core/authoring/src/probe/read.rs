//! From a syntax tree to a [`Term`].

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::{
    Comparison, Constant, Expr, ExprKind, Parameter, Pattern, PatternKind, Stmt, StmtKind,
};
use allot_lang::script::{Code, Language};
use allot_lang::value::Operator;

use super::term::Term;

/// Code that does not compile has nothing to tell.
pub(super) fn read(code: &Code) -> Term {
    let Ok(statements) = code.language.parse(&code.text, code.mode) else { return Term::NOTHING };
    let mut terms = vec![block(&statements).assigned_to("(result)")];
    if code.language == Language::Rhai {
        Node::walk_all(&statements, &mut |node| {
            terms.extend(switch_cases(node, &code.text));
            true
        });
    }
    terms.push(Term::Name("(result)".into()));
    Term::Block(terms)
}

/// Rhai keeps only the hashes of a `switch`'s cases, so they are read from the text before each `=>`.
fn switch_cases(node: Node, code: &str) -> Option<Term> {
    let Node::Statement(Stmt { kind: StmtKind::If { branches, .. }, range }) = node else { return None };
    let (heads, _) = code.get(range.start as usize..range.end as usize)?.strip_prefix("switch")?.rsplit_once("=>")?;
    let cases = heads.split("=>").flat_map(|head| head.rsplit([',', '{', '}']).next().unwrap_or(head).split('|'));
    let cases = cases.filter_map(|case| Data::from_json(case).ok()).map(Term::Constant).collect();
    Some(Term::In(Box::new([expression(&branches.last()?.0), Term::List(cases)])))
}

fn block(statements: &[Stmt]) -> Term {
    Term::Block(statements.iter().map(statement).collect())
}

/// The parts of a construct that means nothing by itself.
fn parts(node: Node) -> Term {
    let mut terms = Vec::new();
    node.for_each_child(&mut |child| match child {
        Node::Statement(inner) => terms.push(statement(inner)),
        Node::Expression(inner) => terms.push(expression(inner)),
        Node::Binding(..) | Node::Target(_) => {}
    });
    terms.push(Term::NOTHING);
    Term::Block(terms)
}

fn assign(target: &Expr, value: Term) -> Term {
    match &target.kind {
        ExprKind::Name(name) => value.assigned_to(name),
        ExprKind::Tuple(targets) | ExprKind::List(targets) => {
            let each = targets.iter().map(|target| assign(target, Term::Name("(unpacked)".into()).element()));
            Term::Block([value.assigned_to("(unpacked)")].into_iter().chain(each).collect())
        }
        _ => value,
    }
}

fn function(parameters: &[Parameter], body: Term) -> Term {
    Term::function(parameters.iter().map(|parameter| parameter.name.text.clone()).collect(), body)
}

fn statement(statement: &Stmt) -> Term {
    match &statement.kind {
        StmtKind::Expression(value) => expression(value),
        StmtKind::Assign { targets, value } => {
            targets.iter().take(4).fold(expression(value), |value, target| assign(target, value))
        }
        StmtKind::Annotated { target, value: Some(value) } => assign(target, expression(value)),
        StmtKind::If { branches, otherwise } => {
            let branches =
                branches.iter().map(|(test, body)| Term::Block(vec![expression(test).tested(), block(body)]));
            Term::Either(branches.chain([block(otherwise)]).collect())
        }
        StmtKind::For { target, iterable, body, otherwise } => {
            Term::Block(vec![assign(target, expression(iterable).element()), block(body), block(otherwise)])
        }
        StmtKind::Match { subject, cases } => {
            let mut terms = vec![expression(subject).assigned_to("(subject)")];
            for case in cases {
                terms.push(pattern(&case.pattern, &|| Term::Name("(subject)".into())));
                terms.extend(case.guard.iter().map(|guard| expression(guard).tested()).chain([block(&case.body)]));
            }
            Term::Block(terms)
        }
        StmtKind::Function(defined) => {
            function(&defined.parameters, block(&defined.body)).assigned_to(&defined.name.text)
        }
        StmtKind::Return(Some(value)) => Term::Return(Box::new(expression(value))),
        _ => parts(Node::Statement(statement)),
    }
}

fn pattern(case: &Pattern, subject: &dyn Fn() -> Term) -> Term {
    match &case.kind {
        PatternKind::Value(value) => Term::Binary(Operator::Equal, Box::new([subject(), expression(value)])),
        PatternKind::Or(options) => Term::Block(options.iter().map(|option| pattern(option, subject)).collect()),
        PatternKind::Capture { pattern: inner, name } => {
            let captured = name.iter().map(|name| subject().assigned_to(&name.text));
            Term::Block(inner.iter().map(|inner| pattern(inner, subject)).chain(captured).collect())
        }
        PatternKind::Mapping { entries, .. } => {
            let entry =
                |(key, inner): &(Expr, Pattern)| pattern(inner, &|| Term::Item(Box::new([subject(), expression(key)])));
            Term::Block(entries.iter().map(entry).collect())
        }
        _ => Term::NOTHING,
    }
}

fn pair(left: &Expr, right: &Expr) -> Box<[Term; 2]> {
    Box::new([expression(left), expression(right)])
}

fn expression(value: &Expr) -> Term {
    match &value.kind {
        ExprKind::Constant(constant) => Term::Constant(match constant {
            Constant::Bool(flag) => Data::Bool(*flag),
            Constant::Int(number) => Data::Int(*number),
            Constant::Float(number) => Data::Float(*number),
            Constant::Str(text) => Data::Str(text.clone()),
            _ => Data::Null,
        }),
        ExprKind::Name(name) => Term::Name(name.clone()),
        ExprKind::List(items) | ExprKind::Tuple(items) | ExprKind::Set(items) => {
            Term::List(items.iter().map(expression).collect())
        }
        ExprKind::Dict(entries) => Term::Map(
            entries.iter().filter_map(|(key, value)| Some([expression(key.as_ref()?), expression(value)])).collect(),
        ),
        ExprKind::Comprehension(made) => {
            let mut terms = Vec::new();
            for clause in &made.clauses {
                terms.push(assign(&clause.target, expression(&clause.iterable).element()));
                terms.extend(clause.conditions.iter().map(|condition| expression(condition).tested()));
            }
            terms.extend(made.value.iter().map(expression).chain([Term::List(vec![expression(&made.element)])]));
            Term::Block(terms)
        }
        ExprKind::Attribute { value, name } => Term::Attribute(Box::new(expression(value)), name.text.clone()),
        ExprKind::Subscript { value, index } => Term::Item(pair(value, index)),
        ExprKind::Call { function, arguments, keywords } => {
            let (receiver, name) = match &function.kind {
                ExprKind::Attribute { value, name } => (Some(Box::new(expression(value))), name.text.clone()),
                ExprKind::Name(name) => (None, name.clone()),
                _ => return parts(Node::Expression(value)),
            };
            let arguments = arguments.iter().chain(keywords.iter().map(|keyword| &keyword.value));
            Term::Call { receiver, name, arguments: arguments.map(expression).collect() }
        }
        ExprKind::Not(operand) => Term::Block(vec![expression(operand).tested(), Term::NOTHING]),
        ExprKind::Binary { left, operator, right } => Term::Binary(*operator, pair(left, right)),
        ExprKind::And(options) | ExprKind::Or(options) => {
            Term::Either(options.iter().map(|option| expression(option).tested()).collect())
        }
        ExprKind::Compare { left, rest } => {
            // Each operand is read once, so that nested comparisons do not multiply.
            let held = |index: usize| Str::from(format!("(operand {} {index})", value.range.start));
            let mut terms = vec![expression(left).assigned_to(&held(0))];
            for (index, (comparison, right)) in rest.iter().enumerate() {
                let operands = Box::new([Term::Name(held(index)), expression(right).assigned_to(&held(index + 1))]);
                terms.push(match comparison {
                    Comparison::Operator(operator) => Term::Binary(*operator, operands),
                    Comparison::Is | Comparison::IsNot => Term::Binary(Operator::Equal, operands),
                    Comparison::In | Comparison::NotIn => Term::In(operands),
                });
            }
            Term::Block(terms)
        }
        ExprKind::Conditional { test, then, otherwise } => {
            Term::Block(vec![expression(test).tested(), Term::Either(vec![expression(then), expression(otherwise)])])
        }
        ExprKind::Lambda { parameters, body } => function(parameters, expression(body)),
        ExprKind::Named { target, value } => expression(value).assigned_to(&target.text),
        ExprKind::Starred(items) => expression(items).element(),
        _ => parts(Node::Expression(value)),
    }
}

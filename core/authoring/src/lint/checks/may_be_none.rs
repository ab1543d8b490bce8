//! Uses of the user or history without a test that there is one.

use allot_base::prelude::*;
use allot_base::source::Severity;
use allot_engine::rules::{Entity, Field, Kind};
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::{Comparison, Constant, Expr, ExprKind, Stmt, StmtKind};
use allot_lang::value::Operator;

use crate::lint::analysis::{Analysis, Block, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::free_names;
use crate::lint::tree::{self, Call};

pub const CHECK: Check = Check {
    code: "may-be-none",
    tpv_code: Some("T103"),
    about: "`user` is `None` for a job of someone who is not signed in, and `job.history` for jobs such as library \
        uploads. Reading an attribute then fails the job.",
    bad: r#"
tools:
  fold:
    rules:
      - if: user.email.endswith("@example.org")
        mem: 64"#,
    good: r#"
tools:
  fold:
    rules:
      - if: user and user.email.endswith("@example.org")
        mem: 64"#,
    run,
    ..Check::ON_LOAD
};

/// What may be `None`, and for which jobs.
const PATHS: [(&str, Severity, &str); 3] = [
    ("user", Severity::Warning, "jobs of people who are not signed in"),
    ("job.user", Severity::Warning, "jobs of people who are not signed in"),
    ("job.history", Severity::Hint, "some jobs, such as library uploads"),
];

fn run(analysis: &Analysis, report: &mut Report) {
    for (path, severity, when) in PATHS {
        let is_user = path.ends_with("user");
        let paths: &[&str] = if is_user { &["user", "job.user"] } else { &[path] };
        for block in
            analysis.blocks.iter().filter(|block| block.read_of(path.split('.').next().unwrap_or(path)).is_some())
        {
            if is_user && matches!(block.stanza.kind(), Kind::User | Kind::Role) {
                continue;
            }
            let mut search = Search { text: &block.code.text, path, paths, proofs: Vec::new(), found: None };
            search.block(block.tree(), false);
            if let Some(found) = search.found.filter(|_| !is_guarded(analysis, block, paths)) {
                let message = format!("`{path}` is `None` for {when}, which then fail here");
                let test = if block.is_python() { format!("{path} and ...") } else { format!("{path} != () && ...") };
                report.say(severity, analysis.span(block, &found.range), message, format!("test it first: `{test}`"));
            }
        }
    }
}

/// Whether the block's own rule only fires with the value there, or an earlier rule turns the other jobs away.
fn is_guarded(analysis: &Analysis, block: &Block, paths: &[&str]) -> bool {
    let proves = |rule: &Entity, when| {
        analysis.block_of(rule, Field::If).is_some_and(|condition| {
            let mut search = Search { text: &condition.code.text, path: "", paths, proofs: Vec::new(), found: None };
            search.block(condition.tree(), false)
                || condition.result().is_some_and(|result| search.proves(result, when))
        })
    };
    let turns_away = |rule: &Entity| {
        let raises = rule.text(Field::Execute).is_some_and(|code| code.contains("raise") || code.contains("throw"));
        (raises || rule.filled(Field::Fail).is_some()) && proves(rule, false)
    };
    let is_guarded_in = |entity: &Entity| {
        let is_own = |rule: &Entity| analysis.rule_code(rule).any(|it| it.code.span == block.code.span);
        let own = entity.rules().iter().position(|(_, rule)| is_own(rule));
        let earlier = &entity.rules()[..own.unwrap_or(entity.rules().len())];
        earlier.iter().any(|(_, rule)| turns_away(rule))
            || own.is_some_and(|own| block.stage != Stage::Field(Field::If) && proves(&entity.rules()[own].1, true))
    };
    let mut heirs = analysis.heirs(block.stanza.definition).peekable();
    (block.stanza.is_rule() && block.stage != Stage::Field(Field::If) && proves(block.stanza.entity, true))
        || (block.stanza.kind() == Kind::Destination && analysis.default_of(Kind::Tool).is_some_and(is_guarded_in))
        || if heirs.peek().is_some() {
            heirs.all(|heir| is_guarded_in(&heir.entity))
        } else {
            is_guarded_in(&block.stanza.definition.entity)
        }
}

struct Search<'a> {
    text: &'a str,
    path: &'a str,
    /// The ways to write the same value.
    paths: &'a [&'a str],
    /// Variables whose being true, or false, shows that the value is there.
    proofs: Vec<(&'a str, bool)>,
    /// The first use that is not safe.
    found: Option<&'a Expr>,
}

impl<'a> Search<'a> {
    /// Whether the value is there if `test` comes out as `when`.
    fn proves(&self, test: &Expr, when: bool) -> bool {
        match &test.kind {
            _ if self.paths.iter().any(|path| tree::is_path(test, path)) => when,
            ExprKind::Name(name) => self.proofs.contains(&(name, when)),
            ExprKind::Not(inner) => self.proves(inner, !when),
            ExprKind::Named { value, .. } => self.proves(value, when),
            ExprKind::And(parts) | ExprKind::Or(parts) if matches!(test.kind, ExprKind::And(_)) == when => {
                parts.iter().any(|part| self.proves(part, when))
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => parts.iter().all(|part| self.proves(part, when)),
            ExprKind::Conditional { test, then, otherwise } => {
                let is_falsy = |value: &Expr| {
                    value.as_constant().is_some() || matches!(&value.kind, ExprKind::List(items) if items.is_empty())
                };
                when && ((self.proves(test, true) && is_falsy(otherwise))
                    || (self.proves(test, false) && is_falsy(then)))
            }
            ExprKind::Compare { left, rest }
                if let [(comparison, right)] = &rest[..]
                    && right.as_constant() == Some(&Constant::None) =>
            {
                matches!(comparison, Comparison::IsNot | Comparison::Operator(Operator::NotEqual)) == when
                    && self.proves(left, true)
            }
            _ => Call::of(test).is_some_and(|call| {
                matches!(call.name, "bool" | "hasattr" | "getattr" | "isinstance")
                    && call.arguments.first().is_some_and(|first| when && self.proves(first, true))
            }),
        }
    }

    /// Says whether the value is known to be there afterwards.
    fn block(&mut self, block: &'a [Stmt], mut is_safe: bool) -> bool {
        for statement in block {
            is_safe = self.statement(statement, is_safe);
        }
        is_safe
    }

    fn statement(&mut self, statement: &'a Stmt, mut is_safe: bool) -> bool {
        match &statement.kind {
            StmtKind::If { branches, otherwise } => {
                let mut is_safe_after = true;
                for (test, body) in branches {
                    self.expression(test, is_safe);
                    let is_safe_inside = is_safe || self.proves(test, true);
                    is_safe_after &= self.block(body, is_safe_inside);
                    if is_safe_inside {
                        // A flag that is set here is most likely false otherwise.
                        self.proofs.extend(free_names::bindings(body).into_keys().map(|name| (name, true)));
                    }
                    is_safe |= self.proves(test, false);
                }
                return self.block(otherwise, is_safe) && is_safe_after;
            }
            StmtKind::Try(attempt) if !attempt.handlers.is_empty() => return is_safe,
            // When a function is called is not known.
            StmtKind::Function(_) => return is_safe,
            StmtKind::Assert { test, .. } if self.proves(test, true) => return true,
            StmtKind::Assign { targets, value } => {
                for name in targets.iter().filter_map(Expr::as_name) {
                    let shown = [true, false].into_iter().filter(|when| self.proves(value, *when));
                    self.proofs.extend(shown.map(|when| (name, when)).collect::<Vec<_>>());
                }
            }
            _ => {}
        }
        self.children(Node::Statement(statement), is_safe);
        is_safe
            || matches!(
                statement.kind,
                StmtKind::Raise { .. } | StmtKind::Return(_) | StmtKind::Continue | StmtKind::Break
            )
    }

    fn children(&mut self, node: Node<'a>, mut is_safe: bool) {
        node.for_each_child(&mut |child| match child {
            Node::Statement(statement) => is_safe = self.statement(statement, is_safe),
            Node::Expression(expression) | Node::Target(expression) => self.expression(expression, is_safe),
            Node::Binding(name, _) => is_safe |= name == self.path,
        });
    }

    fn expression(&mut self, expression: &'a Expr, mut is_safe: bool) {
        match &expression.kind {
            _ if is_safe => {}
            // Rhai's `?.` skips the rest.
            ExprKind::Attribute { value, .. }
                if self.text.get(value.range.end as usize..).is_some_and(|rest| rest.starts_with('?'))
                    && tree::is_path(value, self.path) => {}
            ExprKind::Attribute { value, .. } if tree::is_path(value, self.path) => {
                self.found = self.found.or(Some(expression))
            }
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                for part in parts {
                    self.expression(part, is_safe);
                    is_safe |= self.proves(part, matches!(expression.kind, ExprKind::And(_)));
                }
            }
            ExprKind::Conditional { test, then, otherwise } => {
                self.expression(test, false);
                self.expression(then, self.proves(test, true));
                self.expression(otherwise, self.proves(test, false));
            }
            ExprKind::Comprehension(found)
                if found.clauses.iter().flat_map(|it| &it.conditions).any(|it| self.proves(it, true)) =>
            {
                found.clauses.iter().take(1).for_each(|first| self.expression(&first.iterable, false));
            }
            _ => self.children(Node::Expression(expression), false),
        }
    }
}

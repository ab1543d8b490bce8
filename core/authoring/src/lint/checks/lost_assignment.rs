//! `execute` code that sets a variable instead of the entity.

use allot_base::prelude::*;
use allot_engine::rules::{Field, Shape};
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::{Comparison, Expr, ExprKind, Stmt, StmtKind};
use allot_lang::value::Operator;

use crate::lint::analysis::{Analysis, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::tree;

pub const CHECK: Check = Check {
    code: "lost-assignment",
    about: "A block's variables end with it, so `mem = 64` in `execute` changes nothing about the job.",
    bad: "
tools:
  fold:
    rules:
      - if: input_size > 10
        execute: mem = 64",
    good: "
tools:
  fold:
    rules:
      - if: input_size > 10
        execute: entity.mem = 64",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for block in analysis.blocks.iter().filter(|block| block.stage == Stage::Field(Field::Execute)) {
        let nodes = tree::nodes(block.tree());
        let is_read = |name: &str| {
            nodes.iter().any(|node| matches!(node, Node::Expression(found) if found.as_name() == Some(name)))
        };
        for node in &nodes {
            match *node {
                Node::Binding(name, range)
                    if Field::named(name).is_some_and(|it| it.shape() == Shape::Amount) && !is_read(name) =>
                {
                    let message = format!("this sets a variable of the block, not the job's `{name}`");
                    report.warning(analysis.span(block, range), message, format!("set `entity.{name}`"));
                }
                Node::Statement(Stmt {
                    kind: StmtKind::Expression(Expr { kind: ExprKind::Compare { rest, .. }, range, .. }),
                    ..
                }) if matches!(rest[..], [(Comparison::Operator(Operator::Equal), _)]) && block.is_python() => {
                    report.warning(
                        analysis.span(block, range),
                        "this comparison has no effect",
                        "to assign, write `=`",
                    );
                }
                _ => {}
            }
        }
    }
}

//! Conditions on `input_size`, as the ranges of sizes that they hold for.

use core::fmt;

use allot_base::prelude::*;
use allot_engine::rules::{Entity, Field};
use allot_lang::script::python::ast::{Comparison, Expr, ExprKind};
use allot_lang::value::Operator;

use super::analysis::Analysis;

/// A point between sizes: just below a size, or with `true` just above it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Edge(pub f64, pub bool);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Sizes {
    pub from: Edge,
    pub to: Edge,
}

impl Sizes {
    pub const ALL: Self = Self { from: Edge(0.0, false), to: Edge(f64::INFINITY, false) };

    /// The sizes for which a rule fires, if nothing else has a say.
    pub fn of_rule(analysis: &Analysis, rule: &Entity) -> Option<Self> {
        let block = analysis.block_of(rule, Field::If).filter(|block| block.tree().len() == 1)?;
        let (sizes, is_exact) = Self::of(block.result()?);
        is_exact.then_some(sizes)
    }

    /// The sizes outside which a condition is false, and whether it is true for all within.
    pub fn of(condition: &Expr) -> (Self, bool) {
        let parts: Vec<(Self, bool)> = match &condition.kind {
            ExprKind::And(parts) => parts.iter().map(Self::of).collect(),
            ExprKind::Compare { left, rest } => {
                let lefts = [&**left].into_iter().chain(rest.iter().map(|(_, right)| right));
                let links =
                    lefts.zip(rest).map(|(left, (comparison, right))| Self::of_comparison(left, *comparison, right));
                links.map(|sizes| (sizes.unwrap_or(Self::ALL), sizes.is_some())).collect()
            }
            _ => return (Self::ALL, false),
        };
        parts.into_iter().fold((Self::ALL, true), |all, part| (all.0.within(part.0), all.1 && part.1))
    }

    fn of_comparison(left: &Expr, comparison: Comparison, right: &Expr) -> Option<Self> {
        use Operator::*;
        let (Comparison::Operator(operator), is_flipped) = (comparison, right.as_name() == Some("input_size")) else {
            return None;
        };
        let (size, other) = if is_flipped { (right, left) } else { (left, right) };
        let limit = number(other).filter(|_| size.as_name() == Some("input_size"))?;
        Some(match (operator, is_flipped) {
            (Less, false) | (Greater, true) => Self { to: Edge(limit, false), ..Self::ALL },
            (LessOrEqual, false) | (GreaterOrEqual, true) => Self { to: Edge(limit, true), ..Self::ALL },
            (Greater, false) | (Less, true) => Self { from: Edge(limit, true), ..Self::ALL },
            (GreaterOrEqual, false) | (LessOrEqual, true) => Self { from: Edge(limit, false), ..Self::ALL },
            (Equal, _) => Self { from: Edge(limit, false), to: Edge(limit, true) },
            _ => return None,
        })
    }

    fn within(self, other: Self) -> Self {
        let from = if other.from > self.from { other.from } else { self.from };
        Self { from, to: if other.to < self.to { other.to } else { self.to } }
    }

    pub fn is_empty(self) -> bool {
        self.from >= self.to
    }

    pub fn covers(self, other: Self) -> bool {
        self.from <= other.from && other.to <= self.to
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (Edge(from, above), Edge(to, through)) = (self.from, self.to);
        if from == to {
            return write!(out, "input_size == {from}");
        }
        write!(out, "{from} {} input_size {} {to}", if above { "<" } else { "<=" }, if through { "<=" } else { "<" })
    }
}

/// The value of arithmetic on literals.
pub(super) fn number(expression: &Expr) -> Option<f64> {
    let ExprKind::Binary { left, operator, right } = &expression.kind else { return expression.as_number() };
    let (right, left) = (number(right)?, number(left)?);
    let value = match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide => left / right,
        Operator::Power => libm::pow(left, right),
        _ => return None,
    };
    value.is_finite().then_some(value)
}

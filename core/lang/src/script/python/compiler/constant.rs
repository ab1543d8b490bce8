//! Expressions that are worked out while compiling.

use allot_base::prelude::*;

use crate::script::python::ast::{Constant, Expr, ExprKind, Piece};
use crate::value::{Operator, Value};

/// The value of an expression that is the same in every run, and cannot be changed in place.
pub(super) fn fold(expression: &Expr) -> Option<Value> {
    Some(match &expression.kind {
        ExprKind::Constant(Constant::None) => Value::None,
        ExprKind::Constant(Constant::Bool(flag)) => Value::Bool(*flag),
        ExprKind::Constant(Constant::Int(number)) => Value::Int(*number),
        ExprKind::Constant(Constant::Float(number)) => Value::Float(*number),
        ExprKind::Constant(Constant::Str(text)) => Value::Str(text.clone()),
        ExprKind::FString(pieces) => return fold_text(pieces),
        ExprKind::Tuple(items) => return fold_tuple(items),
        ExprKind::Binary { left, operator, right } => {
            let right = fold(right)?;
            match (fold(left)?, operator, right) {
                (Value::Int(a), Operator::Add, Value::Int(b)) => Value::Int(a.checked_add(b)?),
                (Value::Int(a), Operator::Subtract, Value::Int(b)) => Value::Int(a.checked_sub(b)?),
                (Value::Int(a), Operator::Multiply, Value::Int(b)) => Value::Int(a.checked_mul(b)?),
                (Value::Int(a), Operator::Power, Value::Int(b)) => Value::Int(a.checked_pow(b.try_into().ok()?)?),
                _ => return None,
            }
        }
        _ => return None,
    })
}

pub(super) fn fold_text(pieces: &[Piece]) -> Option<Value> {
    match pieces {
        [] => Some("".into()),
        [Piece::Text(text)] => Some(text.clone().into()),
        _ => None,
    }
}

pub(super) fn fold_tuple(items: &[Expr]) -> Option<Value> {
    items.iter().map(fold).collect::<Option<Vec<_>>>().map(|items| Value::Tuple(items.into()))
}

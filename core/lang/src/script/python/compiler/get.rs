//! Calls of `get`, with which rules read parameters and settings. Each is the usual call, with shortcuts past it.

use core::ops::Range;

use allot_base::limits::NAME_BYTES;
use allot_base::prelude::*;

use super::super::ast::{Expr, ExprKind, Identifier};
use super::super::code::{Arguments, FlowOp, Label, Op, Operand, Temp};
use super::state::{Compiler, Variant};
use crate::script::python::ast::{Constant, Piece};
use crate::script::python::errors::Parsed;
use crate::value::{Name, Operator, Value};

/// `table.get(key, default)`, where working out the default has no effect.
#[derive(Clone, Copy)]
pub(super) struct Get<'a> {
    function: &'a Expr,
    table: &'a Expr,
    method: &'a Identifier,
    key: &'a Expr,
    default: Option<&'a Expr>,
    range: &'a Range<u32>,
}

impl<'a> Get<'a> {
    pub fn of(call: &'a Expr) -> Option<Self> {
        let ExprKind::Call { function, arguments, keywords } = &call.kind else { return None };
        let ExprKind::Attribute { value: table, name: method } = &function.kind else { return None };
        let (key, default) = match &arguments[..] {
            _ if method.text != "get" || !keywords.is_empty() => return None,
            [key] => (key, None),
            [key, default] if is_empty_dict(default) || fold(default).is_some() => (key, Some(default)),
            _ => return None,
        };
        (!key.is_starred()).then_some(Self { function, table, method, key, default, range: &call.range })
    }

    fn constant_default(self) -> Option<Value> {
        self.default.map_or(Some(Value::None), fold)
    }
}

fn is_empty_dict(expression: &Expr) -> bool {
    matches!(&expression.kind, ExprKind::Dict(entries) if entries.is_empty())
}

impl Compiler {
    /// `is_chained` says that the result only goes to another `get`. A default of `{}` is then never seen or changed,
    /// so one dict serves every run.
    pub(super) fn get(&mut self, get: Get, to: Temp, is_chained: bool) -> Parsed<()> {
        let (free, answered) = (self.unit.free_temp, self.begin_answer(get.function, to));
        let end = self.label();
        self.table_of(get, to, end)?;
        let first = self.temps(1);
        let key = self.operand_in(get.key, first)?;
        if self.variant != Variant::Observing {
            let default = get.constant_default().or_else(|| is_chained.then(|| Value::Dict(Rc::default())));
            let default = default.map(|default| self.constant(default));
            self.emit(Op::Get { dict: to, key, default, target: end }, get.range);
        }
        self.copy(first, key);
        if let Some(default) = get.default {
            let second = self.temps(1);
            self.expression(default, second)?;
        }
        let count = 1 + u32::from(get.default.is_some());
        let arguments = Arguments::Listed { first, count, keywords: Box::default() };
        let method = Some(get.method.text.clone());
        self.emit(Op::Call { to, callee: Operand::Temp(to), method, arguments }, get.range);
        answered.into_iter().chain([end]).for_each(|label| self.place(label));
        self.unit.free_temp = free;
        Ok(())
    }

    /// Computes what `get` is called on. For the likes of `entity.params.get('key')`, a shortcut leads to `end`.
    fn table_of(&mut self, get: Get, to: Temp, end: Label) -> Parsed<()> {
        match (&get.table.kind, get.key.as_str().filter(|key| key.len() <= NAME_BYTES), get.constant_default()) {
            _ if self.variant == Variant::Observing => self.expression(get.table, to),
            _ if let Some(inner) = Get::of(get.table) => self.get(inner, to, true),
            (ExprKind::Attribute { value, name }, Some(key), Some(default)) if fold(value).is_none() => {
                self.expression(value, to)?;
                let (default, place) = (self.constant(default), Box::new((name.text.clone(), Name::new(key))));
                self.flow(FlowOp::UnlessSetting { entity: to, place, default, target: end }, &get.table.range);
                self.emit(Op::Attribute { to, of: Operand::Temp(to), name: name.text.clone() }, &get.table.range);
                Ok(())
            }
            _ => self.expression(get.table, to),
        }
    }
}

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

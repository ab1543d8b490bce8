//! Items and calls of `get`, with which rules read parameters and settings. Each is the usual code, with shortcuts past it.

use core::ops::Range;

use allot_base::limits::NAME_BYTES;
use allot_base::prelude::*;

use super::constant::fold;
use super::state::{Compiler, Variant};
use crate::script::python::ast::{Constant, Expr, ExprKind, Identifier};
use crate::script::python::code::{Arguments, DataOp, Label, Op, Operand, Place, Shortcut, Temp};
use crate::script::python::errors::Parsed;
use crate::value::{Name, Value};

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
            [key, default] if fixed(default).is_some() => (key, Some(default)),
            _ => return None,
        };
        (!key.is_starred()).then_some(Self { function, table, method, key, default, range: &call.range })
    }
}

/// A constant, `[]` or `{}`.
fn fixed(expression: &Expr) -> Option<Value> {
    match &expression.kind {
        ExprKind::List(items) if items.is_empty() => Some(Value::List(Rc::default())),
        ExprKind::Dict(entries) if entries.is_empty() => Some(Value::Dict(Rc::default())),
        _ => fold(expression),
    }
}

/// The separator and the index, if this is the like of `text.split('/')[4]`.
fn piece_of(call: &Expr, index: &Expr) -> Option<(char, i64)> {
    let ExprKind::Call { function, arguments, keywords } = &call.kind else { return None };
    match (&function.kind, &arguments[..], index.as_constant()?) {
        (ExprKind::Attribute { name, .. }, [separator], Constant::Int(index))
            if name.text == "split" && keywords.is_empty() =>
        {
            Some((separator.as_str()?.parse().ok()?, *index))
        }
        _ => None,
    }
}

impl Compiler {
    /// `is_chained` says that the result only goes to another `get`. A default of `{}` is then never seen or changed,
    /// so one dict serves every run.
    pub(super) fn get(&mut self, get: Get, to: Temp, is_chained: bool) -> Parsed<()> {
        let (free, answered) = (self.unit.free_temp, self.begin_answer(get.function, to));
        let end = self.label();
        let default = get.default.map_or(Some(Value::None), fixed).map(|default| self.constant(default));
        match Get::of(get.table).filter(|_| self.variant != Variant::Observing) {
            Some(inner) => self.get(inner, to, true)?,
            None => {
                self.table(get.table, get.key, to, end, |place| Shortcut::Setting { entity: to, place, default })?
            }
        }
        let first = self.temps(1);
        let key = self.operand_in(get.key, first)?;
        if self.variant != Variant::Observing {
            let default = default.filter(|_| is_chained || get.default.is_none_or(|it| fold(it).is_some()));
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

    pub(super) fn item(&mut self, table: &Expr, index: &Expr, to: Temp, range: &Range<u32>) -> Parsed<()> {
        let end = self.label();
        match (&table.kind, piece_of(table, index).filter(|_| self.variant != Variant::Observing)) {
            (ExprKind::Call { function, arguments, .. }, Some((separator, index))) => {
                self.call_after(function, arguments, &[], to, &table.range, &mut |compiler, text| {
                    compiler.shortcut(Shortcut::Piece { to, text, separator, index }, end, range);
                })?;
            }
            _ => self.table(table, index, to, end, |place| Shortcut::Setting { entity: to, place, default: None })?,
        }
        let index = self.operand(index)?;
        self.emit(Op::Item { to, of: Operand::Temp(to), index }, range);
        self.place(end);
        Ok(())
    }

    /// Deletes the item if there is no `from`.
    pub(super) fn store_item(
        &mut self,
        table: &Expr,
        index: &Expr,
        from: Option<Operand>,
        range: &Range<u32>,
    ) -> Parsed<()> {
        let (entity, end) = (self.temps(1), self.label());
        match from {
            Some(from) => {
                self.table(table, index, entity, end, |place| Shortcut::Assignment { entity, place, from })?
            }
            None => self.expression(table, entity)?,
        }
        let index = self.operand(index)?;
        self.data(DataOp::SetItem { of: Operand::Temp(entity), index, from }, range);
        self.place(end);
        Ok(())
    }

    /// Computes a table. For the likes of `entity.params` and a key that is written out, a shortcut leads to `end`.
    fn table(
        &mut self,
        table: &Expr,
        key: &Expr,
        to: Temp,
        end: Label,
        shortcut: impl FnOnce(Box<Place>) -> Shortcut,
    ) -> Parsed<()> {
        let key = key.as_str().filter(|key| key.len() <= NAME_BYTES && self.variant != Variant::Observing);
        match (&table.kind, key) {
            (ExprKind::Attribute { value, name }, Some(key)) if fold(value).is_none() => {
                self.expression(value, to)?;
                let place = Place { table: name.text.clone(), key: Name::new(key) };
                self.shortcut(shortcut(place.into()), end, &table.range);
                self.emit(Op::Attribute { to, of: Operand::Temp(to), name: name.text.clone() }, &table.range);
                Ok(())
            }
            _ => self.expression(table, to),
        }
    }
}

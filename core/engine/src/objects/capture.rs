//! Turns what rule code did to an entity back into settings. Whatever it left alone keeps its place and its compiled
//! code; new text is code or a template in its author's language, as TPV would take it.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_lang::script::{Code, Language, Mode, ops};
use allot_lang::value::{Name, Outcome, Raised, Runtime, Value, exceptions};

use crate::rules::{Env, EnvItem, Field, Form, Origin, Setting, Shape, Table};

/// The block of code that a change is put down to.
#[derive(Clone, Copy, Default)]
pub struct Author {
    pub span: Span,
    pub language: Language,
}

impl Author {
    pub(super) fn field(
        self,
        runtime: &mut Runtime,
        field: Field,
        value: &Value,
        before: Option<&Rc<Setting>>,
    ) -> Outcome<Option<Rc<Setting>>> {
        if let Some(before) = before.filter(|before| is_unchanged(&before.value, value)) {
            return Ok(Some(before.clone()));
        }
        let form = match (field.shape(), value) {
            (_, Value::None) => return Ok(None),
            (Shape::Template | Shape::Templates, _) => self.templates(runtime, value)?,
            (Shape::Amount | Shape::Expression, Value::Str(text)) => self.code(runtime, text, Mode::Expression)?,
            _ => Form::Fixed(ops::to_data(runtime, value)?),
        };
        self.setting(runtime, value, form).map(Some)
    }

    /// `params` and `resubmit` hold templates; `context` does not.
    pub(super) fn table(
        self,
        runtime: &mut Runtime,
        live: &Value,
        before: &Table,
        are_templates: bool,
    ) -> Outcome<Table> {
        let dict = match live {
            Value::Dict(dict) => dict,
            _ if !ops::truth(runtime, live)? => return Ok(Table::default()),
            _ => return Err(misshapen("`params`, `context` and `resubmit` must stay dicts", live)),
        };
        let known = before.entries();
        let is_kept = |(key, value): (&allot_lang::value::Key, &Value), (name, setting): &(Name, Rc<Setting>)| {
            key.hash_code() == name.hash_code()
                && key.value().as_str() == Some(name)
                && is_unchanged(&setting.value, value)
        };
        runtime.step(known.len())?;
        let kept = dict.entries.borrow().iter().zip(known).take_while(|(entry, known)| is_kept(*entry, known)).count();
        let length = dict.entries.borrow().len();
        if kept == known.len() && kept == length {
            return Ok(before.clone());
        }
        let mut entries = Vec::with_capacity(length);
        entries.extend_from_slice(&known[..kept]);
        while let Some((key, value)) = dict.entry_at(entries.len()) {
            let name = key.as_name().map_or_else(|| ops::text(runtime, key.value()).map(Name::new), Ok)?;
            runtime.step(1 + known.len() / 16)?;
            let setting = match known.iter().find(|known| is_kept((&key, &value), known)) {
                Some((_, setting)) => setting.clone(),
                None if are_templates => {
                    self.templates(runtime, &value).and_then(|it| self.setting(runtime, &value, it))?
                }
                None => self.setting(runtime, &value, Form::Fixed(Default::default()))?,
            };
            entries.push((name, setting));
        }
        Ok(entries.into())
    }

    /// `before`, with this one key set.
    pub(super) fn param(self, runtime: &mut Runtime, name: Name, value: &Value, before: &Table) -> Outcome<Table> {
        if before.find(&name).is_some_and(|known| is_unchanged(&known.value, value)) {
            return Ok(before.clone());
        }
        runtime.copy_items(before.weight() / 4)?;
        let setting = self.templates(runtime, value).and_then(|form| self.setting(runtime, value, form))?;
        Ok(Table::from(vec![(name, setting)]).over(before))
    }

    pub(super) fn env(self, runtime: &mut Runtime, live: &Value, before: &Env) -> Outcome<Env> {
        let items = match live {
            Value::List(items) => items.borrow().clone(),
            _ if !ops::truth(runtime, live)? => return Ok(Env::default()),
            _ => return Err(misshapen("`env` must stay a list of dicts", live)),
        };
        let item = |value: &Value| {
            runtime.step(1 + before.items().len() / 4)?;
            match before.items().iter().find(|known| is_unchanged(&known.setting.value, value)) {
                Some(known) => Ok(known.clone()),
                None => {
                    self.templates(runtime, value).and_then(|it| self.setting(runtime, value, it)).map(EnvItem::new)
                }
            }
        };
        items.iter().map(item).collect()
    }

    pub(super) fn setting(self, runtime: &mut Runtime, value: &Value, form: Form) -> Outcome<Rc<Setting>> {
        runtime.allocate(size_of::<Setting>())?;
        Ok(Setting::new(runtime.deep_copy(value)?, form, Origin::Assigned(self.span)))
    }

    fn templates(self, runtime: &mut Runtime, value: &Value) -> Outcome<Form> {
        match value {
            Value::Str(text) => self.code(runtime, text, Mode::Template),
            Value::List(items) => runtime.nested(|runtime| {
                let items = items.borrow().clone();
                runtime.allocate_items(items.len())?;
                items.iter().map(|item| self.templates(runtime, item)).collect::<Outcome<_>>().map(Form::list)
            }),
            Value::Dict(dict) => runtime.nested(|runtime| {
                let mut entries = Vec::new();
                while let Some((key, item)) = dict.entry_at(entries.len()) {
                    runtime.allocate_items(2)?;
                    entries.push((ops::json_key(runtime, key.value())?, self.templates(runtime, &item)?));
                }
                Ok(Form::map(entries))
            }),
            _ => ops::to_data(runtime, value).map(Form::Fixed),
        }
    }

    fn code(self, runtime: &mut Runtime, text: &Str, mode: Mode) -> Outcome<Form> {
        /// Compiling takes this many times the text's own size, at most.
        const COMPILED_SIZE: usize = 100;
        runtime.allocate(text.len())?;
        if mode == Mode::Template && self.language.is_plain_template(text) {
            return Ok(Form::Fixed(allot_base::data::Data::Str(text.clone())));
        }
        runtime.allocate(text.len().saturating_mul(COMPILED_SIZE))?;
        Ok(Form::Code(Rc::new(Code::generated(text.clone(), mode, self.language, self.span))))
    }
}

fn misshapen(rule: &str, value: &Value) -> Raised {
    Raised::new(
        &exceptions::ATTRIBUTE_ERROR,
        format!("an entity's {rule}, but one is now a '{}'", ops::type_name(value)),
    )
}

/// Equal, and of the same types throughout. `before` is a setting's own copy, whose size and depth bound the walk.
fn is_unchanged(before: &Value, now: &Value) -> bool {
    let all = |before: &[Value], now: &[Value]| {
        before.len() == now.len() && before.iter().zip(now).all(|(before, now)| is_unchanged(before, now))
    };
    match (before, now) {
        (Value::Str(before), Value::Str(now)) => before == now,
        (Value::Float(before), Value::Float(now)) => before.to_bits() == now.to_bits(),
        (Value::List(before), Value::List(now)) => all(&before.borrow(), &now.borrow()),
        (Value::Tuple(before), Value::Tuple(now)) => all(before, now),
        (Value::Dict(before), Value::Dict(now)) => {
            let (before, now) = (before.entries.borrow(), now.entries.borrow());
            before.len() == now.len()
                && before.iter().zip(now.iter()).all(|(a, b)| a.0 == b.0 && is_unchanged(a.1, b.1))
        }
        _ => ops::identical(before, now),
    }
}

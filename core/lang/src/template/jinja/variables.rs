//! A template's variables: those that were given, which may be templates themselves, and placeholders for the rest.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::sync::Arc;
use core::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use allot_base::data::Data;
use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::yaml::{QUOTED_KEY, UNSAFE, VAULT};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Enumerator, Object, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::guard::Guarded;

/// Variables that refer to one another render one inside the other, on the stack.
const MOST_NESTED_VARIABLES: usize = 20;

/// What a placeholder becomes, in turn, where an operator or a filter refuses it.
const OTHER_FORMS: [fn(&Placeholder) -> Value; 3] =
    [|_| 1.into(), |placeholder| format!("{placeholder:?}").into(), |_| Vec::<Value>::new().into()];

#[derive(Debug)]
pub(super) struct Variables {
    given: BTreeMap<String, Value>,
    environment: Environment<'static>,
    notes: Arc<Mutex<Notes>>,
}

#[derive(Debug, Default)]
struct Notes {
    rendered: BTreeMap<String, Value>,
    rendering: Vec<String>,
    /// Fuel that the templates inside variables have used between them.
    spent: u64,
    /// Every dotted path that was given a placeholder, with how many of [`OTHER_FORMS`] it has been through.
    forms: BTreeMap<String, usize>,
    /// For each unknown variable, how often it was used other than by `default` and `is defined`.
    uses: OrderedMap<String, i64>,
    /// The dotted path of each encrypted value in the variables that were looked up.
    secrets: Vec<String>,
}

impl Variables {
    pub fn new(vars: &Data, environment: Environment<'static>) -> Self {
        let managed = ("ansible_managed".to_owned(), "Ansible managed".into());
        let given = vars.as_map().unwrap_or_default().iter().map(|(name, data)| (name.to_string(), to_value(data)));
        Self { given: [managed].into_iter().chain(given).collect(), environment, notes: Arc::default() }
    }

    pub fn environment(&self) -> &Environment<'static> {
        &self.environment
    }

    pub fn stood_in_for(&self) -> Vec<String> {
        lock(&self.notes).uses.iter().filter(|(_, uses)| **uses > 0).map(|(name, _)| name.clone()).collect()
    }

    /// The encrypted values that `template` names or that reached its result.
    pub fn secrets_used(&self, template: &str, rendered: &str) -> Vec<String> {
        let is_used = |path: &&String| {
            path.rsplit_once('.').is_none_or(|(_, key)| template.contains(key)) || rendered.contains(&placeholder(path))
        };
        lock(&self.notes).secrets.iter().filter(is_used).cloned().collect()
    }

    /// Gives the next form to the placeholders that `code` names, and tells whether any had one left.
    pub fn change_forms(&self, code: &str) -> bool {
        let paths = code.split(|character: char| !character.is_alphanumeric() && !"._".contains(character));
        let (forms, mut has_changed) = (&mut lock(&self.notes).forms, false);
        for path in paths.collect::<BTreeSet<_>>() {
            if let Some(form) = forms.get_mut(path).filter(|form| **form < OTHER_FORMS.len()) {
                (*form, has_changed) = (*form + 1, true);
            }
        }
        has_changed
    }

    fn lookup(self: &Arc<Self>, name: &str, given: &Value) -> Result<Value, Error> {
        let mut notes = lock(&self.notes);
        if let Some(value) = notes.rendered.get(name) {
            return Ok(value.clone());
        }
        if notes.rendering.len() >= MOST_NESTED_VARIABLES || notes.rendering.iter().any(|other| other == name) {
            return Err(Error::new(ErrorKind::InvalidOperation, format!("the variable `{name}` is defined by itself")));
        }
        notes.rendering.push(name.to_owned());
        drop(notes);
        let value = self.render_inside(given, name);
        let mut notes = lock(&self.notes);
        notes.rendering.pop();
        notes.rendered.insert(name.to_owned(), value.as_ref().map_err(|error| inside(name, error))?.clone());
        value
    }

    fn render_inside(self: &Arc<Self>, value: &Value, path: &str) -> Result<Value, Error> {
        let tagged = |tag: &str| value.get_attr(tag).ok().filter(|text| !text.is_undefined());
        let inside = |key: &dyn fmt::Display, item: &Value| self.render_inside(item, &format!("{path:.200}.{key}"));
        match (value.as_str(), value.kind()) {
            (Some(text), _) if text.contains("{{") || text.contains("{%") => self.render_text(text),
            (_, ValueKind::Seq) => value.try_iter()?.enumerate().map(|(index, item)| inside(&index, &item)).collect(),
            (_, ValueKind::Map) if tagged(VAULT).is_some() => {
                lock(&self.notes).secrets.push(path.to_owned());
                Ok(placeholder(path).into())
            }
            (_, ValueKind::Map) if let Some(text) = tagged(UNSAFE) => Ok(text),
            (_, ValueKind::Map) => {
                let entry = |key: Value| Ok((key.clone(), inside(&key, &value.get_item(&key)?)?));
                Ok(Value::from_pairs(value.try_iter()?.map(entry).collect::<Result<Vec<_>, Error>>()?))
            }
            _ => Ok(value.clone()),
        }
    }

    /// Text that is one expression keeps that expression's type.
    fn render_text(self: &Arc<Self>, text: &str) -> Result<Value, Error> {
        let only =
            text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).filter(|inside| !inside.contains("{{"));
        let source =
            only.map_or_else(|| text.to_owned(), |inside| format!("{{% set _value = {} %}}", inside.trim_matches('-')));
        let mut environment = self.environment.clone();
        environment.set_syntax(SyntaxConfig::default());
        environment.set_debug(true);
        environment.set_fuel(Some(limits::STEPS.saturating_sub(lock(&self.notes).spent)));
        let guarded = Guarded::new(&source, 0, environment.syntax()).map_err(|_| ErrorKind::OutOfFuel)?;
        let template = environment.template_from_str(&guarded.text)?;
        let result = template.render_captured(Value::from_dyn_object(self.clone()))?;
        lock(&self.notes).spent += result.state().fuel_levels().map_or(0, |(spent, _)| spent);
        Ok(only.and_then(|_| result.state().lookup("_value")).unwrap_or_else(|| result.output().into()))
    }
}

impl Object for Variables {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        match self.given.get(name) {
            Some(given) => Some(self.lookup(name, given).unwrap_or_else(Value::from)),
            None if self.environment.globals().any(|(global, _)| global == name) => None,
            None => {
                *lock(&self.notes).uses.entry(name.to_owned()).or_default() += 1;
                Some(Placeholder::at(name, &self.notes))
            }
        }
    }
}

/// The error without its place, which is in a variable's text and not in the file.
fn inside(variable: &str, error: &Error) -> Error {
    Error::new(error.kind(), format!("{} (in the value of `{variable}`)", error.detail().unwrap_or("undefined value")))
}

pub(super) fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the place of an unknown variable and of all that is inside it. It is false and empty, and `a.b` prints as
/// `unset_a_b`, which is harmless in YAML, in a path and in code.
pub(super) struct Placeholder {
    path: String,
    notes: Arc<Mutex<Notes>>,
}

impl Placeholder {
    fn at(path: &str, notes: &Arc<Mutex<Notes>>) -> Value {
        const LONGEST_PATH: usize = 200;
        let placeholder =
            Self { path: path[..path.floor_char_boundary(LONGEST_PATH)].to_owned(), notes: notes.clone() };
        let form = *lock(notes).forms.entry(placeholder.path.clone()).or_default();
        match form.checked_sub(1) {
            Some(index) => OTHER_FORMS[index](&placeholder),
            None => Value::from_object(placeholder),
        }
    }

    pub fn is(value: &Value) -> bool {
        value.downcast_object_ref::<Self>().is_some()
    }

    /// Whether the value is undefined in Ansible. A template that asks this expects it, so the use is not counted.
    pub fn is_unset(value: &Value) -> bool {
        value.downcast_object_ref::<Self>().inspect(|placeholder| placeholder.count_uses(-1)).is_some()
            || value.is_undefined()
    }

    fn count_uses(&self, more: i64) {
        let name = self.path.split('.').next().unwrap_or_default();
        lock(&self.notes).uses.get_mut(name).into_iter().for_each(|uses| *uses = (*uses + more).max(0));
    }
}

fn placeholder(path: &str) -> String {
    format!("unset_{}", path.replace(|character: char| !character.is_ascii_alphanumeric(), "_"))
}

impl fmt::Debug for Placeholder {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.count_uses(1);
        out.write_str(&placeholder(&self.path))
    }
}

impl Object for Placeholder {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        Some(Self::at(&format!("{}.{key}", self.path), &self.notes))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Empty
    }

    fn is_true(self: &Arc<Self>) -> bool {
        false
    }

    fn call(self: &Arc<Self>, _: &mut State, _: &[Value]) -> Result<Value, Error> {
        Ok(Value::from_dyn_object(self.clone()))
    }

    fn call_method(self: &Arc<Self>, state: &mut State, _: &str, args: &[Value]) -> Result<Value, Error> {
        self.call(state, args)
    }

    fn render(self: &Arc<Self>, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, out)
    }
}

pub(super) fn to_value(data: &Data) -> Value {
    // Data has only text for keys, so a whole number gets its type back: sites write `disks.5.path`.
    let key = |key: &Str| {
        key.parse::<i64>()
            .ok()
            .filter(|number| number.to_string() == *key)
            .map_or_else(|| key.trim_start_matches(QUOTED_KEY).into(), Value::from)
    };
    match data {
        Data::Null => ().into(),
        Data::Bool(flag) => (*flag).into(),
        Data::Int(number) => (*number).into(),
        Data::Float(number) => (*number).into(),
        Data::Str(text) => text.as_str().into(),
        Data::List(items) => items.iter().map(to_value).collect::<Vec<_>>().into(),
        Data::Map(entries) => Value::from_pairs(entries.iter().map(|(name, value)| (key(name), to_value(value)))),
    }
}

/// The value must have been paid for, which bounds its size and depth.
pub(super) fn to_data(value: &Value) -> Data {
    let items = || value.try_iter().into_iter().flatten();
    match value.kind() {
        _ if Placeholder::is(value) => Data::Str(value.to_string().into()),
        ValueKind::None | ValueKind::Undefined => Data::Null,
        ValueKind::Bool => Data::Bool(value.is_true()),
        ValueKind::Number => match value.as_i64().filter(|_| value.is_integer()) {
            Some(number) => Data::Int(number),
            None => Data::Float(value.clone().try_into().unwrap_or(f64::NAN)),
        },
        ValueKind::Seq | ValueKind::Iterable => Data::list(items().map(|item| to_data(&item))),
        ValueKind::Map => {
            Data::map(items().map(|key| (key.to_string(), to_data(&value.get_item(&key).unwrap_or_default()))))
        }
        _ => Data::Str(value.to_string().into()),
    }
}

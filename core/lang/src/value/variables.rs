//! TPV's evaluation context: the variables that a decision sets, and the contexts of the rules.
//!
//! Whichever came last counts. Code reads few of them, so a context is only noted, and searched when a name is wanted.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::name::{Name, NameFilter};
use super::predefined::Predefined;
use super::types::{Context, Outcome, Runtime, Slot, Value, Variables};

/// Contexts that are searched in the time of one step.
const CONTEXTS_A_STEP: usize = 4;
/// A decision has about five. One that has tried many destinations has more, and pays for each search.
const FREE_CONTEXTS: usize = 12;

pub trait AsContext {
    /// The context with a filter for its names, or `None` if it is empty.
    fn as_context(&self) -> Option<(NameFilter, Rc<dyn Context>)>;
}

impl Variables {
    pub fn with_room() -> Self {
        Self { contexts: Vec::with_capacity(8), ..Self::default() }
    }

    #[inline(always)]
    fn find(&self, name: &Name, predefined: Option<Predefined>) -> Found<'_> {
        let own = predefined.and_then(|predefined| Some((predefined, self.predefined[predefined as usize].as_ref()?)));
        if self.names.may_have(name.hash_code()) {
            let hidden = own.map_or(0, |(_, (_, hidden))| *hidden);
            for (at, (names, context)) in self.contexts.iter().enumerate().skip(hidden).rev() {
                if names.may_have(name.hash_code())
                    && let Some(value) = context.value(name)
                {
                    return if value.is_container() { Found::Container(at, value) } else { Found::Value(value) };
                }
            }
        }
        match own {
            Some((_, (Slot::Value(value), _))) => Found::Value(value),
            Some((predefined, _)) => Found::Unmade(predefined),
            None => Found::Nothing,
        }
    }
}

enum Found<'a> {
    Nothing,
    Value(&'a Value),
    /// Of the context at this position.
    Container(usize, &'a Value),
    Unmade(Predefined),
}

impl Runtime {
    /// `predefined` is what [`Predefined::named`] says of `name`.
    pub fn variable(&mut self, name: &Name, predefined: Option<Predefined>) -> Outcome<Option<Value>> {
        self.step(self.variables.contexts.len().saturating_sub(FREE_CONTEXTS) / CONTEXTS_A_STEP)?;
        match self.variables.find(name, predefined) {
            Found::Nothing => Ok(None),
            Found::Value(value) => Ok(Some(value.clone())),
            Found::Container(at, value) => self.copy_of((at, name.clone()), &value.clone()).map(Some),
            Found::Unmade(predefined) => self.make_value(predefined),
        }
    }

    /// As [`Runtime::variable`], unless there is something to make or to charge for.
    #[inline(always)]
    pub fn ready_variable(&self, name: &Name, predefined: Option<Predefined>) -> Option<Option<&Value>> {
        match (self.variables.contexts.len() <= FREE_CONTEXTS).then(|| self.variables.find(name, predefined))? {
            Found::Nothing => Some(None),
            Found::Value(value) => Some(Some(value)),
            Found::Container(..) | Found::Unmade(_) => None,
        }
    }

    fn copy_of(&mut self, key: (usize, Name), original: &Value) -> Outcome {
        if let Some(copy) = self.variables.copies.get(&key) {
            return Ok(copy.clone());
        }
        self.deep_copy(original).inspect(|copy| drop(self.variables.copies.insert(key, copy.clone())))
    }

    fn make_value(&mut self, predefined: Predefined) -> Outcome<Option<Value>> {
        let Some((content, hidden)) = self.variables.predefined[predefined as usize].clone() else { return Ok(None) };
        let value = match content {
            Slot::Value(value) => value,
            Slot::Data(data) => self.value_of(&data)?,
            Slot::Later(make) => make(self)?,
        };
        self.variables.predefined[predefined as usize] = Some((Slot::Value(value.clone()), hidden));
        Ok(Some(value))
    }

    pub fn defer_variable(&mut self, variable: Predefined, make: fn(&mut Runtime) -> Outcome) {
        self.assign(variable, Slot::Later(make));
    }

    #[inline]
    pub fn set_variable(&mut self, variable: Predefined, value: Value) {
        self.assign(variable, Slot::Value(value));
    }

    pub fn share_data(&mut self, variable: Predefined, data: Data) {
        self.assign(variable, Slot::Data(data));
    }

    #[inline]
    fn assign(&mut self, variable: Predefined, content: Slot) {
        let predefined = (content, self.variables.contexts.len());
        match &mut self.variables.predefined[variable as usize] {
            Some(earlier) => *earlier = predefined,
            unset => core::mem::forget(unset.replace(predefined)),
        }
    }

    /// Lays a context over the variables so far.
    pub fn share_context(&mut self, context: &impl AsContext) {
        if let Some((names, context)) = context.as_context() {
            self.variables.names = self.variables.names.with(names);
            self.variables.contexts.push((names, context));
        }
    }

    /// Each name once.
    pub fn variable_names(&mut self) -> Outcome<Vec<Name>> {
        let Variables { contexts, predefined, .. } = &self.variables;
        let work = contexts.iter().map(|(_, context)| context.weight()).sum();
        let predefined = Predefined::NAMES.iter().zip(predefined).filter(|(_, content)| content.is_some());
        let mut names: OrderedMap<Name, ()> = predefined.map(|(name, _)| (Name::new(*name), ())).collect();
        self.step(work)?;
        for (_, context) in &self.variables.contexts {
            names.extend(context.names().into_iter().map(|name| (name, ())));
        }
        Ok(names.into_keys().collect())
    }
}

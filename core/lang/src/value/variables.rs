//! TPV's evaluation context: the variables that a decision sets, and the contexts of the rules.
//!
//! Whichever came last counts. Code reads few of them, so a context is only noted, and searched when a name is wanted.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::{Name, NameFilter, Outcome, Runtime, Value};

/// Contexts that are searched in the time of one step.
const CONTEXTS_A_STEP: usize = 4;
/// A decision has about five. One that has tried many destinations has more, and pays for each search.
const FREE_CONTEXTS: usize = 12;

macro_rules! given {
    ($($variant:ident $name:literal)*) => {
        /// A variable that the decision itself sets.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Given {
            $($variant),*
        }

        impl Given {
            const NAMES: &[&str] = &[$($name),*];

            pub fn named(name: &str) -> Option<Self> {
                let all = [$(Self::$variant),*];
                Self::NAMES.iter().position(|known| *known == name).map(|index| all[index])
            }
        }
    };
}

given! {
    Tool "tool" User "user" Job "job" App "app" JobWrapper "job_wrapper" ResourceParams "resource_params"
    Invocation "workflow_invocation_uuid" Mapper "mapper" Entity "entity" This "self"
    MinGpus "min_gpus" MinCores "min_cores" MinMem "min_mem" MaxGpus "max_gpus" MaxCores "max_cores" MaxMem "max_mem"
    Gpus "gpus" Cores "cores" Mem "mem" Candidates "candidate_destinations"
    Walltime "walltime" Exclusive "exclusive" Queue "queue" Accelerator "accelerator" Render "render"
    Env "env" Params "params" Resubmit "resubmit" DestinationName "dest_name"
}

impl Given {
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

/// Variables that the rules define, and that outlive a decision.
pub trait Context {
    fn value(&self, name: &Name) -> Option<&Value>;

    fn names(&self) -> Vec<Name>;

    /// At least the number of its names.
    fn weight(&self) -> usize;
}

pub trait AsContext {
    /// The context with a filter for its names, or `None` if it is empty.
    fn as_context(&self) -> Option<(NameFilter, Rc<dyn Context>)>;
}

#[derive(Default)]
pub(super) struct Variables {
    /// Each with the number of contexts that it hides.
    given: [Option<(Content, usize)>; Given::NAMES.len()],
    contexts: Vec<(NameFilter, Rc<dyn Context>)>,
    /// The names of them all.
    names: NameFilter,
    /// A context belongs to the loaded rules, so code gets a copy of a container: one for each time it is shared.
    copies: OrderedMap<(usize, Name), Value>,
}

/// The last two become a value only if code reads them.
#[derive(Clone)]
enum Content {
    Value(Value),
    Data(Data),
    Later(fn(&mut Runtime) -> Outcome),
}

impl Variables {
    pub fn with_room() -> Self {
        Self { contexts: Vec::with_capacity(8), ..Self::default() }
    }

    #[inline(always)]
    fn find(&self, name: &Name, given: Option<Given>) -> Found<'_> {
        let own = given.and_then(|given| Some((given, self.given[given as usize].as_ref()?)));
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
            Some((_, (Content::Value(value), _))) => Found::Value(value),
            Some((given, _)) => Found::Unmade(given),
            None => Found::Nothing,
        }
    }
}

enum Found<'a> {
    Nothing,
    Value(&'a Value),
    /// Of the context at this position.
    Container(usize, &'a Value),
    Unmade(Given),
}

impl Runtime {
    /// `given` is what [`Given::named`] says of `name`.
    pub fn variable(&mut self, name: &Name, given: Option<Given>) -> Outcome<Option<Value>> {
        self.step(self.variables.contexts.len().saturating_sub(FREE_CONTEXTS) / CONTEXTS_A_STEP)?;
        match self.variables.find(name, given) {
            Found::Nothing => Ok(None),
            Found::Value(value) => Ok(Some(value.clone())),
            Found::Container(at, value) => self.copy_of((at, name.clone()), &value.clone()).map(Some),
            Found::Unmade(given) => self.make_value(given),
        }
    }

    /// As [`Runtime::variable`], unless there is something to make or to charge for.
    #[inline(always)]
    pub fn ready_variable(&self, name: &Name, given: Option<Given>) -> Option<Option<&Value>> {
        match (self.variables.contexts.len() <= FREE_CONTEXTS).then(|| self.variables.find(name, given))? {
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

    fn make_value(&mut self, given: Given) -> Outcome<Option<Value>> {
        let Some((content, hidden)) = self.variables.given[given as usize].clone() else { return Ok(None) };
        let value = match content {
            Content::Value(value) => value,
            Content::Data(data) => self.value_of(&data)?,
            Content::Later(make) => make(self)?,
        };
        self.variables.given[given as usize] = Some((Content::Value(value.clone()), hidden));
        Ok(Some(value))
    }

    pub fn defer_variable(&mut self, variable: Given, make: fn(&mut Runtime) -> Outcome) {
        self.give(variable, Content::Later(make));
    }

    #[inline]
    pub fn set_variable(&mut self, variable: Given, value: Value) {
        self.give(variable, Content::Value(value));
    }

    pub fn share_data(&mut self, variable: Given, data: Data) {
        self.give(variable, Content::Data(data));
    }

    #[inline]
    fn give(&mut self, variable: Given, content: Content) {
        let given = (content, self.variables.contexts.len());
        match &mut self.variables.given[variable as usize] {
            Some(earlier) => *earlier = given,
            unset => core::mem::forget(unset.replace(given)),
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
        let Variables { contexts, given, .. } = &self.variables;
        let work = contexts.iter().map(|(_, context)| context.weight()).sum();
        let given = Given::NAMES.iter().zip(given).filter(|(_, content)| content.is_some());
        let mut names: OrderedMap<Name, ()> = given.map(|(name, _)| (Name::new(*name), ())).collect();
        self.step(work)?;
        for (_, context) in &self.variables.contexts {
            names.extend(context.names().into_iter().map(|name| (name, ())));
        }
        Ok(names.into_keys().collect())
    }
}

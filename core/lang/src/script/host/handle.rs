//! A reference to one of the host's objects.

use core::cell::OnceCell;

use allot_base::data::Data;
use allot_base::prelude::*;

use crate::value::{Missed, Raised, Runtime, Value, exceptions};

#[derive(Default)]
pub struct Handle {
    /// How rule code came by it, such as `app.model.context`.
    pub(super) name: Str,
    pub(super) origin: Origin,
    /// What stands for it in a question.
    pub(super) reference: OnceCell<Data>,
    /// For a class: its dotted name.
    pub(super) class_name: Option<Str>,
    /// For an instance of a subclass of a built-in type, or a decimal: the plain value.
    pub(super) plain: Option<Value>,
    pub(super) is_iterator: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Origin {
    #[default]
    Answer,
    Root,
    /// Imported, with no host to import it from.
    Absent,
    /// Only a step on the way to a longer key of `answers`.
    Step,
}

impl Handle {
    pub fn root(name: &str) -> Self {
        Self { name: name.into(), origin: Origin::Root, ..Self::default() }
    }

    pub(super) fn absent(name: Str) -> Self {
        Self { name, origin: Origin::Absent, ..Self::default() }
    }

    /// Stands for a host object that is not at hand, so that only `answers` can serve its attributes.
    pub fn out_of_reach(name: &str) -> Self {
        Self { name: name.into(), origin: Origin::Step, ..Self::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn is_absent(&self) -> bool {
        matches!(self.origin, Origin::Absent | Origin::Step)
    }
}

/// Notes that `name` needs a host, and makes the exception for it.
#[cold]
pub fn unavailable(runtime: &mut Runtime, name: &str, refusal: Option<String>) -> Raised {
    let earlier = runtime.host.missed.replace(Missed { name: name.into(), refusal });
    runtime.host.missed_first = runtime.host.missed_first.take().or(earlier);
    Raised::new(&exceptions::HOST_UNAVAILABLE, name)
}

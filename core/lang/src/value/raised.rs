//! Exceptions: as values, and on their way up through rule code.

use core::ops::Range;

use allot_base::prelude::*;

use super::exceptions;
use super::types::{Class, Exception, InFlight, Raised, Value};

impl Raised {
    #[cold]
    pub fn new(class: &'static Class, message: impl Into<Str>) -> Self {
        Self::with_args(class, vec![Value::Str(message.into())])
    }

    #[cold]
    pub fn with_args(class: &'static Class, args: Vec<Value>) -> Self {
        Rc::new(Exception { class, args, host_classes: Vec::new() }).into()
    }

    pub fn type_error(message: impl Into<Str>) -> Self {
        Self::new(&exceptions::TYPE_ERROR, message)
    }

    pub fn value_error(message: impl Into<Str>) -> Self {
        Self::new(&exceptions::VALUE_ERROR, message)
    }

    pub fn limit(message: impl Into<Str>) -> Self {
        Self::new(&exceptions::LIMIT_EXCEEDED, message)
    }

    /// `what` names the construct, as in "integers beyond 64 bits".
    pub fn unsupported(what: &str) -> Self {
        Self::new(&exceptions::UNSUPPORTED, format!("allot does not support {what}"))
    }

    pub fn exception(&self) -> &Rc<Exception> {
        &self.0.exception
    }

    pub fn is(&self, class: &'static Class) -> bool {
        self.0.exception.class.is_subclass_of(class)
    }

    /// False for limits and unsupported constructs, which no handler may see.
    pub fn is_catchable(&self) -> bool {
        self.is(&exceptions::BASE_EXCEPTION)
    }

    /// What making it is taken to have cost. A message may quote text of any length.
    pub fn steps_to_catch(&self) -> usize {
        let message = self.0.exception.args.first().and_then(Value::as_str);
        allot_base::limits::STEPS_AN_EXCEPTION + message.map_or(0, str::len) / 32
    }

    /// Notes where in the code's text this was raised, unless an inner place is already known.
    pub fn at(mut self, range: Range<u32>) -> Self {
        self.0.range.get_or_insert(range);
        self
    }

    pub fn range(&self) -> Option<Range<u32>> {
        self.0.range.clone()
    }

    /// Advice for the rule's author, kept apart so that `str(error)` stays Python's own text.
    pub fn with_help(mut self, help: Option<String>) -> Self {
        self.0.help = help;
        self
    }

    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl From<Rc<Exception>> for Raised {
    fn from(exception: Rc<Exception>) -> Self {
        Self(Box::new(InFlight { exception, range: None, help: None }))
    }
}

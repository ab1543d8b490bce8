//! Keeps compiled patterns: all that one decision uses, and a few small ones from one decision to the next.

use allot_base::prelude::*;

use crate::pattern::{Fault, Pattern};
use crate::script::ops;
use crate::value::{Class, Name, Outcome, Raised, Runtime, Value, exceptions};

pub fn pattern(rt: &mut Runtime, text: &Str, flags: u32) -> Outcome<Rc<Pattern>> {
    rt.step(text.len() / 16)?;
    let key = (Name::new(text.clone()), flags);
    if let Some(pattern) = rt.patterns.get(&key).and_then(|kept| kept.clone().downcast().ok()) {
        return Ok(pattern);
    }
    let pattern = from_earlier_decisions(&key)?;
    // Charged even when it was at hand, so that no decision depends on an earlier one.
    rt.step(text.len().saturating_mul(40))?;
    rt.allocate(text.len().saturating_mul(256).saturating_add(1 << 10))?;
    rt.patterns.insert(key, pattern.clone());
    Ok(pattern)
}

#[cfg(feature = "std")]
fn from_earlier_decisions(key: &(Name, u32)) -> Outcome<Rc<Pattern>> {
    use core::cell::RefCell;

    const MOST: usize = 64;
    const LARGEST: usize = 300;
    std::thread_local!(static KEPT: RefCell<OrderedMap<(Name, u32), Rc<Pattern>>> = RefCell::default());
    KEPT.with_borrow_mut(|kept| {
        if let Some(pattern) = kept.get(key) {
            return Ok(pattern.clone());
        }
        let pattern = compile(key)?;
        if key.0.len() <= LARGEST {
            if kept.len() == MOST {
                kept.shift_remove_index(0);
            }
            kept.insert(key.clone(), pattern.clone());
        }
        Ok(pattern)
    })
}

#[cfg(not(feature = "std"))]
use compile as from_earlier_decisions;

fn compile((text, flags): &(Name, u32)) -> Outcome<Rc<Pattern>> {
    Pattern::with_flags(text, *flags).map(Rc::new).map_err(|error| match error.fault {
        Fault::Limit => Raised::limit(error.message),
        Fault::Unsupported => Raised::unsupported(&error.message),
        Fault::Invalid => {
            let position = text.char_indices().take_while(|(at, _)| *at < error.offset).count();
            Raised::new(&ERROR, format!("{error} at position {position}"))
        }
    })
}

pub(super) static ERROR: Class = Class::new("re", "error").extending(&exceptions::EXCEPTION);

pub(super) fn text_of<'a>(value: &'a Value, complaint: &str) -> Outcome<&'a Str> {
    match value {
        Value::Str(text) => Ok(text),
        _ if ops::type_name(value) == "bytes" => Err(Raised::unsupported("bytes in `re`")),
        _ => Err(Raised::type_error(complaint.replace("{}", ops::type_name(value)))),
    }
}

pub(super) fn searched_text(value: &Value) -> Outcome<&Str> {
    text_of(value, "expected string or bytes-like object, got '{}'")
}

#[derive(Clone)]
pub(super) struct Compiled(pub Rc<Pattern>);

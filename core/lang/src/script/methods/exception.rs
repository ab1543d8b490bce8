//! Exceptions as values.

use crate::value::exceptions::{JOB_MAPPING_EXCEPTION, JOB_NOT_READY_EXCEPTION, OS_ERROR, STOP_ITERATION};
use crate::value::{Exception, Outcome, Raised, Runtime, Value};

pub const NAMES: &[&str] = &["add_note", "with_traceback"];

pub fn call(receiver: &Value, name: &str) -> Outcome<Option<Value>> {
    match name {
        "with_traceback" => Ok(Some(receiver.clone())),
        "add_note" => Err(Raised::unsupported("notes on exceptions")),
        _ => Ok(None),
    }
}

pub fn attribute(rt: &mut Runtime, exception: &Exception, name: &str) -> Option<Outcome> {
    let is = |class| exception.class.is_subclass_of(class);
    let index = match name {
        "args" => return Some(rt.tuple(exception.args.clone())),
        "__traceback__" => return Some(Ok(Value::None)),
        "errno" | "strerror" | "filename" if is(&OS_ERROR) && exception.args.len() < 2 => return Some(Ok(Value::None)),
        "errno" if is(&OS_ERROR) => 0,
        "strerror" if is(&OS_ERROR) => 1,
        "filename" if is(&OS_ERROR) => 2,
        "failure_message" if is(&JOB_MAPPING_EXCEPTION) => 0,
        "job_state" if is(&JOB_NOT_READY_EXCEPTION) => 0,
        "message" if is(&JOB_NOT_READY_EXCEPTION) => 1,
        "value" if is(&STOP_ITERATION) => 0,
        _ => return None,
    };
    Some(Ok(exception.args.get(index).cloned().into()))
}

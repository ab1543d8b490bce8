//! Exceptions as values.

use allot_base::prelude::*;

use crate::value::exceptions::{JOB_MAPPING_EXCEPTION, JOB_NOT_READY_EXCEPTION, OS_ERROR, STOP_ITERATION};
use crate::value::{Args, Class, Exception, Outcome, Raised, Runtime, Value};

pub const NAMES: &[&str] = &["add_note", "with_traceback"];

pub fn new_exception(rt: &mut Runtime, class: &'static Class, args: Args) -> Outcome {
    let args = if class.is_subclass_of(&JOB_MAPPING_EXCEPTION) {
        let ([message], []) = args.bind(class.name, ["failure_message"], [])?;
        vec![message.clone()]
    } else if class.is_subclass_of(&JOB_NOT_READY_EXCEPTION) {
        let ([], given) = args.bind(class.name, [], ["job_state", "message"])?;
        let count = given.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        given[..count].iter().map(|value| value.cloned().into()).collect()
    } else if args.keywords.is_empty() {
        args.positional.to_vec()
    } else {
        return Err(Raised::type_error(format!("{}() takes no keyword arguments", class.name)));
    };
    rt.exception(Rc::new(Exception { class, args, host_classes: Vec::new() }))
}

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

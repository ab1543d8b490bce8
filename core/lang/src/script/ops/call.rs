//! Calling a function, a class or an object.

use allot_base::prelude::*;

use super::basic::type_name;
use crate::value::exceptions::{BASE_EXCEPTION, JOB_MAPPING_EXCEPTION, JOB_NOT_READY_EXCEPTION};
use crate::value::{Args, Class, Exception, Outcome, Raised, Runtime, Value};

/// An object that runs other code when it is called goes one level deeper itself.
pub fn call(rt: &mut Runtime, callee: &Value, args: Args) -> Outcome {
    let result = match callee {
        Value::Object(object) => object.call(rt, args),
        Value::Function(function) => Some(rt.nested(|rt| (function.call)(rt, args))),
        Value::Class(class) => Some(rt.nested(|rt| construct(rt, class, args))),
        _ => None,
    };
    result.unwrap_or_else(|| Err(Raised::type_error(format!("'{}' object is not callable", type_name(callee)))))
}

fn construct(rt: &mut Runtime, class: &'static Class, args: Args) -> Outcome {
    match class.construct {
        Some(construct) => construct(rt, args),
        None if class.is_subclass_of(&BASE_EXCEPTION) => new_exception(rt, class, args),
        None => Err(Raised::unsupported(&format!("making `{}` objects", class.name))),
    }
}

pub fn is_callable(value: &Value) -> bool {
    match value {
        Value::Function(_) | Value::Class(_) => true,
        Value::Object(object) => object.is_callable(),
        _ => false,
    }
}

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

//! The instructions for loops, exceptions and `with`.

use allot_base::prelude::*;

use super::super::code::{FlowOp, Label, Operand, Temp};
use super::frame::Frame;
use super::generator::{self, Resumed, instantiate};
use crate::script::{access, classes, host, ops};
use crate::value::exceptions::{ASSERTION_ERROR, ATTRIBUTE_ERROR, BASE_EXCEPTION, RUNTIME_ERROR};
use crate::value::{Args, Class, Exception, Object, Outcome, Raised, Runtime, Value};

/// An exception in flight, while it waits in a register. Rule code never sees one.
struct Caught(Raised);

impl Object for Caught {
    fn class(&self) -> &'static Class {
        &classes::OBJECT
    }
}

pub(super) fn hold(raised: Raised) -> Value {
    Value::Object(Rc::new(Caught(raised)))
}

impl Frame<'_> {
    #[inline(never)]
    pub(super) fn flow(&mut self, rt: &mut Runtime, op: &FlowOp) -> Outcome<()> {
        match op {
            FlowOp::Iterate { cursor, of } => self.iterate(rt, *cursor, *of),
            FlowOp::Iterator(temp) => ops::iter(rt, self.temp(*temp)).map(|iterator| self.set(*temp, iterator)),
            FlowOp::Send { iterator, value, done } => self.send(rt, *iterator, *value, *done),
            FlowOp::Raise { exception, cause } => self.raise(rt, *exception, *cause),
            FlowOp::Reraise(caught) => Err(self.caught(*caught)),
            FlowOp::LeaveGenerator(caught) => Err(generator::leaving(self.caught(Some(*caught)))),
            FlowOp::FailAssertion(message) => Err(Raised::with_args(
                &ASSERTION_ERROR,
                message.iter().map(|message| self.get(*message).clone()).collect(),
            )),
            FlowOp::Unsupported(what) => Err(Raised::unsupported(what)),
            FlowOp::Except { caught, class, otherwise } => {
                if !catches(rt, self.get(*class), self.caught(Some(*caught)).exception())? {
                    self.go_to(*otherwise);
                }
                Ok(())
            }
            FlowOp::Exception { to, caught } => {
                rt.exception(self.caught(Some(*caught)).exception().clone()).map(|exception| self.set(*to, exception))
            }
            FlowOp::Finally { link, target } => {
                self.set(*link, Value::Int(self.next as i64));
                self.go_to(*target);
                Ok(())
            }
            FlowOp::Resume { link } => ops::to_int(rt, self.temp(*link)).map(|next| self.next = next as usize),
            FlowOp::Enter { to, manager } => enter(rt, self.temp(*manager)).map(|entered| self.set(*to, entered)),
            FlowOp::Exit { manager, caught } => exit(rt, self.temp(*manager), caught.map(|_| self.caught(*caught))),
        }
    }

    #[inline(never)]
    pub(super) fn iterate(&mut self, rt: &mut Runtime, cursor: u32, of: Operand) -> Outcome<()> {
        self.cursors.truncate(cursor as usize);
        if self.cursors.capacity() == 0 {
            *self.cursors = Vec::with_capacity(2);
        }
        ops::iterate(rt, self.get(of)).map(|cursor| self.cursors.push(cursor))
    }

    fn caught(&self, temp: Option<Temp>) -> Raised {
        match temp.and_then(|temp| self.temp(temp).downcast::<Caught>()) {
            Some(Caught(raised)) => raised.clone(),
            None => Raised::new(&RUNTIME_ERROR, "No active exception to reraise"),
        }
    }

    fn raise(&self, rt: &mut Runtime, exception: Operand, cause: Option<Operand>) -> Outcome<()> {
        let raised = instantiate(rt, self.get(exception), "exceptions")?;
        if let Some(cause) = cause.map(|cause| self.get(cause)).filter(|cause| !cause.is_none()) {
            instantiate(rt, cause, "exception causes")?;
        }
        Err(raised)
    }

    fn send(&mut self, rt: &mut Runtime, iterator: Temp, value: Temp, done: Label) -> Outcome<()> {
        match generator::send(rt, self.temp(iterator), self.temp(value))? {
            Resumed::Yielded(item) => self.set(value, item),
            Resumed::Returned(result) => {
                self.set(value, result);
                self.go_to(done);
            }
        }
        Ok(())
    }
}

fn catches(rt: &mut Runtime, wanted: &Value, exception: &Exception) -> Outcome<bool> {
    let classes = if let Value::Tuple(classes) = wanted { classes } else { core::slice::from_ref(wanted) };
    let mut found = false;
    ops::scan(rt, classes.len())?;
    for class in classes {
        found |= match class {
            Value::Class(class) if class.is_subclass_of(&BASE_EXCEPTION) => exception.class.is_subclass_of(class),
            _ => host::catches(rt, class, exception)?,
        };
    }
    Ok(found)
}

fn enter(rt: &mut Runtime, manager: &Value) -> Outcome {
    access::call_method(rt, manager, "__enter__", Args::default()).map_err(|raised| {
        if !raised.is(&ATTRIBUTE_ERROR) {
            return raised;
        }
        Raised::type_error(format!(
            "'{}' object does not support the context manager protocol",
            ops::type_name(manager)
        ))
    })
}

fn exit(rt: &mut Runtime, manager: &Value, raised: Option<Raised>) -> Outcome<()> {
    let mut arguments = [const { Value::None }; 3];
    if let Some(exception) = raised.as_ref().map(Raised::exception) {
        arguments = [Value::Class(exception.class), rt.exception(exception.clone())?, Value::None];
    }
    let swallows = access::call_method(rt, manager, "__exit__", Args::of(&arguments))?;
    match raised {
        Some(raised) if !ops::truth(rt, &swallows)? => Err(raised),
        _ => Ok(()),
    }
}

//! The main loop, and the most common instructions.

use allot_base::prelude::*;

use super::closure::Call;
use super::frame::{Frame, Held, storage};
use super::{data, flow};
use crate::script::python::code::{Arguments, Code, DataOp, FlowOp, Op, Operand, Temp};
use crate::script::{access, ops};
use crate::value::{Args, Outcome, Raised, Runtime, Value};

#[inline(always)]
pub(crate) fn run(rt: &mut Runtime, code: &Code) -> Outcome {
    match code.opening.as_ref().and_then(|opening| opening.result(rt, code)) {
        Some(result) => rt.step(code.cost as usize).map(|()| result),
        None => run_with(rt, code, None),
    }
}

/// Runs a block to its end, or the code of a function for this call. Most frames fit on the native stack, where all
/// of the room has to be set first.
#[inline(always)]
pub(super) fn run_with(rt: &mut Runtime, code: &Code, call: Option<&Call>) -> Outcome {
    match (code.variables.len(), code.temps) {
        (..=4, ..=4) => run_on_stack::<4, 4>(rt, code, call),
        (..=12, ..=8) => run_on_stack::<12, 8>(rt, code, call),
        (..=48, ..=24) => run_on_stack::<48, 24>(rt, code, call),
        _ => run_on_heap(rt, code, call),
    }
}

#[inline(never)]
fn run_on_stack<const VARIABLES: usize, const TEMPS: usize>(
    rt: &mut Runtime,
    code: &Code,
    call: Option<&Call>,
) -> Outcome {
    let mut held = [const { Held::Nothing }; VARIABLES];
    let mut temps = [const { Value::None }; TEMPS];
    let outcome = run_in(rt, code, call, &mut held[..code.variables.len()], &mut temps[..code.temps as usize]);
    core::mem::forget((held, temps));
    outcome
}

#[cold]
fn run_on_heap(rt: &mut Runtime, code: &Code, call: Option<&Call>) -> Outcome {
    let (mut held, mut temps) = storage(code);
    run_in(rt, code, call, &mut held, &mut temps)
}

/// Drops the values in `held` and `temps` before it returns.
#[inline(always)]
fn run_in(rt: &mut Runtime, code: &Code, call: Option<&Call>, held: &mut [Held], temps: &mut [Value]) -> Outcome {
    let ClearOnDrop(held, temps) = &mut ClearOnDrop(held, temps);
    rt.step(code.cost as usize)?;
    call.map_or(Ok(()), |call| call.bind(rt, held))?;
    Frame { code, held, temps, cursors: &mut Vec::new(), next: 0, awaits: None }.run(rt)
}

/// Drops only the values that need it, which in a frame are few.
struct ClearOnDrop<'a>(pub &'a mut [Held], &'a mut [Value]);

impl Drop for ClearOnDrop<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.iter_mut().for_each(Held::release);
        self.1.iter_mut().filter(|value| value.is_counted()).for_each(|value| *value = Value::None);
    }
}

impl Frame<'_> {
    /// Runs until the code returns or yields.
    pub fn run(&mut self, rt: &mut Runtime) -> Outcome {
        loop {
            match self.run_until_raised(rt) {
                Ok(value) => return Ok(value),
                Err(raised) => {
                    let steps = raised.steps_to_catch();
                    self.handle(raised).and_then(|()| rt.step(steps))?;
                }
            }
        }
    }

    /// Goes to the handler of the instruction that last ran.
    #[cold]
    pub fn handle(&mut self, raised: Raised) -> Outcome<()> {
        let Some(failed) = self.code.sites.get(self.next.wrapping_sub(1)) else { return Err(raised) };
        let raised = raised.at(failed.range.clone());
        let Some((label, temp)) = failed.handler.filter(|_| raised.is_catchable()) else { return Err(raised) };
        self.set(temp, flow::hold(raised));
        self.go_to(label);
        Ok(())
    }

    fn run_until_raised(&mut self, rt: &mut Runtime) -> Outcome {
        let instructions = &self.code.instructions[..];
        // After an instruction that may have jumped, the loop starts again from `next`.
        'jumped: loop {
            for op in &instructions[self.next..] {
                self.next += 1;
                match op {
                    Op::Copy { to, from } => self.set(*to, self.get(*from).clone_inline()),
                    Op::Load { to, slot } => match &self.held[*slot as usize] {
                        Held::Value(value) => self.set(*to, value.clone_inline()),
                        _ => self.load_from_outside(rt, *slot, *to)?,
                    },
                    Op::Store { slot, from } => {
                        let value = self.take(*from);
                        self.store(*slot, Held::Value(value));
                    }
                    Op::Attribute { to, of, name } => self.set(*to, access::attribute(rt, self.get(*of), name)?),
                    Op::Item { to, of, index } => self.set(*to, ops::item(rt, self.get(*of), self.get(*index))?),
                    Op::Binary { to, operator, left, right } => {
                        self.set(*to, ops::binary(rt, *operator, self.get(*left), self.get(*right))?);
                    }
                    Op::Is { to, negated, left, right } => {
                        self.set(*to, Value::Bool(ops::identical(self.get(*left), self.get(*right)) != *negated));
                    }
                    Op::In { to, negated, left, right } => {
                        self.set(*to, Value::Bool(ops::contains(rt, self.get(*right), self.get(*left))? != *negated));
                    }
                    Op::Not { to, of } => self.set(*to, Value::Bool(!ops::truth(rt, self.get(*of))?)),
                    Op::Call { to, callee, method, arguments } => {
                        self.set(*to, self.call(rt, *callee, method.as_deref(), arguments)?);
                    }
                    Op::Join { to, parts } => self.join(rt, parts).map(|text| self.set(*to, text))?,
                    Op::Jump(target) => {
                        self.go_to(*target);
                        continue 'jumped;
                    }
                    Op::Branch { test, when, target } => {
                        if ops::truth(rt, self.get(*test))? == *when {
                            self.go_to(*target);
                            continue 'jumped;
                        }
                    }
                    Op::Repeat { target, cost } => {
                        rt.step(*cost as usize).map(|()| self.go_to(*target))?;
                        continue 'jumped;
                    }
                    Op::Next { to, cursor, done } => {
                        let Some(item) = self.cursors[*cursor as usize].next(rt)? else {
                            self.go_to(*done);
                            continue 'jumped;
                        };
                        self.set(*to, item);
                    }
                    Op::Answer { to, name, skip } => {
                        if rt.answer_bits() & name.bit() != 0
                            && let Some(answer) = rt.answer(name)?
                        {
                            self.set(*to, answer);
                            self.go_to(*skip);
                            continue 'jumped;
                        }
                    }
                    Op::Get { dict, key, default, target } => {
                        self.look_up(rt, *dict, *key, *default, *target)?;
                        continue 'jumped;
                    }
                    Op::Return(from) => return Ok(self.take(*from)),
                    Op::Yield { to, from } => {
                        self.awaits = Some(*to);
                        return Ok(self.get(*from).clone());
                    }
                    Op::Data(DataOp::Build { to, container, first, count }) => {
                        self.build(rt, *to, *container, *first..first + count)?;
                    }
                    Op::Data(DataOp::Format { value, conversion: None, spec: None }) => self.make_text(rt, *value)?,
                    Op::Data(op) => self.data(rt, op)?,
                    Op::Flow(FlowOp::Iterate { cursor, of }) => self.iterate(rt, *cursor, *of)?,
                    Op::Flow(op) => {
                        self.flow(rt, op)?;
                        continue 'jumped;
                    }
                    Op::Shortcut { by, target } => {
                        if self.takes(rt, by)? {
                            self.go_to(*target);
                            continue 'jumped;
                        }
                    }
                    Op::Match { subject, test, otherwise } => {
                        if !self.matches(rt, *subject, test)? {
                            self.go_to(*otherwise);
                            continue 'jumped;
                        }
                    }
                }
            }
            return Ok(Value::None);
        }
    }

    #[inline(always)]
    pub fn call(&self, rt: &mut Runtime, callee: Operand, method: Option<&str>, arguments: &Arguments) -> Outcome {
        match arguments {
            Arguments::Listed { first, count, keywords } if keywords.is_empty() => {
                self.invoke(rt, callee, method, Args::of(&self.temps[*first as usize..][..*count as usize]))
            }
            _ => self.call_with_keywords(rt, callee, method, arguments),
        }
    }

    #[inline(never)]
    fn call_with_keywords(
        &self,
        rt: &mut Runtime,
        callee: Operand,
        method: Option<&str>,
        arguments: &Arguments,
    ) -> Outcome {
        let (gathered, one, named): (_, _, Vec<(Str, Value)>);
        let args = match arguments {
            Arguments::Listed { first, count, keywords } => {
                let (positional, values) = self.temps[*first as usize..].split_at(*count as usize);
                if let [keyword] = &keywords[..] {
                    one = [(keyword.clone(), values[0].clone())];
                    Args { positional, keywords: &one }
                } else {
                    named = keywords.iter().cloned().zip(values.iter().cloned()).collect();
                    Args { positional, keywords: &named }
                }
            }
            Arguments::Gathered(list) => {
                gathered = data::take_arguments(self.temp(*list), self.temp(list + 1))?;
                Args { positional: &gathered.0, keywords: &gathered.1 }
            }
        };
        self.invoke(rt, callee, method, args)
    }

    #[inline(always)]
    pub fn invoke(&self, rt: &mut Runtime, callee: Operand, method: Option<&str>, args: Args) -> Outcome {
        match method {
            Some(name) => access::call_method(rt, self.get(callee), name, args),
            None => ops::call(rt, self.get(callee), args),
        }
    }

    #[inline(never)]
    fn join(&self, rt: &mut Runtime, parts: &[Operand]) -> Outcome {
        if let [only] = parts {
            return ops::text(rt, self.get(*only)).map(Value::Str);
        }
        rt.built_text(|rt, text| {
            parts.iter().try_for_each(|part| match self.get(*part) {
                Value::Str(part) => ops::push(rt, text, part),
                Value::Int(number) => ops::push(rt, text, itoa::Buffer::new().format(*number)),
                other => ops::text(rt, other).and_then(|part| ops::push(rt, text, &part)),
            })
        })
    }

    /// An integer is left for [`Frame::join`] to write.
    #[inline]
    fn make_text(&mut self, rt: &mut Runtime, temp: Temp) -> Outcome<()> {
        match self.temp(temp) {
            Value::Str(_) | Value::Int(_) => Ok(()),
            other => ops::text(rt, other).map(|text| self.set(temp, Value::Str(text))),
        }
    }
}

//! A host object as rule code sees it: every use becomes a question.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::Question;
use super::handle::{Handle, Origin, unavailable};
use super::imports::own_module;
use super::wire::{self, ask_for_value};
use crate::script::ops;
use crate::value::{Args, Class, Object, Operator, Outcome, Raised, Runtime, Value, exceptions};

static HOST_OBJECT: Class = Class::new("allot", "HostObject");

impl Handle {
    /// Asks a question about this object and the given values.
    fn ask_with<const N: usize>(
        &self,
        runtime: &mut Runtime,
        values: [&Value; N],
        question: impl FnOnce(Data, [Data; N]) -> Question,
    ) -> Outcome {
        let of = self.reference(runtime, &self.name)?;
        let mut encoded = [const { Data::Null }; N];
        for (slot, value) in encoded.iter_mut().zip(values) {
            *slot = wire::encode(runtime, value)?;
        }
        ask_for_value(runtime, &self.name, &question(of, encoded))
    }

    /// `None` among the operands stands for this object.
    fn operate_on(&self, runtime: &mut Runtime, symbol: &str, operands: &[Option<&Value>]) -> Outcome {
        let own = self.reference(runtime, &self.name)?;
        let operands = operands.iter().map(|value| value.map_or(Ok(own.clone()), |value| wire::encode(runtime, value)));
        let question = Question::Operator { symbol: symbol.into(), operands: operands.collect::<Outcome<_>>()? };
        ask_for_value(runtime, &self.name, &question)
    }

    pub(super) fn operator(&self, runtime: &mut Runtime, symbol: &str, operands: &[&Value; 2]) -> Outcome {
        self.operate_on(runtime, symbol, &operands.map(Some))
    }

    fn member_name(&self, member: &str) -> String {
        const LONGEST: usize = 200;
        if self.name.len() > LONGEST { member.into() } else { format!("{}.{member}", self.name) }
    }

    pub fn read(&self, runtime: &mut Runtime, member: &str) -> Outcome {
        let name = self.member_name(member);
        if let Some(answer) = runtime.answer(&name)? {
            return Ok(answer);
        }
        if let Some(module) = own_module(runtime, &name) {
            return module;
        }
        if self.has_no_host(runtime) {
            if member.starts_with("__") {
                return Err(Raised::new(&exceptions::ATTRIBUTE_ERROR, member));
            }
            let leads_on = |key: &str| key.strip_prefix(&name).is_some_and(|rest| rest.starts_with('.'));
            if runtime.job.answers.iter().any(|(key, _)| leads_on(key)) {
                return runtime.object(Self::out_of_reach(&name));
            }
        }
        let of = self.reference(runtime, &name)?;
        ask_for_value(runtime, &name, &Question::Attribute { of, name: member.into() })
    }

    pub fn invoke(&self, runtime: &mut Runtime, method: Option<&str>, args: Args) -> Outcome {
        let name = method.map_or_else(|| self.name.to_string(), |method| self.member_name(method));
        if let Some(answer) = runtime.answer(&name)? {
            return Ok(answer);
        }
        let of = self.reference(runtime, &name)?;
        let positional = args.positional.iter().map(|value| wire::encode(runtime, value)).collect::<Outcome<_>>()?;
        let keywords = args.keywords.iter().map(|(key, value)| Ok((key.clone(), wire::encode(runtime, value)?)));
        let keywords = Data::Map(keywords.collect::<Outcome<_>>()?);
        ask_for_value(runtime, &name, &Question::Call { of, method: method.map(Str::from), args: positional, keywords })
    }

    fn has_no_host(&self, runtime: &Runtime) -> bool {
        runtime.host.live.is_none() || self.is_absent()
    }

    /// With no host, an object can still be tested and compared. For anything but a root that is a guess.
    fn guess(&self, runtime: &mut Runtime, guess: &str) -> Outcome<()> {
        match self.origin {
            Origin::Step => return Err(unavailable(runtime, &self.name, None)),
            Origin::Absent => runtime.warn("host-unavailable", format!("with no host, `{}` is {guess}", self.name)),
            Origin::Root | Origin::Answer => {}
        }
        Ok(())
    }

    fn shown(&self, runtime: &mut Runtime, repr: bool, spec: &str) -> Outcome<String> {
        if self.origin == Origin::Root && runtime.host.live.is_none() {
            return Ok(format!("<{}>", self.name));
        }
        let text = self.ask_with(runtime, [], |of, []| Question::Text { of, repr, spec: spec.into() })?;
        text.as_str().map(String::from).ok_or_else(|| wire::malformed(&self.name))
    }
}

impl Object for Handle {
    fn class(&self) -> &'static Class {
        &HOST_OBJECT
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        Some(self.read(runtime, name))
    }

    fn set_attribute(&self, runtime: &mut Runtime, name: &str, value: Value) -> Option<Outcome<()>> {
        let question = |of, [value]: [Data; 1]| Question::SetAttribute { of, name: name.into(), value };
        Some(self.ask_with(runtime, [&value], question).map(drop))
    }

    fn call_method(&self, runtime: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        Some(match (name, args.positional) {
            ("__enter__", []) => self.ask_with(runtime, [], |of, []| Question::Enter { of }),
            ("__exit__", [_, error, _]) => self.ask_with(runtime, [error], |of, [error]| Question::Exit { of, error }),
            _ => self.invoke(runtime, Some(name), args),
        })
    }

    fn call(&self, runtime: &mut Runtime, args: Args) -> Option<Outcome> {
        Some(self.invoke(runtime, None, args))
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn item(&self, runtime: &mut Runtime, key: &Value) -> Option<Outcome> {
        Some(self.ask_with(runtime, [key], |of, [key]| Question::Item { of, key }))
    }

    fn set_item(&self, runtime: &mut Runtime, key: &Value, value: Option<Value>) -> Option<Outcome<()>> {
        let outcome = match &value {
            Some(value) => {
                self.ask_with(runtime, [key, value], |of, [key, value]| Question::SetItem { of, key, value })
            }
            None => self.ask_with(runtime, [key], |of, [key]| Question::DeleteItem { of, key }),
        };
        Some(outcome.map(drop))
    }

    fn contains(&self, runtime: &mut Runtime, item: &Value) -> Option<Outcome<bool>> {
        Some(self.operate_on(runtime, "in", &[Some(item), None]).and_then(|found| ops::truth(runtime, &found)))
    }

    fn length(&self, runtime: &mut Runtime) -> Option<Outcome<usize>> {
        Some(self.operate_on(runtime, "len", &[None]).and_then(|length| match length {
            Value::Int(length) => usize::try_from(length).map_err(|_| wire::malformed(&self.name)),
            _ => Err(wire::malformed(&self.name)),
        }))
    }

    fn truth(&self, runtime: &mut Runtime) -> Option<Outcome<bool>> {
        if self.origin == Origin::Root || self.is_absent() {
            return Some(self.guess(runtime, "taken to be true").map(|()| true));
        }
        let answer = self.ask_with(runtime, [], |of, []| Question::Truth { of });
        Some(answer.map(|answer| matches!(answer, Value::Bool(true))))
    }

    fn iterate(&self, runtime: &mut Runtime) -> Option<Outcome> {
        Some(self.ask_with(runtime, [], |of, []| Question::Iterate { of }))
    }

    fn is_iterator(&self) -> bool {
        self.is_iterator
    }

    fn next(&self, runtime: &mut Runtime) -> Outcome<Option<Value>> {
        match self.ask_with(runtime, [], |of, []| Question::Next { of })? {
            Value::List(items) => Ok(items.take().pop()),
            _ => Err(wire::malformed(&self.name)),
        }
    }

    fn operate(&self, runtime: &mut Runtime, operator: Operator, other: &Value, reflected: bool) -> Option<Outcome> {
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        if is_equality && (self.origin == Origin::Root || self.is_absent()) {
            return self.guess(runtime, "taken to equal only itself").err().map(Err);
        }
        let operands = if reflected { [Some(other), None] } else { [None, Some(other)] };
        Some(self.operate_on(runtime, operator.symbol(), &operands))
    }

    fn operate_unary(&self, runtime: &mut Runtime, symbol: &str) -> Option<Outcome> {
        Some(self.operate_on(runtime, symbol, &[None]))
    }

    fn as_builtin(&self) -> Option<Value> {
        self.plain.clone()
    }

    fn repr(&self, runtime: &mut Runtime) -> Outcome<String> {
        self.shown(runtime, true, "")
    }

    fn text(&self, runtime: &mut Runtime) -> Outcome<String> {
        self.shown(runtime, false, "")
    }

    fn format(&self, runtime: &mut Runtime, spec: &str) -> Option<Outcome<String>> {
        Some(self.shown(runtime, false, spec))
    }
}

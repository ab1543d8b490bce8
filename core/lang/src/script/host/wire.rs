//! Asks the host a question. Values cross the boundary as JSON, with a `$` key for whatever JSON lacks.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::handle::{Handle, unavailable};
use crate::protocol::{Answer, Question};
use crate::script::{access, classes, modules, ops};
use crate::value::{Args, Class, Entries, Exception, Outcome, QUESTION_STEPS, Raised, Runtime, Value, exceptions};

const TIMEDELTA_PARTS: [&str; 3] = ["days", "seconds", "microseconds"];

fn tagged(tag: &str, data: Data) -> Data {
    Data::map([(tag, data)])
}

fn dotted(class: &Class) -> Str {
    format!("{}.{}", class.module, class.name).into()
}

pub(super) fn malformed(name: &str) -> Raised {
    Raised::type_error(format!("the host's answer for `{name}` is malformed"))
}

pub(super) fn encode(runtime: &mut Runtime, value: &Value) -> Outcome<Data> {
    runtime.allocate_items(1)?;
    Ok(match value {
        Value::None => Data::Null,
        Value::Bool(flag) => Data::Bool(*flag),
        Value::Int(number) => Data::Int(*number),
        Value::Float(number) if number.is_finite() => Data::Float(*number),
        Value::Float(number) => tagged("$float", Data::Str(ops::float_repr(*number).into())),
        Value::Str(text) => {
            runtime.allocate(text.len())?;
            Data::Str(text.clone())
        }
        Value::List(_) => encode_items(runtime, value)?,
        Value::Tuple(_) => tagged("$tuple", encode_items(runtime, value)?),
        Value::Set(_) => tagged("$set", encode_items(runtime, value)?),
        Value::Dict(dict) => {
            let entries = dict.entries.borrow().clone();
            runtime.nested(|runtime| encode_dict(runtime, &entries))?
        }
        Value::Class(class) => tagged("$class", Data::Str(dotted(class))),
        Value::Exception(exception) => {
            let own = exception.class.lineage().map(dotted);
            let classes = Data::list(exception.host_classes.iter().cloned().chain(own).map(Data::Str));
            Data::map([("$exception", classes), ("args", encode_all(runtime, &exception.args)?)])
        }
        Value::Object(object) if value.downcast::<Handle>().is_none() && object.is_iterator() => {
            encode_items(runtime, value)?
        }
        Value::Object(_) | Value::Function(_) | Value::Module(_) => encode_object(runtime, value)?,
    })
}

fn encode_items(runtime: &mut Runtime, iterable: &Value) -> Outcome<Data> {
    let items = ops::collect(runtime, iterable)?;
    encode_all(runtime, &items)
}

fn encode_all(runtime: &mut Runtime, items: &[Value]) -> Outcome<Data> {
    runtime.nested(|runtime| items.iter().map(|item| encode(runtime, item)).collect::<Outcome<_>>().map(Data::List))
}

fn encode_dict(runtime: &mut Runtime, entries: &Entries) -> Outcome<Data> {
    let plain_keys = entries.keys().map(|key| key.value().as_str().filter(|text| !text.starts_with('$')));
    if let Some(keys) = plain_keys.collect::<Option<Vec<_>>>() {
        let pairs = keys.into_iter().zip(entries.values()).map(|(key, item)| Ok((key.into(), encode(runtime, item)?)));
        return pairs.collect::<Outcome<_>>().map(Data::Map);
    }
    let pairs = entries.iter().map(|(key, item)| encode_all(runtime, &[key.value().clone(), item.clone()]));
    Ok(tagged("$dict", Data::List(pairs.collect::<Outcome<_>>()?)))
}

fn host_twin(value: &Value) -> Option<&Handle> {
    if let Value::Object(object) = value { object.host_twin()?.downcast_ref() } else { None }
}

fn encode_object(runtime: &mut Runtime, value: &Value) -> Outcome<Data> {
    if let Some(handle) = value.downcast::<Handle>().or_else(|| host_twin(value)) {
        return handle.reference(runtime, handle.name());
    }
    let attributes = |runtime: &mut Runtime, names: [&str; 3]| {
        let parts = names.iter().map(|name| access::attribute(runtime, value, name)).collect::<Outcome<Vec<_>>>()?;
        encode_all(runtime, &parts)
    };
    let class = classes::class_of(value);
    Ok(match (class.module, class.name) {
        ("datetime", "date" | "datetime" | "time") => {
            let text = access::call_method(runtime, value, "isoformat", Args::default())?;
            tagged(&format!("${}", class.name), encode(runtime, &text)?)
        }
        ("datetime", "timedelta") => tagged("$timedelta", attributes(runtime, TIMEDELTA_PARTS)?),
        ("builtins", "slice") => tagged("$slice", attributes(runtime, ["start", "stop", "step"])?),
        ("builtins", "bytes") => tagged("$bytes", encode_items(runtime, value)?),
        ("builtins", "range" | "dict_keys" | "dict_values" | "dict_items") => encode_items(runtime, value)?,
        _ => match if let Value::Object(object) = value { object.as_builtin() } else { None } {
            Some(plain) => encode(runtime, &plain)?,
            None => return Err(Raised::unsupported(&format!("passing a '{}' object to the host", class.name))),
        },
    })
}

/// `name` is how rule code came by the value.
pub(super) fn decode(runtime: &mut Runtime, name: &str, data: &Data) -> Outcome {
    match data {
        Data::Str(text) => runtime.allocate(text.len()).map(|()| Value::Str(text.clone())),
        Data::List(items) => decode_all(runtime, name, items).and_then(|items| runtime.list(items)),
        Data::Map(entries) => {
            if let Some((tag, content)) = entries.iter().find(|(key, _)| key.starts_with('$')) {
                return decode_tagged(runtime, name, &tag[1..], content, data);
            }
            let mut decoded = Entries::default();
            for (key, item) in entries.iter() {
                decoded.insert(crate::value::Key::text(key.clone()), decode(runtime, name, item)?);
            }
            runtime.dict(decoded)
        }
        _ => runtime.value_of(data),
    }
}

fn decode_all(runtime: &mut Runtime, name: &str, items: &[Data]) -> Outcome<Vec<Value>> {
    items.iter().map(|item| decode(runtime, name, item)).collect()
}

fn decode_tagged(runtime: &mut Runtime, name: &str, tag: &str, content: &Data, whole: &Data) -> Outcome {
    let bad = || malformed(name);
    let construct = |runtime: &mut Runtime, class: &str, args: &[Value]| {
        let class = class_named(runtime, class).ok_or_else(bad)?;
        ops::call(runtime, &class, Args::of(args))
    };
    match (tag, content) {
        ("handle", Data::Int(number)) => decode_handle(runtime, name, *number, whole),
        ("tuple", Data::List(items)) => decode_all(runtime, name, items).and_then(|items| runtime.tuple(items)),
        ("set" | "dict" | "bytes" | "float", _) => {
            let content = decode(runtime, name, content)?;
            construct(runtime, &format!("builtins.{tag}"), &[content])
        }
        ("date" | "datetime" | "time", Data::Str(text)) => {
            let class = class_named(runtime, &format!("datetime.{tag}")).ok_or_else(bad)?;
            access::call_method(runtime, &class, "fromisoformat", Args::of(&[Value::Str(text.clone())]))
        }
        ("timedelta", Data::List(parts)) => {
            let parts = decode_all(runtime, name, parts)?;
            construct(runtime, "datetime.timedelta", &parts)
        }
        ("exception", Data::List(classes)) => {
            let classes: Vec<Str> = classes.iter().filter_map(Data::as_str).map(Str::from).collect();
            let args = whole.get("args").and_then(Data::as_list).unwrap_or_default();
            exception(runtime, name, &classes, args).and_then(|exception| runtime.exception(exception))
        }
        _ => Err(bad()),
    }
}

/// One value for each handle, so that `is` works and a host object can be a key.
fn decode_handle(runtime: &mut Runtime, name: &str, number: i64, whole: &Data) -> Outcome {
    if let Some(known) = runtime.host.handles.get(&number) {
        return Ok(known.clone());
    }
    let text = |key| whole.get(key).and_then(Data::as_str);
    let own = text("class").and_then(|class| class_named(runtime, class));
    if let Some(own) = own.or_else(|| (runtime.vocabulary.root_object)(runtime, text("root")?)) {
        return Ok(own);
    }
    let handle = Handle {
        name: name.into(),
        reference: tagged("$handle", Data::Int(number)).into(),
        class_name: text("class").map(Str::from),
        plain: whole.get("plain").map(|plain| decode(runtime, name, plain)).transpose()?,
        is_iterator: whole.get("iterator") == Some(&Data::Bool(true)),
        ..Handle::default()
    };
    let value = runtime.object(handle)?;
    runtime.host.handles.insert(number, value.clone());
    Ok(value)
}

/// The engine's own class with this dotted name.
fn class_named(runtime: &mut Runtime, dotted: &str) -> Option<Value> {
    let class = match dotted.rsplit_once('.')? {
        ("builtins", name) => classes::class_named(name).map(Value::Class),
        (module, name) => modules::importable(runtime, module)?.member(runtime, name),
    };
    class.filter(|class| matches!(class, Value::Class(_)))
}

pub(super) fn exception(runtime: &mut Runtime, name: &str, classes: &[Str], args: &[Data]) -> Outcome<Rc<Exception>> {
    let nearest = classes.iter().find_map(|dotted| match class_named(runtime, dotted) {
        Some(Value::Class(class)) if class.is_subclass_of(&exceptions::BASE_EXCEPTION) => Some(class),
        _ => None,
    });
    let class = nearest.unwrap_or(&exceptions::EXCEPTION);
    Ok(Rc::new(Exception { class, args: decode_all(runtime, name, args)?, host_classes: classes.to_vec() }))
}

/// Puts one question, about the thing called `name`, and returns the answer still encoded.
pub(super) fn ask(runtime: &mut Runtime, name: &str, question: &Question) -> Outcome<allot_base::data::Data> {
    let Some(host) = runtime.host.live.clone() else { return Err(unavailable(runtime, name, None)) };
    runtime.step(QUESTION_STEPS)?;
    match host.ask(question) {
        Answer::Value(data) => Ok(data),
        Answer::Raise(raised) => Err(exception(runtime, name, &raised.classes, &raised.args)?.into()),
        Answer::Refuse(reason) => Err(unavailable(runtime, name, Some(reason))),
    }
}

pub(super) fn ask_for_value(runtime: &mut Runtime, name: &str, question: &Question) -> Outcome {
    let answer = ask(runtime, name, question)?;
    decode(runtime, name, &answer)
}

pub(super) fn ask_import(runtime: &mut Runtime, name: Str, question: &Question) -> Outcome {
    if runtime.host.live.is_some() {
        let earlier = runtime.host.missed.take();
        let module = ask_for_value(runtime, &name, question);
        // A refused import is like one with no host: only using it fails.
        if core::mem::replace(&mut runtime.host.missed, earlier).is_none() {
            return module;
        }
    }
    runtime.object(Handle::absent(name))
}

impl Handle {
    /// `used` is the dotted name that a failure is reported under.
    pub(super) fn reference(&self, runtime: &mut Runtime, used: &str) -> Outcome<Data> {
        if let Some(reference) = self.reference.get() {
            return Ok(reference.clone());
        }
        if self.is_absent() {
            return Err(unavailable(runtime, used, None));
        }
        let reference = ask(runtime, used, &Question::Root { name: self.name.clone() })?;
        Ok(self.reference.get_or_init(|| reference).clone())
    }
}

//! `SchedulingTags`: an entity's `tpv_tags` and `tpv_dest_tags`.

use core::cell::{Cell, RefCell};

use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_lang::script::classes::ITERATOR;
use allot_lang::script::ops;
use allot_lang::value::exceptions::{ATTRIBUTE_ERROR, INCOMPATIBLE_TAGS, VALIDATION_ERROR};
use allot_lang::value::{Args, Class, Entries, Key, Object, Outcome, Raised, Runtime, Value};

use super::tag::{TagObject, TagTypeObject};
use crate::rules::{MOST_TAGS, Tag, TagType, Tags};

pub static SCHEDULING_TAGS: Class = Class::new("tpv.core.entities", "SchedulingTags").constructed_by(construct);

fn construct(runtime: &mut Runtime, args: Args) -> Outcome {
    if !args.positional.is_empty() {
        return Err(Raised::type_error("SchedulingTags() takes only keyword arguments, such as require=[...]"));
    }
    let mut tags = Vec::new();
    for (key, names) in args.keywords {
        match TagType::named(key) {
            Some(tag_type) => read_list(runtime, tag_type, names, &Tags::default(), &mut tags)?,
            None => {
                let help = did_you_mean(key, TagType::ALL.map(TagType::key)).map(|help| format!("; {help}"));
                runtime.warn("unknown-key", format!("SchedulingTags ignores `{key}`{}", help.unwrap_or_default()));
            }
        }
    }
    let tags = charged(runtime, Tags::new(tags))?;
    if let Some((tag, _)) = tags.repeated() {
        return Err(Raised::new(&VALIDATION_ERROR, format!("the tag `{}` is given twice", tag.name)));
    }
    runtime.object(TagSet::new(tags))
}

/// A tag that is also in `known` keeps its place there.
fn read_list(runtime: &mut Runtime, tag_type: TagType, names: &Value, known: &Tags, out: &mut Vec<Tag>) -> Outcome<()> {
    let invalid = || Raised::new(&VALIDATION_ERROR, format!("`{}` takes a list of text", tag_type.key()));
    let names = match names {
        Value::None => Vec::new(),
        Value::List(_) | Value::Tuple(_) | Value::Set(_) | Value::Object(_) => ops::collect(runtime, names)?,
        _ => return Err(invalid()),
    };
    for name in &names {
        let Value::Str(name) = name else { return Err(invalid()) };
        runtime.step(1 + known.all().len() / 16 + name.len() / 64)?;
        let same = known.of_type(tag_type).find(|tag| tag.name.text() == name).cloned();
        out.push(same.unwrap_or_else(|| Tag::implied(tag_type, name.clone())));
    }
    Ok(())
}

/// Pays for one operation that compares each tag with each.
#[inline]
fn charged(runtime: &mut Runtime, tags: Tags) -> Outcome<Tags> {
    let count = tags.all().len();
    if count > MOST_TAGS {
        return Err(Raised::limit(format!("more than {MOST_TAGS} tags on one entity")));
    }
    runtime.step(count * count / 8).map(|()| tags)
}

pub(super) struct TagSet {
    tags: Tags,
    /// The lists that code has been given or has assigned. Each stands in for the tags of its type.
    lists: RefCell<Vec<(TagType, Value)>>,
}

impl TagSet {
    pub fn new(tags: Tags) -> Self {
        Self { tags, lists: RefCell::default() }
    }

    pub fn of(runtime: &mut Runtime, value: &Value) -> Outcome<Tags> {
        let Some(set) = value.downcast::<Self>() else {
            let message = format!("expected SchedulingTags, but got a '{}'", ops::type_name(value));
            return Err(Raised::new(&ATTRIBUTE_ERROR, message));
        };
        set.current(runtime)
    }

    #[inline]
    fn current(&self, runtime: &mut Runtime) -> Outcome<Tags> {
        if self.lists.borrow().is_empty() { charged(runtime, self.tags.clone()) } else { self.changed(runtime) }
    }

    fn changed(&self, runtime: &mut Runtime) -> Outcome<Tags> {
        let known = &self.tags;
        let lists = self.lists.borrow().clone();
        let untouched = |tag: &&Tag| lists.iter().all(|(tag_type, _)| *tag_type != tag.tag_type);
        let mut tags = known.all().iter().filter(untouched).cloned().collect();
        for (tag_type, names) in &lists {
            read_list(runtime, *tag_type, names, known, &mut tags)?;
        }
        let mut tags = Tags::new(tags).null_as(known);
        lists.iter().for_each(|(tag_type, names)| tags.nulls[*tag_type as usize] = names.is_none());
        charged(runtime, tags)
    }

    fn list(&self, runtime: &mut Runtime, tag_type: TagType) -> Outcome {
        if let Some((_, list)) = self.lists.borrow().iter().find(|(other, _)| *other == tag_type) {
            return Ok(list.clone());
        }
        let list = listed(runtime, &self.tags, tag_type)?;
        self.lists.borrow_mut().push((tag_type, list.clone()));
        Ok(list)
    }

    fn filter(&self, runtime: &mut Runtime, args: Args) -> Outcome {
        let ([], [types, name]) = match (args.positional, args.keywords) {
            ([], [(key, name)]) if key == "tag_value" => ([], [None, Some(name)]),
            _ => args.bind("filter", [], ["tag_type", "tag_value"])?,
        };
        let mut wanted = [true; 4];
        match types {
            Some(types) if let Some(one) = types.downcast::<TagTypeObject>() => {
                wanted = TagType::ALL.map(|it| it == one.0)
            }
            Some(types) if ops::truth(runtime, types)? => {
                for (slot, tag_type) in wanted.iter_mut().zip(TagType::ALL) {
                    *slot = ops::contains(runtime, types, &Value::Int(tag_type.weight()))?;
                }
            }
            _ => {}
        }
        let name = match name {
            Some(Value::Str(name)) if !name.is_empty() => Some(name.clone()),
            Some(other) if ops::truth(runtime, other)? => {
                wanted = [false; 4];
                None
            }
            _ => None,
        };
        let tags = self.current(runtime)?;
        runtime.leaf(Filtered { tags, wanted, name, position: Cell::new(0) })
    }

    fn add(&self, runtime: &mut Runtime, args: Args) -> Outcome {
        let ([tag_type, name], []) = args.bind("add_tag_override", ["tag_type", "tag_value"], [])?;
        let Some(tag_type) = tag_type.downcast::<TagTypeObject>() else {
            return Err(Raised::new(&ATTRIBUTE_ERROR, "the first argument must be a TagType, such as TagType.REQUIRE"));
        };
        let tags = self.current(runtime)?.with(&Tag::implied(tag_type.0, ops::to_str(name, "a tag")?));
        let lists = TagType::ALL.into_iter().map(|it| Ok((it, listed(runtime, &tags, it)?)));
        self.lists.replace(lists.collect::<Outcome<_>>()?);
        Ok(Value::None)
    }

    fn with_other(&self, runtime: &mut Runtime, method: &str, args: Args) -> Outcome {
        let ([other], []) = args.bind(method, ["other"], [])?;
        let (own, other) = (self.current(runtime)?, Self::of(runtime, other)?);
        let merged = match method {
            "can_combine" => return Ok(own.conflict(&other).is_none().into()),
            "match" => return Ok(own.clashes(&other).next().is_none().into()),
            "score" => return Ok(own.score(&other).into()),
            "inherit" => own.over(&other),
            _ => own.combine(&other).map_err(|tag| {
                Raised::new(&INCOMPATIBLE_TAGS, format!("the tag `{}` is both required and rejected", tag.name))
            })?,
        };
        runtime.allocate_items(3 * merged.all().len())?;
        runtime.object(Self::new(merged))
    }

    fn as_dict(&self, runtime: &mut Runtime) -> Outcome {
        let (tags, mut entries) = (self.current(runtime)?, Entries::default());
        for tag_type in TagType::ALL {
            entries.insert(Key::text(tag_type.key()), listed(runtime, &tags, tag_type)?);
        }
        runtime.dict(entries)
    }

    fn describe(&self, runtime: &mut Runtime, separator: &str) -> Outcome<String> {
        let (tags, mut parts) = (self.current(runtime)?, Vec::new());
        for tag_type in TagType::ALL {
            let list = listed(runtime, &tags, tag_type)?;
            parts.push(format!("{}={}", tag_type.key(), ops::repr(runtime, &list)?));
        }
        Ok(parts.join(separator))
    }
}

fn listed(runtime: &mut Runtime, tags: &Tags, tag_type: TagType) -> Outcome {
    if tags.nulls[tag_type as usize] { Ok(Value::None) } else { runtime.list(names(tags.of_type(tag_type))) }
}

fn names<'a>(tags: impl Iterator<Item = &'a Tag>) -> Vec<Value> {
    tags.map(|tag| tag.name.text().clone().into()).collect()
}

impl Object for TagSet {
    fn class(&self) -> &'static Class {
        &SCHEDULING_TAGS
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        if name == "tags" {
            return Some(self.filter(runtime, Args::default()));
        }
        TagType::named(name).map(|tag_type| self.list(runtime, tag_type))
    }

    fn set_attribute(&self, _: &mut Runtime, name: &str, value: Value) -> Option<Outcome<()>> {
        let tag_type = TagType::named(name)?;
        let mut lists = self.lists.borrow_mut();
        lists.retain(|(other, _)| *other != tag_type);
        lists.push((tag_type, value));
        Some(Ok(()))
    }

    fn attributes(&self) -> &'static [&'static str] {
        &["require", "prefer", "accept", "reject", "tags"]
    }

    fn methods(&self) -> &'static [&'static str] {
        &[
            "filter",
            "all_tag_values",
            "add_tag_override",
            "inherit",
            "combine",
            "can_combine",
            "match",
            "score",
            "model_dump",
            "model_copy",
        ]
    }

    fn call_method(&self, runtime: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        Some(match name {
            "filter" => self.filter(runtime, args),
            "add_tag_override" => self.add(runtime, args),
            "all_tag_values" => self.current(runtime).and_then(|tags| ops::iterator(runtime, names(tags.all().iter()))),
            "inherit" | "combine" | "can_combine" | "match" | "score" => self.with_other(runtime, name, args),
            "model_dump" => self.as_dict(runtime),
            "model_copy" => self.current(runtime).and_then(|tags| runtime.object(Self::new(tags))),
            _ => return None,
        })
    }

    fn operate(
        &self,
        runtime: &mut Runtime,
        operator: allot_lang::value::Operator,
        other: &Value,
        _: bool,
    ) -> Option<Outcome> {
        use allot_lang::value::Operator::{Equal, NotEqual};
        let other = other.downcast::<Self>().filter(|_| matches!(operator, Equal | NotEqual))?;
        let texts = self.describe(runtime, " ").and_then(|own| Ok((own, other.describe(runtime, " ")?)));
        Some(texts.map(|(own, other)| ((own == other) == (operator == Equal)).into()))
    }

    fn repr(&self, runtime: &mut Runtime) -> Outcome<String> {
        Ok(format!("SchedulingTags({})", self.describe(runtime, ", ")?))
    }

    fn text(&self, runtime: &mut Runtime) -> Outcome<String> {
        self.describe(runtime, " ")
    }

    fn release(&self) {
        self.lists.borrow_mut().clear();
    }
}

/// What `filter` gives. Like TPV's generator, it is true even when empty.
struct Filtered {
    tags: Tags,
    wanted: [bool; 4],
    name: Option<Str>,
    position: Cell<usize>,
}

impl Object for Filtered {
    fn class(&self) -> &'static Class {
        &ITERATOR
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn next(&self, runtime: &mut Runtime) -> Outcome<Option<Value>> {
        while let Some(tag) = self.tags.all().get(self.position.get()) {
            self.position.set(self.position.get() + 1);
            if self.wanted[tag.tag_type as usize] && self.name.as_ref().is_none_or(|it| it == tag.name.text()) {
                return runtime.leaf(TagObject::new(tag)).map(Some);
            }
        }
        Ok(None)
    }
}

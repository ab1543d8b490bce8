//! An entity in the hands of rule code.
//!
//! The entity itself is shared and never changed. A part that code could change in place, such as `params`, is copied
//! out when it is first read, and [`EntityObject::snapshot`] makes a new entity from those parts.

use core::cell::{OnceCell, RefCell};

use allot_base::prelude::*;
use allot_base::source::nearest;
use allot_lang::script::ops;
use allot_lang::value::exceptions::{ATTRIBUTE_ERROR, INCOMPATIBLE_TAGS};
use allot_lang::value::{Args, Class, Entries, Key, Name, Object, Outcome, Raised, Runtime, Value};

use super::capture::Author;
use super::tag_set::TagSet;
use crate::rules::acceptance::{first_objection, float_of, governs};
use crate::rules::{Entity, Field, Form, Id, Kind, Resource, Table, Tag, Tags, dump_entity, machine};

const MODULE: &str = "tpv.core.entities";
pub static ENTITY: Class = Class::new(MODULE, "Entity");
pub static RULE: Class = Class::new(MODULE, "Rule").extending(&ENTITY);
pub static WITH_RULES: Class = Class::new(MODULE, "EntityWithRules").extending(&ENTITY);
pub static POOL: Class = Class::new(MODULE, "PoolEntity").extending(&WITH_RULES);
pub static TOOL: Class = Class::new(MODULE, "Tool").extending(&WITH_RULES);
pub static ROLE: Class = Class::new(MODULE, "Role").extending(&WITH_RULES);
pub static USER: Class = Class::new(MODULE, "User").extending(&WITH_RULES);
pub static DESTINATION: Class = Class::new(MODULE, "Destination").extending(&WITH_RULES);

/// The attributes that rule code can read on an entity of this kind.
pub fn attributes_of(kind: Kind) -> &'static [&'static str] {
    macro_rules! with_shared {
        ($($own:literal)*) => {
            &[
                "id", "abstract", "inherits", "cores", "mem", "gpus", "min_cores", "min_mem", "min_gpus", "max_cores",
                "max_mem", "max_gpus", "max_concurrent_cores", "max_concurrent_mem", "max_concurrent_gpus", "env",
                "params", "resubmit", "rank", "context", "tpv_tags", $($own),*
            ]
        };
    }
    match kind {
        Kind::Rule => with_shared!("if_condition" "execute" "fail"),
        Kind::Pool => with_shared!("rules" "tpv_dest_tags" "fail_open"),
        Kind::Tool | Kind::Role | Kind::User => {
            with_shared!("rules" "walltime" "max_walltime" "exclusive" "queue" "accelerator")
        }
        Kind::Destination => with_shared!(
            "rules" "runner" "dest_name" "handler_tags" "tpv_dest_tags" "max_accepted_cores" "max_accepted_mem"
            "max_accepted_gpus" "min_accepted_cores" "min_accepted_mem" "min_accepted_gpus" "walltime"
            "max_walltime" "exclusive" "queue" "accelerator" "nodes" "render"
        ),
    }
}

#[derive(Clone, PartialEq)]
enum Part {
    Id,
    Abstract,
    Field(Field),
    Env,
    Params,
    /// One key of `params`, which code has set without ever holding the dict.
    Param(Name),
    Resubmit,
    Context,
    Tags,
    Offered,
    Rules,
    Machine(&'static str),
    Extra(Str),
}

impl Part {
    #[inline]
    fn named(kind: Kind, name: &str) -> Self {
        let field = match name {
            "id" => return Self::Id,
            "abstract" => return Self::Abstract,
            "env" => return Self::Env,
            "params" => return Self::Params,
            "resubmit" => return Self::Resubmit,
            "context" => return Self::Context,
            "tpv_tags" => return Self::Tags,
            "tpv_dest_tags" if matches!(kind, Kind::Destination | Kind::Pool) => return Self::Offered,
            "rules" if kind != Kind::Rule => return Self::Rules,
            "dest_name" => Some(Field::DestinationName),
            "handler_tags" => Some(Field::HandlerTags),
            "if_condition" => Some(Field::If),
            "destination_name_override" | "tags" | "if" => None,
            _ if let Some(key) = machine::keys(kind).iter().find(|key| **key == name) => return Self::Machine(key),
            _ => Field::named(name),
        };
        field.filter(|field| field.is_key_of(kind)).map_or_else(|| Self::Extra(name.into()), Self::Field)
    }
}

pub struct EntityObject {
    entity: Rc<Entity>,
    /// The parts that code has assigned, or holds and could change.
    live: RefCell<Vec<(Part, Value)>>,
    /// The latest snapshot, whose settings keep the authors that they were given then.
    captured: RefCell<Option<Rc<Entity>>>,
    tags: OnceCell<Rc<TagSet>>,
    offered: OnceCell<Rc<TagSet>>,
}

impl EntityObject {
    pub fn new(entity: Rc<Entity>) -> Self {
        Self {
            entity,
            live: RefCell::default(),
            captured: RefCell::default(),
            tags: OnceCell::new(),
            offered: OnceCell::new(),
        }
    }

    pub fn is_destination(&self) -> bool {
        self.entity.kind == Kind::Destination
    }

    /// What `entity.params` or `entity.context` holds for `key`, unless it takes the dict itself to tell.
    pub fn plain_setting(entity: &Value, attribute: &str, key: &Name) -> Option<Option<Value>> {
        entity.downcast::<Self>()?.peek(attribute, key)
    }

    /// An entity's tags, unless code may have changed them.
    pub fn plain_tags(entity: &Value) -> Option<&[Tag]> {
        entity.downcast::<Self>().filter(|it| it.is_untouched(&Part::Tags)).map(|it| it.entity.tags.all())
    }

    /// Whether a quick look shows that code has neither held nor set this part.
    fn is_untouched(&self, part: &Part) -> bool {
        const QUICK: usize = 16;
        let live = self.live.borrow();
        live.len() <= QUICK && live.iter().all(|(live, _)| live != part)
    }

    /// The entity with the changes that code has made so far.
    pub fn snapshot(&self, runtime: &mut Runtime, author: Author) -> Outcome<Rc<Entity>> {
        let mut entity = self.captured.borrow().clone().unwrap_or_else(|| self.entity.clone());
        if self.live.borrow().is_empty() {
            return Ok(entity);
        }
        for index in 0.. {
            let Some((part, value)) = self.live.borrow().get(index).cloned() else { break };
            capture(runtime, author, Rc::make_mut(&mut entity), part, &value)?;
        }
        self.captured.replace(Some(entity.clone()));
        Ok(entity)
    }

    pub(super) fn of(runtime: &mut Runtime, value: &Value) -> Outcome<Rc<Entity>> {
        match value.downcast::<Self>() {
            Some(object) => runtime.nested(|runtime| object.snapshot(runtime, Author::default())),
            None => {
                Err(Raised::new(&ATTRIBUTE_ERROR, format!("expected an entity, but got a '{}'", ops::type_name(value))))
            }
        }
    }

    /// `upper.inherit(lower)` or `upper.combine(lower)`.
    pub(super) fn merge(
        runtime: &mut Runtime,
        upper: &Entity,
        lower: &Entity,
        is_combining: bool,
    ) -> Outcome<Rc<Entity>> {
        runtime.copy_items(upper.weight() + lower.weight())?;
        let merged = if is_combining { upper.combine(lower) } else { Ok(upper.inherit(lower)) };
        let incompatible = |name: &Name| format!("the tag `{name}` is both required and rejected");
        merged.map(Rc::new).map_err(|tag| Raised::new(&INCOMPATIBLE_TAGS, incompatible(&tag.name)))
    }

    #[inline]
    fn read(&self, runtime: &mut Runtime, part: &Part) -> Option<Outcome> {
        let entity = &*self.entity;
        let tag_set = |kept: &OnceCell<Rc<TagSet>>, tags: &Tags| {
            Ok(Value::Object(kept.get_or_init(|| Rc::new(TagSet::new(tags.clone()))).clone()))
        };
        Some(match part {
            Part::Id => {
                let id = entity.id.text();
                runtime.allocate(id.len()).map(|()| id.into())
            }
            Part::Abstract => Ok(entity.is_abstract.into()),
            Part::Field(Field::FailOpen) => Ok(entity.flag(Field::FailOpen).into()),
            Part::Field(field) => entity[*field].as_ref().map_or(Ok(Value::None), |it| runtime.deep_copy(&it.value)),
            Part::Env if !entity.env.is_set() && !entity.is_merged => Ok(Value::None),
            Part::Env => {
                let items = entity.env.items().iter().map(|item| runtime.deep_copy(&item.setting.value));
                items.collect::<Outcome<_>>().and_then(|items| runtime.list(items))
            }
            Part::Params if !self.has_params() => Ok(Value::None),
            Part::Params => self.params(runtime),
            Part::Param(_) => return None,
            Part::Resubmit => dict_of(runtime, &entity.resubmit),
            Part::Context => dict_of(runtime, &entity.context),
            Part::Tags => tag_set(&self.tags, &entity.tags),
            Part::Offered => tag_set(&self.offered, &entity.offered),
            Part::Rules => {
                let rules =
                    entity.rules().iter().map(|(id, rule)| Ok((id.into(), runtime.object(Self::new(rule.clone()))?)));
                rules.collect::<Outcome<_>>().and_then(|rules| runtime.dict(rules))
            }
            Part::Machine(key) => match machine::gather(&entity.machine, key) {
                None if *key == "accelerator" => runtime.dict(Entries::default()),
                data => runtime.value_of(&data.unwrap_or_default()),
            },
            Part::Extra(name) => runtime.deep_copy(&entity.extras.get(name)?.value),
        })
    }

    /// The dict, which takes over the keys that were set without it.
    fn params(&self, runtime: &mut Runtime) -> Outcome {
        let params = dict_of(runtime, &self.entity.params)?;
        for assigned in self.live.borrow_mut().extract_if(.., |(part, _)| matches!(part, Part::Param(_))) {
            if let ((Part::Param(name), value), Value::Dict(dict)) = (assigned, &params) {
                dict.insert(runtime, Key::from(&name), value)?;
            }
        }
        Ok(params)
    }

    fn has_params(&self) -> bool {
        self.entity.params.is_set() || self.entity.is_merged
    }

    fn with_other(&self, runtime: &mut Runtime, method: &str, args: Args) -> Outcome {
        let ([other], [_context]) = args.bind(method, ["entity"], ["context"])?;
        let (own, other) = (self.snapshot(runtime, Author::default())?, Self::of(runtime, other)?);
        runtime.step(own.weight() + other.weight())?;
        match method {
            "score" => Ok(own.offered.score(&other.tags).into()),
            "matches" if own.kind == Kind::Pool => Ok(governs(&own, &other).into()),
            "matches" if own.is_abstract => Ok(false.into()),
            "matches" => {
                let amounts = Resource::ALL.map(|it| other[it.amount].as_ref().map(|it| float_of(runtime, &it.value)));
                let first = first_objection(&own, &other, &amounts).transpose();
                first.map(|objection| objection.is_none().into()).map_err(|(_, raised)| raised.clone())
            }
            _ => Self::merge(runtime, &own, &other, method == "combine").and_then(|it| runtime.object(Self::new(it))),
        }
    }
}

fn capture(runtime: &mut Runtime, author: Author, entity: &mut Entity, part: Part, value: &Value) -> Outcome<()> {
    match part {
        Part::Id => entity.id = Id::Text(ops::text(runtime, value)?),
        Part::Abstract => entity.is_abstract = ops::truth(runtime, value)?,
        Part::Field(field) => entity[field] = author.field(runtime, field, value, entity[field].as_ref())?,
        Part::Env => entity.env = author.env(runtime, value, &entity.env)?,
        Part::Params => entity.params = author.table(runtime, value, &entity.params, true)?,
        Part::Param(name) => entity.params = author.param(runtime, name, value, &entity.params)?,
        Part::Resubmit => entity.resubmit = author.table(runtime, value, &entity.resubmit, true)?,
        Part::Context => entity.context = author.table(runtime, value, &entity.context, false)?,
        Part::Tags => entity.tags = TagSet::of(runtime, value)?,
        Part::Offered => entity.offered = TagSet::of(runtime, value)?,
        Part::Rules if ops::length(runtime, value)? == entity.rules().len() => {}
        Part::Rules => return Err(Raised::unsupported("adding or removing an entity's `rules`")),
        Part::Machine(key) => machine::assign(entity, key, &ops::to_data(runtime, value)?, author.span)
            .map_err(|invalid| Raised::value_error(invalid.to_string()))?,
        Part::Extra(name) => {
            runtime.step(entity.extras.entries().len())?;
            let setting = author.setting(runtime, value, Form::Fixed(Default::default()))?;
            entity.extras = Table::from_iter([(Name::new(name), setting)]).over(&entity.extras);
        }
    }
    Ok(())
}

pub(super) fn dict_of(runtime: &mut Runtime, table: &Table) -> Outcome {
    // Room for the key or two that rules tend to add.
    let mut entries = Entries::with_capacity_and_hasher(table.entries().len() + 2, Default::default());
    for (name, setting) in table.entries() {
        entries.insert(Key::from(name), runtime.deep_copy(&setting.value)?);
    }
    runtime.dict(entries)
}

impl Object for EntityObject {
    fn peek(&self, attribute: &str, key: &Name) -> Option<Option<Value>> {
        let table = match attribute {
            "params" if self.has_params() && self.is_untouched(&Part::Params) => {
                let is_it = |(part, _): &&(Part, Value)| matches!(part, Part::Param(name) if name == key);
                if let Some((_, value)) = self.live.borrow().iter().find(is_it) {
                    return Some(Some(value.clone()));
                }
                &self.entity.params
            }
            "context" if self.is_untouched(&Part::Context) => &self.entity.context,
            _ => return None,
        };
        let found = table.find(key).map(|setting| &setting.value);
        (!found.is_some_and(Value::is_container)).then(|| found.cloned())
    }

    fn poke(&self, attribute: &str, key: &Name, value: &Value) -> bool {
        let is_plain = value.is_scalar() || value.as_str().is_some();
        if attribute != "params" || !is_plain || !self.has_params() || !self.is_untouched(&Part::Params) {
            return false;
        }
        let (mut live, part) = (self.live.borrow_mut(), Part::Param(key.clone()));
        match live.iter_mut().find(|(live, _)| *live == part) {
            Some((_, earlier)) => *earlier = value.clone(),
            None => live.push((part, value.clone())),
        }
        true
    }

    fn class(&self) -> &'static Class {
        [&RULE, &POOL, &TOOL, &ROLE, &USER, &DESTINATION][self.entity.kind as usize]
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        if let Err(limit) = ops::search(runtime, name, self.live.borrow().len()) {
            return Some(Err(limit));
        }
        let part = Part::named(self.entity.kind, name);
        if let Some((_, value)) = self.live.borrow().iter().find(|(live, _)| *live == part) {
            return Some(Ok(value.clone()));
        }
        let Some(outcome) = self.read(runtime, &part) else {
            let is_tpvs =
                ["evaluator", "evaluate", "evaluate_resources", "evaluate_rules", "rank_destinations", "oversize"];
            return is_tpvs.contains(&name).then(|| Err(Raised::unsupported(&format!("`{name}` on an entity"))));
        };
        if let Ok(value @ (Value::List(_) | Value::Dict(_) | Value::Object(_))) = &outcome {
            self.live.borrow_mut().push((part, value.clone()));
        }
        Some(outcome)
    }

    fn set_attribute(&self, runtime: &mut Runtime, name: &str, value: Value) -> Option<Outcome<()>> {
        let part = Part::named(self.entity.kind, name);
        match part {
            Part::Rules => return Some(Err(Raised::unsupported("replacing an entity's `rules`"))),
            Part::Extra(_) if let Some(meant) = nearest(name, self.attributes().iter().copied()) => {
                runtime.warn(
                    "unknown-key",
                    format!("setting `{name}` on an entity has no effect; did you mean `{meant}`?"),
                );
            }
            _ => {}
        }
        let mut live = self.live.borrow_mut();
        live.retain(|(other, _)| *other != part && !matches!((other, &part), (Part::Param(_), Part::Params)));
        live.push((part, value));
        Some(runtime.step(live.len()))
    }

    fn attributes(&self) -> &'static [&'static str] {
        attributes_of(self.entity.kind)
    }

    fn methods(&self) -> &'static [&'static str] {
        let all = &["inherit", "combine", "model_copy", "model_dump", "matches", "score"];
        match self.entity.kind {
            Kind::Destination => all,
            Kind::Pool => &all[..5],
            _ => &all[..4],
        }
    }

    fn call_method(&self, runtime: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| match name {
            "model_copy" if args.keyword("update").is_some() => Err(Raised::unsupported("`model_copy(update=...)`")),
            "model_copy" => self.snapshot(runtime, Author::default()).and_then(|it| runtime.object(Self::new(it))),
            "model_dump" => {
                self.snapshot(runtime, Author::default()).and_then(|it| runtime.value_of(&dump_entity(&it)))
            }
            _ => self.with_other(runtime, name, args),
        })
    }

    fn repr(&self, _: &mut Runtime) -> Outcome<String> {
        Ok(format!("{}(id={})", self.class().name, ops::quoted(&self.entity.id.text())))
    }

    fn release(&self) {
        self.live.borrow_mut().clear();
        self.captured.take();
        self.tags.get().into_iter().chain(self.offered.get()).for_each(|tags| tags.release());
    }
}

//! `mapper`: the loaded rules as rule code can look them up.
//!
//! Some sites walk every destination for every job, so the objects are made once and put back as they were when each
//! decision ends.

use core::cell::{OnceCell, RefCell};

use allot_base::prelude::*;
use allot_lang::script::{access, ops};
use allot_lang::value::{self, Args, Class, Key, Object, Outcome, Raised, Runtime, Value};

use super::entity::{EntityObject, dict_of};
use crate::rules::{Entries, Entry, Kind, RuleSet, Setting, Table};

static MAPPER: Class = Class::new("tpv.core.mapper", "EntityToDestinationMapper");
static CONFIG: Class = Class::new("tpv.core.entities", "TPVConfig");
static GLOBAL_CONFIG: Class = Class::new("tpv.core.entities", "GlobalConfig");

#[derive(Clone, Copy)]
enum View {
    Mapper,
    Config,
    GlobalConfig,
}

pub struct Mapper {
    view: View,
    sections: [Rc<Entries>; 5],
    /// Each section's entity objects by key, once asked for.
    objects: [OnceCell<value::Entries>; 5],
    default_inherits: Option<Rc<Setting>>,
    context: Table,
    /// What has been handed out, so that a change is still there when it is read again.
    handed_out: RefCell<Vec<(&'static str, Value)>>,
}

impl Mapper {
    pub fn of(rules: &RuleSet) -> Rc<Self> {
        let kept = rules.mapper.get_or_init(|| Rc::new(Self::new(rules)));
        // A host may start a second decision while it answers the first.
        let unused = (Rc::strong_count(kept) == 1).then(|| kept.clone().downcast().ok()).flatten();
        unused.unwrap_or_else(|| Rc::new(Self::new(rules)))
    }

    fn new(rules: &RuleSet) -> Self {
        Self {
            view: View::Mapper,
            objects: Default::default(),
            sections: Kind::SECTIONS.map(|kind| rules.entries(kind).clone()),
            default_inherits: rules.globals().default_inherits.clone(),
            context: rules.globals().context.clone(),
            handed_out: RefCell::default(),
        }
    }

    fn read(&self, runtime: &mut Runtime, name: &str) -> Outcome {
        if let Some(index) = Kind::SECTIONS.iter().position(|kind| kind.section() == name) {
            let object = |entry: &Entry| Value::Object(Rc::new(EntityObject::new(entry.entity.clone())));
            let objects = || self.sections[index].values().map(|it| (Key::text(it.key.clone()), object(it))).collect();
            runtime.allocate_items(self.sections[index].len() * 4)?;
            return runtime.dict(self.objects[index].get_or_init(objects).clone());
        }
        let view = match name {
            "config" => View::Config,
            "global_config" => View::GlobalConfig,
            "default_inherits" => return Ok(self.default_inherits.as_ref().map(|name| name.value.clone()).into()),
            _ => return dict_of(runtime, &self.context),
        };
        let (sections, context) = (self.sections.clone(), self.context.clone());
        let default_inherits = self.default_inherits.clone();
        runtime.object(Self {
            view,
            sections,
            objects: Default::default(),
            default_inherits,
            context,
            handed_out: RefCell::default(),
        })
    }

    fn merge_all(runtime: &mut Runtime, method: &str, args: Args) -> Outcome {
        let ([entities], []) = args.bind(method, ["entities"], [])?;
        let mut merged = None;
        for entity in ops::collect(runtime, entities)? {
            let upper = EntityObject::of(runtime, &entity)?;
            merged = Some(match merged {
                Some(lower) => EntityObject::merge(runtime, &upper, Rc::as_ref(&lower), method == "combine_entities")?,
                None => upper,
            });
        }
        runtime.object(EntityObject::new(merged.ok_or_else(|| Raised::type_error("there are no entities to merge"))?))
    }
}

impl Object for Mapper {
    fn class(&self) -> &'static Class {
        [&MAPPER, &CONFIG, &GLOBAL_CONFIG][self.view as usize]
    }

    fn attribute(&self, runtime: &mut Runtime, name: &str) -> Option<Outcome> {
        let Some(&name) = self.attributes().iter().find(|known| **known == name) else {
            let is_tpvs = [
                "loader",
                "resource_pools",
                "rank",
                "inherit_matching_entities",
                "match_and_rank_destinations",
                "match_combine_evaluate_entities",
                "to_galaxy_destination",
                "map_to_destination",
                "admit_to_pools",
            ];
            return is_tpvs.contains(&name).then(|| Err(Raised::unsupported(&format!("`mapper.{name}`"))));
        };
        if let Some((_, value)) = self.handed_out.borrow().iter().find(|(known, _)| *known == name) {
            return Some(Ok(value.clone()));
        }
        Some(self.read(runtime, name).inspect(|value| self.handed_out.borrow_mut().push((name, value.clone()))))
    }

    fn attributes(&self) -> &'static [&'static str] {
        match self.view {
            View::Mapper => &["destinations", "pools", "default_inherits", "global_context", "config"],
            View::Config => &["tools", "users", "roles", "destinations", "pools", "global_config"],
            View::GlobalConfig => &["default_inherits", "context"],
        }
    }

    fn methods(&self) -> &'static [&'static str] {
        if matches!(self.view, View::Mapper) {
            &["inherit_entities", "combine_entities", "lookup_tool_regex"]
        } else {
            &[]
        }
    }

    fn call_method(&self, runtime: &mut Runtime, name: &str, args: Args) -> Option<Outcome> {
        self.methods().contains(&name).then(|| match allot_lang::script::modules::find("re") {
            Some(re) if name == "lookup_tool_regex" => {
                access::call_method(runtime, &Value::Module(re), "compile", args)
            }
            _ => Self::merge_all(runtime, name, args),
        })
    }

    fn is_as_loaded(&self) -> bool {
        matches!(self.view, View::Mapper) && self.handed_out.borrow().is_empty()
    }

    fn release(&self) {
        for (name, _) in self.handed_out.borrow_mut().drain(..) {
            let section = Kind::SECTIONS.iter().position(|kind| kind.section() == name);
            for value in section.and_then(|index| self.objects[index].get()).into_iter().flat_map(|all| all.values()) {
                if let Value::Object(object) = value {
                    object.release();
                }
            }
        }
    }
}

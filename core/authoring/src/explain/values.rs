//! For each final value: what set it, what that overrode, and what clamped it.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Place;
use allot_engine::decide::{Decision, Sized, Trace};
use allot_engine::rules::{Entity, EnvItem, Field, Origin, RuleSet, Setting};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ValueStep {
    pub section: Section,
    /// `cores`, a variable's or a param's name; or `execute` or `file`, for an item of `env` that has no name.
    pub name: Str,
    pub value: Data,
    pub source: Source,
    /// Most recent first.
    pub overrode: Vec<Source>,
    pub clamp: Option<Clamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Section {
    Resources,
    Env,
    Params,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Source {
    /// Before evaluation, so perhaps an expression or a template.
    pub written: Data,
    /// The entry or rule, or the part of the job, in words.
    pub by: String,
    pub place: Option<Place>,
    /// Where the value itself stands, when `place` is its key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Clamp {
    /// Such as `max_cores`.
    pub key: Str,
    /// The value before it was clamped.
    pub from: Data,
    pub source: Source,
}

type Pick<'a> = &'a dyn for<'e> Fn(&'e Entity) -> Option<&'e Rc<Setting>>;

struct History<'a> {
    rules: &'a RuleSet,
    layers: &'a [Rc<Entity>],
}

pub(super) fn steps(rules: &RuleSet, decision: &Decision, trace: &Trace) -> Vec<ValueStep> {
    let history = History { rules, layers: &trace.layers };
    let placed = decision.placement().zip(trace.placed.as_ref());
    let mut sized: Vec<&Sized> = if placed.is_some() { &trace.sized } else { &trace.asked }.iter().collect();
    sized.sort_by_key(|sized| sized.field == Field::Gpus);
    let mut steps: Vec<ValueStep> = sized.into_iter().map(|sized| history.amount(sized)).collect();
    for (name, setting, value) in &trace.needs {
        let mut step = history.step(Section::Resources, name, value.clone(), setting, &|layer| layer.machine.get(name));
        let bound = trace.needs.iter().find(|(other, ..)| &**name == "walltime" && &**other == "max_walltime");
        if let Some(((key, bound, _), seconds)) = bound.zip(trace.clamped_walltime) {
            let from = core::mem::replace(&mut step.value, allot_model::gpu::number(seconds as f64));
            step.clamp = Some(Clamp { key: key.text().clone(), from, source: history.source(bound) });
        }
        steps.push(step);
    }
    let Some((placement, entity)) = placed else { return steps };
    for (item, value) in entity.env.items().iter().zip(placement.env.as_list().unwrap_or_default()) {
        steps.push(history.variable(item, value));
    }
    for ((name, setting), (_, value)) in
        entity.params.entries().iter().zip(placement.params.as_map().unwrap_or_default())
    {
        steps.push(history.step(Section::Params, name, value.clone(), setting, &|layer| layer.params.get(name)));
    }
    steps
}

impl History<'_> {
    fn amount(&self, sized: &Sized) -> ValueStep {
        let (field, value) = (sized.field, sized.value.clone());
        let clamp = sized.clamped_by.as_ref().map(|(bound, setting)| Clamp {
            key: bound.key().into(),
            from: sized.unclamped.clone(),
            source: self.source(setting),
        });
        ValueStep {
            clamp,
            ..self.step(Section::Resources, field.key(), value, &sized.setting, &|it| it[field].as_ref())
        }
    }

    fn variable(&self, item: &EnvItem, evaluated: &Data) -> ValueStep {
        let (key, value) = essence(evaluated);
        let name = evaluated.get("name").and_then(Data::as_str).unwrap_or(&key);
        let mut step = self.step(Section::Env, name, value, &item.setting, &|layer| {
            layer.env.items().iter().find(|other| other.is_like(item)).map(|other| &other.setting)
        });
        for source in step.overrode.iter_mut().chain([&mut step.source]) {
            source.written = essence(&source.written).1;
        }
        step
    }

    fn step(&self, section: Section, name: &str, value: Data, winner: &Rc<Setting>, pick: Pick) -> ValueStep {
        let mut losers: Vec<&Rc<Setting>> = Vec::new();
        for setting in self.layers.iter().filter_map(|layer| pick(layer)) {
            if setting.origin != winner.origin && losers.iter().all(|loser| loser.origin != setting.origin) {
                losers.push(setting);
            }
        }
        let overrode = losers.into_iter().rev().map(|loser| self.source(loser)).collect();
        ValueStep { section, name: name.into(), value, source: self.source(winner), overrode, clamp: None }
    }

    fn source(&self, setting: &Setting) -> Source {
        let span = if let Origin::Written { key, .. } = setting.origin { Some(key) } else { setting.span() };
        let by = match setting.origin {
            Origin::Requirement => "the tool's requirements".into(),
            Origin::Request => "the job's request".into(),
            Origin::Implied => "the format's default".into(),
            Origin::Written { .. } | Origin::Assigned(_) => match span.and_then(|span| self.rules.written_in(span)) {
                Some((_, Some(rule))) if rule.has_written_id => format!("rule `{}`", rule.id.text()),
                Some((entry, Some(_))) => format!("a rule of {} `{}`", entry.entity.kind.noun(), entry.key),
                Some((entry, None)) => format!("{} `{}`", entry.entity.kind.noun(), entry.key),
                None => "a YAML anchor".into(),
            },
        };
        let [place, value_place] = [span, setting.span().filter(|value| Some(*value) != span)]
            .map(|span| span.map(|span| self.rules.sources().place(span)));
        Source { written: setting.form.unevaluated(), by, place, value_place }
    }
}

/// An env item's `value`, or else its first key and what that holds.
fn essence(item: &Data) -> (Str, Data) {
    let first = || item.as_map().and_then(<[_]>::first).cloned();
    item.get("value").map(|value| ("value".into(), value.clone())).or_else(first).unwrap_or_default()
}

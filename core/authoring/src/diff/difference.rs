//! How two decisions differ.

use core::fmt;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::{Decision, Placement, Reason, Trace, Verdict};
use allot_engine::rules::RuleSet;
use serde::Serialize;

/// What a change does to a job, gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It was placed, and now is not.
    Broken,
    Moved,
    Resized,
    /// Only its `env`, `params`, other candidates or the like differ.
    Reconfigured,
    /// It is placed neither before nor after, for different reasons.
    Reworded,
    /// It was not placed, and now is.
    Fixed,
}

const SIZES: [&str; 6] = ["cores", "mem", "gpus", "walltime", "accelerator", "exclusive"];

impl Effect {
    pub const ALL: [Self; 6] =
        [Self::Broken, Self::Moved, Self::Resized, Self::Reconfigured, Self::Reworded, Self::Fixed];

    pub(super) fn of(old: &Decision, new: &Decision, differences: &[Difference]) -> Self {
        let differs = |keys: &[&str]| differences.iter().any(|difference| keys.contains(&difference.section()));
        match (old.placement(), new.placement()) {
            (Some(_), None) => Self::Broken,
            (None, Some(_)) => Self::Fixed,
            // Two jobs that need the host are compared as far as they got.
            (None, None) if !matches!(old.verdict, Verdict::NeedsHost(_)) || old.status() != new.status() => {
                Self::Reworded
            }
            _ if differs(&["destination", "runner", "queue"]) => Self::Moved,
            _ if differs(&SIZES) => Self::Resized,
            _ => Self::Reconfigured,
        }
    }

    pub fn word(self) -> &'static str {
        ["broken", "moved", "resized", "reconfigured", "reworded", "fixed"][self as usize]
    }
}

/// One key of the decision, such as `cores` or `env.TMPDIR`, with each side as text. A side that lacks it is `None`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Difference {
    pub key: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Difference {
    /// The key up to its first dot.
    pub fn section(&self) -> &str {
        self.key.split('.').next().unwrap_or_default()
    }

    pub(super) fn is_size(&self) -> bool {
        SIZES.contains(&self.section())
    }

    /// Whether it is in the job's `params`, `env` or `resubmit`.
    pub(super) fn is_setting(&self) -> bool {
        ["params", "env", "env order", "resubmit"].contains(&self.section())
    }

    /// Whether it says where the job goes or what it gets, rather than how it is set up.
    pub fn is_main(&self) -> bool {
        self.is_size() || ["status", "error", "destination", "queue"].contains(&self.section())
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [old, new] = [&self.old, &self.new].map(|side| side.as_deref().unwrap_or("unset"));
        write!(out, "{}: {old} -> {new}", self.key)
    }
}

type Side<'a> = (&'a RuleSet, &'a Decision);

pub(super) fn between(old: Side, new: Side) -> Vec<Difference> {
    if old.1.verdict == new.1.verdict {
        return Vec::new();
    }
    let is_comparable = old.1.placement().is_some() == new.1.placement().is_some();
    compared(&flatten(old, is_comparable), &flatten(new, is_comparable))
}

/// For a job that needs the host on both sides: its size and the destinations that accept it, if both got that far.
pub(super) fn so_far(old: &Trace, new: &Trace) -> Vec<Difference> {
    let is_matched = !old.destinations.is_empty() && !new.destinations.is_empty();
    let [old, new] = [old, new].map(|trace| {
        let sizes = if trace.destinations.is_empty() { &trace.sized } else { &trace.asked };
        let mut flat: Flat = sizes.iter().map(|sized| (sized.field.key().into(), sized.value.clone())).collect();
        let accepting = trace.destinations.iter().filter(|run| run.objections.is_empty());
        let names: Vec<&str> = accepting.map(|run| run.entry.key.as_str()).collect();
        flat.extend(is_matched.then(|| ("candidates".into(), names.join(", ").as_str().into())));
        flat
    });
    let mut differences = compared(&old, &new);
    differences.retain(|it| is_matched || (it.old.is_some() && it.new.is_some()));
    differences
}

fn compared(old: &Flat, new: &Flat) -> Vec<Difference> {
    let keys = old.keys().chain(new.keys().filter(|key| !old.contains_key(*key)));
    let shown = |data: &Data| data.as_str().map_or_else(|| data.to_string(), str::to_owned);
    let differing = keys.filter(|key| !is_same(old.get(*key), new.get(*key))).map(|key| {
        let [old, new] = [old.get(key), new.get(key)];
        // The number 1 and the text "1" look alike.
        let show = if old.map(shown) == new.map(shown) { Data::to_string } else { shown };
        Difference { key: key.clone(), old: old.map(show), new: new.map(show) }
    });
    let mut differences: Vec<_> = differing.collect();
    if differences.iter().any(|difference| difference.section() == "env") {
        differences.retain(|difference| difference.key != "env order");
    }
    differences
}

fn is_same(old: Option<&Data>, new: Option<&Data>) -> bool {
    old == new || old.and_then(Data::as_f64).is_some_and(|number| Some(number) == new.and_then(Data::as_f64))
}

type Flat = OrderedMap<String, Data>;

fn flatten((rules, decision): Side, in_full: bool) -> Flat {
    let mut flat = Flat::default();
    flat.insert("status".into(), decision.status().into());
    match &decision.verdict {
        Verdict::Ok(placement) if in_full => flatten_placement(placement, &mut flat),
        Verdict::Ok(placement) => drop(flat.insert("destination".into(), Data::Str(placement.destination.clone()))),
        _ => {}
    }
    if let Some(reason) = decision.reason() {
        flat.extend(reason.error.clone().map(|class| ("error".into(), Data::Str(class))));
        flat.insert("message".into(), without_places(rules, reason).as_str().into());
    }
    flat
}

fn flatten_placement(placement: &Placement, flat: &mut Flat) {
    let Placement { destination, runner, cores, mem, gpus, env, params, resubmit, tags, candidates, pools, allotment } =
        placement;
    let names = |names: &[Str]| Data::Str(names.join(", ").into());
    let mut put = |key: &str, value: Data| drop(flat.insert(key.into(), value));
    put("destination", Data::Str(destination.clone()));
    put("runner", runner.clone().map_or(Data::Null, Data::Str));
    [("cores", cores), ("mem", mem), ("gpus", gpus)].into_iter().for_each(|(key, amount)| put(key, amount.clone()));
    let allotment = Data::of(allotment);
    allotment.as_map().unwrap_or_default().iter().for_each(|(key, value)| put(key, value.clone()));
    params.as_map().unwrap_or_default().iter().for_each(|(key, value)| put(&format!("params.{key}"), value.clone()));
    put("resubmit", resubmit.clone());
    put("tags", tags.clone());
    put("candidates", names(candidates));
    put("pools", names(pools.as_deref().unwrap_or_default()));
    // A variable may use the ones before it, so their order counts too.
    let (mut order, mut commands) = (Vec::new(), Vec::new());
    for item in env.as_list().unwrap_or_default() {
        match (item.get("name").and_then(Data::as_str), item.get("value"), item.as_map()) {
            (Some(name), Some(value), Some([_, _])) => put(&format!("env.{name}"), value.clone()),
            _ => commands.push(item.clone()),
        }
        order.push(item.get("name").and_then(Data::as_str).unwrap_or("(command)").into());
    }
    put("env", Data::list(commands));
    put("env order", names(&order));
}

/// The message, less every `file:line` in it.
fn without_places(rules: &RuleSet, reason: &Reason) -> String {
    let mut message = reason.gist().to_owned();
    for file in &rules.sources().0 {
        let name = file.place(0..0).file;
        let opening = format!("{name}:");
        let mut parts = message.split(&opening);
        let first = parts.next().unwrap_or_default().to_owned();
        message =
            parts.fold(first, |text, rest| text + "..." + rest.trim_start_matches(|it: char| it.is_ascii_digit()));
    }
    message
}

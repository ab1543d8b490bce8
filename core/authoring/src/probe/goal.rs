//! The part of the rules that a search is after, and how near a job came to it.

use core::hash::{BuildHasher, Hash, Hasher};

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::decide::{Attempt, DestinationRun, Objection, RuleOutcome, Trace};
use allot_engine::rules::{Entity, Entry, Kind, RuleSet, Setting};

/// Its spans are in the rule set whose traces guide the search.
#[derive(Default)]
pub(crate) struct Goal {
    /// `None` for something that any job may meet.
    pub kind: Option<Kind>,
    /// The keys of the entries through which a job meets it.
    pub entries: Vec<Str>,
    /// Entries and rules as written, whose code suggests the first values to try.
    pub parts: Vec<Rc<Entity>>,
    /// A job is nearer if one of these fires.
    pub rules: Vec<Rc<Entity>>,
    /// A job is nearer if nothing overrides the values written here.
    pub values: Vec<Span>,
    pub bounds: Vec<Bound>,
}

/// A range that a job's cores, memory, GPUs or walltime should fall in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Bound {
    /// The key of the amount, in a request.
    pub amount: &'static str,
    pub low: f64,
    pub high: f64,
}

/// The entries that a job can meet: those that are not abstract, and the default one.
pub(crate) fn live_entries(rules: &RuleSet, kind: Kind) -> Vec<&Entry> {
    if kind == Kind::Destination {
        return rules.destinations().iter().collect();
    }
    let default = rules.default_entry(kind).map(|default| &default.key);
    rules.entries(kind).values().filter(|entry| !entry.entity.is_abstract || Some(&entry.key) == default).collect()
}

/// The live entries that are, or inherit from, the entry with this key.
pub(crate) fn heirs<'a>(rules: &'a RuleSet, kind: Kind, key: &Str) -> Vec<&'a Entry> {
    let mut entries = live_entries(rules, kind);
    entries.retain(|entry| entry.lineage.iter().any(|definition| definition.key == *key));
    entries
}

/// Whether a rule that a job met is this written one, or was merged with it.
pub(crate) fn is_same_rule(met: &Entity, written: &Entity) -> bool {
    met.span == written.span || (met.has_written_id && written.has_written_id && met.id.text() == written.id.text())
}

impl Goal {
    pub(super) fn nearness(&self, trace: &Trace, is_placed: bool) -> i32 {
        let entry = match self.kind {
            Some(Kind::Destination) => {
                let runs = trace.destinations.iter().filter(|run| self.entries.contains(&run.entry.key));
                runs.map(nearness_to).max().unwrap_or(0)
            }
            Some(Kind::Pool) => 100 * i32::from(trace.pools.iter().any(|claim| self.entries.contains(&claim.pool))),
            kind => {
                let mut entries = trace.matched.iter().map(|matched| &matched.entry);
                200 * i32::from(entries.any(|it| Some(it.entity.kind) == kind && self.entries.contains(&it.key)))
            }
        };
        let runs = trace.rules.iter().filter(|run| self.rules.iter().any(|rule| is_same_rule(&run.rule, rule)));
        let rule = runs.map(|run| if run.outcome == RuleOutcome::Fired { 60 } else { 20 }).max().unwrap_or(0);
        let is_wanted = |setting: &Rc<Setting>| setting.span().is_some_and(|span| self.values.contains(&span));
        let last = trace.placed.as_ref().or(trace.job.as_ref());
        let stands = !self.values.is_empty() && last.is_some_and(|entity| entity.settings().any(is_wanted));
        entry + rule + 15 * i32::from(stands) + 18 * i32::from(is_placed)
    }
}

fn nearness_to(run: &DestinationRun) -> i32 {
    let costs = run.objections.iter().map(|objection| if matches!(objection, Objection::Tag { .. }) { 20 } else { 8 });
    match costs.sum::<i32>() {
        0 if run.attempt != Attempt::None => 200,
        0 => 150 - run.rank.unwrap_or(20).min(20) as i32,
        cost => (120 - cost).max(1),
    }
}

/// Whether the amount may follow the size of the inputs.
pub(super) fn is_scaled(setting: &Setting) -> bool {
    setting.code().is_some_and(|code| code.text.contains("size"))
}

/// Equal for jobs that took much the same way through the rules. `counts` says which fired rules matter.
pub(super) fn course(trace: &Trace, counts: &dyn Fn(&Entity) -> bool) -> u64 {
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    for run in trace.rules.iter().filter(|run| run.outcome != RuleOutcome::NotMet && counts(&run.rule)) {
        (run.rule.span, run.outcome as u8).hash(&mut hasher);
    }
    for matched in trace.matched.iter().filter(|matched| matched.entry.entity.kind != Kind::Tool) {
        matched.entry.entity.span.hash(&mut hasher);
    }
    for tag in trace.job.iter().flat_map(|job| job.tags.all()) {
        (tag.name.hash_code(), tag.tag_type as u8).hash(&mut hasher);
    }
    for sized in &trace.asked {
        let magnitude = libm::log2(sized.value.as_f64().unwrap_or(0.0) * 3.0 + 1.0) as u8 / 2;
        (magnitude, sized.clamped_by.is_some(), is_scaled(&sized.setting)).hash(&mut hasher);
    }
    for run in &trace.destinations {
        (run.objections.is_empty(), run.attempt == Attempt::None).hash(&mut hasher);
    }
    hasher.finish()
}

//! Which rules fired and which destinations were chosen.

use alloc::collections::BTreeMap;
use core::fmt;

use allot_base::prelude::*;
use allot_base::source::{Place, Span};
use allot_engine::decide::{Attempt, RuleOutcome, Trace};
use allot_engine::rules::RuleSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Coverage {
    pub rules: Vec<Covered>,
    pub destinations: Vec<Covered>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Covered {
    /// Such as ``rule `big` of tool `bwa` `` or ``destination `gpu` ``.
    pub name: String,
    pub place: Place,
    /// How often the rule's condition ran, or the destination accepted the job.
    pub reached: u32,
    /// How often the rule fired, or the destination was chosen.
    pub hits: u32,
}

/// `reached` and `hits`, by where a rule or destination is written.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<Span, (u32, u32)>);

impl Tally {
    pub fn add(&mut self, trace: &Trace) {
        let rules = trace.rules.iter().map(|run| (run.rule.span, run.outcome == RuleOutcome::Fired));
        let accepting = trace.destinations.iter().filter(|run| run.objections.is_empty());
        for (span, is_hit) in rules.chain(accepting.map(|run| (run.entry.entity.span, run.attempt == Attempt::Chosen)))
        {
            let (reached, hits) = self.0.entry(span).or_default();
            (*reached, *hits) = (*reached + 1, *hits + u32::from(is_hit));
        }
    }

    pub fn coverage(&self, rules: &RuleSet) -> Coverage {
        let covered = |name: String, span: Span| {
            let (reached, hits) = self.0.get(&span).copied().unwrap_or_default();
            Covered { name, place: rules.sources().place(span), reached, hits }
        };
        let mut written = BTreeMap::new();
        for definition in rules.definitions() {
            for (_, rule) in &definition.rules {
                let name = if rule.has_written_id { format!("rule `{}`", rule.id.text()) } else { "a rule".into() };
                let name = format!("{name} of {} `{}`", definition.entity.kind.noun(), definition.key);
                written.entry(rule.span).or_insert(name);
            }
        }
        let destinations = rules.destinations().iter();
        Coverage {
            rules: written.into_iter().map(|(span, name)| covered(name, span)).collect(),
            destinations: destinations.map(|it| covered(format!("destination `{}`", it.key), it.entity.span)).collect(),
        }
    }
}

impl Coverage {
    /// Adds another suite's counts. What both have in the same place is counted as one.
    pub fn add(&mut self, other: Self) {
        for (own, others) in [(&mut self.rules, other.rules), (&mut self.destinations, other.destinations)] {
            for other in others {
                match own.iter_mut().find(|own| own.place == other.place && own.name == other.name) {
                    Some(own) => (own.reached, own.hits) = (own.reached + other.reached, own.hits + other.hits),
                    None => own.push(other),
                }
            }
        }
    }

    /// Leaves out what is written in the files of others, such as the shared database.
    pub fn leave_out(&mut self, files: &[String]) {
        for items in [&mut self.rules, &mut self.destinations] {
            items.retain(|item| !files.contains(&item.place.file));
        }
    }

    /// A line for each rule that never fired and each destination that was never chosen.
    pub fn gaps(&self) -> Vec<String> {
        let gaps = |items: &[Covered], unreached: &str, unmet: &str| -> Vec<String> {
            let line =
                |it: &Covered| format!("{}: {} {}", it.place, it.name, if it.reached == 0 { unreached } else { unmet });
            items.iter().filter(|it| it.hits == 0).map(line).collect()
        };
        [
            gaps(&self.rules, "was never reached", "never fired"),
            gaps(&self.destinations, "accepted no job", "was never chosen"),
        ]
        .concat()
    }
}

/// The totals.
impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let share = |items: &[Covered]| format!("{} of {}", items.iter().filter(|it| it.hits > 0).count(), items.len());
        write!(out, "{} rules fired, {} destinations chosen", share(&self.rules), share(&self.destinations))
    }
}

//! Two rule sets, the edits between them, and what those do to one job.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::{Decision, Options};
use allot_engine::rules::RuleSet;
use allot_lang::script::host::idle;
use allot_model::job::Job;
use serde::Serialize;

use super::account::{Account, Share, Shift};
use super::credit::{self, Credit, Part};
use super::difference::{Difference, Effect};
use super::edit::{Cause, Edit, WHOLE};
use super::edits;
use super::group::Outcome;
use super::leaves::section;
use super::pair::{Pair, Sides};
use super::report::{Changed, Finding, HostNeed, Report};
use super::wording::tool_name;
use crate::probe::{self, RealTools};
use crate::tools::Catalogue;

const MOST_CAUSES: usize = 5;

pub struct Comparer {
    old: Rc<RuleSet>,
    new: Rc<RuleSet>,
    pub(super) edits: Vec<Edit>,
    index: credit::Index,
    /// For each side.
    pub(super) real: Vec<Rc<RealTools>>,
}

/// A job whose decision differs.
#[derive(Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Change {
    pub job: Rc<Job>,
    pub old: Decision,
    pub new: Decision,
    pub effect: Effect,
    pub differences: Vec<Difference>,
    pub causes: Vec<Cause>,
    /// For a probe job that differs only by chance: the seed with which it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
}

impl Comparer {
    pub fn new(old: impl Into<Rc<RuleSet>>, new: impl Into<Rc<RuleSet>>) -> Self {
        Self::with_tools(old, new, &Catalogue::default())
    }

    /// Its probe jobs have the real ids, versions, types and forms of these tools.
    pub fn with_tools(old: impl Into<Rc<RuleSet>>, new: impl Into<Rc<RuleSet>>, tools: &Catalogue) -> Self {
        let (old, new) = (old.into(), new.into());
        let real = RealTools::of_sides(tools, &[&old, &new]);
        let edits = edits::between([&old, &new]);
        Self { index: credit::Index::new(&edits), edits, old, new, real }
    }

    pub(super) fn sides(&self) -> [&RuleSet; 2] {
        [&self.old, &self.new]
    }

    /// A report that lists every edit, and has no jobs yet.
    pub fn report(&self) -> Report {
        Report { edits: self.edits.iter().map(Account::new).collect(), knows_edits: true, ..Report::default() }
    }

    /// Decides the job under both rule sets, with the same chance and clock.
    pub fn compare(&self, job: &Rc<Job>, options: &Options) -> (Finding, Option<Change>) {
        let sides = Sides { rules: self.sides(), options, is_eager: false };
        self.examine(&sides, &mut sides.decide(job, false), None)
    }

    /// The jobs of a survey of both rule sets, each once, and a report that says what they leave out.
    pub fn probe_jobs(&self, options: &Options, answers: &[(Str, Data)]) -> (Vec<Rc<Job>>, Report) {
        let (mut jobs, mut report) = (OrderedMap::default(), Report { probed: true, ..self.report() });
        for (rules, real) in self.sides().into_iter().zip(&self.real).rev() {
            let probes = probe::jobs_of(rules, real, options, answers);
            report.note_gaps(rules, &probes);
            jobs.extend(probes.jobs.into_iter().map(|probe| (probe.job.to_data().to_string(), probe.job)));
        }
        (jobs.into_values().collect(), report)
    }

    /// A probe job as Galaxy would make it, unless the site cannot have such a job.
    pub(super) fn realise(&self, job: &Rc<Job>) -> Option<Rc<Job>> {
        let [old, new] = [0, 1].map(|side| self.real[side].realise(self.sides()[side], job));
        if self.real[1].known(&job.tool).0.is_empty() { old.and(new) } else { new.or(old) }
    }

    /// `seed` is one that a search chose.
    pub(super) fn examine(&self, sides: &Sides, pair: &mut Pair, seed: Option<u64>) -> (Finding, Option<Change>) {
        let (job, assumed_idle) = (pair.job.clone(), idle::rows(&pair.job).is_some());
        let need = pair.need.as_ref().filter(|_| !(sides.is_eager && assumed_idle));
        let finding =
            Finding { change: None, needs_host: need.map(|reason| HostNeed::new(reason, &job)), assumed_idle };
        let differences = sides.differences(pair);
        if differences.is_empty() {
            return (finding, None);
        }
        let traces = [0, 1].map(|side| sides.trace(pair, side));
        let changed = credit::Changed { traces: [&traces[0], &traces[1]], differences: &differences };
        let mut folded = changed.consequences();
        let credits = self.index.credits(&self.edits, &changed, &folded);
        let names =
            |credit: &Credit| Vec::from_iter(credit.keys.iter().map(|key| &*self.edits[credit.edit].keys[*key].name));
        folded.retain(|key| !credits.iter().any(|credit| names(credit).contains(&key.as_str())));

        let [old, new] = pair.decisions.clone();
        let effect = Effect::of(&old, &new, &differences);
        let shown = if sides.is_eager { self.real[1].essence(&job) } else { job.clone() };
        let outcome = Outcome::new(&shown, seed, effect, &differences, &folded);
        let (tool, shifts) = (tool_name(&job.tool), shifts(&job, &differences));
        let share = |credit: &Credit| {
            let (edit, keys, tool) = (credit.edit, credit.keys.clone(), tool.clone());
            // An edit that only sets a job up is not shown with what other edits did to that job.
            let is_own =
                |it: &&Difference| names(credit).iter().any(|name| *name == it.key || (it.key == section(name)));
            let own: Vec<_> = differences.iter().filter(is_own).cloned().collect();
            if credit.part == Part::Setting && credits.len() > 1 && !own.is_empty() && !names(credit).contains(&WHOLE) {
                let outcome = Outcome::new(&shown, seed, Effect::Reconfigured, &own, &[]);
                return Share { edit, keys, outcome, is_alone: effect != Effect::Moved, tool, shifts: Vec::new() };
            }
            let is_alone = credits.iter().all(|other| other.edit == edit || other.part == Part::Setting);
            let others: Vec<&str> =
                credits.iter().filter(|it| it.edit != edit && it.part == Part::Setting).flat_map(names).collect();
            let rest: Vec<_> = differences.iter().filter(|it| !others.contains(&it.key.as_str())).cloned().collect();
            let outcome = if rest.is_empty() || others.is_empty() {
                outcome.clone()
            } else {
                Outcome::new(&shown, seed, effect, &rest, &folded)
            };
            Share { edit, keys, outcome, is_alone, tool, shifts: shifts.clone() }
        };
        let shares = credits.iter().map(share).collect();
        let mut causes: Vec<_> = credits.iter().take(MOST_CAUSES).map(|it| self.edits[it.edit].cause.clone()).collect();
        if causes.is_empty() {
            causes.push(Cause {
                subject: "the rules".into(),
                edit: "changed, in a way that no one edit accounts for".into(),
                place: None,
            });
        }
        let gains = gains(&old, &new);
        let change = Some(Changed { causes: causes.clone(), outcome, gains, shares });
        (Finding { change, ..finding }, Some(Change { job, old, new, effect, differences, causes, seed }))
    }
}

fn shifts(job: &Job, differences: &[Difference]) -> Vec<Shift> {
    let amounts = differences.iter().filter(|it| ["cores", "mem", "gpus"].contains(&it.key.as_str()));
    let shift = |it: &Difference| {
        let [old, new] = [&it.old, &it.new].map(|side| side.as_ref().and_then(|text| text.parse().ok()));
        Some(Shift { key: it.key.clone(), old: old?, new: new?, tool: tool_name(&job.tool) })
    };
    amounts.filter_map(shift).collect()
}

/// The cores, memory and GPUs that a job gains, if it is placed on both sides.
fn gains(old: &Decision, new: &Decision) -> [f64; 3] {
    let Some((old, new)) = old.placement().zip(new.placement()) else { return [0.0; 3] };
    let gain = |(old, new): (&Data, &Data)| new.as_f64().unwrap_or(0.0) - old.as_f64().unwrap_or(0.0);
    [(&old.cores, &new.cores), (&old.mem, &new.mem), (&old.gpus, &new.gpus)].map(gain)
}

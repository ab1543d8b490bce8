//! Comparing without jobs: a survey of both rule sets, then a search for each edited value that no job has shown yet.

use alloc::collections::BTreeSet;
use core::hash::BuildHasher;

use allot_base::data::Data;
use allot_base::limits;
use allot_base::prelude::*;
use allot_engine::decide::{Attempt, Options, RuleOutcome};
use allot_engine::rules::{Field, Kind, Resource, machine};
use allot_lang::script::host::idle;
use allot_model::job::Job;

use super::account::Standing;
use super::comparer::{Change, Comparer};
use super::difference::Effect;
use super::edit::{Edit, Key};
use super::harmless::{has_word, written};
use super::leaves::{leaves, section};
use super::pair::{Pair, Sides};
use super::report::{Finding, Report};
use crate::probe::{Bound, FakeHost, Goal, Judge, Search, Trial, is_same_rule, met_limit, plainer};

/// The trials that all edits share: so many for any rule set, more for each job of its survey, and no more than this.
const TRIALS: [usize; 3] = [1500, 4, 8000];
/// What an edit gets however many others there are.
const LEAST_TRIALS: usize = 150;
/// A job that meets a limit takes long. After so many, no more are tried of that tool; and after so many, none at all.
const MOST_LIMITS: [usize; 2] = [2, 8];
/// Jobs that are tried with every tool, for each edit.
const MOST_FINDS: usize = 2;

struct Explorer<'a> {
    comparer: &'a Comparer,
    options: &'a Options,
    report: Report,
    each: &'a mut dyn FnMut(Change),
    /// Hashes of the jobs that were counted, and of the ways in which jobs changed.
    counted: BTreeSet<u64>,
    shown: BTreeSet<u64>,
    /// Hashes of the survey's tool ids.
    surveyed: BTreeSet<u64>,
    limits_met: Vec<Str>,
    /// For each edit, the keys that have changed a job in more than its wording.
    proved: Vec<BTreeSet<usize>>,
    /// For each edit, a job for each set of things that differ.
    finds: Vec<OrderedMap<u64, Rc<Job>>>,
    /// What is being searched for: an edit, and the side whose traces guide the search. `None` during the survey.
    wanted: Option<(usize, usize)>,
}

fn hash(text: &str) -> u64 {
    foldhash::fast::FixedState::default().hash_one(text)
}

impl Comparer {
    /// Compares jobs that it makes from the rules, each with these `answers`, and hands over `each` one that changes.
    pub fn explore(&self, options: &Options, answers: &[(Str, Data)], each: &mut dyn FnMut(Change)) -> Report {
        explore(self, options, answers, each)
    }

    /// Compares `jobs`, or probe jobs if there are none, all in memory.
    pub fn compare_all(&self, jobs: Option<Vec<Rc<Job>>>, options: &Options) -> (Report, Vec<Change>) {
        let mut changes = Vec::new();
        let Some(jobs) = jobs else { return (self.explore(options, &[], &mut |change| changes.push(change)), changes) };
        let mut report = self.report();
        for (finding, change) in jobs.iter().map(|job| self.compare(job, options)) {
            report.add(finding);
            changes.extend(change);
        }
        (report, changes)
    }
}

fn explore(comparer: &Comparer, options: &Options, answers: &[(Str, Data)], each: &mut dyn FnMut(Change)) -> Report {
    let (edits, report) = (&comparer.edits, Report { probed: true, ..comparer.report() });
    let (counted, shown, surveyed, limits_met) = Default::default();
    let (proved, finds) = (vec![Default::default(); edits.len()], vec![Default::default(); edits.len()]);
    let mut explorer =
        Explorer { comparer, options, report, each, counted, shown, surveyed, limits_met, proved, finds, wanted: None };
    let mut search = Search::new(&comparer.sides(), &comparer.real, options, answers, FakeHost::IdleServer);
    let open = edits.iter().enumerate().filter(|(_, edit)| !edit.is_harmless());
    let goals = open.map(|(number, edit)| (number, guide(edit), goal(comparer, edit)));
    // Edits to single tools take few trials, and leave the rest to the others.
    let (broad, narrow): (Vec<_>, Vec<_>) = goals.partition(|(.., goal)| search.is_broad(goal));
    explorer.survey(&mut search, [0, 1].map(|side| broad.iter().any(|(_, guide, _)| *guide == side)));

    let mut left = (TRIALS[0] + TRIALS[1] * explorer.counted.len()).min(TRIALS[2]);
    let mut spent = 0;
    for (index, (number, side, goal)) in narrow.iter().chain(&broad).enumerate() {
        if explorer.report.stopped.is_some() || spent > limits::PROBE_JOBS {
            explorer.report.edits[*number].leave_open("the search ended before its turn".into());
            continue;
        }
        let others = narrow.len() + broad.len() - index;
        let least = if index < narrow.len() { LEAST_TRIALS } else { 4 * LEAST_TRIALS };
        let allowed = (left / others).max(least);
        let mut trials = allowed;
        explorer.wanted = Some((*number, *side));
        let nearest = search.run(goal, *side, &mut explorer, &mut trials);
        (left, spent) = (left.saturating_sub(allowed - trials), spent + allowed - trials);
        explorer.say_what_stood_in_the_way(*number, *side, nearest);
    }
    explorer.report
}

/// The side that has the edited entry or rule.
fn guide(edit: &Edit) -> usize {
    let is_gone = edit.part(1).is_none() && edit.part(0).is_some();
    usize::from(!is_gone)
}

fn goal(comparer: &Comparer, edit: &Edit) -> Goal {
    let (side, open) = (guide(edit), || edit.keys.iter().filter(|key| key.harmless.is_none()));
    let mut rules = Vec::from_iter(edit.rules[side].clone());
    let mut parts: Vec<_> = (0..2).filter_map(|side| edit.part(side).cloned()).collect();
    // A variable matters where it is read.
    for key in open().filter(|key| section(&key.name) == "context") {
        let readers = written(comparer.sides()[side]);
        let readers = readers.filter(|it| it.code().iter().any(|code| has_word(&code.text, key.own_name())));
        for reader in readers.take(8) {
            if reader.kind == Kind::Rule && !edit.is_rule() { &mut rules } else { &mut parts }.push(reader.clone());
        }
    }
    let values = open().filter_map(|key| key.leaves[side].as_ref()?.span).collect();
    Goal {
        kind: edit.kind,
        entries: edit.heirs.clone(),
        parts,
        rules,
        values,
        bounds: open().flat_map(bounds).collect(),
    }
}

/// The amounts between an edited limit's old value and its new one.
fn bounds(key: &Key) -> Vec<Bound> {
    let between = |amount, pair: [Option<f64>; 2]| match pair {
        [Some(old), Some(new)] if old != new => Some(Bound { amount, low: old.min(new), high: old.max(new) }),
        [Some(only), None] | [None, Some(only)] if key.name.starts_with("min") => {
            Some(Bound { amount, low: only / 2.0, high: only })
        }
        [Some(only), None] | [None, Some(only)] => Some(Bound { amount, low: only, high: only * 2.0 + 1.0 }),
        _ => None,
    };
    let values = key.leaves.each_ref().map(|leaf| leaf.as_ref().map(|leaf| &leaf.value));
    if key.name == "nodes" {
        let [old, new] = values.map(|nodes| nodes.and_then(Data::as_list).unwrap_or_default());
        let pairs =
            old.iter().zip(new).flat_map(|nodes| Resource::ALL.map(|it| (it.amount.key(), <[_; 2]>::from(nodes))));
        return pairs.filter_map(|(amount, nodes)| between(amount, nodes.map(|it| it.get(amount)?.as_f64()))).collect();
    }
    if key.own_name() == "max_walltime" {
        return Vec::from_iter(between("walltime", values.map(|it| Some(machine::seconds(it?)? as f64))));
    }
    let is_limit = |it: &&Resource| {
        let limits = [it.min, it.max, it.min_accepted, it.max_accepted, it.max_concurrent, it.hard_max];
        Field::named(key.own_name()).is_some_and(|field| limits.contains(&field))
    };
    Vec::from_iter(
        Resource::ALL.iter().find(is_limit).and_then(|it| between(it.amount.key(), values.map(|it| it?.as_f64()))),
    )
}

/// Whether the job changes with no request, load or luck.
fn is_ordinary(change: &Change) -> bool {
    change.seed.is_none() && change.job.request.is_empty() && idle::rows(&change.job).is_none_or(<[Data]>::is_empty)
}

/// Equal for jobs in which the same edits change the same things; if `is_exact`, of one tool and by the same amounts.
fn way(finding: &Finding, change: &Change, is_exact: bool) -> u64 {
    let mut words = format!("{:?} {:?}", Vec::from_iter(finding.credits()), change.job.tool.tool_type);
    words.extend(is_exact.then_some(change.job.tool.id.as_str()));
    words.extend(
        change
            .differences
            .iter()
            .filter(|it| it.is_main())
            .map(|it| if is_exact { it.to_string() } else { it.key.clone() }),
    );
    hash(&words)
}

impl Explorer<'_> {
    /// `is_learnt` says for each side whether a search will start from what its jobs do.
    fn survey(&mut self, search: &mut Search, is_learnt: [bool; 2]) {
        for side in [1, 0] {
            let probes = search.survey(side);
            self.report.note_gaps(self.comparer.sides()[side], &probes);
            for probe in probes.jobs {
                self.surveyed.insert(hash(&probe.job.tool.id));
                let Some(mut pair) = self.compare(&probe.job, None, is_learnt.contains(&true)) else {
                    continue;
                };
                for side in (0..2).filter(|side| is_learnt[*side]) {
                    search.learn(side, &self.trial(probe.job.clone(), &mut pair, side));
                }
            }
        }
    }

    /// `job` is as the search made it, without the defaults of its form. It keeps the server that it turned out to need.
    fn trial(&self, mut job: Rc<Job>, pair: &mut Pair, side: usize) -> Trial {
        if job.answers != pair.job.answers {
            Rc::make_mut(&mut job).answers = pair.job.answers.clone();
        }
        let trace = Sides { rules: self.comparer.sides(), options: self.options, is_eager: true }.trace(pair, side);
        Trial {
            job,
            trace,
            is_rerouted: pair.is_rerouted(),
            is_placed: pair.decisions.iter().any(|it| it.placement().is_some()),
        }
    }

    /// Counts the job unless it was counted before. `None` if nothing is to be learnt from it.
    fn compare(&mut self, job: &Rc<Job>, seed: Option<u64>, traced: bool) -> Option<Pair> {
        let job = &self.comparer.realise(job)?;
        let is_new = self.counted.insert(hash(&job.to_data().to_string()) ^ seed.map_or(0, |seed| seed + 1));
        let is_spent = self.limits_met.iter().filter(|id| **id == job.tool.id).count() >= MOST_LIMITS[0];
        if is_spent || self.report.stopped.is_some() || (!is_new && (self.wanted.is_none() || !traced)) {
            return None;
        }
        let options = Options { seed: seed.or(self.options.seed), ..self.options.clone() };
        let sides = Sides { rules: self.comparer.sides(), options: &options, is_eager: true };
        let mut pair = sides.decide(job, traced);
        let limited = pair.decisions.iter().rfind(|decision| met_limit(decision)).and_then(|it| it.reason());
        let is_slow = limited.is_some();
        if let Some(reason) = limited {
            self.limits_met.push(job.tool.id.clone());
            self.report.stopped = (self.limits_met.len() >= MOST_LIMITS[1]).then(|| reason.message.clone());
        }
        if !is_new {
            return Some(pair);
        }
        // A version that the site may not have is shown only where no other shows the edit.
        let is_real = !self.comparer.real[1].has_made_up_version(job);
        match self.comparer.examine(&sides, &mut pair, seed) {
            (finding, None) => self.report.add(finding),
            (finding, Some(change)) if (self.wanted.is_none() && is_real) || is_slow => self.record(finding, change),
            (finding, Some(change)) if self.is_first(&finding, &change) => {
                let (finding, change) = self.plainest(&sides, finding, change);
                self.record(finding, change);
            }
            // The jobs that a search passes through are mostly odd, and would only blur the report.
            (finding, Some(change)) => {
                let is_wanted = finding.credits().any(|(edit, _)| self.wanted.is_some_and(|wanted| wanted.0 == edit));
                let is_listed = is_real && (!traced || self.surveyed.contains(&hash(&job.tool.id)));
                if is_wanted && is_listed && is_ordinary(&change) && !self.shown.contains(&way(&finding, &change, true))
                {
                    self.record(finding, change);
                }
            }
        }
        Some(pair)
    }

    /// Whether it is the first job to show some edited value, or the first to show one in more than its wording.
    fn is_first(&self, finding: &Finding, change: &Change) -> bool {
        let is_unshown = |edit: usize, key: &usize| match change.effect {
            Effect::Reworded => self.report.edits[edit].keys[*key].standing != Standing::ChangesJobs,
            _ => !self.proved[edit].contains(key),
        };
        let is_unaccounted = finding.credits().next().is_none() && !self.shown.contains(&way(finding, change, false));
        is_unaccounted || finding.credits().any(|(edit, keys)| keys.iter().any(|key| is_unshown(edit, key)))
    }

    /// The same change, shown by a job with nothing in it that has no bearing.
    fn plainest(&self, sides: &Sides, mut finding: Finding, mut change: Change) -> (Finding, Change) {
        for step in plainer::STEPS {
            let mut job = Job::clone(&change.job);
            step(&mut job);
            if let Some(job) = self.comparer.realise(&Rc::new(job))
                && job != change.job
                && let (other, Some(plain)) = self.comparer.examine(sides, &mut sides.decide(&job, false), change.seed)
                && plain.effect == change.effect
                && other.credits().eq(finding.credits())
            {
                (finding, change) = (other, plain);
            }
        }
        (finding, change)
    }

    fn record(&mut self, finding: Finding, change: Change) {
        self.shown.extend([true, false].map(|is_exact| way(&finding, &change, is_exact)));
        for (edit, keys) in finding.credits() {
            let is_wording = |key: &usize| self.comparer.edits[edit].keys[*key].name == "fail";
            self.proved[edit].extend(keys.iter().filter(|key| change.effect != Effect::Reworded || is_wording(key)));
            if is_ordinary(&change) && change.effect != Effect::Reworded {
                self.finds[edit]
                    .entry(way(&finding, &change, false))
                    .or_insert_with(|| self.comparer.real[1].essence(&change.job));
            }
        }
        self.report.add(finding);
        (self.each)(change);
    }

    /// For each value that changed no job, how far the nearest job got.
    fn say_what_stood_in_the_way(&mut self, number: usize, side: usize, nearest: Option<Trial>) {
        let (edit, account) = (&self.comparer.edits[number], &mut self.report.edits[number]);
        let Some(Trial { trace, is_placed, .. }) = nearest else {
            let is_absent =
                !edit.heirs.is_empty() && edit.heirs.iter().all(|key| self.comparer.real[side].is_absent(key));
            let reason = if is_absent {
                "its key matches none of the site's known tools"
            } else {
                "no job could be made for it"
            };
            return account.leave_open(reason.into());
        };
        let mut fired = trace.rules.iter().filter(|run| run.outcome == RuleOutcome::Fired);
        let mut tried = trace.destinations.iter().filter(|run| run.attempt != Attempt::None);
        if edit.kind == Some(Kind::Destination) && !tried.any(|run| edit.heirs.contains(&run.entry.key)) {
            return account.leave_open("none of the jobs tried goes there".into());
        } else if edit.rules[side].as_ref().is_some_and(|rule| !fired.any(|run| is_same_rule(&run.rule, rule))) {
            return account.leave_open("none of the jobs tried fires the rule".into());
        }
        if !is_placed {
            return account.leave_open("none of the jobs tried that meet it is placed".into());
        }
        let last = trace.placed.as_ref().or(trace.job.as_ref()).map(|entity| leaves(entity)).unwrap_or_default();
        for (key, told) in
            edit.keys.iter().zip(&mut account.keys).filter(|(_, told)| told.standing == Standing::NoneFound)
        {
            let own = key.leaves[side].as_ref().and_then(|leaf| leaf.span);
            let winner =
                last.get(&key.name).and_then(|leaf| leaf.span).filter(|span| own.is_some_and(|own| own != *span));
            let place = winner.map(|span| self.comparer.sides()[side].sources().place(span));
            told.reason = place.map(|place| format!("in the jobs tried, it is overridden at {place}"));
        }
    }
}

impl Judge for Explorer<'_> {
    fn judge(&mut self, job: Rc<Job>, seed: Option<u64>) -> Option<Trial> {
        let (_, side) = self.wanted?;
        let mut pair = self.compare(&job, seed, seed.is_none()).filter(|_| seed.is_none())?;
        Some(self.trial(job, &mut pair, side))
    }

    fn note(&mut self, job: Rc<Job>) {
        self.compare(&job, None, false);
    }

    fn is_satisfied(&self) -> bool {
        let Some((number, _)) = self.wanted.filter(|_| self.report.stopped.is_none()) else { return true };
        let mut keys = self.comparer.edits[number].keys.iter().enumerate();
        keys.all(|(index, key)| key.harmless.is_some() || self.proved[number].contains(&index))
    }

    fn finds(&self) -> Vec<Rc<Job>> {
        self.wanted.iter().flat_map(|(number, _)| self.finds[*number].values().take(MOST_FINDS)).cloned().collect()
    }
}

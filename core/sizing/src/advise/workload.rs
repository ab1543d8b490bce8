//! A tool's jobs, each with what it gets at present: what the rules decide, or else what the history records.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity::GIB;
use allot_engine::decide::{self, Decision};
use allot_engine::rules::RuleSet;
use allot_model::job::{Input, Job, Request, Tool, User};

use super::keys;
use crate::history::{Asker, Ending, History, Run, Timing, ToolHistory};
use crate::wording;

/// With more jobs than this, those whose input sizes are within 0.4% share one decision.
const MOST_EXACT_DECISIONS: usize = 5000;

/// GiB of input, with which to find out whether the rules look at it.
const TRIAL_SIZES: [f32; 4] = [0.01, 0.5, 8.0, 100.0];

/// One tool's jobs.
pub(super) struct Workload<'a> {
    pub tool: &'a ToolHistory,
    /// Oldest first.
    pub cases: Vec<Case<'a>>,
    /// Its jobs that have a time limit now, each with that limit. Oldest first.
    pub timings: Vec<Timing>,
    /// Whether the rules are told what each job asked for.
    pub passes_request: bool,
    /// Whether each job gets what it asked for, so that advice can defer to a smaller request.
    pub follows_request: bool,
    pub is_excluded: bool,
    /// Whether the site says that its name is one tool's, although it is a common one.
    pub is_included: bool,
    /// Whether the rules size it by its input, while the history has no sizes to say what they gave.
    pub lacks_sizes: bool,
    usual_hours: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub run: &'a Run,
    pub now: Allocation,
}

/// What a job gets: GiB of memory, and cores. An amount that is not set is NaN.
#[derive(Clone, Copy)]
pub(super) struct Allocation {
    pub mem: f32,
    pub cores: f32,
}

impl Allocation {
    pub fn of(decision: &Decision) -> Option<Self> {
        let amount =
            |data: &Data| data.as_f64().filter(|amount| *amount > 0.0).map_or(f32::NAN, |amount| amount as f32);
        decision.placement().map(|placement| Self { mem: amount(&placement.mem), cores: amount(&placement.cores) })
    }
}

impl Case<'_> {
    /// The least memory that it would have finished in, or NaN if there is no telling.
    pub fn least_need(&self) -> f32 {
        if self.run.ending != Ending::Killed {
            return self.run.peak;
        }
        let limit = self.run.peak.max(self.run.allocated);
        1.001 * if limit.is_nan() { self.now.mem } else { limit }
    }
}

/// Whether `need` is more than `given`, beyond rounding.
pub(super) fn exceeds(need: f32, given: f32) -> bool {
    need > given * 1.000_001
}

pub(super) fn all<'a>(history: &'a History, rules: Option<&RuleSet>, notes: &mut Vec<String>) -> Vec<Workload<'a>> {
    let (mut undecided, mut example) = (0, None);
    let mut workloads: Vec<Workload> = history.tools.iter().map(Workload::as_recorded).collect();
    for (workload, rules) in workloads.iter_mut().filter_map(|workload| Some((workload, rules?))) {
        workload.timings = workload.timings_under(rules);
        let Some(first) = workload.tool.runs.first() else { continue };
        workload.passes_request = false;
        let gives_memory = Allocation::of(&workload.decide(rules, first).1).is_some_and(|given| !given.mem.is_nan());
        workload.passes_request = first.asker == Asker::Submitter || (first.asker == Asker::Unknown && !gives_memory);
        let memory_for = |input| {
            Allocation::of(&workload.decide(rules, &Run { input, ..*first }).1).map(|given| given.mem.to_bits())
        };
        let has_sizes = workload.tool.runs.iter().any(|run| !run.input.is_nan());
        if !has_sizes
            && TRIAL_SIZES
                .into_iter()
                .filter_map(memory_for)
                .any(|sized| memory_for(f32::NAN).is_some_and(|bare| bare != sized))
        {
            workload.lacks_sizes = true;
            continue;
        }
        let (mut cases, mut decider) = (core::mem::take(&mut workload.cases), Decider::new(rules));
        for case in &mut cases {
            if let Some(given) = decider.given(workload, case.run) {
                let or_recorded = |decided: f32, recorded| if decided.is_nan() { recorded } else { decided };
                case.now = Allocation {
                    mem: or_recorded(given.mem, case.now.mem),
                    cores: or_recorded(given.cores, case.now.cores),
                };
            } else {
                undecided += 1;
                example.get_or_insert_with(|| (workload.tool.name.clone(), workload.decide(rules, case.run).1));
            }
        }
        workload.follows_request =
            workload.passes_request && cases.iter().all(|case| case.now.mem == case.run.allocated);
        workload.cases = cases;
    }
    if let Some((tool, decision)) = example {
        let reason = decision.reason().and_then(|reason| reason.message.lines().next()).unwrap_or_default();
        let jobs = wording::count(undecided, "job");
        notes.push(format!(
            "the rules do not place {jobs}, so their recorded allocation stands in (`{tool}`: {reason})"
        ));
    }
    workloads
}

impl<'a> Workload<'a> {
    fn as_recorded(tool: &'a ToolHistory) -> Self {
        let timed = || tool.runs.iter().map(|run| f64::from(run.seconds)).filter(|seconds| !seconds.is_nan());
        let usual_hours = timed().next().map_or(1.0, |_| timed().sum::<f64>() / timed().count() as f64 / 3600.0);
        let cases = tool
            .runs
            .iter()
            .map(|run| Case { run, now: Allocation { mem: run.allocated, cores: run.cores } })
            .collect();
        let follows_request = tool.runs.iter().all(|run| run.asker != Asker::Rules);
        Self {
            tool,
            cases,
            timings: tool.timings.clone(),
            passes_request: follows_request,
            follows_request,
            is_excluded: false,
            is_included: false,
            lacks_sizes: false,
            usual_hours,
        }
    }

    /// Runtimes are recorded in whole seconds, and no job takes none.
    pub fn hours(&self, run: &Run) -> f64 {
        if run.seconds.is_nan() { self.usual_hours.max(1.0 / 3600.0) } else { f64::from(run.seconds.max(1.0)) / 3600.0 }
    }

    pub fn id(&self, run: &Run) -> &'a Str {
        self.tool.ids.get(usize::from(run.version)).unwrap_or(&self.tool.name)
    }

    /// Where the history has no limits, the rules may still give some.
    fn timings_under(&self, rules: &RuleSet) -> Vec<Timing> {
        let may_give_limits =
            self.tool.timings.is_empty() && rules.sources().0.iter().any(|file| file.text().contains("walltime"));
        let unlimited =
            self.tool.runs.iter().filter(|run| may_give_limits && !run.seconds.is_nan()).map(Timing::without_limit);
        let mut known = OrderedMap::<(u16, u32), Option<f32>>::default();
        let limited = |timing: Timing| {
            let given =
                *known.entry((timing.version, timing.limit.to_bits())).or_insert_with(|| self.walltime(rules, &timing));
            Some(Timing { limit: given.unwrap_or(timing.limit), ..timing }).filter(|timing| timing.limit > 0.0)
        };
        self.tool.timings.iter().copied().chain(unlimited).filter_map(limited).collect()
    }

    /// The time limit that the rules give a job that asks for the timing's, and is otherwise like the tool's latest.
    pub fn walltime(&self, rules: &RuleSet, timing: &Timing) -> Option<f32> {
        let run = Run { version: timing.version, ..self.tool.runs.last().copied().unwrap_or(Run::UNKNOWN) };
        let asked = (!timing.limit.is_nan()).then_some(timing.limit as i64);
        Some(self.decide_asking(rules, &run, asked).1.placement()?.allotment.walltime? as f32)
    }

    /// Decides the job as an ordinary user's or, if that is not placed, as an anonymous one's.
    pub fn decide(&self, rules: &RuleSet, run: &Run) -> (Rc<Job>, Decision) {
        // Rules that read the request's time limit would fail without one.
        self.decide_asking(rules, run, self.tool.timings.last().map(|timing| timing.limit as i64))
    }

    fn decide_asking(&self, rules: &RuleSet, run: &Run, seconds: Option<i64>) -> (Rc<Job>, Decision) {
        let email = Str::from("user@example.org");
        let user = User { id: Some(1), roles: vec![email.clone()], email, ..User::default() };
        let asked = |amount: f32| match f64::from(amount) {
            amount if amount.is_nan() || !self.passes_request => Data::Null,
            amount if amount == libm::floor(amount) => Data::Int(amount as i64),
            amount => Data::Float(amount),
        };
        let input = Input { size: (f64::from(run.input) * GIB) as i64, ..Input::default() };
        let job = Rc::new(Job {
            id: Some(1),
            tool: Tool { id: self.id(run).clone(), ..Tool::default() },
            user: Some(user),
            params: keys::comment(self.tool)
                .map_or(Job::default().params, |comment| Data::map([("comment", Data::Str(comment))])),
            inputs: if run.input.is_nan() { Vec::new() } else { vec![input] },
            request: Request {
                mem: asked(run.allocated),
                cores: asked(run.cores),
                walltime: seconds.map_or(Data::Null, Data::Int),
                ..Request::default()
            },
            now: Some(i64::from(run.submitted) * 1_000_000),
            // Sites limit how many jobs run at once, which has no bearing on their size.
            answers: Rc::new([(Str::from("helpers.concurrent_job_count_for_tool"), Data::Int(0))]),
            ..Job::default()
        });
        let decision = rules.decide(&job, &decide::Options::default());
        if decision.placement().is_some() {
            return (job, decision);
        }
        let anonymous = Rc::new(Job { user: None, ..Job::clone(&job) });
        let second = rules.decide(&anonymous, &decide::Options::default());
        if second.placement().is_some() { (anonymous, second) } else { (job, decision) }
    }
}

/// Decides one workload's jobs, each kind of job once.
pub(super) struct Decider<'a> {
    rules: &'a RuleSet,
    known: OrderedMap<[u32; 4], Option<Allocation>>,
}

impl<'a> Decider<'a> {
    pub fn new(rules: &'a RuleSet) -> Self {
        Self { rules, known: OrderedMap::default() }
    }

    /// `None` if the job is not placed.
    pub fn given(&mut self, workload: &Workload, run: &Run) -> Option<Allocation> {
        let dropped_bits = if workload.tool.runs.len() > MOST_EXACT_DECISIONS { 15 } else { 0 };
        let asked = |amount: f32| if workload.passes_request { amount.to_bits() } else { 0 };
        let key = [run.version.into(), run.input.to_bits() >> dropped_bits, asked(run.allocated), asked(run.cores)];
        *self.known.entry(key).or_insert_with(|| Allocation::of(&workload.decide(self.rules, run).1))
    }
}

/// The GiB of all attempts together: a job that does not fit runs its full time, and is tried again with double.
pub(super) fn charge(given: f32, need: f32) -> f64 {
    let (mut attempt, mut total) = (given, f64::from(given));
    while attempt > 0.0 && exceeds(need, attempt) {
        attempt *= 2.0;
        total += f64::from(attempt);
    }
    total
}

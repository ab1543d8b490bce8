//! Looks for jobs that reach a goal. It keeps the jobs that took a new course through the rules, and changes the
//! nearest of them: first in each way that the code suggests, then with other tools and sizes, and at last at random.

use alloc::collections::BTreeSet;
use core::cell::{Cell, OnceCell};

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::{Options, Trace};
use allot_engine::rules::{Entity, Field, Kind, RuleSet};
use allot_lang::script::host::idle;
use allot_model::job::Job;

use super::aspect::Aspect;
use super::clue::{Clue, number};
use super::goal::{Bound, Goal, course, is_scaled};
use super::moves::{Mutator, add, crossed, moved, set_tool, words};
use super::names;
use super::prober::{FakeHost, Prober, UNLISTED_TOOL, combinations};
use super::real::RealTools;
use super::survey::{Probes, survey};

/// Decides jobs for a search, and keeps what it was looking for.
pub(crate) trait Judge {
    /// `None` if the job cannot be tried. With a `seed`, draws are random.
    fn judge(&mut self, job: Rc<Job>, seed: Option<u64>) -> Option<Trial>;

    /// As [`Judge::judge`], where nothing need be learnt from the job.
    fn note(&mut self, job: Rc<Job>);

    fn is_satisfied(&self) -> bool;

    /// A few jobs that it found, to be tried with every tool.
    fn finds(&self) -> Vec<Rc<Job>>;
}

#[derive(Clone)]
pub(crate) struct Trial {
    pub job: Rc<Job>,
    pub trace: Rc<Trace>,
    pub is_placed: bool,
    /// Whether an edit changed its way through the rules, but not yet its decision.
    pub is_rerouted: bool,
}

pub(crate) struct Search<'a> {
    moves: Mutator<'a>,
    /// For each rule set, one job for each course that jobs took. Later goals start from them.
    known: Vec<OrderedMap<u64, Trial>>,
}

const MOST_KNOWN: usize = 2000;
const MOST_LEADS: usize = 2000;

impl<'a> Search<'a> {
    pub fn new(
        sides: &[&'a RuleSet],
        real: &[Rc<RealTools>],
        options: &'a Options,
        answers: &[(Str, Data)],
        fake_host: FakeHost,
    ) -> Self {
        let probers = sides
            .iter()
            .zip(real)
            .map(|(rules, real)| Prober::new(rules, real.clone(), options, answers, fake_host))
            .collect();
        Self { moves: Mutator::new(probers), known: vec![OrderedMap::default(); sides.len()] }
    }

    pub fn survey(&mut self, side: usize) -> Probes {
        survey(&mut self.moves.probers[side])
    }

    /// Whether jobs of any tool may reach the goal, so that it helps to [`Search::learn`] from a survey.
    pub fn is_broad(&self, goal: &Goal) -> bool {
        goal.kind != Some(Kind::Tool) || self.has_default(goal)
    }

    fn has_default(&self, goal: &Goal) -> bool {
        let mut defaults = self.moves.probers.iter().filter_map(|prober| prober.rules.default_entry(goal.kind?));
        defaults.any(|default| goal.entries.contains(&default.key))
    }

    pub fn learn(&mut self, side: usize, trial: &Trial) {
        let default = self.moves.probers[side].rules.default_entry(Kind::Tool).map(|default| &default.key);
        let is_shared =
            |rule: &Entity| rule.owner.as_ref().is_none_or(|it| it.0 != Kind::Tool || Some(&it.1) == default);
        if self.known[side].len() < MOST_KNOWN {
            self.known[side]
                .entry(course(&trial.trace, &is_shared) ^ u64::from(trial.is_rerouted))
                .or_insert_with(|| trial.clone());
        }
    }

    /// Spends up to `trials`. The judge's traces are from the rule set numbered `side`. Gives the nearest job.
    pub fn run(&mut self, goal: &Goal, side: usize, judge: &mut dyn Judge, trials: &mut usize) -> Option<Trial> {
        let (leads, courses, tools, overlaps, finds_spread) = Default::default();
        let mut hunt =
            GoalSearch { search: self, goal, side, judge, trials, leads, courses, tools, overlaps, finds_spread };
        hunt.start();
        if *hunt.trials > 3 * hunt.tools.len() {
            hunt.try_finds_with_every_tool();
        }
        hunt.follow_clues();
        hunt.try_at_random();
        hunt.try_finds_with_every_tool();
        hunt.leads.first().map(|lead| lead.trial.clone())
    }
}

fn feels_load(trial: &Trial) -> bool {
    idle::rows(&trial.job).is_some()
        && trial.trace.destinations.iter().filter(|run| run.objections.is_empty()).count() > 1
}

/// A job worth changing.
struct Candidate {
    trial: Trial,
    nearness: i32,
    /// A bit for each [`Step`] that was taken from it.
    steps: Cell<u8>,
    clues: OnceCell<Vec<Clue>>,
}

#[derive(Clone, Copy)]
enum Step {
    OwnClues,
    AllClues,
    Requests,
    Tools,
    Sizes,
    Loads,
}

/// The search for one goal.
struct GoalSearch<'h, 'a> {
    search: &'h mut Search<'a>,
    goal: &'h Goal,
    side: usize,
    judge: &'h mut dyn Judge,
    trials: &'h mut usize,
    /// Nearest first, then oldest first.
    leads: Vec<Rc<Candidate>>,
    courses: BTreeSet<(u64, i32)>,
    /// The tools that can reach the goal.
    tools: Vec<Str>,
    /// Jobs with made-up names that meet other patterns too.
    overlaps: Vec<Job>,
    /// How many of the judge's finds were tried with every tool.
    finds_spread: usize,
}

impl GoalSearch<'_, '_> {
    fn is_over(&self) -> bool {
        *self.trials == 0 || self.judge.is_satisfied()
    }

    fn attempt(&mut self, job: Job) -> Option<Trial> {
        *self.trials = self.trials.checked_sub(1)?;
        let trial = self.judge.judge(Rc::new(job), None)?;
        if trial.job.request.is_empty() {
            self.search.learn(self.side, &trial);
        }
        self.keep(&trial);
        Some(trial)
    }

    fn keep(&mut self, trial: &Trial) {
        // A job that the edit already sends another way is nearer than one that only fires the rule on both sides.
        let nearness = self.goal.nearness(&trial.trace, trial.is_placed) + 50 * i32::from(trial.is_rerouted);
        // A role or tag that changes nothing yet may do so with another tool, or another answer from the host.
        let extras = trial.job.user.as_ref().map_or(0, |user| user.roles.len().min(2)) as u64;
        if self.courses.insert((course(&trial.trace, &|_| true) ^ extras, nearness)) {
            let place = self.leads.partition_point(|lead| lead.nearness >= nearness);
            let lead = Candidate { trial: trial.clone(), nearness, steps: Cell::new(0), clues: OnceCell::new() };
            self.leads.insert(place, Rc::new(lead));
            self.leads.truncate(MOST_LEADS);
        }
    }

    /// The nearest lead that suits the step and has not taken it yet.
    fn next_lead(&self, step: Step, suits: &dyn Fn(&Trial) -> bool) -> Option<Rc<Candidate>> {
        let bit = 1 << step as u8;
        let lead = self.leads.iter().find(|lead| lead.steps.get() & bit == 0 && suits(&lead.trial))?;
        lead.steps.set(lead.steps.get() | bit);
        Some(lead.clone())
    }

    /// Tries a plain job for each name that the goal's entries apply to, and takes up what earlier searches found.
    fn start(&mut self) {
        let (goal, moves) = (self.goal, &self.search.moves);
        let (plain, has_default) = (moves.probers[self.side].plain.clone(), self.search.has_default(goal));
        let sides: Vec<_> = moves.probers.iter().map(|prober| prober.rules).collect();
        let aspect = match goal.kind.filter(|_| !has_default) {
            Some(Kind::Tool) => Some(Aspect::ToolId),
            Some(Kind::Role) => Some(Aspect::FirstRole),
            Some(Kind::User) => Some(Aspect::User),
            _ => None,
        };
        let mut jobs = Vec::new();
        self.tools = moves.tools.clone();
        if let Some((aspect, kind)) = aspect.zip(goal.kind) {
            let people = moves.common.iter().filter(|clue| clue.aspect == aspect).flat_map(|clue| &clue.values);
            let people: Vec<Str> = people.filter_map(Data::as_str).map(Str::from).collect();
            let known = if kind == Kind::Tool { &moves.tools } else { &people };
            // An entry that a real tool meets needs no made-up one.
            let is_met = |key: &Str| kind == Kind::Tool && moves.probers.iter().any(|it| it.real.toolbox.is_met(key));
            let names = names::matching(&sides, kind, &goal.entries, known, &is_met);
            jobs.extend(names.iter().filter_map(|name| moved(&plain, &aspect, &Data::Str(name.clone()))));
            let overlaps = names::overlapping(&sides, kind, &goal.entries).into_iter();
            self.overlaps = overlaps.filter_map(|name| moved(&plain, &aspect, &Data::Str(name))).collect();
            if kind == Kind::Tool {
                self.tools = names;
            }
        } else {
            jobs.push(plain);
        }
        jobs.into_iter().for_each(|job| drop(self.attempt(job)));
        if self.search.is_broad(goal) {
            let known: Vec<Trial> = self.search.known[self.side].values().cloned().collect();
            known.iter().for_each(|trial| self.keep(trial));
        }
    }

    fn follow_clues(&mut self) {
        let (is_broad, spare) = (self.search.is_broad(self.goal), *self.trials / 3);
        // Real tools make better examples than requests, where the rules list many.
        let first_with_requests = if self.search.moves.tools.len() < 20 && self.is_about_room() { 0 } else { 2 };
        for round in 0.. {
            let before = *self.trials;
            // Even a judge that is satisfied gets the first round, which looks for the largest and gravest changes.
            if round > 0 && (self.is_over() || *self.trials <= spare) {
                return;
            }
            self.vary_own();
            (0..3).for_each(|_| self.aim());
            if !self.judge.is_satisfied() || (round == 0 && is_broad) {
                self.vary(Step::AllClues);
            }
            if !self.judge.is_satisfied() {
                self.try_other_tools(is_broad, round);
            }
            if !self.judge.is_satisfied() && round > 0 {
                core::mem::take(&mut self.overlaps).into_iter().for_each(|job| drop(self.attempt(job)));
                (0..3).for_each(|_| self.try_loads());
            }
            if round >= first_with_requests && (round == 0 || !self.judge.is_satisfied()) {
                self.vary(Step::Requests);
            }
            if round >= first_with_requests && *self.trials == before {
                return;
            }
        }
    }

    fn is_about_room(&self) -> bool {
        matches!(self.goal.kind, Some(Kind::Destination | Kind::Pool))
    }

    /// The goal's own clues in their combinations, and those of the tool's entries one by one.
    fn vary_own(&mut self) {
        let Some(lead) = self.next_lead(Step::OwnClues, &|_| true) else { return };
        let Trial { job, trace, .. } = &lead.trial;
        let mut clues = self.search.moves.own_clues(self.goal, job);
        clues.retain(|clue| !matches!(clue.aspect, Aspect::Amount(_)));
        for choices in combinations(&clues).into_iter().filter(|choices| !choices.is_empty()) {
            let mut chosen = clues.iter().zip(choices).filter(|(_, choice)| *choice > 0);
            let varied = chosen
                .try_fold(Job::clone(job), |job, (clue, choice)| moved(&job, &clue.aspect, &clue.values[choice - 1]));
            varied.map(|job| self.attempt(job));
        }
        let clues = self.search.moves.met_clues(job, trace, false);
        self.try_each(job, &clues, false);
    }

    fn try_each(&mut self, job: &Job, clues: &[Clue], are_requests: bool) {
        let is_wanted = |clue: &&Clue| match clue.aspect {
            Aspect::Request(_) => true,
            Aspect::Amount(_) => are_requests,
            _ => !are_requests,
        };
        for clue in clues.iter().filter(is_wanted) {
            for varied in clue.values.iter().filter_map(|value| moved(job, &clue.aspect, value)) {
                if varied != *job {
                    self.attempt(varied);
                }
            }
        }
    }

    fn clues_of<'l>(&mut self, lead: &'l Candidate) -> &'l [Clue] {
        lead.clues.get_or_init(|| {
            let (moves, Trial { job, trace, .. }) = (&mut self.search.moves, &lead.trial);
            let mut clues = moves.own_clues(self.goal, job);
            let others = moves.met_clues(job, trace, true).into_iter().chain(moves.common.iter().cloned());
            others.for_each(|clue| add(&mut clues, clue.aspect, clue.values));
            clues
        })
    }

    fn vary(&mut self, step: Step) {
        let are_requests = matches!(step, Step::Requests);
        let is_open =
            |trial: &Trial| trial.trace.matched.iter().all(|it| it.is_default || it.entry.entity[Field::Mem].is_none());
        let lead = self.next_lead(step, &|trial| !are_requests || is_open(trial));
        let Some(lead) = lead.or_else(|| self.next_lead(step, &|_| true)) else { return };
        let mut clues = self.clues_of(&lead).to_vec();
        if are_requests {
            clues.splice(0..0, self.requests());
            // Its entries may set what a request would.
            let mut unlisted = Job::clone(&lead.trial.job);
            set_tool(&mut unlisted, &UNLISTED_TOOL.into());
            if self.search.is_broad(self.goal) && unlisted != *lead.trial.job {
                self.try_each(&unlisted, &self.requests(), true);
            }
        }
        self.try_each(&lead.trial.job, &clues, are_requests);
    }

    /// Those in the goal's bounds first.
    fn requests(&self) -> Vec<Clue> {
        let mut clues = Vec::new();
        for Bound { amount, low, high } in &self.goal.bounds {
            let middle = if high - low >= 2.0 { libm::round((low + high) / 2.0) } else { (low + high) / 2.0 };
            let values =
                [*high, *low, middle].into_iter().take(if *amount == "mem" || high - low >= 2.0 { 3 } else { 2 });
            add(&mut clues, Aspect::Request((*amount).into()), values.map(number));
        }
        self.search.moves.requests.iter().cloned().for_each(|clue| add(&mut clues, clue.aspect, clue.values));
        clues
    }

    /// Gives a lead's circumstances to one tool of each known course or, now and then, to every tool.
    fn try_other_tools(&mut self, is_broad: bool, round: usize) {
        let plain = self.search.moves.probers[self.side].plain.clone();
        let is_special = |trial: &Trial| !is_broad || crossed(&trial.job, &plain) != plain;
        let Some(lead) = self.next_lead(Step::Tools, &is_special) else { return };
        let job = &lead.trial.job;
        if !is_broad || (round % 4 == 1 && *self.trials > 4 * self.tools.len()) {
            for name in self.suited_to(job, self.tools.clone()) {
                moved(job, &Aspect::ToolId, &Data::Str(name)).map(|job| self.attempt(job));
            }

            return;
        }
        let mut donors = OrderedMap::default();
        for Trial { job: donor, .. } in self.search.known[self.side].values() {
            donors.entry((donor.tool.matching_id(), donor.inputs.first().map(|it| it.size))).or_insert(donor.clone());
        }
        let suited = self.suited_to(job, donors.keys().map(|(id, _)| id.clone()).collect());
        donors.retain(|(id, _), _| suited.contains(id));
        for donor in donors.values().take(*self.trials / 4) {
            self.attempt(crossed(job, donor));
        }
    }

    /// Where ids tell a tool's type, as `interactive_tool_x` does, other tools do not have that type.
    fn suited_to(&self, job: &Job, mut tools: Vec<Str>) -> Vec<Str> {
        let is_of_type = |id: &Str| job.tool.tool_type.as_ref().is_some_and(|word| id.contains(word.as_str()));
        if self.tools.iter().filter(|id| is_of_type(id)).count() >= 3 {
            tools.retain(is_of_type);
        }
        tools
    }

    /// Puts a lead that asks the host, and has a choice of destinations, on servers with various loads.
    fn try_loads(&mut self) {
        let Some(lead) = self.next_lead(Step::Loads, &feels_load) else { return };
        for _ in 0..20 {
            if !self.is_over() {
                *self.trials -= 1;
                self.judge.note(Rc::new(self.search.moves.on_busy_server(&lead.trial.job, &lead.trial.trace)));
            }
        }
    }

    /// Halves the range of input sizes until a formula gives an amount within each of the goal's bounds.
    fn aim(&mut self) {
        let is_sized_by_input = |trial: &Trial| trial.trace.asked.iter().any(|sized| is_scaled(&sized.setting));
        let has_aim = !self.goal.bounds.is_empty() || !self.goal.rules.is_empty();
        let Some(lead) = self.next_lead(Step::Sizes, &is_sized_by_input).filter(|_| has_aim) else { return };
        let mut bounds = self.goal.bounds.clone();
        for clue in self.search.moves.own_clues(self.goal, &lead.trial.job) {
            let Aspect::Amount(key) = &clue.aspect else { continue };
            let values = clue.values.iter().filter_map(Data::as_f64);
            let ranges = values.zip(core::iter::repeat(Field::named(key)));
            bounds
                .extend(ranges.filter_map(|(low, amount)| Some(Bound { amount: amount?.key(), low, high: low + 0.5 })));
        }
        for Bound { amount, low, high } in bounds.into_iter().take(8) {
            let (mut least, mut most) = (10.0, 44.0);
            for _ in 0..16 {
                let (mut job, middle) = (Job::clone(&lead.trial.job), (least + most) / 2.0);
                job.inputs.iter_mut().for_each(|input| input.size = libm::exp2(middle) as i64);
                let Some(trial) = self.attempt(job) else { return };
                let asked = trial.trace.asked.iter().find(|sized| sized.field.key() == amount);
                match asked.and_then(|sized| sized.unclamped.as_f64()) {
                    Some(asked) if asked <= low => least = middle,
                    Some(asked) if asked < high => break,
                    _ => most = middle,
                }
            }
        }
    }

    fn try_at_random(&mut self) {
        if self.is_over() {
            return;
        }
        let (words, requests, half) = (words(self.goal), self.requests(), *self.trials / 2);
        while !self.is_over() {
            let moves = &mut self.search.moves;
            let reach = [4, 16, 64][moves.draw(3)].min(self.leads.len());
            let Some(lead) = moves.pick(&self.leads[..reach]).cloned() else { return };
            let (mut job, clues) = (Job::clone(&lead.trial.job), self.clues_of(&lead));
            let (moves, known) = (&mut self.search.moves, &self.search.known[self.side]);
            for _ in 0..=moves.draw(3) {
                let changed = match moves.draw(10) {
                    0 => moves.pick(&self.tools).and_then(|id| moved(&job, &Aspect::ToolId, &Data::Str(id.clone()))),
                    1 => known.get_index(moves.draw(known.len())).map(|(_, donor)| crossed(&job, &donor.job)),
                    2 => moves.mutated(&job, &requests, &words),
                    3..6 => moves.mutated(&job, &clues[..clues.len().min(4)], &words),
                    _ => moves.mutated(&job, clues, &words),
                };
                job = changed.unwrap_or(job);
            }
            // What no job can choose comes last: the load on the server, and chance.
            match if *self.trials < half { moves.draw(4) } else { 3 } {
                0 | 1 if feels_load(&lead.trial) => {
                    let job = if moves.draw(2) == 0 { &job } else { &*lead.trial.job };
                    let busy = Rc::new(moves.on_busy_server(job, &lead.trial.trace));
                    *self.trials -= 1;
                    self.judge.note(busy);
                }
                2 if moves.has_chance => {
                    *self.trials -= 1;
                    self.judge.judge(lead.trial.job.clone(), Some(*self.trials as u64));
                }
                _ => drop(self.attempt(job)),
            }
        }
    }

    /// Shows which tools are affected, and by how much.
    fn try_finds_with_every_tool(&mut self) {
        for job in self.judge.finds().into_iter().skip(self.finds_spread) {
            self.finds_spread += 1;
            for id in &self.suited_to(&job, self.tools.clone()) {
                let Some(left) = self.trials.checked_sub(1) else { return };
                let mut job = Job::clone(&job);
                set_tool(&mut job, id);
                *self.trials = left;
                self.judge.note(Rc::new(job));
            }
        }
    }
}

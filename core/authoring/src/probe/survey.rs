//! Jobs for every entry: an id for each pattern, and for each comparison in rule code, values on both sides of it.

use allot_base::data::Data;
use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::rules::{Entity, Field, Kind};
use allot_model::job::{Held, Job, Tool};

use super::clue;
use super::prober::{EntryJob, Prober, user_defined_tool};
use crate::tools::KnownTool;

pub struct Probe {
    pub job: Rc<Job>,
    /// The kind of entry that it was made for, and that entry's key. A job for no entry has the default span.
    pub kind: Kind,
    pub entry: Span,
    /// The rule whose code suggested its values.
    pub rule: Option<Span>,
    /// False when it has parameters or other values that were guessed from code, which may fail on them.
    pub is_plain: bool,
}

#[derive(Default)]
pub struct Probes {
    pub jobs: Vec<Probe>,
    /// Empty answers that were made up for the live host, because every job would have needed it. One job lacks them.
    pub assumed: Vec<(Str, Data)>,
    /// The entries that have no job: no text was found that their pattern matches, or there were too many jobs.
    pub missed: Vec<Span>,
}

pub(super) fn survey(prober: &mut Prober) -> Probes {
    let mut survey = Survey { prober, jobs: Vec::new(), scouts: Vec::new(), trials_left: ALL_TRIALS };
    survey.tools();
    survey.people();
    survey.destinations();
    survey.pools();
    let jobs = survey.jobs;
    Probes { jobs, assumed: prober.assumed.clone(), missed: core::mem::take(&mut prober.missed) }
}

/// How many jobs are decided in the search for one that fires a rule.
const TRIALS: usize = 200;
/// The same for all the rules of a rule set together.
const ALL_TRIALS: usize = 20_000;
/// How many real tools are tried of those that meet the same entries.
const MOST_ALIKE: usize = 20;

struct Survey<'p, 'a> {
    prober: &'p mut Prober<'a>,
    jobs: Vec<Probe>,
    /// Those of the jobs that are decided, to find ones that reach each destination.
    scouts: Vec<Rc<Job>>,
    trials_left: usize,
}

/// The site's job, or that job with each of these tools.
fn with_tools(site: &EntryJob, tools: &[Tool]) -> Vec<Rc<Job>> {
    let with = |tool: &Tool| Rc::new(Job { tool: tool.clone(), ..Job::clone(&site.job) });
    if tools.is_empty() { vec![site.job.clone()] } else { tools.iter().map(with).collect() }
}

impl Survey<'_, '_> {
    fn add(&mut self, site: &EntryJob, rule: Option<Span>, is_plain: bool, job: impl Into<Rc<Job>>) {
        let (kind, entry) = (site.entry.entity.kind, site.entry.entity.span);
        if self.jobs.len() < limits::PROBE_JOBS {
            self.jobs.push(Probe { job: job.into(), kind, entry, rule, is_plain });
        } else if self.prober.missed.last() != Some(&entry) {
            self.prober.missed.push(entry);
        }
    }

    fn vary(&mut self, site: &EntryJob, part: &Entity, clues: &[clue::Clue]) {
        let rule = (part.kind == Kind::Rule).then_some(part.span);
        if !clues.is_empty() && self.jobs.len() < limits::PROBE_JOBS {
            let variants = self.prober.variants(site, &site.job, clues);
            variants.into_iter().filter(|job| *job != *site.job).for_each(|job| self.add(site, rule, false, job));
        }
    }

    /// Varies the site's job for the entry's own code and for each of its rules.
    fn vary_all(&mut self, site: &EntryJob) {
        for part in parts(&site.entry.entity) {
            let clues = self.prober.clues(site.entry, part);
            self.vary(site, part, &clues);
        }
    }

    fn tools(&mut self) {
        let plain = self.prober.plain.clone();
        let unlisted =
            [Job { user: None, ..plain.clone() }, Job { tool: user_defined_tool("user_defined-"), ..plain.clone() }];
        let default = self.prober.rules.default_entry(Kind::Tool);
        let signed_in = default.is_none().then_some(plain);
        for job in signed_in.into_iter().chain(unlisted).chain(self.prober.unanswered.clone()) {
            self.jobs.push(Probe {
                job: Rc::new(job),
                kind: Kind::Tool,
                entry: Span::default(),
                rule: None,
                is_plain: true,
            });
        }
        let shared = default.iter().flat_map(|default| parts(&default.entity).map(move |part| (default, part)));
        let shared: Vec<_> = shared.map(|(default, part)| (part, self.prober.clues(default, part))).collect();
        let mut profiles = OrderedMap::default();
        for site in self.prober.tools.clone() {
            let (first, is_novel) = (self.jobs.len(), profiles.insert(site.profile(), ()).is_none());
            self.add(&site, None, true, site.job.clone());
            if default.is_none_or(|default| default.key != site.entry.key) {
                self.add(&site, None, true, Job { user: None, ..Job::clone(&site.job) });
            }
            self.vary_all(&site);
            let changes_tags = |rule: &Entity| !rule.tags.all().is_empty() || rule[Field::Gpus].is_some();
            if is_novel || parts(&site.entry.entity).skip(1).any(changes_tags) {
                self.scouts.extend(self.jobs[first..].iter().map(|probe| probe.job.clone()));
            }
            // The default entry's code may compare with this entry's context.
            for (part, usual) in shared.iter().filter(|_| !site.entry.entity.context.entries().is_empty()) {
                let mut clues = self.prober.clues(site.entry, part);
                clues.retain(|clue| !usual.contains(clue));
                self.vary(&site, part, &clues);
            }
        }
        let (real, plain) = (self.prober.real.clone(), &self.prober.plain);
        let surveyed: OrderedMap<&Str, ()> = self.prober.tools.iter().map(|site| (&site.job.tool.id, ())).collect();
        for id in real.sample(MOST_ALIKE).map(KnownTool::id).filter(|id| !surveyed.contains_key(id)) {
            let job = Rc::new(Job { tool: Tool { id, ..Tool::default() }, ..plain.clone() });
            self.jobs.push(Probe { job, kind: Kind::Tool, entry: Span::default(), rule: None, is_plain: true });
        }
    }

    fn people(&mut self) {
        let carriers = self.prober.carriers();
        for site in [Kind::Role, Kind::User].map(|kind| self.prober.sites(kind)).concat() {
            let bases = with_tools(&site, &carriers);
            bases.iter().for_each(|job| self.add(&site, None, true, job.clone()));
            let first = self.jobs.len();
            self.vary_all(&site);
            self.fire_all(&site, &bases);
            self.scouts
                .extend(bases.into_iter().take(2).chain(self.jobs[first..].iter().map(|probe| probe.job.clone())));
        }
    }

    /// Destinations are reached by the scouts that go there.
    fn destinations(&mut self) {
        const MOST_BASES: usize = 8;
        let rules = self.prober.rules;
        let mut reached = OrderedMap::<Str, Vec<Rc<Job>>>::default();
        for entry in rules.destinations() {
            let is_wanted =
                parts(&entry.entity).any(|part| part.kind == Kind::Rule || !self.prober.clues(entry, part).is_empty());
            reached.extend(is_wanted.then(|| (entry.key.clone(), Vec::new())));
        }
        for job in self.scouts.iter().take(if reached.is_empty() { 0 } else { ALL_TRIALS }) {
            let Some(decision) = self.prober.decide(job) else { break };
            let first = decision.placement().and_then(|placement| reached.get_mut(placement.candidates.first()?));
            if let Some(jobs) = first.filter(|jobs| jobs.len() < MOST_BASES) {
                jobs.push(job.clone());
            }
        }
        for entry in rules.destinations() {
            let Some(bases) = reached.swap_remove(&entry.key) else { continue };
            let site =
                EntryJob { entry, job: bases.first().cloned().unwrap_or_else(|| Rc::new(self.prober.plain.clone())) };
            let bases = if bases.is_empty() { vec![site.job.clone()] } else { bases };
            self.vary_all(&site);
            self.fire_all(&site, &bases);
        }
    }

    /// For each pool, a user who holds nearly all of it, and one who holds all of it.
    fn pools(&mut self) {
        let carriers = self.prober.carriers();
        for entry in self.prober.rules.entries(Kind::Pool).values().filter(|entry| !entry.entity.is_abstract) {
            for spare in [1.0, 0.0] {
                let [cores, mem, gpus] = [Field::MaxConcurrentCores, Field::MaxConcurrentMem, Field::MaxConcurrentGpus]
                    .map(|field| entry.entity.number(field).map_or(0.0, |most| (most - spare).max(0.0)));
                let active = vec![Held { pool: entry.key.clone(), cores, mem, gpus, oversize: false }];
                let site = EntryJob { entry, job: Rc::new(Job { active, ..self.prober.plain.clone() }) };
                with_tools(&site, &carriers).into_iter().for_each(|job| self.add(&site, None, false, job));
            }
        }
    }

    /// Adds a job that fires each rule, for rules that also depend on which tool the job has.
    fn fire_all(&mut self, site: &EntryJob, bases: &[Rc<Job>]) {
        for (_, rule) in site.entry.entity.rules() {
            let allowed = self.trials_left.min(TRIALS);
            let mut trials = allowed;
            if let Some(job) = self.search(site, rule, bases, &mut trials) {
                self.add(site, Some(rule.span), false, job);
            }
            self.trials_left -= allowed - trials;
        }
    }

    /// Tries each base as it is, then each one's first variant, and so on.
    fn search(&mut self, site: &EntryJob, rule: &Entity, bases: &[Rc<Job>], trials: &mut usize) -> Option<Rc<Job>> {
        let mut fires = |prober: &Prober, job: &Rc<Job>| {
            trials.checked_sub(1).is_some_and(|left| {
                *trials = left;
                prober.fires(job, rule.span)
            })
        };
        if let Some(job) = bases.iter().find(|job| fires(self.prober, job)) {
            return Some(job.clone());
        }
        let clues = self.prober.clues(site.entry, rule);
        let mut variants: Vec<_> =
            bases.iter().map(|base| self.prober.variants(site, base, &clues).into_iter()).collect();
        loop {
            let round: Vec<_> = variants.iter_mut().filter_map(Iterator::next).map(Rc::new).collect();
            match round.iter().find(|job| fires(self.prober, job)) {
                None if !round.is_empty() => {}
                found => return found.cloned(),
            }
        }
    }
}

/// An entity, then its rules.
pub(super) fn parts(entity: &Entity) -> impl Iterator<Item = &Entity> {
    [entity].into_iter().chain(entity.rules().iter().map(|(_, rule)| &**rule))
}

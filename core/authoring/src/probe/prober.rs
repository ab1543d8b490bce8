//! Makes a plain job for each entry, and varies it as the entry's code suggests.

use core::cell::Cell;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::decide::{Decision, Options, RuleOutcome, Trace, Verdict};
use allot_engine::rules::{Entity, Entry, Field, Kind, RuleSet, Table, TagType};
use allot_lang::pattern;
use allot_lang::script::host::idle;
use allot_lang::script::{Code, Language, Mode, ops};
use allot_lang::value::Runtime;
use allot_lang::value::exceptions::LIMIT_EXCEEDED;
use allot_model::job::{Job, Tool};

use super::aspect::{Aspect, EMAIL, new_input, new_user, set_answer};
use super::clue::{Clue, Clues, is_small};
use super::follow::DataFlow;
use super::real::RealTools;
use super::term::Term;

/// An entry, and a job that it applies to.
#[derive(Clone)]
pub(super) struct EntryJob<'a> {
    pub entry: &'a Entry,
    pub job: Rc<Job>,
}

/// The hashes of an entry's tags and context variables; and whether it has GPUs, several cores, many, and much memory.
pub(super) type Profile = (Vec<u64>, [bool; 4]);

impl EntryJob<'_> {
    /// Tools with the same profile mostly meet the same rules of roles, users and destinations.
    pub fn profile(&self) -> Profile {
        let entity = &self.entry.entity;
        let tags = entity.tags.all().iter().map(|tag| tag.name.hash_code() ^ tag.tag_type as u64);
        let names = tags.chain(entity.context.entries().iter().map(|(name, _)| name.hash_code())).collect();
        let over = |field, amount| entity.number(field).is_some_and(|number| number > amount);
        (names, [over(Field::Gpus, 0.0), over(Field::Cores, 1.0), over(Field::Cores, 8.0), over(Field::Mem, 64.0)])
    }
}

/// What takes the place of the live host where every job needs it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FakeHost {
    EmptyAnswers,
    /// Or empty answers, if the rules' code cannot run on it.
    IdleServer,
}

pub(super) struct Prober<'a> {
    pub rules: &'a RuleSet,
    pub real: Rc<RealTools>,
    pub options: &'a Options,
    /// A signed-in user's job for a tool that has no entry.
    pub plain: Job,
    /// The answers that were made up, and the job that showed the need for them.
    pub assumed: Vec<(Str, Data)>,
    pub unanswered: Option<Job>,
    /// The empty answers that get a plain job past the host, whether or not they are assumed.
    pub empty_answers: Vec<(Str, Data)>,
    limits_met: Cell<usize>,
    pub tools: Vec<EntryJob<'a>>,
    /// Entries for whose pattern no example was found.
    pub missed: Vec<Span>,
    /// The tags that destinations require.
    tags: Vec<Data>,
    terms: OrderedMap<(Str, Mode, Language), Rc<Term>>,
}

/// For front ends that have no clock: noon on 15 January 2026.
pub(crate) const FIXED_TIME: i64 = 1_768_478_400_000_000;
pub(crate) const UNLISTED_TOOL: &str = "unlisted_tool";
const MOST_COMBINATIONS: usize = 64;
const MOST_CARRIERS: usize = 24;
/// A job that meets a limit takes long, and the next will most likely meet it too.
const MOST_LIMITS: usize = 3;

impl<'a> Prober<'a> {
    pub fn new(
        rules: &'a RuleSet,
        real: Rc<RealTools>,
        options: &'a Options,
        answers: &[(Str, Data)],
        fake_host: FakeHost,
    ) -> Self {
        let tool = Tool { id: UNLISTED_TOOL.into(), ..Tool::default() };
        let (user, inputs) = (Some(new_user(EMAIL)), vec![new_input("input".into())]);
        let now = options.now.is_none().then_some(FIXED_TIME);
        let plain = Job { tool, user, inputs, now, answers: answers.into(), ..Job::default() };
        let required = rules.destinations().iter().flat_map(|entry| entry.entity.offered.of_type(TagType::Require));
        let tags: OrderedMap<_, ()> = required.map(|tag| (tag.name.text().clone(), ())).collect();
        let tags = tags.into_keys().map(Data::Str).collect();
        let (assumed, unanswered, tools, missed, terms) = Default::default();
        let (empty_answers, limits_met) = Default::default();
        let mut prober = Self {
            rules,
            real,
            options,
            plain,
            assumed,
            unanswered,
            empty_answers,
            limits_met,
            tools,
            missed,
            tags,
            terms,
        };
        let unanswered = prober.plain.clone();
        let needed_host = prober.assume_answers();
        prober.empty_answers = prober.assumed.clone();
        if needed_host && fake_host == FakeHost::IdleServer {
            prober.assume_idle_server(unanswered);
        }
        prober.tools = prober.sites(Kind::Tool);
        prober
    }

    /// `None` once several jobs have met a limit.
    pub fn decide(&self, job: &Rc<Job>) -> Option<Decision> {
        let job = &self.real.realise(self.rules, job).unwrap_or_else(|| job.clone());
        let decision = (self.limits_met.get() < MOST_LIMITS).then(|| self.rules.decide(job, self.options))?;
        self.limits_met.set(self.limits_met.get() + usize::from(met_limit(&decision)));
        Some(decision)
    }

    pub fn trace(&self, job: &Rc<Job>) -> Option<(Decision, Trace)> {
        let job = &self.real.realise(self.rules, job).unwrap_or_else(|| job.clone());
        let traced = (self.limits_met.get() < MOST_LIMITS).then(|| self.rules.trace(job, self.options))?;
        self.limits_met.set(self.limits_met.get() + usize::from(met_limit(&traced.0)));
        Some(traced)
    }

    fn assume_idle_server(&mut self, mut job: Job) {
        let answer = idle::answer(Vec::new());
        set_answer(&mut job, &answer.0, Some(&answer.1));
        let verdict = self.decide(&Rc::new(job.clone())).map(|decision| decision.verdict);
        if !matches!(verdict, None | Some(Verdict::Error(_) | Verdict::NeedsHost(_))) {
            (self.plain, self.assumed, self.unanswered) = (job, vec![answer], None);
        }
    }

    /// A rule that asks the host about every job would hide all others, so an empty answer is looked for. Says whether
    /// there is such a rule.
    fn assume_answers(&mut self) -> bool {
        const MOST_ANSWERS: usize = 4;
        let (unanswered, mut needs_host) = (self.plain.clone(), false);
        for _ in 0..MOST_ANSWERS {
            let Some((decision, trace)) = self.trace(&Rc::new(self.plain.clone())) else { break };
            let Verdict::NeedsHost(reason) = decision.verdict else { break };
            needs_host = true;
            let codes = trace.rules.last().map(|run| run.rule.code()).unwrap_or_default();
            let mut names: Vec<Str> =
                codes.iter().flat_map(|code| results_of_calls(&self.term(code))).take(16).collect();
            names.extend(reason.answer.clone());
            let empties = [Data::Int(0), Data::map([("$set", Data::list([]))]), Data::list([]), Data::Null];
            let mut guesses =
                names.iter().flat_map(|name| empties.iter().map(move |empty| (name.clone(), empty.clone())));
            let answered = |guess: &(Str, Data)| Job {
                answers: self.plain.answers.iter().chain([guess]).cloned().collect(),
                ..self.plain.clone()
            };
            let gets_past = |guess: &(Str, Data)| match self.decide(&Rc::new(answered(guess))).map(|it| it.verdict) {
                Some(Verdict::NeedsHost(next)) => {
                    next.place.map(|it| it.line) > reason.place.as_ref().map(|it| it.line)
                }
                None | Some(Verdict::Error(_)) => false,
                // An empty answer in place of the ranking itself.
                Some(Verdict::NoDestination(_)) => trace.destinations.is_empty(),
                _ => true,
            };
            let Some(guess) = guesses.find(gets_past) else { break };
            self.plain = answered(&guess);
            self.assumed.push(guess);
            self.unanswered = Some(unanswered.clone());
        }
        needs_host
    }

    /// The tools, roles or users that a job can have, the default one first.
    pub fn sites(&mut self, kind: Kind) -> Vec<EntryJob<'a>> {
        let default = self.rules.default_entry(kind);
        let mut sites = Vec::from_iter(default.map(|entry| EntryJob { entry, job: Rc::new(self.plain.clone()) }));
        for entry in self.rules.entries(kind).values() {
            if entry.entity.is_abstract || default.is_some_and(|default| default.key == entry.key) {
                continue;
            }
            if kind == Kind::Tool && self.real.is_absent(&entry.key) {
                continue;
            }
            let real = self.real.toolbox.of_entry(&entry.key).next().filter(|_| kind == Kind::Tool);
            let Some(example) = real.map(|tool| tool.id().into()).or_else(|| pattern::example(&entry.key)) else {
                self.missed.push(entry.entity.span);
                continue;
            };
            let mut job = self.plain.clone();
            match (kind, example.strip_prefix("user_defined-")) {
                (Kind::Tool, Some(_)) => job.tool = user_defined_tool(&example),
                (Kind::Tool, None) => job.tool.id = example.into(),
                // Before the private role, because only the first role that has an entry counts.
                (Kind::Role, _) => job.user.iter_mut().for_each(|user| user.roles.insert(0, example.as_str().into())),
                _ => job.user = Some(new_user(&example)),
            }
            sites.push(EntryJob { entry, job: Rc::new(job) });
        }
        sites
    }

    /// A few tools that differ in what the rules of roles, users and destinations look at.
    pub fn carriers(&self) -> Vec<Tool> {
        let mut kinds = OrderedMap::default();
        for site in &self.tools {
            kinds.entry(site.profile()).or_insert((0usize, site)).0 += 1;
        }
        // The commonest kinds, but a GPU tool among them.
        let mut chosen: Vec<_> = kinds.into_iter().map(|((_, size), (count, site))| (count, size[0], site)).collect();
        chosen.sort_by_key(|(count, ..)| usize::MAX - count);
        let with_gpu = chosen.iter().filter(|(_, has_gpu, _)| *has_gpu).take(2);
        let others = chosen.iter().filter(|(_, has_gpu, _)| !has_gpu);
        let tools = with_gpu.chain(others).map(|(_, _, site)| site.job.tool.clone());
        [self.plain.tool.clone()].into_iter().chain(tools).take(MOST_CARRIERS).collect()
    }

    fn term(&mut self, code: &Code) -> Rc<Term> {
        self.terms
            .entry((code.text.clone(), code.mode, code.language))
            .or_insert_with(|| Rc::new(super::read::read(code)))
            .clone()
    }

    /// What the code of `part`, which is the entry itself or a rule that runs for it, suggests trying.
    pub fn clues(&mut self, entry: &Entry, part: &Entity) -> Vec<Clue> {
        let rules = self.rules;
        let defaults = [entry.entity.kind, Kind::Tool].map(|kind| rules.default_entry(kind));
        let tables = [Some(entry)].into_iter().chain(defaults).flatten().map(|entry| &entry.entity.context);
        let mut clues = self.clues_under(&tables.collect::<Vec<_>>(), part);
        // No job of the survey asks for more than its entries give, or leaves the usual time.
        clues.retain(|clue| !matches!(clue.aspect, Aspect::Amount(_) | Aspect::Now));
        if let Some(tool) = self.real.toolbox.of_entry(&entry.key).next().filter(|_| entry.entity.kind == Kind::Tool) {
            self.real.add_versions(&tool.to_tool(), &mut clues);
        }
        clues
    }

    /// What the code of `part` suggests trying, given these context variables, strongest first.
    pub fn clues_under(&mut self, tables: &[&Table], part: &Entity) -> Vec<Clue> {
        let (rules, mut clues) = (self.rules, Clues::default());
        let context = |name: &str| {
            let setting = tables.iter().copied().chain([&rules.globals().context]).find_map(|table| table.get(name))?;
            ops::to_data(&mut Runtime::default(), &setting.value).ok().filter(is_small)
        };
        let condition = part[Field::If].as_ref().and_then(|setting| setting.code());
        for code in part.code() {
            let is_condition = condition.is_some_and(|condition| Rc::ptr_eq(condition, code));
            DataFlow::follow(&self.term(code), is_condition, &context, &mut clues);
        }
        clues.settle(&self.tags)
    }

    /// `job` with the [`combinations`] of the clues' values.
    pub fn variants(&self, site: &EntryJob, job: &Job, clues: &[Clue]) -> Vec<Job> {
        combinations(clues).iter().filter_map(|pick| self.varied(site, job, clues, pick)).collect()
    }

    fn varied(&self, site: &EntryJob, job: &Job, clues: &[Clue], pick: &[usize]) -> Option<Job> {
        let mut job = job.clone();
        for (clue, choice) in clues.iter().zip(pick).filter(|(_, choice)| **choice > 0) {
            match (&clue.aspect, &clue.values[choice - 1]) {
                (Aspect::ToolId, Data::Str(part)) => job.tool.id = self.tool_id_with(site, part),
                (aspect, value) => aspect.set(&mut job, value)?,
            }
        }
        Some(job)
    }

    /// An id with this text in it that the site's entry still applies to; a listed tool's if there is one.
    fn tool_id_with(&self, site: &EntryJob, part: &str) -> Str {
        let applies = |id: &str| {
            site.entry.entity.kind != Kind::Tool
                || self.rules.default_entry(Kind::Tool).is_some_and(|default| default.key == site.entry.key)
                || self.rules.matching(Kind::Tool, id).is_ok_and(|mut all| all.any(|it| it.key == site.entry.key))
        };
        let listed = self.tools.iter().map(|tool| tool.job.tool.id.as_str()).filter(|id| id.contains(part));
        let found = listed.take(8).chain([part]).find(|id| applies(id));
        found.map_or_else(|| [&site.job.tool.id, part].into_iter().collect(), Str::from)
    }

    pub fn fires(&self, job: &Rc<Job>, rule: Span) -> bool {
        self.trace(job).is_some_and(|(_, trace)| {
            trace.rules.iter().any(|run| run.outcome == RuleOutcome::Fired && run.rule.span == rule)
        })
    }
}

/// For each clue, which of its values to take: every combination if those are few, and else a fair sample of them.
pub(super) fn combinations(clues: &[Clue]) -> Vec<Vec<usize>> {
    // Choice 0 leaves an aspect as it is.
    let choices = |clue: &Clue| clue.values.len() + 1;
    let total = clues.iter().fold(1usize, |total, clue| total.saturating_mul(choices(clue)));
    let mut picks: Vec<Vec<usize>> = vec![vec![1; clues.len()]];
    if total <= MOST_COMBINATIONS {
        let digits = |mut number: usize| {
            let digit = |clue| (number % choices(clue), number /= choices(clue)).0;
            clues.iter().map(digit).collect()
        };
        picks.extend((1..total).map(digits));
    } else {
        for (index, clue) in clues.iter().enumerate() {
            for (choice, others) in (0..choices(clue)).flat_map(|choice| [(choice, 0), (choice, 1)]) {
                picks.push((0..clues.len()).map(|at| if at == index { choice } else { others }).collect());
            }
        }
        let mut state = 1u64;
        let mut draw = |clue| {
            state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
            (state >> 33) as usize % choices(clue)
        };
        picks.extend((0..MOST_COMBINATIONS / 2).map(|_| clues.iter().map(&mut draw).collect()));
    }
    let picks: OrderedMap<Vec<usize>, ()> = picks.into_iter().map(|pick| (pick, ())).collect();
    picks.into_keys().collect()
}

/// Whether the decision was ended by a limit, which takes long.
pub(crate) fn met_limit(decision: &Decision) -> bool {
    decision.reason().is_some_and(|reason| reason.error.as_deref() == Some(LIMIT_EXCEEDED.name))
}

/// A user-defined tool is matched by its type and uuid.
pub(super) fn user_defined_tool(matching_id: &str) -> Tool {
    let (tool_type, uuid) = matching_id.split_once('-').unwrap_or_default();
    let uuid = if uuid.is_empty() { "00000000-0000-4000-8000-000000000000" } else { uuid };
    Tool { id: "own_tool".into(), tool_type: Some(tool_type.into()), uuid: Some(uuid.into()), ..Tool::default() }
}

/// The variables that a block sets, at its top level, to the result of a call.
fn results_of_calls(term: &Term) -> Vec<Str> {
    match term {
        Term::Block(terms) => terms.iter().rev().flat_map(results_of_calls).collect(),
        Term::Assign(name, value) if name == "(result)" => results_of_calls(value),
        Term::Assign(name, value) if matches!(**value, Term::Call { .. }) && !name.starts_with('(') => {
            vec![name.clone()]
        }
        _ => Vec::new(),
    }
}

//! Makes a plain job for each entry, and varies it as the entry's code suggests.

use super::aspect::{Aspect, EMAIL, new_input, new_user};
use super::clue::{Clue, Clues, is_small};
use super::follow::Follower;
use super::term::Term;
use crate::data::Data;
use crate::decide::{Options, RuleOutcome, Verdict};
use crate::job::{Job, Tool};
use crate::pattern;
use crate::prelude::*;
use crate::rules::{Entity, Entry, Field, Kind, RuleSet, TagType};
use crate::script::{Code, Language, Mode, ops};
use crate::source::Span;
use crate::value::Runtime;

/// An entry, and a job that it applies to.
#[derive(Clone)]
pub(super) struct Site<'a> {
    pub entry: &'a Entry,
    pub job: Rc<Job>,
}

/// The hashes of an entry's tags and context variables; and whether it has GPUs, several cores, many, and much memory.
pub(super) type Profile = (Vec<u64>, [bool; 4]);

impl Site<'_> {
    /// Tools with the same profile mostly meet the same rules of roles, users and destinations.
    pub fn profile(&self) -> Profile {
        let entity = &self.entry.entity;
        let tags = entity.tags.all().iter().map(|tag| tag.name.hash_code() ^ tag.tag_type as u64);
        let names = tags.chain(entity.context.entries().iter().map(|(name, _)| name.hash_code())).collect();
        let over = |field, amount| entity.number(field).is_some_and(|number| number > amount);
        (names, [over(Field::Gpus, 0.0), over(Field::Cores, 1.0), over(Field::Cores, 8.0), over(Field::Mem, 64.0)])
    }
}

pub(super) struct Prober<'a> {
    pub rules: &'a RuleSet,
    pub options: &'a Options,
    /// A signed-in user's job for a tool that has no entry.
    pub plain: Job,
    /// The answers that were made up, and the job that showed the need for them.
    pub assumed: Vec<(Str, Data)>,
    pub unanswered: Option<Job>,
    pub tools: Vec<Site<'a>>,
    /// Entries for whose pattern no example was found.
    pub missed: Vec<Span>,
    /// The tags that destinations require.
    tags: Vec<Data>,
    terms: OrderedMap<(Str, Mode, Language), Rc<Term>>,
}

/// For front ends that have no clock: noon on 15 January 2026.
const A_MOMENT: i64 = 1_768_478_400_000_000;
const MOST_COMBINATIONS: usize = 64;
const MOST_CARRIERS: usize = 24;

impl<'a> Prober<'a> {
    pub fn new(rules: &'a RuleSet, options: &'a Options, answers: &[(Str, Data)]) -> Self {
        let tool = Tool { id: "unlisted_tool".into(), ..Tool::default() };
        let (user, inputs) = (Some(new_user(EMAIL)), vec![new_input("input".into())]);
        let now = options.now.is_none().then_some(A_MOMENT);
        let plain = Job { tool, user, inputs, now, answers: answers.into(), ..Job::default() };
        let required = rules.destinations().iter().flat_map(|entry| entry.entity.offered.of_type(TagType::Require));
        let tags: OrderedMap<_, ()> = required.map(|tag| (tag.name.text().clone(), ())).collect();
        let tags = tags.into_keys().map(Data::Str).collect();
        let (assumed, unanswered, tools, missed, terms) = Default::default();
        let mut prober = Self { rules, options, plain, assumed, unanswered, tools, missed, tags, terms };
        prober.stand_in_for_host();
        prober.tools = prober.sites(Kind::Tool);
        prober
    }

    /// A rule that asks the host about every job would hide all others, so an empty answer is looked for.
    fn stand_in_for_host(&mut self) {
        const MOST_ANSWERS: usize = 4;
        let unanswered = self.plain.clone();
        for _ in 0..MOST_ANSWERS {
            let (decision, trace) = self.rules.trace(&Rc::new(self.plain.clone()), self.options);
            let Verdict::NeedsHost(reason) = decision.verdict else { break };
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
            let gets_past =
                |guess: &(Str, Data)| match self.rules.decide(&Rc::new(answered(guess)), self.options).verdict {
                    Verdict::NeedsHost(next) => next.place.map(|it| it.line) > reason.place.as_ref().map(|it| it.line),
                    Verdict::Error(_) => false,
                    _ => true,
                };
            let Some(guess) = guesses.find(gets_past) else { break };
            self.plain = answered(&guess);
            self.assumed.push(guess);
            self.unanswered = Some(unanswered.clone());
        }
    }

    /// The tools, roles or users that a job can have, the default one first.
    pub fn sites(&mut self, kind: Kind) -> Vec<Site<'a>> {
        let default = self.rules.default_entry(kind);
        let mut sites = Vec::from_iter(default.map(|entry| Site { entry, job: Rc::new(self.plain.clone()) }));
        for entry in self.rules.entries(kind).values() {
            if entry.entity.is_abstract || default.is_some_and(|default| default.key == entry.key) {
                continue;
            }
            let Some(example) = pattern::example(&entry.key) else {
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
            sites.push(Site { entry, job: Rc::new(job) });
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
        let (rules, mut clues) = (self.rules, Clues::default());
        let defaults = [entry.entity.kind, Kind::Tool].map(|kind| rules.default_entry(kind));
        let tables = [Some(entry)].into_iter().chain(defaults).flatten().map(|entry| &entry.entity.context);
        let context = |name: &str| {
            let setting = tables.clone().chain([&rules.globals().context]).find_map(|table| table.get(name))?;
            ops::to_data(&mut Runtime::default(), &setting.value).ok().filter(is_small)
        };
        let condition = part[Field::If].as_ref().and_then(|setting| setting.code());
        for code in part.code() {
            let is_condition = condition.is_some_and(|condition| Rc::ptr_eq(condition, code));
            Follower::follow(&self.term(code), is_condition, &context, &mut clues);
        }
        clues.settle(&self.tags)
    }

    /// `job` with every combination of the clues' values if those are few, and else with a fair sample of them.
    pub fn variants(&self, site: &Site, job: &Job, clues: &[Clue]) -> Vec<Job> {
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
        picks.keys().filter_map(|pick| self.varied(site, job, clues, pick)).collect()
    }

    fn varied(&self, site: &Site, job: &Job, clues: &[Clue], pick: &[usize]) -> Option<Job> {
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
    fn tool_id_with(&self, site: &Site, part: &str) -> Str {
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
        let (_, trace) = self.rules.trace(job, self.options);
        trace.rules.iter().any(|run| run.outcome == RuleOutcome::Fired && run.rule.span == rule)
    }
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

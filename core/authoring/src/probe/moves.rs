//! The ways in which a search may change a job: what the code that it met suggests, and what any job may vary in.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::Trace;
use allot_engine::rules::{Entity, Field, Kind, Resource, Table};
use allot_lang::pattern;
use allot_lang::script::host::idle;
use allot_model::job::Job;

use super::aspect::{Aspect, set_answer};
use super::clue::{Clue, DAY, MIDNIGHT, number};
use super::goal::{Goal, live_entries};
use super::prober::{Prober, user_defined_tool};
use super::survey::parts;

const GIB: f64 = (1u64 << 30) as f64;
const MOST_VALUES: usize = 100;

pub(super) struct Mutator<'a> {
    pub probers: Vec<Prober<'a>>,
    /// For each tool entry, an id that it applies to.
    pub tools: Vec<Str>,
    /// Other users, roles, sizes and pools.
    pub common: Vec<Clue>,
    /// Requests on both sides of what destinations and their nodes hold.
    pub requests: Vec<Clue>,
    /// Whether any code may draw at random.
    pub has_chance: bool,
    state: u64,
}

/// Adds the values that the list lacks.
pub(super) fn add(clues: &mut Vec<Clue>, aspect: Aspect, values: impl IntoIterator<Item = Data>) {
    let index = clues.iter().position(|clue| clue.aspect == aspect).unwrap_or(clues.len());
    for value in values {
        if index == clues.len() {
            clues.push(Clue::new(aspect.clone(), Vec::new()));
        }
        if clues[index].values.len() < MOST_VALUES && !clues[index].values.contains(&value) {
            clues[index].values.push(value);
        }
    }
}

/// The job with one aspect set, if the value suits it.
pub(super) fn moved(job: &Job, aspect: &Aspect, value: &Data) -> Option<Job> {
    let mut job = job.clone();
    match (aspect, value) {
        (Aspect::ToolId, Data::Str(id)) => set_tool(&mut job, id),
        _ => aspect.set(&mut job, value)?,
    }
    Some(job)
}

/// Makes `name` what the job's tool is matched by.
pub(super) fn set_tool(job: &mut Job, name: &Str) {
    if name.starts_with("user_defined-") {
        job.tool = user_defined_tool(name);
    } else {
        job.tool.tool_type.take_if(|_| job.tool.uuid.is_some());
        (job.tool.id, job.tool.uuid) = (name.clone(), None);
    }
}

/// The donor's tool, inputs and parameters, in the other job's circumstances.
pub(super) fn crossed(job: &Job, donor: &Job) -> Job {
    let mut job = job.clone();
    set_tool(&mut job, &donor.tool.matching_id());
    job.tool.version = donor.tool.version.clone().or(job.tool.version);
    (job.inputs, job.params) = (donor.inputs.clone(), donor.params.clone());
    if let Some((user, other)) = job.user.as_mut().zip(donor.user.as_ref()) {
        let lacking = other.roles.iter().filter(|role| **role != other.email && !user.roles.contains(role));
        user.roles.extend(lacking.cloned().collect::<Vec<_>>());
    }
    job
}

impl<'a> Mutator<'a> {
    pub fn new(probers: Vec<Prober<'a>>) -> Self {
        let sites = probers.iter().flat_map(|prober| &prober.tools);
        let real = probers.iter().flat_map(|prober| prober.real.sample(1)).map(|tool| tool.id());
        let tools: OrderedMap<Str, ()> =
            sites.map(|site| site.job.tool.matching_id()).chain(real).map(|id| (id, ())).collect();
        let (mut common, mut requests) = (Vec::new(), Vec::new());
        add(&mut common, Aspect::SignedIn, [false, true].map(Data::Bool));
        add(&mut common, Aspect::Size(Vec::new()), [0.0, 0.125, 4.0, 16.0, 64.0, 1000.0].map(|gib| number(gib * GIB)));
        for prober in &probers {
            add_people(prober, &mut common);
            add_requests(prober, &mut requests);
        }
        let written = probers.iter().flat_map(|prober| prober.rules.definitions()).flat_map(|it| parts(&it.entity));
        let has_chance =
            written.flat_map(Entity::code).any(|code| ["andom", "weighted"].iter().any(|it| code.text.contains(it)));
        Self { probers, has_chance, tools: tools.into_keys().collect(), common, requests, state: 1 }
    }

    /// One of `0..count`. The draws are the same in every run.
    pub fn draw(&mut self, count: usize) -> usize {
        self.state = self.state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
        (self.state >> 33) as usize % count.max(1)
    }

    pub fn pick<'t, T>(&mut self, items: &'t [T]) -> Option<&'t T> {
        items.get(self.draw(items.len()))
    }

    /// What the goal's own code suggests for this job, under each rule set's variables.
    pub fn own_clues(&mut self, goal: &Goal, job: &Job) -> Vec<Clue> {
        let mut clues = Vec::new();
        for side in 0..self.probers.len() {
            let entries = self.entries_of(side, job);
            self.gather(side, &entries, &mut goal.parts.iter().chain(&goal.rules).map(|it| &**it), job, &mut clues);
        }
        let codes: Vec<_> = goal.parts.iter().chain(&goal.rules).flat_map(|part| part.code()).collect();
        self.add_answers(job, &|name| codes.iter().any(|code| code.text.contains(name)), &mut clues);
        clues
    }

    /// What all the code that this job meets suggests; or, unless `is_wide`, only that of its tool's own entries.
    pub fn met_clues(&mut self, job: &Job, trace: &Trace, is_wide: bool) -> Vec<Clue> {
        let mut clues = Vec::new();
        for side in 0..self.probers.len() {
            let (rules, entries) = (self.probers[side].rules, self.entries_of(side, job));
            let default = rules.default_entry(Kind::Tool).map(|default| default.entity.span);
            let is_own = |entity: &Entity| entity.kind == Kind::Tool && Some(entity.span) != default;
            let accepting = trace.destinations.iter().filter(|run| run.objections.is_empty());
            let met = entries.iter().copied().chain(accepting.map(|run| &*run.entry.entity));
            self.gather(side, &entries, &mut met.filter(|it| is_wide || is_own(it)).flat_map(parts), job, &mut clues);
        }
        if is_wide {
            self.add_answers(job, &|_| true, &mut clues);
            add_preferred_tags(trace, &mut clues);
        }
        clues
    }

    /// The entities that apply to the job, strongest first.
    fn entries_of(&self, side: usize, job: &Job) -> Vec<&'a Entity> {
        let (rules, mut entities) = (self.probers[side].rules, Vec::new());
        let roles = job.user.iter().flat_map(|user| &user.roles).map(|role| (Kind::Role, role.clone()));
        let users = job.user.iter().map(|user| (Kind::User, user.email.clone()));
        for (kind, name) in [(Kind::Tool, job.tool.matching_id())].into_iter().chain(roles).chain(users) {
            let matching = rules.matching(kind, &name).into_iter().flatten();
            entities.extend(rules.default_entry(kind).into_iter().chain(matching).map(|entry| &*entry.entity));
        }
        entities.reverse();
        entities
    }

    fn gather(
        &mut self,
        side: usize,
        entries: &[&Entity],
        parts: &mut dyn Iterator<Item = &Entity>,
        job: &Job,
        clues: &mut Vec<Clue>,
    ) {
        let tables: Vec<&Table> = entries.iter().map(|entity| &entity.context).collect();
        for part in parts {
            let mut found = self.probers[side].clues_under(&[&tables[..], &[&part.context]].concat(), part);
            self.probers[side].real.add_versions(&job.tool, &mut found);
            for clue in found {
                if clue.aspect != Aspect::ToolId {
                    add(clues, clue.aspect, clue.values);
                    continue;
                }
                for text in clue.values.iter().filter_map(Data::as_str) {
                    let listed = self.tools.iter().filter(|id| id.contains(text)).take(3).cloned();
                    let made = [text.into(), [&job.tool.id, text].concat().into()];
                    add(clues, Aspect::ToolId, listed.chain(made).map(Data::Str));
                }
            }
        }
    }

    /// Answers from the host that are not empty. A collection holds the roles that the job has or may be given.
    fn add_answers(&self, job: &Job, is_wanted: &dyn Fn(&str) -> bool, clues: &mut Vec<Clue>) {
        let suggested = clues.iter().filter(|clue| clue.aspect == Aspect::Role).flat_map(|clue| &clue.values);
        let roles =
            job.user.iter().flat_map(|user| &user.roles).map(Str::as_str).chain(suggested.filter_map(Data::as_str));
        let names = Data::list(roles.flat_map(|role| [role, role.rsplit('-').next().unwrap_or(role)]).map(Data::from));
        for (name, empty) in self.probers.iter().flat_map(|prober| &prober.empty_answers) {
            let values = match empty {
                _ if !is_wanted(name) => continue,
                Data::Map(_) => vec![Data::map([("$set", names.clone())])],
                Data::Int(_) => vec![Data::Int(1), Data::Int(1000)],
                _ => vec![names.clone()],
            };
            add(clues, Aspect::Answer(name.clone()), values);
        }
    }

    /// One change at random: mostly a clue's value, and else one that no clue has. `words` are texts from the code.
    pub fn mutated(&mut self, job: &Job, clues: &[Clue], words: &[Str]) -> Option<Job> {
        let clue = self.pick(clues)?;
        let amount = self.draw(1 << 16) as f64 / f64::from(1 << 16);
        let value = match (&clue.aspect, self.draw(4)) {
            (Aspect::Size(_), 0 | 1) => number(libm::round(libm::exp2(20.0 + 22.0 * amount))),
            (Aspect::Now, 0 | 1) => number(MIDNIGHT + (self.draw(365 * 24 * 4) as f64) * DAY / 96.0),
            (Aspect::Request(_) | Aspect::Amount(_), _) => self.pick(&clue.values)?.clone(),
            (aspect, 0) if aspect.is_free_form() => number(libm::round(libm::exp2(24.0 * amount * amount))),
            (aspect, 1) if aspect.is_free_form() => {
                let digits = ["", "", "3", "500"][self.draw(4)];
                [digits, self.pick(words)?].concat().as_str().into()
            }
            _ => self.pick(&clue.values)?.clone(),
        };
        moved(job, &clue.aspect, &value)
    }

    /// The job on a server whose queries give rows such as rankings ask for: a destination, a state, and amounts.
    pub fn on_busy_server(&mut self, job: &Job, trace: &Trace) -> Job {
        let (has_state, amounts, mut rows) = (self.draw(4) > 0, 1 + self.draw(3), Vec::new());
        for run in trace.destinations.iter().filter(|run| run.objections.is_empty()) {
            for state in ["queued", "running"].into_iter().take(self.draw(3)) {
                let mut row = vec![Data::Str(run.entry.key.clone())];
                row.extend(has_state.then(|| state.into()));
                row.extend([100, 400, 1 << 21].into_iter().take(amounts).map(|most| Data::Int(self.draw(most) as i64)));
                rows.push(Data::list(row));
            }
        }
        let mut job = job.clone();
        set_answer(&mut job, idle::KEY, Some(&idle::answer(rows).1));
        job
    }
}

/// History tags, where `rank` may compare those with the tags of destinations.
fn add_preferred_tags(trace: &Trace, clues: &mut Vec<Clue>) {
    let rank = trace.job.as_ref().and_then(|job| job[Field::Rank].as_ref()?.code());
    if rank.is_some_and(|code| code.text.contains("history")) {
        let accepting = trace.destinations.iter().filter(|run| run.objections.is_empty());
        let tags = accepting.flat_map(|run| run.entry.entity.offered.all());
        add(clues, Aspect::HistoryTag, tags.map(|tag| Data::Str(tag.name.text().clone())));
    }
}

fn add_people(prober: &Prober, clues: &mut Vec<Clue>) {
    for (kind, aspect) in [(Kind::Role, Aspect::FirstRole), (Kind::User, Aspect::User)] {
        let entries = prober.rules.entries(kind).values().filter(|entry| !entry.entity.is_abstract);
        add(clues, aspect, entries.filter_map(|entry| Some(pattern::example(&entry.key)?.as_str().into())));
    }
    for pool in live_entries(prober.rules, Kind::Pool) {
        for share in [0.0, 0.5, 1.0] {
            let held = Resource::ALL.map(|it| number(pool.entity.number(it.max_concurrent).unwrap_or(0.0) * share));
            add(clues, Aspect::Held, [Data::list([Data::Str(pool.key.clone())].into_iter().chain(held))]);
        }
    }
}

fn add_requests(prober: &Prober, clues: &mut Vec<Clue>) {
    let mut around = |key: &str, limit: Option<f64>| {
        let values = limit.into_iter().flat_map(|limit| [limit, libm::floor(limit) + 1.0]);
        add(clues, Aspect::Request(key.into()), values.map(number));
    };
    ["gpus", "cores", "mem"].into_iter().for_each(|key| around(key, Some(1.0)));
    for entry in prober.rules.destinations() {
        for it in Resource::ALL {
            for limit in [it.max_accepted, it.min_accepted, it.max] {
                around(it.amount.key(), entry.entity.number(limit));
            }
        }
    }
    let nodes = || prober.rules.machines().all_nodes();
    for node in nodes() {
        around("cores", node.cores);
        around("mem", node.mem);
        around("gpus", Some(node.gpus.into()));
        around("walltime", node.max_walltime.map(|seconds| seconds as f64));
    }
    for card in nodes().filter_map(|node| node.card.as_ref()) {
        let models = card.model.iter().map(|model| ("models", Data::list([Data::Str(model.clone())])));
        let sizes = card.mem.iter().map(|mem| ("min_mem", number(*mem)));
        add(clues, Aspect::Request("accelerator".into()), models.chain(sizes).map(|need| Data::map([need])));
    }
}

/// The short texts in quotes in the goal's code.
pub(super) fn words(goal: &Goal) -> Vec<Str> {
    let codes = goal.parts.iter().chain(&goal.rules).flat_map(|part| part.code());
    let quoted = codes.flat_map(|code| code.text.lines()).flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    quoted.filter(|word| word.len() <= 40).take(MOST_VALUES).map(Str::from).collect()
}

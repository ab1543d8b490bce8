//! The jobs of one user and one tool that the rules may size or place differently.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Place;
use allot_engine::decide::Options;
use allot_engine::rules::{Entity, Entry, Field, Kind, Resource, RuleSet, Table};
use allot_model::job::Job;

use super::aspect::Aspect;
use super::clue::Clue;
use super::moves::{add, moved, set_tool};
use super::prober::{FakeHost, Prober, combinations};
use super::real::RealTools;
use super::survey::parts;

pub(crate) struct Variety<'a> {
    prober: Prober<'a>,
    /// What the default tool and the destinations suggest, by the keys of the entries whose variables they see.
    shared: OrderedMap<Vec<Str>, Rc<Vec<Vec<Clue>>>>,
}

/// Whether a rule can change a job's size or where it goes, and not only its settings.
pub(crate) fn sizes_or_places(rule: &Entity) -> bool {
    let amounts = Resource::ALL.into_iter().flat_map(|it| [it.amount, it.min, it.max]);
    amounts.chain([Field::Fail, Field::Execute, Field::Rank]).any(|field| rule[field].is_some())
        || !rule.tags.all().is_empty()
        || !rule.machine.entries().is_empty()
}

impl<'a> Variety<'a> {
    pub fn new(rules: &'a RuleSet, real: Rc<RealTools>, options: &'a Options, answers: &[(Str, Data)]) -> Self {
        Self { prober: Prober::new(rules, real, options, answers, FakeHost::IdleServer), shared: OrderedMap::default() }
    }

    /// A signed-in user's job, with one input and no parameters, of a tool that has no entry.
    pub fn plain(&self) -> &Job {
        &self.prober.plain
    }

    /// Whether the live host's answers had to be made up.
    pub fn assumes_host(&self) -> bool {
        !self.prober.assumed.is_empty()
    }

    /// The keys for which no id could be made.
    pub fn missed(&self) -> impl Iterator<Item = Place> {
        self.prober.missed.iter().map(|span| self.prober.rules.sources().place(*span))
    }

    /// For each tool entry that a job can meet, its key and an id that it matches. The default entry is first.
    pub fn examples(&self) -> impl Iterator<Item = (&Str, Str)> {
        self.prober.tools.iter().map(|site| (&site.entry.key, site.job.tool.matching_id()))
    }

    /// `base` with this tool, then its variants: those with the fewest changes first.
    pub fn jobs(&mut self, base: &Job, tool: &Str) -> Vec<Job> {
        let (rules, mut job) = (self.prober.rules, base.clone());
        set_tool(&mut job, tool);
        let mut entries: Vec<&Entry> = rules.matching(Kind::Tool, tool).into_iter().flatten().collect();
        entries.reverse();
        let default = rules.default_entry(Kind::Tool);
        let tables: Vec<&Table> = entries.iter().copied().chain(default).map(|entry| &entry.entity.context).collect();
        let own = entries.iter().filter(|entry| default.is_none_or(|default| default.key != entry.key));
        let mut groups =
            self.clues(&tables, own.copied(), |aspect| !matches!(aspect, Aspect::ToolId | Aspect::Amount(_)));
        let with_context = entries.iter().filter(|it| it.entity.context.is_set()).map(|it| it.key.clone()).collect();
        let shared = self.shared.get(&with_context).cloned().unwrap_or_else(|| {
            Rc::new(self.clues(&tables, default.into_iter().chain(rules.destinations()), is_about_the_work))
        });
        groups.extend(shared.iter().cloned());
        self.shared.insert(with_context, shared);
        let mut all = Vec::new();
        groups.iter().flatten().for_each(|clue| add(&mut all, clue.aspect.clone(), clue.values.iter().cloned()));
        groups.push(all);

        let (mut changes, known) = (Vec::new(), self.prober.real.known(&job.tool).0);
        for clues in &mut groups {
            for clue in clues.iter_mut().filter(|clue| clue.aspect == Aspect::Version && !known.is_empty()) {
                clue.values = known.iter().rev().map(|tool| tool.version().into()).collect();
            }
            for choices in combinations(clues).into_iter().filter(|choices| !choices.is_empty()) {
                let chosen = clues.iter().zip(choices).filter(|(_, choice)| *choice > 0);
                let change: Vec<_> =
                    chosen.map(|(clue, choice)| (clue.aspect.clone(), clue.values[choice - 1].clone())).collect();
                if !changes.contains(&change) {
                    changes.push(change);
                }
            }
        }
        changes.sort_by_key(Vec::len);
        let varied = changes.iter().filter_map(|change| {
            change.iter().try_fold(job.clone(), |job, (aspect, value)| moved(&job, aspect, value))
        });
        [job.clone()].into_iter().chain(varied).collect()
    }

    /// The clues of each entry and of each of its rules that matters.
    fn clues<'e>(
        &mut self,
        tables: &[&Table],
        entries: impl Iterator<Item = &'e Entry>,
        is_wanted: fn(&Aspect) -> bool,
    ) -> Vec<Vec<Clue>> {
        let parts =
            entries.flat_map(|entry| parts(&entry.entity)).filter(|it| it.kind != Kind::Rule || sizes_or_places(it));
        let clues =
            parts.map(|part| self.prober.clues_under(tables, part).into_iter().filter(|clue| is_wanted(&clue.aspect)));
        clues.map(Vec::from_iter).filter(|clues| !clues.is_empty()).collect()
    }
}

/// What is asked of every tool about its user would multiply the table, and say nothing of any one tool.
fn is_about_the_work(aspect: &Aspect) -> bool {
    use Aspect::*;
    matches!(aspect, Size(_) | Extension(_) | Metadata(..) | InputCount | Parameter(_) | Version)
}

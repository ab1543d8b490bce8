//! Which of the edits account for how one job differs.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::decide::{Attempt, DestinationRun, RuleOutcome, Sized, Trace};
use allot_engine::rules::{Entity, Field, Kind, Resource, Setting};

use super::difference::Difference;
use super::edit::{Edit, Key, MERGER, POSITION, WHOLE};
use super::harmless::has_word;
use super::leaves::{ENV_ORDER, leaves, section};
use crate::probe::is_same_rule;

/// How plainly an edited value shows in a job's two decisions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    /// The job did not meet it.
    None,
    /// The job met its entry, but it was overridden or made no difference of its own kind.
    Bystander,
    /// Code may have read it, or it is code that may do anything.
    Possible,
    /// It is one of the `params`, `env` or `resubmit` that differ.
    Setting,
    /// It made the job's size, route or fate differ.
    Decisive,
}

pub(super) struct Credit {
    pub edit: usize,
    pub keys: Vec<usize>,
    pub part: Part,
}

/// Finds the edits that an entry may bring to a job.
pub(super) struct Index(OrderedMap<(Option<Kind>, Str), Vec<usize>>);

impl Index {
    pub fn new(edits: &[Edit]) -> Self {
        let mut index = OrderedMap::<_, Vec<usize>>::default();
        for (number, edit) in edits.iter().enumerate().filter(|(_, edit)| !edit.is_harmless()) {
            let global = edit.kind.is_none().then(Str::default);
            for key in edit.heirs.iter().cloned().chain(global) {
                index.entry((edit.kind, key)).or_default().push(number);
            }
        }
        Self(index)
    }

    /// `follow` are the keys of the differences that only follow from the others.
    pub fn credits(&self, edits: &[Edit], change: &Changed, follow: &[String]) -> Vec<Credit> {
        let mut numbers = alloc::collections::BTreeSet::new();
        let mut look_up =
            |kind, key: &Str| numbers.extend(self.0.get(&(kind, key.clone())).into_iter().flatten().copied());
        look_up(None, &Str::default());
        for trace in change.traces {
            trace.matched.iter().for_each(|it| look_up(Some(it.entry.entity.kind), &it.entry.key));
            trace.destinations.iter().for_each(|run| look_up(Some(Kind::Destination), &run.entry.key));
            trace.pools.iter().for_each(|claim| look_up(Some(Kind::Pool), &claim.pool));
        }
        let mut parts = Vec::new();
        for number in numbers {
            let open = edits[number].keys.iter().enumerate().filter(|(_, key)| key.harmless.is_none());
            parts.extend(open.map(|(index, key)| (number, index, change.part_of(&edits[number], key))));
        }
        let strongest = parts.iter().map(|(.., part)| *part).max().unwrap_or(Part::None);
        let is_set = |key: &str| {
            let mut settings = parts.iter().filter(|(.., part)| *part >= Part::Setting);
            settings.any(|(edit, index, _)| [key, WHOLE].contains(&edits[*edit].keys[*index].name.as_str()))
        };
        let is_explained = |it: &Difference| {
            (strongest == Part::Decisive && !it.is_setting())
                || follow.contains(&it.key)
                || is_set(&it.key)
                || it.key == "env"
                || it.key == ENV_ORDER
        };
        let is_open = strongest < Part::Setting || !change.differences.iter().all(is_explained);
        let least = if is_open { strongest.clamp(Part::Bystander, Part::Possible) } else { Part::Setting };
        let mut credits = Vec::<Credit>::new();
        for (edit, key, part) in parts.into_iter().filter(|(.., part)| *part >= least) {
            match credits.last_mut().filter(|credit| credit.edit == edit) {
                Some(credit) => {
                    credit.keys.push(key);
                    credit.part = if credit.part == part { part } else { Part::Decisive };
                }
                None => credits.push(Credit { edit, keys: vec![key], part }),
            }
        }
        credits
    }
}

/// A job that differs, under the old rules and the new.
pub(super) struct Changed<'a> {
    pub traces: [&'a Trace; 2],
    pub differences: &'a [Difference],
}

fn when(holds: bool, part: Part) -> Part {
    if holds { part } else { Part::Bystander }
}

impl Changed<'_> {
    fn differs(&self, key: &str) -> bool {
        self.differences.iter().any(|it| it.key == key)
    }

    /// Whether it is placed on neither side or on only one.
    fn is_stopped(&self) -> bool {
        self.differs("status") || self.differs("message")
    }

    fn runs<'s>(&'s self, edit: &'s Edit, side: usize) -> impl Iterator<Item = &'s DestinationRun> {
        self.traces[side].destinations.iter().filter(|run| edit.heirs.contains(&run.entry.key))
    }

    fn outcome(&self, edit: &Edit, side: usize) -> Option<RuleOutcome> {
        let rule = edit.rules[side].as_ref().or(edit.rules[1 - side].as_ref().filter(|rule| rule.has_written_id))?;
        let runs = self.traces[side].rules.iter().filter(|run| is_same_rule(&run.rule, rule));
        let mut runs = runs.filter(|run| {
            run.destination.as_ref().is_none_or(|it| edit.kind != Some(Kind::Destination) || edit.heirs.contains(it))
        });
        runs.clone().find(|run| run.outcome != RuleOutcome::NotMet).or(runs.next()).map(|run| run.outcome)
    }

    fn part_of(&self, edit: &Edit, key: &Key) -> Part {
        if edit.is_rule() {
            let outcomes = [0, 1].map(|side| self.outcome(edit, side));
            let acted = outcomes.map(|outcome| outcome.is_some_and(|it| it != RuleOutcome::NotMet));
            match key.name.as_str() {
                "if" if outcomes.iter().all(Option::is_some) => {
                    return when(outcomes[0] != outcomes[1], Part::Decisive);
                }
                _ if outcomes.contains(&Some(RuleOutcome::Raised)) && key.name == WHOLE => return Part::Decisive,
                _ if acted == [false; 2] => return Part::None,
                _ => {}
            }
        }
        match key.name.as_str() {
            WHOLE => self.part_of_whole(edit),
            POSITION if edit.kind == Some(Kind::Destination) => {
                when(self.differs("candidates") || self.is_stopped(), Part::Possible)
            }
            POSITION => {
                let [old, new] = self.traces.map(|trace| Vec::from_iter(trace.matched.iter().map(|it| &it.entry.key)));
                when(
                    old.iter().filter(|key| new.contains(key)).ne(new.iter().filter(|key| old.contains(key))),
                    Part::Possible,
                )
            }
            MERGER => Part::Possible,
            _ if edit.kind.is_none() && section(&key.name) != "context" => Part::Possible,
            _ if edit.kind == Some(Kind::Pool) => when(self.is_stopped() || self.differs("pools"), Part::Possible),
            _ if edit.kind == Some(Kind::Destination) && !edit.is_rule() => self.part_of_destination(edit, key),
            _ => self.part_of_value(key),
        }
    }

    /// An entry or rule that only one side has counts as its values do.
    fn part_of_whole(&self, edit: &Edit) -> Part {
        let side = usize::from(edit.part(1).is_some());
        let Some(entity) = edit.part(side) else { return Part::Bystander };
        if entity.kind == Kind::Destination {
            let is_candidate = self.runs(edit, side).any(|run| run.objections.is_empty());
            return if is_candidate { Part::Decisive } else { when(self.differs("message"), Part::Possible) };
        }
        let mut acted = self.traces[side].rules.iter().filter(|run| run.outcome != RuleOutcome::NotMet);
        let has_acted = acted.any(|run| entity.rules().iter().any(|(_, rule)| is_same_rule(&run.rule, rule)));
        let values = leaves(entity).into_iter().filter(|(name, _)| name != "if").map(|(name, leaf)| {
            let mut key = Key::new(&name, [None, None]);
            key.leaves[side] = Some(leaf);
            self.part_of_value(&key)
        });
        values.fold(when(has_acted || entity.kind == Kind::Pool, Part::Possible), Part::max)
    }

    fn part_of_destination(&self, edit: &Edit, key: &Key) -> Part {
        let runs = || (0..2).flat_map(|side| self.runs(edit, side));
        let is_candidate = runs().any(|run| run.objections.is_empty());
        let name = section(&key.name);
        if name.contains("_accepted_") || ["scheduling", "nodes", "inherits", "abstract"].contains(&name) {
            let objects = |side: usize| {
                let mut objections = self.runs(edit, side).flat_map(|run| &run.objections);
                objections.any(|it| {
                    !name.contains("_accepted_") || it.span() == key.leaves[side].as_ref().and_then(|it| it.span)
                })
            };
            let [old, new] = [0, 1].map(|side| Vec::from_iter(self.runs(edit, side).map(standing)));
            let is_shown = self.is_stopped() || self.differs("candidates");
            return match name {
                _ if old != new
                    && !old.is_empty()
                    && (objects(0) || objects(1) || name == "scheduling")
                    && is_shown =>
                {
                    Part::Decisive
                }
                _ if self.differs("message") && (objects(0) || objects(1)) => Part::Possible,
                _ => when(is_candidate && !name.contains("_accepted_"), Part::Possible),
            };
        }
        match runs().any(|run| run.attempt != Attempt::None) {
            true => self.part_of_value(key).max(when(key.is_read && name == "context", Part::Possible)),
            // `rank` sees every candidate.
            false if is_candidate => {
                when(self.differs("candidates") && (key.is_read || key.name == "params.weight"), Part::Possible)
            }
            false => Part::None,
        }
    }

    /// Whether nothing overrode the value, on a side that has it. A job that stopped early may have read any.
    fn stands(&self, key: &Key) -> bool {
        let is_in = |entity: &Entity, span: Span| {
            entity.settings().any(|setting| setting.span() == Some(span))
                || entity.tags.all().iter().any(|tag| tag.span == Some(span))
        };
        self.traces.iter().zip(&key.leaves).any(|(trace, leaf)| {
            let Some(span) = leaf.as_ref().map(|leaf| leaf.span) else { return false };
            let mut merged = trace.job.iter().chain(&trace.placed);
            trace.job.is_none() || span.is_none_or(|span| merged.any(|entity| is_in(entity, span)))
        })
    }

    fn part_of_value(&self, key: &Key) -> Part {
        let (name, stands) = (section(&key.name), self.stands(key));
        let field = Field::named(name);
        let resource =
            Resource::ALL.iter().find(|it| field.is_some_and(|field| [it.amount, it.min, it.max].contains(&field)));
        let or_read = |part: Part| part.max(when(stands && (key.is_read || self.differs("error")), Part::Possible));
        if let Some(resource) = resource {
            let [old, new] = self.traces.map(|trace| {
                let sizes = trace.asked.iter().chain(&trace.sized).filter(|sized| sized.field == resource.amount);
                sizes.collect::<Vec<&Sized>>()
            });
            let differs = match old.len() == new.len() {
                true => old.iter().zip(&new).any(|(old, new)| old.value != new.value),
                false => old.first().map(|it| &it.value) != new.first().map(|it| &it.value),
            };
            let bites = field == Some(resource.amount) || old.iter().chain(&new).any(|it| it.clamped_by.is_some());
            let is_reached = self.traces.iter().all(|trace| trace.job.is_some());
            return or_read(when(stands && differs && bites && is_reached, Part::Decisive));
        }
        match name {
            "params" | "env" | "resubmit" => {
                let is_command = name == "env" && !self.differs(&key.name) && key.name.contains('{');
                let shows = self.differs(if is_command || name == "resubmit" { name } else { &key.name });
                or_read(when(stands && shows, Part::Setting))
            }
            "context" => when(self.reads(key.own_name()), Part::Possible),
            "scheduling" => {
                let [old, new] = self.traces.map(|trace| Vec::from_iter(trace.destinations.iter().map(standing)));
                let is_shown = self.is_stopped() || self.differs("candidates");
                when(stands, if old != new && is_shown { Part::Decisive } else { Part::Possible })
            }
            "fail" => when(self.is_stopped(), Part::Decisive),
            "rank" => when(stands && (self.is_stopped() || self.differs("candidates")), Part::Possible),
            "runner" | "tags" | "queue" | "walltime" | "exclusive" | "accelerator" if self.differs(name) => {
                when(stands, Part::Decisive)
            }
            "runner" | "tags" => when(self.is_stopped(), Part::Possible),
            _ => Part::Possible,
        }
    }

    /// Whether code that the job met names the variable.
    fn reads(&self, variable: &str) -> bool {
        let names = |entity: &Entity| entity.code().iter().any(|code| has_word(&code.text, variable));
        allot_engine::decide::MODEL_VARIABLES.contains(&variable)
            || self
                .traces
                .iter()
                .any(|trace| trace.layers.iter().chain(trace.rules.iter().map(|run| &run.rule)).any(|it| names(it)))
    }

    /// The keys of the settings that differ only because the job's size or destination does.
    pub fn consequences(&self) -> Vec<String> {
        let is_resized = self.differences.iter().any(Difference::is_size);
        let template = |side: usize, key: &str| -> Option<Rc<Setting>> {
            let entity = self.traces[side].placed.as_ref()?;
            match key.split_once('.')? {
                ("params", name) => entity.params.get(name).cloned(),
                (_, name) => {
                    entity.env.items().iter().rfind(|item| item.name() == Some(name)).map(|it| it.setting.clone())
                }
            }
        };
        let wording =
            |text: &Option<String>| text.as_ref().map(|it| it.replace(|it: char| it.is_ascii_digit() || it == '.', ""));
        let is_from_size = |difference: &Difference| {
            let [old, new] =
                [0, 1].map(|side| template(side, &difference.key).map(|it| it.form.unevaluated().to_string()));
            let names_size =
                |text: &String| ["cores", "mem", "gpus", "walltime"].iter().any(|name| has_word(text, name));
            // What allot itself writes for a scheduler has no template.
            old == new && old.as_ref().is_none_or(names_size) && wording(&difference.old) == wording(&difference.new)
        };
        let is_moved = self.differs("destination");
        let follows = |it: &&Difference| match it.key.as_str() {
            "candidates" | "runner" | "tags" => is_moved,
            "fit" => is_moved || is_resized,
            _ => it.is_setting() && (is_moved || (is_resized && is_from_size(it))),
        };
        self.differences.iter().filter(follows).map(|it| it.key.clone()).collect()
    }
}

fn standing(run: &DestinationRun) -> Option<i64> {
    run.objections.is_empty().then_some(run.score)
}

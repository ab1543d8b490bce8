//! Why one rule did or did not fire, or one destination did or did not get the job.

use allot_base::prelude::*;
use allot_base::source::{Place, Span, did_you_mean};
use allot_engine::decide::{Attempt, Decision, Options, RuleOutcome, RuleRun, Trace};
use allot_engine::rules::{Definition, Entity, Field, Kind, RuleSet};
use allot_model::job::Job;
use serde::{Deserialize, Serialize};

use super::condition;
use super::parting::parting;
use super::steps::{DestinationOutcome, Note, destination_step, runs_of, written_id};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Why {
    /// Whether the rule fired, or the destination was chosen.
    pub applied: bool,
    pub summary: String,
    pub place: Place,
    pub reasons: Vec<Note>,
}

/// The rules have no such rule or destination.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NotFound {
    pub message: String,
    pub help: String,
}

type Written<'a> = (&'a Rc<Definition>, &'a Rc<Entity>);

/// `name` is a rule's id, or `FILE:LINE` for any line of it. Many entries may use one id: those that concern this job
/// are answered for, or else the few that come nearest.
pub fn why_rule(rules: &RuleSet, job: &Rc<Job>, options: &Options, name: &str) -> Result<Vec<Why>, NotFound> {
    const MOST_UNREACHED: usize = 3;
    let mut named = rules_named(rules, name)?;
    let spans: Vec<Span> = named.iter().map(|(_, rule)| rule.span).collect();
    let (decision, trace) = rules.trace_watching(job, options, &spans);
    let case = Case { rules, job, decision: &decision, trace: &trace };
    if named.iter().any(|(_, rule)| runs_of(&trace, rule.span).next().is_some()) {
        named.retain(|(_, rule)| runs_of(&trace, rule.span).next().is_some());
    } else {
        let id = job.tool.matching_id();
        let shared_start = |key: &str| key.bytes().zip(id.bytes()).take_while(|(left, right)| left == right).count();
        named.sort_by_key(|(definition, _)| core::cmp::Reverse(shared_start(&definition.key)));
        named.truncate(MOST_UNREACHED);
    }
    Ok(named.into_iter().map(|written| case.rule(written)).collect())
}

pub fn why_destination(rules: &RuleSet, job: &Rc<Job>, options: &Options, id: &str) -> Result<Why, NotFound> {
    let destinations = rules.entries(Kind::Destination);
    let Some(entry) = destinations.get(id) else {
        let help = did_you_mean(id, destinations.keys().map(Str::as_str));
        let help = help.unwrap_or_else(|| "`allot dump` lists the destinations".into());
        return Err(NotFound { message: format!("there is no destination `{id}`"), help });
    };
    let (decision, trace) = rules.trace(job, options);
    let (verdict, reasons) = Case { rules, job, decision: &decision, trace: &trace }.destination(id);
    let place = rules.sources().place(entry.entity.span);
    Ok(Why { applied: verdict == CHOSEN, summary: format!("destination `{id}` {verdict}"), place, reasons })
}

const CHOSEN: &str = "was chosen";

fn rules_named<'a>(rules: &'a RuleSet, name: &str) -> Result<Vec<Written<'a>>, NotFound> {
    let all = || rules.definitions().flat_map(|entry| entry.rules.iter().map(move |(_, rule)| (entry, rule)));
    let mut found: Vec<Written> = all().filter(|(_, rule)| rule.id.text() == name).collect();
    let line = name.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<u32>().ok()?)));
    if let Some((file, line)) = line.filter(|_| found.is_empty()) {
        let is_exact = rules.sources().named(file).is_some();
        found.extend(all().filter(|(_, rule)| {
            let place = rules.sources().place(rule.span);
            let before = place.file.strip_suffix(file.trim_start_matches("./"));
            let is_the_file =
                if is_exact { place.file == file } else { before.is_some_and(|it| it.is_empty() || it.ends_with('/')) };
            is_the_file && (place.line..=place.end_line).contains(&line)
        }));
        // A block scalar ends at the start of the next rule's line.
        found.reverse();
        found.dedup_by_key(|(_, rule)| rule.span.file);
    }
    if !found.is_empty() {
        return Ok(found);
    }
    let ids: Vec<Str> = all().filter_map(|(_, rule)| written_id(rule)).collect();
    let help = did_you_mean(name, ids.iter().map(Str::as_str));
    let help = help.unwrap_or_else(|| "name a rule by its `id`, or by FILE:LINE".into());
    Err(NotFound {
        message: format!("there is no rule {} `{name}`", if line.is_some() { "at" } else { "named" }),
        help,
    })
}

struct Case<'a> {
    rules: &'a RuleSet,
    job: &'a Job,
    decision: &'a Decision,
    trace: &'a Trace,
}

impl Case<'_> {
    fn note(&self, span: impl Into<Option<Span>>, message: impl Into<String>) -> Note {
        Note::new(self.rules, span.into(), message)
    }

    fn rule(&self, (entry, rule): Written) -> Why {
        let runs = || runs_of(self.trace, rule.span);
        let run = runs().find(|run| run.outcome == RuleOutcome::Fired).or_else(|| runs().last());
        let (verdict, reasons) = match run {
            Some(run) if run.outcome == RuleOutcome::Raised => ("could not be tested", vec![self.ending()]),
            Some(run) if run.outcome == RuleOutcome::Fired => ("fired", self.tests(run)),
            Some(run) => ("did not fire", self.tests(run)),
            None => ("was never tested", self.unreached(entry, rule)),
        };
        let name = written_id(rule).map_or_else(|| "the rule".into(), |id| format!("rule `{id}`"));
        Why {
            applied: run.is_some_and(|run| run.outcome == RuleOutcome::Fired),
            summary: format!("{name} of {} `{}` {verdict}", entry.entity.kind.noun(), entry.key),
            place: self.rules.sources().place(rule.span),
            reasons,
        }
    }

    fn tests(&self, run: &RuleRun) -> Vec<Note> {
        let Some(setting) = &run.rule[Field::If] else { return Vec::new() };
        let found = setting.code().map(|code| {
            let reasons = condition::reasons(code, &run.seen, self.job).into_iter();
            reasons
                .map(|(range, message)| self.note(code.locate(self.rules.sources(), range), message))
                .collect::<Vec<_>>()
        });
        let whole =
            || vec![self.note(setting.span(), format!("its condition is {}", run.outcome == RuleOutcome::Fired))];
        found.filter(|notes| !notes.is_empty()).unwrap_or_else(whole)
    }

    fn unreached(&self, entry: &Rc<Definition>, rule: &Rc<Entity>) -> Vec<Note> {
        let (kind, id) = (entry.entity.kind, rule.id.text());
        let replaced = |by: &Entity| {
            vec![self.note(by.span, format!("this later rule has the id `{id}` too, and takes its place"))]
        };
        if let Some((_, twin)) = entry.entity.rules().iter().find(|(_, it)| it.id.text() == id && it.span != rule.span)
        {
            return replaced(twin);
        }
        if self.trace.layers.iter().any(|layer| Rc::ptr_eq(layer, &entry.entity)) {
            let twin = self.trace.rules.iter().find(|run| run.rule.id.text() == id);
            return twin.map_or_else(|| vec![self.ending()], |twin| replaced(&twin.rule));
        }
        let heirs = self.rules.entries(kind).values().filter(|it| it.lineage.iter().any(|it| Rc::ptr_eq(it, entry)));
        let keys: Vec<&str> = heirs.filter(|heir| !heir.entity.is_abstract).map(|heir| heir.key.as_str()).collect();
        let is_default = self.rules.default_entry(kind).is_some_and(|default| default.key == entry.key);
        let because = |message: String| vec![self.note(entry.entity.span, message)];
        match kind {
            Kind::Pool | Kind::Rule => because("a pool's rules are never run".into()),
            Kind::Role | Kind::User if self.job.user.is_none() => because("the job has no user".into()),
            Kind::Role if self.job.user.as_ref().is_some_and(|it| it.roles.is_empty()) => {
                because("the user has no roles".into())
            }
            _ if is_default => vec![self.ending()],
            _ if keys.is_empty() => {
                because(format!("`{}` is abstract, and no entry in use inherits from it", entry.key))
            }
            Kind::Destination => keys.iter().take(3).flat_map(|id| self.destination_not_tried(id)).collect(),
            Kind::Tool | Kind::Role | Kind::User => self.unmatched(kind, &keys),
        }
    }

    /// Why none of these patterns was taken for the job.
    fn unmatched(&self, kind: Kind, keys: &[&str]) -> Vec<Note> {
        const MOST_COMPARED: usize = 8;
        let (what, subjects) = match (kind, &self.job.user) {
            (Kind::Role, Some(user)) => ("role", user.roles.clone()),
            (Kind::User, Some(user)) => ("email", vec![user.email.clone()]),
            _ => ("tool id", vec![self.job.tool.matching_id()]),
        };
        let span_of = |key: &str| self.rules.entries(kind).get(key).map(|entry| entry.entity.span);
        for subject in &subjects {
            let Some(entry) =
                self.rules.matching(kind, subject).into_iter().flatten().find(|it| keys.contains(&&*it.key))
            else {
                continue;
            };
            let Some(first) =
                self.trace.matched.iter().find(|it| it.entry.entity.kind == kind && it.subject != *subject)
            else {
                return vec![self.ending()];
            };
            let message = format!(
                "it matches the role `{subject}`, but only the first role with an entry counts: `{}`",
                first.subject
            );
            return vec![self.note(entry.entity.span, message)];
        }
        let mut pairs: Vec<(&str, &Str)> =
            keys.iter().flat_map(|key| subjects.iter().map(move |it| (*key, it))).collect();
        pairs.sort_by_key(|(key, it)| {
            core::cmp::Reverse(key.bytes().zip(it.bytes()).take_while(|(a, b)| a == b).count())
        });
        let partings =
            pairs.into_iter().take(MOST_COMPARED).map(|(key, subject)| (key, subject, parting(key, subject)));
        let nearest = partings.rev().max_by_key(|(_, _, parting)| parting.agreed.len());
        let notes = nearest.map(|(key, subject, parting)| {
            let mismatch = self.note(span_of(key), format!("`{key}` does not match the {what} `{subject}`"));
            vec![mismatch, self.note(None, parting.describe(what))]
        });
        notes.unwrap_or_default()
    }

    fn destination_not_tried(&self, id: &str) -> Vec<Note> {
        let (verdict, reasons) = self.destination(id);
        [vec![self.note(None, format!("destination `{id}` {verdict}"))], reasons].concat()
    }

    fn destination(&self, id: &str) -> (&'static str, Vec<Note>) {
        let Some(run) = self.trace.destinations.iter().find(|run| run.entry.key == id) else {
            return match self.rules.entries(Kind::Destination).get(id).filter(|entry| entry.entity.is_abstract) {
                Some(entry) => ("takes no jobs", vec![self.note(entry.entity.span, "it is abstract")]),
                None => ("was not considered", vec![self.ending()]),
            };
        };
        let step = destination_step(self.rules, self.decision, run);
        let rank = self.trace.job.as_ref().and_then(|job| job.filled(Field::Rank)).map(|rank| rank.span());
        let standing = match (step.rank, rank) {
            (Some(place), Some(span)) => self.note(span, format!("`rank` put it at number {place}")),
            (Some(place), None) => {
                self.note(None, format!("its tags score {}, which puts it at number {place}", run.score))
            }
            (None, Some(span)) if self.decision.placement().is_some() => self.note(span, "`rank` left it out"),
            (None, _) => self.ending(),
        };
        let nodes = step.nodes.iter().map(|node| self.note(None, node.summary.clone()));
        match step.outcome {
            DestinationOutcome::Refuses => ("does not accept the job", step.reasons),
            DestinationOutcome::Chosen if self.decision.placement().is_some() => {
                (CHOSEN, [standing].into_iter().chain(nodes).collect())
            }
            DestinationOutcome::Declined if run.attempt != Attempt::Stopped => {
                ("accepts the job, but did not take it", step.reasons)
            }
            DestinationOutcome::Chosen | DestinationOutcome::Declined => ("was tried", vec![self.ending()]),
            DestinationOutcome::Accepts => {
                let chosen = self.trace.destinations.iter().find(|other| other.attempt == Attempt::Chosen);
                let winner = chosen.map(|chosen| {
                    let why = match rank {
                        Some(_) => String::new(),
                        None if chosen.score == run.score => ", with the same score, being written earlier".into(),
                        None => format!(", with a score of {}", chosen.score),
                    };
                    self.note(chosen.entry.entity.span, format!("`{}` came before it{why}", chosen.entry.key))
                });
                ("accepts the job, but was not tried", [standing].into_iter().chain(winner).collect())
            }
        }
    }

    /// How the decision ended, as the reason that something later did not happen.
    fn ending(&self) -> Note {
        let reason = self.decision.reason();
        let gist = reason.and_then(|reason| reason.gist().lines().next()).map(|gist| format!(": {gist}"));
        let message = format!("the decision ended as `{}`{}", self.decision.status(), gist.unwrap_or_default());
        Note { message, place: reason.and_then(|reason| reason.place.clone()) }
    }
}

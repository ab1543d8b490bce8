//! Decides the jobs of each tool, and keeps one for each outcome.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_engine::decide::{Decision, Options, RuleOutcome, Trace};
use allot_engine::rules::{Entity, Field, Kind, RuleSet};
use allot_model::job::{Job, JobFlags};
use serde::Serialize;

use super::filter::Filter;
use super::row::{Before, Row, gist};
use crate::diff::wording::{circumstances, cut};
use crate::probe::{RealTools, Variety, met_limit, sizes_or_places};
use crate::tools::Catalogue;
use crate::tools::toolbox::keys_matching;

/// A job that meets a limit takes long, and the next will most likely meet it too.
const MOST_LIMITS: usize = 8;
const LONGEST_CONDITION: usize = 70;
const KEYS: &str = "a row has `tool`, `version`, `known`, `entries`, `when`, `status`, `destination`, `cores`, `mem`, \
    `gpus`, `message` and `job`, and in a drain `was` and `changed`";

#[derive(Clone, Debug, Default)]
pub struct Question {
    /// Keeps the rows for which this expression is true.
    pub filter: Option<String>,
    /// The ids of destinations to drain.
    pub without: Vec<String>,
    /// Whose jobs they are. By default, those of a signed-in user who has no entry.
    pub user: Option<String>,
    pub roles: Vec<String>,
    /// What the live host would say, each as `NAME=JSON`.
    pub answers: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "QueryTable"))]
pub struct Table {
    pub rows: Vec<Row>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub message: String,
    pub help: Option<String>,
}

/// The rows of each known tool, and of each entry that none of those meets but another tool may.
pub fn query(rules: &RuleSet, tools: &Catalogue, query: &Question, options: &Options) -> Result<Table, Refusal> {
    let bad_filter =
        |message| Refusal { message: format!("cannot filter the rows: {message}"), help: Some(KEYS.into()) };
    let filter = query.filter.as_deref().map(|text| Filter::new(rules, text)).transpose().map_err(bad_filter)?;
    let drained = drain(rules, &query.without)?;
    let apply =
        |flags: JobFlags, job| flags.apply(job).map_err(|error| Refusal { message: error.message, help: error.help });
    let answers = JobFlags { answers: query.answers.clone(), tool: Some("any".into()), ..JobFlags::default() };
    let real = RealTools::of(tools, rules);
    let mut variety = Variety::new(rules, real.clone(), options, &apply(answers, Job::default())?.answers);
    let user = JobFlags { user: query.user.clone(), roles: query.roles.clone(), ..JobFlags::default() };
    let base = apply(user, variety.plain().clone())?;

    let members = &real.toolbox.members;
    let mut ids: OrderedMap<Str, ()> = members.iter().map(|(tool, _)| (tool.id(), ())).collect();
    let is_default = |key: &Str| rules.default_entry(Kind::Tool).is_some_and(|default| default.key == *key);
    let examples = variety.examples().filter(|(key, _)| members.is_empty() || !is_default(key));
    ids.extend(examples.map(|(_, id)| (id, ())));
    let mut notes = Vec::from_iter(
        variety.assumes_host().then(|| "the rules ask the live server, which is taken to be idle".into()),
    );
    notes.extend(variety.missed().map(|place| format!("{place}: no id could be made for this key, so it has no row")));

    let mut surveyor = Surveyor { rules, drained: drained.as_ref(), real: &real, options, limits_met: 0 };
    let mut rows = Vec::new();
    for id in ids.keys() {
        if surveyor.limits_met >= MOST_LIMITS {
            notes.push(format!("the table stops before `{id}`, since {MOST_LIMITS} jobs have met a limit"));
            break;
        }
        for row in surveyor.rows(variety.jobs(&base, id)) {
            if filter.as_ref().map_or(Ok(true), |filter| filter.admits(&row)).map_err(bad_filter)? {
                rows.push(row);
            }
        }
    }
    Ok(Table { rows, notes })
}

fn drain(rules: &RuleSet, ids: &[String]) -> Result<Option<RuleSet>, Refusal> {
    let known = || rules.destinations().iter().map(|entry| entry.key.as_str());
    if let Some(id) = ids.iter().find(|id| !known().any(|known| known == *id)) {
        let help =
            did_you_mean(id, known()).unwrap_or_else(|| format!("there are {}", Vec::from_iter(known()).join(", ")));
        return Err(Refusal { message: format!("there is no destination named `{id}`"), help: Some(help) });
    }
    Ok((!ids.is_empty()).then(|| rules.without_destinations(ids)))
}

struct Surveyor<'a> {
    rules: &'a RuleSet,
    drained: Option<&'a RuleSet>,
    real: &'a RealTools,
    options: &'a Options,
    limits_met: usize,
}

impl Surveyor<'_> {
    /// The first job is the tool's usual one.
    fn rows(&mut self, jobs: Vec<Job>) -> Vec<Row> {
        let (mut rows, mut seen, mut usual) = (Vec::new(), Vec::new(), None);
        for job in jobs.into_iter().filter_map(|job| self.real.realise(self.rules, &Rc::new(job))) {
            let before = self.rules.decide(&job, self.options);
            let after = self.drained.map(|rules| rules.decide(&job, self.options));
            let outcome = (gist(&before), after.as_ref().map(gist));
            if seen.contains(&outcome) {
                continue;
            }
            seen.push(outcome);
            let (trace, job) = (self.rules.trace(&job, self.options).1, self.real.essence(&job));
            let usual = usual.get_or_insert_with(|| (circumstances(&job), Vec::from_iter(fired(&trace).cloned())));
            let when = self.when(&job, &trace, &usual.0, &usual.1);
            rows.push(self.row(job, when, &before, after.as_ref()));
            if met_limit(&before) {
                self.limits_met += 1;
                break;
            }
        }
        rows
    }

    /// The conditions of the rules that fired; and what sets the job apart, unless those say it all.
    fn when(&self, job: &Job, trace: &Trace, usual: &[String], usual_rules: &[Rc<Entity>]) -> String {
        let default = self.rules.default_entry(Kind::Tool).map(|default| &default.key);
        let is_own = |rule: &Entity| rule.owner.as_ref().is_some_and(|it| it.0 == Kind::Tool && Some(&it.1) != default);
        let is_new = |rule: &Entity| usual_rules.iter().all(|usual| usual.span != rule.span);
        let (mut parts, mut is_explained) = (Vec::<String>::new(), false);
        for rule in fired(trace).filter(|rule| is_own(rule) || is_new(rule)) {
            let Some(text) = rule[Field::If].as_ref().and_then(|it| it.code()).map(|code| code.text.trim()) else {
                continue;
            };
            let is_short = text.len() <= LONGEST_CONDITION && !text.contains('\n');
            is_explained |= is_short && is_new(rule);
            parts.push(match (is_short, rule.has_written_id) {
                (true, _) => cut(text, LONGEST_CONDITION),
                (false, true) => format!("rule {}", cut(&rule.id.text(), LONGEST_CONDITION)),
                (false, false) => format!("the rule at {}", self.rules.sources().place(rule.span)),
            });
        }
        let is_scaled =
            trace.asked.iter().any(|sized| sized.setting.code().is_some_and(|code| code.text.contains("size")));
        let is_telling =
            |part: &String| (is_scaled && part.starts_with("input ")) || !(is_explained || usual.contains(part));
        parts.extend(circumstances(job).into_iter().filter(is_telling).map(|part| cut(&part, LONGEST_CONDITION)));
        parts.dedup();
        parts.join("; ")
    }

    fn row(&self, job: Rc<Job>, when: String, before: &Decision, after: Option<&Decision>) -> Row {
        let decision = after.unwrap_or(before);
        let (status, destination, [cores, mem, gpus]) = gist(decision);
        let was = || gist(before).1.unwrap_or_else(|| before.status().into());
        let known = self.real.known(&job.tool).1;
        Row {
            tool: job.tool.id.clone(),
            version: known.map_or(&job.tool.version, |tool| &tool.version).clone(),
            known: known.is_some(),
            entries: keys_matching(self.rules, &job.tool.matching_id()),
            when,
            status,
            destination,
            cores,
            mem,
            gpus,
            message: decision.reason().map(|reason| reason.message.clone()),
            before: after.map(|after| Before { was: was(), changed: gist(after) != gist(before) }),
            job,
        }
    }
}

fn fired(trace: &Trace) -> impl Iterator<Item = &Rc<Entity>> {
    trace
        .rules
        .iter()
        .filter(|run| run.outcome == RuleOutcome::Fired && sizes_or_places(&run.rule))
        .map(|run| &run.rule)
}

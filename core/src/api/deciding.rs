//! Requests about one job. In each, `seed` seeds the rules' draws; without one, a draw gives its likeliest outcome.

use allot_authoring::explain::{self, Explanation};
use allot_authoring::probe;
use allot_authoring::sweep::Sweep;
use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::{Decision, Options, Rendering, Trace};
use allot_engine::render::{Rendered, Settings, Target};
use allot_lang::script::host::Offer;
use allot_model::job::Job;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::engine::{Call, Engine};
use super::error::Error;
use super::job::JobInput;
use super::tools::ToolsInput;

/// What a job gets. A malformed job gets a decision too, whose status is `error`.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decide {
    pub job: JobInput,
    pub seed: Option<u64>,
    /// Microseconds since the Unix epoch, in place of the engine's clock.
    pub now: Option<i64>,
    /// What the live host offers. Without it, the host is asked nothing.
    pub host: Option<Offer>,
    /// With these, a tool's name will do for its id, and its form checks the job's parameters and fills in the rest.
    pub tools: Option<ToolsInput>,
    /// The ids of destinations that take no jobs now.
    #[serde(default)]
    pub down: Vec<Str>,
    /// Whether to add the reasons, as text.
    #[serde(default)]
    pub explain: bool,
    /// A scheduler to write the job for.
    pub render: Option<Target>,
    #[serde(default)]
    pub settings: Settings,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Decided {
    pub decision: Decision,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    /// With an explanation: whether a seeded draw was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drew: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rendered: Option<Rendered>,
    /// Why the scheduler cannot express the job.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_rendered: Option<String>,
}

impl Decide {
    pub fn new(job: impl Into<JobInput>) -> Self {
        Self { job: job.into(), ..Self::default() }
    }
}

impl From<Decision> for Decided {
    fn from(decision: Decision) -> Self {
        Self { decision, explanation: None, drew: None, rendered: None, not_rendered: None }
    }
}

impl Engine {
    /// The decision of a [`Decide`] with no other keys, for a build that has no room for what those ask.
    pub fn decide(&self, job: JobInput, seed: Option<u64>) -> Result<Decision, Error> {
        let rules = self.rules()?;
        let (job, notes) = match job.0 {
            Ok(job) => self.completed(job)?,
            Err(error) => return Ok(Decision::malformed_job(error)),
        };
        let mut decision = rules.decide(&job, &self.options(seed));
        decision.warnings.extend(notes);
        Ok(decision)
    }
}

impl Call for Decide {
    type Reply = Decided;

    fn answer(self, engine: &Engine) -> Result<Decided, Error> {
        let rules = engine.rules()?;
        let job = match self.job.0 {
            Ok(job) => job,
            Err(error) => return Ok(Decision::malformed_job(error).into()),
        };
        let (job, notes) = match self.tools.map(|tools| tools.read(engine)).transpose()? {
            None => engine.completed(job)?,
            Some(tools) => match tools.complete(rules, Rc::unwrap_or_clone(job)) {
                Ok((job, notes)) => (Rc::new(job), notes),
                Err(error) => return Ok(Decision::malformed_job(error.to_string()).into()),
            },
        };
        let host = self.host.map(|offer| engine.host(offer)).transpose()?;
        let options = Options { seed: self.seed, now: self.now.or_else(|| engine.now()), host };
        let mut trace = self.explain.then(Trace::default);
        let decision = rules.decide_in(&job, &options, engine.circumstances(&self.down), trace.as_mut());
        let mut decided = match trace {
            Some(trace) => {
                let explained = explain::of_trace(rules, &job, decision, &trace);
                Decided {
                    explanation: Some(explained.to_text(false)),
                    drew: Some(trace.drew),
                    ..explained.decision.into()
                }
            }
            None => decision.into(),
        };
        decided.decision.warnings.extend(notes);
        if let Some((target, placement)) = self.render.zip(decided.decision.placement()) {
            match placement.render(&job, target, &self.settings) {
                Ok(rendered) => decided.rendered = Some(rendered),
                Err(why) => decided.not_rendered = Some(format!("this job {why}")),
            }
        }
        Ok(decided)
    }
}

/// The decision, with the entries, rules and destinations behind it and the line that set each value.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Explain {
    pub job: JobInput,
    pub seed: Option<u64>,
    /// The ids of destinations that take no jobs now.
    pub down: Vec<Str>,
}

impl Call for Explain {
    type Reply = Explanation;

    fn answer(self, engine: &Engine) -> Result<Explanation, Error> {
        let (job, notes) = engine.completed(self.job.read()?)?;
        let (rules, mut trace) = (engine.rules()?, Trace::default());
        let decision =
            rules.decide_in(&job, &engine.options(self.seed), engine.circumstances(&self.down), Some(&mut trace));
        let mut explanation = explain::of_trace(rules, &job, decision, &trace);
        explanation.decision.warnings.extend(notes);
        Ok(explanation)
    }
}

/// Why some rules did or did not fire, and why some destinations did or did not get the job.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Why {
    pub job: JobInput,
    pub seed: Option<u64>,
    /// Each by its id, which several rules may share, or as `FILE:LINE`.
    pub rules: Vec<String>,
    pub destinations: Vec<String>,
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct WhyReply {
    pub decision: Decision,
    pub why: Vec<explain::Why>,
}

impl Call for Why {
    type Reply = WhyReply;

    fn answer(self, engine: &Engine) -> Result<WhyReply, Error> {
        let (rules, job, options) = (engine.rules()?, engine.completed(self.job.read()?)?.0, engine.options(self.seed));
        let mut why = Vec::new();
        for name in &self.rules {
            why.extend(explain::why_rule(rules, &job, &options, name)?);
        }
        for id in &self.destinations {
            why.push(explain::why_destination(rules, &job, &options, id)?);
        }
        Ok(WhyReply { decision: rules.decide(&job, &options), why })
    }
}

/// The job's decision as its input grows from nothing to 2 TiB, with each threshold found to the byte.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SweepInput {
    pub job: JobInput,
    pub seed: Option<u64>,
}

impl Call for SweepInput {
    type Reply = Sweep;

    fn answer(self, engine: &Engine) -> Result<Sweep, Error> {
        Ok(Sweep::new(engine.rules()?, &engine.completed(self.job.read()?)?.0, &engine.options(self.seed)))
    }
}

/// The decision, and the same in a scheduler's own language or what that scheduler cannot express.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Render {
    pub job: JobInput,
    pub seed: Option<u64>,
    #[serde(deserialize_with = "target")]
    pub target: Target,
    /// These sit over the destination's own `render` key.
    #[serde(default)]
    pub settings: Settings,
}

fn target<'de, D: Deserializer<'de>>(input: D) -> Result<Target, D::Error> {
    let (name, all) = (String::deserialize(input)?, Target::ALL.map(Target::name).join(", "));
    Target::from_name(&name).ok_or_else(|| de::Error::custom(format!("there is no target `{name}`; there are {all}")))
}

impl Render {
    pub fn new(job: impl Into<JobInput>, target: Target) -> Self {
        Self { job: job.into(), seed: None, target, settings: Settings::default() }
    }
}

impl Call for Render {
    type Reply = Rendering;

    fn answer(self, engine: &Engine) -> Result<Rendering, Error> {
        let job = engine.completed(self.job.read()?)?.0;
        let decision = engine.rules()?.decide(&job, &engine.options(self.seed));
        Ok(Rendering::new(decision, &job, self.target, &self.settings))
    }
}

/// The `answers` that take a job that needs the live host to a decision: those of a server with nothing going on.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct IdleAnswers {
    pub job: JobInput,
}

impl Call for IdleAnswers {
    type Reply = Data;

    fn answer(self, engine: &Engine) -> Result<Data, Error> {
        Ok(Data::map(engine.rules()?.idle_answers(&engine.completed(self.job.read()?)?.0, &engine.options(None))))
    }
}

/// A job for which the rule that starts at this line fires, if one can be found.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobFiring {
    pub file: String,
    pub line: u32,
}

impl Call for JobFiring {
    type Reply = Option<Job>;

    fn answer(self, engine: &Engine) -> Result<Option<Job>, Error> {
        let (rules, Self { file, line }) = (engine.rules()?, self);
        let mut spans = rules.definitions().flat_map(|entry| &entry.rules).map(|(_, rule)| rule.span);
        let span = spans.find(|span| matches!(rules.sources().place(*span), at if at.file == *file && at.line == line));
        let span = span.ok_or_else(|| Error::new(format!("no rule starts at {file}:{line}")))?;
        Ok(probe::job_firing(rules, &engine.options(None), span).map(Rc::unwrap_or_clone))
    }
}

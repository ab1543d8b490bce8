//! Which destinations accept a job, why the others do not, and in which order the first are tried.

use core::fmt::{self, Write};

use super::objects::EntityObject;
use super::size::{Sizes, float_of};
use super::{Attempt, Decider, DestinationRun, Flow, Reason, Stop, Verdict};
use crate::prelude::*;
use crate::rules::{Entity, Field, Resource, Tag, TagBits, TagType};
use crate::script::ops;
use crate::source::Span;
use crate::value::{Given, Raised, Value, exceptions};

/// One reason why a destination does not accept a job.
#[derive(Clone, Debug)]
pub enum Objection {
    /// The job's `amount` is beyond the destination's `limit`, a `max_accepted_` or `min_accepted_` field.
    Amount { amount: Field, asked: f64, limit: Field, allowed: f64, span: Option<Span> },
    /// One side requires a tag that the other lacks, or rejects one that it has.
    Tag { tag: Tag, is_the_jobs: bool },
    /// None of its `nodes` holds the job.
    Nodes { message: String, span: Option<Span> },
}

impl Objection {
    /// The limit or tag that objects.
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::Amount { span, .. } | Self::Nodes { span, .. } => *span,
            Self::Tag { tag, .. } => tag.span,
        }
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Amount { amount, asked, limit, allowed, .. } => {
                let side = if asked > allowed { "above" } else { "below" };
                write!(out, "{} {asked} is {side} its {} of {allowed}", amount.key(), limit.key())
            }
            Self::Nodes { message, .. } => out.write_str(message),
            Self::Tag { tag, is_the_jobs } => {
                let (before, after) = match (is_the_jobs, tag.tag_type) {
                    (true, TagType::Reject) => ("it has the tag `", "`, which the job rejects"),
                    (true, _) => ("it lacks the tag `", "`, which the job requires"),
                    (false, TagType::Reject) => ("it rejects the tag `", "`, which the job has"),
                    (false, _) => ("it requires the tag `", "`, which the job lacks"),
                };
                [before, &tag.name, after].into_iter().try_for_each(|part| out.write_str(part))
            }
        }
    }
}

/// Cores, memory and GPUs as numbers. The error is kept, since TPV only raises it once a limit needs the number.
pub(super) type Amounts = [Option<Result<f64, Raised>>; 3];

/// Everything that `destination` holds against a job, in the order that TPV looks.
pub(super) fn objections<'a>(
    destination: &'a Entity,
    job: &'a Entity,
    amounts: &'a Amounts,
) -> impl Iterator<Item = Result<Objection, (Field, &'a Raised)>> {
    let limits = (0..6).filter_map(move |check| {
        let (resource, is_upper) = (&Resource::ALL[check % 3], check < 3);
        let (amount, limit) = (resource.amount, if is_upper { resource.max_accepted } else { resource.min_accepted });
        let setting = destination[limit].as_ref()?;
        let allowed = setting.value.as_f64()?;
        match amounts[check % 3].as_ref()? {
            Err(raised) => Some(Err((amount, raised))),
            &Ok(asked) if (is_upper && asked > allowed) || (!is_upper && asked < allowed) => {
                Some(Ok(Objection::Amount { amount, asked, limit, allowed, span: setting.span() }))
            }
            Ok(_) => None,
        }
    });
    let tags = job.tags.clashes(&destination.offered);
    limits.chain(tags.map(|clash| Ok(Objection::Tag { tag: clash.tag.clone(), is_the_jobs: clash.is_the_jobs })))
}

/// A destination as ranking left it.
pub(super) enum Candidate<'a> {
    Loaded(&'a Rc<Entity>),
    /// Rule code has had it, and may have changed it.
    Exposed(Rc<EntityObject>),
}

impl<'a> Decider<'a> {
    fn amounts(&mut self, sizes: &Sizes) -> Amounts {
        Resource::ALL.map(|resource| {
            Some(sizes.get(resource.amount)).filter(|it| !it.is_none()).map(|it| float_of(&mut self.runtime, it))
        })
    }

    pub(super) fn accepting_destinations(&mut self, job: &Entity, sizes: &Sizes) -> Flow<Vec<&'a Rc<Entity>>> {
        let amounts = self.amounts(sizes);
        self.record(|trace| trace.asked = trace.sized.clone());
        let mut accepting = Vec::with_capacity(8);
        // Only then can a look at a destination that is ruled out neither fail nor be noted.
        let may_skip = self.trace.is_none() && self.demand.is_none() && amounts.iter().flatten().all(Result::is_ok);
        let asked = TagBits::of(&job.tags);
        for (entry, offered) in self.rules.destinations().iter().zip(&self.rules.offered) {
            self.runtime.step(1 + asked.count * offered.count / 16)?;
            if may_skip && asked.rule_out(*offered) {
                continue;
            }
            let destination = &entry.entity;
            let (nodes, of_nodes) = self.judge_nodes(destination, job)?;
            match objections(destination, job, &amounts).next() {
                None if of_nodes.is_none() => accepting.push(destination),
                None | Some(Ok(_)) => {}
                Some(Err((field, raised))) => return Err(Stop::about(raised.clone(), job, field)),
            }
            self.record(|trace| {
                let objections = objections(destination, job, &amounts).flatten().chain(of_nodes).collect();
                let (entry, score) = (entry.clone(), destination.offered.score(&job.tags));
                trace.destinations.push(DestinationRun {
                    entry,
                    objections,
                    nodes,
                    score,
                    rank: None,
                    attempt: Attempt::None,
                });
            });
        }
        Ok(accepting)
    }

    pub(super) fn rank(&mut self, job: &EntityObject, accepting: &[&'a Rc<Entity>]) -> Flow<Vec<Candidate<'a>>> {
        let job = self.snapshot(job)?;
        let Some(rank) = job.filled(Field::Rank) else {
            let mut ranked = accepting.to_vec();
            ranked.sort_by_cached_key(|destination| -destination.offered.score(&job.tags));
            return Ok(ranked.into_iter().map(Candidate::Loaded).collect());
        };
        let objects = accepting.iter().map(|&destination| self.runtime.object(EntityObject::new(destination.clone())));
        let objects = objects.collect::<Result<_, _>>().and_then(|objects| self.runtime.list(objects))?;
        self.runtime.set_variable(Given::Candidates, objects);
        let ranked = self.value_of(&rank.form)?;
        self.candidates_in(&ranked).map_err(|raised| Stop::about(raised, &job, Field::Rank))
    }

    fn candidates_in(&mut self, ranked: &Value) -> Result<Vec<Candidate<'a>>, Raised> {
        if !ops::truth(&mut self.runtime, ranked)? {
            return Ok(Vec::new());
        }
        let candidate = |item: &Value| match item.downcast_rc::<EntityObject>().filter(|it| it.is_destination()) {
            Some(destination) => Ok(Candidate::Exposed(destination)),
            None => {
                let message = format!("`rank` must give destinations, but gave a '{}'", ops::type_name(item));
                Err(Raised::new(&exceptions::ATTRIBUTE_ERROR, message))
            }
        };
        ops::collect(&mut self.runtime, ranked)?.iter().map(candidate).collect()
    }

    #[cold]
    pub(super) fn no_destination(&mut self, job: &Entity, sizes: &Sizes, were_any_accepting: bool) -> Stop {
        const MOST_NAMED: usize = 100;
        if let Some(stop) = Resource::ALL.iter().find_map(|it| self.invalid_amount(job, sizes, it.amount)) {
            return stop;
        }
        let (amounts, destinations) = (self.amounts(sizes), self.rules.destinations());
        let mut message = String::from(match destinations {
            [] => "the rules have no destination to send a job to",
            _ if were_any_accepting => "`rank` left none of the destinations that accept the job",
            _ => "no destination accepts the job",
        });
        message.reserve(destinations.len().min(MOST_NAMED) * 160);
        for entry in destinations.iter().take(MOST_NAMED) {
            let of_nodes = self.judge_nodes(&entry.entity, job).ok().and_then(|(_, objection)| objection);
            for (index, objection) in
                objections(&entry.entity, job, &amounts).flatten().take(3).chain(of_nodes).enumerate()
            {
                message.extend(if index == 0 { ["\n  ", &entry.key, ": "] } else { ["; ", "", ""] });
                let _ = write!(message, "{objection}");
            }
        }
        if destinations.len() > MOST_NAMED {
            message += &format!("\n  and {} more", destinations.len() - MOST_NAMED);
        }
        Verdict::NoDestination(Reason::new(message)).into()
    }

    /// A negative or endless number is the fault to report, not the destinations that it does not fit.
    fn invalid_amount(&mut self, job: &Entity, sizes: &Sizes, field: Field) -> Option<Stop> {
        sizes.get(field).as_f64().and_then(|_| self.amount(job, sizes, field).err())
    }
}

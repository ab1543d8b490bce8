//! Which destinations accept a job, why the others do not, and in which order the first are tried.

use core::fmt;
use core::ops::ControlFlow;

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
        let mut text = String::new();
        self.write(&mut text);
        out.write_str(&text)
    }
}

impl Objection {
    fn write(&self, out: &mut String) {
        match self {
            Self::Amount { amount, asked, limit, allowed, .. } => {
                out.extend([amount.key(), " "]);
                write_number(out, *asked);
                out.extend([if asked > allowed { " is above its " } else { " is below its " }, limit.key(), " of "]);
                write_number(out, *allowed);
            }
            Self::Nodes { message, .. } => out.push_str(message),
            Self::Tag { tag, is_the_jobs } => {
                let (before, after) = match (is_the_jobs, tag.tag_type) {
                    (true, TagType::Reject) => ("it has the tag `", "`, which the job rejects"),
                    (true, _) => ("it lacks the tag `", "`, which the job requires"),
                    (false, TagType::Reject) => ("it rejects the tag `", "`, which the job has"),
                    (false, _) => ("it requires the tag `", "`, which the job lacks"),
                };
                out.extend([before, &tag.name, after]);
            }
        }
    }
}

/// As `Display`, which is slow.
fn write_number(out: &mut String, number: f64) {
    if (1e-4..1e15).contains(&number) {
        out.push_str(zmij::Buffer::new().format_finite(number).trim_end_matches(".0"));
    } else {
        out.push_str(&number.to_string());
    }
}

/// Cores, memory and GPUs as numbers. The error is kept, since TPV only raises it once a limit needs the number.
pub(super) type Amounts = [Option<Result<f64, Raised>>; 3];

/// An objection, or the amount that a limit needs and that is no number.
type Finding<'a> = Result<Objection, (Field, &'a Raised)>;

/// Visits everything that `destination` holds against a job, in the order that TPV looks.
#[inline]
fn visit_objections<'a, T>(
    destination: &Entity,
    job: &Entity,
    amounts: &'a Amounts,
    mut visit: impl FnMut(Finding<'a>) -> ControlFlow<T>,
) -> ControlFlow<T> {
    for check in 0..6 {
        let (resource, is_upper) = (&Resource::ALL[check % 3], check < 3);
        let (amount, limit) = (resource.amount, if is_upper { resource.max_accepted } else { resource.min_accepted });
        let (Some(setting), Some(asked)) = (&destination[limit], &amounts[check % 3]) else { continue };
        let Some(allowed) = setting.value.as_f64() else { continue };
        match *asked {
            Err(ref raised) => visit(Err((amount, raised)))?,
            Ok(asked) if (is_upper && asked > allowed) || (!is_upper && asked < allowed) => {
                visit(Ok(Objection::Amount { amount, asked, limit, allowed, span: setting.span() }))?;
            }
            Ok(_) => {}
        }
    }
    let mut tags = job.tags.clashes(&destination.offered);
    tags.try_for_each(|clash| visit(Ok(Objection::Tag { tag: clash.tag.clone(), is_the_jobs: clash.is_the_jobs })))
}

pub(super) fn first_objection<'a>(destination: &Entity, job: &Entity, amounts: &'a Amounts) -> Option<Finding<'a>> {
    visit_objections(destination, job, amounts, ControlFlow::Break).break_value()
}

/// Adds the first objections to `found`, until it has `most`.
fn gather_objections(destination: &Entity, job: &Entity, amounts: &Amounts, most: usize, found: &mut Vec<Objection>) {
    let _ = visit_objections(destination, job, amounts, |finding| {
        found.extend(finding.ok());
        if found.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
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
            match first_objection(destination, job, &amounts) {
                None if of_nodes.is_none() => accepting.push(destination),
                None | Some(Ok(_)) => {}
                Some(Err((field, raised))) => return Err(Stop::about(raised.clone(), job, field)),
            }
            self.record(|trace| {
                let mut objections = Vec::new();
                gather_objections(destination, job, &amounts, usize::MAX, &mut objections);
                objections.extend(of_nodes);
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
        let mut objects = Vec::with_capacity(accepting.len());
        for &destination in accepting {
            objects.push(self.runtime.object(EntityObject::new(destination.clone()))?);
        }
        let objects = self.runtime.list(objects)?;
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
        let items = ops::collect(&mut self.runtime, ranked)?;
        let mut candidates = Vec::with_capacity(items.len());
        items.iter().try_for_each(|item| candidate(item).map(|it| candidates.push(it))).map(|()| candidates)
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
        let mut objections = Vec::new();
        for entry in destinations.iter().take(MOST_NAMED) {
            gather_objections(&entry.entity, job, &amounts, 3, &mut objections);
            objections.extend(self.judge_nodes(&entry.entity, job).ok().and_then(|(_, objection)| objection));
            for (index, objection) in objections.drain(..).enumerate() {
                message.extend(if index == 0 { ["\n  ", &entry.key, ": "] } else { ["; ", "", ""] });
                objection.write(&mut message);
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

//! Whether a destination accepts a job, and whether a pool governs it. A decision asks, and so can rule code.

use core::fmt;
use core::ops::ControlFlow;

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_lang::script::classes::FLOAT;
use allot_lang::script::ops;
use allot_lang::value::{Args, Name, Outcome, Raised, Runtime, Value};

use super::entity::Entity;
use super::field::{Field, Resource};
use super::tags::{Tag, TagType};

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
    pub fn write(&self, out: &mut String) {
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
pub(crate) fn write_number(out: &mut String, number: f64) {
    if (1e-4..1e15).contains(&number) {
        out.push_str(zmij::Buffer::new().format_finite(number).trim_end_matches(".0"));
    } else {
        out.push_str(&number.to_string());
    }
}

/// Cores, memory and GPUs as numbers. The error is kept, since TPV only raises it once a limit needs the number.
pub type Amounts = [Option<Result<f64, Raised>>; 3];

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

pub(crate) fn first_objection<'a>(destination: &Entity, job: &Entity, amounts: &'a Amounts) -> Option<Finding<'a>> {
    visit_objections(destination, job, amounts, ControlFlow::Break).break_value()
}

/// Adds the first objections to `found`, until it has `most`.
pub(crate) fn gather_objections(
    destination: &Entity,
    job: &Entity,
    amounts: &Amounts,
    most: usize,
    found: &mut Vec<Objection>,
) {
    let _ = visit_objections(destination, job, amounts, |finding| {
        found.extend(finding.ok());
        if found.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
}

/// A pool selects jobs by the tags that they require, prefer or accept.
pub(crate) fn governs(pool: &Entity, job: &Entity) -> bool {
    let carries = |name: &Name| job.tags.all().iter().any(|tag| tag.name == *name && tag.tag_type != TagType::Reject);
    !pool.is_abstract && pool.offered.all().iter().all(|tag| carries(&tag.name) != (tag.tag_type == TagType::Reject))
}

/// Python's `float(value)`, which takes numeric text too.
pub(crate) fn float_of(runtime: &mut Runtime, value: &Value) -> Outcome<f64> {
    if let Some(number) = value.as_f64() {
        return Ok(number);
    }
    let converted = ops::call(runtime, &Value::Class(&FLOAT), Args::of(core::slice::from_ref(value)))?;
    ops::to_float(runtime, &converted)
}

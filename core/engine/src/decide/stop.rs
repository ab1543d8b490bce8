//! Whatever ends a decision early, and the verdict and message that it comes to.

use core::ops::Range;

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_lang::script::{Code, CompileError, ops};
use allot_lang::value::{Exception, Raised, Runtime, Value, exceptions};
use allot_model::job::Job;

use super::decision::{Reason, Verdict};
use super::lack::Lack;
use crate::rules::{Entity, Field, Kind, RuleSet};

const LONGEST_MESSAGE: usize = 1 << 16;

pub(super) type Flow<T> = Result<T, Stop>;

pub(super) struct Stop(Box<Cause>);

enum Cause {
    Decided(Verdict),
    Raised { raised: Raised, site: Site, missed: Option<Lack> },
}

#[derive(Default)]
struct Site {
    span: Option<Span>,
    code: Option<Rc<Code>>,
    rule: Option<Rc<Entity>>,
}

impl From<Verdict> for Stop {
    fn from(verdict: Verdict) -> Self {
        Self(Box::new(Cause::Decided(verdict)))
    }
}

impl From<Raised> for Stop {
    #[cold]
    fn from(raised: Raised) -> Self {
        Self(Box::new(Cause::Raised { raised, site: Site::default(), missed: None }))
    }
}

impl Stop {
    #[cold]
    pub fn at(raised: Raised, span: Span) -> Self {
        let site = Site { span: Some(span).filter(|span| *span != Span::default()), ..Site::default() };
        Self(Box::new(Cause::Raised { raised, site, missed: None }))
    }

    /// The value of one of an entity's fields is to blame.
    #[cold]
    pub fn about(raised: Raised, entity: &Entity, field: Field) -> Self {
        Self::at(raised, entity[field].as_ref().and_then(|setting| setting.span()).unwrap_or_default())
    }

    #[cold]
    pub fn in_code(raised: Raised, code: &Rc<Code>, missed: Option<Lack>) -> Self {
        let site = Site { span: Some(code.span), code: Some(code.clone()), rule: None };
        Self(Box::new(Cause::Raised { raised, site, missed }))
    }

    #[cold]
    pub fn uncompilable(code: &Rc<Code>, error: &CompileError) -> Self {
        let (args, host_classes) = (vec![error.message.as_str().into()], vec![error.class.into()]);
        let raised = Raised::from(Rc::new(Exception { class: &exceptions::SYNTAX_ERROR, args, host_classes }));
        Self::in_code(raised.at(error.range.clone()).with_help(error.help.clone()), code, None)
    }

    pub fn in_rule(mut self, rule: &Rc<Entity>) -> Self {
        if let Cause::Raised { site, .. } = &mut *self.0 {
            site.rule = Some(rule.clone());
        }
        self
    }

    pub fn raised(&self) -> Option<&Raised> {
        if let Cause::Raised { raised, .. } = &*self.0 { Some(raised) } else { None }
    }

    /// Python's `str(exception)`.
    pub fn exception_text(&self) -> String {
        self.raised().map(|raised| text_of(&Value::Exception(raised.exception().clone()), None)).unwrap_or_default()
    }

    pub fn into_verdict(self, rules: &RuleSet, job: &Rc<Job>) -> Verdict {
        let (raised, site, missed) = match *self.0 {
            Cause::Decided(verdict) => return verdict,
            Cause::Raised { raised, site, missed } => (raised, site, missed),
        };
        let exception = raised.exception();
        let range = raised.range();
        if raised.is(&exceptions::JOB_MAPPING_EXCEPTION) {
            let message = exception.args.first().map(|message| text_of(message, Some(job))).unwrap_or_default();
            return Verdict::Refused(Reason { message, place_prefix: 0, ..site.reason(rules, range, "") });
        }
        if raised.is(&exceptions::JOB_NOT_READY_EXCEPTION) {
            return Verdict::Wait(site.reason(rules, range, "the job is not ready; ask again later"));
        }
        if let Some(lack) = missed.filter(|_| raised.is_catchable()) {
            let reason = site.reason(rules, lack.range.clone(), &lack.message());
            return Verdict::NeedsHost(Reason { answer: Some(lack.key), ..reason });
        }
        let mut message = String::from(exception.class_name());
        let text = text_of(&Value::Exception(exception.clone()), Some(job));
        message.extend((!text.is_empty()).then_some([": ", &text]).into_iter().flatten());
        message.extend(raised.help().map(|help| [" (", help, ")"]).into_iter().flatten());
        Verdict::Error(Reason { error: Some(exception.class_name().into()), ..site.reason(rules, range, &message) })
    }
}

impl Site {
    /// "rules.yml:12: in tool `bowtie`, rule `large`: ..."
    fn reason(&self, rules: &RuleSet, range: Option<Range<u32>>, what: &str) -> Reason {
        let exact = self.code.as_ref().zip(range).map(|(code, range)| code.locate(rules.sources(), range));
        let Some(span) = exact.or(self.span) else { return Reason::new(what) };
        let place = rules.sources().place(span);
        let mut message = format!("{place}: ");
        let (entry, rule) = match &self.rule {
            Some(rule) => (rule.owner.as_ref().map(|owner| describe_entry(owner.0, &owner.1)), Some(rule)),
            None => rules.written_in(span).map_or((None, None), |(definition, rule)| {
                (Some(describe_entry(definition.entity.kind, &definition.key)), rule)
            }),
        };
        let rule = rule.map(|rule| match rule.has_written_id {
            true => format!(", rule `{}`", rule.id.text()),
            false => format!(", the rule on line {}", rules.sources().place(rule.span).line),
        });
        message.extend(entry.map(|entry| format!("in {entry}{}: ", rule.unwrap_or_default())));
        Reason { place_prefix: message.len(), place: Some(place), ..Reason::new(message + what) }
    }
}

/// On a budget of its own, since the decision's may be spent.
fn text_of(value: &Value, job: Option<&Rc<Job>>) -> String {
    let text = ops::text(&mut Runtime::for_job(job.cloned().unwrap_or_default()), value);
    let text = text.unwrap_or_else(|_| "(too large to show)".into());
    text[..text.floor_char_boundary(LONGEST_MESSAGE)].into()
}

/// `tool` for tools, and so on, with the entry's key.
pub(super) fn describe_entry(kind: Kind, key: &str) -> String {
    format!("{} `{key}`", kind.noun())
}

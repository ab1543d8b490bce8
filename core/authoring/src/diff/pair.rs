//! One job decided under both rule sets, as far as that can be done without the live host.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::{Decision, Options, Reason, RuleOutcome, Trace, Verdict};
use allot_engine::rules::RuleSet;
use allot_lang::script::host::idle;
use allot_model::job::Job;

use super::difference::{self, Difference};
use crate::probe::set_answer;

/// What code raises when a made-up server's answer is not of the shape that it expects.
const OF_WRONG_SHAPES: [&str; 7] =
    ["TypeError", "ValueError", "AttributeError", "KeyError", "IndexError", "StopIteration", "NotImplementedError"];

pub(super) struct Pair {
    /// With the made-up server among its answers if it needed one, so that anyone can decide it again.
    pub job: Rc<Job>,
    pub decisions: [Decision; 2],
    traces: [Option<Rc<Trace>>; 2],
    /// Why it needs the host, whether or not an idle server stood in.
    pub need: Option<Reason>,
}

pub(super) struct Sides<'a> {
    pub rules: [&'a RuleSet; 2],
    pub options: &'a Options,
    /// Whether code that goes on without the host is given an idle server too, as for probe jobs.
    pub is_eager: bool,
}

fn need_of(decision: &Decision) -> Option<&Reason> {
    if let Verdict::NeedsHost(reason) = &decision.verdict { Some(reason) } else { None }
}

fn has_wrong_shape(decision: &Decision) -> bool {
    decision.reason().is_some_and(|reason| OF_WRONG_SHAPES.contains(&reason.error.as_deref().unwrap_or_default()))
}

fn is_left_without_rank(decision: &Decision) -> bool {
    matches!(&decision.verdict, Verdict::NoDestination(reason) if reason.message.starts_with("`rank` left none"))
}

impl Sides<'_> {
    /// `traced` says that the traces are sure to be wanted.
    pub fn decide(&self, job: &Rc<Job>, traced: bool) -> Pair {
        let given = self.as_given(job.clone(), traced);
        if self.options.host.is_some() {
            return given;
        }
        let with_server = |server: Option<&Data>| {
            let mut job = Job::clone(job);
            set_answer(&mut job, idle::KEY, server);
            self.as_given(Rc::new(job), traced)
        };
        if let Some(rows) = idle::rows(job) {
            let has_failed = given.decisions.iter().any(|it| has_wrong_shape(it) || is_left_without_rank(it));
            if has_failed && !rows.is_empty() {
                let mut job = Job::clone(job);
                set_answer(&mut job, idle::KEY, Some(&idle::answer(Vec::new()).1));
                return self.decide(&Rc::new(job), traced);
            }
            let bare = has_failed.then(|| with_server(None));
            return bare.filter(|bare| given.is_spoilt(bare)).unwrap_or(given);
        }
        let went_on = |decision: &Decision| decision.warnings.iter().any(|warning| warning.code == "host-unavailable");
        let wants_server = given.decisions.iter().all(|it| need_of(it).is_some() || (self.is_eager && went_on(it)));
        if !wants_server || job.answers.iter().any(|(name, _)| name == idle::KEY) {
            return given;
        }
        let idle = with_server(Some(&idle::answer(Vec::new()).1));
        if idle.is_spoilt(&given) || idle.need.is_some() { given } else { Pair { need: given.need, ..idle } }
    }

    fn as_given(&self, job: Rc<Job>, traced: bool) -> Pair {
        let mut traces = [None, None];
        let decisions = [0, 1].map(|side| {
            if !traced {
                return self.rules[side].decide(&job, self.options);
            }
            let (decision, trace) = self.rules[side].trace(&job, self.options);
            traces[side] = Some(Rc::new(trace));
            decision
        });
        Pair { need: decisions.iter().rev().find_map(need_of).cloned(), job, decisions, traces }
    }

    pub fn trace(&self, pair: &mut Pair, side: usize) -> Rc<Trace> {
        pair.traces[side].get_or_insert_with(|| Rc::new(self.rules[side].trace(&pair.job, self.options).1)).clone()
    }

    pub fn differences(&self, pair: &mut Pair) -> Vec<Difference> {
        if pair.is_unfinished() {
            return difference::so_far(&self.trace(pair, 0), &self.trace(pair, 1));
        }
        difference::between((self.rules[0], &pair.decisions[0]), (self.rules[1], &pair.decisions[1]))
    }
}

impl Pair {
    /// Whether it needs the host on both sides, even so.
    pub fn is_unfinished(&self) -> bool {
        self.decisions.iter().all(|decision| need_of(decision).is_some())
    }

    /// Whether it failed only because the server was made up. `bare` is the same job with no server.
    fn is_spoilt(&self, bare: &Self) -> bool {
        // "in tool `x`, rule `y`: "
        fn part(reason: &Reason) -> Option<&str> {
            Some(reason.message.get(..reason.place_prefix)?.split_once(": ")?.1)
        }
        let fail_alike = self.decisions.iter().all(has_wrong_shape);
        self.decisions.iter().zip(&bare.decisions).any(|(own, bare)| {
            let Some(reason) = own.reason() else { return false };
            let is_where_asked = need_of(bare).is_some_and(|need| part(need) == part(reason));
            let is_from_host = reason.message.contains("HostObject") || reason.message.contains("the host");
            reason.error.as_deref() == Some("HostUnavailable")
                || (has_wrong_shape(own) && (is_from_host || (fail_alike && is_where_asked)))
                || (is_left_without_rank(own) && need_of(bare).is_some())
        })
    }

    /// Whether the two sides went different ways to the same decision. Both must have been traced.
    pub fn is_rerouted(&self) -> bool {
        let [Some(old), Some(new)] = &self.traces else { return false };
        let fired = |trace: &Trace| trace.rules.iter().filter(|run| run.outcome == RuleOutcome::Fired).count();
        let tags = |trace: &Trace| {
            Vec::from_iter(
                trace.job.iter().flat_map(|job| job.tags.all()).map(|tag| (tag.name.hash_code(), tag.tag_type)),
            )
        };
        let goes_apart = fired(old) != fired(new)
            || tags(old) != tags(new)
            || old.asked.iter().map(|it| &it.unclamped).ne(new.asked.iter().map(|it| &it.unclamped))
            || old
                .destinations
                .iter()
                .map(|run| run.objections.len())
                .ne(new.destinations.iter().map(|run| run.objections.len()));
        goes_apart && self.decisions[0].verdict == self.decisions[1].verdict
    }
}

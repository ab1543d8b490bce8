//! Stand-ins for the live host: the answers of a server on which nothing is going on.

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::decide::Verdict;
use allot_core::{Job, Options, RuleSet, Str};

const MOST_ANSWERS: usize = 16;

/// For each answer that the job lacks, the first empty value that the rule can work with.
pub fn stand_ins(rules: &RuleSet, mut job: Rc<Job>) -> Data {
    let (list, map) = (Data::list([]), Data::map::<Str>([]));
    let empties = [Data::map([("$set", list.clone())]), Data::Int(0), list, map, "".into(), Data::Null];
    let decide = |job: &Rc<Job>| rules.decide(job, &Options::default()).verdict;
    let given = job.answers.len();
    while let Verdict::NeedsHost(reason) = decide(&job)
        && let Some(name) = reason.answer
        && job.answers.len() < given + MOST_ANSWERS
        && job.answers[given..].iter().all(|(tried, _)| *tried != name)
    {
        let answered = |value: &Data| {
            let answers = job.answers.iter().cloned().chain([(name.clone(), value.clone())]).collect();
            Rc::new(Job { answers, ..(*job).clone() })
        };
        let workable = empties.iter().map(answered).find(|job| !matches!(decide(job), Verdict::Error(_)));
        job = workable.unwrap_or_else(|| answered(&Data::Null));
    }
    Data::map(job.answers[given..].iter().cloned())
}

//! A recorded host. A job's `answers` may hold, under `$host`, the questions that a live host was asked and its
//! answers, so that the decision can be replayed anywhere.

use core::cell::RefCell;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::job::Job;

use super::host::Host;
use super::question::{Answer, Offer, Question};

const KEY: &str = "$host";

pub(crate) struct Transcript {
    /// Each question's answers in order. The last one stays, for a question that is asked more often than it was.
    answers: RefCell<OrderedMap<String, Vec<Data>>>,
    offer: Offer,
}

impl Transcript {
    pub fn of(job: &Job) -> Option<Self> {
        let uses = job.answers.iter().find(|(key, _)| key == KEY)?.1.as_list()?;
        let mut answers = OrderedMap::<String, Vec<Data>>::default();
        for (question, answer) in uses.iter().rev().filter_map(|each| each.get("question").zip(each.get("answer"))) {
            answers.entry(canonical(question).to_string()).or_default().push(answer.clone());
        }
        Some(Self { answers: answers.into(), offer: Offer::default() })
    }
}

/// Tools that a job passes through may sort its keys, and JavaScript writes `1.0` as `1`.
fn canonical(data: &Data) -> Data {
    match data {
        Data::Float(number) if *number as i64 as f64 == *number => Data::Int(*number as i64),
        Data::List(items) => Data::list(items.iter().map(canonical)),
        Data::Map(entries) => {
            let mut sorted: Vec<_> = entries.iter().map(|(key, value)| (key.clone(), canonical(value))).collect();
            sorted.sort_by(|left, right| left.0.cmp(&right.0));
            Data::map(sorted)
        }
        _ => data.clone(),
    }
}

impl Host for Transcript {
    fn ask(&self, question: &Question) -> Answer {
        let mut answers = self.answers.borrow_mut();
        let queue = answers.get_mut(&canonical(&Data::of(question)).to_string());
        match queue.and_then(|queue| if queue.len() > 1 { queue.pop() } else { queue.first().cloned() }) {
            Some(answer) => Answer::from_data(&answer),
            None => Answer::Refuse("this use is not among those recorded in the job".into()),
        }
    }

    fn offer(&self) -> &Offer {
        &self.offer
    }
}

//! The answers that a server would give on which nothing is going on.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::job::Job;

use super::decider::Options;
use super::decision::Verdict;
use crate::rules::RuleSet;

const MOST_ANSWERS: usize = 32;
const MOST_DECISIONS: usize = 400;

impl RuleSet {
    /// The answers to add to a job so that it no longer needs the host: for each, an empty value that the rules can
    /// work with. Where every choice ends in an error, these are the answers that got furthest.
    pub fn idle_answers(&self, job: &Job, options: &Options) -> Vec<(Str, Data)> {
        let mut search = Search { rules: self, job, options, added: Vec::new(), furthest: Vec::new(), decisions: 0 };
        if search.reaches_a_decision() { search.added } else { search.furthest }
    }
}

struct Search<'a> {
    rules: &'a RuleSet,
    job: &'a Job,
    options: &'a Options,
    added: Vec<(Str, Data)>,
    furthest: Vec<(Str, Data)>,
    decisions: usize,
}

impl Search<'_> {
    /// A value may turn out wrong only after a later answer was given, so the search goes back.
    fn reaches_a_decision(&mut self) -> bool {
        if self.decisions >= MOST_DECISIONS {
            return false;
        }
        self.decisions += 1;
        if self.added.len() > self.furthest.len() {
            self.furthest = self.added.clone();
        }
        let answers = self.job.answers.iter().chain(&self.added).cloned().collect();
        let job = Rc::new(Job { answers, ..self.job.clone() });
        let reason = match self.rules.decide(&job, self.options).verdict {
            Verdict::NeedsHost(reason) => reason,
            // Code that ran into a limit would do so again with each value.
            Verdict::Error(reason) => {
                return reason.error.as_deref() == Some(allot_lang::value::exceptions::LIMIT_EXCEEDED.name);
            }
            _ => return true,
        };
        let is_new = |key: &Str| self.added.len() < MOST_ANSWERS && job.answers.iter().all(|(given, _)| given != key);
        let Some(key) = reason.answer.filter(is_new) else { return false };
        let list = Data::list([]);
        let (set, object) = (Data::map([("$set", list.clone())]), Data::map([("$idle", Data::Bool(true))]));
        let data = [Data::Int(0), list, set, Data::map::<Str>([]), "".into(), Data::Null];
        let is_for_object = reason.message.contains("$idle");
        for value in data.into_iter().filter(|_| !is_for_object).chain([object]) {
            self.added.push((key.clone(), value));
            if self.reaches_a_decision() {
                return true;
            }
            self.added.pop();
        }
        false
    }
}

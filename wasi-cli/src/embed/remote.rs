//! A host on the other side of the protocol.

use std::rc::Rc;

use allot_core::host::{Admission, Admitted, Answer, Host, Offer, Question};
use serde::Serialize;

use super::MESSAGE_BYTES;

/// Sends one question and waits for its answer. `None` if the host has gone.
pub type Ask = Rc<dyn Fn(&[u8]) -> Option<Vec<u8>>>;

pub(super) struct Remote {
    pub offer: Offer,
    pub ask: Ask,
}

impl Remote {
    fn put(&self, question: &impl Serialize) -> Answer {
        match serde_json::to_vec(question).ok().and_then(|question| (self.ask)(&question)) {
            Some(answer) if answer.len() <= MESSAGE_BYTES => Answer::from_json(&String::from_utf8_lossy(&answer)),
            Some(_) => Answer::Refuse(format!("its answer is larger than {} MiB", MESSAGE_BYTES >> 20)),
            None => Answer::Refuse("it gave no answer".into()),
        }
    }
}

impl Host for Remote {
    fn ask(&self, question: &Question) -> Answer {
        self.put(question)
    }

    fn offer(&self) -> &Offer {
        &self.offer
    }

    fn admit(&self, admission: &Admission) -> Admitted {
        match self.put(admission) {
            Answer::Value(verdict) => serde_json::from_str(&verdict.to_string())
                .unwrap_or_else(|error| Admitted::Unreachable(format!("the host's answer is malformed: {error}"))),
            Answer::Raise(exception) => {
                Admitted::Unreachable(format!("the host raised {}", exception.classes.join(", ")))
            }
            Answer::Refuse(reason) => Admitted::Unreachable(reason),
        }
    }
}

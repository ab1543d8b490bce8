//! The embedding protocol: one JSON request in, questions to the host on the way, and one JSON reply out.
//!
//! `allot serve` carries it on pipes, and `allot-embedded.wasm` through calls. `docs/embed/protocol.md` describes it.

use std::rc::Rc;

use allot_core::api::{Engine, Error, Reply};
use allot_core::host::{Admission, Admitted, Answer, Host, Offer, Question};
use allot_core::limits;
use serde::Serialize;

use crate::chance;

/// Bytes of one request or answer: room for the largest rules, escaped as JSON.
pub const MESSAGE_BYTES: usize = 4 * limits::RULE_BYTES;

/// Sends one question and waits for its answer. `None` if the host has gone.
pub type Ask = Rc<dyn Fn(&[u8]) -> Option<Vec<u8>>>;

/// One instance of the engine. All that lasts from one request to the next is the rules.
pub struct Session(Engine);

impl Session {
    pub fn new(engine: Engine, ask: Ask) -> Self {
        Self(engine.with_clock(chance::now).with_host(move |offer| Rc::new(RemoteHost { offer, ask: ask.clone() })))
    }

    pub fn handle(&mut self, request: &[u8]) -> Vec<u8> {
        let failed = |message| Reply::Failed(Error::new(message));
        let reply = if request.len() > MESSAGE_BYTES {
            failed(format!("the request is larger than the limit of {} MiB", MESSAGE_BYTES >> 20))
        } else {
            match serde_json::from_slice(request.strip_prefix("\u{feff}".as_bytes()).unwrap_or(request)) {
                Ok(request) => self.0.dispatch(request),
                Err(error) => failed(format!("the request cannot be read: {error}")),
            }
        };
        serde_json::to_vec(&reply)
            .or_else(|error| serde_json::to_vec(&failed(format!("the reply cannot be written: {error}"))))
            .unwrap_or_default()
    }
}

/// A host on the other side of the protocol.
struct RemoteHost {
    offer: Offer,
    ask: Ask,
}

impl RemoteHost {
    fn put(&self, question: &impl Serialize) -> Answer {
        match serde_json::to_vec(question).ok().and_then(|question| (self.ask)(&question)) {
            Some(answer) if answer.len() <= MESSAGE_BYTES => Answer::from_json(&String::from_utf8_lossy(&answer)),
            Some(_) => Answer::Refuse(format!("its answer is larger than {} MiB", MESSAGE_BYTES >> 20)),
            None => Answer::Refuse("it gave no answer".into()),
        }
    }
}

impl Host for RemoteHost {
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

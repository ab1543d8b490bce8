//! One job from a record, with what the record does not say.

use allot_base::prelude::*;
use allot_model::job::{Job, User};
use serde::Serialize;

use super::ran::Ran;

/// The user of a job whose record does not give an email.
const SOMEBODY: &str = "user@example.org";

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recorded {
    pub job: Job,
    /// What it was given. Empty for a job document, and for a record that does not say.
    pub ran: Ran,
    pub gaps: Vec<Gap>,
}

/// Something that rules may read, and that the record lacks or leaves in doubt.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// The key of the job document, such as `inputs`; or `types`, for those of the parameters.
    pub key: &'static str,
    pub message: String,
}

impl Recorded {
    pub(super) fn lacks(&mut self, key: &'static str, message: impl Into<String>) {
        self.gaps.push(Gap { key, message: message.into() });
    }

    /// A user of Galaxy, whose roles no record has.
    pub(super) fn set_user(&mut self, email: Option<&str>, username: Option<&str>, id: Option<i64>) {
        let message = match email {
            Some(_) => "the record has no roles or history tags, so the job has none".into(),
            None => format!("the record has no email, roles or history tags, so the user is `{SOMEBODY}`, with none"),
        };
        self.lacks("user", message);
        let email = Str::from(email.unwrap_or(SOMEBODY));
        let username = username.map(Str::from);
        self.job.user = Some(User { id, username, roles: vec![email.clone()], email, ..User::default() });
    }

    /// Takes the job as the user has added to it. An added input that has the name of a recorded one gives it its size.
    pub fn amend(&mut self, mut job: Job) {
        if self.gaps.iter().any(|gap| gap.key == "inputs") && job.inputs.len() > self.job.inputs.len() {
            for added in job.inputs.split_off(self.job.inputs.len()) {
                let Some(id) = job.inputs.iter().find(|own| own.name == added.name).map(|own| own.id) else {
                    job.inputs.push(added);
                    continue;
                };
                for own in job.inputs.iter_mut().filter(|own| own.name == added.name || (id.is_some() && own.id == id))
                {
                    (own.size, own.extension) = (added.size, added.extension.clone().or(own.extension.take()));
                }
            }
        }
        let was = core::mem::replace(&mut self.job, job);
        self.gaps.retain(|gap| match gap.key {
            "inputs" => self.job.inputs == was.inputs,
            "user" => self.job.user == was.user,
            _ => true,
        });
    }
}

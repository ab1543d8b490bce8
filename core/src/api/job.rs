//! A job as a front end hands it over, and the one place where it is read.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::job::Job;
use serde::{Deserialize, Deserializer};

use super::error::Error;

/// A job, or why a document is none. It is made from a [`Job`], from its text in JSON or YAML, or from plain data.
#[derive(Clone, Debug)]
pub struct JobInput(pub(super) Result<Rc<Job>, String>);

impl JobInput {
    pub fn read(self) -> Result<Rc<Job>, Error> {
        self.0.map_err(|error| Error::new(format!("the job cannot be read: {error}")))
    }

    pub(super) fn read_all(jobs: Vec<Self>) -> Result<Vec<Rc<Job>>, Error> {
        let read = |(index, job): (usize, Self)| job.read().map_err(|why| Error::new(format!("jobs[{index}]: {why}")));
        jobs.into_iter().enumerate().map(read).collect()
    }
}

impl Default for JobInput {
    fn default() -> Self {
        Self(Err("no job was given".into()))
    }
}

impl From<Rc<Job>> for JobInput {
    fn from(job: Rc<Job>) -> Self {
        Self(Ok(job))
    }
}

impl From<Job> for JobInput {
    fn from(job: Job) -> Self {
        Rc::new(job).into()
    }
}

impl From<&str> for JobInput {
    fn from(text: &str) -> Self {
        Self(Job::from_text(text).map(Rc::new).map_err(|error| error.to_string()))
    }
}

impl From<&Data> for JobInput {
    fn from(document: &Data) -> Self {
        let from_data = || Self(Job::from_data(document).map(Rc::new).map_err(|error| error.to_string()));
        document.as_str().map_or_else(from_data, Self::from)
    }
}

impl<'de> Deserialize<'de> for JobInput {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self::from(&Data::deserialize(input)?))
    }
}

//! Reads a job from YAML, or from text that may be either YAML or JSON.

use super::Job;
use super::error::JobError;
use super::read::check_size;
use crate::data::Data;
use crate::prelude::*;

impl Job {
    pub fn from_yaml(text: &str) -> Result<Self, Box<JobError>> {
        check_size(text)?;
        let data: Data = serde_yaml::from_str(text).map_err(|error| {
            let bytes = error.location().map(|place| place.index()..place.index());
            Box::new(JobError { is_syntax: true, ..*JobError::new(format!("invalid YAML: {error}"), bytes) })
        })?;
        Self::from_data(&data)
    }

    pub fn from_text(text: &str) -> Result<Self, Box<JobError>> {
        match Self::from_json(text) {
            Err(error) if error.is_syntax => Self::from_yaml(text),
            outcome => outcome,
        }
    }
}

//! Reads a job from YAML, or from text that may be either YAML or JSON.

use allot_base::data::Data;
use allot_base::json::{self, DocumentError as JobError, Step};
use allot_base::prelude::*;
use allot_base::source::SourceFile;
use allot_base::source::yaml::{self, Content, Node};

use super::definition::Job;
use super::read::check_size;

impl Job {
    pub fn from_text(text: &str) -> Result<Self, Box<JobError>> {
        match Self::from_json(text) {
            Err(error) if error.is_syntax => Self::from_yaml(text).map_err(|as_yaml| {
                let is_meant_as_json =
                    text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
                if as_yaml.is_syntax && is_meant_as_json { error } else { as_yaml }
            }),
            outcome => outcome,
        }
    }

    pub fn from_yaml(text: &str) -> Result<Self, Box<JobError>> {
        check_size(text)?;
        let file = SourceFile::new("", text);
        let document = yaml::parse(&file, 0).map_err(|problem| {
            let error = JobError::new(problem.message, Some(problem.span.bytes()));
            Box::new(JobError { help: problem.help, is_syntax: true, ..*error })
        })?;
        let document =
            document.ok_or_else(|| JobError::new("the job is empty", None).help("it needs at least `tool:`"))?;
        Self::from_node(&document, file.text())
    }

    /// Reads a job that is a part of the YAML document in `text`.
    pub fn from_node(node: &Node, text: &str) -> Result<Self, Box<JobError>> {
        let mut document = String::new();
        write(&mut document, node, text);
        Self::from_json(&document).map_err(|error| {
            let (mut key, mut value) = (node, node);
            for step in &error.path {
                let found = match step {
                    Step::Key(name) => {
                        let mut entries = value.as_map().unwrap_or_default().iter();
                        entries.find(|(key, _)| key.key_text() == *name).map(|(key, value)| (key, value))
                    }
                    Step::Index(index) => value.as_list().and_then(|items| items.get(*index)).map(|item| (item, item)),
                };
                (key, value) = found.unwrap_or((key, value));
            }
            Box::new(JobError { bytes: Some(if error.is_in_key { key } else { value }.span.bytes()), ..*error })
        })
    }
}

fn write(out: &mut String, node: &Node, text: &str) {
    match &node.content {
        Content::List(items) => json::write_all(out, ['[', ']'], items.iter(), |out, item| write(out, item, text)),
        Content::Map(entries) => json::write_all(out, ['{', '}'], entries.iter(), |out, (key, value)| {
            json::write_key(out, &key.key_text());
            write(out, value, text);
        }),
        Content::Scalar(data) => {
            // A decimal keeps its spelling, so that `version: 1.10` does not become 1.1.
            let is_decimal = |written: &&str| {
                written.starts_with(|first: char| first.is_ascii_digit())
                    && written.contains('.')
                    && written.parse().is_ok_and(|number| *data == Data::Float(number))
            };
            match text.get(node.span.bytes()).filter(is_decimal) {
                Some(written) => out.push_str(written),
                None => json::write(out, data),
            }
        }
    }
}

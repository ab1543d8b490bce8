//! Builds a job from the short texts of command-line flags or a form.

use allot_base::data::Data;
use allot_base::json::{DocumentError as JobError, Json, Read};
use allot_base::prelude::*;
use allot_base::{limits, quantity};

use super::definition::{Input, Job, User};

/// The user of a job that has roles but names nobody.
const SOMEBODY: &str = "user@example.org";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct JobFlags {
    pub tool: Option<String>,
    pub tool_version: Option<String>,
    pub user: Option<String>,
    pub roles: Vec<String>,
    /// `a.b.c=VALUE`, where the value is JSON or else text.
    pub params: Vec<String>,
    /// `[NAME=]SIZE[:EXTENSION]`.
    pub inputs: Vec<String>,
    pub history_tags: Vec<String>,
    /// `NAME=VALUE`, where the value is JSON or else text.
    pub answers: Vec<String>,
    /// `KEY=VALUE` for the keys of `request`.
    pub request: Vec<String>,
    pub state: Option<String>,
    pub now: Option<String>,
}

impl JobFlags {
    /// Lays the flags over `job`: single values replace the job's, and lists add to them.
    pub fn apply(&self, mut job: Job) -> Result<Job, Box<JobError>> {
        let owned = |text: &Option<String>| text.as_deref().map(Str::from);
        if let Some(id) = owned(&self.tool) {
            (job.tool.id, job.tool.version) = (id, None);
        }
        job.tool.version = owned(&self.tool_version).or(job.tool.version);
        job.state = owned(&self.state).or(job.state);
        if let Some(now) = &self.now {
            job.now = Some(quantity::moment(now).map_err(|message| JobError::new(message, None))?);
        }
        let is_needed = job.user.is_none() && !self.roles.is_empty();
        if let Some(email) = owned(&self.user).or(is_needed.then(|| SOMEBODY.into())) {
            // Galaxy gives every user a private role, named after their email.
            job.user = Some(User { roles: vec![email.clone()], email, ..User::default() });
        }
        if let Some(user) = &mut job.user {
            user.roles.extend(self.roles.iter().map(Str::from));
        }
        job.history_tags.extend(self.history_tags.iter().map(Str::from));
        for text in &self.inputs {
            job.inputs.push(input(text, job.inputs.len())?);
        }
        let mut answers = Data::Map(job.answers.clone());
        for text in &self.answers {
            let (name, value) = assignment(text, "helpers.concurrent_job_count_for_tool=3")?;
            answers = with(&answers, &[name], value).unwrap_or(answers);
        }
        job.answers = answers.as_map().unwrap_or_default().into();
        let mut document = job.to_data();
        let params = self.params.iter().map(|text| ("params", text, "mode.kind=deep"));
        for (key, text, example) in params.chain(self.request.iter().map(|text| ("request", text, "mem=16"))) {
            let (name, value) = assignment(text, example)?;
            let path: Vec<&str> = core::iter::once(key).chain(name.split(['.', '|'])).collect();
            let changed = (path.len() < limits::NESTING).then(|| with(&document, &path, value)).flatten();
            let refusal = || JobError::new(format!("cannot set `{name}`: a part of that path is not a mapping"), None);
            document = changed.ok_or_else(refusal)?;
        }
        Job::from_data(&document)
    }
}

fn input(text: &str, index: usize) -> Read<Input> {
    let (name, rest) = text.split_once('=').map_or((None, text), |(name, rest)| (Some(name.into()), rest));
    let (size, extension) = rest.split_once(':').map_or((rest, None), |(size, kind)| (size, Some(kind.into())));
    let size = quantity::bytes(size).map_err(|message| JobError::new(message, None))?;
    let name = name.or_else(|| (index > 0).then(|| format!("input{}", index + 1).into()));
    Ok(Input { name, size, extension, ..Input::default() })
}

fn assignment<'a>(text: &'a str, example: &str) -> Read<(&'a str, Data)> {
    let refusal = || JobError::new(format!("`{text}` is not NAME=VALUE"), None).help(format!("such as `{example}`"));
    let (name, value) = text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or_else(refusal)?;
    let is_padded = matches!(value.as_bytes(), [b'0', b'0'..=b'9', ..]);
    match Json::whole(value, Json::data) {
        Ok(data) if !is_padded => Ok((name, data)),
        Err(error) if value.starts_with(['{', '[']) => {
            let error = JobError::new(format!("in `{name}`: {}", error.message), None);
            Err(error.help("write a list or mapping as JSON, and text that looks like one in double quotes"))
        }
        _ => Ok((name, value.into())),
    }
}

/// `data` with `value` at `path`, or nothing if the path runs through something other than a mapping.
fn with(data: &Data, path: &[&str], value: Data) -> Option<Data> {
    let Some((key, rest)) = path.split_first() else { return Some(value) };
    let mut entries = if *data == Data::Null { Vec::new() } else { data.as_map()?.to_vec() };
    match entries.iter_mut().rfind(|(name, _)| name == key) {
        Some((_, old)) => *old = with(old, rest, value)?,
        None => entries.push(((*key).into(), with(&Data::Null, rest, value)?)),
    }
    Some(Data::Map(entries.into()))
}

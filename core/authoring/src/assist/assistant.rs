//! What every question of an editor starts from.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity::GIB;
use allot_base::source::{Place, SourceFile};
use allot_engine::decide::{Options, Verdict};
use allot_engine::rules::RuleSet;
use allot_lang::pattern::{self, Pattern};
use allot_model::job::{Input, Job, Tool, User};

use super::surroundings::Surroundings;
use crate::tools::{Catalogue, KnownTool, fill};

/// The job that stands for a tool's, in words.
pub(super) const USUAL_JOB: &str =
    "with 1 GiB of input and the form's defaults, from a signed-in user on an idle server";

pub struct Assistant<'a> {
    pub rules: &'a RuleSet,
    /// With the whole ids that [`Catalogue::beside`] gives.
    pub tools: &'a Catalogue,
    pub options: Options,
}

/// A place in a file's text as it is now, which may be newer than the rules.
pub struct Cursor {
    pub(super) file: SourceFile,
    pub(super) offset: usize,
    pub(super) around: Surroundings,
}

impl Cursor {
    /// The line and the column count from 1, and the column in characters.
    pub fn new(file: SourceFile, line: u32, column: u32) -> Self {
        let offset = file.written_offset(line, column);
        Self { around: Surroundings::of(&file.text()[..offset]), offset, file }
    }

    /// The cursor's line, before it and after it.
    pub(super) fn line(&self) -> (&str, &str) {
        let (before, after) = self.file.text().split_at(self.offset);
        (before.rsplit(['\n', '\r']).next().unwrap_or_default(), after.split(['\n', '\r']).next().unwrap_or_default())
    }

    /// So many bytes before the cursor, and after it.
    pub(super) fn place(&self, before: usize, after: usize) -> Place {
        self.file.place(self.offset - before..self.offset + after)
    }

    /// By lines, since the file may not parse.
    pub(super) fn is_rhai(&self) -> bool {
        let says_rhai = |line: &str| {
            line.split_once("language:").is_some_and(|(before, value)| {
                !before.contains('#') && value.trim_start_matches([' ', '"', '\'']).starts_with("rhai")
            })
        };
        self.file.text().lines().any(says_rhai)
    }
}

impl Assistant<'_> {
    /// The known tools that a key matches, newest first.
    pub(super) fn tools_of(&self, key: &str) -> impl Iterator<Item = &KnownTool> {
        let pattern = Pattern::new(key).ok();
        // Matching every tool would take too long for a file of a thousand entries.
        let spelt = crate::tools::key::Key::read(key);
        let among = spelt.name().map_or(self.tools.tools(), |name| self.tools.named(name));
        among
            .iter()
            .rev()
            .filter(move |tool| pattern.as_ref().is_some_and(|it| it.matches_start(&tool.id()).unwrap_or(false)))
    }

    /// The [usual job](USUAL_JOB) of a tool that this key matches.
    pub(super) fn job_of(&self, key: &str) -> Option<Rc<Job>> {
        let known = self.tools_of(key).next();
        let tool = known
            .map(KnownTool::to_tool)
            .or_else(|| Some(Tool { id: pattern::example(key)?.into(), ..Tool::default() }))?;
        let (email, inputs) = (Str::from("user@example.org"), vec![Input { size: GIB as i64, ..Input::default() }]);
        let mut job = Rc::new(Job {
            id: Some(1),
            user: Some(User { id: Some(1), roles: vec![email.clone()], email, ..User::default() }),
            params: known
                .and_then(|it| it.form.as_ref())
                .map_or(Data::Null, |form| fill::loosely(form, &Data::Null, &inputs)),
            tool,
            inputs,
            ..Job::default()
        });
        if matches!(self.rules.decide(&job, &self.options).verdict, Verdict::NeedsHost(_)) {
            let answers = self.rules.idle_answers(&job, &self.options);
            Rc::make_mut(&mut job).add_answers(&answers);
        }
        Some(job)
    }
}

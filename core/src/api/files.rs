//! Files as a front end hands them over, and the one place where templates among them are rendered.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Severity, SourceFile, read_variables};
use allot_lang::template;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::error::Error;

/// A file's text, and the name that messages call it by.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(expecting = "a file as `{ name, text }`, both strings", deny_unknown_fields)]
pub struct TextFile {
    pub name: String,
    pub text: String,
}

impl TextFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    pub fn source(&self) -> SourceFile {
        SourceFile::new(&self.name, &self.text)
    }

    /// Faults in this file.
    pub(super) fn error(&self, diagnostics: Vec<Diagnostic>) -> Error {
        Error::in_files(diagnostics, vec![self.source()])
    }
}

/// Rule files in load order. Unlike loaded rules, they can be sent to another thread.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleFiles {
    /// One whose name ends in `.j2` is a Jinja template.
    #[serde(deserialize_with = "rule_files")]
    pub files: Vec<TextFile>,
    /// The templates' variables, as YAML or JSON. Later files win.
    #[serde(default, deserialize_with = "variable_files")]
    pub variables: Vec<TextFile>,
    /// What the live host would say, for every job: a mapping like a job's `answers`, as JSON.
    #[serde(default, deserialize_with = "json_text")]
    pub answers: Option<String>,
}

impl RuleFiles {
    pub(super) fn answers(&self) -> Result<Rc<[(Str, Data)]>, Error> {
        let Some(text) = &self.answers else { return Ok(Rc::default()) };
        let answers = Data::from_json(text).ok().and_then(|answers| answers.as_map().map(Rc::from));
        answers.ok_or_else(|| Error::new("`answers` must be a mapping from names to values"))
    }

    /// The files with their templates rendered, and what rendering had to say. One that failed to render is empty.
    pub fn render(&self) -> Result<(Vec<SourceFile>, Vec<Diagnostic>), Error> {
        let files: Vec<_> = self.variables.iter().map(TextFile::source).collect();
        let (variables, warnings) = read_variables(&files).map_err(|error| Error::in_files(vec![*error], files))?;
        let (files, diagnostics): (_, Vec<_>) =
            self.files.iter().map(|file| template::prepare(&file.name, &file.text, &variables)).unzip();
        Ok((files, [warnings, diagnostics.concat()].concat()))
    }

    /// As [`RuleFiles::render`], but a template that fails is an error.
    pub fn render_all(&self) -> Result<(Vec<SourceFile>, Vec<Diagnostic>), Error> {
        let (files, diagnostics) = self.render()?;
        if has_error(&diagnostics) { Err(Error::in_files(diagnostics, files)) } else { Ok((files, diagnostics)) }
    }
}

impl<const COUNT: usize> From<[TextFile; COUNT]> for RuleFiles {
    fn from(files: [TextFile; COUNT]) -> Self {
        Self { files: files.into(), ..Self::default() }
    }
}

pub(super) fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

pub(super) fn rule_files<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<TextFile>, D::Error> {
    let explain = |error| format!("expected the rule files as an array of `{{ name, text }}`, both strings: {error}");
    Vec::deserialize(input).map_err(|error| de::Error::custom(explain(error)))
}

/// Variables come as a list of files or its JSON, as the text of one file, or as the variables themselves.
pub(super) fn variable_files<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<TextFile>, D::Error> {
    let file = |file: &Data| Some(TextFile::new(file.get("name")?.as_str()?, file.get("text")?.as_str()?));
    let variables = Data::deserialize(input)?;
    let parsed = variables.as_str().and_then(|text| Data::from_json(text).ok());
    let files = parsed.as_ref().unwrap_or(&variables).as_list().and_then(|list| list.iter().map(file).collect());
    Ok(files.unwrap_or_else(|| match variables.as_str() {
        Some(text) => vec![TextFile::new("variables", text)],
        None => vec![TextFile::new("<variables>", variables.to_string())],
    }))
}

fn json_text<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<Data>::deserialize(input)?.map(|data| data.to_string()))
}

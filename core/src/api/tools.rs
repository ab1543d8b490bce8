//! Requests about a site's real tools, and those tools as other requests take them.

use allot_authoring::query::{self, Refusal, Table};
use allot_authoring::tools::{Catalogue, Reader, Summary};
use allot_base::prelude::*;
use allot_clusters::nextflow::Pipeline;
use serde::Deserialize;

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::TextFile;

/// Tool XML with the files that it imports, saved answers of `/api/tools`, and Ephemeris lock files. Each is named by
/// its path, since an import is relative to its tool. A front end with a disk uses a [`Reader`] itself.
#[derive(Clone, Deserialize)]
#[serde(from = "Vec<TextFile>")]
pub enum ToolsInput {
    Files(Vec<TextFile>),
    Read(Rc<Catalogue>),
}

impl Default for ToolsInput {
    fn default() -> Self {
        Self::Files(Vec::new())
    }
}

impl From<Vec<TextFile>> for ToolsInput {
    fn from(files: Vec<TextFile>) -> Self {
        Self::Files(files)
    }
}

impl From<Catalogue> for ToolsInput {
    fn from(catalogue: Catalogue) -> Self {
        Self::Read(catalogue.into())
    }
}

impl ToolsInput {
    pub(super) fn read(self) -> Result<Rc<Catalogue>, Error> {
        let files = match self {
            Self::Read(catalogue) => return Ok(catalogue),
            Self::Files(files) => files,
        };
        let texts: OrderedMap<String, &String> =
            files.iter().map(|it| (Pipeline::tidy_path(&it.name), &it.text)).collect();
        let mut import = |path: &str| match texts.get(&Pipeline::tidy_path(path)) {
            Some(text) => Ok(String::clone(text)),
            None => Err(format!("`{path}` is not among the files")),
        };
        let mut reader = Reader::default();
        for file in &files {
            reader.add_named(&file.name, &file.text, &mut import).map_err(|fault| Error::from(*fault))?;
        }
        Ok(reader.finish().into())
    }
}

/// The id, version and parameters of each tool in these files.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tools {
    pub tools: ToolsInput,
}

impl Call for Tools {
    type Reply = Vec<Summary>;

    fn answer(self, _: &Engine) -> Result<Vec<Summary>, Error> {
        Ok(self.tools.read()?.summaries())
    }
}

/// What each tool gets from the loaded rules, with a row for each condition that changes it.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    /// Without these, each entry's key stands for a tool.
    pub tools: ToolsInput,
    /// Keeps the rows for which this expression, in the rules' language, is true.
    #[serde(rename = "where")]
    pub filter: Option<String>,
    /// The ids of destinations to drain.
    pub without: Vec<String>,
    /// Whose jobs they are. By default, those of a signed-in user who has no entry.
    pub user: Option<String>,
    pub roles: Vec<String>,
    /// What the live host would say, each as `NAME=JSON`.
    pub answers: Vec<String>,
    pub seed: Option<u64>,
}

impl Call for Query {
    type Reply = Table;

    fn answer(self, engine: &Engine) -> Result<Table, Error> {
        let Self { tools, filter, without, user, roles, answers, seed } = self;
        let wanted = query::Question { filter, without, user, roles, answers };
        query::query(engine.rules()?, &*tools.read()?, &wanted, &engine.options(seed))
            .map_err(|Refusal { message, help }| Error { help, ..Error::new(message) })
    }
}

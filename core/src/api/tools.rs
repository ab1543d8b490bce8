//! Requests about a site's real tools, and those tools as other requests take them.

use allot_authoring::query::{self, Refusal, Table};
use allot_authoring::tools::{Catalogue, Reader, ShownForm, Summary, ToolName};
use allot_base::prelude::*;
use allot_clusters::nextflow::Pipeline;
use serde::Deserialize;

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::TextFile;
use super::job::JobInput;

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
    /// With no files, the engine's own.
    pub fn read(self, engine: &Engine) -> Result<Rc<Catalogue>, Error> {
        let files = match self {
            Self::Read(catalogue) => return Ok(catalogue),
            Self::Files(files) if files.is_empty() => return Ok(engine.tools().clone()),
            Self::Files(files) => files,
        };
        let texts: OrderedMap<String, &String> =
            files.iter().map(|it| (Pipeline::tidy_path(&it.name), &it.text)).collect();
        let (mut reader, mut imported, mut without_tools) = (Reader::default(), Vec::new(), Vec::new());
        let mut import = |path: &str| {
            imported.push(Pipeline::tidy_path(path));
            texts
                .get(&Pipeline::tidy_path(path))
                .map(|text| String::clone(text))
                .ok_or_else(|| format!("`{path}` is not among the files"))
        };
        for file in &files {
            let has_tools = reader.add(&file.name, &file.text, &mut import).map_err(|fault| Error::from(*fault))?;
            without_tools.extend((!has_tools).then_some(file));
        }
        // A file of macros may have any root.
        for file in without_tools.into_iter().filter(|file| !imported.contains(&Pipeline::tidy_path(&file.name))) {
            reader
                .add_named(&file.name, &file.text, &mut |_| Err(String::new()))
                .map_err(|fault| Error::from(*fault))?;
        }
        Ok(reader.finish().into())
    }
}

/// The newest version of each of the engine's tools, under the id that the rules know it by.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolNames {}

impl Call for ToolNames {
    type Reply = Vec<ToolName>;

    fn answer(self, engine: &Engine) -> Result<Vec<ToolName>, Error> {
        Ok(engine.named_tools()?.names())
    }
}

/// The form of the job's tool as it stands for this job, if the engine has that tool's XML.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolForm {
    pub job: JobInput,
}

impl Call for ToolForm {
    type Reply = Option<ShownForm>;

    fn answer(self, engine: &Engine) -> Result<Option<ShownForm>, Error> {
        Ok(engine.tools().form_of(&*self.job.read()?))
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

    fn answer(self, engine: &Engine) -> Result<Vec<Summary>, Error> {
        Ok(self.tools.read(engine)?.summaries())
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
        query::query(engine.rules()?, &*tools.read(engine)?, &wanted, &engine.options(seed))
            .map_err(|Refusal { message, help }| Error { help, ..Error::new(message) })
    }
}

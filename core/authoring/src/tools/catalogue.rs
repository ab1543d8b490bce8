//! What is known of a site's tools, indexed by name.

use core::cmp::Ordering;

use allot_base::prelude::*;
use allot_lang::script::version;
use allot_model::job::Tool;
use serde::Serialize;

use super::form::{self, Input};

/// One version of one tool.
#[derive(Clone, Debug, Default)]
pub struct KnownTool {
    /// The id in its XML, which is the name part of a Tool Shed id.
    pub(crate) name: Str,
    /// What Galaxy's menu calls it. Only XML gives one.
    pub(crate) label: Option<Str>,
    /// `HOST/repos/OWNER/REPOSITORY`, if it is known to come from one.
    pub(crate) repository: Option<Str>,
    pub(crate) version: Option<Str>,
    pub(crate) tool_type: Option<Str>,
    pub(crate) requirements: Vec<(Str, f64)>,
    /// Only XML gives one.
    pub(crate) form: Option<Rc<[Input]>>,
    /// Whether a server listed it, so that its id is certain.
    pub(crate) is_listed: bool,
    /// Whether that server also said which other versions it has.
    pub(crate) lists_versions: bool,
    /// Whether its repository was worked out from keys or lock files.
    pub(crate) is_inferred: bool,
}

impl KnownTool {
    pub fn id(&self) -> Str {
        match &self.repository {
            Some(repository) => format!("{repository}/{}/{}", self.name, self.version()).into(),
            None => self.name.clone(),
        }
    }

    /// Galaxy gives a tool that declares none this one.
    pub fn version(&self) -> &str {
        self.version.as_deref().unwrap_or("1.0.0")
    }

    /// "fold 2.0".
    pub(crate) fn title(&self) -> String {
        format!("{} {}", self.name, self.version())
    }

    /// Whether its whole id is known from a listing, or from where Galaxy installed it.
    pub(crate) fn is_certain(&self) -> bool {
        self.is_listed || (self.repository.is_some() && !self.is_inferred)
    }

    pub(crate) fn is_version_of(&self, other: &Self) -> bool {
        self.name == other.name && self.repository == other.repository
    }

    /// As a job has it.
    pub fn to_tool(&self) -> Tool {
        const WITHOUT_GALAXY: [&str; 6] =
            ["default", "manage_data", "interactive", "data_source", "data_source_async", "user_defined"];
        Tool {
            id: self.id(),
            version: self.version.clone().filter(|_| self.repository.is_none()),
            tool_type: self.tool_type.clone(),
            uuid: None,
            requirements: self.requirements.clone(),
            requires_galaxy_python_environment: self
                .tool_type
                .as_deref()
                .is_some_and(|it| !WITHOUT_GALAXY.contains(&it)),
        }
    }

    fn order(&self, other: &Self) -> Ordering {
        let by_id = (&self.name, &self.repository).cmp(&(&other.name, &other.repository));
        by_id.then_with(|| version::compare(self.version(), other.version())).then(self.version.cmp(&other.version))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    /// In order of name, repository and version.
    tools: Vec<KnownTool>,
    /// Those of lock files, and of the tools.
    repositories: OrderedMap<Str, ()>,
}

/// A tool as `allot tools` shows it. A repository whose tools are not known has its own id, and no version.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ToolSummary"))]
pub struct Summary {
    pub id: Str,
    pub version: Option<Str>,
    #[serde(rename = "type")]
    pub tool_type: Option<Str>,
    /// False when `params` is empty only because the tool's XML was not given.
    pub has_form: bool,
    pub params: Vec<Parameter>,
}

/// A parameter that stands in several branches of a form is there once, with the options of them all.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "ToolParameter"))]
pub struct Parameter {
    pub path: String,
    #[serde(rename = "type")]
    pub kind: Str,
    pub options: Vec<Str>,
}

impl Catalogue {
    pub(super) fn new(found: Vec<KnownTool>, repositories: Vec<Str>) -> Self {
        // A listing repeats each version under every other.
        let (mut listed, mut declared) = (OrderedMap::default(), Vec::new());
        for tool in found {
            if tool.form.is_some() {
                declared.push(tool);
            } else {
                listed.insert((tool.name.clone(), tool.repository.clone(), tool.version.clone()), tool);
            }
        }
        let mut catalogue = Self { tools: listed.into_values().collect(), repositories: OrderedMap::default() };
        catalogue.tools.sort_by(KnownTool::order);
        declared.retain(|tool| !catalogue.lend_form(tool));
        catalogue.tools.extend(declared);
        catalogue.tools.sort_by(KnownTool::order);
        let own = catalogue.tools.iter().filter_map(|tool| tool.repository.clone());
        catalogue.repositories = own.chain(repositories).map(|repository| (repository, ())).collect();
        catalogue
    }

    /// Gives what the XML says to the listed tools of the same name and version, and says whether there is one.
    fn lend_form(&mut self, declared: &KnownTool) -> bool {
        let (range, mut is_lent) = (self.range_of(&declared.name), false);
        for tool in &mut self.tools[range] {
            let is_same = declared.repository.is_none() || declared.repository == tool.repository;
            if is_same && tool.version() == declared.version() && tool.form.is_none() {
                (tool.form, tool.requirements) = (declared.form.clone(), declared.requirements.clone());
                tool.label = declared.label.clone();
                tool.tool_type = declared.tool_type.clone().or(tool.tool_type.take());
                is_lent = true;
            }
        }
        is_lent
    }

    fn range_of(&self, name: &str) -> core::ops::Range<usize> {
        self.tools.partition_point(|it| it.name.as_str() < name)
            ..self.tools.partition_point(|it| it.name.as_str() <= name)
    }

    pub fn is_empty(&self) -> bool {
        self.tools.is_empty() && self.repositories.is_empty()
    }

    pub fn tools(&self) -> &[KnownTool] {
        &self.tools
    }

    /// Every version of every tool with this short id, the newest of each repository last.
    pub fn named(&self, name: &str) -> &[KnownTool] {
        &self.tools[self.range_of(name)]
    }

    /// The versions of one tool, oldest first.
    pub(crate) fn versions(&self, repository: Option<&str>, name: &str) -> &[KnownTool] {
        let named = self.named(name);
        let before = |tool: &KnownTool| tool.repository.as_deref() < repository;
        &named[named.partition_point(before)..named.partition_point(|it| it.repository.as_deref() <= repository)]
    }

    pub(crate) fn repositories(&self) -> impl Iterator<Item = &str> {
        self.repositories.keys().map(Str::as_str)
    }

    pub(crate) fn has_repository(&self, repository: &str) -> bool {
        self.repositories.contains_key(repository)
    }

    /// The same repositories, with other tools.
    pub(super) fn with_tools(&self, mut tools: Vec<KnownTool>) -> Self {
        // Only repositories have changed, so each tool's versions are still in order, unless two runs have met.
        for namesakes in tools.chunk_by_mut(|one, other| one.name == other.name) {
            if namesakes.iter().any(|tool| tool.is_inferred) {
                namesakes.sort_by(KnownTool::order);
            }
        }
        Self { tools, repositories: self.repositories.clone() }
    }

    pub fn summaries(&self) -> Vec<Summary> {
        let of_tool = |tool: &KnownTool| Summary {
            id: tool.id(),
            version: tool.version.clone(),
            tool_type: Some(tool.tool_type.clone().unwrap_or("default".into())),
            has_form: tool.form.is_some(),
            params: parameters(tool.form.as_deref().unwrap_or_default()),
        };
        let filled: OrderedMap<&Str, ()> =
            self.tools.iter().filter_map(|it| Some((it.repository.as_ref()?, ()))).collect();
        let bare = self.repositories.keys().filter(|repository| !filled.contains_key(repository));
        let of_repository =
            |id: &Str| Summary { id: id.clone(), version: None, tool_type: None, has_form: false, params: Vec::new() };
        self.tools.iter().map(of_tool).chain(bare.map(of_repository)).collect()
    }
}

fn parameters(form: &[Input]) -> Vec<Parameter> {
    let mut merged = OrderedMap::<(String, Str), OrderedMap<Str, ()>>::default();
    for (path, field) in form::fields(form) {
        merged.entry((path, field.kind.clone())).or_default().extend(field.options.iter().map(|it| (it.clone(), ())));
    }
    let parameter = |((path, kind), options): (_, OrderedMap<_, _>)| Parameter {
        path,
        kind,
        options: options.into_keys().collect(),
    };
    merged.into_iter().map(parameter).collect()
}

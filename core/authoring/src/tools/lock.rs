//! Ephemeris's lists of what to install. They name repositories and their revisions, but no tool or version.

use allot_base::prelude::*;
use allot_base::source::yaml::{self, Node};
use allot_base::source::{Problem, SourceFile, Sources};

use super::xml::Read;

const MAIN_SHED: &str = "toolshed.g2.bx.psu.edu";

/// Each as `HOST/repos/OWNER/REPOSITORY`. `None` if the file is YAML of another kind.
pub(super) fn repositories(file: &str, text: &str) -> Read<Option<Vec<Str>>> {
    let sources = Sources(vec![SourceFile::new(file, text)]);
    let locate = |problem: Problem| Box::new(problem.locate(&sources));
    let root = yaml::parse(&sources.0[0], 0).map_err(locate)?;
    let Some(items) = root.as_ref().and_then(|root| root.get("tools")?.as_list()) else { return Ok(None) };
    let repository = |item: &Node| {
        let part = |key| item.get(key).filter(|it| it.scalar().is_some() && !it.is_null()).map(Node::key_text);
        let Some((owner, name)) = part("owner").zip(part("name")) else {
            let problem = Problem::error("invalid-tool", item.span, "this repository lacks its `name` or `owner`");
            return Err(locate(problem.help("Ephemeris needs both")));
        };
        let shed = part("tool_shed_url").unwrap_or(MAIN_SHED.into());
        let host = shed.rsplit("://").next().unwrap_or_default().trim_end_matches('/');
        Ok(format!("{host}/repos/{owner}/{name}").into())
    };
    items.iter().map(repository).collect::<Read<_>>().map(Some)
}

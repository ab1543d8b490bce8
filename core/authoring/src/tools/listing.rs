//! A saved answer of Galaxy's `/api/tools`: a list of tools, or of the panel's sections with their tools inside.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, SourceFile};

use super::catalogue::KnownTool;
use super::id;
use super::xml::{Read, fault};

pub(super) fn tools(file: &str, text: &str) -> Read<Vec<KnownTool>> {
    let document = Data::from_json(text).map_err(|error| {
        Box::new(Diagnostic { code: "invalid-tool".into(), ..error.locate(&SourceFile::new(file, text)) })
    })?;
    let mut found = Vec::new();
    gather(&document, &mut found);
    if found.is_empty() {
        return Err(fault(file, 1, "this JSON lists no tools", "save the answer of `/api/tools?in_panel=false`"));
    }
    Ok(found)
}

fn gather(item: &Data, found: &mut Vec<KnownTool>) {
    if let Some(items) = item.get("elems").unwrap_or(item).as_list() {
        return items.iter().for_each(|item| gather(item, found));
    }
    let text = |key| item.get(key).and_then(Data::as_str).filter(|text| !text.is_empty());
    // The panel also has labels, empty sections and workflows.
    let class = text("model_class").unwrap_or("Tool");
    let Some(id) =
        text("id").filter(|_| !["ToolSection", "ToolSectionLabel", "Workflow", "StoredWorkflow"].contains(&class))
    else {
        return;
    };
    let (repository, name, version) = id::split(id);
    let versions = item.get("versions").and_then(Data::as_list);
    let tool = KnownTool {
        name: name.into(),
        repository: repository.map(Str::from),
        version: version.or(text("version")).map(Str::from),
        tool_type: text("tool_type").map(Str::from).or_else(|| id::type_of_class(class)),
        is_listed: true,
        lists_versions: versions.is_some(),
        ..KnownTool::default()
    };
    let others = versions.unwrap_or_default().iter().filter_map(Data::as_str);
    found.extend(others.map(|version| KnownTool { version: Some(version.into()), ..tool.clone() }));
    found.push(tool);
}

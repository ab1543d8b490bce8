//! The parts of a Tool Shed id, `HOST/repos/OWNER/REPOSITORY/NAME/VERSION`, and Galaxy's names for kinds of tool.

use allot_base::prelude::*;

/// The repository, which is all before the name; the name; and the version. Any other id is only a name.
pub(crate) fn split(id: &str) -> (Option<&str>, &str, Option<&str>) {
    let Some((_, path)) = id.split_once("/repos/") else { return (None, id, None) };
    let Some(rest) = path.splitn(3, '/').nth(2) else { return (None, id, None) };
    let (name, version) = rest.split_once('/').map_or((rest, None), |(name, version)| (name, Some(version)));
    (Some(&id[..id.len() - rest.len() - 1]), name, version.filter(|version| !version.is_empty()))
}

/// Galaxy installs a repository in `HOST/repos/OWNER/REPOSITORY/REVISION`.
pub(super) fn repository_in_path(path: &str) -> Option<Str> {
    let is_revision = |part: &str| part.len() == 12 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let parts: Vec<&str> = path.split(['/', '\\']).collect();
    parts.windows(5).find(|it| it[1] == "repos" && is_revision(it[4])).map(|it| it[..4].join("/").into())
}

/// The `tool_type` of one of Galaxy's classes, which is how a listing and `<type class=...>` give it.
pub(super) fn type_of_class(class: &str) -> Option<Str> {
    const TYPES: &str = "\
        InteractiveTool=interactive DataManagerTool=manage_data DataSourceTool=data_source ExpressionTool=expression \
        AsyncDataSourceTool=data_source_async DataDestinationTool=data_destination UserDefinedTool=user_defined \
        OutputParameterJSONTool=output_parameter_json SetMetadataTool=set_metadata ExportHistoryTool=export_history \
        ImportHistoryTool=import_history";
    TYPES.split(' ').find_map(|pair| pair.strip_prefix(class)?.strip_prefix('=')).map(Str::from)
}

//! The key, and if need be the condition, by which advice reaches a tool's next job under the name that it will have.

use allot_base::prelude::*;
use allot_lang::script::Language;

use crate::history::{Naming, ToolHistory};

/// A key for `tools:` that matches the tool's name, and each form of it that its jobs had.
pub(super) fn pattern(tool: &ToolHistory) -> String {
    let name = escape(&tool.name);
    let form = |naming: &Naming| match naming {
        Naming::Qualified if tool.callers.iter().all(|caller| *caller == tool.name) => None,
        Naming::Qualified => Some(format!("|.*:{name}$")),
        Naming::Tagged => Some(format!(r"|{name}_\(")),
        Naming::Toil => Some(format!(r"|toil_job_\d+_{name}$")),
        Naming::Snakejob => Some(format!(r"|snakejob\.{name}\.\d+\.sh$")),
        Naming::Commented => Some("|.*[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}".to_owned()),
    };
    let others: String = tool.namings.iter().filter_map(form).collect();
    format!("{name}${others}")
}

/// The comment of its jobs, if only that tells them from other tools'.
pub(super) fn comment(tool: &ToolHistory) -> Option<Str> {
    tool.namings.contains(&Naming::Commented).then(|| format!("rule_{}", tool.name).into())
}

/// Rule code that holds for the jobs of one Snakemake rule. Of the names that its key matches, only a UUID has a `-`.
pub(super) fn condition(comment: &str, also: Option<&str>, language: Language) -> String {
    let (by_name, or, by_comment, and) = match language {
        Language::Rhai => (r#"!tool.id.contains("-")"#, "||", r#"(job.get_param_values(app).comment ?? "")"#, "&&"),
        _ => (r#""-" not in tool.id"#, "or", r#"job.get_param_values(app).get("comment", "")"#, "and"),
    };
    let is_own = format!(r#"{by_name} {or} {by_comment}.split("_wildcards_")[0] == "{comment}""#);
    also.map_or(is_own.clone(), |also| format!("{also} {and} ({is_own})"))
}

pub(super) fn escape(text: &str) -> String {
    text.chars().flat_map(|next| r"\.+*?()[]{}|^$".contains(next).then_some('\\').into_iter().chain([next])).collect()
}

//! Calls that do not fit the helper or TPV class that they call.

use allot_base::prelude::*;
use allot_engine::galaxy::helpers::{SIGNATURES, Signature};
use allot_lang::script::python::ast::Expr;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::tree::{self, Call};

pub const CHECK: Check = Check {
    code: "wrong-arguments",
    tpv_code: Some("T103"),
    about: "The call does not fit the parameters of the helper, or of TPV's `Tag` and `SchedulingTags`, so the job \
        fails.",
    bad: r#"
tools:
  fold:
    rules:
      - if: helpers.tool_version_gte("2.0")
        mem: 64"#,
    good: r#"
tools:
  fold:
    rules:
      - if: helpers.tool_version_gte(tool, "2.0")
        mem: 64"#,
    run,
    ..Check::ON_LOAD
};

const TAG: Signature = Signature { name: "Tag", required: &["value", "tag_type"], optional: &[] };
const TAG_SET: Signature =
    Signature { name: "SchedulingTags", required: &[], optional: &["require", "prefer", "accept", "reject"] };
/// Each with the object that it is a method of.
const METHODS: [(&str, Signature); 5] = [
    ("entity.tpv_tags", Signature { name: "add_tag_override", required: &["tag_type", "tag_value"], optional: &[] }),
    ("entity.tpv_tags", Signature { name: "filter", required: &[], optional: &["tag_type", "tag_value"] }),
    ("entity.tpv_tags", Signature { name: "combine", required: &["other"], optional: &[] }),
    ("job", Signature { name: "get_param_values", required: &["app"], optional: &["ignore_errors"] }),
    ("user", Signature { name: "all_roles", required: &[], optional: &[] }),
];

fn run(analysis: &Analysis, report: &mut Report) {
    for block in &analysis.blocks {
        let uses_tpv = block.code.text.contains("tpv.core.entities") || !block.is_python();
        for (call, whole) in block.expressions().into_iter().filter_map(|found| Some((Call::of(found)?, found))) {
            let signature = match call.name {
                name if call.is_on("helpers") => SIGNATURES.iter().find(|helper| helper.name == name),
                "Tag" if uses_tpv => Some(&TAG),
                "SchedulingTags" if uses_tpv && block.is_python() => Some(&TAG_SET),
                name => {
                    METHODS.iter().find(|(owner, method)| method.name == name && call.is_on(owner)).map(|(_, it)| it)
                }
            };
            let Some((signature, fault)) = signature.and_then(|it| Some((it, misfit(&call, it)?))) else { continue };
            let optional = signature.optional.iter().map(|name| format!("{name}=..."));
            let parameters: Vec<String> =
                signature.required.iter().map(|name| String::from(*name)).chain(optional).collect();
            let help = format!("write `{}({})`", call.name, parameters.join(", "));
            report.error(analysis.span(block, &whole.range), format!("`{}` {fault}", call.name), help);
        }
    }
}

fn misfit(call: &Call, signature: &Signature) -> Option<String> {
    let keywords: Vec<&str> = call.keywords.iter().map(|it| Some(&*it.name.as_ref()?.text)).collect::<Option<_>>()?;
    let parameters: Vec<&str> = signature.required.iter().chain(signature.optional).copied().collect();
    let given = Some(call.arguments.len()).filter(|_| !call.arguments.iter().any(Expr::is_starred))?;
    let most = if signature.name == TAG_SET.name { 0 } else { parameters.len() };
    if given > most {
        return Some(format!("takes at most {most} arguments by position, but is given {given}"));
    }
    if let Some(name) = keywords.iter().find(|name| !parameters[given..].contains(name)) {
        return Some(format!(
            "{} `{name}`",
            if parameters.contains(name) { "is given twice the argument" } else { "has no argument" }
        ));
    }
    if let Some(name) = signature.required.iter().skip(given).find(|name| !keywords.contains(name)) {
        return Some(format!("is missing the argument `{name}`"));
    }
    parameters.iter().enumerate().find_map(|(position, name)| wrong_value(name, call.argument(position, name)?))
}

fn wrong_value(parameter: &str, value: &Expr) -> Option<String> {
    let is_other_object = value
        .as_name()
        .is_some_and(|name| name != parameter && ["job", "tool", "user", "app", "entity"].contains(&name));
    let wanted = match parameter {
        "version" if value.as_number().is_some() => "a version in quotes",
        "match_tag_values" | "exclude_tag_values" | "require" | "prefer" | "accept" | "reject"
            if value.as_str().is_some() =>
        {
            "a list"
        }
        "job" | "tool" | "entity"
            if is_other_object
                || value.as_constant().is_some()
                || tree::is_path(value, "tool.id")
                || tree::is_path(value, "tool.version") =>
        {
            return Some(format!("takes `{parameter}` itself in that position"));
        }
        _ => return None,
    };
    Some(format!("takes {wanted} for `{parameter}`"))
}

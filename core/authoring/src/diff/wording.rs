//! Jobs, tools and pairs of values in a few words.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity::{format_amount, format_bytes, format_moment};
use allot_lang::script::host::idle;
use allot_model::job::{Job, Request, Tool};

use super::difference::Difference;
use crate::probe::{FIXED_TIME, UNLISTED_TOOL};

const LONGEST_TEXT: usize = 2000;
/// Of a long value, so much is shown before the place where it parts from the other.
const LEAD: usize = 24;

/// The job in a few words.
pub(super) fn describe(job: &Job) -> String {
    let mut parts = Vec::from_iter(Some(job.any_id()).filter(|id| *id != Data::Null).map(|id| format!("job {id}")));
    parts.push(job.tool.id.to_string());
    parts.extend(circumstances(job));
    cut(&parts.join(", "), 300)
}

/// All about the job but its tool's id, a few words for each thing.
pub(crate) fn circumstances(job: &Job) -> Vec<String> {
    let mut parts = Vec::new();
    parts.extend(
        job.tool.version.iter().filter(|it| !job.tool.id.ends_with(it.as_str())).map(|it| format!("version {it}")),
    );
    parts.push(job.user.as_ref().map_or("anonymous".into(), |user| user.email.to_string()));
    if !job.inputs.is_empty() {
        parts.push(format!("input {}", format_bytes(job.inputs.iter().map(|input| input.size as f64).sum())));
    }
    if let Some(user) = &job.user {
        parts.extend(user.roles.iter().filter(|role| **role != user.email).map(|role| format!("role {role}")));
        leaves("", &user.preferences, &mut parts);
    }
    parts.extend(job.tool.tool_type.iter().map(|kind| format!("type {kind}")));
    parts.extend(job.history_tags.iter().map(|tag| format!("history tag {tag}")));
    parts.extend(job.tool.requires_galaxy_python_environment.then(|| "needs Galaxy's Python".into()));
    let Request { cores, mem, gpus, walltime, accelerator, .. } = &job.request;
    let asked = [("cores", cores), ("mem", mem), ("gpus", gpus), ("walltime", walltime), ("accelerator", accelerator)];
    parts.extend(asked.iter().filter(|(_, it)| **it != Data::Null).map(|(key, it)| format!("asks for {key} {it}")));
    parts.extend(job.active.iter().map(|held| format!("holds {} cores in {}", held.cores, held.pool)));
    parts.extend(job.now.filter(|now| *now != FIXED_TIME).map(|now| format!("at {}", format_moment(now))));
    parts.extend(idle::rows(job).filter(|rows| !rows.is_empty()).map(|_| "on a busy server".into()));
    leaves("", &job.params, &mut parts);
    leaves("", &Data::map(job.answers.iter().filter(|(name, _)| name != idle::KEY).cloned()), &mut parts);
    parts
}

fn leaves(path: &str, data: &Data, parts: &mut Vec<String>) {
    const ENOUGH: usize = 12;
    for (key, value) in data.as_map().unwrap_or_default() {
        match value {
            _ if parts.len() >= ENOUGH => return,
            Data::Map(_) => leaves(&format!("{path}{key}."), value, parts),
            Data::Str(text) => parts.push(format!("{path}{key}={text}")),
            _ => parts.push(format!("{path}{key}={value}")),
        }
    }
}

/// On one line, with nothing that a terminal would act on.
pub(crate) fn cut(text: &str, most: usize) -> String {
    let mut out: String = text.trim().chars().take(most).map(|it| if it.is_control() { ' ' } else { it }).collect();
    out.extend(text.trim().chars().nth(most).map(|_| "..."));
    out
}

/// A Tool Shed id by the tool's own name.
pub(super) fn tool_name(tool: &Tool) -> String {
    let parts: Vec<&str> = tool.id.split('/').collect();
    let name = if parts.get(1) == Some(&"repos") {
        parts.iter().take(5).rfind(|it| **it != "any" && !it.chars().all(|c| c.is_ascii_digit() || c == '.'))
    } else {
        None
    };
    cut(if tool.uuid.is_some() { "a user-defined tool" } else { name.unwrap_or(&tool.id.as_str()) }, 100)
}

pub(super) fn is_unlisted(name: &str) -> bool {
    name == UNLISTED_TOOL
}

pub(super) fn shortened(mut text: String) -> String {
    if text.len() > LONGEST_TEXT {
        text.replace_range(text.floor_char_boundary(LONGEST_TEXT).., "...");
        text.shrink_to_fit();
    }
    text
}

/// Both texts from a little before where they part, if either is longer than `longest`.
fn from_parting(texts: [&str; 2], longest: usize) -> [String; 2] {
    let shared = texts[0].bytes().zip(texts[1].bytes()).take_while(|(one, other)| one == other).count();
    let is_long = texts.iter().any(|text| text.len() > longest);
    let start = if is_long { texts[0].floor_char_boundary(shared.saturating_sub(LEAD)) } else { 0 };
    texts.map(|text| [if start > 0 { "..." } else { "" }, &text[start..]].concat())
}

/// Two values, short enough to keep and still apart. `exact` gives them in a form that shows their types.
pub(super) fn parted(plain: [Option<String>; 2], exact: impl FnOnce() -> [Option<String>; 2]) -> [Option<String>; 2] {
    let exact = Some(exact).filter(|_| plain[0] == plain[1]).map(|exact| exact()).filter(|[old, new]| old != new);
    match exact.unwrap_or(plain) {
        [Some(old), Some(new)] => from_parting([&old, &new], LONGEST_TEXT).map(|text| Some(shortened(text))),
        one => one.map(|text| text.map(shortened)),
    }
}

/// "old -> new", on one line, with two sides that read differently.
pub(super) fn arrow(old: Option<&str>, new: Option<&str>) -> String {
    const LONGEST: usize = 80;
    let (Some(old), Some(new)) = (old, new) else {
        let [old, new] = [old, new].map(|side| {
            match side.map(|text| cut(&text.split_whitespace().collect::<Vec<_>>().join(" "), 3 * LONGEST)) {
                None => "unset".into(),
                Some(text) if text.is_empty() || text == "unset" => format!("{text:?}"),
                Some(text) => text,
            }
        });
        return format!("{old} -> {new}");
    };
    let rounded = [old, new].map(|text| {
        text.parse()
            .ok()
            .filter(|_| text.len() > 12 && text.matches('.').count() == 1)
            .map_or(text.into(), format_amount)
    });
    let spaced = [old, new].map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    // Markdown shows a backtick as a quote.
    let quoted = [old, new].map(|text| format!("{text:?}").replace('`', "\\x60"));
    let forms = [Some(rounded).filter(|it| it.iter().all(|text| !text.contains('\n'))), Some(spaced), Some(quoted)];
    let mut forms =
        forms.iter().flatten().map(|[old, new]| from_parting([old, new], LONGEST).map(|text| cut(&text, LONGEST)));
    let is_apart =
        |[old, new]: &[String; 2]| old.replace('`', "'") != new.replace('`', "'") && !old.is_empty() && !new.is_empty();
    forms.find(is_apart).map_or_else(|| cut(new, LONGEST), |[old, new]| format!("{old} -> {new}"))
}

pub(super) fn brief(difference: &Difference) -> String {
    format!("{}: {}", cut(&difference.key, 90), arrow(difference.old.as_deref(), difference.new.as_deref()))
}

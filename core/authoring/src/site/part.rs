//! Rules that stand inside another YAML file, such as a job configuration or Helm values.

use allot_base::prelude::*;
use allot_base::source::yaml::{self, Node};
use allot_base::source::{Problem, SourceFile, Span, did_you_mean};

/// The text of the rules that the keys `at` lead to.
pub fn part(file: &SourceFile, at: &[Str]) -> Result<String, Problem> {
    let refuse = |span, message| Problem::error("invalid-site", span, message);
    let help = "correct `at` in the site file";
    let document = document(file)?.ok_or_else(|| refuse(Span::default(), "the file is empty".into()).help(help))?;
    let (mut node, mut span) = (&document, Span::default());
    for step in at {
        let entries = node.as_map().unwrap_or_default();
        let by_key = entries.iter().find(|(key, _)| key.key_text() == *step).map(|(key, value)| (value, key.span));
        let by_position = || node.as_list()?.get(step.parse::<usize>().ok()?).map(|item| (item, item.span));
        (node, span) = by_key.or_else(by_position).ok_or_else(|| {
            let nearest = did_you_mean(step, entries.iter().filter_map(|(key, _)| key.as_str()));
            refuse(span, format!("the site file looks for rules under `{step}`, which is not here"))
                .help(help)
                .maybe_help(nearest)
        })?;
    }
    if node.as_map().is_none() && node.as_str().is_none() {
        return Err(refuse(span, format!("expected rules, but this is {}", node.kind())).help(help));
    }
    Ok(cut_out(file, node))
}

/// The file may be Ansible's, with its tags and repeated keys.
pub(super) fn document(file: &SourceFile) -> Result<Option<Node>, Problem> {
    yaml::parse(file, 0).or_else(|problem| Ok(yaml::parse_as_ansible(file).map_err(|_| problem)?.0))
}

/// Rules as a file of their own, at their own lines and columns unless they lean on an anchor outside them. They may
/// be written as a mapping or as text.
pub(super) fn cut_out(file: &SourceFile, node: &Node) -> String {
    let before = file.text().get(..node.span.start as usize).unwrap_or_default();
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
    let own = file.text().get(node.span.bytes()).unwrap_or_default();
    let in_place = "\n".repeat(before.matches('\n').count()) + " ".repeat(column).as_str() + own;
    let meaning = |text: &str| yaml::parse(&SourceFile::new("", text), 0).ok().flatten().map(|node| node.to_data());
    let (data, apart) = match node.as_str() {
        Some(text) => (meaning(text), text.to_owned()),
        None => (Some(node.to_data()), node.to_data().to_string()),
    };
    if meaning(&in_place) == data { in_place } else { apart }
}

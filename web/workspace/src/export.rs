//! The files as `allot test` needs them, so that it gives the result that the playground shows.

use allot_core::data::Data;
use allot_core::source::yaml::{self, Node, Style};

use crate::document::{Document, Kind, parse};
use crate::names;
use crate::workspace::Workspace;

/// Every file, with each suite naming the open rules and variables, which are what it is run against here.
pub fn files(workspace: &Workspace) -> Vec<Document> {
    let exported = |file: &Document| match file.kind {
        Kind::Tests => Document { text: suite_text(workspace, file).into(), ..file.clone() },
        _ => file.clone(),
    };
    workspace.files.iter().map(exported).collect()
}

/// The job, under a name that no file has.
pub fn job(workspace: &Workspace) -> Document {
    Document::new(Kind::default(), &names::unused(&workspace.files, "job.yml", Kind::default()), &workspace.job)
}

/// What runs the exported suites, for a POSIX shell.
pub fn command(workspace: &Workspace) -> String {
    let word = |suite: &Document| {
        let path = if suite.name.starts_with('-') { format!("./{}", suite.name) } else { suite.name.to_string() };
        let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
        if is_plain { format!(" {path}") } else { format!(" '{}'", path.replace('\'', r"'\''")) }
    };
    format!(
        "allot test{}",
        workspace.all(Kind::Tests).filter(|suite| !suite.text.trim().is_empty()).map(word).collect::<String>()
    )
}

/// What each of a suite's tests expects, on one line.
pub fn expectations(suite: &str) -> Vec<String> {
    let expected = |test: &Node| {
        let entries = test.get("expect").and_then(Node::as_map).unwrap_or_default().iter();
        let entries = entries.map(|(key, value)| format!("{}: {}", key.key_text(), yaml::flow(&value.to_data())));
        entries.collect::<Vec<_>>().join(", ")
    };
    let suite = parse(suite);
    suite.as_ref().and_then(|suite| suite.get("tests")?.as_list()).unwrap_or_default().iter().map(expected).collect()
}

fn suite_text(workspace: &Workspace, suite: &Document) -> String {
    let to_top = "../".repeat(suite.name.matches('/').count());
    [("rules", Kind::Rules), ("vars", Kind::Variables)].into_iter().fold(suite.text.to_string(), |text, (key, kind)| {
        let paths = Data::list(workspace.all(kind).map(|file| format!("{to_top}{}", file.name).as_str().into()));
        with_entry(&text, key, &paths).unwrap_or(text)
    })
}

/// The text with one top-level key set, and all else as it was. `None` if there is no need, or it is no suite.
fn with_entry(text: &str, key: &str, list: &Data) -> Option<String> {
    let suite = parse(text)?;
    if suite.get(key).map_or(Data::list([]), Node::to_data) == *list {
        return None;
    }
    let entry = format!("{key}: {}", yaml::flow(list));
    let Some((key, old)) = suite.entry(key) else {
        let at = suite.entry("tests")?.0.span.start as usize;
        let line = text[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line_end = if text[..line].ends_with("\r\n") { "\r\n" } else { "\n" };
        let between = if suite.style == Style::Flow { ", ".into() } else { [line_end, &text[line..at]].concat() };
        return Some([&text[..at], &entry, &between, &text[at..]].concat());
    };
    let last = old.as_list().filter(|_| old.style == Style::Block).and_then(<[Node]>::last).unwrap_or(old);
    let (start, key_end) = (key.span.start as usize, key.span.end as usize);
    // An alias has the place of its anchor, and an empty value has none.
    let end = match last.span.end as usize {
        end if end > key_end && !last.span.bytes().is_empty() => end,
        _ => key_end + text[key_end..].find(['\n', '\r', ',']).unwrap_or(text.len() - key_end),
    };
    Some([&text[..start], &entry, &text[end..]].concat())
}

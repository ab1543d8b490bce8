//! Findings and their fixes, in the protocol's terms.

use std::collections::BTreeMap;
use std::path::PathBuf;

use allot_core::source::{Diagnostic, Severity};
use serde_json::{Value, json};

use super::documents::{Documents, Lines};
use super::project::Project;

/// The diagnostics of each file that has any.
pub fn by_file(project: &mut Project, documents: &Documents) -> BTreeMap<PathBuf, Vec<Value>> {
    let mut files = BTreeMap::<PathBuf, (Lines, Vec<Value>)>::new();
    for finding in project.findings() {
        let Some(path) = project.path(&finding.place.file) else { continue };
        let version = documents.0.get(&path).map(|document| document.version);
        let (lines, found) = files.entry(path).or_insert_with_key(|path| (documents.lines(path), Vec::new()));
        found.push(diagnostic(&finding, lines, version));
    }
    files.into_iter().map(|(path, (_, found))| (path, found)).collect()
}

fn diagnostic(finding: &Diagnostic, lines: &Lines, version: Option<i64>) -> Value {
    let fix = finding.fix.as_ref().filter(|fix| fix.edits.iter().all(|edit| edit.place.file == finding.place.file));
    let fix = fix.map(|fix| {
        let edits = fix.edits.iter().map(|edit| json!({ "range": lines.range(&edit.place), "newText": edit.text }));
        json!({ "title": fix.title, "edits": Vec::from_iter(edits), "isGuess": fix.is_guess, "version": version })
    });
    json!({
        "range": lines.range(&finding.place),
        "severity": match finding.severity { Severity::Error => 1, Severity::Warning => 2, Severity::Hint => 4 },
        "code": finding.code,
        "source": "allot",
        "message": finding.help.iter().fold(finding.message.clone(), |message, help| format!("{message}\n{help}")),
        "data": fix,
    })
}

/// The fixes of the findings on these lines. One that was made for an earlier text would now edit the wrong place.
pub fn actions(found: &[Value], range: &Value, uri: &str, version: i64) -> Value {
    let line = |range: &Value, end: &str| range[end]["line"].as_u64();
    let is_offered = |it: &&Value| {
        it["data"]["version"] == version
            && line(&it["range"], "start") <= line(range, "end")
            && line(range, "start") <= line(&it["range"], "end")
    };
    let action = |it: &Value| {
        json!({
            "title": it["data"]["title"],
            "kind": "quickfix",
            "diagnostics": [it],
            "isPreferred": it["data"]["isGuess"] == false,
            "edit": { "changes": { uri: it["data"]["edits"] } },
        })
    };
    found.iter().filter(is_offered).map(action).collect()
}

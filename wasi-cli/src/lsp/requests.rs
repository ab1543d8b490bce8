//! Each request about one file, put to the core.

use std::collections::HashMap;
use std::path::Path;

use allot_core::api::{
    At, Complete, Error, FindDefinitions, FindReferences, Format, GetHints, GetHover, GetSymbols, TextFile,
};
use allot_core::assist::{Symbol, WordKind};
use allot_core::source::Place;
use serde_json::{Value, json};

use super::documents::{Documents, Lines};
use super::project::Project;

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": [".", " ", "\"", "'", "{", "["] },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "inlayHintProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
    })
}

pub struct Asked<'a> {
    pub project: &'a Project,
    pub documents: &'a Documents,
    pub path: &'a Path,
    pub params: &'a Value,
    pub lines: Lines,
}

pub type Handler = fn(&Asked) -> Result<Value, Error>;

pub fn handler(method: &str) -> Option<Handler> {
    Some(match method.strip_prefix("textDocument/")? {
        "completion" => completion,
        "hover" => hover,
        "definition" => |asked| Ok(asked.locations(asked.project.engine.call(FindDefinitions(asked.at()?))?)),
        "references" => references,
        "documentSymbol" => symbols,
        "inlayHint" => hints,
        "formatting" => formatting,
        _ => return None,
    })
}

impl Asked<'_> {
    fn at(&self) -> Result<At, Error> {
        let position = self.lines.line_and_column(&self.params["position"]);
        let (line, column) = position.ok_or_else(|| Error::new("the request has no position"))?;
        Ok(At { file: self.project.rules_at(self.path, line).cloned().unwrap_or_default(), line, column })
    }

    /// The names that the core has for the rules in this file.
    fn names(&self) -> impl Iterator<Item = String> {
        let names = self.project.rules.files.iter().map(|file| file.name.clone());
        names.filter(|name| self.project.path(name).as_deref() == Some(self.path))
    }

    fn locations(&self, places: Vec<Place>) -> Value {
        let mut files = HashMap::new();
        let location = |place: &Place| {
            let path = self.project.path(&place.file)?;
            let lines = files.entry(path.clone()).or_insert_with(|| self.documents.lines(&path));
            Some(json!({ "uri": self.documents.uri(&path), "range": lines.range(place) }))
        };
        places.iter().filter_map(location).collect()
    }
}

/// The core puts code in backticks. All else is plain text, some of it the user's.
fn markdown(paragraphs: impl IntoIterator<Item = String>) -> Value {
    let escaped = |paragraph: String| {
        let is_balanced = paragraph.matches('`').count().is_multiple_of(2);
        let (mut text, mut is_code) = (String::new(), false);
        for character in paragraph.chars() {
            is_code ^= is_balanced && character == '`';
            if !is_code && ("\\*_[]<>&#!|~".contains(character) || character == '`' && !is_balanced) {
                text.push('\\');
            }
            text.push(if character == '\n' { ' ' } else { character });
        }
        text
    };
    let paragraphs: Vec<String> = paragraphs.into_iter().filter(|it| !it.is_empty()).map(escaped).collect();
    json!({ "kind": "markdown", "value": paragraphs.join("\n\n") })
}

fn completion(asked: &Asked) -> Result<Value, Error> {
    const BY_A_CHARACTER: u64 = 2;
    let found = asked.project.engine.call(Complete(asked.at()?))?;
    if !found.is_helpful && asked.params["context"]["triggerKind"] == BY_A_CHARACTER {
        return Ok(Value::Null);
    }
    let kind = match found.kind {
        WordKind::Key => 10,
        WordKind::Name => 6,
        WordKind::Value => 12,
        WordKind::Tag | WordKind::Option => 20,
        WordKind::Entry | WordKind::Tool => 7,
        WordKind::Parameter => 5,
    };
    let range = asked.lines.range(&found.place);
    let items = found.items.into_iter().enumerate().map(|(rank, item)| {
        json!({
            "label": item.label,
            "kind": kind,
            "documentation": markdown([item.title, item.about]),
            "sortText": format!("{rank:05}"),
            "filterText": item.text,
            "textEdit": { "range": range, "newText": item.text },
        })
    });
    // The list is for what is typed so far, and a long one is cut.
    Ok(json!({ "isIncomplete": true, "items": Vec::from_iter(items) }))
}

fn hover(asked: &Asked) -> Result<Value, Error> {
    Ok(asked.project.engine.call(GetHover(asked.at()?))?.map_or(Value::Null, |hover| {
        let items = hover.items.iter().map(|item| format!("- {item}"));
        let contents = markdown([hover.title, hover.about].into_iter().chain(items));
        json!({ "contents": contents, "range": asked.lines.range(&hover.place) })
    }))
}

fn references(asked: &Asked) -> Result<Value, Error> {
    let mut places = asked.project.engine.call(FindReferences(asked.at()?))?;
    if asked.params["context"]["includeDeclaration"] == false {
        let definitions = asked.project.engine.call(FindDefinitions(asked.at()?))?;
        places.retain(|place| Some(place) != definitions.first());
    }
    Ok(asked.locations(places))
}

fn symbols(asked: &Asked) -> Result<Value, Error> {
    fn written(symbol: &Symbol, depth: usize, lines: &Lines) -> Value {
        const NAMESPACE_CLASS_FUNCTION: [u8; 3] = [3, 5, 12];
        json!({
            // Editors refuse a blank name.
            "name": if symbol.name.trim().is_empty() { "(no name)" } else { &symbol.name },
            "kind": NAMESPACE_CLASS_FUNCTION[depth.min(2)],
            "range": lines.range(&symbol.place),
            "selectionRange": lines.range(&symbol.name_place),
            "children": Vec::from_iter(symbol.children.iter().map(|child| written(child, depth + 1, lines))),
        })
    }
    let found: Result<Vec<_>, _> = asked.names().map(|file| asked.project.engine.call(GetSymbols { file })).collect();
    Ok(found?.iter().flatten().map(|symbol| written(symbol, 0, &asked.lines)).collect())
}

fn hints(asked: &Asked) -> Result<Value, Error> {
    let line = |end: &str| Some(asked.lines.line_and_column(&asked.params["range"][end])?.0);
    let lines = line("start").zip(line("end"));
    let found: Result<Vec<_>, _> =
        asked.names().map(|file| asked.project.engine.call(GetHints { file, lines })).collect();
    let hints = found?.into_iter().flatten().map(|hint| {
        let position = asked.lines.position(hint.place.end_line, u32::MAX);
        json!({ "position": position, "label": hint.text, "tooltip": hint.about, "paddingLeft": true })
    });
    Ok(hints.collect())
}

fn formatting(asked: &Asked) -> Result<Value, Error> {
    let text = asked.documents.text(asked.path).unwrap_or_default();
    let Some(file) = asked.project.rules_at(asked.path, 1).filter(|file| file.text == text) else {
        return Ok(Value::Null);
    };
    let tidy = asked.project.engine.call(Format { file: TextFile::clone(file) })?;
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    let end = json!({ "line": text.matches('\n').count(), "character": last_line.encode_utf16().count() });
    let edit = json!({ "range": { "start": asked.lines.position(1, 1), "end": end }, "newText": tidy });
    Ok(Value::from_iter((tidy != text).then_some(edit)))
}

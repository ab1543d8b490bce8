//! The JSON Schema of rule files.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::terms::{Group, Term, reference};

/// In draft 7, which editors know best. Unlike loading, which warns, it refuses an unknown key.
pub fn schema() -> Data {
    let groups = reference().keys;
    let head = [("$schema", "http://json-schema.org/draft-07/schema#".into()), ("title", "allot rule file".into())];
    let definitions = Data::map(groups.iter().map(|group| (group.name, mapping(group))));
    Data::map(head.into_iter().chain([("allOf", Data::list([link("file")])), ("definitions", definitions)]))
}

fn mapping(group: &Group) -> Data {
    let properties = Data::map(group.terms.iter().map(|term| (term.name, property(term))));
    let mut keywords =
        vec![("type", "object".into()), ("properties", properties), ("additionalProperties", Data::Bool(false))];
    match group.name {
        "rule" => keywords.push(("required", Data::list(["if".into()]))),
        // Keys that only hold anchors.
        "file" => keywords.push(("patternProperties", Data::map([("^([._]|x-)", Data::Bool(true))]))),
        _ => {}
    }
    Data::map(keywords)
}

fn property(term: &Term) -> Data {
    let of_type = |name: &str| Data::map([("type", name.into())]);
    let holding = |name: &str, keyword, inner: Data| Data::map([("type", name.into()), (keyword, inner)]);
    let form = |kind: &str| match (kind, term.group) {
        ("mapping", Some(group)) if term.holds_many => holding("object", "additionalProperties", link(group)),
        ("mapping", Some(group)) => link(group),
        ("list", Some(group)) if term.holds_many => holding("array", "items", link(group)),
        ("mapping", _) => of_type("object"),
        ("list", _) => of_type("array"),
        ("list of text", _) => holding("array", "items", of_type("string")),
        ("number" | "integer" | "boolean" | "null", _) => of_type(kind),
        _ if kind.starts_with('`') => Data::map([("const", kind.trim_matches('`').into())]),
        _ => of_type("string"),
    };
    Data::map([("description", term.description.into()), ("anyOf", Data::list(term.takes.split(" or ").map(form)))])
}

fn link(group: &str) -> Data {
    Data::map([("$ref", Data::Str(format!("#/definitions/{group}").into()))])
}

//! The JSON Schema of the site file.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::file::{KEYS, Key, LINT_KEYS, PART_KEYS, URL_KEYS, VERSION};

type Keywords = Vec<(&'static str, Data)>;

/// In draft 7, which editors know best.
pub fn schema() -> Data {
    let head = [("$schema", "http://json-schema.org/draft-07/schema#".into()), ("title", "allot site file".into())];
    Data::map(head.into_iter().chain(mapping(&KEYS, &["version", "rules"])))
}

fn mapping(keys: &[Key], required: &[&str]) -> Keywords {
    let property = |(name, about): &Key| {
        let keywords = [("description", Data::from(*about))].into_iter().chain(value(name, required.contains(name)));
        (*name, Data::map(keywords))
    };
    vec![
        ("type", "object".into()),
        ("properties", Data::map(keys.iter().map(property))),
        ("required", Data::list(required.iter().map(|name| Data::from(*name)))),
        ("additionalProperties", Data::Bool(false)),
    ]
}

fn value(key: &str, is_required: bool) -> Keywords {
    let of_type = |name: &str| vec![("type", Data::from(name))];
    let text = || vec![("type", "string".into()), ("minLength", Data::Int(1))];
    let any_of = |forms: Vec<Keywords>| vec![("anyOf", Data::list(forms.into_iter().map(Data::map)))];
    let list = |item: Keywords| {
        vec![("type", "array".into()), ("items", Data::map(item)), ("minItems", Data::Int(is_required.into()))]
    };
    let mut forms = match key {
        "version" => vec![vec![("const", Data::Int(VERSION))]],
        "rules" => {
            let source = any_of(vec![text(), mapping(&URL_KEYS, &["url"]), mapping(&PART_KEYS, &["file", "at"])]);
            vec![list(source), text()]
        }
        "at" => vec![list(any_of(vec![text(), of_type("integer")]))],
        "answers" => vec![of_type("object")],
        "lint" => vec![mapping(&LINT_KEYS, &[])],
        "hints" => vec![of_type("boolean")],
        "url" => vec![vec![("type", "string".into()), ("pattern", "^https?://".into())]],
        "nodes" | "copy" | "file" => vec![text()],
        _ => vec![list(text()), text()],
    };
    forms.extend((!is_required).then(|| of_type("null")));
    any_of(forms)
}

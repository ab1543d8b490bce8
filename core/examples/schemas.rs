//! Derives JSON Schemas from the Rust types. `cargo xtask types` runs it.
//!
//! With no argument it prints the schema that the npm package's TypeScript types are made from. Given a folder, it
//! writes there the schemas that `allot schema` prints, and those of the HTTP service.

use allot_core::suite::Suite;
use allot_core::{Decision, Diagnostic, Job, advise, api, assist, decide, diff, explain, gpu, inventory, nextflow};
use allot_core::{outline, query, reference, render, simulate, suite, sweep, tools};
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};

/// The types that the npm package exports, one a line. Those that they use are exported too, unless flattened.
const EXPORTED: &[fn(&mut SchemaGenerator) -> Schema] = &[
    SchemaGenerator::subschema_for::<Decision>,
    SchemaGenerator::subschema_for::<Diagnostic>,
    SchemaGenerator::subschema_for::<advise::Edits>,
    SchemaGenerator::subschema_for::<advise::Report>,
    SchemaGenerator::subschema_for::<api::OpenedSite>,
    SchemaGenerator::subschema_for::<assist::Completions>,
    SchemaGenerator::subschema_for::<assist::Hint>,
    SchemaGenerator::subschema_for::<assist::Hover>,
    SchemaGenerator::subschema_for::<assist::Symbol>,
    SchemaGenerator::subschema_for::<decide::Verdict>,
    SchemaGenerator::subschema_for::<diff::Change>,
    SchemaGenerator::subschema_for::<diff::Report>,
    SchemaGenerator::subschema_for::<explain::Explanation>,
    SchemaGenerator::subschema_for::<explain::Why>,
    SchemaGenerator::subschema_for::<gpu::Allotment>,
    SchemaGenerator::subschema_for::<inventory::Inventory>,
    SchemaGenerator::subschema_for::<nextflow::Config>,
    SchemaGenerator::subschema_for::<outline::Outline>,
    SchemaGenerator::subschema_for::<query::Table>,
    SchemaGenerator::subschema_for::<reference::Reference>,
    SchemaGenerator::subschema_for::<render::Rendering>,
    SchemaGenerator::subschema_for::<simulate::Report>,
    SchemaGenerator::subschema_for::<suite::Report>,
    SchemaGenerator::subschema_for::<sweep::Sweep>,
    SchemaGenerator::subschema_for::<tools::ShownForm>,
    SchemaGenerator::subschema_for::<tools::Summary>,
    SchemaGenerator::subschema_for::<tools::ToolName>,
];

fn documents() -> [(&'static str, Schema); 3] {
    let generator = || SchemaSettings::draft07().into_generator();
    [
        ("job", generator().into_root_schema_for::<Job>()),
        ("decision", SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<Decision>()),
        ("suite", generator().into_root_schema_for::<Suite>()),
    ]
}

/// The `components` of the service's OpenAPI description.
fn service() -> String {
    let settings = SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
    let (mut read, mut written) = (settings.clone().into_generator(), settings.for_serialize().into_generator());
    let _ = (
        read.subschema_for::<Job>(),
        written.subschema_for::<api::Decided>(),
        written.subschema_for::<explain::Explanation>(),
    );
    serde_json::Value::from_iter(written.take_definitions(true).into_iter().chain(read.take_definitions(true)))
        .to_string()
        + "\n"
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if let Some(folder) = std::env::args().nth(1) {
        for (name, schema) in documents() {
            std::fs::write(format!("{folder}/{name}.json"), serde_json::to_string(&schema)? + "\n")?;
        }
        return Ok(std::fs::write(format!("{folder}/service.json"), service())?);
    }
    let mut generator = SchemaSettings::draft07().for_serialize().into_generator();
    EXPORTED.iter().for_each(|define| drop(define(&mut generator)));
    Ok(serde_json::to_writer(std::io::stdout().lock(), &generator.take_definitions(true))?)
}

#[test]
fn the_kept_schemas_are_those_of_the_types() {
    assert!(
        include_str!("../schemas/service.json") == service(),
        "core/schemas/service.json is stale: run `cargo xtask types`"
    );
    for (name, derived) in documents() {
        let kept = allot_core::schema(serde_json::from_value(name.into()).unwrap());
        let is_fresh = serde_json::to_value(kept).unwrap() == derived.to_value();
        assert!(is_fresh, "core/schemas/{name}.json is stale: run `cargo xtask types`");
    }
}

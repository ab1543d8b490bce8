//! The JSON Schemas of the documents that allot reads and writes.

use allot_base::data::Data;
use serde::{Deserialize, Serialize};

/// A document that has a JSON Schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum DocumentKind {
    #[default]
    Rules,
    Job,
    Decision,
    Suite,
    Site,
}

/// The document's JSON Schema, in draft 7, which editors know best.
pub fn schema(document: DocumentKind) -> Data {
    // These are derived by `examples/schemas.rs` and kept as files, so that only the tests compile the derives.
    let derived = match document {
        DocumentKind::Rules => return allot_authoring::reference::schema(),
        DocumentKind::Site => return allot_authoring::site::schema(),
        DocumentKind::Job => include_str!("../schemas/job.json"),
        DocumentKind::Decision => include_str!("../schemas/decision.json"),
        DocumentKind::Suite => include_str!("../schemas/suite.json"),
    };
    Data::from_json(derived).unwrap_or_default()
}

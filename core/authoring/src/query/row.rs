//! One line of the table.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::Decision;
use allot_model::job::Job;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "QueryRow"))]
pub struct Row {
    /// A real id if `known`, and else one that was made from the entry's key.
    pub tool: Str,
    pub version: Option<Str>,
    pub known: bool,
    /// The keys of the tool entries that apply, weakest first. Empty for a tool that gets the default.
    pub entries: Vec<Str>,
    /// The conditions under which the tool gets this. Empty if there are none.
    pub when: String,
    pub status: &'static str,
    pub destination: Option<Str>,
    pub cores: Data,
    pub mem: Data,
    pub gpus: Data,
    /// Why the job is not placed.
    pub message: Option<String>,
    #[serde(flatten)]
    pub before: Option<Before>,
    /// A job that gets this, without the defaults of its form.
    pub job: Rc<Job>,
}

/// In a drain, what the job gets with every destination.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "BeforeDrain"))]
pub struct Before {
    /// Its destination, or its status if it has none.
    pub was: Str,
    pub changed: bool,
}

/// What makes one row differ from another: the status, the destination and the amounts.
pub(super) fn gist(decision: &Decision) -> (&'static str, Option<Str>, [Data; 3]) {
    let placement = decision.placement();
    let amounts = placement.map(|it| [&it.cores, &it.mem, &it.gpus].map(Data::clone)).unwrap_or_default();
    (decision.status(), placement.map(|it| it.destination.clone()), amounts)
}

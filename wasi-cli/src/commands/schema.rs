//! `allot schema`.

use allot_core::reference;

use crate::failure::{Answer, Outcome};
use crate::output;

/// Print the JSON Schema of rule files, for an editor
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Outcome {
    output::print_json(&reference::schema())?;
    Ok(Answer::Yes)
}

//! `allot schema`.

use allot_core::DocumentKind;

use crate::failure::{Answer, Outcome};
use crate::output;

/// Print the JSON Schema of rule files, jobs, decisions, test suites or the site file
#[derive(clap::Args)]
pub struct Args {
    /// The kind of document
    #[arg(value_enum, default_value = "rules")]
    document: Document,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Document {
    Rules,
    Job,
    Decision,
    Suite,
    Site,
}

pub fn run(args: Args) -> Outcome {
    output::print_json(&allot_core::schema(match args.document {
        Document::Rules => DocumentKind::Rules,
        Document::Job => DocumentKind::Job,
        Document::Decision => DocumentKind::Decision,
        Document::Site => DocumentKind::Site,
        Document::Suite => DocumentKind::Suite,
    }))?;
    Ok(Answer::Yes)
}

//! YAML as Ansible reads it: version 1.1 as PyYAML has it, with the tags `!vault` and `!unsafe`.

use super::build::Builder;
use super::node::Node;
use super::recover::parse;
use crate::prelude::*;
use crate::source::diagnostic::{Problem, Severity};
use crate::source::file::SourceFile;

/// The file's one document with the warnings about it, or its first error.
pub fn parse_as_ansible(source: &SourceFile) -> Result<(Option<Node>, Vec<Problem>), Problem> {
    // Ansible tries JSON first, where `1e3` is a number.
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(source.text()).is_ok();
    let mut builder = Builder::new(source, 0);
    builder.is_for_ansible = !is_json;
    let Ok(document) = builder.build(source.text()) else {
        // The two versions have one syntax, so this explains the same error.
        return parse(source, 0).map(|document| (document, Vec::new()));
    };
    match builder.problems.iter().find(|problem| problem.severity == Severity::Error) {
        Some(error) => Err(error.clone()),
        None => Ok((document, builder.problems)),
    }
}

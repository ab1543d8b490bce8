//! Files of template variables, such as those in Ansible's `group_vars`.

use super::diagnostic::{Diagnostic, Problem};
use super::file::{SourceFile, Sources, Span};
use super::yaml::parse_as_ansible;
use crate::data::Data;
use crate::prelude::*;

/// The variables of these files as one mapping for templates, and the warnings about them. A later
/// file's variable replaces an earlier one's.
pub fn read_variables(files: &[SourceFile]) -> Result<(Data, Vec<Diagnostic>), Box<Diagnostic>> {
    let (mut variables, mut warnings) = (OrderedMap::default(), Vec::new());
    for file in files {
        let locate = |problem: Problem| problem.locate(&Sources(vec![file.clone()]));
        let (found, problems) = read(file).map_err(locate)?;
        variables.extend(found.as_map().unwrap_or_default().iter().cloned());
        warnings.extend(problems.into_iter().map(locate));
    }
    Ok((Data::map(variables), warnings))
}

fn read(file: &SourceFile) -> Result<(Data, Vec<Problem>), Problem> {
    const VAULT_HEADER: &str = "$ANSIBLE_VAULT";
    if file.text().starts_with(VAULT_HEADER) {
        let problem = Problem::error("invalid-vars", Span::new(0, 0..VAULT_HEADER.len()), "this file is encrypted");
        return Err(
            problem.help("leave it out, and its variables get stand-ins; or give what `ansible-vault view` prints")
        );
    }
    match parse_as_ansible(file)? {
        (Some(node), _) if node.as_map().is_none() && !node.is_null() => {
            let message = format!("variables must be a mapping, but this is {}", node.kind());
            Err(Problem::error("invalid-vars", node.span, message).help("write `name: value` lines"))
        }
        (document, warnings) => Ok((document.map(|node| node.to_data()).unwrap_or_default(), warnings)),
    }
}

//! Finds mistakes in rule files before they are deployed.
//!
//! Each check is one file in `checks/`, with its own documentation and examples. They read an `Analysis`: the rules as
//! written and as merged, the syntax tree of all code, and what happened to probe jobs and the caller's sample jobs.

mod analysis;
mod check;
mod checks;
mod failures;
mod findings;
mod fix;
mod free_names;
mod known_params;
pub(crate) mod noqa;
mod parameters;
mod patch;
mod reference;
mod renaming;
mod sizes;
mod tree;
mod versions;
mod wrapped;

use allot_base::prelude::*;
use allot_base::source::{Diagnostic, SourceFile};
use allot_engine::rules::RuleSet;

use self::findings::findings;
use crate::tools::Catalogue;

pub use check::Check;
pub use checks::CHECKS;
pub use findings::Options;
pub use fix::{Declined, Fixed, Mended, fix, mend};
pub use reference::reference;

/// Whether some finding can have this code: a check's, or one that reading a file gives before there are any rules.
pub fn is_code(code: &str) -> bool {
    ["encoding", "template", "template-variable"].contains(&code) || CHECKS.iter().any(|check| check.answers_to(code))
}

/// Every finding in the files, which are in load order. They are sorted by file and line.
pub fn lint(files: Vec<SourceFile>, options: &Options) -> Vec<Diagnostic> {
    lint_rules(&RuleSet::load_leniently(files), options)
}

/// As [`lint`], for rules that came from [`RuleSet::load_leniently`].
pub fn lint_rules(rules: &RuleSet, options: &Options) -> Vec<Diagnostic> {
    lint_with_tools(rules, options, &Catalogue::default())
}

/// As [`lint_rules`], with the checks that need the site's tools.
pub fn lint_with_tools(rules: &RuleSet, options: &Options, tools: &Catalogue) -> Vec<Diagnostic> {
    let mut found = findings(rules, options, tools);
    fix::withdraw_harmful(rules, &mut found);
    found
}

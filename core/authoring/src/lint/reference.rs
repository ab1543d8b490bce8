//! The checks' documentation, as Markdown.

use core::fmt::{self, Write};

use allot_base::prelude::*;

use super::check::Check;
use super::checks::CHECKS;

/// A section for each check, in the order of their codes.
pub fn reference() -> String {
    let mut checks: Vec<&Check> = CHECKS.to_vec();
    checks.sort_by_key(|check| check.code);
    checks.iter().fold(String::new(), |mut out, check| {
        let _ = write!(out, "\n{check}");
        out
    })
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "### {}\n\n{}", self.code, self.about)?;
        self.tpv_code.iter().try_for_each(|code| writeln!(out, "TPV's code for it is {code}."))?;
        writeln!(out, "\n```yaml\n# Bad\n{}\n---\n# Good\n{}\n```", self.bad.trim(), self.good.trim())?;
        if !self.jobs.is_empty() {
            writeln!(out, "\nWith these sample jobs:\n\n```json\n{}\n```", self.jobs.trim())?;
        }
        if !self.tools.is_empty() {
            let language = if self.tools.trim().starts_with('<') { "xml" } else { "json" };
            writeln!(out, "\nWith these [tools](../write/tools.md):\n\n```{language}\n{}\n```", self.tools.trim())?;
        }
        Ok(())
    }
}

//! Settings under the wrong one of `env`, `params` and `context`.

use allot_base::prelude::*;
use allot_engine::rules::{Field, Shape};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report, warning_if};
use crate::lint::known_params;

pub const CHECK: Check = Check {
    code: "misplaced-setting",
    about: "A destination parameter stands under `env`, where it only becomes an environment variable; or an \
        environment variable or one of the entry's own keys stands under `params`.",
    bad: "
tools:
  fold:
    env:
      docker_enabled: true",
    good: "
tools:
  fold:
    params:
      docker_enabled: true",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for stanza in &analysis.stanzas {
        for section in ["env", "params", "context"] {
            for (key, value) in stanza.pairs(section) {
                let (name, is_nested) = (key.as_str().unwrap_or_default(), value.scalar().is_none());
                let is_amount = Field::named(name).is_some_and(|field| field.shape() == Shape::Amount);
                let is_section = is_nested && matches!(name, "env" | "params" | "scheduling" | "rules" | "resubmit");
                if section == "env" && known_params::is_known(name) {
                    let message =
                        format!("`{name}` is a destination parameter, but here it is an environment variable");
                    report.say(warning_if(name.contains('_')), key.span, message, "move it under `params`");
                } else if is_section || (is_amount && value.as_str().is_none()) {
                    let message = format!("`{name}` stands under `{section}`, so it is not the entry's own `{name}`");
                    report.say(warning_if(is_section || section == "env"), key.span, message, "indent it less");
                } else if section == "params" && name.contains('_') && !name.contains(char::is_lowercase) {
                    let message = format!("`{name}` looks like an environment variable, but here it is a parameter");
                    report.hint(key.span, message, "move it under `env`");
                }
            }
        }
    }
}

//! Parameters that the tool's form does not have.

use allot_base::prelude::*;
use allot_lang::script::python::ast::Constant;

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report, warning_if};
use crate::lint::parameters::{Reading, Use, readings};
use crate::tools::form::{self, Reach};

pub const CHECK: Check = Check {
    code: "missing-parameter",
    about: "No branch of the tool's form has this parameter, in any version whose XML was given. If the code serves \
        another version, a test of the version says so.",
    bad: "
tools:
  fold:
    rules:
      - if: job.get_param_values(app).get('depth', 0) > 5
        gpus: 1",
    good: "
tools:
  fold:
    rules:
      - if: job.get_param_values(app)['search'].get('depth', 0) > 5
        gpus: 1",
    tools: r#"
<tool id="fold" version="2.0">
  <inputs><section name="search"><param name="depth" type="integer" value="3"/></section></inputs>
</tool>"#,
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for reading in readings(analysis) {
        let (mut blamed, mut uses) = (Vec::<Vec<&str>>::new(), Vec::from_iter(&reading.uses));
        // The longest path tells best what was meant.
        uses.sort_by_key(|it| (usize::MAX - it.path.len(), it.range.len()));
        for used in uses {
            let (Some(path), Some(newest)) = (path_read(&reading, used), reading.tools.last()) else { continue };
            let Some(depth) = lacked_at(&reading, &path) else { continue };
            // Code that looks in two places serves two versions of the form.
            let is_fallback =
                |other: &Use| other.path.last() == path.last() && lacked_at(&reading, &other.path).is_none();
            if blamed.iter().any(|known| known[..] == path[..=depth]) {
                continue;
            }
            blamed.push(path[..=depth].to_vec());
            let near = form::nearest_path(newest.form.as_deref().unwrap_or_default(), &form::dotted(&path));
            // XML that only has the key's name may be another author's tool, or years older than the installed one.
            let is_known = reading.has_all_tools && reading.tools.iter().all(|tool| !tool.is_inferred);
            let is_sure = (is_known || near.is_some()) && !reading.uses.iter().any(is_fallback);
            let help = near.map_or("if this is for another version, test the version first".into(), |it| {
                format!("did you mean `{it}`?")
            });
            let message = format!("{} has no parameter `{}`", newest.title(), form::dotted(&path));
            report.say(warning_if(is_sure), analysis.span(reading.block, &used.range), message, help);
        }
    }
}

/// `'key' in group` reads that key.
fn path_read<'a>(reading: &Reading, used: &Use<'a>) -> Option<Vec<&'a str>> {
    let is_dict =
        |tool: &&crate::tools::KnownTool| match form::reach(tool.form.as_deref().unwrap_or_default(), &used.path) {
            Reach::Found(inputs) => inputs.iter().all(|input| input.is_dict()),
            _ => false,
        };
    match used.values[..] {
        [Constant::Str(key)] if used.is_membership && (used.path.is_empty() || reading.tools.iter().all(is_dict)) => {
            Some([&used.path[..], &[key.as_str()]].concat())
        }
        _ => Some(used.path.clone()).filter(|path| !path.is_empty()),
    }
}

/// How many steps of the path the forms have, unless one may have them all.
fn lacked_at(reading: &Reading, path: &[&str]) -> Option<usize> {
    reading.tools.iter().try_fold(0, |deepest, tool| match form::reach(tool.form.as_deref()?, path) {
        Reach::Lacked(depth) => Some(depth.max(deepest)),
        _ => None,
    })
}

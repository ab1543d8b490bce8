//! Right-sizing: what each tool should get, going by its history, and what that would have saved.
//!
//! `subject` finds what each job gets now. `versions`, `envelope`, `memory` and `processors` make a `plan` for each
//! tool, which `caution` may hold back. `keys` and `effect` word it so that it reaches the next job and wins over the
//! site's rules, and `replay` prices it. The rest is output.

mod caution;
mod edit;
mod effect;
mod entry;
mod envelope;
mod formula;
mod keys;
mod later;
mod memory;
mod plan;
mod processors;
mod prose;
mod replay;
mod report;
mod splice;
mod subject;
mod versions;

use allot_base::prelude::*;
use allot_engine::rules::RuleSet;
use allot_lang::pattern::Pattern;
use serde::{Deserialize, Serialize};

pub use self::edit::{EditedFile, Edits, Unwritten};
pub use self::formula::{Formula, Line};
use self::plan::{Period, Plan};
pub use self::report::{Action, Backtest, Dot, Failure, Later, LaterTool, Report, Tally, ToolAdvice};
use self::subject::Subject;
use crate::history::History;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The least memory to advise, in GiB.
    pub floor: f64,
    /// The least headroom, in percent. Few or scattered jobs get more.
    pub margin: f64,
    /// The largest factor by which one round of advice may change a tool's memory.
    pub max_step: Option<f64>,
    /// Tools to leave alone: ids, short names or patterns.
    pub exclude: Vec<String>,
    /// Job names that are one tool at this site, although unrelated jobs get them by default, such as `wrap`.
    pub include: Vec<String>,
    /// Change only so many tools, those that save most. Tools that keep failing are raised as well.
    pub top: Option<u32>,
    /// How many of each tool's jobs to list for a plot.
    pub dots: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { floor: 2.5, margin: 5.0, max_step: None, exclude: Vec::new(), include: Vec::new(), top: None, dots: 0 }
    }
}

impl Options {
    /// Says which option is out of range.
    pub fn check(&self) -> Result<(), String> {
        if !(0.0..=65_536.0).contains(&self.floor) {
            Err(format!("the floor must be from 0 to 65536 GiB, not {}", self.floor))
        } else if !(0.0..=1000.0).contains(&self.margin) {
            Err(format!("the margin must be from 0 to 1000 percent, not {}", self.margin))
        } else if let Some(step) = self.max_step.filter(|step| !(1.1..=1e6).contains(step)) {
            Err(format!("the largest step must be a factor of at least 1.1, such as 2, not {step}"))
        } else {
            Ok(())
        }
    }
}

/// Advises on every tool in `history`. With `rules`, what they decide is the baseline, and the advice is worded to take
/// effect over them. `later` holds newer jobs, on which the saving that was expected is checked.
pub fn advise(
    history: &History,
    rules: Option<&RuleSet>,
    later: Option<&History>,
    options: &Options,
) -> Result<Report, String> {
    options.check()?;
    let mut notes = Vec::new();
    let mut subjects = subject::all(history, rules, &mut notes);
    mark(&mut subjects, &options.exclude, "left out", &mut notes, |subject| subject.is_excluded = true);
    mark(&mut subjects, &options.include, "included", &mut notes, |subject| subject.is_included = true);

    let (older_plans, older_rules) = plan::all(&subjects, Period::Older, rules, options)?;
    let backtest = replay::backtest(&subjects, &older_plans, older_rules.as_ref());
    let (plans, advised_rules) = plan::all(&subjects, Period::Whole, rules, options)?;
    let describe = |plan: &Plan| report::describe(&subjects[plan.subject], plan, advised_rules.as_ref(), options.dots);
    let tools: Vec<ToolAdvice> = plans.iter().map(describe).collect();
    let expected = tools.iter().fold(Tally::default(), |total, tool| total.plus(&tool.expected));
    let later = later.map(|later| later::compare(later, &subjects, &plans, &tools, rules.zip(advised_rules.as_ref())));

    let untimed = history.tools.iter().flat_map(|tool| &tool.runs).filter(|run| run.seconds.is_nan()).count();
    if untimed > 0 {
        notes.push(format!(
            "no runtime is known for {}; each counts as its tool's mean, or else an hour",
            prose::count(untimed as u64, "job")
        ));
    }
    let (options, files) = (options.clone(), history.files.clone());
    Ok(Report { version: 1, options, files, tools, expected, backtest, later, notes })
}

/// Applies `set` to the tools that `names` stand for, and notes each name that stands for none.
fn mark(subjects: &mut [Subject], names: &[String], purpose: &str, notes: &mut Vec<String>, set: fn(&mut Subject)) {
    for name in names {
        let pattern = Pattern::new(&format!("(?:{name})$")).ok();
        let fits =
            |text: &str| text == name || pattern.as_ref().is_some_and(|it| it.matches_start(text).unwrap_or(false));
        let mut is_used = false;
        for subject in &mut *subjects {
            let tool = subject.tool;
            if fits(&tool.name)
                || fits(report::short_name(&tool.name))
                || tool.ids.iter().chain(&tool.callers).any(|id| fits(id))
            {
                set(subject);
                is_used = true;
            }
        }
        if !is_used {
            let names = subjects.iter().map(|subject| report::short_name(&subject.tool.name));
            let hint = allot_base::source::did_you_mean(name, names).map_or(String::new(), |hint| format!("; {hint}"));
            notes.push(format!("`{name}` was to be {purpose}, but no tool in the history has that name{hint}"));
        }
    }
}

//! Runs every check, and leaves out the findings that the user has silenced.

use allot_base::prelude::*;
use allot_base::source::Diagnostic;
use allot_engine::rules::RuleSet;
use allot_model::job::Job;

use super::analysis::Analysis;
use super::check::Report;
use super::checks::CHECKS;
use super::noqa;
use crate::tools::Catalogue;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Codes to leave out: ours, or TPV's T101 to T104.
    pub ignore: Vec<Str>,
    /// Real jobs. They show what the rules alone cannot: which tool ids and parameters exist.
    pub jobs: Vec<Rc<Job>>,
}

/// The findings, before their fixes have been tested for harm.
pub(super) fn findings(rules: &RuleSet, options: &Options, tools: &Catalogue) -> Vec<Diagnostic> {
    let analysis = Analysis::new(rules, &options.jobs, tools);
    let mut report = Report { checks: CHECKS, code: "", found: OrderedMap::default() };
    for check in CHECKS {
        report.code = check.code;
        (check.run)(&analysis, &mut report);
    }
    // A check may already have said the same with better advice.
    rules.problems().iter().cloned().for_each(|problem| report.add(problem));
    let silenced = noqa::Silenced::new(CHECKS, rules.sources(), &options.ignore);
    report.found.sort_by(|left, _, right, _| left.cmp(right));
    let located = report.found.into_values().map(|problem| (problem.span.file, problem.locate(rules.sources())));
    located.filter(|(file, found)| !silenced.covers(*file, found)).map(|(_, found)| found).collect()
}

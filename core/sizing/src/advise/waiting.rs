//! What the advice does to waiting: the history replayed without it and with it.

use allot_base::prelude::*;
use allot_base::source::SourceFile;
use allot_engine::rules::RuleSet;
use allot_model::gpu::Node;

use super::report::{Report, Waiting};
use crate::history::History;
use crate::simulate::{self, Scene};

/// Sends every job to the listing's nodes as it is.
const NO_RULES: &str = "destinations:\n  cluster: {runner: cluster}\n";

impl Report {
    /// `rules` are those that the advice was made with, and `nodes` serve their destinations that list none. If the
    /// queue cannot be replayed, a note says why.
    pub fn add_waiting(&mut self, history: &History, rules: Option<&RuleSet>, nodes: &[Rc<Node>]) {
        match self.replay(history, rules, nodes) {
            Ok(waiting) => self.waiting = Some(waiting),
            Err(why) => self.notes.push(format!("what the advice does to waiting is not shown, since {why}")),
        }
    }

    fn replay(&self, history: &History, rules: Option<&RuleSet>, nodes: &[Rc<Node>]) -> Result<Waiting, String> {
        let mut files =
            rules.map_or_else(|| vec![SourceFile::new("<no rules>", NO_RULES)], |it| it.sources().0.clone());
        files.push(SourceFile::new("<advice>", &self.rules()));
        let advised = rules.map_or_else(|| RuleSet::load(files.clone()), |rules| rules.reload(files.clone()));
        let advised = advised.map_err(|_| "the rules do not load with it on top")?;
        let scene =
            Scene { arrivals: &history.arrivals, rules: Some(&advised), old_rules: rules, nodes, progress: &|_| {} };
        let report = simulate::simulate(&scene, &simulate::Options::default())
            .map_err(|(why, help)| format!("{why} ({help})"))?;
        let summary = report.change_in_words().into_iter().chain(report.accuracy_in_words()).collect();
        let now = report.baseline.ok_or("the jobs cannot be replayed without it")?.waits;
        Ok(Waiting {
            now,
            advised: report.simulated.waits,
            accuracy: report.accuracy,
            summary,
            warnings: report.warnings,
        })
    }
}

//! The advice for people: as a table, as Markdown for a pull request, and as a rule file with comments.

use allot_base::prelude::*;

use super::entry;
use super::formula::Line;
use super::report::{Action, Later, Report, Tally, TimeTally, ToolAdvice, Waste, label};
use crate::blocks::{self, Block};
use crate::history::{FileSummary, split_version};
use crate::wording::{count, duration, figure, grouped, short_name};

impl Report {
    pub fn text(&self) -> String {
        blocks::text(self.blocks())
    }

    pub fn markdown(&self) -> String {
        blocks::markdown(self.blocks())
    }

    /// A rule file to load after the site's own.
    pub fn rules(&self) -> String {
        let jobs = count(self.tools.iter().map(|tool| tool.jobs).sum(), "job");
        let mut text = format!("# Written by `allot advise` from {jobs}, largest saving first. Load it last.\n");
        self.backtest_summary().iter().for_each(|sentence| text.extend(["# ", sentence, "\n"]));
        text + entry::file(self.tools.iter().map(|tool| &tool.entry)).as_str()
    }

    /// What the backtest showed, in a few sentences.
    pub fn backtest_summary(&self) -> Vec<String> {
        let TimeTally { jobs, hours_run, hours_now, hours_advised, timed_out_now, timed_out_advised } =
            self.backtest.walltime;
        let mut sentences = self.memory_backtest();
        if hours_advised != hours_now {
            sentences.retain(|_| self.backtest.compared.jobs + self.backtest.without_baseline.jobs > 0);
            let [run, now, advised] = [hours_run, hours_now, hours_advised].map(figure);
            sentences.extend([
                format!(
                    "Time limits were tried on {} that ran for {run} hours: {now} hours now, {advised} as advised.",
                    count(jobs, "newer job")
                ),
                format!(
                    "Jobs that run out of time: {} now, {} as advised.",
                    grouped(timed_out_now),
                    grouped(timed_out_advised)
                ),
            ]);
        }
        sentences
    }

    fn memory_backtest(&self) -> Vec<String> {
        let (test, mut sentences) = (&self.backtest, Vec::new());
        let jobs = test.compared.jobs + test.without_baseline.jobs;
        if jobs == 0 {
            return vec!["There are too few jobs to hold any out for a backtest.".to_owned()];
        }
        let (percent, tools) = (test.fitted_percent, count(test.tools_changed, "tool"));
        sentences.push(format!(
            "Advice from each tool's oldest {percent}% of jobs changed {tools}, and was tried on {}.",
            count(jobs, "newer job")
        ));
        let failed = |failed: u64, tally: &Tally| {
            format!("{} ({:.1}%)", grouped(failed), 100.0 * failed as f64 / tally.jobs as f64)
        };
        if test.compared.jobs > 0 {
            let tally = &test.compared;
            let share = 100.0 * tally.saving().unwrap_or(0.0);
            let change = format!("{}% {}", figure(share.abs()), if share < 0.0 { "more" } else { "saved" });
            let (now, advised) = (figure(tally.gib_hours_now), figure(tally.gib_hours_advised));
            sentences.push(format!("GiB-hours, with retries charged: {now} now, {advised} as advised ({}).", change));
            sentences.push(format!(
                "Jobs that fail at the first try: {} now, {} as advised.",
                failed(tally.failed_now, tally),
                failed(tally.failed_advised, tally)
            ));
        }
        if test.without_baseline.jobs > 0 {
            let tally = &test.without_baseline;
            let (jobs, advised, failed) =
                (count(tally.jobs, "job"), figure(tally.gib_hours_advised), failed(tally.failed_advised, tally));
            sentences.push(format!("For {jobs} with no allocation to compare: {advised} GiB-hours as advised, and {failed} fail at the first try."));
        }
        sentences
    }

    /// Each row that was set aside and each assumption, with its file.
    pub fn caveats(&self) -> Vec<String> {
        self.all_files().flat_map(FileSummary::caveats).chain(self.notes.iter().cloned()).collect()
    }

    /// What an admin should know about single tools, each with the tool's name, and why tools in doubt are not cut.
    pub fn tool_notes(&self) -> Vec<String> {
        let names = self.names();
        let withheld = self.reasons_to_keep(&names, |tool| tool.is_in_doubt);
        self.notes_on(&names).into_iter().chain(withheld.iter().map(|item| format!("not cut, since {item}"))).collect()
    }

    fn notes_on(&self, names: &[String]) -> Vec<String> {
        let named = self.tools.iter().zip(names);
        named.flat_map(|(tool, name)| tool.notes.iter().map(move |note| format!("{name}: {note}"))).collect()
    }

    /// Each reason for which these tools' memory is left alone, with their names.
    fn reasons_to_keep(&self, names: &[String], is_listed: fn(&ToolAdvice) -> bool) -> Vec<String> {
        let mut kept: OrderedMap<&str, Vec<&str>> = OrderedMap::default();
        for (tool, name) in self.tools.iter().zip(names).filter(|(tool, _)| is_listed(tool)) {
            kept.entry(&tool.reason).or_default().push(name);
        }
        kept.iter().map(|(reason, names)| format!("{reason}: {}", names.join(", "))).collect()
    }

    fn all_files(&self) -> impl Iterator<Item = &FileSummary> {
        self.files.iter().chain(self.later.iter().flat_map(|later| &later.files))
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Heading("History")];
        blocks.extend(self.all_files().map(FileSummary::headline).map(Block::Sentence));
        blocks.extend([Block::Items(self.caveats()), Block::Heading("Advice")]);
        let names = self.names();
        let changed: Vec<_> = self.tools.iter().zip(&names).filter(|(tool, _)| tool.changes_anything()).collect();
        if changed.is_empty() {
            blocks.push(Block::Sentence("No tool should change.".to_owned()));
        } else {
            let header =
                ["Tool", "Jobs", "Peak", "Now", "Advised", "GiB-h saved", "Remarks"].map(str::to_owned).to_vec();
            let rows = core::iter::once(header).chain(changed.iter().map(|(tool, name)| tool.row(name)));
            blocks.push(Block::Table(rows.collect(), &[false, true, true, true, true, true, false]));
        }
        blocks.push(Block::Items(self.notes_on(&names)));
        let kept = self.reasons_to_keep(&names, |tool| tool.action == Action::Keep);
        if !kept.is_empty() {
            blocks.extend([Block::Heading("Memory left alone"), Block::Items(kept)]);
        }
        blocks.push(Block::Heading("Backtest"));
        blocks.extend(self.backtest_summary().into_iter().map(Block::Sentence));
        blocks.push(Block::Items(self.failures()));
        if let Some(waiting) = &self.waiting {
            blocks.push(Block::Heading("Waiting"));
            blocks.extend(
                waiting.summary.iter().cloned().map(Block::Sentence).chain([Block::Items(waiting.warnings.clone())]),
            );
        }
        blocks.extend(waste_blocks("Waste by user", "User", &self.users));
        blocks.extend(waste_blocks("Waste by account", "Account", &self.accounts));
        blocks.extend(self.later.iter().flat_map(later_blocks));
        blocks
    }

    /// Each tool's short name, unless another tool has it too.
    fn names(&self) -> Vec<String> {
        let mut sole_owners: OrderedMap<&str, Option<&Str>> = OrderedMap::default();
        for tool in &self.tools {
            let owner = sole_owners.entry(short_name(&tool.tool)).or_insert(Some(&tool.tool));
            *owner = owner.filter(|owner| **owner == tool.tool);
        }
        let name = |tool: &ToolAdvice| match sole_owners.get(short_name(&tool.tool)) {
            Some(None) if tool.tool.contains('/') => format!("{} of {}", tool.label, tool.tool),
            _ => tool.label.clone(),
        };
        self.tools.iter().map(name).collect()
    }

    /// Each tool whose jobs would have failed in the backtest, in a sentence.
    pub fn failures(&self) -> Vec<String> {
        let mut by_tool: OrderedMap<&str, (u64, f64, f64)> = OrderedMap::default();
        for failure in &self.backtest.failures {
            let name = split_version(&failure.tool).map_or(failure.tool.as_str(), |(name, _)| name);
            let (jobs, needed, advised) = by_tool.entry(name).or_default();
            *jobs += 1;
            if failure.needed > *needed {
                (*needed, *advised) = (failure.needed, failure.advised);
            }
        }
        let item = |(name, (jobs, needed, advised))| {
            format!(
                "{}: {} would have failed; the largest needed {needed} GiB and got {advised}",
                short_name(name),
                count(jobs, "job")
            )
        };
        by_tool.into_iter().map(item).collect()
    }
}

impl ToolAdvice {
    fn row(&self, name: &str) -> Vec<String> {
        let amount = |amount: Option<f64>| amount.map_or("-".to_owned(), |amount| amount.to_string());
        let saved =
            (self.expected.jobs > 0).then(|| figure(self.expected.gib_hours_now - self.expected.gib_hours_advised));
        let cells =
            [name.to_owned(), grouped(self.jobs), amount(self.largest_peak), amount(self.mem_now), amount(self.mem)];
        cells.into_iter().chain([saved.unwrap_or("-".to_owned()), self.remarks.join("; ")]).collect()
    }

    pub(super) fn remarks(&self) -> Vec<String> {
        let line = self.formula.and_then(|formula| formula.line);
        let was = |now: Option<f64>| now.map_or(String::new(), |now| format!(", from {now}"));
        let remarks = [
            self.mem_now
                .zip(self.mem)
                .filter(|_| self.large_cut)
                .map(|(now, advised)| format!("large cut ({:.0}x)", now / advised)),
            (self.action == Action::Raise).then(|| self.reason.clone()),
            line.map(|Line { base, per_gib, most, .. }| {
                format!("{base} + {per_gib} for each GiB of input, up to {most}")
            }),
            self.formula
                .filter(|formula| formula.within_request)
                .map(|_| "or less, if the job asks for less".to_owned()),
            self.reason.split_once("; ").filter(|_| self.action != Action::Keep).map(|(_, doubt)| doubt.to_owned()),
            self.cores.map(|cores| format!("{}{}", count(cores as u64, "core"), was(self.cores_now))),
            self.gpu_mem.map(|gib| format!("a GPU with {gib} GiB")),
            self.walltime
                .zip(self.walltime_now)
                .map(|(advised, now)| format!("a time limit of {}, from {}", duration(advised), duration(now))),
        ];
        remarks.into_iter().flatten().collect()
    }
}

fn waste_blocks(heading: &'static str, noun: &str, owners: &[Waste]) -> Vec<Block> {
    const MOST: usize = 10;
    let part = |part: f64, whole: f64| {
        if whole > 0.0 { format!("{} ({:.0}%)", figure(part), 100.0 * part / whole) } else { "-".into() }
    };
    let row = |it: &Waste| {
        let amounts = [
            (it.idle_gib_hours, it.gib_hours),
            (it.idle_core_hours, it.core_hours),
            (it.unused_limit_hours, it.limit_hours),
        ];
        [it.name.replace(char::is_control, " "), grouped(it.jobs)]
            .into_iter()
            .chain(amounts.map(|(idle, all)| part(idle, all)))
            .collect()
    };
    let header =
        [noun, "Jobs", "Idle GiB-hours", "Idle core-hours", "Unused hours of limits"].map(str::to_owned).to_vec();
    let table = Block::Table(
        [header].into_iter().chain(owners.iter().take(MOST).map(row)).collect(),
        &[false, true, true, true, true],
    );
    let more = (owners.len() > MOST)
        .then(|| Block::Sentence(format!("The JSON report has {} more.", grouped((owners.len() - MOST) as u64))));
    if owners.is_empty() { Vec::new() } else { [Block::Heading(heading), table].into_iter().chain(more).collect() }
}

fn later_blocks(later: &Later) -> Vec<Block> {
    let heading = Block::Heading("Later history");
    if later.tools.is_empty() {
        return vec![heading, Block::Sentence("None of the tools that were cut or raised ran in it.".to_owned())];
    }
    let row = |name: String, [expected, achieved, replayed]: [&Tally; 3], in_use: &str| {
        vec![
            name,
            grouped(replayed.jobs),
            saving(expected),
            saving(achieved),
            grouped(achieved.failed_advised),
            saving(replayed),
            in_use.to_owned(),
        ]
    };
    let mut rows =
        vec![["Tool", "Jobs", "Expected", "Achieved", "Killed", "If followed", "In use"].map(str::to_owned).to_vec()];
    for tool in &later.tools {
        let tallies = [&tool.expected, &tool.achieved, &tool.replayed];
        rows.push(row(label(&tool.tool, tool.versions.as_deref()), tallies, if tool.in_use { "yes" } else { "no" }));
    }
    rows.push(row("All of these".to_owned(), [&later.expected, &later.achieved, &later.replayed], ""));
    vec![heading, Block::Table(rows, &[false, true, true, true, true, true, false])]
}

fn saving(tally: &Tally) -> String {
    tally.saving().map_or("-".to_owned(), |share| format!("{}%", figure(100.0 * share)))
}

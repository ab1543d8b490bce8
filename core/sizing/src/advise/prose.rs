//! The advice for people: as a table, as Markdown for a pull request, and as a rule file with comments.

use core::fmt::Write;

use allot_base::prelude::*;

use super::entry;
use super::formula::Line;
use super::report::{Action, Later, Report, Tally, ToolAdvice, label, short_name};
use super::wording::{count, figure, grouped};
use crate::history::{FileSummary, split_version};

/// What a report is made of, before it is laid out.
enum Block {
    Heading(&'static str),
    Sentence(String),
    Items(Vec<String>),
    /// The first row is the header; the flags say which columns are numbers.
    Table(Vec<Vec<String>>, &'static [bool]),
}

impl Report {
    pub fn text(&self) -> String {
        let mut text = String::new();
        for block in self.blocks() {
            let _ = match block {
                Block::Heading(title) => writeln!(text, "{}{title}", if text.is_empty() { "" } else { "\n" }),
                Block::Sentence(sentence) => writeln!(text, "  {sentence}"),
                Block::Items(items) => items.iter().try_for_each(|item| writeln!(text, "  - {item}")),
                Block::Table(rows, is_number) => {
                    aligned(&rows, is_number).iter().try_for_each(|row| writeln!(text, "  {row}"))
                }
            };
        }
        text
    }

    pub fn markdown(&self) -> String {
        let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let paragraphs = self.blocks().into_iter().map(|block| match block {
            Block::Heading(title) => format!("## {title}\n"),
            Block::Sentence(sentence) => format!("{}\n", as_markdown(&sentence)),
            Block::Items(items) => items.iter().map(|item| ["- ", &as_markdown(item), "\n"].concat()).collect(),
            Block::Table(rows, is_number) => {
                let mut lines: Vec<String> =
                    rows.iter().map(|cells| row(cells.iter().map(|cell| as_markdown(cell)).collect())).collect();
                lines.insert(
                    1,
                    row(is_number.iter().map(|is_number| if *is_number { "--:" } else { "---" }.to_owned()).collect()),
                );
                lines.concat()
            }
        });
        paragraphs.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n")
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
        let of_file = |file: &FileSummary| {
            let remarks = file.set_aside.iter().map(ToString::to_string).chain(file.notes.iter().cloned());
            remarks.map(|remark| format!("{}: {remark}", file.file)).collect::<Vec<_>>()
        };
        self.all_files().flat_map(of_file).chain(self.notes.iter().cloned()).collect()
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
        let read = |file: &FileSummary| {
            // A table of metrics has no jobs of its own.
            let jobs = if file.jobs > 0 { format!("{} from ", count(file.jobs, "job")) } else { String::new() };
            Block::Sentence(format!("{} ({}): {jobs}{}.", file.file, file.format, count(file.rows, "row")))
        };
        let mut blocks = vec![Block::Heading("History")];
        blocks.extend(self.all_files().map(read));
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
        ];
        remarks.into_iter().flatten().collect()
    }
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

fn aligned(rows: &[Vec<String>], is_number: &[bool]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0).min(60)
    };
    let widths: Vec<usize> = (0..is_number.len()).map(width).collect();
    let pad = |((cell, width), is_number): ((&String, &usize), &bool)| {
        if *is_number { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
    };
    rows.iter()
        .map(|row| row.iter().zip(&widths).zip(is_number).map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned())
        .collect()
}

/// Names come from users, so nothing in them may be taken for markup, or mention anyone.
fn as_markdown(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let is_inside_word = |at: usize| {
        at > 0 && [at - 1, at + 1].iter().all(|side| characters.get(*side).is_some_and(|next| next.is_alphanumeric()))
    };
    let mut escaped = String::new();
    for (at, next) in characters.iter().enumerate() {
        match next {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '@' => escaped.push_str("@&#8203;"),
            '_' if is_inside_word(at) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '|' | '#' | '~' | '$' => escaped.extend(['\\', *next]),
            _ => escaped.push(if next.is_control() { ' ' } else { *next }),
        }
    }
    escaped
}

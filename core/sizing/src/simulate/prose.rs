//! A replay's results for people: as text, and as Markdown for a pull request.

use allot_base::prelude::*;

use super::options::Scheduler;
use super::report::{Change, Changes, Group, NeverStarted, Outcome, Report};
use crate::blocks::{self, Block};
use crate::history::FileSummary;
use crate::wording::{count, duration, figure, grouped, short_name};

const MOST_ROWS: usize = 12;
const MOST_GAINERS: usize = 5;
const NAME_AND_NUMBERS: [bool; 5] = [false, true, true, true, true];

impl Report {
    pub fn text(&self) -> String {
        blocks::text(self.blocks())
    }

    pub fn markdown(&self) -> String {
        blocks::markdown(self.blocks())
    }

    /// How far the replay of the jobs as they ran is from what they really waited, in a sentence.
    pub fn accuracy_in_words(&self) -> Option<String> {
        let accuracy = self.accuracy.as_ref()?;
        let (found, real) = (duration(accuracy.mean_wait), duration(accuracy.recorded_wait));
        let error = accuracy.error.map(|error| format!(" (an error of {:+.0}%)", 100.0 * error)).unwrap_or_default();
        Some(format!("Replayed as they ran, jobs wait {found} on average. They really waited {real}{error}."))
    }

    /// What the change does to the mean wait, in a sentence.
    pub fn change_in_words(&self) -> Option<String> {
        let (Changes { jobs, sooner, later, .. }, old) = (self.changes.as_ref()?, self.baseline.as_ref()?);
        let [old, new] = [old, &self.simulated].map(|outcome| duration(outcome.waits.mean_wait));
        let (jobs, sooner, later) = (count(*jobs, "job"), grouped(*sooner), grouped(*later));
        Some(format!("The mean wait goes from {old} to {new}. Of {jobs}, {sooner} start sooner and {later} later."))
    }

    fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.baseline.iter().chain([&self.simulated])
    }

    fn blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Heading("History")];
        blocks.extend(self.files.iter().map(FileSummary::headline).map(Block::Sentence));
        blocks.extend([
            Block::Items(self.files.iter().flat_map(FileSummary::caveats).collect()),
            Block::Heading("How far to trust it"),
        ]);
        blocks.extend(self.accuracy_in_words().map(Block::Sentence));
        blocks.extend([Block::Items(self.warnings.clone()), Block::Heading("The queue"), self.overview()]);
        blocks.extend([Block::Heading("Waits by queue"), self.groups("Queue", |outcome| &outcome.queues)]);
        blocks.extend([Block::Heading("Waits by tool"), self.groups("Tool", |outcome| &outcome.tools)]);
        let more = self.simulated.tools.len().saturating_sub(MOST_ROWS) as u64;
        blocks.extend(
            (more > 0).then(|| Block::Sentence(format!("The JSON report has {} too.", count(more, "other tool")))),
        );
        if let Some((changes, sentence)) = self.changes.as_ref().zip(self.change_in_words()) {
            blocks.extend([
                Block::Heading("Who gains and who loses"),
                Block::Sentence(sentence),
                Block::Items(gainers(changes)),
            ]);
        }
        let never = |outcome: &Outcome| {
            let side = if self.baseline.is_some() { format!("{}: ", outcome.label) } else { String::new() };
            let item = |NeverStarted { reason, jobs, tool }: &NeverStarted| {
                format!("{side}{}, first of {}: {reason}", count(*jobs, "job"), short_name(tool))
            };
            outcome.never_started.iter().take(MOST_ROWS).map(item).collect::<Vec<_>>()
        };
        let never: Vec<String> = self.outcomes().flat_map(never).collect();
        blocks.extend(
            (!never.is_empty())
                .then_some([Block::Heading("Jobs that can never start"), Block::Items(never)])
                .into_iter()
                .flatten(),
        );
        let scheduler = match (self.scheduler, self.backfill_interval) {
            (Scheduler::Backfill, Some(seconds)) => format!("Slurm's backfill, every {}", duration(seconds.into())),
            _ => "first fit".into(),
        };
        blocks.extend([
            Block::Heading("The model"),
            Block::Sentence(format!("The scheduler is {scheduler}. It leaves out:")),
        ]);
        blocks.push(Block::Items(self.left_out.iter().map(|it| (*it).into()).collect()));
        blocks
    }

    fn overview(&self) -> Block {
        type Cell = fn(&Outcome) -> Option<String>;
        fn percent(share: Option<f64>) -> Option<String> {
            share.map(|share| format!("{:.0}%", 100.0 * share))
        }
        fn unless_none(number: u64) -> Option<String> {
            (number > 0).then(|| grouped(number))
        }
        let rows: [(&str, Cell); 13] = [
            ("", |it| Some(it.label.clone())),
            ("Jobs that ran", |it| Some(grouped(it.waits.jobs))),
            ("Mean wait", |it| Some(duration(it.waits.mean_wait))),
            ("Median wait", |it| Some(duration(it.waits.median_wait.into()))),
            ("95th percentile", |it| Some(duration(it.waits.p95_wait.into()))),
            ("First job to last", |it| Some(duration(it.span as f64))),
            ("Cores in use", |it| percent(it.used.cores)),
            ("Memory in use", |it| percent(it.used.mem)),
            ("GPUs in use", |it| percent(it.used.gpus)),
            ("GPU-hours stranded", |it| it.used.gpus.map(|_| figure(it.stranded_gpu_hours))),
            ("Killed for memory", |it| unless_none(it.killed_for_memory)),
            ("Killed for time", |it| unless_none(it.killed_for_time)),
            ("Never start", |it| unless_none(it.never_started.iter().map(|never| never.jobs).sum())),
        ];
        let row = |(title, cell): (&str, Cell)| {
            self.outcomes().find_map(cell)?;
            Some(
                [title.to_owned()]
                    .into_iter()
                    .chain(self.outcomes().map(|it| cell(it).unwrap_or("0".into())))
                    .collect(),
            )
        };
        Block::Table(rows.into_iter().filter_map(row).collect(), &NAME_AND_NUMBERS[..1 + self.outcomes().count()])
    }

    /// With two replays, each cell goes from the first to the second.
    fn groups(&self, noun: &str, of: fn(&Outcome) -> &Vec<Group>) -> Block {
        let names: OrderedMap<&Str, ()> = of(&self.simulated)
            .iter()
            .chain(self.baseline.iter().flat_map(of))
            .map(|it| (&it.name, ()))
            .take(2 * MOST_ROWS)
            .collect();
        let row = |name: &&Str| {
            let cell = |show: fn(&Group) -> String| {
                let mut sides: Vec<String> = self
                    .outcomes()
                    .map(|it| of(it).iter().find(|it| it.name == **name).map_or("-".into(), show))
                    .collect();
                sides.dedup();
                sides.join(" -> ")
            };
            vec![
                short_name(name).replace(char::is_control, " "),
                cell(|it| grouped(it.waits.jobs)),
                cell(|it| duration(it.waits.mean_wait)),
                cell(|it| duration(it.waits.median_wait.into())),
                cell(|it| duration(it.waits.p95_wait.into())),
            ]
        };
        let header = [noun, "Jobs", "Mean", "Median", "95th percentile"].map(String::from).into();
        Block::Table([header].into_iter().chain(names.keys().take(MOST_ROWS).map(row)).collect(), &NAME_AND_NUMBERS)
    }
}

fn gainers(changes: &Changes) -> Vec<String> {
    let mut items = Vec::new();
    for (noun, all) in [("Tools", &changes.tools), ("Users", &changes.users), ("Accounts", &changes.accounts)] {
        let (gain, lose) = all.split_at(all.partition_point(|it| it.new_wait < it.old_wait));
        for (verb, side) in [("gain", gain.iter().collect::<Vec<_>>()), ("lose", lose.iter().rev().collect())] {
            let named = |it: &&Change| {
                format!("{} ({} -> {})", short_name(&it.name), duration(it.old_wait), duration(it.new_wait))
            };
            let mut names: Vec<String> = side.iter().take(MOST_GAINERS).map(named).collect();
            names.extend((side.len() > MOST_GAINERS).then(|| format!("and {} more", side.len() - MOST_GAINERS)));
            items.extend(
                (!names.is_empty())
                    .then(|| format!("{noun} that {verb}: {}", names.join(", ")).replace(char::is_control, " ")),
            );
        }
    }
    items
}

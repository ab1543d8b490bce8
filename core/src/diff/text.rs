//! A report as text, and as Markdown for a pull request.

use core::fmt::Write;

use super::{Difference, Effect, Group, Report};
use crate::data::Data;
use crate::job::Job;
use crate::prelude::*;
use crate::quantity::{format_amount, format_bytes};

const SHOWN_OUTCOMES: usize = 5;
const SHOWN_DIFFERENCES: usize = 4;
/// GitHub refuses a comment of more than 65,536 characters.
const LONGEST_MARKDOWN: usize = 45_000;

/// The job in a few words.
pub(super) fn describe(job: &Job) -> String {
    let mut parts = Vec::from_iter(job.id.map(|id| format!("job {id}")));
    parts.push(job.tool.id.to_string());
    parts.extend(
        job.tool.version.iter().filter(|it| !job.tool.id.ends_with(it.as_str())).map(|it| format!("version {it}")),
    );
    parts.push(job.user.as_ref().map_or("anonymous".into(), |user| user.email.to_string()));
    if !job.inputs.is_empty() {
        parts.push(format!("input {}", format_bytes(job.inputs.iter().map(|input| input.size as f64).sum())));
    }
    if let Some(user) = &job.user {
        parts.extend(user.roles.iter().filter(|role| **role != user.email).map(|role| format!("role {role}")));
        leaves("", &user.preferences, &mut parts);
    }
    parts.extend(job.tool.tool_type.iter().map(|kind| format!("type {kind}")));
    parts.extend(job.history_tags.iter().map(|tag| format!("history tag {tag}")));
    leaves("", &job.params, &mut parts);
    cut(&parts.join(", "), 300)
}

fn leaves(path: &str, data: &Data, parts: &mut Vec<String>) {
    const ENOUGH: usize = 12;
    for (key, value) in data.as_map().unwrap_or_default() {
        match value {
            _ if parts.len() >= ENOUGH => return,
            Data::Map(_) => leaves(&format!("{path}{key}."), value, parts),
            Data::Str(text) => parts.push(format!("{path}{key}={text}")),
            _ => parts.push(format!("{path}{key}={value}")),
        }
    }
}

/// On one line, with nothing that a terminal would act on.
fn cut(text: &str, most: usize) -> String {
    let mut out: String = text.trim().chars().take(most).map(|it| if it.is_control() { ' ' } else { it }).collect();
    out.extend(text.trim().chars().nth(most).map(|_| "..."));
    out
}

/// Long values are shown from a little before where they part.
fn brief(difference: &Difference) -> String {
    const LONGEST: usize = 90;
    const LEAD: usize = 20;
    let [old, new] = [&difference.old, &difference.new].map(|side| side.as_deref().unwrap_or("unset"));
    let shared = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let start =
        if old.len().max(new.len()) > LONGEST { old.floor_char_boundary(shared.saturating_sub(LEAD)) } else { 0 };
    let longest = if difference.old.is_none() || difference.new.is_none() { 3 * LONGEST } else { LONGEST };
    let side = |text: &str| [if start > 0 { "..." } else { "" }, &cut(&text[start..], longest)].concat();
    format!("{}: {} -> {}", cut(&difference.key, LONGEST), side(old), side(new))
}

fn jobs(count: u64) -> String {
    if count == 1 { "1 job".into() } else { format!("{count} jobs") }
}

/// A code span that no text can break out of, in a table or outside one.
fn code(text: &str) -> String {
    format!("`` {} ``", cut(text, 1000).replace('`', "'").replace('|', "\\|"))
}

impl Report {
    fn headline(&self) -> String {
        let (totals, kind) = (&self.totals, if self.probed { "probe " } else { "" });
        let all = jobs(totals.jobs).replace(' ', &format!(" {kind}"));
        if totals.changed == 0 {
            return format!("No change in {all}");
        }
        let counts = Effect::ALL.iter().zip(totals.effects).filter(|(_, count)| *count > 0);
        let counts: Vec<_> = counts.map(|(effect, count)| format!("{count} {}", effect.word())).collect();
        format!("{} of {all} changed: {}", totals.changed, counts.join(", "))
    }

    /// What the headline leaves unsaid, each with the lines that go under it.
    fn notes(&self) -> Vec<(String, Vec<String>)> {
        let (totals, mut notes) = (&self.totals, Vec::new());
        let gains = [(totals.cores, "cores"), (totals.mem, "GiB"), (totals.gpus, "GPUs")].into_iter();
        let signed = |gain: f64| [if gain < 0.0 { "-" } else { "+" }, &format_amount(gain.abs())].concat();
        let gains: Vec<_> = gains
            .filter(|(gain, _)| gain.abs() > 1e-6)
            .map(|(gain, unit)| format!("{} {unit}", signed(gain)))
            .collect();
        if !gains.is_empty() && !self.probed {
            notes.push((format!("In all, the jobs that are still placed get {}.", gains.join(", ")), Vec::new()));
        }
        if self.ungrouped > 0 {
            notes.push((format!("{} changed for causes too many to list.", jobs(self.ungrouped)), Vec::new()));
        }
        if totals.needs_host > 0 {
            let needs = self.needs_host.iter().take(10).map(|need| format!("{}: {}", jobs(need.jobs), need.message));
            notes.push((
                format!("{} could not be compared without the live host:", jobs(totals.needs_host)),
                needs.collect(),
            ));
        }
        if !self.assumed.is_empty() {
            let note = "The other probe jobs assume these answers from the host (give --answer to set them):";
            notes.push((note.into(), self.assumed.iter().cloned().collect()));
        }
        if !self.not_probed.is_empty() {
            let note = format!("Entries for which no probe job could be made: {}", self.not_probed.len());
            notes.push((note, self.not_probed.iter().take(10).cloned().collect()));
        }
        if totals.bad_lines > 0 {
            notes.push((format!("Lines that are not jobs: {}", totals.bad_lines), self.bad_lines.clone()));
        }
        notes
    }

    pub fn to_text(&self) -> String {
        let mut out = String::new();
        for group in self.groups() {
            group.causes.iter().for_each(|cause| out.extend([&cut(&cause.to_string(), 1000), "\n"]));
            for outcome in group.outcomes.iter().take(SHOWN_OUTCOMES) {
                let (count, effect) = (jobs(outcome.jobs), outcome.effect.word());
                let _ = writeln!(
                    out,
                    "  {count} {effect}: {}\n    e.g. {}",
                    cut(&outcome.summary, 300),
                    outcome.example.job
                );
                details(outcome).iter().for_each(|line| out.extend(["      ", line, "\n"]));
            }
            out.extend(group.rest().map(|rest| format!("  and {} changed in other ways\n", jobs(rest))));
            out.push('\n');
        }
        out.extend([&self.headline(), ".\n"]);
        for (note, lines) in self.notes() {
            out.extend([&note, "\n"]);
            lines.iter().for_each(|line| out.extend(["  ", &cut(line, 1000), "\n"]));
        }
        out
    }

    pub fn to_markdown(&self) -> String {
        let mut out = format!("### {}\n", self.headline());
        let groups = self.groups();
        for (index, group) in groups.iter().enumerate() {
            let mut part = String::new();
            group.causes.iter().for_each(|cause| part.extend(["\n**", &code(&cause.to_string()), "**\n"]));
            part.push_str("\n| Jobs | Effect | Change | Example |\n|--:|---|---|---|\n");
            for outcome in group.outcomes.iter().take(SHOWN_OUTCOMES) {
                let example: Vec<_> =
                    [outcome.example.job.clone()].iter().chain(&details(outcome)).map(|it| code(it)).collect();
                let (effect, summary) = (outcome.effect.word(), code(&outcome.summary));
                let _ = writeln!(part, "| {} | {effect} | {summary} | {} |", outcome.jobs, example.join("<br>"));
            }
            part.extend(group.rest().map(|rest| format!("| {rest} | other | | |\n")));
            if out.len() + part.len() > LONGEST_MARKDOWN {
                let _ = writeln!(out, "\nAnd {} more causes, which the text form lists.", groups.len() - index);
                break;
            }
            out.push_str(&part);
        }
        for (note, lines) in self.notes() {
            out.extend(["\n", &note, if lines.is_empty() { "\n" } else { "\n\n" }]);
            lines.iter().for_each(|line| out.extend(["- ", &code(line), "\n"]));
        }
        out
    }
}

/// The example's differences that the outcome's summary does not spell out.
fn details(outcome: &super::Outcome) -> Vec<String> {
    let others: Vec<_> = outcome.example.differences.iter().filter(|difference| !difference.is_main()).collect();
    let more =
        others.len().checked_sub(SHOWN_DIFFERENCES).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    others.into_iter().take(SHOWN_DIFFERENCES).map(brief).chain(more).collect()
}

impl Group {
    /// The jobs of the outcomes that are not shown.
    fn rest(&self) -> Option<u64> {
        let shown: u64 = self.outcomes.iter().take(SHOWN_OUTCOMES).map(|outcome| outcome.jobs).sum();
        Some(self.jobs - shown).filter(|rest| *rest > 0)
    }
}

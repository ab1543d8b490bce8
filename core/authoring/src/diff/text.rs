//! A report as text, and as Markdown for a pull request.

use core::fmt::Write;

use allot_base::prelude::*;
use allot_base::quantity::format_amount;
use allot_lang::script::host::idle;

use super::account::{Account, EditedKey, Shift, Standing};
use super::difference::Effect;
use super::group::{Group, Outcome};
use super::leaves::section;
use super::report::Report;
use super::wording::{arrow, brief, cut, is_unlisted};

const SHOWN_KEYS: usize = 4;
const SHOWN_TOOLS: usize = 8;
const SHOWN_DIFFERENCES: usize = 4;
/// GitHub refuses a comment of more than 65,536 characters.
const LONGEST_MARKDOWN: usize = 45_000;

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn jobs(count: u64) -> String {
    counted(count, "job")
}

/// A code span that no text can break out of, in a table or outside one.
pub(crate) fn code(text: &str) -> String {
    format!("`` {} ``", cut(text, 1000).replace('`', "'").replace('|', "\\|"))
}

/// The first few, and how many more there are.
fn some_of(items: &[String], most: usize) -> String {
    let shown = if items.len() == most + 1 { items.len() } else { items.len().min(most) };
    let more = Some(items.len() - shown).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
    [items[..shown].join(", "), more.unwrap_or_default()].concat()
}

/// An edit on one line, and what is to be said of it, each with a label.
struct Item {
    standing: Standing,
    line: String,
    facts: Vec<(String, String)>,
}

impl EditedKey {
    fn words(&self) -> String {
        let name = cut(&self.key, 90);
        let value = |text: &str| {
            Some(cut(text, 60))
                .filter(|it| !name.contains('{') && !it.is_empty())
                .map(|it| format!(" ({it})"))
                .unwrap_or_default()
        };
        match (self.old.as_deref(), self.new.as_deref()) {
            (None, None) => format!("`{name}` changed"),
            (None, Some(new)) => format!("`{name}` added{}", value(new)),
            (Some(old), None) => format!("`{name}` removed{}", value(old)),
            (old, new) if old == new => format!("`{name}` written again{}", value(new.unwrap_or_default())),
            (old, new) => format!("`{name}` {}", arrow(old, new)),
        }
    }
}

impl Account {
    fn line(&self) -> String {
        let has_values = self.keys.iter().any(|key| key.old.is_some() || key.new.is_some());
        let keys: Vec<_> = self.keys.iter().map(EditedKey::words).collect();
        let what = if has_values { some_of(&keys, SHOWN_KEYS) } else { self.cause.edit.clone() };
        let place = self.cause.place.as_ref().map(|place| format!(" ({place})")).unwrap_or_default();
        format!("{}: {what}{place}", self.cause.subject)
    }

    fn item(&self, is_probed: bool) -> Item {
        let mut facts = Vec::new();
        if self.jobs > 0 {
            let (unlisted, mut tools): (Vec<_>, Vec<_>) = self.tools.iter().cloned().partition(|it| is_unlisted(it));
            tools.splice(0..0, unlisted.iter().map(|_| "any tool with no entry".into()));
            facts.push((format!("{} of", effects(&self.effects, is_probed)), some_of(&tools, SHOWN_TOOLS)));
            let outcomes = self.groups.iter().find(|group| group.jobs > 0).map_or(&[][..], |group| &group.outcomes);
            // One example of a single size says it all.
            if outcomes.iter().filter(|outcome| outcome.effect <= Effect::Resized).count() > 1 {
                facts.extend(shifts("largest rise", &self.rises).into_iter().chain(shifts("largest cut", &self.cuts)));
            }
            facts.extend(examples(outcomes));
            if self.groups[0].jobs == 0 {
                facts.push(("Other edits have a part in each of these jobs".into(), String::new()));
            }
        }
        let mut rest = OrderedMap::<_, Vec<String>>::default();
        for key in self.keys.iter().filter(|key| key.standing != Standing::ChangesJobs) {
            rest.entry((key.standing == Standing::Harmless, &key.reason)).or_default().push(format!("`{}`", key.key));
        }
        for ((is_harmless, reason), keys) in &rest {
            let label = if *is_harmless {
                "harmless"
            } else if is_probed {
                "no job found"
            } else {
                "none of these jobs"
            };
            let which = (keys.len() < self.keys.len()).then(|| some_of(keys, SHOWN_KEYS));
            facts.push((label.into(), which.into_iter().chain((*reason).clone()).collect::<Vec<_>>().join(": ")));
        }
        Item { standing: self.standing, line: self.line(), facts }
    }
}

/// "3 jobs broken, 1 moved"
fn effects(counts: &[u64; 6], is_probed: bool) -> String {
    let present = Effect::ALL.iter().zip(counts).filter(|(_, count)| **count > 0);
    let noun = if is_probed { "probe job" } else { "job" };
    let words = present.enumerate().map(|(index, (effect, count))| {
        format!("{} {}", if index == 0 { counted(*count, noun) } else { count.to_string() }, effect.word())
    });
    words.collect::<Vec<_>>().join(", ") + ","
}

fn shifts(label: &str, shifts: &[Shift]) -> Option<(String, String)> {
    let words = |it: &Shift| {
        let tool = if is_unlisted(&it.tool) { "a tool with no entry" } else { &it.tool };
        let [old, new] = [it.old, it.new].map(|amount| amount.to_string());
        format!("{} {} ({tool})", it.key, arrow(Some(&old), Some(&new)))
    };
    (!shifts.is_empty()).then(|| (label.into(), shifts.iter().map(words).collect::<Vec<_>>().join(", ")))
}

/// The commonest outcome of each effect. Jobs that fail either way are shown only if there are no others.
fn examples(outcomes: &[Outcome]) -> Vec<(String, String)> {
    let mut facts = Vec::new();
    let firsts = Effect::ALL.iter().filter_map(|effect| outcomes.iter().find(|outcome| outcome.effect == *effect));
    let is_all_reworded = outcomes.iter().all(|outcome| outcome.effect == Effect::Reworded);
    for Outcome { effect, example, .. } in firsts.filter(|it| is_all_reworded || it.effect != Effect::Reworded) {
        let is_placed = matches!(effect, Effect::Moved | Effect::Resized | Effect::Reconfigured);
        let shown = example
            .differences
            .iter()
            .filter(|it| !example.folded.contains(&it.key) && (is_placed || it.key != "destination"));
        let (main, others): (Vec<_>, Vec<_>) = shown.partition(|it| it.is_main());
        let mut lines = Vec::from_iter(
            Some(main.iter().map(|it| brief(it)).collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty()),
        );
        let settings = example.folded.iter().filter(|key| ["params", "env"].contains(&section(key))).count() as u64;
        if let Some(first) = lines.first_mut().filter(|_| settings > 0) {
            let _ = write!(first, " ({} with it)", counted(settings, "setting"));
        }
        lines.extend(others.iter().take(SHOWN_DIFFERENCES).map(|it| brief(it)));
        lines.extend(
            (others.len() > SHOWN_DIFFERENCES).then(|| format!("and {} more", others.len() - SHOWN_DIFFERENCES)),
        );
        facts.push((format!("{}, e.g.", effect.word()), example.job.clone()));
        facts.extend(lines.into_iter().map(|line| (String::new(), line)));
    }
    facts
}

impl Group {
    fn item(&self) -> Item {
        let line = self.causes.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
        let count = (format!("{} changed", jobs(self.jobs)), String::new());
        Item {
            standing: Standing::ChangesJobs,
            line,
            facts: [count].into_iter().chain(examples(&self.outcomes)).collect(),
        }
    }
}

impl Report {
    /// The edits that change jobs, gravest first; then those that may; then the harmless ones.
    fn items(&self) -> Vec<Item> {
        let ranks = self.edits.iter().enumerate().map(|(index, edit)| (edit.standing, edit.effect, index));
        let ranks: alloc::collections::BTreeSet<_> = ranks.collect();
        let is_apart = |group: &&Group| !self.edits.iter().any(|edit| group.causes.contains(&edit.cause));
        let apart = self.groups().into_iter().filter(is_apart).map(Group::item);
        apart.chain(ranks.into_iter().map(|(.., index)| self.edits[index].item(self.probed))).collect()
    }

    fn headline(&self) -> String {
        let count = |standing| self.edits.iter().filter(|edit| edit.standing == standing).count() as u64;
        let (totals, open) = (&self.totals, count(Standing::NoneFound));
        let all = counted(totals.jobs, if self.probed { "probe job" } else { "job" });
        let unproved =
            format!("{} not shown to be harmless", counted(open, "edit") + if open == 1 { " is" } else { " are" });
        if totals.changed == 0 {
            return match self.edits.len() as u64 {
                _ if open > 0 => format!("Nothing differs for {all}, but {unproved}"),
                _ if !self.knows_edits => format!("Nothing differs for {all}"),
                0 => format!("No change in {all}: the rules say the same"),
                1 => format!("No change in {all}: the edit is harmless"),
                edits => format!("No change in {all}: all {edits} edits are harmless"),
            };
        }
        let counts = Effect::ALL.iter().zip(totals.effects).filter(|(_, count)| *count > 0);
        let counts: Vec<_> = counts.map(|(effect, count)| format!("{count} {}", effect.word())).collect();
        let rest = if open > 0 { format!(". Besides, {unproved}") } else { String::new() };
        format!("{} of {all} changed: {}{rest}", totals.changed, counts.join(", "))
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
            let note = match self.probed || totals.assumed_idle == 0 {
                true => "could not be compared without the live host, beyond what is known before it is asked",
                false => "asked the live host",
            };
            notes.push((format!("{} {note}:", jobs(totals.needs_host)), needs.collect()));
        }
        if totals.assumed_idle > 0 {
            let note = "an idle server is assumed in place of the live host: every query is empty, and every count 0";
            notes.push((format!("For {}, {note}.", jobs(totals.assumed_idle)), Vec::new()));
        }
        if let Some(message) = &self.stopped {
            notes.push(("No more jobs were tried, because they kept meeting a limit:".into(), vec![message.clone()]));
        }
        let assumed = Vec::from_iter(self.assumed.iter().filter(|it| !it.starts_with(idle::KEY)).cloned());
        if !assumed.is_empty() {
            let note = "Probe jobs assume these answers from the host (give --answer to set them):";
            notes.push((note.into(), assumed));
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
        for Item { line, facts, .. } in self.items() {
            out.extend([&cut(&line, 1000), "\n"]);
            for (label, text) in facts {
                let indent = if label.is_empty() { "    " } else { "  " };
                out.extend([indent, &label, joint(&label, &text), &cut(&text, 1000), "\n"]);
            }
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
        let (mut out, items, mut heading) = (format!("### {}\n", self.headline()), self.items(), None);
        for (index, Item { standing, line, facts }) in items.iter().enumerate() {
            let mut part = String::new();
            if heading.replace(*standing) != Some(*standing) {
                let titles = ["Edits that change jobs", "Edits for which no job was found", "Harmless edits"];
                part.extend(["\n#### ", titles[*standing as usize], "\n\n"]);
            }
            part.extend(["- **", &code(line), "**\n"]);
            for (label, text) in facts {
                let (indent, shown) = (
                    if label.is_empty() { "    - " } else { "  - " },
                    if text.is_empty() { String::new() } else { code(text) },
                );
                part.extend([indent, label, joint(label, text), &shown, "\n"]);
            }
            if out.len() + part.len() > LONGEST_MARKDOWN {
                let _ = writeln!(out, "\nAnd {} more edits, which the text form lists.", items.len() - index);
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

/// What stands between a fact's label and its text.
fn joint(label: &str, text: &str) -> &'static str {
    match label {
        _ if label.is_empty() || text.is_empty() => "",
        _ if label.ends_with(" of") || label.ends_with('.') => " ",
        _ => ": ",
    }
}

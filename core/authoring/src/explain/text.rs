//! Explanations as text for a terminal.

use core::fmt::{self, Write};

use allot_base::prelude::*;
use allot_base::source::Place;
use allot_engine::decide::RuleOutcome;

use super::steps::{DestinationOutcome, DestinationStep, Explanation, Note, RuleStep};
use super::values::{Section, Source, ValueStep};
use super::why::Why;
use super::wording::{one_line, plain};

struct Page {
    text: String,
    is_full: bool,
}

impl Explanation {
    /// The short form cuts long values, and gives one reason for each destination and one overridden value.
    pub fn to_text(&self, is_full: bool) -> String {
        let mut page = Page { text: String::new(), is_full };
        match (self.decision.placement(), self.decision.reason()) {
            (Some(placement), _) => page.text += &format!("ok: {}\n", one_line(&placement.destination, usize::MAX)),
            (_, reason) => {
                let first_line = reason.and_then(|reason| reason.message.lines().next()).unwrap_or_default();
                page.text += &format!("{}: {}\n", self.decision.status(), one_line(first_line, usize::MAX));
            }
        }
        let entries = self.entries.iter().map(|entry| {
            let places: Vec<_> = entry.places.iter().map(Place::to_string).collect();
            [entry.kind.noun().into(), entry.key.to_string(), places.join(", ")]
        });
        page.table("Entries, weakest first", entries.collect());
        page.table("Rules", self.rules.iter().map(|rule| page.rule(rule)).collect());
        let resources = if self.decision.placement().is_some() { "Resources" } else { "Resources asked for" };
        for (title, section) in [(resources, Section::Resources), ("Env", Section::Env), ("Params", Section::Params)] {
            let values = self.values.iter().filter(|value| value.section == section);
            page.table(title, values.flat_map(|value| page.value(value)).collect());
        }
        page.table("Destinations", self.destinations.iter().flat_map(|it| page.destination(it)).collect());
        let with_nodes = self.destinations.iter().filter(|it| is_full || it.outcome == DestinationOutcome::Chosen);
        let nodes = with_nodes.flat_map(|destination| {
            destination.nodes.iter().map(|node| {
                let verdict = if node.holding.is_some() { "fits" } else { "no" };
                [verdict.into(), destination.id.to_string(), node.summary.clone()]
            })
        });
        page.table("Nodes", nodes.collect());
        let pools = self.pools.iter().map(|pool| {
            [
                pool.pool.to_string(),
                pool.message.clone() + if pool.oversize { " (oversize)" } else { "" },
                pool.place.to_string(),
            ]
        });
        page.table("Pools", pools.collect());
        page.text
    }
}

type Row = [String; 3];

impl Page {
    fn cut(&self, text: &str) -> String {
        one_line(text, if self.is_full { usize::MAX } else { 48 })
    }

    fn rule(&self, rule: &RuleStep) -> Row {
        let outcome = match rule.outcome {
            RuleOutcome::Fired => "fired",
            RuleOutcome::NotMet => "no",
            RuleOutcome::Raised => "raised",
        };
        let name = rule.id.as_ref().map_or_else(|| self.cut(&format!("if: {}", rule.condition)), Str::to_string);
        let at = rule.destination.as_ref().map(|destination| format!(", at {destination}")).unwrap_or_default();
        [outcome.into(), name, format!("{}{at}", rule.place)]
    }

    fn value(&self, step: &ValueStep) -> Vec<Row> {
        let value = plain(&step.value);
        let origin = |source: &Source| match &source.place {
            Some(place) if self.is_full || source.by.starts_with("rule") => format!("{place}, {}", source.by),
            Some(place) => place.to_string(),
            None => source.by.clone(),
        };
        let detail = |what: String, source: &Source| [String::new(), what, origin(source)];
        let mut rows = vec![[step.name.to_string(), self.cut(&value), origin(&step.source)]];
        let written = plain(&step.source.written);
        let is_computed = step.source.written.as_str().is_some() && written != value;
        if is_computed && (self.is_full || step.section == Section::Resources) {
            rows.push([String::new(), format!("from {}", self.cut(&written)), String::new()]);
        }
        rows.extend(step.clamp.iter().map(|it| detail(format!("clamped from {} by {}", it.from, it.key), &it.source)));
        let shown = if self.is_full || step.section == Section::Resources { usize::MAX } else { 1 };
        let overrode = step.overrode.iter().take(shown);
        rows.extend(overrode.map(|old| detail(self.cut(&format!("overrides {}", plain(&old.written))), old)));
        rows
    }

    fn destination(&self, step: &DestinationStep) -> Vec<Row> {
        let outcome = match step.outcome {
            DestinationOutcome::Chosen => "chosen",
            DestinationOutcome::Accepts => "accepts",
            DestinationOutcome::Declined => "declined",
            DestinationOutcome::Refuses => "refuses",
        };
        let mut lines: Vec<String> =
            step.reasons.iter().map(|it| if self.is_full { it.to_string() } else { it.message.clone() }).collect();
        if !self.is_full && lines.len() > 1 {
            lines = vec![format!("{} (and {} more)", lines[0], lines.len() - 1)];
        }
        if lines.is_empty() {
            let rank = step.rank.map_or_else(|| "not ranked".into(), |rank| format!("rank {rank}"));
            lines.push(format!("{rank}{}", step.score.map(|score| format!(", score {score}")).unwrap_or_default()));
        }
        let mut labels = [outcome.into(), step.id.to_string()];
        lines.into_iter().map(|line| [core::mem::take(&mut labels[0]), core::mem::take(&mut labels[1]), line]).collect()
    }

    fn table(&mut self, title: &str, rows: Vec<Row>) {
        const WIDEST: usize = 48;
        if rows.is_empty() {
            return;
        }
        let rows: Vec<Row> = rows.into_iter().map(|row| row.map(|cell| one_line(&cell, usize::MAX))).collect();
        let width = |column: usize| {
            rows.iter().map(|row| row[column].chars().count()).filter(|it| *it <= WIDEST).max().unwrap_or(0)
        };
        let (first, second) = (width(0), width(1));
        self.text += &format!("\n{title}\n");
        for [left, middle, right] in &rows {
            self.text += format!("  {left:first$}  {middle:second$}  {right}").trim_end();
            self.text.push('\n');
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message.replace(char::is_control, " "))?;
        self.place.iter().try_for_each(|place| write!(out, " ({place})"))
    }
}

impl fmt::Display for Why {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} ({})", one_line(&self.summary, usize::MAX), self.place)?;
        self.reasons.iter().try_for_each(|reason| write!(out, "\n  {reason}"))?;
        out.write_char('\n')
    }
}

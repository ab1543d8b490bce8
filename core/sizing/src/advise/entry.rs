//! One tool's advice as an entry of a rule file.

use core::fmt::Write;

use allot_base::prelude::*;
use allot_base::quantity::format_seconds;
use allot_base::source::yaml::plain_meaning;
use allot_lang::script::Language;

use super::formula::Formula;
use super::keys;
use crate::history::Timing;

const RULE_ID: &str = "allot_advice";
/// Starts every comment of ours, so that the next round can tell them from the site's.
pub(super) const MARK: &str = allot_engine::rewrite::OWN_COMMENT;
/// YAML allows a key of 1024 characters without a `?` before it.
const LONGEST_KEY: usize = 1000;

#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub pattern: String,
    pub mem: Option<Formula>,
    pub cores: Option<f64>,
    pub gpu_memory: Option<f64>,
    pub walltime: Option<Walltime>,
    pub min_mem: Option<f64>,
    pub max_mem: Option<f64>,
    /// GiB for a job that nothing else gives any.
    pub fallback: Option<f64>,
    /// Set when only a last rule can win over the site's own: the largest input, in GiB, that it applies to.
    pub rule_reach: Option<f64>,
    /// Set when the key matches other tools' jobs too: the comment that tells this tool's. The advice is then a rule.
    pub job_comment: Option<Str>,
    pub mem_comment: String,
    pub cores_comment: String,
    pub gpu_comment: String,
    pub walltime_comment: String,
}

/// A key, its value as YAML, and a comment that may be empty.
pub(super) struct Setting<'a> {
    pub key: &'static str,
    pub value: String,
    pub comment: &'a str,
}

impl Setting<'_> {
    /// What follows the value on its line.
    pub fn remark(&self) -> String {
        if self.comment.is_empty() { String::new() } else { format!("  {MARK}{}", self.comment) }
    }

    pub fn line(&self) -> String {
        format!("{}: {}{}", self.key, self.value, self.remark())
    }
}

impl Entry {
    pub fn changes_anything(&self) -> bool {
        self.mem.is_some() || self.cores.is_some() || self.gpu_memory.is_some() || self.walltime.is_some()
    }

    /// A later rule replaces an earlier one of the same id, so entries that match the same job need different ones.
    pub fn rule_id(&self) -> String {
        self.job_comment.as_ref().map_or(RULE_ID.to_owned(), |comment| format!("{RULE_ID}_{comment}"))
    }

    /// The keys that go in the rule, if there is one, and otherwise in the entry.
    pub fn settings(&self, language: Language, in_flow: bool) -> Vec<Setting<'_>> {
        let number = |key, amount: Option<f64>, comment| Some(Setting { key, value: amount?.to_string(), comment });
        let condition = self.rule_reach.map(|reach| {
            let size = reach.is_finite().then(|| format!("input_size <= {reach}"));
            let comment =
                size.as_ref().map_or("", |_| "larger inputs are not in the history, so earlier rules decide them");
            let value = match &self.job_comment {
                Some(job_comment) => quoted(&keys::condition(job_comment, size.as_deref(), language)),
                None => size.unwrap_or("true".to_owned()),
            };
            Setting { key: "if", value, comment }
        });
        let mem = self.mem.map(|formula| {
            let code = formula.code(language);
            let value =
                if formula.is_number() || (!in_flow && language != Language::Rhai) { code } else { quoted(&code) };
            Setting { key: "mem", value, comment: &self.mem_comment }
        });
        let walltime = self.walltime.map(|walltime| {
            let seconds = walltime.advised;
            let value = match language {
                _ if !walltime.within_request => walltime.words(),
                Language::Rhai => quoted(&format!("min({seconds}, job.request.walltime ?? {seconds})")),
                _ => quoted(&format!("min({seconds}, job.request.walltime or {seconds})")),
            };
            Setting { key: "walltime", value, comment: &self.walltime_comment }
        });
        let min_comment = if self.mem.is_some() {
            "the earlier limit would undo the cut"
        } else {
            "keeps its memory, should that be reckoned from cores"
        };
        let settings = [
            condition,
            number("cores", self.cores, self.cores_comment.as_str()),
            mem,
            walltime,
            number("min_mem", self.min_mem, min_comment),
            number("max_mem", self.max_mem, "the earlier limit would undo the rise"),
        ];
        settings.into_iter().flatten().collect()
    }

    pub fn gpu_setting(&self) -> Option<Setting<'_>> {
        Some(Setting { key: "min_mem", value: self.gpu_memory?.to_string(), comment: &self.gpu_comment })
    }

    /// The whole entry under `key`, with its first line indented by `margin` and each level by `step` more.
    pub fn yaml(&self, key: &str, language: Language, margin: &str, step: &str) -> String {
        let mut lines: Vec<String> = Vec::new();
        if let Some(gpu) = self.gpu_setting() {
            lines.extend(["accelerator:".to_owned(), format!("{step}{}", gpu.line())]);
        }
        let settings = self.settings(language, false);
        let mut rules = Vec::new();
        if self.rule_reach.is_some() {
            rules.push(format!("{step}- id: {}", self.rule_id()));
            rules.extend(settings.iter().map(|setting| format!("{step}  {}", setting.line())));
        } else {
            lines.splice(..0, settings.iter().map(Setting::line));
        }
        if let Some(fallback) = self.fallback {
            let condition = if language == Language::Rhai { "entity.mem == ()" } else { "entity.mem is None" };
            let amount = Setting { key: "mem", value: fallback.to_string(), comment: "for the jobs that ask for none" };
            rules.extend([
                format!("{step}- id: allot_fallback"),
                format!("{step}  if: {condition}"),
                format!("{step}  {}", amount.line()),
            ]);
        }
        lines.extend((!rules.is_empty()).then(|| "rules:".to_owned()).into_iter().chain(rules));
        if lines.is_empty() {
            return String::new();
        }
        let key = yaml_key(key);
        let head =
            if key.len() > LONGEST_KEY { format!("{margin}? {key}\n{margin}:\n") } else { format!("{margin}{key}:\n") };
        lines.iter().fold(head, |mut text, line| {
            let _ = writeln!(text, "{margin}{step}{line}");
            text
        })
    }
}

/// A rule file that holds these entries.
pub(super) fn file<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    let text: String = entries.map(|entry| entry.yaml(&entry.pattern, Language::default(), "  ", "  ")).collect();
    if text.is_empty() { "tools: {}\n".to_owned() } else { format!("tools:\n{text}") }
}

fn yaml_key(key: &str) -> String {
    let is_plain = key.starts_with(|first: char| first.is_ascii_alphabetic())
        && key.chars().all(|next| next.is_ascii_alphanumeric() || r"_-./\*$+".contains(next))
        && plain_meaning(key).is_none_or(|meaning| meaning.as_str().is_some());
    if is_plain { key.to_owned() } else { quoted(key) }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// An advised time limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Walltime {
    /// Seconds, as are the next two.
    pub advised: f64,
    pub longest: f64,
    pub now: f64,
    /// Whether a job that asks for less keeps what it asked for.
    pub within_request: bool,
}

impl Walltime {
    pub fn at(&self, timing: &Timing) -> f32 {
        if self.within_request { timing.limit.min(self.advised as f32) } else { self.advised as f32 }
    }

    pub fn words(&self) -> String {
        format_seconds(self.advised)
    }
}

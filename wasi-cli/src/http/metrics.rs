//! Counts for Prometheus.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::Duration;

use allot_core::Decision;

use crate::editions::locked;

/// A destination's name may be made from the job.
const MOST_SERIES: usize = 1000;
const BUCKETS: [f64; 8] = [0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1.0, f64::INFINITY];

#[derive(Default)]
pub struct Metrics(Mutex<Counts>);

#[derive(Clone, Default)]
struct Counts {
    /// By status and destination.
    decisions: BTreeMap<(&'static str, String), u64>,
    responses: BTreeMap<u16, u64>,
    within: [u64; BUCKETS.len()],
    seconds: f64,
}

impl Metrics {
    pub fn count_decision(&self, decision: &Decision) {
        let mut key =
            (decision.status(), decision.placement().map(|placed| placed.destination.to_string()).unwrap_or_default());
        let decisions = &mut locked(&self.0).decisions;
        if decisions.len() >= MOST_SERIES && !decisions.contains_key(&key) {
            key.1 = "(other)".into();
        }
        *decisions.entry(key).or_default() += 1;
    }

    pub fn count_response(&self, status: u16, taken: Duration) {
        let (mut counts, seconds) = (locked(&self.0), taken.as_secs_f64());
        *counts.responses.entry(status).or_default() += 1;
        counts.seconds += seconds;
        counts.within.iter_mut().zip(BUCKETS).for_each(|(count, most)| *count += u64::from(seconds <= most));
    }

    /// Each gauge is its name, its description and its value.
    pub fn text(&self, gauges: &[(&str, &str, u64)]) -> String {
        let (Counts { decisions, responses, within, seconds }, mut text) = (locked(&self.0).clone(), String::new());
        let mut family = |name: &str, kind: &str, about: &str, lines: Vec<String>| {
            let _ = writeln!(text, "# HELP allot_{name} {about}\n# TYPE allot_{name} {kind}");
            text.extend(lines.iter().map(|line| format!("allot_{name}{line}\n")));
        };
        let escaped = |label: &str| label.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        let lines = decisions
            .iter()
            .map(|((status, to), count)| format!(r#"{{status="{status}",destination="{}"}} {count}"#, escaped(to)));
        family("decisions_total", "counter", "Decisions, but for dry runs.", lines.collect());
        let lines = responses.iter().map(|(code, count)| format!(r#"{{code="{code}"}} {count}"#));
        family("responses_total", "counter", "Responses to requests under /v1.", lines.collect());
        let lines = BUCKETS
            .iter()
            .zip(within)
            .map(|(most, count)| format!(r#"_bucket{{le="{}"}} {count}"#, most.to_string().replace("inf", "+Inf")));
        let totals = [format!("_sum {seconds}"), format!("_count {}", responses.values().sum::<u64>())];
        family("response_seconds", "histogram", "How long those took.", lines.chain(totals).collect());
        gauges.iter().for_each(|(name, about, value)| family(name, "gauge", about, vec![format!(" {value}")]));
        text
    }
}

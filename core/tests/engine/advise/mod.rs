//! Right-sizing, on generated histories.

mod doubt;
mod method;
mod names;
mod rules;
mod time;
mod writing;

use std::fmt::Write;
use std::rc::Rc;

use allot_core::advise::{Options, Report, ToolAdvice, advise};
use allot_core::history::{History, HistoryReader};
use allot_core::job::Job;
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;

const GIB: f64 = (1u64 << 30) as f64;
const UNKNOWN: f64 = f64::NAN;
const SITE: &str = "destinations:\n  local: {runner: local}\n";
const BWA: &str = "toolshed.g2.bx.psu.edu/repos/devteam/bwa/bwa_mem";

/// A history as CSV. Jobs come an hour apart and run for an hour; sizes are GiB.
#[derive(Clone, Default)]
struct Jobs {
    rows: String,
    count: u32,
    /// Cores, busy cores and GPU peak, for the jobs that are added next.
    processors: Option<(u32, f64, f64)>,
}

impl Jobs {
    /// `job` gives the input and the peak from a number that is spread evenly from 0 to 1, in no order.
    fn ending(mut self, state: &str, tool: &str, count: u32, request: f64, job: impl Fn(f64) -> (f64, f64)) -> Self {
        let bytes = |gib: f64| if gib.is_nan() { String::new() } else { ((gib * GIB) as u64).to_string() };
        let processors = self
            .processors
            .map_or(",,".to_owned(), |(cores, busy, gpu)| format!("{cores},{},{}", busy * 3600.0, bytes(gpu)));
        for index in 0..count {
            let (input, peak) = job((f64::from(index) * 0.618_034).fract());
            let (time, tool) = (1_750_000_000 + 3600 * self.count, tool.replace('"', "\"\""));
            writeln!(
                self.rows,
                "\"{tool}\",{time},{},{},{},3600,{state},{processors}",
                bytes(input),
                bytes(peak),
                bytes(request)
            )
            .unwrap();
            self.count += 1;
        }
        self
    }

    fn sized(self, tool: &str, count: u32, request: f64, peak: impl Fn(f64) -> f64) -> Self {
        self.ending("ok", tool, count, request, |share| (20.0 * share + 0.5, peak(20.0 * share + 0.5)))
    }

    /// Peaks within 2% below `peak`.
    fn steady(self, tool: &str, count: u32, request: f64, peak: f64) -> Self {
        self.ending("ok", tool, count, request, |share| (UNKNOWN, peak * (1.0 - 0.02 * share)))
    }

    fn using(self, cores: u32, busy: f64, gpu_peak: f64) -> Self {
        Self { processors: Some((cores, busy, gpu_peak)), ..self }
    }

    fn history(&self) -> History {
        let header = "tool,submitted,input_bytes,peak_mem_bytes,requested_mem_bytes,runtime_seconds,state,cores,cpu_seconds,peak_gpu_mem_bytes";
        let mut reader = HistoryReader::new(None);
        reader.read("jobs.csv", format!("{header}\n{}", self.rows).as_bytes()).unwrap();
        reader.finish().unwrap()
    }

    fn advise_with(&self, options: Options) -> Report {
        advise(&self.history(), None, None, &options).unwrap()
    }

    fn advise(&self) -> Report {
        self.advise_with(Options::default())
    }

    fn advise_over(&self, rules: &RuleSet) -> Report {
        advise(&self.history(), Some(rules), None, &Options::default()).unwrap()
    }
}

/// The history in a file that has `rows` eight times over, with `#` standing for the number of the round.
fn repeated(header: &str, rows: &str) -> History {
    let rounds: String = (1..=8).map(|round| format!("{}\n", rows.replace('#', &round.to_string()))).collect();
    let mut reader = HistoryReader::new(None);
    reader.read("history", format!("{header}\n{rounds}").as_bytes()).unwrap();
    reader.finish().unwrap()
}

fn jobs() -> Jobs {
    Jobs::default()
}

fn tool<'a>(report: &'a Report, name: &str) -> &'a ToolAdvice {
    report.tools.iter().find(|tool| tool.tool == name).unwrap()
}

/// The files are named `0.yml`, `1.yml` and so on.
fn load(texts: &[&str]) -> RuleSet {
    let rules = RuleSet::load(
        texts.iter().enumerate().map(|(index, text)| SourceFile::new(format!("{index}.yml"), text)).collect(),
    );
    let rules = rules.unwrap_or_else(|errors| panic!("{errors:?}\n{}", texts.join("---\n")));
    assert_eq!(rules.warnings(), []);
    rules
}

/// The memory and cores of a job with so many GiB of input, and these other keys of a job document.
fn given(rules: &RuleSet, tool: &str, input: f64, more: &str) -> (Option<f64>, Option<f64>) {
    let inputs = if input > 0.0 { format!("[{{\"size\": {}}}]", (input * GIB) as u64) } else { "[]".to_owned() };
    let job =
        Job::from_json(&format!("{{\"tool\": {}, \"inputs\": {inputs}{more}}}", serde_json::json!(tool))).unwrap();
    let decision = rules.decide(&Rc::new(job), &Default::default());
    let placement = decision.placement().unwrap_or_else(|| panic!("{decision:?}"));
    (placement.mem.as_f64(), placement.cores.as_f64())
}

fn memory(rules: &RuleSet, tool: &str, input: f64) -> Option<f64> {
    given(rules, tool, input, "").0
}

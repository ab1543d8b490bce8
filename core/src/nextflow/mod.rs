//! A whole `nextflow.config` for a pipeline's processes, with sizes that grow on retry.
//!
//! Each attempt of each process is a decision of its own, so a retry stays within the rules' limits and may move to
//! another queue.

mod scan;

use serde::Serialize;

pub use scan::{Process, scan};

use crate::data::Data;
use crate::decide::{Options, Placement};
use crate::job::{Job, Tool};
use crate::prelude::*;
use crate::render::{Settings, Target};
use crate::rules::RuleSet;
use crate::source::SourceFile;
use crate::value::Warning;

/// How often a task may be tried in all.
pub const ATTEMPTS: core::ops::RangeInclusive<u32> = 1..=20;

/// Laid over the rules for a retry. As rules of the last entry, these come after the process's own.
const GROWTH_RULES: &str = "\
tools:
  (?:.*):
    rules:
      - if: job.get_param_values(app)['grown_mem']
        mem: job.get_param_values(app)['grown_mem']
      - if: job.get_param_values(app)['grown_walltime']
        walltime: job.get_param_values(app)['grown_walltime']
";

/// Exit statuses of a task that was killed by a signal, as one that is out of memory or time is.
const RETRY: &str = "{ task.exitStatus in (130..145) ? 'retry' : 'terminate' }";

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Config {
    pub text: String,
    /// Why each process that is missing from the text has no place.
    pub unplaced: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// One attempt's directives, with their Groovy source.
type Directives = Rc<[(Str, Data)]>;

struct Writer<'a> {
    rules: &'a RuleSet,
    with_growth: RuleSet,
    settings: &'a Settings,
    options: &'a Options,
    warnings: Vec<Warning>,
}

/// The processes that `scripts` define or include under another name, and then those `named`, each once.
pub fn processes(scripts: &[String], named: &[String]) -> (Vec<Process>, Vec<Warning>) {
    let (defined, aliases): (Vec<_>, Vec<_>) = scripts.iter().map(|script| scan(script)).unzip();
    let mut found = defined.concat();
    for (name, original) in aliases.concat() {
        let original = found.iter().find(|process| process.name == original).cloned();
        found.extend(original.map(|original| Process { name, ..original }));
    }
    found.extend(named.iter().map(|name| Process { name: name.into(), ..Process::default() }));

    let (mut distinct, mut warnings) = (Vec::<Process>::new(), Vec::new());
    for process in found {
        match distinct.iter().find(|earlier| earlier.name == process.name) {
            None => distinct.push(process),
            Some(earlier) if *earlier == process || named.iter().any(|name| *name == process.name) => {}
            Some(_) => {
                let message = format!("process {} is defined twice; the first is used", process.name);
                warnings.push(Warning { code: "process-defined-twice".into(), message });
            }
        }
    }
    (distinct, warnings)
}

/// Attempt N gets N times the first one's memory and time, unless the rules size it by the parameter `attempt`.
pub fn config(rules: &RuleSet, processes: &[Process], attempts: u32, settings: &Settings, options: &Options) -> Config {
    let files = rules.sources().0.iter().cloned().chain([SourceFile::new("<retry>", GROWTH_RULES)]).collect();
    let mut writer = Writer { rules, with_growth: RuleSet::load_leniently(files), settings, options, warnings: vec![] };
    let (mut text, mut unplaced) = (String::from("process {\n"), Vec::new());
    if attempts > 1 {
        text += &format!("    errorStrategy = {RETRY}\n    maxRetries = {}\n", attempts - 1);
    }
    for process in processes {
        match writer.attempts(process, attempts) {
            Ok(each) => text += &block(&process.name, &each),
            Err(why) => unplaced.push(format!("process {}: {why}", process.name)),
        }
    }
    Config { text: text + "}\n", unplaced, warnings: writer.warnings }
}

impl Writer<'_> {
    fn attempts(&mut self, process: &Process, count: u32) -> Result<Vec<Directives>, String> {
        if !scan::is_name(&process.name) {
            return Err("a process's name has only letters, digits, `_` and `:`".into());
        }
        for directive in &process.unread {
            let message = format!("its own `{directive}` is not a plain amount, so the rules do not see it");
            self.warn(process, "directive-not-read", &message);
        }
        let (first, directives) = self.attempt(process, 1, None)?;
        let mut each = vec![directives];
        for number in 2..=count {
            let own = self.attempt(process, number, None);
            let is_unchanged = own.as_ref().is_ok_and(|(_, own)| *own == each[0]);
            let next = if is_unchanged { self.attempt(process, number, Some(&first)) } else { own };
            let next = next.and_then(|(_, next)| match value(&next, "executor") == value(&each[0], "executor") {
                true => Ok(next),
                false => Err("it would need another executor, which Nextflow cannot change on a retry".into()),
            });
            match next {
                Ok(next) => each.push(next),
                Err(why) => {
                    self.warn(process, "retry-not-grown", &format!("sizes stop growing at attempt {number}: {why}"));
                    break;
                }
            }
        }
        Ok(each)
    }

    fn attempt(
        &mut self,
        process: &Process,
        number: u32,
        grow: Option<&Placement>,
    ) -> Result<(Placement, Directives), String> {
        let times = |amount: Option<f64>| amount.map_or(Data::Null, |amount| Data::Float(amount * f64::from(number)));
        let labels = Data::list(process.labels.iter().cloned().map(Data::Str));
        let mut params = vec![("attempt", Data::Int(number.into())), ("labels", labels)];
        if let Some(first) = grow {
            params.push(("grown_mem", times(first.mem.as_f64())));
            params.push(("grown_walltime", times(first.allotment.walltime.map(|seconds| seconds as f64))));
        }
        let job = Rc::new(Job {
            tool: Tool { id: process.name.clone(), ..Tool::default() },
            params: Data::map(params),
            request: process.request.clone(),
            ..Job::default()
        });
        let decision = if grow.is_some() { &self.with_growth } else { self.rules }.decide(&job, self.options);
        let why_not = || decision.reason().map(|reason| reason.message.clone()).unwrap_or_default();
        let placement = decision.placement().ok_or_else(why_not)?;
        let rendered = placement.render(&job, Target::Nextflow, self.settings).map_err(|why| format!("it {why}"))?;
        let decided = decision.warnings.iter().filter(|warning| warning.code != crate::gpu::UNCHECKED);
        for warning in decided.chain(&rendered.warnings) {
            self.warn(process, &warning.code, &warning.message);
        }
        Ok((placement.clone(), rendered.data.as_map().unwrap_or_default().into()))
    }

    fn warn(&mut self, process: &Process, code: &str, message: &str) {
        let warning = Warning { code: code.into(), message: format!("process {}: {message}", process.name) };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

fn value<'a>(directives: &'a Directives, name: &str) -> &'a str {
    directives.iter().find(|(key, _)| key == name).and_then(|(_, source)| source.as_str()).unwrap_or("null")
}

/// A directive that differs between attempts becomes a closure of one expression, which the strict parser allows.
fn block(process: &str, attempts: &[Directives]) -> String {
    let names: OrderedMap<&Str, ()> =
        attempts.iter().flat_map(|each| each.iter()).map(|(name, _)| (name, ())).collect();
    let mut text = format!("\n    withName: '{process}' {{\n");
    for name in names.keys() {
        let mut values: Vec<&str> = attempts.iter().map(|directives| value(directives, name)).collect();
        let last = values.pop().unwrap_or_default();
        while values.pop_if(|earlier| *earlier == last).is_some() {}
        let choices: String =
            (1..).zip(values).map(|(number, value)| format!("task.attempt == {number} ? {value} : ")).collect();
        text += &match choices.is_empty() {
            true => format!("        {name} = {last}\n"),
            false => format!("        {name} = {{ {choices}{last} }}\n"),
        };
    }
    text + "    }\n"
}

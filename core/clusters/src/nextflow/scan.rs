//! A process as its own script describes it, with no config.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::gpu::{Accelerator, warning};
use allot_model::job::Request;

use super::asked::Asked;
use super::configs::Configs;
use super::groovy::{File, Value};
use super::script::Script;
use super::selectors::Call;
use super::setting::Setting;
use super::task::{Amount, Resource, Task};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Process {
    pub name: Str,
    pub labels: Vec<Str>,
    pub request: Request,
    /// Size directives that are not the same known amount at every attempt, and so are not in `request`.
    pub unread: Vec<Str>,
}

/// The processes that a script defines, and those that it includes under another name, as `(alias, original)`. There are
/// none if a bracket or string is not closed.
pub fn scan(script: &str) -> (Vec<Process>, Vec<(Str, Str)>) {
    let mut configs = Configs::unknown();
    let Ok(script) = Script::read(File::new("", script), &mut configs) else { return Default::default() };
    let aliases = script.includes.into_iter().filter(|include| include.name != include.original);
    let processes = script.processes.iter().map(|call| Process::of(&Task::new(&configs, call)));
    (processes.collect(), aliases.map(|include| (include.name, include.original)).collect())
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
                warnings.push(warning("process-defined-twice", message));
            }
        }
    }
    (distinct, warnings)
}

impl Process {
    fn of(task: &Task) -> Self {
        let (mut asked, later, mut unread) = (Asked::by(task, None), Asked::by(&task.at(2), None), Vec::new());
        for resource in Resource::ALL {
            if asked.amount(resource) == Amount::Unread || asked.amount(resource) != later.amount(resource) {
                asked = asked.with(resource, Amount::Unread);
                unread.push(resource.directive().into());
            }
        }
        let request = Request { gpus: Data::Null, ..asked.request() };
        Self { name: task.call.name.clone(), labels: task.call.labels.clone(), request, unread }
    }

    pub(super) fn call(&self) -> Call {
        let Self { name, labels, request, unread } = self;
        let mut call = Call {
            original: name.clone(),
            name: name.clone(),
            qualified: name.clone(),
            labels: labels.clone(),
            ..Call::default()
        };
        let card = Accelerator::read(&request.accelerator).unwrap_or_default();
        let amounts = [
            request.cores.as_f64(),
            request.mem.as_f64(),
            request.walltime.as_f64(),
            request.gpus.as_f64().or(card.count.map(f64::from)),
        ];
        for (resource, amount) in Resource::ALL.into_iter().zip(amounts) {
            let is_unread = unread.iter().any(|name| name == resource.directive());
            let mut value = if is_unread {
                Value::Unknown
            } else {
                amount.map(|amount| resource.value(amount)).unwrap_or_default()
            };
            let kind = request.accelerator.as_str().and_then(|text| text.split_once(':'));
            if let Some((kind, _)) = kind.filter(|_| resource == Resource::Gpus) {
                value = Value::Map(Rc::new(
                    [("limit".into(), value), ("type".into(), Value::text(kind))].into_iter().collect(),
                ));
            }
            call.directives.insert(resource.directive(), Setting::of(value));
        }
        call
    }
}

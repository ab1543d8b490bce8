//! Follows the workflows of a pipeline, to find each use of a process with its alias and its qualified name.

use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::gpu::warning;

use super::script::{Caller, Include, Script};
use super::selectors::Call;

const MOST_CALLS: usize = 20_000;

#[derive(Clone, Copy)]
enum Component<'a> {
    Process(&'a Call),
    Caller(&'a Script, &'a Caller),
}

struct Walk<'a> {
    scripts: &'a [Script],
    calls: Vec<(&'a Call, Call)>,
    entered: Vec<&'a Caller>,
    open: Vec<&'a Caller>,
}

/// A process that no workflow calls is there too, under its plain name, since a run may reach it in a way that is not
/// followed here.
pub fn calls(scripts: &[Script], warnings: &mut Vec<Warning>) -> Result<Vec<Call>, String> {
    let mut walk = Walk { scripts, calls: Vec::new(), entered: Vec::new(), open: Vec::new() };
    let workflows = || scripts.iter().flat_map(|script| script.callers.iter().map(move |caller| (script, caller)));
    for (script, caller) in workflows().filter(|(_, caller)| caller.name.is_none()) {
        walk.enter(script, caller, "")?;
    }
    // `-entry` can start any other workflow of a script that has an entry workflow.
    let has_entry = !walk.entered.is_empty();
    for (script, caller) in workflows().filter(|(_, caller)| caller.is_workflow) {
        let is_main = !has_entry || script.callers.iter().any(|caller| caller.name.is_none());
        if is_main && !walk.entered.iter().any(|entered| core::ptr::eq(*entered, caller)) {
            walk.enter(script, caller, &format!("{}:", caller.name.as_deref().unwrap_or_default()))?;
        }
    }
    let called = walk.calls.len();
    let defined = scripts.iter().flat_map(|script| &script.processes).map(|process| (process, &process.name, false));
    let included =
        scripts.iter().flat_map(|script| &script.includes).filter_map(|include| match included(scripts, include)? {
            Component::Process(process) => Some((process, &include.name, true)),
            Component::Caller(..) => None,
        });
    let (mut order, mut idle) = (OrderedMap::default(), Vec::new());
    for (process, name, is_included) in defined.chain(included) {
        order.insert(name.clone(), ());
        let is_in_use =
            |(origin, call): &(&Call, Call)| call.name == *name || !is_included && core::ptr::eq(*origin, process);
        if !walk.calls[..called].iter().any(is_in_use) {
            idle.push((process, Call { name: name.clone(), qualified: name.clone(), ..process.clone() }));
        }
    }

    let mut distinct = OrderedMap::<Str, (&Call, Call)>::default();
    for (origin, call) in walk.calls.into_iter().chain(idle) {
        let (first, _) = distinct.entry(call.qualified.clone()).or_insert((origin, call.clone()));
        let texts = |call: &Call| call.directives.iter().map(|(name, it)| (*name, it.code.clone())).collect::<Vec<_>>();
        if first.labels != origin.labels || texts(first) != texts(origin) {
            let message = format!("process {} is defined twice; the first is used", call.qualified);
            warnings.push(warning("process-defined-twice", message));
        }
    }
    let mut calls: Vec<Call> = distinct.into_values().map(|(_, call)| call).collect();
    calls.sort_by_cached_key(|call| order.get_index_of(&call.name));
    Ok(calls)
}

impl<'a> Walk<'a> {
    fn enter(&mut self, script: &'a Script, caller: &'a Caller, prefix: &str) -> Result<(), String> {
        if self.open.iter().any(|open| core::ptr::eq(*open, caller)) {
            return Ok(());
        }
        if self.open.len() >= limits::NESTING || self.calls.len() + self.entered.len() > MOST_CALLS {
            return Err(format!(
                "{}: its workflows make more than {MOST_CALLS} calls, or are nested too deeply",
                script.file.path
            ));
        }
        self.entered.push(caller);
        self.open.push(caller);
        for name in &caller.mentions {
            let include = || script.includes.iter().find(|include| include.name == *name);
            match defined(script, name).or_else(|| included(self.scripts, include()?)) {
                Some(Component::Process(process)) => {
                    let qualified = format!("{prefix}{name}").into();
                    self.calls.push((process, Call { name: name.clone(), qualified, ..process.clone() }));
                }
                Some(Component::Caller(home, inner)) if inner.is_workflow => {
                    self.enter(home, inner, &format!("{prefix}{name}:"))?;
                }
                Some(Component::Caller(home, function)) => self.enter(home, function, prefix)?,
                None => {}
            }
        }
        self.open.pop();
        Ok(())
    }
}

fn defined<'a>(script: &'a Script, name: &Str) -> Option<Component<'a>> {
    let process = script.processes.iter().find(|process| process.name == *name).map(Component::Process);
    let caller = || script.callers.iter().find(|caller| caller.name.as_ref() == Some(name));
    process.or_else(|| Some(Component::Caller(script, caller()?)))
}

/// By its path, or else by its name alone, as for scripts that were given without their paths.
fn included<'a>(scripts: &'a [Script], include: &Include) -> Option<Component<'a>> {
    let at_path = scripts.iter().filter(|script| include.is_from(script));
    at_path.chain(scripts).find_map(|script| defined(script, &include.original))
}

impl Include {
    pub fn is_from(&self, script: &Script) -> bool {
        let rest = self.path.as_ref().and_then(|path| script.file.path.strip_prefix(path));
        matches!(rest, Some(".nf" | "/main.nf"))
    }

    pub fn is_found(&self, scripts: &[Script]) -> bool {
        included(scripts, self).is_some()
    }
}

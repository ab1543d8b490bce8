//! HTCondor. One `require_gpus` expression says it all: beside it, `gpus_minimum_memory` can be dropped in silence.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::gpu::{Card, ModelName, Vendor, distinct};

use super::carry_htcondor::{self, Command, add_commands};
use super::draft::{Draft, text};
use super::quote;

pub fn description(draft: &mut Draft) -> (String, Data) {
    let name = draft.job.name.as_deref().and_then(|name| string(draft, "the tool's id", name));
    let mut all: Vec<Command> = name.map(|name| ("MY.JobBatchName".into(), name)).into_iter().collect();
    all.extend(commands(draft));
    all.extend(environment(draft).map(|variables| ("environment".into(), variables)));
    carry_htcondor::add_commands(draft, &mut all, &[]);
    (lines(&all), Data::map(all.into_iter().map(|(command, value)| (command, text(value)))))
}

pub fn lines(commands: &[Command]) -> String {
    commands.iter().map(|(command, value)| format!("{command} = {value}\n")).collect()
}

pub fn commands(draft: &mut Draft) -> Vec<Command> {
    let amounts = [
        ("request_cpus", draft.whole_cores().filter(|_| !draft.demand.exclusive)),
        ("request_memory", draft.mebibytes()),
        ("allowed_execute_duration", draft.walltime()),
    ];
    let amounts = amounts.into_iter().filter_map(|(command, amount)| Some((command.into(), amount?.to_string())));
    amounts.chain(cluster_commands(draft)).collect()
}

/// What Nextflow has no directive for.
pub fn cluster_commands(draft: &mut Draft) -> Vec<Command> {
    let mut commands = Vec::new();
    if draft.demand.exclusive {
        let cores = draft.whole_cores().unwrap_or(1);
        commands.push((
            "request_cpus",
            format!("ifThenElse(isUndefined(TARGET.TotalCpus), {cores}, int(TARGET.TotalCpus))"),
        ));
        commands.push(("requirements", format!("TARGET.Cpus == TARGET.TotalCpus && TARGET.Cpus >= {cores}")));
    }
    commands.extend(draft.whole_gpus().map(|count| ("request_gpus", count.to_string())));
    commands.extend(require_gpus(draft).map(|expression| ("require_gpus", expression)));
    if let Some(queue) = draft.demand.queue.as_deref().and_then(|queue| string(draft, "the queue", queue)) {
        let message = "HTCondor has no queues: `queue` is written as the attribute `AllotQueue`, for the pool's policy";
        draft.warn("queue-as-attribute", message);
        commands.push(("MY.AllotQueue", queue));
    }
    commands.into_iter().map(|(command, value): (&str, String)| (command.into(), value)).collect()
}

/// The test that each of the job's cards must pass.
pub fn require_gpus(draft: &mut Draft) -> Option<String> {
    let need = Some(&draft.demand.accelerator).filter(|_| draft.demand.wants_gpus())?;
    let cards: Vec<&Card> = draft.job.nodes.iter().filter_map(|verdict| verdict.node.card.as_ref()).collect();
    let mut tests = Vec::new();
    let models = any_named(draft, need.models(), &cards);
    tests.extend(models);
    tests.extend(any_named(draft, need.exclude_models(), &cards).map(|test| format!("!{test}")));
    if let Some(mem) = need.least_mem() {
        let sizes: Vec<f64> = cards.iter().filter_map(|card| card.mem).collect();
        tests.push(format!("GlobalMemoryMb >= {}", draft.job.catalogue.least_reported(mem, &sizes)));
    }
    tests.extend(need.min_compute.map(|compute| format!("Capability >= {compute}")));
    // Older NVIDIA drivers leave their own name out of a card's.
    tests.extend(need.implied_vendor().map(|vendor| match vendor {
        Vendor::Nvidia => format!("!{}", name_matches("AMD|Radeon|Instinct|Intel")),
        Vendor::Amd => name_matches("AMD|Radeon|Instinct"),
        Vendor::Intel => name_matches("Intel"),
    }));
    let is_slice = |name: &Str| draft.job.catalogue.name(name).slice.is_some();
    let names_whole_cards =
        !need.models().is_empty() && !need.models().iter().any(is_slice) && need.least_mem().is_none();
    let avoids_slices = draft.unwanted().iter().any(|seat| seat.card.is_slice());
    if need.whole == Some(true)
        || ((names_whole_cards || avoids_slices) && !draft.wanted().iter().any(|seat| seat.card.is_slice()))
    {
        tests.push(format!("!{}", name_matches("MIG")));
    }
    if need.whole != Some(true) && draft.unwanted().iter().any(|seat| seat.card.is_never_whole) {
        draft.warn(
            "may-get-share",
            "HTCondor offers a shared card as several that look whole, so the job may get a share",
        );
    }
    if need.whole == Some(true) && cards.iter().any(|card| card.shares > 1) && !draft.demand.exclusive {
        draft.cannot("the job needs a whole card, but HTCondor offers a shared card as several that look whole");
    }
    (!tests.is_empty()).then(|| tests.join(" && "))
}

fn any_named(draft: &mut Draft, names: &[Str], cards: &[&Card]) -> Option<String> {
    let catalogue = &draft.job.catalogue;
    let mut tests = Vec::new();
    for written in names {
        // HTCondor knows the driver's name for a card, not the site's.
        let typed = cards.iter().find(|card| !catalogue.knows(written) && card.has_type(written));
        let name = typed.map_or_else(|| catalogue.name(written), |card| card.name.clone());
        let driver_names = catalogue.variants(&name).into_iter().filter_map(|model| model.driver_name.as_deref());
        let others = driver_names.map(ModelName::parse).filter(|other| !other.same_model(&name));
        let spelt = catalogue.family(&name).map_or(&name.words, |model| &model.parsed.words);
        let spellings = others.chain([ModelName { words: spelt.clone(), ..name.clone() }]);
        match spellings.map(|name| is_named(draft, &name)).collect::<Option<Vec<_>>>() {
            Some(found) => tests.extend(found),
            None => draft.cannot(format!("`{}` is no name that a GPU's driver could give", written.escape_debug())),
        }
    }
    match &distinct(tests)[..] {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(format!("({})", several.join(" || "))),
    }
}

/// The pattern takes whole words, so `A10` finds neither `A100` nor `A10G`, and `3090` does not find `3090 Ti`.
fn is_named(draft: &Draft, name: &ModelName) -> Option<String> {
    if !name.words.iter().all(|word| quote::is_made_of(word, "")) || (name.words.is_empty() && name.slice.is_none()) {
        return None;
    }
    let mut tests = Vec::new();
    if !name.words.is_empty() {
        let words = name.words.join(".?").to_ascii_uppercase();
        let (before, after) = ("(?<![a-z0-9])", "(?![a-z0-9]| Ti| Ada)");
        tests.push(name_matches(&format!("{before}{words}{after}")));
    }
    tests.extend(name.form.map(|form| match form {
        "sxm" => format!("!{}", name_matches("PCIe|NVL")),
        other => name_matches(other),
    }));
    match (&name.slice, name.mem) {
        (Some(slice), _) => tests.push(name_matches(&format!("MIG.{slice}"))),
        (None, Some(mem)) => {
            let least = draft.job.catalogue.least_reported(mem, &[]);
            tests.push(format!("GlobalMemoryMb >= {least} && GlobalMemoryMb <= {}", (mem * 1024.0) as u64));
        }
        (None, None) => {}
    }
    Some(if let [only] = &tests[..] { only.clone() } else { format!("({})", tests.join(" && ")) })
}

fn name_matches(pattern: &str) -> String {
    format!("regexp(\"{pattern}\", DeviceName, \"i\")")
}

fn string(draft: &mut Draft, what: &str, text: &str) -> Option<String> {
    let quoted = quote::classad(text);
    if quoted.is_none() {
        let text = text.escape_debug();
        draft.cannot(format!("{what} `{text}` holds a line break, `$$` or a backslash that a submit file cannot keep"));
    }
    quoted
}

fn environment(draft: &mut Draft) -> Option<String> {
    let mut pairs = Vec::new();
    for (name, value) in draft.variables() {
        match quote::submit_text(&value) {
            Some(value) => pairs.push(format!("{name}='{}'", value.replace('\'', "''").replace('"', "\"\""))),
            None => {
                draft.cannot(format!("`{name}` in `env` holds a line break or `$$`, which a submit file cannot keep"))
            }
        }
    }
    (!pairs.is_empty()).then(|| format!("\"{}\"", pairs.join(" ")))
}

/// For Nextflow, which has directives for the rest.
pub fn commands_for_nextflow(draft: &mut Draft) -> Vec<Command> {
    let (all, mut commands) = (commands(draft), cluster_commands(draft));
    let directives: Vec<Command> = all.into_iter().filter(|command| !commands.contains(command)).collect();
    add_commands(draft, &mut commands, &directives);
    commands
}

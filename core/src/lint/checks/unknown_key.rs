//! Keys that the format does not have. Loading finds most; this adds where they belong.

use crate::lint::subject::{Holder, Subject};
use crate::lint::{Check, Report, known_params};
use crate::prelude::*;
use crate::rules::{Kind, TagType};
use crate::source::yaml::Node;
use crate::source::{Span, did_you_mean};

pub const CHECK: Check = Check {
    code: "unknown-key",
    tpv_code: Some("T104"),
    about: "The format has no such key in this place, so its value has no effect. Most are a slip of the keyboard, \
        another scheduler's word, or a line with the wrong indentation.",
    bad: "
tools:
  fold:
    gpu: 1",
    good: "
tools:
  fold:
    gpus: 1",
    run,
    ..Check::ON_LOAD
};

/// What other schedulers and older versions of TPV call our keys.
const OTHER_WORDS: &[(&str, &str)] = &[
    ("cores", "cpu cpus ncpus slots threads nthreads ntasks processors procs vcpus num_cores num_cpus cpus_per_task"),
    ("mem", "memory ram mem_gb mem_mb memory_gb vmem"),
    ("gpus", "ngpus num_gpus gpu_count gres"),
    ("max_mem", "max_memory max_ram"),
    ("max_cores", "max_cpus"),
    ("max_accepted_mem", "max_accepted_memory"),
    ("max_accepted_cores", "max_accepted_cpus"),
    ("env", "environment environ envs"),
    ("params", "parameters"),
    ("inherits", "extends parent"),
    ("scheduling", "tags"),
    ("if", "when condition match"),
    ("walltime", "time runtime time_limit"),
];

fn run(subject: &Subject, report: &mut Report) {
    let mut advice = OrderedMap::<Span, String>::default();
    for holder in &subject.holders {
        for (key, value) in holder.node.as_map().unwrap_or_default() {
            let is_extra = key.as_str().filter(|name| holder.entity.extras.get(name).is_some());
            advice.extend(is_extra.and_then(|name| Some((key.span, in_entry(holder, name, value)?))));
        }
        for (key, _) in holder.pairs("scheduling") {
            let is_own = holder.entity.kind.keys().any(|known| key.as_str() == Some(known));
            advice.extend(is_own.then(|| (key.span, "it is a key of the entry; indent it less".into())));
        }
        let env = holder.node.get("env").and_then(Node::as_list).unwrap_or_default();
        env.iter()
            .for_each(|item| only(report, item, "an item of `env`", &["name", "value", "raw", "file", "execute"]));
        for (_, handler) in holder.pairs("resubmit") {
            only(report, handler, "`resubmit`", &["condition", "destination", "environment", "handler", "delay"]);
        }
    }
    for (key, value) in subject.rules.files().iter().filter_map(|file| file.document.as_ref()?.as_map()).flatten() {
        advice.extend(at_top_level(key, value).map(|help| (key.span, help)));
    }
    for problem in subject.rules.problems().iter().filter(|problem| problem.code == CHECK.code && problem.fix.is_none())
    {
        report.add(problem.clone().maybe_help(advice.swap_remove(&problem.span)));
    }
}

fn in_entry(holder: &Holder, name: &str, value: &Node) -> Option<String> {
    let is_key = |kind: Kind, key: &str| kind.keys().any(|known| known == key);
    let ours = OTHER_WORDS.iter().find(|(_, words)| words.split(' ').any(|word| word.eq_ignore_ascii_case(name)));
    Some(match ours {
        Some((ours, _)) if is_key(holder.entity.kind, ours) => format!("here that is called `{ours}`"),
        _ if known_params::is_known(name) => "it is a destination parameter; move it under `params`".into(),
        _ if TagType::named(name).is_some() => "move it under `scheduling`".into(),
        _ if is_key(Kind::Rule, name) => "only rules take it; move it into an item of `rules`".into(),
        _ if is_key(Kind::Destination, name) && name != "rules" => "only a destination's own entry takes it".into(),
        _ if is_entry(value) => "this looks like an entry of its own; indent it less".into(),
        _ if !name.contains(char::is_lowercase) => {
            "this looks like an environment variable; move it under `env`".into()
        }
        _ => return None,
    })
}

fn at_top_level(key: &Node, value: &Node) -> Option<String> {
    let name = key.as_str()?;
    let section = match name {
        "default_inherits" | "context" | "language" => return Some("move it under `global`".into()),
        _ if !is_entry(value) => return None,
        _ if value.get("runner").is_some() => "destinations",
        _ if name.contains('@') => "users",
        _ => "tools",
    };
    Some(format!("this looks like an entry; indent it under `{section}`"))
}

fn is_entry(value: &Node) -> bool {
    Kind::Destination.keys().any(|key| value.get(key).is_some())
}

fn only(report: &mut Report, mapping: &Node, place: &str, known: &[&str]) {
    for (key, _) in mapping.as_map().unwrap_or_default() {
        let name = key.key_text();
        if !known.contains(&name.as_str()) {
            let help = did_you_mean(&name, known.iter().copied());
            let help = help.unwrap_or_else(|| format!("the keys here are `{}`", known.join("`, `")));
            report.warning(key.span, format!("unknown key `{name}` in {place} means nothing to Galaxy"), help);
        }
    }
}

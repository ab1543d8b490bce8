//! Names that are not defined at the moment when the code runs.

use allot_base::prelude::*;
use allot_base::source::{Severity, did_you_mean};
use allot_engine::galaxy;
use allot_engine::rules::{Field, Kind, Shape};
use allot_lang::script::python::Node;
use allot_lang::script::python::ast::Expr;
use allot_lang::script::{Mode, builtins, modules, names};

use crate::lint::analysis::{Analysis, Block, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::free_names::{self, Assigned, Read};
use crate::lint::tree::{self, Call};

pub const CHECK: Check = Check {
    code: "undefined-name",
    tpv_code: Some("T103"),
    about: "Nothing defines this name when the code runs, so the job fails with a `NameError`. Each block has its \
        own variables and imports. `cores`, `mem` and `gpus` exist only after the rules of tools, roles and \
        users have run, and are worked out in the order `gpus`, `cores`, `mem`.",
    bad: "
tools:
  fold:
    gpus: 1
    rules:
      - if: gpus > 0
        mem: 64",
    good: "
tools:
  fold:
    gpus: 1
    rules:
      - if: entity.gpus > 0
        mem: 64",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let mut context = OrderedMap::<&str, ()>::default();
    let tables =
        analysis.stanzas.iter().map(|stanza| &stanza.entity.context).chain([&analysis.rules.globals().context]);
    context.extend(tables.flat_map(|table| table.entries()).map(|(name, _)| (&**name, ())));
    context.extend(analysis.blocks.iter().flat_map(set_by_code).map(|name| (name, ())));
    for block in analysis.blocks.iter().filter(|block| !expects_missing_names(block)) {
        let mut reported = OrderedMap::<&str, ()>::default();
        for read in block.reads().iter().filter(|read| !context.contains_key(read.name.as_str())) {
            if is_given(block, &read.name) || reported.insert(&read.name, ()).is_some() {
                continue;
            }
            let span = analysis.span(block, &read.range);
            if super::shell_braces::is_shell_variable(block, read) {
                super::shell_braces::report_on(analysis, block, read, report);
            } else if analysis.all_loaded || is_set_late(&read.name) || read.own != Assigned::No {
                let (message, help) = explain(analysis, block, read, &context);
                let help = super::unknown_attribute::successor_of(&read.name).unwrap_or(help);
                report.say(
                    if read.own == Assigned::Sometimes { Severity::Warning } else { Severity::Error },
                    span,
                    message,
                    help,
                );
            }
        }
    }
}

/// The keys in code that changes `entity.context`.
pub(super) fn set_by_code<'a>(block: &'a Block) -> Vec<&'a str> {
    let nodes = if block.code.text.contains(".context") { tree::nodes(block.tree()) } else { Vec::new() };
    let is_context = |container: &Expr| tree::entity_attribute(container) == Some("context");
    let mut names = Vec::new();
    for node in nodes {
        match node {
            Node::Target(target) => {
                names.extend(tree::lookup(target).filter(|(of, _)| is_context(of)).map(|(_, key)| key))
            }
            Node::Expression(found)
                if let Some(call) = Call::of(found)
                    && call.name != "get"
                    && call.receiver.is_some_and(is_context) =>
            {
                names.extend(call.keywords.iter().filter_map(|keyword| Some(keyword.name.as_ref()?.text.as_str())));
                names.extend(block.expressions().into_iter().filter_map(Expr::as_str));
            }
            _ => {}
        }
    }
    names
}

pub(super) fn expects_missing_names(block: &Block) -> bool {
    ["NameError", "locals", "globals", "vars"].iter().any(|name| block.read_of(name).is_some())
        || (!block.is_python() && block.code.text.contains("is_def_var"))
}

/// The amounts, and what is evaluated after them.
fn is_set_late(name: &str) -> bool {
    Field::named(name).is_some_and(|field| field.shape() == Shape::Amount)
        || matches!(name, "candidate_destinations" | "env" | "params" | "resubmit" | "dest_name")
}

/// Whether the engine may have set the name by the time that the block runs.
pub(super) fn is_given(block: &Block, name: &str) -> bool {
    let is_job_side = block.stanza.kind() != Kind::Destination;
    // The steps of a decision that set variables, in order.
    let step = match block.stage {
        _ if block.stage.is_rule_code() && is_job_side => 0,
        Stage::Field(field) if field.shape() == Shape::Amount && is_job_side => field as usize,
        Stage::Env | Stage::Field(Field::Rank | Field::If | Field::Execute | Field::Fail) => 20,
        Stage::Field(field) if field.shape() == Shape::Amount => 20,
        Stage::Params => 21,
        Stage::Resubmit => 22,
        Stage::Field(Field::HandlerTags) => 24,
        Stage::Field(_) => 23,
    };
    match name {
        "candidate_destinations" => step >= 20,
        "walltime" | "exclusive" | "queue" | "accelerator" => step >= 20,
        "render" => step > 20 || block.stage == Stage::Env,
        "env" => step > 20,
        "params" => step > 21,
        "resubmit" => step > 22,
        "dest_name" => step > 23,
        "entity" | "self" | "mapper" | "open" => true,
        _ if let Some(field) = Field::named(name).filter(|field| field.shape() == Shape::Amount) => {
            step > field as usize
        }
        _ => {
            [galaxy::VARIABLES, names::RESERVED, names::LOADER_GLOBALS].iter().any(|names| names.contains(&name))
                || builtins::lookup(name).is_some()
                || builtins::is_left_out(name)
        }
    }
}

fn explain(analysis: &Analysis, block: &Block, read: &Read, context: &OrderedMap<&str, ()>) -> (String, String) {
    let (name, key) = (read.name.as_str(), block.key);
    let sets_it = |other: &&Block| free_names::bindings(other.tree()).contains_key(name);
    let siblings = block.stanza.definition.rules.iter().flat_map(|(_, rule)| analysis.rule_code(rule));
    let (message, help) = match name {
        _ if is_set_late(name) && block.stage.is_rule_code() && Field::named(name).is_some() => (
            format!("is not set yet when a {}'s rules run", block.stanza.kind().noun()),
            format!("use `entity.{name}`"),
        ),
        _ if is_set_late(name) && block.stage.amount().is_some() => (
            format!("is not set yet when `{key}` is worked out"),
            "the order is the `min_` and `max_` keys, `gpus`, `cores`, `mem`".into(),
        ),
        "params" | "env" => (
            "is not set yet here".into(),
            format!("use `entity.{name}`; a job's own parameters are `job.get_param_values(app)`"),
        ),
        _ if read.own == Assigned::Later => ("is used before it is set".into(), "give it a value first".into()),
        _ if read.own == Assigned::Sometimes => {
            ("is only set on some paths to here".into(), "give it a value before the `if`".into())
        }
        _ if modules::find(name).is_some() || matches!(name, "os" | "sys" | "time") => {
            ("is not imported".into(), format!("add `import {name}` to this block"))
        }
        _ if let Some(other) = siblings.into_iter().find(sets_it) => {
            let line = analysis.line(other.code.span, block.code.span);
            (
                format!("is local to the `{}` on {line}", other.key),
                "each block has its own variables; put shared values under `context`".into(),
            )
        }
        _ => ("is not defined".into(), suggest(block, name, context)),
    };
    (format!("`{name}` {message}"), help)
}

fn suggest(block: &Block, name: &str, context: &OrderedMap<&str, ()>) -> String {
    if let Some(helper) = galaxy::helpers::SIGNATURES.iter().find(|helper| helper.name == name) {
        return format!("did you mean `helpers.{}`?", helper.name);
    }
    let own = free_names::bindings(block.tree());
    let given = ["cores", "mem", "gpus", "entity", "log", "True", "False", "None"];
    let fixed = [galaxy::VARIABLES, names::RESERVED, &given].into_iter().flatten().copied().chain(builtins::names());
    let candidates = own.keys().chain(context.keys()).copied().chain(fixed.map(|name| -> &str { name }));
    match (name, did_you_mean(name, candidates)) {
        ("null" | "nil" | "None", _) if !block.is_python() => "Rhai's nothing is `()`".into(),
        ("True" | "False", _) => format!("write `{}`", name.to_ascii_lowercase()),
        ("null" | "nil", _) => "did you mean `None`?".into(),
        ("memory", _) => "did you mean `mem`?".into(),
        (_, Some(meant)) => meant,
        _ if block.code.mode == Mode::Template => {
            "set it under `context`; for the braces themselves, write `{{` and `}}`".into()
        }
        _ => "import it, set it under `context`, or put text in quotes".into(),
    }
}

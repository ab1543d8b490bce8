//! Fractions where a scheduler wants a whole number.

use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::rules::{Entity, Entry, Field, Kind};
use allot_lang::script::python::ast::{Constant, Expr, ExprKind};
use allot_lang::value::{Operator, Value};

use crate::lint::analysis::{Analysis, Block, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::tree::{self, Call, Slot};

pub const CHECK: Check = Check {
    code: "fractional-amount",
    about: "The amount can be a fraction here, even just `4.0`, but the option only takes a whole number, so the \
        scheduler or program refuses the job.",
    bad: r#"
tools:
  .*: {cores: "max(1, input_size / 2)", mem: 8}
destinations:
  cluster:
    runner: slurm
    params: {native_specification: "--ntasks={cores}"}"#,
    good: r#"
tools:
  .*: {cores: "max(1, input_size / 2)", mem: 8}
destinations:
  cluster:
    runner: slurm
    params: {native_specification: "--ntasks={int(cores)}"}"#,
    run,
    ..Check::ON_LOAD
};

const OPTIONS: &str = "--ntasks --ntasks-per-node --cpus-per-task --nodes --gpus --gpus-per-node --mem --mem-per-cpu \
    --threads -n -c -Xmx -Xms ncpus ngpus ppn smp :mem";
const KEY_ENDINGS: &str = "request_cpus request_gpus local_slots _threads _slots _cores _cpus";

fn run(analysis: &Analysis, report: &mut Report) {
    for block in analysis.blocks.iter().filter(|block| matches!(block.stage, Stage::Env | Stage::Params)) {
        for slot in block
            .result()
            .map(tree::slots)
            .unwrap_or_default()
            .iter()
            .filter(|slot| !slot.has_spec && wants_whole(block.key, slot))
        {
            let mut source = None;
            let mut is_fractional = |name: &str| {
                source = Field::named(name).and_then(|field| fractional_setting(analysis, block, field));
                source.is_some()
            };
            if may_be_fraction(slot.value, block.is_python(), &mut is_fractional) {
                let (span, text) =
                    (analysis.span(block, &slot.value.range), tree::brief(block.text(&slot.value.range)));
                let why = source.map(|source| format!(" ({})", analysis.line(source, span))).unwrap_or_default();
                let help = if block.is_python() {
                    format!("write `{{int({text})}}`")
                } else {
                    format!("write `{{to_int({text})}}`")
                };
                report.warning(
                    span,
                    format!("`{text}` can be a fraction{why}, but only a whole number is valid here"),
                    help,
                );
            }
        }
    }
}

fn wants_whole(key: &str, slot: &Slot) -> bool {
    let (option, key) = (slot.before.trim_end_matches(['=', ' ']), key.to_ascii_lowercase());
    let last_word = option.rsplit(' ').next().unwrap_or_default();
    let is_option = |name: &str| if name.starts_with('-') { last_word == name } else { last_word.ends_with(name) };
    OPTIONS.split(' ').any(is_option)
        || (last_word.contains("gpu:") && last_word.ends_with(':'))
        || (slot.before.is_empty()
            && slot.after.is_empty()
            && KEY_ENDINGS.split(' ').any(|ending| key.ends_with(ending)))
}

/// A setting that can give the amount a fraction in a job that gets to this block.
fn fractional_setting(analysis: &Analysis, block: &Block, field: Field) -> Option<Span> {
    let in_entity = |entity: &Entity| {
        let mut entities = [entity].into_iter().chain(entity.rules().iter().map(|(_, rule)| &**rule));
        entities.find_map(|entity| {
            let setting = entity[field].as_ref()?;
            let is_fraction = match analysis.block(setting) {
                Some(formula) => may_be_fraction(formula.result()?, formula.is_python(), &mut |_| false),
                None => matches!(setting.value, Value::Float(_)),
            };
            setting.span().filter(|_| is_fraction)
        })
    };
    let is_kept =
        |heir: &&Entry| block.stanza.is_rule() || heir.entity.code().iter().any(|code| code.span == block.code.span);
    analysis.heirs(block.stanza.definition).filter(is_kept).find_map(|heir| match heir.entity.kind {
        Kind::Tool => in_entity(&heir.entity),
        _ if heir.entity[field].is_some() => in_entity(&heir.entity),
        _ => analysis
            .merged_of(Kind::Tool)
            .filter(|tool| tool.entity.tags.clashes(&heir.entity.offered).next().is_none())
            .find_map(|tool| in_entity(&tool.entity)),
    })
}

fn may_be_fraction(expression: &Expr, is_python: bool, variable: &mut dyn FnMut(&str) -> bool) -> bool {
    let parts: Vec<&Expr> = match &expression.kind {
        ExprKind::Constant(constant) => return matches!(constant, Constant::Float(_)),
        ExprKind::Name(name) => return name == "input_size" || variable(name),
        ExprKind::Binary { operator: Operator::Divide, .. } if is_python => return true,
        ExprKind::Binary { left, right, .. } | ExprKind::Conditional { then: left, otherwise: right, .. } => {
            vec![left, right]
        }
        ExprKind::Or(parts) => parts.iter().collect(),
        _ => match Call::of(expression) {
            Some(call) if matches!(call.name, "float" | "input_size" | "get_input_size" | "sqrt") => return true,
            Some(call)
                if matches!(call.name, "min" | "max" | "abs") || (call.name == "round" && call.arguments.len() > 1) =>
            {
                call.arguments.iter().collect()
            }
            _ => Vec::new(),
        },
    };
    parts.into_iter().any(|part| may_be_fraction(part, is_python, variable))
}

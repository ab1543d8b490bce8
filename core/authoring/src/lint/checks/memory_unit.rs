//! Memory that is written in one unit and read in another.

use allot_base::prelude::*;
use allot_engine::rules::Field;
use allot_lang::script::python::ast::{Expr, ExprKind};
use allot_lang::value::Operator;

use crate::lint::analysis::{Analysis, Stage};
use crate::lint::check::{Check, Report};
use crate::lint::sizes;
use crate::lint::tree::{self, Call, Slot};

pub const CHECK: Check = Check {
    code: "memory-unit",
    about: "`mem` is in GiB. Slurm and HTCondor read a bare number as MiB, and Java, Docker and Kubernetes as bytes. \
        The job then gets a thousandth of its memory, or asks for a thousand times too much.",
    bad: r#"
tools:
  .*: {mem: 16}
destinations:
  pool:
    runner: condor
    params: {request_memory: "{mem}"}"#,
    good: r#"
tools:
  .*: {mem: 16}
destinations:
  pool:
    runner: condor
    params: {request_memory: "{mem}G"}"#,
    run,
    ..Check::ON_LOAD
};

/// Units, as powers of 1024.
const UNITS: [&str; 5] = ["bytes", "KiB", "MiB", "GiB", "TiB"];
const GIB: usize = 3;
/// What a bare number means after these options.
const OPTIONS: [(&str, usize); 11] = [
    ("--mem", 2),
    ("--mem-per-cpu", 2),
    ("--mem-per-gpu", 2),
    ("-Xmx", 0),
    ("-Xms", 0),
    ("--memory", 0),
    ("--shm-size", 0),
    ("h_vmem", 0),
    ("mem_free", 0),
    (":mem", 0),
    ("-l mem", 0),
];
/// The same, for the whole value of a key with these endings.
const KEYS: [(&str, usize); 8] = [
    ("request_memory", 2),
    ("docker_memory", 0),
    ("requests_memory", 0),
    ("limits_memory", 0),
    ("_mb", 2),
    ("_mib", 2),
    ("_gb", 3),
    ("_mb_per_slot", 2),
];
/// More GiB than all but the very largest machines have.
const SURELY_MIB: f64 = 4000.0;

fn run(analysis: &Analysis, report: &mut Report) {
    for block in analysis
        .blocks
        .iter()
        .filter(|block| matches!(block.stage, Stage::Env | Stage::Params) && block.read_of("mem").is_some())
    {
        for slot in block.result().map(tree::slots).unwrap_or_default() {
            let (Some(scale), Some(unit)) = (scale(slot.value), unit(block.key, &slot)) else { continue };
            let steps = libm::round(libm::log2(scale) / 10.0) as i64;
            let Some(given) =
                usize::try_from(GIB as i64 - steps).ok().filter(|given| *given != unit && *given < UNITS.len())
            else {
                continue;
            };
            let message = format!("this number is in {}, but is read as {}", UNITS[given], UNITS[unit]);
            let right = ["int(mem * 1024**3)", "int(mem * 1024**2)", "int(mem * 1024)", "int(mem)", "mem / 1024"][unit];
            report.warning(
                analysis.span(block, &slot.value.range),
                message,
                format!("write `{{{right}}}`, or the right unit after it"),
            );
        }
    }
    let largest =
        analysis.destinations().iter().filter_map(|it| it.entity.number(Field::MaxAcceptedMem)).fold(0.0, f64::max);
    for stanza in &analysis.stanzas {
        if let Some((mem, span)) = stanza
            .entity
            .number(Field::Mem)
            .filter(|mem| *mem >= SURELY_MIB && *mem > largest)
            .zip(stanza.key_span("mem"))
        {
            let help = format!("if that is MiB, write {}", libm::round(mem / 102.4) / 10.0);
            report.warning(span, format!("`mem` is in GiB, so this asks for {mem} GiB"), help);
        }
    }
}

/// About how many times `mem` the expression is.
fn scale(expression: &Expr) -> Option<f64> {
    let factor = |other: &Expr| {
        sizes::number(other).filter(|it| *it > 0.0).or((other.as_name() == Some("cores")).then_some(1.0))
    };
    match &expression.kind {
        ExprKind::Name(name) => (name == "mem").then_some(1.0),
        ExprKind::Or(parts) => scale(parts.first()?),
        ExprKind::Binary { left, operator, right } => match operator {
            Operator::Multiply if let Some(factor) = factor(left) => Some(factor * scale(right)?),
            Operator::Multiply => Some(scale(left)? * factor(right)?),
            Operator::Divide | Operator::FloorDivide => Some(scale(left)? / factor(right)?),
            Operator::Add | Operator::Subtract => scale(left),
            _ => None,
        },
        _ => {
            let call = Call::of(expression).filter(|it| {
                matches!(it.name, "int" | "round" | "ceil" | "floor" | "float" | "min" | "max" | "to_int")
            })?;
            call.arguments.iter().chain(call.receiver).find_map(scale)
        }
    }
}

/// The unit that the value is read in, if that can be told.
fn unit(key: &str, slot: &Slot) -> Option<usize> {
    let suffix =
        slot.after.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default().to_ascii_lowercase();
    if !suffix.is_empty() {
        return ["b", "k", "m", "g", "t"]
            .iter()
            .position(|unit| matches!(suffix.strip_prefix(unit), Some("" | "b" | "i" | "ib")));
    }
    let (option, key) = (slot.before.trim_end_matches(['=', ' ']), key.to_ascii_lowercase());
    let all_loaded = slot.before.is_empty() && slot.after.is_empty();
    let is_scaled = slot.after.starts_with(|next: char| next.is_ascii_digit());
    let known = OPTIONS
        .iter()
        .find(|(name, _)| option.ends_with(name) && !is_scaled)
        .or(KEYS.iter().find(|(name, _)| all_loaded && key.ends_with(name)));
    known.map(|(_, unit)| *unit)
}

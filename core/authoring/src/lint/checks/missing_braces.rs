//! Code in a template that lacks its braces.

use allot_base::prelude::*;
use allot_base::source::Severity;
use allot_lang::script::python::ast::ExprKind;
use allot_lang::script::{Mode, python};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::free_names::{self, Read};
use crate::lint::tree;

pub const CHECK: Check = Check {
    code: "missing-braces",
    about: "Values under `env` and `params` are templates. Without single braces around it, code is passed on as \
        text.",
    bad: "
tools:
  fold:
    mem: 8
    env:
      HEAP_MB: mem * 900",
    good: r#"
tools:
  fold:
    mem: 8
    env:
      HEAP_MB: "{mem * 900}""#,
    run,
    ..Check::ON_LOAD
};

const AMOUNTS: [&str; 4] = ["cores", "mem", "gpus", "input_size"];

fn run(analysis: &Analysis, report: &mut Report) {
    for stanza in &analysis.stanzas {
        for (key, value) in stanza.pairs("env").into_iter().chain(stanza.pairs("params")) {
            let Some(text) = value.as_str().filter(|text| AMOUNTS.iter().any(|name| text.contains(name))) else {
                continue;
            };
            let wants_number = wants_number(&key.key_text().to_ascii_lowercase());
            if is_code(text, wants_number) {
                let message = format!("this is passed on as the text `{}`, not worked out", tree::brief(text));
                let braced = format!("\"{{{}}}\"", text.trim());
                let problem = report.problem(Severity::Warning, value.span, message, format!("write `{braced}`"));
                let is_safe = analysis.is_written_as(value.span, text) && !text.contains(['"', '\\', '\n']);
                // `cores` and `gpus-2` are also what a setting or a partition may be called.
                let problem = problem.guess_unless(wants_number && text.contains(['*', '(']));
                report.add(if is_safe { problem.fix("add braces", value.span, braced) } else { problem });
            } else if let Some((written, name)) =
                AMOUNTS.into_iter().find_map(|name| Some((unbraced(text, name)?, name)))
            {
                report.warning(
                    value.span,
                    format!("`{written}` is passed on as text, without its value"),
                    format!("write `{{{name}}}`"),
                );
            }
        }
    }
}

fn wants_number(key: &str) -> bool {
    let has_any = |words: &str| words.split(' ').any(|word| key.contains(word));
    has_any("mem heap cpu core thread slot gpu proc task job") && !has_any("formula expr note comment")
}

/// Whether all of the text is arithmetic on the amounts.
fn is_code(text: &str, wants_number: bool) -> bool {
    let parsed = python::parse(text.trim(), Mode::Expression).unwrap_or_default();
    let reads = free_names::of(&parsed);
    let is_amount = |read: &Read| AMOUNTS.contains(&&*read.name);
    let is_known =
        |read: &Read| is_amount(read) || matches!(&*read.name, "int" | "round" | "min" | "max" | "float" | "str");
    let is_formula = tree::result(&parsed).is_some_and(|result| match result.kind {
        ExprKind::Name(_) => wants_number,
        ExprKind::Binary { .. } | ExprKind::Call { .. } | ExprKind::Or(_) | ExprKind::Conditional { .. } => true,
        _ => false,
    });
    is_formula && parsed.len() == 1 && !text.contains('{') && reads.iter().any(is_amount) && reads.iter().all(is_known)
}

/// Other languages' ways of putting in a value, and a bare name where a scheduler wants a number.
fn unbraced(text: &str, name: &str) -> Option<String> {
    let ends_word = |written: &String| {
        text.match_indices(written.as_str()).any(|(at, _)| {
            !text[at + written.len()..].starts_with(|next: char| next.is_lowercase() || next == '_' || next == '}')
                && !text[..at].ends_with('{')
        })
    };
    let options = ["--ntasks=", "--cpus-per-task=", "--cpus=", "ncpus=", "--mem=", "--threads=", "-Xmx", "gpu:", "$"];
    let forms = [format!("{{{{{name}}}}}"), format!("{{{{ {name} }}}}"), format!("%({name})s")];
    forms
        .into_iter()
        .filter(|form| !text.contains(&format!("${form}")))
        .chain(options.map(|option| format!("{option}{name}")))
        .find(ends_word)
}

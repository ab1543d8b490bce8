//! Backslashes that a Python template eats.

use allot_base::prelude::*;
use allot_base::source::Severity;
use allot_engine::rules::Field;
use allot_lang::script::Mode;

use crate::lint::analysis::{Analysis, Block, Stage};
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "backslash-escape",
    about: "A Python template is a Python string, so `\\t`, `\\b` or `\\1` in it become control characters, even \
        inside YAML's single quotes.",
    bad: r"
tools:
  fold:
    params:
      separator: 'a\tb'",
    good: r"
tools:
  fold:
    params:
      separator: 'a\\tb'",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let is_setting = |block: &&Block| {
        block.is_python() && block.code.mode == Mode::Template && block.stage != Stage::Field(Field::Fail)
    };
    for block in analysis.blocks.iter().filter(is_setting).filter(|block| !block.tree().is_empty()) {
        let mut letters = block.code.text.char_indices();
        while let Some((at, _)) = letters.find(|(_, letter)| *letter == '\\') {
            let Some((_, letter)) = letters.next() else { break };
            let (severity, effect) = match letter {
                'a' | 'b' | 'f' | 'n' | 'r' | 't' | 'v' | '0'..='7' => {
                    (Severity::Warning, "becomes a control character")
                }
                '"' => (Severity::Hint, "loses its backslash"),
                _ => continue,
            };
            let span = analysis.span(block, &(at as u32..at as u32 + 2));
            report.say(
                severity,
                span,
                format!("`\\{letter}` {effect} here"),
                format!("to keep it, write `\\\\{letter}`"),
            );
            break;
        }
    }
}

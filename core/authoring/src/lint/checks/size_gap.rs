//! Sizes that fall between the rules of an entry.

use allot_base::prelude::*;
use allot_engine::rules::{Entity, Field, Resource};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};
use crate::lint::sizes::Sizes;

pub const CHECK: Check = Check {
    code: "size-gap",
    about: "The entry's rules cover the input sizes on both sides of a range, but not the range itself. Those jobs \
        get the entry's own settings, which are often the largest.",
    bad: "
tools:
  fold:
    mem: 64
    rules:
      - {if: input_size < 0.5, mem: 4}
      - {if: 1 <= input_size < 5, mem: 16}",
    good: "
tools:
  fold:
    mem: 64
    rules:
      - {if: input_size < 0.5, mem: 4}
      - {if: 0.5 <= input_size < 5, mem: 16}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    for entry in &analysis.merged {
        let rules = entry.entity.rules().iter().map(|(_, rule)| rule).filter(|rule| rule.filled(Field::Fail).is_none());
        let mut ranges: Vec<_> = rules
            .filter_map(|rule| Some((Sizes::of_rule(analysis, rule).filter(|it| !it.is_empty())?, rule)))
            .collect();
        ranges.sort_by(|left, right| left.0.from.partial_cmp(&right.0.from).unwrap_or(core::cmp::Ordering::Equal));
        let Some(mut reached) = ranges.first().map(|(first, _)| first.to) else { continue };
        let has_two = ranges.len() == 2;
        for (sizes, rule) in ranges {
            let gap = Sizes { from: reached, to: sizes.from };
            // Between a rule for small inputs and one for all large ones, the entry's own settings are the middle size.
            let is_middle =
                has_two && sizes.to == Sizes::ALL.to && gap.from.0 < gap.to.0 && raises(&entry.entity, rule);
            if let Some(span) =
                rule[Field::If].as_ref().and_then(|it| it.span()).filter(|_| !gap.is_empty() && !is_middle)
            {
                report.hint(
                    span,
                    format!("no rule covers `{gap}`, so those jobs get the entry's own settings"),
                    "make the ranges meet",
                );
            }
            reached = if sizes.to > reached { sizes.to } else { reached };
        }
    }
}

fn raises(entry: &Entity, rule: &Entity) -> bool {
    Resource::ALL.iter().any(|it| entry.number(it.amount).is_some() && rule.number(it.amount) > entry.number(it.amount))
}

//! What a block of code lacked for want of a host, and which answer would make up for it.

use core::ops::Range;

use allot_base::prelude::*;
use allot_lang::script::Code;
use allot_lang::script::host::Missed;
use allot_lang::value::{Raised, exceptions};

use crate::rules::RuleSet;

pub(super) struct Lack {
    missed: Missed,
    /// Where the use stands in the code.
    pub range: Option<Range<u32>>,
    /// The key of `answers` that would do.
    pub key: Str,
    needs_object: bool,
    is_in_handler: bool,
}

impl Lack {
    /// `raised` is what ended the block, if anything did.
    pub fn find(code: &Code, first: Option<Missed>, latest: Missed, raised: Option<&Raised>) -> Self {
        let raised_at = raised.filter(|raised| raised.is(&exceptions::HOST_UNAVAILABLE)).and_then(Raised::range);
        let lack = Self::of(code, latest, raised_at);
        // A handler that needs the host too is not reached once the first use has its answer.
        first.filter(|_| lack.is_in_handler).map_or(lack, |first| Self::of(code, first, None))
    }

    fn of(code: &Code, missed: Missed, raised_at: Option<Range<u32>>) -> Self {
        let (range, written) = missed.locate(&code.text, raised_at);
        let Some(found) = range.as_ref().map(|range| code.answer_key(range, &written)) else {
            return Self { missed, range, key: written, needs_object: false, is_in_handler: false };
        };
        let (needs_object, is_in_handler) = (found.for_data.is_none(), found.is_in_handler);
        Self { missed, range, key: found.for_data.unwrap_or(written), needs_object, is_in_handler }
    }

    pub fn message(&self) -> String {
        format!("{}; give the job {} under `answers`", self.need(), self.answer())
    }

    /// The warning for code that went on without the host.
    pub fn caught_message(&self, rules: &RuleSet, code: &Code) -> String {
        let span = self.range.clone().map_or(code.span, |range| code.locate(rules.sources(), range));
        let place = rules.sources().place(span);
        format!("{place}: {}, and the code went on without it; {} would stand in", self.need(), self.answer())
    }

    fn need(&self) -> String {
        match &self.missed.refusal {
            Some(reason) => format!("the host refused `{}` ({reason})", self.missed.name),
            None => format!("`{}` needs the live host", self.missed.name),
        }
    }

    fn answer(&self) -> String {
        let answer = if self.needs_object { r#"the answer `{"$idle": true}`"# } else { "an answer" };
        format!("{answer} for `{}`", self.key)
    }
}

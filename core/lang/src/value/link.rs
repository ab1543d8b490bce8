//! What one decision knows of its host.

use core::ops::Range;

use allot_base::prelude::*;

use super::types::{Link, Missed};
use crate::protocol::Host;

impl Link {
    pub fn to(live: Option<Rc<dyn Host>>) -> Self {
        Self { live, ..Self::default() }
    }

    /// Whether the real job, tool and user are at hand.
    pub fn has_objects(&self) -> bool {
        self.live.as_ref().is_some_and(|host| host.offer().objects)
    }

    pub fn has_ledger(&self) -> bool {
        self.live.as_ref().is_some_and(|host| host.offer().ledger)
    }
}

impl Missed {
    /// Where the use stands in the block's code, and the key of `answers` that would do. `raised_at` is the range of
    /// the `HostUnavailable` itself, unless the code caught it.
    pub fn locate(&self, code: &str, raised_at: Option<Range<u32>>) -> (Option<Range<u32>>, Str) {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let is_dotted = |letter: char| is_word(letter) || letter == '.';
        let written_at = |name: &str| {
            code.match_indices(name).map(|(start, _)| start).find(|&start| {
                let (before, after) = (&code[..start], &code[start + name.len()..]);
                let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
                let is_use = !["import ", "from ", "#"].iter().any(|opening| line.starts_with(opening));
                is_use && !before.ends_with(is_word) && !after.starts_with(is_word)
            })
        };
        let last = self.name.rsplit('.').next().unwrap_or_default();
        let start = raised_at.as_ref().map(|range| range.start as usize);
        let start = start.or_else(|| written_at(&self.name)).or_else(|| written_at(last));
        let chain = start.filter(|start| code.is_char_boundary(*start)).map(|start| {
            let end = code.len() - code[start..].trim_start_matches(is_dotted).len();
            code[..start].trim_end_matches(is_dotted).len()..end
        });
        match chain.filter(|chain| !chain.is_empty() && !code[chain.clone()].starts_with('.')) {
            // Calls are answered by their written name, and attributes by the host object's own.
            Some(chain) => {
                let written = &code[chain.clone()];
                let is_call = code[chain.end..].starts_with('(') && written.split('.').any(|word| word == last);
                let key = if is_call || written.starts_with(&*self.name) { written.into() } else { self.name.clone() };
                (Some(chain.start as u32..chain.end as u32), key)
            }
            None => (raised_at, self.name.clone()),
        }
    }
}

/// Makes the step limit stop an endless loop of questions within seconds.
pub(crate) const QUESTION_STEPS: usize = 25;

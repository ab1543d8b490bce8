//! Variable names and keys that carry their hash, so that looking one up costs no hashing.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::Deref;

use crate::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    // First, so that comparing two different names stops here.
    hash: u64,
    text: Str,
}

impl Name {
    pub fn new(text: impl Into<Str>) -> Self {
        let text = text.into();
        Self { hash: hash_text(&text), text }
    }

    pub const fn fixed(text: &'static str) -> Self {
        Self { hash: hash_text(text), text: Str::new_static(text) }
    }

    pub fn text(&self) -> &Str {
        &self.text
    }

    pub fn hash_code(&self) -> u64 {
        self.hash
    }

    pub(super) fn with_hash(text: Str, hash: u64) -> Self {
        Self { hash, text }
    }
}

/// The one hash of text, usable in constants and equal on every target.
pub(super) const fn hash_text(text: &str) -> u64 {
    const fn mix(state: u64, word: u64) -> u64 {
        let product = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ (product >> 32)
    }
    let mut rest = text.as_bytes();
    let mut state = rest.len() as u64;
    while let Some((word, tail)) = rest.split_first_chunk::<8>() {
        state = mix(state, u64::from_le_bytes(*word));
        rest = tail;
    }
    let mut last = 0;
    while let [byte, tail @ ..] = rest {
        last = last << 8 | *byte as u64;
        rest = tail;
    }
    mix(mix(state, last), 0)
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(out)
    }
}

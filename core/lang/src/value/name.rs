//! Variable names and keys that carry their hash, so that looking one up costs no hashing.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::Deref;

use allot_base::prelude::*;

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

    pub fn text(&self) -> &Str {
        &self.text
    }

    pub fn hash_code(&self) -> u64 {
        self.hash
    }

    /// One bit of 64, for sets of names that can only say for sure that a name is not among them.
    pub fn bit(&self) -> u64 {
        Self::bit_of(self.hash)
    }

    pub fn bit_of(hash: u64) -> u64 {
        1 << (hash % 64)
    }

    pub(super) fn with_hash(text: Str, hash: u64) -> Self {
        Self { hash, text }
    }
}

/// A set of names that can say for sure only that a name is not in it. It errs less often than one of [`Name::bit`]s.
#[derive(Clone, Copy, Default)]
pub struct NameFilter([u64; 2]);

impl NameFilter {
    pub fn of(name: &Name) -> Self {
        Self([Name::bit_of(name.hash), Name::bit_of(name.hash >> 6)])
    }

    pub fn with(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    #[inline(always)]
    pub fn may_have(self, hash: u64) -> bool {
        self.0[0] & Name::bit_of(hash) != 0 && self.0[1] & Name::bit_of(hash >> 6) != 0
    }
}

/// The one hash of text, equal on every target.
pub fn hash_text(text: &str) -> u64 {
    let mix = |state: u64, word: u64| {
        let product = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ (product >> 32)
    };
    let bytes = text.as_bytes();
    let state =
        bytes.as_chunks().0.iter().fold(bytes.len() as u64, |state, word| mix(state, u64::from_le_bytes(*word)));
    mix(mix(state, allot_base::bytes::last_word(bytes)), 0)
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

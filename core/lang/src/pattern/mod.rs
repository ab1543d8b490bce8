//! Patterns with the syntax and meaning of Python's `re`: the keys of entries, and the `re` module.

mod compiled;
mod error;
mod example;
mod parse;
mod program;
mod search;
mod syntax;

pub use compiled::Pattern;
pub use error::{Fault, PatternError};
pub use example::{example, examples};
pub use parse::parse;
pub use search::{Anchor, Groups};
pub use syntax::{Greed, GroupKind, Kind, Member, Node, Parsed, flags};

/// Whether Python would compile this pattern. It builds no matcher.
pub fn check(pattern: &str) -> Result<(), PatternError> {
    if pattern.len() <= allot_base::limits::PATTERN_BYTES && is_plainly_valid(pattern.as_bytes()) {
        return Ok(());
    }
    parse(pattern, 0).map(drop)
}

/// Most keys hold nothing special but `.` and `.*`.
fn is_plainly_valid(pattern: &[u8]) -> bool {
    pattern.iter().enumerate().all(|(at, byte)| match byte {
        b'*' => at > 0 && pattern[at - 1] == b'.',
        b'\\' | b'(' | b')' | b'[' | b'{' | b'+' | b'?' => false,
        _ => true,
    })
}

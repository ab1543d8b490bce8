//! Looks at text eight or sixteen bytes at a time.

/// The last eight bytes. Of fewer it gives each at least once, and nothing else but spaces.
#[inline]
pub fn last_word(bytes: &[u8]) -> u64 {
    if let Some(last) = bytes.last_chunk() {
        return u64::from_le_bytes(*last);
    }
    if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        return u64::from(u32::from_le_bytes(*first)) | u64::from(u32::from_le_bytes(*last)) << 32;
    }
    u64::from_le_bytes(match *bytes {
        [first, ..] => [first, bytes[bytes.len() / 2], bytes[bytes.len() - 1], b' ', b' ', b' ', b' ', b' '],
        [] => [b' '; 8],
    })
}

/// As `==`. Most text is a short name, for which that is a slow call into the C library.
#[inline]
pub fn same(left: &str, right: &str) -> bool {
    left.len() == right.len() && same_of_one_length(left.as_bytes(), right.as_bytes())
}

fn same_of_one_length(left: &[u8], right: &[u8]) -> bool {
    let Some(right) = right.get(..left.len()) else { return false };
    match left.len() {
        ..8 => last_word(left) == last_word(right),
        8..=16 => left.first_chunk::<8>() == right.first_chunk() && left.last_chunk::<8>() == right.last_chunk(),
        17..=32 => left.first_chunk::<16>() == right.first_chunk() && left.last_chunk::<16>() == right.last_chunk(),
        _ => left == right,
    }
}

/// A quote differs from a space in this bit. With it flipped, a quote sorts next to the control characters.
const QUOTE_BIT: u8 = b'"' ^ b' ';

#[inline]
fn is_special(byte: u8) -> bool {
    (byte ^ QUOTE_BIT <= b' ') | (byte == b'\\')
}

/// How many bytes at the start stand for themselves in a JSON string.
#[inline(always)]
pub fn plain_in_json(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while let Some((chunk, later)) = rest.split_first_chunk::<16>() {
        let special = u128::from_le_bytes(chunk.map(|byte| if is_special(byte) { u8::MAX } else { 0 }));
        if special != 0 {
            return bytes.len() - rest.len() + special.trailing_zeros() as usize / 8;
        }
        rest = later;
    }
    bytes.len() - rest.len() + rest.iter().take_while(|byte| !is_special(**byte)).count()
}

//! A decision as one line of JSON. The bytes are those that serde gives; this is only quicker, for streams of jobs.

use super::{Decision, Verdict};
use crate::data::Data;
use crate::prelude::*;

impl Decision {
    pub fn write_json(&self, out: &mut Vec<u8>) {
        let placement = match &self.verdict {
            Verdict::Ok(placement) if placement.allotment == Default::default() && placement.pools.is_none() => {
                placement
            }
            _ => return by_serde(self, out),
        };
        out.extend_from_slice(br#"{"status":"ok","destination":"#);
        write_text(&placement.destination, out);
        out.extend_from_slice(br#","runner":"#);
        write_data(&placement.runner.clone().map_or(Data::Null, Data::Str), out);
        for (key, value) in [
            (r#","cores":"#, &placement.cores),
            (r#","mem":"#, &placement.mem),
            (r#","gpus":"#, &placement.gpus),
            (r#","env":"#, &placement.env),
            (r#","params":"#, &placement.params),
            (r#","resubmit":"#, &placement.resubmit),
            (r#","tags":"#, &placement.tags),
        ] {
            out.extend_from_slice(key.as_bytes());
            write_data(value, out);
        }
        out.extend_from_slice(br#","candidates":"#);
        write_all(*b"[]", &placement.candidates, out, |id, out| write_text(id, out));
        if !self.warnings.is_empty() {
            out.extend_from_slice(br#","warnings":"#);
            by_serde(&self.warnings, out);
        }
        out.push(b'}');
    }
}

fn by_serde(value: &impl serde::Serialize, out: &mut Vec<u8>) {
    // Writing to memory fails only for a key that is not text, and a decision has none.
    out.extend_from_slice(&serde_json::to_vec(value).unwrap_or_default());
}

fn write_data(data: &Data, out: &mut Vec<u8>) {
    match data {
        Data::Str(text) => write_text(text, out),
        Data::List(items) => write_all(*b"[]", items, out, write_data),
        Data::Map(entries) => write_all(*b"{}", entries, out, |(key, value), out| {
            write_text(key, out);
            out.push(b':');
            write_data(value, out);
        }),
        Data::Bool(flag) => out.extend_from_slice(if *flag { b"true" } else { b"false" }),
        Data::Int(digit @ 0..=9) => out.push(b'0' + *digit as u8),
        Data::Null | Data::Int(_) | Data::Float(_) => by_serde(data, out),
    }
}

#[inline]
fn write_all<T>([open, close]: [u8; 2], items: &[T], out: &mut Vec<u8>, write: impl Fn(&T, &mut Vec<u8>)) {
    out.push(open);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(item, out);
    }
    out.push(close);
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    let bytes = text.as_bytes();
    let (words, tail) = bytes.as_chunks::<8>();
    let is_plain = words.iter().all(|word| !needs_escape(*word))
        && bytes
            .last_chunk()
            .map_or_else(|| !tail.iter().any(|byte| needs_escape([*byte; 8])), |last| !needs_escape(*last));
    if !is_plain {
        return by_serde(&text, out);
    }
    out.reserve(bytes.len() + 2);
    out.push(b'"');
    out.extend_from_slice(bytes);
    out.push(b'"');
}

/// Whether any of eight bytes is a control character, a quote or a backslash.
#[inline]
fn needs_escape(bytes: [u8; 8]) -> bool {
    let each = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let any_below = |word: u64, limit: u8| word.wrapping_sub(each(limit)) & !word;
    let word = u64::from_ne_bytes(bytes);
    (any_below(word, b' ') | any_below(word ^ each(b'"'), 1) | any_below(word ^ each(b'\\'), 1)) & each(0x80) != 0
}

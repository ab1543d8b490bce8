//! A decision as one line of JSON. The bytes are those that serde gives; this is only quicker, for streams of jobs.

use allot_base::bytes::{is_plain_in_json, plain_in_json};
use allot_base::data::Data;
use allot_base::prelude::*;

use super::{Decision, Reason, Verdict};

impl Decision {
    pub fn write_json(&self, out: &mut Vec<u8>) {
        let placement = match &self.verdict {
            Verdict::Ok(placement) if placement.allotment == Default::default() && placement.pools.is_none() => {
                placement
            }
            // The longest of messages, with a line for each destination.
            Verdict::NoDestination(Reason { error: None, message, place: None, answer: None, .. })
                if self.warnings.is_empty() =>
            {
                out.extend_from_slice(br#"{"status":"no_destination","message":"#);
                write_text(message, out);
                return out.push(b'}');
            }
            _ => return by_serde(self, out),
        };
        out.extend_from_slice(br#"{"status":"ok","destination":"#);
        write_text(&placement.destination, out);
        out.extend_from_slice(br#","runner":"#);
        match &placement.runner {
            Some(runner) => write_text(runner, out),
            None => write_any(&Data::Null, out),
        }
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

#[inline(always)]
fn write_data(data: &Data, out: &mut Vec<u8>) {
    if let Data::Str(text) = data { write_text(text, out) } else { write_any(data, out) }
}

fn write_any(data: &Data, out: &mut Vec<u8>) {
    match data {
        Data::Str(text) => write_text(text, out),
        Data::List(items) => write_all(*b"[]", items, out, write_data),
        Data::Map(entries) => write_all(*b"{}", entries, out, |(key, value), out| {
            match key.as_str() {
                // The keys of each item of `env`.
                "name" => out.extend_from_slice(br#""name":"#),
                "value" => out.extend_from_slice(br#""value":"#),
                _ => {
                    write_text(key, out);
                    out.push(b':');
                }
            }
            write_data(value, out);
        }),
        Data::Bool(flag) => out.extend_from_slice(if *flag { b"true" } else { b"false" }),
        Data::Int(number) => out.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes()),
        Data::Float(number) if number.is_finite() => {
            out.extend_from_slice(zmij::Buffer::new().format_finite(*number).as_bytes());
        }
        Data::Null => out.extend_from_slice(b"null"),
        Data::Float(_) => by_serde(data, out),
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
    out.push(b'"');
    if !is_plain_in_json(text.as_bytes()) {
        return write_escaped(text.as_bytes(), out);
    }
    out.extend_from_slice(text.as_bytes());
    out.push(b'"');
}

/// With the closing quote.
#[inline(never)]
fn write_escaped(mut rest: &[u8], out: &mut Vec<u8>) {
    loop {
        let (plain, special) = rest.split_at(plain_in_json(rest));
        out.extend_from_slice(plain);
        let [byte, later @ ..] = special else { return out.push(b'"') };
        write_escape(*byte, out);
        rest = later;
    }
}

fn write_escape(byte: u8, out: &mut Vec<u8>) {
    match b"\"\\\n\t\r\x08\x0c".iter().position(|short| *short == byte) {
        Some(index) => out.extend_from_slice(&[b'\\', br#""\ntrbf"#[index]]),
        None => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
    }
}

//! Writes plain data as JSON that the reader takes back.

use crate::data::Data;
use crate::prelude::*;

/// Appends `data` as text that [`Json`] reads back unchanged, which plain JSON cannot do for every float.
pub fn write(out: &mut String, data: &Data) {
    match data {
        Data::Float(number) if number.is_nan() => out.push_str("NaN"),
        Data::Float(number) if number.is_infinite() => {
            out.push_str(if *number < 0.0 { "-Infinity" } else { "Infinity" })
        }
        Data::List(items) => write_all(out, ['[', ']'], items.iter(), write),
        Data::Map(entries) => write_all(out, ['{', '}'], entries.iter(), |out, (key, value)| {
            write_key(out, key);
            write(out, value);
        }),
        scalar => out.push_str(&scalar.to_string()),
    }
}

pub fn write_key(out: &mut String, key: &str) {
    write(out, &key.into());
    out.push(':');
}

pub fn write_all<T>(out: &mut String, ends: [char; 2], items: impl Iterator<Item = T>, each: impl Fn(&mut String, T)) {
    out.push(ends[0]);
    for (index, item) in items.enumerate() {
        out.extend((index > 0).then_some(','));
        each(out, item);
    }
    out.push(ends[1]);
}

//! The loose conversions that TPV's models apply to scalars, such as `"4"` for a number.

use allot_base::data::Data;

pub(super) fn number(data: &Data) -> Option<Data> {
    match data {
        Data::Int(_) | Data::Float(_) => Some(data.clone()),
        Data::Bool(flag) => Some(Data::Int(i64::from(*flag))),
        Data::Str(text) => {
            let text = text.trim().replace('_', "");
            let whole =
                text.split_once('.').filter(|(_, zeros)| !zeros.is_empty() && zeros.bytes().all(|it| it == b'0'));
            let integer = whole.map_or(&*text, |(whole, _)| whole).parse().map(Data::Int);
            integer.ok().or_else(|| text.parse().map(Data::Float).ok())
        }
        _ => None,
    }
}

pub(super) fn whole(data: &Data) -> Option<Data> {
    number(data)?.as_f64().filter(|number| libm::trunc(*number) == *number).map(|number| Data::Int(number as i64))
}

pub(super) fn flag(data: &Data) -> Option<bool> {
    match data {
        Data::Bool(flag) => Some(*flag),
        Data::Str(text) => match text.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "y" | "t" | "1" => Some(true),
            "false" | "no" | "off" | "n" | "f" | "0" => Some(false),
            _ => None,
        },
        _ => data.as_f64().filter(|number| [0.0, 1.0].contains(number)).map(|number| number == 1.0),
    }
}

/// Galaxy's `asbool`, which takes anything but unknown words.
pub(super) fn truth(data: &Data) -> Option<bool> {
    match data {
        Data::Null => Some(false),
        Data::List(items) => Some(!items.is_empty()),
        Data::Map(entries) => Some(!entries.is_empty()),
        Data::Int(_) | Data::Float(_) => Some(data.as_f64() != Some(0.0)),
        Data::Bool(_) | Data::Str(_) => flag(data),
    }
}

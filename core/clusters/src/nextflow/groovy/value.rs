//! What Groovy code evaluates to, with Nextflow's amounts of memory and time.

use core::ops::Range;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;
use allot_engine::render::groovy_string;

use super::syntax::Function;

pub type Entries = Rc<OrderedMap<Str, Value>>;

#[derive(Clone, Default, PartialEq)]
pub enum Value {
    /// It depends on the run, or on code that is not read here.
    Unknown,
    #[default]
    Null,
    Bool(bool),
    Integer(i64),
    Decimal(f64),
    /// Bytes.
    Memory(f64),
    /// Milliseconds.
    Duration(f64),
    Text(Str),
    Gapped(Rc<Gapped>),
    List(Rc<[Value]>),
    Map(Entries),
    Closure(Closure),
}

#[derive(Clone)]
pub struct Closure {
    pub function: Rc<Function>,
    /// Nothing for a function of a file, which sees the other functions through its caller.
    pub captured: Option<Entries>,
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.function, &other.function)
    }
}

/// Text of which parts are known only in the run, such as `"--account=${env('LAB')} --gres=gpu:2"`.
#[derive(Clone, Default, PartialEq)]
pub struct Gapped {
    /// With [`Gapped::GAP`] for each unknown part.
    pub text: String,
    /// The code of each, if it would mean the same in another file.
    pub gaps: Vec<Option<String>>,
}

impl Gapped {
    pub const GAP: char = '\u{fffc}';

    pub fn gap(code: Option<String>) -> Self {
        Self { text: Self::GAP.into(), gaps: vec![code] }
    }

    pub fn known(text: &str) -> Self {
        Self { text: text.into(), gaps: text.matches(Self::GAP).map(|gap| Some(groovy_string(gap))).collect() }
    }

    pub fn push(&mut self, more: Self) {
        self.text += &more.text;
        self.gaps.extend(more.gaps);
    }

    pub fn replace(&mut self, bytes: Range<usize>, with: &str) {
        let gaps_before = |at: usize| self.text[..at].matches(Self::GAP).count();
        self.gaps.splice(gaps_before(bytes.start)..gaps_before(bytes.end), Self::known(with).gaps);
        self.text.replace_range(bytes, with);
    }

    pub fn source(&self) -> Option<String> {
        let mut texts = self.text.split(Self::GAP).map(groovy_string);
        let mut source = texts.next()?;
        for (gap, text) in self.gaps.iter().zip(texts) {
            source += &format!(" + ({}) + {text}", gap.as_ref()?);
        }
        Some(source)
    }
}

impl From<Gapped> for Value {
    fn from(gapped: Gapped) -> Self {
        if gapped.gaps.is_empty() { Self::text(&gapped.text) } else { Self::Gapped(gapped.into()) }
    }
}

impl From<&Data> for Value {
    fn from(data: &Data) -> Self {
        match data {
            Data::Null => Self::Null,
            Data::Bool(flag) => Self::Bool(*flag),
            Data::Int(number) => Self::Integer(*number),
            Data::Float(number) => Self::Decimal(*number),
            Data::Str(text) => Self::Text(text.clone()),
            Data::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Data::Map(entries) => {
                Self::Map(Rc::new(entries.iter().map(|(key, it)| (key.clone(), it.into())).collect()))
            }
        }
    }
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown | Self::Gapped(_))
    }

    /// A map's entry. Null has none, as with `?.`.
    pub fn get(&self, key: &str) -> Self {
        match self {
            Self::Map(entries) => entries.get(key).cloned().unwrap_or_default(),
            Self::Null => Self::Null,
            _ => Self::Unknown,
        }
    }

    /// Sets `a.b.c`, and makes the maps on the way.
    pub fn set(&mut self, path: &[Str], value: Self) {
        let Some((key, rest)) = path.split_first() else { return *self = value };
        if *self == Self::Null {
            *self = Self::Map(Entries::default());
        }
        match self {
            Self::Map(entries) => Rc::make_mut(entries).entry(key.clone()).or_default().set(rest, value),
            _ => *self = Self::Unknown,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        Some(match self {
            Self::Unknown => return None,
            Self::Gapped(gapped) => return gapped.text.contains(|letter| letter != Gapped::GAP).then_some(true),
            Self::Null => false,
            Self::Bool(flag) => *flag,
            Self::Integer(number) => *number != 0,
            Self::Decimal(number) | Self::Memory(number) | Self::Duration(number) => *number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(items) => !items.is_empty(),
            Self::Map(entries) => !entries.is_empty(),
            Self::Closure(_) => true,
        })
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Decimal(number) => Some(*number),
            _ => None,
        }
    }

    /// `as int`.
    pub fn whole(&self) -> Option<i64> {
        self.as_text().map_or_else(|| self.number().map(|number| number as i64), |text| text.trim().parse().ok())
    }

    /// `as MemoryUnit`, in bytes.
    pub fn bytes(&self) -> Option<f64> {
        match self {
            Self::Memory(bytes) => Some(*bytes),
            Self::Text(text) => quantity::bytes(text).ok().map(|bytes| bytes as f64),
            _ => self.number(),
        }
    }

    /// `as Duration`, in milliseconds.
    pub fn milliseconds(&self) -> Option<f64> {
        match self {
            Self::Duration(milliseconds) => Some(*milliseconds),
            Self::Text(text) if text.parse::<f64>().is_ok() => None,
            Self::Text(text) => quantity::seconds(text).ok().map(|seconds| libm::round(seconds * 1000.0)),
            _ => self.number(),
        }
    }

    /// As it stands in a string, for the kinds that are sure to be written so.
    pub fn shown(&self) -> Option<Gapped> {
        match self {
            Self::Text(text) => Some(Gapped::known(text)),
            Self::Gapped(gapped) => Some(Gapped::clone(gapped)),
            Self::Null | Self::Bool(_) | Self::Integer(_) => Some(Gapped::known(&self.source()?)),
            _ => None,
        }
    }

    /// Code that gives this value to a directive.
    pub fn source(&self) -> Option<String> {
        let listed = |items: Option<Vec<String>>| Some(format!("[{}]", items?.join(", ")));
        match self {
            Self::Unknown | Self::Closure(_) => None,
            Self::Null => Some("null".into()),
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Integer(number) => Some(number.to_string()),
            Self::Decimal(number) => Some(number.to_string()),
            Self::Memory(bytes) => Some(match *bytes as u64 {
                bytes if bytes % (1 << 20) == 0 => format!("'{} MB'", bytes >> 20),
                bytes => format!("'{bytes} B'"),
            }),
            Self::Duration(milliseconds) => Some(match *milliseconds as u64 {
                milliseconds if milliseconds % 60_000 == 0 => format!("'{}m'", milliseconds / 60_000),
                milliseconds => format!("'{milliseconds}ms'"),
            }),
            Self::Text(text) => Some(groovy_string(text)),
            Self::Gapped(gapped) => gapped.source(),
            Self::List(items) => listed(items.iter().map(Self::source).collect()),
            Self::Map(entries) if entries.is_empty() => Some("[:]".into()),
            Self::Map(entries) => {
                let entry = |(key, value): (&Str, &Self)| {
                    let is_plain = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic());
                    Some(format!(
                        "{}: {}",
                        if is_plain { key.to_string() } else { groovy_string(key) },
                        value.source()?
                    ))
                };
                listed(entries.iter().map(entry).collect())
            }
        }
    }

    /// Whether it is small and shallow enough to be kept. Code can double a value at every step.
    pub fn fits(&self, room: &mut usize, depth: usize) -> bool {
        let size = match self {
            Self::Text(text) => text.len(),
            Self::Gapped(gapped) => gapped.text.len() + gapped.gaps.iter().flatten().map(String::len).sum::<usize>(),
            _ => 1,
        };
        *room = room.saturating_sub(size.max(1));
        let mut holds = |item: &Self| item.fits(room, depth + 1);
        let are_parts_small = match self {
            Self::List(items) => items.iter().all(&mut holds),
            Self::Map(entries) => entries.values().all(&mut holds),
            _ => true,
        };
        are_parts_small && *room > 0 && depth < allot_base::limits::NESTING
    }
}

//! From what code compares to the values worth trying for each part of a job.

use allot_base::data::Data;
use allot_base::prelude::*;

use super::aspect::Aspect;

/// How code reached a value from one of its variables, and the arithmetic done on it since.
#[derive(Clone)]
pub(super) struct Path {
    /// A variable, then `.attribute`, `key`, or `*` for any element.
    pub steps: Rc<[Str]>,
    pub scale: f64,
    pub offset: f64,
}

const LONGEST_PATH: usize = 16;
const MOST_ASPECTS: usize = 32;
const MOST_VALUES: usize = 64;
/// In microseconds.
pub(super) const DAY: f64 = 86_400e6;
/// The start of Thursday, 15 January 2026.
pub(super) const MIDNIGHT: f64 = 20_468.0 * DAY;
const GIB: f64 = (1u64 << 30) as f64;

impl Path {
    pub fn root(name: &str) -> Self {
        Self { steps: [name.into()].into(), scale: 1.0, offset: 0.0 }
    }

    pub fn clock() -> Self {
        Self::root("(clock)")
    }

    pub fn parameters() -> Self {
        Self::root("(parameters)")
    }

    /// The dataset of this parameter, or any of the job's.
    pub fn dataset(parameter: Option<&Data>) -> Self {
        parameter.map_or_else(Self::parameters, |name| Self::parameters().item(name)).attribute("dataset")
    }

    /// In GiB.
    pub fn size(parameter: Option<&Data>) -> Self {
        Self { scale: 1.0 / GIB, ..Self::dataset(parameter).attribute("file_size") }
    }

    fn then(&self, step: Str) -> Self {
        let steps = self.steps.iter().cloned().chain([step]).take(LONGEST_PATH).collect();
        Self { steps, scale: 1.0, offset: 0.0 }
    }

    pub fn attribute(&self, name: &str) -> Self {
        self.then([".", name].into_iter().collect())
    }

    pub fn item(&self, key: &Data) -> Self {
        if let Data::Str(key) = key { self.then(key.clone()) } else { self.element() }
    }

    pub fn element(&self) -> Self {
        self.then("*".into())
    }

    pub fn is(&self, name: &str) -> bool {
        *self.steps == [name]
    }

    pub fn is_parameter_name(&self) -> bool {
        *self.steps == ["job", ".parameters", "*", ".name"]
    }
}

#[derive(Clone, Copy)]
pub(super) enum Relation<'a> {
    Read,
    /// Used as true or false.
    Tested,
    /// Used in arithmetic.
    Counted,
    /// Given to `int`, `str.lower` or the like, which all take text.
    Converted,
    Equal(&'a Data),
    Ordered(&'a Data),
    /// It has this as a part, key or item.
    Holds(&'a Data),
}

/// The values to try for one aspect. The first is the likeliest to meet a condition.
#[derive(Clone, PartialEq)]
pub(super) struct Clue {
    pub aspect: Aspect,
    pub values: Vec<Data>,
    /// 2 for values that code compares with, 1 for ones that suit its use, and 0 for a guess.
    certainty: u8,
}

impl Clue {
    pub fn new(aspect: Aspect, values: Vec<Data>) -> Self {
        Self { aspect, values, certainty: 0 }
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Clues(Vec<Clue>);

impl Clues {
    pub fn note(&mut self, path: &Path, relation: Relation) {
        let Some((aspect, unit)) = Aspect::at(&path.steps) else { return };
        let threshold = |data: &Data| {
            Some((data.as_f64()? - path.offset) / path.scale * unit).filter(|threshold| threshold.abs() < 1e18)
        };
        let (certainty, values) = match (relation, &aspect) {
            (_, Aspect::SignedIn | Aspect::NeedsGalaxyPython) => (2, vec![Data::Bool(true), Data::Bool(false)]),
            (Relation::Ordered(moment), Aspect::Now) => {
                (2, [DAY, -DAY, 0.0].iter().filter_map(|days| Some(number(moment.as_f64()? + days))).collect())
            }
            (_, Aspect::Now) => (2, moments()),
            (Relation::Equal(data) | Relation::Ordered(data), _) if let Some(threshold) = threshold(data) => {
                let is_whole = aspect.is_whole() || threshold == libm::round(threshold);
                let (middle, margin) =
                    if is_whole { (libm::round(threshold), 1.0) } else { (threshold, threshold.abs() / 100.0) };
                let near = [middle + margin, middle, middle - margin].into_iter();
                (2, near.filter(|value| *value >= 0.0 || threshold < 0.0).map(number).collect())
            }
            (Relation::Equal(Data::Str(text)) | Relation::Ordered(Data::Str(text)), Aspect::Version) => (
                2,
                [Some(text.clone()), nudged(text, 1), nudged(text, -1)].into_iter().flatten().map(Data::Str).collect(),
            ),
            (Relation::Holds(_), Aspect::Parameter(_) | Aspect::Metadata(..)) => return,
            (Relation::Equal(Data::Bool(flag)), _) => (2, vec![Data::Bool(*flag), Data::Bool(!flag)]),
            (
                Relation::Equal(text @ Data::Str(_))
                | Relation::Ordered(text @ Data::Str(_))
                | Relation::Holds(text @ Data::Str(_)),
                _,
            ) => (2, vec![text.clone()]),
            (Relation::Equal(list @ Data::List(_)), Aspect::Parameter(_)) => (2, vec![list.clone()]),
            (_, Aspect::Size(_)) => (0, [10.0, 0.01, 100.0, 1000.0].map(|size| number(libm::round(size * GIB))).into()),
            (_, _) if !aspect.is_free_form() => return,
            (Relation::Tested, Aspect::Parameter(_)) => (1, vec![Data::Bool(true), Data::Bool(false)]),
            (Relation::Converted, Aspect::Parameter(_)) => (1, vec!["2".into()]),
            (_, Aspect::Preference(_)) => (0, Vec::new()),
            (Relation::Counted, _) => (1, vec![Data::Int(2), Data::Int(16)]),
            _ => (0, vec![Data::Int(2)]),
        };
        self.add(Clue { aspect, values, certainty });
    }

    /// Notes that everything in `wanted` is looked for under `path`.
    pub fn note_all(&mut self, path: &Path, wanted: &Data) {
        match wanted {
            Data::Map(entries) => entries.iter().for_each(|(key, item)| self.note_all(&path.then(key.clone()), item)),
            _ => self.note(path, Relation::Equal(wanted)),
        }
    }

    fn add(&mut self, clue: Clue) {
        let is_full = self.0.len() >= MOST_ASPECTS;
        match self.0.iter_mut().find(|known| known.aspect == clue.aspect) {
            None if is_full => {}
            None => self.0.push(clue),
            Some(known) if known.certainty < clue.certainty => *known = clue,
            Some(known) if known.certainty > clue.certainty => {}
            Some(known) => clue.values.into_iter().for_each(|value| {
                if known.values.len() < MOST_VALUES && !known.values.contains(&value) {
                    known.values.push(value);
                }
            }),
        }
    }

    /// Drops what was only passed on the way to something deeper, and adds values that meet no comparison.
    ///
    /// Sites let users choose a destination's tag in their preferences, so `tags` are tried there.
    pub fn settle(self, tags: &[Data]) -> Vec<Clue> {
        let is_passed = |clue: &Clue| self.0.iter().any(|other| other.aspect.is_inside(&clue.aspect));
        let mut clues: Vec<Clue> = self.0.iter().filter(|clue| !is_passed(clue)).cloned().collect();
        for clue in &mut clues {
            match clue.aspect {
                Aspect::Preference(_) => clue.values.extend(tags.iter().take(MOST_VALUES).cloned()),
                Aspect::Parameter(_) if clue.certainty == 2 && clue.values.iter().all(|it| it.as_str().is_some()) => {
                    clue.values.push("other".into());
                }
                _ => {}
            }
        }
        clues.retain(|clue| !clue.values.is_empty());
        clues
    }
}

/// Each hour of a day, each day of a week by night and by day, and a day in each month.
fn moments() -> Vec<Data> {
    let hours = (0..24).map(|hour| f64::from(hour) / 24.0);
    let week = (2..14).map(|half| f64::from(half) / 2.0);
    let year = (1..12).map(|month| f64::from(month) * 29.0 + 0.5);
    hours.chain(week).chain(year).map(|days| number(libm::round(MIDNIGHT + days * DAY))).collect()
}

/// A whole number as an int.
pub(super) fn number(value: f64) -> Data {
    if value == libm::round(value) && value.abs() < 1e18 { Data::Int(value as i64) } else { Data::Float(value) }
}

/// The version with its last number that can be so changed one up or down.
fn nudged(version: &str, change: i64) -> Option<Str> {
    let mut end = version.len();
    loop {
        end = version[..end].trim_end_matches(|character: char| !character.is_ascii_digit()).len();
        let start = version[..end].trim_end_matches(|character: char| character.is_ascii_digit()).len();
        match version[start..end].parse::<i64>().ok()?.checked_add(change)? {
            ..0 => end = start,
            changed => return Some(format!("{}{changed}{}", &version[..start], &version[end..]).into()),
        }
    }
}

/// Whether data has few enough parts to walk, however they are shared.
pub(super) fn is_small(data: &Data) -> bool {
    fn fits(data: &Data, room: &mut usize, depth: usize) -> bool {
        *room = room.saturating_sub(1);
        *room > 0
            && depth < LONGEST_PATH
            && data.as_list().unwrap_or_default().iter().all(|item| fits(item, room, depth + 1))
            && data.as_map().unwrap_or_default().iter().all(|(_, item)| fits(item, room, depth + 1))
    }
    fits(data, &mut 1000, 0)
}

//! One reading of a clock and a calendar, with more or fewer of its fields.

use core::ops::Range;

use super::calendar::{self, DAY, Fields};
use super::zone::Zone;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Date,
    Time,
    Both,
}

impl Kind {
    /// Indices into [`FIELDS`].
    pub(super) fn fields(self) -> Range<usize> {
        [0..3, 3..7, 0..7][self as usize].clone()
    }
}

#[derive(Clone)]
pub struct Moment {
    pub kind: Kind,
    /// What the clock and calendar read in the moment's own zone. A `time` is on the first day.
    pub reading: i64,
    pub zone: Option<Zone>,
}

impl Moment {
    /// Drops what `kind` does not have.
    pub fn new(kind: Kind, reading: i64, zone: Option<Zone>) -> Self {
        match kind {
            Kind::Date => Self { kind, reading: reading / DAY * DAY, zone: None },
            Kind::Time => Self { kind, reading: reading % DAY, zone },
            Kind::Both => Self { kind, reading, zone },
        }
    }

    pub fn fields(&self) -> Fields {
        calendar::split(self.reading)
    }

    pub fn in_utc(&self) -> i64 {
        self.reading - self.zone.as_ref().map_or(0, |zone| zone.offset)
    }
}

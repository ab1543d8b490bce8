//! The size of all the job's inputs together, as one field and a slider.

use allot_core::quantity::{self, format_bytes};
use allot_core::sweep::{OCTAVES, shared_out};

use super::document::{JobDocument, Outcome};
use super::value::spell_value;

/// The slider has four notches for each doubling, after one for an empty input.
pub const LAST_NOTCH: u32 = (OCTAVES.end - OCTAVES.start) * 4 + 1;

pub fn size_at(notch: u32) -> i64 {
    notch.checked_sub(1).map_or(0, |step| i64::from(4 + step % 4) << (OCTAVES.start + step / 4 - 2))
}

/// The slider's notch that is nearest to `size`.
pub fn notch_near(size: i64) -> u32 {
    (0..=LAST_NOTCH).min_by_key(|notch| size_at(*notch).abs_diff(size)).unwrap_or(0)
}

/// The size in units, if that loses nothing.
pub fn in_units(size: i64) -> Option<String> {
    Some(format_bytes(size as f64)).filter(|text| quantity::bytes(text) == Ok(size))
}

impl JobDocument {
    /// The bytes of each input.
    pub fn input_sizes(&self) -> Vec<i64> {
        let count = self.get(&["inputs"]).and_then(|inputs| inputs.as_list()).map_or(0, <[_]>::len);
        let size = |index: usize| quantity::bytes(&self.text(&["inputs", &index.to_string(), "size"])).unwrap_or(0);
        (0..count).map(size).collect()
    }

    pub fn input_size(&self) -> i64 {
        self.input_sizes().into_iter().fold(0, i64::saturating_add)
    }

    /// Several inputs keep their proportions, and a job with none gets one.
    pub fn set_input_size(&mut self, total: i64) -> Outcome {
        if self.input_sizes().is_empty() && total > 0 {
            self.0.set(&["inputs", "0", "name"], "input")?;
        }
        let old = self.input_sizes();
        for (index, size) in shared_out(&old, total).into_iter().enumerate().filter(|(at, size)| old[*at] != *size) {
            let written = spell_value(&in_units(size).unwrap_or(size.to_string()))?;
            self.0.set(&["inputs", &index.to_string(), "size"], &written)?;
        }
        Ok(())
    }

    pub fn type_input_size(&mut self, typed: &str) -> Outcome {
        self.set_input_size(if typed.trim().is_empty() { 0 } else { quantity::bytes(typed)? })
    }
}

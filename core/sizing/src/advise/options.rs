//! What the user may set about the advice.

use allot_base::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "AdviceSettings"))]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The least memory to advise, in GiB.
    pub floor: f64,
    /// The least headroom, in percent. Few or scattered jobs get more.
    pub margin: f64,
    /// The largest factor by which one round of advice may change a tool's memory.
    pub max_step: Option<f64>,
    /// Tools to leave alone: ids, short names or patterns.
    pub exclude: Vec<String>,
    /// Job names that are one tool at this site, although unrelated jobs get them by default, such as `wrap`.
    pub include: Vec<String>,
    /// Change only so many tools, those that save most. Tools that keep failing are raised as well.
    pub top: Option<u32>,
    /// How many of each tool's jobs to list for a plot.
    pub dots: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self { floor: 2.5, margin: 5.0, max_step: None, exclude: Vec::new(), include: Vec::new(), top: None, dots: 0 }
    }
}

impl Options {
    /// Says which option is out of range.
    pub fn check(&self) -> Result<(), String> {
        if !(0.0..=65_536.0).contains(&self.floor) {
            Err(format!("the floor must be from 0 to 65536 GiB, not {}", self.floor))
        } else if !(0.0..=1000.0).contains(&self.margin) {
            Err(format!("the margin must be from 0 to 1000 percent, not {}", self.margin))
        } else if let Some(step) = self.max_step.filter(|step| !(1.1..=1e6).contains(step)) {
            Err(format!("the largest step must be a factor of at least 1.1, such as 2, not {step}"))
        } else {
            Ok(())
        }
    }
}

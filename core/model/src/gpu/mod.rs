//! GPUs and the machines that hold them: what a job needs, what a destination has, and how well the two fit.

mod accelerator;
mod card;
mod catalogue;
mod demand;
mod fit;
mod name;
mod node;
mod packing;
mod queue;
mod read;
mod warnings;

pub use accelerator::{Accelerator, Api, Capability, Vendor};
pub use card::Card;
pub use card::{GKE_MODEL, GKE_PARTITION, GKE_SHARES};
pub use catalogue::{Catalogue, Model};
pub use demand::Demand;
pub use fit::{Fit, NodeVerdict, judge, shortfall};
pub use fit::{describe_machine, machines, with_own_cards};
pub use name::ModelName;
pub use node::Node;
pub use packing::{Holding, Limit};
pub use queue::QueueLimits;
pub use read::{Fields, Read, names, within_limit};
pub use read::{Invalid, Step};
pub use warnings::gets_a_share;
pub use warnings::{Container, Launch, UNCHECKED, warnings};

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;

pub use allot_base::quantity::format_amount as amount;

/// "1 GPU", "2 GPUs".
pub fn counted(number: f64, noun: &str) -> String {
    format!("{} {noun}{}", amount(number), if number == 1.0 { "" } else { "s" })
}

pub fn duration(seconds: u64) -> String {
    allot_base::quantity::format_seconds(seconds as f64)
}

/// "a, b and c".
pub fn listed(parts: &[String]) -> String {
    match parts.split_last() {
        None | Some((_, [])) => parts.concat(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
    }
}

/// Rounds up, but not for the last bit of a float: 0.1 * 30 is 3.
pub fn round_up(number: f64) -> u64 {
    libm::ceil(number - 1e-9) as u64
}

/// The items without repeats, in the order they first came.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// An integer where the number is whole, so that JSON shows `16`.
pub fn number(number: f64) -> Data {
    if libm::trunc(number) == number && number.abs() < 1e15 { Data::Int(number as i64) } else { Data::Float(number) }
}

pub fn warning(code: &'static str, message: String) -> Warning {
    Warning { code: Str::from(code), message }
}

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
mod wording;

pub use accelerator::{Accelerator, Api, Capability, Vendor};
pub use card::{Card, GKE_MODEL, GKE_PARTITION, GKE_SHARES};
pub use catalogue::{Catalogue, Model};
pub use demand::Demand;
pub use fit::{Fit, NodeVerdict, describe_machine, judge, machines, shortfall, with_own_cards};
pub use name::ModelName;
pub use node::Node;
pub use packing::{Holding, Limit};
pub use queue::QueueLimits;
pub use read::{Fields, Invalid, Read, Step, names, within_limit};
pub use warnings::{Container, Launch, UNCHECKED, gets_a_share, warnings};
pub use wording::{amount, counted, distinct, duration, listed, number, round_up, warning};

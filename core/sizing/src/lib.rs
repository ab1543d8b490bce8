//! Reads job histories, advises how much each tool should get, and replays the queue.
//!
//! It may not know how a lint finding is worded or fixed. Start at [`history::HistoryReader`], then [`advise::advise`]
//! and [`simulate::simulate`].

#![no_std]

extern crate alloc;

pub mod advise;
mod blocks;
pub mod history;
pub mod simulate;
mod wording;

//! Reads job histories, and advises how much each tool should get.
//!
//! It may not know how a lint finding is worded or fixed. Start at [`history::HistoryReader`], then [`advise::advise`].

#![no_std]

extern crate alloc;

pub mod advise;
pub mod history;

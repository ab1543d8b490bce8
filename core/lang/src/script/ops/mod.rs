//! What Python's operators and protocols mean for every value. Both languages and all helpers go through here.
//!
//! Every walk is charged to the runtime's budget, and no container stays borrowed while other code runs.

mod basic;
mod call;
mod compare;
mod convert;
mod data;
pub(super) mod dicts;
mod format_spec;
mod hash;
mod iterate;
mod numbers;
mod operators;
mod percent;
pub mod precise;
mod set_order;
pub(super) mod sets;
mod sort;
mod subscript;
mod text;

pub use basic::{is_set, length, scan, search, truth, type_name};
pub use call::{call, is_callable, new_exception};
pub use compare::{compare, contains, equal, identical, same_item};
pub(crate) use convert::count;
pub use convert::{float_to_int, to_char, to_float, to_int, to_size, to_str};
pub use data::{json_key, to_data};
pub use format_spec::format_into;
pub use hash::{key, member_key};
pub(crate) use iterate::entries_of;
pub use iterate::{Cursor, ITERATOR, Part, Range, View, advance, collect, extend, iter, iterate, iterator};
pub use numbers::too_big;
pub use operators::{NONE, binary, in_place, operate, operate_in_place, unary};
pub use set_order::{int_hash, keep_slots, reserve_slots, set_keys, set_members};
pub(crate) use sort::most_common;
pub use sort::sort;
pub use subscript::{SLICE, Slice, is_generic, item, set_item, slice, slice_index};
pub use text::{ascii, float_repr, is_printable, push, quoted, repr, text};

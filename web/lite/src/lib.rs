//! The engine of `allot/lite`: Python rules, their decisions and the reasons.

#![cfg(target_family = "wasm")]

use allot_core::api;
use wasm_bindgen::prelude::*;

allot_bindings::engine! {
    "explain": api::Explain,
}

//! The engine of the npm package's main entry.

#![cfg(target_family = "wasm")]

use allot_bindings::{Failure, History, write};
use allot_core::api;
use wasm_bindgen::prelude::*;

allot_bindings::engine! {
    "explain": api::Explain,
    "why": api::Why,
    "sweep": api::SweepInput,
    "render": api::Render,
    "idle_answers": api::IdleAnswers,
    "job_firing": api::JobFiring,
    "lint": api::Lint,
    "diff": api::Diff,
    "query": api::Query,
    "format": api::Format,
    "outline": api::GetOutline,
    "test": api::Test,
    "update_tests": api::UpdateTests,
    "add_test": api::AddTest,
    "inventory": api::ReadInventory,
    "job_from_sbatch": api::JobFromSbatch,
    "tools": api::Tools,
    "dump": api::Dump,
    "schema": api::GetSchema,
    "reference": api::GetReference,
    "nextflow": api::Nextflow,
}

#[wasm_bindgen]
impl Engine {
    pub fn advise(&self, history: &History, later: Option<History>, request: JsValue) -> Result<JsValue, Failure> {
        write(&history.advise(&self.0, later, request)?)
    }
}

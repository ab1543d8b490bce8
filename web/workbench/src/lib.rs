//! The playground's engine. It has what an author at work asks, and so no room for what only programs do.

#![cfg(target_family = "wasm")]

use allot_bindings::{Failure, History, read, write};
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
    "open_site": api::OpenSite,
    "read_job": api::ReadJob,
    "tool_names": api::ToolNames,
    "tool_form": api::ToolForm,
    "complete": api::Complete,
    "hover": api::GetHover,
}

#[wasm_bindgen]
impl Engine {
    pub fn with_tools(&self, tools: JsValue) -> Result<Engine, Failure> {
        Ok(Self(self.0.clone().with_tools(read::<api::ToolsInput>(tools)?.read(&self.0)?)))
    }

    pub fn load_leniently(&self, rules: JsValue) -> Result<Engine, Failure> {
        Ok(Self(self.0.load_leniently(&read(rules)?)?))
    }

    pub fn advise(&self, history: &History, later: Option<History>, request: JsValue) -> Result<JsValue, Failure> {
        write(&history.advise(&self.0, later, request)?)
    }

    pub fn simulate(&self, history: &History, request: JsValue) -> Result<JsValue, Failure> {
        let request = api::Simulate { history: history.input(), ..read(request)? };
        write(&request.in_brief(&self.0)?)
    }
}

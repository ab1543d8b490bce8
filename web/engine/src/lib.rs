//! The engine for JavaScript. It only converts: `web/package/src` gives the requests their public form and types.

#![cfg(target_family = "wasm")]

mod convert;
mod history;

use allot_core::api::{self, Advise, Decide, HistoryInput, Reply};
use wasm_bindgen::prelude::*;

use self::convert::{Failure, clock, read, write};
use self::history::History;

#[wasm_bindgen]
pub struct Engine(api::Engine);

#[wasm_bindgen]
impl Engine {
    pub fn without_rules() -> Self {
        Self(api::Engine::default().with_clock(clock))
    }

    pub fn load(&self, rules: JsValue) -> Result<Engine, Failure> {
        Ok(Self(self.0.load(&read(rules)?)?))
    }

    pub fn warnings(&self) -> Result<JsValue, Failure> {
        write(&self.0.warnings())
    }

    /// Any request of the one API.
    pub fn ask(&mut self, request: JsValue) -> Result<JsValue, Failure> {
        match self.0.dispatch(read(request)?) {
            Reply::Failed(error) => Err(error.into()),
            reply => write(&reply),
        }
    }

    /// The commonest request, without the cost of reading an object.
    pub fn decide(&self, job: &str, seed: Option<f64>) -> Result<JsValue, Failure> {
        write(&self.0.call(Decide { seed: seed.map(|seed| seed as u64), ..Decide::new(job) })?.decision)
    }

    /// The `advise` request, on histories that were read piece by piece.
    pub fn advise(&self, history: &History, later: Option<History>, request: JsValue) -> Result<JsValue, Failure> {
        let Ok(api::Request::Advise(request)) = read(request) else {
            return Err(api::Error::new("expected numbers, but names for `exclude` and `include`, as options").into());
        };
        let input = |history: &History| HistoryInput::Read(history.0.clone());
        write(&self.0.call(Advise { history: input(history), later: later.as_ref().map(input), ..*request })?)
    }
}

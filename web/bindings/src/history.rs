//! Job histories, read chunk by chunk.

use std::rc::Rc;

use allot_core::api::{Advice, Advise, Engine, Error, HistoryInput};
use allot_core::history::{self, HistoryReader};
use wasm_bindgen::prelude::*;

use crate::convert::{Failure, read};

#[wasm_bindgen]
pub struct Reader(HistoryReader);

#[wasm_bindgen]
impl Reader {
    #[wasm_bindgen(constructor)]
    pub fn new(unnamed: Option<String>, is_for_queue: bool) -> Self {
        let reader = HistoryReader::new(unnamed.as_deref());
        Self(if is_for_queue { reader.for_queue() } else { reader })
    }

    pub fn start(&mut self, name: &str) {
        self.0.start(name);
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        Ok(self.0.feed(bytes)?)
    }

    pub fn end(&mut self) -> Result<(), Failure> {
        Ok(self.0.end()?)
    }

    pub fn finish(&mut self) -> Result<History, Failure> {
        Ok(History(std::mem::take(&mut self.0).finish()?.into()))
    }
}

#[wasm_bindgen]
pub struct History(Rc<history::History>);

#[wasm_bindgen]
impl History {
    /// A second handle, for a call that uses its argument up.
    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }
}

impl History {
    pub fn input(&self) -> HistoryInput {
        HistoryInput::Read(self.0.clone())
    }

    /// The `advise` request, on histories that were read piece by piece.
    pub fn advise(&self, engine: &Engine, later: Option<Self>, request: JsValue) -> Result<Advice, Failure> {
        let request: Advise = read(request)
            .map_err(|_| Error::new("expected numbers, but names for `exclude` and `include`, as options"))?;
        Ok(Advise { history: self.input(), later: later.as_ref().map(Self::input), ..request }
            .without_waiting(engine)?)
    }
}

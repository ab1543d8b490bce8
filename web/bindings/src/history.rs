//! Job histories, read chunk by chunk.

use std::rc::Rc;

use allot_core::history::{self, HistoryReader};
use wasm_bindgen::prelude::*;

use crate::convert::Failure;

#[wasm_bindgen]
pub struct Reader(HistoryReader);

#[wasm_bindgen]
impl Reader {
    #[wasm_bindgen(constructor)]
    pub fn new(unnamed: Option<String>) -> Self {
        Self(HistoryReader::new(unnamed.as_deref()))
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
pub struct History(pub(crate) Rc<history::History>);

#[wasm_bindgen]
impl History {
    /// A second handle, for a call that uses its argument up.
    pub fn share(&self) -> Self {
        Self(self.0.clone())
    }
}

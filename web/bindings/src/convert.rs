//! Between JavaScript's values and the engine's.

use allot_core::Diagnostic;
use allot_core::api::Error;
use allot_core::source::Severity;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = JSON)]
    fn parse(json: &str) -> JsValue;
    #[wasm_bindgen(js_namespace = Date, js_name = now)]
    fn milliseconds() -> f64;
}

pub fn clock() -> Option<i64> {
    Some(milliseconds() as i64 * 1000)
}

pub fn read<T: DeserializeOwned>(argument: JsValue) -> Result<T, Failure> {
    let without_class = |error: serde_wasm_bindgen::Error| Error::new(error.to_string().replace("Error: ", ""));
    Ok(serde_wasm_bindgen::from_value(argument).map_err(without_class)?)
}

/// Results cross as JSON. That is one call however large they are, and gives just what the command prints, even for a
/// key named `__proto__` or an integer past 2^53.
pub fn write(result: &impl Serialize) -> Result<JsValue, Failure> {
    Ok(parse(&serde_json::to_string(result).map_err(|error| Error::new(error.to_string()))?))
}

/// Thrown as a plain object, which the package makes an `AllotError`. Its message is that of the first fault alone.
pub struct Failure(Error);

impl From<Error> for Failure {
    fn from(mut error: Error) -> Self {
        error.diagnostics.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
        error.message = error.diagnostics.first().map_or(error.message, Diagnostic::to_string);
        Self(error)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(diagnostic.into())
    }
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        write(&failure.0).unwrap_or_default()
    }
}

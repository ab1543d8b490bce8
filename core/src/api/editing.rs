//! An editor's questions. They are about the rules of [`Engine::load_leniently`], and the engine's own tools.

use allot_authoring::assist::{Assistant, Completions, Cursor, Hint, Hover, Symbol};
use allot_base::prelude::*;
use allot_base::source::Place;
use serde::Deserialize;

use super::engine::{Call, Engine};
use super::error::Error;
use super::files::TextFile;

/// A place in a file's present text. The line and the column count from 1, and the column in characters.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct At {
    pub file: TextFile,
    pub line: u32,
    pub column: u32,
}

fn assistant(engine: &Engine) -> Result<Assistant<'_>, Error> {
    Ok(Assistant { rules: engine.rules()?, tools: engine.named_tools()?, options: engine.options(None) })
}

macro_rules! at_the_cursor {
    ($($(#[$about:meta])* $request:ident: $method:ident -> $reply:ty;)*) => {$(
        $(#[$about])*
        #[derive(Clone, Default, Deserialize)]
        #[serde(transparent)]
        pub struct $request(pub At);

        impl Call for $request {
            type Reply = $reply;

            fn answer(self, engine: &Engine) -> Result<$reply, Error> {
                let At { file, line, column } = self.0;
                Ok(assistant(engine)?.$method(&Cursor::new(file.source(), line, column)))
            }
        }
    )*};
}

at_the_cursor! {
    /// What may be typed here.
    Complete: complete -> Completions;
    /// The documentation of the word here, or what the entry here finally gets and from where.
    GetHover: hover -> Option<Hover>;
    /// Where the entry, rule, tag or context variable here is defined.
    FindDefinitions: definitions -> Vec<Place>;
    /// Everywhere that it is defined or named.
    FindReferences: references -> Vec<Place>;
}

/// The sections, entries and rules of the loaded file that has this name.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GetSymbols {
    pub file: String,
}

impl Call for GetSymbols {
    type Reply = Vec<Symbol>;

    fn answer(self, engine: &Engine) -> Result<Vec<Symbol>, Error> {
        Ok(assistant(engine)?.symbols(&self.file))
    }
}

/// What each tool of that file gets, from one line to another.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GetHints {
    pub file: String,
    pub lines: Option<(u32, u32)>,
}

impl Call for GetHints {
    type Reply = Vec<Hint>;

    fn answer(self, engine: &Engine) -> Result<Vec<Hint>, Error> {
        let (first, last) = self.lines.unwrap_or((1, u32::MAX));
        Ok(assistant(engine)?.hints(&self.file, first..=last))
    }
}

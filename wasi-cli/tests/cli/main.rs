//! The command's tests. With `ALLOT_WASM` set they run that WASI module instead, except for those in `native`.

mod advise;
mod decide;
mod decisions;
mod docs;
mod examples;
mod lint;
mod loading;
mod native;
mod nextflow;
mod rewriting;
mod schedulers;
mod serve;
mod stream;
mod support;

//! The command's tests. With `ALLOT_WASM` set they run that WASI module instead, except for those in a module whose
//! name ends in `native`.

mod advise;
mod against_native;
mod decide;
mod decisions;
mod docs;
mod examples;
mod init;
mod lint;
mod loading;
mod native;
mod nextflow;
mod query;
mod records;
mod rewriting;
mod schedulers;
mod serve;
mod simulate;
mod site;
mod stream;
mod support;
mod tools;

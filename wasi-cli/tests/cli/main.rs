//! The command's tests. With `ALLOT_WASM` set they run that WASI module instead, except for those in a module whose
//! name ends in `native`. With `ALLOT_INSTALLED` set, they run the `allot` in that folder.

mod advise;
mod against;
mod decide;
mod decisions;
mod docs;
mod examples;
mod http_native;
mod init;
mod lint;
mod loading;
mod lsp;
mod native;
mod nextflow;
mod play;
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

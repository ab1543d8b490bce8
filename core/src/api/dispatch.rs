//! The one dispatcher: any request in, and its reply out. `docs/embedding.md` shows both as JSON.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Diagnostic;
use serde::{Deserialize, Serialize};

use super::authoring::{Diff, Dump, Fix, Format, GetOutline, GetReference, GetSchema, Lint};
use super::clusters::{JobFromSbatch, Nextflow, ReadInventory};
use super::deciding::{Decide, Decided, Explain, IdleAnswers, JobFiring, Render, SweepInput, Why};
use super::engine::{Call, Engine};
use super::error::Error;
use super::files::{RuleFiles, TextFile, rule_files, variable_files};
use super::sizing::{Advise, Simulate};
use super::testing::{AddTest, Test, UpdateTests};
use super::tools::{Query, Tools};

const PROTOCOL: u32 = 1;

/// Replaces the engine's rules. If they are faulty, the last good ones stay.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Load {
    /// The version of the protocol that the caller speaks: 1.
    pub protocol: u32,
    #[serde(deserialize_with = "rule_files")]
    pub files: Vec<TextFile>,
    #[serde(default, deserialize_with = "variable_files")]
    pub variables: Vec<TextFile>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Loaded {
    pub version: &'static str,
    pub warnings: Vec<Diagnostic>,
    /// The rules' `global.resource_pool_store`.
    pub pool_store: Option<Data>,
}

fn load(engine: &mut Engine, Load { protocol, files, variables }: Load) -> Result<Loaded, Error> {
    if protocol != PROTOCOL {
        return Err(Error::new(format!("this engine speaks protocol {PROTOCOL}, not {protocol}")));
    }
    if files.is_empty() {
        return Err(Error::new("no rule files were given"));
    }
    *engine = engine.load(&RuleFiles { files, variables, answers: None })?;
    let pool_store = engine.rules()?.globals().resource_pool_store.clone();
    Ok(Loaded { version: env!("CARGO_PKG_VERSION"), warnings: engine.warnings(), pool_store })
}

macro_rules! requests {
    ($($(#[$only:meta])? $name:ident: $request:ty,)*) => {
        /// Any request. In JSON, the key `do` has its name in snake case.
        #[derive(Deserialize)]
        #[serde(tag = "do", rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Request {
            Load(Load),
            Decide(Box<Decide>),
            $($(#[$only])? $name(Box<$request>),)*
        }

        /// The reply to a [`Request`]. In JSON its one key is the request's name, but for `load` and `decide`.
        #[derive(Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Reply {
            Loaded(Loaded),
            Failed(Error),
            $($(#[$only])? $name(Box<<$request as Call>::Reply>),)*
            #[serde(untagged)]
            Decide(Box<Decided>),
        }

        impl Engine {
            /// Every request gets a reply, and one that fails changes nothing.
            pub fn dispatch(&mut self, request: Request) -> Reply {
                let reply = match request {
                    Request::Load(request) => load(self, request).map(Reply::Loaded),
                    Request::Decide(request) => self.call(*request).map(Box::new).map(Reply::Decide),
                    $($(#[$only])? Request::$name(request) => self.call(*request).map(Box::new).map(Reply::$name),)*
                };
                reply.unwrap_or_else(Reply::Failed)
            }
        }
    };
}

requests! {
    Explain: Explain,
    Why: Why,
    Sweep: SweepInput,
    Render: Render,
    IdleAnswers: IdleAnswers,
    JobFiring: JobFiring,
    Lint: Lint,
    Fix: Fix,
    Diff: Diff,
    Tools: Tools,
    Query: Query,
    Format: Format,
    Outline: GetOutline,
    Dump: Dump,
    Schema: GetSchema,
    Reference: GetReference,
    Test: Test,
    UpdateTests: UpdateTests,
    AddTest: AddTest,
    Advise: Advise,
    Simulate: Simulate,
    Inventory: ReadInventory,
    JobFromSbatch: JobFromSbatch,
    Nextflow: Nextflow,
    // The rest serve a checkout or a scheduler. The browser's download has no room for them.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    Site: super::site::ReadSite,
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    Init: super::site::Init,
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    FirstRules: super::first_rules::FirstRules,
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    NewFindings: super::site::NewFindings,
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    Check: super::site::Check,
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    ReadJob: super::site::ReadJob,
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    Slurm: allot_clusters::slurm::Call,
}

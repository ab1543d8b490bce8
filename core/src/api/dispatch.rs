//! The one dispatcher: any request in, and its reply out. `docs/embed/protocol.md` shows both as JSON.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Warning};
use allot_clusters::slurm;
use serde::{Deserialize, Serialize};

use super::authoring::{Diff, Dump, Fix, Format, GetOutline, GetReference, GetSchema, Lint};
use super::clusters::{Admit, JobFromSbatch, Nextflow, ReadInventory};
use super::deciding::{Decide, Decided, Explain, IdleAnswers, JobFiring, Render, SweepInput, Why};
use super::editing::{Complete, FindDefinitions, FindReferences, GetHints, GetHover, GetSymbols};
use super::engine::{Call, Engine};
use super::error::Error;
use super::files::{RuleFiles, TextFile, rule_files, variable_files};
use super::first_rules::FirstRules;
use super::site::{Check, Init, NewFindings, ReadJob, ReadSite};
use super::sizing::{Advise, Simulate};
use super::testing::{AddTest, Test, UpdateTests};
use super::tools::{Query, ToolForm, ToolNames, Tools, ToolsInput};
use super::whole_site::OpenSite;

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
    /// The site's tools, for every later request that gives none itself.
    #[serde(default)]
    pub tools: ToolsInput,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Loaded {
    pub version: &'static str,
    pub warnings: Vec<Diagnostic>,
    /// The rules' `global.resource_pool_store`.
    pub pool_store: Option<Data>,
}

fn load(engine: &mut Engine, Load { protocol, files, variables, tools }: Load) -> Result<Loaded, Error> {
    if protocol != PROTOCOL {
        return Err(Error::new(format!("this engine speaks protocol {PROTOCOL}, not {protocol}")));
    }
    if files.is_empty() {
        return Err(Error::new("no rule files were given"));
    }
    *engine = engine.load(&RuleFiles { files, variables, answers: None })?.with_tools(tools.read(engine)?);
    let pool_store = engine.rules()?.globals().resource_pool_store.clone();
    Ok(Loaded { version: env!("CARGO_PKG_VERSION"), warnings: engine.warnings(), pool_store })
}

/// A host that keeps no ledger, and gives no `active`, would take a pool for a limit that it is not.
fn decide(engine: &Engine, request: Decide) -> Result<Decided, Error> {
    let is_counted = request.host.as_ref().is_some_and(|offer| offer.ledger)
        || engine.circumstances(&[]).ledger.is_some()
        || request.job.0.as_ref().is_ok_and(|job| !job.active.is_empty());
    let mut decided = engine.call(request)?;
    let pools = decided.decision.placement().and_then(|placed| placed.pools.as_ref()).filter(|_| !is_counted);
    if let Some(pools) = pools.filter(|pools| !pools.is_empty()) {
        let pools = Vec::from_iter(pools.iter().map(Str::as_str)).join("`, `");
        let message = format!(
            "nothing counts the user's other jobs in `{pools}`, so this one is taken to be alone; \
             give the job `active`, offer a `ledger`, or use `allot serve --http`"
        );
        decided.decision.warnings.push(Warning { code: "pool-not-counted".into(), message });
    }
    Ok(decided)
}

macro_rules! requests {
    ($($name:ident: $request:ty,)*) => {
        /// Any request. In JSON, the key `do` has its name in snake case.
        #[derive(Deserialize)]
        #[serde(tag = "do", rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Request {
            Load(Load),
            Decide(Box<Decide>),
            $($name(Box<$request>),)*
        }

        /// The reply to a [`Request`]. In JSON its one key is the request's name, but for `load` and `decide`.
        #[derive(Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Reply {
            Loaded(Loaded),
            Failed(Error),
            $($name(Box<<$request as Call>::Reply>),)*
            #[serde(untagged)]
            Decide(Box<Decided>),
        }

        impl Engine {
            /// Every request gets a reply, and one that fails changes nothing.
            pub fn dispatch(&mut self, request: Request) -> Reply {
                let reply = match request {
                    Request::Load(request) => load(self, request).map(Reply::Loaded),
                    Request::Decide(request) => decide(self, *request).map(Box::new).map(Reply::Decide),
                    $(Request::$name(request) => self.call(*request).map(Box::new).map(Reply::$name),)*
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
    Slurm: slurm::Call,
    Admit: Admit,
    Site: ReadSite,
    Init: Init,
    FirstRules: FirstRules,
    OpenSite: OpenSite,
    NewFindings: NewFindings,
    Check: Check,
    ReadJob: ReadJob,
    ToolNames: ToolNames,
    ToolForm: ToolForm,
    Complete: Complete,
    Hover: GetHover,
    Definitions: FindDefinitions,
    References: FindReferences,
    Symbols: GetSymbols,
    Hints: GetHints,
}

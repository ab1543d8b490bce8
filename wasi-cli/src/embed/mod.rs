//! The embedding protocol: one JSON request in, questions to the host on the way, and one JSON reply out.
//!
//! `allot serve` carries it on pipes, and `allot-embedded.wasm` through calls. `docs/embedding.md` describes it.

mod remote;

use std::rc::Rc;

use allot_core::data::Data;
use allot_core::decide::{Decision, Options};
use allot_core::host::Offer;
use allot_core::job::Job;
use allot_core::render::{Rendered, Settings, Target};
use allot_core::rules::RuleSet;
use allot_core::source::Diagnostic;
use allot_core::{explain, limits, slurm};
use serde::{Deserialize, Serialize};

pub use self::remote::Ask;
use self::remote::Remote;
use crate::chance;
use crate::failure::Failure;
use crate::rule_args::{NamedText, RuleTexts};

const PROTOCOL: u32 = 1;
const NO_RULES: &str = "no rules are loaded; send a `load` request first";
/// Bytes of one request or answer: room for the largest rules, escaped as JSON.
pub const MESSAGE_BYTES: usize = 4 * limits::RULE_BYTES;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    Load(Load),
    Decide(Box<Decide>),
    Slurm(Box<slurm::Call>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Load {
    protocol: u32,
    files: Vec<File>,
    #[serde(default)]
    variables: Data,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    name: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Decide {
    job: Data,
    seed: Option<u64>,
    now: Option<i64>,
    host: Option<Offer>,
    #[serde(default)]
    explain: bool,
    render: Option<Target>,
    #[serde(default)]
    settings: Settings,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Reply {
    Loaded {
        version: &'static str,
        warnings: Vec<Diagnostic>,
        pool_store: Option<Data>,
    },
    Failed {
        message: String,
        diagnostics: Vec<Diagnostic>,
    },
    Slurm(Box<slurm::Reply>),
    #[serde(untagged)]
    Decided(Box<Decided>),
}

#[derive(Serialize)]
struct Decided {
    decision: Decision,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    drew: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rendered: Option<Rendered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_rendered: Option<String>,
}

impl From<Decision> for Decided {
    fn from(decision: Decision) -> Self {
        Self { decision, explanation: None, drew: None, rendered: None, not_rendered: None }
    }
}

fn failed(message: impl Into<String>) -> Reply {
    Reply::Failed { message: message.into(), diagnostics: Vec::new() }
}

/// One instance of the engine. All that lasts from one request to the next is the rules.
pub struct Session {
    rules: Option<RuleSet>,
    ask: Ask,
}

impl Session {
    pub fn new(rules: Option<RuleSet>, ask: Ask) -> Self {
        Self { rules, ask }
    }

    /// Every request gets a reply, and a bad one changes nothing.
    pub fn handle(&mut self, request: &[u8]) -> Vec<u8> {
        let reply = if request.len() > MESSAGE_BYTES {
            failed(format!("the request is larger than the limit of {} MiB", MESSAGE_BYTES >> 20))
        } else {
            match serde_json::from_slice(request.strip_prefix("\u{feff}".as_bytes()).unwrap_or(request)) {
                Ok(Request::Load(load)) => self.load(load),
                Ok(Request::Decide(decide)) => self.decide(*decide),
                Ok(Request::Slurm(call)) => match &self.rules {
                    Some(rules) => Reply::Slurm(Box::new(call.answer(rules, chance::now()))),
                    None => failed(NO_RULES),
                },
                Err(error) => failed(format!("the request cannot be read: {error}")),
            }
        };
        serde_json::to_vec(&reply)
            .or_else(|error| serde_json::to_vec(&failed(format!("the reply cannot be written: {error}"))))
            .unwrap_or_default()
    }

    fn load(&mut self, Load { protocol, files, variables }: Load) -> Reply {
        if protocol != PROTOCOL {
            return failed(format!("this engine speaks protocol {PROTOCOL}, not {protocol}"));
        }
        if files.is_empty() {
            return failed("no rule files were given");
        }
        let texts = RuleTexts {
            files: files.into_iter().map(|File { name, text }| NamedText { name, text }).collect(),
            vars: vec![NamedText { name: "<variables>".into(), text: variables.to_string() }],
        };
        match texts.load_with_warnings() {
            Ok((rules, warnings)) => {
                let pool_store = self.rules.insert(rules).globals().resource_pool_store.clone();
                Reply::Loaded { version: env!("CARGO_PKG_VERSION"), warnings, pool_store }
            }
            Err(Failure::Diagnostics(diagnostics, _)) => {
                let lines: Vec<String> = diagnostics.iter().map(Diagnostic::to_string).collect();
                Reply::Failed { message: lines.join("\n"), diagnostics }
            }
            Err(Failure::Message { message, .. }) => failed(message),
            Err(Failure::ReaderLeft) => failed("the rules cannot be read"),
        }
    }

    fn decide(&self, request: Decide) -> Reply {
        let Some(rules) = &self.rules else { return failed(NO_RULES) };
        let job = match Job::from_data(&request.job) {
            Ok(job) => Rc::new(job),
            Err(error) => return Reply::Decided(Box::new(Decision::malformed_job(error.to_string()).into())),
        };
        let options = Options {
            seed: request.seed,
            now: request.now.or_else(chance::now),
            host: request.host.map(|offer| Rc::new(Remote { offer, ask: self.ask.clone() }) as _),
        };
        let mut decided = if request.explain {
            let (decision, trace) = rules.trace(&job, &options);
            let explained = explain::of_trace(rules, &job, decision, &trace);
            Decided { explanation: Some(explained.to_text(false)), drew: Some(trace.drew), ..explained.decision.into() }
        } else {
            rules.decide(&job, &options).into()
        };
        if let Some((target, placement)) = request.render.zip(decided.decision.placement()) {
            match placement.render(&job, target, &request.settings) {
                Ok(rendered) => decided.rendered = Some(rendered),
                Err(why) => decided.not_rendered = Some(format!("this job {why}")),
            }
        }
        Reply::Decided(Box::new(decided))
    }
}

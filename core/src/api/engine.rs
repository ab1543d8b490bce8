//! What lasts from one request to the next: the loaded rules, and what the front end lends.

use allot_base::prelude::*;
use allot_base::source::{Diagnostic, SourceFile};
use allot_engine::decide::Options;
use allot_engine::rules::RuleSet;
use allot_lang::script::host::{Host, Offer};

use super::error::Error;
use super::files::RuleFiles;

/// A request that an [`Engine`] can answer.
pub trait Call {
    type Reply;

    fn answer(self, engine: &Engine) -> Result<Self::Reply, Error>;
}

type Connect = Rc<dyn Fn(Offer) -> Rc<dyn Host>>;

/// Answers requests. The default one has no rules, clock or live host. A clone shares the rules, and is cheap.
#[derive(Clone, Default)]
pub struct Engine {
    rules: Option<Rc<RuleSet>>,
    /// What rendering the templates had to say.
    rendering: Rc<[Diagnostic]>,
    clock: Option<fn() -> Option<i64>>,
    connect: Option<Connect>,
}

impl Engine {
    /// `clock` gives microseconds since the Unix epoch. Without one, rules that read the time need a job's `now`.
    pub fn with_clock(self, clock: fn() -> Option<i64>) -> Self {
        Self { clock: Some(clock), ..self }
    }

    /// `connect` gives the live host for a decision whose request offers one.
    pub fn with_host(self, connect: impl Fn(Offer) -> Rc<dyn Host> + 'static) -> Self {
        Self { connect: Some(Rc::new(connect)), ..self }
    }

    /// A like engine with these rules in place of its own. After a small edit, only what changed is parsed again.
    pub fn load(&self, rules: &RuleFiles) -> Result<Self, Error> {
        let (files, rendering) = rules.render_all()?;
        match self.rules.clone().unwrap_or_default().reload(files.clone()) {
            Ok(mut loaded) => {
                loaded.answers = rules.answers()?;
                Ok(Self { rules: Some(loaded.into()), rendering: rendering.into(), ..self.clone() })
            }
            Err(errors) => Err(Error::in_files([rendering, errors].concat(), files)),
        }
    }

    pub fn call<Request: Call>(&self, request: Request) -> Result<Request::Reply, Error> {
        request.answer(self)
    }

    /// What loading found doubtful.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.rendering.iter().cloned().chain(self.rules.iter().flat_map(|rules| rules.warnings())).collect()
    }

    /// The loaded rules, for work on a stream of jobs.
    pub fn rules(&self) -> Result<&Rc<RuleSet>, Error> {
        self.rules.as_ref().ok_or_else(|| Error::new("no rules are loaded; send a `load` request first"))
    }

    /// The files that a request gives, rendered, or else the loaded ones.
    pub(super) fn files(&self, given: Option<&RuleFiles>) -> Result<(Vec<SourceFile>, Vec<Diagnostic>), Error> {
        given.map_or_else(|| Ok((self.rules()?.sources().0.clone(), self.rendering.to_vec())), RuleFiles::render)
    }

    pub(super) fn now(&self) -> Option<i64> {
        self.clock?()
    }

    pub(super) fn options(&self, seed: Option<u64>) -> Options {
        Options { seed, now: self.now(), host: None }
    }

    pub(super) fn host(&self, offer: Offer) -> Result<Rc<dyn Host>, Error> {
        let connect = self.connect.as_ref().ok_or_else(|| Error::new("this engine cannot put questions to a host"))?;
        Ok(connect(offer))
    }
}

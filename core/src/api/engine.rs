//! What lasts from one request to the next: the loaded rules, and what the front end lends.

use core::cell::OnceCell;

use allot_authoring::tools::Catalogue;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Severity, SourceFile, Warning};
use allot_engine::decide::{Circumstances, Options};
use allot_engine::rules::RuleSet;
use allot_lang::script::host::{Admission, Admitted, Host, Offer};
use allot_model::job::Job;

use super::error::Error;
use super::files::RuleFiles;

/// A request that an [`Engine`] can answer.
pub trait Call {
    type Reply;

    fn answer(self, engine: &Engine) -> Result<Self::Reply, Error>;
}

type Complete = fn(&Engine, Rc<Job>) -> Result<(Rc<Job>, Vec<Warning>), Error>;
type Admit = dyn Fn(&Admission) -> Admitted;
type Connect = Rc<dyn Fn(Offer) -> Rc<dyn Host>>;

/// Answers requests. The default one has no rules, clock or live host. A clone shares the rules, and is cheap.
#[derive(Clone, Default)]
pub struct Engine {
    rules: Option<Rc<RuleSet>>,
    /// What rendering the templates had to say.
    rendering: Rc<[Diagnostic]>,
    tools: Rc<Catalogue>,
    /// The same, with the ids that the rules know them by.
    named_tools: Rc<OnceCell<Catalogue>>,
    /// Set along with the tools, so that a build that never has any lacks the code of forms.
    complete: Option<Complete>,
    clock: Option<fn() -> Option<i64>>,
    connect: Option<Connect>,
    ledger: Option<Rc<Admit>>,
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

    /// `admit` keeps the pools' usage for [`Decide`](super::Decide) and [`Explain`](super::Explain), in place of each job's
    /// own `active`.
    pub fn with_ledger(self, admit: impl Fn(&Admission) -> Admitted + 'static) -> Self {
        Self { ledger: Some(Rc::new(admit)), ..self }
    }

    pub(super) fn circumstances<'a>(&'a self, down: &'a [Str]) -> Circumstances<'a> {
        Circumstances { down, ledger: self.ledger.as_deref() }
    }

    /// A like engine with these rules in place of its own. After a small edit, only what changed is parsed again.
    pub fn load(&self, rules: &RuleFiles) -> Result<Self, Error> {
        let (files, rendering) = rules.render_all()?;
        match self.rules.clone().unwrap_or_default().reload(files.clone()) {
            Ok(mut loaded) => {
                loaded.answers = rules.answers()?;
                Ok(self.with_rules(loaded, rendering))
            }
            Err(errors) => Err(Error::in_files([rendering, errors].concat(), files)),
        }
    }

    /// The same for rules that are being edited, of which whatever can be is loaded. A template that cannot be rendered
    /// stands as it last could be.
    pub fn load_leniently(&self, rules: &RuleFiles) -> Result<Self, Error> {
        let (mut files, rendering) = rules.render()?;
        let earlier = self.rules.clone().unwrap_or_default();
        for file in files.iter_mut() {
            let has_failed = rendering.iter().any(|it| it.severity == Severity::Error && it.place.file == *file.name);
            if let Some(last) = earlier.sources().named(&file.name).filter(|_| has_failed) {
                *file = last.clone();
            }
        }
        let mut loaded = earlier.reload_leniently(files);
        loaded.answers = rules.answers()?;
        Ok(self.with_rules(loaded, rendering))
    }

    fn with_rules(&self, rules: RuleSet, rendering: Vec<Diagnostic>) -> Self {
        Self { rules: Some(rules.into()), rendering: rendering.into(), named_tools: Rc::default(), ..self.clone() }
    }

    /// With the site's tools, for every request that gives none itself. Jobs then get the defaults of their forms.
    pub fn with_tools(self, tools: Rc<Catalogue>) -> Self {
        let complete = (!tools.is_empty()).then_some(Self::complete_by_form as Complete);
        Self { tools, named_tools: Rc::default(), complete, ..self }
    }

    pub(super) fn tools(&self) -> &Rc<Catalogue> {
        &self.tools
    }

    pub(super) fn named_tools(&self) -> Result<&Catalogue, Error> {
        let rules = self.rules()?;
        Ok(self.named_tools.get_or_init(|| self.tools.beside(rules)))
    }

    /// The job with its tool's whole id and form, as far as the engine's tools tell them, and what was assumed. A job
    /// that its form would not take stays as it is.
    pub(super) fn completed(&self, job: Rc<Job>) -> Result<(Rc<Job>, Vec<Warning>), Error> {
        match self.complete {
            Some(complete) => complete(self, job),
            None => Ok((job, Vec::new())),
        }
    }

    fn complete_by_form(&self, job: Rc<Job>) -> Result<(Rc<Job>, Vec<Warning>), Error> {
        Ok(match self.tools.complete(self.rules()?, Job::clone(&job)) {
            Ok((job, notes)) => (job.into(), notes),
            Err(why) => (
                job,
                vec![Warning {
                    code: "form-not-applied".into(),
                    message: format!("the job is taken as it is written, since {why}"),
                }],
            ),
        })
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

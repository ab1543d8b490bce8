//! One decision in progress, and the order of its steps.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::host::{Admission, Admitted, Host, Link};
use allot_lang::script::{Code, ops};
use allot_lang::value::{Outcome, Predefined, Runtime, Value};
use allot_model::job::Job;

use super::decision::{Decision, Placement, Verdict};
use super::lack::Lack;
use super::stop::{Flow, Stop};
use super::trace::Trace;
use crate::galaxy;
use crate::objects::{Author, EntityObject, Mapper};
use crate::rules::{Entity, Form, RuleSet};

/// What a decision takes from outside the job. The default has no random seed, no clock and no host.
#[derive(Clone, Default)]
pub struct Options {
    /// Seeds this decision's draws. Without it, each draw gives its likeliest outcome.
    pub seed: Option<u64>,
    /// Microseconds since the Unix epoch. The job's own `now` comes first.
    pub now: Option<i64>,
    pub host: Option<Rc<dyn Host>>,
}

/// Records a job in all of its pools or in none.
pub type Ledger<'a> = &'a dyn Fn(&Admission) -> Admitted;

/// What a service knows of the moment. The default has every destination, and goes by the job's own `active`.
#[derive(Clone, Copy, Default)]
pub struct Circumstances<'a> {
    /// The ids of destinations that take no jobs now.
    pub down: &'a [Str],
    pub ledger: Option<Ledger<'a>>,
}

/// One decision in progress. Each of its steps is in a file of its own.
pub(super) struct Decider<'a> {
    pub rules: &'a RuleSet,
    pub runtime: Runtime,
    pub trace: Option<&'a mut Trace>,
    /// The latest code to run, which is taken for the author of any change to an entity.
    author: Author,
    /// What the job asks of a machine, where the rules have `nodes` or the job has such needs.
    pub demand: Option<Box<allot_model::gpu::Demand>>,
    /// These two are for [`RuleSet::decide_limits`].
    pub ignores_node_sizes: bool,
    pub among: Option<&'a [Str]>,
    pub circumstances: Circumstances<'a>,
}

impl<'a> Decider<'a> {
    pub fn new(rules: &'a RuleSet, job: &Rc<Job>, options: &Options, trace: Option<&'a mut Trace>) -> Self {
        let mut answered = job.clone();
        if !rules.answers.is_empty() && options.host.is_none() {
            Rc::make_mut(&mut answered).add_answers(&rules.answers);
        }
        let mut runtime = Runtime::for_job(answered);
        (runtime.now, runtime.random) = (job.now.or(options.now), options.seed);
        runtime.host = Link::to(options.host.clone());
        Self {
            rules,
            runtime,
            trace,
            author: Author::default(),
            demand: None,
            ignores_node_sizes: false,
            among: None,
            circumstances: Circumstances::default(),
        }
    }

    pub fn decide(&mut self) -> Decision {
        let seed = self.runtime.random;
        let verdict = match self.place() {
            Ok(placement) => Verdict::Ok(placement),
            Err(stop) => stop.into_verdict(self.rules, &self.runtime.job),
        };
        let drew = self.runtime.random != seed;
        self.record(|trace| trace.drew = drew);
        Decision { verdict, warnings: core::mem::take(&mut self.runtime.warnings) }
    }

    pub fn place(&mut self) -> Flow<Box<Placement>> {
        self.runtime.share_context(&self.rules.globals().context);
        galaxy::bind(&mut self.runtime)?;
        if self.runtime.job.tool.lacks_version() {
            self.warn_of_missing_version();
        }
        let mapper = self.runtime.shared_object(Mapper::of(self.rules))?;
        self.runtime.set_variable(Predefined::Mapper, mapper);

        let combined = self.select()?;
        let mut current = self.expose_as_self(combined.clone())?;
        let mut job =
            if self.apply_rules(&combined, &mut current, None)? { self.snapshot(&current)? } else { combined };
        // These rules have run, and must not run again with the destination's.
        Rc::make_mut(&mut job).set_rules(Vec::new());
        self.place_on_destination(job)
    }

    #[cold]
    fn warn_of_missing_version(&mut self) {
        let message = format!(
            "this Tool Shed id does not end in a version, as Galaxy's do, so `tool.version` is `{}` and keys that \
             expect a version may not match; add the version to the id",
            self.runtime.job.tool.version()
        );
        self.runtime.warn("tool-version", message);
    }

    fn place_on_destination(&mut self, job: Rc<Entity>) -> Flow<Box<Placement>> {
        self.record(|trace| trace.job = Some(job.clone()));
        let job_object = self.expose_as_self(job.clone())?;

        let asked = self.size(&job)?;
        self.note_demand(&job, &asked)?;
        let mut accepting = self.accepting_destinations(&job, &asked)?;
        if let Some(among) = self.among {
            accepting.retain(|destination| among.contains(&destination.id.text()));
        }
        if accepting.is_empty()
            && let Some(job) = self.without_optional_gpus(&job)
        {
            self.record(|trace| trace.destinations.clear());
            return self.place_on_destination(job);
        }
        let ranked = self.rank(&job_object, &accepting)?;
        if ranked.is_empty() {
            return Err(self.no_destination(&job, &asked, !accepting.is_empty()));
        }
        self.try_in_turn(&job_object, &asked, &ranked)
    }

    #[inline]
    pub fn record(&mut self, note: impl FnOnce(&mut Trace)) {
        if let Some(trace) = &mut self.trace {
            note(trace);
        }
    }

    /// Makes this the `entity` that rule code sees.
    pub fn expose(&mut self, entity: Rc<Entity>) -> Flow<Rc<EntityObject>> {
        let object = Rc::new(EntityObject::new(entity));
        let value = self.runtime.shared_object(object.clone())?;
        self.runtime.set_variable(Predefined::Entity, value);
        Ok(object)
    }

    fn expose_as_self(&mut self, entity: Rc<Entity>) -> Flow<Rc<EntityObject>> {
        let object = self.expose(entity)?;
        self.runtime.set_variable(Predefined::This, Value::Object(object.clone()));
        Ok(object)
    }

    /// The entity as rule code has left it.
    pub fn snapshot(&mut self, object: &EntityObject) -> Flow<Rc<Entity>> {
        object.snapshot(&mut self.runtime, self.author).map_err(|raised| Stop::at(raised, self.author.span))
    }

    pub fn run(&mut self, code: &Rc<Code>) -> Flow<Value> {
        self.author = Author { span: code.span, language: code.language };
        let program = code.program(self.rules.compiler()).map_err(|error| Stop::uncompilable(code, error))?;
        let outcome = program.run(&mut self.runtime);
        if self.runtime.host.missed.is_some() {
            return self.after_missing_the_host(code, outcome);
        }
        outcome.map_err(|raised| Stop::in_code(raised, code, None))
    }

    #[cold]
    fn after_missing_the_host(&mut self, code: &Rc<Code>, outcome: Outcome) -> Flow<Value> {
        let (first, latest) = (self.runtime.host.missed_first.take(), self.runtime.host.missed.take());
        let lack = latest.map(|latest| Lack::find(code, first, latest, outcome.as_ref().err()));
        if let (Ok(_), Some(lack)) = (&outcome, &lack) {
            self.runtime.warn("host-unavailable", lack.caught_message(self.rules, code));
        }
        outcome.map_err(|raised| Stop::in_code(raised, code, lack))
    }

    /// A number or an expression.
    #[inline]
    pub fn value_of(&mut self, form: &Form) -> Flow<Value> {
        match form {
            Form::Fixed(Data::Int(number)) => Ok(Value::Int(*number)),
            Form::Code(code) => self.run(code),
            _ => {
                let data = self.data_of(form)?;
                Ok(self.runtime.value_of(&data)?)
            }
        }
    }

    /// A template, or a structure of them.
    #[inline(always)]
    pub fn data_of(&mut self, form: &Form) -> Flow<Data> {
        if let Form::Fixed(data) = form { Ok(data.clone()) } else { self.evaluate(form) }
    }

    fn evaluate(&mut self, form: &Form) -> Flow<Data> {
        Ok(match form {
            Form::Fixed(data) => data.clone(),
            Form::Code(code) => {
                let data = match self.run(code)? {
                    Value::Str(text) => self.runtime.allocate(text.len()).map(|()| Data::Str(text)),
                    value => ops::to_data(&mut self.runtime, &value),
                };
                data.map_err(|raised| Stop::in_code(raised, code, None))?
            }
            Form::List(items) => Data::List(self.each(items, |decider, item| decider.data_of(item))?),
            Form::Map(entries) => {
                Data::Map(self.each(entries, |decider, (key, item)| Ok((key.clone(), decider.data_of(item)?)))?)
            }
        })
    }

    /// Maps a slice straight into its shared form, which collecting results cannot do in one allocation.
    pub fn each<T, U: Default>(&mut self, items: &[T], map: impl Fn(&mut Self, &T) -> Flow<U>) -> Flow<Rc<[U]>> {
        let mut stopped = None;
        let mapped = items.iter().map(|item| match stopped {
            None => map(self, item).map_err(|stop| stopped = Some(stop)).unwrap_or_default(),
            Some(_) => U::default(),
        });
        let mapped = mapped.collect();
        stopped.map_or(Ok(mapped), Err)
    }

    /// Charges steps for merging two entities, so that very many rules over very many settings meet the limit.
    #[inline(always)]
    pub fn merged(&mut self, entity: Entity) -> Flow<Rc<Entity>> {
        let entity = Rc::new(entity);
        self.runtime.copy_items(entity.weight())?;
        Ok(entity)
    }
}

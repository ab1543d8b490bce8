//! What each request under `/v1` does. None can name a file, rules or a host: a body is only ever a job or a Pod.

use std::rc::Rc;
use std::sync::Arc;

use allot_core::api::{Admit, Decide, Engine, Error, Explain, JobInput};
use allot_core::data::Data;
use allot_core::render::Target;
use allot_core::rules::Kind;
use allot_core::source::Warning;
use allot_core::{Job, Str};
use axum::body::Bytes;
use serde::Serialize;
use serde_json::json;

use super::ledger::key;
use super::service::Service;
use crate::{chance, output};

#[derive(Clone, Copy, PartialEq)]
pub enum Verb {
    Decide,
    Explain,
    Render(Target),
    Release,
    Admit { every_pod: bool },
}

#[derive(Default)]
pub struct Query {
    pub down: Vec<String>,
    pub seed: Option<u64>,
    pub random: Option<bool>,
    pub dry_run: bool,
}

pub struct Task {
    pub verb: Verb,
    pub query: Query,
    pub body: Bytes,
}

/// A status, and JSON.
pub type Answer = (u16, Vec<u8>);

pub fn refusal(status: u16, message: impl ToString) -> Answer {
    (status, json!({ "message": message.to_string() }).to_string().into())
}

fn success(body: &impl Serialize) -> Result<Answer, Error> {
    Ok((200, serde_json::to_vec(body).map_err(|error| Error::new(error.to_string()))?))
}

pub struct Worker {
    service: Arc<Service>,
    /// It records jobs in their pools.
    pub engine: Engine,
    /// It only looks whether there is room.
    dry: Engine,
}

impl Worker {
    pub fn new(service: &Arc<Service>, engine: Engine) -> Self {
        let [engine, dry] = [true, false].map(|records| {
            let service = service.clone();
            engine.clone().with_ledger(move |admission| service.ledger.admit(admission, records))
        });
        Self { service: service.clone(), engine, dry }
    }

    pub fn answer(&self, Task { verb, query, body }: Task) -> Answer {
        let text = String::from_utf8_lossy(&body);
        let text = text.trim_start_matches('\u{feff}');
        let down = query.down.iter().map(|id| Str::from(id.as_str())).collect();
        let seed = query.seed.or_else(|| query.random.unwrap_or(verb != Verb::Explain).then(chance::entropy));
        let answer = match verb {
            Verb::Decide | Verb::Render(_) => {
                self.decide(Decide { down, seed, ..Decide::new(text) }, verb, query.dry_run)
            }
            Verb::Explain => match JobInput::from(text).read() {
                Ok(job) => self
                    .dry
                    .call(Explain { job: self.as_pools_know(job).0.into(), seed, down })
                    .and_then(|it| success(&it)),
                Err(_) => self.dry.call(Decide::new(text)).and_then(|it| success(&it)),
            },
            Verb::Release => self.release(text),
            Verb::Admit { every_pod } => self.admit(text, every_pod),
        };
        answer.unwrap_or_else(|error| refusal(400, error))
    }

    fn decide(&self, mut request: Decide, verb: Verb, is_dry_run: bool) -> Result<Answer, Error> {
        let given = request.job.clone().read().ok();
        given.iter().filter(|_| !is_dry_run).for_each(|job| self.service.record(job));
        let (job, made_up_id) = given.map(|job| self.as_pools_know(job)).unzip();
        request.job = job.clone().map_or(request.job, JobInput::from);
        request.render = if let Verb::Render(target) = verb { Some(target) } else { None };
        let mut decided = if is_dry_run { &self.dry } else { &self.engine }.call(request)?;
        let pooled = job.filter(|_| {
            decided.decision.placement().is_some_and(|it| it.pools.as_ref().is_some_and(|all| !all.is_empty()))
        });
        if let Some(job) = pooled {
            let mut warn = |code: &str, message| decided.decision.warnings.push(Warning { code: code.into(), message });
            if !job.active.is_empty() {
                warn(
                    "active-not-read",
                    "the service counts the pools itself, so the job's `active` is not read".into(),
                );
            }
            match made_up_id.flatten() {
                _ if is_dry_run => {}
                // It will not run.
                _ if decided.not_rendered.is_some() => drop(self.release_job(&job)),
                Some(id) => warn("job-without-id", format!("the job has no `id`, so its pools hold it as `{id}`")),
                None => {}
            }
        }
        if !is_dry_run {
            self.service.metrics.count_decision(&decided.decision);
        }
        if verb == Verb::Decide { success(&decided.decision) } else { success(&decided) }
    }

    fn release(&self, text: &str) -> Result<Answer, Error> {
        let refuse = || Error::new("expected the job's `id` and `user`, as they were when it was decided");
        let given = Data::from_json(text).map_err(|_| refuse())?;
        let [id, mut user] = ["id", "user"].map(|key| given.get(key).cloned().unwrap_or_default());
        let has_email = user.get("email").unwrap_or(&user).as_str().is_some();
        // A caller may send the whole job again. Its pools know it by these alone.
        if user.get("email").is_some() {
            user = Data::map(["id", "email"].map(|key| (key, user.get(key).cloned().unwrap_or_default())));
        }
        let job = JobInput::from(&Data::map([("id", id), ("user", user), ("tool", "any".into())])).read()?;
        if job.any_id() == Data::Null || !has_email {
            return Err(refuse());
        }
        match self.release_job(&self.as_pools_know(job).0) {
            Ok(released) => success(&json!({ "released": released })),
            Err(why) => Ok(refusal(503, format_args!("the store of pool usage cannot be reached: {why}"))),
        }
    }

    fn release_job(&self, job: &Job) -> Result<bool, String> {
        let pools = self.engine.rules().map_err(|error| error.message)?.entries(Kind::Pool).values();
        let user = job.user.as_ref().map(|user| key(&user.any_id())).unwrap_or_default();
        self.service.ledger.release(&user, &key(&job.any_id()), &Vec::from_iter(pools.map(|pool| pool.key.as_str())))
    }

    fn admit(&self, text: &str, every_pod: bool) -> Result<Answer, Error> {
        let review: serde_json::Value =
            serde_json::from_str(text).map_err(|error| Error::new(format!("the review cannot be read: {error}")))?;
        let is_dry_run = review["request"]["dryRun"] == true;
        let admitted = self.engine.call(Admit { review, shadow: self.service.is_shadow, every_pod })?;
        if !is_dry_run {
            admitted.job.iter().for_each(|job| self.service.record(job));
            admitted.decision.iter().for_each(|decision| self.service.metrics.count_decision(decision));
            admitted.remark.iter().for_each(|remark| output::note(remark.replace(char::is_control, " ")));
        }
        success(&admitted.review)
    }

    /// Without ids, all jobs would be one to a pool, and all users too. A user goes by their email, and a job gets a new id,
    /// which is given back.
    fn as_pools_know(&self, mut job: Rc<Job>) -> (Rc<Job>, Option<Str>) {
        let has_pools = self.engine.rules().is_ok_and(|rules| !rules.entries(Kind::Pool).is_empty());
        let Some(user) = job.user.as_ref().filter(|_| has_pools) else { return (job, None) };
        let (lacks_user_id, lacks_id) = (user.any_id() == Data::Null, job.any_id() == Data::Null);
        let made_up = lacks_id.then(|| Str::from(format!("job-{:016x}", chance::entropy())));
        if lacks_user_id || lacks_id {
            let job = Rc::make_mut(&mut job);
            job.text_id = made_up.clone().or(job.text_id.take());
            job.user.iter_mut().filter(|_| lacks_user_id).for_each(|user| user.text_id = Some(user.email.clone()));
        }
        (job, made_up)
    }
}

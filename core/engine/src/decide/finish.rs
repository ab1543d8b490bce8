//! Tries each ranked destination in turn, and fills in the templates of the first that takes the job.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::value::{Predefined, exceptions};

use super::decider::Decider;
use super::decision::{Placement, Reason, Verdict};
use super::matching::Candidate;
use super::select::incompatible;
use super::size::Sizes;
use super::stop::Flow;
use super::trace::Attempt;
use crate::objects::EntityObject;
use crate::rules::{Entity, Field, Table};

impl Decider<'_> {
    pub(super) fn try_in_turn(
        &mut self,
        job: &Rc<EntityObject>,
        asked: &Sizes,
        ranked: &[Candidate],
    ) -> Flow<Box<Placement>> {
        let claim = self.pool_request(job, asked)?;
        let destinations = ranked.iter().map(|candidate| match candidate {
            Candidate::Loaded(destination) => Ok(Rc::clone(destination)),
            Candidate::Exposed(destination) => self.snapshot(destination),
        });
        let destinations: Vec<Rc<Entity>> = destinations.collect::<Flow<_>>()?;
        self.record(|trace| trace.note_ranking(&destinations));

        // What rule code sees as `entity` carries over from a destination that passes the job on, as in TPV.
        let mut current = job.clone();
        let (mut reasons, mut should_wait) = (String::new(), false);
        for destination in &destinations {
            let job_layers = self.trace.as_mut().map(|trace| trace.start_attempt(destination));
            let stop = match self.finish(destination, job, &mut current) {
                Ok(mut placement) => {
                    self.record(|trace| trace.note_attempt(destination, Attempt::Chosen));
                    placement.candidates = destinations.iter().map(|destination| destination.id.text()).collect();
                    placement.pools = claim.map(|(entity, sizes)| self.admit(&entity, &sizes)).transpose()?;
                    return Ok(placement);
                }
                Err(stop) => stop,
            };
            let (attempt, reason): (fn(String) -> Attempt, _) = match stop.raised() {
                Some(raised) if raised.is(&exceptions::TRY_NEXT_OR_FAIL) => (Attempt::Passed, stop.exception_text()),
                Some(raised) if raised.is(&exceptions::TRY_NEXT_OR_WAIT) => (Attempt::Deferred, stop.exception_text()),
                _ => {
                    self.record(|trace| trace.note_attempt(destination, Attempt::Stopped));
                    return Err(stop);
                }
            };
            let attempt = attempt(reason);
            should_wait |= matches!(attempt, Attempt::Deferred(_));
            let line = format!("\n  {}: {attempt}", destination.id.text());
            self.runtime.allocate(line.len())?;
            reasons += &line;
            self.record(|trace| {
                trace.note_attempt(destination, attempt);
                trace.layers.truncate(job_layers.unwrap_or_default());
            });
        }
        Err(match should_wait {
            true => Verdict::Wait(Reason::new(format!("no destination can take the job now{reasons}"))).into(),
            false => {
                Verdict::NoDestination(Reason::new(format!("every destination passed the job on{reasons}"))).into()
            }
        })
    }

    fn finish(
        &mut self,
        destination: &Entity,
        job: &EntityObject,
        current: &mut Rc<EntityObject>,
    ) -> Flow<Box<Placement>> {
        let job = self.snapshot(job)?;
        let combined = destination.combine(&job).map_err(|tag| incompatible(tag, destination))?;
        let combined = self.merged(combined)?;
        let has_fired = self.apply_rules(&combined, current, Some(destination))?;
        let entity = if has_fired { self.snapshot(current)? } else { combined.clone() };
        self.record(|trace| trace.placed = Some(entity.clone()));

        let sizes = self.size(&entity)?;
        let allotted = self.allot(&entity, &sizes)?;
        let env = Data::List(self.each(entity.env.items(), |decider, item| decider.data_of(&item.setting.form))?);
        self.share_result(Predefined::Env, &env);
        let params = self.table(&entity.params)?;
        self.share_result(Predefined::Params, &params);
        let resubmit = self.table(&entity.resubmit)?;
        self.share_result(Predefined::Resubmit, &resubmit);
        // These two are read from before the destination's rules ran.
        let name = self.field(&combined, Field::DestinationName)?;
        self.share_result(Predefined::DestinationName, &name);
        let tags = self.field(&combined, Field::HandlerTags)?;

        let mut placement = Box::new(Placement {
            destination: if let Data::Str(name) = name { name } else { destination.id.text() },
            runner: entity.text(Field::Runner).map(Str::from),
            cores: self.amount(&entity, &sizes, Field::Cores)?,
            mem: self.amount(&entity, &sizes, Field::Mem)?,
            gpus: self.amount(&entity, &sizes, Field::Gpus)?,
            env,
            params,
            resubmit: Data::list(resubmit.as_map().unwrap_or_default().iter().map(|(_, handler)| for_galaxy(handler))),
            tags,
            ..Placement::default()
        });
        if let Some(allotted) = allotted {
            self.complete(&mut placement, *allotted, &entity);
        }
        Ok(placement)
    }

    fn field(&mut self, entity: &Entity, field: Field) -> Flow<Data> {
        entity[field].as_ref().map_or(Ok(Data::Null), |setting| self.data_of(&setting.form))
    }

    fn table(&mut self, table: &Table) -> Flow<Data> {
        let entries =
            self.each(table.entries(), |decider, (key, it)| Ok((key.text().clone(), decider.data_of(&it.form)?)));
        entries.map(Data::Map)
    }

    /// Later templates can read an earlier result, unless it is empty.
    fn share_result(&mut self, variable: Predefined, result: &Data) {
        if !matches!((result.as_list(), result.as_map()), (Some([]), _) | (_, Some([]))) {
            self.runtime.share_data(variable, result.clone());
        }
    }
}

/// Galaxy's resubmit handler reads its target from `environment`.
fn for_galaxy(handler: &Data) -> Data {
    let Some((entries, target)) = handler.as_map().zip(handler.get("destination")) else { return handler.clone() };
    let mut entries: OrderedMap<Str, Data> = entries.iter().filter(|(key, _)| key != "destination").cloned().collect();
    entries.insert("environment".into(), target.clone());
    Data::map(entries)
}

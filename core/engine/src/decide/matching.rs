//! Which destinations accept a job, why the others do not, and in which order the first are tried.

use allot_base::prelude::*;
use allot_lang::script::ops;
use allot_lang::value::{Predefined, Raised, Value, exceptions};

use super::decider::Decider;
use super::decision::{Reason, Verdict};
use super::size::Sizes;
use super::stop::{Flow, Stop};
use super::trace::{Attempt, DestinationRun};
use crate::objects::EntityObject;
use crate::rules::acceptance::{Amounts, first_objection, float_of, gather_objections};
use crate::rules::{Entity, Field, Resource, TagBits};

/// A destination as ranking left it.
pub(super) enum Candidate<'a> {
    Loaded(&'a Rc<Entity>),
    /// Rule code has had it, and may have changed it.
    Exposed(Rc<EntityObject>),
}

impl<'a> Decider<'a> {
    fn amounts(&mut self, sizes: &Sizes) -> Amounts {
        Resource::ALL.map(|resource| {
            Some(sizes.get(resource.amount)).filter(|it| !it.is_none()).map(|it| float_of(&mut self.runtime, it))
        })
    }

    pub(super) fn accepting_destinations(&mut self, job: &Entity, sizes: &Sizes) -> Flow<Vec<&'a Rc<Entity>>> {
        let amounts = self.amounts(sizes);
        self.record(|trace| trace.asked = trace.sized.clone());
        let mut accepting = Vec::with_capacity(8);
        // Only then can a look at a destination that is ruled out neither fail nor be noted.
        let may_skip = self.trace.is_none() && self.demand.is_none() && amounts.iter().flatten().all(Result::is_ok);
        let asked = TagBits::of(&job.tags);
        for (entry, offered) in self.rules.destinations().iter().zip(&self.rules.offered) {
            self.runtime.step(1 + asked.count * offered.count / 16)?;
            if may_skip && asked.rule_out(*offered) {
                continue;
            }
            let destination = &entry.entity;
            let (nodes, of_nodes) = self.judge_nodes(destination, job)?;
            match first_objection(destination, job, &amounts) {
                None if of_nodes.is_none() => accepting.push(destination),
                None | Some(Ok(_)) => {}
                Some(Err((field, raised))) => return Err(Stop::about(raised.clone(), job, field)),
            }
            self.record(|trace| {
                let mut objections = Vec::new();
                gather_objections(destination, job, &amounts, usize::MAX, &mut objections);
                objections.extend(of_nodes);
                let (entry, score) = (entry.clone(), destination.offered.score(&job.tags));
                trace.destinations.push(DestinationRun {
                    entry,
                    objections,
                    nodes,
                    score,
                    rank: None,
                    attempt: Attempt::None,
                });
            });
        }
        Ok(accepting)
    }

    pub(super) fn rank(&mut self, job: &EntityObject, accepting: &[&'a Rc<Entity>]) -> Flow<Vec<Candidate<'a>>> {
        let job = self.snapshot(job)?;
        let Some(rank) = job.filled(Field::Rank) else {
            let mut ranked = accepting.to_vec();
            ranked.sort_by_cached_key(|destination| -destination.offered.score(&job.tags));
            return Ok(ranked.into_iter().map(Candidate::Loaded).collect());
        };
        let mut objects = Vec::with_capacity(accepting.len());
        for &destination in accepting {
            objects.push(self.runtime.object(EntityObject::new(destination.clone()))?);
        }
        let objects = self.runtime.list(objects)?;
        self.runtime.set_variable(Predefined::Candidates, objects);
        let ranked = self.value_of(&rank.form)?;
        self.candidates_in(&ranked).map_err(|raised| Stop::about(raised, &job, Field::Rank))
    }

    fn candidates_in(&mut self, ranked: &Value) -> Result<Vec<Candidate<'a>>, Raised> {
        if !ops::truth(&mut self.runtime, ranked)? {
            return Ok(Vec::new());
        }
        let candidate = |item: &Value| match item.downcast_rc::<EntityObject>().filter(|it| it.is_destination()) {
            Some(destination) => Ok(Candidate::Exposed(destination)),
            None => {
                let message = format!("`rank` must give destinations, but gave a '{}'", ops::type_name(item));
                Err(Raised::new(&exceptions::ATTRIBUTE_ERROR, message))
            }
        };
        let items = ops::collect(&mut self.runtime, ranked)?;
        let mut candidates = Vec::with_capacity(items.len());
        items.iter().try_for_each(|item| candidate(item).map(|it| candidates.push(it))).map(|()| candidates)
    }

    #[cold]
    pub(super) fn no_destination(&mut self, job: &Entity, sizes: &Sizes, were_any_accepting: bool) -> Stop {
        const MOST_NAMED: usize = 100;
        if let Some(stop) = Resource::ALL.iter().find_map(|it| self.invalid_amount(job, sizes, it.amount)) {
            return stop;
        }
        let (amounts, destinations) = (self.amounts(sizes), self.rules.destinations());
        let mut message = String::from(match destinations {
            [] => "the rules have no destination to send a job to",
            _ if were_any_accepting => "`rank` left none of the destinations that accept the job",
            _ => "no destination accepts the job",
        });
        message.reserve(destinations.len().min(MOST_NAMED) * 160);
        let mut objections = Vec::new();
        for entry in destinations.iter().take(MOST_NAMED) {
            gather_objections(&entry.entity, job, &amounts, 3, &mut objections);
            objections.extend(self.judge_nodes(&entry.entity, job).ok().and_then(|(_, objection)| objection));
            for (index, objection) in objections.drain(..).enumerate() {
                message.extend(if index == 0 { ["\n  ", &entry.key, ": "] } else { ["; ", "", ""] });
                objection.write(&mut message);
            }
        }
        if destinations.len() > MOST_NAMED {
            message += &format!("\n  and {} more", destinations.len() - MOST_NAMED);
        }
        Verdict::NoDestination(Reason::new(message)).into()
    }

    /// A negative or endless number is the fault to report, not the destinations that it does not fit.
    fn invalid_amount(&mut self, job: &Entity, sizes: &Sizes, field: Field) -> Option<Stop> {
        sizes.get(field).as_f64().and_then(|_| self.amount(job, sizes, field).err())
    }
}

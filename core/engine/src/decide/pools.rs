//! Admits a placed job to each of its user's pools, or defers or refuses it.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::host::{Admission, Admitted, Amounts, PoolClaim};
use allot_lang::script::ops;
use allot_model::job::Held;

use super::decider::{Decider, Ledger};
use super::decision::{Reason, Verdict};
use super::size::Sizes;
use super::stop::{Flow, Stop};
use crate::objects::EntityObject;
use crate::rules::acceptance::{float_of, governs};
use crate::rules::{Entity, Entry, Field, Kind, Resource};

impl Decider<'_> {
    /// Pools count what the job asked for, before any destination clamps it. `None` if they do not apply.
    pub(super) fn pool_request(&mut self, job: &EntityObject, asked: &Sizes) -> Flow<Option<(Rc<Entity>, Sizes)>> {
        if self.rules.entries(Kind::Pool).is_empty() || self.runtime.job.user.is_none() {
            return Ok(None);
        }
        let job = self.snapshot(job)?;
        let sizes = self.size(&job)?;
        asked.share(&mut self.runtime);
        Ok(Some((job, sizes)))
    }

    /// The names of the pools that govern the job.
    pub(super) fn admit(&mut self, job: &Entity, sizes: &Sizes) -> Flow<Vec<Str>> {
        let mut request = [0.0; 3];
        for (amount, resource) in request.iter_mut().zip(Resource::ALL) {
            let value = sizes.get(resource.amount);
            if ops::truth(&mut self.runtime, value)? {
                *amount = float_of(&mut self.runtime, value).map_err(|it| Stop::about(it, job, resource.amount))?;
            }
        }
        let rules = self.rules;
        let mut pools: Vec<&Entry> = rules.entries(Kind::Pool).values().filter(|it| governs(&it.entity, job)).collect();
        pools.sort_by_key(|pool| &pool.key);
        let mut claims = Vec::new();
        for pool in pools {
            let claim = claim(pool, job, request);
            self.record(|trace| trace.pools.push(claim.clone()));
            let ceiling = Resource::ALL.map(|resource| pool.entity.number(resource.hard_max));
            let never = match excess(request, ceiling) {
                _ if !claim.oversize => None,
                _ if claim.max_oversize <= 0 => excess(request, parts(claim.budget)),
                beyond_ceiling => beyond_ceiling,
            };
            if let Some(excess) = never {
                let message = format!("the job needs {excess} that the pool `{}` can ever give", pool.key);
                let place = Some(rules.sources().place(pool.entity.span));
                return Err(Verdict::Refused(Reason { place, ..Reason::new(message) }).into());
            }
            claims.push(claim);
        }
        let names = claims.iter().map(|claim| claim.pool.clone()).collect();
        match self.wait_reason(claims) {
            Some(reason) => Err(Verdict::Wait(Reason::new(reason)).into()),
            None => Ok(names),
        }
    }

    /// Asks the host's ledger, which records the job too; or else goes by the job's own `active`.
    fn wait_reason(&mut self, claims: Vec<PoolClaim>) -> Option<String> {
        let job = self.runtime.job.clone();
        let full = |pools: Vec<&str>| format!("the user's other jobs leave no room in `{}`", pools.join("` or `"));
        let host = self.runtime.host.live.clone().filter(|_| self.runtime.host.has_ledger());
        let of_host = host.map(|host| move |admission: &Admission| host.admit(admission));
        let Some(admit) = of_host.as_ref().map(|admit| admit as Ledger).or(self.circumstances.ledger) else {
            let lacking = claims.iter().filter(|claim| !has_room(claim, &job.active));
            return Some(lacking.map(|claim| &*claim.pool).collect::<Vec<_>>()).filter(|it| !it.is_empty()).map(full);
        };
        let user = job.user.as_ref()?;
        let (job_number, user_number) = (job.id.unwrap_or(1), user.id.unwrap_or(1));
        let admission = Admission {
            job: job_number,
            user: user_number,
            job_id: job.text_id.clone().map_or(Data::Int(job_number), Data::Str),
            user_id: user.text_id.clone().map_or(Data::Int(user_number), Data::Str),
            pools: claims,
        };
        match (!admission.pools.is_empty()).then(|| admit(&admission))? {
            Admitted::Recorded => None,
            Admitted::Full => Some(full(admission.pools.iter().map(|claim| &*claim.pool).collect())),
            Admitted::Unreachable(why) if admission.pools.iter().all(|claim| claim.fail_open) => {
                self.runtime
                    .warn("pool-store-unreachable", format!("admitted without counting it (`fail_open`): {why}"));
                None
            }
            Admitted::Unreachable(why) => Some(format!("the store of pool usage cannot be reached: {why}")),
        }
    }
}

fn claim(pool: &Entry, job: &Entity, request: [f64; 3]) -> PoolClaim {
    let budget = Resource::ALL.map(|it| job.number(it.max_concurrent).or(pool.entity.number(it.max_concurrent)));
    PoolClaim {
        pool: pool.key.clone(),
        request: amounts(request),
        budget: amounts(budget),
        oversize: excess(request, budget).is_some(),
        max_oversize: pool.entity.number(Field::OversizeJobs).unwrap_or_default() as i64,
        reserve_pool: pool.entity.flag(Field::ReservePool),
        fail_open: pool.entity.flag(Field::FailOpen),
    }
}

/// The first amount that is over its limit, in words.
fn excess(request: [f64; 3], limits: [Option<f64>; 3]) -> Option<String> {
    (0..3).find_map(|index| {
        let limit = limits[index].filter(|limit| request[index] > *limit)?;
        Some(format!("{} {}, more than the {limit}", Resource::ALL[index].amount.key(), request[index]))
    })
}

/// Whether a pool can take this claim beside what the user's jobs hold.
pub fn has_room(claim: &PoolClaim, active: &[Held]) -> bool {
    let held = || active.iter().filter(|held| held.pool == claim.pool);
    let oversize_jobs = held().filter(|held| held.oversize).count() as i64;
    let used = held()
        .filter(|held| !held.oversize)
        .fold([0.0; 3], |[cores, mem, gpus], held| [cores + held.cores, mem + held.mem, gpus + held.gpus]);
    if claim.oversize {
        return oversize_jobs < claim.max_oversize && (!claim.reserve_pool || used == [0.0; 3]);
    }
    let request = parts(claim.request);
    let total = [0, 1, 2].map(|index| used[index] + request[index]);
    (!claim.reserve_pool || oversize_jobs == 0) && excess(total, parts(claim.budget)).is_none()
}

fn amounts<T>([cores, mem, gpus]: [T; 3]) -> Amounts<T> {
    Amounts { cores, mem, gpus }
}

fn parts<T>(amounts: Amounts<T>) -> [T; 3] {
    [amounts.cores, amounts.mem, amounts.gpus]
}

//! Holds a user's jobs back from the scheduler until their pools have room.

use alloc::collections::VecDeque;

use allot_base::prelude::*;
use allot_engine::decide::has_room;
use allot_lang::script::host::PoolClaim;
use allot_model::job::Held;

use super::waiting::Attempt;

/// So many of a user's jobs may find no room before the rest of them are left for the next time.
const PATIENCE: usize = 20;

#[derive(Default)]
struct Account {
    /// A sum for each pool, and an item for each oversize job.
    held: Vec<Held>,
    deferred: VecDeque<Attempt>,
}

/// By the position of the user's name.
#[derive(Default)]
pub(super) struct Pools(OrderedMap<u32, Account>);

impl Pools {
    /// Gives the job back, unless it has to wait here.
    pub fn admit(&mut self, user: u32, attempt: Attempt) -> Option<Attempt> {
        if attempt.grant.claims.is_empty() {
            return Some(attempt);
        }
        let account = self.0.entry(user).or_default();
        if account.take(&attempt.grant.claims) {
            return Some(attempt);
        }
        account.deferred.push_back(attempt);
        None
    }

    /// Gives the jobs that then have room.
    pub fn release(&mut self, user: u32, claims: &[PoolClaim]) -> Vec<Attempt> {
        let Some(account) = self.0.get_mut(&user).filter(|_| !claims.is_empty()) else { return Vec::new() };
        claims.iter().for_each(|claim| account.count(claim, -1.0));
        let (mut admitted, mut passed) = (Vec::new(), 0);
        while let Some(grant) = account.deferred.get(passed).filter(|_| passed < PATIENCE).map(|it| it.grant.clone()) {
            if account.take(&grant.claims) {
                admitted.extend(account.deferred.remove(passed));
            } else {
                passed += 1;
            }
        }
        admitted
    }
}

impl Account {
    fn take(&mut self, claims: &[PoolClaim]) -> bool {
        let has_room = claims.iter().all(|claim| has_room(claim, &self.held));
        claims.iter().filter(|_| has_room).for_each(|claim| self.count(claim, 1.0));
        has_room
    }

    fn count(&mut self, claim: &PoolClaim, sign: f64) {
        let own = self.held.iter().position(|held| held.pool == claim.pool && held.oversize == claim.oversize);
        let position = own.filter(|_| !claim.oversize || sign < 0.0).unwrap_or_else(|| {
            self.held.push(Held { pool: claim.pool.clone(), oversize: claim.oversize, ..Held::default() });
            self.held.len() - 1
        });
        if claim.oversize && sign < 0.0 {
            self.held.swap_remove(position);
            return;
        }
        let (held, request) = (&mut self.held[position], claim.request);
        for (sum, amount) in
            [(&mut held.cores, request.cores), (&mut held.mem, request.mem), (&mut held.gpus, request.gpus)]
        {
            // In whole steps, so that giving everything back leaves exactly nothing.
            *sum += sign * libm::floor(amount * 65_536.0) / 65_536.0;
        }
    }
}

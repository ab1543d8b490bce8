//! What each user's jobs hold in each pool: in memory for one server, or in Valkey for several.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use allot_core::data::Data;
use allot_core::decide::has_room;
use allot_core::host::{Admission, Admitted};
use allot_core::job::Held;
use serde_json::Value;

use super::valkey::Valkey;
use crate::editions::locked;
use crate::failure::{Failure, Outcome};

pub struct Ledger {
    store: Store,
    hold: Duration,
}

enum Store {
    /// By user, and then by job.
    Memory(Mutex<HashMap<String, HashMap<String, Holding>>>),
    Valkey(Box<Valkey>),
}

struct Holding {
    until: Instant,
    /// Each pool's name, cores, memory and GPUs, and whether the job is oversize there.
    shares: Vec<(String, [f64; 3], bool)>,
}

/// What the ledger knows a job or a user by.
pub fn key(id: &Data) -> String {
    id.as_str().map_or_else(|| id.to_string(), str::to_owned)
}

impl Ledger {
    /// `settings` are the rules' `resource_pool_store`.
    pub fn open(chosen: Option<&str>, settings: &Value, hold: Duration) -> Outcome<Self> {
        let class = settings["class"].as_str().or(settings["store_class"].as_str());
        let url = match (chosen, class.map(|class| class.rsplit('.').next().unwrap_or(class))) {
            (Some("memory"), _) | (None, Some("InMemoryAllocationStore")) => None,
            (Some(url), _) => Some(url),
            (None, None) => settings["url"].as_str(),
            (None, Some("ValkeyAllocationStore")) => settings["url"].as_str().or(Some("valkey://localhost:6379/0")),
            (None, Some(other)) => {
                return Err(Failure::with_help(
                    format_args!("allot has no pool store `{other}`"),
                    "choose one with `--pool-store`",
                ));
            }
        };
        let valkey = url.map(|url| Valkey::open(url, settings)).transpose()?;
        Ok(Self { store: valkey.map_or_else(|| Store::Memory(Mutex::default()), |it| Store::Valkey(it.into())), hold })
    }

    /// Unless it `records`, it only says whether there is room.
    pub fn admit(&self, admission: &Admission, records: bool) -> Admitted {
        let (user, job) = (key(&admission.user_id), key(&admission.job_id));
        let mut users = match &self.store {
            Store::Valkey(valkey) => return valkey.admit(&user, &job, &admission.pools, records.then_some(self.hold)),
            Store::Memory(users) => locked(users),
        };
        let (jobs, now) = (users.entry(user).or_default(), Instant::now());
        jobs.retain(|id, holding| holding.until > now && !(records && *id == job));
        let shares = jobs.iter().filter(|(id, _)| **id != job).flat_map(|(_, holding)| &holding.shares);
        let held = shares.map(|&(ref pool, [cores, mem, gpus], oversize)| Held {
            pool: pool.as_str().into(),
            cores,
            mem,
            gpus,
            oversize,
        });
        let held: Vec<Held> = held.collect();
        if !admission.pools.iter().all(|claim| has_room(claim, &held)) {
            return Admitted::Full;
        }
        if records {
            let shares = admission
                .pools
                .iter()
                .map(|it| (it.pool.to_string(), [it.request.cores, it.request.mem, it.request.gpus], it.oversize));
            jobs.insert(job, Holding { until: now + self.hold, shares: shares.collect() });
        }
        Admitted::Recorded
    }

    /// Whether the job held anything.
    pub fn release(&self, user: &str, job: &str, pools: &[&str]) -> Result<bool, String> {
        match &self.store {
            Store::Valkey(valkey) => valkey.release(user, job, pools),
            Store::Memory(users) => {
                let holding = locked(users).get_mut(user).and_then(|jobs| jobs.remove(job));
                Ok(holding.is_some_and(|holding| holding.until > Instant::now()))
            }
        }
    }

    /// Frees the memory of users who have gone.
    pub fn sweep(&self) {
        if let Store::Memory(users) = &self.store {
            let now = Instant::now();
            locked(users).retain(|_, jobs| jobs.values().any(|holding| holding.until > now));
        }
    }

    /// Why the store could not be reached when it was last tried.
    pub fn fault(&self) -> Option<String> {
        if let Store::Valkey(valkey) = &self.store { valkey.fault() } else { None }
    }
}

//! The ledger in Valkey. Its keys, and the script that admits a job, are the Galaxy adapter's.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use allot_core::host::{Admitted, PoolClaim};
use redis::{Client, Connection, RedisResult, Script};
use serde_json::Value;

use crate::editions::locked;
use crate::failure::{Failure, Outcome};
use crate::output;

const PATIENCE: Duration = Duration::from_secs(1);
/// After a failure it is not tried for this long, so that a server that hangs does not hold up every worker.
const PAUSE: Duration = Duration::from_millis(500);

pub struct Valkey {
    client: Client,
    prefix: String,
    admit: Script,
    idle: Mutex<Vec<Connection>>,
    failure: Mutex<Option<(Instant, String)>>,
}

impl Valkey {
    pub fn open(url: &str, settings: &Value) -> Outcome<Self> {
        let is_read = |key: &&String| ["class", "store_class", "url", "key_prefix"].contains(&key.as_str());
        for key in settings.as_object().into_iter().flat_map(|settings| settings.keys()).filter(|key| !is_read(key)) {
            output::warning(format_args!(
                "the service does not read `{key}` of `resource_pool_store`; a password goes in the URL"
            ));
        }
        // The URL may hold a password, so it is not repeated.
        let help = "give `memory`, or a URL such as valkey://localhost:6379/0; for TLS, use a local tunnel";
        let client = Client::open(url)
            .map_err(|error| Failure::with_help(format_args!("the pool store's URL cannot be used: {error}"), help))?;
        let valkey = Self {
            client,
            prefix: settings["key_prefix"].as_str().unwrap_or("tpv:pool").into(),
            admit: Script::new(include_str!("../../hosts/python/allot/admit.lua")),
            idle: Mutex::default(),
            failure: Mutex::default(),
        };
        let persistence = valkey.ask(|connection| redis::cmd("INFO").arg("persistence").query::<String>(connection));
        if persistence.is_ok_and(|facts| facts.contains("aof_enabled:0")) {
            output::warning(
                "Valkey keeps no append-only file, so a restart of it forgets what jobs hold; set `appendonly yes`",
            );
        }
        Ok(valkey)
    }

    fn key(&self, pool: &str, user: &str) -> String {
        format!("{}:{pool}:user:{{{user}}}", self.prefix)
    }

    /// Without a time to `hold` it, the job is not recorded.
    pub fn admit(&self, user: &str, job: &str, claims: &[PoolClaim], hold: Option<Duration>) -> Admitted {
        let (mut call, mut listed) = (self.admit.prepare_invoke(), serde_json::to_value(claims).unwrap_or_default());
        for (index, claim) in claims.iter().enumerate() {
            call.key(self.key(&claim.pool, user));
            listed[index][if hold.is_some() { "hold_seconds" } else { "dry_run" }] =
                hold.map_or(true.into(), |hold| hold.as_secs_f64().into());
        }
        call.arg(listed.to_string()).arg(job);
        match self.ask(|connection| call.invoke(connection)) {
            Ok(true) => Admitted::Recorded,
            Ok(false) => Admitted::Full,
            Err(why) => Admitted::Unreachable(why),
        }
    }

    pub fn release(&self, user: &str, job: &str, pools: &[&str]) -> Result<bool, String> {
        let mut commands = redis::pipe();
        for key in pools.iter().map(|pool| self.key(pool, user)) {
            commands.atomic().hdel(&key, job).zrem(format!("{key}:until"), job).ignore();
        }
        Ok(!pools.is_empty() && self.ask(|connection| commands.query::<Vec<u64>>(connection))?.contains(&1))
    }

    pub fn fault(&self) -> Option<String> {
        locked(&self.failure).as_ref().map(|(_, why)| why.clone())
    }

    /// Every question may be put twice: an idle connection may have been closed by a restart.
    fn ask<T>(&self, question: impl Fn(&mut Connection) -> RedisResult<T>) -> Result<T, String> {
        if let Some((_, why)) = locked(&self.failure).as_ref().filter(|(since, _)| since.elapsed() < PAUSE) {
            return Err(why.clone());
        }
        let put =
            |mut connection: Connection| question(&mut connection).inspect(|_| locked(&self.idle).push(connection));
        let connect = || {
            let connection = self.client.get_connection_with_timeout(PATIENCE)?;
            connection
                .set_read_timeout(Some(PATIENCE))
                .and(connection.set_write_timeout(Some(PATIENCE)))
                .map(|()| connection)
        };
        let idle = locked(&self.idle).pop();
        let answer = match idle.map(put) {
            Some(Err(error)) if error.is_connection_dropped() => connect().and_then(put),
            Some(answer) => answer,
            None => connect().and_then(put),
        };
        let (answer, mut failure) = (answer.map_err(|error| error.to_string()), locked(&self.failure));
        if let (Err(why), None) = (&answer, &*failure) {
            output::warning(format_args!("Valkey cannot be reached, so jobs in pools must wait: {why}"));
        }
        *failure = answer.as_ref().err().map(|why| (Instant::now(), why.clone()));
        answer
    }
}

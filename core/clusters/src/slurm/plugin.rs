//! What the `job_submit` plug-in sends, and what it is told to do. `docs/embed/protocol.md` describes both.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_engine::decide::{Options, Placement};
use allot_engine::rules::RuleSet;
use allot_model::job::{Job, User};
use serde::{Deserialize, Serialize};

use super::cluster::Cluster;
use super::document::Submitter;
use super::request::Request;
use super::review::Review;
use super::{steps, update};

/// A submission or an update, in Slurm's own fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Call {
    /// The fields that are set, of the new job or of the update.
    pub fields: Data,
    /// For an update: the job as it is.
    pub record: Option<Data>,
    /// For an update: `keep` of the reply to the job's last one.
    pub kept: Data,
    /// The variables of a batch job that `srun` reads.
    pub environment: Data,
    pub is_batch: bool,
    pub is_heterogeneous: bool,
    pub user_id: i64,
    pub user_name: Option<String>,
    pub groups: Option<Vec<Str>>,
    pub default_account: Option<String>,
    pub default_qos: Option<String>,
    pub partitions: Data,
    /// The text of `slurm.conf`.
    pub config: String,
    /// What `slurmctld -V` prints.
    pub version: String,
    /// Whether `job` of the reply keeps the user's name.
    pub record_names: bool,
    pub seed: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Reply {
    /// Why the job or the update is refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refusal: Option<String>,
    /// What changes, as sbatch's options. Absent if nothing does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<String>,
    /// The fields to assign, and the variables to set.
    pub fields: Data,
    pub environment: Data,
    /// For the controller's log.
    pub warnings: Vec<String>,
    /// The job document, as one line of JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// To be sent back with the job's next update.
    pub keep: Data,
}

impl Call {
    /// `now` is in microseconds since the Unix epoch.
    pub fn answer(&self, rules: &RuleSet, now: Option<i64>) -> Reply {
        let options = Options { seed: self.seed, now, host: None };
        let cluster = Cluster::new(&self.version, &self.config, &self.partitions);
        let email = self.user_name.clone().unwrap_or_else(|| self.user_id.to_string()).into();
        let submitter = Submitter {
            user: Some(User { id: Some(self.user_id), email, groups: self.groups.clone(), ..User::default() }),
            default_account: self.default_account.clone(),
            default_qos: self.default_qos.clone(),
            is_batch: self.is_batch,
        };
        if let Some(record) = &self.record {
            let judge = |request: &Request| {
                let review = Review::new(rules, &options, &cluster, &submitter, request);
                review.grant(&review.decide()).map(|grant| grant.request)
            };
            return match update::review(record, &self.kept, &self.fields, &cluster, &judge) {
                Ok(keep) => Reply { keep, ..Reply::default() },
                Err(why) => Reply { refusal: Some(why), ..Reply::default() },
            };
        }
        let submitted = Request::default().with(&self.fields);
        let review = Review::new(rules, &options, &cluster, &submitter, &submitted);
        let decision = review.decide();
        let mut reply = Reply { job: Some(self.recorded(&review.job(), now)), ..Reply::default() };
        reply.warnings.extend(decision.warnings.iter().map(|warning| warning.message.clone()));
        reply.warnings.extend(decision.placement().and_then(not_applied));
        match review.grant(&decision) {
            Ok(grant) => {
                reply.warnings.extend(grant.warnings.into_iter().map(|warning| warning.message));
                self.add_changes(&mut reply, &submitted, &grant.request);
            }
            Err(why) => reply.refusal = Some(why),
        }
        reply
    }

    fn add_changes(&self, reply: &mut Reply, submitted: &Request, granted: &Request) {
        let options = steps::options(submitted, granted);
        // Only a plain batch job's environment is within a plug-in's reach.
        if (!self.is_batch || self.is_heterogeneous) && steps::would_fail(submitted, granted) {
            let kind = if self.is_heterogeneous { "a heterogeneous" } else { "an interactive" };
            reply.refusal =
                Some(format!("{kind} job cannot be cut down for you; in place of what it asks, use {options}"));
            return;
        }
        reply.options = Some(options).filter(|options| !options.is_empty());
        reply.fields = Data::map(granted.changes(submitted));
        if self.is_batch && !self.is_heterogeneous {
            let variables = steps::environment(submitted, granted, &self.environment);
            reply.environment = Data::map(variables.into_iter().map(|(name, value)| (name, value.as_str().into())));
        }
    }

    fn recorded(&self, job: &Job, now: Option<i64>) -> String {
        let mut job = Job { now: now.map(|now| now - now % 1_000_000), ..job.clone() };
        if let Some(user) = job.user.as_mut().filter(|_| !self.record_names) {
            let stand_in = Str::from(format!("user{}", self.user_id));
            // Many sites give each user a group of their own name.
            user.groups
                .iter_mut()
                .flatten()
                .filter(|name| **name == user.email)
                .for_each(|name| *name = stand_in.clone());
            user.email = stand_in;
        }
        job.to_data().to_string()
    }
}

fn not_applied(placement: &Placement) -> Option<String> {
    let has_env = placement.env.as_list().is_some_and(|items| !items.is_empty());
    let has_params = placement.params.as_map().is_some_and(|entries| !entries.is_empty());
    (has_env || has_params).then(|| "the plug-in does not apply a decision's `env` or `params`".into())
}

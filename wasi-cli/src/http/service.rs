//! What all the threads of a server share.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use allot_core::Job;

use super::ledger::Ledger;
use super::metrics::Metrics;
use crate::editions::Editions;
use crate::failure::{Failure, Outcome, cause};
use crate::http_args::HttpArgs;
use crate::output;
use crate::rule_args::RuleArgs;

pub struct Service {
    pub editions: Editions,
    pub ledger: Ledger,
    pub metrics: Metrics,
    pub is_shadow: bool,
    pub is_draining: AtomicBool,
    record: Option<File>,
    has_record_failed: AtomicBool,
}

impl Service {
    pub fn open(rules: RuleArgs, args: &HttpArgs) -> Outcome<Self> {
        let (editions, _) = Editions::open(rules)?;
        Ok(Self {
            ledger: Ledger::open(args.pool_store.as_deref(), &editions.present().pool_store, args.hold)?,
            editions,
            metrics: Metrics::default(),
            is_shadow: args.shadow,
            is_draining: false.into(),
            record: args.record_jobs.as_deref().map(open_record).transpose()?,
            has_record_failed: false.into(),
        })
    }

    /// One write for each job, so that the lines of several threads or servers do not mix.
    pub fn record(&self, job: &Job) {
        let Some(mut file) = self.record.as_ref() else { return };
        let outcome = file.write_all(format!("{}\n", job.to_data()).as_bytes());
        if let (false, Err(error)) = (self.has_record_failed.swap(outcome.is_err(), Ordering::Relaxed), outcome) {
            output::warning(format_args!("jobs are not being recorded: {}", cause(&error)));
        }
    }
}

/// Jobs name their users, so only its owner may read it.
fn open_record(path: &Path) -> Outcome<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let opened = options.append(true).create(true).open(path);
    opened.map_err(|error| Failure::new(format_args!("cannot write `{}`: {}", path.display(), cause(&error))))
}

//! The last good rules, and watching their files for better ones.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use allot_core::api::{Engine, RuleFiles};
use serde_json::Value;

use crate::failure::Outcome;
use crate::output;
use crate::rule_args::{self, RuleArgs};

const LOOK_EVERY: Duration = Duration::from_millis(250);

pub struct Edition {
    /// It counts from 1.
    pub number: u64,
    pub rules: RuleFiles,
    pub pool_store: Value,
}

/// Of each local file, by its path: what changes when it is written, replaced or removed.
type Marks = BTreeMap<String, Option<(u64, SystemTime, std::path::PathBuf)>>;

pub struct Editions {
    args: RuleArgs,
    present: Mutex<Arc<Edition>>,
    /// Why the files as they are now cannot be loaded.
    fault: Mutex<Option<String>>,
    /// The files as they were just before they were last read.
    marks: Mutex<Marks>,
}

/// A panic ends the process, so no lock is ever left half done.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn marks(paths: impl IntoIterator<Item = String>) -> Marks {
    // A Kubernetes volume changes by pointing a link elsewhere.
    let mark = |path: &str| {
        let file = std::fs::metadata(path).ok()?;
        Some((file.len(), file.modified().ok()?, std::fs::canonicalize(path).unwrap_or_default()))
    };
    paths.into_iter().map(|path| (path.clone(), mark(&path))).collect()
}

fn read(args: &RuleArgs, number: u64, seen: &mut Marks) -> Outcome<(Edition, Engine)> {
    let named = args.rules.iter().chain(&args.job_conf).chain(&args.reading.vars).chain(seen.keys());
    *seen = marks(named.cloned().collect::<Vec<_>>());
    let mut note =
        |paths: Vec<String>| marks(paths).into_iter().for_each(|(path, mark)| _ = seen.entry(path).or_insert(mark));
    let site = args.site()?;
    let listed =
        site.site.rules.iter().map(|source| source.copy.as_ref().unwrap_or(&source.file)).chain(&site.site.vars);
    note(listed.map(|named| &named.path).chain(&site.path).cloned().collect());
    let rules = args.read(&site)?;
    note(rules.files.iter().map(|file| file.name.clone()).collect());
    let engine = rule_args::load(&rules)?;
    let pool_store = serde_json::to_value(&engine.rules()?.globals().resource_pool_store).unwrap_or_default();
    Ok((Edition { number, rules, pool_store }, engine))
}

impl Editions {
    pub fn open(args: RuleArgs) -> Outcome<(Self, Engine)> {
        let mut marks = Marks::new();
        let (first, engine) = read(&args, 1, &mut marks)?;
        Ok((Self { args, present: Mutex::new(first.into()), fault: None.into(), marks: marks.into() }, engine))
    }

    pub fn present(&self) -> Arc<Edition> {
        locked(&self.present).clone()
    }

    pub fn fault(&self) -> Option<String> {
        locked(&self.fault).clone()
    }

    /// A file that is being written may load and yet lack its end, so a change must have rested before it is read.
    pub fn watch(&self) {
        let mut last = None;
        loop {
            std::thread::sleep(LOOK_EVERY);
            let now = self.changes();
            if now.is_some() && now == last {
                self.reload_or_keep(false);
            }
            last = now;
        }
    }

    /// The new rules, if the files have changed and can be loaded.
    pub fn reload_if_changed(&self) -> Option<Engine> {
        self.changes().and_then(|_| self.reload(false, "requests fail until the new rules can be loaded"))
    }

    fn changes(&self) -> Option<Marks> {
        let read = locked(&self.marks).clone();
        Some(marks(read.keys().cloned())).filter(|now| *now != read)
    }

    pub fn reload_or_keep(&self, refreshes_urls: bool) {
        self.reload(refreshes_urls, "the last good rules stay, since the new ones cannot be loaded");
    }

    fn reload(&self, refreshes_urls: bool, if_faulty: &str) -> Option<Engine> {
        let (mut args, mut marks, old) = (self.args.clone(), locked(&self.marks), self.present());
        args.reading.refresh = refreshes_urls;
        let (engine, fault) = match read(&args, old.number + 1, &mut marks) {
            Ok((new, engine)) => {
                if new.pool_store != old.pool_store {
                    output::warning("`resource_pool_store` has changed, which takes a restart");
                }
                output::remark(format_args!("edition {} of the rules is in use", new.number));
                *locked(&self.present) = new.into();
                (Some(engine), None)
            }
            Err(failure) => {
                output::error(format_args!("{if_faulty}:\n{failure}"), None);
                (None, Some(failure.to_string()))
            }
        };
        *locked(&self.fault) = fault;
        engine
    }
}

//! The clock of one replay: jobs arrive, start, and end or are killed and tried again.

use alloc::collections::BTreeMap;

use allot_base::prelude::*;
use allot_model::gpu::Demand;

use super::backfill::Backfill;
use super::grants::{Granted, Grants};
use super::machines::{Machines, Seat};
use super::meter::Meter;
use super::options::Scheduler;
use super::pace::Pace;
use super::pools::Pools;
use super::report::{NeverStarted, Outcome};
use super::waiting::{Attempt, Waiting};
use super::waits;
use crate::history::{Arrival, Arrivals};
use crate::wording::duration;

/// What backfill may cost for each job, in machines looked at, and how much of that can be saved up. Slurm's own passes
/// fall behind too, where hundreds of jobs wait for hundreds of nodes.
const WORK_A_JOB: i64 = 4000;
const MOST_SAVED: i64 = 200_000_000;
const MOST_REASONS: usize = 100;

pub(super) struct Replayed {
    pub outcome: Outcome,
    /// For each arrival that ran: its seconds of waiting, over all its tries.
    pub waits: Vec<Option<u32>>,
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kill {
    Memory,
    Time,
}

struct Running {
    attempt: Attempt,
    machines: Vec<usize>,
    kill: Option<Kill>,
}

/// All but the scheduler's own state, so that the scheduler can start a job through it.
struct Jobs<'a> {
    arrivals: &'a Arrivals,
    now: u64,
    /// By when it ends, and its position among the arrivals.
    running: BTreeMap<(u64, u32), Running>,
    waits: Vec<Option<u32>>,
    lines: Vec<u32>,
    meter: Meter,
    /// By reason: how many, and the tool of the first.
    never: OrderedMap<Str, (u64, Str)>,
    killed: [u64; 2],
    last_end: u64,
}

pub(super) fn run(label: &str, grants: &mut Grants, pace: Pace, load: f64, progress: &dyn Fn(f64)) -> Replayed {
    let (arrivals, mut machines) = (grants.arrivals, Machines::new(grants.cluster));
    let (mut waiting, mut backfill, mut pools) = (Waiting::default(), Backfill::default(), Pools::default());
    let mut jobs = Jobs::new(arrivals, &machines);
    let first = arrivals.jobs.first().map_or(0, |job| job.submitted);
    let due = |next: usize| arrivals.jobs.get(next).map(|job| (f64::from(job.submitted - first) / load) as u64);
    let (mut next, mut ended, mut credit, mut delayed) = (0, 0, MOST_SAVED, 0);
    // For the quick pass and the thorough one: when it may next run, and whether anything has happened since its last.
    let (mut quick, mut thorough) = ((0, false), (0, false));
    loop {
        let passes = [quick, (thorough.0, thorough.1 && credit > 0)]
            .map(|(time, is_wanted)| is_wanted.then_some(time.max(jobs.now)));
        let events = [due(next), jobs.running.keys().next().map(|(time, _)| *time)];
        let Some(now) = passes.into_iter().chain(events).flatten().min() else { break };
        if thorough.1 && credit <= 0 {
            delayed += now.saturating_sub(jobs.now.max(thorough.0));
        }
        jobs.now = now;
        jobs.meter.advance(now);
        while let Some(entry) = jobs.running.first_entry().filter(|entry| entry.key().0 <= now) {
            let Running { attempt, machines: held, kill } = entry.remove();
            let arrival = &arrivals.jobs[attempt.job as usize];
            jobs.give_back(&mut machines, attempt.job, &held);
            pools.release(arrival.user, &attempt.grant.claims).into_iter().for_each(|admitted| waiting.join(admitted));
            let retry =
                kill.and_then(|kill| jobs.submit(attempt.job, with_more(grants, &attempt, arrival, kill), &machines));
            retry.and_then(|retry| pools.admit(arrival.user, retry)).into_iter().for_each(|retry| waiting.join(retry));
            (ended, credit) = (ended + 1, (credit + WORK_A_JOB).min(MOST_SAVED));
            if ended % 4096 == 0 {
                progress((ended as f64 / arrivals.jobs.len() as f64).min(1.0));
            }
        }
        while due(next).is_some_and(|time| time <= now) {
            let arrival = &arrivals.jobs[next];
            let attempt = jobs.submit(next as u32, grants.of(arrival), &machines);
            attempt.and_then(|attempt| pools.admit(arrival.user, attempt)).into_iter().for_each(|it| waiting.join(it));
            next += 1;
        }
        if events.contains(&Some(now)) {
            (quick.1, thorough.1) = (true, true);
        }
        let start =
            &mut |machines: &mut Machines, attempt: Attempt, seats: &[Seat]| jobs.start(machines, attempt, seats);
        if quick.1 && quick.0 <= now {
            waiting.start_in_order(&mut machines, pace.scheduler == Scheduler::Backfill, &grants.kinds_of, start);
            quick = (now + pace.delay, false);
        }
        thorough.1 &= !waiting.is_empty();
        if thorough.1 && thorough.0 <= now && credit > 0 {
            let before = machines.work;
            backfill.pass(&mut waiting, &mut machines, now, pace, start);
            (thorough, credit) = ((now + u64::from(pace.interval), false), credit - (machines.work - before) as i64);
        }
    }
    let notes = [
        (delayed * 10 > jobs.now).then(|| {
            format!(
                "so many jobs wait that later ones were let past less often than every {}, which lengthens short waits",
                duration(pace.interval.into())
            )
        }),
        grants.has_drawn.then(|| "the rules draw lots, and each draw was given its likeliest outcome".to_owned()),
    ];
    jobs.finish(label, grants, notes.into_iter().flatten().collect())
}

/// What a killed job is tried again with: double, or as much as it had when it really ran if no node has double.
fn with_more(grants: &Grants, Attempt { grant, .. }: &Attempt, arrival: &Arrival, kill: Kill) -> Granted {
    let had = &grant.need.demand;
    let with = |mem: f64, seconds: u64| match kill {
        Kill::Memory => grants.resized(grant, Demand { mem: Some(mem), ..had.clone() }),
        Kill::Time => grants.resized(grant, Demand { walltime: Some(seconds), ..had.clone() }),
    };
    let (mem, seconds) = (had.mem.unwrap_or(0.0).max(0.05), grant.planned_length());
    with(2.0 * mem, 2 * seconds)
        .or_else(|_| with(arrival.peak.into(), libm::ceilf(arrival.seconds) as u64))
        .map_err(|why| format!("it is killed, and then {why}").into())
}

impl<'a> Jobs<'a> {
    fn new(arrivals: &'a Arrivals, machines: &Machines) -> Self {
        let (count, meter, (now, running, never, killed, last_end)) =
            (arrivals.jobs.len(), Meter::new(machines), Default::default());
        Self { arrivals, now, running, waits: vec![None; count], lines: vec![0; count], meter, never, killed, last_end }
    }

    fn submit(&mut self, job: u32, granted: Granted, machines: &Machines) -> Option<Attempt> {
        let grant = granted.map_err(|reason| self.give_up(job, reason)).ok()?;
        self.meter.count_waiting(1.0);
        self.meter.meet(machines, &grant.shape);
        Some(Attempt { job, grant, since: self.now, turn: 0 })
    }

    fn give_up(&mut self, job: u32, reason: Str) {
        let is_listed = self.never.len() < MOST_REASONS || self.never.contains_key(&reason);
        let tool = &self.arrivals.tool(&self.arrivals.jobs[job as usize]).name;
        self.never.entry(if is_listed { reason } else { "other reasons".into() }).or_insert((0, tool.clone())).0 += 1;
        self.waits[job as usize] = None;
    }

    fn start(&mut self, machines: &mut Machines, attempt: Attempt, seats: &[Seat]) {
        let (position, grant) = (attempt.job as usize, &attempt.grant);
        let (arrival, demand) = (&self.arrivals.jobs[position], &grant.need.demand);
        // A job that really ran over what it had was let off, and is let off here.
        let is_short = |given: f64, used: f32, had: f32| given < f64::from(used.min(had)) * 0.999_99 && !used.is_nan();
        let limit = demand.walltime.filter(|limit| is_short(*limit as f64, arrival.seconds, arrival.limit));
        let lacks_memory = demand.mem.is_some_and(|mem| mem > 0.0 && is_short(mem, arrival.peak, arrival.mem));
        let kill = limit.map(|_| Kill::Time).or(lacks_memory.then_some(Kill::Memory));
        let end = self.now + limit.unwrap_or(libm::roundf(arrival.seconds) as u64);
        for (machine, piece, times) in seats {
            let hold = machines.take(
                attempt.job,
                self.now + grant.planned_length(),
                *machine,
                &grant.shape.pieces[*piece],
                *times,
            );
            self.meter.count_hold(machines, *machine, &hold, 1.0);
        }
        self.meter.count_waiting(-1.0);
        let waited = u64::from(self.waits[position].unwrap_or(0)) + self.now - attempt.since;
        (self.waits[position], self.lines[position]) = (Some(waited.min(u32::MAX.into()) as u32), grant.line as u32);
        kill.into_iter().for_each(|kill| self.killed[kill as usize] += 1);
        self.last_end = self.last_end.max(end);
        let machines = seats.iter().map(|(machine, ..)| *machine).collect();
        self.running.insert((end, attempt.job), Running { attempt, machines, kill });
    }

    fn give_back(&mut self, machines: &mut Machines, job: u32, held: &[usize]) {
        for machine in held {
            machines.give_back(job, *machine).inspect(|hold| self.meter.count_hold(machines, *machine, hold, -1.0));
        }
    }

    fn finish(self, label: &str, grants: &Grants, notes: Vec<String>) -> Replayed {
        let (used, stranded_gpu_hours, timeline) = self.meter.finish();
        let mut never: Vec<NeverStarted> =
            self.never.into_iter().map(|(reason, (jobs, tool))| NeverStarted { reason, jobs, tool }).collect();
        never.sort_by_key(|never| u64::MAX - never.jobs);
        let outcome = Outcome {
            label: label.into(),
            waits: waits::of(self.waits.iter().flatten().copied().collect()),
            span: self.last_end,
            used,
            stranded_gpu_hours,
            killed_for_memory: self.killed[Kill::Memory as usize],
            killed_for_time: self.killed[Kill::Time as usize],
            queues: waits::by(&self.waits, |job| &grants.lines[self.lines[job] as usize]),
            tools: waits::by(&self.waits, |job| &self.arrivals.tool(&self.arrivals.jobs[job]).name),
            never_started: never,
            timeline,
        };
        Replayed { outcome, waits: self.waits, notes }
    }
}

//! Streams jobs as JSON lines, in order and in constant memory.
//!
//! The input is cut into batches of whole lines, one for each read, and a batch's result is handed on before the next
//! read. So on a pipe each answer is out before the command waits for more. A long file is shared among threads.

use std::collections::VecDeque;
use std::io::Read;
use std::num::NonZero;
use std::sync::mpsc;
use std::thread;

use allot_core::job::{Job, JobError};
use allot_core::limits;

use crate::failure::{Failure, Outcome};
use crate::{files, output};

/// Few enough that a batch and its answers leave the rules in the processor's cache.
const BATCH_BYTES: usize = 8 << 10;
/// Each thread has to load the rules for itself, which pays only with this much input to share.
const BYTES_PER_THREAD: u64 = 1 << 20;
const BATCHES_AHEAD_PER_THREAD: usize = 16;
const THREAD_STACK_BYTES: usize = 16 << 20;

/// Some whole lines of the input.
pub struct Batch {
    first_line: u64,
    bytes: Vec<u8>,
}

impl Batch {
    /// Each job with its line number, from 1. Blank lines are passed over.
    pub fn jobs(&self) -> impl Iterator<Item = (u64, Result<Job, Box<JobError>>)> {
        let ends = memchr::memchr_iter(b'\n', &self.bytes).chain([self.bytes.len()]);
        let lines = ends.scan(0, |start, end| Some(&self.bytes[std::mem::replace(start, end + 1)..end]));
        let lines = (self.first_line..).zip(lines.map(std::str::from_utf8));
        lines.filter_map(|(number, line)| match line {
            Ok(line) if line.len() <= limits::JOB_BYTES && line.trim_start_matches('\u{feff}').trim().is_empty() => {
                None
            }
            Ok(line) => Some((number, Job::from_json(line).map_err(with_layout_help))),
            Err(_) => {
                let message = "the line is not valid UTF-8, or is too long".to_owned();
                Some((number, Err(Box::new(JobError { message, ..JobError::default() }))))
            }
        })
    }
}

/// The usual cause of bad JSON here is a file in another layout.
fn with_layout_help(mut error: Box<JobError>) -> Box<JobError> {
    if error.is_syntax || (error.path.is_empty() && error.message.ends_with("found a list")) {
        error.help = Some("give one whole job a line, ended by LF or CRLF; `jq -c '.[]'` makes that of a list".into());
    }
    error
}

pub struct JobLines {
    path: String,
    input: Box<dyn Read>,
    /// Known only for a regular file.
    total_bytes: Option<u64>,
    read_bytes: u64,
    next_line: u64,
    /// The start of a line whose end has not come yet. Of an overlong line, only enough to refuse it is kept.
    unfinished: Vec<u8>,
    has_ended: bool,
}

impl JobLines {
    pub fn new(path: &str, input: Box<dyn Read>) -> Self {
        let file = std::fs::metadata(path).ok().filter(|metadata| path != "-" && metadata.is_file());
        let (path, total_bytes) = (path.to_owned(), file.map(|metadata| metadata.len()));
        Self { path, input, total_bytes, read_bytes: 0, next_line: 1, unfinished: Vec::new(), has_ended: false }
    }

    /// Has a worker turn each batch into a result, and gives the results to `consume` in order, each with the bytes of
    /// input that it covers.
    ///
    /// `worker` runs on this thread. If the input is a long file, `new_worker` is called on each of up to `threads`
    /// others instead (by default one a core).
    pub fn run<T: Send, Worker: FnMut(&Batch) -> T>(
        mut self,
        threads: Option<NonZero<usize>>,
        mut worker: impl FnMut(&Batch) -> T,
        new_worker: impl Fn() -> Outcome<Worker> + Sync,
        mut consume: impl FnMut(T, u64) -> Outcome<()>,
    ) -> Outcome<()> {
        let threads = self.useful_threads(threads);
        if threads > 1 {
            return thread::scope(|scope| {
                let lanes = (0..threads).map(|_| Lane::start(scope, &new_worker)).collect::<Outcome<Vec<_>>>()?;
                self.run_on(&lanes, consume)
            });
        }
        while let Some(batch) = self.next_batch()? {
            consume(worker(&batch), batch.bytes.len() as u64)?;
        }
        Ok(())
    }

    fn useful_threads(&self, asked: Option<NonZero<usize>>) -> usize {
        let Some(total_bytes) = self.total_bytes.filter(|_| !cfg!(target_family = "wasm")) else {
            if asked.is_some_and(|asked| asked.get() > 1) {
                output::warning("one thread is used: `--threads` needs the native command, and jobs in a named file");
            }
            return 1;
        };
        let allowed = asked.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get);
        (total_bytes / BYTES_PER_THREAD).min(allowed as u64) as usize
    }

    /// Deals batches to the lanes in turn, and collects results in the same order.
    fn run_on<T>(&mut self, lanes: &[Lane<T>], mut consume: impl FnMut(T, u64) -> Outcome<()>) -> Outcome<()> {
        let stopped = || Failure::new("a worker thread stopped");
        let (mut turns, mut waiting) = (lanes.iter().cycle(), VecDeque::new());
        loop {
            while waiting.len() < lanes.len() * BATCHES_AHEAD_PER_THREAD {
                let (Some(batch), Some(lane)) = (self.next_batch()?, turns.next()) else { break };
                waiting.push_back((lane, batch.bytes.len() as u64));
                lane.batches.send(batch).map_err(|_| stopped())?;
            }
            let Some((lane, bytes)) = waiting.pop_front() else { return Ok(()) };
            consume(lane.results.recv().map_err(|_| stopped())?, bytes)?;
        }
    }

    /// The whole lines that have come, waiting only if there are none.
    pub fn next_batch(&mut self) -> Outcome<Option<Batch>> {
        let mut bytes = std::mem::take(&mut self.unfinished);
        while !self.has_ended {
            let known = bytes.len();
            self.read_into(&mut bytes)?;
            if let Some(last) = memchr::memrchr(b'\n', &bytes[known..]) {
                self.unfinished = bytes.split_off(known + last + 1);
                break;
            }
            bytes.truncate(limits::JOB_BYTES + 1);
        }
        let first_line = self.next_line;
        self.next_line += memchr::memchr_iter(b'\n', &bytes).count() as u64;
        Ok((!bytes.is_empty()).then_some(Batch { first_line, bytes }))
    }

    fn read_into(&mut self, bytes: &mut Vec<u8>) -> Outcome<()> {
        let known = bytes.len();
        bytes.resize(known + BATCH_BYTES, 0);
        let count = files::read_some(&self.path, &mut self.input, &mut bytes[known..])?;
        bytes.truncate(known + count);
        let refusal = match bytes[..] {
            _ if self.read_bytes > 0 => None,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [b'{', 0, ..] | [0, b'{', ..] => {
                Some(("in UTF-16", "save it as UTF-8"))
            }
            [0x1f, 0x8b, ..] => Some(("compressed", "unpack it, as with `zcat FILE | allot ... --jobs -`")),
            _ => None,
        };
        (self.read_bytes, self.has_ended) = (self.read_bytes + count as u64, count == 0);
        let name = files::display_name(&self.path);
        refusal.map_or(Ok(()), |(what, help)| Err(Failure::with_help(format_args!("`{name}` is {what}"), help)))
    }
}

/// One worker thread's queues.
struct Lane<T> {
    batches: mpsc::Sender<Batch>,
    results: mpsc::Receiver<T>,
}

impl<T: Send> Lane<T> {
    fn start<'scope, Worker: FnMut(&Batch) -> T>(
        scope: &'scope thread::Scope<'scope, '_>,
        new_worker: &'scope (impl Fn() -> Outcome<Worker> + Sync),
    ) -> Outcome<Self>
    where
        T: 'scope,
    {
        let ((batches, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
        let work = move || match new_worker() {
            Ok(mut worker) => drop(inbox.iter().try_for_each(|batch| outbox.send(worker(&batch)))),
            Err(failure) => failure.report(),
        };
        let started = thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn_scoped(scope, work);
        started
            .map_err(|error| Failure::with_help(format_args!("cannot start a thread: {error}"), "try `--threads 1`"))?;
        Ok(Self { batches, results })
    }
}

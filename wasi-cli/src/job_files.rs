//! A file of many jobs: job documents as JSON lines, or what another program recorded of them.

use std::io::{Cursor, Read};

use allot_core::api::JobInput;
use allot_core::recorded::{RecordReader, Recorded, is_recorded};
use allot_core::source::{Diagnostic, Sources};
use allot_core::tools::Catalogue;

use crate::failure::{Failure, Outcome};
use crate::job_lines::JobLines;
use crate::{files, output};

/// Enough for the header of any record.
const START_BYTES: usize = 16 << 10;
/// Sample jobs are held in memory.
const MOST_SAMPLES: usize = 100_000;

pub enum Jobs {
    Lines(JobLines),
    Records(Box<dyn Iterator<Item = Recorded>>),
}

/// Opens a file, or standard input for `-`. What its records lack is said on stderr.
pub fn open(path: &str, tools: &Catalogue) -> Outcome<Jobs> {
    let (mut input, mut start) = (files::open(path)?, vec![0; START_BYTES]);
    // A program on a pipe may wait for an answer to its first line, so no more is waited for.
    let length = files::read_some(path, &mut input, &mut start)?;
    start.truncate(length);
    if !is_recorded(&start) {
        return Ok(Jobs::Lines(JobLines::new(path, Box::new(Cursor::new(start).chain(input)))));
    }
    let refuse = |refusal: Diagnostic| Failure::Diagnostics(vec![refusal], Sources::default());
    let mut reader = RecordReader::default();
    reader.start(files::display_name(path), &start);
    files::each_piece(path, start.chain(input), |piece| reader.feed(piece).map_err(refuse))?;
    reader.end().map_err(refuse)?;
    let records = reader.finish(tools).map_err(refuse)?;
    records.notes.iter().for_each(output::remark);
    Ok(Jobs::Records(records.jobs))
}

/// The jobs of these files, or the first of them if there are very many.
pub fn samples(paths: &[String], tools: &Catalogue) -> Outcome<Vec<JobInput>> {
    let mut jobs: Vec<JobInput> = Vec::new();
    for path in paths {
        let name = files::display_name(path);
        match open(path, tools)? {
            Jobs::Records(records) => jobs.extend(records.take(MOST_SAMPLES + 1).map(|record| record.job.into())),
            Jobs::Lines(mut lines) => {
                while let Some(batch) = lines.next_batch()?.filter(|_| jobs.len() <= MOST_SAMPLES) {
                    for (line, job) in batch.jobs() {
                        let help = "each line is one job, as JSON";
                        jobs.push(
                            job.map_err(|it| Failure::with_help(format_args!("{name}:{line}: {it}"), help))?.into(),
                        );
                    }
                }
            }
        }
        if jobs.len() > MOST_SAMPLES {
            output::warning(format_args!("only the first {MOST_SAMPLES} jobs are used, which end in `{name}`"));
            jobs.truncate(MOST_SAMPLES);
            break;
        }
    }
    Ok(jobs)
}

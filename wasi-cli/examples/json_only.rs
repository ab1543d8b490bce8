//! For the benchmark: the seconds that it takes to read a job and to write its decision, with no deciding in between.
//!
//! Usage: `json_only RULES... < jobs.jsonl`

use std::error::Error;
use std::hint::black_box;
use std::rc::Rc;
use std::time::Instant;

use allot_core::decide::Options;
use allot_core::job::Job;
use allot_core::rules::RuleSet;
use allot_core::source::SourceFile;

fn main() -> Result<(), Box<dyn Error>> {
    let read = |path: String| std::fs::read_to_string(&path).map(|text| SourceFile::new(path, &text));
    let files = std::env::args().skip(1).map(read).collect::<Result<_, _>>()?;
    let rules = RuleSet::load(files).map_err(|errors| errors[0].to_string())?;
    let lines = std::io::stdin().lines().collect::<Result<Vec<_>, _>>()?;
    let decide = |line: &String| Job::from_json(line).map(|job| rules.decide(&Rc::new(job), &Options::default()));
    let decisions = lines.iter().map(decide).collect::<Result<Vec<_>, _>>()?;

    let mut written = Vec::new();
    let reading = seconds_each(&lines, |line| drop(black_box(Job::from_json(line))));
    let writing = seconds_each(&decisions, |decision| {
        written.clear();
        drop(allot_cli::output::write_json(black_box(&mut written), decision));
    });
    println!("{reading} {writing}");
    Ok(())
}

/// The best of several rounds.
fn seconds_each<T>(items: &[T], mut work: impl FnMut(&T)) -> f64 {
    let round = |_| {
        let started = Instant::now();
        items.iter().for_each(&mut work);
        started.elapsed().as_secs_f64() / items.len() as f64
    };
    (0..20).map(round).fold(f64::INFINITY, f64::min)
}

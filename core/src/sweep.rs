//! How a job's decision changes with the size of its input.

use alloc::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::decide::Options;
use crate::job::{Input, Job};
use crate::prelude::*;
use crate::rules::RuleSet;

/// Beside an empty input, the sizes tried run between these powers of two: 1 MiB and 2 TiB.
pub const OCTAVES: core::ops::Range<u32> = 20..41;
const SIZES_AN_OCTAVE: i64 = 8;
/// Sizes that may be tried in all, while each change is narrowed down to the byte.
const MOST_SIZES: usize = 3_000;
/// An amount that strays from a straight line by less than this share of itself is taken to grow smoothly.
const SMOOTH: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    /// By rising size.
    pub samples: Vec<Sample>,
    /// False if there were too many changes to find each one's exact size.
    pub exact: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Bytes, of all the inputs together.
    pub size: i64,
    /// The decision's `status`.
    pub status: Str,
    pub destination: Option<Str>,
    /// Why the job is not placed.
    pub message: Option<String>,
    pub cores: Option<f64>,
    pub mem: Option<f64>,
    pub gpus: Option<f64>,
}

impl Sample {
    fn amounts(&self) -> impl Iterator<Item = f64> {
        [self.cores, self.mem, self.gpus].into_iter().map(Option::unwrap_or_default)
    }

    fn ends_as(&self, other: &Self) -> bool {
        self.status == other.status && self.destination == other.destination
    }

    /// Whether the job ends as it does at `low` and `high`, with each amount half way between theirs.
    fn is_between(&self, low: &Self, high: &Self) -> bool {
        let is_half_way = |(own, (low, high)): (f64, (f64, f64))| (own - (low + high) / 2.0).abs() <= own * SMOOTH;
        self.ends_as(low)
            && self.ends_as(high)
            && self.amounts().zip(low.amounts().zip(high.amounts())).all(is_half_way)
    }
}

impl Sweep {
    pub fn new(rules: &RuleSet, job: &Job, options: &Options) -> Self {
        let sample = |size| sample(rules, job, options, size);
        let octave =
            |power: u32| (0..SIZES_AN_OCTAVE).map(move |step| (1 << power) + (step << power) / SIZES_AN_OCTAVE);
        let mut sizes: Vec<i64> = OCTAVES.flat_map(octave).chain([0, 1 << OCTAVES.end]).collect();
        sizes.push(job.inputs.iter().map(|input| input.size).fold(0, i64::saturating_add));
        let mut samples: BTreeMap<i64, Sample> = sizes.into_iter().map(|size| (size, sample(size))).collect();
        let mut gaps: VecDeque<(i64, i64)> = samples.keys().copied().zip(samples.keys().copied().skip(1)).collect();
        while let Some((low, high)) = gaps.pop_front_if(|_| samples.len() < MOST_SIZES) {
            let (below, above) = (&samples[&low], &samples[&high]);
            if high - low < 2 || below.is_between(below, above) {
                continue;
            }
            let middle = sample(low + (high - low) / 2);
            let halves = [(low, middle.size), (middle.size, high)];
            // Where the job goes matters more than what it gets, so those changes are found first.
            if !below.ends_as(above) {
                halves.into_iter().for_each(|half| gaps.push_front(half));
            } else if !middle.is_between(below, above) {
                gaps.extend(halves);
            }
            samples.insert(middle.size, middle);
        }
        Self { samples: samples.into_values().collect(), exact: gaps.is_empty() }
    }

    /// The runs of samples between thresholds: sizes at which one more byte moves the job or changes what it gets.
    pub fn bands(&self) -> impl Iterator<Item = &[Sample]> {
        self.samples.chunk_by(|low, high| low.ends_as(high) && (high.size - low.size > 1 || low.is_between(low, high)))
    }
}

/// The sizes in the same proportions, adding up to `total`.
pub fn scaled(mut sizes: Vec<i64>, total: i64) -> Vec<i64> {
    let sum = sizes.iter().copied().map(i128::from).sum::<i128>().max(1);
    if let Some((first, others)) = sizes.split_first_mut() {
        others.iter_mut().for_each(|size| *size = (i128::from(*size) * i128::from(total) / sum) as i64);
        *first = total - others.iter().sum::<i64>();
    }
    sizes
}

fn sample(rules: &RuleSet, job: &Job, options: &Options, size: i64) -> Sample {
    let mut job = job.clone();
    if job.inputs.is_empty() {
        job.inputs.push(Input { name: Some("input".into()), ..Input::default() });
    }
    let sizes = scaled(job.inputs.iter().map(|input| input.size).collect(), size);
    job.inputs.iter_mut().zip(sizes).for_each(|(input, size)| input.size = size);
    let decision = rules.decide(&Rc::new(job), options);
    let placement = decision.placement();
    Sample {
        size,
        status: decision.status().into(),
        destination: placement.map(|placement| placement.destination.clone()),
        message: decision.reason().map(|reason| reason.message.clone()),
        cores: placement.and_then(|placement| placement.cores.as_f64()),
        mem: placement.and_then(|placement| placement.mem.as_f64()),
        gpus: placement.and_then(|placement| placement.gpus.as_f64()),
    }
}

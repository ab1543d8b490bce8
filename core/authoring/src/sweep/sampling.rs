//! Decides one job at many input sizes, and narrows each change down to the byte.

use alloc::collections::{BTreeMap, VecDeque};

use allot_base::prelude::*;
use allot_base::source::Place;
use allot_engine::decide::Options;
use allot_engine::rules::RuleSet;
use allot_model::job::{Input, Job};
use serde::{Deserialize, Serialize};

/// Beside an empty input, the sizes tried run between these powers of two: 1 MiB and 2 TiB.
pub const OCTAVES: core::ops::Range<u32> = 20..41;
const SIZES_AN_OCTAVE: i64 = 8;
/// Sizes that may be tried in all, while each change is narrowed down to the byte.
const MOST_SIZES: usize = 3_000;
/// And as many again as this, twice over, to find where each ramp starts and ends.
const MOST_SIZES_FOR_RAMPS: usize = 600;
/// An amount that strays from a straight line by less than this share of itself is taken to grow smoothly.
const SMOOTH: f64 = 0.01;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sweep {
    /// By rising size.
    pub samples: Vec<Sample>,
    /// False if there were too many changes to find each one's exact size.
    pub exact: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Sample {
    /// Bytes, of all the inputs together.
    pub size: i64,
    /// The decision's `status`.
    pub status: Str,
    pub destination: Option<Str>,
    /// Why the job is not placed.
    pub message: Option<String>,
    /// The code that stopped it.
    #[serde(default)]
    pub place: Option<Place>,
    pub cores: Option<f64>,
    pub mem: Option<f64>,
    pub gpus: Option<f64>,
}

impl Sample {
    pub(super) fn amounts(&self) -> [f64; 3] {
        [self.cores, self.mem, self.gpus].map(Option::unwrap_or_default)
    }

    pub(super) fn ends_as(&self, other: &Self) -> bool {
        self.status == other.status && self.destination == other.destination && self.place == other.place
    }

    /// Whether one more byte moves the job, or makes a step in what it gets.
    pub(super) fn steps_to(&self, next: &Self) -> bool {
        !self.ends_as(next) || (next.size - self.size == 1 && !self.is_between(self, next))
    }

    /// Whether the job ends alike at both sizes, with just as much of one of its amounts.
    fn is_level_with(&self, other: &Self, which: usize) -> bool {
        self.ends_as(other) && self.amounts()[which] == other.amounts()[which]
    }

    /// Whether the job ends as it does at `low` and `high`, with each amount half way between theirs.
    fn is_between(&self, low: &Self, high: &Self) -> bool {
        let is_half_way = |(own, (low, high)): (f64, (f64, f64))| (own - (low + high) / 2.0).abs() <= own * SMOOTH;
        let mut amounts = self.amounts().into_iter().zip(low.amounts().into_iter().zip(high.amounts()));
        self.ends_as(low) && self.ends_as(high) && amounts.all(is_half_way)
    }
}

impl Sweep {
    pub fn new(rules: &RuleSet, job: &Job, options: &Options) -> Self {
        let sample = |size| sample(rules, job, options, size);
        let octave =
            |power: u32| (0..SIZES_AN_OCTAVE).map(move |step| (1 << power) + (step << power) / SIZES_AN_OCTAVE);
        // Two sizes at the top show whether a ramp has ended just below it.
        let top = 1 << OCTAVES.end;
        let mut sizes: Vec<i64> = OCTAVES.flat_map(octave).chain([0, top - 1, top]).collect();
        sizes.push(job.inputs.iter().map(|input| input.size).fold(0, i64::saturating_add));
        let mut samples: BTreeMap<i64, Sample> = sizes.into_iter().map(|size| (size, sample(size))).collect();
        // Before the steps too, because a long staircase may use up all their sizes.
        find_ramps(&mut samples, &sample);
        let most = samples.len() + MOST_SIZES;
        let mut gaps: VecDeque<(i64, i64)> = samples.keys().copied().zip(samples.keys().copied().skip(1)).collect();
        while let Some((low, high)) = gaps.pop_front_if(|_| samples.len() < most) {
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
        find_ramps(&mut samples, &sample);
        Self { samples: samples.into_values().collect(), exact: gaps.is_empty() }
    }

    /// The runs of samples between thresholds: sizes at which one more byte moves the job or changes what it gets.
    pub fn bands(&self) -> impl Iterator<Item = &[Sample]> {
        self.samples.chunk_by(|low, high| !low.steps_to(high))
    }

    /// Whether an amount moves between this sample and the one before it, and is level on one side of the two.
    pub(super) fn bends_at(&self, at: usize) -> bool {
        let is_level = |at: usize, which| {
            let pair = at.checked_sub(1).and_then(|before| self.samples.get(before..=at));
            pair.is_some_and(|pair| pair[0].is_level_with(&pair[1], which))
        };
        (0..3).any(|which| !is_level(at, which) && (is_level(at - 1, which) || is_level(at + 1, which)))
    }
}

/// Narrows down to the byte each size at which an amount stops being level, or starts to be.
fn find_ramps(samples: &mut BTreeMap<i64, Sample>, sample: &dyn Fn(i64) -> Sample) {
    let (known, most): (Vec<Sample>, _) = (samples.values().cloned().collect(), samples.len() + MOST_SIZES_FOR_RAMPS);
    let sides = known.windows(3).flat_map(|it| [(&it[0], &it[1], &it[2]), (&it[2], &it[1], &it[0])]);
    let mut bends: Vec<_> = sides.flat_map(|side| (0..3).map(move |which| (side, which))).collect();
    bends.retain(|((far, edge, moved), which)| {
        far.is_level_with(edge, *which) && edge.ends_as(moved) && !edge.is_level_with(moved, *which)
    });
    // From both ends by turns: where a staircase starts and ends matters more than the steps between.
    let mut bends = VecDeque::from(bends);
    for is_low in [true, false].into_iter().cycle() {
        let next = if is_low { bends.pop_front() } else { bends.pop_back() };
        let Some(((_, edge, moved), which)) = next.filter(|_| samples.len() < most) else { return };
        let (mut level, mut other) = (edge.size, moved.size);
        while level.abs_diff(other) > 1 {
            let size = level.midpoint(other);
            let middle = samples.entry(size).or_insert_with(|| sample(size));
            *if middle.is_level_with(edge, which) { &mut level } else { &mut other } = size;
        }
    }
}

/// `total` shared among inputs in the proportions of their sizes, or evenly if they are all empty.
pub fn shared_out(sizes: &[i64], total: i64) -> Vec<i64> {
    scaled(if sizes.iter().all(|size| *size == 0) { vec![1; sizes.len()] } else { sizes.to_vec() }, total)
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
    let sizes = shared_out(&job.inputs.iter().map(|input| input.size).collect::<Vec<_>>(), size);
    job.inputs.iter_mut().zip(sizes).for_each(|(input, size)| input.size = size);
    let decision = rules.decide(&Rc::new(job), options);
    let placement = decision.placement();
    Sample {
        size,
        status: decision.status().into(),
        destination: placement.map(|placement| placement.destination.clone()),
        message: decision.reason().map(|reason| reason.message.clone()),
        place: decision.reason().and_then(|reason| reason.place.clone()),
        cores: placement.and_then(|placement| placement.cores.as_f64()),
        mem: placement.and_then(|placement| placement.mem.as_f64()),
        gpus: placement.and_then(|placement| placement.gpus.as_f64()),
    }
}

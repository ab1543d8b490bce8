//! Fits an upper envelope to a tool's peaks, flat or linear in input size, and lifts it by a margin that the data earn.
//!
//! The margin is the doubt about the next job: it grows with the scatter of the peaks and shrinks with their number.

use allot_base::prelude::*;

use super::formula::{Formula, Line};

/// From this many jobs on, the highest few peaks are left to a retry, and no longer size every other job.
pub(super) const MANY_JOBS: usize = 1000;
const COVERED: f64 = 0.98;
/// The margin, in standard errors of the peaks' logarithms.
const STANDARD_ERRORS: f64 = 4.0;
/// The scatter that is assumed of one or two jobs.
const UNKNOWN_SPREAD: f64 = 0.25;
/// GiB. Peaks far below the envelope and below this are trial runs, whose scatter says nothing of the large jobs.
const TRIVIAL_PEAK: f64 = 1.0;
const FEWEST_FOR_A_TAIL: usize = 25;
const FEWEST_FOR_A_LINE: usize = 10;
/// A line must cost no more than this share of a constant.
const CLEARLY_BETTER: f64 = 0.9;
/// Slopes to try, as multiples of the least-squares one: the upper edge of a fan of points is steeper than its middle.
const SLOPES: [f64; 7] = [0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 3.0];
/// A line stops at this many times the largest peak.
const REACH: f64 = 2.0;
/// Slopes and scatter are judged on at most so many jobs, spread evenly over time.
const SAMPLE: usize = 20_000;

#[derive(Clone, Copy)]
pub(super) struct Point {
    /// GiB, or NaN.
    pub input: f32,
    pub need: f32,
    pub hours: f32,
}

pub(super) struct Evidence {
    pub measured: Vec<Point>,
    /// What jobs that did not finish must be given. These are covered, but earn no confidence.
    pub bounds: Vec<Point>,
    /// The least headroom, as a fraction.
    pub margin: f64,
    /// Whether every job must be covered, by one constant.
    pub takes_maximum: bool,
}

pub(super) struct Envelope {
    /// Not yet rounded.
    pub formula: Formula,
    /// The scatter of the peaks' logarithms around it, at most 1.
    pub spread: f64,
}

/// `base + slope * input`, before the margin.
#[derive(Clone, Copy)]
struct Shape {
    base: f64,
    slope: f64,
    spread: f64,
    lift: f64,
}

impl Shape {
    fn at(&self, point: &Point) -> f64 {
        if self.slope == 0.0 { self.base } else { self.base + self.slope * f64::from(point.input) }
    }
}

impl Evidence {
    pub fn envelope(&self) -> Option<Envelope> {
        let largest = self.measured.iter().chain(&self.bounds).map(|point| f64::from(point.need)).reduce(f64::max)?;
        if self.measured.is_empty() {
            return Some(Envelope { formula: Formula::constant(largest), spread: 1.0 });
        }
        let flat = self.shape(&self.measured, 0.0, 1);
        let mut envelope = Envelope { formula: Formula::constant(flat.base * flat.lift), spread: flat.spread };
        if let Some(line) = self.line(flat, REACH * largest).filter(|_| !self.takes_maximum) {
            let least = self.measured.iter().map(|point| f64::from(point.need)).fold(largest, f64::min);
            let most = (REACH * largest).max(envelope.formula.constant);
            envelope.formula.line =
                Some(Line { base: line.base * line.lift, per_gib: line.slope * line.lift, least, most });
            envelope.spread = line.spread;
        }
        Some(envelope)
    }

    fn line(&self, flat: Shape, reach: f64) -> Option<Shape> {
        let sized: Vec<Point> = self.measured.iter().filter(|point| !point.input.is_nan()).copied().collect();
        let stride = sized.len().div_ceil(SAMPLE).max(1);
        let sample: Vec<Point> = sized.iter().step_by(stride).copied().collect();
        let slope = least_squares_slope(&sample).filter(|slope| *slope > 0.0 && sample.len() >= FEWEST_FOR_A_LINE)?;
        let cost = |shape: &Shape| -> f64 {
            sample
                .iter()
                .map(|point| {
                    (shape.at(point) * shape.lift).min(reach.max(flat.base * flat.lift)) * f64::from(point.hours)
                })
                .sum()
        };
        let shapes = SLOPES.map(|times| self.shape(&sample, times * slope, 2)).map(|shape| (cost(&shape), shape));
        let (least_cost, best) = shapes.into_iter().min_by(|left, right| left.0.total_cmp(&right.0))?;
        (least_cost < CLEARLY_BETTER * cost(&flat)).then(|| self.shape(&sized, best.slope, 2))
    }

    /// The lowest shape with this slope that covers the points. It is fitted with so many `parameters`.
    fn shape(&self, points: &[Point], slope: f64, parameters: usize) -> Shape {
        let mut shape = Shape { base: 0.0, slope, spread: 0.0, lift: 1.0 };
        let share = if points.len() >= MANY_JOBS && !self.takes_maximum { COVERED } else { 1.0 };
        let mut rest: Vec<f32> = points.iter().map(|point| (f64::from(point.need) - shape.at(point)) as f32).collect();
        shape.base = f64::from(quantile(&mut rest, share)).max(0.0);
        let (overall, tail) = scatter(points, shape);
        // The larger, so that one far outlier is not averaged away.
        shape.spread = overall.max(tail).min(1.0);
        // Among many jobs, small ones say little of how far the next large one may go.
        let doubt = if points.len() >= FEWEST_FOR_A_TAIL {
            libm::sqrt(overall * tail).max(tail).min(1.0)
        } else {
            shape.spread
        };
        let error = STANDARD_ERRORS * doubt / libm::sqrt(points.len().saturating_sub(parameters + 1).max(1) as f64);
        let bounds = self.bounds.iter().filter(|bound| slope == 0.0 || !bound.input.is_nan());
        let mut lifts: Vec<f32> =
            bounds.map(|bound| (f64::from(bound.need) / shape.at(bound).max(1e-6)) as f32).collect();
        // Unfinished jobs may be left uncovered too, but only a quarter as many.
        let uncovered = ((1.0 - share) / 4.0 * self.measured.len() as f64) as usize;
        lifts.sort_unstable_by(|left, right| right.total_cmp(left));
        shape.lift =
            (1.0 + libm::hypot(self.margin, error)).max(lifts.get(uncovered).map_or(0.0, |lift| f64::from(*lift)));
        shape
    }
}

/// The scatter of all peaks, and that of the highest.
fn scatter(points: &[Point], shape: Shape) -> (f64, f64) {
    let sample = || points.iter().step_by(points.len().div_ceil(SAMPLE).max(1));
    let trivial = TRIVIAL_PEAK.min(sample().map(|point| f64::from(point.need)).fold(0.0, f64::max) / 2.0);
    let ratio = |point: &Point| libm::log(f64::from(point.need).max(trivial) / shape.at(point).max(trivial));
    let mut ratios: Vec<f64> = sample().map(ratio).collect();
    ratios.sort_unstable_by(|left, right| right.total_cmp(left));
    let around = |values: &[f64], centre: f64, count: usize| {
        libm::sqrt(values.iter().map(|value| (value - centre) * (value - centre)).sum::<f64>() / count.max(1) as f64)
    };
    let overall = around(&ratios, ratios.iter().sum::<f64>() / ratios.len() as f64, ratios.len().saturating_sub(1));
    let highest = (libm::round(libm::sqrt(ratios.len() as f64)) as usize).max(2);
    let tail = ratios.get(highest).map_or(UNKNOWN_SPREAD, |threshold| around(&ratios[..highest], *threshold, highest));
    (overall, tail)
}

fn least_squares_slope(points: &[Point]) -> Option<f64> {
    let mean =
        |part: fn(&Point) -> f32| points.iter().map(|point| f64::from(part(point))).sum::<f64>() / points.len() as f64;
    let (input, need) = (mean(|point| point.input), mean(|point| point.need));
    let centred = || points.iter().map(|point| (f64::from(point.input) - input, f64::from(point.need) - need));
    let variation: f64 = centred().map(|(x, _)| x * x).sum();
    // Inputs that are all alike say nothing of other sizes.
    let varies = variation > points.len() as f64 * (0.05 * input) * (0.05 * input);
    varies.then(|| centred().map(|(x, y)| x * y).sum::<f64>() / variation)
}

/// By nearest rank, or NaN of no values. Reorders them.
pub(super) fn quantile(values: &mut [f32], share: f64) -> f32 {
    if values.is_empty() {
        return f32::NAN;
    }
    let rank = (libm::ceil(share * values.len() as f64) as usize).clamp(1, values.len());
    *values.select_nth_unstable_by(rank - 1, f32::total_cmp).1
}

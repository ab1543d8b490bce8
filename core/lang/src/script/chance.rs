//! Random draws. With no generator in the runtime, each gives its likeliest outcome, and the first on a tie.

use allot_base::prelude::*;

use crate::value::{Outcome, Raised, Runtime, exceptions};

/// SplitMix64: any seed is a good one, and every target gives the same bits.
fn bits(rt: &mut Runtime) -> Option<u64> {
    let state = rt.random.as_mut()?;
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    Some(mixed ^ (mixed >> 31))
}

/// `random()`: at least 0 and under 1.
pub fn fraction(rt: &mut Runtime) -> f64 {
    bits(rt).map_or(0.5, |bits| (bits >> 11) as f64 / (1u64 << 53) as f64)
}

pub fn uniform(rt: &mut Runtime, low: f64, high: f64) -> f64 {
    if rt.random.is_none() { (low + high) / 2.0 } else { low + (high - low) * fraction(rt) }
}

/// One of `0..count`.
pub fn below(rt: &mut Runtime, count: u64) -> u64 {
    bits(rt).map_or(0, |bits| ((u128::from(bits) * u128::from(count)) >> 64) as u64)
}

/// `choice`: the index of one of `count` items.
pub fn choice(rt: &mut Runtime, count: usize) -> Outcome<usize> {
    if count == 0 {
        return Err(Raised::new(&exceptions::INDEX_ERROR, "Cannot choose from an empty sequence"));
    }
    Ok(below(rt, count as u64) as usize)
}

/// `choices`: the indices of `draws` out of `count` items, with repeats. The likeliest outcome goes round the items
/// from the heaviest down.
pub fn choices(rt: &mut Runtime, count: usize, weights: Option<&[f64]>, draws: usize) -> Outcome<Vec<usize>> {
    rt.allocate_items(draws)?;
    rt.step(draws.saturating_add(count))?;
    if weights.is_some_and(|weights| weights.len() != count) {
        return Err(Raised::value_error("The number of weights does not match the population"));
    }
    if rt.random.is_none() && count > 0 {
        let mut order: Vec<usize> = (0..count).collect();
        if let Some(weights) = weights {
            // Adding zero makes -0.0 tie with 0.0.
            order.sort_by(|a, b| (weights[*b] + 0.0).total_cmp(&(weights[*a] + 0.0)));
        }
        return Ok(order.into_iter().cycle().take(draws).collect());
    }
    let Some(weights) = weights.filter(|weights| !weights.is_empty()) else {
        return (0..draws).map(|_| choice(rt, count)).collect();
    };
    let mut total = 0.0;
    let mut running = Vec::with_capacity(count);
    for weight in weights {
        total += weight;
        running.push(total);
    }
    if total <= 0.0 {
        return Err(Raised::value_error("Total of weights must be greater than zero"));
    }
    if !total.is_finite() {
        return Err(Raised::value_error("Total of weights must be finite"));
    }
    let draw = |_| {
        let point = fraction(rt) * total;
        running.partition_point(|reached| *reached <= point).min(count - 1)
    };
    Ok((0..draws).map(draw).collect())
}

/// `sample`: the indices of `draws` different items out of `count`. With all of them, `shuffle`.
pub fn sample(rt: &mut Runtime, count: usize, draws: usize) -> Outcome<Vec<usize>> {
    if draws > count && rt.random.is_some() {
        return Err(Raised::value_error("Sample larger than population or is negative"));
    }
    rt.step(count)?;
    let mut order: Vec<usize> = (0..count).collect();
    for place in 0..draws.min(count) {
        order.swap(place, place + below(rt, (count - place) as u64) as usize);
    }
    order.truncate(draws);
    Ok(order)
}

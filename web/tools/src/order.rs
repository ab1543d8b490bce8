//! Puts a module's functions in the order that compresses best. gzip looks back only 32 KiB, so each function should
//! follow those that it has most in common with.
//!
//! That takes 7% off the engine's download, which without it would be over its limit.

use std::collections::VecDeque;
use std::error::Error;

use wasm_encoder::{NameMap, NameSection, Section};
use wasmparser::{Parser, Payload, TypeRef};

/// Functions are compared by their runs of this many bytes.
const RUN_BYTES: usize = 6;
/// A run that more functions share is in reach wherever a function goes.
const MOST_SHARERS: usize = 100;
const WINDOW_BYTES: usize = 24_000;
/// These indices take one byte in a call, so they stay with the functions that have them.
const SHORT_INDICES: usize = 128;

/// Names each function after its place, for `wasm-opt --reorder-functions-by-name`. The module must have no names yet.
pub fn name_by_place(mut module: Vec<u8>) -> Result<Vec<u8>, Box<dyn Error>> {
    let (mut imported, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(&module) {
        match payload? {
            Payload::ImportSection(imports) => {
                imported += imports.into_imports().flatten().filter(|it| matches!(it.ty, TypeRef::Func(_))).count();
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            _ => {}
        }
    }
    let mut places = vec![0; bodies.len()];
    for (place, function) in order(&bodies, SHORT_INDICES.saturating_sub(imported)).into_iter().enumerate() {
        places[function] = place;
    }
    let (mut names, mut section) = (NameMap::new(), NameSection::new());
    for (index, place) in (imported as u32..).zip(places) {
        names.append(index, &format!("f{place:07}"));
    }
    section.functions(&names);
    section.append_to(&mut module);
    Ok(module)
}

/// After the first `kept`, always the function that the latest ones cover best for its length.
fn order(bodies: &[&[u8]], kept: usize) -> Vec<usize> {
    let mut window = Window::new(bodies);
    let (mut order, mut left) = (Vec::new(), Vec::from_iter(0..bodies.len()));
    let (mut latest, mut bytes) = (VecDeque::new(), 0);
    while !left.is_empty() {
        let cover = |at: usize| window.scores[left[at]] / (bodies[left[at]].len() + 30) as f32;
        let best = (0..left.len()).max_by(|one, other| cover(*one).total_cmp(&cover(*other)));
        let function = left.remove(best.filter(|_| order.len() >= kept).unwrap_or(0));
        window.count(function, 1);
        order.push(function);
        latest.push_back(function);
        bytes += bodies[function].len();
        while let Some(oldest) = latest.pop_front_if(|oldest| bytes > WINDOW_BYTES && *oldest != function) {
            window.count(oldest, -1);
            bytes -= bodies[oldest].len();
        }
    }
    order
}

struct Window {
    /// For each function, its runs; for each run, the functions that have it, and how many of them are in the window.
    runs: Vec<Vec<usize>>,
    sharers: Vec<(Vec<usize>, i32)>,
    /// How much of each function the window holds. A rare run counts for more.
    scores: Vec<f32>,
}

impl Window {
    fn new(bodies: &[&[u8]]) -> Self {
        let number = |run: &[u8]| run.iter().fold(0, |number, byte| number << 8 | u64::from(*byte));
        let each = bodies.iter().enumerate();
        let mut all: Vec<_> =
            each.flat_map(|(function, body)| body.windows(RUN_BYTES).map(move |run| (number(run), function))).collect();
        all.sort_unstable();
        all.dedup();
        let (mut runs, mut sharers) = (vec![Vec::new(); bodies.len()], Vec::new());
        for group in all.chunk_by(|one, other| one.0 == other.0).filter(|it| (2..=MOST_SHARERS).contains(&it.len())) {
            group.iter().for_each(|(_, function)| runs[*function].push(sharers.len()));
            sharers.push((group.iter().map(|(_, function)| *function).collect(), 0));
        }
        Self { runs, sharers, scores: vec![0.0; bodies.len()] }
    }

    /// A function comes into the window, or leaves it.
    fn count(&mut self, function: usize, change: i32) {
        for run in &self.runs[function] {
            let (sharers, present) = &mut self.sharers[*run];
            *present += change;
            if *present == change.max(0) {
                let worth = change as f32 / (sharers.len() as f32).sqrt();
                sharers.iter().for_each(|sharer| self.scores[*sharer] += worth);
            }
        }
    }
}

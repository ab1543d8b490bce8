//! Which versions of a tool are sized together, and the pattern that selects them.

use allot_base::prelude::*;

use super::envelope::quantile;
use super::keys::{self, escape};
use super::workload::Case;
use crate::history::{Ending, ToolHistory, split_version};

/// The fewest jobs on each side of a split.
const FEWEST_JOBS: usize = 10;
/// Versions differ when even the larger jobs of the light ones are this many times below the smaller jobs of the rest.
const GAP: f32 = 1.5;
const MOST_VERSIONS: usize = 200;

#[derive(Clone)]
pub(super) enum Versions {
    Only(Vec<Str>),
    /// The heaviest versions also stand for those not yet seen, which is the safe guess.
    AllBut(Vec<Str>),
}

struct Version {
    name: Str,
    /// Input size and peak.
    jobs: Vec<(f32, f32)>,
    median: f32,
}

/// All versions together, unless some need clearly less than the others.
pub(super) fn split(tool: &ToolHistory, cases: &[Case]) -> Vec<Versions> {
    let names: Option<Vec<&str>> = tool.ids.iter().map(|id| Some(split_version(id)?.1)).collect();
    let names =
        names.filter(|names| tool.namings.is_empty() && (2..=MOST_VERSIONS).contains(&names.len())).unwrap_or_default();
    let mut versions: Vec<Version> =
        names.iter().map(|name| Version { name: (*name).into(), jobs: Vec::new(), median: 0.0 }).collect();
    for run in cases.iter().map(|case| case.run).filter(|run| run.ending == Ending::Succeeded) {
        versions
            .get_mut(usize::from(run.version))
            .into_iter()
            .for_each(|version| version.jobs.push((run.input, run.peak)));
    }
    versions.retain(|version| version.jobs.len() >= super::memory::FEWEST_JOBS);
    for version in &mut versions {
        version.median = at(core::slice::from_ref(version), 0.5, |_, peak| peak);
    }
    versions.sort_by(|left, right| left.median.total_cmp(&right.median));
    let (mut groups, mut taken, mut start) = (Vec::new(), Vec::new(), 0);
    for end in 1..versions.len() {
        // Medians are a cheap first test, which nearly every tool stops at.
        if versions[end].median > GAP * versions[end - 1].median && differ(&versions[start..end], &versions[end..]) {
            let names: Vec<Str> = versions[start..end].iter().map(|version| version.name.clone()).collect();
            taken.extend_from_slice(&names);
            groups.push(Versions::Only(names));
            start = end;
        }
    }
    groups.push(Versions::AllBut(taken));
    groups
}

fn differ(light: &[Version], heavy: &[Version]) -> bool {
    let is_enough = |side: &[Version]| side.iter().map(|version| version.jobs.len()).sum::<usize>() >= FEWEST_JOBS;
    let are_apart = |measure: fn(f32, f32) -> f32| GAP * at(light, 0.9, measure) < at(heavy, 0.1, measure);
    // The heavy versions may only have been run on larger inputs.
    let had_larger_inputs = at(heavy, 0.5, |input, _| input) > GAP * at(light, 0.5, |input, _| input);
    is_enough(light)
        && is_enough(heavy)
        && if had_larger_inputs { are_apart(|input, peak| peak / input) } else { are_apart(|_, peak| peak) }
}

fn at(versions: &[Version], share: f64, measure: fn(f32, f32) -> f32) -> f32 {
    let values = versions.iter().flat_map(|version| &version.jobs).map(|(input, peak)| measure(*input, *peak));
    quantile(&mut values.filter(|value| !value.is_nan()).collect::<Vec<_>>(), share)
}

impl Versions {
    pub fn cover(&self, id: &str) -> bool {
        let is_among =
            |names: &[Str]| split_version(id).is_some_and(|(_, version)| names.iter().any(|name| name == version));
        match self {
            Self::Only(names) => is_among(names),
            Self::AllBut(names) => !is_among(names),
        }
    }

    /// The cases of these versions.
    pub fn select<'a, 'b>(&self, tool: &ToolHistory, cases: &'b [Case<'a>]) -> alloc::borrow::Cow<'b, [Case<'a>]> {
        let is_covered: Vec<bool> = tool.ids.iter().map(|id| self.cover(id)).collect();
        if is_covered.iter().all(|is_covered| *is_covered) {
            return cases.into();
        }
        cases.iter().filter(|case| is_covered.get(usize::from(case.run.version)) == Some(&true)).copied().collect()
    }

    pub fn label(&self) -> Option<String> {
        match self {
            Self::AllBut(names) if names.is_empty() => None,
            Self::AllBut(names) => Some(format!("all but {}", names.join(", "))),
            Self::Only(names) => Some(names.join(", ")),
        }
    }

    /// A key for `tools:` that matches these versions and nothing else.
    ///
    /// Sites leave the dots in their keys bare. Escaping them makes this a key of its own, which comes last without
    /// moving the site's entry or changing those that inherit from it.
    pub fn pattern(&self, tool: &ToolHistory) -> String {
        let name = escape(&tool.name);
        let any =
            |names: &[Str]| format!("(?:{})$", names.iter().map(|name| escape(name)).collect::<Vec<_>>().join("|"));
        let versioned = tool.ids.iter().filter(|id| split_version(id).is_some()).count();
        let is_short = !tool.name.contains('/');
        let (start, rest) = if is_short { ("(?:.*/)?", "[^/]*$") } else { ("", ".*") };
        match self {
            _ if versioned == 0 || !tool.namings.is_empty() => keys::pattern(tool),
            _ if versioned < tool.ids.len() => format!("{name}(?:/.*)?$"),
            Self::AllBut(names) if names.is_empty() => format!("{start}{name}/{rest}"),
            Self::AllBut(names) => format!("{start}{name}/(?!{}){rest}", any(names)),
            Self::Only(names) => format!("{start}{name}/{}", any(names)),
        }
    }
}

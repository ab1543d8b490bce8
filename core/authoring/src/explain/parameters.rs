//! What a job's parameters hold where a condition looked for something else.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::nearest;
use allot_lang::script::ops;
use allot_lang::value::Runtime;

use super::wording::one_line;

/// As Python would print it, cut short.
pub(super) fn shown(data: &Data) -> String {
    let runtime = &mut Runtime::default();
    one_line(&runtime.value_of(data).and_then(|value| ops::repr(runtime, &value)).unwrap_or_default(), 120)
}

fn at<'a>(params: &'a Data, path: &[Str]) -> Option<&'a Data> {
    path.iter().try_fold(params, |data, key| data.get(key))
}

/// If the job has nothing at `path`: that, and the nearest path that it does have.
pub(super) fn missing(params: &Data, path: &[Str]) -> Option<String> {
    if at(params, path).is_some() {
        return None;
    }
    let mut paths = Vec::new();
    list_paths(params, &mut Vec::new(), &mut paths);
    let wanted = path.join(".");
    Some(match paths.iter().rev().max_by_key(|other| likeness(path, other)) {
        Some(other) => format!("the job has no parameter `{wanted}`; the nearest that it has is `{}`", other.join(".")),
        None => format!("the job has no parameter `{wanted}`, nor any other"),
    })
}

fn list_paths(data: &Data, prefix: &mut Vec<Str>, out: &mut Vec<Vec<Str>>) {
    const MOST: usize = 10_000;
    for (key, value) in data.as_map().unwrap_or_default().iter().filter(|(key, _)| key != "$input") {
        if out.len() >= MOST {
            return;
        }
        prefix.push(key.clone());
        out.push(prefix.clone());
        list_paths(value, prefix, out);
        prefix.pop();
    }
}

/// The last key counts most, then keys shared along the way; of equals, the one of the nearest length.
fn likeness(wanted: &[Str], other: &[Str]) -> (usize, usize, isize) {
    let closeness =
        |left: &Str, right: &Str| if left == right { 2 } else { nearest(left, [right.as_str()]).map_or(0, |_| 1) };
    let last = wanted.last().zip(other.last()).map_or(0, |(left, right)| closeness(left, right));
    let shared = wanted.iter().map(|key| other.iter().map(|it| closeness(key, it)).max().unwrap_or(0)).sum();
    // A parent of the wanted path is no news, unless nothing else is near.
    (if wanted.starts_with(other) { 0 } else { last.min(1) }, shared, -(wanted.len().abs_diff(other.len()) as isize))
}

/// Why `helpers.job_args_match` is false for `wanted`.
pub(super) fn mismatches(params: &Data, wanted: &Data) -> Vec<String> {
    let each = wanted.as_map().unwrap_or_default().iter().filter_map(|(key, value)| {
        let (mut path, mut value) = (vec![key.clone()], value);
        while let Some([(key, inner), siblings @ ..]) = value.as_map() {
            if !siblings.is_empty() {
                let parent = path.join(".");
                return Some(format!(
                    "`job_args_match` never matches two keys side by side under `{parent}`; call it for each"
                ));
            }
            path.push(key.clone());
            value = inner;
        }
        missing(params, &path).or_else(|| {
            let found = at(params, &path).filter(|found| *found != value)?;
            Some(format!("the parameter `{}` is {}, not {}", path.join("."), shown(found), shown(value)))
        })
    });
    each.collect()
}

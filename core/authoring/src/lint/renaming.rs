//! Which key an unknown one was meant to be, and whether it could be anything else.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::Node;
use allot_engine::rules::{Field, Shape, TagType};

/// What other schedulers and older versions of TPV call our keys.
const OTHER_WORDS: &[(&str, &str)] = &[
    ("cores", "cpu cpus ncpus slots threads nthreads ntasks processors procs vcpus num_cores num_cpus cpus_per_task"),
    ("mem", "memory ram mem_gb mem_mb memory_gb vmem"),
    ("gpus", "ngpus num_gpus gpu_count gres"),
    ("min_mem", "min_memory min_ram"),
    ("max_mem", "max_memory max_ram"),
    ("min_cores", "min_cpus"),
    ("max_cores", "max_cpus"),
    ("max_accepted_mem", "max_accepted_memory"),
    ("max_accepted_cores", "max_accepted_cpus"),
    ("env", "environment environ envs"),
    ("params", "parameters"),
    ("inherits", "extends parent"),
    ("scheduling", "tags"),
    ("if", "when condition match"),
    ("walltime", "time runtime time_limit"),
    ("max_walltime", "max_time max_runtime maxtime"),
];

/// Sites use words near these for things of their own, such as `ranks`, `node` and `wall_time`.
const EVERYDAY_WORDS: &str = "id rank tags fail queue nodes walltime exclusive accelerator render";

pub(super) fn our_word_for(name: &str) -> Option<&'static str> {
    let is_among = |words: &str| words.split(' ').any(|word| word.eq_ignore_ascii_case(name));
    OTHER_WORDS.iter().find(|(_, words)| is_among(words)).map(|(ours, _)| *ours)
}

/// Whether `written` is `key` with a slip that makes no other word. A changed or added letter can: `cpus`, `memo`.
pub(super) fn is_slip_for(written: &str, key: &str) -> bool {
    // In capitals it may be an environment variable.
    if !written.contains(char::is_lowercase) || EVERYDAY_WORDS.split(' ').any(|word| word == key) {
        return false;
    }
    let letters = |word: &str| Vec::from_iter(word.to_ascii_lowercase().bytes().filter(|it| !b"_- ".contains(it)));
    let (written, key) = (letters(written), letters(key));
    let same = written.iter().zip(&key).take_while(|(left, right)| left == right).count();
    match (&written[same..], &key[same..]) {
        ([] | b"s", []) | ([], b"s") => true,
        ([one, two, rest @ ..], [first, second, others @ ..]) if (one, two, rest) == (second, first, others) => true,
        ([doubled, rest @ ..], others) if rest == others => written[..same].last() == Some(doubled),
        (rest, [_dropped, others @ ..]) => rest == others && same > 0 && key.len() >= 6,
        _ => false,
    }
}

/// Whether `value` is of the kind that `key` takes.
pub(super) fn suits(key: &str, value: &Node) -> bool {
    let is_number = matches!(value.scalar(), Some(Data::Int(_) | Data::Float(_)));
    let is_flag = matches!(value.scalar(), Some(Data::Bool(_)));
    let is_formula = |text: &str| {
        let mut words = text.split(|next: char| !next.is_alphanumeric() && next != '_');
        text.contains(['*', '(']) && words.any(|word| matches!(word, "cores" | "mem" | "gpus" | "input_size"))
    };
    match (Field::named(key).map(Field::shape), key) {
        (Some(Shape::Amount), _) => is_number || value.as_str().is_some_and(is_formula),
        (Some(Shape::Number | Shape::Whole), _) => is_number,
        (Some(Shape::Flag), _) | (_, "abstract" | "exclusive") => is_flag,
        (Some(Shape::Templates), _) | (_, "rules" | "nodes") => value.as_list().is_some(),
        (Some(_), _) | (_, "id" | "queue") => value.as_str().is_some(),
        (_, "env") => value.scalar().is_none(),
        (_, "walltime" | "accelerator") => !value.is_null(),
        _ if TagType::named(key).is_some() => value.as_list().is_some() || value.as_str().is_some(),
        _ => value.as_map().is_some(),
    }
}

//! The pure modules that rule code can import. Any other module is the live host's.

mod collections;
mod datetime;
mod deque;
mod functools;
mod itertools;
mod json;
pub mod logging;
mod math;
mod operator;
mod path;
mod random;
mod re;
mod string;
mod support;
mod typing;
mod version;

use crate::value::{Module, exceptions};

pub static ALL: &[&Module] = &[
    &collections::MODULE,
    &datetime::MODULE,
    &functools::MODULE,
    &itertools::MODULE,
    &json::MODULE,
    &logging::MODULE,
    &math::MODULE,
    &typing::NUMBERS,
    &operator::MODULE,
    &path::MODULE,
    &random::MODULE,
    &re::MODULE,
    &string::MODULE,
    &typing::TYPING,
    &version::MODULE,
    &GALAXY_MAPPER,
    &crate::decide::objects::ENTITIES,
];

static GALAXY_MAPPER: Module = Module {
    name: "galaxy.jobs.mapper",
    functions: &[],
    classes: &[&exceptions::JOB_MAPPING_EXCEPTION, &exceptions::JOB_NOT_READY_EXCEPTION],
    other: |rt, name| {
        support::left_out(
            rt,
            "galaxy.jobs.mapper",
            "JobDestination JobMappingConfigurationException JobRunnerMapper",
            name,
        )
    },
};

/// The module with this dotted name.
pub fn find(name: &str) -> Option<&'static Module> {
    ALL.iter().copied().find(|module| crate::bytes::same(module.name, name))
}

//! The modules of Galaxy and TPV that rule code can import with no host.

use allot_lang::script::host::OS_PATH;
use allot_lang::script::modules;
use allot_lang::value::{Module, exceptions};

use crate::objects::ENTITIES;

pub static OWN: [&Module; 2] = [&GALAXY_MAPPER, &ENTITIES];

/// Python's own modules, and then these.
pub static ALL: &[&Module] = &{
    let mut all = [&OS_PATH; modules::ALL.len() + 1 + OWN.len()];
    let (pythons, own) = all.split_at_mut(modules::ALL.len());
    pythons.copy_from_slice(modules::ALL);
    own.split_at_mut(1).1.copy_from_slice(&OWN);
    all
};

static GALAXY_MAPPER: Module = Module {
    name: "galaxy.jobs.mapper",
    functions: &[],
    classes: &[&exceptions::JOB_MAPPING_EXCEPTION, &exceptions::JOB_NOT_READY_EXCEPTION],
    other: |rt, name| {
        modules::left_out(
            rt,
            "galaxy.jobs.mapper",
            "JobDestination JobMappingConfigurationException JobRunnerMapper",
            name,
        )
    },
};

/// The module with this dotted name: one of these, or of Python's own.
pub fn find(name: &str) -> Option<&'static Module> {
    ALL.iter().copied().find(|module| module.name == name)
}

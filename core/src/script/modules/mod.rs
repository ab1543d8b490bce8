//! The pure modules that rule code can import. Any other module is the live host's.

pub mod logging;

use crate::value::Module;

/// The module with this dotted name.
pub fn find(name: &str) -> Option<&'static Module> {
    [&logging::MODULE].into_iter().find(|module| module.name == name)
}

//! Imports: the pure modules are the engine's own, and all others are the live host's.

use allot_base::prelude::*;
use allot_base::source::did_you_mean;

use super::frame::{Frame, Held};
use crate::script::{access, host};
use crate::value::exceptions::IMPORT_ERROR;
use crate::value::{Outcome, Raised, Runtime, Value};

/// `import a.b` gives `a`, and `import a.b as c` the `whole` of it.
pub(super) fn module(rt: &mut Runtime, name: &str, whole: bool) -> Outcome {
    let imported = host::import(rt, name)?;
    match name.split_once('.') {
        Some((package, _)) if !whole => module(rt, package, true),
        _ => Ok(imported),
    }
}

pub(super) fn member(rt: &mut Runtime, module: &str, name: &str) -> Outcome {
    let Some(own) = host::importable(rt, module) else { return host::import_from(rt, module, name) };
    let module = Value::Module(own);
    access::find_attribute(rt, &module, name).unwrap_or_else(|| {
        let raised = Raised::new(&IMPORT_ERROR, format!("cannot import name '{name}' from '{}'", own.name));
        Err(raised.with_help(did_you_mean(name, access::attribute_names(&module))))
    })
}

impl Frame<'_> {
    /// Every name that the block or its functions use has a slot here, so only those need setting.
    pub(super) fn import_all(&mut self, rt: &mut Runtime, module: &str) -> Outcome<()> {
        let module =
            host::importable(rt, module).ok_or_else(|| Raised::unsupported("`import *` from a module of the host"))?;
        rt.step(self.code.variables.len())?;
        for (slot, variable) in (0..).zip(&self.code.variables) {
            if let Some(value) = module.member(rt, &variable.name) {
                self.store(slot, Held::Value(value));
            }
        }
        Ok(())
    }
}

//! Variables, and sharing them with closures.

use core::cell::RefCell;
use core::mem::take;

use allot_base::prelude::*;
use allot_base::source::did_you_mean;

use super::super::code::{Scope, Slot, Temp, Variable};
use super::frame::{Cell, Frame, Held};
use crate::script::names;
use crate::value::exceptions::{NAME_ERROR, UNBOUND_LOCAL_ERROR};
use crate::value::{Entries, Key, Name, Outcome, Raised, Runtime};

impl Frame<'_> {
    /// For a variable whose value the frame itself does not hold.
    #[inline(never)]
    pub(super) fn load_from_outside(&mut self, rt: &mut Runtime, slot: Slot, to: Temp) -> Outcome<()> {
        let (variable, held) = (&self.code.variables[slot as usize], &mut self.held[slot as usize]);
        match held {
            Held::Shared(cell) if let Held::Value(value) = &*cell.borrow() => {
                self.temps[to as usize].overwrite(value.clone_inline());
                return Ok(());
            }
            Held::Nothing
                if variable.scope == Scope::Global
                    && let Some(value) = names::ready(rt, &variable.name, &variable.known) =>
            {
                self.temps[to as usize].overwrite(value.clone_inline());
                if variable.is_read_again {
                    held.fill(Held::Value(value.clone()));
                }
                return Ok(());
            }
            _ => {}
        }
        self.resolve(rt, slot, to)
    }

    #[inline(never)]
    fn resolve(&mut self, rt: &mut Runtime, slot: Slot, to: Temp) -> Outcome<()> {
        let variable = &self.code.variables[slot as usize];
        if !matches!(self.contents(slot), Held::Nothing) || variable.scope != Scope::Global {
            return Self::unbound(variable).map(|value| self.set(to, value));
        }
        let value = names::resolve(rt, &variable.name, &variable.known);
        let value = value.map_err(|raised| self.suggest(raised, &variable.name))?;
        self.store(slot, Held::Value(value.clone()));
        self.set(to, value);
        Ok(())
    }

    #[cold]
    fn unbound(Variable { name, scope, .. }: &Variable) -> Outcome {
        Err(match scope {
            Scope::Global if let Some(builtin) = crate::script::builtins::lookup(name) => return Ok(builtin),
            Scope::Global => Raised::new(&NAME_ERROR, format!("name '{name}' is not defined")),
            Scope::Free => Raised::new(
                &NAME_ERROR,
                format!(
                    "cannot access free variable '{name}' where it is not associated with a value in enclosing scope"
                ),
            ),
            Scope::Local | Scope::Loop => Raised::new(
                &UNBOUND_LOCAL_ERROR,
                format!("cannot access local variable '{name}' where it is not associated with a value"),
            ),
        })
    }

    /// The block's own variables are likely candidates for a misspelt name too.
    #[cold]
    fn suggest(&self, raised: Raised, name: &Name) -> Raised {
        const MOST: usize = 200;
        if raised.help().is_some() || !raised.is(&NAME_ERROR) {
            return raised;
        }
        let own = (0..)
            .zip(&self.code.variables)
            .take(MOST)
            .filter(|(slot, _)| matches!(self.contents(*slot), Held::Value(_)));
        raised.with_help(did_you_mean(name, own.map(|(_, variable)| &*variable.name)))
    }

    fn contents(&self, slot: Slot) -> Held {
        match &self.held[slot as usize] {
            Held::Shared(cell) => cell.borrow().clone(),
            own => own.clone(),
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, slot: Slot, contents: Held) {
        self.held[slot as usize].fill(contents);
    }

    /// Moves a variable into a cell, unless it is in one already.
    pub(super) fn share(&mut self, slot: Slot) -> Cell {
        let held = &mut self.held[slot as usize];
        let cell = match take(held) {
            Held::Shared(cell) => cell,
            own => Rc::new(RefCell::new(own)),
        };
        *held = Held::Shared(cell.clone());
        cell
    }

    /// `locals()`: a copy, in which a block also sees the decision's variables.
    #[cold]
    pub(super) fn namespace(&self, rt: &mut Runtime, of_block: bool) -> Outcome {
        let mut entries = Entries::default();
        if of_block {
            let fixed = names::RESERVED.iter().chain(&["log"]).map(|name| Name::new(*name));
            for name in rt.variable_names()?.into_iter().chain(fixed) {
                entries.insert(Key::from(&name), names::resolve(rt, &name, &names::Known::of(&name))?);
            }
        }
        for (slot, Variable { name, scope, .. }) in (0..).zip(&self.code.variables) {
            let is_listed = match scope {
                Scope::Global => of_block && (entries.contains_key(&Key::from(name)) || self.code.sets(slot)),
                _ => !of_block,
            };
            match self.contents(slot) {
                Held::Value(value) if is_listed => entries.insert(name.into(), value),
                Held::Deleted => entries.shift_remove(&Key::from(name)),
                _ => None,
            };
            rt.step(self.code.cost as usize / 8 + 1)?;
        }
        rt.dict(entries)
    }
}

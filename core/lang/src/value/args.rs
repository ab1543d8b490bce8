//! The arguments of one call, and binding them to a native function's parameters as Python does.

use allot_base::prelude::*;

use super::types::{Args, Outcome, Raised, Value};

impl<'a> Args<'a> {
    pub fn of(positional: &'a [Value]) -> Self {
        Self { positional, keywords: &[] }
    }

    /// Binds by position or by name: `let ([job], [name]) = args.bind("f", ["job"], ["param_name"])?`.
    pub fn bind<const R: usize, const O: usize>(
        self,
        function: &str,
        required: [&str; R],
        optional: [&str; O],
    ) -> Outcome<([&'a Value; R], [Option<&'a Value>; O])> {
        if self.keywords.is_empty()
            && let Some((needed, extra)) = self.positional.split_first_chunk()
            && extra.len() <= O
        {
            return Ok((needed.each_ref(), core::array::from_fn(|index| extra.get(index))));
        }
        let (mut needed, mut extra) = ([&Value::None; R], [None; O]);
        self.fill(function, &required, &optional, &mut needed, &mut extra)?;
        Ok((needed, extra))
    }

    /// Exactly `N` arguments, by position only.
    pub fn exactly<const N: usize>(self, function: &str) -> Outcome<&'a [Value; N]> {
        match self.positional.try_into() {
            Ok(values) if self.keywords.is_empty() => Ok(values),
            _ => Err(self.wrong_count(function, N)),
        }
    }

    /// From `least` to `N` arguments, by position only.
    #[inline]
    pub fn between<const N: usize>(self, function: &str, least: usize) -> Outcome<[Option<&'a Value>; N]> {
        if !self.keywords.is_empty() || !(least..=N).contains(&self.positional.len()) {
            return Err(self.out_of_bounds(function, least, N));
        }
        Ok(core::array::from_fn(|index| self.positional.get(index)))
    }

    pub fn keyword(self, name: &str) -> Option<&'a Value> {
        self.keywords.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    // Not generic, so that each arity does not get a copy of it.
    fn fill(
        self,
        function: &str,
        required: &[&str],
        optional: &[&str],
        needed: &mut [&'a Value],
        extra: &mut [Option<&'a Value>],
    ) -> Outcome<()> {
        let names = || required.iter().chain(optional);
        if self.positional.len() > required.len() + optional.len() {
            let (most, given) = (required.len() + optional.len(), self.positional.len());
            return Err(Raised::type_error(format!("{function}() takes at most {most} arguments ({given} given)")));
        }
        for (key, _) in self.keywords {
            let problem = match names().position(|name| key == name) {
                None => "an unexpected keyword argument",
                Some(index) if index < self.positional.len() => "multiple values for argument",
                Some(_) => continue,
            };
            return Err(Raised::type_error(format!("{function}() got {problem} '{key}'")));
        }
        let given = |index: usize, name: &str| self.positional.get(index).or_else(|| self.keyword(name));
        for (index, (slot, name)) in needed.iter_mut().zip(required).enumerate() {
            *slot = given(index, name)
                .ok_or_else(|| Raised::type_error(format!("{function}() missing required argument: '{name}'")))?;
        }
        for (index, (slot, name)) in extra.iter_mut().zip(optional).enumerate() {
            *slot = given(required.len() + index, name);
        }
        Ok(())
    }

    #[cold]
    fn out_of_bounds(self, function: &str, least: usize, most: usize) -> Raised {
        if !self.keywords.is_empty() {
            return self.wrong_count(function, most);
        }
        let given = self.positional.len();
        let (side, bound) = if given < least { ("least", least) } else { ("most", most) };
        let plural = if bound == 1 { "" } else { "s" };
        Raised::type_error(format!("{function} expected at {side} {bound} argument{plural}, got {given}"))
    }

    #[cold]
    fn wrong_count(self, function: &str, count: usize) -> Raised {
        let given = self.positional.len();
        Raised::type_error(match self.keywords {
            [] if count == 0 => format!("{function}() takes no arguments ({given} given)"),
            [] if count == 1 => format!("{function}() takes exactly one argument ({given} given)"),
            [] => format!("{function} expected {count} arguments, got {given}"),
            _ => format!("{function}() takes no keyword arguments"),
        })
    }
}

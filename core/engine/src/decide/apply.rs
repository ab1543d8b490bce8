//! Runs an entity's rules in order.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::ops;
use allot_lang::value::{Raised, Value, exceptions};

use super::decider::Decider;
use super::stop::{Flow, Stop};
use super::trace::{RuleOutcome, RuleRun, observed_values};
use crate::objects::EntityObject;
use crate::rules::{Entity, Field, Form};

impl Decider<'_> {
    /// Whether any of `start`'s rules fired. If so, `current` is the result.
    ///
    /// `current` is the `entity` that rule code sees. Until a rule fires that is not `start` itself: for a destination
    /// it is still the job's entity, which is why a destination's first `execute` puts the job's settings on top.
    pub(super) fn apply_rules(
        &mut self,
        start: &Rc<Entity>,
        current: &mut Rc<EntityObject>,
        destination: Option<&Entity>,
    ) -> Flow<bool> {
        self.runtime.share_context(&start.context);
        let mut has_fired = false;
        for (_, rule) in start.rules() {
            if !self.holds(rule, destination).map_err(|stop| stop.in_rule(rule))? {
                continue;
            }
            let merged = self.fire(rule, (!has_fired).then_some(start), current).map_err(|stop| stop.in_rule(rule))?;
            *current = self.expose(merged)?;
            has_fired = true;
        }
        Ok(has_fired)
    }

    fn holds(&mut self, rule: &Rc<Entity>, destination: Option<&Entity>) -> Flow<bool> {
        let Some(trace) = &self.trace else { return self.condition(rule) };
        self.runtime.observations = trace.watched.contains(&rule.span).then(Vec::new);
        let holds = self.condition(rule);
        let outcome = match holds {
            Ok(true) => RuleOutcome::Fired,
            Ok(false) => RuleOutcome::NotMet,
            Err(_) => RuleOutcome::Raised,
        };
        let seen = self.runtime.observations.take().map(|all| observed_values(&self.runtime, all)).unwrap_or_default();
        let destination = destination.map(|destination| destination.id.text());
        self.record(|trace| trace.rules.push(RuleRun { rule: rule.clone(), destination, outcome, seen }));
        holds
    }

    fn condition(&mut self, rule: &Entity) -> Flow<bool> {
        match rule[Field::If].as_ref().map(|condition| &condition.form) {
            Some(Form::Code(code)) => match self.run(code)? {
                Value::Bool(holds) => Ok(holds),
                value => ops::truth(&mut self.runtime, &value).map_err(|raised| Stop::in_code(raised, code, None)),
            },
            other => Ok(matches!(other, Some(Form::Fixed(Data::Bool(true))))),
        }
    }

    /// `unchanged` is the entity that the rules began with, for as long as none has fired.
    fn fire(&mut self, rule: &Rc<Entity>, unchanged: Option<&Rc<Entity>>, current: &EntityObject) -> Flow<Rc<Entity>> {
        if let Some(fail) = rule.filled(Field::Fail) {
            let raised = Raised::with_args(&exceptions::JOB_MAPPING_EXCEPTION, vec![self.value_of(&fail.form)?]);
            return Err(Stop::at(raised, fail.span().unwrap_or(rule.span)));
        }
        // With `execute`, the entity as the code left it takes the rule's place, and the rule's other keys are lost.
        let applied = match rule.filled(Field::Execute) {
            Some(execute) => self.value_of(&execute.form).and_then(|_| self.snapshot(current))?,
            None => rule.clone(),
        };
        self.record(|trace| trace.layers.push(applied.clone()));
        let mut merged = match unchanged {
            None if !Rc::ptr_eq(&applied, rule) => applied.inherit_itself(),
            Some(start) => applied.inherit(start),
            None => applied.inherit(&*self.snapshot(current)?),
        };
        merged.id = applied.id.after_rule();
        self.merged(merged)
    }
}

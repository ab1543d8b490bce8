//! Finds the entries for a job's tool, role and user, and merges them into one entity.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_lang::value::{Raised, exceptions};
use allot_model::job::Job;

use super::decider::Decider;
use super::decision::{Reason, Verdict};
use super::stop::{Flow, Stop, describe_entry};
use super::trace::Matched;
use crate::rules::selections::{Selection, SelectionKey};
use crate::rules::{Entity, Entry, Field, Kind, Origin, Setting, Tag, TagType, Tags};

type Merge<'a, Decider> = &'a dyn Fn(&mut Decider) -> Flow<Option<Rc<Entity>>>;

impl Decider<'_> {
    pub(super) fn select(&mut self) -> Flow<Rc<Entity>> {
        let job = self.runtime.job.clone();
        let mut combined = self.select_tool(&job)?;
        let Some(user) = &job.user else { return Ok(combined) };
        // Only the first role that has an entry counts.
        let role = user.roles.iter().find_map(|role| self.select_person(Kind::Role, role).transpose());
        for upper in role.transpose()?.into_iter().chain(self.select_person(Kind::User, &user.email)?) {
            let merged = upper.combine(&combined).map_err(|tag| incompatible(tag, &upper))?;
            combined = self.merged(merged)?;
        }
        Ok(combined)
    }

    fn select_tool(&mut self, job: &Job) -> Flow<Rc<Entity>> {
        let tool = &job.tool;
        let merge = |decider: &mut Self| {
            let mut provided = provided_by(job);
            super::machine::add_request(&mut provided, &job.request, decider.rules)?;
            decider.merge_matches(Kind::Tool, &tool.matching_id(), Some(&Rc::new(provided)))
        };
        let brings_nothing = tool.requirements.is_empty() && tool.uuid.is_none() && job.request.is_empty();
        let merged = match brings_nothing {
            true => self.remembered((Kind::Tool, tool.id.clone(), tool.tool_type.clone()), &merge)?,
            false => merge(self)?,
        };
        Ok(merged.unwrap_or_else(|| Rc::new(provided_by(job))))
    }

    fn select_person(&mut self, kind: Kind, name: &Str) -> Flow<Option<Rc<Entity>>> {
        if self.rules.entries(kind).is_empty() {
            return Ok(None);
        }
        self.remembered((kind, name.clone(), None), &|decider| decider.merge_matches(kind, name, None))
    }

    fn remembered(&mut self, subject: SelectionKey, merge: Merge<Self>) -> Flow<Option<Rc<Entity>>> {
        if self.trace.is_some() {
            return merge(self);
        }
        if let Some(Selection { merged, cost }) = self.rules.selections.get(&subject) {
            self.runtime.copy_items(cost)?;
            return Ok(merged);
        }
        let before = self.runtime.steps_taken();
        let merged = merge(self)?;
        let cost = (self.runtime.steps_taken() - before) as usize;
        self.rules.selections.insert(subject, Selection { merged: merged.clone(), cost });
        Ok(merged)
    }

    /// The default entry, under `provided`, under each entry whose pattern matches `subject`.
    fn merge_matches(&mut self, kind: Kind, subject: &Str, provided: Option<&Rc<Entity>>) -> Flow<Option<Rc<Entity>>> {
        let (rules, mut merged) = (self.rules, None);
        let note = |decider: &mut Self, entry: &Entry, is_default| {
            decider.record(|trace| {
                trace.matched.push(Matched { subject: subject.clone(), entry: entry.clone(), is_default });
                trace.layers.extend(entry.lineage.iter().map(|definition| definition.entity.clone()));
            });
        };
        if let Some(default) = rules.default_entry(kind) {
            note(self, default, true);
            merged = Some(default.entity.clone());
        }
        if let Some(provided) = provided {
            self.record(|trace| trace.layers.push(provided.clone()));
            merged = Some(self.inherit(provided, merged)?);
        }
        for entry in rules.matching(kind, subject)? {
            note(self, entry, false);
            if entry.entity.is_abstract {
                let message = format!("`{subject}` matches the abstract {}", describe_entry(kind, &entry.key));
                let place = Some(rules.sources().place(entry.entity.span));
                return Err(
                    Verdict::Refused(Reason { place, ..Reason::new(message + ", which cannot be mapped") }).into()
                );
            }
            merged = Some(self.inherit(&entry.entity, merged)?);
        }
        Ok(merged)
    }

    fn inherit(&mut self, entity: &Rc<Entity>, parent: Option<Rc<Entity>>) -> Flow<Rc<Entity>> {
        parent.map_or_else(|| Ok(entity.clone()), |parent| self.merged(entity.inherit(&parent)))
    }
}

/// What the job brings itself: its tool's type and requirements, and over those the submitter's request.
fn provided_by(job: &Job) -> Entity {
    let tool = &job.tool;
    let id = ["tool_provided_resources_", tool.uuid.as_ref().unwrap_or(&tool.id)].concat();
    let mut entity = Entity::new(Kind::Tool, id.into(), Span::default());
    let type_tag: Str = ["tool_type_", tool.tool_type()].into_iter().collect();
    entity.tags = Tags::new(vec![Tag::implied(TagType::Accept, type_tag)]);
    if !tool.requirements.is_empty() {
        for field in [Field::Cores, Field::Mem, Field::Gpus, Field::MaxCores, Field::MaxMem, Field::MaxGpus] {
            entity[field] = tool.provided(field.key()).map(|it| Setting::fixed(Data::Float(it), Origin::Requirement));
        }
    }
    let request = &job.request;
    for (field, amount) in [(Field::Cores, &request.cores), (Field::Mem, &request.mem), (Field::Gpus, &request.gpus)] {
        if *amount != Data::Null {
            entity[field] = Some(Setting::fixed(amount.clone(), Origin::Request));
        }
    }
    entity
}

#[cold]
pub(super) fn incompatible(tag: &Tag, upper: &Entity) -> Stop {
    let message =
        format!("the tag `{}` is both required and rejected once the {} is added", tag.name, upper.kind.noun());
    Stop::at(Raised::new(&exceptions::INCOMPATIBLE_TAGS, message), tag.span.unwrap_or(upper.span))
}

//! An entity: a tool, role, user, destination, pool or rule, or the merger of several.

use core::ops::{Index, IndexMut};

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_lang::script::Code;
use allot_lang::value::Name;

use super::env::Env;
use super::field::{Field, Kind};
use super::id::Id;
use super::setting::{Origin, Setting};
use super::table::{Table, update};
use super::tags::{Tag, Tags};

/// The fields that every kind has come first.
const SHARED: usize = Field::If as usize;

type Slot = Option<Rc<Setting>>;
/// Shared, since most mergers leave them alone.
type Slots<const N: usize> = Option<Rc<[Slot; N]>>;
type Rules = Option<Rc<[(Name, Rc<Entity>)]>>;

#[derive(Clone)]
pub struct Entity {
    pub kind: Kind,
    pub id: Id,
    /// The entry's key, or all of a rule.
    pub span: Span,
    pub is_abstract: bool,
    fields: Slots<SHARED>,
    /// The fields that only a rule, a destination or a pool has.
    own_fields: Slots<{ Field::COUNT - SHARED }>,
    pub env: Env,
    pub params: Table,
    pub resubmit: Table,
    pub context: Table,
    /// `accelerator`, `walltime`, `nodes` and their kin: see [`super::machine`].
    pub machine: Table,
    /// Keys that the format does not know. As in TPV, rule code can read them and nothing inherits them.
    pub extras: Table,
    /// What the job asks for.
    pub tags: Tags,
    /// What a destination offers, or which jobs a pool governs.
    pub offered: Tags,
    rules: Rules,
    /// For a rule: the kind and key of the entry that it was written in.
    pub owner: Option<Rc<(Kind, Str)>>,
    /// For a rule: whether its id was written, rather than made up.
    pub has_written_id: bool,
    /// Whether this is a merger, whose `env` and `params` are never `None` to rule code.
    pub is_merged: bool,
}

impl Index<Field> for Entity {
    type Output = Option<Rc<Setting>>;

    #[inline]
    fn index(&self, field: Field) -> &Self::Output {
        match (field as usize).checked_sub(SHARED) {
            None => self.fields.as_ref().map_or(&None, |fields| &fields[field as usize]),
            Some(index) => self.own_fields.as_ref().map_or(&None, |own| &own[index]),
        }
    }
}

impl IndexMut<Field> for Entity {
    fn index_mut(&mut self, field: Field) -> &mut Self::Output {
        match (field as usize).checked_sub(SHARED) {
            None => &mut Rc::make_mut(self.fields.get_or_insert_default())[field as usize],
            Some(index) => &mut Rc::make_mut(self.own_fields.get_or_insert_default())[index],
        }
    }
}

impl Entity {
    pub fn new(kind: Kind, id: Str, span: Span) -> Self {
        let (env, params, resubmit, context, extras, tags, offered, rules, owner) = Default::default();
        let (is_abstract, has_written_id, is_merged) = Default::default();
        Self {
            kind,
            id: Id::Text(id),
            span,
            is_abstract,
            fields: None,
            own_fields: None,
            env,
            params,
            resubmit,
            context,
            machine: Table::default(),
            extras,
            tags,
            offered,
            rules,
            owner,
            has_written_id,
            is_merged,
        }
    }

    pub fn number(&self, field: Field) -> Option<f64> {
        self[field].as_ref()?.value.as_f64()
    }

    pub fn text(&self, field: Field) -> Option<&str> {
        self[field].as_ref()?.value.as_str()
    }

    pub fn flag(&self, field: Field) -> bool {
        self.number(field).is_some_and(|number| number != 0.0)
    }

    /// The setting, unless it is empty text, which TPV takes for absent.
    pub fn filled(&self, field: Field) -> Option<&Rc<Setting>> {
        self[field].as_ref().filter(|setting| setting.value.as_str() != Some(""))
    }

    /// In the order that they run, each with the key that inheritance matches it by.
    pub fn rules(&self) -> &[(Name, Rc<Entity>)] {
        self.rules.as_deref().unwrap_or_default()
    }

    pub fn set_rules(&mut self, rules: Vec<(Name, Rc<Entity>)>) {
        self.rules = (!rules.is_empty()).then(|| rules.into());
    }

    /// Every setting of its own keys; not those of its rules.
    pub fn settings(&self) -> impl Iterator<Item = &Rc<Setting>> {
        let tables = [&self.params, &self.resubmit, &self.context, &self.machine].into_iter().flat_map(Table::entries);
        let env = self.env.items().iter().map(|item| &item.setting);
        let own = self.own_fields.iter().flat_map(|own| own.iter());
        self.fields
            .iter()
            .flat_map(|fields| fields.iter())
            .chain(own)
            .flatten()
            .chain(env)
            .chain(tables.map(|(_, setting)| setting))
    }

    /// Every expression, block and template of its own keys; not those of its rules.
    pub fn code(&self) -> Vec<&Rc<Code>> {
        let mut found = Vec::new();
        self.settings().for_each(|setting| setting.form.visit_code(&mut |code| found.push(code)));
        found
    }

    /// Roughly the work and the items that making a merger like this one takes.
    pub fn weight(&self) -> usize {
        let tables = [&self.params, &self.resubmit, &self.context].map(Table::weight);
        let tags = self.tags.all().len() + self.offered.all().len();
        tables.iter().sum::<usize>() + self.env.items().len() + self.rules().len() + tags + tags * tags / 16 + 16
    }

    /// This entity, with whatever it leaves unset taken from `parent`.
    #[inline]
    pub fn inherit(&self, parent: &Self) -> Self {
        let offered = (self.kind == parent.kind).then(|| self.offered.over(&parent.offered));
        self.overlay(parent, self.id.clone(), self.tags.over(&parent.tags), offered)
    }

    /// For an entity that is kept: see [`Table::settle`].
    pub fn settled(mut self) -> Self {
        [&mut self.params, &mut self.resubmit, &mut self.context, &mut self.machine]
            .into_iter()
            .for_each(Table::settle);
        self
    }

    /// What `self.inherit(self)` gives, which only settles any tag that code has put in two lists.
    pub fn inherit_itself(&self) -> Self {
        Self {
            tags: self.tags.over(&self.tags),
            offered: self.offered.over(&self.offered),
            is_merged: true,
            ..self.clone()
        }
    }

    /// As [`Entity::inherit`], but the tags of both must hold. The error is a tag that cannot.
    #[inline]
    pub fn combine<'a>(&'a self, lower: &'a Self) -> Result<Self, &'a Tag> {
        let id = Id::combined((self.kind, &self.id), (lower.kind, &lower.id));
        Ok(self.overlay(lower, id, lower.tags.combine(&self.tags)?, None))
    }

    fn overlay(&self, parent: &Self, id: Id, tags: Tags, offered: Option<Tags>) -> Self {
        let base = if parent.kind <= self.kind { self } else { parent };
        let mut own_fields = if self.kind == parent.kind {
            first_of(&self.own_fields, &parent.own_fields)
        } else {
            base.own_fields.clone()
        };
        if base.kind == Kind::Pool {
            // Once merged, TPV counts it as written, so a parent that a later file changes no longer shows through.
            let fail_open = &mut Rc::make_mut(own_fields.get_or_insert_default())[Field::FailOpen as usize - SHARED];
            fail_open.get_or_insert_with(|| Setting::fixed(Data::Bool(false), Origin::Implied));
        }
        Self {
            kind: base.kind,
            id,
            span: base.span,
            is_abstract: self.is_abstract,
            fields: first_of(&self.fields, &parent.fields),
            own_fields,
            env: self.env.over(&parent.env),
            params: self.params.over(&parent.params),
            resubmit: self.resubmit.over(&parent.resubmit),
            context: self.context.over(&parent.context),
            machine: self.machine.over(&parent.machine),
            extras: base.extras.clone(),
            tags,
            offered: offered.unwrap_or_else(|| base.offered.clone()),
            rules: self.rules_over(parent),
            owner: base.owner.clone(),
            has_written_id: base.has_written_id,
            is_merged: true,
        }
    }

    fn rules_over(&self, parent: &Self) -> Rules {
        match (self.rules(), parent.rules()) {
            ([], _) => parent.rules.clone(),
            (own, inherited) if inherited.is_empty() || core::ptr::eq(own, inherited) => self.rules.clone(),
            (own, inherited) => {
                let mut merged = Vec::with_capacity(own.len() + inherited.len());
                merged.extend_from_slice(inherited);
                update(&mut merged, own, merge_rule);
                Some(merged.into())
            }
        }
    }
}

#[inline]
fn first_of<const N: usize>(own: &Slots<N>, inherited: &Slots<N>) -> Slots<N> {
    match (own, inherited) {
        (Some(own), Some(inherited)) if !Rc::ptr_eq(own, inherited) => {
            let mut merged = [const { None }; N];
            fill(&mut merged, &own[..], &inherited[..]);
            Some(Rc::new(merged))
        }
        _ => own.as_ref().or(inherited.as_ref()).cloned(),
    }
}

/// A loop that is not unrolled, since each decision would have to fetch all of its code again.
#[inline(never)]
fn fill(merged: &mut [Slot], own: &[Slot], inherited: &[Slot]) {
    for (merged, (own, inherited)) in merged.iter_mut().zip(own.iter().zip(inherited)) {
        if let Some(setting) = own.as_ref().or(inherited.as_ref()) {
            *merged = Some(setting.clone());
        }
    }
}

/// Rules are merged by id, and only replaced when they merely share a key.
fn merge_rule(own: &Rc<Entity>, inherited: &Rc<Entity>) -> Rc<Entity> {
    if Rc::ptr_eq(own, inherited) || !own.has_written_id { own.clone() } else { Rc::new(own.inherit(inherited)) }
}

//! An entry's `env`: a list of variables, commands and files, merged as TPV merges it.

use alloc::collections::VecDeque;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::value::{Name, Value};

use super::setting::Setting;

#[derive(Clone)]
pub struct EnvItem {
    /// The variable's name; or, for an item without one, all of its content.
    identity: Name,
    is_named: bool,
    /// The whole mapping, such as `{name, value}`.
    pub setting: Rc<Setting>,
}

impl EnvItem {
    pub fn new(setting: Rc<Setting>) -> Self {
        let name = if let Value::Dict(dict) = &setting.value { dict.get_str("name") } else { None };
        if let Some(Value::Str(name)) = name {
            return Self { identity: Name::new(name), is_named: true, setting };
        }
        let mut content = setting.form.unevaluated().as_map().unwrap_or_default().to_vec();
        content.sort_by(|left, right| left.0.cmp(&right.0));
        Self { identity: Name::new(Data::Map(content.into()).to_string()), is_named: false, setting }
    }

    pub fn name(&self) -> Option<&str> {
        self.is_named.then_some(&self.identity)
    }

    /// Whether merging takes the two for one item.
    pub fn is_like(&self, other: &Self) -> bool {
        self.identity == other.identity && self.is_named == other.is_named
    }
}

#[derive(Clone, Default)]
pub struct Env(Option<Rc<[EnvItem]>>);

impl Env {
    pub fn items(&self) -> &[EnvItem] {
        self.0.as_deref().unwrap_or_default()
    }

    /// False while nothing has set or merged it; rule code may then see `None`.
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    /// Each of `parent`'s items gives its position to the first unused one like it here; the rest follow.
    pub fn over(&self, parent: &Self) -> Self {
        const WORTH_AN_INDEX: usize = 4096;
        let (own, inherited) = match (self.items(), parent.items()) {
            ([], _) if parent.is_set() => return parent.clone(),
            (own, inherited) if inherited.is_empty() || core::ptr::eq(own, inherited) => return self.clone(),
            both => both,
        };
        let mut index: OrderedMap<(&Name, bool), VecDeque<usize>> = OrderedMap::default();
        if own.len().saturating_mul(inherited.len()) > WORTH_AN_INDEX {
            for (position, item) in own.iter().enumerate() {
                index.entry((&item.identity, item.is_named)).or_default().push_back(position);
            }
        }
        let mut unused: Vec<Option<&EnvItem>> = own.iter().map(Some).collect();
        let mut merged = Vec::with_capacity(own.len() + inherited.len());
        for item in inherited {
            let position = if index.is_empty() {
                unused.iter().position(|own| own.is_some_and(|own| own.is_like(item)))
            } else {
                index.get_mut(&(&item.identity, item.is_named)).and_then(VecDeque::pop_front)
            };
            merged.push(position.and_then(|position| unused[position].take()).unwrap_or(item).clone());
        }
        merged.extend(unused.into_iter().flatten().cloned());
        Self(Some(merged.into()))
    }
}

impl FromIterator<EnvItem> for Env {
    fn from_iter<I: IntoIterator<Item = EnvItem>>(items: I) -> Self {
        Self(Some(items.into_iter().collect()))
    }
}

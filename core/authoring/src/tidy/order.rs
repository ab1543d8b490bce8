//! Where the order of keys is free, and what it should be there.

use allot_engine::rules::Kind;

use super::comments;
use super::outline::{Item, Outline};

const SECTIONS: &str = "? global tools roles users pools destinations";
/// What it is, when it applies, what it gets, where it goes, and what happens then. `?` is every other key.
const ENTRY_KEYS: &str = "<< id abstract inherits if runner queue destination_name_override context \
    gpus cores mem min_gpus min_cores min_mem max_gpus max_cores max_mem \
    min_accepted_gpus min_accepted_cores min_accepted_mem max_accepted_gpus max_accepted_cores max_accepted_mem \
    max_concurrent_gpus max_concurrent_cores max_concurrent_mem ? walltime max_walltime exclusive accelerator nodes \
    render env params resubmit tags scheduling rank execute fail rules";

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    File,
    /// A section, or the `rules` of an entry.
    Entries,
    Entry,
    /// Anything else, where order may matter.
    Fixed,
}

impl Scope {
    /// The scope of a key's value, or of a list's item.
    pub fn inner(self, key: Option<&str>) -> Self {
        match self {
            Self::File if Kind::SECTIONS.iter().any(|kind| Some(kind.section()) == key) => Self::Entries,
            Self::Entry if key == Some("rules") => Self::Entries,
            Self::Entries => Self::Entry,
            _ => Self::Fixed,
        }
    }

    /// Keys of equal rank keep their order.
    pub fn rank(self, key: &str) -> usize {
        let order = match self {
            Self::File => SECTIONS,
            Self::Entry => ENTRY_KEYS,
            Self::Entries | Self::Fixed => return 0,
        };
        let position = |key| order.split(' ').position(|known| known == key);
        position(key).or(position("?")).unwrap_or(0)
    }
}

pub fn sort_file(outline: &mut Outline) {
    let Outline { head, items, .. } = outline;
    let is_free = items.first_mut().is_none_or(|first| comments::share_head(head, first));
    if can_move(items) {
        sort_keys(items.get_mut(usize::from(!is_free)..).unwrap_or_default(), Scope::File);
    }
    items.iter_mut().for_each(|section| sort_under(section, Scope::File.inner(section.key.as_deref())));
}

/// An alias must stay below its anchor.
fn can_move(items: &[Item]) -> bool {
    items.iter().all(|item| item.key.is_some() && !item.has_anchor())
}

fn sort_keys(items: &mut [Item], scope: Scope) {
    items.sort_by_cached_key(|item| scope.rank(item.key.as_deref().unwrap_or_default()));
}

fn sort_under(parent: &mut Item, scope: Scope) {
    if scope == Scope::Fixed {
        return;
    }
    let (is_list_item, items) = (parent.key.is_none(), &mut parent.children);
    if scope == Scope::Entry && can_move(items) {
        let rank = |index: &usize| scope.rank(items[*index].key.as_deref().unwrap_or_default());
        let first = (0..items.len()).min_by_key(rank).unwrap_or(0);
        let is_free = first == 0 || comments::change_first_key(items, first, is_list_item);
        sort_keys(&mut items[usize::from(!is_free)..], scope);
    }
    items.iter_mut().for_each(|item| sort_under(item, scope.inner(item.key.as_deref())));
}

//! A catalogue beside some rules: the whole id of each tool, and which entries it meets.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Kind, RuleSet};

use super::catalogue::{Catalogue, KnownTool};
use super::key::Key;

/// For a tool that is known only to come from a Tool Shed.
const SOME_OWNER: &str = "toolshed.g2.bx.psu.edu/repos/unknown";

/// The entries that a tool's id can choose.
pub(crate) fn keyed_entries(rules: &RuleSet) -> impl Iterator<Item = &Entry> {
    let default = rules.default_entry(Kind::Tool).map(|default| &default.key);
    rules.entries(Kind::Tool).values().filter(move |entry| !entry.entity.is_abstract && Some(&entry.key) != default)
}

/// A pattern that meets a limit matches nothing here.
pub(crate) fn keys_matching(rules: &RuleSet, id: &str) -> Vec<Str> {
    rules.matching(Kind::Tool, id).into_iter().flatten().map(|entry| entry.key.clone()).collect()
}

impl Catalogue {
    /// The same tools, each with the whole id that these rules know it by.
    pub fn beside(&self, rules: &RuleSet) -> Self {
        self.with_ids(&[rules])
    }

    /// Gives a whole id to each tool that has only the short one of its XML, wherever another file or a key tells it.
    pub(crate) fn with_ids(&self, sides: &[&RuleSet]) -> Self {
        let keys: Vec<Key> = sides.iter().flat_map(|rules| keyed_entries(rules)).map(|it| Key::read(&it.key)).collect();
        let mut homes =
            Homes { catalogue: self, sides, spelt: Default::default(), locked: Default::default(), open: Vec::new() };
        for key in keys.iter().filter(|key| key.start.contains("/repos/")) {
            match (key.repository(), key.name()) {
                (Some(repository), Some(name)) => homes.spelt.entry(name).or_default().push(repository),
                _ => homes.open.push(key),
            }
        }
        for repository in self.repositories() {
            homes.locked.entry(repository.rsplit('/').next().unwrap_or_default()).or_default().push(repository);
        }
        let mut tools = Vec::new();
        for tool in self.tools() {
            let found = if tool.is_certain() { Vec::new() } else { homes.of(tool) };
            tools.extend(found.is_empty().then(|| tool.clone()));
            tools.extend(found.into_iter().map(|it| KnownTool {
                repository: Some(it),
                is_inferred: true,
                ..tool.clone()
            }));
        }
        self.with_tools(tools)
    }
}

struct Homes<'a> {
    catalogue: &'a Catalogue,
    sides: &'a [&'a RuleSet],
    /// By a tool's name, the repositories that keys give for it.
    spelt: OrderedMap<&'a str, Vec<&'a str>>,
    /// The installed repositories, by their own names.
    locked: OrderedMap<&'a str, Vec<&'a str>>,
    /// Keys for many tools of one owner.
    open: Vec<&'a Key>,
}

impl Homes<'_> {
    /// The repositories that the tool may come from, by the best evidence there is.
    fn of(&self, tool: &KnownTool) -> Vec<Str> {
        let name = tool.name.as_str();
        let [spelt, locked] = [&self.spelt, &self.locked].map(|it| it.get(name).map_or(&[][..], Vec::as_slice));
        let certain: Vec<&KnownTool> = self.catalogue.named(name).iter().filter(|it| it.is_certain()).collect();
        let mut homes: Vec<Str> = if certain.is_empty() {
            // An owner who has a repository of the tool's own name has the tool there.
            let owner = |repository: &str| repository.rsplit_once('/').map(|(owner, _)| owner.to_owned());
            let is_refuted = |it: &str| {
                let is_rival = |other: &&str| {
                    !spelt.contains(other) && (owner(other) == owner(it) || !self.catalogue.has_repository(it))
                };
                !locked.contains(&it) && locked.iter().any(is_rival)
            };
            let sound: Vec<&str> = spelt.iter().copied().filter(|it| !is_refuted(it)).collect();
            if sound.is_empty() { locked } else { &sound }.iter().copied().map(Str::from).collect()
        } else {
            certain.iter().filter_map(|it| it.repository.clone()).collect()
        };
        if homes.is_empty() && certain.is_empty() && !self.is_named_as(name, name) {
            homes.extend(self.by_pattern(tool));
        }
        homes.sort();
        homes.dedup();
        homes
    }

    /// From a key such as `HOST/repos/OWNER/fold_.*`, `HOST/repos/OWNER/fold/.*` or `.*/fold/.*`.
    fn by_pattern(&self, tool: &KnownTool) -> Option<Str> {
        let name = tool.name.as_str();
        let from_key = |key: &&Key| {
            let (owner, stem) = key.repository().unwrap_or(&key.start).rsplit_once('/')?;
            let repository = key.repository().map_or_else(|| format!("{owner}/{name}"), String::from);
            let is_meant = owner.matches('/').count() == 2 && !stem.is_empty() && name.starts_with(stem);
            (is_meant
                && self
                    .meets(&format!("{repository}/{name}/{}", tool.version()), &|it| Key::read(it).start == key.start))
            .then_some(repository)
        };
        let anywhere = || {
            let repository = format!("{SOME_OWNER}/{name}");
            self.is_named_as(&format!("{repository}/{name}/{}", tool.version()), name).then_some(repository)
        };
        self.open.iter().find_map(from_key).or_else(anywhere).map(Str::from)
    }

    /// Whether an entry that has the name in its key applies to the id.
    fn is_named_as(&self, id: &str, name: &str) -> bool {
        self.meets(id, &|key| key.contains(name))
    }

    fn meets(&self, id: &str, is_wanted: &dyn Fn(&str) -> bool) -> bool {
        self.sides.iter().any(|rules| keys_matching(rules, id).iter().any(|key| is_wanted(key)))
    }
}

pub(crate) struct Toolbox {
    /// With whole ids.
    pub catalogue: Rc<Catalogue>,
    /// The newest version of each tool, and each older one that meets other entries; with the keys of those.
    pub members: Vec<(KnownTool, Vec<Str>)>,
    /// Positions in `members`, by the key of an entry.
    by_key: OrderedMap<Str, Vec<usize>>,
}

impl Toolbox {
    pub fn new(catalogue: Rc<Catalogue>, rules: &RuleSet) -> Self {
        let keys = keyed_entries(rules).map(|entry| Key::read(&entry.key));
        let versioned: Vec<Key> = keys.filter(|key| key.minds_version).collect();
        let mut members: Vec<(KnownTool, Vec<Str>)> = Vec::new();
        for versions in catalogue.tools().chunk_by(KnownTool::is_version_of) {
            let (first, home) = (members.len(), versions[0].repository.as_deref());
            let may_differ =
                |home: &str| versioned.iter().any(|key| home.starts_with(&key.start) || key.start.starts_with(home));
            for tool in versions.iter().rev().take(if home.is_some_and(may_differ) { usize::MAX } else { 1 }) {
                let keys = keys_matching(rules, &tool.id());
                if members[first..].iter().all(|(_, known)| *known != keys) {
                    members.push((tool.clone(), keys));
                }
            }
        }
        let mut by_key = OrderedMap::<Str, Vec<usize>>::default();
        for (index, (_, keys)) in members.iter().enumerate() {
            keys.iter().for_each(|key| by_key.entry(key.clone()).or_default().push(index));
        }
        Self { catalogue, members, by_key }
    }

    /// The members that the entry with this key applies to.
    pub fn of_entry(&self, key: &str) -> impl Iterator<Item = &KnownTool> {
        self.by_key.get(key).into_iter().flatten().map(|index| &self.members[*index].0)
    }

    pub fn is_met(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// Every known version of every tool that the entry with this key applies to.
    pub fn versions_of_entry(&self, rules: &RuleSet, key: &Str) -> Vec<&KnownTool> {
        let mut tools: Vec<&KnownTool> = self.of_entry(key).collect();
        tools.dedup_by(|one, other| one.is_version_of(other));
        let versions = tools.into_iter().flat_map(|it| self.catalogue.versions(it.repository.as_deref(), &it.name));
        let minds_version = Key::read(key).minds_version;
        versions.filter(|tool| !minds_version || keys_matching(rules, &tool.id()).contains(key)).collect()
    }
}

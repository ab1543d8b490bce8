//! The entries that are for no tool of the site, as far as its catalogue can tell.
//!
//! A catalogue may be partial. So a key counts as wrong only beside a tool that it was evidently meant for, and as
//! merely unused only if the catalogue has the tools of most other keys.

use allot_base::prelude::*;
use allot_base::source::{edit_distance, nearest};
use allot_engine::rules::{Entry, RuleSet};

use super::catalogue::KnownTool;
use super::key::Key;
use super::toolbox::{Toolbox, keyed_entries, keys_matching};

pub(crate) struct Absence<'a> {
    pub entry: &'a Entry,
    pub cause: Cause,
}

pub(crate) enum Cause {
    /// This key would match a tool that has no entry yet.
    Meant(String),
    /// The same, but the key may as well be right, for a tool that the lock files do not tell of.
    Perhaps(String),
    /// The tool is installed, but in these versions.
    OtherVersions(Vec<Str>),
    /// With the id that is most like the key, if any is.
    NotInstalled(Option<Str>),
}

struct Finder<'a> {
    toolbox: &'a Toolbox,
    rules: &'a RuleSet,
    /// The tools that no key names.
    orphans: Vec<&'a KnownTool>,
    /// The installed repositories that no key names, as owner and name.
    spare: Vec<(&'a str, &'a str)>,
    /// How many keys name each repository.
    spelt: &'a OrderedMap<&'a str, usize>,
}

pub(crate) fn absences<'a>(toolbox: &Toolbox, rules: &'a RuleSet) -> Vec<Absence<'a>> {
    let catalogue = &toolbox.catalogue;
    if catalogue.is_empty() {
        return Vec::new();
    }
    let keys: Vec<(&Entry, Key)> = keyed_entries(rules).map(|entry| (entry, Key::read(&entry.key))).collect();
    let mut spelt = OrderedMap::<&str, usize>::default();
    keys.iter().filter_map(|(_, key)| key.repository()).for_each(|it| *spelt.entry(it).or_default() += 1);
    let is_orphan = |(tool, keys): &&(KnownTool, Vec<Str>)| !keys.iter().any(|key| key.contains(tool.name.as_str()));
    let spare = catalogue.repositories().filter(|it| !spelt.contains_key(it)).filter_map(|it| it.rsplit_once('/'));
    let orphans = toolbox.members.iter().filter(is_orphan).map(|(tool, _)| tool).collect();
    let finder = Finder { toolbox, rules, orphans, spare: spare.collect(), spelt: &spelt };

    let is_listed = |entry: &Entry| toolbox.of_entry(&entry.key).any(KnownTool::is_certain);
    let has_most_tools = 2 * keys.iter().filter(|(entry, _)| is_listed(entry)).count() >= keys.len();
    let has_most_repositories = 2 * spelt.keys().filter(|it| catalogue.has_repository(it)).count() >= spelt.len();
    let absence = |(entry, key): &(&'a Entry, Key)| {
        let lacks_repository =
            has_most_repositories && key.repository().is_some_and(|it| !catalogue.has_repository(it));
        let is_unlisted = has_most_tools && !key.start.starts_with("user_defined");
        let versions = key.name().map_or(&[][..], |name| catalogue.versions(key.repository(), name));
        let cause = if !versions.is_empty() {
            let all = versions.iter().map(|tool| tool.version().into());
            versions.iter().any(|tool| tool.lists_versions).then(|| Cause::OtherVersions(all.collect()))
        } else if let Some(meant) = finder.meant(key) {
            Some(meant)
        } else {
            (lacks_repository || is_unlisted).then(|| Cause::NotInstalled(finder.most_alike(key)))
        };
        Some(Absence { entry, cause: cause? })
    };
    keys.iter().filter(|(entry, _)| !toolbox.is_met(&entry.key)).filter_map(absence).collect()
}

impl Finder<'_> {
    fn meant(&self, key: &Key) -> Option<Cause> {
        let key_for =
            |tool: &KnownTool| match tool.repository.as_deref().or(key.repository().filter(|_| !tool.is_listed)) {
                Some(repository) => format!("{}/{}/.*", with_repos(repository), tool.name),
                None => tool.name.to_string(),
            };
        let by_tool = key.name().and_then(|name| {
            // A Tool Shed may well have its own copy of a tool that a key names by its short id.
            let is_elsewhere = |tool: &&&KnownTool| {
                let is_malformed = key.repository().is_some_and(|it| !it.contains("/repos/"));
                tool.name == name
                    && (tool.is_listed || is_malformed || key.repository().and(tool.repository.as_ref()).is_some())
            };
            // A name that is its repository's, which other keys spell alike, is another tool and no slip.
            let is_attested = key.repository().is_some_and(|it| it.ends_with(name) && self.spelt.get(it) > Some(&1));
            let is_misspelt = |tool: &&&KnownTool| {
                let is_beside = tool.repository.as_deref() == key.repository() || !(tool.is_certain() || is_attested);
                (is_beside
                    || tool.repository.as_deref().zip(key.repository()).is_some_and(|(one, other)| is_slip(one, other)))
                    && is_slip(name, &tool.name)
            };
            self.orphans.iter().find(is_elsewhere).or_else(|| self.orphans.iter().find(is_misspelt))
        });
        let is_other = |meant: &String| meant.strip_suffix(".*") != Some(&key.start);
        by_tool.map(|tool| key_for(tool)).filter(is_other).map(Cause::Meant).or_else(|| self.by_repository(key))
    }

    /// Lock files know only repositories.
    fn by_repository(&self, key: &Key) -> Option<Cause> {
        let repository = key.repository()?;
        let (own_owner, own_name) = repository.rsplit_once('/')?;
        let is_installed = self.toolbox.catalogue.has_repository(repository);
        let is_meant = |(owner, name): &&(&str, &str)| match *owner == own_owner {
            true => key.name() == Some(name) || (!is_installed && is_slip(own_name, name)),
            false => !is_installed && own_name == *name,
        };
        let (owner, name) = self.spare.iter().find(is_meant)?;
        let tool = key.name().map(|tool| if tool == own_name { name } else { tool });
        let is_named = |tool: &str| {
            keys_matching(self.rules, &format!("{owner}/{name}/{tool}/1.0")).iter().any(|key| key.contains(tool))
        };
        let meant = match tool {
            Some(tool) => (!is_named(tool)).then(|| format!("{owner}/{name}/{tool}/.*"))?,
            None => format!("{owner}/{name}/.*"),
        };
        // Two owners may each have such a tool. The slip is to take one repository of a suite for all of it.
        let is_suite = name.starts_with(own_name) || self.spelt.get(repository) > Some(&1);
        let is_sure = *owner == own_owner && (!is_installed || is_suite);
        Some(if is_sure { Cause::Meant(meant) } else { Cause::Perhaps(meant) })
    }

    fn most_alike(&self, key: &Key) -> Option<Str> {
        let (name, catalogue) = (key.name()?, &self.toolbox.catalogue);
        let names = self.toolbox.members.iter().map(|(tool, _)| tool.name.as_str());
        catalogue.named(name).last().or_else(|| catalogue.named(nearest(name, names)?).last()).map(KnownTool::id)
    }
}

/// The second part of every Tool Shed id is `repos`, whatever a key has there.
fn with_repos(repository: &str) -> String {
    let parts = repository.split('/').enumerate().map(|(index, part)| if index == 1 { "repos" } else { part });
    Vec::from_iter(parts).join("/")
}

/// One letter wrong, left out, added or swapped, or another letter case. Another number makes another tool.
fn is_slip(written: &str, real: &str) -> bool {
    const LONGEST: usize = 300;
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    // One slip leaves one of the ends as it was.
    let [one, other] = [written, real].map(str::as_bytes);
    let is_alike =
        |one: Option<&u8>, other: Option<&u8>| one.map(u8::to_ascii_lowercase) == other.map(u8::to_ascii_lowercase);
    (4..LONGEST).contains(&real.len())
        && written.len().abs_diff(real.len()) <= 1
        && (is_alike(one.first(), other.first()) || is_alike(one.last(), other.last()))
        && digits(written) == digits(real)
        && edit_distance(written, real) <= 1
}

//! The files of variables that Ansible would read for the play which deploys a job configuration.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::parse_as_ansible;
use allot_base::source::{SourceFile, read_variables};
use allot_lang::template::prepare;

use super::folder::{Folder, file_name, has_top_key, is_aside, is_yaml, join, mentions, parent};
use super::write::quoted;

const GALAXY_ROLE: &str = "galaxyproject.galaxy";
const USUAL_INVENTORIES: [&str; 6] =
    ["hosts", "inventory", "hosts.ini", "inventory.ini", "inventory/hosts", "inventory/hosts.ini"];

#[derive(Clone, Default)]
pub(super) struct Variables {
    /// Those that can be read, weakest first.
    pub files: Vec<String>,
    /// A mapping of all that they give.
    pub values: Data,
    /// The playbook, and its play.
    pub play: Option<(String, Data)>,
    /// Files that the play reads, but that are encrypted, absent or faulty.
    encrypted: Vec<String>,
    absent: Vec<String>,
    faulty: Vec<String>,
}

/// One play of a playbook, with the files of variables that it reads, weakest first.
pub(super) struct Play {
    playbook: String,
    play: Data,
    files: Vec<String>,
}

pub(super) fn plays(folder: &Folder) -> Vec<Play> {
    let has_play = |text: &str| text.lines().any(|line| line.starts_with("- hosts:") || line.starts_with("  hosts:"));
    let mut plays = Vec::new();
    for playbook in folder.yaml_where(has_play) {
        let file = SourceFile::new(&playbook, &folder.text(&playbook).unwrap_or_default());
        let Ok((Some(document), _)) = parse_as_ansible(&file) else { continue };
        for play in document.to_data().as_list().unwrap_or_default().iter().filter(|play| play.get("hosts").is_some()) {
            let files = files_of(folder, parent(&playbook), play);
            plays.push(Play { playbook: playbook.clone(), play: play.clone(), files });
        }
    }
    plays
}

fn texts(value: Option<&Data>) -> impl Iterator<Item = &str> {
    value
        .map_or(&[][..], |value| value.as_list().unwrap_or(core::slice::from_ref(value)))
        .iter()
        .filter_map(Data::as_str)
}

/// In Ansible's order of precedence: `all`, groups from the widest, hosts, and then `vars_files`.
fn files_of(folder: &Folder, home: &str, play: &Data) -> Vec<String> {
    let inventory = inventory_path(folder, home);
    let members = memberships(&inventory.as_deref().and_then(|path| folder.text(path)).unwrap_or_default());
    let patterns = texts(play.get("hosts")).flat_map(|hosts| hosts.split([',', ':'])).map(str::trim);
    let named: Vec<String> = patterns.map(String::from).collect();
    let below = reach(&named, members.iter().map(|(group, member)| (group, member)));
    // One host stands for all of the play's, since each has variables of its own.
    let host = below.iter().find(|name| members.iter().all(|(group, _)| group != *name));
    let start: Vec<String> = named.iter().take(1).chain(host).cloned().collect();
    let upwards = || members.iter().map(|(group, member)| (member, group));
    let mut groups = reach(&start, upwards());
    groups.sort_by_cached_key(|group| (reach(core::slice::from_ref(group), upwards()).len(), group.clone()));

    let homes = [inventory.as_deref().map_or(home, parent), home];
    let mut files = Vec::new();
    let groups = ["all"].into_iter().chain(groups.iter().map(String::as_str)).map(|group| ("group_vars", group));
    for (kind, name) in groups.chain(host.map(|host| ("host_vars", host.as_str()))) {
        for stem in homes.map(|home| join(home, &format!("{kind}/{name}"))) {
            files.extend(files_at(folder, &stem).map(String::from));
        }
    }
    files.extend(texts(play.get("vars_files")).map(|path| join(home, &path.replace("{{ playbook_dir }}", "."))));
    files
}

/// The variables of a group or host: one file, or a folder of them.
fn files_at<'a>(folder: &'a Folder, stem: &'a str) -> impl Iterator<Item = &'a str> {
    folder.paths().filter(move |path| match path.strip_prefix(stem) {
        Some("" | ".yml" | ".yaml" | ".json") => true,
        Some(rest) => rest.starts_with('/') && (is_yaml(rest) || rest.ends_with(".json") || !rest.contains('.')),
        None => false,
    })
}

fn inventory_path(folder: &Folder, home: &str) -> Option<String> {
    let configured = [home, ""].into_iter().find_map(|home| {
        let settings = folder.text(&join(home, "ansible.cfg"))?;
        let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
        pairs.find(|(key, _)| key.trim() == "inventory").map(|(_, path)| join(home, path.trim()))
    });
    let inside = configured.as_ref().map(|path| join(path, "hosts"));
    configured.into_iter().chain(inside).chain(USUAL_INVENTORIES.map(|name| join(home, name))).find(|it| folder.has(it))
}

/// Each group of an INI inventory with each of its hosts and children.
fn memberships(inventory: &str) -> Vec<(String, String)> {
    let (mut section, mut pairs) = ("all", Vec::new());
    for word in inventory.lines().filter_map(|line| line.split_whitespace().next()) {
        match word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(name) => section = name.trim_end_matches(":children"),
            None if word.starts_with(['#', ';']) || section.ends_with(":vars") => {}
            None => pairs.push((section.into(), word.into())),
        }
    }
    pairs
}

/// These names, and all to which steps lead from them.
fn reach<'a>(start: &[String], steps: impl Iterator<Item = (&'a String, &'a String)> + Clone) -> Vec<String> {
    let (mut reached, mut next): (OrderedMap<String, ()>, _) = (start.iter().map(|it| (it.clone(), ())).collect(), 0);
    while let Some(name) = reached.get_index(next).map(|(name, _)| name.clone()) {
        reached.extend(steps.clone().filter(|(from, _)| **from == name).map(|(_, to)| (to.clone(), ())));
        next += 1;
    }
    reached.into_keys().collect()
}

impl Variables {
    /// Those of the play that deploys `job_conf`, with the user's own files on top.
    pub fn for_job_conf(folder: &Folder, plays: &[Play], job_conf: &str, own: &[String]) -> Self {
        let names_it = |path: &String| folder.text(path).is_some_and(|text| mentions(&text, file_name(job_conf)));
        let deploying = plays.iter().filter(|play| {
            play.files.iter().any(|path| path == job_conf || names_it(path)) || names_it(&play.playbook)
        });
        let best = deploying.min_by_key(|it| {
            let installs_galaxy = mentions(&it.play.to_string(), GALAXY_ROLE);
            (!it.files.iter().any(|path| path == job_conf), !installs_galaxy, is_aside(&it.playbook), it.playbook.len())
        });
        let files = match best {
            Some(play) => play.files.clone(),
            None => {
                let is_variables = job_conf.contains("group_vars/") || job_conf.contains("host_vars/");
                files_at(folder, "group_vars/all").chain(is_variables.then_some(job_conf)).map(String::from).collect()
            }
        };
        let play = best.map(|best| (best.playbook.clone(), best.play.clone()));
        Self { play, ..Self::read(folder, files.iter().chain(own)) }
    }

    fn read<'a>(folder: &Folder, paths: impl DoubleEndedIterator<Item = &'a String>) -> Self {
        let (mut variables, mut values) = (Self::default(), OrderedMap::default());
        // A file that is read twice counts where it is read last.
        let once: OrderedMap<&String, ()> = paths.rev().map(|path| (path, ())).collect();
        for path in once.into_keys().rev() {
            let Some(text) = folder.text(path) else {
                variables.absent.push(path.clone());
                continue;
            };
            match read_variables(&[SourceFile::new(path, &text)]) {
                Ok((own, _)) => {
                    values.extend(own.as_map().unwrap_or_default().iter().cloned());
                    variables.files.push(path.clone());
                }
                Err(_) if text.starts_with("$ANSIBLE_VAULT") => variables.encrypted.push(path.clone()),
                Err(_) => variables.faulty.push(path.clone()),
            }
        }
        Self { values: Data::map(values), ..variables }
    }

    /// Adds the files that alone give a variable which is `missing`: a role's defaults, or any if no play is known.
    pub fn complete(&mut self, folder: &Folder, missing: impl Fn(&Self) -> Vec<String>, notes: &mut Vec<String>) {
        let may_apply = |path: &&str| {
            let is_under = |name| path.split('/').any(|part| part == name);
            is_yaml(path)
                && ((is_under("roles") && is_under("defaults"))
                    || (self.play.is_none() && ["group_vars", "host_vars", "vars"].into_iter().any(is_under)))
        };
        let (candidates, mut added): (Vec<&str>, Vec<String>) =
            (folder.paths().filter(may_apply).collect(), Vec::new());
        for name in missing(self) {
            let gives_it = |path: &&str| folder.text(path).is_some_and(|text| has_top_key(&text, &[&name]));
            let in_play =
                self.play.as_ref().filter(|(_, play)| play.get("vars").is_some_and(|it| it.get(&name).is_some()));
            if let Some((playbook, _)) = in_play {
                notes.push(format!("`{name}` is set in the play of `{playbook}`; move it to a file of variables"));
                continue;
            }
            let is_used = |path: &&str| {
                let role = path.split('/').skip_while(|part| *part != "roles").nth(1).unwrap_or_default();
                self.play.as_ref().is_none_or(|(_, play)| mentions(&play.to_string(), role))
            };
            match candidates.iter().copied().filter(gives_it).filter(is_used).collect::<Vec<_>>()[..] {
                [] => {}
                [only] => added.push(only.into()),
                ref several => notes.push(format!("`{name}` is given by {}; add one to `vars`", quoted(several))),
            }
        }
        if !added.is_empty() {
            let Self { files, values, .. } = Self::read(folder, added.iter().chain(&self.files));
            (self.files, self.values) = (files, values);
        }
    }

    /// `value` with the templates in it rendered, or as it is if they cannot be.
    pub fn resolve(&self, value: &Data) -> Data {
        if !value.to_string().contains("{{") {
            return value.clone();
        }
        let of_play = self.play.as_ref().and_then(|(_, play)| play.get("vars"));
        let known = of_play.into_iter().chain([&self.values]).flat_map(|values| values.as_map().unwrap_or_default());
        let variables = Data::map(known.cloned().chain([("wanted_value".into(), value.clone())]));
        let (rendered, _) = prepare("value.j2", "[{{ wanted_value | to_json }}]", &variables);
        let list = Data::from_json(rendered.text()).ok();
        list.and_then(|list| list.as_list()?.first().cloned()).unwrap_or_else(|| value.clone())
    }

    /// Where missing variables may be, as the end of a sentence.
    pub fn unread_in_words(&self) -> String {
        let kinds = [(&self.absent, "not here"), (&self.faulty, "not valid"), (&self.encrypted, "encrypted")];
        let kinds = kinds.iter().filter(|(files, _)| !files.is_empty());
        let kinds: Vec<String> = kinds.map(|(files, why)| format!("{why}: {}", quoted(files))).collect();
        if kinds.is_empty() {
            String::new()
        } else {
            format!(" (the play also reads files that are {})", kinds.join("; "))
        }
    }
}

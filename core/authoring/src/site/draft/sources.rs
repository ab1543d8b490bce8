//! Maps the path that a rule file has on the server back to the file that it comes from.

use core::cmp::Reverse;

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::SourceFile;
use allot_base::source::yaml::Node;

use super::ansible::Variables;
use super::folder::{Folder, file_name, is_aside, is_rule_file, is_yaml, join, parent, untemplated};
use super::write::{Source, quoted};
use crate::site::file::is_url;
use crate::site::part::document;

pub(super) struct Locator<'a> {
    folder: &'a Folder<'a>,
    job_conf: &'a str,
    variables: &'a Variables,
    /// Each `src` and `dest` in the variables and the play, as written.
    copies: Vec<(Data, Data)>,
    /// The keys that lead to each file of rules inside the job configuration's own file.
    parts: Vec<Vec<Str>>,
}

impl<'a> Locator<'a> {
    pub fn new(folder: &'a Folder<'a>, job_conf: &'a str, variables: &'a Variables) -> Self {
        let mut copies = Vec::new();
        gather_copies(&variables.values, &mut copies);
        variables.play.iter().for_each(|(_, play)| gather_copies(play, &mut copies));
        let parts = helm_rules(&SourceFile::new(job_conf, &folder.text(job_conf).unwrap_or_default()));
        Self { folder, job_conf, variables, copies, parts }
    }

    pub fn locate(&self, deployed: &str, notes: &mut Vec<String>) -> Source {
        if is_url(deployed) {
            return Source::Url { url: deployed.into(), copy: None };
        }
        if let Some(at) = self.parts.iter().find(|at| at.last().is_some_and(|name| name == file_name(deployed))) {
            return Source::Part { file: self.job_conf.into(), at: at.clone() };
        }
        let found = self.by_copy(deployed).or_else(|| self.beside(deployed)).or_else(|| self.by_name(deployed, notes));
        found.or_else(|| self.folder.text(deployed).map(|_| deployed.into())).map(Source::File).unwrap_or_else(|| {
            notes.push(format!("the source of `{deployed}` was not found; write its path in `rules`"));
            Source::Lost(deployed.into())
        })
    }

    /// TPV's commands take a relative path from the job configuration's folder, and Galaxy from the one above.
    fn beside(&self, deployed: &str) -> Option<String> {
        let home = parent(self.job_conf);
        [home, parent(home), ""].map(|home| join(home, deployed)).into_iter().find(|path| self.folder.has(path))
    }

    /// Ansible copies it to that path, or else it copies just one file to any of that name.
    fn by_copy(&self, deployed: &str) -> Option<String> {
        let text = |value: &Data| self.variables.resolve(value).as_str().map(|path| join("", path));
        let is_named_so =
            |(_, dest): &&(Data, Data)| file_name(dest.as_str().unwrap_or_default()) == file_name(deployed);
        let named: Vec<_> = self.copies.iter().filter(is_named_so).collect();
        let exact = named.iter().find(|(_, dest)| text(dest) == Some(join("", deployed)));
        let src = text(&exact.or(named.first().filter(|_| named.iter().all(|it| it.0 == named[0].0)))?.0)?;
        let home = self.variables.play.as_ref().map_or("", |(playbook, _)| parent(playbook));
        let homes = [home.into(), join(home, "files"), join(home, "templates")];
        let direct = homes.iter().map(|home| join(home, &src)).find(|path| self.folder.has(path));
        // Its folder may be a variable that only a role defines.
        direct.or_else(|| self.likeliest(&src, |path| file_name(path) == file_name(&src)).into_iter().next())
    }

    fn by_name(&self, deployed: &str, notes: &mut Vec<String>) -> Option<String> {
        let best = self.likeliest(deployed, |path| untemplated(file_name(path)) == file_name(deployed));
        if let [taken, others @ ..] = &best[..]
            && !others.is_empty()
        {
            notes.push(format!("`{taken}` was taken for `{deployed}`, but so could {}; check `rules`", quoted(others)));
        }
        best.into_iter().next()
    }

    /// The rule files of a name that are equally likely to be meant: by how much of the path's end they share, then by
    /// whether a variable names their folder, and then by whether they are for production.
    fn likeliest(&self, wanted: &str, is_named_so: impl Fn(&str) -> bool) -> Vec<String> {
        let rank = |path: &str| {
            let shared = untemplated(path).rsplit('/').zip(untemplated(wanted).rsplit('/')).take_while(|(a, b)| a == b);
            let folders = self.variables.values.as_map().unwrap_or_default().iter().filter_map(|(_, it)| it.as_str());
            let above = folders.filter(|it| it.contains('/') && path.starts_with(&format!("{}/", join("", it))));
            (Reverse(shared.count()), Reverse(above.map(str::len).max()), is_aside(path) != is_aside(self.job_conf))
        };
        let is_rules = |path: &&str| is_yaml(path) && self.folder.text(path).is_some_and(|text| is_rule_file(&text));
        let named: Vec<&str> = self.folder.paths().filter(|path| is_named_so(path)).filter(is_rules).collect();
        let best = named.iter().map(|path| rank(path)).min();
        named.into_iter().filter(|path| Some(rank(path)) == best).map(String::from).collect()
    }
}

fn gather_copies(data: &Data, copies: &mut Vec<(Data, Data)>) {
    copies.extend(data.get("src").cloned().zip(data.get("dest").cloned()));
    let values = data.as_map().unwrap_or_default().iter().map(|(_, value)| value);
    values.chain(data.as_list().unwrap_or_default()).for_each(|inner| gather_copies(inner, copies));
}

/// The keys that lead to each rule file under `jobs.rules`, in the values of Galaxy's chart or of one that wraps it.
pub(super) fn helm_rules(file: &SourceFile) -> Vec<Vec<Str>> {
    let Ok(Some(document)) = document(file) else { return Vec::new() };
    let homes = [&["jobs", "rules"][..], &["galaxy", "jobs", "rules"], &["spec", "values", "jobs", "rules"]];
    let mut found = Vec::new();
    for home in homes {
        let files = home.iter().try_fold(&document, |node, key| node.get(key)).and_then(Node::as_map);
        for (name, rules) in files.unwrap_or_default() {
            if is_yaml(&name.key_text()) && (rules.as_map().is_some() || rules.as_str().is_some()) {
                found.push(home.iter().map(|key| Str::from(*key)).chain([name.key_text()]).collect());
            }
        }
    }
    found
}

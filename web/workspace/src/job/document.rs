//! The job as the form sees it: its text, read by the engine's own reader. Each edit changes only its own field.

use allot_core::data::Data;
use allot_core::source::yaml::{self, Content, Node, Style};

use super::text::Document;
use super::value::{read_names, show_names, show_value, spell_text, spell_value};

/// An edit that cannot be made gives the reason, as one of the engine's sentences.
pub type Outcome = Result<(), String>;

#[derive(Clone, Debug, Default)]
pub struct JobDocument(pub(super) Document);

impl PartialEq for JobDocument {
    fn eq(&self, other: &Self) -> bool {
        self.to_yaml() == other.to_yaml()
    }
}

/// Keys that may be written short, as in `tool: bwa`, and the key that the short form stands for.
const SHORT_FORMS: [[&str; 2]; 2] = [["tool", "id"], ["user", "email"]];
/// The keys of `request` that are products of two others.
const TOTALS: [(&str, [&str; 2]); 3] =
    [("total_cores", ["cores", "tasks"]), ("total_mem", ["mem", "nodes"]), ("total_gpus", ["gpus", "nodes"])];
const EMAIL: &[&str] = &["user", "email"];
const ROLES: &[&str] = &["user", "roles"];

/// The text of a job that the engine made.
pub fn job_text(job: &Data) -> String {
    format!("{}\n", yaml::block(job, 0).trim_start())
}

impl JobDocument {
    pub fn parse(yaml: &str) -> Result<Self, String> {
        let document = Document::parse(yaml)?;
        if document.get(&[]).is_some_and(|root| root.as_map().is_none()) {
            return Err("a job is a mapping, such as `tool: bwa`".into());
        }
        Ok(Self(document))
    }

    pub fn to_yaml(&self) -> String {
        self.0.whole_text()
    }

    /// The value at a path of keys, unless it is null; a number picks an item of a list.
    pub fn get(&self, path: &[&str]) -> Option<&Node> {
        self.0.get(self.as_written(path)).filter(|node| !node.is_null())
    }

    /// What the engine takes for the text at a path.
    pub fn text(&self, path: &[&str]) -> String {
        self.get(path).map(|node| self.text_of(node)).unwrap_or_default()
    }

    /// Sets text, or removes it if it is empty.
    pub fn set_text(&mut self, path: &[&str], typed: &str) -> Outcome {
        match typed.trim() {
            "" => self.remove(path),
            text if text == self.text(path) => Ok(()),
            text => self.set(path, &spell_text(text)),
        }
    }

    /// Sets a key of `request`, or removes it if it is empty. A total that was worked out from it goes, since the engine
    /// would take that in its place; and the role that stands for the account follows the account.
    pub fn set_request(&mut self, key: &str, typed: &str) -> Outcome {
        let (path, typed) = (["request", key], typed.trim());
        let old = self.text(&path);
        if typed == old {
            return Ok(());
        }
        if typed.is_empty() || matches!(key, "account" | "partition") {
            self.set_text(&path, typed)?;
        } else {
            self.set_value(&path, typed)?;
        }
        if let Some(index) = self.list(ROLES).iter().position(|role| key == "account" && *role == old) {
            self.set_text(&["user", "roles", &index.to_string()], typed)?;
        }
        let mut stale = TOTALS.iter().filter(|(_, parts)| parts.contains(&key));
        stale.try_for_each(|(total, _)| self.remove(&["request", total]))
    }

    /// Sets a value of any kind: see [`JobDocument::leaves`].
    pub fn set_value(&mut self, path: &[&str], typed: &str) -> Outcome {
        self.set(path, &spell_value(typed)?)
    }

    /// Sets a parameter as a tool's form does. Those beside it that are `closed` by that go.
    pub fn choose(&mut self, path: &[&str], value: &Data, closed: &[String]) -> Outcome {
        self.set(path, &value.as_str().map_or_else(|| yaml::flow(value), spell_text))?;
        let above = path.split_last().map_or(path, |(_, above)| above);
        closed.iter().try_for_each(|name| self.remove(&[above, &[name.as_str()]].concat()))
    }

    /// Adds a value, but never in place of another.
    pub fn add_value(&mut self, path: &[&str], typed: &str) -> Outcome {
        let name = path.get(1..).unwrap_or_default().join(".");
        match self.0.get(path) {
            _ if path.contains(&"") => Err(format!("`{name}` is not a name such as `mode.kind`")),
            Some(node) if node.scalar().is_none() => Err(format!("`{name}` holds other values; remove those first")),
            Some(_) => Err(format!("`{name}` is there already; change its value above")),
            None => self.set_value(path, typed),
        }
    }

    /// Removes a value, and whatever that leaves empty.
    pub fn remove(&mut self, path: &[&str]) -> Outcome {
        self.0.remove(self.as_written(path))
    }

    pub fn set_tool(&mut self, id: &str) -> Outcome {
        if id.trim().is_empty() { Err("a job needs a tool".into()) } else { self.set_text(&["tool", "id"], id) }
    }

    /// Changes the email, or signs the user out if it is empty. Galaxy gives each user a private role that is named
    /// after their email, so a new user gets one, and one that is there follows the email.
    pub fn set_user(&mut self, email: &str) -> Outcome {
        let (old, email) = (self.text(EMAIL), email.trim());
        if email.is_empty() {
            return self.remove(&["user"]);
        }
        let is_new = self.get(&["user"]).is_none();
        let private = self.list(ROLES).iter().position(|role| *role == old).or(is_new.then_some(0));
        self.set_text(EMAIL, email)?;
        private.map_or(Ok(()), |index| self.set_text(&["user", "roles", &index.to_string()], email))
    }

    /// The list at a path, with commas between its items.
    pub fn names(&self, path: &[&str]) -> String {
        show_names(&self.list(path))
    }

    /// Changes only the items that differ, so that the others keep their spelling and comments.
    pub fn set_names(&mut self, path: &[&str], typed: &str) -> Outcome {
        let (mut old, new) = (self.list(path), read_names(typed)?);
        for index in (0..old.len()).rev() {
            if old.len() > new.len() && (index >= new.len() && old[..new.len()] == new || !new.contains(&old[index])) {
                old.remove(index);
                self.remove(&[path, &[&index.to_string()]].concat())?;
            }
        }
        for (index, name) in new.iter().enumerate().filter(|(index, name)| old.get(*index) != Some(name)) {
            self.set(&[path, &[&index.to_string()]].concat(), &spell_text(name))?;
        }
        (new.len()..old.len()).rev().try_for_each(|index| self.remove(&[path, &[&index.to_string()]].concat()))
    }

    /// The values under a top-level key, each with its whole path, opened `depth` levels deep. A value is shown as text,
    /// unless it is a number, `true`, `false`, `null`, or in quotes or brackets.
    pub fn leaves(&self, key: &str, depth: usize) -> Vec<(Vec<String>, String)> {
        let mut found = Vec::new();
        for (name, value) in self.get(&[key]).and_then(Node::as_map).unwrap_or_default() {
            self.collect_leaves(value, vec![key.to_owned(), name.key_text().to_string()], depth - 1, &mut found);
        }
        found
    }

    /// Adds what stands in for the live host.
    pub fn set_answers(&mut self, answers: &Data) -> Outcome {
        let mut answers = answers.as_map().unwrap_or_default().iter();
        answers.try_for_each(|(name, value)| self.set(&["answers", name], &yaml::flow(value)))
    }

    fn collect_leaves(&self, node: &Node, path: Vec<String>, depth: usize, found: &mut Vec<(Vec<String>, String)>) {
        let inner = parts(node);
        if inner.is_empty() || depth == 0 {
            let is_bare = node.style == Style::Plain && !node.is_null() && node.as_str().is_none();
            return found.push((path, if is_bare { self.0.written(node).into() } else { show_value(&node.to_data()) }));
        }
        for (name, value) in inner {
            self.collect_leaves(value, [path.as_slice(), &[name]].concat(), depth - 1, found);
        }
    }

    fn list(&self, path: &[&str]) -> Vec<String> {
        self.get(path).and_then(Node::as_list).unwrap_or_default().iter().map(|item| self.text_of(item)).collect()
    }

    /// A decimal keeps its spelling, as the version `1.10` does in the engine.
    fn text_of(&self, node: &Node) -> String {
        match node.to_data() {
            Data::Str(text) => text.to_string(),
            Data::Float(_) => self.0.written(node).to_owned(),
            other => yaml::flow(&other),
        }
    }

    fn is_short(&self, key: &str) -> bool {
        self.0.get(&[key]).is_some_and(|node| node.scalar().is_some() && !node.is_null())
    }

    /// The path to where a value stands, which for a short form is its first key alone.
    fn as_written<'p>(&self, path: &'p [&'p str]) -> &'p [&'p str] {
        if SHORT_FORMS.iter().any(|long| long == path) && self.is_short(path[0]) { &path[..1] } else { path }
    }

    fn set(&mut self, path: &[&str], yaml: &str) -> Outcome {
        let path = self.as_written(path);
        let short = SHORT_FORMS.iter().find(|[key, _]| path.len() > 1 && path[0] == *key && self.is_short(key));
        if let Some([key, inner]) = short {
            self.0.set(&[key], &format!("{{{inner}: {}}}", spell_text(&self.text(&[key]))))?;
        }
        self.0.set(path, yaml)
    }
}

/// What the form lists one by one. `{$input: NAME}`, `{$set: [...]}` and a list of such or of scalars are single values.
fn parts(node: &Node) -> Vec<(String, &Node)> {
    match &node.content {
        Content::Map(entries) if entries.iter().all(|(key, _)| !key.key_text().starts_with('$')) => {
            entries.iter().map(|(key, value)| (key.key_text().to_string(), value)).collect()
        }
        Content::List(items) if items.iter().any(|item| !parts(item).is_empty()) => {
            items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect()
        }
        _ => Vec::new(),
    }
}

//! Tells what a file holds, by its content first and its name second.

use allot_core::source::yaml::{self, Node};
use allot_core::source::{SourceFile, edit_distance, is_template};

use crate::document::Kind;
use crate::names::own_name;

const SECTIONS: [&str; 6] = ["global", "tools", "roles", "users", "destinations", "pools"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    File(Kind),
    Job,
}

/// What a file with nothing in it is for.
pub fn kind_by_name(name: &str) -> Kind {
    let name = own_name(name).to_ascii_lowercase();
    let has_word = |words: &[&str]| name.split(|c: char| !c.is_ascii_alphabetic()).any(|word| words.contains(&word));
    match () {
        () if is_template(&name) => Kind::Rules,
        () if has_word(&["vars", "variables"]) => Kind::Variables,
        () if has_word(&["tests"]) => Kind::Tests,
        () => Kind::Rules,
    }
}

/// Pasted text may have no `name`.
pub fn recognise(name: &str, text: &str) -> Content {
    if is_template(name) {
        return Content::File(Kind::Rules);
    }
    let name = own_name(name).to_ascii_lowercase();
    let is_named_for_variables = kind_by_name(&name) == Kind::Variables;
    let is_yaml = name.ends_with(".yml") || name.ends_with(".yaml");
    let (document, _) = yaml::parse_leniently(&SourceFile::new("", text), 0);
    let Some((document, entries)) = document.as_ref().and_then(|it| Some((it, it.as_map()?))) else {
        let is_blank = text.lines().all(|line| line.trim().is_empty() || line.starts_with('#'));
        let opens_section = |line: &str| line.split_once(':').is_some_and(|(key, _)| SECTIONS.contains(&key));
        return Content::File(match () {
            () if text.lines().any(opens_section) => Kind::Rules,
            () if text.starts_with("$ANSIBLE_VAULT") => Kind::Variables,
            () if !is_blank && (!is_yaml || is_listing_text(text)) => Kind::Listing,
            () if text.lines().any(|line| line.starts_with("tests:")) => Kind::Tests,
            // Ansible's files have tags, such as `!vault`, that no rule file may have.
            () if text.contains(": !") => Kind::Variables,
            () => kind_by_name(&name),
        });
    };
    let has = |key: &str| document.get(key).is_some();
    let tests = document.get("tests");
    let sections = entries.iter().filter(|(key, value)| is_section(key, value)).count();
    let others = entries.iter().filter(|(key, value)| !is_section(key, value) && !value.anchored).count();
    Content::File(match () {
        () if document.get("tool").is_some_and(is_tool_of_job) && sections == 0 && !is_named_for_variables => {
            return Content::Job;
        }
        () if sections > 0 && (others == 0 || (sections >= others && !is_named_for_variables)) => Kind::Rules,
        () if tests.is_some() && (has("version") || has("rules")) => Kind::Tests,
        () if tests.and_then(Node::as_list).is_some_and(|all| all.iter().any(|it| it.get("job").is_some())) => {
            Kind::Tests
        }
        () if is_named_for_variables => Kind::Variables,
        () if is_listing_text(text) || is_listing_json(document) => Kind::Listing,
        // A section that holds entries outweighs any number of stray keys, which lint then points out.
        () if ["tools", "destinations"].iter().any(|key| document.get(key).is_some_and(holds_entries)) => Kind::Rules,
        () if entries.is_empty() => Kind::Rules,
        () if is_yaml || name.ends_with(".json") || !name.contains('.') => Kind::Variables,
        () => Kind::Listing,
    })
}

/// A misspelt section counts, since lint can only point it out in a rule file.
fn is_section(key: &Node, value: &Node) -> bool {
    let key = key.key_text().to_ascii_lowercase();
    let is_near = |section: &&str| edit_distance(&key, section) <= 1;
    if SECTIONS.contains(&&*key) {
        value.is_null() || value.as_map().is_some()
    } else {
        SECTIONS.iter().any(is_near) && holds_entries(value)
    }
}

fn holds_entries(section: &Node) -> bool {
    section.as_map().is_some_and(|entries| entries.iter().all(|(_, entry)| entry.as_map().is_some()))
}

fn is_tool_of_job(tool: &Node) -> bool {
    tool.get("id").unwrap_or(tool).as_str().is_some()
}

fn is_listing_text(text: &str) -> bool {
    let is_header = |line: &str| ["NODELIST", "HOSTNAMES", "memory.total"].iter().any(|column| line.contains(column));
    text.lines().take(10).any(|line| line.starts_with("NodeName=") || (is_header(line) && !line.contains(": ")))
}

/// Kubernetes' nodes, or Slurm's.
fn is_listing_json(document: &Node) -> bool {
    let has = |key: &str| document.get(key).is_some();
    (has("apiVersion") && (has("items") || has("kind"))) || has("sinfo") || (has("nodes") && has("meta"))
}

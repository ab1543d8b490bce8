//! Every key of a rule file and every name that rule code can use, each with its description.

use allot_base::prelude::*;
use allot_engine::galaxy::{self, helpers};
use allot_engine::objects::attributes_of;
use allot_engine::render::{Settings, Submission};
use allot_engine::rules::{Field, GLOBAL_KEYS, Kind, TagType};
use allot_model::gpu::{Accelerator, Catalogue, Node};
use serde::Serialize;

/// Lines of `[group]`, then `name | takes | description`.
const DESCRIPTIONS: &str = include_str!("descriptions.txt");

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Reference {
    /// The mappings of a rule file. The first, `file`, is its top level.
    pub keys: Vec<Group>,
    /// The names of rule code. The first, `variables`, has the free ones; the others are what follows a dot.
    pub names: Vec<Group>,
    /// The same for Rhai: in its own terms, and with the functions that only it has.
    pub rhai_names: Vec<Group>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "TermGroup"))]
pub struct Group {
    pub name: &'static str,
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Term {
    pub name: &'static str,
    /// For a key, the kinds of value that it takes, parted by ` or `. For a name, its type or its parameters.
    pub takes: String,
    /// Plain text, with code in backticks.
    pub description: &'static str,
    /// The group that describes what is inside it.
    pub group: Option<&'static str>,
    /// Its value is a mapping or list of any number of `group`, as `tools` and `rules` are.
    pub holds_many: bool,
}

pub fn reference() -> Reference {
    let sections = ["global"].into_iter().chain(Kind::SECTIONS.map(Kind::section));
    let oversize = Field::ALL.iter().filter(|field| field.is_oversize_key()).map(|field| field.key());
    let mut keys = vec![group("file", "file", sections.collect()), group("global", "global", GLOBAL_KEYS.to_vec())];
    keys.extend(
        Kind::SECTIONS.into_iter().chain([Kind::Rule]).map(|kind| group(kind.noun(), "entry", kind.keys().collect())),
    );
    let inner = [
        ("scheduling", TagType::ALL.map(TagType::key).to_vec()),
        ("oversize", oversize.collect()),
        ("accelerator", Accelerator::KEYS.to_vec()),
        ("gpu_model", Catalogue::KEYS.to_vec()),
        ("node", Node::KEYS.to_vec()),
        ("render", Settings::KEYS.to_vec()),
    ];
    keys.extend(inner.map(|(name, terms)| group(name, name, terms)));
    Reference { keys, names: names(), rhai_names: in_rhai(names()) }
}

fn names() -> Vec<Group> {
    use galaxy::Kind::{History, Job, Request, Tool, User};
    let mut names = vec![
        group("variables", "variables", lines("variables").map(|[name, ..]| name).collect()),
        group("helpers", "helpers", helpers::SIGNATURES.iter().map(|helper| helper.name).collect()),
    ];
    for (term, helper) in names[1].terms.iter_mut().zip(helpers::SIGNATURES) {
        let optional = helper.optional.iter().map(|name| format!("{name}=..."));
        term.takes = format!(
            "({})",
            helper.required.iter().map(ToString::to_string).chain(optional).collect::<Vec<_>>().join(", ")
        );
    }
    let objects = [Tool, User, Job, Request, History];
    names.extend(objects.map(|kind| group(kind.label(), kind.label(), [kind.attributes(), kind.methods()].concat())));
    names.push(group("render", "render variable", Submission::FRAGMENTS.to_vec()));
    let attributes =
        attributes_of(Kind::Tool).iter().map(|name| term(if *name == "tpv_tags" { "entity" } else { "entry" }, name));
    let terms = attributes.map(|term| Term { group: None, holds_many: false, takes: String::new(), ..term });
    names.push(Group { name: "entity", terms: terms.collect() });
    names
}

fn in_rhai(mut names: Vec<Group>) -> Vec<Group> {
    const TYPES: [(&str, &str); 4] = [("None", "()"), ("dict", "map"), ("list", "array"), ("str", "string")];
    for Group { name: group, terms } in &mut names {
        for term in terms {
            let own = lines("in rhai").find(|[name, ..]| name.split_once(' ') == Some((group, term.name)));
            term.description = own.map_or(term.description, |[.., description]| description);
            let words = term.takes.split(' ').map(|word| TYPES.iter().find(|it| it.0 == word).map_or(word, |it| it.1));
            // Rhai has no `name=value` in a call, so an optional parameter is only marked as one.
            term.takes = words.collect::<Vec<_>>().join(" ").replace("=...", "?");
        }
    }
    names[0].terms.extend(lines("rhai function").map(|[name, ..]| term("rhai function", name)));
    names
}

fn group(name: &'static str, described_under: &str, terms: Vec<&'static str>) -> Group {
    Group { name, terms: terms.into_iter().map(|name| term(described_under, name)).collect() }
}

fn term(described_under: &str, name: &'static str) -> Term {
    let [_, takes, description] = lines(described_under).find(|[known, ..]| *known == name).unwrap_or_default();
    // `<tool>` is that group, and `<tool>...` any number of it.
    let inner = takes.split_once('<').and_then(|(_, rest)| rest.split_once('>'));
    let holds_many = inner.is_some_and(|(_, rest)| rest.starts_with("..."));
    let group = inner.map(|(group, _)| group);
    let takes = takes.split(" <").next().unwrap_or_default().to_owned();
    Term { name, takes, description, group, holds_many }
}

fn lines(group: &str) -> impl Iterator<Item = [&'static str; 3]> {
    let heading = format!("[{group}]");
    let lines =
        DESCRIPTIONS.lines().skip_while(move |line| *line != heading).skip(1).take_while(|line| !line.is_empty());
    lines.map(|line| {
        let mut cells = line.splitn(3, '|').map(str::trim);
        [(); 3].map(|()| cells.next().unwrap_or_default())
    })
}

//! Finds the rules that Galaxy's job configuration lists, in its YAML or XML form.

use allot_base::prelude::*;
use allot_base::source::yaml::Node;
use allot_base::source::{Problem, SourceFile, Span};

use super::part::{cut_out, document};

pub const KEYS: [&str; 2] = ["tpv_config_files", "tpv_configs"];
/// The environment that TPV's own commands look for.
const USUAL_ENVIRONMENT: &str = "tpv_dispatcher";

#[derive(Clone, Debug, PartialEq)]
pub enum Listed {
    /// A path or URL, as written.
    Path(String),
    /// Rules that are written in the list itself, with the keys that lead to them.
    Inline { name: String, text: String, at: Vec<Str> },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// In load order. Empty if no environment lists any.
    pub rules: Vec<Listed>,
    /// Says which environment was taken, if that was a guess.
    pub doubt: Option<String>,
}

pub fn listing(file: &SourceFile) -> Result<Listing, Problem> {
    if file.text().trim_start().starts_with('<') { from_xml(file) } else { from_yaml(file) }
}

/// Of the environments that list rules, the usual one, or else the first.
fn choose<T>(
    file: &SourceFile,
    environments: &[(String, T)],
    read: impl Fn(&T) -> Result<Vec<Listed>, Problem>,
) -> Result<Listing, Problem> {
    let usual = environments.iter().find(|(name, _)| name == USUAL_ENVIRONMENT);
    let Some((name, chosen)) = usual.or(environments.first()) else { return Ok(Listing::default()) };
    let doubt = (usual.is_none() && environments.len() > 1)
        .then(|| format!("several environments in `{}` list rules; `{name}` is used", file.name));
    Ok(Listing { rules: read(chosen)?, doubt })
}

/// A list of rules, and the keys that lead to it.
type Found<'a> = (&'a Node, Vec<Str>);

fn from_yaml(file: &SourceFile) -> Result<Listing, Problem> {
    let (document, mut environments) = (document(file)?, Vec::new());
    document.iter().for_each(|document| yaml_environments("", document, &mut Vec::new(), &mut environments));
    choose(file, &environments, |(value, at)| {
        if let Some(paths) = value.as_str() {
            return Ok(split(paths));
        }
        let items = value.as_list().unwrap_or(core::slice::from_ref(value));
        let listed = items.iter().enumerate().map(|(index, item)| match item.as_str() {
            Some(path) => Ok(Listed::Path(path.into())),
            None if item.as_map().is_some() => {
                let is_only = items.iter().filter(|item| item.as_map().is_some()).count() == 1;
                let suffix = if is_only && !file.is_template() { String::new() } else { format!("#{}", index + 1) };
                let at = at.iter().cloned().chain(value.as_list().map(|_| index.to_string().into())).collect();
                Ok(Listed::Inline { name: format!("{}{suffix}", file.name), text: cut_out(file, item), at })
            }
            None => {
                let message = format!("expected a path, a URL or rules, but this is {}", item.kind());
                Err(Problem::error("invalid-job-conf", item.span, message).help("write a path such as `tools.yml`"))
            }
        });
        listed.collect()
    })
}

/// Looks at every depth, since the job configuration may be a part of `galaxy.yml` or of Ansible's variables.
fn yaml_environments<'a>(name: &str, node: &'a Node, at: &mut Vec<Str>, found: &mut Vec<(String, Found<'a>)>) {
    if let Some((key, rules)) = KEYS.iter().find_map(|key| node.entry(key).filter(|(_, rules)| !rules.is_null())) {
        let name = node.get("id").and_then(Node::as_str).unwrap_or(name).to_owned();
        return found.push((name, (rules, at.iter().cloned().chain([key.key_text()]).collect())));
    }
    let mut enter = |step: Str, name: &str, inner| {
        at.push(step);
        yaml_environments(name, inner, at, found);
        at.pop();
    };
    for (key, value) in node.as_map().unwrap_or_default() {
        enter(key.key_text(), &key.key_text(), value);
    }
    for (index, item) in node.as_list().unwrap_or_default().iter().enumerate() {
        enter(index.to_string().into(), name, item);
    }
}

fn from_xml(file: &SourceFile) -> Result<Listing, Problem> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(file.text(), options).map_err(|error| {
        let at = SourceFile::new("", file.text()).written_offset(error.pos().row, error.pos().col);
        Problem::error("invalid-job-conf", Span::new(0, at..at), format!("this is not well-formed XML: {error}"))
            .help("correct it, or name the rule files instead")
    })?;
    let params = document.descendants().filter(|node| node.has_tag_name("param"));
    let environments = params.filter(|param| KEYS.contains(&param.attribute("id").unwrap_or_default())).map(|param| {
        let name = param.parent().and_then(|destination| destination.attribute("id")).unwrap_or_default();
        // A comment parts the text in two.
        let texts = param.children().filter(|child| child.is_text()).filter_map(|child| child.text());
        (name.to_owned(), texts.collect::<String>())
    });
    choose(file, &environments.collect::<Vec<_>>(), |paths| Ok(split(paths)))
}

fn split(paths: &str) -> Vec<Listed> {
    paths.split(',').map(str::trim).filter(|path| !path.is_empty()).map(|path| Listed::Path(path.into())).collect()
}

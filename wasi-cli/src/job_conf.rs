//! Finds the rules that Galaxy's job configuration lists, in its YAML or XML form.

use std::path::Path;

use allot_core::api::TextFile;
use allot_core::source::yaml::{self, Node};
use allot_core::source::{Problem, SourceFile, Sources, Span};

use crate::failure::{Failure, Outcome};
use crate::{files, output};

const KEYS: [&str; 2] = ["tpv_config_files", "tpv_configs"];
/// The environment that TPV's own commands look for.
const USUAL_ENVIRONMENT: &str = "tpv_dispatcher";

pub enum Listed {
    Path(String),
    Inline(TextFile),
}

pub fn rules(file: &SourceFile) -> Outcome<Vec<Listed>> {
    let listed = if file.text().trim_start().starts_with('<') { from_xml(file) } else { from_yaml(file) };
    let listed = listed.map_err(|problem| Failure::in_file(problem.locate(&Sources(vec![file.clone()])), file))?;
    if listed.is_empty() {
        let message = format!("`{}` lists no rules: no environment has `{}` or `{}`", file.name, KEYS[0], KEYS[1]);
        return Err(Failure::with_help(message, "name the rule files instead"));
    }
    Ok(listed)
}

/// Of the environments that list rules, the usual one, or else the first.
fn choose<T>(file: &SourceFile, mut environments: Vec<(String, T)>) -> Option<T> {
    let usual = environments.iter().position(|(name, _)| name == USUAL_ENVIRONMENT);
    if let (None, [(first, _), _, ..]) = (usual, &environments[..]) {
        output::warning(format_args!("several environments in `{}` list rules; `{first}` is used", file.name));
    }
    (!environments.is_empty()).then(|| environments.swap_remove(usual.unwrap_or(0)).1)
}

fn from_yaml(file: &SourceFile) -> Result<Vec<Listed>, Problem> {
    let (document, mut environments) = (yaml::parse(file, 0)?, Vec::new());
    document.iter().for_each(|document| yaml_environments("", document, &mut environments));
    let Some(value) = choose(file, environments) else { return Ok(Vec::new()) };
    if let Some(paths) = value.as_str() {
        return Ok(split(file, paths));
    }
    let items = value.as_list().unwrap_or(std::slice::from_ref(value));
    let listed = items.iter().enumerate().map(|(index, item)| match item.as_str() {
        Some(path) => Ok(locate(file, path)),
        None if item.as_map().is_some() => {
            let is_only = items.iter().filter(|item| item.as_map().is_some()).count() == 1;
            let suffix = if is_only && !file.is_template() { String::new() } else { format!("#{}", index + 1) };
            Ok(Listed::Inline(TextFile { name: format!("{}{suffix}", file.name), text: cut_out(file, item) }))
        }
        None => {
            let message = format!("expected a path, a URL or rules, but this is {}", item.kind());
            Err(Problem::error("invalid-job-conf", item.span, message).help("write a path such as `tools.yml`"))
        }
    });
    listed.collect()
}

/// Looks at every depth, since the job configuration may be a part of `galaxy.yml` or of Ansible's variables.
fn yaml_environments<'a>(name: &str, node: &'a Node, found: &mut Vec<(String, &'a Node)>) {
    if let Some(rules) = KEYS.iter().find_map(|key| node.get(key).filter(|rules| !rules.is_null())) {
        return found.push((node.get("id").and_then(Node::as_str).unwrap_or(name).to_owned(), rules));
    }
    for (key, value) in node.as_map().unwrap_or_default() {
        yaml_environments(&key.key_text(), value, found);
    }
    node.as_list().unwrap_or_default().iter().for_each(|item| yaml_environments(name, item, found));
}

/// Inline rules as a file of their own, at their own lines and columns unless they lean on an anchor outside them.
fn cut_out(file: &SourceFile, node: &Node) -> String {
    let before = file.text().get(..node.span.start as usize).unwrap_or_default();
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
    let own = file.text().get(node.span.bytes()).unwrap_or_default();
    let text = "\n".repeat(before.matches('\n').count()) + " ".repeat(column).as_str() + own;
    let (data, again) = (node.to_data(), yaml::parse(&SourceFile::new("", &text), 0));
    if again.is_ok_and(|again| again.is_some_and(|again| again.to_data() == data)) { text } else { data.to_string() }
}

fn from_xml(file: &SourceFile) -> Result<Vec<Listed>, Problem> {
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
    Ok(choose(file, environments.collect()).map(|paths| split(file, &paths)).unwrap_or_default())
}

fn split(file: &SourceFile, paths: &str) -> Vec<Listed> {
    paths.split(',').map(str::trim).filter(|path| !path.is_empty()).map(|path| locate(file, path)).collect()
}

/// TPV's commands take a relative path from the job configuration's folder, and Galaxy from its own, usually one above.
fn locate(file: &SourceFile, path: &str) -> Listed {
    if files::is_url(path) {
        return Listed::Path(path.to_owned());
    }
    let folder = Path::new(file.name.as_str()).with_file_name("");
    let above = if folder.file_name().is_some() { folder.with_file_name("") } else { folder.join("..") };
    let found = [folder.join(path), above.join(path)].into_iter().find(|path| path.exists());
    Listed::Path(found.unwrap_or_else(|| folder.join(path)).to_string_lossy().into_owned())
}

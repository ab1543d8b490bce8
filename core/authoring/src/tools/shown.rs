//! A tool's form as a page shows it for one job: the controls of the branches that are open, in order.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::job::Job;
use serde::Serialize;

use super::catalogue::{Catalogue, KnownTool};
use super::field::{Field, plain};
use super::form::{Input, Shape};
use super::id;

const MOST_CONTROLS: usize = 500;

/// The newest version of a tool, to choose it by.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ToolName {
    pub id: Str,
    pub label: Str,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ShownForm {
    /// The tool's name and version.
    pub title: String,
    pub controls: Vec<Control>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "FormControl"))]
#[non_exhaustive]
pub struct Control {
    /// Among the job's `params`. A number is an item of a repeat.
    pub path: Vec<Str>,
    pub label: Str,
    /// `select`, `boolean` or `text`; `group` for a heading; or `more` for the next item of a repeat.
    pub kind: &'static str,
    /// The job's, or else the default, as text.
    pub value: String,
    /// Each value and its label.
    pub options: Vec<(Str, Str)>,
    /// The names beside it that belong to the branch that it has open, and so must go when it changes.
    pub opens: Vec<Str>,
}

impl Catalogue {
    pub fn names(&self) -> Vec<ToolName> {
        let newest = self.tools().chunk_by(KnownTool::is_version_of).filter_map(<[_]>::last);
        newest
            .map(|tool| ToolName { id: tool.id(), label: tool.label.as_ref().unwrap_or(&tool.name).clone() })
            .collect()
    }

    /// None unless the XML of the job's tool is known, in the job's version if it has one.
    pub fn form_of(&self, job: &Job) -> Option<ShownForm> {
        let (_, name, version) = id::split(&job.tool.id);
        let version = job.tool.version.as_deref().or(version);
        let tool = self
            .named(name)
            .iter()
            .rfind(|tool| tool.form.is_some() && version.is_none_or(|it| tool.version() == it))?;
        let mut controls = Vec::new();
        add_group(tool.form.as_ref()?, &job.params, &[], &mut controls);
        Some(ShownForm { title: format!("{} {}", tool.label.as_ref().unwrap_or(&tool.name), tool.version()), controls })
    }
}

fn control(kind: &'static str, label: &Str, path: &[Str]) -> Control {
    Control {
        path: path.into(),
        label: label.clone(),
        kind,
        value: String::new(),
        options: Vec::new(),
        opens: Vec::new(),
    }
}

fn add_group(inputs: &[Input], given: &Data, above: &[Str], controls: &mut Vec<Control>) {
    for input in inputs {
        if controls.len() >= MOST_CONTROLS {
            return;
        }
        let (path, label) =
            ([above, core::slice::from_ref(&input.name)].concat(), input.label.as_ref().unwrap_or(&input.name));
        let given = given.get(&input.name).unwrap_or(&Data::Null);
        match &input.shape {
            Shape::Value(field) if !field.is_dataset() && field.kind != "hidden" => {
                controls.push(value_control(field, label, &path, given))
            }
            Shape::Section(inputs) => {
                controls.push(control("group", label, &path));
                add_group(inputs, given, &path, controls);
            }
            Shape::Conditional { test, cases } => {
                let position = controls.len();
                add_group(core::slice::from_ref(test), given, &path, controls);
                let Some((field, chooser)) = test.field().zip(controls.get_mut(position)) else { continue };
                let word = if chooser.kind == "boolean" {
                    &field.words[usize::from(chooser.value == "true")]
                } else {
                    &*chooser.value
                };
                let Some((_, inputs)) = cases.iter().find(|(case, _)| case == word) else { continue };
                chooser.opens =
                    inputs.iter().map(|input| input.name.clone()).chain(["__current_case__".into()]).collect();
                add_group(inputs, given, &path, controls);
            }
            Shape::Repeat { inputs, usual, most } => {
                let item = |index: usize| {
                    given.as_list().map_or_else(|| given.get(&index.to_string()), |items| items.get(index))
                };
                for index in 0..(*most).min(MOST_CONTROLS) {
                    let path = [&path[..], &[index.to_string().into()]].concat();
                    if index >= *usual && item(index).is_none() {
                        controls.push(control("more", label, &path));
                        break;
                    }
                    controls.push(control("group", &format!("{label} {}", index + 1).into(), &path));
                    add_group(inputs, item(index).unwrap_or(&Data::Null), &path, controls);
                }
            }
            Shape::Value(_) | Shape::Unknown => {}
        }
    }
}

fn value_control(field: &Field, label: &Str, path: &[Str], given: &Data) -> Control {
    let is_menu = field.has_fixed_options() && !field.is_multiple;
    let kind = if is_menu {
        "select"
    } else if field.kind == "boolean" {
        "boolean"
    } else {
        "text"
    };
    let value =
        match if *given == Data::Null { field.default.clone() } else { field.accept(given).unwrap_or(given.clone()) } {
            Data::Null => String::new(),
            Data::List(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
            value => plain(&value),
        };
    Control {
        value,
        options: field.labelled_options().map(|(value, label)| (value.clone(), label.clone())).collect(),
        ..control(kind, label, path)
    }
}

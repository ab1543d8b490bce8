//! A tool's form: its parameters, and the groups that hold them.

use allot_base::prelude::*;
use allot_base::source::nearest;

use super::field::Field;

/// One key of the dict that rule code sees.
#[derive(Debug)]
pub(crate) struct Input {
    pub name: Str,
    pub label: Option<Str>,
    pub shape: Shape,
}

#[derive(Debug)]
pub(crate) enum Shape {
    Value(Field),
    Section(Vec<Input>),
    /// A list of dicts. `usual` is how many a new form has.
    Repeat {
        inputs: Vec<Input>,
        usual: usize,
        most: usize,
    },
    /// A dict of `test` and the inputs of the case that it chooses.
    Conditional {
        test: Box<Input>,
        cases: Vec<(Str, Vec<Input>)>,
    },
    /// A group whose inputs only a running Galaxy knows.
    Unknown,
}

impl Input {
    pub fn field(&self) -> Option<&Field> {
        if let Shape::Value(field) = &self.shape { Some(field) } else { None }
    }

    pub fn is_dict(&self) -> bool {
        matches!(self.shape, Shape::Section(_) | Shape::Conditional { .. })
    }

    /// For messages, after the name of a group.
    pub fn noun(&self) -> &'static str {
        match self.shape {
            Shape::Conditional { .. } => "is a conditional, which is a dict",
            Shape::Repeat { .. } => "is a repeat, which is a list",
            _ => "is a section, which is a dict",
        }
    }

    /// The inputs one level down, in every case of a conditional.
    pub fn inner(&self) -> Vec<&Input> {
        match &self.shape {
            Shape::Section(inputs) | Shape::Repeat { inputs, .. } => inputs.iter().collect(),
            Shape::Conditional { test, cases } => {
                [&**test].into_iter().chain(cases.iter().flat_map(|(_, inputs)| inputs)).collect()
            }
            Shape::Value(_) | Shape::Unknown => Vec::new(),
        }
    }
}

/// Each parameter in every branch, with its dotted path, in which a repeat is `name[]`.
pub(crate) fn fields<'a>(inputs: impl IntoIterator<Item = &'a Input>) -> Vec<(String, &'a Field)> {
    fn gather<'a>(input: &'a Input, prefix: &str, found: &mut Vec<(String, &'a Field)>) {
        let path = [prefix, &input.name].concat();
        match &input.shape {
            Shape::Value(field) => found.push((path, field)),
            shape => {
                let prefix = path + if matches!(shape, Shape::Repeat { .. }) { "[]." } else { "." };
                input.inner().into_iter().for_each(|inner| gather(inner, &prefix, found));
            }
        }
    }
    let mut found = Vec::new();
    inputs.into_iter().for_each(|input| gather(input, "", &mut found));
    found
}

/// In a path, any item of a repeat.
pub(crate) const ITEM: &str = "[]";

pub(crate) fn dotted(path: &[&str]) -> String {
    path.join(".").replace(".[]", ITEM)
}

/// What a form has at a path.
pub(crate) enum Reach<'a> {
    /// One for each branch that has it.
    Found(Vec<&'a Input>),
    /// No branch has more than so many steps of it.
    Lacked(usize),
    /// It leads to something that no form declares, such as a dataset's own keys.
    Unknown,
}

pub(crate) fn reach<'a>(form: &'a [Input], path: &[&str]) -> Reach<'a> {
    let (mut found, mut inside): (Vec<&Input>, Vec<&Input>) = (Vec::new(), form.iter().collect());
    for (depth, step) in path.iter().enumerate() {
        let is_open = |input: &&Input| match &input.shape {
            Shape::Value(field) => {
                *step == ITEM || !["select", "text", "boolean", "integer", "float"].contains(&&*field.kind)
            }
            Shape::Repeat { .. } => false,
            Shape::Unknown => true,
            _ => *step == ITEM,
        };
        let has_repeat = found.iter().any(|input| matches!(input.shape, Shape::Repeat { .. }));
        if found.iter().any(is_open) || (*step == ITEM && path.len() == depth + 1) || (*step == ITEM && !has_repeat) {
            return Reach::Unknown;
        } else if *step == ITEM {
            inside = core::mem::take(&mut found).into_iter().flat_map(Input::inner).collect();
            continue;
        }
        found = inside.iter().copied().filter(|input| input.name == *step).collect();
        if found.is_empty() {
            return if is_galaxys(step) { Reach::Unknown } else { Reach::Lacked(depth) };
        }
        inside = found.iter().filter(|input| input.is_dict()).flat_map(|input| input.inner()).collect();
    }
    if path.is_empty() { Reach::Unknown } else { Reach::Found(found) }
}

/// Whether Galaxy itself may add a key of this name to any tool's parameters.
pub(crate) fn is_galaxys(name: &str) -> bool {
    name.starts_with("__") || name.ends_with("__") || ["chromInfo", "dbkey"].contains(&name)
}

/// The path that a wrong one was probably meant to be: one that ends in the same name, or is spelt much like it.
pub(crate) fn nearest_path(form: &[Input], path: &str) -> Option<String> {
    fn last(path: &str) -> &str {
        path.rsplit('.').next().unwrap_or(path)
    }
    let fields = fields(form);
    let groups =
        fields.iter().flat_map(|(path, _)| path.match_indices('.').map(|(end, _)| path[..end].trim_end_matches(ITEM)));
    let paths: Vec<&str> =
        fields.iter().map(|(path, _)| path.as_str()).chain(groups).filter(|it| *it != path).collect();
    let name = last(path);
    let name =
        if paths.iter().any(|it| last(it) == name) { name } else { nearest(name, paths.iter().map(|it| last(it)))? };
    let shared = |other: &str| other.split('.').filter(|step| path.split('.').any(|own| own == *step)).count();
    paths
        .into_iter()
        .filter(|it| last(it) == name)
        .min_by_key(|it| (usize::MAX - shared(it), it.len()))
        .map(String::from)
}

//! The tool that an XML file declares, once its macros are expanded.

use allot_base::data::Data;
use allot_base::limits;
use allot_base::prelude::*;

use super::catalogue::KnownTool;
use super::field::Field;
use super::form::{Input, Shape};
use super::id;
use super::xml::{Element, Read};

pub(super) fn tool(root: &Element) -> Read<KnownTool> {
    let pages: Vec<&Element> = root.all("inputs").take(1).flat_map(|inputs| inputs.all("page")).collect();
    let pages = if pages.is_empty() { root.all("inputs").take(1).collect() } else { pages };
    let form = pages.into_iter().map(inputs).collect::<Read<Vec<_>>>()?.into_iter().flatten().collect();
    let resources = root.all("requirements").take(1).flat_map(|requirements| requirements.all("resource"));
    // Galaxy cannot work out a requirement that is an expression either.
    let amount = |it: &Element| Some((it.get("type")?.clone(), number(&it.text)?));
    let class = root.all("type").next().and_then(|it| it.get("class"));
    Ok(KnownTool {
        name: root.require("id")?.clone(),
        label: root.get("name").cloned(),
        repository: id::repository_in_path(&root.file),
        version: root.get("version").filter(|it| !it.is_empty()).cloned(),
        tool_type: class.and_then(|class| id::type_of_class(class)).or_else(|| root.get("tool_type").cloned()),
        requirements: resources.filter_map(amount).collect(),
        form: Some(form),
        ..KnownTool::default()
    })
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn inputs(parent: &Element) -> Read<Vec<Input>> {
    let mut found = Vec::new();
    for element in &parent.children {
        let count = |name| element.get(name).and_then(|text| text.trim().parse::<usize>().ok());
        let shape = match element.tag.as_str() {
            "param" => {
                found.push(parameter(element, false)?);
                continue;
            }
            "section" => Shape::Section(inputs(element)?),
            "repeat" => {
                let most = count("max").unwrap_or(usize::MAX);
                let usual = count("default").max(count("min")).unwrap_or(0).min(most);
                Shape::Repeat { inputs: inputs(element)?, usual, most }
            }
            "conditional" if element.get("value_from").is_none() => conditional(element)?,
            "conditional" | "upload_dataset" => Shape::Unknown,
            _ => continue,
        };
        found.push(Input { name: short(element.require("name")?.clone(), element)?, label: label(element), shape });
    }
    Ok(found)
}

fn label(element: &Element) -> Option<Str> {
    element.get("label").or(element.get("title")).filter(|label| !label.trim().is_empty()).cloned()
}

/// A group's name is repeated in the path of everything inside it.
fn short(name: Str, element: &Element) -> Read<Str> {
    let message = || format!("this name is longer than the limit of {} bytes", limits::NAME_BYTES);
    if name.len() > limits::NAME_BYTES { Err(element.fault(message(), "shorten it")) } else { Ok(name) }
}

fn conditional(element: &Element) -> Read<Shape> {
    let Some(test) = element.all("param").next() else {
        return Err(element.fault("this `<conditional>` has no `<param>`", "Galaxy needs one to choose the case"));
    };
    let case = |when: &Element| Ok((when.get("value").cloned().unwrap_or("".into()), inputs(when)?));
    let cases = element.all("when").map(case).collect::<Read<_>>()?;
    Ok(Shape::Conditional { test: Box::new(parameter(test, true)?), cases })
}

/// The parameter that chooses a conditional's case is never optional, whatever it says.
fn parameter(element: &Element, is_test: bool) -> Read<Input> {
    let name = match (element.get("name"), element.get("argument")) {
        (None, Some(argument)) => argument.trim_start_matches('-').replace('-', "_").into(),
        _ => element.require("name")?.clone(),
    };
    let kind = element.require("type")?.clone();
    let is_multiple = element.flag("multiple") == Some(true);
    let is_optional = !is_test && element.flag("optional").unwrap_or(is_multiple && kind == "select");
    let listed = element.all("option").filter(|_| kind == "select");
    let options: OrderedMap<Str, &Element> = listed.filter_map(|it| Some((it.get("value")?.clone(), it))).collect();
    let is_dynamic = element.all("options").next().is_some() || element.get("dynamic_options").is_some();
    let value = element.get("value");
    let default = match kind.as_str() {
        "select" if is_dynamic => None,
        "select" => {
            let selected = options.iter().filter(|(_, option)| option.flag("selected") == Some(true));
            let mut selected = selected.map(|(value, _)| Data::Str(value.clone())).peekable();
            match selected.peek() {
                Some(_) if is_multiple => Some(Data::list(selected)),
                None if !is_optional && !is_multiple => options.keys().next().cloned().map(Data::Str),
                first => first.cloned(),
            }
        }
        "boolean" => element.flag("checked").or((!is_optional).then_some(false)).map(Data::Bool),
        "integer" => value.and_then(|text| text.trim().parse().ok()).map(Data::Int),
        "float" => value.and_then(|text| number(text)).map(Data::Float),
        "data" | "data_collection" => None,
        // A form that is sent with a box of text left empty has empty text there.
        "text" if element.flag("optional") != Some(true) => Some(value.map_or("", Str::as_str).into()),
        _ => value.cloned().map(Data::Str),
    };
    let [least, most] = ["min", "max"].map(|key| element.get(key).and_then(|text| number(text)));
    let words = [("falsevalue", "false"), ("truevalue", "true")]
        .map(|(key, usual)| element.get(key).cloned().unwrap_or_else(|| usual.into()));
    let shown = |(value, option): (&Str, &&Element)| {
        if option.text.trim().is_empty() { value.clone() } else { option.text.trim().into() }
    };
    let option_labels = options.iter().map(shown).collect();
    let (options, default) = (options.into_keys().collect(), default.unwrap_or_default());
    let field =
        Field { kind, options, option_labels, is_dynamic, is_multiple, is_optional, default, least, most, words };
    Ok(Input { name: short(name, element)?, label: label(element), shape: Shape::Value(field) })
}

//! A job's parameters as Galaxy stores them: each of the top ones as JSON text, with datasets by their ids.

use allot_authoring::tools::Catalogue;
use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::job::Input;

use super::record::Recorded;

const TYPES: &str = "types";
const MOST_NAMED: usize = 5;

/// Finds the inputs that a parameter's datasets are.
pub(super) type FindInputs<'a> = &'a dyn Fn(&str, &[Data], &[Input]) -> Vec<Str>;

fn some_of(names: &[String]) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let shown: Vec<String> = names.iter().take(MOST_NAMED).map(|name| format!("`{}`", name.escape_debug())).collect();
    shown.join(", ") + if more > 0 { format!(" and {more} more") } else { String::new() }.as_str()
}

impl Recorded {
    /// Takes parameters that are already decoded. The job must have its inputs.
    pub(super) fn set_params(&mut self, params: Vec<(Str, Data)>, find: FindInputs) {
        let mut walk = Walk { inputs: &self.job.inputs, find, untyped: Vec::new(), unlinked: Vec::new() };
        let params = Data::map(params.into_iter().map(|(name, value)| (name.clone(), walk.value(&name, &value))));
        let (untyped, unlinked) = (walk.untyped, walk.unlinked);
        let is_chosen = |form: &&Data| {
            let choice = form.get("__job_resource__select").map(|it| it.to_string().to_lowercase());
            choice.is_some_and(|choice| ["1", "yes", "true"].contains(&choice.trim_matches('"')))
        };
        self.job.resource_params = params.get("__job_resource").filter(is_chosen).cloned().unwrap_or_default();
        self.job.params = params;
        if !untyped.is_empty() {
            let message =
                "are left as text; give the tool's XML with `--tools`, which says if they are numbers or booleans";
            self.lacks(TYPES, format!("the values of {} {message}", some_of(&untyped)));
        }
        if !unlinked.is_empty() {
            self.lacks("params", format!("the datasets of {} are not among the record's inputs", some_of(&unlinked)));
        }
    }

    /// Galaxy stores numbers as text, and a rule sees them as the tool's form reads them.
    pub fn apply_form(&mut self, tools: &Catalogue) {
        if let Some(index) = self.gaps.iter().position(|gap| gap.key == TYPES)
            && let Some(params) = tools.typed_params(&self.job)
        {
            self.job.params = params;
            self.gaps.remove(index);
        }
    }

    /// For a job document: parameters that were pasted from Galaxy as it stores them would match no rule.
    pub(super) fn notice_encoded_params(&mut self) {
        let is_encoded = |value: &Data| {
            value.as_str().is_some_and(|text| text.starts_with(['{', '"']) && Data::from_json(text).is_ok())
        };
        let entries = self.job.params.as_map().unwrap_or_default().iter();
        let names: Vec<String> = entries.filter(|(_, it)| is_encoded(it)).map(|(name, _)| name.to_string()).collect();
        if !names.is_empty() {
            let advice = "if it is from Galaxy's API, give the whole reply as the job";
            self.lacks("params", format!("the JSON in {} is text to the rules; {advice}", some_of(&names)));
        }
    }
}

struct Walk<'a> {
    inputs: &'a [Input],
    find: FindInputs<'a>,
    untyped: Vec<String>,
    unlinked: Vec<String>,
}

impl Walk<'_> {
    /// `path` is Galaxy's flat name, such as `queries_0|mode|reads`.
    fn value(&mut self, path: &str, value: &Data) -> Data {
        if let Some(datasets) = datasets(value) {
            let names = (self.find)(path, datasets, self.inputs);
            self.unlinked.extend(names.is_empty().then(|| path.into()));
            // A parameter that takes several datasets numbers even a single one.
            let is_several = names.len() > 1 || names.first().is_some_and(|name| *name == format!("{path}1"));
            let mut links: Vec<Data> = names.into_iter().map(|name| Data::map([("$input", Data::Str(name))])).collect();
            return if is_several { Data::list(links) } else { links.pop().unwrap_or_else(|| value.clone()) };
        }
        match value {
            Data::Map(entries) => {
                Data::map(entries.iter().map(|(key, inner)| (key.clone(), self.value(&format!("{path}|{key}"), inner))))
            }
            Data::List(items) => {
                Data::list(items.iter().enumerate().map(|(index, item)| self.value(&format!("{path}_{index}"), item)))
            }
            Data::Str(text) => {
                let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
                self.untyped.extend((is_number || text == "true" || text == "false").then(|| path.replace('|', ".")));
                value.clone()
            }
            _ => value.clone(),
        }
    }
}

/// The list in `{"values": [{"id": 1, "src": "hda"}]}`.
fn datasets(value: &Data) -> Option<&[Data]> {
    value.get("values")?.as_list().filter(|items| !items.is_empty() && items.iter().all(|it| it.get("src").is_some()))
}

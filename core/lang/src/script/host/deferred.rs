//! Fills in the parts of a job document that the host held back because they are costly to read.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_model::job::Input;

use super::wire::ask;
use crate::protocol::{Part, Question};
use crate::value::{Outcome, Raised, Runtime};

/// Makes sure that `runtime.job` has this part.
#[inline]
pub fn fetch(runtime: &mut Runtime, part: Part) -> Outcome<()> {
    let is_deferred = runtime.host.live.as_ref().is_some_and(|host| host.offer().deferred.contains(&part));
    if is_deferred && !runtime.host.fetched.contains(&part) { fill(runtime, part) } else { Ok(()) }
}

fn fill(runtime: &mut Runtime, part: Part) -> Outcome<()> {
    let (name, form) = match part {
        Part::Params => ("job.get_param_values", "a mapping"),
        Part::Inputs => ("job.input_datasets", "a list of inputs, each with its size in bytes"),
        Part::HistoryTags => ("job.history.tags", "a list of text"),
        Part::Preferences => ("user.extra_preferences", "a mapping"),
    };
    let data = ask(runtime, name, &Question::Fetch { part })?;
    let malformed = || Raised::type_error(format!("the host's answer for `{name}` must be {form}"));
    let job = Rc::make_mut(&mut runtime.job);
    match (part, &data) {
        (Part::Params, Data::Map(_)) => job.params = data,
        (Part::Preferences, Data::Map(_)) => job.user.iter_mut().for_each(|user| user.preferences = data.clone()),
        (Part::Inputs, Data::List(items)) => {
            job.inputs = items.iter().map(input).collect::<Option<_>>().ok_or_else(malformed)?;
        }
        (Part::HistoryTags, Data::List(items)) => {
            let tags = items.iter().map(|tag| tag.as_str().map(Str::from));
            job.history_tags = tags.collect::<Option<_>>().ok_or_else(malformed)?;
        }
        _ => return Err(malformed()),
    }
    runtime.host.fetched.push(part);
    Ok(())
}

fn input(data: &Data) -> Option<Input> {
    let text = |key| data.get(key).and_then(Data::as_str).map(Str::from);
    let integer = |key| if let Some(Data::Int(number)) = data.get(key) { Some(*number) } else { None };
    Some(Input {
        name: text("name"),
        size: integer("size")?,
        extension: text("extension"),
        id: integer("id"),
        object_store_id: text("object_store_id"),
        metadata: data.get("metadata").cloned().unwrap_or_default(),
    })
}

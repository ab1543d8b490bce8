//! A job from Galaxy's `/api/jobs/ID?full=true`, or from a row of one of gxadmin's queries.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;
use allot_model::job::Input;

use super::record::Recorded;

/// The first of these keys that has a value. Tables write none as an empty cell, or as `none`.
fn text<'a>(record: &'a Data, keys: &[&str]) -> Option<&'a str> {
    keys.iter().filter_map(|key| record.get(key)?.as_str()).find(|text| !matches!(*text, "" | "none" | "?"))
}

fn amount(value: &Data) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

/// The error says what the record lacks.
pub(super) fn read(record: &Data) -> Result<Recorded, &'static str> {
    let mut recorded = Recorded::default();
    // The API's ids are encoded, and are of no use to rules.
    let number =
        |keys: &[&str]| keys.iter().find_map(|key| if let Data::Int(id) = record.get(key)? { Some(*id) } else { None });
    recorded.job.tool.id = text(record, &["tool_id"]).ok_or("the record has no `tool_id`")?.into();
    recorded.job.tool.version = text(record, &["tool_version"]).map(Str::from);
    recorded.job.id = number(&["job_id", "id"]);
    recorded.job.now = text(record, &["create_time"]).and_then(|time| quantity::moment(time).ok());

    let (email, name) = (text(record, &["user_email", "email"]), text(record, &["username"]));
    let is_null = |key| record.get(key).is_some_and(|value| *value == Data::Null || value.as_str() == Some(""));
    let is_anonymous = name == Some("Anonymous User")
        || is_null("user_id")
        || (is_null("user_email") && record.get("user_id").is_none());
    if email.is_some() || !is_anonymous {
        recorded.set_user(email, name, number(&["user_id"]));
    }

    match record.get("params").and_then(Data::as_map) {
        Some(params) => read_details(&mut recorded, record, params),
        None => {
            recorded.lacks("params", "the record has no parameters, so the job has none");
            recorded.lacks("inputs", "the record has no inputs, so `input_size` is 0");
        }
    }

    let metrics = record.get("job_metrics").and_then(Data::as_list).unwrap_or_default();
    let metric = |name: &str| {
        let listed = metrics.iter().find(|metric| text(metric, &["name"]) == Some(name));
        listed.and_then(|metric| metric.get("raw_value")).or(record.get(name)).and_then(amount)
    };
    recorded.ran.set("destination", text(record, &["destination_id", "destination"]).map_or(Data::Null, Data::from));
    recorded.ran.set("runner", text(record, &["job_runner_name"]).map_or(Data::Null, Data::from));
    recorded.ran.set_amount("cores", metric("galaxy_slots"));
    recorded.ran.set_amount("mem", metric("galaxy_memory_mb").map(|mebibytes| mebibytes / 1024.0));
    Ok(recorded)
}

fn read_details(recorded: &mut Recorded, record: &Data, params: &[(Str, Data)]) {
    let decode = |value: &Data| value.as_str().and_then(|text| Data::from_json(text).ok()).unwrap_or(value.clone());
    let params: Vec<(Str, Data)> = params.iter().map(|(name, value)| (name.clone(), decode(value))).collect();

    // One dataset may be listed under several names, and counts once.
    let mut datasets = OrderedMap::<String, ()>::default();
    for (name, input) in record.get("inputs").and_then(Data::as_map).unwrap_or_default() {
        let identity = text(input, &["uuid", "id"]).unwrap_or(name);
        let id = Some(datasets.insert_full(identity.into(), ()).0 as i64 + 1);
        recorded.job.inputs.push(Input { name: Some(name.clone()), id, ..Input::default() });
    }
    if let Some(first) = recorded.job.inputs.first().and_then(|input| input.name.clone()) {
        let advice = format!("give each as in `--input '{}=2GiB:fastq'`", first.escape_debug());
        recorded
            .lacks("inputs", format!("the record has no sizes or formats of inputs, so `input_size` is 0; {advice}"));
    }
    recorded.set_params(params, &inputs_named);
}

/// Galaxy lists a parameter's one dataset under its name, and each of several under `name1`, `name2` and so on.
fn inputs_named(path: &str, _: &[Data], inputs: &[Input]) -> Vec<Str> {
    let named = |name: &str| inputs.iter().filter_map(|input| input.name.as_ref()).find(|own| *own == name).cloned();
    let several: Vec<Str> = (1..).map_while(|number: usize| named(&format!("{path}{number}"))).collect();
    let id_of = |name: &str| inputs.iter().find(|input| input.name.as_deref() == Some(name)).map(|input| input.id);
    // `input1` is the name of another parameter, unless it is the dataset that `input` is.
    let is_several = several.first().is_some_and(|first| id_of(path).is_none_or(|id| Some(id) == id_of(first)));
    if is_several { several } else { named(path).into_iter().collect() }
}

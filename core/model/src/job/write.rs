//! Writes a job back as the shortest document that reads as the same job.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::definition::{Held, Input, Job, Tool, User, number};

impl Job {
    pub fn to_data(&self) -> Data {
        let given = self.request.entries().into_iter().filter(|(_, value)| **value != Data::Null);
        let request = Data::map(given.map(|(key, value)| (key, value.clone())));
        record([
            ("id", self.any_id()),
            ("tool", tool(&self.tool)),
            ("user", self.user.as_ref().map_or(Data::Null, user)),
            ("params", self.params.clone()),
            ("inputs", list(&self.inputs, input)),
            ("history_tags", texts(&self.history_tags)),
            ("state", text(&self.state)),
            ("resource_params", self.resource_params.clone()),
            ("destination_params", self.destination_params.clone()),
            ("now", text(&self.now.map(|now| quantity::format_moment(now).into()))),
            ("request", unless_empty(request)),
            ("active", list(&self.active, held)),
            ("answers", unless_empty(Data::Map(self.answers.clone()))),
        ])
    }
}

impl Serialize for Job {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.to_data().serialize(out)
    }
}

impl<'de> Deserialize<'de> for Job {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Self::from_data(&Data::deserialize(input)?).map_err(D::Error::custom)
    }
}

fn tool(tool: &Tool) -> Data {
    let requirements = Data::map(tool.requirements.iter().map(|(name, amount)| (name.clone(), number(*amount))));
    short_form(record([
        ("id", Data::Str(tool.id.clone())),
        ("version", text(&tool.version)),
        ("type", text(&tool.tool_type)),
        ("uuid", text(&tool.uuid)),
        ("requirements", unless_empty(requirements)),
        ("requires_galaxy_python_environment", flag(tool.requires_galaxy_python_environment)),
    ]))
}

fn user(user: &User) -> Data {
    short_form(record([
        ("id", user.any_id()),
        ("email", Data::Str(user.email.clone())),
        ("username", text(&user.username)),
        ("roles", texts(&user.roles)),
        ("preferences", user.preferences.clone()),
        ("groups", user.groups.as_ref().map_or(Data::Null, |names| Data::list(names.iter().cloned().map(Data::Str)))),
    ]))
}

fn input(input: &Input) -> Data {
    record([
        ("name", text(&input.name)),
        ("size", Data::Int(input.size)),
        ("extension", text(&input.extension)),
        ("id", integer(input.id)),
        ("object_store_id", text(&input.object_store_id)),
        ("metadata", input.metadata.clone()),
    ])
}

fn held(held: &Held) -> Data {
    let amount = |amount: f64| if amount == 0.0 { Data::Null } else { number(amount) };
    record([
        ("pool", Data::Str(held.pool.clone())),
        ("cores", amount(held.cores)),
        ("mem", amount(held.mem)),
        ("gpus", amount(held.gpus)),
        ("oversize", flag(held.oversize)),
    ])
}

fn record<const N: usize>(fields: [(&'static str, Data); N]) -> Data {
    let fields = Vec::from(fields).into_iter().filter(|(_, value)| *value != Data::Null);
    Data::Map(fields.map(|(key, value)| (Str::from(key), value)).collect())
}

/// A tool with nothing but an id, or a user with nothing but an email, is written as that text.
fn short_form(record: Data) -> Data {
    if let Some([(_, only)]) = record.as_map() { only.clone() } else { record }
}

fn unless_empty(map: Data) -> Data {
    if let Some([]) = map.as_map() { Data::Null } else { map }
}

fn list<T>(items: &[T], item: fn(&T) -> Data) -> Data {
    if items.is_empty() { Data::Null } else { Data::list(items.iter().map(item)) }
}

fn texts(texts: &[Str]) -> Data {
    list(texts, |text| Data::Str(text.clone()))
}

fn text(text: &Option<Str>) -> Data {
    text.clone().map_or(Data::Null, Data::Str)
}

fn integer(number: Option<i64>) -> Data {
    number.map_or(Data::Null, Data::Int)
}

fn flag(flag: bool) -> Data {
    if flag { Data::Bool(true) } else { Data::Null }
}

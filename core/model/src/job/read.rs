//! Reads the job document. Every form of input is read as JSON in the end, so that there is one set of checks.

use core::ops::Range;

use allot_base::data::Data;
use allot_base::json::{self, DocumentError as JobError, Json, Read};
use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_base::{limits, quantity};

use super::definition::{Held, Input, Job, Request, Tool, User};

impl Job {
    #[inline]
    pub fn from_json(text: &str) -> Result<Self, Box<JobError>> {
        check_size(text)?;
        let mut job = Self::default();
        Json::whole(text, |json| fill_job(json, &mut job))?;
        Ok(job)
    }

    pub fn from_data(data: &Data) -> Result<Self, Box<JobError>> {
        let mut text = String::new();
        json::write(&mut text, data);
        Self::from_json(&text).map_err(|error| Box::new(JobError { bytes: None, ..*error }))
    }
}

pub(super) fn check_size(text: &str) -> Read<()> {
    if text.len() <= limits::JOB_BYTES { Ok(()) } else { Err(JobError::too_large()) }
}

type Field<T> = (&'static str, fn(&mut Json, &mut T) -> Read<()>);

/// A mapping with known keys.
struct Record<T: 'static> {
    /// The position of the key that must be given.
    required: Option<usize>,
    fields: &'static [Field<T>],
}

/// A table of keys, each with the field that it fills and the function that reads it. A first key in brackets fills both
/// `id` and `text_id`.
macro_rules! fields {
    ($([$id:literal],)? $($key:literal => $field:ident $(.$inner:ident)?: $read:expr),* $(,)?) => {
        &[$(($id, |json, record| any_id(json).map(|id| (record.id, record.text_id) = id)),)? $(($key, |json, record| {
            ($read)(json).map(|value| record.$field $(.get_or_insert_default().$inner)? = value.into())
        })),*]
    };
}

const JOB: Record<Job> = Record {
    required: Some(1),
    fields: fields! {
        ["id"],
        "tool" => tool: tool,
        "user" => user: user,
        "inputs" => inputs: |json| Json::list(json, |json| INPUT.read(json)),
        "answers" => answers: Json::entries,
        "params" => params: mapping,
        "history_tags" => history_tags: texts,
        "state" => state: text,
        "resource_params" => resource_params: mapping,
        "destination_params" => destination_params: mapping,
        "now" => now: moment,
        "request" => request: |json| REQUEST.read(json),
        "active" => active: |json| Json::list(json, |json| HELD.read(json)),
    },
};

const TOOL: Record<Tool> = Record {
    required: Some(0),
    fields: fields! {
        "id" => id: text,
        "version" => version: text,
        "type" => tool_type: text,
        "uuid" => uuid: text,
        "requirements" => requirements: requirements,
        "requires_galaxy_python_environment" => requires_galaxy_python_environment: flag,
    },
};

const USER: Record<User> = Record {
    required: Some(1),
    fields: fields! {
        ["id"],
        "email" => email: text,
        "username" => username: text,
        "roles" => roles: texts,
        "preferences" => preferences: mapping,
        "groups" => groups: texts,
    },
};

const INPUT: Record<Input> = Record {
    required: None,
    fields: fields! {
        "name" => name: text,
        "size" => size: size,
        "extension" => extension: text,
        "id" => id: integer,
        "object_store_id" => object_store_id: text,
        "metadata" => metadata: mapping,
    },
};

const REQUEST: Record<Request> = Record {
    required: None,
    fields: fields! {
        "cores" => cores: |json| amount(json, count),
        "mem" => mem: |json| amount(json, quantity::gib),
        "gpus" => gpus: |json| amount(json, count),
        "walltime" => walltime: |json| amount(json, quantity::seconds),
        "accelerator" => accelerator: Json::data,
        "nodes" => cluster.nodes: one_or_more,
        "tasks" => cluster.tasks: one_or_more,
        "total_cores" => cluster.total_cores: |json| amount(json, count),
        "total_mem" => cluster.total_mem: |json| amount(json, quantity::gib),
        "total_gpus" => cluster.total_gpus: |json| amount(json, count),
        "exclusive" => cluster.exclusive: |json| flag(json).map(Data::Bool),
        "partition" => cluster.partition: |json| text(json).map(Data::Str),
        "account" => cluster.account: |json| text(json).map(Data::Str),
        "qos" => cluster.qos: |json| text(json).map(Data::Str),
    },
};

const HELD: Record<Held> = Record {
    required: Some(0),
    fields: fields! {
        "pool" => pool: text,
        "cores" => cores: |json| float(json, count),
        "mem" => mem: |json| float(json, quantity::gib),
        "gpus" => gpus: |json| float(json, count),
        "oversize" => oversize: flag,
    },
};

/// Galaxy's kinds of resource requirement. Those that hold `ram`, `memory`, `tmpdir` or `shm` are sizes, in MiB.
pub(super) const REQUIREMENTS: [&str; 13] = [
    "cores_min",
    "cores_max",
    "ram_min",
    "ram_max",
    "tmpdir_min",
    "tmpdir_max",
    "cuda_version_min",
    "cuda_compute_capability",
    "gpu_memory_min",
    "cuda_device_count_min",
    "cuda_device_count_max",
    "shm_size",
    "timelimit",
];

impl<T: Default> Record<T> {
    #[inline(always)]
    fn read(&self, json: &mut Json) -> Read<T> {
        let mut record = T::default();
        self.fill(json, &mut record).map(|()| record)
    }

    /// A key set to null counts as absent. Inlined, so that keys are compared with constants.
    #[inline(always)]
    fn fill(&self, json: &mut Json, record: &mut T) -> Read<()> {
        let (start, mut seen, mut given) = (json.start(), 0u32, 0u32);
        json.mapping(|json, key, bytes| {
            let Some(index) = self.fields.iter().position(|(name, _)| *name == key) else {
                return Err(unknown_key(key, bytes, &self.fields.iter().map(|(name, _)| *name).collect::<Vec<_>>()));
            };
            if seen & 1 << index != 0 {
                return Err(repeated_key(key, bytes));
            }
            seen |= 1 << index;
            if json.eat_null() {
                return Ok(());
            }
            given |= 1 << index;
            self.fields[index].1(json, record)
        })?;
        let lacking = self.required.filter(|index| given & 1 << index == 0);
        lacking.map_or(Ok(()), |index| Err(missing_key(self.fields[index].0, json.since(start))))
    }
}

#[cold]
fn repeated_key(key: &str, bytes: Range<usize>) -> Box<JobError> {
    key_error(format!("the key `{key}` is given twice"), bytes).help("keep one of them")
}

#[cold]
fn missing_key(key: &str, bytes: Range<usize>) -> Box<JobError> {
    JobError::new(format!("the key `{key}` is missing"), Some(bytes)).help(format!("add `{key}:`"))
}

fn key_error(message: String, bytes: Range<usize>) -> Box<JobError> {
    Box::new(JobError { is_in_key: true, ..*JobError::new(message, Some(bytes)) })
}

#[cold]
fn unknown_key(key: &str, bytes: Range<usize>, known: &[&str]) -> Box<JobError> {
    let elsewhere = match key {
        _ if REQUEST.fields.iter().any(|(name, _)| *name == key) => Some("request"),
        "roles" | "groups" | "email" | "username" | "preferences" => Some("user"),
        "version" | "requirements" => Some("tool"),
        _ => None,
    };
    let help = did_you_mean(key, known.iter().copied())
        .or_else(|| elsewhere.filter(|home| known.contains(home)).map(|home| format!("it belongs under `{home}`")))
        .unwrap_or_else(|| format!("the keys here are `{}`", known.join("`, `")));
    key_error(format!("unknown key `{}`", &key[..key.floor_char_boundary(80)]), bytes).help(help)
}

fn fill_job(json: &mut Json, job: &mut Job) -> Read<()> {
    if json.peek() != Some(b'{') {
        return Err(json.mismatch("a job: a mapping with the key `tool`"));
    }
    JOB.fill(json, job)
}

fn tool(json: &mut Json) -> Read<Tool> {
    if json.peek() == Some(b'{') { TOOL.read(json) } else { Ok(Tool { id: text(json)?, ..Tool::default() }) }
}

fn user(json: &mut Json) -> Read<User> {
    if json.peek() == Some(b'{') { USER.read(json) } else { Ok(User { email: text(json)?, ..User::default() }) }
}

fn requirements(json: &mut Json) -> Read<Vec<(Str, f64)>> {
    const MIB: f64 = (1 << 20) as f64;
    let mut found = Vec::new();
    json.mapping(|json, key, bytes| {
        let name =
            REQUIREMENTS.iter().find(|name| **name == key).ok_or_else(|| unknown_key(key, bytes, &REQUIREMENTS))?;
        let from_text: FromText = match *name {
            "timelimit" => quantity::seconds,
            _ if name.starts_with("cores") || name.starts_with("cuda") => count,
            _ => |text| Ok(quantity::size(text, MIB)? / MIB),
        };
        if !json.eat_null() {
            found.push((Str::from(*name), float(json, from_text)?));
        }
        Ok(())
    })?;
    Ok(found)
}

/// Text, or a number just as it was written, such as the version `1.10`.
fn text(json: &mut Json) -> Read<Str> {
    let start = json.start();
    match json.peek() {
        Some(b'"') => json.string(),
        Some(b'0'..=b'9') => json.data().map(|_| json.text_since(start).into()),
        _ => Err(json.mismatch("text")),
    }
}

fn texts(json: &mut Json) -> Read<Vec<Str>> {
    json.list(text)
}

fn mapping(json: &mut Json) -> Read<Data> {
    json.entries().map(Data::Map)
}

fn flag(json: &mut Json) -> Read<bool> {
    let start = json.start();
    match json.data()? {
        Data::Bool(flag) => Ok(flag),
        other => Err(json.unwanted(&other, start, "`true` or `false`")),
    }
}

/// A whole number, also in quotes, or else any text.
fn any_id(json: &mut Json) -> Read<(Option<i64>, Option<Str>)> {
    if json.peek() != Some(b'"') {
        return integer(json).map(|number| (Some(number), None));
    }
    let text = json.string()?;
    Ok(text.trim().parse().map_or((None, Some(text)), |number| (Some(number), None)))
}

fn integer(json: &mut Json) -> Read<i64> {
    if let Some(number) = json.short_integer() {
        return Ok(number);
    }
    let start = json.start();
    let value = json.data()?;
    let number = match &value {
        Data::Int(number) => Some(*number),
        Data::Float(number) => {
            Some(*number as i64).filter(|whole| *whole as f64 == *number && whole.unsigned_abs() <= 1 << 53)
        }
        Data::Str(text) => text.trim().parse().ok(),
        _ => None,
    };
    number.ok_or_else(|| json.unwanted(&value, start, "a whole number"))
}

fn one_or_more(json: &mut Json) -> Read<Data> {
    let start = json.start();
    match integer(json)? {
        number @ 1.. => Ok(Data::Int(number)),
        number => Err(json.unwanted(&Data::Int(number), start, "a whole number of one or more")),
    }
}

type FromText = fn(&str) -> Result<f64, String>;

fn count(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    number.ok_or_else(|| format!("`{text}` is not a number of zero or more"))
}

/// A number of zero or more. Text gives an integer where it can, since rule code may print it.
fn amount(json: &mut Json, from_text: FromText) -> Read<Data> {
    let start = json.start();
    match json.data()? {
        Data::Str(text) => {
            let number = from_text(&text).map_err(|message| JobError::new(message, Some(json.since(start))))?;
            Ok(if number as i64 as f64 == number { Data::Int(number as i64) } else { Data::Float(number) })
        }
        number if number.as_f64().is_some_and(|number| (0.0..f64::INFINITY).contains(&number)) => Ok(number),
        other => Err(json.unwanted(&other, start, "a number of zero or more")),
    }
}

fn float(json: &mut Json, from_text: FromText) -> Read<f64> {
    Ok(amount(json, from_text)?.as_f64().unwrap_or_default())
}

fn size(json: &mut Json) -> Read<i64> {
    if let Some(bytes) = json.short_integer() {
        return Ok(bytes);
    }
    let start = json.start();
    match amount(json, |text| quantity::size(text, 1.0))? {
        Data::Int(bytes) => Ok(bytes),
        Data::Float(bytes) if bytes < i64::MAX as f64 => Ok(libm::round(bytes) as i64),
        other => Err(json.unwanted(&other, start, "a size below 8 EiB")),
    }
}

fn moment(json: &mut Json) -> Read<i64> {
    let start = json.start();
    quantity::moment(&text(json)?).map_err(|message| JobError::new(message, Some(json.since(start))))
}

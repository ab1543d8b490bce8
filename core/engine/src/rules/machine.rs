//! allot's own keys, which say what a job needs of a machine and what machines a destination has.
//!
//! An entity keeps them in one table, with `accelerator` and `render` spread out as `accelerator.min_mem` and so on, so
//! that they merge key by key and each remembers where it was set.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;
use allot_base::source::yaml::Node;
use allot_base::source::{Problem, Span};
use allot_lang::script::{Language, Mode};
use allot_lang::value::Name;
use allot_model::gpu::{self, Accelerator, Catalogue, Invalid, Step};

use super::coerce;
use super::entity::Entity;
use super::field::{Field, Kind};
use super::read_file::{Reader, written};
use super::setting::{Form, Origin, Setting};
use super::table::Table;
use crate::render::Settings;

pub use super::field::keys;

/// The table as it would be written, with its code left as text.
pub fn dump(table: &Table) -> impl Iterator<Item = (&'static str, Data)> {
    keys(Kind::Destination).iter().filter_map(|key| Some((*key, gather(table, key)?)))
}

pub fn gather(table: &Table, key: &str) -> Option<Data> {
    let parts: Vec<(&str, Data)> =
        parts(table, key).map(|(part, setting)| (part, setting.form.unevaluated())).collect();
    if parts.is_empty() { table.get(key).map(|setting| setting.form.unevaluated()) } else { Some(Data::map(parts)) }
}

/// The settings under `accelerator` or `render`.
pub fn parts<'a>(table: &'a Table, key: &'a str) -> impl Iterator<Item = (&'a str, &'a Rc<Setting>)> {
    table
        .entries()
        .iter()
        .filter_map(move |(name, setting)| Some((name.strip_prefix(key)?.strip_prefix('.')?, setting)))
}

/// Where a value comes from. Only a file's text can be code: a submitter's never is.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    File { key: &'a Node, value: &'a Node, language: Language },
    Plain(Origin),
}

impl Source<'_> {
    /// The same for one key of a mapping, where it was written as one.
    fn part(self, names: &[&str]) -> Self {
        let Self::File { value, language, .. } = self else { return self };
        names.iter().find_map(|name| value.entry(name)).map_or(self, |(key, value)| Self::File { key, value, language })
    }

    fn origin(self) -> Origin {
        match self {
            Self::File { key, value, .. } => written(key, value),
            Self::Plain(origin) => origin,
        }
    }

    fn fixed(self, data: Data) -> Rc<Setting> {
        Setting::fixed(data, self.origin())
    }

    fn code(self, data: &Data, mode: Mode) -> Option<Rc<Setting>> {
        let (Self::File { value, language, .. }, Data::Str(text)) = (self, data) else { return None };
        Some(Setting::new(text.clone().into(), Form::code(text, mode, language, value.span), self.origin()))
    }
}

/// Lays one key over the entity's own. Toil's forms of `accelerator` set `gpus` too.
pub fn set(entity: &mut Entity, key: &str, data: &Data, source: Source) -> Result<(), Invalid> {
    let wrong = |what: &str| Invalid::expected(key, what, data);
    let one = |setting: Rc<Setting>| vec![(Name::new(key), setting)];
    let settings = match key {
        _ if *data == Data::Null => return Ok(()),
        "walltime" | "max_walltime" => one(match seconds(data) {
            Some(seconds) => source.fixed(gpu::number(seconds as f64)),
            None => code_unless_amount(source, data).ok_or_else(|| wrong(A_TIME))?,
        }),
        "exclusive" => one(match coerce::flag(data) {
            Some(flag) => source.fixed(Data::Bool(flag)),
            None => source.code(data, Mode::Expression).ok_or_else(|| wrong("true or false"))?,
        }),
        "queue" => one(match data {
            Data::Str(_) => source.code(data, Mode::Template).unwrap_or_else(|| source.fixed(data.clone())),
            Data::Int(number) => source.fixed(number.to_string().as_str().into()),
            _ => return Err(wrong("a name")),
        }),
        "accelerator" => accelerator(entity, data, source)?,
        "render" => Settings::read(data).map(|_| spread(key, data, source))?,
        // `nodes` are checked once every file has added to the catalogue.
        _ => one(source.fixed(data.clone())),
    };
    if !settings.is_empty() {
        entity.machine = Table::from_iter(settings).over(&entity.machine);
    }
    Ok(())
}

/// Takes over what rule code has changed of one key. What it left alone keeps its place, and stays code.
pub fn assign(entity: &mut Entity, key: &str, data: &Data, author: Span) -> Result<(), Invalid> {
    let before = gather(&entity.machine, key).unwrap_or_default();
    let changed = match data.as_map() {
        Some(parts) => Data::map(parts.iter().filter(|(part, value)| before.get(part) != Some(value)).cloned()),
        None if *data == before => Data::Null,
        None => data.clone(),
    };
    set(entity, key, &changed, Source::Plain(Origin::Assigned(author)))
}

pub const A_TIME: &str = "seconds, or a time such as `4h` or `1-12:00:00`";

pub fn seconds(data: &Data) -> Option<u64> {
    let seconds = data.as_f64().or_else(|| quantity::seconds(data.as_str()?).ok())?;
    (0.0..1e15).contains(&seconds).then(|| gpu::round_up(seconds))
}

/// Text such as `4x` or `-1h` is a slip in an amount, and is better reported as one than as code that does not parse.
fn code_unless_amount(source: Source, data: &Data) -> Option<Rc<Setting>> {
    let digits = data.as_str()?.trim().trim_start_matches('-');
    let unit = digits.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_amount = unit.len() < digits.len() && unit.trim().chars().all(char::is_alphabetic);
    source.code(data, Mode::Expression).filter(|_| !is_amount)
}

fn accelerator(entity: &mut Entity, data: &Data, source: Source) -> Result<Vec<(Name, Rc<Setting>)>, Invalid> {
    let is_size = |value: &&Data| value.as_str().is_some_and(|text| quantity::gib(text).is_ok());
    let min_mem = data.get("min_mem").filter(|value| !is_size(value));
    let code = min_mem.and_then(|value| code_unless_amount(source.part(&["min_mem"]), value));
    let need = match data.as_map().filter(|_| code.is_some()) {
        Some(entries) => Accelerator::read(&Data::map(entries.iter().filter(|(key, _)| key != "min_mem").cloned()))?,
        None => Accelerator::read(data)?,
    };
    if let Some(count) = need.count {
        match entity[Field::Gpus].as_ref().filter(|_| !matches!(source, Source::Plain(Origin::Assigned(_)))) {
            Some(gpus) if gpus.origin == Origin::Requirement => {
                entity[Field::Gpus] = Some(source.fixed(Data::Int(count.into())));
            }
            Some(gpus) if need.count_is_implied || gpus.value.as_f64() == Some(count.into()) => {}
            Some(gpus) => {
                let message = format!("`accelerator` asks for {count}, but `gpus` says {}", gpus.form.unevaluated());
                return Err(Invalid::new(message).help(String::from("give the count in only one of them")));
            }
            None => entity[Field::Gpus] = Some(source.fixed(Data::Int(count.into()))),
        }
    }
    let mut settings = spread("accelerator", &need.to_data(), source);
    settings.extend(code.map(|code| (Name::new("accelerator.min_mem"), code)));
    Ok(settings)
}

fn spread(key: &str, mapping: &Data, source: Source) -> Vec<(Name, Rc<Setting>)> {
    let entries = mapping.as_map().unwrap_or_default().iter().filter(|(_, value)| *value != Data::Null);
    let setting = |(part, value): &(Str, Data)| {
        let toils = if part == "vendor" { "brand" } else { part.trim_end_matches('s') };
        (Name::new(format!("{key}.{part}")), source.part(&[part, toils]).fixed(value.clone()))
    };
    entries.map(setting).collect()
}

impl Reader<'_> {
    /// Comes after the entry's other keys, so that its `gpus` is known.
    pub(super) fn machine_keys(&mut self, entity: &mut Entity, body: &Node) {
        for (key, value) in body.as_map().unwrap_or_default() {
            let Some(name) = key.as_str().filter(|name| keys(entity.kind).contains(name)) else { continue };
            if let Err(invalid) =
                set(entity, name, &value.to_data(), Source::File { key, value, language: self.language })
            {
                self.problems.push(problem(invalid, key, value));
            }
        }
    }
}

pub(super) fn problem<'a>(invalid: Invalid, mut key: &'a Node, mut value: &'a Node) -> Problem {
    let mut code = "invalid-value";
    for step in &invalid.path {
        match step {
            Step::Key(name) | Step::ValueOf(name) => {
                let entry = value.as_map().unwrap_or_default().iter().find(|(key, _)| key.key_text() == *name);
                (key, value) = entry.map_or((key, value), |(key, value)| (key, value));
            }
            Step::Item(index) => value = value.as_list().and_then(|items| items.get(*index)).unwrap_or(value),
        }
        if matches!(step, Step::Key(_)) {
            value = key;
            code = if invalid.message.contains("has no key") { "unknown-key" } else { code };
        }
    }
    let span: Span = if value.span.bytes().is_empty() { key.span } else { value.span };
    Problem::error(code, span, invalid.message).help("correct it, or leave it out").maybe_help(invalid.help)
}

pub type Nodes = Rc<[Rc<gpu::Node>]>;

/// What the rule set says of hardware, read once.
#[derive(Default)]
pub struct Machines {
    pub catalogue: Rc<Catalogue>,
    /// `global.gpu_models` of all files, as written.
    pub models: OrderedMap<Str, Data>,
    pub(super) nodes: Vec<(Rc<Setting>, Nodes)>,
    /// Whether any code may read the `render` variable.
    pub mentions_render: bool,
}

impl Machines {
    pub fn has_nodes(&self) -> bool {
        !self.nodes.is_empty()
    }

    /// The node types of every destination as written.
    pub fn all_nodes(&self) -> impl Iterator<Item = &Rc<gpu::Node>> {
        self.nodes.iter().flat_map(|(_, nodes)| nodes.iter())
    }

    /// A destination's node types, if it lists them.
    pub fn nodes_of(&self, destination: &Entity) -> Option<Result<Nodes, Invalid>> {
        let setting = destination.machine.get("nodes")?;
        let known = self.nodes.iter().find(|(written, _)| Rc::ptr_eq(written, setting));
        Some(known.map_or_else(|| self.read(setting), |(_, nodes)| Ok(nodes.clone())))
    }

    pub(super) fn read(&self, setting: &Setting) -> Result<Nodes, Invalid> {
        Ok(gpu::Node::read_all(&setting.form.unevaluated(), &self.catalogue)?.into_iter().map(Rc::new).collect())
    }
}

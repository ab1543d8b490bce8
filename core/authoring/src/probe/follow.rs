//! Follows values through code without running it, to learn which parts of a job it compares with what.
//!
//! Every branch is taken, and a variable stands for everything that is ever assigned to it.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::quantity;
use allot_lang::pattern;
use allot_lang::value::Operator;

use super::clue::{Clues, Path, Relation};
use super::term::{Function, Term};

#[derive(Clone)]
enum Symbolic {
    Constant(Data),
    Path(Path),
    /// A collection of any of these.
    Items(Rc<[Symbolic]>),
    Function(Rc<Function>),
}

/// The alternatives for one value.
type Alternatives = Vec<Symbolic>;

const MOST_MEANINGS: usize = 64;
const MOST_WORK: usize = 50_000;
const DEEPEST: usize = 120;
const DEEPEST_ITEMS: usize = 3;

/// Calls whose result stands for their receiver or arguments, as far as a comparison is concerned.
const TRANSPARENT: &[&str] = &[
    "abs",
    "ceil",
    "ceiling",
    "float",
    "floor",
    "frozenset",
    "int",
    "list",
    "loads",
    "lower",
    "max",
    "min",
    "parse_float",
    "parse_int",
    "parse_version",
    "round",
    "set",
    "sorted",
    "str",
    "strip",
    "to_float",
    "to_int",
    "to_lower",
    "to_string",
    "tuple",
    "upper",
    "Version",
];

pub(super) struct DataFlow<'a> {
    /// The value of a context variable.
    context: &'a dyn Fn(&str) -> Option<Data>,
    clues: &'a mut Clues,
    variables: OrderedMap<Str, Alternatives>,
    returned: Alternatives,
    work: usize,
    depth: usize,
}

impl<'a> DataFlow<'a> {
    /// Adds the clues in `code`, whose result is a condition if `is_condition`.
    pub fn follow(code: &Term, is_condition: bool, context: &'a dyn Fn(&str) -> Option<Data>, clues: &'a mut Clues) {
        let mut follower =
            Self { context, clues, variables: OrderedMap::default(), returned: Vec::new(), work: 0, depth: 0 };
        let result = follower.value(code);
        if is_condition {
            follower.test(&result);
        }
    }

    fn value(&mut self, term: &Term) -> Alternatives {
        if self.work > MOST_WORK || self.depth > DEEPEST {
            return Vec::new();
        }
        self.depth += 1;
        let mut meanings = self.evaluate(term);
        self.depth -= 1;
        self.work += 1 + meanings.len();
        meanings.truncate(MOST_MEANINGS);
        for path in meanings.iter().filter_map(Symbolic::as_path) {
            self.clues.note(path, Relation::Read);
        }
        meanings
    }

    fn evaluate(&mut self, term: &Term) -> Alternatives {
        match term {
            Term::Constant(data) => vec![Symbolic::Constant(data.clone())],
            Term::Name(name) => self.variables.get(name).cloned().unwrap_or_else(|| {
                vec![(self.context)(name).map_or_else(|| Symbolic::Path(Path::root(name)), Symbolic::Constant)]
            }),
            Term::List(items) => vec![Symbolic::items(self.all(items))],
            Term::Map(entries) => self.map(entries),
            Term::Attribute(value, name) => {
                let (value, key) = (self.value(value), Symbolic::Constant(Data::Str(name.clone())));
                let member = |meaning: &Symbolic| match meaning {
                    Symbolic::Path(path) => vec![Symbolic::Path(path.attribute(name))],
                    _ => self.item(core::slice::from_ref(meaning), core::slice::from_ref(&key)),
                };
                value.iter().flat_map(member).collect()
            }
            Term::Item(operands) => self.both(operands, Self::item),
            Term::Call { receiver, name, arguments } => {
                let receiver = receiver.as_ref().map(|receiver| self.value(receiver));
                let arguments: Vec<Alternatives> = arguments.iter().map(|argument| self.value(argument)).collect();
                self.call(receiver.as_deref(), name, &arguments)
            }
            Term::Binary(operator, operands) => {
                self.both(operands, |this, left, right| this.binary(*operator, left, right))
            }
            Term::In(operands) => self.both(operands, Self::membership),
            Term::Test(value) => {
                let value = self.value(value);
                self.test(&value);
                value
            }
            Term::Element(items) => elements(&self.value(items)),
            Term::Assign(name, value) => {
                let value = self.value(value);
                let known = self.variables.entry(name.clone()).or_default();
                *known = value.iter().chain(&*known).take(MOST_MEANINGS).cloned().collect();
                value
            }
            Term::Function(function) => vec![Symbolic::Function(function.clone())],
            Term::Return(value) => {
                let value = self.value(value);
                self.returned.extend(value.iter().cloned());
                value
            }
            Term::Either(options) => self.all(options),
            Term::Block(terms) => terms.iter().fold(Vec::new(), |_, term| self.value(term)),
        }
    }

    fn all(&mut self, terms: &[Term]) -> Alternatives {
        terms.iter().flat_map(|term| self.value(term)).collect()
    }

    fn both(
        &mut self,
        [left, right]: &[Term; 2],
        then: impl FnOnce(&mut Self, &[Symbolic], &[Symbolic]) -> Alternatives,
    ) -> Alternatives {
        let (left, right) = (self.value(left), self.value(right));
        self.work += left.len() * right.len();
        then(self, &left, &right)
    }

    fn map(&mut self, entries: &[[Term; 2]]) -> Alternatives {
        let mut known = Vec::new();
        for [key, value] in entries {
            let (key, value) = (self.value(key), self.value(value));
            let value = value.iter().find_map(Symbolic::to_data).unwrap_or_default();
            known.extend(constants(&key).find_map(Data::as_str).map(|key| (Str::from(key), value)));
        }
        // Maps can hold maps, so a few lines could describe one of any size.
        let is_small = crate::probe::clue::is_small(&Data::Map(known.as_slice().into()));
        is_small.then(|| Symbolic::Constant(Data::map(known))).into_iter().collect()
    }

    fn test(&mut self, value: &[Symbolic]) {
        paths(value).for_each(|path| self.clues.note(path, Relation::Tested));
    }

    /// Notes each path on either side against each constant on the other.
    fn relate(&mut self, left: &[Symbolic], right: &[Symbolic], relation: fn(&Data) -> Relation) {
        self.work += left.len() * right.len();
        for (one, other) in [(left, right), (right, left)] {
            for path in paths(one) {
                constants(other).for_each(|constant| self.clues.note(path, relation(constant)));
            }
        }
    }

    fn membership(&mut self, item: &[Symbolic], container: &[Symbolic]) -> Alternatives {
        // A key of a mapping, a part of a text, or an item of a collection.
        for member in self.item(container, item).iter().filter_map(Symbolic::as_path) {
            self.clues.note(member, Relation::Read);
        }
        self.relate(item, container, |part| Relation::Holds(part));
        let members: Alternatives = container.iter().filter(|it| it.as_path().is_none()).cloned().collect();
        self.relate(item, &elements(&members), |member| Relation::Equal(member));
        Vec::new()
    }

    fn item(&mut self, container: &[Symbolic], keys: &[Symbolic]) -> Alternatives {
        let mut found = Vec::new();
        for meaning in container {
            match meaning {
                Symbolic::Path(path) => found.extend(constants(keys).map(|key| Symbolic::Path(path.item(key)))),
                // `{p.name: p.value for p in job.parameters}`
                Symbolic::Items(names) if paths(names).any(Path::is_parameter_name) => {
                    found.extend(constants(keys).map(|key| Symbolic::Path(Path::parameters().item(key))));
                }
                Symbolic::Constant(Data::Map(entries)) => {
                    self.relate(keys, &elements(core::slice::from_ref(meaning)), |key| Relation::Equal(key));
                    let is_wanted =
                        |key: &str| paths(keys).next().is_some() || constants(keys).any(|it| it.as_str() == Some(key));
                    let wanted = entries.iter().take(1000).filter(|(key, _)| is_wanted(key));
                    found.extend(wanted.map(|(_, value)| Symbolic::Constant(value.clone())));
                }
                _ => found.extend(elements(core::slice::from_ref(meaning))),
            }
        }
        found
    }

    fn binary(&mut self, operator: Operator, left: &[Symbolic], right: &[Symbolic]) -> Alternatives {
        match operator {
            Operator::Equal | Operator::NotEqual => self.relate(left, right, |other| Relation::Equal(other)),
            Operator::BitAnd => self.relate(&elements(left), &elements(right), |other| Relation::Equal(other)),
            _ if operator as u8 > Operator::NotEqual as u8 => {
                self.relate(left, right, |other| Relation::Ordered(other))
            }
            _ => {
                paths(left).chain(paths(right)).for_each(|path| self.clues.note(path, Relation::Counted));
                return left.iter().flat_map(|a| right.iter().filter_map(|b| arithmetic(operator, a, b))).collect();
            }
        }
        Vec::new()
    }

    fn call(&mut self, receiver: Option<&[Symbolic]>, name: &str, arguments: &[Alternatives]) -> Alternatives {
        let argument = |index: usize| arguments.get(index).map_or(&[][..], Vec::as_slice);
        let (this, path) = (receiver.unwrap_or_default(), |path| vec![Symbolic::Path(path)]);
        let named = || constants(argument(1)).find(|name| name.as_str().is_some());
        if let (None, Some(own)) = (receiver, self.variables.get(name).cloned()) {
            return self.apply(&own, arguments);
        }
        match name {
            "get" | "pop" => return self.item(this, argument(0)),
            "getattr" => {
                return paths(argument(0))
                    .filter_map(|of| Some(Symbolic::Path(of.attribute(named()?.as_str()?))))
                    .collect();
            }
            "now" | "utcnow" | "today" | "localtime" | "gmtime" => self.clues.note(&Path::clock(), Relation::Read),
            "time" | "strftime" if paths(this).any(|it| it.is("time")) => {
                self.clues.note(&Path::clock(), Relation::Read)
            }
            "date" | "datetime" | "fromisoformat" if let Some(moment) = written_moment(arguments) => {
                self.clues.note(&Path::clock(), Relation::Ordered(&Data::Int(moment)));
            }
            "get_param_values" | "params_from_strings" => return path(Path::parameters()),
            "input_size" | "get_input_size" => return path(Path::size(named())),
            "get_input_dataset" | "get_input_datasets" => {
                let dataset = path(Path::dataset(named()));
                return if name.ends_with('s') { vec![Symbolic::items(dataset)] } else { dataset };
            }
            "get_dataset_size" => {
                return paths(argument(0)).map(|dataset| Symbolic::Path(dataset.attribute("file_size"))).collect();
            }
            "calculate_dataset_total" => return path(Path::dataset(None).attribute("file_size")),
            "job_args_match" => {
                constants(argument(2)).for_each(|wanted| self.clues.note_all(&Path::parameters(), wanted))
            }
            _ if name.starts_with("tool_version_") => {
                self.relate(&path(Path::root("tool").attribute("version")), argument(1), |it| Relation::Ordered(it));
            }
            "startswith" | "endswith" | "starts_with" | "ends_with" => {
                self.relate(this, &[argument(0), &elements(argument(0))].concat(), |it| Relation::Equal(it));
            }
            "contains" => return self.membership(argument(0), this),
            "intersection" | "isdisjoint" | "issubset" => return self.binary(Operator::BitAnd, this, argument(0)),
            "compile" => return argument(0).to_vec(),
            "match" | "search" | "fullmatch" => {
                let (patterns, text) =
                    if arguments.len() > 1 { (argument(0), argument(1)) } else { (this, argument(0)) };
                self.work += 500 * patterns.len();
                let examples = constants(patterns).filter_map(|pattern| pattern::example(pattern.as_str()?));
                let examples: Alternatives =
                    examples.map(|example| Symbolic::Constant(example.as_str().into())).collect();
                self.relate(text, &examples, |example| Relation::Equal(example));
            }
            "len" => {
                return paths(if receiver.is_some() { this } else { argument(0) })
                    .map(|of| Symbolic::Path(of.attribute("len")))
                    .collect();
            }
            "bool" => self.test(argument(0)),
            "any" | "all" if receiver.is_none() => self.test(&elements(argument(0))),
            "next" => return elements(argument(0)),
            _ if TRANSPARENT.contains(&name) => {
                let modules = ["math", "json", "helpers", "version"];
                let is_module =
                    |it: &&Symbolic| it.as_path().is_some_and(|path| modules.iter().any(|module| path.is(module)));
                let passed: Alternatives =
                    this.iter().filter(|it| !is_module(it)).chain(arguments.iter().flatten()).cloned().collect();
                paths(&passed).for_each(|path| self.clues.note(path, Relation::Converted));
                return passed;
            }
            _ if argument(0).iter().any(|it| matches!(it, Symbolic::Function(_))) => {
                let items = if receiver.is_some() { this } else { argument(1) };
                let results = self.apply(argument(0), &[elements(items)]);
                return if name == "map" { vec![Symbolic::items(results)] } else { items.to_vec() };
            }
            _ => return paths(this).map(|of| Symbolic::Path(of.attribute(name))).collect(),
        }
        Vec::new()
    }

    fn apply(&mut self, functions: &[Symbolic], arguments: &[Alternatives]) -> Alternatives {
        let outer = core::mem::take(&mut self.returned);
        for meaning in functions {
            let Symbolic::Function(function) = meaning else { continue };
            self.work += function.parameters.len();
            self.variables.extend(function.parameters.iter().cloned().zip(arguments.iter().cloned()));
            let result = self.value(&function.body);
            self.returned.extend(result);
        }
        core::mem::replace(&mut self.returned, outer)
    }
}

impl Symbolic {
    fn items(mut items: Alternatives) -> Self {
        items.retain(|item| item.height() < DEEPEST_ITEMS);
        items.truncate(MOST_MEANINGS);
        Self::Items(items.into())
    }

    fn height(&self) -> usize {
        if let Self::Items(items) = self { 1 + items.iter().map(Self::height).max().unwrap_or(0) } else { 0 }
    }

    fn as_path(&self) -> Option<&Path> {
        if let Self::Path(path) = self { Some(path) } else { None }
    }

    fn to_data(&self) -> Option<Data> {
        match self {
            Self::Constant(data) => Some(data.clone()),
            Self::Items(items) => Some(Data::list(constants(items).cloned())),
            _ => None,
        }
    }
}

/// The moment that a date's year, month and day, or its text, stand for.
fn written_moment(arguments: &[Alternatives]) -> Option<i64> {
    let constant = |index: usize| constants(arguments.get(index)?).next();
    if let Some(text) = constant(0)?.as_str() {
        return quantity::moment(&format!("{}T00:00:00Z", text.get(..10)?)).ok();
    }
    let part = |index| constant(index)?.as_f64().map(|part| part as i64);
    quantity::moment(&format!("{:04}-{:02}-{:02}T00:00:00Z", part(0)?, part(1)?, part(2)?)).ok()
}

fn paths(meanings: &[Symbolic]) -> impl Iterator<Item = &Path> {
    meanings.iter().filter_map(Symbolic::as_path)
}

fn constants(meanings: &[Symbolic]) -> impl Iterator<Item = &Data> {
    meanings.iter().filter_map(|meaning| if let Symbolic::Constant(data) = meaning { Some(data) } else { None })
}

fn elements(containers: &[Symbolic]) -> Alternatives {
    let mut found = Vec::new();
    for container in containers {
        let room = MOST_MEANINGS.saturating_sub(found.len());
        match container {
            Symbolic::Items(items) => found.extend(items.iter().take(room).cloned()),
            Symbolic::Path(path) => found.push(Symbolic::Path(path.element())),
            Symbolic::Constant(Data::List(items)) => {
                found.extend(items.iter().take(room).cloned().map(Symbolic::Constant))
            }
            Symbolic::Constant(Data::Map(entries)) => {
                found.extend(entries.iter().take(room).map(|(key, _)| Symbolic::Constant(Data::Str(key.clone()))));
            }
            _ => {}
        }
    }
    found
}

fn arithmetic(operator: Operator, left: &Symbolic, right: &Symbolic) -> Option<Symbolic> {
    let line = |meaning: &Symbolic| match meaning {
        Symbolic::Constant(data) => Some((0.0, data.as_f64()?)),
        Symbolic::Path(path) => Some((path.scale, path.offset)),
        _ => None,
    };
    let ((a, b), (c, d)) = (line(left)?, line(right)?);
    let (scale, offset) = match operator {
        _ if a != 0.0 && c != 0.0 => return None,
        Operator::Add => (a + c, b + d),
        Operator::Subtract => (a - c, b - d),
        Operator::Multiply => (a * d + c * b, b * d),
        Operator::Divide | Operator::FloorDivide if c == 0.0 => (a / d, b / d),
        Operator::Power if a == 0.0 && c == 0.0 => (0.0, libm::pow(b, d)),
        _ => return None,
    };
    Some(match left.as_path().or(right.as_path()) {
        Some(path) => Symbolic::Path(Path { scale, offset, ..path.clone() }),
        None => Symbolic::Constant(super::clue::number(offset)),
    })
}

//! From a few parameters to the whole state of a form, as Galaxy hands it to a rule.

use allot_base::data::Data;
use allot_base::json::{DocumentError, Read};
use allot_base::prelude::*;
use allot_base::source::did_you_mean;
use allot_model::job::Input as Dataset;

use super::field::{Field, plain};
use super::form::{self, Input, Shape, is_galaxys};

type Entries = Vec<(Str, Data)>;

/// The items of all repeats together, since those may hold each other.
const MOST_ITEMS: usize = 1000;

/// `given`, with the form's defaults for all else. It is an error to give what the form would not offer.
pub(super) fn strictly(form: &[Input], given: &Data, datasets: &[Dataset]) -> Read<Data> {
    Filler { form, datasets, is_strict: true, items: 0 }.group(form, given, "", Vec::new())
}

/// As [`strictly`], for values that were guessed from code: each conditional takes the case that offers the most of
/// them, and those that the form would not offer are left out.
pub(crate) fn loosely(form: &[Input], given: &Data, datasets: &[Dataset]) -> Data {
    Filler { form, datasets, is_strict: false, items: 0 }.group(form, given, "", Vec::new()).unwrap_or_default()
}

/// The values in a whole state that are not the form's defaults.
pub(crate) fn changed(inputs: &[&Input], state: &Data) -> Data {
    let entries = state.as_map().unwrap_or_default().iter().filter_map(|(name, value)| {
        let namesakes = inputs.iter().filter(|input| input.name == *name);
        let inner = |value| changed(&Vec::from_iter(namesakes.clone().flat_map(|input| input.inner())), value);
        let is_default = namesakes.clone().any(|input| input.field().is_some_and(|field| field.default == *value));
        let value = match value {
            _ if is_default || matches!(name.as_str(), "__current_case__" | "__index__") => return None,
            _ if value.get("$input").is_some() || namesakes.clone().next().is_none() && !is_galaxys(name) => {
                return None;
            }
            Data::Map(_) if !is_galaxys(name) => inner(value),
            Data::List(items) if items.iter().all(|item| item.as_map().is_some()) => {
                let items: Vec<Data> = items.iter().map(inner).filter(|item| *item != Data::Null).collect();
                if items.is_empty() { Data::Null } else { Data::list(items) }
            }
            _ => value.clone(),
        };
        (value != Data::Null).then(|| (name.clone(), value))
    });
    let entries: Entries = entries.collect();
    if entries.is_empty() { Data::Null } else { Data::map(entries) }
}

struct Filler<'a> {
    form: &'a [Input],
    datasets: &'a [Dataset],
    is_strict: bool,
    items: usize,
}

impl Filler<'_> {
    fn refuse(&self, fault: impl FnOnce() -> (String, String)) -> Read<()> {
        let error = |(message, help)| DocumentError::new(message, None).help(help);
        if self.is_strict { Err(error(fault())) } else { Ok(()) }
    }

    /// The dict of `inputs`, after the entries that it starts with.
    fn group(&mut self, inputs: &[Input], given: &Data, prefix: &str, mut entries: Entries) -> Read<Data> {
        for input in inputs {
            let value = self.input(input, given.get(&input.name), &[prefix, &input.name].concat())?;
            entries.push((input.name.clone(), value));
        }
        for (name, value) in given.as_map().unwrap_or_default() {
            if entries.iter().any(|(known, _)| known == name) {
                continue;
            } else if prefix.is_empty() && is_galaxys(name) {
                entries.push((name.clone(), value.clone()));
            } else {
                self.refuse(|| self.lacking(&[prefix, name].concat(), value))?;
            }
        }
        Ok(Data::map(entries))
    }

    fn lacking(&self, path: &str, mut value: &Data) -> (String, String) {
        let mut path = String::from(path);
        while let Some([(name, inner), ..]) = value.as_map() {
            (path, value) = (format!("{path}.{name}"), inner);
        }
        let help = form::nearest_path(self.form, &path).map(|near| format!("did you mean `{near}`?"));
        (format!("the tool has no parameter `{path}`"), help.unwrap_or("`allot tools --params` lists them".into()))
    }

    fn input(&mut self, input: &Input, given: Option<&Data>, path: &str) -> Read<Data> {
        if input.is_dict() && given.is_some_and(|given| given.as_map().is_none()) {
            let first = input.inner().first().map_or("NAME", |first| &first.name).to_owned();
            self.refuse(|| {
                (format!("`{path}` is a group of parameters"), format!("set one, such as `{path}.{first}`"))
            })?;
        }
        let inner = given.unwrap_or(&Data::Null);
        match &input.shape {
            Shape::Value(field) => self.value(field, given, path),
            Shape::Section(inputs) => self.group(inputs, inner, &[path, "."].concat(), Vec::new()),
            Shape::Repeat { inputs, usual, most } => self.repeat(inputs, [*usual, *most], inner, path),
            Shape::Conditional { test, cases } => self.conditional(test, cases, inner, path),
            Shape::Unknown => Ok(inner.clone()),
        }
    }

    /// Its items are given as a list, or under their numbers.
    fn repeat(&mut self, inputs: &[Input], [usual, most]: [usize; 2], given: &Data, path: &str) -> Read<Data> {
        let mut items: Vec<(usize, &Data)> = given.as_list().unwrap_or_default().iter().enumerate().collect();
        items.extend(given.as_map().unwrap_or_default().iter().filter_map(|(key, it)| Some((key.parse().ok()?, it))));
        let is_numbered =
            matches!(given, Data::Null | Data::List(_)) || given.as_map().is_some_and(|it| it.len() == items.len());
        if !is_numbered || items.iter().any(|(_, item)| item.as_map().is_none()) {
            let first = inputs.first().map_or("NAME", |first| &first.name);
            self.refuse(|| (format!("`{path}` is a repeat"), format!("number its items, as in `{path}.0.{first}`")))?;
        }
        let wanted = items.iter().map(|(index, _)| index.saturating_add(1)).fold(usual, usize::max);
        let room = most.min(MOST_ITEMS - self.items);
        if wanted > room {
            self.refuse(|| (format!("`{path}` takes at most {room} items"), "they are numbered from 0".into()))?;
        }
        self.items += wanted.min(room);
        let item = |index: usize| {
            let given = items.iter().find(|(number, _)| *number == index).map_or(&Data::Null, |(_, item)| item);
            self.group(inputs, given, &format!("{path}.{index}."), vec![("__index__".into(), Data::Int(index as i64))])
        };
        (0..wanted.min(room)).map(item).collect::<Read<Vec<_>>>().map(Data::list)
    }

    fn conditional(&mut self, test: &Input, cases: &[(Str, Vec<Input>)], given: &Data, path: &str) -> Read<Data> {
        let (Some(field), test_path) = (test.field(), format!("{path}.{}", test.name)) else { return Ok(Data::Null) };
        let case_of = |value: &Data| {
            let word =
                if let Data::Bool(flag) = value { Some(&*field.words[usize::from(*flag)]) } else { value.as_str() };
            cases.iter().position(|(name, _)| Some(name.as_str()) == word)
        };
        let inputs_of = |value: &Data| case_of(value).map_or(&[][..], |index| &cases[index].1);
        let mut chosen = self.value(field, given.get(&test.name), &test_path)?;
        if given.as_map().is_some() {
            let offered = |value: &Data| offered(inputs_of(value).iter(), given);
            let choices = field.options.iter().cloned().map(Data::Str);
            let choices = choices.chain([false, true].map(Data::Bool).into_iter().filter(|_| field.kind == "boolean"));
            let best =
                choices.fold(chosen.clone(), |best, other| if offered(&other) > offered(&best) { other } else { best });
            let has = |value: &Data, name: &Str| inputs_of(value).iter().any(|input| input.name == *name);
            let mut names = given.as_map().unwrap_or_default().iter().map(|(name, _)| name);
            if let Some(name) = names.find(|name| has(&best, name) && !has(&chosen, name)) {
                let message = || format!("the form has no `{path}.{name}` while `{test_path}` is `{}`", plain(&chosen));
                self.refuse(|| (message(), format!("set `{test_path}={}` too", plain(&best))))?;
            }
            if !self.is_strict && given.get(&test.name).is_none() {
                chosen = best;
            }
        }
        // Galaxy adds an empty case for an option that has no `<when>`.
        let number = Data::Int(case_of(&chosen).unwrap_or(cases.len()) as i64);
        let first = vec![(test.name.clone(), chosen.clone()), ("__current_case__".into(), number)];
        self.group(inputs_of(&chosen), given, &[path, "."].concat(), first)
    }

    fn value(&self, field: &Field, given: Option<&Data>, path: &str) -> Read<Data> {
        let Some(given) = given else { return Ok(self.dataset(field, path).unwrap_or_else(|| field.default.clone())) };
        if let Some(value) = field.accept(given) {
            return Ok(value);
        }
        self.refuse(|| {
            let near = did_you_mean(&plain(given), field.options.iter().map(Str::as_str));
            (format!("the form does not offer `{}` for `{path}`", plain(given)), near.unwrap_or_else(|| field.offer()))
        })?;
        // A guess that is not offered is there to meet no comparison, which the default may well do.
        let other = field.options.iter().cloned().map(Data::Str).find(|option| *option != field.default);
        Ok(other
            .and_then(|other| field.accept(&other))
            .or_else(|| self.dataset(field, path))
            .unwrap_or(field.default.clone()))
    }

    /// The job's input of this parameter's name. If the form cannot do without one, the first input serves.
    fn dataset(&self, field: &Field, path: &str) -> Option<Data> {
        let names =
            || self.datasets.iter().filter(|_| field.is_dataset()).map(|it| it.name.as_deref().unwrap_or("input"));
        let own = names().find(|name| name.replace('|', ".") == path || path.rsplit('.').next() == Some(name));
        let dataset = Data::map([("$input", own.or_else(|| names().next().filter(|_| !field.is_optional))?.into())]);
        Some(if field.is_multiple { Data::list([dataset]) } else { dataset })
    }
}

/// How well these inputs suit what was given: a point for each key that they have, and for each value that they take.
fn offered<'a>(inputs: impl Iterator<Item = &'a Input>, given: &Data) -> usize {
    let points = |input: &Input| {
        let value = given.get(&input.name)?;
        let item = value.as_list().and_then(<[Data]>::first).unwrap_or(value);
        let inside = input
            .field()
            .map_or_else(|| 2 * offered(input.inner().into_iter(), item), |it| usize::from(it.accept(value).is_some()));
        Some(inside.min(usize::from(u16::MAX)) + 1)
    };
    inputs.filter_map(points).fold(0, usize::saturating_add).min(usize::from(u16::MAX))
}

/// A state as Galaxy stores it, with the text of each number and checkbox turned into what a rule sees.
pub(super) fn typed(inputs: &[&Input], state: &Data) -> Data {
    let entry = |(name, value): &(Str, Data)| {
        let namesakes = || inputs.iter().filter(|input| input.name == *name);
        if value.as_str().is_none() {
            return (name.clone(), typed(&Vec::from_iter(namesakes().flat_map(|input| input.inner())), value));
        }
        // Each case of a conditional may have its own parameter of this name.
        let fields = || namesakes().filter_map(|input| input.field());
        let is_typed = fields().all(|field| ["integer", "float", "boolean"].contains(&field.kind.as_str()));
        (name.clone(), fields().find_map(|field| field.accept(value)).filter(|_| is_typed).unwrap_or(value.clone()))
    };
    match state {
        Data::List(items) => Data::list(items.iter().map(|item| typed(inputs, item))),
        Data::Map(entries) => Data::map(entries.iter().map(entry)),
        _ => state.clone(),
    }
}

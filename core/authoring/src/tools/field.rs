//! One parameter of a form, and the values that it takes.

use allot_base::data::Data;
use allot_base::prelude::*;

#[derive(Debug)]
pub(crate) struct Field {
    /// Galaxy's `type`, such as `select` or `data`.
    pub kind: Str,
    pub options: Vec<Str>,
    /// What the form shows for each option.
    pub option_labels: Vec<Str>,
    /// Whether the options come from the server's data, so that any text may be one.
    pub is_dynamic: bool,
    pub is_multiple: bool,
    pub is_optional: bool,
    pub default: Data,
    pub least: Option<f64>,
    pub most: Option<f64>,
    /// A checkbox's `falsevalue` and `truevalue`, which name the cases of a conditional.
    pub words: [Str; 2],
}

impl Field {
    pub fn has_fixed_options(&self) -> bool {
        self.kind == "select" && !self.is_dynamic
    }

    pub fn labelled_options(&self) -> impl Iterator<Item = (&Str, &Str)> {
        self.options.iter().zip(&self.option_labels)
    }

    pub fn is_dataset(&self) -> bool {
        self.kind == "data" || self.kind == "data_collection"
    }

    /// The value that a rule sees if the form is given this one, unless the form would not take it.
    pub fn accept(&self, given: &Data) -> Option<Data> {
        let is_within =
            |number: &f64| self.least.is_none_or(|it| it <= *number) && self.most.is_none_or(|it| *number <= it);
        let number = || {
            given
                .as_f64()
                .or_else(|| given.as_str()?.trim().parse().ok())
                .filter(|it: &f64| it.is_finite())
                .filter(is_within)
        };
        match (self.kind.as_str(), given) {
            (_, Data::Null) => (self.is_optional || self.default == Data::Null).then_some(Data::Null),
            ("select", _) if self.is_multiple => {
                let parts = || {
                    given
                        .as_str()
                        .filter(|_| self.option(given).is_none())
                        .map(|it| it.split(',').map(Data::from).collect())
                };
                let items = given.as_list().map(<[Data]>::to_vec).or_else(parts).unwrap_or_else(|| vec![given.clone()]);
                items.iter().map(|item| self.option(item)).collect::<Option<Vec<_>>>().map(Data::list)
            }
            ("select", _) => self.option(given),
            ("boolean", Data::Bool(_)) => Some(given.clone()),
            ("boolean", Data::Str(text)) => {
                let is_named = |flag: &bool| {
                    text.eq_ignore_ascii_case(&flag.to_string()) || self.words[usize::from(*flag)] == *text
                };
                [false, true].into_iter().find(is_named).map(Data::Bool)
            }
            ("integer", _) => number().filter(|it| libm::trunc(*it) == *it).map(|it| Data::Int(it as i64)),
            ("float", _) => number().map(Data::Float),
            ("boolean", _) | ("text", Data::List(_) | Data::Map(_)) => None,
            ("text", _) => Some(plain(given).as_str().into()),
            (_, Data::List(_) | Data::Map(_)) => Some(given.clone()),
            _ => (!self.is_dataset()).then(|| given.clone()),
        }
    }

    /// An option is text, even if it looks like a number or like `true`.
    fn option(&self, given: &Data) -> Option<Data> {
        let text = Some(plain(given)).filter(|_| given.as_list().is_none() && given.as_map().is_none())?;
        if self.is_dynamic {
            return Some(text.as_str().into());
        }
        let is_same_number = |option: &&Str| given.as_f64().is_some_and(|number| option.parse() == Ok(number));
        let exact = self.options.iter().find(|option| **option == text);
        exact.or_else(|| self.options.iter().find(is_same_number)).cloned().map(Data::Str)
    }

    /// What the form takes, in words.
    pub fn offer(&self) -> String {
        const MOST: usize = 12;
        let bounds =
            [(self.least, "from"), (self.most, "up to")].map(|(it, word)| it.map(|it| format!(" {word} {it}")));
        let bounds: String = bounds.into_iter().flatten().collect();
        match self.kind.as_str() {
            _ if self.has_fixed_options() => {
                let options: Vec<String> = self.options.iter().take(MOST).map(|it| format!("`{it}`")).collect();
                format!("it offers {}{}", options.join(", "), if self.options.len() > MOST { " and more" } else { "" })
            }
            _ if self.is_dataset() => "it takes a dataset: give the job an input of that name".into(),
            "boolean" => "it takes `true` or `false`".into(),
            "integer" => format!("it takes a whole number{bounds}"),
            "float" => format!("it takes a number{bounds}"),
            _ => "it takes text".into(),
        }
    }
}

/// Text without quotes, and anything else as JSON.
pub(super) fn plain(value: &Data) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

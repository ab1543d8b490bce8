//! An expression over the keys of a row.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::rules::RuleSet;
use allot_lang::script::{Code, Mode, ops};
use allot_lang::value::{AsContext, Context, Name, NameFilter, Outcome, Raised, Runtime, Value};

use super::row::Row;

pub(super) struct Filter<'a> {
    rules: &'a RuleSet,
    code: Code,
}

impl<'a> Filter<'a> {
    /// It is in the language of the rules, or in Python if they have both.
    pub fn new(rules: &'a RuleSet, text: &str) -> Result<Self, String> {
        let language = match rules.files() {
            [first, rest @ ..] if rest.iter().all(|file| file.language == first.language) => first.language,
            _ => rules.dump_language().unwrap_or_default(),
        };
        let code = Code::new(text.trim().into(), Mode::Expression, language, Span::default());
        code.program(rules.compiler()).map_err(|error| error.message.clone())?;
        Ok(Self { rules, code })
    }

    /// An amount that is not set is 0. Other keys are `None`, or empty text where the code cannot take that.
    pub fn admits(&self, row: &Row) -> Result<bool, String> {
        let row = Data::of(row);
        self.run(&row, &Data::Null).or_else(|_| self.run(&row, &"".into())).map_err(|raised| {
            let text = ops::text(&mut Runtime::default(), &Value::Exception(raised.exception().clone()));
            format!("{}: {}", raised.exception().class_name(), text.unwrap_or_default())
        })
    }

    fn run(&self, row: &Data, unset: &Data) -> Outcome<bool> {
        let (runtime, mut keys) = (&mut Runtime::default(), Vec::new());
        for (key, value) in row.as_map().unwrap_or_default() {
            let value = match (key.as_str(), value) {
                ("cores" | "mem" | "gpus", Data::Null) => &Data::Int(0),
                (_, Data::Null) => unset,
                _ => value,
            };
            keys.push((Name::new(key.clone()), runtime.value_of(value)?));
        }
        runtime.share_context(&Keys(keys.into()));
        let program = self.code.program(self.rules.compiler()).map_err(|error| Raised::value_error(&error.message))?;
        let result = program.run(runtime)?;
        ops::truth(runtime, &result)
    }
}

#[derive(Clone)]
struct Keys(Rc<[(Name, Value)]>);

impl Context for Keys {
    fn value(&self, name: &Name) -> Option<&Value> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    fn names(&self) -> Vec<Name> {
        self.0.iter().map(|(key, _)| key.clone()).collect()
    }

    fn weight(&self) -> usize {
        self.0.len()
    }
}

impl AsContext for Keys {
    fn as_context(&self) -> Option<(NameFilter, Rc<dyn Context>)> {
        let names = self.0.iter().map(|(key, _)| NameFilter::of(key)).reduce(NameFilter::with)?;
        Some((names, Rc::new(self.clone())))
    }
}

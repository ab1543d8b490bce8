//! An entry or rule as single values under dotted names, such as `cores`, `env.TMPDIR` and `scheduling.gpu`.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Span;
use allot_engine::rules::{Entity, Field, Form, Setting};
use allot_lang::script::{Language, Mode};

pub(super) const ENV_ORDER: &str = "env order";

#[derive(Clone)]
pub(super) struct Leaf {
    pub value: Data,
    /// Of its code, if it has any.
    language: Option<Language>,
    is_python_block: bool,
    pub span: Option<Span>,
    /// For a key that the format does not know.
    pub is_unknown: bool,
}

pub(super) type Leaves = OrderedMap<String, Leaf>;

impl Leaf {
    pub fn plain(value: Data, span: Option<Span>) -> Self {
        Self { value, language: None, is_python_block: false, span, is_unknown: false }
    }

    pub fn of(setting: &Setting) -> Self {
        let mut leaf = Self::plain(setting.form.unevaluated(), setting.span());
        setting.form.visit_code(&mut |code| leaf.language = Some(code.language));
        leaf.is_python_block = matches!(&setting.form, Form::Code(code) if code.language == Language::Python && code.mode != Mode::Template);
        leaf
    }

    /// Whether both are Python, and differ only in comments and blank lines.
    pub fn is_reformatted(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|leaf| leaf.value.as_str().filter(|_| leaf.is_python_block).and_then(bare));
        own.is_some() && own == others
    }
}

impl PartialEq for Leaf {
    fn eq(&self, other: &Self) -> bool {
        // NaN is not equal to itself.
        let is_same = self.value == other.value
            || (matches!(self.value, Data::Float(it) if it.is_nan()) && other.value.as_f64().is_some_and(f64::is_nan));
        is_same && self.language == other.language
    }
}

/// The code without its comments and blank lines. What stands in quotes is kept whole.
fn bare(code: &str) -> Option<String> {
    let (mut out, mut rest, mut quote) = (String::new(), code, None::<&str>);
    while let Some(letter) = rest.chars().next() {
        let mut length = letter.len_utf8();
        match (quote, letter) {
            (None, '\\') => return None,
            (Some(_), '\\') => length += rest[1..].chars().next()?.len_utf8(),
            (Some(closing), _) if rest.starts_with(closing) => (length, quote) = (closing.len(), None),
            (None, '"' | '\'') => {
                quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|opening| rest.starts_with(opening));
                length = quote?.len();
            }
            (None, '#') => {
                rest = rest.trim_start_matches(|letter| letter != '\n');
                continue;
            }
            (None, '\n') => out.truncate(out.trim_end().len()),
            _ => {}
        }
        out.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    Some(out.trim_end().trim_start_matches('\n').into())
}

/// All but its rules.
pub(super) fn leaves(entity: &Entity) -> Leaves {
    let mut all = Leaves::default();
    all.extend(entity.is_abstract.then(|| ("abstract".into(), Leaf::plain(Data::Bool(true), None))));
    for field in Field::ALL {
        let name = || [if field.is_oversize_key() { "oversize." } else { "" }, field.key()].concat();
        all.extend(entity[*field].as_ref().map(|setting| (name(), Leaf::of(setting))));
    }
    let mut order = Vec::new();
    for item in entity.env.items() {
        let mut leaf = Leaf::of(&item.setting);
        let mut name = item.name().map_or_else(|| format!("env.{}", leaf.value), |name| format!("env.{name}"));
        if let (Some(value), Some([_, _])) =
            (leaf.value.get("value").filter(|_| item.name().is_some()), leaf.value.as_map())
        {
            leaf.value = value.clone();
        }
        if all.contains_key(&name) {
            name = format!("{name} (item {})", order.len() + 1);
        }
        order.push(Data::from(&name["env.".len()..]));
        all.insert(name, leaf);
    }
    all.extend((order.len() > 1).then(|| (ENV_ORDER.into(), Leaf::plain(Data::list(order), None))));
    let tables = [
        ("", &entity.machine),
        ("params.", &entity.params),
        ("resubmit.", &entity.resubmit),
        ("context.", &entity.context),
    ];
    for (section, table) in tables {
        all.extend(table.entries().iter().map(|(name, setting)| (format!("{section}{name}"), Leaf::of(setting))));
    }
    for tag in entity.tags.all().iter().chain(entity.offered.all()) {
        all.insert(format!("scheduling.{}", tag.name), Leaf::plain(tag.tag_type.key().into(), tag.span));
    }
    for (name, setting) in entity.extras.entries() {
        all.insert(name.to_string(), Leaf { is_unknown: true, ..Leaf::of(setting) });
    }
    all
}

/// The names in either, the first one's first, whose values differ.
pub(super) fn differing<'a>(old: &'a Leaves, new: &'a Leaves) -> impl Iterator<Item = &'a String> {
    let names = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name)));
    names.filter(|name| old.get(*name) != new.get(*name))
}

/// Whether two merged entries, with their rules, have the same values.
pub(super) fn is_alike(old: &Entity, new: &Entity) -> bool {
    let id = |rule: &Entity| rule.has_written_id.then(|| rule.id.text());
    let mut rules = old.rules().iter().zip(new.rules());
    old.rules().len() == new.rules().len()
        && differing(&leaves(old), &leaves(new)).all(|name| name == "inherits")
        && rules.all(|((_, old), (_, new))| id(old) == id(new) && is_alike(old, new))
}

/// The name up to its first dot.
pub(super) fn section(name: &str) -> &str {
    name.split(['.', ' ']).next().unwrap_or_default()
}

//! The merged rules as one document.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_lang::script::Language;
use allot_lang::value::Name;

use super::entity::Entity;
use super::field::{Field, Kind};
use super::rule_set::RuleSet;
use super::setting::{Origin, Setting};
use super::table::Table;
use super::tags::{TagType, Tags};

impl RuleSet {
    /// One rule file that decides as all the loaded files do, with layering and `inherits` worked in. That needs their
    /// code to be in one language: see [`RuleSet::dump_language`].
    pub fn dump(&self) -> Data {
        let globals = &self.globals;
        let mut global = Vec::new();
        global.extend((self.dump_language() == Some(Language::Rhai)).then(|| ("language", "rhai".into())));
        global.extend(globals.default_inherits.as_ref().map(|name| ("default_inherits", name.form.unevaluated())));
        global.extend(table("context", &globals.context));
        global.extend(globals.resource_pool_store.clone().map(|store| ("resource_pool_store", store)));
        global.extend(mapping("gpu_models", self.machines.models.clone().into_iter().collect()));
        let sections = Kind::SECTIONS.into_iter().filter_map(|kind| {
            let mut holders = OrderedMap::<&Name, usize>::default();
            for (name, _) in self.entries(kind).values().flat_map(|entry| entry.entity.rules()) {
                *holders.entry(name).or_default() += 1;
            }
            let is_shared = |name: &Name| holders.get(name).is_some_and(|count| *count > 1);
            let entries = self.entries(kind).values().map(|it| (it.key.clone(), dump_with(&it.entity, &is_shared)));
            mapping(kind.section(), entries.collect())
        });
        Data::map(mapping("global", global).into_iter().chain(sections))
    }

    /// The language of the files' code, or `None` if they differ, which one file cannot express.
    pub fn dump_language(&self) -> Option<Language> {
        let has_code = |file: &&super::read_file::RuleFile| {
            file.definitions.iter().any(|it| !it.rules.is_empty() || !it.entity.code().is_empty())
        };
        let mut languages = self.files.iter().filter(has_code).map(|file| file.language);
        let first = languages.next().unwrap_or_default();
        languages.all(|language| language == first).then_some(first)
    }
}

pub fn dump_entity(entity: &Entity) -> Data {
    dump_with(entity, &|_| false)
}

/// A rule that several entries inherit runs once for a job that matches them all, so it needs an id if it has none.
fn dump_with(entity: &Entity, is_shared: &dyn Fn(&Name) -> bool) -> Data {
    let dump_rule = |(name, rule): &(Name, Rc<Entity>)| match dump_entity(rule) {
        Data::Map(keys) if !rule.has_written_id && is_shared(name) => {
            let id = ("id".into(), Data::Str(format!("inherited_{name}").into()));
            Data::Map([id].into_iter().chain(keys.iter().cloned()).collect())
        }
        dumped => dumped,
    };
    let is_written = |setting: &&Rc<Setting>| setting.origin != Origin::Implied;
    let field = |field: &Field| Some((field.key(), entity[*field].as_ref().filter(is_written)?.form.unevaluated()));
    let fields = |wanted: &dyn Fn(Field) -> bool| {
        Field::ALL.iter().filter(|it| wanted(**it)).filter_map(field).collect::<Vec<_>>()
    };
    let first = [Field::If, Field::Runner, Field::Cores, Field::Mem, Field::Gpus];
    let mut keys = Vec::new();
    keys.extend(entity.has_written_id.then(|| ("id", Data::Str(entity.id.text()))));
    keys.extend(entity.is_abstract.then_some(("abstract", Data::Bool(true))));
    keys.extend(first.iter().filter(|it| it.is_key_of(entity.kind)).filter_map(field));
    keys.extend(fields(&|field| field.is_key_of(entity.kind) && !first.contains(&field) && field != Field::Inherits));
    keys.extend(mapping("oversize", fields(&Field::is_oversize_key)));
    keys.extend(super::machine::dump(&entity.machine));
    keys.extend(table("context", &entity.context));
    keys.extend(list("env", entity.env.items().iter().map(|item| item.setting.form.unevaluated()).collect()));
    keys.extend(table("params", &entity.params));
    keys.extend(table("resubmit", &entity.resubmit));
    keys.extend(scheduling(if entity.offered.all().is_empty() { &entity.tags } else { &entity.offered }));
    keys.extend(list("rules", entity.rules().iter().map(dump_rule).collect()));
    let extras = entity.extras.entries().iter().map(|(name, it)| (name.text().clone(), it.form.unevaluated()));
    Data::map(keys.into_iter().map(|(key, value)| (Str::from(key), value)).chain(extras))
}

type Keyed = Option<(&'static str, Data)>;

fn scheduling(tags: &Tags) -> Keyed {
    let names = |tag_type| tags.of_type(tag_type).map(|tag| Data::Str(tag.name.text().clone())).collect();
    mapping("scheduling", TagType::ALL.into_iter().filter_map(|it| list(it.key(), names(it))).collect())
}

fn table(key: &'static str, table: &Table) -> Keyed {
    mapping(key, table.entries().iter().map(|(name, it)| (name.text().clone(), it.form.unevaluated())).collect())
}

fn mapping<K: Into<Str>>(key: &'static str, entries: Vec<(K, Data)>) -> Keyed {
    (!entries.is_empty()).then(|| (key, Data::map(entries)))
}

fn list(key: &'static str, items: Vec<Data>) -> Keyed {
    (!items.is_empty()).then(|| (key, Data::list(items)))
}

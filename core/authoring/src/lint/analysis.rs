//! What the checks look at, gathered once.

use core::ops::Range;

use allot_base::prelude::*;
use allot_base::source::yaml::Node;
use allot_base::source::{Place, Severity, Span};
use allot_engine::rules::{Definition, Entity, Entry, Field, Kind, RuleSet, Setting, Shape};
use allot_lang::pattern;
use allot_lang::script::python::ast::{Expr, Stmt};
use allot_lang::script::{Code, Language, Mode};
use allot_model::job::Job;

use super::failures::{self, Failure};
use super::free_names::{self, Read};
use super::tree;
use crate::probe::RealTools;
use crate::tools::Catalogue;

pub(super) struct Analysis<'a> {
    pub rules: &'a RuleSet,
    pub samples: &'a [Rc<Job>],
    /// The site's tools, as far as they are known.
    pub tools: Rc<RealTools>,
    /// Each entry and each rule, as written.
    pub stanzas: Vec<Stanza<'a>>,
    /// Each piece of code as written.
    pub blocks: Vec<Block<'a>>,
    /// The tools, roles, users and destinations that jobs can meet, with their default entry worked in.
    pub merged: Vec<Entry>,
    /// For each tool, role and user key: a text that it matches, if there is one.
    pub examples: OrderedMap<(Kind, Str), Option<String>>,
    pub failures: Vec<Failure>,
    /// False if part of a file could not be read, so that what seems to be missing may only be broken.
    pub all_loaded: bool,
    block_at: OrderedMap<Span, usize>,
    /// Positions in `merged`, by the span of a definition that went into them.
    heirs: OrderedMap<Span, Vec<usize>>,
}

/// An entry or a rule as one file has it.
#[derive(Clone, Copy)]
pub(super) struct Stanza<'a> {
    pub definition: &'a Definition,
    pub node: &'a Node,
    pub entity: &'a Entity,
}

impl<'a> Stanza<'a> {
    /// The section that it stands in.
    pub fn kind(&self) -> Kind {
        self.definition.entity.kind
    }

    pub fn is_rule(&self) -> bool {
        self.entity.kind == Kind::Rule
    }

    pub fn key_span(&self, key: &str) -> Option<Span> {
        self.node.entry(key).map(|(key, _)| key.span)
    }

    /// The name and value of each variable under `env`, in either form, or of each key under `params`.
    pub fn pairs(&self, section: &str) -> Vec<(&'a Node, &'a Node)> {
        let Some(node) = self.node.get(section) else { return Vec::new() };
        let listed =
            node.as_list().unwrap_or_default().iter().filter_map(|item| item.get("name").zip(item.get("value")));
        node.as_map().unwrap_or_default().iter().map(|(key, value)| (key, value)).chain(listed).collect()
    }
}

/// When a piece of code runs, which decides what it can see.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Field(Field),
    Env,
    Params,
    Resubmit,
}

impl Stage {
    /// Whether this is a rule's `if`, `execute` or `fail`.
    pub fn is_rule_code(self) -> bool {
        matches!(self, Self::Field(Field::If | Field::Execute | Field::Fail))
    }

    pub fn amount(self) -> Option<Field> {
        if let Self::Field(field) = self { Some(field).filter(|field| field.shape() == Shape::Amount) } else { None }
    }
}

pub(super) struct Block<'a> {
    pub stanza: Stanza<'a>,
    pub stage: Stage,
    /// The field, parameter or environment variable that it gives a value to.
    pub key: &'a str,
    pub code: &'a Code,
    parsed: Rc<Parsed>,
}

struct Parsed {
    tree: Vec<Stmt>,
    reads: Vec<Read>,
}

impl Block<'_> {
    /// Empty if the code does not parse.
    pub fn tree(&self) -> &[Stmt] {
        &self.parsed.tree
    }

    /// The names that it takes from outside itself.
    pub fn reads(&self) -> &[Read] {
        &self.parsed.reads
    }

    pub fn read_of(&self, name: &str) -> Option<&Read> {
        self.reads().iter().find(|read| read.name == name)
    }

    /// The expression that it ends in.
    pub fn result(&self) -> Option<&Expr> {
        tree::result(self.tree()).filter(|_| self.code.mode != Mode::Statements)
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        tree::expressions(self.tree())
    }

    pub fn text(&self, range: &Range<u32>) -> &str {
        self.code.text.get(range.start as usize..range.end as usize).unwrap_or_default()
    }

    pub fn is_python(&self) -> bool {
        self.code.language == Language::Python
    }
}

impl<'a> Analysis<'a> {
    pub fn new(rules: &'a RuleSet, samples: &'a [Rc<Job>], tools: &Catalogue) -> Self {
        let mut stanzas = Vec::new();
        for definition in rules.definitions() {
            stanzas.push(Stanza { definition, node: &definition.body, entity: &definition.entity });
            stanzas.extend(definition.rules.iter().map(|(node, entity)| Stanza { definition, node, entity }));
        }
        let (blocks, merged) = (blocks_of(&stanzas), merged_entries(rules));
        let block_at = blocks.iter().enumerate().map(|(index, block)| (block.code.span, index)).collect();
        let mut heirs = OrderedMap::<Span, Vec<usize>>::default();
        for (index, entry) in merged.iter().enumerate() {
            entry.lineage.iter().for_each(|definition| heirs.entry(definition.entity.span).or_default().push(index));
        }
        let keys = PATTERN_KINDS.into_iter().flat_map(|kind| rules.entries(kind).keys().map(move |key| (kind, key)));
        let examples = keys.map(|(kind, key)| ((kind, key.clone()), pattern::example(key))).collect();
        let all_loaded = rules.problems().iter().all(|it| it.severity < Severity::Error || it.code == "code-syntax");
        let tools = RealTools::of(tools, rules);
        let failures = failures::gather(rules, &tools, samples, all_loaded);
        Self { rules, samples, tools, stanzas, blocks, merged, examples, failures, all_loaded, block_at, heirs }
    }

    /// Where some bytes of a block's code stand in its file.
    pub fn span(&self, block: &Block, range: &Range<u32>) -> Span {
        block.code.locate(self.rules.sources(), range.clone())
    }

    /// The way back from a decision's place. In a template, it is the first piece of code that holds the place.
    pub fn span_of(&self, place: &Place) -> Option<Span> {
        let sources = self.rules.sources();
        let (number, file) = (0..).zip(&sources.0).find(|(_, file)| file.name == place.file)?;
        if file.is_template() {
            let mut spans = self.blocks.iter().map(|block| block.code.span).filter(|span| span.file == number);
            return spans
                .find(|span| (sources.place(*span).line..=sources.place(*span).end_line).contains(&place.line));
        }
        let bytes =
            file.written_offset(place.line, place.column)..file.written_offset(place.end_line, place.end_column);
        Some(Span::new(number, bytes))
    }

    pub fn block(&self, setting: &Setting) -> Option<&Block<'a>> {
        self.block_at.get(&setting.code()?.span).map(|index| &self.blocks[*index])
    }

    pub fn block_of(&self, entity: &Entity, field: Field) -> Option<&Block<'a>> {
        self.block(entity[field].as_ref()?)
    }

    /// A rule's `if`, `execute` and `fail`.
    pub fn rule_code(&self, rule: &Entity) -> impl Iterator<Item = &Block<'a>> {
        [Field::If, Field::Execute, Field::Fail].map(|field| self.block_of(rule, field)).into_iter().flatten()
    }

    /// The merged entries that a definition went into.
    pub fn heirs(&self, definition: &Definition) -> impl Iterator<Item = &Entry> {
        self.heirs.get(&definition.entity.span).into_iter().flatten().map(|index| &self.merged[*index])
    }

    pub fn merged_of(&self, kind: Kind) -> impl Iterator<Item = &Entry> {
        self.merged.iter().filter(move |entry| entry.entity.kind == kind)
    }

    /// The merged tools, roles and users.
    pub fn job_side(&self) -> impl Iterator<Item = &Entry> {
        self.merged.iter().filter(|entry| entry.entity.kind != Kind::Destination)
    }

    /// The destinations, unless they may not all be known.
    pub fn destinations(&self) -> &[Entry] {
        if self.all_loaded { self.rules.destinations() } else { &[] }
    }

    /// Whether any entry, rule or `global` section gives this variable under `context`.
    pub fn has_context_variable(&self, name: &str) -> bool {
        let tables = self.stanzas.iter().map(|stanza| &stanza.entity.context);
        tables.chain([&self.rules.globals().context]).any(|table| table.get(name).is_some())
    }

    pub fn default_of(&self, kind: Kind) -> Option<&Entity> {
        self.rules.default_entry(kind).map(|entry| &*entry.entity)
    }

    pub fn is_default(&self, kind: Kind, key: &str) -> bool {
        self.rules.default_entry(kind).is_some_and(|entry| entry.key == key)
    }

    /// The tools, roles and users as written, whose keys are patterns.
    pub fn patterns(&self) -> impl Iterator<Item = &'a Rc<Definition>> + use<'a> {
        self.rules.definitions().filter(|definition| PATTERN_KINDS.contains(&definition.entity.kind))
    }

    /// The entries whose key matches `text`. A pattern that meets a limit matches nothing here.
    pub fn matching(&self, kind: Kind, text: &str) -> Vec<&'a Entry> {
        self.rules.matching(kind, text).map(Iterator::collect).unwrap_or_default()
    }

    /// The distinct tool ids, roles or emails of the sample jobs.
    pub fn sampled(&self, kind: Kind) -> Vec<Str> {
        let mut seen = OrderedMap::default();
        for job in self.samples {
            match (kind, &job.user) {
                (Kind::Tool, _) => seen.extend([(job.tool.matching_id(), ())]),
                (Kind::User, Some(user)) => seen.extend([(user.email.clone(), ())]),
                (Kind::Role, Some(user)) => seen.extend(user.roles.iter().map(|role| (role.clone(), ()))),
                _ => {}
            }
        }
        seen.into_keys().collect()
    }

    /// "line 12", with the file's name if `other` is not in the file of `here`.
    pub fn line(&self, other: Span, here: Span) -> String {
        let place = self.rules.sources().place(other);
        if other.file == here.file { format!("line {}", place.line) } else { place.to_string() }
    }

    /// "rule `large` (line 12)", or "the rule on line 12".
    pub fn name_rule(&self, rule: &Entity, here: Span) -> String {
        let line = self.line(rule.span, here);
        if rule.has_written_id { format!("rule `{}` ({line})", rule.id.text()) } else { format!("the rule on {line}") }
    }

    /// Whether the text at `span` is in the file just as it was parsed, so that replacing it needs no escapes.
    pub fn is_written_as(&self, span: Span, text: &str) -> bool {
        self.rules.sources().text(span) == text
    }
}

pub(super) const PATTERN_KINDS: [Kind; 3] = [Kind::Tool, Kind::Role, Kind::User];

fn merged_entries(rules: &RuleSet) -> Vec<Entry> {
    let mut merged = Vec::new();
    for kind in PATTERN_KINDS {
        let default = rules.default_entry(kind);
        merged.extend(default.cloned());
        let is_default = |entry: &Entry| default.is_some_and(|default| default.key == entry.key);
        let concrete = rules.entries(kind).values().filter(|entry| !entry.entity.is_abstract && !is_default(entry));
        merged.extend(concrete.map(|entry| default.map_or_else(|| entry.clone(), |default| entry.inherit(default))));
    }
    merged.extend_from_slice(rules.destinations());
    merged
}

fn blocks_of<'a>(stanzas: &[Stanza<'a>]) -> Vec<Block<'a>> {
    let (mut blocks, mut cache) = (Vec::new(), OrderedMap::<(&str, Mode, Language), Rc<Parsed>>::default());
    for &stanza in stanzas {
        let mut add = |stage, key, setting: &'a Rc<Setting>| {
            setting.form.visit_code(&mut |code| {
                let parsed = cache.entry((&code.text, code.mode, code.language)).or_insert_with(|| {
                    let tree = tree::parse(code);
                    Rc::new(Parsed { reads: free_names::of(&tree), tree })
                });
                blocks.push(Block { stanza, stage, key, code, parsed: parsed.clone() });
            });
        };
        let entity = stanza.entity;
        for field in Field::ALL {
            entity.filled(*field).into_iter().for_each(|setting| add(Stage::Field(*field), field.key(), setting));
        }
        entity.env.items().iter().for_each(|item| add(Stage::Env, item.name().unwrap_or_default(), &item.setting));
        entity.params.entries().iter().for_each(|(name, setting)| add(Stage::Params, name, setting));
        entity.resubmit.entries().iter().for_each(|(name, setting)| add(Stage::Resubmit, name, setting));
    }
    blocks
}

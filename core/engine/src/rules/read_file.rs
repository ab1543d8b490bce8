//! Reads one file's sections. What is wrong is reported and left out, and reading goes on.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::{Node, Style};
use allot_base::source::{Problem, Span, nearest};
use allot_lang::script::{HAS_RHAI, Language, Mode};
use allot_lang::value::Name;

use super::entity::Entity;
use super::field::{Field, Kind};
use super::setting::{Form, Origin, Setting, value_of_node};
use super::table::Table;

/// One entry as one file has it, before any merging.
pub struct Definition {
    pub key: Str,
    pub key_node: Node,
    pub body: Node,
    pub entity: Rc<Entity>,
    /// Each rule with its YAML, including those that a repeated id drops.
    pub rules: Vec<(Node, Rc<Entity>)>,
}

/// The `global` section, of one file or of all.
#[derive(Clone, Default)]
pub struct Globals {
    pub default_inherits: Option<Rc<Setting>>,
    pub context: Table,
    /// The settings of the store that keeps pool usage. Hosts read them; the engine does not.
    pub resource_pool_store: Option<Data>,
}

#[derive(Default)]
pub struct RuleFile {
    pub document: Option<Node>,
    /// Whether its YAML was read without any problem.
    pub is_well_formed: bool,
    pub language: Language,
    pub globals: Globals,
    pub definitions: Vec<Rc<Definition>>,
}

pub const GLOBAL_KEYS: &[&str] = &["default_inherits", "context", "resource_pool_store", "language", "gpu_models"];

pub(super) struct Reader<'a> {
    pub language: Language,
    pub problems: &'a mut Vec<Problem>,
    /// Rules without an id so far, in all files.
    pub unnamed_rules: &'a mut usize,
}

impl Reader<'_> {
    pub fn file(mut self, document: Node) -> RuleFile {
        let mut file = RuleFile::default();
        if document.as_map().is_none() {
            let problem = Problem::error("wrong-type", document.span, format!("the file is {}", document.kind()));
            self.problems.push(problem.help("a rule file is a mapping with keys such as `tools:` and `destinations:`"));
        }
        let sections = || Kind::SECTIONS.iter().map(|kind| kind.section()).chain(["global"]);
        for (key, value) in document.as_map().unwrap_or_default() {
            // A key that only holds anchors for use further down is not ignored.
            if !sections().any(|section| key.as_str() == Some(section)) && !value.anchored {
                self.unknown_key(key, "at the top level", &document, &mut sections());
            }
        }
        if let Some((key, section)) = document.entry("global") {
            file.globals = self.globals(key, section);
        }
        for kind in Kind::SECTIONS {
            let Some((key, section)) = document.entry(kind.section()) else { continue };
            for (name, key, body) in self.mapping(key, section) {
                file.definitions.push(Rc::new(self.definition(kind, name, key, body)));
            }
        }
        RuleFile { language: self.language, document: Some(document), ..file }
    }

    fn globals(&mut self, key: &Node, section: &Node) -> Globals {
        let mut globals = Globals::default();
        for (name, key, value) in self.mapping(key, section) {
            match (name.as_str(), value.as_str()) {
                ("default_inherits" | "resource_pool_store", _) if value.is_null() => {}
                ("default_inherits", Some("")) => {}
                ("default_inherits", Some(_)) => {
                    globals.default_inherits = Some(Setting::fixed(value.to_data(), written(key, value)));
                }
                ("default_inherits", None) => self.wrong_type(key, value, "the name of an entry"),
                // Read with the other files', into the catalogue.
                ("gpu_models", _) => {}
                ("context", _) => globals.context = self.variables(key, value),
                ("resource_pool_store", _) if value.as_map().is_none() => self.wrong_type(key, value, "a mapping"),
                ("resource_pool_store", _) => globals.resource_pool_store = Some(value.to_data()),
                ("language", Some(name)) if name.eq_ignore_ascii_case("python") => self.language = Language::Python,
                ("language", Some(name)) if name.eq_ignore_ascii_case("rhai") => {
                    self.language = Language::Rhai;
                    if !HAS_RHAI && let Err(refusal) = self.language.parse("", Mode::Expression) {
                        let problem = Problem::error("wrong-type", value.span, refusal.message);
                        self.problems.push(problem.maybe_help(refusal.help));
                    }
                }
                ("language", _) => {
                    let message = format!("unknown language `{}`", value.key_text());
                    let problem = Problem::error("wrong-type", value.span, message);
                    self.problems.push(problem.help("write `python` or `rhai`"));
                }
                _ => self.unknown_key(key, "in `global`", section, &mut GLOBAL_KEYS.iter().copied()),
            }
        }
        globals
    }

    /// A `context` mapping, whose values are data and never code.
    pub fn variables(&mut self, key: &Node, mapping: &Node) -> Table {
        let variables = self.mapping(key, mapping).into_iter();
        variables.map(|(name, key, value)| (Name::new(name), plain_setting(key, value))).collect()
    }

    /// The entries of a mapping whose keys must be text.
    pub fn mapping<'n>(&mut self, key: &Node, mapping: &'n Node) -> Vec<(Str, &'n Node, &'n Node)> {
        if mapping.as_map().is_none() {
            self.wrong_type(key, mapping, "a mapping");
        }
        let named = mapping.as_map().unwrap_or_default().iter().filter_map(|(key, value)| {
            if key.as_str().is_none() {
                let message = format!("the key `{}` is {}, but must be text", key.key_text(), key.kind());
                self.problems.push(Problem::error("wrong-type", key.span, message).help("put it in quotes"));
                return None;
            }
            Some((key.key_text(), key, value))
        });
        named.collect()
    }

    pub fn wrong_type(&mut self, key: &Node, value: &Node, wanted: &str) {
        let (name, text) = (key.key_text(), value.key_text());
        let span = if value.span.bytes().is_empty() { key.span } else { value.span };
        let problem =
            Problem::error("wrong-type", span, format!("`{name}` takes {wanted}, but this is {}", value.kind()));
        // Other places may share the value of an anchor.
        let is_plain = value.style == Style::Plain && !value.anchored;
        self.problems.push(match value.scalar() {
            Some(Data::Null) => problem.help(format!("give `{name}` a value, or remove it")),
            Some(Data::Str(_))
                if wanted.starts_with("a list") && is_plain && !text.contains(['[', ']', '{', '}', ':']) =>
            {
                let is_name = |item: &str| !item.trim().contains([' ', ';', '|']) && !item.eq_ignore_ascii_case("none");
                let problem = problem.help(format!("write `[{text}]`")).guess_unless(text.split(',').all(is_name));
                problem.fix("make it a list", span, format!("[{text}]"))
            }
            Some(Data::Int(_) | Data::Bool(_)) if wanted.starts_with("text") && is_plain => {
                // Quotes around it keep `007` as written. They would turn `fail: false` into a refusal.
                let quotes = [span.start, span.end].map(|at| (Span { start: at, end: at, ..span }, "\"".into()));
                let problem = problem.help("put it in quotes").guess_unless(Field::named(&name).is_none());
                Problem { fix: Some(("quote it".into(), quotes.into())), ..problem }
            }
            _ if wanted.contains("text") => problem.help("put it in quotes"),
            None if value.style == Style::Flow && value.as_map().is_some() => {
                problem.help("braces start a YAML mapping; drop them, or put the value in quotes")
            }
            _ => problem.help(format!("write {wanted} here; check the indentation")),
        });
    }

    /// Warns about a key of `mapping` that is not among `known`.
    pub fn unknown_key(
        &mut self,
        key: &Node,
        place: &str,
        mapping: &Node,
        known: &mut dyn Iterator<Item = &'static str>,
    ) {
        let (name, known) = (key.key_text(), known.collect::<Vec<_>>());
        let problem = Problem::warning("unknown-key", key.span, format!("unknown key `{name}` {place} has no effect"));
        // `cpus` is one letter from `gpus`, but is other schedulers' word for cores.
        let in_our_words = name.to_ascii_lowercase().replace("cpus", "cores").replace("cpu", "cores");
        let meant = known.iter().copied().find(|known| *known == in_our_words);
        self.problems.push(match meant.or_else(|| nearest(&in_our_words, known.iter().copied())) {
            Some(meant) if mapping.get(meant).is_some() => problem.help(format!("did you mean `{meant}`?")),
            Some(meant) => {
                let problem = problem.help(format!("did you mean `{meant}`?")).guess_unless(false);
                problem.fix(format!("write `{meant}`"), key.span, meant)
            }
            None if known.len() <= 8 => problem.help(format!("the keys here are `{}`", known.join("`, `"))),
            None => problem.help("remove it, or move it under `params`, `env` or `context`"),
        });
    }

    pub fn error(&mut self, code: &'static str, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.problems.push(Problem::error(code, span, message).help(help));
    }
}

pub(super) fn written(key: &Node, value: &Node) -> Origin {
    Origin::Written { key: key.span, value: if value.span.bytes().is_empty() { key.span } else { value.span } }
}

pub(super) fn plain_setting(key: &Node, value: &Node) -> Rc<Setting> {
    Setting::new(value_of_node(value), Form::Fixed(value.to_data()), written(key, value))
}

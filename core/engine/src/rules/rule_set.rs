//! Loading rule files into a rule set, and looking entries up in it.

use allot_base::data::Data;
use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Problem, Severity, SourceFile, Sources, Span, yaml};
use allot_lang::pattern;
use allot_lang::script::{Code, Compiler};
use allot_lang::value::Outcome;

use super::entity::Entity;
use super::field::{Field, Kind};
use super::index::PatternIndex;
use super::layer::{Entries, Entry, Layering};
use super::machine::{self, Machines, problem};
use super::read_file::{Definition, Globals, Reader, RuleFile};
use super::selections;
use super::tags::{Tag, TagBits, TagType, Tags};

/// Loaded rules. Deciding never changes them.
#[derive(Default)]
pub struct RuleSet {
    sources: Sources,
    pub(super) files: Vec<RuleFile>,
    pub(super) problems: Vec<Problem>,
    pub(super) globals: Globals,
    /// The entries of each section, indexed by [`Kind`].
    pub(super) entries: [Rc<Entries>; 6],
    /// The patterns of the tools, roles and users, indexed by [`Kind`].
    patterns: [PatternIndex; 6],
    destinations: Vec<Entry>,
    /// The scheduling tags of each of `destinations`.
    pub offered: Vec<TagBits>,
    pub(super) machines: machine::Machines,
    compiler: Compiler,
    /// The object that rule code knows as `mapper`, kept from one decision to the next.
    pub mapper: core::cell::OnceCell<Rc<dyn core::any::Any>>,
    pub(crate) selections: selections::Selections,
    /// How much of [`limits::INHERITED`] inheritance has used so far.
    pub(super) merged: usize,
    /// The site's own `answers`, for each job that has none of that name. A live host is asked instead.
    pub answers: Rc<[(Str, Data)]>,
}

impl RuleSet {
    /// Loads files in order; later ones override earlier ones. The error holds every problem, errors first.
    pub fn load(files: Vec<SourceFile>) -> Result<Self, Vec<Diagnostic>> {
        Self::default().reload(files)
    }

    /// The same as [`RuleSet::load`], but quicker where the files are much like those that these rules came from.
    pub fn reload(&self, files: Vec<SourceFile>) -> Result<Self, Vec<Diagnostic>> {
        let rules = Self::load_after(self, files);
        if rules.problems.iter().all(|problem| problem.severity != Severity::Error) {
            return Ok(rules);
        }
        let mut diagnostics = rules.warnings();
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
        Err(diagnostics)
    }

    /// Loads whatever can be loaded. [`RuleSet::problems`] has the rest.
    pub fn load_leniently(files: Vec<SourceFile>) -> Self {
        Self::load_after(&Self::default(), files)
    }

    /// The same as [`RuleSet::load_leniently`], but quicker as [`RuleSet::reload`] is.
    pub fn reload_leniently(&self, files: Vec<SourceFile>) -> Self {
        Self::load_after(self, files)
    }

    /// The same rules, on a site that has lost the destinations with these ids.
    pub fn without_destinations(&self, ids: &[String]) -> Self {
        let mut rules = Self::load_after(self, self.sources.0.clone());
        let all = rules.destinations.drain(..).zip(rules.offered.drain(..));
        (rules.destinations, rules.offered) = all.filter(|(entry, _)| ids.iter().all(|id| entry.key != *id)).unzip();
        rules
    }

    fn load_after(earlier: &Self, files: Vec<SourceFile>) -> Self {
        let mut rules = Self { sources: Sources(files), answers: earlier.answers.clone(), ..Self::default() };
        let (mut bytes, mut unnamed_rules) = (0, 0);
        for number in 0..rules.sources.0.len() {
            bytes += rules.sources.0[number].text().len();
            let file = rules.read(earlier, number as u32, bytes, &mut unnamed_rules);
            rules.lay_over(&file);
            rules.files.push(file);
        }
        for kind in [Kind::Tool, Kind::Role, Kind::User] {
            rules.index_patterns(kind);
        }
        rules.prepare_destinations();
        rules.offered = rules.destinations.iter().map(|entry| TagBits::of(&entry.entity.offered)).collect();
        rules.prepare_machines();
        rules.check_pool_store();
        rules.problems.sort_by_key(|problem| problem.span);
        rules.problems.dedup();
        rules
    }

    /// Everything that loading found wrong. After a successful [`RuleSet::load`], these are all warnings.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        self.problems.iter().map(|problem| problem.clone().locate(&self.sources)).collect()
    }

    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Each file as written, in load order.
    pub fn files(&self) -> &[RuleFile] {
        &self.files
    }

    pub fn definitions(&self) -> impl Iterator<Item = &Rc<Definition>> {
        self.files.iter().flat_map(|file| &file.definitions)
    }

    /// The entry, and the rule if any, whose text holds `span`.
    pub fn written_in(&self, span: Span) -> Option<(&Rc<Definition>, Option<&Rc<Entity>>)> {
        let definitions = &self.files.get(span.file as usize)?.definitions;
        let definition = definitions.iter().find(|it| it.key_node.span.to(it.body.span).contains(span))?;
        Some((definition, definition.rules.iter().find(|(node, _)| node.span.contains(span)).map(|(_, rule)| rule)))
    }

    pub fn globals(&self) -> &Globals {
        &self.globals
    }

    /// One section after layering and `inherits`, but without the default entry worked in.
    pub fn entries(&self, kind: Kind) -> &Rc<Entries> {
        &self.entries[kind as usize]
    }

    /// The entry that `default_inherits` names in a section.
    pub fn default_entry(&self, kind: Kind) -> Option<&Entry> {
        self.entries(kind).get(self.globals.default_inherits.as_ref()?.value.as_str()?)
    }

    /// The tools, roles or users whose pattern matches the start of `subject`, weakest first.
    pub fn matching(&self, kind: Kind, subject: &str) -> Outcome<impl Iterator<Item = &Entry>> {
        let (entries, positions) = (self.entries(kind), self.patterns[kind as usize].matching(subject)?);
        Ok(positions.into_iter().map(|position| &entries[position as usize]))
    }

    /// The destinations that are not abstract, as jobs meet them: with the default entry worked in.
    pub fn destinations(&self) -> &[Entry] {
        &self.destinations
    }

    pub fn compiler(&self) -> &Compiler {
        &self.compiler
    }

    /// Why a piece of code does not compile, placed inside it.
    pub fn compile_problem(&self, code: &Code) -> Option<Problem> {
        let error = code.program(&self.compiler).err()?;
        let span = code.locate(&self.sources, error.range.clone());
        let problem = Problem::error("code-syntax", span, error.message.clone()).help(code.syntax_help());
        Some(problem.maybe_help(error.help.clone()))
    }

    pub(super) fn read(
        &mut self,
        earlier: &Self,
        number: u32,
        bytes_so_far: usize,
        unnamed_rules: &mut usize,
    ) -> RuleFile {
        let start = Span::new(number, 0..0);
        if bytes_so_far > limits::RULE_BYTES {
            let message = format!("the rule files are larger than {} MiB", limits::RULE_BYTES >> 20);
            self.problems.push(Problem::error("limit", start, message).help("check that these are the right files"));
            return RuleFile::default();
        }
        let source = &self.sources.0[number as usize];
        let known =
            earlier.files.get(number as usize).filter(|file| file.is_well_formed).and_then(|file| {
                yaml::reparse(earlier.sources.0[number as usize].text(), file.document.as_ref()?, source)
            });
        let (document, problems) =
            known.map_or_else(|| yaml::parse_leniently(source, number), |it| (Some(it), Vec::new()));
        let is_well_formed = problems.is_empty();
        let document = document.filter(|document| !document.is_null());
        if document.is_none() && problems.is_empty() {
            let problem = Problem::error("empty-file", start, "the file holds no rules");
            self.problems.push(problem.help("write `tools: {}` in it, or leave it out"));
        }
        self.problems.extend(problems);
        let reader = Reader { language: Default::default(), problems: &mut self.problems, unnamed_rules };
        document.map(|document| RuleFile { is_well_formed, ..reader.file(document) }).unwrap_or_default()
    }

    pub(super) fn lay_over(&mut self, file: &RuleFile) {
        // As in TPV, the code of rules and of a destination's name is only compiled when a job reaches it.
        for entity in file.definitions.iter().map(|definition| &definition.entity) {
            let name = entity[Field::DestinationName].as_ref().and_then(|name| name.code());
            for code in entity.code().into_iter().filter(|code| !name.is_some_and(|name| Rc::ptr_eq(name, code))) {
                self.problems.extend(self.compile_problem(code));
            }
        }
        let earlier = core::mem::take(&mut self.globals);
        self.globals = Globals {
            default_inherits: file.globals.default_inherits.clone().or(earlier.default_inherits),
            context: file.globals.context.over(&earlier.context),
            resource_pool_store: file.globals.resource_pool_store.clone().or(earlier.resource_pool_store),
        };
        self.globals.context.settle();
        for kind in Kind::SECTIONS {
            let written = file.definitions.iter().filter(|definition| definition.entity.kind == kind);
            let mut layering = Layering { problems: &mut self.problems, merged: &mut self.merged };
            layering.lay_over(Rc::make_mut(&mut self.entries[kind as usize]), written);
        }
    }

    fn index_patterns(&mut self, kind: Kind) {
        for (position, (key, entry)) in self.entries[kind as usize].iter().enumerate() {
            if let Err(error) = self.patterns[kind as usize].insert(key, position as u32) {
                self.problems.push(invalid_pattern(key, entry.entity.span, &error));
            }
        }
    }

    fn prepare_destinations(&mut self) {
        // A user-defined tool may only go where it is accepted by name.
        let mut base = Entity::new(Kind::Destination, Str::default(), Span::default());
        base.offered = Tags::new(vec![Tag::implied(TagType::Reject, "tool_type_user_defined")]);
        let base = Entry { key: Str::default(), entity: Rc::new(base), lineage: Rc::default() };
        let (default, entries) =
            (self.default_entry(Kind::Destination).cloned(), self.entries(Kind::Destination).clone());
        let mut layering = Layering { problems: &mut self.problems, merged: &mut self.merged };
        let base = default.map_or_else(|| base.clone(), |default| layering.inherit(&base, &default));
        let concrete = entries.values().filter(|entry| !entry.entity.is_abstract);
        self.destinations = concrete.map(|entry| layering.inherit(entry, &base)).collect();
    }

    fn check_pool_store(&mut self) {
        let Some((_, pool)) = self.entries(Kind::Pool).first() else { return };
        if self.globals.resource_pool_store.is_none() {
            let problem =
                Problem::error("pool-store", pool.entity.span, "there are pools, but nowhere to keep their usage");
            self.problems.push(problem.help("set `global.resource_pool_store`, or remove the pools"));
        }
    }
}

fn invalid_pattern(key: &str, span: Span, error: &pattern::PatternError) -> Problem {
    let problem = Problem::error("invalid-pattern", span, format!("`{key}` is not a valid pattern: {}", error.message));
    let unglobbed = key.replace("*.", "*").replace(".*", "*").replace('*', ".*");
    if pattern::check(&unglobbed).is_ok() {
        return problem.help(format!("keys are regular expressions, not globs; did you mean `{unglobbed}`?"));
    }
    problem.help("keys are regular expressions; put `\\` before a character that stands for itself")
}

impl RuleSet {
    pub fn machines(&self) -> &Machines {
        &self.machines
    }

    pub(crate) fn prepare_machines(&mut self) {
        let mut machines = Machines::default();
        let mut problems = Vec::new();
        for (key, models) in
            self.files.iter().filter_map(|file| file.document.as_ref()?.get("global")?.entry("gpu_models"))
        {
            let data = models.to_data();
            match Rc::make_mut(&mut machines.catalogue).extend(&data) {
                Ok(()) => machines.models.extend(data.as_map().unwrap_or_default().iter().cloned()),
                Err(invalid) => problems.push(problem(invalid, key, models)),
            }
        }
        for definition in self.definitions() {
            let Some(setting) = definition.entity.machine.get("nodes") else { continue };
            match (machines.read(setting), definition.body.entry("nodes")) {
                (Ok(nodes), _) => machines.nodes.push((setting.clone(), nodes)),
                (Err(invalid), entry) => problems.extend(entry.map(|(key, value)| problem(invalid, key, value))),
            }
        }
        machines.mentions_render = self.sources.0.iter().any(|file| file.text().contains("render."));
        self.machines = machines;
        self.problems.extend(problems);
    }
}

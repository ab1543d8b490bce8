//! Reads a pipeline's configs in order, through `includeConfig`, `profiles` and `if`.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::Warning;
use allot_model::gpu::{Container, listed, warning};

use super::groovy::{self, Evaluator, Excerpt, Expression, File, Form, Scope, Statement, Value};
use super::selectors::{ProcessScope, Selector};
use super::setting::{Setting, directive};

const MOST_INCLUDES: usize = 2000;
const DEEPEST: usize = 60;

/// Gives the text of the file at a path, or says why not.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<String, String>;

/// What the configs come to.
#[derive(Clone, Default)]
pub struct Configs {
    pub process: ProcessScope,
    pub params: Value,
    pub given: Scope,
    /// The `executor` and container scopes.
    scopes: Value,
}

impl Configs {
    /// For a script alone, whose parameters could be anything.
    pub fn unknown() -> Self {
        Self { params: Value::Unknown, ..Self::default() }
    }

    /// The executor of a process that names none.
    pub fn executor(&self) -> Value {
        self.scopes.get("executor").get("name")
    }

    pub fn container_engine(&self) -> Option<&'static str> {
        ENGINES.into_iter().find(|engine| self.scopes.get(engine).get("enabled") == Value::Bool(true))
    }

    /// Whether a container is told which cards the scheduler gave its task.
    pub fn passes_on_visible_devices(&self) -> bool {
        let kept = self.container_engine().and_then(|engine| self.scopes.get(engine).get("envWhitelist").source());
        kept.is_some_and(|names| names.contains("_VISIBLE_DEVICES"))
    }

    pub fn container(&self) -> Option<Container> {
        match self.container_engine()? {
            "docker" => Some(Container::Docker),
            "singularity" | "apptainer" => Some(Container::Apptainer),
            _ => None,
        }
    }
}

const ENGINES: [&str; 6] = ["docker", "podman", "singularity", "apptainer", "shifter", "charliecloud"];

/// Where in a config a statement stands.
#[derive(Clone, Default)]
struct Context {
    path: Vec<Str>,
    selector: Option<usize>,
    /// A condition around it that cannot be read.
    doubt: Option<Excerpt>,
    depth: usize,
}

#[derive(Clone)]
pub struct Reader<'a> {
    read_file: ReadFile<'a>,
    chosen: &'a [String],
    fixed_params: &'a [(Str, Data)],
    configs: Configs,
    declared: Vec<Str>,
    /// Profiles that were not chosen, and would have set a directive.
    passed_over: Vec<Str>,
    directives_set: usize,
    includes: usize,
    is_trial: bool,
    warnings: Vec<Warning>,
}

impl<'a> Reader<'a> {
    pub fn new(read_file: ReadFile<'a>, chosen: &'a [String], params: &'a [(Str, Data)], folder: Option<&str>) -> Self {
        let mut configs = Configs { params: Value::Map(Default::default()), ..Configs::default() };
        for (name, value) in params {
            configs.params.set(&name.split('.').map(Str::from).collect::<Vec<_>>(), value.into());
        }
        for name in ["projectDir", "baseDir", "workflow.projectDir"] {
            folder.inspect(|folder| configs.given.set(name, Value::text(folder)));
        }
        let profile = if chosen.is_empty() { "standard".into() } else { chosen.join(",") };
        configs.given.set("workflow.profile", Value::text(&profile));
        Self {
            read_file,
            chosen,
            fixed_params: params,
            configs,
            declared: Vec::new(),
            passed_over: Vec::new(),
            directives_set: 0,
            includes: 0,
            is_trial: false,
            warnings: Vec::new(),
        }
    }

    pub fn read(&mut self, path: &str) -> Result<(), String> {
        self.file(&File::new(path, &(self.read_file)(path)?), &Context::default(), Scope::default())
    }

    pub fn finish(mut self) -> Result<(Configs, Vec<Warning>), String> {
        if let Some(name) =
            self.chosen.iter().find(|name| *name != "standard" && !self.declared.iter().any(|it| it == *name))
        {
            let nearest = allot_base::source::nearest(name, self.declared.iter().map(Str::as_str));
            let remedy = nearest.map_or_else(
                || "if it is a site's, give the site's file as a config instead".into(),
                |nearest| format!("did you mean `{nearest}`?"),
            );
            return Err(format!("no config that was read has the profile `{name}`; {remedy}"));
        }
        if !self.passed_over.is_empty() {
            let names = listed(&self.passed_over.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>());
            let message = format!(
                "no profile was named, so what {names} would set is not read; name those that the run will use"
            );
            self.warnings.push(warning("profile-not-read", message));
        }
        let engine = self.configs.container_engine().map(Value::text);
        self.configs.given.set("workflow.containerEngine", engine.unwrap_or(Value::Unknown));
        Ok((self.configs, self.warnings))
    }

    fn file(&mut self, file: &Rc<File>, context: &Context, mut scope: Scope) -> Result<(), String> {
        let statements = groovy::statements(&groovy::tokens(file)?);
        scope.define_functions(&statements);
        self.statements(&statements, context, &mut scope)
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.configs.params, &self.configs.given, None)
    }

    fn not_read(&mut self, source: &Excerpt, what: &str) {
        let message = format!("{}: {what}; the rules do not see any sizes that it sets", source.place());
        self.warnings.push(warning("config-not-read", message));
    }

    fn statements(&mut self, statements: &[Statement], context: &Context, scope: &mut Scope) -> Result<(), String> {
        let context = &Context { depth: context.depth + 1, ..context.clone() };
        statements.iter().try_for_each(|statement| self.statement(statement, context, scope))
    }

    fn statement(&mut self, statement: &Statement, context: &Context, scope: &mut Scope) -> Result<(), String> {
        match statement {
            Statement::Define(..) => {}
            Statement::Declare(name, value) => scope.set(name, self.setting(value, context, scope).value),
            Statement::Assign(path, value) => {
                let setting = self.setting(value, context, scope);
                // The older parser lets a later line use what is assigned at the top.
                if let [name] = &path[..]
                    && (context.path.is_empty() || scope.has(name) && directive(name).is_none())
                {
                    scope.set(name, setting.value.clone());
                }
                self.assign(&[&context.path[..], path].concat(), context, setting);
            }
            Statement::Try(body) => self.statements(body, context, scope)?,
            Statement::If(condition, then, otherwise) => match self.evaluator().value(condition, scope).truth() {
                Some(holds) => self.statements(if holds { then } else { otherwise }, context, scope)?,
                None => {
                    let context = Context { doubt: Some(condition.source.clone()), ..context.clone() };
                    self.statements(then, &context, scope)?;
                    self.statements(otherwise, &context, scope)?;
                }
            },
            Statement::Block(path, body) if context.path.is_empty() && *path == ["profiles"] => {
                self.profiles(body.body().unwrap_or_default(), context, scope)?;
            }
            Statement::Block(path, body) => {
                let context = Context { path: [&context.path[..], path].concat(), ..context.clone() };
                self.statements(body.body().unwrap_or_default(), &context, &mut scope.clone())?;
            }
            Statement::Selector { by_label, pattern, body }
                if context.path == ["process"] && context.selector.is_none() =>
            {
                let new = Selector::new(*by_label, self.evaluator().value(pattern, scope).as_text(), &pattern.source);
                let selector = Some(self.configs.process.position_for(new));
                self.statements(body, &Context { selector, ..context.clone() }, &mut scope.clone())?;
            }
            // Nextflow ignores or refuses a selector anywhere else.
            Statement::Selector { .. } => {}
            Statement::Value(Expression { form: Form::Call { on: None, name, arguments }, .. })
                if let ("includeConfig", [path]) = (name.as_str(), &arguments[..]) =>
            {
                self.include(path, context, scope)?;
            }
            Statement::Value(Expression { form: Form::Call { name, .. }, .. }) if name == "println" => {}
            Statement::Value(code) | Statement::Return(code) => {
                scope.forget(&code.source);
                let is_in_process = context.path.first().is_some_and(|first| first == "process");
                let may_size = |word: &str| {
                    matches!(word, "process" | "includeConfig") || is_in_process && directive(word).is_some()
                };
                let may_set_params = code.source.words().next().is_some_and(|first| first == "params");
                if may_set_params || code.source.words().any(may_size) {
                    self.not_read(&code.source, "this statement cannot be read");
                }
            }
        }
        Ok(())
    }

    fn setting(&self, expression: &Expression, context: &Context, scope: &Scope) -> Setting {
        let mut evaluator = self.evaluator();
        let value = evaluator.value(expression, scope);
        match &context.doubt {
            Some(condition) => Setting::unknown(condition),
            None => {
                Setting { value, read_unset_param: evaluator.read_unset_param, ..Setting::written(expression, scope) }
            }
        }
    }

    fn assign(&mut self, path: &[Str], context: &Context, mut setting: Setting) {
        let Some((scope, rest)) = path.split_first() else { return };
        match (scope.as_str(), rest) {
            ("params" | "process", []) if let Value::Map(entries) = &setting.value => {
                for (key, value) in entries.iter() {
                    let part = Setting { source: setting.source.clone(), ..Setting::of(value.clone()) };
                    self.assign(&[scope.clone(), key.clone()], context, part);
                }
            }
            ("params", _)
                if self
                    .fixed_params
                    .iter()
                    .any(|(name, _)| rest.starts_with(&name.split('.').map(Str::from).collect::<Vec<_>>())) => {}
            ("params", _) => self.configs.params.set(rest, setting.value),
            // A selector may also be written as a key: `'withName:ALIGN' { ... }`.
            ("process", [key, rest @ ..])
                if let (Some((kind @ ("withName" | "withLabel"), pattern)), Some(source)) =
                    (key.split_once(':'), &setting.source) =>
            {
                let selector =
                    Some(self.configs.process.position_for(Selector::new(kind == "withLabel", Some(pattern), source)));
                self.assign(&[&path[..1], rest].concat(), &Context { selector, ..context.clone() }, setting);
            }
            ("process", [name, keys @ ..]) if let Some(name) = directive(name) => {
                let process = &mut self.configs.process;
                let directives = match context.selector.and_then(|at| process.selectors.get_mut(at)) {
                    Some(selector) => &mut selector.directives,
                    None => &mut process.defaults,
                };
                if let Some(merged) = merged(directives.get(name), keys, &setting) {
                    setting = Setting { source: setting.source, ..Setting::of(merged) };
                }
                directives.insert(name, setting);
                self.directives_set += 1;
            }
            ("executor", []) => self.configs.scopes.set(&[scope.clone(), "name".into()], setting.value),
            (name, [_]) if name == "executor" || ENGINES.contains(&name) => {
                self.configs.scopes.set(path, setting.value)
            }
            _ => {}
        }
    }

    fn include(&mut self, path: &Expression, context: &Context, scope: &Scope) -> Result<(), String> {
        let place = path.source.place();
        self.includes += 1;
        if self.includes > MOST_INCLUDES || context.depth > DEEPEST {
            return Err(format!("{place}: there are too many `includeConfig`s; does a file include itself?"));
        }
        for name in self.paths(path, scope) {
            match name.as_deref() {
                Some("/dev/null") => {}
                Some(name) if name.contains("://") => {
                    self.not_read(
                        &path.source,
                        &format!("`{name}` is not fetched (download it, and give it as a config)"),
                    );
                }
                Some(name) => {
                    let name = path.source.file.beside(name);
                    let is_sure = self.evaluator().value(path, scope).is_known();
                    let doubt = context.doubt.clone().or_else(|| (!is_sure).then(|| path.source.clone()));
                    match (self.read_file)(&name) {
                        Ok(text) => {
                            self.file(&File::new(&name, &text), &Context { doubt, ..context.clone() }, scope.clone())?
                        }
                        Err(why) => self.not_read(&path.source, &why),
                    }
                }
                None => self.not_read(&path.source, "the file that this line includes is known only in the run"),
            }
        }
        Ok(())
    }

    /// Each path that an `includeConfig` may come to.
    fn paths(&self, path: &Expression, scope: &Scope) -> Vec<Option<Str>> {
        match (self.evaluator().value(path, scope), &path.form) {
            (Value::Text(path), _) => vec![Some(path)],
            (_, Form::Choice(parts)) => parts[1..].iter().flat_map(|branch| self.paths(branch, scope)).collect(),
            _ => vec![None],
        }
    }

    /// They apply in the order in which they were chosen.
    fn profiles(&mut self, statements: &[Statement], context: &Context, scope: &Scope) -> Result<(), String> {
        let mut bodies = Vec::new();
        for statement in statements {
            match statement {
                Statement::Block(path, body) if let [name] = &path[..] => {
                    bodies.push((name, body.body().unwrap_or_default()))
                }
                Statement::Assign(_, code)
                | Statement::Value(code)
                | Statement::If(code, ..)
                | Statement::Block(_, code) => {
                    self.not_read(&code.source, "this is not a profile's block");
                }
                _ => {}
            }
        }
        self.declared.extend(bodies.iter().map(|(name, _)| Str::clone(name)));
        let standard = ["standard".to_owned()];
        for chosen in if self.chosen.is_empty() { &standard } else { self.chosen } {
            for (_, body) in bodies.iter().filter(|(name, _)| *name == chosen) {
                self.statements(body, context, &mut scope.clone())?;
            }
        }
        if self.chosen.is_empty() && !self.is_trial {
            for (name, body) in bodies.into_iter().filter(|(name, _)| *name != "standard") {
                let mut trial = Self { is_trial: true, ..self.clone() };
                let is_read = trial.statements(body, context, &mut scope.clone()).is_ok();
                if (!is_read || trial.directives_set > self.directives_set) && !self.passed_over.contains(name) {
                    self.passed_over.push(name.clone());
                }
            }
        }
        Ok(())
    }
}

/// A map that is given key by key, or again in another file, adds to the earlier one.
fn merged(old: Option<&Setting>, keys: &[Str], new: &Setting) -> Option<Value> {
    let file = |setting: &Setting| setting.source.as_ref().map(|source| Rc::as_ptr(&source.file));
    let mut whole = old.map(|old| old.value.clone()).filter(|old| matches!(old, Value::Map(_))).unwrap_or_default();
    match (keys, &new.value) {
        ([], Value::Map(entries)) if whole != Value::Null && old.and_then(file) != file(new) => {
            entries.iter().for_each(|(key, value)| whole.set(core::slice::from_ref(key), value.clone()));
        }
        ([], _) => return None,
        _ => whole.set(keys, new.value.clone()),
    }
    Some(whole)
}

//! What a Nextflow script defines and includes.

use allot_base::prelude::*;

use super::configs::Configs;
use super::groovy::{self, Evaluator, Excerpt, Expression, File, Form, Kind, Scope, Statement, Token, Value};
use super::selectors::Call;
use super::setting::{Setting, directive};

pub struct Script {
    pub file: Rc<File>,
    /// Each under its own name, and outside any workflow.
    pub processes: Vec<Call>,
    pub callers: Vec<Caller>,
    pub includes: Vec<Include>,
}

/// A workflow or a function. The entry workflow has no name.
pub struct Caller {
    pub name: Option<Str>,
    pub is_workflow: bool,
    /// The names in its body that may be calls.
    pub mentions: Vec<Str>,
}

pub struct Include {
    pub original: Str,
    pub name: Str,
    /// Without `.nf`. Nothing if it cannot be read.
    pub path: Option<String>,
    pub source: Excerpt,
}

impl Script {
    /// A script's own `params.x = ...` gives a parameter the value that no config gave it.
    pub fn read(file: Rc<File>, configs: &mut Configs) -> Result<Self, String> {
        let tokens = groovy::tokens(&file)?;
        let (statements, mut scope) = (groovy::statements(&tokens), Scope::default());
        scope.define_functions(&statements);
        for statement in &statements {
            let value = |code| Evaluator::new(&configs.params, &configs.given, None).value(code, &scope);
            match statement {
                Statement::Assign(path, code) => match &path[..] {
                    [params, name] if params == "params" && configs.params.get(name) == Value::Null => {
                        let value = value(code);
                        configs.params.set(&path[1..], value);
                    }
                    [name] => scope.set(name, value(code)),
                    _ => {}
                },
                Statement::Declare(name, code) => scope.set(name, value(code)),
                Statement::Block(path, body) if *path == ["params"] => declare_params(&tokens, body, configs),
                _ => {}
            }
        }
        let mut script = Self { file, processes: Vec::new(), callers: Vec::new(), includes: Vec::new() };
        script.find(&tokens, configs, &mut scope);
        Ok(script)
    }

    fn find(&mut self, mut tokens: &[Token], configs: &Configs, scope: &mut Scope) {
        while let [first, rest @ ..] = tokens {
            let taken = match rest {
                [name, body, ..] if let (Some(name), Some(body)) = (name.name(), body.inside('{')) => {
                    if first.is("process") {
                        self.processes.push(process(name, body, configs, scope));
                    } else if first.is("workflow") {
                        self.add_caller(Some(name), true, body);
                    }
                    if first.is("process") || first.is("workflow") { 2 } else { 0 }
                }
                [body, ..] if let Some(body) = body.inside('{').filter(|_| first.is("workflow")) => {
                    self.add_caller(None, true, body);
                    1
                }
                [name, list, body, ..] if first.is("def") && list.inside('(').is_some() => {
                    self.add_caller(name.name(), false, body.inside('{').unwrap_or_default());
                    3
                }
                [list, from, path, ..] if first.is("include") && from.is("from") => {
                    self.add_includes(list.inside('{').unwrap_or_default(), path, configs, scope);
                    3
                }
                _ => {
                    first.inside('{').inspect(|inside| self.find(inside, configs, scope));
                    0
                }
            };
            tokens = &rest[taken..];
        }
    }

    fn add_caller(&mut self, name: Option<&str>, is_workflow: bool, body: &[Token]) {
        let mut mentions = OrderedMap::default();
        note_mentions(body, &mut mentions);
        self.callers.push(Caller { name: name.map(Str::from), is_workflow, mentions: mentions.into_keys().collect() });
    }

    fn add_includes(&mut self, list: &[Token], path: &Token, configs: &Configs, scope: &mut Scope) {
        let text = match groovy::statements(core::slice::from_ref(path)).first() {
            Some(Statement::Value(code)) => Evaluator::new(&configs.params, &configs.given, None).value(code, scope),
            _ => Value::Unknown,
        };
        for item in list.split(Token::is_end) {
            let (Some(original), Some(name)) = (item.first().and_then(Token::name), item.last().and_then(Token::name))
            else {
                continue;
            };
            scope.set(name, Value::Unknown);
            if !text.as_text().is_some_and(|text| text.starts_with("plugin/")) {
                let file = text.as_text().map(|text| self.file.beside(text.trim_end_matches(".nf")));
                self.includes.push(Include {
                    original: original.into(),
                    name: name.into(),
                    path: file,
                    source: path.source.clone(),
                });
            }
        }
    }
}

/// `params { threads: Integer = 4 }`.
fn declare_params(tokens: &[Token], block: &Expression, configs: &mut Configs) {
    let lines = tokens.iter().find(|token| token.source.bytes == block.source.bytes).and_then(|it| it.inside('{'));
    for line in lines.unwrap_or_default().split(Token::is_end) {
        let default = groovy::statements(line.splitn(2, |token| token.is("=")).nth(1).unwrap_or_default());
        if let (Some(name), [Statement::Value(code)]) = (line.first().and_then(Token::name), &default[..])
            && configs.params.get(name) == Value::Null
        {
            let value = Evaluator::new(&configs.params, &configs.given, None).value(code, &Scope::default());
            configs.params.set(&[name.into()], value);
        }
    }
}

/// A process is called as `ALIGN(reads)`, `reads | ALIGN` or `ALIGN.recurse(reads)`, and not by `ALIGN.out`.
fn note_mentions(tokens: &[Token], found: &mut OrderedMap<Str, ()>) {
    for (at, token) in tokens.iter().enumerate() {
        let is = |at: usize, word: &str| tokens.get(at).is_some_and(|token| token.is(word));
        match &token.kind {
            Kind::Group(_, inside) => note_mentions(inside, found),
            Kind::Name
                if !is(at.wrapping_sub(1), ".") && !is(at + 1, "=") && (!is(at + 1, ".") || is(at + 2, "recurse")) =>
            {
                found.insert(token.source.text().into(), ());
            }
            _ => {}
        }
    }
}

fn process(name: &str, body: &[Token], configs: &Configs, scope: &Scope) -> Call {
    const SECTIONS: [&str; 9] = ["input", "output", "stage", "topic", "when", "script", "shell", "exec", "stub"];
    let is_section = |pair: &[Token]| pair[1].is(":") && SECTIONS.iter().any(|section| pair[0].is(section));
    let directives = &body[..body.windows(2).position(is_section).unwrap_or(body.len())];
    let mut call = Call { original: name.into(), name: name.into(), qualified: name.into(), ..Call::default() };
    add_directives(&mut call, groovy::statements(directives), configs, &mut scope.clone(), None);
    call
}

fn add_directives(
    call: &mut Call,
    statements: Vec<Statement>,
    configs: &Configs,
    scope: &mut Scope,
    doubt: Option<&Excerpt>,
) {
    let evaluate =
        |code: &Expression, scope: &Scope| Evaluator::new(&configs.params, &configs.given, None).value(code, scope);
    for statement in statements {
        let (name, arguments) = match statement {
            Statement::Value(Expression { form: Form::Call { on: None, name, arguments }, .. }) => (name, arguments),
            Statement::Assign(path, value) | Statement::Block(path, value) if path.len() == 1 => {
                (path[0].clone(), vec![value])
            }
            Statement::Declare(name, value) => {
                scope.set(&name, evaluate(&value, scope));
                continue;
            }
            Statement::If(condition, then, otherwise) => {
                let holds = evaluate(&condition, scope).truth();
                let doubt = doubt.or(holds.is_none().then_some(&condition.source));
                for (branch, _) in
                    [(then, false), (otherwise, true)].into_iter().filter(|(_, unless)| holds != Some(*unless))
                {
                    add_directives(call, branch, configs, scope, doubt);
                }
                continue;
            }
            Statement::Value(other) => {
                let name = other.source.words().next().and_then(directive);
                call.directives.extend(name.map(|name| (name, Setting::unknown(&other.source))));
                continue;
            }
            _ => continue,
        };
        if let ("label", [label]) = (name.as_str(), &arguments[..]) {
            match evaluate(label, scope) {
                Value::Text(label) if doubt.is_none() => call.labels.push(label),
                Value::Null => {}
                _ => call.unread_label = Some(label.source.clone()),
            }
        } else if let (Some(name), Some(setting)) = (directive(&name), setting(arguments, scope)) {
            let mut setting = doubt.map_or(setting, Setting::unknown);
            if let Some(earlier) = call.directives.get("pod").filter(|_| name == "pod") {
                let both = earlier.code.as_ref().zip(setting.code);
                setting = Setting {
                    code: both.map(|(first, second)| format!("[{first}, {second}].flatten()")),
                    value: Value::Unknown,
                    ..setting
                };
            }
            call.directives.insert(name, setting);
        }
    }
}

fn setting(arguments: Vec<Expression>, scope: &Scope) -> Option<Setting> {
    let mut arguments = arguments.into_iter();
    let mut first = arguments.next()?;
    let mut written = Setting::written(&first, scope);
    if let Form::Map(entries) = &mut first.form
        && !first.source.text().starts_with('[')
    {
        // The count of `accelerator 2, type: 'x'` is its limit, or its request if a limit is named.
        if let Some(count) = arguments.next() {
            let key = if first.source.words().any(|word| word == "limit") { "request" } else { "limit" };
            written.code = written
                .code
                .zip(scope.portable(&count.source))
                .map(|(named, count)| format!("{key}: {count}, {named}"));
            entries.insert(0, (Expression { form: Form::Literal(key.into()), source: count.source.clone() }, count));
        }
        written.code = written.code.map(|entries| format!("[{entries}]"));
    }
    Some(Setting { value: Evaluator::defer(first, scope), ..written })
}

//! Evaluates expressions, closures and functions.

use allot_base::limits;
use allot_base::prelude::*;

use super::builtins;
use super::file::Excerpt;
use super::syntax::{Expression, Form, Statement};
use super::value::{Closure, Entries, Gapped, Value};

/// Expressions that one value may take to work out.
const STEPS: usize = 10_000;
/// Items and bytes of text in one value.
const SIZE: usize = 20_000;

/// The variables and functions that code can see.
#[derive(Clone, Default)]
pub struct Scope(Entries);

impl Scope {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        Rc::make_mut(&mut self.0).insert(name.into(), value);
    }

    /// A function can be called above its definition.
    pub fn define_functions(&mut self, statements: &[Statement]) {
        for statement in statements {
            if let Statement::Define(name, function) = statement {
                self.set(name, Value::Closure(Closure { function: function.clone(), captured: None }));
            }
        }
    }

    /// Forgets each variable that this code, which is not run, may have changed.
    pub fn forget(&mut self, code: &Excerpt) {
        for word in code.words() {
            if self.0.get(word).is_some_and(|value| !matches!(value, Value::Closure(_))) {
                self.set(word, Value::Unknown);
            }
        }
    }

    /// The code's text, if it would mean the same in another file.
    pub fn portable(&self, code: &Excerpt) -> Option<String> {
        (!code.words().any(|word| self.has(word))).then(|| code.text().into())
    }
}

/// Gives `task.NAME`.
type TaskProperty<'a> = &'a dyn Fn(&mut Evaluator, &str) -> Value;

pub struct Evaluator<'a> {
    params: &'a Value,
    /// The names that Nextflow provides and that are known before the run, such as `projectDir` and `workflow.profile`.
    given: &'a Scope,
    task: Option<TaskProperty<'a>>,
    steps: usize,
    depth: usize,
    /// The code read a parameter that has no value, as one has that is meant to be given to the run.
    pub read_unset_param: bool,
}

enum Flow {
    Next(Value),
    Return(Value),
}

impl<'a> Evaluator<'a> {
    pub fn new(params: &'a Value, given: &'a Scope, task: Option<TaskProperty<'a>>) -> Self {
        Self { params, given, task, steps: 0, depth: 0, read_unset_param: false }
    }

    /// What a closure gives, or any other value as it is.
    pub fn resolve(&mut self, value: &Value) -> Value {
        match value {
            Value::Closure(closure) => self.call(closure, Vec::new(), &Scope::default()),
            _ => value.clone(),
        }
    }

    /// The expression as a closure, to be evaluated for each task.
    pub fn defer(expression: Expression, scope: &Scope) -> Value {
        let function = match expression.form {
            Form::Closure(function) => function,
            _ => Rc::new(super::syntax::Function { parameters: Vec::new(), body: vec![Statement::Value(expression)] }),
        };
        Value::Closure(Closure { function, captured: Some(scope.0.clone()) })
    }

    pub fn value(&mut self, expression: &Expression, scope: &Scope) -> Value {
        self.steps += 1;
        if self.steps > STEPS || self.depth >= limits::NESTING {
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.form(&expression.form, scope);
        self.depth -= 1;
        let may_grow = !matches!(expression.form, Form::Name(_) | Form::Member(_));
        value.filter(|value| !may_grow || value.fits(&mut { SIZE }, 0)).unwrap_or(Value::Unknown)
    }

    fn values(&mut self, expressions: &[Expression], scope: &Scope) -> Vec<Value> {
        expressions.iter().map(|expression| self.value(expression, scope)).collect()
    }

    fn form(&mut self, form: &Form, scope: &Scope) -> Option<Value> {
        Some(match form {
            Form::Other => return None,
            Form::Integer(number) => Value::Integer(*number),
            Form::Decimal(number) => Value::Decimal(*number),
            Form::Literal(text) => Value::Text(text.clone()),
            Form::Joined(parts) => {
                let mut joined = Gapped::default();
                for part in parts {
                    joined.push(shown(&self.value(part, scope), part, scope));
                }
                joined.into()
            }
            Form::Name(name) => match name.as_str() {
                "null" => Value::Null,
                "true" | "false" => Value::Bool(name == "true"),
                "params" => self.params.clone(),
                name => scope.0.get(name).or(self.given.0.get(name))?.clone(),
            },
            Form::List(items) => Value::List(self.values(items, scope).into()),
            Form::Map(entries) => {
                let mut map = OrderedMap::default();
                for (key, value) in entries {
                    map.insert(self.value(key, scope).as_text()?.into(), self.value(value, scope));
                }
                Value::Map(map.into())
            }
            Form::Closure(function) => {
                Value::Closure(Closure { function: function.clone(), captured: Some(scope.0.clone()) })
            }
            Form::Member(parts) => self.member(&parts[0], &parts[1], scope)?,
            Form::Call { on, name, arguments } => {
                let arguments = self.values(arguments, scope);
                let Some(on) = on else {
                    let Value::Closure(closure) = scope.0.get(name)? else { return None };
                    return Some(self.call(closure, arguments, scope));
                };
                match on.source.text().trim_start_matches("nextflow.util.") {
                    class @ ("Math" | "MemoryUnit" | "Duration") => builtins::class_method(class, name, &arguments)?,
                    _ => match self.value(on, scope) {
                        Value::Closure(closure) if name == "call" => self.call(&closure, arguments, scope),
                        on => builtins::method(&on, name, &arguments)?,
                    },
                }
            }
            Form::Not(operand) => Value::Bool(!self.value(operand, scope).truth()?),
            Form::Binary(operator, operands) => self.binary(operator, &operands[0], &operands[1], scope)?,
            Form::Cast(value, kind) => builtins::cast(&self.value(value, scope), kind)?,
            Form::Choice(parts) => {
                let branch = if self.value(&parts[0], scope).truth()? { 1 } else { 2 };
                self.value(&parts[branch], scope)
            }
        })
    }

    fn member(&mut self, of: &Expression, key: &Expression, scope: &Scope) -> Option<Value> {
        let key = self.value(key, scope);
        match of.source.text() {
            "task" => Some(self.task?(self, key.as_text()?)),
            "workflow" => self.given.0.get(format!("workflow.{}", key.as_text()?).as_str()).cloned(),
            "params" => {
                let value = self.params.get(key.as_text()?);
                self.read_unset_param |= value.truth() == Some(false);
                Some(value)
            }
            _ => builtins::member(&self.value(of, scope), &key),
        }
    }

    fn binary(&mut self, operator: &str, first: &Expression, second: &Expression, scope: &Scope) -> Option<Value> {
        let left = self.value(first, scope);
        if operator == "?:" {
            return Some(if left.truth()? { left } else { self.value(second, scope) });
        }
        if matches!(operator, "&&" | "||") {
            let decisive = operator == "||";
            if left.truth() == Some(decisive) {
                return Some(Value::Bool(decisive));
            }
            let right = self.value(second, scope).truth()?;
            return (right == decisive || left.truth().is_some()).then_some(Value::Bool(right));
        }
        let right = self.value(second, scope);
        if operator == "+" && matches!(left, Value::Text(_) | Value::Gapped(_)) {
            let mut joined = left.shown()?;
            joined.push(shown(&right, second, scope));
            return Some(joined.into());
        }
        builtins::operate(operator, &left, &right)
    }

    fn call(&mut self, closure: &Closure, arguments: Vec<Value>, caller: &Scope) -> Value {
        let mut scope = closure.captured.clone().map_or_else(|| caller.clone(), Scope);
        let mut arguments = arguments.into_iter();
        for parameter in &closure.function.parameters {
            scope.set(parameter, arguments.next().unwrap_or(Value::Unknown));
        }
        let (Flow::Next(value) | Flow::Return(value)) = self.run(&closure.function.body, &mut scope);
        value
    }

    fn run(&mut self, statements: &[Statement], scope: &mut Scope) -> Flow {
        if self.depth >= limits::NESTING {
            return Flow::Return(Value::Unknown);
        }
        self.depth += 1;
        let mut flow = Flow::Next(Value::Null);
        for statement in statements {
            flow = self.step(statement, scope);
            if matches!(flow, Flow::Return(_)) {
                break;
            }
        }
        self.depth -= 1;
        flow
    }

    fn step(&mut self, statement: &Statement, scope: &mut Scope) -> Flow {
        let (name, value) = match statement {
            Statement::Value(expression) => {
                // It may be a loop that returns, or a method that changes a list.
                return match self.value(expression, scope) {
                    Value::Unknown if !expression.source.text().starts_with("print") => Flow::Return(Value::Unknown),
                    value => Flow::Next(value),
                };
            }
            Statement::Return(expression) => return Flow::Return(self.value(expression, scope)),
            Statement::Try(body) => return self.run(body, scope),
            Statement::If(condition, then, otherwise) if let Some(holds) = self.value(condition, scope).truth() => {
                return self.run(if holds { then } else { otherwise }, scope);
            }
            Statement::Declare(name, value) => (name, value),
            Statement::Assign(path, value) if let [name] = &path[..] => (name, value),
            _ => return Flow::Return(Value::Unknown),
        };
        let value = self.value(value, scope);
        scope.set(name, value.clone());
        Flow::Next(value)
    }
}

fn shown(value: &Value, expression: &Expression, scope: &Scope) -> Gapped {
    // Nobody means `--account=null`: the parameter is left for the run to give.
    let is_left_to_run = *value == Value::Null && expression.source.text().starts_with("params.");
    value.shown().filter(|_| !is_left_to_run).unwrap_or_else(|| Gapped::gap(scope.portable(&expression.source)))
}

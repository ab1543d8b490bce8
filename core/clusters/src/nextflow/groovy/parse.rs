//! Tokens to statements. It never fails: what it does not know becomes [`Form::Other`].

use allot_base::limits;
use allot_base::prelude::*;

use super::file::Excerpt;
use super::syntax::{Expression, Form, Function, Statement};
use super::tokens::{Kind, Part, Token};

/// From the loosest to the tightest.
const OPERATORS: [&str; 8] = ["||", "&&", "== != <=> ==~ =~", "< <= > >= in as", ".. ..< <<", "+ -", "* / %", "**"];

pub fn statements(tokens: &[Token]) -> Vec<Statement> {
    block(tokens, 0)
}

fn block(tokens: &[Token], depth: usize) -> Vec<Statement> {
    let mut found = Vec::new();
    for mut line in tokens.split(Token::is_end) {
        while let Some(source) = span(line) {
            let parsed = if depth < limits::NESTING { statement(line, depth + 1) } else { None };
            let (next, rest) = parsed.unwrap_or((Statement::Value(Expression { form: Form::Other, source }), &[]));
            found.push(next);
            line = rest;
        }
    }
    found
}

fn span(tokens: &[Token]) -> Option<Excerpt> {
    Some(tokens.first()?.source.through(&tokens.last()?.source))
}

/// The first statement of a line, and what follows it.
fn statement(line: &[Token], depth: usize) -> Option<(Statement, &[Token])> {
    let braces = |token: &Token| Some(block(token.inside('{')?, depth));
    let whole = match line {
        [first, condition, rest @ ..] if first.is("if") => {
            let at = rest.iter().position(|token| token.is("else")).unwrap_or(rest.len());
            let branch = |tokens: &[Token]| match tokens {
                [only] if let Some(body) = braces(only) => body,
                _ => block(tokens, depth),
            };
            let condition = expression(condition.inside('(')?, depth)?;
            Statement::If(condition, branch(&rest[..at]), branch(rest.get(at + 1..).unwrap_or_default()))
        }
        [first, body, ..] if first.is("try") => Statement::Try(braces(body)?),
        [first, rest @ ..] if first.is("return") => Statement::Return(expression(rest, depth)?),
        [first, colon, pattern, body, rest @ ..]
            if colon.is(":") && (first.is("withName") || first.is("withLabel")) =>
        {
            let pattern = match pattern.name() {
                Some(name) => Expression { form: Form::Literal(name.into()), source: pattern.source.clone() },
                None => expression(core::slice::from_ref(pattern), depth)?,
            };
            return Some((Statement::Selector { by_label: first.is("withLabel"), pattern, body: braces(body)? }, rest));
        }
        [kind, name, list, body] if kind.name().is_some() && list.inside('(').is_some() && name.name().is_some() => {
            let function = Function { parameters: parameters(list.inside('(')?), body: braces(body)? };
            Statement::Define(name.name()?.into(), Rc::new(function))
        }
        [kind, name, equals, rest @ ..] if kind.name().is_some() && name.name().is_some() && equals.is("=") => {
            Statement::Declare(name.name()?.into(), expression(rest, depth)?)
        }
        _ => return statement_with_path(line, depth),
    };
    Some((whole, &[]))
}

fn statement_with_path(line: &[Token], depth: usize) -> Option<(Statement, &[Token])> {
    let (mut path, mut rest) = (Vec::new(), line);
    while let [first, after @ ..] = rest
        && let Some(key) = key(first)
    {
        path.push(key);
        rest = after;
        match rest {
            [dot, after @ ..] if dot.is(".") => rest = after,
            _ => break,
        }
    }
    let source = span(line)?;
    let whole = match (&path[..], rest) {
        ([_, ..], [equals, value @ ..]) if equals.is("=") => Statement::Assign(path, expression(value, depth)?),
        ([_, ..], [sign, value @ ..]) if let Some(at) = ["+=", "-=", "*=", "/="].iter().position(|it| sign.is(it)) => {
            let operands = [expression(&line[..line.len() - rest.len()], depth)?, expression(value, depth)?];
            let form = Form::Binary(["+", "-", "*", "/"][at], operands.into());
            Statement::Assign(path, Expression { form, source })
        }
        ([_, ..], [body, after @ ..]) if body.inside('{').is_some() => {
            return Some((Statement::Block(path, expression(&rest[..1], depth)?), after));
        }
        // A call with no brackets, such as `cpus 4`.
        ([name], [next, ..]) if is_argument(next, rest.len()) && line[0].name().is_some() => {
            let form = Form::Call { on: None, name: name.clone(), arguments: arguments(rest, depth)? };
            Statement::Value(Expression { form, source })
        }
        _ => Statement::Value(expression(line, depth)?),
    };
    Some((whole, &[]))
}

fn is_argument(first: &Token, count: usize) -> bool {
    match first.kind {
        Kind::Name => !first.is("in") && !first.is("as"),
        Kind::Group(bracket, _) => {
            bracket == '(' && count > 1 && first.source.file.text[..first.source.bytes.start].ends_with(' ')
        }
        Kind::Symbol => first.is("!"),
        _ => true,
    }
}

fn key(token: &Token) -> Option<Str> {
    match &token.kind {
        Kind::Text(parts) if let [Part::Literal(text)] = &parts[..] => Some(text.as_str().into()),
        _ => token.name().map(Str::from),
    }
}

fn parameters(tokens: &[Token]) -> Vec<Str> {
    let name = |one: &[Token]| one.split(|token| token.is("=")).next()?.last()?.name().map(Str::from);
    tokens.split(|token| token.is(",")).filter_map(name).collect()
}

fn arguments(tokens: &[Token], depth: usize) -> Option<Vec<Expression>> {
    let (mut plain, mut named) = (Vec::new(), Vec::new());
    for item in tokens.split(|token| token.is(",")).filter(|item| !item.is_empty()) {
        match item {
            [name, colon, value @ ..] if colon.is(":") => {
                let name = match key(name) {
                    Some(key) => Expression { form: Form::Literal(key), source: name.source.clone() },
                    None => expression(&item[..1], depth)?,
                };
                named.push((name, expression(value, depth)?));
            }
            _ => plain.push(expression(item, depth)?),
        }
    }
    if let (Some((first, _)), Some((_, last))) = (named.first(), named.last()) {
        let source = first.source.through(&last.source);
        plain.insert(0, Expression { form: Form::Map(named), source });
    }
    Some(plain)
}

/// All of the tokens as one expression. Nothing only if there are none.
fn expression(tokens: &[Token], depth: usize) -> Option<Expression> {
    let (source, mut parser) = (span(tokens)?, Parser { rest: tokens, depth });
    let parsed = parser.choice().filter(|_| parser.rest.iter().all(Token::is_end));
    Some(parsed.unwrap_or(Expression { form: Form::Other, source }))
}

struct Parser<'a> {
    rest: &'a [Token],
    /// Counts every link of a chain too, as each makes the tree deeper.
    depth: usize,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<&'a Token> {
        self.rest.split_off_first()
    }

    fn eat(&mut self, word: &str) -> bool {
        self.rest.first().is_some_and(|token| token.is(word)) && self.next().is_some()
    }

    fn eat_group(&mut self, bracket: char) -> Option<&'a Token> {
        self.rest.first()?.inside(bracket)?;
        self.next()
    }

    fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth < limits::NESTING).then_some(())
    }

    fn choice(&mut self) -> Option<Expression> {
        self.deepen()?;
        let first = self.binary(0)?;
        if self.eat("?:") {
            return Some(joined("?:", first, self.choice()?));
        }
        if !self.eat("?") {
            return Some(first);
        }
        let then = self.choice()?;
        let otherwise = self.eat(":").then(|| self.choice())??;
        let source = first.source.through(&otherwise.source);
        Some(Expression { form: Form::Choice([first, then, otherwise].into()), source })
    }

    fn binary(&mut self, loosest: usize) -> Option<Expression> {
        let (depth, mut left) = (self.depth, self.unary()?);
        while let Some((level, operator)) = self.operator(loosest) {
            self.deepen()?;
            left = if operator == "as" {
                let mut name = self.next()?;
                while self.eat(".") {
                    name = self.next()?;
                }
                let source = left.source.through(&name.source);
                Expression { form: Form::Cast(left.into(), name.name()?.into()), source }
            } else {
                joined(operator, left, self.binary(level + 1)?)
            };
        }
        self.depth = depth;
        Some(left)
    }

    fn operator(&mut self, loosest: usize) -> Option<(usize, &'static str)> {
        let mut levels = OPERATORS.iter().enumerate().skip(loosest);
        levels.find_map(|(level, operators)| Some((level, operators.split(' ').find(|operator| self.eat(operator))?)))
    }

    fn unary(&mut self) -> Option<Expression> {
        let first = self.rest.first()?.source.clone();
        if self.eat("!") {
            self.deepen()?;
            let operand = self.unary()?;
            return Some(Expression { source: first.through(&operand.source), form: Form::Not(operand.into()) });
        }
        if self.eat("-") {
            self.deepen()?;
            let operand = self.binary(OPERATORS.len() - 1)?;
            return Some(joined("-", Expression { form: Form::Integer(0), source: first }, operand));
        }
        let mut value = self.primary()?;
        loop {
            let start = value.source.clone();
            let (form, last) = if self.eat(".") || self.eat("?.") {
                let name = self.next()?;
                self.call(Some(value), name)?
            } else if let Some(index) = self.eat_group('[') {
                (Form::Member([value, expression(index.inside('[')?, self.depth)?].into()), index)
            } else {
                return Some(value);
            };
            self.deepen()?;
            value = Expression { form, source: start.through(&last.source) };
        }
    }

    /// A name, with the arguments that follow it if there are any, and the last token of them.
    fn call(&mut self, on: Option<Expression>, token: &'a Token) -> Option<(Form, &'a Token)> {
        let (name, list, closure) = (key(token)?, self.eat_group('('), self.eat_group('{'));
        let Some(last) = closure.or(list) else {
            let member = Expression { form: Form::Literal(name.clone()), source: token.source.clone() };
            return Some((on.map_or(Form::Name(name), |on| Form::Member([on, member].into())), token));
        };
        let mut arguments = arguments(list.and_then(|list| list.inside('(')).unwrap_or_default(), self.depth)?;
        arguments.extend(closure.and_then(|closure| expression(core::slice::from_ref(closure), self.depth)));
        Some((Form::Call { on: on.map(Box::new), name, arguments }, last))
    }

    fn primary(&mut self) -> Option<Expression> {
        let (token, depth) = (self.next()?, self.depth);
        let form = match &token.kind {
            Kind::Symbol | Kind::End => return None,
            Kind::Name => {
                let (form, last) = self.call(None, token)?;
                return Some(Expression { form, source: token.source.through(&last.source) });
            }
            Kind::Number => number(token.source.text())?,
            Kind::Text(_) if let Some(text) = key(token) => Form::Literal(text),
            Kind::Text(parts) => {
                let part = |part: &Part| match part {
                    Part::Code(code) => expression(code, depth),
                    Part::Literal(text) => {
                        Some(Expression { form: Form::Literal(text.as_str().into()), source: token.source.clone() })
                    }
                };
                Form::Joined(parts.iter().map(part).collect::<Option<_>>()?)
            }
            Kind::Group('(', inside) => expression(inside, depth)?.form,
            Kind::Group('[', inside) => match &inside[..] {
                [colon] if colon.is(":") => Form::Map(Vec::new()),
                [_, colon, ..] if colon.is(":") => arguments(inside, depth)?.into_iter().next()?.form,
                _ => Form::List(arguments(inside, depth)?),
            },
            Kind::Group(_, inside) => {
                let arrow = inside.iter().take_while(|it| !it.is_end()).position(|it| it.is("->"));
                let (parameters, body) = match arrow {
                    Some(at) => (parameters(&inside[..at]), &inside[at + 1..]),
                    None => (vec!["it".into()], &inside[..]),
                };
                Form::Closure(Rc::new(Function { parameters, body: block(body, depth) }))
            }
        };
        Some(Expression { form, source: token.source.clone() })
    }
}

fn joined(operator: &'static str, left: Expression, right: Expression) -> Expression {
    Expression { source: left.source.through(&right.source), form: Form::Binary(operator, [left, right].into()) }
}

fn number(text: &str) -> Option<Form> {
    let digits = text.replace('_', "");
    match digits.trim_end_matches(['L', 'l']).parse() {
        // A leading zero makes it octal.
        Ok(whole) => (whole == 0 || !digits.starts_with('0')).then_some(Form::Integer(whole)),
        Err(_) => digits.trim_end_matches(['d', 'f', 'D', 'F']).parse().ok().map(Form::Decimal),
    }
}

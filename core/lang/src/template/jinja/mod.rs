//! Renders a rule file as Ansible's `template` module would, and keeps track of where each line came from.

mod budget;
mod builtins;
mod changeable;
mod filters;
mod guard;
mod library;
mod variables;

use alloc::sync::Arc;
use core::ops::Range;

use allot_base::data::Data;
use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::{Problem, SourceFile, Span, did_you_mean};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, OutputSpan, OutputSpanKind, UndefinedBehavior, Value};

use self::guard::Guarded;
use self::variables::Variables;

/// The start of the first line with which Ansible lets a template change Jinja's settings.
const HEADER: &str = "#jinja2:";
/// Each try gives another form to the placeholders of one expression.
const MOST_TRIES: usize = 60;

pub(super) fn render(template: &SourceFile, vars: &Data) -> (Option<SourceFile>, Vec<Problem>) {
    let text = template.text();
    let prepared = settings(text).and_then(|(syntax, start)| Ok((Guarded::new(text, start, &syntax)?, syntax)));
    let (guarded, syntax) = match prepared {
        Ok(prepared) => prepared,
        Err(problem) => return (None, vec![*problem]),
    };
    let variables = Arc::new(Variables::new(vars, environment(syntax)));
    match run(&guarded, text, &variables) {
        Ok((rendered, spans)) => {
            let origins = line_origins(text, &guarded, &rendered, &spans);
            let file = SourceFile::rendered(template.name.clone(), text, &rendered, origins);
            let unknown = variables.stood_in_for().into_iter().map(|name| unknown_variable(&name, &guarded, vars));
            let secrets = variables.secrets_used(text, &rendered).into_iter().map(|path| secret(&path, &guarded));
            (Some(file), unknown.chain(secrets).collect())
        }
        Err(error) => (None, vec![explain(&error, text, &guarded)]),
    }
}

/// Jinja's settings, and where the text after the `#jinja2:` line starts.
fn settings(text: &str) -> Result<(SyntaxConfig, usize), Box<Problem>> {
    let header = text.split_inclusive('\n').next().filter(|line| line.starts_with(HEADER)).unwrap_or_default();
    let refuse = |message: String| {
        let problem = Problem::error("template", Span::new(0, 0..header.trim_end().len()), message);
        Box::new(problem.help("write it as `#jinja2: trim_blocks: True, variable_start_string: '[['`"))
    };
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).keep_trailing_newline(true);
    let mut marks = ["{%", "%}", "{{", "}}", "{#", "#}"].map(String::from);
    for setting in header.strip_prefix(HEADER).unwrap_or_default().split(',').filter(|text| !text.trim().is_empty()) {
        let (key, value) = setting.split_once(':').unwrap_or((setting, ""));
        let (key, value) = (key.trim(), value.trim().trim_matches(['"', '\'']));
        let flag = || value.to_ascii_lowercase().parse().map_err(|_| refuse(format!("`{key}` must be True or False")));
        let mark = ["block_start", "block_end", "variable_start", "variable_end", "comment_start", "comment_end"]
            .iter()
            .position(|mark| key.strip_suffix("_string") == Some(mark) && !value.is_empty());
        match (key, mark) {
            (_, Some(index)) => marks[index] = value.to_owned(),
            ("trim_blocks", _) => drop(syntax.trim_blocks(flag()?)),
            ("lstrip_blocks", _) => drop(syntax.lstrip_blocks(flag()?)),
            ("keep_trailing_newline", _) => drop(syntax.keep_trailing_newline(flag()?)),
            // YAML reads every kind of line ending alike.
            ("newline_sequence", _) => {}
            _ => return Err(refuse(format!("the Jinja setting `{}` is not supported", setting.trim()))),
        }
    }
    let [block, block_end, variable, variable_end, comment, comment_end] = marks;
    syntax.block_delimiters(block, block_end).variable_delimiters(variable, variable_end);
    syntax.comment_delimiters(comment, comment_end);
    Ok((syntax.build().map_err(|error| refuse(error.to_string()))?, header.len()))
}

fn environment(syntax: SyntaxConfig) -> Environment<'static> {
    let mut environment = Environment::empty();
    environment.set_syntax(syntax);
    environment.set_auto_escape_callback(|_| AutoEscape::None);
    environment.set_debug(false);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_fuel(Some(limits::STEPS));
    environment.set_recursion_limit(limits::NESTING);
    builtins::add_to(&mut environment);
    library::add_to(&mut environment);
    filters::add_to(&mut environment);
    budget::add_to(&mut environment);
    environment
}

fn run(guarded: &Guarded, text: &str, variables: &Arc<Variables>) -> Result<(String, Vec<OutputSpan>), Error> {
    let mut environment = variables.environment().clone();
    environment.add_template("", &guarded.text)?;
    let mut tries = 0;
    loop {
        let context = Value::from_dyn_object(variables.clone());
        let error = match environment.get_template("")?.render_with_spans(context) {
            Err(error) if tries < MOST_TRIES && !budget::is_spent(&error) => error,
            outcome => return outcome,
        };
        let code = tag_around(text, error_bytes(&error, guarded), environment.syntax());
        let guards_a_chain = ["default", "defined", "d("].iter().any(|word| code.contains(word));
        let is_strict = environment.undefined_behavior() == UndefinedBehavior::Strict;
        match error.kind() {
            // Ansible lets `a.b.c | default(1)` pass where `a.b` is missing. Printing such a value stays an error.
            ErrorKind::UndefinedError if guards_a_chain && is_strict => {
                environment.set_undefined_behavior(UndefinedBehavior::Chainable);
            }
            ErrorKind::UndefinedError | ErrorKind::InvalidOperation if variables.change_forms(code) => {}
            // In this mode an error names the key that was missing. It also looks up variables, so it comes last.
            _ if !environment.debug() => environment.set_debug(true),
            _ => return Err(error),
        }
        tries += 1;
    }
}

/// For each rendered line, the template's line that gave its first visible character.
fn line_origins(text: &str, guarded: &Guarded, rendered: &str, spans: &[OutputSpan]) -> Vec<u32> {
    let newlines: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut start = 0;
    let origin = |line: &str| {
        let visible = start + line.find(|character: char| !character.is_whitespace()).unwrap_or(0);
        start += line.len();
        let Some(span) = spans.get(spans.partition_point(|span| span.output_range().end <= visible)) else { return 0 };
        let into =
            if span.kind() == OutputSpanKind::Raw { visible.saturating_sub(span.output_range().start) } else { 0 };
        let offset = guarded.written_offset(span.source_range().start + into);
        newlines.partition_point(|newline| *newline < offset) as u32
    };
    rendered.split_inclusive('\n').map(origin).collect()
}

fn error_bytes(error: &Error, guarded: &Guarded) -> Range<usize> {
    let of_line = || {
        let before = guarded.text.split_inclusive('\n').take(error.line().unwrap_or(1).saturating_sub(1));
        let start = before.map(str::len).sum();
        start..start
    };
    let bytes = error.range().unwrap_or_else(of_line);
    guarded.written_offset(bytes.start)..guarded.written_offset(bytes.end)
}

/// The tag that holds `bytes`.
fn tag_around<'a>(text: &'a str, bytes: Range<usize>, syntax: &SyntaxConfig) -> &'a str {
    let (before, after) = text.split_at(text.floor_char_boundary(bytes.start));
    let marks = [syntax.block_delimiters(), syntax.variable_delimiters()];
    let opened = marks.iter().filter_map(|(open, close)| Some((before.rfind(open)?, close))).max();
    opened.map_or("", |(start, close)| &text[start..before.len() + after.find(close).unwrap_or(after.len())])
}

/// The whole lines that hold `bytes`, without their indentation.
fn line_around(text: &str, bytes: Range<usize>) -> Range<usize> {
    let (start, end) = (text.floor_char_boundary(bytes.start), text.ceil_char_boundary(bytes.end.max(bytes.start)));
    let start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[end..].find(['\r', '\n']).map_or(text.len(), |length| end + length);
    end - text[start..end].trim_start().len()..end
}

fn explain(error: &Error, text: &str, guarded: &Guarded) -> Problem {
    let bytes = error_bytes(error, guarded);
    let span = Span::new(0, if bytes.is_empty() { line_around(text, bytes) } else { bytes });
    let code = text.get(span.bytes()).and_then(|code| code.lines().next()).unwrap_or_default();
    let detail = error.detail().map_or_else(|| format!("{} in `{code}`", error.kind()), ToOwned::to_owned);
    if budget::is_spent(error) {
        let problem = Problem::error("limit", span, "the template takes too many steps or too much memory");
        return problem.help("look for a loop or a macro that runs away");
    }
    let help = match error.kind() {
        ErrorKind::SyntaxError
            if matches!(detail.strip_prefix("unknown statement "), Some("include" | "import" | "from" | "extends")) =>
        {
            "a template cannot read other files; list them as rule files of their own"
        }
        ErrorKind::SyntaxError => {
            "check the Jinja here; text that only looks like Jinja goes between `{% raw %}` and `{% endraw %}`"
        }
        ErrorKind::UndefinedError => "the variables have no such key; add it, or give it a `| default(...)`",
        ErrorKind::UnknownFilter | ErrorKind::UnknownTest | ErrorKind::UnknownMethod => {
            "if Ansible has it, let Ansible render the file, and give the result"
        }
        _ => "check the values of the variables that are used here",
    };
    Problem::error("template", span, format!("cannot render the template: {detail}")).help(help)
}

fn unknown_variable(name: &str, guarded: &Guarded, vars: &Data) -> Problem {
    let span = Span::new(0, guarded.first_mention(name).unwrap_or(0..0));
    let message = format!("the template variable `{name}` has no value, so a stand-in is used");
    let known = vars.as_map().unwrap_or_default().iter().map(|(name, _)| name.as_str());
    let problem = Problem::warning("template-variable", span, message);
    problem.help("give its value in a file of variables, with `--vars`").maybe_help(did_you_mean(name, known))
}

fn secret(path: &str, guarded: &Guarded) -> Problem {
    let span = Span::new(0, guarded.first_mention(path.split('.').next().unwrap_or(path)).unwrap_or(0..0));
    let message = format!("the template variable `{path}` is encrypted with Ansible Vault, so a stand-in is used");
    Problem::warning("template-variable", span, message).help("give it a harmless value in a later file of variables")
}

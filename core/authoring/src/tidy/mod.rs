//! Tidies a rule file: its indentation, spacing and the order of each entry's keys.
//!
//! It moves whole lines and never rewrites a value, so comments and quoting are kept. Entries, rules, `env` and
//! `params` keep their order, which decides. The result is parsed again, and given only if it says and
//! silences the same.

mod comments;
mod order;
mod outline;

use allot_base::prelude::*;
use allot_base::source::yaml::{self, Content, Node};
use allot_base::source::{Diagnostic, Problem, SourceFile, Sources, Span, is_template};
use allot_engine::rewrite::Rewrite;

use self::order::Scope;
use self::outline::Outline;

/// The tidied text of a file as it was written. Line endings follow its first line.
pub fn tidy(name: &str, text: &str) -> Result<String, Vec<Diagnostic>> {
    let file = SourceFile::new(name, text);
    tidy_file(&file).map_err(|problem| vec![problem.locate(&Sources(vec![file.clone()]))])
}

fn tidy_file(file: &SourceFile) -> Result<String, Box<Problem>> {
    let refuse =
        |message: &str, help: &str| Box::new(Problem::error("cannot-tidy", Span::default(), message).help(help));
    if is_template(&file.name) {
        return Err(refuse("a template cannot be tidied", "its layout is part of what it renders; leave it out"));
    }
    let Some(document) = yaml::parse(file, 0)? else { return Ok(file.text().to_owned()) };
    let tidied = settle(file, &document, true).or_else(|| settle(file, &document, false));
    let reason = match tidied {
        Some(text) if text == file.text() => return Ok(text),
        Some(text) => {
            match (Rewrite::Layout { before: file, after: &SourceFile::new(file.name.clone(), &text) }).check() {
                Ok(()) => return Ok(text),
                Err(objection) => objection.to_string(),
            }
        }
        None => "it has a rare form of YAML, or a `# noqa` that would come to cover other lines".into(),
    };
    Err(refuse("the file cannot be tidied safely", &format!("{reason}; it is left as it is")))
}

/// Tidies until nothing changes. A comment that has moved beside another key can take a second round.
fn settle(file: &SourceFile, document: &Node, sorts: bool) -> Option<String> {
    const MOST_ROUNDS: usize = 4;
    let silenced = comments::silenced(file, document);
    let (mut file, mut latest) = (file.clone(), document.clone());
    for _ in 0..MOST_ROUNDS {
        let mut outline = Outline::read(file.text(), &latest);
        if sorts {
            order::sort_file(&mut outline);
        }
        let is_crlf = file.text().split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
        let text = if is_crlf { outline.text().replace('\n', "\r\n") } else { outline.text() };
        if text == file.text() {
            return (comments::silenced(&file, &latest) == silenced).then_some(text);
        }
        let is_all_there = text.matches('#').count() == file.text().matches('#').count();
        file = SourceFile::new("", &text);
        latest = yaml::parse(&file, 0).ok()?.filter(|new| is_all_there && says_the_same(document, new, Scope::File))?;
    }
    None
}

fn says_the_same(old: &Node, new: &Node, scope: Scope) -> bool {
    match (&old.content, &new.content) {
        (Content::Scalar(old), Content::Scalar(new)) => old == new || format!("{old:?}") == format!("{new:?}"),
        (Content::List(old), Content::List(new)) => {
            old.len() == new.len()
                && old.iter().zip(new.iter()).all(|(old, new)| says_the_same(old, new, scope.inner(None)))
        }
        (Content::Map(old), Content::Map(new)) => {
            let in_order = |entries: &[(Node, Node)]| {
                let mut entries = entries.to_vec();
                entries.sort_by_cached_key(|(key, _)| scope.rank(&key.key_text()));
                entries
            };
            old.len() == new.len()
                && in_order(old).iter().zip(&in_order(new)).all(|((old_key, old), (new_key, new))| {
                    says_the_same(old_key, new_key, Scope::Fixed)
                        && says_the_same(old, new, scope.inner(old_key.as_str()))
                })
        }
        _ => false,
    }
}

//! A report for people, laid out as text or as Markdown.

use core::fmt::Write;

use allot_base::prelude::*;

/// What a report is made of, before it is laid out.
pub(crate) enum Block {
    Heading(&'static str),
    Sentence(String),
    Items(Vec<String>),
    /// The first row is the header; the flags say which columns are numbers.
    Table(Vec<Vec<String>>, &'static [bool]),
}

pub(crate) fn text(blocks: Vec<Block>) -> String {
    let mut text = String::new();
    for block in blocks {
        let _ = match block {
            Block::Heading(title) => writeln!(text, "{}{title}", if text.is_empty() { "" } else { "\n" }),
            Block::Sentence(sentence) => writeln!(text, "  {sentence}"),
            Block::Items(items) => items.iter().try_for_each(|item| writeln!(text, "  - {item}")),
            Block::Table(rows, is_number) => {
                aligned(&rows, is_number).iter().try_for_each(|row| writeln!(text, "  {row}"))
            }
        };
    }
    text
}

pub(crate) fn markdown(blocks: Vec<Block>) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let paragraphs = blocks.into_iter().map(|block| match block {
        Block::Heading(title) => format!("## {title}\n"),
        Block::Sentence(sentence) => format!("{}\n", as_markdown(&sentence)),
        Block::Items(items) => items.iter().map(|item| ["- ", &as_markdown(item), "\n"].concat()).collect(),
        Block::Table(rows, is_number) => {
            let mut lines: Vec<String> =
                rows.iter().map(|cells| row(cells.iter().map(|cell| as_markdown(cell)).collect())).collect();
            lines.insert(
                1,
                row(is_number.iter().map(|is_number| if *is_number { "--:" } else { "---" }.to_owned()).collect()),
            );
            lines.concat()
        }
    });
    paragraphs.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n")
}

fn aligned(rows: &[Vec<String>], is_number: &[bool]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0).min(60)
    };
    let widths: Vec<usize> = (0..is_number.len()).map(width).collect();
    let pad = |((cell, width), is_number): ((&String, &usize), &bool)| {
        if *is_number { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
    };
    rows.iter()
        .map(|row| row.iter().zip(&widths).zip(is_number).map(pad).collect::<Vec<_>>().join("  ").trim_end().to_owned())
        .collect()
}

/// Names come from users, so nothing in them may be taken for markup, or mention anyone.
fn as_markdown(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let is_inside_word = |at: usize| {
        at > 0 && [at - 1, at + 1].iter().all(|side| characters.get(*side).is_some_and(|next| next.is_alphanumeric()))
    };
    let mut escaped = String::new();
    for (at, next) in characters.iter().enumerate() {
        match next {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            '@' => escaped.push_str("@&#8203;"),
            '_' if is_inside_word(at) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '>' | '|' | '#' | '~' | '$' => escaped.extend(['\\', *next]),
            _ => escaped.push(if next.is_control() { ' ' } else { *next }),
        }
    }
    escaped
}

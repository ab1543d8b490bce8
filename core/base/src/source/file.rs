//! Files, and turning byte offsets in them into lines and columns.

use core::cell::OnceCell;
use core::fmt;
use core::ops::Range;

use serde::{Deserialize, Serialize};

use crate::prelude::*;

/// Bytes of one file's [`SourceFile::text`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file's position in the load order.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: u32, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start as u32, end: bytes.end as u32 }
    }

    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Span) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// A stretch of a file as its author sees it. Lines and columns count from 1, columns in characters, and the end is
/// just past the last character.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub name: Str,
    /// What is parsed: without a byte order mark, and rendered if the file is a template.
    text: Lined,
    template: Option<Rc<Template>>,
}

#[derive(Debug)]
struct Template {
    text: Lined,
    /// For each rendered line, the template's line that it came from, both from 0.
    line_origins: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Lined {
    text: Rc<str>,
    starts: OnceCell<Rc<[u32]>>,
}

impl Lined {
    fn new(text: &str) -> Self {
        Self { text: text.strip_prefix('\u{feff}').unwrap_or(text).into(), starts: OnceCell::new() }
    }

    fn starts(&self) -> &[u32] {
        self.starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |at: usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
            core::iter::once(0).chain((0..bytes.len()).filter(|at| ends_line(*at)).map(|at| at as u32 + 1)).collect()
        })
    }

    fn line(&self, index: usize) -> &str {
        let start = self.starts().get(index).map_or(self.text.len(), |start| *start as usize);
        let end = self.starts().get(index + 1).map_or(self.text.len(), |end| *end as usize);
        self.text[start..end].trim_end_matches(['\n', '\r'])
    }

    /// The line, from 0, and the bytes into it.
    fn find(&self, offset: u32) -> (usize, usize) {
        let index = self.starts().partition_point(|start| *start <= offset).saturating_sub(1);
        (index, (offset - self.starts()[index]) as usize)
    }
}

impl SourceFile {
    pub fn new(name: impl Into<Str>, text: &str) -> Self {
        Self { name: name.into(), text: Lined::new(text), template: None }
    }

    /// A file whose text came from a template. `line_origins` gives each rendered line's line in `template`, from 0.
    pub fn rendered(name: impl Into<Str>, template: &str, rendered: &str, line_origins: Vec<u32>) -> Self {
        let template = Some(Rc::new(Template { text: Lined::new(template), line_origins }));
        Self { template, ..Self::new(name, rendered) }
    }

    pub fn text(&self) -> &str {
        &self.text.text
    }

    /// The text that places refer to: the template, if there is one.
    pub fn written(&self) -> &str {
        &self.written_lines().text
    }

    pub fn is_template(&self) -> bool {
        self.template.is_some()
    }

    /// The byte offset in [`SourceFile::written`] of a line and column.
    pub fn written_offset(&self, line: u32, column: u32) -> usize {
        let (lines, index) = (self.written_lines(), line.saturating_sub(1) as usize);
        let Some(start) = lines.starts().get(index) else { return lines.text.len() };
        let (line, before) = (lines.line(index), column.saturating_sub(1) as usize);
        let found = (before < line.len()).then(|| line.char_indices().nth(before)).flatten();
        *start as usize + found.map_or(line.len(), |(offset, _)| offset)
    }

    pub fn place(&self, bytes: Range<usize>) -> Place {
        let (line, column, _) = self.position(bytes.start as u32, false);
        let (end_line, end_column, _) = self.position(bytes.end as u32, true);
        let (end_line, end_column) = (end_line, end_column).max((line, column));
        Place { file: self.name.to_string(), line, column, end_line, end_column }
    }

    /// The line at or beside `offset` that has a no-break space where YAML needs a plain one, as pasted text often does.
    pub(super) fn no_break_space_near(&self, offset: u32) -> Option<u32> {
        const LONGEST_KEY: usize = 300;
        let has_one = |index: &usize| {
            let line = self.text.line(*index);
            line[..line.floor_char_boundary(LONGEST_KEY)].split_once('\u{a0}').is_some_and(|(before, after)| {
                let key = before.trim_start_matches([' ', '-']);
                !key.starts_with('#') && (key.is_empty() || key.ends_with(':') || after.starts_with(':'))
            })
        };
        let (own, _) = self.text.find(offset);
        let index = [0, -1, 1, -2, -3].into_iter().filter_map(|step| own.checked_add_signed(step)).find(has_one)?;
        Some(self.position(self.text.starts()[index], false).0)
    }

    fn written_lines(&self) -> &Lined {
        self.template.as_ref().map_or(&self.text, |template| &template.text)
    }

    /// The line and column, and whether the template wrote that line unchanged.
    fn position(&self, offset: u32, is_end: bool) -> (u32, u32, bool) {
        let (index, into_line) = self.text.find(offset);
        let line = self.text.line(index);
        let before = &line[..line.floor_char_boundary(into_line)];
        let column = |before: &str| before.chars().count() as u32 + 1;
        let Some(template) = &self.template else { return (index as u32 + 1, column(before), true) };
        let origin = template.line_origins.get(index).or(template.line_origins.last()).copied().unwrap_or(0);
        let written = template.text.line(origin as usize);
        let before = if written.starts_with(before) {
            before
        } else if let Some(kept) = written.strip_suffix(&line[before.len()..]) {
            kept
        } else if is_end {
            written
        } else {
            &written[..written.len() - written.trim_start().len()]
        };
        (origin + 1, column(before), written == line)
    }
}

/// The files of one rule set, in load order.
#[derive(Clone, Debug, Default)]
pub struct Sources(pub Vec<SourceFile>);

impl Sources {
    pub fn file(&self, span: Span) -> Option<&SourceFile> {
        self.0.get(span.file as usize)
    }

    pub fn named(&self, name: &str) -> Option<&SourceFile> {
        self.0.iter().find(|file| file.name == name)
    }

    pub fn text(&self, span: Span) -> &str {
        self.file(span).and_then(|file| file.text().get(span.bytes())).unwrap_or_default()
    }

    pub fn place(&self, span: Span) -> Place {
        self.file(span).map(|file| file.place(span.bytes())).unwrap_or_default()
    }

    /// Whether the span stands in the author's file just as it was parsed.
    pub fn is_verbatim(&self, span: Span) -> bool {
        self.file(span).is_some_and(|file| {
            let (first, last) = (file.position(span.start, false), file.position(span.end, true));
            !file.is_template() || (first.2 && first.0 == last.0)
        })
    }
}

/// Whether a file is a Jinja template, by its name alone: a rendered file may still start with `#jinja2:`.
pub fn is_template(name: &str) -> bool {
    let path = if name.contains("://") { name.split(['?', '#']).next().unwrap_or(name) } else { name };
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["j2", "jinja", "jinja2"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

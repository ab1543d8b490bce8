//! An XML file as a tree that macros can change, with the place of each element.

use allot_base::limits;
use allot_base::prelude::*;
use allot_base::source::{Diagnostic, Place, Severity};

pub(super) type Read<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone)]
pub(super) struct Element {
    pub tag: Str,
    pub attributes: Vec<(Str, Str)>,
    /// The text before the first child. It is kept only where it matters, so not for commands and help.
    pub text: Str,
    pub children: Vec<Element>,
    pub file: Str,
    pub line: u32,
}

const TAGS_WITH_TEXT: [&str; 5] = ["option", "import", "token", "macro", "resource"];

impl Element {
    pub fn get(&self, name: &str) -> Option<&Str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub fn require(&self, name: &str) -> Read<&Str> {
        self.get(name).ok_or_else(|| self.fault(format!("this `<{}>` has no `{name}`", self.tag), "Galaxy needs one"))
    }

    /// An attribute that is true or false, in any of Galaxy's spellings.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(|value| ["true", "yes", "on", "1"].iter().any(|word| value.eq_ignore_ascii_case(word)))
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn fault(&self, message: impl Into<String>, help: &str) -> Box<Diagnostic> {
        fault(&self.file, self.line, message, help)
    }
}

pub(super) fn fault(file: &str, line: u32, message: impl Into<String>, help: &str) -> Box<Diagnostic> {
    let place = Place { file: file.into(), line, column: 1, end_line: line, end_column: 1 };
    let (code, message, help) = ("invalid-tool".into(), message.into(), Some(help.into()));
    Box::new(Diagnostic { code, severity: Severity::Error, place, message, help, fix: None })
}

pub(super) fn parse(file: &str, text: &str) -> Read<Element> {
    if let Some(excess) = excess(text) {
        return Err(fault(file, 1, excess, "no real tool comes near that"));
    }
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options).map_err(|error| {
        let help = match error {
            roxmltree::Error::UnknownEntityReference(..) => "entities in other files are never read; use `<import>`",
            _ => "Galaxy cannot load it either",
        };
        fault(file, error.pos().row, format!("this is not well-formed XML: {error}"), help)
    })?;
    Builder { file: file.into(), text, read: 0, line: 1, empty: "".into() }.element(document.root_element(), 0)
}

/// What would take the parser too long, or too much memory. These are upper bounds, found without parsing.
fn excess(text: &str) -> Option<String> {
    /// roxmltree lets one reference to an entity bring in this many others.
    const NESTED_REFERENCES: usize = 256;
    if text.len() > limits::TOOL_XML_BYTES {
        return Some(format!("the file is larger than the limit of {} MiB", limits::TOOL_XML_BYTES >> 20));
    }
    let attributes = |tag: &str| tag.split('=').filter(|rest| rest.trim_start().starts_with(['"', '\''])).count();
    if text.split('<').any(|tag| tag.len() > limits::XML_NAMES && attributes(tag) > limits::XML_NAMES) {
        return Some(format!("an element has more than the limit of {} attributes", limits::XML_NAMES));
    }
    let mut longest = 0;
    for (count, (start, _)) in text.match_indices("<!ENTITY").enumerate() {
        if count == limits::XML_NAMES {
            return Some(format!("the file has more than the limit of {} entities", limits::XML_NAMES));
        }
        let Some(quote) = text[start..].find(['"', '\'']).map(|at| start + at) else { break };
        let value = text[quote + 1..].split(char::from(text.as_bytes()[quote])).next().unwrap_or_default();
        longest = longest.max(value.len());
    }
    let most = longest.saturating_mul(NESTED_REFERENCES).saturating_mul(text.matches('&').count());
    (most > limits::MACRO_WORK)
        .then(|| format!("its entities could expand to more than the limit of {} MiB", limits::MACRO_WORK >> 20))
}

struct Builder<'a> {
    file: Str,
    text: &'a str,
    /// How many bytes have had their lines counted.
    read: usize,
    line: u32,
    empty: Str,
}

impl Builder<'_> {
    fn element(&mut self, node: roxmltree::Node, depth: usize) -> Read<Element> {
        // Without its `positions` feature, the parser tells where a name is only by lending it from the text.
        let tag = node.tag_name().name();
        let start = tag.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        if let Some(passed) = self.text.get(self.read..start) {
            (self.read, self.line) = (start, self.line + passed.matches('\n').count() as u32);
        }
        let line = self.line;
        if depth > limits::NESTING {
            return Err(too_deep(&self.file, line));
        }
        let text = if TAGS_WITH_TEXT.contains(&tag) {
            let leading = node.children().take_while(|child| !child.is_element()).filter(roxmltree::Node::is_text);
            leading.filter_map(|child| child.text()).collect()
        } else {
            self.empty.clone()
        };
        let attributes = node.attributes().map(|it| (it.name().into(), it.value().into())).collect();
        let children = node.children().filter(roxmltree::Node::is_element);
        let children = children.map(|child| self.element(child, depth + 1)).collect::<Read<_>>()?;
        Ok(Element { tag: tag.into(), attributes, text, children, file: self.file.clone(), line })
    }
}

pub(super) fn too_deep(file: &str, line: u32) -> Box<Diagnostic> {
    let message = format!("this is nested more than the limit of {} levels deep", limits::NESTING);
    fault(file, line, message, "no real tool comes near that")
}

//! Tells what kind each file is, and gathers the tools in them.

use allot_base::prelude::*;
use allot_base::source::Diagnostic;

use super::catalogue::{Catalogue, KnownTool};
use super::xml::{self, Element, Read, fault};
use super::{declared, listing, lock, macros};

/// Gives the text of a file that a tool imports, or the reason why it cannot. The path starts with the tool's folder.
pub type Imports<'a> = &'a mut dyn FnMut(&str) -> Result<String, String>;

#[derive(Default)]
pub struct Reader {
    tools: Vec<KnownTool>,
    repositories: Vec<Str>,
    /// The tools of one folder share their files of macros.
    imported: OrderedMap<String, Rc<Element>>,
    folder: String,
}

impl Reader {
    /// How much of a file [`Reader::wants`] needs to see.
    pub const HEAD_BYTES: usize = 8192;

    /// Whether a file that was found in a folder is worth reading. `head` gives its first bytes, if they are needed.
    pub fn wants(name: &str, head: impl FnOnce() -> String) -> bool {
        let has_tag = |head: &str, tag| head.split(tag).skip(1).any(|rest| rest.starts_with([' ', '\t', '\r', '\n']));
        match name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase().as_str() {
            "xml" => has_tag(&head(), "<tool"),
            "json" => head().contains("\"model_class\""),
            "lock" | "yml" | "yaml" => {
                let head = head();
                head.lines().any(|line| line.trim_start_matches('\u{feff}').starts_with("tools:"))
                    && head.contains("owner:")
            }
            _ => false,
        }
    }

    /// Adds the tools of an XML file, a listing or a lock file. False if it is none of those, nor their macros.
    pub fn add(&mut self, name: &str, text: &str, imports: Imports) -> Result<bool, Box<Diagnostic>> {
        let start = text.trim_start_matches('\u{feff}').trim_start();
        if start.starts_with('<') {
            let root = xml::parse(name, text)?;
            if root.tag != "tool" {
                return Ok(root.tag == "macros");
            }
            let root = self.expand(root, imports)?;
            self.tools.push(declared::tool(&root)?);
        } else if start.starts_with(['[', '{']) {
            self.tools.extend(listing::tools(name, text)?);
        } else {
            let Some(repositories) = lock::repositories(name, text)? else { return Ok(false) };
            self.repositories.extend(repositories);
        }
        Ok(true)
    }

    /// As [`Reader::add`], for a file that must have tools, because the user named it.
    pub fn add_named(&mut self, name: &str, text: &str, imports: Imports) -> Result<(), Box<Diagnostic>> {
        let help = "give a tool's XML, a saved answer of `/api/tools`, an Ephemeris lock file, or a folder of them";
        self.add(name, text, imports)?.then_some(()).ok_or_else(|| fault(name, 1, "this file has no tools", help))
    }

    fn expand(&mut self, root: Element, imports: Imports) -> Read<Element> {
        let folder = &root.file[..root.file.rfind(['/', '\\']).map_or(0, |slash| slash + 1)];
        if self.folder != folder {
            (self.folder, self.imported) = (folder.into(), OrderedMap::default());
        }
        // Every import is relative to the tool's own file, even in a file that was imported itself.
        macros::expand(root, &mut |line| {
            let path = [if line.text.starts_with('/') { "" } else { &self.folder }, &line.text].concat();
            if let Some(known) = self.imported.get(&path) {
                return Ok(known.clone());
            }
            let help = "the path is relative to the tool's own file";
            let text =
                imports(&path).map_err(|why| line.fault(format!("cannot import `{}`: {why}", line.text), help))?;
            let root = Rc::new(xml::parse(&path, &text)?);
            self.imported.insert(path, root.clone());
            Ok(root)
        })
    }

    pub fn finish(self) -> Catalogue {
        Catalogue::new(self.tools, self.repositories)
    }
}

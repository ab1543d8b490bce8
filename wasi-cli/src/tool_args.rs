//! The site's real tools: XML files, listings and lock files, and the folders that hold them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use allot_core::limits;
use allot_core::source::{Diagnostic, Severity, Sources};
use allot_core::tools::{Catalogue, Reader};
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Failure, Outcome, cause};
use crate::site_file::{self, SiteFile};
use crate::{files, output, report};

#[derive(clap::Args, Clone, Debug, Default, PartialEq)]
pub struct ToolArgs {
    /// The site's tools: Galaxy XML, a saved `/api/tools`, an Ephemeris lock file, or a folder of them. May be repeated
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::AnyPath, help_heading = "Rules")]
    pub tools: Vec<String>,
}

impl ToolArgs {
    pub fn catalogue(&self, site: &SiteFile) -> Outcome<Catalogue> {
        Ok(read(&site_file::given_or(&self.tools, &site.site.tools)?)?.0)
    }
}

/// The tools, and how many files of a folder could not be read. Each is left out with a warning, as Galaxy leaves it out.
pub fn read(paths: &[String]) -> Outcome<(Catalogue, usize)> {
    read_noting(paths, &mut |_, _| {})
}

/// Is given the path and text of each file that tools were read from, macros too.
type Note<'a> = &'a mut dyn FnMut(&str, &str);

pub fn read_noting(paths: &[String], note: Note) -> Outcome<(Catalogue, usize)> {
    let (mut reader, mut left_out) = (Reader::default(), 0);
    for path in paths {
        output::detail(format_args!("reading {}", files::display_name(path)));
        if Path::new(path).is_dir() {
            left_out += read_folder(path, &mut reader, note)?;
        } else {
            let text = files::read_text(path, limits::TOOL_LIST_BYTES)?;
            reader
                .add_named(files::display_name(path), &text, &mut |path| import(path, note))
                .map_err(|fault| refusal(*fault))?;
            note(path, &text);
        }
    }
    let catalogue = reader.finish();
    if catalogue.is_empty() && !paths.is_empty() {
        return Err(Failure::with_help(
            "these files have no tools",
            "give the tool's own XML, which imports its macros",
        ));
    }
    Ok((catalogue, left_out))
}

fn refusal(diagnostic: Diagnostic) -> Failure {
    Failure::Diagnostics(vec![diagnostic], Sources::default())
}

fn read_folder(folder: &str, reader: &mut Reader, note: Note) -> Outcome<usize> {
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "test-data")
    };
    let (mut has_tools, mut left_out) = (false, 0);
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_searched) {
        let added = entry.map_err(Failure::new).and_then(|entry| {
            let path = entry.path().to_string_lossy();
            if !entry.file_type().is_file() || !Reader::wants(&path, || head(&path)) {
                return Ok(false);
            }
            let text = files::read_text(&path, limits::TOOL_LIST_BYTES)?;
            let is_added = reader.add(&path, &text, &mut |path| import(path, note)).map_err(|fault| refusal(*fault))?;
            if is_added {
                note(&path, &text);
            }
            Ok(is_added)
        });
        has_tools |= matches!(added, Ok(true));
        left_out += usize::from(added.map_err(warn).is_err());
    }
    if !has_tools {
        let help = "it should hold tools' XML, saved answers of `/api/tools` or Ephemeris lock files";
        return Err(Failure::with_help(format_args!("no tool could be read in `{folder}`"), help));
    }
    Ok(left_out)
}

fn warn(failure: Failure) {
    match failure {
        Failure::Diagnostics(mut found, sources) => {
            found.iter_mut().for_each(|it| it.severity = Severity::Warning);
            report::to_stderr(&found, &sources);
        }
        Failure::Message { message, .. } => output::warning(message),
        Failure::ReaderLeft => {}
    }
}

/// The start of a file, as far as it is ASCII: without its zeros, UTF-16 reads the same.
fn head(path: &str) -> String {
    let mut bytes = Vec::new();
    if let Err(error) = File::open(path).and_then(|file| file.take(Reader::HEAD_BYTES as u64).read_to_end(&mut bytes)) {
        output::warning(format_args!("cannot read `{path}`: {}", cause(&error)));
    }
    bytes.into_iter().filter(|byte| (1..128).contains(byte)).map(char::from).collect()
}

fn import(path: &str, note: Note) -> Result<String, String> {
    // A pipe or a device might never end.
    if !Path::new(path).is_file() {
        return Err("there is no such file".into());
    }
    files::read_text(&Path::new(".").join(path).to_string_lossy(), limits::TOOL_XML_BYTES)
        .inspect(|text| note(path, text))
        .map_err(|failure| match failure {
            Failure::Message { message, .. } => message,
            _ => "it is not valid UTF-8".into(),
        })
}

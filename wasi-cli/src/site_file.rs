//! Finds and reads the site file, `allot.yml`.

use std::path::Path;

use allot_core::api::{Engine, ReadSite, TextFile};
use allot_core::limits;
use allot_core::site::{FILE_NAME, Named, Site};

use crate::failure::{Failure, Outcome};
use crate::{files, output};

/// A site whose paths lead from the current folder. The default one stands for there being no site file.
#[derive(Clone, Default)]
pub struct SiteFile {
    pub path: Option<String>,
    pub site: Site,
}

impl SiteFile {
    /// The one in the current folder, or the nearest above it.
    pub fn find() -> Outcome<Self> {
        let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
        for path in (0..depth).map(|up| "../".repeat(up) + FILE_NAME).filter(|path| Path::new(path).is_file()) {
            let file = TextFile::new(&path, files::read_text(&path, limits::RULE_BYTES)?);
            if Site::is_meant(&file.source()) {
                return Self::parse(file);
            }
            output::warning(format_args!("`{path}` holds rules and is no site file, so it is passed over"));
        }
        Ok(Self::default())
    }

    /// For a command that takes its input either from the command line or from a site file.
    pub fn unless_given(given: &[String], named: Option<&str>) -> Outcome<Self> {
        if given.is_empty() { named.map_or_else(Self::find, Self::read) } else { Ok(Self::default()) }
    }

    pub fn read(path: &str) -> Outcome<Self> {
        let path = if Path::new(path).is_dir() { &format!("{}/{FILE_NAME}", path.trim_end_matches('/')) } else { path };
        Self::parse(TextFile::new(path, files::read_text(path, limits::RULE_BYTES)?))
    }

    pub fn parse(file: TextFile) -> Outcome<Self> {
        let path = file.name.clone();
        output::detail(format_args!("reading {path}"));
        let mut site = Engine::default().call(ReadSite { file })?;
        site.paths_mut().for_each(|own| *own = files::beside(&path, own));
        Ok(Self { path: Some(path), site })
    }
}

/// The paths from the command line, or else those that the site file lists.
pub fn given_or(given: &[String], listed: &[Named]) -> Outcome<Vec<String>> {
    if !given.is_empty() {
        return Ok(given.to_vec());
    }
    let exists = |named: &Named| match Path::new(&named.path).metadata() {
        Ok(_) => Ok(named.path.clone()),
        Err(error) => Err(listed_at(named, files::unreadable(&named.path, &error))),
    };
    listed.iter().map(exists).collect()
}

/// As [`given_or`], for a command that cannot do without: `what` it needs, under `key`, or given as `usage` says.
pub fn required(given: &[String], listed: &[Named], [what, usage, key]: [&str; 3]) -> Outcome<Vec<String>> {
    let help = format!("{usage}, or use `{key}` in the site file, `{FILE_NAME}`");
    let paths = Some(given_or(given, listed)?).filter(|paths| !paths.is_empty());
    paths.ok_or_else(|| Failure::with_help(format_args!("no {what} given"), help))
}

/// Says where the site file names a file that cannot be read.
pub fn listed_at(named: &Named, failure: Failure) -> Failure {
    match failure {
        Failure::Message { message, help } => Failure::with_help(
            format_args!("{}: {message}", named.place),
            help.unwrap_or_else(|| "correct the path, which leads from the site file's folder".into()),
        ),
        other => other,
    }
}

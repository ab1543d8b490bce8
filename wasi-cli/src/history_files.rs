//! Job histories and node listings on disk.

use std::path::Path;

use allot_core::api::{HistoryInput, TextFile};
use allot_core::history::HistoryReader;
use allot_core::source::Diagnostic;

use crate::failure::{Failure, Outcome};
use crate::files;
use crate::progress::Progress;
use crate::site_file::{self, SiteFile};

/// Kubernetes lists tens of kilobytes for each node.
const LISTING_BYTES: usize = 256 << 20;

fn paths(given: &[String], site: &SiteFile) -> Outcome<Vec<String>> {
    site_file::required(given, &site.site.history, ["history was", "give `--history FILE`", "history"])
}

pub fn listing(path: &str) -> Outcome<TextFile> {
    Ok(TextFile::new(files::display_name(path), files::read_text(path, LISTING_BYTES)?))
}

/// The listing that is given, or else the site's, if it has one.
fn listing_if_any(given: &Option<String>, site: &SiteFile) -> Outcome<Option<TextFile>> {
    site_file::given_or(given.as_slice(), site.site.nodes.as_slice())?.first().map(|path| listing(path)).transpose()
}

pub fn read(paths: &[String], mut reader: HistoryReader, progress: &Progress) -> Outcome<HistoryInput> {
    let refuse = |refusal: Diagnostic| {
        let is_rules = [".yml", ".yaml", ".j2"].iter().any(|ending| refusal.place.file.ends_with(ending));
        let help = if is_rules { Some("rule files go before `--history`".to_owned()) } else { refusal.help };
        Failure::Message { message: format!("{}:{}: {}", refusal.place, refusal.place.column, refusal.message), help }
    };
    let mut named = std::collections::BTreeSet::new();
    for path in paths {
        if !named.insert(path) {
            return Err(Failure::with_help(
                format_args!("`{path}` is named twice"),
                "name it once, or its jobs would count double",
            ));
        }
        if Path::new(path).is_dir() {
            let help = format!("name the files in it, such as `{}`", Path::new(path).join("*.csv").display());
            return Err(Failure::with_help(format_args!("cannot read `{path}`: it is a folder"), help));
        }
        let input = files::open(path)?;
        progress.say(files::display_name(path));
        reader.start(files::display_name(path));
        files::each_piece(path, input, |piece| {
            progress.advance(piece.len() as u64);
            reader.feed(piece).map_err(refuse)
        })?;
        reader.end().map_err(refuse)?;
    }
    Ok(HistoryInput::Read(reader.finish().map_err(refuse)?.into()))
}

/// The histories and the listing of nodes. With no history given, even rules that are named take the site's.
pub fn with_nodes(
    given: &[String],
    nodes: &Option<String>,
    site: &SiteFile,
) -> Outcome<(Vec<String>, Option<TextFile>)> {
    let found = (given.is_empty() && site.path.is_none()).then(SiteFile::find).transpose()?;
    let site = found.as_ref().unwrap_or(site);
    Ok((paths(given, site)?, listing_if_any(nodes, site)?))
}

//! Replacing files: each all at once, and of several all or none.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use allot_core::source;

use crate::chance;
use crate::failure::{Failure, Outcome, cause};

/// A user's file, the text that was read from it, and the text that it is to have.
#[derive(serde::Deserialize)]
pub struct Rewritten {
    pub path: String,
    pub old: String,
    pub new: String,
}

/// Whether `text` is all of a file at `path`, rather than a part of one, a download or standard input.
pub fn is_whole_file(path: &str, text: &str) -> bool {
    bytes_of(path, text).is_some()
}

fn bytes_of(path: &str, text: &str) -> Option<Vec<u8>> {
    let bytes = Path::new(path).is_file().then(|| fs::read(path).ok())??;
    source::decode(path, &bytes).is_ok_and(|now| now == text).then_some(bytes)
}

/// A rename would replace any file in a folder that can be written to, and root may open anything. So the file must
/// both have a permission to write and open for writing, which is all that WASI can tell.
pub fn is_read_only(path: impl AsRef<Path>) -> bool {
    let is_marked = !cfg!(target_os = "wasi") && fs::metadata(&path).is_ok_and(|file| file.permissions().readonly());
    is_marked || OpenOptions::new().write(true).open(path).is_err()
}

/// Writes all of the files, each in the encoding that it had, or leaves all as they were.
pub fn rewrite_all(files: &[Rewritten]) -> Outcome<()> {
    let left = if files.len() == 1 { "the file is as it was" } else { "all the files are as they were" };
    let mut drafts: Vec<(&Rewritten, Vec<u8>, Draft)> = Vec::new();
    for file in files {
        let path = Path::new(&file.path);
        let Some(old) = bytes_of(&file.path, &file.old) else {
            let error = io::Error::other("it has changed since it was read, or is not a plain file");
            return Err(unwritable(path, &error, Some(left)));
        };
        let draft = Draft::new(path, &encode_like(&old, &file.new));
        drafts.push((file, old, draft.map_err(|error| unwritable(path, &error, Some(left)))?));
    }
    for (done, (file, _, draft)) in drafts.iter().enumerate() {
        let Err(error) = draft.commit() else { continue };
        let undo = |path: &str, old: &[u8]| Draft::new(Path::new(path), old).and_then(|draft| draft.commit());
        let stuck = drafts[..done].iter().filter(|(file, old, _)| undo(&file.path, old).is_err());
        let stuck: Vec<&str> = stuck.map(|(file, ..)| &*file.path).collect();
        let written = format!("only `{}` could be written", stuck.join("`, `"));
        return Err(unwritable(Path::new(&file.path), &error, Some(if stuck.is_empty() { left } else { &written })));
    }
    Ok(())
}

/// Gives the file new contents, or leaves it as it was, whatever happens on the way. It keeps its permissions, and a
/// symbolic link keeps pointing at it.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Outcome<()> {
    let path = path.as_ref();
    // A device or a pipe, such as /dev/stdout, has nothing to lose and must not be replaced.
    let outcome = match path.exists() && !path.is_file() {
        true => fs::write(path, contents),
        false => Draft::new(path, contents.as_ref()).and_then(|draft| draft.commit()),
    };
    outcome.map_err(|error| unwritable(path, &error, path.is_file().then_some("the file is as it was")))
}

fn unwritable(path: &Path, error: &io::Error, help: Option<&str>) -> Failure {
    let message = format!("cannot write `{}`: {}", path.display(), cause(error));
    Failure::Message { message, help: help.map(str::to_owned) }
}

/// New contents, on disk beside the file that they are for.
struct Draft {
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    fn new(path: &Path, contents: &[u8]) -> io::Result<Self> {
        let (old, target) = (fs::metadata(path).ok(), link_target(path)?);
        if old.is_some() && is_read_only(&target) {
            return Err(io::Error::other("it is read-only"));
        }
        let path = target.with_file_name(format!(".allot-{:016x}.tmp", chance::entropy()));
        let mut file = OpenOptions::new().write(true).create_new(true).open(&path)?;
        let draft = Self { path, target };
        old.map_or(Ok(()), |old| copy_access(&old, &file))?;
        file.write_all(contents)?;
        file.sync_all()?;
        Ok(draft)
    }

    fn commit(&self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// The text with the encoding and byte order mark that the file had.
fn encode_like(old: &[u8], text: &str) -> Vec<u8> {
    let has_mark = matches!(old, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0xef, 0xbb, 0xbf, ..]);
    let text = if has_mark { format!("\u{feff}{text}") } else { text.to_owned() };
    match old {
        [0xff, 0xfe, ..] | [_, 0, ..] => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] | [0, ..] => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    }
}

fn link_target(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.with_file_name("").join(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn copy_access(old: &fs::Metadata, file: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only a member to its group.
        let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    // WASI has no permissions to read or set.
    if cfg!(target_os = "wasi") { Ok(()) } else { file.set_permissions(old.permissions()) }
}

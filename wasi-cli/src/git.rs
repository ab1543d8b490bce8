//! Files as they were at a git revision. It only reads, with the user's own `git`.

use std::path::{Path, PathBuf};

use allot_core::limits;

use crate::failure::{Failure, Outcome, cause};
use crate::files;

pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    commit: String,
    root: PathBuf,
}

pub enum Stored {
    Text(String),
    /// The revision has no such file.
    Absent,
    /// It is ignored or in a submodule, so no revision has it.
    Untracked,
    /// It is outside the repository.
    Outside,
}

impl Revision {
    /// In the repository that holds the file `near`.
    pub fn open(name: &str, near: &str) -> Outcome<Self> {
        let folder = Path::new(".").join(near).with_file_name("");
        let found = git(&folder, &["rev-parse", "--show-toplevel"], "")?;
        if found.status != Some(0) {
            let message = format!("cannot compare with `{name}`: {}", found.stderr.trim_start_matches("fatal: "));
            return Err(Failure::with_help(message, "`--against` needs the rules to be in a git repository"));
        }
        let root = PathBuf::from(text(&found.stdout));
        let wanted = format!("{name}^{{commit}}");
        let found = git(&root, &["rev-parse", "--quiet", "--verify", "--end-of-options", &wanted], "")?;
        if found.status != Some(0) {
            let help = "check its spelling; a shallow clone, as in CI, has only what was fetched";
            return Err(Failure::with_help(format_args!("git knows no revision `{name}`"), help));
        }
        Ok(Self { name: name.into(), commit: text(&found.stdout), root: root.canonicalize().unwrap_or(root) })
    }

    pub fn file(&self, path: &str) -> Outcome<Stored> {
        let Some(inside) = self.inside(path) else { return Ok(Stored::Outside) };
        let request = format!("{}:{inside}\n", self.commit);
        let reply = git(&self.root, &["cat-file", "--batch", "--follow-symlinks"], &request)?;
        let (header, rest) = reply.stdout.split_at(memchr::memchr(b'\n', &reply.stdout).unwrap_or(0));
        match text(header).split(' ').collect::<Vec<_>>()[..] {
            [_, "blob", _] if rest.len() >= 2 => {
                let name = format!("{}:{path}", self.name);
                files::decode(&name, &rest[1..rest.len() - 1], limits::RULE_BYTES).map(Stored::Text)
            }
            // A link that leaves the repository.
            ["symlink", _] => Ok(Stored::Outside),
            _ if reply.status != Some(0) => {
                let message = format!("git cannot read `{path}` at `{}`: {}", self.name, reply.stderr);
                Err(Failure::with_help(message, "a partial clone may need `git fetch` first"))
            }
            _ => {
                let is_trackable = git(&self.root, &["check-ignore", "--quiet", "--", &inside], "")?.status;
                Ok(if is_trackable == Some(1) { Stored::Absent } else { Stored::Untracked })
            }
        }
    }

    /// The path from the repository's root. Its folder may be gone from the work tree.
    fn inside(&self, path: &str) -> Option<String> {
        let path = Path::new(".").join(path);
        let (folder, real) = path.ancestors().skip(1).find_map(|folder| Some((folder, folder.canonicalize().ok()?)))?;
        let whole = real.join(path.strip_prefix(folder).ok()?);
        let parts: Option<Vec<&str>> = whole.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_str()).collect();
        Some(parts?.join("/")).filter(|inside| !inside.contains('\n'))
    }
}

struct Output {
    status: Option<i32>,
    stdout: Vec<u8>,
    stderr: String,
}

fn git(folder: &Path, arguments: &[&str], input: &str) -> Outcome<Output> {
    run(&[&["-C", &folder.to_string_lossy()], arguments].concat(), input).map_err(|error| {
        Failure::with_help(
            format_args!("`--against` cannot run `git`: {}", cause(&error)),
            "check that git is installed",
        )
    })
}

#[cfg(not(target_os = "wasi"))]
fn run(arguments: &[&str], input: &str) -> std::io::Result<Output> {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let mut command = Command::new("git");
    let mut child =
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).stdin(Stdio::piped()).spawn()?;
    child.stdin.take().map_or(Ok(()), |mut pipe| pipe.write_all(input.as_bytes()))?;
    let ran = child.wait_with_output()?;
    Ok(Output { status: ran.status.code(), stdout: ran.stdout, stderr: text(&ran.stderr) })
}

#[cfg(target_os = "wasi")]
fn run(arguments: &[&str], input: &str) -> std::io::Result<Output> {
    let (ran, stdout) =
        crate::launcher::ask(&serde_json::json!({ "do": "git", "arguments": arguments }), input.as_bytes())?;
    let stderr = ran["stderr"].as_str().unwrap_or_default().trim_end().into();
    Ok(Output { status: ran["status"].as_i64().map(|status| status as i32), stdout, stderr })
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}

//! Runs shell lines as a user would, with the command under test on the `PATH` as `allot`.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;

/// Small rules that most tests can share. [`Folder::new`] writes them to `rules.yml`.
pub const RULES: &str = "\
tools:
  bwa:
    cores: 4
    mem: cores * 2 + input_size
    rules:
      - if: input_size > 100
        fail: Too large

destinations:
  local:
    runner: local
";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A folder that holds `allot`: the native command, or a script that starts the WASI module.
static BIN: LazyLock<PathBuf> = LazyLock::new(|| {
    let Ok(module) = std::env::var("ALLOT_WASM") else {
        let built = || Path::new(env!("CARGO_BIN_EXE_allot")).with_file_name("");
        return std::env::var_os("ALLOT_INSTALLED").map_or_else(built, PathBuf::from);
    };
    let (folder, runner) =
        (Path::new(env!("CARGO_TARGET_TMPDIR")).join("wasi"), repository().join("wasi-cli/run-wasi.mjs"));
    fs::create_dir_all(&folder).unwrap();
    let script =
        format!("#!/bin/sh\nexec node '{}' '{}' \"$@\"\n", runner.display(), repository().join(module).display());
    // Written by a shell, so that no other thread's child inherits it open for writing and makes it busy.
    let write = r#"printf %s "$1" > allot.$$ && chmod +x allot.$$ && mv allot.$$ allot"#;
    assert!(Command::new("sh").args(["-c", write, "sh", &script]).current_dir(&folder).status().unwrap().success());
    folder
});

pub fn shell(folder: &Path, line: &str) -> Command {
    let mut bash = Command::new("bash");
    bash.args(["-o", "pipefail", "-c", line]).current_dir(folder).stdin(Stdio::null());
    bash.env("PATH", format!("{}:{}", BIN.display(), std::env::var("PATH").unwrap()));
    bash
}

pub fn run_in(folder: &Path, line: &str) -> Ran {
    let output = shell(folder, line).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// The standard output of a run that must have ended with this status.
    #[track_caller]
    pub fn ends(&self, status: i32) -> &str {
        assert_eq!(self.status, status, "{self:#?}");
        &self.stdout
    }

    /// Asserts status 2, nothing on stdout, and each of these texts on stderr.
    #[track_caller]
    pub fn refuses(&self, parts: &[&str]) {
        assert_eq!(self.ends(2), "");
        for part in parts {
            assert!(self.stderr.contains(part), "no {part:?} in:\n{}", self.stderr);
        }
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        self.ends(0).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A temporary folder to work in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap()).with("rules.yml", RULES)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path().join(name).parent().unwrap()).unwrap();
        fs::write(self.path().join(name), contents).unwrap();
        self
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn run(&self, line: &str) -> Ran {
        run_in(self.path(), line)
    }
}

/// A command that serves HTTP on loopback, and prints its address first.
pub struct Server {
    pub process: Child,
    pub url: String,
}

impl Server {
    pub fn start(folder: &Folder, line: &str) -> Self {
        let mut process =
            shell(folder.path(), &format!("exec {line} 2>>stderr.txt")).stdout(Stdio::piped()).spawn().unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        assert!(url.starts_with("http"), "{}", folder.read("stderr.txt"));
        Self { process, url: url.trim().into() }
    }

    pub fn address(&self) -> &str {
        self.url.split('/').nth(2).unwrap()
    }

    /// `request` is a method and a path, and each of `headers` ends in a line break. It gives the status and the body.
    pub fn ask(&self, request: &str, headers: &str, body: &str) -> (u16, String) {
        let (mut stream, mut reply) = (TcpStream::connect(self.address()).unwrap(), String::new());
        let host = if headers.contains("Host:") { String::new() } else { format!("Host: {}\r\n", self.address()) };
        let headers = format!("{host}{headers}Content-Type: application/json\r\nContent-Length: {}\r\n", body.len());
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n{body}").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        (reply[9..12].parse().unwrap(), reply.split_once("\r\n\r\n").unwrap().1.into())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

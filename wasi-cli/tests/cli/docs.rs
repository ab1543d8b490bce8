//! Runs the `console` blocks of the documentation from the repository's root, and follows its links.
//!
//! A line that starts with `$ ` is a command, and the lines below it are its stdout and stderr. A line of `...` stands
//! for any lines, and `...` at the end of a line for the rest of it.
//!
//! A page that has blocks marked `file=PATH` starts in an empty folder instead, and each of those is saved there.

use std::path::{Path, PathBuf};

use crate::support::{repository, run_in};

const AUTHOR: &str = "export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=a,EMAIL=a@example.org}";

fn pages() -> Vec<(PathBuf, String)> {
    let (mut paths, mut pages) =
        (["README.md", "docs", "examples"].map(|name| repository().join(name)).to_vec(), Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push((path.clone(), std::fs::read_to_string(path).unwrap()));
        }
    }
    pages
}

fn fits(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        ([], _) => actual.iter().all(|line| line.is_empty()),
        ([first, rest @ ..], _) if first.trim() == "..." => (0..=actual.len()).any(|skip| fits(rest, &actual[skip..])),
        ([first, rest @ ..], [line, others @ ..]) => {
            first.strip_suffix("...").map_or(first == line, |start| line.starts_with(start)) && fits(rest, others)
        }
        (_, []) => expected.iter().all(|line| line.is_empty()),
    }
}

/// Runs a page's blocks in order, and describes each command that prints something else.
fn failures(text: &str, folder: &Path) -> String {
    let mut failures = String::new();
    for (kind, block) in text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if let Some((_, name)) = kind.split_once(" file=") {
            std::fs::create_dir_all(folder.join(name).with_file_name("")).unwrap();
            std::fs::write(folder.join(name), format!("{block}\n")).unwrap();
        }
        let mut status = 0;
        for step in format!("\n{block}").split("\n$ ").skip(1).filter(|_| kind == "console") {
            let lines: Vec<&str> = step.lines().map(str::trim_end).collect();
            let (command, expected) = lines.split_at(lines.iter().position(|line| !line.ends_with('\\')).unwrap() + 1);
            let command = command.join("\n");
            let ran = run_in(folder, &format!("exec 2>&1; {AUTHOR}; (exit {status}); {command}"));
            if !fits(expected, &ran.stdout.lines().map(str::trim_end).collect::<Vec<_>>()) {
                failures += &format!("\n$ {command}\n{}", ran.stdout);
            }
            status = ran.status;
        }
    }
    failures
}

fn check(makes_files: bool) {
    let mut pages = pages();
    pages.retain(|(_, text)| text.contains("```console") && text.contains(" file=") == makes_files);
    let describe = |(path, text): &(PathBuf, String)| {
        let empty = tempfile::tempdir().unwrap();
        let found = failures(text, if makes_files { empty.path() } else { repository() });
        (!found.is_empty()).then(|| format!("\n== {}{found}", path.display()))
    };
    let found: String = pages.iter().filter_map(describe).collect();
    assert!(!pages.is_empty() && found.is_empty(), "these print something else:{found}");
}

#[test]
fn console_blocks_show_what_the_commands_print() {
    check(false);
}

#[test]
fn the_tutorial_works_in_an_empty_folder() {
    check(true);
}

#[test]
fn links_lead_to_files() {
    let mut broken = Vec::new();
    for (path, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        let missing = targets.filter(|target| !target.contains("://") && !path.with_file_name(target).exists());
        broken.extend(missing.map(|target| format!("{}: {target}", path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

//! Runs the `console` blocks of the documentation from the repository's root, and follows its links.
//!
//! A line that starts with `$ ` is a command, and the lines below it are its stdout and stderr. A line of `...` stands
//! for any lines, and `...` at the end of a line for the rest of it.

use std::path::PathBuf;

use crate::support::{repository, run_in};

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

#[test]
fn console_blocks_show_what_the_commands_print() {
    let (mut commands, mut failures) = (0, String::new());
    for (path, text) in pages() {
        for block in text.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap()) {
            let mut status = 0;
            for step in block.split("\n$ ").skip(1) {
                let lines: Vec<&str> = step.lines().map(str::trim_end).collect();
                let (command, expected) =
                    lines.split_at(lines.iter().position(|line| !line.ends_with('\\')).unwrap() + 1);
                let command = command.join("\n");
                let ran = run_in(repository(), &format!("exec 2>&1; (exit {status}); {command}"));
                if !fits(expected, &ran.stdout.lines().map(str::trim_end).collect::<Vec<_>>()) {
                    failures += &format!("\n{}:\n$ {command}\n{}", path.display(), ran.stdout);
                }
                (status, commands) = (ran.status, commands + 1);
            }
        }
    }
    assert!(commands > 0 && failures.is_empty(), "these print something else:{failures}");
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

//! Imports run one way between the modules of every crate. Cargo sees to that between crates.
//!
//! A folder counts as one module towards its siblings, and a `mod.rs` as one towards the files beside it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The names from the crate's root down.
type Module = Vec<String>;
type Sources = BTreeMap<Module, String>;

#[test]
fn no_modules_import_each_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    let manifest = fs::read_to_string(root.join("Cargo.toml")).unwrap();
    let members = manifest.lines().find(|line| line.starts_with("members")).unwrap();
    let mut found = Vec::new();
    for member in members.split('"').skip(1).step_by(2) {
        let mut sources = Sources::new();
        read_folder(root.join(member).join("src"), &[], &mut sources);
        assert!(sources.contains_key(&Vec::new()), "{member} has no lib.rs or main.rs");
        found.extend(rings(&sources).iter().map(|ring| format!("{member}: {ring}")));
    }
    assert!(found.is_empty(), "move what these share into a file below them:\n{}", found.join("\n"));
}

#[test]
fn a_ring_is_found_however_it_is_written() {
    let rings_of = |files: &[(&str, &str)]| {
        let module = |path: &str| path.split_terminator('/').map(String::from).collect();
        rings(&files.iter().map(|(path, text)| (module(path), text.to_string())).collect())
    };
    assert_eq!(rings_of(&[("a", "use crate::{b::B};"), ("b", "fn f() { m!(super::a::A) }")]), ["a -> b -> a"]);
    assert_eq!(rings_of(&[("a", "pub use x::X;"), ("a/x", "use super::*;")]), ["a -> a::x -> a"]);
    let through_folder = [("a", ""), ("a/x", "use crate::b;"), ("a/y", ""), ("b", "use crate::a::y::Y;")];
    assert_eq!(rings_of(&through_folder), ["a -> b -> a"]);
    assert!(rings_of(&[("", "use a::A;"), ("a", "mod tests { use super::*; } // crate::B")]).is_empty());
}

fn read_folder(folder: PathBuf, module: &[String], sources: &mut Sources) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let is_folders_own = ["lib", "main", "mod"].contains(&name.as_str());
        let inner = if is_folders_own { module.to_vec() } else { [module, &[name]].concat() };
        if path.is_dir() {
            read_folder(path, &inner, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            *sources.entry(inner).or_default() += &fs::read_to_string(path).unwrap();
        }
    }
}

fn rings(sources: &Sources) -> Vec<String> {
    let mut imports = BTreeMap::<Module, BTreeSet<Module>>::new();
    for (user, text) in sources {
        let mut paths = Vec::new();
        find_paths(text.parse().unwrap(), user, None, sources, &mut paths);
        for mut used in paths {
            while !sources.contains_key(&used) && used.pop().is_some() {}
            let depth = 1 + user.iter().zip(&used).take_while(|(one, other)| one == other).count();
            let [from, to] = [user, &used].map(|module| module.iter().take(depth).cloned().collect::<Module>());
            if from != to {
                imports.entry(from).or_default().insert(to);
            }
        }
    }
    let (mut found, mut visited) = (Vec::new(), BTreeSet::new());
    imports.keys().for_each(|module| follow(module, &imports, &mut Vec::new(), &mut visited, &mut found));
    found
}

/// Each path that leads into the crate, from its root. `prefix` is the `a::b` before the braces of `use a::b::{c, d}`.
fn find_paths(code: TokenStream, here: &Module, prefix: Option<&Module>, sources: &Sources, paths: &mut Vec<Module>) {
    let tokens: Vec<_> = code.into_iter().collect();
    let is_colon = |index: usize| matches!(tokens.get(index), Some(TokenTree::Punct(mark)) if mark.as_char() == ':');
    let is_separator = |index: usize| is_colon(index) && is_colon(index + 1);
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let name = token.to_string();
        let is_first = index < 2 || !is_separator(index - 2);
        let is_child = sources.contains_key(&[&here[..], std::slice::from_ref(&name)].concat());
        let start = match token {
            TokenTree::Group(group) => {
                let is_module = index >= 2 && tokens[index - 2].to_string() == "mod";
                let inner = here.iter().cloned().chain(is_module.then(|| tokens[index - 1].to_string())).collect();
                find_paths(group.stream(), &inner, None, sources, paths);
                None
            }
            TokenTree::Ident(_) if prefix.is_some() => prefix,
            _ if is_child || ["crate", "self", "super"].contains(&name.as_str()) => {
                Some(here).filter(|_| is_first && is_separator(index + 1))
            }
            _ => None,
        };
        if let Some(mut path) = start.cloned() {
            loop {
                match (&tokens[index], tokens[index].to_string().as_str()) {
                    (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Brace => {
                        break find_paths(group.stream(), here, Some(&path), sources, paths);
                    }
                    (_, "crate") => path.clear(),
                    (_, "super") => drop(path.pop()),
                    (_, "self") => {}
                    (_, name) => path.push(name.into()),
                }
                if !is_separator(index + 1) {
                    // The new name after `as` is no path.
                    index += 2 * usize::from(tokens.get(index + 1).is_some_and(|next| next.to_string() == "as"));
                    break paths.push(path);
                }
                index += 3;
            }
        }
        index += 1;
    }
}

fn follow<'a>(
    module: &'a Module,
    imports: &'a BTreeMap<Module, BTreeSet<Module>>,
    trail: &mut Vec<&'a Module>,
    visited: &mut BTreeSet<&'a Module>,
    found: &mut Vec<String>,
) {
    if let Some(start) = trail.iter().position(|earlier| *earlier == module) {
        let name = |module: &&Module| if module.is_empty() { "crate".into() } else { module.join("::") };
        found.push(trail[start..].iter().chain([&module]).map(name).collect::<Vec<_>>().join(" -> "));
    } else if visited.insert(module) {
        trail.push(module);
        imports.get(module).into_iter().flatten().for_each(|next| follow(next, imports, trail, visited, found));
        trail.pop();
    }
}

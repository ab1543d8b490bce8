//! Comments whose meaning depends on which key comes first, and what each `# noqa` silences.

use allot_base::prelude::*;
use allot_base::source::SourceFile;
use allot_base::source::yaml::{Content, Node};

use super::outline::Item;
use crate::lint::CHECKS;
use crate::lint::noqa::{self, after_noqa};

/// Words that show a comment to be about the whole file.
const FILE_WORDS: [&str; 9] =
    ["yaml-language-server", "yamllint", "#jinja2", "#!", "vim:", "copyright", "licen", "managed", "this file"];

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// Gives the `first` section the comments at the top of the file that are about it. False if there is no telling
/// whether they are about it or about the file: it then stays first, which is right either way.
pub fn share_head<'a>(head: &mut Vec<&'a str>, first: &mut Item<'a>) -> bool {
    let start = head.iter().rposition(|line| !is_comment(line)).map_or(0, |gap| gap + 1);
    let (earlier, touching) = (&head[..start], head[start..].concat().to_lowercase());
    if head.iter().any(|line| after_noqa(line).is_some()) {
        return false;
    }
    if touching.is_empty() || FILE_WORDS.iter().any(|word| touching.contains(word)) {
        return true;
    }
    let names_it = first.key.as_ref().is_some_and(|key| touching.contains(key.trim_end_matches('s')));
    let is_about_it = names_it || earlier.iter().any(|line| is_comment(line));
    if is_about_it {
        first.above = head.split_off(start);
    }
    is_about_it
}

/// Readies an entry's comments for `items[next]` to become its first key. False if that cannot be done.
pub fn change_first_key(items: &mut [Item], next: usize, is_list_item: bool) -> bool {
    if is_list_item {
        // On the line of a dash or just above it, a `# noqa` covers the whole item.
        return !items[0].has_noqa() && !items[next].has_noqa();
    }
    // Above the first key it would cover the whole entry, so it goes to the end of its line.
    if let Some(at) = items[next].above.iter().position(|line| after_noqa(line).is_some()) {
        let item = &mut items[next];
        let count = item.above.iter().copied().chain([&*item.text]).filter_map(after_noqa).count();
        if count > 1 || !item.can_end_in_comment() {
            return false;
        }
        item.text = format!("{}  {}", item.text.trim_end(), item.above.remove(at).trim());
    }
    // A `# noqa` that opens the entry is about all of it, and so is a comment that stands apart from the first key.
    let opens_entry = |line: &&str| after_noqa(line).is_some() || line.trim().is_empty();
    let length = items[0].above.iter().rposition(opens_entry).map_or(0, |last| last + 1);
    let opening: Vec<&str> = items[0].above.drain(..length).collect();
    items[next].above.splice(..0, opening);
    true
}

/// The path of each key and value that a `# noqa` covers, with that comment's codes.
pub fn silenced(file: &SourceFile, document: &Node) -> Vec<String> {
    let (comments, mut paths) = (noqa::comments(CHECKS, file.text()), Vec::new());
    if !comments.is_empty() {
        add_paths(file, document, "", &mut paths);
    }
    let covered = comments.iter().flat_map(|comment| {
        let paths = paths.iter().filter(|(line, _)| comment.lines.contains(line));
        paths.map(|(_, path)| format!("{path} {}", comment.codes.join(",")))
    });
    let mut covered: Vec<String> = covered.collect();
    covered.sort();
    covered
}

fn add_paths(file: &SourceFile, node: &Node, path: &str, paths: &mut Vec<(u32, String)>) {
    match &node.content {
        Content::Scalar(_) if node.span.bytes().is_empty() => {}
        Content::Scalar(_) => paths.push((file.place(node.span.bytes()).line, path.into())),
        Content::List(items) => {
            items.iter().enumerate().for_each(|(index, item)| add_paths(file, item, &format!("{path}.{index}"), paths))
        }
        Content::Map(pairs) => {
            for (key, value) in pairs.iter() {
                let path = format!("{path}.{}", key.key_text());
                [key, value].into_iter().for_each(|node| add_paths(file, node, &path, paths));
            }
        }
    }
}

//! Makes up a plausible text that a pattern matches.

use allot_base::prelude::*;

use super::compiled::Pattern;
use super::syntax::{GroupKind, Kind, Member, Node};

const LONGEST: usize = 2000;
const ATTEMPTS: usize = 6;
const MOST_EXAMPLES: usize = 300;

/// A text that `pattern` matches from its start, checked by matching it. A bare `.` stands for itself, and a `.*`
/// after a final `/` for a version, as in tool ids.
pub fn example(pattern: &str) -> Option<String> {
    let pattern = Pattern::new(pattern).ok()?;
    (0..ATTEMPTS).find_map(|attempt| written(&pattern, attempt))
}

/// As [`example`], with each branch and other fillers too. Some may be alike.
pub fn examples(pattern: &str) -> Vec<String> {
    let attempts = (pattern.matches('|').count() + 1).clamp(ATTEMPTS, MOST_EXAMPLES);
    let Ok(pattern) = Pattern::new(pattern) else { return Vec::new() };
    (0..attempts).filter_map(|attempt| written(&pattern, attempt)).collect()
}

fn written(pattern: &Pattern, attempt: usize) -> Option<String> {
    let mut writer = Writer { attempt, end: pattern.as_str().trim_end_matches('$').len(), ..Writer::default() };
    writer.sequence(&pattern.parsed().nodes);
    Some(writer.text).filter(|text| pattern.matches_start(text).unwrap_or(false))
}

#[derive(Default)]
struct Writer {
    /// Each attempt takes other branches and fillers, to get past look-arounds.
    attempt: usize,
    end: usize,
    text: String,
    groups: Vec<(usize, String)>,
    work: usize,
}

impl Writer {
    fn sequence(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|node| self.node(node));
    }

    fn is_spent(&self) -> bool {
        self.work.max(self.text.len()) > LONGEST
    }

    fn node(&mut self, node: &Node) {
        self.work += 1;
        match &node.kind {
            _ if self.is_spent() => {}
            Kind::Literal(letter) => self.text.push(*letter),
            Kind::Any => self.text.push('.'),
            Kind::Set { members, .. } => {
                let own = members.iter().filter_map(|member| match member {
                    Member::Range(first, _) => char::from_u32(*first),
                    Member::Category(_) => None,
                });
                let usual = "1ax_A.- ".chars().skip(self.attempt % 3);
                self.text.extend(usual.chain(own).chain(' '..='~').find(|letter| node.accepts(*letter)));
            }
            Kind::Repeat { least: least @ (0 | 1), most: None, body, .. } if body.kind == Kind::Any => {
                let is_version = node.range.end == self.end && self.text.ends_with('/');
                let is_whole_part = self.text.is_empty() || self.text.ends_with(['/', '@']);
                self.text.push_str(match self.attempt {
                    0 if is_version => "1.0",
                    0 if is_whole_part || *least == 1 => "any",
                    0 => "",
                    attempt => ["", "x", "0"][attempt % 3],
                });
            }
            Kind::Repeat { least, body, .. } => {
                for _ in 0..(*least).max(u32::from(self.attempt % 2 == 1)) {
                    if self.is_spent() {
                        break;
                    }
                    self.node(body);
                }
            }
            Kind::Group(GroupKind::Look { behind: false, negated: false }, body) if self.attempt >= ATTEMPTS / 2 => {
                self.sequence(body);
            }
            Kind::Group(GroupKind::Look { .. }, _) => {}
            Kind::Group(kind, body) => {
                let start = self.text.len();
                self.sequence(body);
                if let GroupKind::Capturing(group) = kind {
                    self.groups.push((*group, self.text[start..].into()));
                }
            }
            Kind::Either(branches) => self.sequence(&branches[self.attempt % branches.len()]),
            Kind::Backreference(group) => {
                self.text.extend(self.groups.iter().rfind(|(index, _)| index == group).map(|(_, text)| text.as_str()));
            }
            Kind::Conditional { group, yes, no } => {
                self.sequence(if self.groups.iter().any(|(index, _)| index == group) { yes } else { no });
            }
            Kind::Start | Kind::End | Kind::TextStart | Kind::TextEnd | Kind::Boundary(_) => {}
        }
    }
}

//! Reads a pattern, accepting and refusing what Python 3.11's `re.compile` does.

use allot_base::limits;
use allot_base::prelude::*;

use super::error::{Fault, PatternError};
use super::syntax::{Greed, GroupKind, Kind, Member, Node, Parsed, flags, width};

type Parse<T> = Result<T, PatternError>;

pub fn parse(text: &str, flags: u32) -> Parse<Parsed> {
    if text.len() > limits::PATTERN_BYTES {
        return Err(too_large(format!("the pattern is longer than {} bytes", limits::PATTERN_BYTES), 0));
    }
    let mut parser = Parser { text, flags, ..Parser::default() };
    let nodes = parser.alternatives()?;
    if parser.at < text.len() {
        return invalid("unbalanced parenthesis", parser.at);
    }
    if let Some((group, at)) = parser.conditions.iter().find(|(group, _)| *group > parser.widths.len()) {
        return invalid(format!("invalid group reference {group}"), *at);
    }
    if parser.flags & flags::ASCII != 0 && parser.flags & flags::UNICODE != 0 {
        return invalid("ASCII and UNICODE flags are incompatible", 0);
    }
    Ok(Parsed { nodes, groups: parser.widths.len(), names: parser.names, flags: parser.flags })
}

fn invalid<T>(message: impl Into<String>, offset: usize) -> Parse<T> {
    Err(PatternError { message: message.into(), offset, fault: Fault::Invalid })
}

fn too_large(message: String, offset: usize) -> PatternError {
    PatternError { message, offset, fault: Fault::Limit }
}

#[derive(Default)]
struct Parser<'a> {
    text: &'a str,
    at: usize,
    flags: u32,
    depth: usize,
    /// For each capturing group: its width, once it is closed.
    widths: Vec<Option<(u64, u64)>>,
    names: Vec<(Str, usize)>,
    /// The groups that conditionals test, which may be opened later, and where.
    conditions: Vec<(usize, usize)>,
    /// Inside a look-behind: how many groups were opened before it.
    groups_before_look_behind: Option<usize>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|found| self.at += found.len_utf8())
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.next().is_some()
    }

    fn digits(&mut self, radix: u32, most: usize) -> &'a str {
        let start = self.at;
        self.at += self.rest().chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        self.since(start)
    }

    /// Passes `end`, though not an escaped one. False if there is none.
    fn skip_past(&mut self, end: char) -> bool {
        while let Some(found) = self.next() {
            if found == end {
                return true;
            }
            if found == '\\' {
                self.next();
            }
        }
        false
    }

    fn node(&self, kind: Kind, start: usize) -> Node {
        Node { kind, range: start..self.at, flags: self.flags }
    }

    fn alternatives(&mut self) -> Parse<Vec<Node>> {
        let start = self.at;
        let first = self.sequence(self.depth == 0)?;
        if self.peek() != Some('|') {
            return Ok(first);
        }
        let mut branches = vec![first];
        while self.eat('|') {
            branches.push(self.sequence(false)?);
        }
        Ok(vec![self.node(Kind::Either(branches), start)])
    }

    fn sequence(&mut self, opens_pattern: bool) -> Parse<Vec<Node>> {
        let mut nodes = Vec::with_capacity(if opens_pattern { self.text.len().min(128) } else { 0 });
        while let Some(found) = self.peek().filter(|found| !matches!(found, '|' | ')')) {
            let start = self.at;
            self.at += found.len_utf8();
            let verbose = self.flags & flags::VERBOSE != 0;
            let kind = match found {
                ' ' | '\t'..='\r' if verbose => continue,
                '#' if verbose => {
                    self.skip_past('\n');
                    continue;
                }
                '.' => Kind::Any,
                '^' => Kind::Start,
                '$' => Kind::End,
                '[' => self.set(start)?,
                '\\' => self.escape(start)?,
                '(' => match self.group(start, opens_pattern && nodes.is_empty())? {
                    Some(kind) => kind,
                    None => continue,
                },
                '*' | '+' | '?' | '{' => match self.bounds(found, start)? {
                    Some(bounds) => {
                        let repeat = self.repeat(nodes.pop(), bounds, start)?;
                        nodes.push(repeat);
                        continue;
                    }
                    None => Kind::Literal(found),
                },
                _ => Kind::Literal(found),
            };
            nodes.push(self.node(kind, start));
        }
        Ok(nodes)
    }

    /// `None` for a `{` that is only a brace.
    fn bounds(&mut self, symbol: char, start: usize) -> Parse<Option<(u32, Option<u32>)>> {
        if symbol != '{' {
            return Ok(Some((u32::from(symbol == '+'), (symbol == '?').then_some(1))));
        }
        let least = self.digits(10, usize::MAX);
        let most = if self.eat(',') { self.digits(10, usize::MAX) } else { least };
        if self.at == start + 1 || !self.eat('}') {
            self.at = start + 1;
            return Ok(None);
        }
        let number = |digits: &str| match digits.parse::<u32>() {
            _ if digits.is_empty() => Ok(None),
            Ok(number) if number < u32::MAX => Ok(Some(number)),
            _ => invalid("the repetition number is too large", start),
        };
        let (least, most) = (number(least)?.unwrap_or(0), number(most)?);
        if most.is_some_and(|most| most < least) {
            return invalid("min repeat greater than max repeat", start + 1);
        }
        Ok(Some((least, most)))
    }

    fn repeat(&mut self, body: Option<Node>, (least, most): (u32, Option<u32>), start: usize) -> Parse<Node> {
        let is_anchor =
            |kind: &Kind| matches!(kind, Kind::Start | Kind::End | Kind::TextStart | Kind::TextEnd | Kind::Boundary(_));
        let Some(body) = body.filter(|body| !is_anchor(&body.kind)) else { return invalid("nothing to repeat", start) };
        if matches!(body.kind, Kind::Repeat { .. }) {
            return invalid("multiple repeat", start);
        }
        let greed = match self.peek() {
            Some('?') => Greed::Lazy,
            Some('+') => Greed::Possessive,
            _ => Greed::Greedy,
        };
        self.at += usize::from(greed != Greed::Greedy);
        let start = body.range.start;
        Ok(self.node(Kind::Repeat { least, most, greed, body: Box::new(body) }, start))
    }

    fn set(&mut self, start: usize) -> Parse<Kind> {
        let negated = self.eat('^');
        let mut members = Vec::new();
        while members.is_empty() || !self.eat(']') {
            let from = self.at;
            let first = self.set_member(start)?;
            if !self.rest().starts_with('-') || self.rest().starts_with("-]") {
                members.push(first);
                continue;
            }
            self.at += 1;
            match (first, self.set_member(start)?) {
                (Member::Range(low, _), Member::Range(high, _)) if low <= high => {
                    members.push(Member::Range(low, high))
                }
                _ => return invalid(format!("bad character range {}", self.since(from)), from),
            }
        }
        Ok(Kind::Set { negated, members })
    }

    fn set_member(&mut self, set_start: usize) -> Parse<Member> {
        let start = self.at;
        match self.next() {
            None => invalid("unterminated character set", set_start),
            Some('\\') => self.character_escape(start),
            Some(found) => Ok(Member::Range(found.into(), found.into())),
        }
    }

    fn escape(&mut self, start: usize) -> Parse<Kind> {
        let is_octal = self.rest().bytes().take(3).filter(|digit| (b'0'..=b'7').contains(digit)).count() == 3;
        let anchor = match self.peek() {
            Some('A') => Kind::TextStart,
            Some('Z') => Kind::TextEnd,
            Some(letter @ ('b' | 'B')) => Kind::Boundary(letter == 'b'),
            Some('1'..='9') if !is_octal => {
                let group = self.digits(10, 2).parse().unwrap_or(usize::MAX);
                if group > self.widths.len() {
                    return invalid(format!("invalid group reference {group}"), start + 1);
                }
                return self.backreference(group, start);
            }
            _ => {
                let member = self.character_escape(start)?;
                let literal = if let Member::Range(code, _) = member { char::from_u32(code) } else { None };
                return Ok(literal.map_or_else(|| Kind::Set { negated: false, members: vec![member] }, Kind::Literal));
            }
        };
        self.at += 1;
        Ok(anchor)
    }

    fn character_escape(&mut self, start: usize) -> Parse<Member> {
        let Some(letter) = self.next() else { return invalid("bad escape (end of pattern)", start) };
        let code = match letter {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Ok(Member::Category(letter)),
            'x' | 'u' | 'U' => {
                let length =
                    [('x', 2), ('u', 4)].iter().find(|(key, _)| *key == letter).map_or(8, |(_, length)| *length);
                let digits = self.digits(16, length);
                if digits.len() < length {
                    return invalid(format!("incomplete escape {}", self.since(start)), start);
                }
                u32::from_str_radix(digits, 16).ok().filter(|code| *code <= char::MAX.into())
            }
            '0'..='7' => {
                self.at -= 1;
                let code = u32::from_str_radix(self.digits(8, 3), 8).unwrap_or(0);
                if code > 0o377 {
                    return invalid(
                        format!("octal escape value {} outside of range 0-0o377", self.since(start)),
                        start,
                    );
                }
                Some(code)
            }
            'N' if self.peek() == Some('{') => {
                let message = "`\\N{name}` in a pattern; write the character itself".into();
                return Err(PatternError { message, offset: start, fault: Fault::Unsupported });
            }
            'N' => return invalid("missing {", self.at),
            _ if letter.is_ascii_alphanumeric() => "abtnvfr".find(letter).map(|index| 7 + index as u32),
            _ => Some(letter.into()),
        };
        match code {
            Some(code) => Ok(Member::Range(code, code)),
            None => invalid(format!("bad escape {}", self.since(start)), start),
        }
    }

    fn backreference(&self, group: usize, at: usize) -> Parse<Kind> {
        if self.widths.get(group.wrapping_sub(1)).is_none_or(Option::is_none) {
            return invalid("cannot refer to an open group", at);
        }
        if self.groups_before_look_behind.is_some_and(|before| group > before) {
            return invalid("cannot refer to group defined in the same lookbehind subpattern", self.at);
        }
        Ok(Kind::Backreference(group))
    }

    /// `None` for a comment, and for flags that apply to the whole pattern.
    fn group(&mut self, start: usize, opens_pattern: bool) -> Parse<Option<Kind>> {
        if self.depth >= limits::PATTERN_NESTING {
            return Err(too_large(format!("groups are nested more than {} deep", limits::PATTERN_NESTING), start));
        }
        let outer = (self.flags, self.groups_before_look_behind);
        let kind = if !self.eat('?') {
            self.open_group()
        } else {
            match self.next() {
                None => return invalid("unexpected end of pattern", self.at),
                Some(':') => GroupKind::Plain,
                Some('>') => GroupKind::Atomic,
                Some(sign @ ('=' | '!')) => GroupKind::Look { behind: false, negated: sign == '!' },
                Some('<') if matches!(self.peek(), Some('=' | '!')) => {
                    self.groups_before_look_behind.get_or_insert(self.widths.len());
                    GroupKind::Look { behind: true, negated: self.next() == Some('!') }
                }
                Some('#') if self.skip_past(')') => return Ok(None),
                Some('#') => return invalid("missing ), unterminated comment", start),
                Some('(') => return self.conditional(start).map(Some),
                Some('P') if self.eat('<') => self.open_named_group()?,
                Some('P') if self.eat('=') => {
                    let name = self.name(')')?;
                    return self.backreference(self.named(name, start + 4)?, start + 4).map(Some);
                }
                Some(letter) if letter == '-' || flag(letter).is_some() => {
                    self.at -= 1;
                    match self.inline_flags()? {
                        true => GroupKind::Plain,
                        false if opens_pattern => return Ok(None),
                        false => return invalid("global flags not at the start of the expression", start),
                    }
                }
                Some('P' | '<') if self.next().is_none() => return invalid("unexpected end of pattern", self.at),
                Some(_) => return invalid(format!("unknown extension {}", self.since(start + 1)), start + 1),
            }
        };
        self.depth += 1;
        let body = self.alternatives()?;
        self.close(start)?;
        (self.flags, self.groups_before_look_behind) = outer;
        let (shortest, longest) = width(&body, &self.widths);
        match kind {
            GroupKind::Capturing(group) => self.widths[group - 1] = Some((shortest, longest)),
            GroupKind::Look { behind: true, .. } if shortest != longest => {
                return invalid("look-behind requires fixed-width pattern", start);
            }
            _ => {}
        }
        Ok(Some(Kind::Group(kind, body)))
    }

    fn close(&mut self, start: usize) -> Parse<()> {
        self.depth -= 1;
        if self.eat(')') { Ok(()) } else { invalid("missing ), unterminated subpattern", start) }
    }

    fn open_group(&mut self) -> GroupKind {
        self.widths.push(None);
        GroupKind::Capturing(self.widths.len())
    }

    fn open_named_group(&mut self) -> Parse<GroupKind> {
        let (start, group) = (self.at, self.widths.len() + 1);
        let name = identifier(self.name('>')?, start)?;
        if let Some((_, earlier)) = self.names.iter().find(|(known, _)| known == name) {
            return invalid(
                format!("redefinition of group name '{name}' as group {group}; was group {earlier}"),
                start,
            );
        }
        self.names.push((name.into(), group));
        Ok(self.open_group())
    }

    fn name(&mut self, end: char) -> Parse<&'a str> {
        match self.rest().split_once(end) {
            Some((name, _)) if !name.is_empty() => {
                self.at += name.len() + 1;
                Ok(name)
            }
            None if self.peek().is_some() => invalid(format!("missing {end}, unterminated name"), self.at),
            _ => invalid("missing group name", self.at),
        }
    }

    fn named(&self, name: &str, at: usize) -> Parse<usize> {
        identifier(name, at)?;
        match self.names.iter().find(|(known, _)| known == name) {
            Some((_, group)) => Ok(*group),
            None => invalid(format!("unknown group name '{name}'"), at),
        }
    }

    fn conditional(&mut self, start: usize) -> Parse<Kind> {
        let at = self.at;
        let name = self.name(')')?;
        let group = match name.parse::<u32>() {
            Ok(0) => return invalid("bad group number", at),
            Ok(group) => group as usize,
            Err(_) => self.named(name, at)?,
        };
        self.conditions.push((group, at));
        if self.groups_before_look_behind.is_some() {
            self.backreference(group, at)?;
        }
        self.depth += 1;
        let yes = self.sequence(false)?;
        let no = if self.eat('|') { self.sequence(false)? } else { Vec::new() };
        if self.peek() == Some('|') {
            return invalid("conditional backref with more than two branches", self.at);
        }
        self.close(start)?;
        Ok(Kind::Conditional { group, yes, no })
    }

    /// Applies the letters of `(?i)` or `(?i-s:`. True if they open a group.
    fn inline_flags(&mut self) -> Parse<bool> {
        const ALPHABETS: u32 = flags::ASCII | flags::UNICODE | flags::LOCALE;
        let on = self.flag_letters();
        let removes = self.eat('-');
        let off = self.flag_letters();
        let problem = match self.peek() {
            _ if on & flags::LOCALE != 0 => "bad inline flags: cannot use 'L' flag with a str pattern",
            _ if (on & ALPHABETS).count_ones() > 1 => "bad inline flags: flags 'a', 'u' and 'L' are incompatible",
            _ if off & ALPHABETS != 0 => "bad inline flags: cannot turn off flags 'a', 'u' and 'L'",
            Some(letter) if letter.is_alphabetic() => "unknown flag",
            _ if removes && off == 0 => "missing flag",
            Some(':') if on & off != 0 => "bad inline flags: flag turned on and off",
            Some(':') => {
                let replaced = if on & ALPHABETS == 0 { 0 } else { ALPHABETS };
                self.flags = (self.flags & !replaced | on) & !off;
                return Ok(self.eat(':'));
            }
            Some(')') if !removes => {
                self.flags |= on;
                return Ok(!self.eat(')'));
            }
            _ if removes => "missing :",
            _ => "missing -, : or )",
        };
        invalid(problem, self.at)
    }

    fn flag_letters(&mut self) -> u32 {
        let mut all = 0;
        while let Some(one) = self.peek().and_then(flag) {
            all |= one;
            self.at += 1;
        }
        all
    }
}

fn flag(letter: char) -> Option<u32> {
    Some(match letter {
        'i' => flags::IGNORE_CASE,
        'L' => flags::LOCALE,
        'm' => flags::MULTILINE,
        's' => flags::DOT_ALL,
        'u' => flags::UNICODE,
        'x' => flags::VERBOSE,
        'a' => flags::ASCII,
        _ => return None,
    })
}

fn identifier(name: &str, at: usize) -> Parse<&str> {
    if name.starts_with(char::is_numeric) || !name.chars().all(|letter| letter == '_' || letter.is_alphanumeric()) {
        return invalid(format!("bad character in group name '{name}'"), at);
    }
    Ok(name)
}

//! Compiles a parsed pattern to the instructions that `search` runs.

use allot_base::prelude::*;

use super::syntax::{Greed, GroupKind, Kind, Node, Parsed, flags, width};

pub(super) struct Program {
    pub ops: Vec<Op>,
    /// Three for each group (its start, its end, and where it was last opened), then two for each repeat.
    pub registers: usize,
}

pub(super) enum Op {
    One(Class),
    /// A greedy repeat of one character, which needs no counter.
    Run {
        class: Class,
        least: usize,
        most: usize,
    },
    /// `^`, `$`, `\b` and their like.
    At(Node),
    /// Goes on, and comes back to try the target.
    Split(usize),
    Jump(usize),
    /// These two have the first register of a group.
    Open(usize),
    Close(usize),
    Same {
        group: usize,
        ignores_case: bool,
    },
    IfUnset {
        group: usize,
        target: usize,
    },
    /// A repeat is `Begin`, `Until`, `Again`, its body and a jump to `Until`. Its registers are the count, and where
    /// the latest optional round began.
    Begin(usize),
    Until {
        counter: usize,
        least: usize,
        most: usize,
        is_lazy: bool,
        exit: usize,
    },
    Again(usize),
    /// Runs what follows up to its `Done`, from `back` characters earlier, and never comes back into it.
    Apart {
        kind: GroupKind,
        back: usize,
        end: usize,
    },
    Done,
    Match,
}

/// A part that matches one character.
pub(super) struct Class {
    ascii: u128,
    node: Node,
}

impl Class {
    fn new(node: &Node) -> Self {
        let ascii = match node.kind {
            Kind::Literal(letter) if node.flags & flags::IGNORE_CASE == 0 => {
                1u128.checked_shl(letter.into()).unwrap_or(0)
            }
            _ => (0..128u8).filter(|byte| node.accepts(char::from(*byte))).fold(0, |set, byte| set | 1 << byte),
        };
        Self { ascii, node: node.clone() }
    }

    /// The bytes of the first character of `text`, if it belongs. Adds what that took to `work`.
    #[inline]
    pub fn take(&self, text: &str, work: &mut usize) -> Option<usize> {
        let first = text.chars().next()?;
        if first.is_ascii() {
            return (self.ascii >> u32::from(first) & 1 == 1).then_some(1);
        }
        *work += self.node.range.len();
        self.node.accepts(first).then(|| first.len_utf8())
    }
}

impl Program {
    pub fn new(parsed: &Parsed) -> Self {
        let (registers, widths) = (3 * (parsed.groups + 1), vec![None; parsed.groups]);
        let mut compiler = Compiler { program: Self { ops: Vec::new(), registers }, widths };
        compiler.sequence(&parsed.nodes);
        compiler.add(Op::Match);
        compiler.program
    }
}

struct Compiler {
    program: Program,
    /// Of each closed group, for a look-behind that refers to it.
    widths: Vec<Option<(u64, u64)>>,
}

impl Compiler {
    fn add(&mut self, op: Op) -> usize {
        self.program.ops.push(op);
        self.program.ops.len() - 1
    }

    /// Points an earlier instruction at the next one to be added.
    fn land(&mut self, from: usize) {
        let here = self.program.ops.len();
        if let Op::Split(target)
        | Op::Jump(target)
        | Op::IfUnset { target, .. }
        | Op::Until { exit: target, .. }
        | Op::Apart { end: target, .. } = &mut self.program.ops[from]
        {
            *target = here;
        }
    }

    fn sequence(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|node| self.node(node));
    }

    fn node(&mut self, node: &Node) {
        match &node.kind {
            Kind::Literal(_) | Kind::Any | Kind::Set { .. } => drop(self.add(Op::One(Class::new(node)))),
            Kind::Start | Kind::End | Kind::TextStart | Kind::TextEnd | Kind::Boundary(_) => {
                self.add(Op::At(node.clone()));
            }
            Kind::Group(GroupKind::Plain, body) => self.sequence(body),
            Kind::Group(GroupKind::Capturing(group), body) => {
                self.add(Op::Open(3 * group));
                self.sequence(body);
                self.add(Op::Close(3 * group));
                self.widths[group - 1] = Some(width(body, &self.widths));
            }
            Kind::Group(kind, body) => {
                let is_behind = matches!(kind, GroupKind::Look { behind: true, .. });
                let back = if is_behind { width(body, &self.widths).0.try_into().unwrap_or(usize::MAX) } else { 0 };
                self.apart(*kind, back, &|compiler| compiler.sequence(body));
            }
            Kind::Either(branches) => self.either(branches),
            Kind::Repeat { least, most, greed, body } => {
                let (least, most) = (*least as usize, most.map_or(usize::MAX, |most| most as usize));
                match greed {
                    Greed::Possessive => self.apart(GroupKind::Atomic, 0, &|it| it.repeat(body, least, most, false)),
                    _ => self.repeat(body, least, most, *greed == Greed::Lazy),
                }
            }
            Kind::Backreference(group) => {
                self.add(Op::Same { group: 3 * group, ignores_case: node.flags & flags::IGNORE_CASE != 0 });
            }
            Kind::Conditional { group, yes, no } => {
                let test = self.add(Op::IfUnset { group: 3 * group, target: 0 });
                self.sequence(yes);
                let past = self.add(Op::Jump(0));
                self.land(test);
                self.sequence(no);
                self.land(past);
            }
        }
    }

    fn apart(&mut self, kind: GroupKind, back: usize, body: &dyn Fn(&mut Self)) {
        let start = self.add(Op::Apart { kind, back, end: 0 });
        body(self);
        self.add(Op::Done);
        self.land(start);
    }

    fn either(&mut self, branches: &[Vec<Node>]) {
        let Some((last, others)) = branches.split_last() else { return };
        let mut exits = Vec::new();
        for branch in others {
            let split = self.add(Op::Split(0));
            self.sequence(branch);
            exits.push(self.add(Op::Jump(0)));
            self.land(split);
        }
        self.sequence(last);
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    fn repeat(&mut self, body: &Node, least: usize, most: usize, is_lazy: bool) {
        if body.is_one_character() && !is_lazy {
            self.add(Op::Run { class: Class::new(body), least, most });
            return;
        }
        let counter = self.program.registers;
        self.program.registers += 2;
        self.add(Op::Begin(counter));
        let head = self.add(Op::Until { counter, least, most, is_lazy, exit: 0 });
        self.add(Op::Again(counter));
        self.node(body);
        self.add(Op::Jump(head));
        self.land(head);
    }
}

//! Compiled code: what the compiler hands to the machine.

use core::ops::Range;

use allot_base::prelude::*;

use super::ast::ParameterKind;
use super::memo::Memo;
use crate::script::names::Known;
use crate::value::{Name, Operator, Value};

/// A register, which holds a value in passing.
pub(super) type Temp = u32;
/// A variable's position in [`Code::variables`].
pub(super) type Slot = u32;
/// A position in [`Code::labels`].
pub(super) type Label = u32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Temp(Temp),
    Constant(u32),
}

/// One block, function or generator expression.
#[derive(Default)]
pub(super) struct Code {
    pub instructions: Vec<Op>,
    /// One for each instruction. They are kept apart, since a run that goes well needs none.
    pub sites: Vec<Site>,
    /// The instruction that each label stands before.
    pub labels: Vec<u32>,
    pub constants: Vec<Value>,
    /// A function's parameters come first.
    pub variables: Vec<Variable>,
    pub memos: Vec<Memo>,
    pub temps: u32,
    /// The steps that one run is charged, apart from its loops.
    pub cost: u32,
    /// The [`Name::bit`] of every name that a job's `answers` could stand in for.
    pub answerable: u64,
    /// For a block.
    pub opening: Option<Opening>,
}

/// How a block starts, where `x` is its first variable.
pub(super) enum Opening {
    /// It is the template `{x}`.
    Field,
    /// It is `x and ...`.
    And,
    /// While these variables of the context are `None`, as a site's options are for most tools, it gives `result`.
    Unset { slots: Vec<Slot>, result: Value },
}

pub(super) struct FunctionCode {
    pub code: Code,
    pub name: Str,
    pub doc: Value,
    /// Each parameter's kind, and which of the function's defaults is its own.
    pub parameters: Vec<(ParameterKind, Option<u32>)>,
    /// Variables shared with the code around: the slot there, and the slot here.
    pub captures: Vec<(Slot, Slot)>,
    pub is_generator: bool,
}

pub(super) struct Variable {
    pub name: Name,
    pub scope: Scope,
    /// For a global.
    pub known: Known,
    /// Whether one run may read it more than once, so that a global's value is worth keeping.
    pub is_read_again: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    /// The block's own. Until it is set, it is whatever the name means in the decision.
    Global,
    Local,
    /// A comprehension's loop variable.
    Loop,
    /// A local of an enclosing function.
    Free,
}

pub(super) struct Site {
    pub range: Range<u32>,
    /// Where an exception from here goes, and the register that takes it.
    pub handler: Option<(Label, Temp)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Container {
    List,
    Tuple,
    Set,
    /// Three or more constants, which CPython copies from a frozenset. That can change the order of integers.
    ConstantSet,
    /// Made from keys and values in turn.
    Dict,
}

pub(super) enum Arguments {
    /// In consecutive registers: those by position, then one for each keyword.
    Listed { first: Temp, count: u32, keywords: Box<[Str]> },
    /// A list, and a dict in the next register.
    Gathered(Temp),
}

/// The instructions that most rules are made of. `to` is the register for the result.
#[repr(u8)]
pub(super) enum Op {
    Copy {
        to: Temp,
        from: Operand,
    },
    Load {
        to: Temp,
        slot: Slot,
    },
    /// Empties the register that it takes from.
    Store {
        slot: Slot,
        from: Operand,
    },
    Attribute {
        to: Temp,
        of: Operand,
        name: Str,
    },
    Item {
        to: Temp,
        of: Operand,
        index: Operand,
    },
    Binary {
        to: Temp,
        operator: Operator,
        left: Operand,
        right: Operand,
    },
    Is {
        to: Temp,
        negated: bool,
        left: Operand,
        right: Operand,
    },
    In {
        to: Temp,
        negated: bool,
        left: Operand,
        right: Operand,
    },
    Not {
        to: Temp,
        of: Operand,
    },
    /// Calls `callee`, or its method.
    Call {
        to: Temp,
        callee: Operand,
        method: Option<Str>,
        arguments: Arguments,
    },
    /// Text made of `str` of each part.
    Join {
        to: Temp,
        parts: Box<[Operand]>,
    },
    Jump(Label),
    Branch {
        test: Operand,
        when: bool,
        target: Label,
    },
    /// The jump back that ends a loop's body.
    Repeat {
        target: Label,
        cost: u32,
    },
    Next {
        to: Temp,
        cursor: u32,
        done: Label,
    },
    /// Skips an expression if the job answers for it.
    Answer {
        to: Temp,
        name: Name,
        skip: Label,
    },
    /// Goes past the rest of `dict.get(key, ...)` if this is a dict that has the key, or there is a `default`.
    Get {
        dict: Temp,
        key: Operand,
        default: Option<Operand>,
        target: Label,
    },
    Return(Operand),
    /// What is sent back goes to `to`.
    Yield {
        to: Temp,
        from: Operand,
    },
    Data(DataOp),
    Flow(FlowOp),
    /// Goes to `target` if the shortcut applies. The instructions in between give the same result more slowly.
    Shortcut {
        by: Shortcut,
        target: Label,
    },
    /// Goes to `otherwise` unless the test holds for `subject`.
    Match {
        subject: Temp,
        test: Test,
        otherwise: Label,
    },
}

/// Instructions that build values and take them apart.
pub(super) enum DataOp {
    Build {
        to: Temp,
        container: Container,
        first: Temp,
        count: u32,
    },
    /// Adds to a list or set.
    Add {
        into: Temp,
        item: Operand,
    },
    Extend {
        into: Temp,
        items: Operand,
    },
    /// `**entries`. The arguments of a call cannot repeat a key.
    Merge {
        into: Temp,
        entries: Operand,
        for_call: bool,
    },
    ListToTuple(Temp),
    /// From three consecutive registers, into the first.
    Slice(Temp),
    Bytes {
        to: Temp,
        content: Box<[u8]>,
    },
    Ellipsis(Temp),
    Format {
        value: Temp,
        conversion: Option<char>,
        spec: Option<Operand>,
    },
    Unary {
        to: Temp,
        symbol: &'static str,
        of: Operand,
    },
    Update {
        target: Temp,
        operator: Operator,
        with: Operand,
    },
    SetAttribute {
        of: Operand,
        name: Str,
        from: Operand,
    },
    /// Deletes the item if there is no `from`.
    SetItem {
        of: Operand,
        index: Operand,
        from: Option<Operand>,
    },
    Unpack {
        from: Operand,
        first: Temp,
        count: u32,
        star: Option<u32>,
    },
    Delete(Slot),
    /// Makes a loop variable a new one, no longer shared with closures.
    Renew(Slot),
    /// `locals()`.
    Namespace {
        to: Temp,
        of_block: bool,
    },
    /// Its defaults are in consecutive registers.
    Function {
        to: Temp,
        code: Rc<FunctionCode>,
        defaults: Range<Temp>,
    },
    /// With `whole`, the module of that dotted name; else its top package.
    Import {
        to: Temp,
        module: Str,
        whole: bool,
    },
    ImportFrom {
        to: Temp,
        module: Str,
        name: Str,
    },
    ImportAll(Str),
    Observe(Operand),
    /// Keeps a result for [`Shortcut::Recall`], which left a `note` of what it is made from.
    Remember {
        memo: u32,
        note: Temp,
        result: Temp,
    },
}

pub(super) enum Shortcut {
    /// Nobody would read this logger's message.
    Unheard { logger: Operand, level: i64 },
    /// This is a number, so a format such as `.2f` cannot refuse it.
    Number(Temp),
    /// The entity can tell `entity.params[key]` without making the dict. A `default` is for `get`.
    Setting { entity: Temp, place: Box<Place>, default: Option<Operand> },
    /// The entity can take `entity.params[key] = from` without making the dict.
    Assignment { entity: Temp, place: Box<Place>, from: Operand },
    /// `text.split(separator)[index]`, without the other pieces.
    Piece { to: Temp, text: Operand, separator: char, index: i64 },
    /// This is still Python's own function, so the generator that it is given can be run in line.
    Builtin { callee: Operand, builtin: Operand },
    /// An earlier run worked this out from the same values.
    Recall { to: Temp, memo: u32, note: Temp },
}

/// An entity's attribute, such as `params`, and a key of it.
pub(super) struct Place {
    pub table: Str,
    pub key: Name,
}

/// Instructions that may jump, raise, or run other code.
pub(super) enum FlowOp {
    Iterate {
        cursor: u32,
        of: Operand,
    },
    /// `iter`, in place.
    Iterator(Temp),
    /// One round of `yield from`. `value` holds what to send, and takes what is yielded or returned.
    Send {
        iterator: Temp,
        value: Temp,
        done: Label,
    },
    Raise {
        exception: Operand,
        cause: Option<Operand>,
    },
    Reraise(Option<Temp>),
    /// Raises again what was caught in a generator that was run in line.
    LeaveGenerator(Temp),
    FailAssertion(Option<Operand>),
    Unsupported(&'static str),
    Except {
        caught: Temp,
        class: Operand,
        otherwise: Label,
    },
    Exception {
        to: Temp,
        caught: Temp,
    },
    /// Runs a `finally` block, which ends in [`FlowOp::Resume`].
    Finally {
        link: Temp,
        target: Label,
    },
    Resume {
        link: Temp,
    },
    Enter {
        to: Temp,
        manager: Temp,
    },
    /// Raises `caught` again unless the manager swallows it.
    Exit {
        manager: Temp,
        caught: Option<Temp>,
    },
}

pub(super) enum Test {
    Sequence {
        count: u32,
        has_star: bool,
    },
    Mapping,
    Key {
        to: Temp,
        key: Operand,
    },
    Instance(Operand),
    Attribute {
        to: Temp,
        name: Str,
    },
    /// The sub-pattern at `index` in `class(...)`.
    Positional {
        to: Temp,
        class: Operand,
        index: u32,
    },
}

impl Code {
    /// Whether any instruction assigns to the variable, which tells it from one that only keeps a built-in at hand.
    pub fn sets(&self, wanted: Slot) -> bool {
        self.instructions.iter().any(|op| matches!(op, Op::Store { slot, .. } if *slot == wanted))
    }
}

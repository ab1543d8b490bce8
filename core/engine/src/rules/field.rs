//! The keys of the rule format that hold one value each, and the kinds of entry that take them.

use serde::{Deserialize, Serialize};

/// In TPV's merge order: of two entities, the later kind is the kind of their merger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Rule,
    Pool,
    Tool,
    Role,
    User,
    Destination,
}

impl Kind {
    /// The kinds that have a section of their own, in the order that TPV reads them.
    pub const SECTIONS: [Kind; 5] = [Self::Tool, Self::User, Self::Role, Self::Destination, Self::Pool];

    pub fn section(self) -> &'static str {
        ["rules", "pools", "tools", "roles", "users", "destinations"][self as usize]
    }

    pub fn noun(self) -> &'static str {
        self.section().trim_end_matches('s')
    }

    /// Every key that an entry of this kind takes.
    pub fn keys(self) -> impl Iterator<Item = &'static str> {
        let fields = Field::ALL.iter().filter(move |field| field.is_key_of(self)).map(|field| field.key());
        let shared = ["id", "abstract", "env", "params", "resubmit", "context", "scheduling"];
        fields
            .chain(shared)
            .chain(keys(self).iter().copied())
            .chain((self != Self::Rule).then_some("rules"))
            .chain((self == Self::Pool).then_some("oversize"))
    }
}

/// What a field's value may be, and how it is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A number, or an expression.
    Amount,
    Number,
    Whole,
    Flag,
    Text,
    /// `true`, `false` or an expression.
    Condition,
    Expression,
    Statements,
    Template,
    Templates,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Anywhere,
    Only(Kind),
    /// Under a pool's `oversize`.
    Oversize,
}

macro_rules! fields {
    ($($name:ident $key:literal $shape:ident $home:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field {
            $($name),*
        }

        impl Field {
            pub const ALL: &'static [Field] = &[$(Self::$name),*];

            pub fn named(key: &str) -> Option<Self> {
                match key {
                    $($key => Some(Self::$name),)*
                    _ => None,
                }
            }

            pub const fn key(self) -> &'static str {
                [$($key),*][self as usize]
            }

            pub fn shape(self) -> Shape {
                [$(Shape::$shape),*][self as usize]
            }

            fn home(self) -> Home {
                use {Home::*, Kind::*};
                [$($home),*][self as usize]
            }
        }
    };
}

fields! {
    // The first nine stand in the order that they are evaluated.
    MinGpus "min_gpus" Amount Anywhere,
    MinCores "min_cores" Amount Anywhere,
    MinMem "min_mem" Amount Anywhere,
    MaxGpus "max_gpus" Amount Anywhere,
    MaxCores "max_cores" Amount Anywhere,
    MaxMem "max_mem" Amount Anywhere,
    Gpus "gpus" Amount Anywhere,
    Cores "cores" Amount Anywhere,
    Mem "mem" Amount Anywhere,
    MaxConcurrentCores "max_concurrent_cores" Number Anywhere,
    MaxConcurrentMem "max_concurrent_mem" Number Anywhere,
    MaxConcurrentGpus "max_concurrent_gpus" Number Anywhere,
    Rank "rank" Expression Anywhere,
    Inherits "inherits" Text Anywhere,
    If "if" Condition Only(Rule),
    Execute "execute" Statements Only(Rule),
    Fail "fail" Template Only(Rule),
    Runner "runner" Text Only(Destination),
    DestinationName "destination_name_override" Template Only(Destination),
    HandlerTags "tags" Templates Only(Destination),
    MaxAcceptedCores "max_accepted_cores" Number Only(Destination),
    MaxAcceptedMem "max_accepted_mem" Number Only(Destination),
    MaxAcceptedGpus "max_accepted_gpus" Number Only(Destination),
    MinAcceptedCores "min_accepted_cores" Number Only(Destination),
    MinAcceptedMem "min_accepted_mem" Number Only(Destination),
    MinAcceptedGpus "min_accepted_gpus" Number Only(Destination),
    FailOpen "fail_open" Flag Only(Pool),
    OversizeJobs "max_concurrent" Whole Oversize,
    HardMaxCores "hard_max_cores" Number Oversize,
    HardMaxMem "hard_max_mem" Number Oversize,
    HardMaxGpus "hard_max_gpus" Number Oversize,
    ReservePool "reserve_pool" Flag Oversize,
}

impl Field {
    pub const COUNT: usize = Self::ALL.len();

    pub fn is_key_of(self, kind: Kind) -> bool {
        self.home() == Home::Anywhere || self.home() == Home::Only(kind)
    }

    pub fn is_oversize_key(self) -> bool {
        self.home() == Home::Oversize
    }

    /// Whether `null` is allowed. It then means "not set here".
    pub fn is_nullable(self) -> bool {
        !matches!(self.shape(), Shape::Whole | Shape::Flag | Shape::Condition | Shape::Templates)
    }
}

/// One of the three things that a job is given, with the fields that concern it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource {
    pub amount: Field,
    pub min: Field,
    pub max: Field,
    pub min_accepted: Field,
    pub max_accepted: Field,
    pub max_concurrent: Field,
    pub hard_max: Field,
}

impl Resource {
    /// Cores, memory and GPUs.
    pub const ALL: [Resource; 3] = {
        use Field::*;
        [
            Self::of([Cores, MinCores, MaxCores, MinAcceptedCores, MaxAcceptedCores, MaxConcurrentCores, HardMaxCores]),
            Self::of([Mem, MinMem, MaxMem, MinAcceptedMem, MaxAcceptedMem, MaxConcurrentMem, HardMaxMem]),
            Self::of([Gpus, MinGpus, MaxGpus, MinAcceptedGpus, MaxAcceptedGpus, MaxConcurrentGpus, HardMaxGpus]),
        ]
    };

    const fn of([amount, min, max, min_accepted, max_accepted, max_concurrent, hard_max]: [Field; 7]) -> Self {
        Self { amount, min, max, min_accepted, max_accepted, max_concurrent, hard_max }
    }
}

/// The keys that an entry of this kind takes.
pub fn keys(kind: Kind) -> &'static [&'static str] {
    const ALL: &[&str] = &["walltime", "max_walltime", "exclusive", "queue", "accelerator", "nodes", "render"];
    match kind {
        Kind::Pool => &[],
        Kind::Destination => ALL,
        _ => &ALL[..5],
    }
}

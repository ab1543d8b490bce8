//! What the engine asks a host, and what a host answers. `docs/embed/protocol.md` gives their JSON forms.
//!
//! Every [`Data`] here is a value in the form that the `wire` module describes.

use allot_base::data::Data;
use allot_base::prelude::*;
use serde::{Deserialize, Serialize};

/// One use of the host by rule code.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "ask", rename_all = "snake_case")]
pub enum Question {
    /// A name that only a host has: `app`, `job_wrapper`, `open`, or the real `job`, `tool` or `user`.
    Root {
        name: Str,
    },
    /// The module with this whole dotted name or, with `member`, what `from module import member` gives.
    Import {
        module: Str,
        member: Option<Str>,
    },
    Attribute {
        of: Data,
        name: Str,
    },
    SetAttribute {
        of: Data,
        name: Str,
        value: Data,
    },
    /// Calls `of` or, with `method`, that attribute of it.
    Call {
        of: Data,
        method: Option<Str>,
        args: Vec<Data>,
        keywords: Data,
    },
    Item {
        of: Data,
        key: Data,
    },
    SetItem {
        of: Data,
        key: Data,
        value: Data,
    },
    DeleteItem {
        of: Data,
        key: Data,
    },
    /// Python's symbol, or `in`, `len`, `abs` or `isinstance`, and one or two operands in written order.
    Operator {
        symbol: Str,
        operands: Vec<Data>,
    },
    Truth {
        of: Data,
    },
    /// `str(of)`, `repr(of)` or `format(of, spec)`.
    Text {
        of: Data,
        repr: bool,
        spec: Str,
    },
    /// Answered with a list of all the items, or with an iterator's handle.
    Iterate {
        of: Data,
    },
    /// Answered with a list of the next item, or with an empty list at the end.
    Next {
        of: Data,
    },
    /// The start of a `with` block.
    Enter {
        of: Data,
    },
    /// The end of one, with the exception that ended it or null. A true answer swallows the exception.
    Exit {
        of: Data,
        error: Data,
    },
    /// A message that rule code logged, at one of Python's levels. The answer is not read.
    Log {
        level: i64,
        message: String,
    },
    /// A part that the host left out of the job document, in the document's own form.
    Fetch {
        part: Part,
    },
}

/// The parts of a job document that a host may hold back until a rule reads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Params,
    Inputs,
    HistoryTags,
    Preferences,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Value(Data),
    Raise(HostException),
    /// The host does not allow this use, for this reason. Rule code sees `HostUnavailable`.
    Refuse(String),
}

impl Answer {
    /// An answer that cannot be read counts as a refusal.
    pub fn from_json(text: &str) -> Self {
        match serde_json::from_str(text) {
            Ok(data) => Self::from_data(&data),
            Err(error) => Self::Refuse(format!("its answer is malformed: {error}")),
        }
    }

    pub(super) fn from_data(data: &Data) -> Self {
        let exception = |given: &Data| {
            let classes = given.get("classes")?.as_list()?.iter().map(|class| class.as_str().map(Str::from));
            let args = given.get("args").map_or(Some(&[][..]), Data::as_list)?.to_vec();
            Some(Self::Raise(HostException { classes: classes.collect::<Option<_>>()?, args }))
        };
        let answer = match data.as_map() {
            Some([(key, value)]) if key == "value" => Some(Self::Value(value.clone())),
            Some([(key, given)]) if key == "raise" => exception(given),
            Some([(key, Data::Str(reason))]) if key == "refuse" => Some(Self::Refuse(reason.to_string())),
            _ => None,
        };
        let expected = "expected one of `value`, `raise` with its `classes`, and `refuse` with a reason";
        answer.unwrap_or_else(|| Self::Refuse(format!("its answer is malformed: {expected}")))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct HostException {
    /// The dotted names of its class and bases, most specific first.
    pub classes: Vec<Str>,
    pub args: Vec<Data>,
}

/// What a host has for one decision, beyond answering questions.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Offer {
    /// It holds the real job, tool and user, which then serve all but the attributes that identify them.
    pub objects: bool,
    /// The parts of the job document to fetch.
    pub deferred: Vec<Part>,
    /// It keeps the pools' ledger, so the job's `active` is not used.
    pub ledger: bool,
    /// The lowest of Python's levels at which it wants rule code's log messages.
    pub log_level: Option<i64>,
    /// Values for `job_wrapper`, `resource_params` and `workflow_invocation_uuid`, which may be `None` and so cannot
    /// wait for their first use.
    pub variables: Data,
}

/// A job's claim on every pool that governs it. The host records all of it or none, in one atomic step.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "ask", rename = "admit")]
pub struct Admission {
    /// These two are 1 where the id is text, or there is none.
    #[serde(skip)]
    pub job: i64,
    #[serde(skip)]
    pub user: i64,
    /// These two are the same, or the text.
    #[serde(rename = "job")]
    pub job_id: Data,
    #[serde(rename = "user")]
    pub user_id: Data,
    pub pools: Vec<PoolClaim>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PoolClaim {
    pub pool: Str,
    pub request: Amounts<f64>,
    /// `None` is unlimited.
    pub budget: Amounts<Option<f64>>,
    /// The request alone is more than the budget.
    pub oversize: bool,
    pub max_oversize: i64,
    pub reserve_pool: bool,
    /// Admit the job when the ledger cannot be reached.
    pub fail_open: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Amounts<T> {
    pub cores: T,
    /// GiB.
    pub mem: T,
    pub gpus: T,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Admitted {
    Recorded,
    /// The user's other jobs leave no room.
    Full,
    /// The ledger cannot be reached, for this reason.
    Unreachable(String),
}

//! What the user tells `allot init`.

use allot_base::prelude::*;
use serde::Deserialize;

/// What the user knows better than the folder does.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wishes {
    /// The file that lists the rules, where several do.
    pub job_conf: Option<String>,
    /// More files of variables, which win over those that are found.
    pub vars: Vec<String>,
    /// Local copies of rule URLs: `URL=PATH`, or just `PATH` where the rules have one URL.
    pub copies: Vec<String>,
}

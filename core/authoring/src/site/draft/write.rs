//! The text of a new site file.

use allot_base::data::Data;
use allot_base::prelude::*;
use allot_base::source::yaml::flow;

use crate::site::file::VERSION;

/// One item of `rules`.
pub(super) enum Source {
    File(String),
    Part {
        file: String,
        at: Vec<Str>,
    },
    Url {
        url: String,
        copy: Option<String>,
    },
    /// A path on the server. It is listed, so that nothing is decided without it.
    Lost(String),
}

impl Source {
    pub fn own_file(&self) -> Option<&str> {
        match self {
            Self::File(file) | Self::Part { file, .. } => Some(file),
            Self::Url { .. } | Self::Lost(_) => None,
        }
    }
}

pub(super) struct Lists {
    pub vars: Vec<String>,
    pub tools: Vec<String>,
    pub tests: Vec<String>,
}

pub(super) fn site_file(origin: &str, sources: &[Source], lists: &Lists) -> String {
    let text = |text: &str| flow(&text.into());
    let origin = origin.replace(char::is_control, " ");
    let mut out =
        format!("# Paths are relative to this file. `allot schema site` describes its keys.\nversion: {VERSION}\n");
    out += &format!("\n# In load order, from {origin}.\nrules:\n");
    for source in sources {
        out += &match source {
            Source::File(path) => format!("  - {}\n", text(path)),
            Source::Lost(path) => format!("  - {}  # Not found: write the path of its source.\n", text(path)),
            Source::Url { url, copy: Some(copy) } => format!("  - url: {}\n    copy: {}\n", text(url), text(copy)),
            Source::Url { url, copy: None } => {
                format!("  - url: {}\n    # copy: PATH  # To work offline.\n", text(url))
            }
            Source::Part { file, at } => {
                let steps = at.iter().map(|step| step.parse().map_or_else(|_| Data::Str(step.clone()), Data::Int));
                format!("  - file: {}\n    at: {}\n", text(file), flow(&Data::list(steps)))
            }
        };
    }
    for (key, paths) in [("vars", &lists.vars), ("tools", &lists.tools), ("tests", &lists.tests)] {
        if !paths.is_empty() {
            out += &format!("\n{key}:\n");
            out.extend(paths.iter().map(|path| format!("  - {}\n", text(path))));
        }
    }
    out
}

/// "`a`, `b`".
pub(super) fn quoted(names: &[impl AsRef<str>]) -> String {
    names.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(", ")
}

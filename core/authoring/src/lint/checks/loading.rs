//! What loading itself reports, described here so that every code has its page.

use allot_engine::rules::Kind;
use allot_lang::script::{Mode, python};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const YAML_SYNTAX: Check = Check {
    code: "yaml-syntax",
    about: "The file is not valid YAML. The lines at fault are left out, and the rest is still checked.",
    bad: "
tools:
  fold:
    rules:
      - if: input_size > 90
        fail: Too big. Hint: split it",
    good: r#"
tools:
  fold:
    rules:
      - if: input_size > 90
        fail: "Too big. Hint: split it""#,
    run: confirm_quotes,
    ..Check::ON_LOAD
};

/// A second `: ` on a line may be that of a second key, but not in a sentence or in a whole expression.
fn confirm_quotes(analysis: &Analysis, report: &mut Report) {
    let sources = analysis.rules.sources();
    for problem in analysis.rules.problems().iter().filter(|it| it.code == YAML_SYNTAX.code && it.fix.is_some()) {
        let before = sources.file(problem.span).and_then(|file| file.text().get(..problem.span.start as usize));
        let value = sources.text(problem.span);
        let is_key = |word: &str| Kind::Rule.keys().any(|key| word.strip_suffix(':') == Some(key));
        let is_sure = match before.and_then(|before| before.split_whitespace().next_back()) {
            Some("fail:") => !value.split(' ').any(is_key),
            Some("if:") => {
                python::parse(value, Mode::Expression).is_ok_and(|tree| crate::lint::tree::result(&tree).is_some())
            }
            _ => false,
        };
        report.add(problem.clone().guess_unless(is_sure));
    }
}

pub const DUPLICATE_KEY: Check = Check {
    code: "duplicate-key",
    about: "A mapping has the same key twice, which TPV refuses.",
    bad: "
tools:
  fold: {mem: 8}
  fold: {cores: 2}",
    good: "
tools:
  fold: {mem: 8, cores: 2}",
    ..Check::ON_LOAD
};

pub const EMPTY_ENTRY: Check = Check {
    code: "empty-entry",
    about: "An entry has a key but no body, which TPV refuses.",
    bad: "
tools:
  fold:",
    good: "
tools:
  fold: {}",
    ..Check::ON_LOAD
};

pub const MISSING_CONDITION: Check = Check {
    code: "missing-condition",
    about: "A rule has no `if`, which TPV refuses.",
    bad: "
tools:
  fold:
    rules:
      - mem: 8",
    good: "
tools:
  fold:
    rules:
      - if: true
        mem: 8",
    ..Check::ON_LOAD
};

pub const WRONG_TYPE: Check = Check {
    code: "wrong-type",
    about: "A value is not of the type that its key takes.",
    bad: "
tools:
  fold:
    scheduling:
      require: scratch",
    good: "
tools:
  fold:
    scheduling:
      require: [scratch]",
    ..Check::ON_LOAD
};

pub const REPEATED_TAG: Check = Check {
    code: "repeated-tag",
    about: "One entry lists a tag twice, which TPV refuses.",
    bad: "
tools:
  fold:
    scheduling: {require: [scratch], accept: [scratch]}",
    good: "
tools:
  fold:
    scheduling: {require: [scratch]}",
    ..Check::ON_LOAD
};

pub const UNKNOWN_PARENT: Check = Check {
    code: "unknown-parent",
    about: "`inherits` names no entry of the same section, in this file or an earlier one.",
    bad: "
tools:
  _large: {abstract: true, mem: 64}
  fold: {inherits: _larg}",
    good: "
tools:
  _large: {abstract: true, mem: 64}
  fold: {inherits: _large}",
    ..Check::ON_LOAD
};

pub const INHERITANCE_CYCLE: Check = Check {
    code: "inheritance-cycle",
    about: "A chain of `inherits` leads back to where it began.",
    bad: "
tools:
  fold: {inherits: fold, mem: 8}",
    good: "
tools:
  fold: {mem: 8}",
    ..Check::ON_LOAD
};

pub const INVALID_PATTERN: Check = Check {
    code: "invalid-pattern",
    about: "The key of a tool, role or user is not a regular expression. TPV loads it, and then fails every job.",
    bad: r#"
tools:
  "*fold*": {mem: 8}"#,
    good: "
tools:
  .*fold.*: {mem: 8}",
    ..Check::ON_LOAD
};

pub const POOL_STORE: Check = Check {
    code: "pool-store",
    about: "There are pools, but no store for their usage.",
    bad: "
pools:
  cpu: {max_concurrent_cores: 64}",
    good: "
global:
  resource_pool_store: {type: memory}
pools:
  cpu: {max_concurrent_cores: 64}",
    ..Check::ON_LOAD
};

pub const POOL_TAGS: Check = Check {
    code: "pool-tags",
    about: "A pool selects jobs with `require` and `reject` only.",
    bad: "
global:
  resource_pool_store: {type: memory}
pools:
  gpu:
    max_concurrent_gpus: 2
    scheduling: {prefer: [gpu]}",
    good: "
global:
  resource_pool_store: {type: memory}
pools:
  gpu:
    max_concurrent_gpus: 2
    scheduling: {require: [gpu]}",
    ..Check::ON_LOAD
};

pub const YAML_TAG: Check = Check {
    code: "yaml-tag",
    about: "A YAML tag such as `!vault` means nothing here, so the value is read as it stands.",
    bad: "
tools:
  fold:
    env:
      TOKEN: !vault abc",
    good: "
tools:
  fold:
    env:
      TOKEN: abc",
    ..Check::ON_LOAD
};

pub const EMPTY_FILE: Check = Check {
    code: "empty-file",
    about: "The file holds nothing, which TPV refuses.",
    bad: "
# Nothing yet.",
    good: "
tools: {}",
    ..Check::ON_LOAD
};

pub const LIMIT: Check = Check {
    code: "limit",
    about: "The rules are beyond one of the limits in `docs/reference/limits.md`.",
    bad: "
tools:
  fold: {mem: 99999999999999999999}",
    good: "
tools:
  fold: {mem: 99}",
    ..Check::ON_LOAD
};

//! Role entries that hide each other.

use allot_base::prelude::*;
use allot_engine::rules::{Entry, Kind, Resource};

use crate::lint::analysis::Analysis;
use crate::lint::check::{Check, Report};

pub const CHECK: Check = Check {
    code: "first-role-only",
    about: "Only the first of a user's roles that has an entry counts; roles are not combined. A default role entry \
        matches every role, and so also the private role that each Galaxy user has first.",
    bad: "
roles:
  large-memory: {mem: 256}
  many-cores: {cores: 32}",
    good: "
roles:
  large-memory: {mem: 256, cores: 4}
  many-cores: {mem: 16, cores: 32}",
    run,
    ..Check::ON_LOAD
};

fn run(analysis: &Analysis, report: &mut Report) {
    let roles: Vec<&Entry> =
        analysis.merged_of(Kind::Role).filter(|role| !analysis.is_default(Kind::Role, &role.key)).collect();
    if let Some(default) = analysis.default_of(Kind::Role).filter(|_| !roles.is_empty()) {
        let message = "this default matches a user's first role, whatever it is, so their other roles never count";
        report.warning(default.span, message, "move the defaults to the default tool or user");
    }
    for user in analysis.samples.iter().filter_map(|job| job.user.as_ref()).filter(|user| user.roles.len() > 1) {
        let mut matched =
            user.roles.iter().filter_map(|name| Some((name, *analysis.matching(Kind::Role, name).last()?)));
        let Some((first, winner)) = matched.next() else { continue };
        if let Some((name, hidden)) = matched.find(|(_, entry)| entry.key != winner.key) {
            let message =
                format!("`{}` has the role `{name}`, but only their earlier role `{first}` counts", user.email);
            report.warning(
                hidden.entity.span,
                message,
                "give such users an entry under `users`, or one role that has both",
            );
        }
    }
    let amounts = |role: &Entry| {
        Resource::ALL.map(|it| [it.amount, it.min, it.max].iter().any(|field| role.entity[*field].is_some()))
    };
    let mut sizing = roles.iter().filter(|role| amounts(role).contains(&true));
    let Some(first) = sizing.next() else { return };
    // Roles that set different amounts read as if they added up.
    let is_apart = |role: &&&Entry| amounts(role).iter().zip(amounts(first)).all(|(one, other)| !(*one && other));
    if let Some(second) = sizing.find(is_apart) {
        let message = format!("a user with both `{}` and `{}` gets the settings of only one", first.key, second.key);
        report.warning(
            second.entity.span,
            message,
            "have each role set all the amounts, or give such users an entry under `users`",
        );
    }
}

//! Runs compiled code. Start at `execute`.

mod closure;
mod data;
mod execute;
mod flow;
mod frame;
mod function;
mod generator;
mod import;
mod opening;
mod shortcut;
mod variable;

pub(super) use execute::run;

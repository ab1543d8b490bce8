//! Builds, tests and packages allot.

fn main() {}

//! The checks, one a file. A code never changes its meaning, since users keep it in `# noqa` comments.

mod abstract_match;
mod args_match_shape;
mod backslash_escape;
mod code_syntax;
mod constant_condition;
mod cores_without_mem;
mod crossed_bounds;
mod dead_pattern;
mod default_not_abstract;
mod destination_amount;
mod destination_overrides;
mod duplicate_rule_id;
mod execute_drops_keys;
mod first_role_only;
mod fractional_amount;
mod glob_pattern;
mod gpu_takes_cpu_jobs;
mod ineffective_key;
mod inherited_rule_wins;
mod job_fails;
mod late_rule_context;
mod leaking_context;
mod loading;
mod lost_assignment;
mod may_be_none;
mod memory_unit;
mod minimum_skipped;
mod misplaced_setting;
mod missing_braces;
mod missing_context;
mod missing_parameter;
mod missing_runner;
mod missing_tool;
mod misspelt_context;
mod misspelt_param;
mod native_specification;
mod never_equal;
mod no_destination;
mod null_keeps_inherited;
mod param_mismatch;
mod prefix_match;
mod repeated_entry;
mod resubmit_expression;
mod rule_order;
mod shadowed_rule;
mod shell_braces;
mod size_gap;
mod template_not_abstract;
mod undefined_name;
mod unescaped_plus;
mod unevaluated_amount;
mod unknown_attribute;
mod unknown_code;
mod unknown_key;
mod unknown_tag;
mod unknown_tool;
mod unmet_version;
mod unrendered_template;
mod user_amount_replaces;
mod version_test;
mod wrong_arguments;
mod wrong_result;
mod zero_bound;

use super::check::Check;

/// The browser has no use for the checks' documentation, and would have to download it.
macro_rules! listed {
    ($(&$check:path,)*) => {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            &[$(&Check { about: "", bad: "", good: "", jobs: "", tools: "", ..$check },)*]
        } else {
            &[$(&$check,)*]
        }
    };
}

/// In the order that they run. Those that run jobs come last, and leave out what the others have explained.
pub static CHECKS: &[&Check] = listed![
    &loading::YAML_SYNTAX,
    &loading::DUPLICATE_KEY,
    &loading::EMPTY_ENTRY,
    &loading::MISSING_CONDITION,
    &loading::WRONG_TYPE,
    &loading::REPEATED_TAG,
    &loading::UNKNOWN_PARENT,
    &loading::INHERITANCE_CYCLE,
    &loading::INVALID_PATTERN,
    &loading::POOL_STORE,
    &loading::POOL_TAGS,
    &loading::YAML_TAG,
    &loading::EMPTY_FILE,
    &loading::LIMIT,
    &abstract_match::CHECK,
    &args_match_shape::CHECK,
    &backslash_escape::CHECK,
    &code_syntax::CHECK,
    &constant_condition::CHECK,
    &cores_without_mem::CHECK,
    &crossed_bounds::CHECK,
    &dead_pattern::CHECK,
    &default_not_abstract::CHECK,
    &destination_amount::CHECK,
    &destination_overrides::CHECK,
    &duplicate_rule_id::CHECK,
    &execute_drops_keys::CHECK,
    &first_role_only::CHECK,
    &fractional_amount::CHECK,
    &glob_pattern::CHECK,
    &gpu_takes_cpu_jobs::CHECK,
    &ineffective_key::CHECK,
    &inherited_rule_wins::CHECK,
    &late_rule_context::CHECK,
    &leaking_context::CHECK,
    &lost_assignment::CHECK,
    &may_be_none::CHECK,
    &memory_unit::CHECK,
    &minimum_skipped::CHECK,
    &misplaced_setting::CHECK,
    &missing_braces::CHECK,
    &missing_context::CHECK,
    &missing_runner::CHECK,
    &misspelt_context::CHECK,
    &misspelt_param::CHECK,
    &null_keeps_inherited::CHECK,
    &param_mismatch::CHECK,
    &prefix_match::CHECK,
    &resubmit_expression::CHECK,
    &rule_order::CHECK,
    &shadowed_rule::CHECK,
    &shell_braces::CHECK,
    &size_gap::CHECK,
    &template_not_abstract::CHECK,
    &undefined_name::CHECK,
    &unescaped_plus::CHECK,
    &unevaluated_amount::CHECK,
    &unknown_attribute::CHECK,
    &unknown_code::CHECK,
    &unknown_key::CHECK,
    &unknown_tag::CHECK,
    &unknown_tool::CHECK,
    &unrendered_template::CHECK,
    &user_amount_replaces::CHECK,
    &version_test::CHECK,
    &wrong_arguments::CHECK,
    &wrong_result::CHECK,
    &zero_bound::CHECK,
    &missing_parameter::CHECK,
    &missing_tool::CHECK,
    &never_equal::CHECK,
    &repeated_entry::CHECK,
    &unmet_version::CHECK,
    &native_specification::CHECK,
    &no_destination::CHECK,
    &job_fails::CHECK,
];

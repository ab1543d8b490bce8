//! Every limit on input and on rule code. `docs/reference/limits.md` states them for users.

/// Bytes of rule text in one rule set.
pub const RULE_BYTES: usize = 16 << 20;
/// Bytes of one job document.
pub const JOB_BYTES: usize = 4 << 20;
/// Levels of nesting in YAML, JSON, code, values and `inherits`.
pub const NESTING: usize = 100;
/// Levels of lists and mappings as keys in YAML. Such a key becomes text, whose quoting doubles at each level.
pub const KEY_NESTING: usize = 3;
/// Bytes of a name in Python: of a variable, an attribute, a module or a field. Using one then takes no time to speak of.
pub const NAME_BYTES: usize = 255;
/// Values written in one YAML file.
pub const YAML_VALUES: usize = 1_000_000;
/// Nodes and text bytes that YAML aliases may add to one file.
pub const ALIAS_EXPANSION: usize = 4_000_000;
/// Settings that layering and `inherits` may copy while loading.
pub const INHERITED: usize = 8_000_000;
/// Steps of rule code in one decision.
pub const STEPS: u64 = 5_000_000;
/// What an exception costs once it is caught. Its message and its suggestion take about as long to make.
pub const STEPS_AN_EXCEPTION: usize = 100;
/// What a power, or a remainder, logarithm or other function of floats, costs.
pub const STEPS_OF_SLOW_ARITHMETIC: usize = 20;
/// Calls in progress at one time.
pub const CALL_DEPTH: u32 = 100;
/// Bytes that rule code may allocate in one decision.
pub const ALLOCATED_BYTES: u64 = 128 << 20;
/// Node types of one destination, names in one list of GPU models, and models that a site adds to the catalogue.
pub const HARDWARE_ITEMS: usize = 2000;
/// Instructions run and characters read in one search by a pattern.
pub const PATTERN_WORK: usize = 10_000_000;
/// Ways back that one search may keep open.
pub const PATTERN_CHOICES: usize = 1_000_000;
/// Bytes of one pattern.
pub const PATTERN_BYTES: usize = 20_000;
/// Levels of groups in one pattern.
pub const PATTERN_NESTING: usize = 30;
/// Probe jobs made from one rule set.
pub const PROBE_JOBS: usize = 100_000;
/// Bytes of one block of Rhai, whose parser counts lines and columns in 16 bits.
pub const RHAI_CODE_BYTES: usize = 30_000;
/// Levels of Rhai's parser, which takes two or three for each bracket and one for each operator of a chain.
pub const RHAI_NESTING: usize = 64;
/// Items in one Rhai array or map, at all levels.
pub const RHAI_ITEMS: usize = 100_000;
/// Bytes of text in one Rhai value.
pub const RHAI_TEXT_BYTES: usize = JOB_BYTES;
/// Bytes of one file of tool XML or macros.
pub const TOOL_XML_BYTES: usize = 4 << 20;
/// Bytes of one listing of tools, or of a lock file.
pub const TOOL_LIST_BYTES: usize = 256 << 20;
/// Attributes of one XML element, and entities of one file.
pub const XML_NAMES: usize = 1000;
/// What expanding one tool's macros and tokens may cost, in bytes made. Bytes that are only searched count for less.
pub const MACRO_WORK: usize = 32 << 20;

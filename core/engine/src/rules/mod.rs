//! From rule files to a rule set: read, layer, inherit, compile and index.

pub(crate) mod acceptance;
mod coerce;
mod dump;
mod entity;
mod env;
mod field;
mod id;
mod index;
mod layer;
pub mod machine;
mod read_entry;
mod read_file;
mod rule_set;
pub(crate) mod selections;
mod setting;
mod table;
mod tags;

pub use dump::dump_entity;
pub use entity::Entity;
pub use env::{Env, EnvItem};
pub use field::{Field, Kind, Resource, Shape};
pub use id::Id;
pub use layer::{Entries, Entry};
pub use read_file::{Definition, GLOBAL_KEYS, Globals, RuleFile};
pub use rule_set::RuleSet;
pub use setting::{Form, Origin, Setting};
pub use table::Table;
pub use tags::{Clash, MOST_TAGS, Tag, TagBits, TagType, Tags};

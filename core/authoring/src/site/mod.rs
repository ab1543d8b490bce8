//! A site: its file `allot.yml`, the rules that Galaxy's job configuration lists, and working out the one from the other.

mod draft;
mod file;
pub mod job_conf;
mod part;
mod read;
mod schema;

pub use draft::{Draft, Folder, Wishes, draft, is_rule_file};
pub use file::{FILE_NAME, LintSettings, Named, RuleSource, Site, VERSION, is_url};
pub use part::part;
pub use schema::schema;

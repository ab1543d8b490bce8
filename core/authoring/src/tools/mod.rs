//! A site's real tools: their ids, versions and forms, from Galaxy's tool XML, its listing and Ephemeris's lock files.
//!
//! A [`Reader`] takes the files and gives a [`Catalogue`], which may well be only a part of what the site has.

pub(crate) mod absence;
mod catalogue;
mod declared;
mod field;
pub(crate) mod fill;
pub(crate) mod form;
pub(crate) mod id;
mod jobs;
pub(crate) mod key;
mod listing;
mod lock;
mod macros;
mod reader;
mod shown;
pub(crate) mod toolbox;
mod xml;

pub use catalogue::{Catalogue, KnownTool, Parameter, Summary};
pub use jobs::default_note;
pub use reader::{Imports, Reader};
pub use shown::{Control, ShownForm, ToolName};

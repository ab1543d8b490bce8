//! What the playground works on, each way that it can change, and the forms in which it is kept and shared. Nothing
//! here needs a browser.

pub mod adding;
mod document;
pub mod export;
mod files;
pub mod job;
pub mod lines;
pub mod link;
mod names;
pub mod recognise;
pub mod saved;
pub mod search;
mod session;
pub mod shelf;
mod site;
pub mod version1;
pub mod wording;
mod work;
mod workspace;

pub use document::{Document, Encoding, File, Files, Id, Kind};
pub use names::own_name;
pub use session::{Moment, Part, Session};
pub use site::Site;
pub use work::{HeldFile, Work};
pub use workspace::Workspace;

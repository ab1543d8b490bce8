//! Serves the playground with a site: its own files to anyone on this machine, and the site's only to the holder of the
//! address that was printed.

mod listening;
mod routes;
mod site;

pub use listening::listen;
pub use routes::Playground;

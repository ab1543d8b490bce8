//! Jobs as other programs record them: Galaxy's API, gxadmin, `scontrol show job` and histories.

mod galaxy;
mod gxadmin;
mod history;
mod params;
mod ran;
mod reader;
mod record;
mod scontrol;
mod tally;

pub use ran::{Compared, Comparison, Ran};
pub use reader::{RecordReader, Records, is_recorded};
pub use record::{Gap, Recorded};
pub use tally::{Replayed, Tally};

//! One input and its folder. A run is begun ([`Setup::begin`]), each of its tasks saves its own
//! results ([`Run::execute`]), and it is finished from what is on disk ([`Run::finish`]).

mod begin;
mod feeding;
mod finish;
pub mod folder;
mod out;
mod parts;
mod raw_noise;
mod records;
mod saved;
mod state;
mod task;

pub use begin::{IfTaken, Setup};
pub use finish::Finished;
pub use folder::RunFolder;
pub use out::OutFolder;
pub use parts::{PartFolder, PartsToRun};
pub use state::{Between, Losses, Pending, Run};
pub use task::TaskListener;

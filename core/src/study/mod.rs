//! Many inputs in one command: an ordinary run for each, and one table and verdict for them all.

mod folder;
pub(crate) mod members;
mod runs;
mod streams;
mod summary;
mod vary;

pub use folder::{HTML, StudyFolder};
pub use members::{distinct_names, is_study};
pub use runs::Study;
pub use streams::Provided;
pub use vary::search;

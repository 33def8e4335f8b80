//! Suites, statistics and results as plain data.
//!
//! Whatever here is serialised is stored in run folders and read by other people's scripts: a field
//! may be added, with a default, but never renamed, retyped or removed.

pub mod assessment;
pub mod diagnostics;
pub mod extraction;
mod feed;
mod input;
mod law;
mod metric;
mod outcome;
mod range;
mod receipt;
mod result;
mod run;
pub mod stats;
mod study;
mod suite;
pub mod text;
mod values;
mod verdict;

pub use feed::*;
pub use input::*;
pub use law::*;
pub use metric::*;
pub use outcome::*;
pub use range::*;
pub use receipt::*;
pub use result::*;
pub use run::*;
pub use study::*;
pub use suite::*;
pub use values::*;
pub use verdict::*;

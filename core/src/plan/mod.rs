//! Decides what runs on an input, by which engine, and why anything does not. `randlab plan` prints
//! the result and `randlab run` carries it out.

mod intake;
mod planner;
mod preview;
mod selection;
mod tasks;

pub use intake::{Extent, Intake};
pub use planner::Planner;
pub use preview::{Entry, Preview, ProfileSize, Sizes, SuiteSizes};
pub use selection::{ALL, Selection};
pub use tasks::{Plan, Task, time_range};

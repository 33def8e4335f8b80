//! Where and when tasks run: side by side on this machine, or as Slurm job arrays.

mod budget;
mod dispatch;
mod local;
pub mod slurm;

pub(crate) use dispatch::{Dispatched, check, dispatch, settle_earlier_jobs};
pub(crate) use local::side_by_side;

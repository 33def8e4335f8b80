//! What engines measure. A suite's native and built-in engines yield the same types.

pub mod ais31;
pub mod borel;
pub mod crush;
pub mod dieharder;
pub mod ent;
pub mod entropy;
pub mod fips;
pub mod gjrand;
pub mod gmt;
pub mod practrand;
pub mod sts;
pub mod testu01;

//! Tests between streams that should be independent of each other.
//!
//! [`overlaps`] looks at every byte, through the anchors that a [`Sketch`] keeps of each stream.
//! [`outputs`] and [`correlation`] look at the streams' heads, and a [`Layout`] rearranges those into
//! single streams for the battery. No test's time grows with the number of pairs beyond a
//! fixed budget. Streams of [`Values`] are compared by those, and not by their packed bits.

mod correlation;
mod finding;
mod layout;
mod outputs;
mod overlaps;
mod samples;
mod sketch;
#[cfg(test)]
mod tests;
mod values;
mod windows;

pub use correlation::{Reach, correlation};
pub use finding::Tested;
pub use layout::{Layout, interleave};
pub use outputs::{Outputs, outputs};
pub use overlaps::overlaps;
pub use samples::Samples;
pub use sketch::{Anchor, Sketch, Spacing};
pub use values::Values;

/// Up to this many streams, every pair is compared. Beyond it, each stream is with the next.
pub const FEW: usize = 64;

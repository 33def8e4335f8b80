//! Generators with known faults, and three without, to measure a battery's power.
//!
//! [`MEMBERS`] are the sources that have published figures; [`RELATIVES`] are others of the same
//! families, which show that a test finds a kind of fault and not one generator.

mod arithmetic;
mod hardware;
mod linear;
mod members;
mod mixers;
mod relatives;
mod stream;

pub use members::{MEMBERS, Member};
pub use relatives::RELATIVES;
pub use stream::{Layout, Stream};

/// The member or relative of this name.
pub fn find(name: &str) -> Option<&'static Member> {
    MEMBERS
        .iter()
        .chain(RELATIVES)
        .find(|member| member.name == name)
}

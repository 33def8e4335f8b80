//! Generators with known faults, and three without, to measure a battery's power.
//!
//! [`MEMBERS`] are the sources that have published figures; [`RELATIVES`] are others of the same
//! families, which show that a test finds a kind of fault and not one generator. [`LONG`] and
//! [`LONG_RELATIVES`] are the same for faults that take long streams.
//!
//! The lists are statics so that their generators are compiled here, where they are optimised.

mod arithmetic;
mod ciphers;
mod combined;
mod hardware;
mod linear;
mod long;
mod members;
mod mixers;
mod relatives;
mod small;
mod stream;
mod triangular;

pub use long::{LONG, LONG_RELATIVES};
pub use members::{MEMBERS, Member};
pub use relatives::RELATIVES;
pub use stream::{Layout, Stream};

/// The member or relative of this name.
pub fn find(name: &str) -> Option<&'static Member> {
    let lists = [MEMBERS, RELATIVES, LONG, LONG_RELATIVES];
    let mut members = lists.into_iter().flatten();
    members.find(|member| member.name == name)
}

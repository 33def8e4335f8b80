//! Tokens that are UUIDs, with their hyphens or without.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

/// RFC 9562, section 4: the groups of digits, and the bits of the version and the variant.
const HYPHENATED: &str = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
const BARE: &str = "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx";
pub const FIXED_BITS: u128 = 0xf << 76 | 0b11 << 62;

/// Without hyphens only their fixed bits tell UUIDs from hex. Five lines of random hex agree in
/// those once in 2^27 times.
const ENOUGH_BARE: usize = 5;

/// A prefix may be as long as a usual URL.
const LATEST_START: usize = 256;

/// Where each token has its UUID.
#[derive(Clone, Copy)]
pub struct Place {
    pub start: usize,
    shape: &'static str,
}

impl Place {
    pub fn end(self) -> usize {
        self.start + self.shape.len()
    }

    fn parse(self, token: &[u8]) -> Option<u128> {
        let mut pairs = token
            .get(self.start..self.end())?
            .iter()
            .zip(self.shape.bytes());
        pairs.try_fold(0, |bits, (&byte, shape)| match shape {
            b'-' => (byte == b'-').then_some(bits),
            _ => Some(bits << 4 | u128::from(char::from(byte).to_digit(16)?)),
        })
    }

    /// The bits of a UUID of version 4.
    pub fn random(self, token: &[u8]) -> Option<u128> {
        self.parse(token).filter(|&bits| has_version(bits, 4))
    }
}

fn has_version(bits: u128, version: u128) -> bool {
    bits & FIXED_BITS == version << 76 | 0b10 << 62
}

/// The places at which the middle one of `all` has a UUID, with those of `all` that have one there.
/// Without hyphens, the rest of a token must be the same too.
fn places(all: &[&[u8]]) -> impl Iterator<Item = (Place, Vec<u128>)> {
    let usual = all.get(all.len() / 2).copied().unwrap_or_default();
    let starts =
        move |shape| (0..usual.len().min(LATEST_START)).map(move |start| Place { start, shape });
    let places = [HYPHENATED, BARE].into_iter().flat_map(starts);
    places
        .filter(move |place| place.parse(usual).is_some())
        .map(move |place| {
            let fits = |token: &&&[u8]| {
                place.shape == HYPHENATED
                    || token.starts_with(&usual[..place.start])
                        && token.get(place.end()..) == usual.get(place.end()..)
            };
            (
                place,
                all.iter()
                    .filter(fits)
                    .filter_map(|token| place.parse(token))
                    .collect(),
            )
        })
}

/// The version and the place of most of `all`.
fn commonest(all: &[&[u8]]) -> Option<(u128, Place)> {
    places(all).find_map(|(place, uuids)| {
        let enough = if place.shape == BARE { ENOUGH_BARE } else { 1 };
        let version = (1..=8).find(|&version| {
            let of_it = uuids.iter().filter(|&&bits| has_version(bits, version));
            2 * of_it.clone().count() > all.len() && BTreeSet::from_iter(of_it).len() >= enough
        });
        Some((version?, place))
    })
}

/// Whether most of `all` are meant as UUIDs.
pub fn are_most(all: &[&[u8]]) -> bool {
    let is_most = |(place, uuids): (Place, Vec<u128>)| {
        place.shape == HYPHENATED && 2 * uuids.len() > all.len()
    };
    places(all).any(is_most) || commonest(all).is_some()
}

/// Their place, if most are UUIDs of version 4. Those of another version are refused.
pub fn find(all: &[&[u8]]) -> Result<Option<Place>> {
    let (version, what) = match commonest(all) {
        None => return Ok(None),
        Some((4, place)) => return Ok(Some(place)),
        Some((version @ (1 | 2 | 6 | 7), _)) => (version, "a time, and often a counter"),
        Some((version @ (3 | 5), _)) => (version, "the hash of a name"),
        Some((version, _)) => (version, "whatever their maker chose"),
    };
    bail!(
        "these UUIDs are of version {version}, which hold {what}, and so are not meant to be \
         random; only version 4 is"
    )
}

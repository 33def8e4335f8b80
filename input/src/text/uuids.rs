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

/// The bits of the UUID that `token` ends with, in this `shape`.
fn parse(token: &[u8], shape: &str) -> Option<u128> {
    let (prefix, own) = token.split_at(token.len().checked_sub(shape.len())?);
    if shape == BARE && prefix.last().is_some_and(u8::is_ascii_hexdigit) {
        return None;
    }
    (own.iter().zip(shape.bytes())).try_fold(0, |bits, (&byte, shape)| match shape {
        b'-' => (byte == b'-').then_some(bits),
        _ => Some(bits << 4 | u128::from(char::from(byte).to_digit(16)?)),
    })
}

fn has_version(bits: u128, version: u128) -> bool {
    bits & FIXED_BITS == version << 76 | 0b10 << 62
}

/// The bits of a UUID of version 4.
pub fn random(token: &[u8]) -> Option<u128> {
    (parse(token, HYPHENATED).or_else(|| parse(token, BARE))).filter(|&bits| has_version(bits, 4))
}

/// The version and the shape of most of `all`.
fn commonest(all: &[&[u8]]) -> Option<(u128, &'static str)> {
    [(HYPHENATED, 1), (BARE, ENOUGH_BARE)]
        .into_iter()
        .find_map(|(shape, enough)| {
            let uuids = Vec::from_iter(all.iter().filter_map(|token| parse(token, shape)));
            let version = (1..=8).find(|&version| {
                let of_it = uuids.iter().filter(|&&bits| has_version(bits, version));
                2 * of_it.clone().count() > all.len() && BTreeSet::from_iter(of_it).len() >= enough
            });
            Some((version?, shape))
        })
}

/// Whether most of `all` are meant as UUIDs.
pub fn are_most(all: &[&[u8]]) -> bool {
    let hyphenated = all.iter().filter_map(|token| parse(token, HYPHENATED));
    2 * hyphenated.count() > all.len() || commonest(all).is_some()
}

/// The characters of one, if most are UUIDs of version 4. Those of another version are refused.
pub fn length_in(all: &[&[u8]]) -> Result<Option<usize>> {
    let (version, what) = match commonest(all) {
        None => return Ok(None),
        Some((4, shape)) => return Ok(Some(shape.len())),
        Some((version @ (1 | 2 | 6 | 7), _)) => (version, "a time, and often a counter"),
        Some((version @ (3 | 5), _)) => (version, "the hash of a name"),
        Some((version, _)) => (version, "whatever their maker chose"),
    };
    bail!(
        "these UUIDs are of version {version}, which hold {what}, and so are not meant to be \
         random; only version 4 is"
    )
}

//! The form of a saved state: a version, values in MessagePack, and a CRC-32 of both.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// A state is good only for the tests that made it, so every release has a version of its own.
/// Between releases, raise the number when a test or the schedule changes.
const VERSION: &str = concat!("deep 1, randlab ", env!("CARGO_PKG_VERSION"));

/// Why the battery cannot go on from a saved state, and must start from the first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unusable {
    #[error("it is damaged")]
    Damaged,
    #[error("another version of randlab saved it")]
    OtherVersion,
    #[error("it was saved with other settings")]
    OtherOptions,
}

/// The start of a state.
pub fn begin() -> Vec<u8> {
    let mut out = Vec::new();
    write(&mut out, &VERSION);
    out
}

pub fn write(out: &mut Vec<u8>, value: &impl Serialize) {
    rmp_serde::encode::write_named(out, value).expect("plain data can be written to memory");
}

pub fn seal(mut state: Vec<u8>) -> Vec<u8> {
    state.extend(crc32fast::hash(&state).to_le_bytes());
    state
}

/// The values of a sealed state.
pub fn open(state: &[u8]) -> Result<&[u8], Unusable> {
    let (mut values, _) = state
        .split_last_chunk()
        .filter(|(values, sum)| crc32fast::hash(values).to_le_bytes() == **sum)
        .ok_or(Unusable::Damaged)?;
    match read::<String>(&mut values)? == VERSION {
        true => Ok(values),
        false => Err(Unusable::OtherVersion),
    }
}

pub fn read<T: DeserializeOwned>(values: &mut &[u8]) -> Result<T, Unusable> {
    rmp_serde::from_read(values).map_err(|_| Unusable::Damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_of_another_version_or_with_a_changed_byte_is_refused() {
        let mut older = Vec::new();
        write(&mut older, &"deep 0");
        assert_eq!(open(&seal(older)), Err(Unusable::OtherVersion));
        let mut state = seal(begin());
        assert_eq!(open(&state), Ok(&[][..]));
        state[3] ^= 1;
        assert_eq!(open(&state), Err(Unusable::Damaged));
        assert_eq!(open(&[]), Err(Unusable::Damaged));
    }
}

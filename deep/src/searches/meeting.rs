//! Finds the lags of a sum by meeting in the middle: all terms but one are tried in turn, and what
//! remains is looked up in a table.
//!
//! The numbers have 8 bits and stand in rows. A key is a number and the seven above it in its
//! column. Keys are looked up by the top three bits of each number, which a carry seldom changes.

use pulp::{Arch, Simd, WithSimd};

/// The rows that a key spans.
const KEY_ROWS: usize = 8;

/// How many keys of a column a rule is sought for. Carries hide it from about one in four.
const TRIES: usize = 2;

/// The rows of those keys, of one more that checks a match, and of the history of the earliest.
pub const TRAINING_ROWS: usize = (TRIES + 2) * KEY_ROWS;

/// Multiplies a byte into all eight of a key.
const EACH: u64 = u64::MAX / 255;

/// How a term joins a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Plus,
    Minus,
    Xor,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combine {
    Add,
    Xor,
}

/// The first `count` multiples of `step`, for a rule of two earlier terms or of three.
#[derive(Clone, Copy)]
pub struct Lags {
    pub count: usize,
    pub step: usize,
    pub three_terms: bool,
}

/// Terms of a rule, each with its lag.
pub type Terms = Vec<(Operation, usize)>;

/// The terms of a rule for one byte of each row of `numbers`, of which `per_byte` start in each
/// byte. No lag is under a byte.
pub fn find(
    numbers: &[u8],
    per_byte: usize,
    column: usize,
    combine: Combine,
    lags: Lags,
) -> Option<Terms> {
    let row = 8 * per_byte / lags.step;
    let numbers = &numbers[..=numbers.len() - (8 - column) * per_byte];
    let numbers = numbers[(numbers.len() - 1) % lags.step..]
        .iter()
        .step_by(lags.step);
    let mut keys: Vec<u64> = numbers.map(|&number| number.into()).collect();
    for at in row..keys.len() {
        keys[at] |= keys[at - row] << 8;
    }
    let places: [usize; TRIES + 1] =
        std::array::from_fn(|index| keys.len() - 1 - index * KEY_ROWS * row);
    let latest = places.iter().flat_map(|&at| keys[at].to_le_bytes());
    // Numbers that hardly vary obey every rule, and are left to the tests of bias.
    if latest.filter(|&number| is_small(number.into())).count() > KEY_ROWS {
        return None;
    }

    let meeting = Meeting {
        table: Table::new(&keys),
        keys,
        combine,
        nearest: per_byte,
        farthest: lags.count,
    };
    let terms = places[1..].iter().find_map(|&at| {
        Arch::new().dispatch(Try {
            meeting: &meeting,
            at,
            three_terms: lags.three_terms,
        })
    })?;
    Some(
        terms
            .into_iter()
            .map(|(operation, lag)| (operation, lag * lags.step))
            .collect(),
    )
}

/// Keys, and the range of lags among them.
struct Meeting {
    keys: Vec<u64>,
    table: Table,
    combine: Combine,
    nearest: usize,
    farthest: usize,
}

/// A search for the terms of one key.
struct Try<'a> {
    meeting: &'a Meeting,
    at: usize,
    three_terms: bool,
}

impl WithSimd for Try<'_> {
    type Output = Option<Terms>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        let Self { meeting, at, .. } = self;
        if !self.three_terms {
            return meeting.complete(at, &[]);
        }
        for lag in meeting.nearest..meeting.farthest.min(at) {
            for operation in [Operation::Plus, Operation::Minus] {
                if let Some(terms) = meeting.complete(at, &[(operation, lag)]) {
                    return Some(terms);
                }
            }
        }
        None
    }
}

impl Meeting {
    /// What `terms` leave of the key at `at`.
    fn rest(&self, at: usize, terms: &[(Operation, usize)]) -> u64 {
        terms.iter().fold(self.keys[at], |rest, &(operation, lag)| {
            remove(rest, operation, self.keys[at - lag])
        })
    }

    /// Adds two terms to the `known` ones, so that they make up the key at `at` and the last key.
    #[inline(always)]
    fn complete(&self, at: usize, known: &[(Operation, usize)]) -> Option<Terms> {
        use Operation::{Minus, Plus, Xor};
        // Plus and then minus is met at the other term's lag.
        let pairs: &[_] = match self.combine {
            Combine::Xor => &[(Xor, Xor)],
            Combine::Add => &[(Plus, Plus), (Minus, Plus), (Minus, Minus)],
        };
        let nearest = known.last().map_or(self.nearest, |&(_, lag)| lag + 1);
        let (start, rest) = (at.saturating_sub(self.farthest), self.rest(at, known));
        let batches = self.keys[start..=at - nearest]
            .chunks(BATCH)
            .zip((start..).step_by(BATCH));
        for (keys, start) in batches {
            for &(first, second) in pairs {
                let (sum, removed) = if second == Minus {
                    (subtract(0, rest), Plus)
                } else {
                    (rest, first)
                };
                let mut passed = match removed {
                    Plus => self.table.sieve(keys, |key| subtract(sum, key)),
                    Minus => self.table.sieve(keys, |key| add(sum, key)),
                    Xor => self.table.sieve(keys, |key| sum ^ key),
                };
                while passed != 0 {
                    let index = passed.trailing_zeros() as usize;
                    passed &= passed - 1;
                    let wanted = remove(sum, removed, keys[index]);
                    let found = self.table.position(wanted);
                    if is_small(subtract(wanted, self.keys[found])) && found + self.nearest <= at {
                        let terms =
                            [known, &[(first, at - start - index), (second, at - found)]].concat();
                        if is_small(self.rest(self.keys.len() - 1, &terms)) {
                            return Some(terms);
                        }
                    }
                }
            }
        }
        None
    }
}

/// Keys that are looked up together.
const BATCH: usize = 64;

/// Where keys are. Of those that share a slot only one is kept, and other tries make up for that.
struct Table {
    positions: Vec<u32>,
    /// Eight bits for each slot, which stay in the cache and turn most keys away.
    present: Vec<u8>,
    shift: u32,
}

impl Table {
    fn new(keys: &[u64]) -> Self {
        let slots = (3 * keys.len()).next_power_of_two();
        let mut table = Self {
            positions: vec![0; slots],
            present: vec![0; slots],
            shift: 32 - (8 * slots).ilog2(),
        };
        for (at, &key) in keys.iter().enumerate() {
            let hash = table.hash(key) as usize;
            table.positions[hash / 8] = at as u32;
            table.present[hash / 8] |= 1 << (hash % 8);
        }
        table
    }

    #[inline(always)]
    fn hash(&self, key: u64) -> u32 {
        let tops = key & (0xe0 * EACH);
        ((tops >> 5 | tops >> 34) as u32).wrapping_mul(0x9e37_79b1) >> self.shift
    }

    /// A bit for each of `keys`, set if the table may hold the like of `wanted(key)`.
    #[inline(always)]
    fn sieve(&self, keys: &[u64], wanted: impl Fn(u64) -> u64) -> u64 {
        let mut hashes = [0; BATCH];
        for (hash, &key) in hashes.iter_mut().zip(keys) {
            *hash = self.hash(wanted(key));
        }
        let mut passed = 0;
        for &hash in hashes[..keys.len()].iter().rev() {
            passed = 2 * passed + (u64::from(self.present[hash as usize / 8]) >> (hash % 8) & 1);
        }
        passed
    }

    /// The position of the key like this one, or else of any key.
    #[inline(always)]
    fn position(&self, key: u64) -> usize {
        self.positions[self.hash(key) as usize / 8] as usize
    }
}

/// What is left of `sum` without one of its terms.
#[inline(always)]
fn remove(sum: u64, operation: Operation, key: u64) -> u64 {
    match operation {
        Operation::Plus => subtract(sum, key),
        Operation::Minus => add(sum, key),
        Operation::Xor => sum ^ key,
    }
}

/// Whether every number is from -8 to 7. Second differences of carries stay within that.
#[inline(always)]
fn is_small(key: u64) -> bool {
    add(key, 8 * EACH) & (0xf0 * EACH) == 0
}

/// Byte by byte, modulo 256.
#[inline(always)]
fn add(a: u64, b: u64) -> u64 {
    let tops = 0x80 * EACH;
    ((a & !tops) + (b & !tops)) ^ ((a ^ b) & tops)
}

#[inline(always)]
fn subtract(a: u64, b: u64) -> u64 {
    !add(!a, b)
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn keys_are_added_byte_by_byte() {
        for pair in TestSource::Chacha20
            .bytes(16_000, 1)
            .as_chunks::<8>()
            .0
            .chunks(2)
        {
            let (a, b) = (u64::from_le_bytes(pair[0]), u64::from_le_bytes(pair[1]));
            let plain = |operation: fn(u8, u8) -> u8| {
                std::array::from_fn(|at| operation(pair[0][at], pair[1][at]))
            };
            assert_eq!(add(a, b).to_le_bytes(), plain(u8::wrapping_add));
            assert_eq!(subtract(a, b).to_le_bytes(), plain(u8::wrapping_sub));
        }
    }
}

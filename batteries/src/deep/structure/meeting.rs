//! Finds the lags of a sum by meeting in the middle: all terms but one are tried in turn, and what
//! remains is looked up in a table.
//!
//! The numbers have 8 bits and stand in rows. A key is a number and the seven above it in its
//! column. Keys are looked up by the top three bits of each number, which a carry seldom changes.

use randlab_schema::stats::deep::Operation;

use super::closeness;

/// The rows that a key spans.
const KEY_ROWS: usize = 8;

/// How many keys a rule is sought for. Carries hide it from about one in four.
const TRIES: usize = 4;

/// The rows of those keys, of one more that checks a match, and of the history of the earliest.
pub const TRAINING_ROWS: usize = (TRIES + 2) * KEY_ROWS;

/// Multiplies a byte into all eight of a key.
const EACH: u64 = u64::MAX / 255;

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

/// The keys of some numbers, which end with a whole row.
pub struct Meeting {
    keys: Vec<u64>,
    per_byte: usize,
    combine: Combine,
}

impl Meeting {
    pub fn new(numbers: &[u8], per_byte: usize, combine: Combine) -> Self {
        let mut keys: Vec<u64> = numbers.iter().map(|&number| number.into()).collect();
        for at in 8 * per_byte..keys.len() {
            keys[at] |= keys[at - 8 * per_byte] << 8;
        }
        Self {
            keys,
            per_byte,
            combine,
        }
    }

    /// The terms of a rule for one byte of each row. No lag is under a byte.
    pub fn find(&self, column: usize, lags: Lags) -> Option<Vec<(Operation, usize)>> {
        let key_span = KEY_ROWS * 8 * self.per_byte;
        let check = self.keys.len() - (8 - column) * self.per_byte;
        let tries = (1..=TRIES).map(|index| check - index * key_span);
        let numbers = tries
            .clone()
            .chain([check])
            .flat_map(|at| self.keys[at].to_le_bytes());
        if !closeness::is_spread(numbers.map(u32::from), 8) {
            return None;
        }
        let table = Table::new(&self.keys[..check], lags.step);

        tries.into_iter().find_map(|at| {
            let holds = |terms: &[(Operation, usize)]| {
                let rest = terms
                    .iter()
                    .fold(self.keys[check], |rest, &(operation, lag)| {
                        remove(rest, operation, self.keys[check - lag])
                    });
                is_small(rest)
            };
            let reach = at.min(lags.count * lags.step);
            let after = |lag: usize| (lag + lags.step..reach + 1).step_by(lags.step);
            let all = after(self.per_byte - 1 - (self.per_byte - 1) % lags.step);
            if !lags.three_terms {
                return self.pair(&table, at, self.keys[at], all, |pair| {
                    holds(&pair).then(|| pair.to_vec())
                });
            }
            let mut nearest = all.flat_map(|lag| [(Operation::Plus, lag), (Operation::Minus, lag)]);
            nearest.find_map(|first @ (operation, lag)| {
                let rest = remove(self.keys[at], operation, self.keys[at - lag]);
                self.pair(&table, at, rest, after(lag), |[second, third]| {
                    let terms = [first, second, third];
                    holds(&terms).then(|| terms.to_vec())
                })
            })
        })
    }

    /// The first two terms before `at` that make up `sum`, one of them at one of `lags`, and that
    /// `accept` takes.
    #[inline(always)]
    fn pair<T>(
        &self,
        table: &Table,
        at: usize,
        sum: u64,
        mut lags: impl Iterator<Item = usize>,
        accept: impl Fn([(Operation, usize); 2]) -> Option<T>,
    ) -> Option<T> {
        use Operation::{Minus, Plus, Xor};
        let meet = |lag: usize, first: Operation, second: Operation| {
            let rest = remove(sum, first, self.keys[at - lag]);
            let wanted = if second == Minus {
                subtract(0, rest)
            } else {
                rest
            };
            let found = table.get(wanted);
            if is_small(subtract(wanted, self.keys[found])) && found + self.per_byte <= at {
                return accept([(first, lag), (second, at - found)]);
            }
            None
        };
        match self.combine {
            Combine::Xor => lags.find_map(|lag| meet(lag, Xor, Xor)),
            // Plus and then minus is met at the other term's lag.
            Combine::Add => lags.find_map(|lag| {
                meet(lag, Plus, Plus)
                    .or_else(|| meet(lag, Minus, Plus))
                    .or_else(|| meet(lag, Minus, Minus))
            }),
        }
    }
}

/// Where keys are. Of those that share a slot only one is kept, and other tries make up for that.
struct Table {
    positions: Vec<u32>,
    shift: u32,
}

impl Table {
    /// Holds the keys that are a multiple of `step` from the end.
    fn new(keys: &[u64], step: usize) -> Self {
        let slots = (3 * keys.len() / step).next_power_of_two().max(2);
        let first = keys.len() % step;
        let mut table = Self {
            positions: vec![first as u32; slots],
            shift: 64 - slots.ilog2(),
        };
        for at in (first..keys.len()).step_by(step) {
            let slot = table.slot(keys[at]);
            table.positions[slot] = at as u32;
        }
        table
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        let tops = key >> 5 & (7 * EACH);
        (tops.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    /// The position of the key like this one, or else of any key.
    #[inline(always)]
    fn get(&self, key: u64) -> usize {
        self.positions[self.slot(key)] as usize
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
    use randlab_sources::Source;

    use super::*;

    #[test]
    fn keys_are_added_byte_by_byte() {
        for pair in Source::Chacha20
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

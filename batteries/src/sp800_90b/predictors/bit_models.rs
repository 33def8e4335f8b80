//! MultiMMC's models for bits, which all read the sequence at once.
//!
//! A model needs only each context's *lead*: by how many its ones outnumber its zeros. Four orders
//! share a row of 16 leads, which the context of the lowest picks. Lane 1 is that context's. The lanes
//! 2 to 3, 4 to 7 and 8 to 15 are for the ways to lengthen it by one, two and three older bits.

use std::ops::Range;

use super::{BLOCK, Guesses};
use crate::simd::vectorized;

/// MultiMMC has a model of each order up to this (SP 800-90B, 6.3.9).
pub(super) const ORDERS: usize = 16;
const SHARING: usize = 4;
const GROUPS: usize = ORDERS / SHARING;
const LANES: usize = 1 << SHARING;

type Row = [i16; LANES];

/// Where the rows of each group of orders start, and last how many there are.
const STARTS: [usize; GROUPS + 1] = [0, 2, 2 + 32, 2 + 32 + 512, 2 + 32 + 512 + 8192];

/// Every so many positions the leads are clamped to as much, so that none overflows or wrongly
/// changes its sign.
const EPOCH: usize = (1 << 14) - BLOCK;

/// What one position does to a row.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Change {
    steps: Row,
    /// The sign bit of each lane that guesses.
    guessing: Row,
}

/// By the orders that do not count the position, then the three older bits, then the new bit.
static CHANGES: [Change; 256] = {
    let none = Change {
        steps: [0; LANES],
        guessing: [0; LANES],
    };
    let (mut changes, mut each) = ([none; 256], 0);
    while each < changes.len() * SHARING {
        let (index, longer) = (each / SHARING, each % SHARING);
        let lane = (1 << longer) + (index >> 1) % (1 << longer);
        changes[index].guessing[lane] = i16::MIN;
        if (index >> (SHARING + longer)) & 1 == 0 {
            changes[index].steps[lane] = 2 * (index as i16 & 1) - 1;
        }
        each += 1;
    }
    changes
};

/// Sets of orders, the first lowest, for a longest context and the bit after it.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Standing {
    counting: u16,
    guessing: u16,
}

pub struct BitModels {
    rows: Vec<Row>,
    /// What the clamping has taken from each lead.
    excess: Vec<[i32; LANES]>,
    /// A standing cannot change once it has been seen, since an order that is full stays so.
    standings: Vec<Standing>,
    pairs: Pairs,
    earlier: u64,
}

/// Which pairs of context and successor are counted.
struct Pairs {
    /// By the pair with a one put before it.
    is_counted: Vec<bool>,
    room: [usize; ORDERS],
}

impl Pairs {
    /// Takes in the pairs that end in the lowest of `bits`, for the first so many `orders`. Gives the
    /// standing now, and the one from now on.
    #[cold]
    fn meet(&mut self, bits: usize, orders: usize) -> [Standing; 2] {
        let [mut now, mut later] = [Standing::default(); 2];
        for (order, room) in self.room.iter_mut().enumerate().take(orders) {
            let pair = 4 << order | (bits % (4 << order));
            let is_known = self.is_counted[pair] | self.is_counted[pair ^ 1];
            let joins = !self.is_counted[pair] & (*room > 0);
            *room -= usize::from(joins);
            self.is_counted[pair] |= joins;
            now.counting |= u16::from(self.is_counted[pair]) << order;
            now.guessing |= u16::from(is_known) << order;
        }
        (later.counting, later.guessing) = (now.counting, now.guessing | now.counting);
        [now, later]
    }
}

impl BitModels {
    pub fn new(max_pairs: usize) -> Self {
        Self {
            rows: vec![[0; LANES]; STARTS[GROUPS]],
            excess: vec![[0; LANES]; STARTS[GROUPS]],
            standings: vec![Standing::default(); 2 << ORDERS],
            pairs: Pairs {
                is_counted: vec![false; 4 << ORDERS],
                room: [max_pairs; ORDERS],
            },
            earlier: 0,
        }
    }

    /// Each order's guesses at the `positions` of the next block, whose bits are `word`, first highest.
    pub fn guess(&mut self, word: u64, positions: Range<usize>) -> [Guesses; ORDERS] {
        if positions.start.is_multiple_of(EPOCH) {
            self.clamp();
        }
        // Where each order guesses, and where each lane of each group guesses a zero.
        let (mut made, mut zeros) = ([0u64; ORDERS], [[0u64; LANES]; GROUPS]);
        for start in (0..BLOCK).step_by(16) {
            self.earlier = self.earlier << 16 | word << start >> 48;
            let mut standings = [Standing::default(); 16];
            for (at, standing) in standings.iter_mut().enumerate() {
                let bits = (self.earlier >> (15 - at)) as usize % (2 << ORDERS);
                *standing = self.standings[bits];
                if standing.guessing == 0 {
                    let orders = ORDERS.min(positions.start + start + at);
                    let [now, later] = self.pairs.meet(bits, orders);
                    *standing = now;
                    if orders == ORDERS {
                        self.standings[bits] = later;
                    }
                }
            }
            follow(
                &mut self.rows,
                self.earlier,
                &standings,
                &mut made,
                &mut zeros,
            );
        }
        let (ones, inside) = (word.reverse_bits(), u64::MAX >> (BLOCK - positions.len()));
        let mut guesses = [Guesses::default(); ORDERS];
        let groups =
            (guesses.as_chunks_mut::<SHARING>().0.iter_mut()).zip(made.as_chunks::<SHARING>().0);
        for ((guesses, made), zeros) in groups.zip(&zeros) {
            for longer in 0..SHARING {
                let zeros =
                    (zeros[1 << longer..2 << longer].iter()).fold(0, |all, lane| all | lane);
                guesses[longer].right = (zeros ^ ones) & made[longer] & inside;
                guesses[longer].wrong = !(zeros ^ ones) & made[longer] & inside;
            }
        }
        guesses
    }

    fn clamp(&mut self) {
        let leads = self.rows.as_flattened_mut().iter_mut();
        vectorized!(
            || for (lead, excess) in leads.zip(self.excess.as_flattened_mut()) {
                let whole = i32::from(*lead).wrapping_add(*excess);
                let clamped = whole.clamp(-(EPOCH as i32), EPOCH as i32);
                (*lead, *excess) = (clamped as i16, whole.wrapping_sub(clamped));
            }
        );
    }
}

/// Reads the lowest 16 of `bits`, and shifts a bit for each into `made` and `zeros` from the top.
#[inline(never)]
fn follow(
    rows: &mut [Row],
    bits: u64,
    standings: &[Standing; 16],
    made: &mut [u64; ORDERS],
    zeros: &mut [[u64; LANES]; GROUPS],
) {
    vectorized!(|| {
        let rows = &mut rows[..STARTS[GROUPS]];
        let (mut guessing, mut signs) = ([0u16; ORDERS], [[0u16; LANES]; GROUPS]);
        for (at, standing) in standings.iter().enumerate() {
            let bits = (bits >> (15 - at)) as usize;
            for group in 0..GROUPS {
                let lowest = SHARING * group + 1;
                let idle = usize::from(!standing.counting >> (lowest - 1)) % LANES;
                let change = &CHANGES[idle << SHARING | bits >> lowest & 0b1110 | bits & 1];
                let row = &mut rows[STARTS[group] + (bits >> 1) % (1 << lowest)];
                let mut leads = *row;
                for lane in 0..LANES {
                    signs[group][lane] =
                        signs[group][lane] >> 1 | (leads[lane] & change.guessing[lane]) as u16;
                    leads[lane] = leads[lane].wrapping_add(change.steps[lane]);
                }
                *row = leads;
            }
            for (order, guessing) in guessing.iter_mut().enumerate() {
                *guessing =
                    *guessing >> 1 | standing.guessing.wrapping_mul(0x8000 >> order) & 0x8000;
            }
        }
        let append = |(all, &new): (&mut u64, &u16)| *all = *all >> 16 | u64::from(new) << 48;
        made.iter_mut().zip(&guessing).for_each(append);
        (zeros
            .as_flattened_mut()
            .iter_mut()
            .zip(signs.as_flattened()))
        .for_each(append);
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lead_of_more_than_16_bits_is_lost_at_the_right_bit() {
        let (mut models, ones) = (BitModels::new(100), 1100);
        let mut right = 0;
        for block in 0..=3 * ones {
            // Ones, then a one and a zero in turn.
            let word = if block < ones {
                u64::MAX
            } else {
                u64::MAX / 3 * 2
            };
            right += models.guess(word, block * BLOCK..(block + 1) * BLOCK)[0]
                .right
                .count_ones();
        }
        // After n + 1 ones, of which order 1 misses two, they lead by n. So it misses n + 1 zeros, and
        // guesses the other 31. Of the n + 31 ones that follow a zero it misses the first.
        let n = ones * BLOCK;
        assert_eq!(right as usize, (n - 1) + 31 + (n + 30));
    }
}

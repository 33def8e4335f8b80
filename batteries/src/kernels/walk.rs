//! The walk that goes up for a one and down for a zero.
//!
//! A word or byte is skipped whole when it can neither set a new extreme nor come near zero.

use super::Bits;

/// The furthest state from zero whose visits are counted (SP 800-22 section 2.15).
pub const MAX_STATE: i64 = 9;

/// The furthest state from zero whose visits are counted cycle by cycle (section 2.14).
pub const MAX_CYCLE_STATE: i64 = 4;

/// Where a walk from zero has been, its start included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extremes {
    pub lowest: i64,
    pub highest: i64,
    pub end: i64,
}

impl Extremes {
    const ORIGIN: Self = Self {
        lowest: 0,
        highest: 0,
        end: 0,
    };

    /// The walk of the first `steps` bits of `word`.
    const fn of_steps(word: u64, steps: usize) -> Self {
        let (mut walk, mut step) = (Self::ORIGIN, 0);
        while step < steps {
            walk.end += if (word << step) >> 63 == 1 { 1 } else { -1 };
            if walk.end < walk.lowest {
                walk.lowest = walk.end;
            } else if walk.end > walk.highest {
                walk.highest = walk.end;
            }
            step += 1;
        }
        walk
    }

    /// Bounds on the walk of a whole word; its end is exact.
    #[inline(always)]
    fn bounds(word: u64) -> Self {
        let ones = i64::from(word.count_ones());
        Self {
            lowest: ones - 64,
            highest: ones,
            end: 2 * ones - 64,
        }
    }

    #[inline(always)]
    fn then(self, next: Self) -> Self {
        Self {
            lowest: self.lowest.min(self.end + next.lowest),
            highest: self.highest.max(self.end + next.highest),
            end: self.end + next.end,
        }
    }

    /// Whether this walk, started at `state`, stays out of [`MAX_STATE`].
    #[inline(always)]
    fn stays_away(self, state: i64) -> bool {
        state + self.lowest > MAX_STATE || state + self.highest < -MAX_STATE
    }
}

static BYTE_WALKS: [Extremes; 256] = {
    let (mut walks, mut byte) = ([Extremes::ORIGIN; 256], 0);
    while byte < 256 {
        walks[byte] = Extremes::of_steps((byte as u64) << 56, 8);
        byte += 1;
    }
    walks
};

pub fn extremes(bits: &Bits) -> Extremes {
    bits.vectorized(
        #[inline(always)]
        || {
            let mut walk = Extremes::ORIGIN;
            for (word, steps) in bits.words() {
                let bound = walk.then(Extremes::bounds(word));
                if steps < 64 {
                    walk = walk.then(Extremes::of_steps(word, steps));
                } else if (bound.lowest, bound.highest) == (walk.lowest, walk.highest) {
                    walk = bound;
                } else {
                    for byte in word.to_be_bytes() {
                        walk = walk.then(BYTE_WALKS[usize::from(byte)]);
                    }
                }
            }
            walk
        },
    )
}

/// The walk's visits near zero. A cycle ends at each return to zero, and at the end of the stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Excursions {
    pub cycles: u64,
    visits: [u64; 2 * MAX_STATE as usize + 1],
    cycles_by_visits: [[u64; 6]; 2 * MAX_CYCLE_STATE as usize + 1],
    /// `visits` near zero when the last cycle ended.
    visits_before: [u64; 2 * MAX_CYCLE_STATE as usize + 1],
}

impl Excursions {
    pub fn of(bits: &Bits) -> Self {
        bits.vectorized(
            #[inline(always)]
            || {
                let (mut found, mut state) = (Self::default(), 0);
                for (word, steps) in bits.words() {
                    let bounds = Extremes::bounds(word);
                    if steps < 64 {
                        state = found.follow(state, word, steps);
                    } else if bounds.stays_away(state) {
                        state += bounds.end;
                    } else {
                        for byte in word.to_be_bytes() {
                            let walk = BYTE_WALKS[usize::from(byte)];
                            if !walk.stays_away(state) {
                                found.follow(state, u64::from(byte) << 56, 8);
                            }
                            state += walk.end;
                        }
                    }
                }
                if state != 0 {
                    found.end_cycle();
                }
                found
            },
        )
    }

    /// All visits to a state within [`MAX_STATE`].
    pub fn visits(&self, state: i64) -> u64 {
        self.visits[(state + MAX_STATE) as usize]
    }

    /// The cycles that visit a state within [`MAX_CYCLE_STATE`] 0 to 4 times, and 5 or more.
    pub fn cycles_by_visits(&self, state: i64) -> &[u64; 6] {
        &self.cycles_by_visits[(state + MAX_CYCLE_STATE) as usize]
    }

    #[inline(always)]
    fn follow(&mut self, mut state: i64, word: u64, steps: usize) -> i64 {
        for step in 0..steps {
            state += 2 * (word << step >> 63) as i64 - 1;
            if let Some(visits) = self.visits.get_mut((state + MAX_STATE) as usize) {
                *visits += 1;
            }
            if state == 0 {
                self.end_cycle();
            }
        }
        state
    }

    fn end_cycle(&mut self) {
        self.cycles += 1;
        let near = &self.visits[(MAX_STATE - MAX_CYCLE_STATE) as usize..];
        for ((cycles, before), &now) in self
            .cycles_by_visits
            .iter_mut()
            .zip(&mut self.visits_before)
            .zip(near)
        {
            cycles[(now - *before).min(5) as usize] += 1;
            *before = now;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::twin;

    #[test]
    fn walks_match_the_plain_ones() {
        twin::compare(20_000, |plain, bits, _| {
            let mut end = 0;
            let step = |&bit: &bool| {
                end += if bit { 1 } else { -1 };
                end
            };
            let states: Vec<i64> = plain.iter().map(step).collect();
            let lowest = states.iter().copied().fold(0, i64::min);
            let highest = states.iter().copied().fold(0, i64::max);
            assert_eq!(
                extremes(bits),
                Extremes {
                    lowest,
                    highest,
                    end
                }
            );

            let found = Excursions::of(bits);
            let cycles: Vec<_> = states.split_inclusive(|&state| state == 0).collect();
            let visits = |part: &[i64], state| part.iter().filter(|&&at| at == state).count();
            assert_eq!(found.cycles, cycles.len() as u64);
            for state in -MAX_STATE..=MAX_STATE {
                assert_eq!(found.visits(state), visits(&states, state) as u64);
            }
            for state in -MAX_CYCLE_STATE..=MAX_CYCLE_STATE {
                let mut expected = [0; 6];
                cycles
                    .iter()
                    .for_each(|cycle| expected[visits(cycle, state).min(5)] += 1);
                assert_eq!(found.cycles_by_visits(state), &expected);
            }
        });
    }
}

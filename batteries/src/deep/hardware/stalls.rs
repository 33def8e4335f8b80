//! Stretches in which one byte, word or short packet comes again and again.

use randlab_schema::stats::deep::{Defect, TestId};

use crate::deep::block::{Block, LN_BYTE, common_prefix, common_suffix};
use crate::deep::tails;
use crate::deep::test::{Look, Test};
use crate::simd::{VECTOR_BYTES, Vector, vectorized};

/// Every four aligned bytes are compared with those this far before. That finds seven or more bytes
/// that repeat with one of the [`PERIODS`].
const LAGS: [usize; 6] = [4, 6, 8, 16, 32, 64];
const PERIODS: [usize; 9] = [1, 2, 3, 4, 6, 8, 16, 32, 64];
const LONGEST_LAG: usize = 64;
/// Fewer repeated bytes than this are taken for an accident.
const LEAST_REPEATED: u64 = 8;
const CHUNK: usize = 512;

#[derive(Clone, Copy, Default)]
struct Stretch {
    offset: u64,
    end: u64,
    period: u64,
    first_value: u8,
}

impl Stretch {
    fn repeated(&self) -> u64 {
        self.end - self.offset - self.period
    }
}

#[derive(Default)]
pub struct Stalls {
    bytes: u64,
    latest: Stretch,
    longest: Stretch,
    accidents: u64,
    stalls: u64,
    stalled_bytes: u64,
}

impl Test for Stalls {
    fn id(&self) -> TestId {
        TestId::Stalls
    }

    fn feed(&mut self, block: &Block) {
        let window = block.window;
        self.bytes = block.end();
        // From a little before the block, so that a stall which has just begun or goes on is seen.
        let mut at = block.start().saturating_sub(8);
        while at + 4 <= window.len() {
            at = vectorized!(|zero| skip_varied(zero, window, at));
            let chunk_end = window.len().min(at + CHUNK);
            while at + 4 <= chunk_end {
                let repeats =
                    |&lag: &usize| lag <= at && window[at..][..4] == window[at - lag..][..4];
                at = match LAGS.into_iter().find(repeats) {
                    Some(lag) => self.follow(block, at, lag).next_multiple_of(4),
                    None => at + 4,
                };
            }
        }
    }

    fn look(&self) -> Option<Look> {
        let longest = self.longest;
        let places = self.bytes as f64 * PERIODS.len() as f64;
        let ln_p = tails::least_of(-LN_BYTE * longest.repeated() as f64, places);
        let stall = Defect::Stall {
            offset: longest.offset,
            bytes: longest.end - longest.offset,
            period: longest.period,
            first_value: longest.first_value,
            count: self.stalls,
        };
        let finding = || (self.stands_out().then(|| stall.into()), None);
        (self.bytes >= 8).then(|| Look::new(ln_p, finding))
    }
}

impl Stalls {
    /// Records the stretch that repeats at `lag` around `window[at]`, and returns where it ends.
    fn follow(&mut self, block: &Block, at: usize, lag: usize) -> usize {
        let window = block.window;
        let start = at - lag - common_suffix(&window[..at], &window[..at - lag]);
        let end = at + common_prefix(&window[at..], &window[at - lag..]);
        let bytes = &window[start..end];
        let fits =
            |&period: &usize| period < lag && bytes[period..] == bytes[..end - start - period];
        let period = PERIODS.into_iter().find(fits).unwrap_or(lag);
        let mut stretch = Stretch {
            offset: block.offset_of(start),
            end: block.offset_of(end),
            period: period as u64,
            first_value: bytes[0],
        };
        let latest = self.latest;
        if stretch.period == latest.period && stretch.offset + stretch.period < latest.end {
            // It began in an earlier block, and was counted there.
            stretch = Stretch {
                end: stretch.end,
                ..latest
            };
            self.count(latest, -1);
        }
        self.count(stretch, 1);
        self.latest = stretch;
        if stretch.repeated() > self.longest.repeated() {
            self.longest = stretch;
        }
        end
    }

    fn count(&mut self, stretch: Stretch, sign: i64) {
        if stretch.repeated() < LEAST_REPEATED {
            self.accidents = self.accidents.saturating_add_signed(sign);
        } else {
            self.stalls = self.stalls.saturating_add_signed(sign);
            let bytes = sign * (stretch.end - stretch.offset) as i64;
            self.stalled_bytes = self.stalled_bytes.saturating_add_signed(bytes);
        }
    }

    /// Data of low entropy has long stretches too. But it has little that varies between them, or
    /// so many short ones that the longest is no surprise.
    fn stands_out(&self) -> bool {
        const LEAST_BETWEEN: u64 = 64;
        const LN_SURPRISE: f64 = -28.0;
        let varied = self.bytes.saturating_sub(self.stalled_bytes);
        let comparisons = varied as f64 / 4.0 * LAGS.len() as f64;
        let ln_repeat = ((self.accidents as f64 + 0.01) / comparisons).ln() / 4.0;
        let ln_p = tails::least_of(ln_repeat * self.longest.repeated() as f64, varied as f64);
        varied >= LEAST_BETWEEN * self.stalls && ln_p < LN_SURPRISE
    }
}

/// Moves on from `at`, by whole chunks, while nothing in them repeats.
#[inline(always)]
fn skip_varied(zero: impl Vector, window: &[u8], mut at: usize) -> usize {
    while at >= LONGEST_LAG
        && let Some(chunk) = window[at - LONGEST_LAG..].first_chunk::<{ LONGEST_LAG + CHUNK }>()
    {
        let mut equal = zero;
        for row in 0..CHUNK / VECTOR_BYTES {
            let at = LONGEST_LAG + row * VECTOR_BYTES;
            for lag in LAGS {
                equal = equal | zero.load(chunk, at).equal_fours(zero.load(chunk, at - lag));
            }
        }
        if equal.equal_bytes(zero) != u32::MAX {
            break;
        }
        at += CHUNK;
    }
    at
}

//! Stretches in which one byte, word or short packet comes again and again.

use randlab_batteries::simd::{VECTOR_BYTES, Vector, vectorized};
use randlab_schema::text::{counted, grouped};
use serde::{Deserialize, Serialize};

use crate::block::{Block, LN_BYTE, common_prefix, common_suffix};
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "stalls",
    measures: "The longest stretch in which one byte, word or packet of up to 64 bytes comes \
               again and again. Sixteen equal bytes fail, anywhere in the stream.",
    failure_suggests: "A dropout, a read before new data is ready, padding or a header.",
    needs: "8 bytes. It reads every byte.",
};

/// Every four aligned bytes are compared with those this far before. That finds seven or more bytes
/// that repeat with one of the [`PERIODS`].
const LAGS: [usize; 6] = [4, 6, 8, 16, 32, 64];
const PERIODS: [usize; 9] = [1, 2, 3, 4, 6, 8, 16, 32, 64];
const LONGEST_LAG: usize = 64;
/// Other periods are tried once in every [`LONGEST_LAG`] bytes, where this many bytes must repeat.
/// That finds 79 or more bytes that repeat with any period up to that lag.
const PROBE: usize = 16;
/// Fewer repeated bytes than this are taken for an accident.
const LEAST_REPEATED: u64 = 8;
const CHUNK: usize = 512;
/// The bytes in a picture.
const SHOWN: usize = 192;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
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

#[derive(Default, Serialize, Deserialize)]
pub struct Stalls {
    bytes: u64,
    latest: Stretch,
    longest: Stretch,
    /// The offset of some bytes around the start of the longest, and those bytes.
    shown: (u64, Vec<u8>),
    accidents: u64,
    stalls: u64,
    stalled_bytes: u64,
}

impl Test for Stalls {
    /// The place in the window up to which nothing repeats.
    type Summary = usize;

    fn sum_up(&self, block: &Block) -> usize {
        // From a little before the block, so that a stall which has just begun or goes on is seen.
        let at = block.start().saturating_sub(8);
        vectorized!(|zero| skip_varied(zero, block.window, at))
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<usize>) {
        for (block, at) in blocks.iter().zip(summaries) {
            self.scan(block, at);
        }
    }

    fn look(&self) -> Option<Look> {
        let longest = self.longest;
        let periods = match longest.repeated() < PROBE as u64 {
            true => PERIODS.len(),
            false => LONGEST_LAG,
        };
        let places = self.bytes as f64 * periods as f64;
        let ln_p = tails::least_of(-LN_BYTE * longest.repeated() as f64, places);
        let describe = || {
            let (first, bytes) = &self.shown;
            let picture = pictures::values(
                "Each dot is one byte. A stall makes level rows, where a sound source scatters.",
                ["Bytes from the start of the stall", "Byte value"],
                (*first as i64 - longest.offset as i64..).zip(bytes.iter().copied()),
            );
            (Some(self.finding()), Some(picture))
        };
        (self.bytes >= 8).then(|| Look::new(ln_p, describe))
    }
}

impl Stalls {
    fn scan(&mut self, block: &Block, mut at: usize) {
        let window = block.window;
        self.bytes = block.end();
        while at + 4 <= window.len() {
            at = vectorized!(|zero| skip_varied(zero, window, at));
            let chunk_end = window.len().min(at + CHUNK);
            while at + 4 <= chunk_end {
                let repeats =
                    |&lag: &usize| lag <= at && window[at..][..4] == window[at - lag..][..4];
                at = match LAGS.into_iter().find(repeats).or_else(|| probe(window, at)) {
                    Some(lag) => self.follow(block, at, lag).next_multiple_of(4),
                    None => at + 4,
                };
            }
        }
    }

    fn finding(&self) -> Finding {
        let Stretch {
            offset,
            end,
            period,
            first_value,
        } = self.longest;
        let (offset, bytes) = (grouped(offset), grouped(end - offset));
        let stall = match period {
            1 => format!(
                "one byte value: {bytes} bytes at offset {offset} are all {first_value:#04x}"
            ),
            _ => {
                format!("one value of {period} bytes, which fills {bytes} bytes at offset {offset}")
            }
        };
        let among = match self.stalls {
            ..=1 => String::new(),
            stalls => format!(", the longest of {}", counted(stalls, "stall")),
        };
        Finding::new(
            Kind::Local.if_it(self.stands_out()),
            format!("The output stalls on {stall}{among}."),
            "Anything made from those bytes is guessable. Look for a dropout, a read that comes \
             before new data is ready, or padding or a header in the capture.",
        )
    }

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
            if stretch.offset == block.offset_of(start) {
                let first = start.saturating_sub(SHOWN / 4);
                let around = &window[first..window.len().min(first + SHOWN)];
                self.shown = (block.offset_of(first), around.to_vec());
            }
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

/// The least lag at which the bytes at `at` repeat, if this is a place to try them all.
fn probe(window: &[u8], at: usize) -> Option<usize> {
    let bytes = window[at..].first_chunk::<PROBE>();
    let bytes = bytes.filter(|_| at.is_multiple_of(LONGEST_LAG))?;
    (1..=LONGEST_LAG.min(at)).find(|lag| window[at - lag..].starts_with(bytes))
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
        let first = at.wrapping_neg() % LONGEST_LAG;
        for probed in 0..CHUNK / LONGEST_LAG {
            let before = &chunk[first + probed * LONGEST_LAG..][..LONGEST_LAG + 4];
            let four = before[LONGEST_LAG..].as_chunks::<4>().0[0];
            let four = zero.with(pulp::cast([u32::from_ne_bytes(four); VECTOR_BYTES / 4]));
            for phase in 0..4 {
                equal = equal
                    | four.equal_fours(zero.load(before, phase))
                    | four.equal_fours(zero.load(before, VECTOR_BYTES + phase));
            }
        }
        if equal.equal_bytes(zero) != u32::MAX {
            break;
        }
        at += CHUNK;
    }
    at
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;
    use crate::test::fed;
    use randlab_batteries::simd::on_each_instruction_set;

    #[test]
    fn a_packet_of_any_length_is_found_at_any_place() {
        const REPEATED: usize = LONGEST_LAG + PROBE - 1;
        for period in 1..=LONGEST_LAG {
            let (mut data, start) = (
                TestSource::Chacha20.bytes(8192, period as u64),
                4200 + 37 * period,
            );
            let end = start + period + REPEATED;
            (start + period..end).for_each(|at| data[at] = data[at - period]);
            (data[start - 1], data[end]) = (!data[start - 1 + period], !data[end - period]);
            on_each_instruction_set(|| {
                let stalls = fed(Stalls::default(), &data);
                let found = stalls.longest;
                let expected = [start, end, period].map(|each| each as u64);
                assert_eq!([found.offset, found.end, found.period], expected);
                assert_eq!(stalls.look().unwrap().finding.unwrap().kind, Kind::Local);
            });
        }
    }
}

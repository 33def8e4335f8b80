//! The samples that a test examines one at a time, apart from any running count.

use std::ops::Range;

use rayon::prelude::*;

use crate::block::{Block, FIRST_BLOCK, MIB};
use crate::options::Effort;
use crate::schedule::{Row, Spots, Work};
use crate::spots::Spot;
use crate::test::{Look, Sample, Search};
use crate::word::Words;

const FIRST_LEVEL: u32 = FIRST_BLOCK.ilog2();
/// A stream that ends before this has no bytes to spare, so its end is searched as a doubling's is.
const SHORT_STREAM: u64 = 2 * MIB;
/// The levels that full effort adds, once a stream is no longer short.
const FURTHER: u32 = 8;
/// After a hint, a search gets up to this many more samples in the next doubling.
const FOLLOW_UPS: u64 = 4;

/// One sample, and why it is taken.
#[derive(Clone, Debug)]
pub struct Round {
    pub bytes: Range<u64>,
    pub occasion: Occasion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    /// A search at this level, of the bytes that end a doubling.
    Doubling(u32),
    /// The same search again, after it gave a hint.
    FollowUp(u32),
    Spot(Spot),
}

impl Round {
    /// The rounds whose last byte is in `bytes`. `hint` is the level of a search that gave one at
    /// the doubling before them.
    pub fn within(row: &Row, bytes: Range<u64>, effort: Effort, hint: Option<u32>) -> Vec<Self> {
        let mut rounds = Vec::new();
        if let Work::Search(search) = row.work {
            for level in FIRST_LEVEL..u64::BITS {
                let (end, further) = (1 << level, level + FURTHER);
                if bytes.start < end && end <= bytes.end {
                    rounds.extend(Self::search(search, level, end, Occasion::Doubling));
                    if effort == Effort::Full && end >= SHORT_STREAM {
                        rounds.extend(Self::search(search, further, end, Occasion::Doubling));
                    }
                }
            }
            if let Some(level) = hint {
                let start = 1 << bytes.start.ilog2();
                let wanted = search.sample_bytes(level) as u64;
                let step = wanted.next_power_of_two().clamp(start / FOLLOW_UPS, start);
                for end in (1..=start / step).map(|index| start + index * step) {
                    if bytes.start < end && end <= bytes.end {
                        rounds.push(Self {
                            bytes: (end - wanted.min(step)) / 8 * 8..end,
                            occasion: Occasion::FollowUp(level),
                        });
                    }
                }
            }
        }
        for (spot, window) in Self::spots(row) {
            let occasion = Occasion::Spot(spot);
            rounds.extend(
                (spot.windows(window, bytes.clone())).map(|bytes| Self { bytes, occasion }),
            );
        }
        rounds
    }

    /// The rounds that search the end of a stream of `length` bytes.
    pub fn at_end(row: &Row, length: u64) -> Vec<Self> {
        let mut rounds = Vec::new();
        let doubling = length.next_power_of_two().max(FIRST_BLOCK as u64);
        if let Work::Search(search) = row.work
            && length < doubling.min(SHORT_STREAM)
        {
            let level = doubling.ilog2();
            rounds.extend(Self::search(search, level, length, Occasion::Doubling));
        }
        for (spot, window) in Self::spots(row) {
            let occasion = Occasion::Spot(spot);
            rounds.extend(
                spot.ending_at(window, length)
                    .map(|bytes| Self { bytes, occasion }),
            );
        }
        rounds
    }

    /// Each with the length of its windows. The shorter those are, the fewer are needed.
    fn spots(row: &Row) -> impl Iterator<Item = (Spot, u64)> {
        Spot::ALL.into_iter().filter_map(|spot| match row.work {
            Work::Parts(_) | Work::Values(_) => {
                (row.spots != Spots::None).then(|| (spot, spot.bytes()))
            }
            Work::Search(search) => {
                let samples = row.levels[spot as usize]
                    .iter()
                    .map(|&level| search.sample_bytes(level));
                // Room for each shift, and for a sample to start with a word.
                let length = (samples.max()? as u64 + 16).next_multiple_of(8);
                Some((spot, length.min(spot.bytes())))
            }
        })
    }

    fn search(search: &dyn Search, level: u32, end: u64, why: fn(u32) -> Occasion) -> Option<Self> {
        let wanted = search.sample_bytes(level) as u64;
        (wanted > 0 && end > 0).then(|| Self {
            bytes: end.saturating_sub(wanted) / 8 * 8..end,
            occasion: why(level),
        })
    }

    /// The evidence in this sample of `stream` alone, and the bytes that were read for it.
    pub fn examine(&self, row: &Row, stream: &Sample, words: &Words) -> Option<(Range<u64>, Look)> {
        let sample = stream.part(self.bytes.clone());
        match (self.occasion, row.work) {
            (Occasion::Spot(spot), _) => check(spot, row, &sample, words),
            (Occasion::Doubling(level) | Occasion::FollowUp(level), Work::Search(search)) => {
                let look = search.examine(&sample, level, words)?;
                // A rule that holds from the start is found before this.
                Some(match sample.offset >= SHORT_STREAM {
                    true => (sample.range(), located(look, &sample)),
                    false => (sample.range(), look),
                })
            }
            (_, Work::Parts(_) | Work::Values(_)) => None,
        }
    }
}

/// Runs a test afresh on `window`, for each byte at which its words may begin.
fn check(spot: Spot, row: &Row, window: &Sample, words: &Words) -> Option<(Range<u64>, Look)> {
    let Range { start, end } = window.range();
    let shifts = if row.spots == Spots::Shifted { 8 } else { 1 };
    let shifted = (0..shifts).into_par_iter().filter_map(|shift| {
        let words = words.shifted(shift)?;
        Some((window.part(start + shift as u64..end), words))
    });
    let looks = shifted.flat_map(|(window, words)| match row.work {
        Work::Search(search) => {
            let looks = row.levels[spot as usize].par_iter().filter_map(|&level| {
                let sample = window.last(search.sample_bytes(level));
                let look = search.examine(&sample, level, &words)?;
                Some((sample.offset, located(look, &sample)))
            });
            looks.collect::<Vec<_>>()
        }
        Work::Values(_) => Vec::new(),
        Work::Parts(parts) => {
            let block = Block::new(window.bytes, spot.history() as usize, spot.history());
            let blocks = [block.denser(u64::MAX)];
            let looks = parts(&words).into_par_iter().filter_map(|mut part| {
                part.prepare(&blocks[0]);
                let summary = part.sum_up(&blocks[0]);
                part.merge(&blocks, vec![summary]);
                Some((window.offset, located(part.look()?, &window)))
            });
            looks.collect()
        }
    });
    let (starts, looks): (Vec<u64>, Vec<Look>) = looks.unzip();
    Some((starts.into_iter().min()?..end, Look::strongest(looks)?))
}

fn located(mut look: Look, sample: &Sample) -> Look {
    if let Some(finding) = &mut look.finding {
        finding.locate(sample.range());
    }
    look
}

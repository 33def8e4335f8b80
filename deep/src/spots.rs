//! Spot checks: the tests start afresh on short windows all along the stream.
//!
//! A sum over the whole stream drowns a fault that lasts for a stretch, and a search at each
//! doubling misses it. So windows lie close enough that every stretch of some length holds one.

use std::ops::Range;

use crate::block::{KIB, MIB};

/// The shortest stretch that is sure to hold a window.
const LEAST_STRETCH: u64 = 2 * MIB;

/// One series of windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    /// For what fails within 16 KiB alone, in stretches of 1/32 of what came before them.
    Short,
    /// For what fails within 512 KiB alone, in stretches of 1/8.
    Long,
}

impl Spot {
    pub const ALL: [Self; 2] = [Self::Short, Self::Long];

    /// The bytes at the start of a window that a count takes as history. It counts the rest, and
    /// sizes its tables as at this offset of a stream.
    pub fn history(self) -> u64 {
        match self {
            Self::Short => 16 * KIB,
            Self::Long => 256 * KIB,
        }
    }

    /// Longer than a source needs alone, to make up for the number of windows.
    pub fn bytes(self) -> u64 {
        3 * self.history()
    }

    fn least_stretch(self, offset: u64) -> u64 {
        LEAST_STRETCH.max(match self {
            Self::Short => offset / 32,
            Self::Long => offset / 8,
        })
    }

    /// The window of `length` bytes that ends at `end`, if there is room for a whole one.
    pub fn ending_at(self, length: u64, end: u64) -> Option<Range<u64>> {
        (end >= self.bytes()).then(|| (end - length) / 8 * 8..end)
    }

    /// The windows of `length` bytes, a multiple of 8, whose last byte is in `bytes`. A stretch that
    /// begins just too late for one window holds the next.
    pub fn windows(self, length: u64, bytes: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let ends = std::iter::successors(Some(LEAST_STRETCH), move |end| {
            let start = end - length;
            Some(start.checked_add(self.least_stretch(start))? / 8 * 8)
        });
        ends.skip_while(move |&end| end <= bytes.start)
            .take_while(move |&end| end <= bytes.end)
            .map(move |end| end - length..end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stretch_that_is_long_enough_holds_a_window() {
        for (spot, length, part) in [
            (Spot::Short, 48 * KIB, 32),
            (Spot::Long, 768 * KIB, 8),
            (Spot::Long, 3000, 8),
        ] {
            let windows: Vec<_> = spot.windows(length, 0..1 << 62).collect();
            assert!(windows[0].end <= 2 * MIB && windows[windows.len() - 1].end > 1 << 61);
            for [missed, next] in windows.array_windows() {
                let start = missed.start + 1;
                assert!(start <= next.start && next.end <= start + (start / part).max(2 * MIB));
            }
        }
    }
}

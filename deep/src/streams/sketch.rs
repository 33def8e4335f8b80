//! The anchors by which stretches that two streams share are found, at any offset.
//!
//! Each stream is winnowed (Schleimer, Wilkerson and Aiken, 2003): of every run of so many places,
//! the one whose content has the least hash is kept as an anchor. That choice depends on the content
//! alone, so streams that share a whole run share an anchor, and one sort finds them all. A
//! stretch and its complement have the same anchors.

use super::finding::Unit;
use super::layout::bits_at;
use super::values::Values;
use super::windows::{Digester, Windows};

/// The bits that an anchor keeps. Chance matches that many nowhere in any data that can be read.
pub const WINDOW: u64 = 128;

/// Anchors take 24 bytes, so these fit in 240 MB.
const MOST_ANCHORS: u64 = 10_000_000;

/// Closer anchors would find little more, since no stretch is shorter than a window.
const LEAST_RUN_BYTES: u64 = 16;

/// Up to this many rows of values, every one gets an anchor, which takes a tenth of a second.
const MOST_ROWS_ALL_KEPT: u64 = 1 << 20;

/// Trying every bit costs eight times as much as trying every byte: about a second for this much.
/// Beyond it, offsets within a byte have only landmarks: the places where many equal bits begin.
const MOST_BYTES_BY_BIT: u64 = 16 << 20;

/// A stretch of so many runs has over a dozen landmarks on average, and none once in a million times.
const RUNS_WITH_A_LANDMARK: u64 = 64;

/// An anchor's place is its stream's number, this many bits of its offset, and whether it is inverted.
const OFFSET_BITS: u32 = 46;

/// How the streams of one set are winnowed.
#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    /// The bits from one place to the next: 1, 8, or a window's digest.
    pub(super) step: u64,
    /// The bits in a run of places.
    pub(super) run: u64,
    /// What a finding counts in where it can, in place of bytes.
    pub(super) unit: Option<Unit>,
    /// For values, whose digests are winnowed in their place.
    pub(super) windows: Option<Windows>,
}

impl Spacing {
    /// For `total` bytes in all. Unless the streams' samples are whole bytes, one may be another
    /// from the middle of a byte on.
    pub fn new(total: u64, has_whole_bytes: bool) -> Self {
        Self {
            step: if has_whole_bytes && total > MOST_BYTES_BY_BIT {
                8
            } else {
                1
            },
            // A run of n places leaves two anchors for each n + 1.
            run: 8 * total.div_ceil(MOST_ANCHORS / 2).max(LEAST_RUN_BYTES),
            unit: None,
            windows: None,
        }
    }

    /// For streams that were given as numbers of so many `bits`.
    pub fn of_numbers(total: u64, bits: u32) -> Self {
        Self {
            unit: Some(Unit {
                bits: bits.into(),
                noun: "value",
            }),
            ..Self::new(total, bits.is_multiple_of(8))
        }
    }

    /// For `total` bytes of plain values, which begin with `heads`.
    pub fn of_values(total: u64, values: &Values, heads: &[Vec<u8>]) -> Self {
        let rows = total / values.plain.row_bytes() as u64;
        let windows = Windows::new(values, rows, heads);
        let least = rows.div_ceil(MOST_ROWS_ALL_KEPT).clamp(1, windows.rows);
        Self {
            step: WINDOW,
            run: WINDOW * rows.div_ceil(MOST_ANCHORS / 2).max(least),
            unit: Some(Unit {
                bits: WINDOW,
                noun: values.row_noun(),
            }),
            windows: Some(windows),
        }
    }

    /// Any shared stretch of this length is found. Shorter ones may be.
    pub fn certain_bytes(self) -> u64 {
        match self.windows {
            None => (self.run + WINDOW) / 8,
            // The anchors may miss nearly a run at each end.
            Some(it) => (it.telling_rows + 2 * (self.run / WINDOW - 1)) * it.row_bytes as u64,
        }
    }

    /// The same for offsets within a byte, where they need more.
    pub fn bytes_off_step(self) -> Option<u64> {
        (self.step == 8).then(|| RUNS_WITH_A_LANDMARK * self.run / 8)
    }

    /// The bits that an anchor's offset counts in.
    fn grain(self) -> u64 {
        self.windows.map_or(1, |_| WINDOW)
    }

    /// The bits that are winnowed for a stream of this length.
    pub(super) fn bits(self, bytes: u64) -> u64 {
        self.windows
            .map_or(8 * bytes, |it| WINDOW * it.count(bytes))
    }
}

/// A window of a stream, and where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor {
    pub(super) window: [u64; 2],
    place: u64,
}

impl Anchor {
    /// Its stream, its offset in bits, and whether its window is inverted there.
    pub(super) fn place(&self, spacing: Spacing) -> (usize, u64, bool) {
        let (rest, is_inverted) = (self.place / 2, self.place % 2 == 1);
        let offset = rest % (1 << OFFSET_BITS) * spacing.grain();
        ((rest >> OFFSET_BITS) as usize, offset, is_inverted)
    }
}

/// Winnows one stream as its bytes arrive.
pub struct Sketch {
    spacing: Spacing,
    stream: u64,
    digester: Option<Digester>,
    /// The bytes from the latest anchor on, and the bit of the stream at which they start.
    held: Vec<u8>,
    start: u64,
    /// The first place that has not been hashed, and the latest anchor's place and hash.
    next: u64,
    least: (u64, u64),
    /// The first place that may be the next landmark.
    unmarked: u64,
}

impl Sketch {
    /// `stream` is its number, below 2^17.
    pub fn new(spacing: Spacing, stream: usize) -> Self {
        Self {
            spacing,
            stream: stream as u64,
            digester: spacing.windows.map(Digester::new),
            held: Vec::new(),
            start: 0,
            next: 0,
            least: (0, u64::MAX),
            unmarked: 0,
        }
    }

    /// Adds the anchors in the next bytes of the stream to `anchors`.
    pub fn feed(&mut self, bytes: &[u8], anchors: &mut Vec<Anchor>) {
        // Digests are far longer than their values, and should stay in the cache.
        for piece in bytes.chunks(8 << 10) {
            match &mut self.digester {
                Some(digester) => digester.feed(piece, &mut self.held),
                None => self.held.extend_from_slice(piece),
            }
            self.winnow(anchors);
            let mut needed = self.least.0;
            if self.spacing.bytes_off_step().is_some() {
                self.mark(anchors);
                needed = needed.min(self.unmarked);
            }
            self.held.drain(..((needed - self.start) / 8) as usize);
            self.start = needed / 8 * 8;
        }
    }

    fn anchor(&self, place: u64) -> Anchor {
        let window = bits_at(&self.held, (place - self.start) as usize);
        let is_inverted = window >> 127 == 1;
        let window = if is_inverted { !window } else { window };
        let offset = place / self.spacing.grain() % (1 << OFFSET_BITS);
        Anchor {
            window: [(window >> 64) as u64, window as u64],
            place: (self.stream << OFFSET_BITS | offset) << 1 | u64::from(is_inverted),
        }
    }

    /// Adds the landmarks, of which sound data has one in two to four runs.
    fn mark(&mut self, anchors: &mut Vec<Anchor>) {
        /// The places that one word settles, wherever in a byte it starts.
        const PLACES: u32 = 24;
        let (run, end) = (self.spacing.run, self.start + 8 * self.held.len() as u64);
        let equal_pairs = (run.ilog2() + 1).min(64 - 8 - PLACES);
        while self.unmarked + u64::from(PLACES) + WINDOW <= end {
            let changes = changes(&self.held, self.unmarked - self.start);
            let (mut quiet, mut covered) = (!changes << 1, 1);
            while covered < equal_pairs {
                let more = covered.min(equal_pairs - covered);
                (quiet, covered) = (quiet & quiet << more, covered + more);
            }
            let before = (changes & quiet).leading_zeros().min(PLACES);
            self.unmarked += u64::from(before);
            if before < PLACES {
                anchors.push(self.anchor(self.unmarked));
                // Uneven data would have far more.
                self.unmarked += run / 2;
            }
        }
    }

    fn winnow(&mut self, anchors: &mut Vec<Anchor>) {
        let (Spacing { step, run, .. }, held, start) = (self.spacing, &self.held[..], self.start);
        // 56 changes, times 2^64 over the golden ratio.
        let hash = |place: u64| {
            ((changes(held, place - start) >> 8) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        let (mut next, mut least) = (self.next, self.least);
        while next + WINDOW <= start + 8 * held.len() as u64 {
            let latest = (next, hash(next));
            next += step;
            if latest.1 < least.1 {
                least = latest;
            } else if latest.0 - least.0 >= run {
                // Of equal hashes the last is taken, so that a constant stream has few anchors.
                let mut place = least.0 + step;
                least.1 = u64::MAX;
                while place < next {
                    let hashed = hash(place);
                    least = if hashed <= least.1 {
                        (place, hashed)
                    } else {
                        least
                    };
                    place += step;
                }
            } else {
                continue;
            }
            anchors.push(self.anchor(least.0));
        }
        (self.next, self.least) = (next, least);
    }
}

/// Whether each bit from `place` on differs from the next, top bit first. At least 56 are known.
#[inline]
fn changes(bytes: &[u8], place: u64) -> u64 {
    let word = bytes[(place / 8) as usize..].first_chunk();
    let bits = word.map_or(0, |&word| u64::from_be_bytes(word)) << (place % 8);
    bits ^ bits << 1
}

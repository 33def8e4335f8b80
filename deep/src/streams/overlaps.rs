//! Stretches that two streams share, at any offset.
//!
//! Each stream is winnowed (Schleimer, Wilkerson and Aiken, 2003): of every run of so many places,
//! the one whose content has the least hash is kept as an anchor. That choice depends on the content
//! alone, so streams that share a whole run share an anchor, and one sort finds them all.

use std::collections::HashMap;
use std::f64::consts::LN_2;

use rayon::slice::ParallelSliceMut;

use super::finding::{Finding, Shared, Tested, Unit};
use super::layout::bits_at;
use super::values::Values;
use super::windows::{Digester, Windows};
use crate::tails;

/// The bits that an anchor keeps. Chance matches that many nowhere in any data that can be read.
const WINDOW: u64 = 128;

/// Anchors take 24 bytes, so these fit in 240 MB.
const MOST_ANCHORS: u64 = 10_000_000;

/// Closer anchors would find little more, since no stretch is shorter than a window.
const LEAST_RUN_BYTES: u64 = 16;

/// Up to this many rows of values, every one gets an anchor, which takes a tenth of a second.
const MOST_ROWS_ALL_KEPT: u64 = 1 << 20;

/// Trying every bit costs eight times as much as trying every byte: about a second for this much.
const MOST_BYTES_BY_BIT: u64 = 16 << 20;

/// Only data that is far from random matches in more ways than this. It bounds the memory.
const MOST_MATCHES: usize = 1 << 20;

/// An anchor's place is its stream's number above this many bits of its offset.
const OFFSET_BITS: u32 = 47;

/// How the streams of one set are winnowed.
#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    /// The bits from one place to the next: 1, 8, or a window's digest.
    step: u64,
    /// The bits in a run of places.
    run: u64,
    /// What a finding counts in where it can, in place of bytes.
    unit: Option<Unit>,
    /// For values, whose digests are winnowed in their place.
    windows: Option<Windows>,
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

    /// The bits that are winnowed for a stream of this length.
    fn bits(self, bytes: u64) -> u64 {
        self.windows
            .map_or(8 * bytes, |it| WINDOW * it.count(bytes))
    }
}

/// A window of a stream, and where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Anchor {
    window: [u64; 2],
    place: u64,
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
        }
    }

    fn winnow(&mut self, anchors: &mut Vec<Anchor>) {
        let (Spacing { step, run, .. }, held, start) = (self.spacing, &self.held[..], self.start);
        let hash = |place: u64| {
            let word = held[((place - start) / 8) as usize..].first_chunk();
            // The 56 bits from `place` on, times 2^64 over the golden ratio.
            let bits = word.map_or(0, |&word| u64::from_be_bytes(word)) << (place % 8) >> 8;
            (bits + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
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
            let window = bits_at(held, (least.0 - start) as usize);
            anchors.push(Anchor {
                window: [(window >> 64) as u64, window as u64],
                place: (self.stream << OFFSET_BITS) | ((least.0 / step) % (1 << OFFSET_BITS)),
            });
        }
        (self.next, self.least, self.start) = (next, least, least.0 / 8 * 8);
        self.held.drain(..((self.start - start) / 8) as usize);
    }
}

/// The anchors that two streams share at one offset, by their places in the second.
struct Matched {
    first: u64,
    last: u64,
    count: u64,
}

/// Finds what the streams share. `lengths` are in bytes, and `heads` tell how even the bytes are.
pub fn overlaps(
    mut anchors: Vec<Anchor>,
    spacing: Spacing,
    lengths: &[u64],
    heads: &[Vec<u8>],
) -> Tested {
    anchors.par_sort_unstable();
    let split = |anchor: &Anchor| {
        let offset = anchor.place % (1 << OFFSET_BITS) * spacing.step;
        ((anchor.place >> OFFSET_BITS) as usize, offset)
    };
    // Of many equal windows each is paired with the next alone, so the work stays linear.
    let mut matches = HashMap::<(usize, usize, i64), Matched>::new();
    for pair in anchors
        .windows(2)
        .filter(|pair| pair[0].window == pair[1].window)
    {
        let ((a, in_a), (b, in_b)) = (split(&pair[0]), split(&pair[1]));
        let key = (a, b, in_a as i64 - in_b as i64);
        if a != b && (matches.len() < MOST_MATCHES || matches.contains_key(&key)) {
            let new = Matched {
                first: in_b,
                last: in_b,
                count: 0,
            };
            let found = matches.entry(key).or_insert(new);
            (found.first, found.last) = (found.first.min(in_b), found.last.max(in_b));
            found.count += 1;
        }
    }
    // The digest of a window stands for its first row, so a stretch has its other rows too.
    let rest = spacing.windows.map_or(0, |it| WINDOW * (it.rows - 1));
    let slack = spacing.run - spacing.step;
    let stretch = |((a, b, offset), found): ((usize, usize, i64), Matched)| {
        // A shared stretch has an anchor in every run. Fewer are separate matches.
        let is_unbroken = (found.count - 1) * spacing.run >= found.last - found.first;
        let [bits_a, bits_b] = [a, b].map(|stream| spacing.bits(lengths[stream]) as i64);
        let (from, to) = ((-offset).max(0), bits_b.min(bits_a - offset));
        let is_whole = is_unbroken
            && found.first <= from as u64 + slack
            && found.last + slack + WINDOW >= to as u64;
        let seen = WINDOW
            + if is_unbroken {
                found.last - found.first
            } else {
                0
            };
        let (start, bits) = match is_whole {
            true => (from as u64, (to - from) as u64),
            false => (found.first, seen),
        };
        let starts = [start.saturating_add_signed(offset), start];
        (
            seen + rest,
            Shared {
                streams: [a, b],
                starts,
                bits: bits + rest,
                is_whole,
            },
        )
    };
    let total = lengths.iter().sum::<u64>();
    let (places, unit, ln_agreement) = match spacing.windows {
        Some(it) => (total / it.row_bytes as u64, WINDOW, it.ln_agreement),
        None => (8 * total, 8, ln_agreement(heads)),
    };
    let tries = (places as f64).powi(2);
    let ln_p = |bits: u64| tails::least_of((bits / unit) as f64 * ln_agreement, tries);
    let mut found = Vec::from_iter(matches.into_iter().map(stretch));
    let longest = found.iter().map(|&(seen, _)| seen).max();
    // Uneven data has short matches by chance, which are not worth naming.
    found.retain(|&(seen, _)| ln_p(seen) < -20.0 * LN_2 || Some(seen) == longest);
    let mut shared = Vec::from_iter(found.into_iter().map(|(_, shared)| shared));
    shared.sort_by_key(|it| (!it.is_whole, it.streams, it.starts));
    Tested {
        test: "overlap",
        ln_p: longest.map_or(0.0, ln_p),
        samples: None,
        finding: longest.map(|_| Finding::Overlaps(shared, spacing.unit)),
    }
}

/// The logarithm of the chance that two of the streams' bytes are equal: 1/256 or more.
fn ln_agreement(heads: &[Vec<u8>]) -> f64 {
    let mut counts = [0u64; 256];
    let bytes = heads.iter().flat_map(|head| head.iter().take(1 << 16));
    bytes.for_each(|&byte| counts[usize::from(byte)] += 1);
    let total = counts.iter().sum::<u64>().max(1) as f64;
    let squares = counts.iter().map(|&count| (count as f64 / total).powi(2));
    squares.sum::<f64>().max(1.0 / 256.0).ln()
}

//! Bit positions that are skewed, or tied to an earlier bit, at whatever stride shows it best.

use std::collections::BTreeMap;

use randlab_schema::diagnostics::{Fault, Outlier, Outliers, Shares};

use super::bitmap::window;
use super::values::FALSE_FINDING;

/// The data is folded at these lengths in bytes, and every divisor of them in bits is a stride:
/// powers of two, all up to 16 bits or bytes, and round decimal numbers.
const FOLDS: [usize; 4] = [4096, 5040, 2000, 1144];
const MOST_LISTED: usize = 64;
const MOST_SHOWN: usize = 512;
/// A fault this many times weaker than another is taken for its echo.
const ECHO: f64 = 100.0;

/// The share of ones at each position of a stride.
pub fn ones(data: &[u8], stride: usize) -> Shares {
    let tally = Tally::fold(data, 64 * stride).narrowed(stride);
    tally.shares_around(0)
}

/// Skew, then dependence.
pub fn faults(data: &[u8], width: usize) -> Vec<Fault> {
    let ones = tallies(data, width);
    let skew = strongest(ones.values(), |tally| {
        |position| tally.frames(position) * (2.0 * tally.share(position) - 1.0).powi(2)
    });
    // At any other stride, a pattern of skewed positions would pass for dependence.
    let unit = skew.as_ref().map_or(1, |skew| skew.stride());
    let least = skew.as_ref().map_or(0.0, |skew| skew.strength / ECHO);
    let mut lags = vec![1, 2, width, 16, 32];
    lags.sort_unstable();
    lags.dedup();
    let dependence = lags
        .into_iter()
        .find_map(|lag| dependence(data, width, &ones, lag, unit).filter(|found| found.0 > least));
    let least = dependence.as_ref().map_or(0.0, |found| found.0 / ECHO);
    let skew = skew.filter(|skew| skew.strength > least);
    let skew = skew.map(|skew| Fault::Skew(skew.outliers));
    skew.into_iter()
        .chain(dependence.map(|(_, fault)| fault))
        .collect()
}

/// Dependence on the bit `lag` before, at strides that are multiples of `unit`, and its strength.
fn dependence(
    data: &[u8],
    width: usize,
    ones: &BTreeMap<usize, Tally>,
    lag: usize,
    unit: usize,
) -> Option<(f64, Fault)> {
    let both_shares = |stride: usize| {
        let (ones, back) = (&ones[&stride], lag % stride);
        move |position: usize| {
            let earlier = position
                .checked_sub(back)
                .unwrap_or_else(|| position + stride - back);
            (ones.share(position), ones.share(earlier))
        }
    };
    let by_chance = |(p, q): (f64, f64)| p * q + (1.0 - p) * (1.0 - q);
    let agreements = tallies(&agreements(data, lag), width);
    let candidates = agreements.values();
    let found = strongest(
        candidates.filter(|tally| tally.counts.len() % unit == 0),
        |tally| {
            let both_shares = both_shares(tally.counts.len());
            move |position| {
                let (p, q) = both_shares(position);
                let covariance = (tally.share(position) - by_chance((p, q))) / 2.0;
                let (frames, variances) = (tally.frames(position), p * (1.0 - p) * q * (1.0 - q));
                // Too few frames of some kind, as beside a stuck bit, or too many without an earlier bit.
                if frames * variances < 4.0 + lag as f64 {
                    return 0.0;
                }
                frames * covariance.powi(2) / variances
            }
        },
    )?;
    let worst = found.outliers.worst.first()?.position as usize;
    let fault = Fault::Dependence {
        lag: lag as u64,
        expected: by_chance(both_shares(found.stride())(worst)),
        outliers: found.outliers,
    };
    Some((found.strength, fault))
}

/// A one wherever a bit equals the one `lag` before it, which is at most 64.
fn agreements(data: &[u8], lag: usize) -> Vec<u8> {
    let mut recent = 0u128;
    let agree = |&byte: &u8| {
        recent = recent << 8 | u128::from(byte);
        !(byte ^ (recent >> lag) as u8)
    };
    data.iter().map(agree).collect()
}

struct Found {
    strength: f64,
    outliers: Outliers,
}

impl Found {
    fn stride(&self) -> usize {
        self.outliers.around.stride_bits as usize
    }
}

/// The stride at which the squared z-scores exceed the bound by most in sum. A divisor of the true
/// stride dilutes them, and a multiple pays the bound more often.
fn strongest<'a, Z: Fn(usize) -> f64>(
    tallies: impl Iterator<Item = &'a Tally> + Clone,
    z_squared: impl Fn(&'a Tally) -> Z,
) -> Option<Found> {
    let strides = tallies.clone().count() as f64;
    let excesses = |tally: &'a Tally| -> Vec<(usize, f64)> {
        // Hoeffding's inequality, with the risk shared among strides and then among positions.
        let bound = 2.0 * (2.0 * strides * tally.counts.len() as f64 / FALSE_FINDING).ln();
        // No squared score is above the number of frames.
        let positions = if tally.frames(0) > bound {
            tally.counts.len()
        } else {
            0
        };
        let z_squared = z_squared(tally);
        (0..positions)
            .map(|position| (position, z_squared(position) - bound))
            .filter(|&(_, excess)| excess > 0.0)
            .collect()
    };
    let strength = |tally| excesses(tally).iter().map(|found| found.1).sum::<f64>();
    let (strength, tally) = tallies
        .map(|tally| (strength(tally), tally))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut excesses = excesses(tally);
    excesses.sort_by(|a, b| b.1.total_cmp(&a.1));
    let worst = excesses.iter().take(MOST_LISTED);
    let outliers = Outliers {
        count: excesses.len() as u64,
        around: tally.shares_around(excesses.first()?.0),
        worst: worst
            .map(|&(position, _)| Outlier {
                position: position as u64,
                share: tally.share(position),
            })
            .collect(),
    };
    Some(Found { strength, outliers })
}

/// The ones at every stride, by stride.
fn tallies(data: &[u8], width: usize) -> BTreeMap<usize, Tally> {
    let mut tallies = BTreeMap::new();
    let covers_width = FOLDS.iter().any(|bytes| 8 * bytes % width == 0);
    for bytes in FOLDS
        .into_iter()
        .chain((!covers_width).then_some(64 * width))
    {
        let folded = Tally::fold(data, bytes);
        for stride in (1..=8 * bytes).filter(|stride| 8 * bytes % stride == 0) {
            tallies
                .entry(stride)
                .or_insert_with(|| folded.narrowed(stride));
        }
    }
    tallies
}

/// The number of ones at each position of a frame.
struct Tally {
    counts: Vec<u32>,
    /// The number of whole frames, and of bits after them.
    whole_frames: usize,
    spare_bits: usize,
}

impl Tally {
    fn new(counts: Vec<u32>, bits: usize) -> Self {
        Self {
            whole_frames: bits / counts.len(),
            spare_bits: bits % counts.len(),
            counts,
        }
    }

    fn fold(data: &[u8], frame_bytes: usize) -> Self {
        // Puts each bit of a byte in a byte of its own, top bit lowest, so that one addition counts
        // eight positions. The products do not overlap.
        let spread =
            |byte: u8| u64::from(byte).wrapping_mul(0x8040_2010_0804_0201) >> 7 & (u64::MAX / 255);
        let mut counts = vec![0; 8 * frame_bytes];
        for batch in data.chunks(255 * frame_bytes) {
            let mut lanes = vec![0u64; frame_bytes];
            for frame in batch.chunks(frame_bytes) {
                for (lane, &byte) in lanes.iter_mut().zip(frame) {
                    *lane = lane.wrapping_add(spread(byte));
                }
            }
            let batch_counts = lanes.iter().flat_map(|lane| lane.to_le_bytes());
            for (count, more) in counts.iter_mut().zip(batch_counts) {
                *count += u32::from(more);
            }
        }
        Self::new(counts, 8 * data.len())
    }

    /// The same data at a stride that divides this one.
    fn narrowed(&self, stride: usize) -> Self {
        let mut counts = vec![0u32; stride];
        for frame in self.counts.chunks_exact(stride) {
            counts.iter_mut().zip(frame).for_each(|(a, b)| *a += b);
        }
        Self::new(
            counts,
            self.whole_frames * self.counts.len() + self.spare_bits,
        )
    }

    fn frames(&self, position: usize) -> f64 {
        (self.whole_frames + usize::from(position < self.spare_bits)) as f64
    }

    fn share(&self, position: usize) -> f64 {
        f64::from(self.counts[position]) / self.frames(position).max(1.0)
    }

    fn shares_around(&self, position: usize) -> Shares {
        let positions = window(self.counts.len(), position, MOST_SHOWN);
        Shares {
            stride_bits: self.counts.len() as u64,
            frames: self.whole_frames as u64,
            first_position: positions.start as u64,
            shares: positions.map(|position| self.share(position)).collect(),
        }
    }
}

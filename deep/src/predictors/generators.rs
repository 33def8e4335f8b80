//! Asks the battery's searches whether the samples obey a generator's rule.
//!
//! They confirm rules that give no guess at the next sample. But their p-values are for uniform data,
//! and raw noise seems to obey many a rule. So a rule counts only in samples that show none of the
//! faults of noise. Such noise is as good as uniform, and fails a search as seldom.

use std::sync::Arc;

use randlab_schema::Block;

use super::{Capture, keep};
use crate::schedule::TestId::{self, *};
use crate::stats::Stats;
use crate::{Battery, Options};

/// Bias, correlation and hum, and whatever goes wrong for a while.
const OF_NOISE: &[TestId] = &[
    Stalls,
    Copies,
    BlankWords,
    Frames,
    StuckBits,
    Bursts,
    Bias,
    ByteValues,
    Neighbours,
    Spectrum,
    Autocorrelation,
];

/// Rules of arithmetic on whole words.
const OF_WORDS: &[TestId] = &[
    Lattice,
    LaggedRelations,
    MultiplyWithCarry,
    StridedDifferences,
    MatchedWords,
    ShuffleTables,
    Collisions,
    BirthdaySpacings,
];

/// Rules that may lie in one bit of a word, and so say nothing of the others.
const OF_BITS: &[TestId] = &[LinearComplexity, Rank];

/// The faults of noise are looked for as far as the search read, and at least this far. One that
/// only more data shows is too faint to pass for a rule, and a generator may well have it.
const LEAST_BYTES: u64 = 128 << 10;

/// The samples that are read at a time. They fill whole bytes.
const PIECE: u64 = 1 << 16;

/// The search that confirms a rule in the bits of `mask`, or in the whole samples if the rule may
/// span bits that are not in it, and the number of samples by which it had.
pub fn rule<E>(
    capture: &Capture<'_, E>,
    mask: u64,
    spans_others: bool,
) -> Result<Option<(TestId, u64)>, E> {
    let whole = (spans_others && mask.count_ones() < capture.width).then_some(None);
    for mask in [Some(mask)].into_iter().chain(whole) {
        let width = mask.map_or(capture.width, u64::count_ones);
        let is_noise = |samples| Ok(run(capture, mask, OF_NOISE, samples)?.is_some());
        let least = 8 * LEAST_BYTES / u64::from(width.max(1));
        if width == 0 || is_noise(least)? {
            // Whole samples have every fault that some of their bits have.
            break;
        }
        let searches = [OF_WORDS, mask.map_or(&[], |_| OF_BITS)].concat();
        if let Some((test, samples)) = run(capture, mask, &searches, capture.samples)?
            && (samples <= least || !is_noise(samples)?)
        {
            return Ok(Some((test, samples)));
        }
    }
    Ok(None)
}

/// The first of `tests` to fail on these bits, or on whole samples, and after how many of the first
/// `samples`.
fn run<E>(
    capture: &Capture<'_, E>,
    mask: Option<u64>,
    tests: &[TestId],
    samples: u64,
) -> Result<Option<(TestId, u64)>, E> {
    let (tests, end) = (tests.to_vec(), samples.min(capture.samples));
    let bit_width = mask.map_or(capture.width, u64::count_ones);
    let mut battery = Battery::new(Options {
        bit_width,
        tests,
        ..Options::default()
    });
    for first in (0..end).step_by(PIECE as usize) {
        let values = (capture.read)(first..end.min(first + PIECE))?;
        let bytes = match mask {
            Some(mask) => packed(&keep(mask, &values), bit_width),
            None => packed(&values, bit_width),
        };
        let block = Block {
            offset: first / 8 * u64::from(bit_width),
            bytes: Arc::new(bytes),
            words: Arc::default(),
            words_offset: 0,
        };
        battery.feed(&block, u64::MAX);
        if battery.has_seen_enough() {
            break;
        }
    }
    let Stats {
        causes,
        failed_at_bytes,
        ..
    } = battery.finish();
    let samples = failed_at_bytes.map(|bytes| (8 * bytes).div_ceil(bit_width.into()));
    let samples = samples.map(|samples| samples.min(end));
    Ok(causes.first().map(|cause| cause.test).zip(samples))
}

/// The whole bytes of `samples`, top bit first.
fn packed<T: Copy + Into<u64>>(samples: &[T], width: u32) -> Vec<u8> {
    let (mut bytes, mut bits, mut held) = (Vec::new(), 0u128, 0);
    for &sample in samples {
        (bits, held) = (bits << width | u128::from(sample.into()), held + width);
        if held >= 64 {
            held -= 64;
            bytes.extend(((bits >> held) as u64).to_be_bytes());
        }
    }
    bytes.extend((1..=held / 8).map(|index| (bits >> (held - 8 * index)) as u8));
    bytes
}

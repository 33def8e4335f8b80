//! Asks the battery's searches whether the samples obey a generator's rule.
//!
//! They confirm rules that give no guess at the next sample. But their p-values are for uniform data,
//! and raw noise seems to obey many a rule. So a rule counts only in samples that show none of the
//! faults of noise. Such noise is as good as uniform, and fails a search as seldom.

use std::f64::consts::TAU;
use std::sync::Arc;

use randlab_fft::num_complex::Complex64;
use randlab_schema::Block;
use randlab_values::Coding;

use super::residuals::hold_noise;
use super::{Capture, keep};
use crate::schedule::TestId::{self, *};
use crate::stats::Stats;
use crate::word::WordSize;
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

/// Noise that has been filtered or summed this many times is still taken for smooth.
const MOST_DIFFERENCES: usize = 6;

/// The values that the first samples take: all of their width, or a range as `% n` gives.
#[derive(Clone, Copy)]
pub struct Span {
    least: u8,
    pub size: u16,
}

impl Span {
    pub fn of(kept: &[u8]) -> Self {
        let [least, most] =
            [kept.iter().min(), kept.iter().max()].map(|end| end.copied().unwrap_or(0));
        let size = u16::from(most - least) + 1;
        Self { least, size }
    }

    /// The values as uniform bytes.
    fn words(self, kept: &[u8], first: u64) -> Vec<u8> {
        let place = |value: &u8| {
            u16::from(value.saturating_sub(self.least))
                .min(self.size - 1)
                .into()
        };
        let mut words = Vec::new();
        Coding::uniform(self.size.into()).write(
            &Vec::from_iter(kept.iter().map(place)),
            first,
            &mut words,
        );
        words
    }

    /// The low bits of a smooth signal wrap round, and so look uniform and uncorrelated. But their
    /// differences of some order crowd together. Chance brings them this close once in e^36 times.
    fn is_smooth(self, kept: &[u8]) -> bool {
        let size = self.size;
        let turns = Vec::from_iter(
            (0..size).map(|at| Complex64::cis(TAU * f64::from(at) / f64::from(size))),
        );
        let mut values = Vec::from_iter(kept.iter().map(|&value| u16::from(value) % size));
        (0..MOST_DIFFERENCES).any(|_| {
            values = Vec::from_iter(values.array_windows().map(|[a, b]| (b + size - a) % size));
            let sum: Complex64 = values.iter().map(|&value| turns[usize::from(value)]).sum();
            sum.norm_sqr() > 36.0 * values.len() as f64
        })
    }
}

/// The bits in `mask` of the first samples.
pub fn head<E>(capture: &Capture<'_, E>, mask: u64) -> Result<Vec<u8>, E> {
    Ok(keep(mask, &(capture.read)(0..capture.samples.min(PIECE))?))
}

/// The search that confirms a rule in the bits of `mask`, or in the whole samples if the rule may
/// span bits that are not in it, and the number of samples by which it had.
pub fn rule<E>(
    capture: &Capture<'_, E>,
    mask: u64,
    spans_others: bool,
) -> Result<Option<(TestId, u64)>, E> {
    let head = head(capture, mask)?;
    let span = Span::of(&head);
    if span.is_smooth(&head) {
        return Ok(None);
    }
    let whole = (spans_others && mask.count_ones() < capture.width).then_some(None);
    for mask in [Some(mask)].into_iter().chain(whole) {
        let width = mask.map_or(capture.width, u64::count_ones);
        let range = Some(span).filter(|span| mask.is_some() && !span.size.is_power_of_two());
        let run = |tests: &[TestId], samples| run(capture, mask, range, tests, samples);
        let is_noise = |samples| Ok(run(OF_NOISE, samples)?.is_some());
        let least = 8 * LEAST_BYTES / u64::from(width.max(1));
        if width == 0 || is_noise(least)? {
            // Whole samples have every fault that some of their bits have.
            break;
        }
        let searches = [OF_WORDS, mask.map_or(&[], |_| OF_BITS)].concat();
        if let Some((test, samples)) = run(&searches, capture.samples)?
            && (samples <= least || !is_noise(samples)?)
        {
            // Of wider samples the top 32 bits are taken.
            let (cut, lowest) = (width.saturating_sub(32), range.map_or(0, |it| it.least));
            let size = range.map_or(1 << (width - cut), |it| it.size.into());
            let numbers = |values: &[u64]| match mask {
                Some(mask) => Vec::from_iter(
                    keep(mask, values)
                        .iter()
                        .map(|it| it.wrapping_sub(lowest).into()),
                ),
                None => Vec::from_iter(values.iter().map(|it| (it >> cut) as u32)),
            };
            let is_noisy = hold_noise(capture, samples, size, numbers)?;
            return Ok((!is_noisy).then_some((test, samples)));
        }
    }
    Ok(None)
}

/// The first of `tests` to fail on these bits, or on whole samples, and after how many of the first
/// `samples`.
fn run<E>(
    capture: &Capture<'_, E>,
    mask: Option<u64>,
    range: Option<Span>,
    tests: &[TestId],
    samples: u64,
) -> Result<Option<(TestId, u64)>, E> {
    let (tests, end) = (tests.to_vec(), samples.min(capture.samples));
    let bit_width = range.map_or(mask.map_or(capture.width, u64::count_ones), |_| 8);
    let mut battery = Battery::new(Options {
        bit_width,
        word_size: range.map(|_| WordSize::Bits8),
        value_bits: range.map(|span| Coding::uniform(span.size.into()).value_bits),
        tests,
        ..Options::default()
    });
    for first in (0..end).step_by(PIECE as usize) {
        let values = (capture.read)(first..end.min(first + PIECE))?;
        let bytes = match (mask, range) {
            (Some(mask), Some(span)) => span.words(&keep(mask, &values), first),
            (Some(mask), None) => packed(&keep(mask, &values), bit_width),
            (None, _) => packed(&values, bit_width),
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

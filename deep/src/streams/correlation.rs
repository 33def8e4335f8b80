//! Two streams that move together, at a small lag or none.
//!
//! Given one stream, the sum of its products with an independent uniform one is sub-Gaussian with
//! its own variance. Noise that is smooth in time has a wider sum, which Bartlett's formula gives, so
//! independent channels of raw noise are not named. Values of a law may be far from uniform, as rare
//! events are, and get Bennett's bound.

use std::f64::consts::LN_2;

use rayon::prelude::*;

use super::FEW;
use super::finding::{Finding, Signal, Tested};
use super::layout::Layout;
use super::values::Values;
use crate::tails;

/// The greatest lag, in samples or bits.
const LAGS: usize = 32;

/// The products that each signal may take: some tenths of a second.
const BUDGET: usize = 1 << 30;

/// Enough that the mean and the variance are known well.
const LEAST_VALUES: usize = 100;

/// The square of a deviation that sound bits never show: six standard ones.
const STEADY: f64 = 36.0;

/// However many streams there are, each is compared over this many values.
const USUAL_VALUES: usize = 1024;

/// No stream is compared over more.
const MOST_VALUES: usize = 1 << 22;

/// With an adjusted p-value below this, the samples are named, though their bits may say more.
const PLAIN_BELOW: f64 = 1e-6;

/// What the streams consist of.
#[derive(Clone, Copy)]
pub enum Samples<'a> {
    Unsigned(Layout),
    /// In two's complement.
    Signed(Layout),
    Values(&'a Values),
}

impl Samples<'_> {
    /// Only a few streams have time for more than the first.
    fn signals(self) -> &'static [Signal] {
        match self {
            Self::Unsigned(layout) | Self::Signed(layout) if layout.bits > 1 => {
                &[Signal::Samples, Signal::LowestBits, Signal::Bits]
            }
            Self::Values(values) if values.have_low_bits() => {
                &[Signal::Samples, Signal::LowestBits]
            }
            Self::Values(values) if values.are_sorted() => &[Signal::RowSums],
            _ => &[Signal::Samples],
        }
    }

    fn count(self, head: &[u8]) -> usize {
        match self {
            Self::Unsigned(layout) | Self::Signed(layout) => layout.count(head),
            Self::Values(values) if values.are_sorted() => head.len() / values.plain.row_bytes(),
            Self::Values(values) => head.len() / values.plain.value_bytes(),
        }
    }

    /// What one of them is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Values(values) => values.noun(),
            _ => "sample",
        }
    }

    /// The first `most` numbers of a signal.
    fn numbers(self, head: &[u8], signal: Signal, most: usize) -> Vec<f64> {
        let fields = |layout: Layout, flipped: u64, mask: u64| {
            let outputs = (0..most.min(layout.count(head))).map(|at| layout.output(head, at));
            Vec::from_iter(outputs.map(|it| ((it.unwrap_or(0) ^ flipped) & mask) as f64))
        };
        match (self, signal) {
            (Self::Values(values), Signal::LowestBits) => {
                Vec::from_iter(values.codes(head, most).iter().map(|it| (it & 1) as f64))
            }
            (Self::Values(values), _) => values.numbers(head, most),
            (_, Signal::Bits) => fields(Layout::packed(1), 0, 1),
            (Self::Unsigned(layout) | Self::Signed(layout), Signal::LowestBits) => {
                fields(layout, 0, 1)
            }
            (Self::Unsigned(layout), _) => fields(layout, 0, u64::MAX),
            (Self::Signed(layout), _) => fields(layout, 1 << (layout.bits - 1), u64::MAX),
        }
    }

    /// A lag of a signal, in whole samples if it can be.
    fn lag(self, signal: Signal, lag: isize) -> (isize, &'static str) {
        match self {
            Self::Values(_) => (lag, self.noun()),
            Self::Unsigned(layout) | Self::Signed(layout) => match layout.bits as isize {
                _ if signal != Signal::Bits => (lag, self.noun()),
                width if lag % width == 0 => (lag / width, self.noun()),
                _ => (lag, "bit"),
            },
        }
    }
}

/// A stream's values less their mean, with a variance of 1, and its autocorrelation by lag.
struct Series {
    values: Vec<f32>,
    own: [f64; LAGS + 1],
    /// The greatest size of a value, unless they should be uniform.
    peak: Option<f64>,
}

/// The strongest that was seen between two streams in one signal.
#[derive(Clone, Copy)]
struct Found {
    ln_p: f64,
    streams: [usize; 2],
    signal: Signal,
    lag: isize,
}

/// The sum of the products, as far as both go.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    // Short sums in several lanes are quick, and lose few digits.
    let of_piece = |(a, b): (&[f32], &[f32])| {
        let length = a.len().min(b.len());
        let ((a, a_rest), (b, b_rest)) =
            (a[..length].as_chunks::<16>(), b[..length].as_chunks::<16>());
        let mut lanes = [0.0f32; 16];
        for (a, b) in a.iter().zip(b) {
            (0..16).for_each(|lane| lanes[lane] += a[lane] * b[lane]);
        }
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
        f64::from(lanes.into_iter().chain(rest).sum::<f32>())
    };
    a.chunks(4096).zip(b.chunks(4096)).map(of_piece).sum()
}

/// None if they are all the same.
fn standardised(raw: Vec<f64>) -> Option<Vec<f32>> {
    let count = raw.len() as f64;
    let mean = raw.iter().sum::<f64>() / count;
    let deviation = (raw.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / count).sqrt();
    let scaled = raw.iter().map(|it| ((it - mean) / deviation) as f32);
    (deviation > 0.0).then(|| scaled.collect())
}

impl Series {
    fn of(
        head: &[u8],
        stream: usize,
        samples: Samples<'_>,
        signal: Signal,
        most: usize,
    ) -> Option<Self> {
        let raw = standardised(match samples {
            Samples::Values(values) if signal != Signal::LowestBits => {
                values.scores(head, most, stream)
            }
            _ => samples.numbers(head, signal, most),
        });
        let raw = raw.filter(|raw| raw.len() >= LEAST_VALUES)?;
        // The top bits of smooth noise stay for far longer than the lags that widen the variance.
        // Its samples are compared instead.
        if let (Samples::Unsigned(layout) | Samples::Signed(layout), Signal::Bits) =
            (samples, signal)
            && dot(&raw, &raw[layout.bits as usize..]).powi(2) > STEADY * raw.len() as f64
        {
            return None;
        }
        // What the value before foretells is taken out, which leaves smooth noise nearly white.
        let memory = dot(&raw, &raw[1..]) / raw.len() as f64;
        let news = raw
            .windows(2)
            .map(|pair| f64::from(pair[1]) - memory * f64::from(pair[0]));
        let values = standardised(news.collect())?;
        let own = std::array::from_fn(|lag| dot(&values, &values[lag..]) / values.len() as f64);
        let peak = || f64::from(values.iter().fold(0.0f32, |peak, it| peak.max(it.abs())));
        let peak = matches!(samples, Samples::Values(_)).then(peak);
        Some(Self { values, own, peak })
    }

    /// The evidence at the strongest lag by which `other` follows this, and that lag.
    fn against(&self, other: &Self) -> (f64, isize) {
        let smoothness: f64 = self
            .own
            .iter()
            .zip(other.own)
            .skip(1)
            .map(|(a, b)| a * b)
            .sum();
        // Rare spikes, or a drift that outlasts the lags, would widen the sum further. So its
        // variance is also taken from what the other lags gave.
        let at = |lag: isize| {
            let a = &self.values[(-lag).max(0) as usize..];
            let b = &other.values[lag.max(0) as usize..];
            let count = a.len().min(b.len()) as f64;
            (dot(a, b) / count.sqrt(), lag, count)
        };
        let mut sums = Vec::from_iter((-(LAGS as isize)..=LAGS as isize).map(at));
        sums.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        let ((sum, lag, count), typical) = (sums[0], sums[LAGS].0);
        let variance = (1.0 + 2.0 * smoothness).max(typical * typical).max(1.0);
        let ln_p = match self.peak.zip(other.peak) {
            Some((a, b)) => tails::bennett(sum * count.sqrt(), variance * count, a * b),
            None => -sum * sum / (2.0 * variance),
        };
        (LN_2 + ln_p, lag)
    }
}

/// Pearson's coefficient of a signal as it was given, which a user can check.
fn coefficient(heads: &[Vec<u8>], samples: Samples<'_>, found: Found) -> Option<f64> {
    let [mut a, mut b] =
        (found.streams).map(|at| samples.numbers(&heads[at], found.signal, MOST_VALUES));
    a.drain(..(-found.lag).max(0) as usize);
    b.drain(..found.lag.max(0) as usize);
    let count = a.len().min(b.len());
    let [a, b] = [a, b].map(|mut numbers| {
        numbers.truncate(count);
        standardised(numbers)
    });
    Some(dot(&a?, &b?) / count as f64)
}

/// Compares every pair of a [few](FEW) `heads`, or else each with the next.
pub fn correlation(heads: &[Vec<u8>], samples: Samples<'_>) -> Tested {
    let (streams, is_few) = (heads.len(), heads.len() <= FEW);
    let pairs = if is_few {
        streams * streams.saturating_sub(1) / 2
    } else {
        streams - 1
    };
    let most = (BUDGET / (pairs.max(1) * (2 * LAGS + 1))).clamp(USUAL_VALUES, MOST_VALUES);
    let signals = &samples.signals()[..if is_few { samples.signals().len() } else { 1 }];
    let tries = (pairs * signals.len() * (2 * LAGS + 1)) as f64;
    // The series are made for one group at a time. Each group begins with the last one's end.
    let starts = (0..streams.saturating_sub(1)).step_by(FEW - 1);
    let work = Vec::from_iter(
        signals
            .iter()
            .flat_map(|&signal| starts.clone().map(move |start| (signal, start))),
    );
    let stronger = |a: &Found, b: &Found| a.ln_p.total_cmp(&b.ln_p);
    let test = |(signal, start): (Signal, usize)| {
        let group = (start..streams).take(FEW);
        let series =
            Vec::from_iter(group.map(|at| Series::of(&heads[at], at, samples, signal, most)));
        let reach = if is_few { FEW } else { 1 };
        let pairs =
            (0..series.len()).flat_map(|a| (a + 1..series.len()).take(reach).map(move |b| (a, b)));
        let found = pairs.filter_map(|(a, b)| {
            let (ln_p, lag) = series[a].as_ref()?.against(series[b].as_ref()?);
            Some(Found {
                ln_p: tails::least_of(ln_p, tries),
                streams: [start + a, start + b],
                signal,
                lag,
            })
        });
        found.min_by(stronger)
    };
    let found: Vec<_> = work.into_par_iter().filter_map(test).collect();
    let strongest = found.iter().copied().min_by(stronger);
    let is_plain = |it: &Found| it.signal == Signal::Samples && it.ln_p < PLAIN_BELOW.ln();
    let plain = found.iter().copied().filter(is_plain).min_by(stronger);
    let finding = plain.or(strongest).map(|found| {
        let (lag, unit) = samples.lag(found.signal, found.lag);
        Finding::Correlated {
            streams: found.streams,
            signal: found.signal,
            lag,
            unit,
            correlation: coefficient(heads, samples, found).unwrap_or(0.0),
        }
    });
    let longest = heads.iter().map(|head| samples.count(head)).max();
    Tested {
        test: "correlation",
        ln_p: strongest.map_or(0.0, |found| found.ln_p),
        samples: Some(longest.filter(|_| finding.is_some()).unwrap_or(0).min(most)),
        finding,
    }
}

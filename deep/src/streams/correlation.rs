//! Two streams that move together, at a small lag or none.
//!
//! Given one stream, the sum of its products with an independent uniform one is sub-Gaussian with
//! its own variance. Noise that is smooth in time has a wider sum, which Bartlett's formula gives, so
//! independent channels of raw noise are not named. Values of a law may be far from uniform, as rare
//! events are, and get Bennett's bound.

use std::f64::consts::LN_2;

use randlab_batteries::simd::vectorized;
use rayon::prelude::*;

use super::FEW;
use super::finding::{Finding, Signal, Tested};
use super::samples::Samples;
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

/// The pairs that are furthest out with no lag are then tried at every lag.
const CANDIDATES: usize = 4;

/// The series of all streams then take 128 MB at most.
const MOST_HELD: usize = 1 << 25;

/// With an adjusted p-value below this, the samples are named, though their bits may say more.
const PLAIN_BELOW: f64 = 1e-6;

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
#[inline(always)]
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let (length, mut sum) = (a.len().min(b.len()), 0.0);
    // Short sums in several lanes are quick, and lose few digits.
    for (a, b) in a[..length].chunks(4096).zip(b[..length].chunks(4096)) {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
        let mut lanes = [0.0f32; 16];
        for (a, b) in a.iter().zip(b) {
            lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
        }
        let quarter: [f32; 4] = std::array::from_fn(|at| {
            (lanes[at] + lanes[at + 8]) + (lanes[at + 4] + lanes[at + 12])
        });
        let rest = a_rest.iter().zip(b_rest).map(|(a, b)| a * b);
        sum += f64::from(quarter.into_iter().chain(rest).sum::<f32>());
    }
    sum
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
        let mut own = [0.0; LAGS + 1];
        vectorized!(|| for (lag, own) in own.iter_mut().enumerate() {
            *own = dot(&values, &values[lag..]) / values.len() as f64;
        });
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
            (vectorized!(|| dot(a, b)) / count.sqrt(), lag, count)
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

/// How far the streams were compared, in samples from their starts.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// At each lag: every pair of a [few](FEW) streams, or else each with the next.
    pub lagged: usize,
    /// Every pair with no lag, if that goes further.
    pub unlagged: Option<usize>,
    /// The streams that are too short, or all alike.
    pub left_out: usize,
}

/// The strongest of the pairs that stand out with no lag, within the first `most` samples.
fn screen(heads: &[Vec<u8>], samples: Samples<'_>, most: usize) -> Option<Found> {
    let (signal, streams) = (samples.signals()[0], 0..heads.len());
    let of = |at: usize| Some((at, Series::of(&heads[at], at, samples, signal, most)?));
    let series: Vec<_> = streams.into_par_iter().filter_map(of).collect();
    let best_partner = |first: usize| {
        let (own, mut best) = (&series[first].1.values, (0.0, first, first));
        vectorized!(
            || for (second, (_, other)) in series.iter().enumerate().take(first) {
                let square =
                    dot(own, &other.values).powi(2) / own.len().min(other.values.len()) as f64;
                if square > best.0 {
                    best = (square, second, first);
                }
            }
        );
        best
    };
    let mut pairs: Vec<_> = (1..series.len())
        .into_par_iter()
        .map(best_partner)
        .collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let candidates = pairs.iter().filter(|(_, a, b)| a != b).take(CANDIDATES);
    let found = candidates.map(|&(_, a, b)| {
        let (ln_p, lag) = series[a].1.against(&series[b].1);
        let streams = [series[a].0, series[b].0];
        Found {
            ln_p,
            streams,
            signal,
            lag,
        }
    });
    found.min_by(|a, b| a.ln_p.total_cmp(&b.ln_p))
}

/// Compares as many pairs of `heads`, and as much of them, as the budget allows.
pub fn correlation(heads: &[Vec<u8>], samples: Samples<'_>) -> (Tested, Reach) {
    let (streams, is_few) = (heads.len(), heads.len() <= FEW);
    let all_pairs = (streams as u64 * streams.saturating_sub(1) as u64 / 2).max(1) as usize;
    let pairs = if is_few { all_pairs } else { streams - 1 };
    let most = (BUDGET / (pairs * (2 * LAGS + 1))).clamp(USUAL_VALUES, MOST_VALUES);
    let signals = &samples.signals()[..if is_few { samples.signals().len() } else { 1 }];
    let longest = heads
        .iter()
        .map(|head| samples.count(head))
        .fold(0, usize::max);
    let unlagged = (BUDGET / all_pairs)
        .min(MOST_HELD / streams.max(1))
        .min(MOST_VALUES);
    let unlagged =
        Some(unlagged.min(longest)).filter(|&it| it >= LEAST_VALUES && (it > most || !is_few));
    // Each of the two searches then has half of the error budget.
    let searches = if unlagged.is_some() { 2.0 } else { 1.0 };
    let tries = |pairs: usize| searches * pairs as f64 * (2 * LAGS + 1) as f64;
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
        let own = series.iter().skip(usize::from(start > 0));
        let left_out = own
            .filter(|it| it.is_none() && signal == signals[0])
            .count();
        let chosen =
            (0..series.len()).flat_map(|a| (a + 1..series.len()).take(reach).map(move |b| (a, b)));
        let found = chosen.filter_map(|(a, b)| {
            let (ln_p, lag) = series[a].as_ref()?.against(series[b].as_ref()?);
            Some(Found {
                ln_p: tails::least_of(ln_p, tries(pairs * signals.len())),
                streams: [start + a, start + b],
                signal,
                lag,
            })
        });
        (found.min_by(stronger), left_out)
    };
    let (found, left_out): (Vec<_>, Vec<_>) = work.into_par_iter().map(test).unzip();
    let screened = unlagged.and_then(|most| screen(heads, samples, most));
    let screened = screened.map(|it| Found {
        ln_p: tails::least_of(it.ln_p, tries(all_pairs)),
        ..it
    });
    let found = Vec::from_iter(found.into_iter().flatten().chain(screened));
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
    let reach = Reach {
        lagged: longest.min(most),
        unlagged,
        left_out: left_out.iter().sum(),
    };
    let ln_p = strongest.map_or(0.0, |found| found.ln_p);
    let test = "correlation";
    (
        Tested {
            test,
            ln_p,
            finding,
        },
        reach,
    )
}

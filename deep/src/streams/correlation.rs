//! Two streams that move together, at a small lag or none.
//!
//! Given one stream, the sum of its products with an independent uniform one is sub-Gaussian with
//! its own variance. Noise that is smooth in time has a wider sum, which Bartlett's formula gives, so
//! independent channels of raw noise are not named.

use std::f64::consts::LN_2;

use rayon::prelude::*;

use super::FEW;
use super::finding::{Finding, Signal, Tested};
use super::layout::Layout;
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

/// A stream's values less their mean, with a variance of 1, and its autocorrelation by lag.
struct Series {
    values: Vec<f32>,
    own: [f64; LAGS + 1],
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

/// None if they are too few, or all the same.
fn standardised(raw: Vec<f64>) -> Option<Vec<f32>> {
    let count = raw.len() as f64;
    let mean = raw.iter().sum::<f64>() / count;
    let deviation = (raw.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / count).sqrt();
    let scaled = raw.iter().map(|it| ((it - mean) / deviation) as f32);
    (raw.len() >= LEAST_VALUES && deviation > 0.0).then(|| scaled.collect())
}

impl Series {
    fn of(head: &[u8], layout: Layout, signal: Signal, most: usize) -> Option<Self> {
        let width = layout.bits as usize;
        let (layout, mask) = match signal {
            Signal::Samples => (layout, u64::MAX),
            Signal::LowestBits => (layout, 1),
            Signal::Bits => (Layout::packed(1), 1),
        };
        let outputs = (0..most).map_while(|index| layout.output(head, index));
        let raw = standardised(outputs.map(|output| (output & mask) as f64).collect())?;
        // The top bits of smooth noise stay for far longer than the lags that widen the variance.
        // Its samples are compared instead.
        let stays = || dot(&raw, &raw[width.min(raw.len())..]).powi(2) > STEADY * raw.len() as f64;
        if signal == Signal::Bits && stays() {
            return None;
        }
        // What the value before foretells is taken out, which leaves smooth noise nearly white.
        let memory = dot(&raw, &raw[1..]) / raw.len() as f64;
        let news = raw
            .windows(2)
            .map(|pair| f64::from(pair[1]) - memory * f64::from(pair[0]));
        let values = standardised(news.collect())?;
        let own = std::array::from_fn(|lag| dot(&values, &values[lag..]) / values.len() as f64);
        Some(Self { values, own })
    }

    /// The evidence at the strongest lag by which `other` follows this, that lag, and the correlation.
    fn against(&self, other: &Self) -> (f64, isize, f64) {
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
        (LN_2 - sum * sum / (2.0 * variance), lag, sum / count.sqrt())
    }
}

/// Compares every pair of a [few](FEW) `heads`, or else each with the next.
pub fn correlation(heads: &[Vec<u8>], layout: Layout) -> Tested {
    let (streams, is_few) = (heads.len(), heads.len() <= FEW);
    let pairs = if is_few {
        streams * streams.saturating_sub(1) / 2
    } else {
        streams - 1
    };
    let most = (BUDGET / (pairs.max(1) * (2 * LAGS + 1))).clamp(USUAL_VALUES, 1 << 22);
    let signals = match is_few && layout.bits > 1 {
        true => &[Signal::Samples, Signal::LowestBits, Signal::Bits][..],
        false => &[Signal::Samples],
    };
    let tries = (pairs * signals.len() * (2 * LAGS + 1)) as f64;
    // The series are made for one group at a time. Each group begins with the last one's end.
    let starts = (0..streams.saturating_sub(1)).step_by(FEW - 1);
    let work = Vec::from_iter(
        signals
            .iter()
            .flat_map(|&signal| starts.clone().map(move |start| (signal, start))),
    );
    let test = |(signal, start): (Signal, usize)| {
        let group = heads[start..].iter().take(FEW);
        let series = Vec::from_iter(group.map(|head| Series::of(head, layout, signal, most)));
        let reach = if is_few { FEW } else { 1 };
        let pairs =
            (0..series.len()).flat_map(|a| (a + 1..series.len()).take(reach).map(move |b| (a, b)));
        let found = pairs.filter_map(|(a, b)| {
            let (ln_p, lag, correlation) = series[a].as_ref()?.against(series[b].as_ref()?);
            let streams = [start + a, start + b];
            let width = layout.bits as isize;
            let in_samples = signal != Signal::Bits || lag % width == 0;
            let lag = if signal == Signal::Bits && in_samples {
                lag / width
            } else {
                lag
            };
            Some((
                ln_p,
                Finding::Correlated {
                    streams,
                    signal,
                    lag,
                    in_samples,
                    correlation,
                },
            ))
        });
        found.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let found: Vec<_> = work.into_par_iter().filter_map(test).collect();
    let (ln_p, finding) = found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unzip();
    Tested {
        test: "correlation",
        ln_p: tails::least_of(ln_p.unwrap_or(0.0), tries),
        finding,
    }
}

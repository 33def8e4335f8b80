//! Samples as a signal: their course, histogram, autocorrelation and spectrum.

use std::f64::consts::PI;

use randlab_schema::assessment::Signal;
use randlab_schema::diagnostics::{Correlation, Line};

use crate::simd::vectorized;
use crate::special::chi_square_tail;

/// How much of each picture fits a chart 400 units wide.
const FIRST_VALUES: usize = 200;
const STRETCHES: usize = 200;
const BINS: f64 = 256.0;
pub(crate) const LAGS: usize = 100;
pub(crate) const SEGMENT: usize = 1024;

/// Single bits are counted in groups of this many, since two bars would show little.
const BIT_GROUP: usize = 4;

/// Data counts as featureless unless a check is this far out, which chance does once in 10^7.
const FAR_SIGMAS: f64 = 5.5;
const FAR_P: f64 = 1e-7;

/// Describes samples of `width` bits. `signed` ones are in two's complement.
pub fn describe(samples: &[u64], width: u32, signed: bool) -> Signal {
    let values = values_of(samples, width, signed);
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len().max(1) as f64;
    let overall = mean(&values);
    let centred: Vec<f64> = values.iter().map(|value| value - overall).collect();
    let variance = dot(&centred, &centred) / values.len() as f64;
    let mut products = Products::default();
    products.feed(&values);
    let autocorrelation = products.autocorrelation();
    let limit = FAR_SIGMAS / (values.len() as f64).sqrt();
    let histogram_group = if width == 1 { BIT_GROUP } else { 1 };
    let grouped = |group: &[f64]| group.iter().fold(0.0, |high, low| 2.0 * high + low);
    Signal {
        first_values: values.iter().take(FIRST_VALUES).copied().collect(),
        means: values
            .chunks_exact((values.len() / STRETCHES).max(1))
            .map(mean)
            .collect(),
        histogram: histogram(&Vec::from_iter(
            values.chunks_exact(histogram_group).map(grouped),
        )),
        histogram_group,
        is_featureless: is_uniform(samples, width)
            && autocorrelation.iter().all(|r| r.abs() < limit),
        correlation: Correlation {
            samples: values.len(),
            by_lag: autocorrelation,
            spectrum: spectrum(&centred, variance, SEGMENT),
            line: line(&centred, variance),
            segments: values.len() / SEGMENT,
            spectrum_is_of_samples: false,
        },
    }
}

/// The sums of products by lag, of a series that comes in pieces.
#[derive(Default)]
pub struct Products {
    /// The mean of the first piece. It is taken from every value, which keeps the sums small.
    origin: f64,
    latest: Vec<f64>,
    count: usize,
    sum: f64,
    by_lag: Vec<f64>,
}

impl Products {
    pub fn feed(&mut self, values: &[f64]) {
        if self.count == 0 {
            self.origin = values.iter().sum::<f64>() / values.len().max(1) as f64;
            (self.latest, self.by_lag) = (vec![0.0; LAGS], vec![0.0; LAGS + 1]);
        }
        // Every lag then finds its piece in the cache.
        for piece in values.chunks(2048) {
            self.latest
                .extend(piece.iter().map(|value| value - self.origin));
            let fresh = &self.latest[LAGS..];
            self.sum += fresh.iter().sum::<f64>();
            vectorized!(|| for (lag, sum) in self.by_lag.iter_mut().enumerate() {
                *sum += dot(fresh, &self.latest[LAGS - lag..]);
            });
            self.latest.drain(..piece.len());
        }
        self.count += values.len();
    }

    /// From lag 1. Empty if the values are all alike.
    pub fn autocorrelation(&self) -> Vec<f64> {
        let of_mean = self.sum * self.sum / self.count as f64;
        let covariance = |lag: usize| self.by_lag[lag] - of_mean;
        let lags = (1..=LAGS.min(self.count / 2)).filter(|_| covariance(0) > 0.0);
        lags.map(|lag| covariance(lag) / covariance(0)).collect()
    }
}

/// Samples as numbers. `signed` ones are in two's complement.
pub fn values_of(samples: &[u64], width: u32, signed: bool) -> Vec<f64> {
    let unused = u64::BITS - width.clamp(1, u64::BITS);
    let value = |&sample: &u64| match signed {
        true => ((sample << unused) as i64 >> unused) as f64,
        false => sample as f64,
    };
    samples.iter().map(value).collect()
}

/// The sum of products over the shorter length, in eight lanes so that it is vectorised.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<8>(), b[..length].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Bins of equal whole width, from the least value to the greatest.
fn histogram(values: &[f64]) -> Vec<(f64, f64)> {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let span = values.iter().map(|value| value - least).fold(0.0, f64::max);
    let step = ((span + 1.0) / BINS).ceil();
    let mut counts = vec![0u64; (span / step) as usize + 1];
    values
        .iter()
        .for_each(|value| counts[((value - least) / step) as usize] += 1);
    let bin = |(index, count)| {
        (
            least + index as f64 * step,
            count as f64 / values.len() as f64,
        )
    };
    counts.into_iter().enumerate().map(bin).collect()
}

/// Welch's method, with a Hann window and no overlap. Empty if there is no whole segment that varies.
fn spectrum(centred: &[f64], variance: f64, length: usize) -> Vec<f64> {
    let segments = centred.len() / length;
    if segments == 0 || variance == 0.0 {
        return Vec::new();
    }
    let window: Vec<f64> = (0..length)
        .map(|index| (PI * index as f64 / length as f64).sin().powi(2))
        .collect();
    let fft = randlab_fft::real_f64(length);
    let (mut bins, mut power) = (fft.make_output_vec(), vec![0.0; length / 2]);
    for segment in centred.chunks_exact(length) {
        let mut windowed: Vec<f64> = segment.iter().zip(&window).map(|(x, w)| x * w).collect();
        if fft.process(&mut windowed, &mut bins).is_err() {
            return Vec::new();
        }
        power
            .iter_mut()
            .zip(&bins[1..])
            .for_each(|(sum, bin)| *sum += bin.norm_sqr());
    }
    let white = variance * dot(&window, &window) * segments as f64;
    power
        .iter()
        .map(|sum| 10.0 * (sum / white).max(1e-12).log10())
        .collect()
}

/// The highest bin that stands clear of its neighbours, in a spectrum that is finer than a chart.
fn line(centred: &[f64], variance: f64) -> Option<Line> {
    /// The mean of so many segments is ten times that of its neighbours once in over 10^10 bins.
    const SEGMENTS: usize = 8;
    const CLEAR_DECIBELS: f64 = 10.0;
    /// The window spreads a line over the two bins on each side.
    const NEIGHBOURS: [usize; 4] = [3, 4, 5, 6];
    let length = 1 << (centred.len() / SEGMENTS).checked_ilog2()?.min(16);
    if length < SEGMENT {
        return None;
    }
    let power = spectrum(&centred[..SEGMENTS * length], variance, length);
    let stands_clear = |&bin: &usize| {
        let level = |at: &dyn Fn(usize) -> usize| {
            let levels = NEIGHBOURS.map(|by| power.get(at(by)).copied());
            levels.into_iter().flatten().fold(f64::MIN, f64::max)
        };
        let floor = level(&|by| bin - by).max(level(&|by| bin + by));
        power[bin] > floor + CLEAR_DECIBELS
    };
    let bins = NEIGHBOURS[3]..power.len();
    let bin = (bins.filter(stands_clear)).max_by(|&a, &b| power[a].total_cmp(&power[b]))?;
    Some(Line {
        frequency: (bin + 1) as f64 / length as f64,
        within: 1.0 / length as f64,
    })
}

/// Whether each byte of the samples takes all of its values equally often.
fn is_uniform(samples: &[u64], width: u32) -> bool {
    (0..width.min(u64::BITS)).step_by(8).all(|shift| {
        let mut counts = vec![0.0; 1 << (width - shift).min(8)];
        let cells = counts.len();
        samples
            .iter()
            .for_each(|sample| counts[(sample >> shift) as usize % cells] += 1.0);
        let expected = samples.len() as f64 / cells as f64;
        let statistic = counts
            .iter()
            .map(|count: &f64| (count - expected).powi(2) / expected)
            .sum();
        chi_square_tail(statistic, (cells - 1) as f64) > FAR_P
    })
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn hum_shows_at_its_period_and_sound_bytes_show_nothing() {
        let noise: Vec<u64> = TestSource::Chacha20
            .bytes(50_000, 1)
            .into_iter()
            .map(u64::from)
            .collect();
        let sound = describe(&noise, 8, false);
        assert!(
            sound.is_featureless
                && sound
                    .correlation
                    .spectrum
                    .iter()
                    .all(|decibels| decibels.abs() < 3.5)
        );
        assert_eq!(sound.histogram.len(), 256);

        let hum = |index: usize| 100.0 * (2.0 * PI * index as f64 / 16.0).sin();
        let signed = noise
            .iter()
            .enumerate()
            .map(|(index, noise)| (hum(index) as i64 + *noise as i64 / 16 - 8) as u64 & 0xfff);
        let signal = describe(&Vec::from_iter(signed), 12, true);
        let Correlation {
            by_lag, spectrum, ..
        } = &signal.correlation;
        let strongest = (0..SEGMENT / 2).max_by(|&a, &b| spectrum[a].total_cmp(&spectrum[b]));
        assert_eq!(strongest, Some(SEGMENT / 16 - 1));
        assert_eq!(sound.correlation.line, None);
        assert_eq!(signal.correlation.line.unwrap().frequency, 1.0 / 16.0);
        assert!(by_lag[15] > 0.99 && by_lag[7] < -0.99);
        assert!(!signal.is_featureless && signal.histogram[0].0 == -108.0);
    }

    #[test]
    fn pieces_give_the_autocorrelation_of_the_whole() {
        let values = Vec::from_iter((0..30_000).map(|at| (at % 7 + at / 3000) as f64));
        let mut products = Products::default();
        values.chunks(5001).for_each(|piece| products.feed(piece));
        let mean = values.iter().sum::<f64>() / 30_000.0;
        let centred = Vec::from_iter(values.iter().map(|value| value - mean));
        for (lag, found) in (1..).zip(products.autocorrelation()) {
            let plain = dot(&centred, &centred[lag..]) / dot(&centred, &centred);
            // They differ in what the ends lack.
            assert!((found - plain).abs() < 3.0 * lag as f64 / 30_000.0, "{lag}");
        }
    }

    #[test]
    fn the_lanes_give_the_plain_sum() {
        let values: Vec<f64> = (0..37).map(f64::from).collect();
        let plain: f64 = (0..34).map(|index| values[index] * values[index + 3]).sum();
        assert_eq!(dot(&values, &values[3..]), plain);
    }
}

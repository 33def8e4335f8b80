//! The autocorrelation and the spectrum of single bits, cheaply enough for every run.

use std::io::{self, BufReader, Read, Write};

use randlab_schema::diagnostics::Correlation;

use crate::signal::{LAGS, SEGMENT};

/// The spectrum is of the first 2^20 bits, which take a few milliseconds.
const MOST_SEGMENTS: usize = 1024;
/// The words that the longest lag reaches beyond a word.
const REACH: usize = LAGS / 64 + 1;
/// Each lag goes over this many words while they are in the nearest cache.
const PIECE: usize = 2048;

/// So many lags share the loads of a word. It divides 64.
const GROUP: usize = 8;

/// Takes a stream of bits in pieces of any size.
pub struct Correlator {
    /// What the spectrum is taken of.
    start: Vec<u8>,
    /// The bytes that are not yet counted.
    pending: Vec<u8>,
    bits: usize,
    ones: u64,
    /// For each lag, the bits that differ from the one so far behind them.
    differing: [u64; LAGS.next_multiple_of(GROUP)],
}

impl Default for Correlator {
    fn default() -> Self {
        Self {
            start: Vec::new(),
            pending: Vec::new(),
            bits: 0,
            ones: 0,
            differing: [0; _],
        }
    }
}

impl Correlator {
    pub fn feed(&mut self, bytes: &[u8]) {
        let room = MOST_SEGMENTS * SEGMENT / 8 - self.start.len();
        self.start.extend(&bytes[..room.min(bytes.len())]);
        for piece in bytes.chunks(8 * PIECE) {
            self.pending.extend_from_slice(piece);
            self.count();
        }
    }

    fn count(&mut self) {
        let window = words(&self.pending);
        let piece = &window[..window.len().saturating_sub(REACH)];
        if piece.is_empty() {
            return;
        }
        crate::sets::widest(
            #[inline(always)]
            || {
                let ones = piece.iter().map(|it| u64::from(it.count_ones()));
                self.ones += ones.sum::<u64>();
                let groups = self.differing.as_chunks_mut().0;
                for (lag, sums) in (0..).step_by(GROUP).zip(groups) {
                    add_differences(piece, &window[lag / 64..], lag % 64, sums);
                }
            },
        );
        self.bits += 64 * piece.len();
        self.pending.drain(..8 * piece.len());
    }

    /// Describes the whole words, unless they fill no segment or their bits are all alike.
    pub fn finish(mut self) -> Option<Correlation> {
        let segments = Some(self.start.len() / (SEGMENT / 8)).filter(|&count| count > 0)?;
        // The series is taken as a circle, so that every lag has the same pairs and the same mean.
        self.pending.truncate(self.pending.len() / 8 * 8);
        self.pending.extend(&self.start[..8 * REACH]);
        self.count();
        let variance = variance(self.ones, self.bits)?;
        let correlation = |differing| 1.0 - 2.0 * differing as f64 / self.bits as f64 / variance;
        Some(Correlation {
            samples: self.bits,
            by_lag: self.differing.map(correlation)[..LAGS].into(),
            spectrum: spectrum(&self.start[..segments * SEGMENT / 8]).unwrap_or_default(),
            segments,
            spectrum_is_of_samples: false,
            line: None,
        })
    }
}

impl Write for Correlator {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.feed(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What a [`Correlator`] makes of all of `input`.
pub fn of_bits(input: impl Read) -> io::Result<Option<Correlation>> {
    let mut correlator = Correlator::default();
    io::copy(
        &mut BufReader::with_capacity(32 * PIECE, input),
        &mut correlator,
    )?;
    Ok(correlator.finish())
}

fn words(bytes: &[u8]) -> Vec<u64> {
    Vec::from_iter(bytes.as_chunks().0.iter().map(|&it| u64::from_be_bytes(it)))
}

/// That of bits which count as +1 and -1, unless they are all alike.
fn variance(ones: u64, bits: usize) -> Option<f64> {
    let mean = 2.0 * ones as f64 / bits as f64 - 1.0;
    Some(1.0 - mean * mean).filter(|&variance| variance > 0.0)
}

/// In decibels above white noise.
fn spectrum(data: &[u8]) -> Option<Vec<f64>> {
    let ones = data.iter().map(|byte| u64::from(byte.count_ones())).sum();
    let white = variance(ones, 8 * data.len())? * (8 * data.len()) as f64;
    let decibels = |power: f32| 10.0 * (f64::from(power) / white).max(1e-12).log10();
    Some(power(data)?.into_iter().map(decibels).collect())
}

/// Adds how many bits of `words` differ from those of `later`, once that is moved up by each of the
/// next few bits after `shift`.
#[inline(always)]
fn add_differences(words: &[u64], later: &[u64], shift: usize, sums: &mut [u64; GROUP]) {
    let mut more = [0; GROUP];
    for (word, (high, low)) in words.iter().zip(later.iter().zip(&later[1..])) {
        let (high, low) = (high << shift | low >> 1 >> (63 - shift), low << shift);
        for (by, more) in (1..).zip(&mut more) {
            *more += u64::from((word ^ (high << by | low >> (64 - by))).count_ones());
        }
    }
    (0..GROUP).for_each(|at| sums[at] += more[at]);
}

/// The sum of the segments' periodograms (Bartlett's method), without frequency zero.
fn power(data: &[u8]) -> Option<Vec<f32>> {
    let signs: [[f32; 8]; 256] = std::array::from_fn(|byte| {
        std::array::from_fn(|bit| if byte << bit & 0x80 == 0 { -1.0 } else { 1.0 })
    });
    let fft = randlab_fft::real_f32(SEGMENT);
    let (mut values, mut bins) = (fft.make_input_vec(), fft.make_output_vec());
    let (mut scratch, mut power) = (fft.make_scratch_vec(), vec![0.0; SEGMENT / 2]);
    for segment in data.chunks_exact(SEGMENT / 8) {
        for (eight, &byte) in values.as_chunks_mut().0.iter_mut().zip(segment) {
            *eight = signs[usize::from(byte)];
        }
        fft.process_with_scratch(&mut values, &mut bins, &mut scratch)
            .ok()?;
        for (sum, bin) in power.iter_mut().zip(&bins[1..]) {
            *sum += bin.norm_sqr();
        }
    }
    Some(power)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn both_equal_their_definitions() {
        for (source, seed) in [
            (TestSource::Chacha20, 1),
            (TestSource::Sticky, 2),
            (TestSource::Noise4, 3),
        ] {
            let data = source.bytes(3 * SEGMENT / 8 + 5, seed);
            let found = of_bits(&data[..]).unwrap().unwrap();
            let bit = |index: usize| f64::from(data[index / 8] >> (7 - index % 8) & 1);
            let count = 3 * SEGMENT;
            let mean = (0..count).map(bit).sum::<f64>() / count as f64;
            let centred = |index: usize| bit(index % count) - mean;
            let products = |lag| {
                (0..count)
                    .map(|at| centred(at) * centred(at + lag))
                    .sum::<f64>()
            };
            assert_eq!((found.samples, found.by_lag.len()), (count, LAGS));
            for (lag, r) in (1..).zip(&found.by_lag) {
                assert!((r - products(lag) / products(0)).abs() < 1e-9, "lag {lag}");
            }
            for bin in [1, 2, 128, 333, SEGMENT / 2] {
                let part = |first: usize, wave: fn(f64) -> f64| {
                    let term = |at| centred(at) * wave(TAU * (at * bin) as f64 / SEGMENT as f64);
                    (first..first + SEGMENT).map(term).sum::<f64>().powi(2)
                };
                let segments = (0..count).step_by(SEGMENT);
                let power = segments.map(|first| part(first, f64::cos) + part(first, f64::sin));
                let decibels = 10.0 * (power.sum::<f64>() / products(0)).log10();
                assert!(
                    (found.spectrum[bin - 1] - decibels).abs() < 1e-3,
                    "bin {bin}"
                );
            }
        }
    }

    #[test]
    fn too_few_or_equal_bits_give_nothing() {
        let found = [&[0x5a; 127][..], &[0xff; 999]].map(|data| of_bits(data).unwrap());
        assert_eq!(found, [None, None]);
    }

    #[test]
    fn the_autocorrelation_is_of_every_bit() {
        let mut data = TestSource::Chacha20.bytes(400_000, 1);
        // In the last quarter, each bit equals the one 72 places before.
        (300_000..data.len()).for_each(|at| data[at] = data[at - 9]);
        let found = of_bits(&data[..]).unwrap().unwrap();
        let later = data.iter().cycle().skip(9);
        let differing: u32 = data
            .iter()
            .zip(later)
            .map(|(a, b)| (a ^ b).count_ones())
            .sum();
        let ones = data.iter().map(|it| u64::from(it.count_ones())).sum();
        let expected =
            1.0 - 2.0 * f64::from(differing) / 3.2e6 / variance(ones, 3_200_000).unwrap();
        assert_eq!(found.samples, 3_200_000);
        assert!((found.by_lag[71] - expected).abs() < 1e-12 && expected > 0.24);
    }
}

//! The autocorrelation and the spectrum of single bits, cheaply enough for every run.

use randlab_schema::diagnostics::Correlation;

use crate::signal::{LAGS, SEGMENT};

/// 2^20 bits, which take a few milliseconds.
const MOST_SEGMENTS: usize = 1024;

/// Describes the first whole segments of `data`, unless there are none or their bits are all alike.
pub fn of_bits(data: &[u8]) -> Option<Correlation> {
    let segments = (data.len() / (SEGMENT / 8)).min(MOST_SEGMENTS);
    let (data, samples) = (&data[..segments * SEGMENT / 8], segments * SEGMENT);
    let words = data.as_chunks().0.iter();
    let words: Vec<u64> = words.map(|&word| u64::from_be_bytes(word)).collect();
    let ones: u32 = words.iter().map(|word| word.count_ones()).sum();
    // Bits count as +1 and -1.
    let mean = 2.0 * f64::from(ones) / samples as f64 - 1.0;
    let variance = Some(1.0 - mean * mean).filter(|&variance| variance > 0.0)?;
    // The series is taken as a circle, so that every lag has the same pairs and the same mean.
    let circle = [&words[..], &words[..=LAGS / 64]].concat();
    let correlation = |lag: usize| {
        let differing = pulp::Arch::new().dispatch(
            #[inline(always)]
            || differences(&words, &circle[lag / 64..], lag % 64),
        );
        (1.0 - 2.0 * differing as f64 / samples as f64 - mean * mean) / variance
    };
    let decibels = |power: f32| {
        10.0 * (f64::from(power) / (variance * samples as f64))
            .max(1e-12)
            .log10()
    };
    Some(Correlation {
        samples,
        by_lag: (1..=LAGS).map(correlation).collect(),
        spectrum: power(data)?.into_iter().map(decibels).collect(),
        segments,
    })
}

/// How many bits of `words` differ from those of `later`, once that is moved up by `shift` bits.
#[inline(always)]
fn differences(words: &[u64], later: &[u64], shift: usize) -> u64 {
    let pairs = words.iter().zip(later.iter().zip(&later[1..]));
    let differing = |(word, (high, low)): (&u64, (&u64, &u64))| {
        u64::from((word ^ (high << shift | low >> 1 >> (63 - shift))).count_ones())
    };
    pairs.map(differing).sum()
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
            let found = of_bits(&data).unwrap();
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
        assert_eq!([of_bits(&[0x5a; 127]), of_bits(&[0xff; 999])], [None, None]);
    }
}

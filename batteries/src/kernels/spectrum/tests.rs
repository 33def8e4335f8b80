use randlab_fft::num_complex::Complex;

use super::*;
use crate::kernels::twin;

/// The squared moduli of one whole transform in double precision.
fn plain_spectrum(plain: &[bool], points: usize) -> Vec<f64> {
    let fft = randlab_fft::real_f64(points);
    let mut signal: Vec<f64> = plain
        .iter()
        .map(|&bit| if bit { 1.0 } else { -1.0 })
        .collect();
    signal.resize(points, 0.0);
    let mut bins = fft.make_output_vec();
    fft.process(&mut signal, &mut bins).unwrap();
    bins.iter().map(Complex::norm_sqr).collect()
}

fn params(bits: usize, points: usize) -> DftParams {
    DftParams {
        bits,
        points,
        bins: bits / 2,
        threshold_squared: 20f64.ln() * bits as f64,
    }
}

fn assert_count(params: DftParams, squares: &[f64], bits: &Bits) {
    let below = squares[..params.bins]
        .iter()
        .filter(|&&square| square < params.threshold_squared);
    let (spectrum, mut scratch) = (Spectrum::new(params), Scratch::default());
    let counts = [Spectrum::count_below, Spectrum::count_slowly];
    let counts = counts.map(|count| count(&spectrum, bits, &mut scratch));
    assert_eq!(counts, [below.count() as u64; 2], "{params:?}");
}

#[test]
fn counts_match_the_plain_transform() {
    twin::compare(9000, |plain, bits, pick| {
        let len = plain.len();
        let points = [len, len.next_power_of_two(), len.next_multiple_of(1000)][pick % 3];
        assert_count(params(len, points), &plain_spectrum(plain, points), bits);
    });
}

#[test]
fn a_bin_that_single_precision_cannot_place_is_counted_rightly() {
    for (len, method) in [(20_000, Method::Rows), (10_007, Method::Chirp)] {
        assert_eq!(params(len, len).method(), method);
        let plain = twin::stream(twin::KINDS - 1, len, 1);
        let squares = plain_spectrum(&plain, len);
        for bits in twin::packed(&plain, 0) {
            for bin in 100..116 {
                for nudge in [1.0 - 1e-11, 1.0 + 1e-11] {
                    let params = DftParams {
                        threshold_squared: squares[bin] * nudge,
                        ..params(len, len)
                    };
                    assert_count(params, &squares, &bits);
                }
            }
        }
    }
}

#[test]
fn single_precision_stays_well_inside_its_error_bound() {
    for (len, points) in [
        (1_000_000, 1_000_000),
        (1_000_000, 1 << 20),
        (20_000, 1 << 15),
        (100_000, 100_000),
        (432_000, 432_000),
        (1009, 1009),
        (20_014, 20_014),
        (262_147, 262_147),
    ] {
        let spectrum = Spectrum::new(params(len, points));
        let quick = spectrum.quick.as_ref().unwrap();
        let threshold = spectrum.params.threshold_squared.sqrt();
        let mut scratch = Scratch::default();
        for kind in 0..twin::KINDS {
            let plain = twin::stream(kind, len, len as u64 + 1);
            let exact = plain_spectrum(&plain, points);
            let peak = exact.iter().map(|square| square.sqrt());
            let (peak, mut error) = (peak.fold(2.0 * threshold, f64::max), 0f64);
            for bits in twin::packed(&plain, 0) {
                let (_, groups) = (quick.summarize(&bits, spectrum.params, &mut scratch)).unwrap();
                for group in 0..groups.len() {
                    for (index, square) in quick.counted_bins(&bits, group, &mut scratch) {
                        error = error.max((square.sqrt() - exact[index].sqrt()).abs());
                    }
                }
            }
            let share = error / (ERROR_BOUND * peak);
            println!("{share} for kind {kind} at {points}");
            assert!(
                share < 0.5,
                "{share} of the bound for kind {kind} at {points} points"
            );
        }
    }
}

//! The entropy that comes out of a conditioning component (3.1.5).

use std::f64::consts::LN_2;

use randlab_schema::assessment::{Conditioner, Conditioning};

/// Full entropy needs this many bits more going in than coming out (SP 800-90C).
const FULL_ENTROPY_SURPLUS: f64 = 64.0;

/// A component that is not vetted is credited with this much a bit at most (3.1.5.2).
const UNVETTED_LIMIT: f64 = 0.999;

/// What `conditioner` makes of an input with `h_in` bits of entropy, in samples of `bit_width`
/// bits. `h_prime` is the estimate for one bit of its output, if it is not a vetted component.
pub fn conditioning(
    conditioner: Conditioner,
    h_in: f64,
    h_prime: Option<f64>,
    bit_width: u32,
) -> Conditioning {
    let n_out = f64::from(conditioner.n_out);
    let vetted = output_entropy(conditioner, h_in);
    let needed = n_out + FULL_ENTROPY_SURPLUS;
    let can_be_full = h_prime.is_none() && conditioner.nw >= conditioner.n_out && h_in > 0.0;
    let a_sample = h_in / f64::from((conditioner.n_in / bit_width).max(1));
    Conditioning {
        conditioner,
        h_in,
        h_prime,
        h_out: h_prime.map_or(vetted, |h_prime| {
            vetted.min(h_prime.min(UNVETTED_LIMIT) * n_out)
        }),
        full_entropy: can_be_full && h_in >= needed,
        bit_width,
        input: None,
        // The allowance keeps a whole quotient from being rounded up by its error.
        samples_for_full_entropy: can_be_full.then(|| (needed / a_sample - 1e-9).ceil() as u64),
    }
}

/// Output_Entropy of 3.1.5.1.2, in base-2 logarithms because its powers of two overflow a double.
fn output_entropy(Conditioner { n_in, n_out, nw }: Conditioner, h_in: f64) -> f64 {
    let (n, n_in) = (f64::from(n_out.min(nw).min(n_in)), f64::from(n_in));
    let log_complement = |bits: f64| (-(-bits * LN_2).exp_m1()).log2();
    let log_sum = |a: f64, b: f64| a.max(b) + (-(a - b).abs()).exp2().ln_1p() / LN_2;
    // A × P_low, where A = 2^(n_in − n) inputs fall on each output.
    let low = log_complement(h_in) - log_complement(n_in) - n;
    let psi = log_sum(low, -h_in);
    let omega = low + log_sum(0.0, ((2.0 * n * LN_2).log2() - (n_in - n)) / 2.0);
    (-psi.max(omega)).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(n_in: u32, n_out: u32, nw: u32, h_in: f64, h_prime: Option<f64>) -> Conditioning {
        conditioning(Conditioner { n_in, n_out, nw }, h_in, h_prime, 8)
    }

    #[test]
    fn h_out_matches_figures_computed_in_high_precision() {
        for (found, h_out) in [
            (of(512, 256, 256, 255.0, None), 254.4150374992788),
            (of(512, 256, 256, 256.0, None), 255.0),
            (of(512, 256, 256, 288.0, None), 255.9999999996641),
            (of(256, 256, 256, 256.0, None), 251.6897645687271),
            (of(128, 256, 256, 100.0, None), 99.99999999462554),
            (of(1024, 256, 128, 300.0, None), 128.0),
            (of(65536, 256, 256, 257.5, None), 255.5632482045602),
            (of(2, 1, 1, 2.0, None), 0.1261438078769707),
            (of(512, 256, 256, 320.0, Some(1.0)), 255.744),
            (of(512, 256, 256, 320.0, Some(0.9)), 230.4),
            (of(16, 8, 16, 4.0, Some(0.95)), 3.917849740153181),
        ] {
            assert!((found.h_out - h_out).abs() < 1e-12, "{found:?}");
        }
    }

    #[test]
    fn full_entropy_needs_a_vetted_wide_component_and_64_bits_to_spare() {
        let full = |found: Conditioning| (found.full_entropy, found.samples_for_full_entropy);
        assert_eq!(full(of(512, 256, 256, 320.0, None)), (true, Some(64)));
        assert_eq!(full(of(512, 256, 256, 319.9, None)), (false, Some(65)));
        assert_eq!(full(of(512, 256, 256, 500.0, Some(1.0))), (false, None));
        assert_eq!(full(of(1024, 256, 128, 500.0, None)), (false, None));
    }
}

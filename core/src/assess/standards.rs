//! What the data means for class PTG.2 of AIS 20/31, and for seeding under SP 800-90C.

use anyhow::Result;
use randlab_deep::predictors::count_ones;
use randlab_schema::assessment::{Prediction, Ptg2, Seeding};

use super::samples::{Bits, DataSet};

/// PTG.2 allows the chance of a 1 to be this far from a half, and asks for either entropy of a bit.
const MOST_BIAS: f64 = 0.007;
const LEAST_MIN_ENTROPY: f64 = 0.98;
const LEAST_SHANNON_ENTROPY: f64 = 0.9998;

/// A share of ones refutes only beyond this many standard deviations, which chance gives once in
/// three million times.
const SIGMAS: f64 = 5.0;

/// None if the captures are too short to bound their entropy.
pub fn ptg2<'a>(
    captures: impl Iterator<Item = &'a DataSet>,
    bits: Bits,
    predictions: &[Prediction],
) -> Result<Option<Ptg2>> {
    let Some(lowest) = Prediction::lowest(predictions) else {
        return Ok(None);
    };
    let (mut share_of_ones, mut least_bias) = (0.5, f64::MIN);
    for data in captures {
        let mut ones = vec![0; bits.count() as usize];
        for block in data.blocks() {
            count_ones(bits.0, &block?, &mut ones);
        }
        let count = data.count as f64;
        for share in ones.into_iter().map(|ones| ones as f64 / count) {
            let bias = (share - 0.5).abs() - SIGMAS * 0.5 / count.sqrt();
            if bias > least_bias {
                (share_of_ones, least_bias) = (share, bias);
            }
        }
    }
    let width = f64::from(bits.count());
    let min_entropy_at_most = lowest.min_entropy / width;
    let shannon_entropy_at_most = fano(lowest.min_entropy, width) / width;
    Ok(Some(Ptg2 {
        share_of_ones,
        bias_refuted: least_bias > MOST_BIAS,
        min_entropy_at_most,
        shannon_entropy_at_most,
        entropy_refuted: min_entropy_at_most < LEAST_MIN_ENTROPY
            && shannon_entropy_at_most < LEAST_SHANNON_ENTROPY,
    }))
}

/// The most Shannon entropy of a sample that is guessed with a chance of 2^-`min_entropy`.
fn fano(min_entropy: f64, width: f64) -> f64 {
    let hit = (-min_entropy).exp2();
    let each_other = (1.0 - hit) / (width.exp2() - 1.0);
    hit * min_entropy - (1.0 - hit) * each_other.max(f64::MIN_POSITIVE).log2()
}

/// A generator of strength s is seeded with 3s/2 bits of entropy.
pub fn seeding(min_entropy: f64) -> [Seeding; 2] {
    [128, 256].map(|strength| Seeding {
        strength,
        min_entropy,
        // The allowance keeps a whole quotient from being rounded up by its error.
        samples: (1.5 * f64::from(strength) / min_entropy - 1e-9).ceil() as u64,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shannon_entropy_is_that_of_one_likely_value_among_equal_others() {
        // 1/2 and three of 1/6; a fair bit; a constant.
        let found = [fano(1.0, 2.0), fano(1.0, 1.0), fano(0.0, 8.0)];
        let right = [0.5 + 0.5 * 6f64.log2(), 1.0, 0.0];
        assert!(
            found.iter().zip(right).all(|(a, b)| (a - b).abs() < 1e-12),
            "{found:?}"
        );
        assert_eq!(seeding(0.6).map(|it| it.samples), [320, 640]);
    }
}

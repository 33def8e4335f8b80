//! Which bits of a wide sample to keep (6.4).

use anyhow::Result;
use randlab_batteries::sp800_90b::MAX_WIDTH;
use randlab_schema::assessment::SweepRow;

use super::samples::Bits;

/// A position with less entropy than this is as good as fixed, and is not ranked.
const FIXED: f64 = 0.01;

/// Perfect bits score from about 0.8 to 0.95, so those above this are ranked alike: lowest first.
const AS_GOOD_AS_PERFECT: f64 = 0.78;
const BEST_SCORE: f64 = 0.96;

/// The share by which an estimate must beat that of a simpler choice. The estimates of perfect
/// samples differ by up to a tenth. Less is asked of a longer run of bits, since the last of eight
/// adds only a seventh.
const REAL_GAIN: f64 = 0.1;
const REAL_GAIN_OF_A_RUN: f64 = 0.03;

/// The choices that were tried, and their estimates. Each position alone comes first.
pub struct Sweep(Vec<(Bits, f64)>);

impl Sweep {
    /// Tries each position alone, the low bits, and the best-ranked positions together.
    pub fn of(width: u32, estimate: &dyn Fn(&[Bits]) -> Result<Vec<f64>>) -> Result<Self> {
        let low = (2..=width.min(MAX_WIDTH.into())).map(Bits::lowest);
        let choices = Vec::from_iter(Bits::singles(width).into_iter().chain(low));
        let mut sweep = Self(choices.iter().copied().zip(estimate(&choices)?).collect());
        let mut ranked = sweep.0[..width as usize].to_vec();
        ranked.retain(|&(_, entropy)| entropy >= FIXED);
        ranked.sort_by(|a, b| {
            b.1.min(AS_GOOD_AS_PERFECT)
                .total_cmp(&a.1.min(AS_GOOD_AS_PERFECT))
        });
        let mut set = Bits(0);
        for (position, _) in ranked.into_iter().take(MAX_WIDTH.into()) {
            set.0 |= position.0;
            let at_best = (set, BEST_SCORE * f64::from(set.count()));
            if is_better(at_best, sweep.best_try()) && !choices.contains(&set) {
                sweep.0.extend([set].into_iter().zip(estimate(&[set])?));
            }
        }
        Ok(sweep)
    }

    /// The simpler choices were tried first.
    fn best_try(&self) -> (Bits, f64) {
        let higher = |best, next| if is_better(next, best) { next } else { best };
        self.0.iter().copied().fold((Bits(1), 0.0), higher)
    }

    pub fn best(&self) -> Bits {
        self.best_try().0
    }

    /// Lowest bit first.
    pub fn by_position(&self) -> Vec<f64> {
        let singles = self.0.iter().filter(|(bits, _)| bits.count() == 1);
        singles.map(|&(_, entropy)| entropy).collect()
    }

    pub fn rows(&self) -> Vec<SweepRow> {
        let row = |&(bits, min_entropy): &(Bits, f64)| SweepRow {
            keep_bits: bits.to_string(),
            min_entropy,
            best: bits == self.best(),
        };
        self.0.iter().map(row).collect()
    }
}

fn is_better((bits, entropy): (Bits, f64), (simpler, rival): (Bits, f64)) -> bool {
    let is_longer_run = bits.is_run() && bits.count() > simpler.count();
    entropy
        > rival
            * (1.0
                + if is_longer_run {
                    REAL_GAIN_OF_A_RUN
                } else {
                    REAL_GAIN
                })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The choice among 12 bits, where those in `noisy` have scores that differ a little.
    fn best(noisy: u64) -> String {
        let score = |bit: u32| match (noisy >> bit & 1, bit) {
            (0, _) => 0.0,
            (_, 7) => 0.74,
            (_, 8) => 0.93,
            _ => 0.85,
        };
        let sum = |bits: &Bits| randlab_deep::predictors::positions(bits.0).map(score).sum();
        let sweep = Sweep::of(12, &|choices| Ok(choices.iter().map(sum).collect()));
        sweep.unwrap().best().to_string()
    }

    #[test]
    fn scattered_bits_are_chosen_only_for_a_real_gain() {
        assert_eq!(
            [0xfff, 0x00f, 0x17f, 0x0f0].map(best),
            ["0-7", "0-3", "0-6,8", "0-7"]
        );
    }
}

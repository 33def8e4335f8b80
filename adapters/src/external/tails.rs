//! From an engine's p-value to one that is safe to read far out in its tail.
//!
//! An approximate p-value is wrong by a factor that grows as it gets smaller, so no constant factor
//! bounds the error, but a power does. `docs/native-suites.md` has the method.

use randlab_schema::{Evidence, Log10P};

/// How far one tail of a statistic can be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TailQuality {
    /// Near to its reference distribution.
    Accurate,
    /// A chi-square or normal approximation to small counts.
    HeavyTailed,
    /// Known to be wrong by a factor of ten or more.
    Rough,
    /// Gives a p-value of nearly 0, or nearly 1, even on good data.
    Unreliable,
    /// Says nothing about the source.
    Ignored,
}

impl TailQuality {
    /// A bound on the chance that a perfect source gets to this tail probability. The powers are
    /// cautious choices, not measured as far out as the level that fails a run.
    pub fn bound(self, tail: Log10P) -> Log10P {
        let power = match self {
            Self::Accurate => 0.9,
            Self::HeavyTailed => 0.7,
            Self::Rough => 0.5,
            Self::Unreliable => 0.2,
            Self::Ignored => 0.0,
        };
        Log10P::from_log10(tail.log10() * power)
    }
}

/// A statistic whose p-value is bad near 0 and near 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tails {
    pub low: TailQuality,
    pub high: TailQuality,
    /// The most by which rounding can have moved the p-value towards 0, and towards 1.
    pub rounding: [f64; 2],
}

impl Tails {
    pub fn evidence(self, statistic: String, p_value: f64, engine: &str) -> Evidence {
        let below = Log10P::of(p_value + self.rounding[0]);
        let above = Log10P::of(1.0 - p_value + self.rounding[1]);
        let (low, high) = (self.low.bound(below), self.high.bound(above));
        let seen = match p_value {
            0.0 | 1.0 => format!("{p_value}, the end of its scale"),
            ..=0.99 => below.to_string(),
            _ => format!("1 - {above}"),
        };
        let note = format!("{engine} gave p = {seen}");
        Evidence::new(statistic, low.min(high).times(2.0), note)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uniform_p_values_stay_valid_and_both_ends_count() {
        let tails = Tails {
            low: TailQuality::Accurate,
            high: TailQuality::Accurate,
            rounding: [0.0; 2],
        };
        let weigh = |p| tails.evidence(String::new(), p, "").log10_p.p_value();
        for level in [0.5, 0.05, 0.001] {
            let grid = (0..100_000).map(|step| (f64::from(step) + 0.5) / 1e5);
            assert!(grid.filter(|&p| weigh(p) <= level).count() as f64 <= level * 1e5);
        }
        assert!(weigh(1e-10) < 1e-8 && weigh(1.0 - 1e-10) < 1e-8);
    }
}

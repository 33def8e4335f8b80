//! Which bits of a wide sample to keep (6.4).

use anyhow::Result;
use randlab_batteries::sp800_90b::MAX_WIDTH;
use randlab_schema::assessment::SweepRow;

use super::samples::Bits;

/// A position with less entropy than this is as good as fixed, and is not ranked.
const FIXED: f64 = 0.01;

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
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut set = Bits(0);
        for (position, _) in ranked.into_iter().take(MAX_WIDTH.into()) {
            set.0 |= position.0;
            // A set cannot hold more entropy than it has bits.
            if f64::from(set.count()) > sweep.best_try().1 && !choices.contains(&set) {
                sweep.0.extend([set].into_iter().zip(estimate(&[set])?));
            }
        }
        Ok(sweep)
    }

    /// The highest estimate; of equals, the one that was tried first.
    fn best_try(&self) -> (Bits, f64) {
        let higher = |best: (_, f64), next: (_, f64)| if next.1 > best.1 { next } else { best };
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

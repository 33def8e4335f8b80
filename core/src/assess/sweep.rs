//! Which bits of a wide sample to keep (6.4).

use anyhow::Result;
use randlab_batteries::sp800_90b::MAX_WIDTH;
use randlab_schema::assessment::SweepRow;

use super::samples::Bits;

/// A position with less entropy than this is as good as fixed, and is not ranked.
const FIXED: f64 = 0.01;

/// The choices that were tried, and their estimates.
pub struct Sweep {
    tried: Vec<(Bits, f64)>,
    width: u32,
}

impl Sweep {
    /// Estimates each position alone.
    pub fn of_positions(width: u32, estimate: &dyn Fn(Bits) -> Result<f64>) -> Result<Self> {
        let mut sweep = Self {
            tried: Vec::new(),
            width,
        };
        for position in 0..width {
            sweep.try_bits(Bits(1 << position), estimate)?;
        }
        Ok(sweep)
    }

    /// Goes on to the low bits, and to the best-ranked positions together.
    pub fn add_sets(&mut self, estimate: &dyn Fn(Bits) -> Result<f64>) -> Result<()> {
        let mut ranked: Vec<(Bits, f64)> = self
            .tried
            .iter()
            .copied()
            .filter(|&(_, entropy)| entropy >= FIXED)
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        for count in 2..=self.width.min(MAX_WIDTH.into()) {
            self.try_bits(Bits::lowest(count), estimate)?;
        }
        let mut set = Bits(0);
        for (position, _) in ranked.into_iter().take(MAX_WIDTH.into()) {
            set.0 |= position.0;
            // A set cannot hold more entropy than it has bits.
            if f64::from(set.count()) > self.best_try().1 {
                self.try_bits(set, estimate)?;
            }
        }
        Ok(())
    }

    fn try_bits(&mut self, bits: Bits, estimate: &dyn Fn(Bits) -> Result<f64>) -> Result<()> {
        if self.tried.iter().all(|&(tried, _)| tried != bits) {
            self.tried.push((bits, estimate(bits)?));
        }
        Ok(())
    }

    /// The highest estimate; of equals, the one that was tried first.
    fn best_try(&self) -> (Bits, f64) {
        let higher =
            |best: (Bits, f64), next: (Bits, f64)| if next.1 > best.1 { next } else { best };
        self.tried.iter().copied().fold((Bits(1), 0.0), higher)
    }

    pub fn best(&self) -> Bits {
        self.best_try().0
    }

    /// Lowest bit first.
    pub fn by_position(&self) -> Vec<f64> {
        self.tried
            .iter()
            .take(self.width as usize)
            .map(|&(_, entropy)| entropy)
            .collect()
    }

    pub fn rows(&self) -> Vec<SweepRow> {
        let row = |&(bits, min_entropy): &(Bits, f64)| SweepRow {
            keep_bits: bits.to_string(),
            min_entropy,
            best: bits == self.best(),
        };
        self.tried.iter().map(row).collect()
    }
}

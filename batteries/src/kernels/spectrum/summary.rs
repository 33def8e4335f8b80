//! What a group of bins in single precision tells of the count.

use pulp::Simd;

use super::lanes::{LANES, Reals};
use super::params::DftParams;

/// In squared moduli.
pub struct Summary {
    pub below: u64,
    /// The least difference between a bin and the threshold.
    pub closest_squared: f64,
    pub peak_squared: f64,
}

/// A [`Summary`] in the making, lane by lane. Single precision counts exactly up to 2^24.
pub struct Summing<S> {
    threshold: Reals<S>,
    bins: Reals<S>,
    below: Reals<S>,
    closest: Reals<S>,
    peak: Reals<S>,
}

impl<S: Simd> Summing<S> {
    #[inline(always)]
    pub fn new(simd: S, params: DftParams) -> Self {
        let threshold = Reals::splat(simd, params.threshold_squared as f32);
        Self {
            threshold,
            bins: Reals::splat(simd, params.bins as f32),
            below: Reals::splat(simd, 0.0),
            closest: threshold,
            peak: Reals::splat(simd, 0.0),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, indices: Reals<S>, squares: Reals<S>) {
        let excess = squares - self.threshold;
        self.below = self.below + (indices - self.bins).max(excess).is_negative();
        self.closest = self.closest.min(excess.abs());
        self.peak = self.peak.max(squares);
    }

    #[inline(always)]
    pub fn finish(self) -> Summary {
        let (mut below, mut closest, mut peak) = (0.0, f32::MAX, 0f32);
        for lane in 0..LANES {
            below += self.below.1[lane];
            closest = closest.min(self.closest.1[lane]);
            peak = peak.max(self.peak.1[lane]);
        }
        Summary {
            below: below as u64,
            closest_squared: closest.into(),
            peak_squared: peak.into(),
        }
    }
}

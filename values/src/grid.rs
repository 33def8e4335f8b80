//! The evenly spaced points that fractions lie on, whatever their step and offset.

use std::f64::consts::LN_2;

use randlab_schema::Grid;

/// A sound generator of single floats fills their 23 bits of fraction at least.
pub const LEAST_RESOLUTION: u32 = 23;

/// A grid is believed if chance would put the values on it less than once in e to this power.
const CONVINCING: f64 = 20.0;

/// Beyond this many bits, a divisor of 2^b - 1 gives the same doubles as 2^b.
const ODD_DIVISOR_BITS: u32 = 48;

/// The points (k + offset) / steps.
#[derive(Clone, Copy, Debug)]
pub struct Points {
    pub steps: u64,
    offset: f64,
    /// -log2 of a p-value for lying on any grid this coarse.
    surprise: f64,
}

impl Points {
    /// Their number. Where the divisor is the greatest integer, 1 is a point of its own.
    pub fn size(&self) -> u64 {
        let is_closed = self.offset == 0.0 && self.steps > 3 && (self.steps + 1).is_power_of_two();
        self.steps + u64::from(is_closed)
    }

    /// The nearest to `value`, which may be the one after the last.
    #[inline]
    pub fn nearest(&self, value: f64) -> u64 {
        // Adding a half would itself be rounded, near 2^53.
        let place = value * self.steps as f64 - self.offset;
        let whole = place as u64;
        match place < -0.5 {
            true => self.size() - 1,
            false => whole + u64::from(place - whole as f64 > 0.5),
        }
    }

    /// `width` is the `--bit-width`, which may account for so few points.
    pub fn judged(&self, width: Option<u32>) -> Grid {
        let least = width.unwrap_or(64).min(LEAST_RESOLUTION);
        let is_coarse = (self.size() as f64).log2() + 0.01 < least.into();
        Grid {
            points: self.size(),
            surprise: is_coarse.then_some(self.surprise.min(1e4) as u32),
        }
    }
}

/// The coarsest grid of up to `most` steps. Each value comes with how far it may be off its point.
pub fn find(mut values: Vec<(f64, f64)>, most: f64) -> Option<Points> {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(least, least_slack) = values
        .first()
        .filter(|first| Some(*first) != values.last())?;
    let check = |steps: u64, offset: Option<f64>| {
        let scale = Some(steps as f64).filter(|&scale| (2.0..=most).contains(&scale))?;
        let (offset, doubt) = offset.map_or(((least * scale).fract(), least_slack), |at| (at, 0.0));
        let mut evidence = 0.0;
        for &(value, slack) in &values {
            let nearest = (value * scale - offset).round();
            let reach = (slack + doubt) * scale;
            if (value.mul_add(scale, -nearest) - offset).abs() > reach {
                return None;
            }
            // Written numbers are a grid themselves, so up to twice as many are within reach.
            evidence -= (4.0 * reach).clamp(1e-9, 1.0).ln();
        }
        // One value may have set the offset, and any number of steps might have been found.
        let surprise = (evidence + 1e-9f64.ln() - 2.0 * scale.ln() - 2.0) / LN_2;
        let needed = if doubt > 0.0 {
            2.0 * CONVINCING
        } else {
            CONVINCING
        };
        (evidence >= needed).then_some(Points {
            steps,
            offset,
            surprise,
        })
    };
    let usual = (1..=f64::MANTISSA_DIGITS).find_map(|bits| {
        let others = if (4..=ODD_DIVISOR_BITS).contains(&bits) {
            4
        } else {
            1
        };
        let divisors = [0, -1, 1, 2].map(|more| (1u64 << bits).wrapping_add_signed(more));
        let offsets = |&steps: &u64| check(steps, Some(0.0)).or_else(|| check(steps, Some(0.5)));
        divisors[..others].iter().find_map(offsets)
    });
    let slack = values.iter().map(|value| value.1).fold(0.0, f64::max);
    let sorted = Vec::from_iter(values.iter().map(|value| value.0));
    let other = common_step(&sorted, 2.0 * slack).and_then(|step| {
        let steps = step.recip().round() as u64;
        check(steps, Some(0.0)).or_else(|| check(steps, None))
    });
    usual
        .into_iter()
        .chain(other)
        .min_by_key(|points| points.steps)
}

/// Euclid's algorithm on distances that are each known to within `error`, the shortest first.
fn common_step(sorted: &[f64], error: f64) -> Option<f64> {
    let gaps = sorted.array_windows().map(|[low, high]| high - low);
    let spans = sorted.iter().map(|value| value - sorted[0]);
    let mut distances = Vec::from_iter(gaps.chain(spans).filter(|&length| length > 2.0 * error));
    distances.sort_by(f64::total_cmp);
    let mut step = (*distances.first()?, error);
    for distance in distances {
        // Each remainder is so many of the distance and so many of the step.
        let length = |[distances, steps]: [f64; 2]| distances * distance + steps * step.0;
        let (mut long, mut short) = ([1.0, 0.0], [0.0, 1.0]);
        loop {
            let times = (length(long) / length(short)).round();
            let rest = [0, 1].map(|of| long[of] - times * short[of]);
            let doubt = rest[0].abs() * error + rest[1].abs() * step.1;
            if 2.0 * doubt > length(short).abs() {
                break;
            } else if length(rest).abs() <= doubt {
                let steps = rest[1].abs().max(1.0);
                step = (distance / steps, error / steps);
                break;
            }
            (long, short) = (short, rest);
        }
    }
    Some(step.0)
}

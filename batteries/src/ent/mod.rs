//! ENT's five figures, from exact integer sums that can be taken piece by piece.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;

use randlab_schema::stats::ent::{POINT_BYTES, Stats, Unit};

/// Sums over a stretch of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Sums {
    counts: [u64; 256],
    /// The products of neighbouring bytes.
    products: u128,
    /// The places where a byte's last bit and the next byte's first bit are both one.
    touching_ones: u64,
    /// The points inside the circle.
    hits: u64,
}

impl Sums {
    const ZERO: Self = Self {
        counts: [0; 256],
        products: 0,
        touching_ones: 0,
        hits: 0,
    };

    fn add_neighbours(&mut self, left: u8, right: u8) {
        self.products += u128::from(left) * u128::from(right);
        self.touching_ones += u64::from(left & (right >> 7));
    }
}

/// All that ENT needs to know of a piece of the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    sums: Sums,
    /// The first and the last byte.
    ends: Option<(u8, u8)>,
}

impl Tally {
    /// Every piece but the last must be a multiple of [`POINT_BYTES`] long.
    pub fn of(piece: &[u8]) -> Self {
        let mut sums = Sums::ZERO;
        #[cfg(target_arch = "x86_64")]
        let rest = avx512::add(&mut sums, piece);
        #[cfg(not(target_arch = "x86_64"))]
        let rest = piece;
        portable::add(&mut sums, pulp::Arch::new(), rest);
        let ends = piece.first().copied().zip(piece.last().copied());
        Self { sums, ends }
    }

    /// The tally of this piece followed by `next`.
    pub fn then(mut self, next: Self) -> Self {
        let (Some((first, left)), Some((right, last))) = (self.ends, next.ends) else {
            return if self.ends.is_some() { self } else { next };
        };
        for (count, more) in self.sums.counts.iter_mut().zip(next.sums.counts) {
            *count += more;
        }
        self.sums.products += next.sums.products;
        self.sums.touching_ones += next.sums.touching_ones;
        self.sums.hits += next.sums.hits;
        self.sums.add_neighbours(left, right);
        self.ends = Some((first, last));
        self
    }

    /// The figures, unless the input was empty.
    pub fn stats(&self, unit: Unit) -> Option<Stats> {
        let (first, last) = self.ends?;
        let mut sums = self.sums.clone();
        // ENT pairs the last byte with the first.
        sums.add_neighbours(last, first);
        let bytes: u64 = sums.counts.iter().sum();
        let samples = bytes * unit.per_byte();
        let (counts, products) = match unit {
            Unit::Byte => (sums.counts.to_vec(), sums.products),
            Unit::Bit => {
                let ones = total(&sums.counts, |byte| byte.count_ones()) as u64;
                let within = total(&sums.counts, |byte| (byte & (byte >> 1)).count_ones());
                let products = within + u128::from(sums.touching_ones);
                (vec![samples - ones, ones], products)
            }
        };

        let n = samples as f64;
        let expected = n / unit.values();
        let information = |count: f64| count / n * (n / count).log2();
        let real_counts = || counts.iter().map(|&count| count as f64);
        let sum = total(&counts, |value| value);
        let centred = |moment: u128| (u128::from(samples) * moment) as i128 - (sum * sum) as i128;
        let spread = centred(total(&counts, |value| value * value));
        let points = bytes / POINT_BYTES as u64;
        Some(Stats {
            unit,
            samples,
            entropy: real_counts().filter(|&c| c > 0.0).map(information).sum(),
            chi_square: real_counts()
                .map(|count| (count - expected).powi(2) / expected)
                .sum(),
            mean: sum as f64 / n,
            pi: (points > 0).then(|| 4.0 * (sums.hits as f64 / points as f64)),
            serial_correlation: (spread > 0).then(|| centred(products) as f64 / spread as f64),
        })
    }
}

/// The sum of `weight` over all samples, given the count of each value.
fn total(counts: &[u64], weight: impl Fn(u32) -> u32) -> u128 {
    let term = |(value, &count)| u128::from(weight(value)) * u128::from(count);
    (0..).zip(counts).map(term).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use randlab_schema::stats::ent::RADIUS;
    use randlab_sources::TestSource;

    use super::*;

    fn plain(bytes: &[u8]) -> Sums {
        let mut sums = Sums::ZERO;
        for (at, &byte) in bytes.iter().enumerate() {
            sums.counts[usize::from(byte)] += 1;
            if at > 0 {
                sums.add_neighbours(bytes[at - 1], byte);
            }
            if at % 6 == 5 {
                let number = |from: usize| {
                    let digits = bytes[from..from + 3].iter();
                    digits.fold(0, |sum, &digit| sum * 256 + u64::from(digit))
                };
                let (x, y) = (number(at - 5), number(at - 2));
                sums.hits += u64::from(x * x + y * y <= RADIUS * RADIUS);
            }
        }
        sums
    }

    fn assert_every_kernel_is_plain(bytes: &[u8]) {
        let expected = plain(bytes);
        assert_eq!(Tally::of(bytes).sums, expected);
        for set in crate::sets::all() {
            let mut sums = Sums::ZERO;
            portable::add(&mut sums, set, bytes);
            assert_eq!(sums, expected);
        }
    }

    #[test]
    fn extreme_bytes_overflow_nothing() {
        for pattern in [
            &[0][..],
            &[255],
            &[255, 255, 255, 0, 0, 0],
            &[255, 255, 255, 0, 0, 1],
        ] {
            assert_every_kernel_is_plain(&pattern.repeat(1_000_003 / pattern.len()));
        }
    }

    #[test]
    fn sums_stay_exact_far_past_32_bits() {
        let piece = Tally::of(&TestSource::Sticky.bytes(600, 1));
        let huge = (0..40).fold(piece.clone(), |tally, _| tally.clone().then(tally));
        for unit in [Unit::Byte, Unit::Bit] {
            let (small, large) = (piece.stats(unit).unwrap(), huge.stats(unit).unwrap());
            assert_eq!(large.samples, small.samples << 40);
            assert_eq!((large.mean, large.pi), (small.mean, small.pi));
            assert_eq!(large.serial_correlation, small.serial_correlation);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn kernels_and_pieces_match_the_plain_sums(
            seed: u64, length in 0..60_000usize, cut in 0..10_000usize, mask: u8,
        ) {
            let mut bytes = TestSource::Chacha20.bytes(length, seed);
            assert_every_kernel_is_plain(&bytes);
            bytes.iter_mut().for_each(|byte| *byte |= mask);
            assert_every_kernel_is_plain(&bytes);
            let (head, tail) = bytes.split_at(cut.min(length / 6) * 6);
            prop_assert_eq!(Tally::of(head).then(Tally::of(tail)), Tally::of(&bytes));
        }
    }
}

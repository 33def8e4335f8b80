//! The statistics of the permutation tests (5.1.1 to 5.1.11).

use std::borrow::Cow;
use std::cell::LazyCell;

use randlab_schema::stats::entropy::Statistic;

use super::compression::compressed_length;
use crate::Control;
use crate::simd::vectorized;
use crate::sp800_90b::Error;
use crate::sp800_90b::samples::{Samples, Sequence, histogram, pack};
use crate::sp800_90b::scatter::for_each_byte;

/// Samples, with their sum and median, which no shuffle changes.
pub struct DataSet<'a> {
    values: &'a [u8],
    binary: bool,
    sum: i64,
    /// The least value that is not below the median. For binary data, the greater of the two.
    upper_half: u8,
}

impl<'a> DataSet<'a> {
    pub fn new(samples: &'a Samples, symbols: &Sequence) -> Self {
        let (values, binary) = (samples.values(), symbols.is_binary());
        let rank = if binary {
            values.len() - 1
        } else {
            values.len() / 2
        };
        let mut seen = 0;
        let upper_half = histogram(values).iter().position(|count| {
            seen += count;
            seen > rank
        });
        Self {
            values,
            binary,
            sum: values.iter().map(|&value| i64::from(value)).sum(),
            upper_half: upper_half.unwrap_or(0) as u8,
        }
    }

    pub fn values(&self) -> &'a [u8] {
        self.values
    }

    /// The `wanted` statistics of `order`, which is the samples or a shuffle of them.
    pub fn measure(
        &self,
        order: &[u8],
        wanted: &[Statistic],
        control: &dyn Control,
    ) -> Result<Vec<f64>, Error> {
        let packed = LazyCell::new(|| self.conversion_two(order));
        let weights = LazyCell::new(|| self.conversion_one(order, &packed));
        let directions = LazyCell::new(|| {
            let steps = weights.iter().zip(&weights[1..]);
            Signs(steps.map(|(a, b)| u8::from(a <= b)).collect())
        });
        let halves = LazyCell::new(|| {
            Signs(
                order
                    .iter()
                    .map(|&v| u8::from(v >= self.upper_half))
                    .collect(),
            )
        });
        let collisions = LazyCell::new(|| Collisions::find(&packed));
        let lagged = |lag: usize| weights.get(lag..).unwrap_or_default();
        let measure = |statistic: &Statistic| {
            control.check()?;
            Ok(match *statistic {
                Statistic::Excursion => self.excursion(order),
                Statistic::DirectionalRuns => directions.runs() as f64,
                Statistic::LongestDirectionalRun => directions.longest_run() as f64,
                Statistic::IncreasesDecreases => directions.majority() as f64,
                Statistic::MedianRuns => halves.runs() as f64,
                Statistic::LongestMedianRun => halves.longest_run() as f64,
                Statistic::AverageCollision => {
                    collisions.span as f64 / collisions.count.max(1) as f64
                }
                Statistic::MaximumCollision => collisions.longest as f64,
                Statistic::Periodicity(lag) => matches(&weights, lagged(lag)) as f64,
                Statistic::Covariance(lag) => products(&weights, lagged(lag)) as f64,
                Statistic::Compression => compressed_length(order, control)? as f64,
            })
        };
        wanted.iter().map(measure).collect()
    }

    /// Binary data as bytes, the last padded with zeros (5.1). Other data stays as it is.
    fn conversion_two<'b>(&self, order: &'b [u8]) -> Cow<'b, [u8]> {
        if !self.binary {
            return order.into();
        }
        pack(order, self.upper_half).into()
    }

    /// Binary data as the count of ones in each byte (5.1). Other data stays as it is.
    fn conversion_one<'b>(&self, order: &'b [u8], packed: &[u8]) -> Cow<'b, [u8]> {
        if !self.binary {
            return order.into();
        }
        packed.iter().map(|byte| byte.count_ones() as u8).collect()
    }

    /// In whole numbers, scaled by the length, so that equal excursions compare equal.
    fn excursion(&self, order: &[u8]) -> f64 {
        let length = order.len() as i64;
        let (mut position, mut lowest, mut highest) = (0, 0, 0);
        for &value in order {
            position += i64::from(value) * length - self.sum;
            lowest = position.min(lowest);
            highest = position.max(highest);
        }
        highest.max(-lowest) as f64 / length as f64
    }
}

/// Ones and zeros that stand for +1 and -1. Never empty.
struct Signs(Vec<u8>);

impl Signs {
    fn runs(&self) -> usize {
        self.0.len() - matches(&self.0, &self.0[1..])
    }

    fn longest_run(&self) -> usize {
        let (mut run, mut longest) = (0, 0);
        for (a, b) in self.0.iter().zip(&self.0[1..]) {
            run = (run + 1) & usize::from(a ^ b).wrapping_sub(1);
            longest = run.max(longest);
        }
        longest + 1
    }

    fn majority(&self) -> usize {
        let ones = products(&self.0, &self.0) as usize;
        ones.max(self.0.len() - ones)
    }
}

/// The stretches into which values fall if each ends at its first repeated value (5.1.7).
#[derive(Default)]
struct Collisions {
    count: usize,
    span: usize,
    longest: usize,
}

impl Collisions {
    fn find(values: &[u8]) -> Self {
        const CHUNK: usize = 16;

        // For each value, how many values had been read when it was last seen.
        let (mut found, mut seen_by) = (Self::default(), [0; 256]);
        let (chunks, rest) = values.as_chunks::<CHUNK>();
        for (start, chunk) in (0..).step_by(CHUNK).zip(chunks) {
            match start + CHUNK - found.span > found.longest {
                true => found.read::<true>(start, chunk, &mut seen_by),
                false => found.read::<false>(start, chunk, &mut seen_by),
            }
        }
        found.read::<true>(values.len() - rest.len(), rest, &mut seen_by);
        found
    }

    #[inline(always)]
    fn read<const MAY_BE_LONGEST: bool>(
        &mut self,
        start: usize,
        values: &[u8],
        seen_by: &mut [usize; 256],
    ) {
        for_each_byte(
            values,
            #[inline(always)]
            |at, value| {
                let read = start + at + 1;
                let repeated =
                    self.span < std::mem::replace(&mut seen_by[usize::from(value)], read);
                let span = std::hint::select_unpredictable(repeated, read, self.span);
                self.count += usize::from(repeated);
                if MAY_BE_LONGEST {
                    self.longest = self.longest.max(span - self.span);
                }
                self.span = span;
            },
        );
    }
}

/// How many places hold the same value in both. A chunk of 224 is the most whole 32-byte vectors
/// whose count fits in a byte, and sums of bytes vectorise well.
fn matches(a: &[u8], b: &[u8]) -> usize {
    let mut count = 0;
    vectorized!(|| for (a, b) in a.chunks(224).zip(b.chunks(224)) {
        let equal = a.iter().zip(b).map(|(a, b)| u8::from(a == b));
        count += usize::from(equal.fold(0, u8::wrapping_add));
    });
    count
}

/// The sum of products, place by place.
fn products(a: &[u8], b: &[u8]) -> u64 {
    let mut sum = 0;
    vectorized!(|| for (a, b) in a.chunks(1 << 16).zip(b.chunks(1 << 16)) {
        let terms = a.iter().zip(b).map(|(&a, &b)| u32::from(a) * u32::from(b));
        sum += u64::from(terms.fold(0, u32::wrapping_add));
    });
    sum
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Unattended;
    use crate::sp800_90b::strategies::{config, samples};

    fn run_lengths(signs: impl Iterator<Item = bool>) -> Vec<f64> {
        let signs: Vec<bool> = signs.collect();
        signs
            .chunk_by(|a, b| a == b)
            .map(|run| run.len() as f64)
            .collect()
    }

    fn plain(samples: &Samples, statistic: Statistic) -> f64 {
        let real = |values: &[u8]| Vec::from_iter(values.iter().copied().map(f64::from));
        let (raw, symbols) = (real(samples.values()), samples.symbols());
        let ranks = real(&symbols.symbols);
        let mut sorted = ranks.clone();
        sorted.sort_by(f64::total_cmp);
        let mut median = sorted[(raw.len() - 1) / 2].midpoint(sorted[raw.len() / 2]);
        let (mut one, mut two) = (raw.clone(), raw.clone());
        if symbols.is_binary() {
            median = 0.5;
            one = ranks.chunks(8).map(|bits| bits.iter().sum()).collect();
            let place = |(i, bit): (usize, &f64)| bit * f64::from(128 >> i);
            two = ranks
                .chunks(8)
                .map(|bits| bits.iter().enumerate().map(place).sum())
                .collect();
        }
        let rises = || one.windows(2).map(|pair| pair[0] <= pair[1]);
        let halves = run_lengths(ranks.iter().map(|&rank| rank >= median));
        let (mut stretches, mut stretch) = (Vec::new(), Vec::new());
        for value in two {
            if stretch.contains(&value) {
                stretches.push(std::mem::take(&mut stretch).len() as f64 + 1.0);
            } else {
                stretch.push(value);
            }
        }
        let greatest = |values: Vec<f64>| values.into_iter().fold(0.0, f64::max);
        let lagged = |lag| one.iter().zip(one.iter().skip(lag));
        let sum_to = |end: usize| raw[..end].iter().sum::<f64>();
        let mean = sum_to(raw.len()) / raw.len() as f64;
        let distance = |end| (sum_to(end) - end as f64 * mean).abs();
        match statistic {
            Statistic::Excursion => greatest((1..=raw.len()).map(distance).collect()),
            Statistic::DirectionalRuns => run_lengths(rises()).len() as f64,
            Statistic::LongestDirectionalRun => greatest(run_lengths(rises())),
            Statistic::IncreasesDecreases => {
                let count = |sign| rises().filter(|&rise| rise == sign).count();
                count(true).max(count(false)) as f64
            }
            Statistic::MedianRuns => halves.len() as f64,
            Statistic::LongestMedianRun => greatest(halves),
            Statistic::AverageCollision => {
                stretches.iter().sum::<f64>() / stretches.len().max(1) as f64
            }
            Statistic::MaximumCollision => greatest(stretches),
            Statistic::Periodicity(lag) => lagged(lag).filter(|(a, b)| a == b).count() as f64,
            Statistic::Covariance(lag) => lagged(lag).map(|(a, b)| a * b).sum(),
            Statistic::Compression => {
                let words: Vec<String> = samples.values().iter().map(u8::to_string).collect();
                let text = words.join(" ");
                let mut encoder =
                    bzip2::read::BzEncoder::new(text.as_bytes(), bzip2::Compression::new(5));
                std::io::copy(&mut encoder, &mut std::io::sink()).unwrap() as f64
            }
        }
    }

    proptest! {
        #![proptest_config(config(100))]

        #[test]
        fn statistics_equal_their_plain_twins(samples in samples(20..700)) {
            let data = DataSet::new(&samples, &samples.symbols());
            let plain = Statistic::ALL.map(|statistic| (statistic, plain(&samples, statistic)));
            crate::simd::on_each_instruction_set(|| {
                let fast = data.measure(samples.values(), &Statistic::ALL, &Unattended).unwrap();
                for ((statistic, plain), fast) in plain.into_iter().zip(fast) {
                    assert!((fast - plain).abs() < 1e-9, "{statistic}: {fast}, not {plain}");
                }
            });
        }
    }
}

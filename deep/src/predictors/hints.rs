//! Guesses a sample from several hints, each a byte that some rule has made of earlier samples.
//!
//! What a hint says of the sample is learnt by counting, and the hints are taken to be independent.
//! So a rule need not give the sample itself: one bit of it will do, or a sum that is only near it,
//! and the bits that no rule speaks of are guessed from their bias.

/// The weight of a value's overall share, as a number of samples, beside its counts after a hint.
const PRIOR_SAMPLES: f32 = 8.0;

/// Scores are logarithms in units of 1 / 64, so that a dozen add up within 16 bits.
const UNITS: f64 = 64.0;

/// The scores are renewed after this many samples, then at each doubling up to the longest wait.
const FIRST_WAIT: usize = 64;
const LONGEST_WAIT: usize = 1 << 17;

pub struct Combiner {
    /// The number of values that a sample has.
    values: usize,
    totals: Vec<f32>,
    /// For each hint, a row for each of its 256 values.
    counts: Vec<Vec<f32>>,
    /// ln of each value's share, and for each hint ln of the factor by which it changes that.
    prior: Vec<i16>,
    scores: Vec<Vec<i16>>,
    seen: usize,
    next_renewal: usize,
}

impl Combiner {
    pub fn new(width: u32, hints: usize) -> Self {
        let values = 1 << width;
        Self {
            values,
            totals: vec![0.5; values],
            counts: vec![vec![0.0; 256 * values]; hints],
            prior: vec![0; values],
            scores: vec![vec![0; 256 * values]; hints],
            seen: 0,
            next_renewal: FIRST_WAIT,
        }
    }

    /// A guess at each of `samples`, from the `hints` at it. Each is learnt from afterwards.
    pub fn guesses(&mut self, hints: &[&[u8]], samples: &[u8]) -> Vec<u8> {
        let mut sums = self.prior.clone();
        let guess_and_learn = |(at, &sample): (usize, &u8)| {
            sums.copy_from_slice(&self.prior);
            for ((hint, scores), counts) in hints.iter().zip(&self.scores).zip(&mut self.counts) {
                let row = usize::from(hint[at]) * self.values;
                sums.iter_mut()
                    .zip(&scores[row..])
                    .for_each(|(sum, score)| *sum += score);
                counts[row + usize::from(sample)] += 1.0;
            }
            // The value rides in the low bits, so that one maximum finds it.
            let ranked = sums
                .iter()
                .enumerate()
                .map(|(value, &sum)| i32::from(sum) << 8 | value as i32);
            let guess = ranked.fold(i32::MIN, i32::max) as u8;
            self.totals[usize::from(sample)] += 1.0;
            self.seen += 1;
            if self.seen == self.next_renewal {
                self.renew();
            }
            guess
        };
        samples.iter().enumerate().map(guess_and_learn).collect()
    }

    fn renew(&mut self) {
        let all: f32 = self.totals.iter().sum();
        let shares = Vec::from_iter(self.totals.iter().map(|total| total / all));
        // In single precision, one system's logarithm would now and then give another score.
        let score = |ratio: f32| (UNITS * f64::from(ratio).ln()) as i16;
        self.prior = shares.iter().copied().map(score).collect();
        for (counts, scores) in self.counts.iter().zip(&mut self.scores) {
            for (counts, scores) in counts
                .chunks(self.values)
                .zip(scores.chunks_mut(self.values))
            {
                let row: f32 = counts.iter().sum();
                for value in (0..self.values).filter(|_| row > 0.0) {
                    scores[value] = score(
                        (counts[value] / shares[value] + PRIOR_SAMPLES) / (row + PRIOR_SAMPLES),
                    );
                }
            }
        }
        self.next_renewal += self.seen.min(LONGEST_WAIT);
        if self.seen > LONGEST_WAIT {
            self.totals
                .iter_mut()
                .for_each(|total| *total = *total / 2.0 + 0.25);
            self.counts
                .iter_mut()
                .flatten()
                .for_each(|count| *count /= 2.0);
        }
    }
}

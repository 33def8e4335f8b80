//! What the predictors that search for a rule have in common.

use randlab_schema::assessment::{Predictor, Rule};

use super::hints::Combiner;
use super::tally::Tally;

/// A rule is kept or dropped by how it does on this many of the latest samples, at most.
pub const CHECKED: usize = 4096;

/// With fewer earlier samples, no rule is looked for.
const LEAST_LEARNT: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    Quick,
    Thorough,
}

/// A kind of rule, and those of that kind that hold at present.
pub trait Rules {
    fn name(&self) -> Predictor;

    /// Checks its rules on the latest of the `earlier` samples, looks for better ones, and says
    /// whether they have changed. The plain predictors have lately got each bit wrong in `missed` of them.
    fn learn(&mut self, earlier: &[u8], effort: Effort, missed: &[f64]) -> bool;

    /// What each rule makes of the samples before each of `samples[from..]`.
    fn hints(&self, samples: &[u8], from: usize) -> Vec<Vec<u8>>;

    fn describe(&self) -> Rule;

    /// The bits, if any, that the hints give outright: one each, in the hint's own lowest bit.
    fn given_bits(&self) -> Vec<u32> {
        Vec::new()
    }
}

/// Guesses by one kind of rule, for as long as it finds any.
pub struct Follower {
    rules: Box<dyn Rules>,
    width: u32,
    combiner: Option<Combiner>,
    /// For each bit, the share of the last stretch in which the plain guess had it wrong.
    missed: Vec<f64>,
    /// For guesses at whole samples, and then at 1, 2 and more of their bits alone.
    pub tallies: Vec<Tally>,
}

impl Follower {
    pub fn new(rules: impl Rules + 'static, width: u32, samples: u64) -> Self {
        let tally = |bits: u32| {
            let mut tally = Tally::new(rules.name(), samples);
            tally.unguessed_bits = if bits == 0 { 0 } else { width - bits };
            tally
        };
        let tallies = (0..=width).map(tally).collect();
        Self {
            rules: Box::new(rules),
            width,
            combiner: None,
            missed: vec![1.0; width as usize],
            tallies,
        }
    }

    /// Guesses `samples[from..]`, which start at `position` in the capture. The `plain` guesses of
    /// another predictor are one more hint, for the bits of which the rules say nothing.
    pub fn follow(
        &mut self,
        samples: &[u8],
        from: usize,
        position: u64,
        effort: Effort,
        plain: &[u8],
    ) {
        if from >= LEAST_LEARNT && self.rules.learn(&samples[..from], effort, &self.missed) {
            self.combiner = None;
        }
        let (hints, fresh) = (self.rules.hints(samples, from), &samples[from..]);
        for (bit, missed) in self.missed.iter_mut().enumerate() {
            let wrong = plain
                .iter()
                .zip(fresh)
                .map(|(a, b)| u32::from((a ^ b) >> bit & 1));
            *missed = f64::from(wrong.sum::<u32>()) / fresh.len() as f64;
        }
        if hints.is_empty() {
            return;
        }
        let mut rule = self.rules.describe();
        let all = Vec::from_iter(hints.iter().map(Vec::as_slice).chain([plain]));
        let combiner = self
            .combiner
            .get_or_insert_with(|| Combiner::new(self.width, all.len()));
        self.tallies[0].add(position, &combiner.guesses(&all, fresh), fresh, &rule);

        // Guessing the other bits at random would add chance to the figure, so they count in full.
        let bits = self.rules.given_bits();
        if !bits.is_empty() {
            let mut guesses = fresh.to_vec();
            for (hints, bit) in hints.iter().zip(&bits) {
                for (guess, hint) in guesses.iter_mut().zip(hints) {
                    *guess = *guess & !(1 << bit) | (hint & 1) << bit;
                }
            }
            rule.bits_alone = bits.len() < self.width as usize;
            self.tallies[bits.len()].add(position, &guesses, fresh, &rule);
        }
    }
}

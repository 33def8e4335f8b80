//! From a predictor's hits to the most entropy that the samples can have.
//!
//! If no sample can be guessed with a chance above p, whatever came before it, the hits in any
//! window are at most binomial. So Chernoff's bound gives the least p that each window allows, and
//! the windows are paid for by Bonferroni's.

use randlab_schema::assessment::{Prediction, Predictor, Rule};

use crate::tails;

/// The chance, at most, that any bound on a capture is below its true min-entropy.
const RISK: f64 = 1e-4;

/// No capture has more tallies than this, over all predictors.
const TALLIES: f64 = 24.0;

/// Windows start and end this many samples apart, or at the end of a stretch.
const CELL: usize = 512;

/// The counts up to some sample.
#[derive(Clone, Copy, Default)]
struct Mark {
    position: u64,
    cells: u64,
    guesses: u64,
    hits: u64,
}

pub struct Tally {
    name: Predictor,
    /// The bits of a sample that the guesses leave out, and that count in full.
    pub unguessed_bits: u32,
    /// ln of the share of [`RISK`] that one window has.
    ln_level: f64,
    now: Mark,
    /// Where windows start: about two marks for each doubling of their age.
    starts: Vec<Mark>,
    /// The highest chance of a hit that any window has shown, with that window and its rule.
    chance: f64,
    best: Option<(Mark, Mark, Rule)>,
}

impl Tally {
    /// For a capture of this many samples.
    pub fn new(name: Predictor, samples: u64) -> Self {
        // The short stretches at the ends of a capture add a few cells.
        let cells = samples as f64 / CELL as f64 + 32.0;
        let windows = cells * 2.0 * (cells.log2() + 1.0);
        Self {
            name,
            unguessed_bits: 0,
            ln_level: (RISK / TALLIES / windows).ln(),
            now: Mark::default(),
            starts: Vec::new(),
            chance: 0.0,
            best: None,
        }
    }

    /// Scores the `guesses` at `samples`, which start at `position`, and returns their hits.
    pub fn add(&mut self, mut position: u64, guesses: &[u8], samples: &[u8], rule: &Rule) -> u64 {
        let before = self.now.hits;
        for (guesses, samples) in guesses.chunks(CELL).zip(samples.chunks(CELL)) {
            self.starts.push(Mark {
                position,
                ..self.now
            });
            let hits = guesses.iter().zip(samples).filter(|(a, b)| a == b).count();
            position += guesses.len() as u64;
            self.now = Mark {
                position,
                cells: self.now.cells + 1,
                guesses: self.now.guesses + guesses.len() as u64,
                hits: self.now.hits + hits as u64,
            };
            let cells = self.now.cells;
            (self.starts).retain(|start| {
                (cells - start.cells - 1).unbounded_shr(start.cells.trailing_zeros()) < 4
            });
            for &start in &self.starts {
                let [hits, guesses] = between(start, self.now);
                let is_too_low = |chance: f64| {
                    hits > chance * guesses
                        && tails::binomial(hits, guesses, chance) < self.ln_level
                };
                if is_too_low(self.chance.max(LEAST_CHANCE)) {
                    self.chance = last_true(self.chance, hits / guesses, is_too_low);
                    self.best = Some((start, self.now, rule.clone()));
                }
            }
        }
        self.now.hits - before
    }

    /// None if the hits were too few to show anything.
    pub fn bound(&self, capture: &str) -> Option<Prediction> {
        let (start, end, rule) = self.best.clone()?;
        let [hits, guesses] = between(start, end);
        Some(Prediction {
            name: self.name,
            capture: capture.to_owned(),
            hit_rate: hits / guesses,
            min_entropy: f64::from(self.unguessed_bits) - self.chance.log2(),
            first_sample: start.position,
            samples: end.position - start.position,
            rule,
        })
    }
}

/// A bound above ten bits says nothing of samples that have at most eight.
const LEAST_CHANCE: f64 = 1.0 / 1024.0;

/// The hits and the guesses.
fn between(start: Mark, end: Mark) -> [f64; 2] {
    [end.hits - start.hits, end.guesses - start.guesses].map(|count| count as f64)
}

/// By bisection, from below.
fn last_true(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    while high - low > 1e-7 {
        match low.midpoint(high) {
            middle if holds(middle) => low = middle,
            middle => high = middle,
        }
    }
    low
}

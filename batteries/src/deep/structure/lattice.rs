//! Finds small weights that keep a sum of successive words near a constant, modulo their range.
//!
//! Every congruential generator has such weights, whatever its modulus and however it is
//! truncated, and so do those built on carries, or on sums of rotated words. The state that can be
//! seen through grows with the number of words in the sum.

use randlab_schema::stats::deep::{Finding, Structure, TestId, View, WordSize};
use rayon::prelude::*;

use super::closeness;
use super::reduction::{centred, short_weights};
use super::search::{Search, last, strongest};
use crate::deep::block::read_words;
use crate::deep::test::Look;

/// The rule applies to differences of words this far apart. That removes any constant, and lets
/// two or four interleaved generators show.
const PERIOD: usize = 4;

/// The most and the fewest sums that confirm a rule.
const FRESH: usize = 256;
const FEWEST_FRESH: usize = 8;

/// A search for weights on `terms` words, fitted to `rows` stretches of the stream.
#[derive(Clone, Copy)]
struct Reach {
    terms: usize,
    rows: usize,
    halves: bool,
}

impl Reach {
    /// A state of about `terms` / 2 words is within reach. The cost grows as `terms` cubed.
    fn at(level: u32) -> Option<Self> {
        let (terms, rows) = match level {
            10 | 19 | 21 | 23 => (8, 12),
            14 | 24 | 25 | 27 | 29 => (12, 16),
            17 => (20, 22),
            22 => (28, 32),
            26 | 28 => (36, 40),
            30.. => (48, 48),
            _ => return None,
        };
        // A long sum over whole words of half the size covers the halves as well.
        Some(Self {
            terms,
            rows,
            halves: terms <= 12,
        })
    }

    fn training_words(self) -> usize {
        PERIOD * self.rows + self.terms
    }

    fn words(self) -> usize {
        self.training_words() + FRESH
    }
}

/// The bits of each word that are read as a number: at most 32.
#[derive(Clone, Copy)]
struct Field {
    view: View,
    lowest: u32,
    bits: u32,
}

impl Field {
    fn all(sizes: &[WordSize], halves: bool) -> Vec<Self> {
        let mut fields = Vec::new();
        for view in sizes.iter().flat_map(|&size| View::all(size)) {
            let parts: &[(u32, u32)] = match view.size {
                WordSize::Bits8 => &[(0, 8)],
                WordSize::Bits16 => &[(0, 16)],
                WordSize::Bits32 => &[(0, 32), (0, 16), (16, 16)],
                WordSize::Bits64 => &[(32, 32), (0, 32)],
            };
            let parts = if halves { parts } else { &parts[..1] };
            fields.extend(
                parts
                    .iter()
                    .map(|&(lowest, bits)| Self { view, lowest, bits }),
            );
        }
        fields
    }

    /// The differences of this field at [`PERIOD`] words, for the last `words` words.
    fn differences(self, sample: &[u8], words: usize) -> Vec<u32> {
        let mut values = Vec::new();
        read_words(
            last(sample, words * self.view.size.bytes()),
            self.view,
            &mut values,
        );
        let field = |word: u64| (word >> self.lowest) as u32;
        let pairs = values.iter().zip(values.iter().skip(PERIOD));
        pairs
            .map(|(&earlier, &later)| field(later).wrapping_sub(field(earlier)))
            .collect()
    }
}

/// Weights, and the fresh differences on which they are tried.
struct Rule {
    field: Field,
    /// Neither the first nor the last is zero.
    weights: Vec<i32>,
    fresh: Vec<u32>,
}

impl Rule {
    fn learn(field: Field, differences: &[u32], reach: Reach) -> Option<Self> {
        let (training, _) = differences.split_at(reach.training_words() - PERIOD);
        if !closeness::is_spread(differences.iter().copied(), field.bits) {
            return None;
        }
        let rows = training.windows(reach.terms).step_by(PERIOD);
        let weights = short_weights(&rows.map(<[u32]>::to_vec).collect::<Vec<_>>(), field.bits)?;
        let first = weights.iter().position(|&weight| weight != 0)?;
        let last = weights.iter().rposition(|&weight| weight != 0)?;
        Some(Self {
            field,
            weights: weights[first..=last].to_vec(),
            fresh: differences[training.len()..].to_vec(),
        })
    }

    fn sums(&self) -> impl Iterator<Item = u32> {
        self.fresh.windows(self.weights.len()).map(|window| {
            let terms = window.iter().zip(&self.weights);
            terms.fold(0u32, |sum, (&x, &weight)| {
                sum.wrapping_add(x.wrapping_mul(weight as u32))
            })
        })
    }

    /// With an odd weight among them, the sums of sound words are uniform and independent even
    /// though they overlap: modulo 2 they are the product with a polynomial that is not zero.
    /// So the weights' common power of two is divided out.
    fn ln_p(&self) -> f64 {
        let twos = self
            .weights
            .iter()
            .fold(0, |any, weight| any | weight)
            .trailing_zeros();
        let errors = self.sums().map(|sum| centred(sum, self.field.bits) >> twos);
        closeness::ln_p(errors, self.field.bits - twos)
    }

    fn look(&self, ln_p: f64) -> Look {
        Look::new(ln_p, || {
            let Field { view, lowest, bits } = self.field;
            let (terms, weight) = (self.weights.len(), self.weights[self.weights.len() - 1]);
            let pairs = self
                .sums()
                .zip(&self.fresh[terms - 1..])
                .map(|(sum, &difference)| {
                    let seen = difference.wrapping_mul(weight as u32);
                    [seen, seen.wrapping_sub(sum)]
                });
            let subject = format!("The change over {PERIOD} words, times {weight}");
            let structure = Structure::Lattice {
                view,
                bits: lowest..lowest + bits,
                weights: self.weights.clone(),
            };
            (
                Some(Finding::Structure(structure)),
                Some(closeness::picture(&subject, pairs, bits)),
            )
        })
    }
}

pub struct Lattices;

impl Search for Lattices {
    const ID: TestId = TestId::Lattice;

    fn sample_bytes(&self, level: u32) -> usize {
        Reach::at(level).map_or(0, |reach| 8 * reach.words())
    }

    fn examine(&self, sample: &[u8], level: u32, sizes: &[WordSize]) -> Option<Look> {
        let reach = Reach::at(level)?;
        let fewest = reach.training_words() + reach.terms + FEWEST_FRESH;
        let mut fields = Field::all(sizes, reach.halves);
        fields.retain(|field| sample.len() >= fewest * field.view.size.bytes());
        let tried = fields.par_iter().map(|&field| {
            let rule = Rule::learn(field, &field.differences(sample, reach.words()), reach);
            (rule.as_ref().map_or(0.0, Rule::ln_p), rule)
        });
        // Every other word of a generator obeys a rule about as closely as every word does.
        let (ln_p, rule) = strongest(tried.collect(), 0.75)?;
        Some(rule.map_or_else(Look::default, |rule| rule.look(ln_p)))
    }
}

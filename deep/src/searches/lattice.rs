//! Finds small weights that keep a sum of nearby words close to a constant, modulo their range.
//!
//! Every congruential generator has such weights, whatever its modulus and however it is
//! truncated, and so do those built on carries, or on sums of rotated words. The state that can be
//! seen through grows with the number of words in the sum.

use randlab_schema::diagnostics::Picture;
use rayon::prelude::*;

use super::FULL_REACH;
use super::closeness::{self, centred};
use super::meeting::Operation;
use super::reduction::short_weights;
use crate::block::read_words;
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Sample, Search, last};
use crate::word::{View, WordSize, Words};

pub const NOTE: Note = Note {
    name: "lattice",
    measures: "Whether a sum of nearby words with small weights stays close to a constant. \
               Lattice reduction finds the weights, and fresh words confirm them.",
    failure_suggests: "A congruential or multiply-with-carry generator, whatever its modulus.",
    needs: "About 1 kB. It searches samples, with sums of 20 words by 1 MiB and 48 from 8 \
               GiB.",
};

/// The rule applies to differences of words this far apart. That removes any constant, and lets
/// two or four interleaved generators show.
const PERIOD: usize = 4;

/// The most and the fewest sums that confirm a rule.
const FRESH: usize = 256;
const FEWEST_FRESH: usize = 8;

/// Which words a sum may take, and how many such sums the weights are fitted to.
struct Stencil {
    /// Places from the earliest word, in rising order.
    places: Vec<usize>,
    rows: usize,
}

impl Stencil {
    /// Words in a row. They see through a state of about half as many words.
    fn dense(terms: usize, rows: usize) -> Self {
        Self {
            places: (0..terms).collect(),
            rows,
        }
    }

    /// The words of multiply-with-carry: one, that `lag` before it, and the source of its carry.
    fn with_carry(lag: usize) -> Self {
        Self {
            places: vec![0, 1, lag + 1],
            rows: 5,
        }
    }

    /// Those that are tried on `field` at a level. The cost grows as the terms cubed.
    fn all(level: u32, field: Field) -> Vec<Self> {
        let whole = field.bits == field.view.size.bits();
        let dense = match level {
            13 if field.bits == 8 => Self::dense(12, 18),
            16 => Self::dense(20, 22),
            23 => Self::dense(28, 32),
            29 => Self::dense(36, 40),
            33 | FULL_REACH.. => Self::dense(48, 48),
            18 if whole => return (3..=14).map(|power| Self::with_carry(1 << power)).collect(),
            30 if whole && field.bits == 32 => return (8..=2_048).map(Self::with_carry).collect(),
            10 | 21 | 25.. => return vec![Self::dense(8, 12)],
            _ => return Vec::new(),
        };
        // A long sum over whole words of half the size covers the halves as well.
        Vec::from_iter(field.is_top().then_some(dense))
    }

    fn span(&self) -> usize {
        self.places.last().map_or(0, |last| last + 1)
    }

    fn training(&self) -> usize {
        PERIOD * (self.rows - 1) + self.span()
    }

    /// The words needed to learn a rule and to confirm it on `sums` sums.
    fn words(&self, sums: usize) -> usize {
        PERIOD + self.training() + self.span() + sums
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
    fn all(words: &Words) -> impl Iterator<Item = Self> {
        words
            .views()
            .flat_map(|view| {
                let parts: &[(u32, u32)] = match view.size {
                    WordSize::Bits8 => &[(0, 8)],
                    WordSize::Bits16 => &[(0, 16)],
                    WordSize::Bits32 => &[(0, 32), (0, 16), (16, 16)],
                    WordSize::Bits64 => &[(32, 32), (0, 32)],
                };
                parts
                    .iter()
                    .map(move |&(lowest, bits)| Self { view, lowest, bits })
            })
            // A word's lower half is its upper half at another shift.
            .filter(|field| {
                !words.is_shifted || field.lowest + field.bits == field.view.size.bits()
            })
    }

    /// Whether it is as much of the word as can be read.
    fn is_top(self) -> bool {
        let size = self.view.size.bits();
        self.bits == size.min(32) && self.lowest + self.bits == size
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
struct Rule<'a> {
    field: Field,
    /// Each weight that is not zero, after its place. There is at least one.
    terms: Vec<(usize, i32)>,
    fresh: &'a [u32],
    span: usize,
}

impl<'a> Rule<'a> {
    fn learn(field: Field, differences: &'a [u32], stencil: &Stencil) -> Option<Self> {
        let (training, fresh) = differences.split_at(stencil.training());
        let row = |window: &[u32]| stencil.places.iter().map(|&place| window[place]).collect();
        let rows: Vec<_> = training
            .windows(stencil.span())
            .step_by(PERIOD)
            .map(row)
            .collect();
        let terms = stencil
            .places
            .iter()
            .copied()
            .zip(short_weights(&rows, field.bits)?);
        let terms = terms.filter(|&(_, weight)| weight != 0).collect();
        Some(Self {
            field,
            terms,
            fresh,
            span: stencil.span(),
        })
    }

    /// Each fresh sum, and the last of its terms.
    fn sums(&self) -> impl ExactSizeIterator<Item = (u32, u32)> {
        self.fresh.windows(self.span).take(FRESH).map(|window| {
            let terms = self
                .terms
                .iter()
                .map(|&(place, weight)| window[place].wrapping_mul(weight as u32));
            terms.fold((0u32, 0), |(sum, _), term| (sum.wrapping_add(term), term))
        })
    }

    /// With an odd weight among them, the sums of sound words are uniform and independent even
    /// though they overlap: modulo 2 they are the product with a polynomial that is not zero.
    /// So the weights' common power of two is divided out.
    fn ln_p(&self) -> f64 {
        let twos = self
            .terms
            .iter()
            .fold(0, |any, term| any | term.1)
            .trailing_zeros();
        let errors = self
            .sums()
            .map(|(sum, _)| centred(sum, self.field.bits) >> twos);
        closeness::ln_p(errors, self.field.bits - twos)
    }

    /// The evidence in one sum, by which words of different sizes can be compared.
    fn closeness(&self) -> f64 {
        -self.ln_p() / self.sums().len() as f64
    }

    fn describe(&self) -> (Option<Finding>, Option<Picture>) {
        let Field { view, lowest, bits } = self.field;
        let (newest, leading) = self.terms[self.terms.len() - 1];
        let terms = self.terms.iter().rev().map(|&(place, weight)| {
            let operation = match weight.signum() == leading.signum() {
                true => Operation::Plus,
                false => Operation::Minus,
            };
            (operation, weight.unsigned_abs().into(), newest - place)
        });
        let sentence = format!(
            "{} lie on a lattice. Modulo 2^{bits}, {} keeps coming near the same values.",
            closeness::part(view, &(lowest..lowest + bits)),
            closeness::formula(terms)
        );
        let meaning = "Congruential and multiply-with-carry generators do this, as do others that \
                       only add, multiply and rotate. Earlier words give away part of the next, so \
                       the source is unfit for keys. Points made from successive words fall on \
                       parallel planes: the smaller the weights, the more that can skew a simulation.";
        let finding = Finding::new(Kind::Rule, sentence, meaning);
        let subject = format!("The change in x[n] over {PERIOD} words, times {leading}");
        let pairs = self
            .sums()
            .map(|(sum, seen)| [seen, seen.wrapping_sub(sum)]);
        closeness::describe(finding, &subject, &pairs.collect::<Vec<_>>(), bits)
    }
}

pub struct Lattices;

impl Search for Lattices {
    fn sample_bytes(&self, level: u32) -> usize {
        let bytes = |field: Field| {
            let stencils = Stencil::all(level, field);
            Some(stencils.last()?.words(FRESH) * field.view.size.bytes())
        };
        Field::all(&Words::new(None, None))
            .filter_map(bytes)
            .fold(0, usize::max)
    }

    fn examine(&self, sample: &Sample, level: u32, words: &Words) -> Option<Look> {
        let sample = sample.bytes;
        let mut searches = Vec::new();
        for field in Field::all(words) {
            let mut stencils = Stencil::all(level, field);
            stencils.retain(|stencil| {
                stencil.words(FEWEST_FRESH) * field.view.size.bytes() <= sample.len()
            });
            if let Some(words) = stencils.iter().map(|stencil| stencil.words(FRESH)).max() {
                searches.push((field, field.differences(sample, words), stencils));
            }
        }
        let tries = searches
            .iter()
            .map(|(.., stencils)| stencils.len())
            .reduce(|a, b| a + b)?;
        searches.retain(|(field, differences, _)| {
            closeness::is_spread(differences.iter().copied(), field.bits)
        });
        let rules = searches
            .par_iter()
            .flat_map_iter(|(field, differences, stencils)| {
                let rules = stencils
                    .iter()
                    .filter_map(|stencil| Rule::learn(*field, differences, stencil));
                rules.map(|rule| (rule.ln_p(), rule))
            });
        let rules: Vec<_> = rules.collect();
        let least = rules.iter().map(|(ln_p, _)| *ln_p).fold(0.0, f64::min);
        Some(Look::new(tails::least_of(least, tries as f64), || {
            // Every other word obeys a rule about as closely as every word, so the first is named.
            let notable = rules.iter().filter(|(ln_p, _)| *ln_p <= Look::LN_NOTABLE);
            let mut notable = notable.map(|(_, rule)| rule);
            let closest = notable.clone().map(Rule::closeness).fold(0.0, f64::max);
            let named = notable.find(|rule| rule.closeness() >= 0.85 * closest);
            named.map_or((None, None), Rule::describe)
        }))
    }
}

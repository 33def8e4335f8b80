//! How often each value comes.

use std::f64::consts::PI;

use randlab_schema::ValueKind;
use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{counted, grouped};
use serde::{Deserialize, Serialize};

use super::share::{MOST_BARS, Share, furthest, histogram_of_shares};
use super::{Values, add_all, kind};
use crate::block::Block;
use crate::finding::Finding;
use crate::tails;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "value_counts",
    measures: "The count of each value or character against its chance, and whether the counts \
               together are too uneven or too even.",
    failure_suggests: "A loaded die, an end of the range that is off by one, or a wrong law.",
    needs: "A range, an alphabet or a discrete law of up to 131,072 values.",
};

pub const MOST_VALUES: u128 = 1 << 17;

#[derive(Serialize, Deserialize)]
pub struct Counts {
    values: Values,
    counts: Vec<u64>,
}

impl Counts {
    pub fn new(values: Values) -> Option<Self> {
        let is_discrete = match values.kind() {
            ValueKind::Law { .. } => values.table().is_some(),
            _ => values.is_uniform(),
        };
        let counts = (is_discrete && values.size() <= MOST_VALUES)
            .then(|| vec![0; values.size() as usize])?;
        Some(Self { values, counts })
    }

    fn shares(&self) -> Vec<Share> {
        let total = self.counts.iter().sum();
        let share = |(&count, class)| Share::new(count, total, self.values.chance(class, 0));
        self.counts.iter().zip(0..).map(share).collect()
    }

    fn picture(&self, shares: &[Share], class: usize) -> Picture {
        let values = &self.values;
        let (label, first) = match values.kind() {
            ValueKind::Range(_) | ValueKind::Law { .. } => ("Value", values.number(0)),
            ValueKind::Tokens { .. } => ("Character, by its place in the alphabet", 1.0),
            ValueKind::Uuids => ("Byte", 0.0),
            _ => ("Step from 0 to 1", 0.0),
        };
        histogram_of_shares(label, shares, first, class)
    }

    fn cause(&self, shares: &[Share]) -> String {
        let size = shares.len();
        let high = shares
            .iter()
            .filter(|share| share.ln_p_of_surplus() < -4.0)
            .count();
        match self.values.table() {
            Some(_) => "The sampler follows another law: it may be an approximation, have other \
                        parameters, or count from another number."
                .to_owned(),
            None if size < 256 && high > 1 && high == 256 % size => format!(
                "{high} of them come too often, and {high} is the remainder of 256 by {size}: the \
                 usual cause is a random byte modulo {size}. Throw away the bytes from {} up.",
                256 - high
            ),
            None => "They are not all equally likely, so some guesses are better than others."
                .to_owned(),
        }
    }
}

/// A bound on the chance of counts this even: that of the likeliest counts, times the number of ways
/// to come as near to them. Those lie in a ball, on a lattice whose cells have a volume of
/// sqrt(size) and reach no further than sqrt(size) / 2.
fn ln_p_of_evenness(counts: &[u64], total: u64) -> f64 {
    let (size, total) = (counts.len() as f64, total as f64);
    let (mean, half_dimension) = (total / size, (size - 1.0) / 2.0);
    let squares: f64 = counts
        .iter()
        .map(|&count| (count as f64 - mean).powi(2))
        .sum();
    let radius = squares.sqrt() + size.sqrt() / 2.0;
    let ball = half_dimension * (PI * radius * radius).ln() - libm::lgamma(half_dimension + 1.0);
    let likeliest = libm::lgamma(total + 1.0) - size * libm::lgamma(mean + 1.0) - total * size.ln();
    likeliest + ball - size.ln() / 2.0
}

impl Test for Counts {
    type Summary = Vec<u64>;

    fn sum_up(&self, block: &Block) -> Vec<u64> {
        let mut counts = vec![0; self.counts.len()];
        for &class in self.values.classes(block, self.values.span(block)).iter() {
            counts[class as usize] += 1;
        }
        counts
    }

    fn merge(&mut self, _: &[Block], summaries: Vec<Vec<u64>>) {
        add_all(&mut self.counts, &summaries);
    }

    fn portrait(&self) -> Option<(&'static str, Picture)> {
        let picture = || ("The count of each value", self.picture(&self.shares(), 0));
        (self.counts.len() <= MOST_BARS).then(picture)
    }

    fn look(&self) -> Option<Look> {
        let (values, total) = (&self.values, self.counts.iter().sum());
        let shares = self.shares();
        let (ln_p, (worst, class)) = furthest(shares.iter().copied().zip(0..))?;
        let noun = values.noun();
        let look = |ln_p, finding: &dyn Fn() -> (String, String)| {
            Look::new(ln_p, || {
                let (sentence, meaning) = finding();
                let picture = self.picture(&shares, class as usize);
                (
                    Some(Finding::new(
                        kind(values.coding.row == 1),
                        sentence,
                        meaning,
                    )),
                    Some(picture),
                )
            })
        };
        let uneven = || {
            let sentence = format!("The {noun} {} comes {}.", values.name(class), worst.text());
            (sentence, self.cause(&shares))
        };
        if !values.is_uniform() {
            return Some(look(ln_p, &uneven));
        }
        let all = tails::uneven_rows(&self.counts, shares.len());
        let spread = || {
            let missing = self.counts.iter().filter(|&&count| count == 0).count() as u64;
            let sentence = format!(
                "The {noun}s come unevenly: {} of {} never come, and {} comes {}.",
                grouped(missing),
                grouped(shares.len() as u64),
                values.name(class),
                worst.text()
            );
            if missing > 1 {
                (sentence, self.cause(&shares))
            } else {
                uneven()
            }
        };
        let even = || {
            let (least, most) = (self.counts.iter().min(), self.counts.iter().max());
            let sentence = format!(
                "The {noun}s come too evenly: each from {} to {}.",
                grouped(*least.unwrap_or(&0)),
                counted(*most.unwrap_or(&0), "time")
            );
            let meaning = "They seem to be dealt from a deck or taken in turn, so the later ones can be guessed.";
            (sentence, meaning.to_owned())
        };
        Look::strongest([
            look(ln_p, &uneven),
            look(all, &spread),
            look(ln_p_of_evenness(&self.counts, total), &even),
        ])
    }
}

//! HammingIndep and HammingCorr: whether the weights of successive blocks are independent.

use super::{Class, chance_of_ones, fit};
use crate::simd::vectorized;
use crate::special::normal_cdf;

pub(super) struct Weights {
    /// How often each pair of weights occurs in blocks of 16 bits, and of 32, row by row.
    of_halves: Vec<u64>,
    of_words: Vec<u64>,
    /// Of the words' weights less 16: the sum of the products of neighbours, and the last.
    products: i64,
    last: i64,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            of_halves: vec![0; 17 * 17],
            of_words: vec![0; 33 * 33],
            products: 0,
            last: 0,
        }
    }
}

impl Weights {
    pub fn add(&mut self, bytes: &[u8]) {
        let (of_halves, of_words) = (
            &mut self.of_halves[..17 * 17],
            &mut self.of_words[..33 * 33],
        );
        (self.products, self.last) = vectorized!(|| {
            let (mut products, mut last) = (self.products, self.last);
            let (pairs, odd) = bytes.as_chunks().0.as_chunks();
            for &[first, second] in pairs {
                let (first, second) = (weigh(first, of_halves), weigh(second, of_halves));
                of_words[(33 * first + second) as usize] += 1;
                let (first, second) = (i64::from(first) - 16, i64::from(second) - 16);
                products += (last + second) * first;
                last = second;
            }
            // Only the blocks of 16 bits take in an odd last word.
            if let &[word] = odd {
                weigh(word, of_halves);
            }
            (products, last)
        });
    }

    pub fn p_values(&self) -> [(String, f64); 3] {
        let independence = |bits: usize, counts: &[u64]| {
            let chance = |cell: usize| {
                chance_of_ones(bits, cell / (bits + 1)) * chance_of_ones(bits, cell % (bits + 1))
            };
            let (large, small): (Vec<Class>, _) =
                Class::all(counts, chance).partition(|class| class.is_large());
            let rest = small.into_iter().reduce(Class::join);
            let name = format!("HammingIndep, L = {bits}");
            (name, fit(large.into_iter().chain(rest)))
        };
        let neighbours = 2.0 * self.of_words.iter().sum::<u64>() as f64 - 1.0;
        // A word's weight has the variance 8.
        let z = self.products as f64 / (8.0 * neighbours.sqrt());
        [
            independence(16, &self.of_halves),
            independence(32, &self.of_words),
            ("HammingCorr, L = 32".to_owned(), normal_cdf(-z)),
        ]
    }
}

/// Gives the weight of a word, and counts those of its halves.
#[inline(always)]
fn weigh(word: [u8; 4], of_halves: &mut [u64]) -> u32 {
    let word = u32::from_le_bytes(word);
    let (first, second) = ((word & 0xffff).count_ones(), (word >> 16).count_ones());
    of_halves[(17 * first + second) as usize] += 1;
    first + second
}

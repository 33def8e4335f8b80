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
        vectorized!(|| {
            for &word in bytes.as_chunks().0 {
                let word = u32::from_be_bytes(word);
                let (first, second) = ((word >> 16).count_ones(), (word & 0xffff).count_ones());
                self.of_halves[(17 * first + second) as usize] += 1;
            }
            // The correlation too leaves out an odd last word.
            for &pair in bytes.as_chunks().0 {
                let pair = u64::from_be_bytes(pair);
                let (first, second) = ((pair >> 32).count_ones(), (pair as u32).count_ones());
                self.of_words[(33 * first + second) as usize] += 1;
                let (first, second) = (i64::from(first) - 16, i64::from(second) - 16);
                self.products += (self.last + second) * first;
                self.last = second;
            }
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

//! Borel normality: how evenly the disjoint blocks of one to four bits are spread.

use randlab_schema::stats::borel::{BLOCK_LENGTHS, Stats, scale};

/// Every block length divides this, so one histogram of such words serves them all.
const WORD_BITS: u32 = 12;

/// 2^30 words of 12 bits, so that a count of them fits in 32 bits.
const CHUNK_BYTES: usize = 6 << 28;

/// The count of each block value, for each block length, in a piece of the input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally([[u64; 16]; 4]);

impl Tally {
    /// Every piece but the last must be a multiple of three bytes long.
    pub fn of(piece: &[u8]) -> Self {
        let mut tally = Self::default();
        for chunk in piece.chunks(CHUNK_BYTES) {
            let mut words = [0u32; 1 << WORD_BITS];
            let (groups, rest) = chunk.as_chunks();
            for &[a, b, c, d, e, f] in groups {
                let head = u32::from_be_bytes([a, b, c, d]) as usize;
                let tail = u32::from_be_bytes([c, d, e, f]) as usize;
                for word in [head >> 20, head >> 8, tail >> 12, tail] {
                    words[word % (1 << WORD_BITS)] += 1;
                }
            }
            tally.add_words(&words);
            let rest_bits = rest
                .iter()
                .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            tally.add(rest_bits, 8 * rest.len() as u32);
        }
        tally
    }

    /// Counts the blocks in words with these counts, by summing over all the bits around a block.
    fn add_words(&mut self, words: &[u32; 1 << WORD_BITS]) {
        for (counts, length) in self.0.iter_mut().zip(BLOCK_LENGTHS) {
            let (mut sums, mut left) = (words.to_vec(), words.len());
            while left > 1 {
                // The first block of what is left chooses a part, and is then summed away.
                let (first, others) = sums[..left].split_at_mut(left >> length);
                left = first.len();
                counts[0] += u64::from(first.iter().sum::<u32>());
                for (count, part) in counts[1..].iter_mut().zip(others.chunks(left)) {
                    *count += u64::from(part.iter().sum::<u32>());
                    first
                        .iter_mut()
                        .zip(part)
                        .for_each(|(sum, more)| *sum += more);
                }
            }
        }
    }

    /// Counts the whole blocks in the low `width` bits of `word`.
    fn add(&mut self, word: u64, width: u32) {
        for (counts, length) in self.0.iter_mut().zip(BLOCK_LENGTHS) {
            for block in 1..=width / length {
                counts[(word >> (width - block * length)) as usize % (1 << length)] += 1;
            }
        }
    }

    /// The tally of this piece followed by `next`.
    pub fn then(mut self, next: Self) -> Self {
        for (count, more) in self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(next.0.as_flattened())
        {
            *count += more;
        }
        self
    }

    /// The result, unless the input was empty.
    pub fn stats(&self) -> Option<Stats> {
        let bits: u64 = self.0[0].iter().sum();
        let deviations: [f64; 4] = std::array::from_fn(|index| {
            let counts = &self.0[index][..1 << BLOCK_LENGTHS[index]];
            let (blocks, even) = (counts.iter().sum::<u64>() as f64, 1.0 / counts.len() as f64);
            let deviation = |&count: &u64| (count as f64 / blocks - even).abs();
            counts.iter().map(deviation).fold(0.0, f64::max)
        });
        (bits > 0).then(|| Stats {
            metric: deviations.into_iter().fold(0.0, f64::max) * scale(bits),
            deviations: Some(deviations),
        })
    }
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn pieces_of_any_length_match_a_count_bit_by_bit() {
        for length in (0..40).chain([10_001]) {
            let bytes = TestSource::Chacha20.bytes(length, length as u64);
            let bits: Vec<u8> = (0..8 * length)
                .map(|at| bytes[at / 8] >> (7 - at % 8) & 1)
                .collect();
            let mut plain = Tally::default();
            for (index, counts) in plain.0.iter_mut().enumerate() {
                for block in bits.chunks_exact(index + 1) {
                    counts[block.iter().fold(0, |sum, &bit| 2 * sum + usize::from(bit))] += 1;
                }
            }
            let (head, tail) = bytes.split_at(length / 7 * 3);
            assert_eq!(Tally::of(&bytes), plain);
            assert_eq!(Tally::of(head).then(Tally::of(tail)), plain);
            assert_eq!(plain.stats().is_none(), length == 0);
        }
    }
}

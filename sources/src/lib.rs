//! A good generator and seven flawed ones, for examples, known-answer checks and calibration.
//!
//! Every recording under `fixtures/` was made from these bytes, so they must never change.
//! The [`zoo`] has many more, with subtler faults.

pub mod zoo;

use std::io::{self, Read};

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use strum::{Display, EnumString, VariantArray};

/// Bytes made at a time, and the period of [`TestSource::Repeat`].
const CHUNK: usize = 65_536;

/// A generator. A shorter output is always a prefix of a longer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TestSource {
    /// The ChaCha20 keystream, keyed by the seed: the good source.
    Chacha20,
    /// The keystream with the top bit of every 64th byte set.
    Biased,
    /// The keystream, but in every 8th byte the top bit copies the bit before it.
    Sticky,
    /// The first 65,536 keystream bytes, over and over.
    Repeat,
    /// `x = 1664525 x + 1013904223 mod 2^32`, little-endian.
    Lcg32,
    /// Xorshift with shifts 13, 17 and 5, little-endian.
    Xorshift32,
    /// One 4-bit sample a byte: the ones among 15 keystream bits.
    Noise4,
    /// All zero.
    Zeros,
}

impl TestSource {
    /// The endless output for `seed`. Recordings use seed 1.
    pub fn reader(self, seed: u64) -> Generator {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Generator {
            source: self,
            keystream: ChaCha20Rng::from_seed(key),
            state: seed as u32,
            chunk: vec![0; CHUNK],
            position: CHUNK,
        }
    }

    /// The first `length` bytes for `seed`.
    pub fn bytes(self, length: usize, seed: u64) -> Vec<u8> {
        let mut generator = self.reader(seed);
        let mut bytes = Vec::with_capacity(length);
        while bytes.len() < length {
            generator.refill();
            bytes.extend_from_slice(&generator.chunk[..CHUNK.min(length - bytes.len())]);
        }
        bytes
    }
}

/// The endless output of a [`TestSource`].
pub struct Generator {
    source: TestSource,
    keystream: ChaCha20Rng,
    state: u32,
    chunk: Vec<u8>,
    position: usize,
}

impl Generator {
    fn refill(&mut self) {
        self.position = 0;
        match self.source {
            TestSource::Chacha20 => self.keystream.fill_bytes(&mut self.chunk),
            TestSource::Biased => {
                self.keystream.fill_bytes(&mut self.chunk);
                for group in self.chunk.chunks_exact_mut(64) {
                    group[63] |= 0x80;
                }
            }
            TestSource::Sticky => {
                self.keystream.fill_bytes(&mut self.chunk);
                for group in self.chunk.chunks_exact_mut(8) {
                    group[7] = (group[7] & 0x7f) | (group[6] << 7);
                }
            }
            TestSource::Repeat => {
                self.keystream.set_word_pos(0);
                self.keystream.fill_bytes(&mut self.chunk);
            }
            TestSource::Lcg32 => {
                self.fill_words(|x| x.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
            }
            TestSource::Xorshift32 => self.fill_words(|mut x| {
                x ^= x << 13;
                x ^= x >> 17;
                x ^ (x << 5)
            }),
            TestSource::Noise4 => {
                for pair in self.chunk.chunks_exact_mut(2) {
                    let word = self.keystream.next_u32();
                    pair[0] = (word & 0x7fff).count_ones() as u8;
                    pair[1] = ((word >> 16) & 0x7fff).count_ones() as u8;
                }
            }
            TestSource::Zeros => {}
        }
    }

    fn fill_words(&mut self, step: impl Fn(u32) -> u32) {
        for word in self.chunk.chunks_exact_mut(4) {
            self.state = step(self.state);
            word.copy_from_slice(&self.state.to_le_bytes());
        }
    }
}

impl Read for Generator {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position == CHUNK {
            self.refill();
        }
        let count = (&self.chunk[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_give_the_bytes_that_were_recorded() {
        let expected = [
            (TestSource::Chacha20, 4184991933),
            (TestSource::Biased, 1867549501),
            (TestSource::Sticky, 2234168765),
            (TestSource::Repeat, 399121285),
            (TestSource::Lcg32, 3457430103),
            (TestSource::Xorshift32, 1449862694),
            (TestSource::Noise4, 3822918337),
            (TestSource::Zeros, 0),
        ];
        for (source, digest) in expected {
            let bytes = source.bytes(200_001, 7);
            let fold = |sum: u32, &byte| sum.wrapping_mul(31).wrapping_add(u32::from(byte));
            assert_eq!(bytes.iter().fold(0, fold), digest, "{source}");

            let mut streamed = vec![0; bytes.len()];
            source.reader(7).read_exact(&mut streamed).unwrap();
            assert!(streamed == bytes, "{source}");
        }
    }
}

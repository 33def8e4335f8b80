//! One stream as 64-bit words, top bit first.

use std::ops::Range;

use pulp::{Arch, WithSimd};

use super::ShortInput;
use crate::sets;

/// A stream, and the instruction set that kernels use on it. Bits past the end read as zero.
#[derive(Clone, Debug)]
pub struct Bits {
    /// Ends with a spare zero word.
    words: Vec<u64>,
    len: usize,
    arch: Arch,
}

/// A word whose first `count` bits are set.
#[inline(always)]
pub fn leading(count: usize) -> u64 {
    if count >= 64 { !0 } else { !(!0 >> count) }
}

impl Default for Bits {
    fn default() -> Self {
        Self::with_arch(sets::best())
    }
}

impl Bits {
    pub(super) fn with_arch(arch: Arch) -> Self {
        Self {
            words: vec![0; 2],
            len: 0,
            arch,
        }
    }

    /// Replaces the stream by the `len` bits that start `offset` bits into `bytes`.
    pub fn load(&mut self, bytes: &[u8], offset: usize, len: usize) -> Result<(), ShortInput> {
        let needed_bits = offset.saturating_add(len);
        let available_bits = bytes.len().saturating_mul(8);
        let bytes = bytes
            .get(offset / 8..needed_bits.div_ceil(8))
            .ok_or(ShortInput {
                needed_bits,
                available_bits,
            })?;

        let (whole, rest) = bytes.as_chunks();
        let mut last = [0; 8];
        last[..rest.len()].copy_from_slice(rest);
        self.words.clear();
        self.words.reserve(whole.len() + 2);
        self.words
            .extend(whole.iter().map(|&word| u64::from_be_bytes(word)));
        self.words.extend([u64::from_be_bytes(last), 0]);
        if !offset.is_multiple_of(8) {
            for index in 0..=whole.len() {
                self.words[index] = self.word_at(64 * index + offset % 8);
            }
        }
        self.words.truncate(len / 64 + 1);
        self.words[len / 64] &= leading(len % 64);
        self.words.push(0);
        self.len = len;
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Runs `kernel` with this stream's instruction set. Only code inlined into it gains from that.
    #[inline(always)]
    pub fn vectorized<T>(&self, kernel: impl FnOnce() -> T) -> T {
        sets::run(self.arch, kernel)
    }

    /// Like [`Self::vectorized`], for a kernel that uses explicit vectors. They have at most 256 bits,
    /// as longer ones outgrow the cache. AVX-512 still gives more registers and instructions.
    #[inline(always)]
    pub fn with_vectors<K: WithSimd>(&self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        return match self.arch {
            Arch::V4(avx512) => avx512.vectorize(
                #[inline(always)]
                move || kernel.with_simd(*avx512),
            ),
            Arch::V3(avx2) => pulp::Simd::vectorize(avx2, kernel),
            _ => kernel.with_simd(pulp::Scalar::new()),
        };
        #[cfg(not(target_arch = "x86_64"))]
        self.arch.dispatch(kernel)
    }

    #[inline(always)]
    pub fn byte(&self, index: usize) -> u8 {
        let word = self.words.get(index / 8).unwrap_or(&0);
        (word << (index % 8 * 8) >> 56) as u8
    }

    /// The 64 bits from `position` on.
    #[inline(always)]
    pub fn word_at(&self, position: usize) -> u64 {
        match self.words.get(position / 64..position / 64 + 2) {
            Some(&[high, low]) => funnel(high, low, position % 64),
            _ => 0,
        }
    }

    /// Each word, with how many of its bits belong to the stream.
    #[inline(always)]
    pub fn words(&self) -> impl Iterator<Item = (u64, usize)> {
        let starts = (0..self.len).step_by(64);
        self.words
            .iter()
            .zip(starts)
            .map(|(&word, start)| (word, (self.len - start).min(64)))
    }

    /// The number of ones in `range`.
    #[inline(always)]
    pub fn ones_in(&self, range: Range<usize>) -> u64 {
        let ones = |word: u64| u64::from(word.count_ones());
        let (first, last) = (range.start / 64, range.end / 64);
        let whole: u64 = self.words[first..last].iter().map(|&word| ones(word)).sum();
        whole + ones(self.words[last] & leading(range.end % 64))
            - ones(self.words[first] & leading(range.start % 64))
    }

    pub fn ones(&self) -> u64 {
        self.vectorized(
            #[inline(always)]
            || self.ones_in(0..self.len),
        )
    }

    /// Counts the positions where the bits at the offsets `taps` have odd parity.
    ///
    /// Offsets are below 64, and only positions where all of them fall inside the stream count.
    pub fn odd_parities(&self, taps: &[usize]) -> u64 {
        const BATCH: usize = 128;
        let positions = self
            .len
            .saturating_sub(taps.iter().copied().max().unwrap_or(0));
        self.vectorized(
            #[inline(always)]
            || {
                let mut ones = 0;
                for first in (0..positions / 64).step_by(BATCH) {
                    let mut parities = [0; BATCH];
                    let words = &self.words[first..=(first + BATCH).min(positions / 64)];
                    for &tap in taps {
                        for ((parity, &high), &low) in
                            parities.iter_mut().zip(words).zip(&words[1..])
                        {
                            *parity ^= funnel(high, low, tap);
                        }
                    }
                    ones += parities
                        .iter()
                        .map(|word| u64::from(word.count_ones()))
                        .sum::<u64>();
                }
                let start = positions / 64 * 64;
                let last = taps
                    .iter()
                    .fold(0, |parity, tap| parity ^ self.word_at(start + tap));
                ones + u64::from((last & leading(positions % 64)).count_ones())
            },
        )
    }
}

/// The 64 bits that start `shift` bits into `high`, for a shift below 64.
#[inline(always)]
pub fn funnel(high: u64, low: u64, shift: usize) -> u64 {
    high << shift | low >> 1 >> (63 - shift)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernels::twin;

    #[test]
    fn counts_match_the_plain_ones() {
        twin::compare(9000, |plain, bits, pick| {
            let start = pick % plain.len();
            let end = start + pick / 7 % (plain.len() - start + 1);
            let ones = plain[start..end].iter().filter(|&&bit| bit).count();
            assert_eq!(bits.ones_in(start..end), ones as u64);

            let taps = [0, 1 + pick % 20, 21 + pick % 43];
            let odd = |window: &&[bool]| taps.iter().fold(false, |sum, &tap| sum ^ window[tap]);
            let expected = plain.windows(taps[2] + 1).filter(odd).count();
            assert_eq!(bits.odd_parities(&taps), expected as u64);
        });
    }

    #[test]
    fn too_few_bytes_are_refused() {
        let mut bits = Bits::default();
        assert_eq!(bits.load(&[0; 2], 6, 10), Ok(()));
        let short = ShortInput {
            needed_bits: 17,
            available_bits: 16,
        };
        assert_eq!(bits.load(&[0; 2], 7, 10), Err(short));
        assert!(bits.load(&[0; 2], usize::MAX, 10).is_err());
    }
}

//! T5's search among 5,000 shifts, which is nearly all the work of a round.

use randlab_schema::stats::ais31::T5_PAIRS;

use super::Block;

const WORDS: usize = T5_PAIRS.div_ceil(64) as usize;
const LAST_WORD_MASK: u64 = !(u64::MAX >> (T5_PAIRS % 64));

/// The shifts that are tried at once, 64 bits apart: enough to pass 5,000, in whole vectors.
const LANES: usize = WORDS.next_multiple_of(8);

/// The least shift whose count of differences is furthest from 2,500, and that distance.
pub(super) fn most_correlated_shift(block: &Block) -> (u32, u32) {
    search_with(crate::sets::best(), block)
}

fn search_with(instructions: pulp::Arch, block: &Block) -> (u32, u32) {
    crate::sets::run(
        instructions,
        #[inline(always)]
        || search(block),
    )
}

#[inline(always)]
fn search(block: &Block) -> (u32, u32) {
    // A key has the deviation in its high bits and the inverted shift in its low 16, so the
    // greatest key is the greatest deviation and, among ties, the least shift.
    let mut best = 0;
    for offset in 1..=64 {
        let mut shifted = [0; WORDS + LANES];
        for (index, word) in shifted.iter_mut().enumerate() {
            *word = (block[index] << 1 << (offset - 1)) | block[index + 1] >> (64 - offset);
        }
        let mut counts = [0u64; LANES];
        for (index, &word) in block[..WORDS].iter().enumerate() {
            let mask = mask(index);
            for (count, other) in counts.iter_mut().zip(&shifted[index..index + LANES]) {
                *count = count.wrapping_add(((word ^ other) & mask).count_ones().into());
            }
        }
        for (lane, count) in counts.into_iter().enumerate() {
            let shift = 64 * lane as u32 + offset;
            let key = (count as u32).abs_diff(T5_PAIRS / 2) << 16 | (0xffff ^ shift);
            best = best.max(if shift <= T5_PAIRS { key } else { 0 });
        }
    }
    (!best & 0xffff, best >> 16)
}

#[inline(always)]
fn mask(index: usize) -> u64 {
    if index == WORDS - 1 {
        LAST_WORD_MASK
    } else {
        u64::MAX
    }
}

/// How many of the 5,000 bits from `start` differ from the bit `shift` further on.
pub(super) fn differences(block: &Block, start: u32, shift: u32) -> u32 {
    let word = |index: usize, bit: u32| {
        let at = index + bit as usize / 64;
        block[at] << (bit % 64) | block[at + 1] >> 1 >> (63 - bit % 64)
    };
    let differing = |index| (word(index, start) ^ word(index, start + shift)) & mask(index);
    (0..WORDS).map(|index| differing(index).count_ones()).sum()
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn every_instruction_set_finds_the_shift_that_trying_each_finds() {
        for seed in 0..20 {
            let bytes = TestSource::Chacha20.bytes(size_of::<Block>(), seed);
            let block: Block =
                std::array::from_fn(|at| u64::from_be_bytes(bytes.as_chunks().0[at]));
            let tried =
                (1..=5000).map(|shift| (shift, differences(&block, 0, shift).abs_diff(2500)));
            let expected = tried.rev().max_by_key(|&(_, deviation)| deviation).unwrap();
            assert_eq!(most_correlated_shift(&block), expected);
            assert!(crate::sets::all().all(|set| search_with(set, &block) == expected));
        }
    }
}

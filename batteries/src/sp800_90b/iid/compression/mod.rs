//! The compression statistic (5.1.11): the length under bzip2 of the samples in decimal, with a
//! space between each and the next.
//!
//! It takes most of the IID track's time, so the length is worked out without compressing. This
//! text has few distinct words, which makes its rotations quick to sort, and never four equal
//! characters in a row, so bzip2's first stage leaves it as it is.

mod coding;
mod move_to_front;
mod rotations;

use crate::Control;
use crate::sp800_90b::Error;

/// A block ends at the first change of character from this length on. The standard leaves the
/// size open; NIST's tool takes bzip2's size 5.
const BLOCK_CHARACTERS: usize = 5 * 100_000 - 19;

/// The signature, the end mark and the checksum.
const STREAM_BITS: u64 = 32 + 48 + 32;

/// Characters are numbered in ASCII's order: the space, then the digits.
const SPACE: u8 = 0;

/// A value's digits and the space after them.
fn word(value: u8) -> Vec<u8> {
    let digits = value.to_string().into_bytes().into_iter();
    digits
        .map(|digit| digit - b'0' + 1)
        .chain([SPACE])
        .collect()
}

pub fn compressed_length(values: &[u8], control: &dyn Control) -> Result<u64, Error> {
    length_in_blocks(values, BLOCK_CHARACTERS, control)
}

fn length_in_blocks(values: &[u8], full: usize, control: &dyn Control) -> Result<u64, Error> {
    let words = Vec::from_iter((0..=u8::MAX).map(word));
    // The word of the value at `index`; the last has no space.
    let word_at = |index: usize| {
        let word = &words[usize::from(values[index])];
        &word[..word.len() - usize::from(index + 1 == values.len())]
    };
    let mut bits = STREAM_BITS;
    // A block starts this far into the word of this value.
    let (mut first, mut offset) = (0, 0);
    while first < values.len() {
        control.check()?;
        let head = &word_at(first)[offset..];
        if first + 1 == values.len() {
            bits += coding::block_bits(&rotations::of_few(head));
            break;
        }
        let (mut last, mut length) = (first + 1, head.len());
        // Words have four characters at most, so a quarter of the room left is sure to fit.
        while let sure @ 1.. = ((full - length) / 4).min(values.len() - 1 - last) {
            let characters = |&value: &u8| 2 + u32::from(value > 9) + u32::from(value > 99);
            length += values[last..][..sure].iter().map(characters).sum::<u32>() as usize;
            last += sure;
        }
        while last + 1 < values.len() && length + word_at(last).len() <= full {
            length += word_at(last).len();
            last += 1;
        }
        let word = word_at(last);
        let is_change = |&at: &usize| at == 0 || word[at] != word[at - 1];
        // The text's last character never gets a block of its own.
        let candidates = full - length..word.len() - usize::from(last + 1 == values.len());
        let cut = candidates.into_iter().find(is_change);
        // Rotation joins the two ends of a block into one word.
        let joined = [&word[..cut.unwrap_or(word.len())], head].concat();
        let sorted = rotations::of_words(&values[first + 1..last], &joined, &words, control)?;
        bits += coding::block_bits(&sorted);
        (first, offset) = cut.map_or((values.len(), 0), |cut| (last, cut));
    }
    Ok(bits.div_ceil(8))
}

#[cfg(test)]
mod tests {
    use bzip2::{Action, Compress, Compression};
    use proptest::prelude::*;
    use randlab_sources::TestSource;

    use super::*;
    use crate::Unattended;
    use crate::simd::on_each_instruction_set;
    use crate::sp800_90b::strategies::{config, samples};

    /// Compares with bzip2 itself, called once on all of the text as NIST's tool does. Its
    /// smallest block size has the most block ends for the time.
    #[track_caller]
    fn assert_is_bzip2(values: &[u8]) {
        let text = Vec::from_iter(values.iter().map(u8::to_string)).join(" ");
        let mut output = Vec::with_capacity(text.len() + 1000);
        let mut bzip2 = Compress::new(Compression::new(1), 30);
        (bzip2.compress_vec(text.as_bytes(), &mut output, Action::Finish)).unwrap();
        on_each_instruction_set(|| {
            let length = length_in_blocks(values, 100_000 - 19, &Unattended);
            assert_eq!(length, Ok(output.len() as u64), "{} values", values.len());
        });
    }

    #[test]
    fn text_of_several_blocks_has_the_recorded_length() {
        let values = TestSource::Chacha20.bytes(1_000_000, 1);
        assert_eq!(compressed_length(&values, &Unattended), Ok(1_067_290));
    }

    #[test]
    fn a_block_may_end_anywhere_in_the_last_words() {
        let noise = TestSource::Chacha20.bytes(24_993, 1);
        let start = Vec::from_iter(noise.iter().map(|byte| byte | 128));
        for middle in [
            &[][..],
            &[7],
            &[77],
            &[7, 7],
            &[7, 77],
            &[77, 77],
            &[123, 77],
        ] {
            for end in [&[111][..], &[122], &[5], &[222, 10], &[123, 0, 255]] {
                assert_is_bzip2(&[&start, middle, end].concat());
            }
        }
    }

    #[test]
    fn lopsided_bits_have_the_length_of_bzip2() {
        let noise = TestSource::Chacha20.bytes(120_000, 1);
        for ones in [1, 5, 50, 128, 250, 255] {
            assert_is_bzip2(&Vec::from_iter(
                noise.iter().map(|&byte| u8::from(byte < ones)),
            ));
        }
    }

    #[test]
    fn text_that_repeats_itself_is_sorted_too() {
        for pattern in [&[0][..], &[111], &[1, 0], &[10, 1, 101]] {
            for count in [1, 2, 3, 60, 51_000] {
                assert_is_bzip2(&pattern.repeat(count));
            }
        }
    }

    proptest! {
        #![proptest_config(config(300))]

        #[test]
        fn one_block_has_the_length_of_bzip2(samples in samples(20..1500)) {
            assert_is_bzip2(samples.values());
        }
    }

    proptest! {
        #![proptest_config(config(24))]

        #[test]
        fn several_blocks_have_the_length_of_bzip2(samples in samples(30_000..160_000)) {
            assert_is_bzip2(samples.values());
        }
    }
}

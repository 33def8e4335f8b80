//! A Fisher-Yates shuffle by ChaCha8. It is spelled out so that a seed means the same in every
//! release, and so that many blocks of the cipher and their draws are worked out side by side.

use std::cell::Cell;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use crate::sets;
use crate::sp800_90b::CHECK_INTERVAL;
use crate::{Control, Stopped};

const BLOCK_WORDS: usize = 16;
const BLOCKS: usize = 16;
const BATCH_WORDS: usize = BLOCKS * BLOCK_WORDS;

/// A number for each word of a block, and within that for each block.
type Batch = [[u32; BLOCKS]; BLOCK_WORDS];

/// Shuffle `number` takes the stream of that number.
pub fn shuffle(
    set: pulp::Arch,
    values: &[u8],
    seed: u64,
    number: u32,
    control: &dyn Control,
) -> Result<Vec<u8>, Stopped> {
    let key = ChaCha8Rng::seed_from_u64(seed).get_seed();
    let bytes = [
        &b"expand 32-byte k"[..],
        &key,
        &[0; 8],
        &number.to_le_bytes(),
        &[0; 4],
    ]
    .concat();
    let mut state = std::array::from_fn(|at| u32::from_le_bytes(bytes.as_chunks().0[at]));
    let mut shuffled = values.to_vec();
    let (mut words, mut others, mut position) = (Batch::default(), Batch::default(), 1);
    while position < shuffled.len() {
        if position % CHECK_INTERVAL < BATCH_WORDS {
            control.check()?;
        }
        let least_fraction = sets::run(
            set,
            #[inline(always)]
            || draw(&mut state, position as u32, &mut words, &mut others),
        );
        // Then no word is rejected.
        if position + BATCH_WORDS <= shuffled.len().min(least_fraction as usize) {
            let cells = Cell::from_mut(&mut shuffled[..]).as_slice_of_cells();
            let blocks = cells[position..][..BATCH_WORDS]
                .as_chunks::<BLOCK_WORDS>()
                .0;
            for (block, here) in blocks.iter().enumerate() {
                for (here, others) in here.iter().zip(&others) {
                    here.set(cells[others[block] as usize].replace(here.get()));
                }
            }
            position += BATCH_WORDS;
            continue;
        }
        for at in 0..BATCH_WORDS {
            let other = below(
                position as u32 + 1,
                words[at % BLOCK_WORDS][at / BLOCK_WORDS],
            );
            if let Some(other) = other.filter(|_| position < shuffled.len()) {
                shuffled.swap(position, other as usize);
                position += 1;
            }
        }
    }
    Ok(shuffled)
}

/// Gives the next `words` of the cipher, with a block in each lane. If [`below`] rejects none, it makes
/// `others` of them for the positions from `first` on. Returns the least of its fractions.
#[inline(always)]
fn draw(state: &mut [u32; BLOCK_WORDS], first: u32, words: &mut Batch, others: &mut Batch) -> u32 {
    /// The low half of the counter, which is all that the most samples need.
    const COUNTER: usize = 12;

    #[inline(always)]
    fn quarter_round(x: &mut [u32; BLOCK_WORDS], [a, b, c, d]: [usize; 4]) {
        for (sum, term, mixed, turn) in [(a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)] {
            x[sum] = x[sum].wrapping_add(x[term]);
            x[mixed] = (x[mixed] ^ x[sum]).rotate_left(turn);
        }
    }

    #[inline(always)]
    fn double_round(x: &mut [u32; BLOCK_WORDS]) {
        quarter_round(x, [0, 4, 8, 12]);
        quarter_round(x, [1, 5, 9, 13]);
        quarter_round(x, [2, 6, 10, 14]);
        quarter_round(x, [3, 7, 11, 15]);
        quarter_round(x, [0, 5, 10, 15]);
        quarter_round(x, [1, 6, 11, 12]);
        quarter_round(x, [2, 7, 8, 13]);
        quarter_round(x, [3, 4, 9, 14]);
    }

    let (mut start, mut least_fraction) = (*state, u32::MAX);
    for block in 0..BLOCKS {
        let mut x = start;
        // Written out, since only an innermost loop is vectorised.
        double_round(&mut x);
        double_round(&mut x);
        double_round(&mut x);
        double_round(&mut x);
        for word in 0..BLOCK_WORDS {
            words[word][block] = x[word].wrapping_add(start[word]);
            let bound = first.wrapping_add((block * BLOCK_WORDS + word + 1) as u32);
            let product = u64::from(words[word][block]) * u64::from(bound);
            others[word][block] = (product >> 32) as u32;
            least_fraction = least_fraction.min(words[word][block].wrapping_mul(bound));
        }
        start[COUNTER] = start[COUNTER].wrapping_add(1);
    }
    *state = start;
    least_fraction
}

/// A number below `bound`, by Lemire's method; `None` for the few words that would bias it.
#[inline]
fn below(bound: u32, word: u32) -> Option<u32> {
    let product = u64::from(word) * u64::from(bound);
    let fraction = product as u32;
    (fraction >= bound || fraction >= bound.wrapping_neg() % bound)
        .then_some((product >> 32) as u32)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use rand_chacha::rand_core::Rng;

    use super::*;
    use crate::Unattended;
    use crate::special::chi_square_tail;

    #[test]
    fn a_shuffle_takes_one_word_at_a_time_from_its_stream() {
        let values = randlab_sources::TestSource::Chacha20.bytes(500_000, 1);
        let mut generator = ChaCha8Rng::seed_from_u64(7);
        generator.set_stream(3);
        let mut plain = values.clone();
        for position in 1..plain.len() {
            let draw = |_| below(position as u32 + 1, generator.next_u32());
            plain.swap(position, (0..).find_map(draw).unwrap() as usize);
        }
        assert!(generator.get_word_pos() > 500_000, "no word was rejected");
        let sets = [
            Some(pulp::Arch::Scalar),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(pulp::Arch::V3),
            Some(sets::best()),
        ];
        for set in sets.into_iter().flatten() {
            assert!(shuffle(set, &values, 7, 3, &Unattended).unwrap() == plain);
        }
    }

    #[test]
    fn every_order_is_equally_likely() {
        let mut seen = HashMap::<Vec<u8>, f64>::new();
        for number in 0..24_000 {
            let order = shuffle(sets::best(), &[0, 1, 2, 3], 1, number, &Unattended).unwrap();
            *seen.entry(order).or_default() += 1.0;
        }
        let statistic = seen.values().map(|n| (n - 1000.0).powi(2) / 1000.0).sum();
        assert_eq!(seen.len(), 24);
        assert!(chi_square_tail(statistic, 23.0) > 0.001);
    }
}

//! Counts the values that equal an earlier one.

use super::buckets;

/// Bits of filter for each value. About one value in this many is then sorted.
const FILTER_BITS: usize = 16;

/// The number of `items` less the number of different values among them.
pub fn count<I: Copy, T>(items: &[I], value_of: impl Fn(I) -> T + Copy) -> u64
where
    T: Copy + Default + Ord + Into<u64>,
{
    if items.len() <= 8 * buckets::CACHED {
        return count_in_cache(items, value_of);
    }
    let (bits, mut dealt) = (
        buckets::bits_for(items.len()),
        vec![T::default(); items.len()],
    );
    // The filter's multiplier must be another.
    let bucket =
        |value: T| (value.into().wrapping_mul(0xbf58_476d_1ce4_e5b9) >> (64 - bits)) as usize;
    let ends = buckets::deal(
        items.iter().copied().map(value_of),
        bits,
        bucket,
        &mut dealt,
    );
    let each = [0].iter().chain(&ends).zip(&ends);
    each.map(|(&start, &end)| count_in_cache(&dealt[start..end], |value| value))
        .sum()
}

fn count_in_cache<I: Copy, T>(items: &[I], value_of: impl Fn(I) -> T) -> u64
where
    T: Copy + Ord + Into<u64>,
{
    // Sorting everything is six times slower than first dropping the values alone in their slot.
    let slots = (FILTER_BITS * items.len()).next_power_of_two().max(64);
    let shift = 64 - slots.ilog2();
    let place = |value: T| {
        let slot = (value.into().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize;
        (slot / 64, slot % 64)
    };
    let mut filter = vec![0u64; slots / 64];
    let late = select(items, &value_of, |value| {
        let (word, bit) = place(value);
        let taken = filter[word] >> bit & 1 == 1;
        filter[word] |= 1 << bit;
        taken
    });
    filter.fill(0);
    for (word, bit) in late.into_iter().map(place) {
        filter[word] |= 1 << bit;
    }
    let mut crowded = select(items, &value_of, |value| {
        let (word, bit) = place(value);
        filter[word] >> bit & 1 == 1
    });
    crowded.sort_unstable();
    crowded.windows(2).filter(|pair| pair[0] == pair[1]).count() as u64
}

/// A filter with no branch on `keep`, so that its reads from memory overlap.
#[inline(always)]
fn select<I: Copy, T: Copy>(
    items: &[I],
    value_of: impl Fn(I) -> T,
    mut keep: impl FnMut(T) -> bool,
) -> Vec<T> {
    let mut kept = Vec::new();
    for group in items.chunks(256) {
        let (mut buffer, mut len) = ([value_of(group[0]); 256], 0);
        for &item in group {
            let value = value_of(item);
            buffer[len % 256] = value;
            len += usize::from(keep(value));
        }
        kept.extend_from_slice(&buffer[..len]);
    }
    kept
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn counts_match_those_of_a_set() {
        for bits in 1..=32 {
            let bytes = TestSource::Chacha20.bytes(
                if bits == 30 {
                    1_200_000
                } else {
                    1_000 * (bits - 1)
                },
                bits as u64,
            );
            let values: Vec<_> = bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| u32::from_le_bytes(word) >> (32 - bits))
                .collect();
            let different = values.iter().collect::<BTreeSet<_>>().len();
            assert_eq!(
                count(&values, |value| value),
                (values.len() - different) as u64
            );
        }
    }
}

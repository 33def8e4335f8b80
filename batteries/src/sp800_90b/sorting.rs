//! Sorts the suffixes of a text whose symbols are about independent, as a shuffle's are.
//!
//! A suffix's key is the chance that independent symbols, with the text's frequencies, spell one that
//! sorts before it. Keys keep the order of suffixes and are spread evenly, however biased the
//! symbols, so a radix sort of their first bits leaves few ties. That is several times as fast as a
//! general method, which is left with the texts whose keys crowd together.

use std::cmp::Ordering;

use super::scatter::{scatter, starts_of};
use crate::{Control, Stopped};

/// Suffixes are compared this far, and no further.
pub const DEPTH: usize = 4096;

/// The suffixes that a bucket expects: few enough to be sorted within the cache.
const BUCKET: usize = 8192;

/// The suffixes that are dealt to their buckets between two checks for overflow.
const STRETCH: usize = 16_384;

/// A bucket is sorted by two digits of this many bits, which leaves one suffix in 32 tied.
const DIGIT_BITS: u32 = 9;
const DIGITS: usize = 1 << DIGIT_BITS;

/// The first `starts` positions of `text` in the order of their suffixes, or `None` if the text does
/// not suit this method. `counts` has the frequency of each symbol.
///
/// Any symbols after `starts` stand for an endless continuation, and must number [`DEPTH`].
pub fn suffixes<T: Copy + Ord + Into<usize>>(
    text: &[T],
    starts: usize,
    counts: &[usize],
    control: &dyn Control,
) -> Result<Option<Vec<i32>>, Stopped> {
    let shares = Shares::of(counts);
    let (body, continuation) = text.split_at(starts);
    let before = |key, &symbol: &T| shares.prepend(symbol.into(), key);
    let [mut key, highest] = [0, u64::MAX].map(|key| continuation.iter().rfold(key, before));
    if !continuation.is_empty() && key != highest {
        return Ok(None);
    }

    // An entry is a position and the part of its key that its bucket does not tell. A bucket that
    // overflows its room spoils the next, which is noticed before either is read.
    let buckets = starts.div_ceil(BUCKET);
    let room = starts.min(starts / buckets * 5 / 4);
    let mut storage = vec![0; 2 * (buckets * room + starts.min(STRETCH))];
    let mut ends = Vec::from_iter((0..buckets).map(|bucket| (bucket * room) as u32));
    let (mut position, mut backwards) = (starts, Vec::new());
    for stretch in body.rchunks(STRETCH) {
        backwards.clear();
        backwards.extend(stretch.iter().rev());
        let entry = |symbol: &T| {
            (key, position) = (before(key, symbol), position - 1);
            let scaled = (key >> 24) * buckets as u64;
            (
                (scaled >> 40) as usize,
                [position as i32, (scaled >> 8) as i32],
            )
        };
        scatter(&backwards, entry, &mut ends, storage.as_chunks_mut().0);
        if (1..)
            .zip(&ends)
            .any(|(filled, &end)| end as usize > filled * room)
        {
            return Ok(None);
        }
        control.check()?;
    }

    // The order is written over the buckets that have been read.
    let (mut sorted, mut spare, mut done) = (vec![0; room], vec![0; room], 0);
    for (bucket, end) in ends.into_iter().enumerate() {
        control.check()?;
        let entries = &storage.as_chunks().0[bucket * room..end as usize];
        let sorted = &mut sorted[..entries.len()];
        sort_by_digits(entries, &mut spare[..entries.len()], sorted);
        if !break_ties(sorted, text) {
            return Ok(None);
        }
        for (position, &entry) in storage[done..].iter_mut().zip(&*sorted) {
            *position = entry as i32;
        }
        done += sorted.len();
    }
    storage.truncate(done);
    Ok(Some(storage))
}

/// The start and the width of each symbol's part of the range of keys.
struct Shares(Vec<(u64, u64)>);

impl Shares {
    fn of(counts: &[usize]) -> Self {
        let unit = u64::MAX / counts.iter().sum::<usize>() as u64;
        let shares = counts.iter().scan(0, |end, &count| {
            let (start, width) = (*end, count as u64 * unit);
            *end += width;
            Some((start, width))
        });
        Self(shares.collect())
    }

    /// The key of `symbol` followed by the suffix that has `key`.
    #[inline]
    fn prepend(&self, symbol: usize, key: u64) -> u64 {
        let (start, width) = self.0[symbol];
        start + ((u128::from(key) * u128::from(width)) >> 64) as u64
    }
}

/// The first two digits of an entry's key.
fn digits(entry: u64) -> usize {
    (entry >> (u64::BITS - 2 * DIGIT_BITS)) as usize
}

/// Leaves `entries` in `sorted`, each with its key above its position.
fn sort_by_digits(entries: &[[i32; 2]], spare: &mut [u64], sorted: &mut [u64]) {
    let joined = |&[position, key]: &[i32; 2]| (key as u64) << 32 | u64::from(position as u32);
    let (mut low, mut high) = ([0u32; DIGITS], [0u32; DIGITS]);
    for entry in entries.iter().map(joined) {
        low[digits(entry) % DIGITS] += 1;
        high[digits(entry) / DIGITS] += 1;
    }
    starts_of(&mut low);
    starts_of(&mut high);
    let by_low = |entry: &_| (digits(joined(entry)) % DIGITS, joined(entry));
    scatter(entries, by_low, &mut low, spare);
    scatter(
        spare,
        |&entry| (digits(entry) / DIGITS, entry),
        &mut high,
        sorted,
    );
}

/// Finishes the sort by insertion. False if two suffixes are too much alike, or if it takes eight
/// times the swaps that even keys need at most, which is one for every 32 entries.
#[inline(never)]
fn break_ties<T: Ord>(entries: &mut [u64], text: &[T]) -> bool {
    let suffix = |entry: u64| {
        let start = entry as u32 as usize;
        &text[start..text.len().min(start + DEPTH)]
    };
    let mut patience = entries.len() / 4 + 8;
    let (mut done, is_in_doubt) = (0, |&[a, b]: &[u64; 2]| a >= b >> 32 << 32);
    while let Some(sound) = entries[done..].array_windows().position(is_in_doubt) {
        done += sound + 1;
        let mut at = done;
        let entry = entries[at];
        while at > 0 {
            let other = entries[at - 1];
            let by_key = (other >> 32).cmp(&(entry >> 32));
            match by_key.then_with(|| suffix(other).cmp(suffix(entry))) {
                Ordering::Less => break,
                Ordering::Greater if patience > 0 => entries.swap(at - 1, at),
                _ => return false,
            }
            (at, patience) = (at - 1, patience - 1);
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use randlab_sources::TestSource;

    use super::*;
    use crate::Unattended;
    use crate::sp800_90b::samples::histogram;
    use crate::sp800_90b::strategies::{config, sequences};

    /// Whether the method took the text, which it must then have sorted.
    fn sorts(text: &[u8]) -> bool {
        let fast = suffixes(text, text.len(), &histogram(text), &Unattended).unwrap();
        fast.is_some_and(|fast| {
            let mut plain = Vec::from_iter(0..text.len() as i32);
            plain.sort_by_key(|&start| &text[start as usize..]);
            assert_eq!(fast, plain);
            true
        })
    }

    #[test]
    fn independent_symbols_are_taken_however_biased() {
        let noise = TestSource::Chacha20.bytes(40_000, 1);
        assert!(sorts(&noise));
        for ones in [8, 128, 240] {
            let bits = Vec::from_iter(noise.iter().map(|&byte| u8::from(byte < ones)));
            assert!(sorts(&bits), "{ones}");
        }
    }

    #[test]
    fn a_repeat_is_followed_as_far_as_the_depth() {
        for (length, is_taken) in [(DEPTH - 1, true), (DEPTH, false)] {
            let mut text = TestSource::Chacha20.bytes(40_000, 1);
            text.copy_within(..length, 10_000);
            assert_eq!(sorts(&text), is_taken);
        }
    }

    proptest! {
        #![proptest_config(config(100))]

        #[test]
        fn a_text_is_sorted_or_declined(sequence in sequences(20..20_000)) {
            sorts(&sequence.symbols);
        }
    }
}

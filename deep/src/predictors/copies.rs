//! Guesses that samples go on as an earlier stretch did, at any distance and in any capture.
//!
//! Some places are remembered by a hash of the samples before them. The choice depends on content
//! alone, so a copy has such anchors where its original has. A slot keeps its lowest hash, so a
//! table of fixed size thins out evenly over all that has been read.

use std::collections::HashSet;

use randlab_schema::assessment::{Prediction, Predictor, Rule};

use super::tally::Tally;
use super::{Capture, beats, keep, plain_errors};

/// The bits that a hash covers. Few get through noise, and many tell samples of low entropy apart.
const HASHED_BITS: [usize; 3] = [32, 96, 512];

/// Noise changes the low bits of a wide sample, but seldom whether it rises. A hash covers so many.
const HASHED_RISES: usize = 48;

/// One place in 2^4 is an anchor, and the table has up to 2^20 slots, which is 8 MiB.
const ANCHOR_BITS: u32 = 4;
const MOST_SLOTS: u64 = 1 << 20;

/// A slot holds 24 bits of a hash above the place, counted through all captures.
const PLACE_BITS: u32 = 40;

/// The original may change after each chunk. A piece is read at once.
const CHUNK: usize = 512;
const PIECE: u64 = 1 << 18;

/// Odd, and close to 2^64 over the golden ratio.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A hash of each `length` values in a row.
fn hashes<T: Copy + Into<u64>>(values: &[T], length: usize) -> impl Iterator<Item = u64> {
    let push = |hash: u64, &value: &T| hash.wrapping_add(value.into()).wrapping_mul(MULTIPLIER);
    let (oldest, first) = (
        MULTIPLIER.wrapping_pow(length as u32),
        values.iter().take(length - 1),
    );
    let pairs = values.iter().skip(length - 1).zip(values);
    pairs.scan(first.fold(0, push), move |hash, (new, &old)| {
        let whole = push(*hash, new);
        *hash = whole.wrapping_sub(oldest.wrapping_mul(old.into()));
        Some((whole ^ whole >> 32).wrapping_mul(MULTIPLIER))
    })
}

struct Anchors(Vec<u64>);

impl Anchors {
    /// Remembers an anchor, and gives the place that had the same hash before.
    fn exchange(&mut self, hash: u64, place: u64) -> Option<u64> {
        let index = (hash >> 40) as usize & (self.0.len() - 1);
        let (slot, rank) = (&mut self.0[index], hash >> 16 & 0xff_ffff);
        let (held_rank, held_place) = (*slot >> PLACE_BITS, *slot % (1 << PLACE_BITS));
        if rank <= held_rank {
            *slot = (rank << PLACE_BITS) | (place % (1 << PLACE_BITS));
        }
        (rank == held_rank && held_place < place).then_some(held_place)
    }
}

/// An earlier stretch that the present one follows.
#[derive(Clone, Copy)]
struct Original {
    distance: u64,
    /// The bits that the copy has inverted.
    flipped: u8,
}

/// The bound for each capture in which the bits in `mask` repeat earlier ones.
pub fn copies<E>(captures: &[Capture<'_, E>], mask: u64) -> Result<Vec<Prediction>, E> {
    let lengths = HASHED_BITS.map(|bits| bits.div_ceil(mask.count_ones() as usize));
    let mut starts = vec![0];
    for capture in captures {
        starts.push(starts[starts.len() - 1] + capture.samples);
    }
    let slots = (starts[captures.len()] / 2)
        .next_power_of_two()
        .min(MOST_SLOTS);
    let mut anchors = Anchors(vec![u64::MAX; slots as usize]);
    // Up to `count` samples from a place on, as far as its capture goes, and that capture.
    let fetch = |place: u64, count: usize, flipped: u8| {
        let index = starts.partition_point(|&start| start <= place) - 1;
        let (capture, first) = (&captures[index], place - starts[index]);
        let mut samples = keep(
            mask,
            &(capture.read)(first..capture.samples.min(first + count as u64))?,
        );
        samples.iter_mut().for_each(|sample| *sample ^= flipped);
        Ok((samples, index))
    };

    let mut found = Vec::new();
    for (index, capture) in captures.iter().enumerate() {
        let (mut tally, mut original) = (Tally::new(Predictor::Copy, capture.samples), None);
        for first in (0..capture.samples).step_by(PIECE as usize) {
            let lead = first.min(lengths[2] as u64);
            let whole = (capture.read)(first - lead..capture.samples.min(first + PIECE))?;
            let samples = keep(mask, &whole);
            let rises = Vec::from_iter(whole.windows(2).map(|it| 2 + u8::from(it[0] < it[1])));
            // An inverted copy has the same changes as its original.
            let changes = Vec::from_iter(samples.windows(2).map(|pair| pair[0] ^ pair[1]));
            for (from, fresh) in (lead as usize..)
                .step_by(CHUNK)
                .zip(samples[lead as usize..].chunks(CHUNK))
            {
                let position = first - lead + from as u64;
                let (place, mut errors) = (starts[index] + position, plain_errors(fresh));
                if let Some(Original { distance, flipped }) = original {
                    let (guesses, source) = fetch(place - distance, fresh.len(), flipped)?;
                    let rule = match source == index {
                        true => Rule {
                            reach: Some(distance),
                            ..Rule::default()
                        },
                        false => Rule {
                            original: Some(captures[source].name.to_owned()),
                            ..Rule::default()
                        },
                    };
                    let wrong = fresh.len() - tally.add(position, &guesses, fresh, &rule) as usize;
                    (original, errors) = (original.filter(|_| wrong <= errors), errors.min(wrong));
                }
                let mut distance = |series: &[u8], length: usize| {
                    let start = from.saturating_sub(length);
                    let ends = place - (from - start) as u64 + length as u64..;
                    let all = hashes(&series[start..from + fresh.len() - 1], length).zip(ends);
                    let chosen = all.filter(|(hash, _)| hash.leading_zeros() >= ANCHOR_BITS);
                    let met =
                        chosen.filter_map(|(hash, end)| Some(end - anchors.exchange(hash, end)?));
                    met.last()
                };
                // The longest hash has the last word.
                let exact = lengths
                    .map(|it| distance(&changes, it))
                    .into_iter()
                    .flatten()
                    .last();
                let rough = (capture.width > 1).then(|| distance(&rises, HASHED_RISES));
                for distance in exact.into_iter().chain(rough.flatten()) {
                    if distance > place || !beats(0, errors) {
                        continue;
                    }
                    let (guesses, _) = fetch(place - distance, fresh.len(), 0)?;
                    let mut counts = [0; 256];
                    guesses
                        .iter()
                        .zip(fresh)
                        .for_each(|(a, b)| counts[usize::from(a ^ b)] += 1);
                    let flipped = (0..=u8::MAX)
                        .max_by_key(|&it| counts[usize::from(it)])
                        .unwrap_or(0);
                    let (hits, rival) = (counts[usize::from(flipped)], fresh.len() - errors);
                    // Where most guesses miss, it is the hits that show a gain.
                    if beats(fresh.len() - hits, errors) || beats(rival, hits) {
                        (original, errors) =
                            (Some(Original { distance, flipped }), fresh.len() - hits);
                    }
                }
            }
        }
        found.extend(tally.bound(capture.name));
    }
    Ok(found)
}

/// How many of the `rows`, each of `length` samples, occur whole in the capture.
pub fn rows_found<E>(rows: &[u64], length: usize, capture: &Capture<'_, E>) -> Result<usize, E> {
    let of_rows = Vec::from_iter(rows.chunks(length).flat_map(|row| hashes(row, length)));
    let mut missing: HashSet<u64> = of_rows.iter().copied().collect();
    // Most places are turned away by one bit, without a look into the set.
    let mut may_be_row = vec![false; 1 << 16];
    of_rows
        .iter()
        .for_each(|hash| may_be_row[(hash >> 48) as usize] = true);
    for first in (0..capture.samples).step_by(PIECE as usize) {
        let samples = (capture.read)(first..capture.samples.min(first + PIECE + length as u64))?;
        for hash in hashes(&samples, length).filter(|hash| may_be_row[(hash >> 48) as usize]) {
            missing.remove(&hash);
        }
    }
    Ok(of_rows
        .iter()
        .filter(|hash| !missing.contains(hash))
        .count())
}

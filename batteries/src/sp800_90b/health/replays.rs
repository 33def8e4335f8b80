//! Notices a stream that gives a stretch of samples again: a cycle of any length, or a replay.
//!
//! Each segment has one anchor, the place whose next 64 bits have the lowest hash. That depends on
//! content alone, so where a copy covers a few segments, it has an anchor where its original has
//! one. The stretch behind each anchor is remembered by a hash, in flat memory.

use randlab_schema::assessment::Replay;

/// A stretch that holds this many bits of entropy equals a given earlier one with a chance of 2^-128,
/// which leaves room for every pair of places in any stream.
const STRETCH_ENTROPY: f64 = 128.0;

/// Anchors are told apart by 64 bits that mix enough of the stream to hold about this much entropy.
const ANCHOR_ENTROPY: f64 = 32.0;
const MOST_TAPS: usize = 16;
/// The bytes between two taps: an odd number, so that the noisy bits of wide samples fall apart.
const TAP_BYTES: usize = 9;

const SEGMENT_WORDS: usize = 32;

/// A claim so small that a stretch has this many words is not tested, since none could be held.
const TOO_LONG: usize = 1 << 20;

/// Every anchor goes into a small table, where it takes the place of an older one. One in four also
/// goes into a large table, whose slots keep their lowest hash, so that it thins out evenly.
const RECENT_SLOTS: usize = 1 << 14;
const DISTANT_SLOTS: usize = 1 << 20;

/// Odd, and close to 2^64 over the golden ratio.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A hash that is never zero, and the bit at which its stretch starts.
type Slot = [u64; 2];

pub struct Replays {
    width: u64,
    /// Samples start at multiples of this many bits of a byte.
    step: usize,
    taps: usize,
    stretch_words: usize,
    segment_words: usize,
    /// The stream from the start of the next segment, which is at bit `offset`.
    pending: Vec<u8>,
    offset: u64,
    recent: Vec<Slot>,
    distant: Vec<Slot>,
    found: Option<Replay>,
}

impl Replays {
    /// For samples of `width` bits, which should hold `claim` bits of min-entropy.
    pub fn new(claim: f64, width: u32) -> Self {
        let word_entropy = 64.0 * claim / f64::from(width);
        // An even number of taps also cancels an inversion.
        let taps = ((ANCHOR_ENTROPY / word_entropy).ceil() as usize).clamp(1, MOST_TAPS);
        // A stretch may begin and end within a sample.
        let stretch_words = ((STRETCH_ENTROPY / word_entropy + 2.0).ceil() as usize).min(TOO_LONG);
        Self {
            width: width.into(),
            step: 1 << width.trailing_zeros().min(3),
            taps: taps.next_multiple_of(2),
            stretch_words,
            segment_words: stretch_words.next_multiple_of(SEGMENT_WORDS),
            pending: Vec::new(),
            offset: 0,
            recent: vec![[0; 2]; RECENT_SLOTS],
            distant: vec![[0; 2]; DISTANT_SLOTS],
            found: None,
        }
    }

    /// The first one.
    pub fn found(&self) -> Option<Replay> {
        self.found
    }

    /// Takes the next packed bytes.
    pub fn feed(&mut self, bytes: &[u8]) {
        if self.found.is_some() || self.stretch_words == TOO_LONG {
            return;
        }
        self.pending.extend_from_slice(bytes);
        let mixed_bytes = (self.pending.len()).saturating_sub((self.taps - 1) * TAP_BYTES);
        // An odd stride drifts against packets, or a packet and its copy might always share a segment.
        let stride = self.segment_words + 1;
        let segments = (mixed_bytes / 8).saturating_sub(self.stretch_words + 1) / stride;
        if segments == 0 {
            return;
        }
        let mut words = vec![0; mixed_bytes / 8];
        let anchors = crate::sets::widest(
            #[inline(always)]
            || {
                for tap in 0..self.taps {
                    let bytes = self.pending[tap * TAP_BYTES..].as_chunks().0;
                    for (word, &bytes) in words.iter_mut().zip(bytes) {
                        *word ^= u64::from_be_bytes(bytes);
                    }
                }
                let mut anchors = Vec::with_capacity(segments);
                for first in (0..segments).map(|segment| segment * stride) {
                    let segment = &words[first..=first + self.segment_words];
                    anchors.push(64 * first + anchor(segment, self.step));
                }
                anchors
            },
        );
        for at in anchors {
            let stretch =
                self.pending[at / 64 * 8..].as_chunks().0[..=self.stretch_words].array_windows();
            let stretch = stretch.map(|pair| window(pair.map(u64::from_be_bytes), at % 64));
            // A stretch and its complement have one hash.
            let flipped = 0u64.wrapping_sub((self.pending[at / 8] >> (7 - at % 8) & 1).into());
            let hash = stretch.fold(0, |hash, word| mix(hash ^ word ^ flipped)) | 1;
            let place = self.offset + at as u64;
            if let Some(earlier) = self.exchange(hash, place) {
                self.found = Some(Replay {
                    sample: place / self.width,
                    distance: (place - earlier).div_ceil(self.width),
                });
                return;
            }
        }
        let done = 8 * segments * stride;
        self.pending.drain(..done);
        self.offset += 8 * done as u64;
    }

    /// Remembers a stretch, and gives the place of an earlier one with the same hash.
    fn exchange(&mut self, hash: u64, place: u64) -> Option<u64> {
        let index = (hash >> 3) as usize;
        let [held, earlier] =
            std::mem::replace(&mut self.recent[index % RECENT_SLOTS], [hash, place]);
        if held == hash {
            return Some(earlier);
        }
        let slot = Some(&mut self.distant[index % DISTANT_SLOTS]).filter(|_| hash & 6 == 0)?;
        let [held, earlier] = *slot;
        if held == 0 || hash < held {
            *slot = [hash, place];
        }
        (held == hash).then_some(earlier)
    }
}

fn mix(word: u64) -> u64 {
    let product = word.wrapping_add(MULTIPLIER).wrapping_mul(MULTIPLIER);
    (product ^ product >> 29)
        .wrapping_mul(MULTIPLIER)
        .rotate_left(32)
}

/// The 64 bits from bit `shift` of the first word.
#[inline(always)]
fn window([high, low]: [u64; 2], shift: usize) -> u64 {
    high << shift | low >> 1 >> (63 - shift)
}

/// The rank of a place with these 64 bits. It takes one product of 32-bit numbers, which every
/// instruction set has for vectors.
#[inline(always)]
fn rank(window: u64) -> u32 {
    let keyed = window ^ MULTIPLIER;
    (((keyed >> 32) * (keyed & 0xffff_ffff)) >> 16) as u32
}

/// The first place of the lowest rank in all but the last of `words`, among the multiples of `step`.
#[inline(always)]
fn anchor(words: &[u64], step: usize) -> usize {
    // A pair of words has 64 places, and the lowest of them is looked for only in the best pair.
    let mut best = (u32::MAX, 0);
    for first in (0..words.len() - 1).step_by(SEGMENT_WORDS) {
        let words: &[u64; SEGMENT_WORDS + 1] = words[first..].first_chunk().unwrap_or(&[0; _]);
        let mut lowest = [u32::MAX; SEGMENT_WORDS];
        for shift in (0..64).step_by(step) {
            for (at, lowest) in lowest.iter_mut().enumerate() {
                *lowest = rank(window([words[at], words[at + 1]], shift)).min(*lowest);
            }
        }
        let least = lowest.into_iter().fold(u32::MAX, u32::min);
        let at = lowest.iter().position(|&it| it == least).unwrap_or(0);
        best = best.min((least, first + at));
    }
    let (least, at) = best;
    let is_least = |&shift: &usize| rank(window([words[at], words[at + 1]], shift)) == least;
    64 * at + (0..64).step_by(step).find(is_least).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;
    use crate::sets::widest;
    use crate::simd::on_each_instruction_set;

    /// Samples whose lowest bit is 1 with a chance of `ones` in 256, and whose others are 0.
    fn noise(count: usize, ones: u8, seed: u64) -> Vec<u64> {
        let bytes = TestSource::Chacha20.bytes(count, seed).into_iter();
        bytes.map(|byte| u64::from(byte < ones)).collect()
    }

    fn first(samples: &[u64], width: u32, claim: f64, piece: usize) -> Option<Replay> {
        let bits = samples.iter();
        let bits = bits.flat_map(|sample| (0..width).rev().map(move |at| (sample >> at) as u8 & 1));
        let bits = Vec::from_iter(bits);
        let byte = |bits: &[u8]| bits.iter().fold(0, |byte, bit| byte << 1 | bit);
        let mut replays = Replays::new(claim, width);
        for piece in Vec::from_iter(bits.chunks_exact(8).map(byte)).chunks(piece) {
            replays.feed(piece);
        }
        replays.found()
    }

    #[test]
    fn an_anchor_is_the_first_place_of_the_lowest_rank() {
        on_each_instruction_set(|| {
            for (seed, step) in (0..40).zip([1, 2, 4, 8].into_iter().cycle()) {
                let bytes = TestSource::Chacha20.bytes(8 * (2 * SEGMENT_WORDS + 1), seed);
                let words = bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it));
                // Sparse words give ties.
                let words = Vec::from_iter(words.map(|it| it & it >> 9 & u64::MAX >> seed >> 23));
                let rank_at =
                    |at: &usize| rank(window([words[at / 64], words[at / 64 + 1]], at % 64));
                let plain = (0..128 * SEGMENT_WORDS).step_by(step).min_by_key(rank_at);
                assert_eq!(
                    Some(widest(
                        #[inline(always)]
                        || anchor(&words, step)
                    )),
                    plain
                );
            }
        });
    }

    #[test]
    fn cycles_and_replays_are_found_at_any_width_and_honest_noise_has_none() {
        for (width, ones, claim) in [
            (1, 128, 1.0),
            (1, 8, 0.04),
            (3, 64, 0.4),
            (8, 99, 0.7),
            (64, 128, 1.0),
        ] {
            // A cycle that the taps cancel has the same anchors only after nine segments.
            let segment = 64 * Replays::new(claim, width).segment_words / width as usize;
            let (count, again) = (400_000, 13 * segment);
            let sound = noise(count, ones, width.into());
            assert_eq!(first(&sound, width, claim, 4096), None, "{width}");
            for period in [9, 101, 20_011, count - 5] {
                let mut samples = sound.clone();
                (count..count + again).for_each(|at| samples.push(samples[at - period]));
                let found = first(&samples, width, claim, 4096)
                    .unwrap_or_else(|| panic!("{width} {claim} {period}"));
                assert_eq!(first(&samples, width, claim, 7), Some(found));
                assert!(
                    found.sample >= (count - period.min(200)) as u64,
                    "{width} {found:?}"
                );
                let from = |sample: u64| &samples[sample as usize + 1..][..100];
                assert_eq!(from(found.sample), from(found.sample - found.distance));
            }
        }
    }

    #[test]
    fn packets_that_are_sent_twice_are_found() {
        for length in [64, 100, 128, 256, 1024] {
            let bytes = TestSource::Chacha20.bytes(1 << 18, length as u64);
            let mut replays = Replays::new(6.0, 8);
            (bytes.chunks(length)).for_each(|packet| replays.feed(&packet.repeat(2)));
            assert_eq!(replays.found().map(|it| it.distance), Some(length as u64));
        }
    }

    #[test]
    fn an_inverted_replay_is_found_from_beyond_the_recent_anchors() {
        let mut bytes = TestSource::Chacha20.bytes(40 << 20, 1);
        let again = Vec::from_iter(bytes[1001..17_001].iter().map(|byte| !byte));
        bytes.extend(again);
        let mut replays = Replays::new(6.0, 8);
        bytes.chunks(1 << 16).for_each(|piece| replays.feed(piece));
        assert_eq!(
            replays.found().map(|it| it.distance),
            Some((40 << 20) - 1001)
        );
    }
}

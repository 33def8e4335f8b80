//! Bytes that occurred before, at any distance.
//!
//! Sixteen bytes are remembered wherever the changes among their first three make a small number,
//! their *rank*. The choice depends on content alone, so a copy has its samples in the same places as
//! its original, even if it is inverted. The limit on the rank falls as the stream grows, which
//! bounds the memory.

use randlab_batteries::simd::{Vector, vectorized};
use randlab_schema::text::{counted, grouped};
use serde::{Deserialize, Serialize};

use crate::block::{Block, LN_BYTE, MIB, distinct_values, step};
use crate::finding::{Finding, Kind};
use crate::pictures;
use crate::tails;
use crate::test::{Look, Note, Test};

pub const NOTE: Note = Note {
    name: "copies",
    measures: "Whether any stretch occurred before, as it is or inverted, at any distance and \
               alignment.",
    failure_suggests: "A buffer that is delivered twice, or a generator that restarts or cycles.",
    needs: "17 bytes. It reads every byte, and remembers samples that are chosen by content: \
               one in 256 bytes up to 512 MiB, and about two million of a longer stream.",
};

const SAMPLE: usize = 16;
/// Mixed into the first change, so that the values which low entropy favours are not the low ranks.
const SCRAMBLE: u8 = 0x5a;
/// Samples of fewer values recur in any data of low entropy.
const LEAST_DISTINCT: usize = 12;

const RANKS: u64 = 1 << 16;
/// The latest samples, of about a mebibyte, are never thinned beyond one in 256 bytes.
const RECENT_SPACING: u64 = 64;
const RECENT_SLOTS: usize = 1 << 13;
/// 48 MiB.
const MOST_SLOTS: usize = 1 << 21;

/// The mean distance between the samples that are kept for good. Up to 4 MiB, a copy of 64 bytes
/// holds about six.
fn spacing(offset: u64) -> u64 {
    let early = 8 * step(offset, 4 * MIB, 32);
    early * step(offset, 512 * MIB, RANKS / 256)
}

/// Its bytes, inverted if that clears their first bit, and its place. It is saved as three numbers.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Sample([u64; 2], Place);

/// Twice one more than the offset, and one more if the bytes were inverted. 0 is an empty slot.
type Place = u64;

impl Sample {
    fn new(bytes: [u8; SAMPLE], offset: u64) -> Self {
        let content = u128::from_le_bytes(bytes);
        let inverted = content as u64 & 1;
        let halves = [content as u64, (content >> 64) as u64];
        Self(
            halves.map(|half| half ^ inverted.wrapping_neg()),
            2 * (offset + 1) + inverted,
        )
    }

    fn is_empty(&self) -> bool {
        self.1 == 0
    }

    fn offset(&self) -> u64 {
        self.1 / 2 - 1
    }

    fn rank(&self) -> u64 {
        let changes = (self.0[0] ^ self.0[0] >> 8) as u16;
        (changes ^ u16::from(SCRAMBLE)).swap_bytes().into()
    }

    fn slot(&self, slots: usize) -> usize {
        let folded = self.0[0] ^ self.0[1];
        (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (slots - 1)
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Copy {
    offset: u64,
    end: u64,
    distance: u64,
    inverted: bool,
    /// Whether the original was still at hand, so that every byte could be compared.
    exact: bool,
}

impl Copy {
    /// How many of these places in `window`, taken in turn, hold what it would put there.
    fn reach(&self, window: &[u8], places: impl Iterator<Item = usize>) -> u64 {
        let flip = if self.inverted { u8::MAX } else { 0 };
        let original = |at: usize| Some(window[at.checked_sub(self.distance as usize)?] ^ flip);
        places
            .take_while(|&at| original(at) == Some(window[at]))
            .count() as u64
    }

    fn finding(&self) -> Finding {
        let sentence = format!(
            "Blocks of data occur more than once: {}{} bytes at offset {} repeat those at {}, {} \
             earlier{}.",
            if self.exact { "" } else { "at least " },
            grouped(self.end - self.offset),
            grouped(self.offset),
            grouped(self.offset - self.distance),
            counted(self.distance, "byte"),
            if self.inverted {
                ", with every bit inverted"
            } else {
                ""
            },
        );
        let meaning = "Whoever has seen one of them knows the other. Look for a buffer that is read \
                       again, or a generator that restarts or has a short period.";
        Finding::new(Kind::Local, sentence, meaning)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Copies {
    bytes: u64,
    recent: Vec<Sample>,
    kept: Vec<Sample>,
    offered: usize,
    first: Option<Copy>,
}

impl Test for Copies {
    type Summary = Vec<Sample>;

    fn sum_up(&self, block: &Block) -> Vec<Sample> {
        if self.is_done(block) {
            return Vec::new();
        }
        let from = block.start().saturating_sub(SAMPLE - 1);
        let spacing = spacing(block.offset).min(RECENT_SPACING * step(block.offset, 64 * MIB, 4));
        let places = vectorized!(|zero| low_ranks(zero, &block.window[from..], spacing));
        let mut samples = Vec::with_capacity(places.len());
        samples.extend(places.into_iter().map_while(|at| {
            let at = from + at as usize;
            Some(Sample::new(
                *block.window[at..].first_chunk()?,
                block.offset_of(at),
            ))
        }));
        samples
    }

    fn merge(&mut self, blocks: &[Block], summaries: Vec<Vec<Sample>>) {
        self.recent.resize(RECENT_SLOTS, Sample::default());
        for (block, mut samples) in blocks.iter().zip(summaries) {
            self.bytes = block.end();
            if let Some(copy) = &mut self.first
                && copy.exact
                && copy.end == block.offset
            {
                copy.end += copy.reach(block.window, block.start()..block.window.len());
            }
            if self.is_done(block) {
                continue;
            }
            for &sample in &samples {
                let before = std::mem::replace(&mut self.recent[sample.slot(RECENT_SLOTS)], sample);
                self.compare(block, sample, before);
            }
            let ranks = RANKS / spacing(block.offset);
            samples.retain(|sample| sample.rank() < ranks);
            self.keep(block, &samples);
        }
    }

    fn look(&self) -> Option<Look> {
        let Some(copy) = self.first else {
            return (self.bytes > SAMPLE as u64).then(Look::default);
        };
        let compared = match copy.exact {
            true => copy.end - copy.offset,
            false => (copy.end - copy.offset).min(2 * SAMPLE as u64),
        };
        // Each pair of places may be equal, or opposite.
        let ln_p = tails::least_of(-LN_BYTE * compared as f64, (self.bytes as f64).powi(2));
        Some(Look::new(ln_p, || {
            let picture = pictures::bars(
                "The longest stretch that also occurs earlier in the stream.",
                "bytes",
                ("This copy", (copy.end - copy.offset) as f64),
                (
                    "A sound source, about",
                    (2.0 * (self.bytes as f64).ln() / LN_BYTE).ceil(),
                ),
            );
            (Some(copy.finding()), Some(picture))
        }))
    }
}

impl Copies {
    /// Whether the first copy is known as well as it can be.
    fn is_done(&self, block: &Block) -> bool {
        let has_ended = |copy: Copy| copy.end + block.window.len() as u64 <= block.offset;
        self.first.is_some_and(|copy| copy.exact || has_ended(copy))
    }

    /// Each slot keeps the lowest rank that it was offered, which is the last to be thinned away.
    fn keep(&mut self, block: &Block, samples: &[Sample]) {
        self.offered += samples.len();
        if self.kept.len() < MOST_SLOTS.min(self.offered) {
            // Growing fourfold keeps the old table small beside the new one.
            let slots = (4 * self.kept.len()).max(self.offered.next_power_of_two());
            let grown = vec![Sample::default(); slots.clamp(MOST_SLOTS >> 12, MOST_SLOTS)];
            for sample in std::mem::replace(&mut self.kept, grown) {
                if !sample.is_empty() {
                    let slot = sample.slot(self.kept.len());
                    self.kept[slot] = sample;
                }
            }
        }
        let slots = self.kept.len();
        for batch in samples.chunks(64) {
            // Loads that wait for nothing miss the cache together, not one after another.
            let places = batch.iter().map(|sample| self.kept[sample.slot(slots)].1);
            std::hint::black_box(places.fold(0, u64::max));
            for &sample in batch {
                let slot = &mut self.kept[sample.slot(slots)];
                let before = *slot;
                let replaces = before.is_empty() | (sample.rank() < before.rank());
                *slot = std::hint::select_unpredictable(replaces, sample, before);
                self.compare(block, sample, before);
            }
        }
    }

    #[inline(always)]
    fn compare(&mut self, block: &Block, sample: Sample, before: Sample) {
        if sample.0 == before.0 && !before.is_empty() {
            self.record(block, sample, before);
        }
    }

    #[cold]
    fn record(&mut self, block: &Block, sample: Sample, before: Sample) {
        let offset = sample.offset();
        let (end, distance) = (offset + SAMPLE as u64, offset - before.offset());
        let (window, at) = (block.window, (offset - block.offset_of(0)) as usize);
        match &mut self.first {
            Some(copy) if !copy.exact && copy.distance == distance => {
                (copy.offset, copy.end) = (copy.offset.min(offset), copy.end.max(end));
            }
            None if distinct_values(&window[at..][..SAMPLE]) >= LEAST_DISTINCT => {
                let is_at_hand = distance <= block.start() as u64 || block.offset_of(0) == 0;
                let mut copy = Copy {
                    offset,
                    end,
                    distance,
                    inverted: (sample.1 ^ before.1) % 2 == 1,
                    exact: is_at_hand && distance <= at as u64,
                };
                if copy.exact {
                    copy.offset -= copy.reach(window, (0..at).rev());
                    copy.end = offset + copy.reach(window, at..window.len());
                }
                self.first = Some(copy);
            }
            _ => {}
        }
    }
}

/// The places, one in `spacing` on average, where a low rank starts. Data that is far from
/// uniform may have many more, of which the first will do.
#[inline(always)]
fn low_ranks(zero: impl Vector, bytes: &[u8], spacing: u64) -> Vec<u32> {
    let high_bits = zero.splat(!((256 / spacing - 1) as u8));
    let wanted = zero.splat(SCRAMBLE) & high_bits;
    let most = 2 * bytes.len() / spacing as usize + 64;
    // Each chunk needs the byte after it.
    let whole = bytes.len().saturating_sub(1) / 64;
    let mut last = [0; 65];
    last[..bytes.len() - 64 * whole].copy_from_slice(&bytes[64 * whole..]);
    let (mut places, mut count) = (vec![0; most + 68], 0);
    for index in 0..=whole {
        let chunk = bytes[64 * index..].first_chunk().unwrap_or(&last);
        let low = ((zero.load(chunk, 0) ^ zero.load(chunk, 1)) & high_bits).equal_bytes(wanted);
        let high = ((zero.load(chunk, 32) ^ zero.load(chunk, 33)) & high_bits).equal_bytes(wanted);
        let mut ones = u64::from(low) | u64::from(high) << 32;
        let end = count + ones.count_ones() as usize;
        // Four at a time, wanted or not: a branch on each would be mispredicted.
        loop {
            for place in &mut places[count..count + 4] {
                *place = 64 * index as u32 + ones.trailing_zeros();
                ones &= ones.wrapping_sub(1);
            }
            count += 4;
            if count >= end {
                break;
            }
        }
        count = end;
        if count >= most {
            break;
        }
    }
    places.truncate(count);
    places
}

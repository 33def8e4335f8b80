//! Bytes that occurred before, at any distance.
//!
//! Sixteen bytes are remembered wherever their first two make a small number, their *rank*. The
//! choice depends on content alone, so a copy has its samples in the same places as its original.
//! The limit on the rank falls as the stream grows, which bounds the memory.

use randlab_batteries::simd::{Vector, vectorized};

use crate::block::{Block, LN_BYTE, MIB, Thinning, common_prefix, common_suffix, distinct_values};
use crate::finding::Defect;
use crate::stats::TestId;
use crate::tails;
use crate::test::{Look, Test};

const SAMPLE: usize = 16;
/// Mixed into the first byte, so that the values which low entropy favours are not the low ranks.
const SCRAMBLE: u8 = 0x5a;
/// Samples of fewer values recur in any data of low entropy.
const LEAST_DISTINCT: usize = 12;

const RANKS: u64 = 1 << 16;
/// The latest samples, of about a mebibyte, are never thinned beyond one in 256 bytes.
const RECENT_SPACING: u64 = 64;
const RECENT_THINNING: Thinning = Thinning::new(64 * MIB, 4);
const RECENT_SLOTS: usize = 1 << 13;
/// 48 MiB.
const MOST_SLOTS: usize = 1 << 21;

/// The mean distance between the samples that are kept for good. Up to 4 MiB, a copy of 64 bytes
/// holds about six.
fn spacing(offset: u64) -> u64 {
    let early = 8 * Thinning::new(4 * MIB, 32).step(offset);
    early * Thinning::new(512 * MIB, RANKS / 256).step(offset)
}

#[derive(Clone, Copy, Default)]
struct Sample {
    bytes: [u8; SAMPLE],
    /// One more than its offset, so that 0 is an empty slot.
    place: u64,
}

impl Sample {
    fn rank(&self) -> u64 {
        u64::from(self.bytes[0] ^ SCRAMBLE) << 8 | u64::from(self.bytes[1])
    }

    fn slot(&self, slots: usize) -> usize {
        let content = u128::from_le_bytes(self.bytes);
        let folded = content as u64 ^ (content >> 64) as u64;
        (folded.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (slots - 1)
    }
}

#[derive(Clone, Copy)]
struct Copy {
    offset: u64,
    end: u64,
    distance: u64,
    /// Whether the original was still at hand, so that every byte could be compared.
    exact: bool,
}

#[derive(Default)]
pub struct Copies {
    bytes: u64,
    recent: Vec<Sample>,
    kept: Vec<Sample>,
    offered: usize,
    first: Option<Copy>,
}

impl Test for Copies {
    fn id(&self) -> TestId {
        TestId::Copies
    }

    fn feed(&mut self, block: &Block) {
        self.bytes = block.end();
        let spacing = spacing(block.offset);
        if let Some(copy) = self.first {
            if copy.exact && copy.end == block.offset {
                let (at, distance) = (block.start(), copy.distance as usize);
                let earlier = &block.window[at.saturating_sub(distance)..];
                let end = copy.end + common_prefix(block.bytes, earlier) as u64;
                self.first = Some(Copy { end, ..copy });
            }
            if copy.exact || copy.end + block.window.len() as u64 <= block.offset {
                return;
            }
        }
        let from = block.start().saturating_sub(SAMPLE - 1);
        let recent_spacing = spacing.min(RECENT_SPACING * RECENT_THINNING.step(block.offset));
        let places = vectorized!(|zero| low_ranks(zero, &block.window[from..], recent_spacing));
        let mut for_good = Vec::with_capacity(places.len());
        self.recent.resize(RECENT_SLOTS, Sample::default());
        for at in places.into_iter().map(|at| from + at as usize) {
            let Some(&bytes) = block.window[at..].first_chunk() else {
                break;
            };
            let place = block.offset_of(at) + 1;
            let sample = Sample { bytes, place };
            let before = std::mem::replace(&mut self.recent[sample.slot(RECENT_SLOTS)], sample);
            self.compare(block, sample, before);
            if sample.rank() < RANKS / spacing {
                for_good.push(sample);
            }
        }
        self.keep(block, &for_good);
    }

    fn look(&self) -> Option<Look> {
        let pairs = (self.bytes as f64).powi(2) / 2.0;
        let Some(copy) = self.first else {
            return (self.bytes > SAMPLE as u64).then(Look::default);
        };
        let bytes = copy.end - copy.offset;
        let compared = match copy.exact {
            true => bytes,
            false => bytes.min(2 * SAMPLE as u64),
        };
        let finding = Defect::Copy {
            offset: copy.offset,
            original: copy.offset - copy.distance,
            bytes,
            exact: copy.exact,
        };
        let ln_p = tails::least_of(-LN_BYTE * compared as f64, pairs);
        Some(Look::new(ln_p, || (Some(finding.into()), None)))
    }
}

impl Copies {
    /// Each slot keeps the lowest rank that it was offered, which is the last to be thinned away.
    fn keep(&mut self, block: &Block, samples: &[Sample]) {
        self.offered += samples.len();
        if self.kept.len() < MOST_SLOTS.min(self.offered) {
            // Growing fourfold keeps the old table small beside the new one.
            let slots = (4 * self.kept.len()).max(self.offered.next_power_of_two());
            let grown = vec![Sample::default(); slots.clamp(MOST_SLOTS >> 12, MOST_SLOTS)];
            for sample in std::mem::replace(&mut self.kept, grown) {
                if sample.place != 0 {
                    let slot = sample.slot(self.kept.len());
                    self.kept[slot] = sample;
                }
            }
        }
        let slots = self.kept.len();
        for batch in samples.chunks(64) {
            // Loads that wait for nothing miss the cache together, not one after another.
            let places = batch
                .iter()
                .map(|sample| self.kept[sample.slot(slots)].place);
            std::hint::black_box(places.fold(0, u64::max));
            for &sample in batch {
                let slot = &mut self.kept[sample.slot(slots)];
                let before = *slot;
                let replaces = (before.place == 0) | (sample.rank() < before.rank());
                *slot = std::hint::select_unpredictable(replaces, sample, before);
                self.compare(block, sample, before);
            }
        }
    }

    #[inline(always)]
    fn compare(&mut self, block: &Block, sample: Sample, before: Sample) {
        if sample.bytes == before.bytes && before.place != 0 {
            self.record(block, sample, sample.place - before.place);
        }
    }

    #[cold]
    fn record(&mut self, block: &Block, sample: Sample, distance: u64) {
        let offset = sample.place - 1;
        let end = offset + SAMPLE as u64;
        match &mut self.first {
            Some(copy) if !copy.exact && copy.distance == distance => {
                (copy.offset, copy.end) = (copy.offset.min(offset), copy.end.max(end));
            }
            None if distinct_values(&sample.bytes) >= LEAST_DISTINCT => {
                let (window, at) = (block.window, (offset - block.offset_of(0)) as usize);
                let exact = distance <= block.start() as u64 || block.offset_of(0) == 0;
                let mut copy = Copy {
                    offset,
                    end,
                    distance,
                    exact,
                };
                if exact && let Some(original) = at.checked_sub(distance as usize) {
                    copy.offset -= common_suffix(&window[..at], &window[..original]) as u64;
                    copy.end = offset + common_prefix(&window[at..], &window[original..]) as u64;
                } else {
                    copy.exact = false;
                }
                self.first = Some(copy);
            }
            _ => {}
        }
    }
}

/// The places, one in `spacing` on average, whose byte starts a low rank. Data that is far from
/// uniform may have many more, of which the first will do.
#[inline(always)]
fn low_ranks(zero: impl Vector, bytes: &[u8], spacing: u64) -> Vec<u32> {
    let high_bits = zero.splat(!((256 / spacing - 1) as u8));
    let wanted = zero.splat(SCRAMBLE) & high_bits;
    let most = 2 * bytes.len() / spacing as usize + 64;
    let (whole, rest) = bytes.as_chunks::<64>();
    let mut last = [!SCRAMBLE; 64];
    last[..rest.len()].copy_from_slice(rest);
    let (mut places, mut count) = (vec![0; most + 68], 0);
    for (index, chunk) in whole.iter().chain([&last]).enumerate() {
        let low = (zero.load(chunk, 0) & high_bits).equal_bytes(wanted);
        let high = (zero.load(chunk, 32) & high_bits).equal_bytes(wanted);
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

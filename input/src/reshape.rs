//! `--keep-bits` and `--bit-order`: the same change to every sample of a packed stream.

use anyhow::{Result, ensure};
use randlab_schema::{DecodingStep, InputRecord};

use super::options::{BitOrder, Decoding};
use super::packer::{Packer, low_bits};
use super::stream::Packing;

/// Cuts bytes into samples.
struct Cutter {
    width: u32,
    /// The lowest `held` bits are the start of the next sample.
    bits: u128,
    held: u32,
    /// Whether bytes and samples are both filled from their lowest bit.
    low_first: bool,
}

impl Cutter {
    fn new(width: u32, low_first: bool) -> Self {
        Self {
            width,
            bits: 0,
            held: 0,
            low_first,
        }
    }

    /// The last `padding` bits of `bytes` are no part of any sample.
    fn cut(&mut self, bytes: &[u8], padding: u32, mut take: impl FnMut(u64)) {
        for (index, &byte) in bytes.iter().enumerate() {
            let unused = if index + 1 == bytes.len() { padding } else { 0 };
            let byte = if self.low_first {
                (byte >> unused).reverse_bits()
            } else {
                byte
            };
            self.bits = ((self.bits << 8) | u128::from(byte)) >> unused;
            self.held += 8 - unused;
            while self.held >= self.width {
                self.held -= self.width;
                let sample = (self.bits >> self.held) as u64 & low_bits(self.width);
                take(if self.low_first {
                    reverse(sample, self.width)
                } else {
                    sample
                });
            }
        }
    }
}

fn reverse(value: u64, width: u32) -> u64 {
    value.reverse_bits() >> (64 - width)
}

/// The whole samples in the `start` of a packed stream; none if they are wider than 64 bits.
pub fn first_samples(start: &[u8], record: &InputRecord) -> Vec<i128> {
    let width = record.bit_width;
    let signed = matches!(
        record.steps.last(),
        Some(DecodingStep::Values { signed: true, .. })
    );
    let mut samples = Vec::new();
    if (1..=64).contains(&width) {
        let padding = (start.len() as u64 * 8).saturating_sub(record.bits).min(7) as u32;
        Cutter::new(width, false).cut(start, padding, |sample| {
            let is_negative = signed && sample >> (width - 1) == 1;
            samples.push(i128::from(sample) - (i128::from(is_negative) << width));
        });
    }
    samples
}

pub(super) struct Reshape {
    cutter: Cutter,
    /// The lowest bit and length of each run of kept bits, highest run first.
    runs: Vec<(u32, u32)>,
    reversed: bool,
    pub kept_width: u32,
    pub steps: Vec<DecodingStep>,
}

impl Reshape {
    /// `None` if samples of `sample_width` bits stay as they are.
    pub fn new(decoding: &Decoding, sample_width: u32, packing: Packing) -> Result<Option<Self>> {
        let reversed = decoding.bit_order == Some(BitOrder::Lsb);
        if !decoding.reshapes() {
            return Ok(None);
        }
        ensure!(
            sample_width <= 64,
            "`--keep-bits` and `--bit-order` take samples of up to 64 bits"
        );
        ensure!(
            !reversed || sample_width > 1 || packing == Packing::Bytes,
            "`--bit-order lsb` changes nothing in samples of 1 bit; leave it out, or give the \
             `--bit-width` of the groups that were written lowest bit first"
        );
        let mask = decoding
            .keep_bits
            .map_or(low_bits(sample_width), |mask| mask.0);
        let bits: Vec<u32> = (0..64).filter(|bit| mask >> bit & 1 == 1).collect();
        ensure!(
            mask != 0 && mask <= low_bits(sample_width),
            "`--keep-bits` goes beyond bit {}, the highest of each sample; \
             give the whole sample's `--bit-width`",
            sample_width - 1
        );
        let runs = bits.chunk_by(|low, high| low + 1 == *high).rev();
        let runs = runs.map(|run| (run[0], run.len() as u32)).collect();
        let kept = decoding
            .keep_bits
            .map(|_| DecodingStep::KeepBits { bits, sample_width });
        let steps = Vec::from_iter(
            kept.into_iter()
                .chain(reversed.then_some(DecodingStep::ReverseBits)),
        );
        Ok(Some(Self {
            cutter: Cutter::new(sample_width, reversed && packing == Packing::Bytes),
            runs,
            reversed,
            kept_width: mask.count_ones(),
            steps,
        }))
    }

    pub fn apply(&mut self, bytes: &[u8], padding: u32, out: &mut Packer) {
        self.cutter.cut(bytes, padding, |sample| {
            let mut kept = self.runs.iter().fold(0u64, |kept, &(lowest, length)| {
                kept.unbounded_shl(length) | (sample >> lowest & low_bits(length))
            });
            if self.reversed {
                kept = reverse(kept, self.kept_width);
            }
            out.push(kept, self.kept_width);
        });
    }

    /// The bits of a sample that is not yet whole.
    pub fn leftover_bits(&self) -> u32 {
        self.cutter.held
    }
}

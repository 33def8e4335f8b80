//! `--keep-bits` and `--bit-order`: the same change to every sample of a packed stream.

use anyhow::{Result, ensure};
use randlab_schema::text::counted;
use randlab_schema::{DecodingStep, InputRecord};
use randlab_values::{Unpacker, reverse_if};

use crate::decoder::{Log, Samples};
use crate::options::{BitMask, BitOrder, Decoding};
use crate::packer::{Packer, low_bits};

/// The samples at the `start` of a packed stream, with their signs if they had any. None if they
/// are wider than 64 bits.
pub fn first_samples(start: &[u8], record: &InputRecord) -> Vec<i128> {
    let (width, signed) = (record.bit_width, record.is_signed());
    let with_sign = |sample: u64| {
        let is_negative = signed && sample >> (width - 1) == 1;
        i128::from(sample) - (i128::from(is_negative) << width)
    };
    let mut samples = Vec::new();
    if (1..=64).contains(&width) {
        Unpacker::new(width, 0).each(start, 0, |sample| samples.push(with_sign(sample)));
        samples.truncate((record.bits / u64::from(width)) as usize);
    }
    samples
}

/// Keeps some bits of each sample, reverses them, or both.
pub struct BitSelection {
    /// Where the decoder puts the whole samples.
    pub input: Packer,
    /// The number of bits that are kept of each.
    pub width: u32,
    unpacker: Unpacker,
    /// The lowest bit and length of each run of kept bits, highest run first.
    runs: Vec<(u32, u32)>,
    reversed: bool,
    steps: Vec<DecodingStep>,
}

impl BitSelection {
    /// `None` if the samples stay as they are.
    pub fn new(decoding: &Decoding, samples: Samples) -> Result<Option<Self>> {
        if !decoding.selects_bits() {
            return Ok(None);
        }
        let sample_width = samples.width;
        let reversed = decoding.bit_order == Some(BitOrder::Lsb);
        ensure!(
            sample_width <= 64,
            "`--keep-bits` and `--bit-order` take samples of up to 64 bits"
        );
        ensure!(
            !reversed || sample_width > 1 || samples.are_packed,
            "`--bit-order lsb` changes nothing in samples of 1 bit; leave it out, or give the \
             `--bit-width` of the groups that were written lowest bit first"
        );
        let all = low_bits(sample_width);
        let mask = decoding.keep_bits.map_or(all, |mask| mask.0);
        ensure!(
            (1..=all).contains(&mask),
            "`--keep-bits` goes beyond bit {}, the highest of each sample; \
             give the `--word-size` of binary words, or else the whole sample's `--bit-width`",
            sample_width - 1
        );
        let bits: Vec<u32> = (0..64).filter(|bit| mask >> bit & 1 == 1).collect();
        let runs = bits.chunk_by(|low, high| low + 1 == *high).rev();
        let runs = runs.map(|run| (run[0], run.len() as u32)).collect();
        let kept = DecodingStep::KeepBits { bits, sample_width };
        let mut steps = Vec::from_iter(decoding.keep_bits.map(|_| kept));
        steps.extend(reversed.then_some(DecodingStep::ReverseBits));
        Ok(Some(Self {
            input: Packer::default(),
            width: mask.count_ones(),
            unpacker: Unpacker::new(sample_width, 0).low_first(reversed && samples.are_packed),
            runs,
            reversed,
            steps,
        }))
    }

    /// Moves the kept bits from `input` to `out`.
    pub fn apply(&mut self, has_ended: bool, out: &mut Packer) {
        let padding = if has_ended { self.input.pad() } else { 0 };
        self.unpacker.each(self.input.bytes(), padding, |sample| {
            let kept = self.runs.iter().fold(0u64, |kept, &(lowest, length)| {
                kept.unbounded_shl(length) | (sample >> lowest & low_bits(length))
            });
            out.push(reverse_if(self.reversed, kept, self.width), self.width);
        });
        self.input.bytes().clear();
    }

    pub fn describe(&self, has_ended: bool, log: &mut Log) {
        log.steps.extend_from_slice(&self.steps);
        if has_ended && self.unpacker.held() > 0 {
            let bits = counted(self.unpacker.held(), "bit");
            (log.warnings).push(format!("left out {bits} at the end, less than a sample"));
        }
    }
}

/// Keeps some bits of each sample, for a caller that has asked for whole ones.
pub struct KeptBits(BitSelection, Packer);

impl KeptBits {
    /// None without a `mask`.
    pub fn new(mask: Option<u64>, width: u32) -> Result<Option<Self>> {
        let decoding = Decoding {
            keep_bits: mask.map(BitMask),
            ..Decoding::default()
        };
        let are_packed = false;
        let selection = BitSelection::new(&decoding, Samples { width, are_packed })?;
        Ok(selection.map(|selection| Self(selection, Packer::default())))
    }

    /// The whole bytes of kept bits that these next `bytes` complete.
    pub fn of(&mut self, bytes: &[u8]) -> &[u8] {
        let Self(selection, out) = self;
        out.bytes().clear();
        selection.input.bytes().extend_from_slice(bytes);
        selection.apply(false, out);
        out.bytes()
    }
}

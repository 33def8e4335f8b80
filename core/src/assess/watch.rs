//! What `health` and `extract` run on every sample as it arrives.

use std::array::from_fn;
use std::sync::LazyLock;

use randlab_batteries::sp800_90b::{HealthTests, Replays};
use randlab_input::Unpacker;
use randlab_schema::assessment::{Alarm, Health, Replay};

/// The health tests and the search for replays, on packed samples.
pub struct Watch {
    width: u32,
    tests: HealthTests,
    replays: Replays,
    unpacker: Unpacker,
    /// The bits of a sample that is not yet whole.
    held: usize,
}

impl Watch {
    pub fn new(cutoffs: Health, width: u32) -> Self {
        Self {
            width,
            replays: Replays::new(cutoffs.claim, width),
            tests: HealthTests::new(cutoffs),
            unpacker: Unpacker::new(width, 0),
            held: 0,
        }
    }

    /// Gives the alarms that the next `bits` raise. The padding of the last byte is no sample.
    pub fn feed(&mut self, bytes: &[u8], mut bits: usize) -> Vec<Alarm> {
        /// The bytes that are unpacked at a time, so that their samples stay in the cache.
        const PIECE: usize = 4096;
        self.replays.feed(&bytes[..bits / 8]);
        let (width, mut alarms) = (self.width, Vec::new());
        for piece in bytes.chunks(PIECE) {
            let taken = bits.min(8 * piece.len());
            let whole = (self.held + taken) / width as usize;
            (self.held, bits) = ((self.held + taken) % width as usize, bits - taken);
            alarms.extend_from_slice(match width {
                u8::BITS => self.tests.feed_bytes(&piece[..whole]),
                1 => self.tests.feed_bits(piece, whole),
                2 | 4 => self.tests.feed_bytes(&one_a_byte(piece, width)[..whole]),
                _ => self.tests.feed(&self.unpacker.unpack(piece)[..whole]),
            });
        }
        alarms
    }

    /// The first one.
    pub fn replay(&self) -> Option<Replay> {
        self.replays.found()
    }

    pub fn finish(self) -> Health {
        self.tests.finish(self.replays.found())
    }
}

/// Samples of 2 or 4 bits, which the tests take fastest in this form.
fn one_a_byte(packed: &[u8], width: u32) -> Vec<u8> {
    static TABLES: LazyLock<[[[u8; 4]; 256]; 2]> = LazyLock::new(|| {
        let sample = |byte: usize, at: usize, width: u32| {
            (byte as u8).unbounded_shl(at as u32 * width) >> (8 - width)
        };
        [2, 4].map(|width| from_fn(|byte| from_fn(|at| sample(byte, at, width))))
    });
    let (count, table) = ((u8::BITS / width) as usize, &TABLES[width as usize / 4]);
    let mut samples = vec![0; count * packed.len() + 4];
    for (at, &byte) in packed.iter().enumerate() {
        samples[count * at..][..4].copy_from_slice(&table[usize::from(byte)]);
    }
    samples
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_gives_what_the_unpacker_does() {
        let packed = Vec::from_iter(0..=u8::MAX);
        for width in [2, 4] {
            let plain = Unpacker::new(width, 0).unpack(&packed);
            let quick = one_a_byte(&packed, width).into_iter().map(u64::from);
            assert_eq!(Vec::from_iter(quick.take(plain.len())), plain);
        }
    }
}

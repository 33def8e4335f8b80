//! BSI AIS 31 V1: T0, T1 to T5, and P2. And [`v3`], which has replaced them.

mod autocorrelation;
mod p2;
mod rounds;
pub mod v3;

use randlab_schema::stats::ais31::{
    Pass, Procedure, ROUND_BITS, ROUNDS, Setup, T0_WORD_BITS, T0_WORDS,
};
use rayon::prelude::*;

const BLOCK_BYTES: usize = ROUND_BITS as usize / 8;

/// The bits of one round of T1 to T5, top bit first, padded with zeros.
type Block = [u64; BLOCK_BYTES.div_ceil(8) + 1];

/// One pass, or none if `bytes` hold fewer than [`Setup::bits`].
///
/// P2 may read on to [`Setup::max_bits`], and leaves T8 out if `bytes` end before T8 would.
pub fn run(setup: Setup, bytes: &[u8]) -> Option<Pass> {
    let pass = || match setup.procedure {
        Procedure::T0 => Pass::T0 {
            all_distinct: all_distinct(setup, bytes),
        },
        Procedure::T1T5 => {
            let round = |index| rounds::measure(&rounds::block(setup, bytes, index as u64)).into();
            Pass::T1T5((0..ROUNDS as usize).into_par_iter().map(round).collect())
        }
        Procedure::P2 => Pass::P2(p2::run(bytes)),
    };
    (8 * bytes.len() as u64 >= setup.bits()).then(pass)
}

fn all_distinct(setup: Setup, bytes: &[u8]) -> bool {
    let stride = setup.whole_samples(T0_WORD_BITS);
    let word = |index| bits_at(bytes, index * stride, T0_WORD_BITS);
    let mut words: Vec<u64> = (0..T0_WORDS).map(word).collect();
    words.sort_unstable();
    words.windows(2).all(|pair| pair[0] != pair[1])
}

/// The number that `count` bits make, from 1 to 57 of them, starting at bit `start`.
#[inline(always)]
fn bits_at(bytes: &[u8], start: u64, count: u64) -> u64 {
    let rest = &bytes[(start / 8) as usize..];
    let window = rest.first_chunk().copied().unwrap_or_else(|| {
        let mut window = [0; 8];
        window[..rest.len()].copy_from_slice(rest);
        window
    });
    u64::from_be_bytes(window) << (start % 8) >> (64 - count)
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn t0_compares_the_first_48_bits_of_each_record() {
        let setup = Setup {
            procedure: Procedure::T0,
            bit_width: 32,
        };
        let mut bytes = TestSource::Chacha20.bytes(8 << 16, 1);
        let last = bytes.len() - 8;
        bytes.copy_within(1..8, last + 1);
        assert_eq!(run(setup, &bytes), Some(Pass::T0 { all_distinct: true }));
        bytes[last] = bytes[0];
        bytes[last + 6] ^= 0x80;
        assert_eq!(
            run(setup, &bytes),
            Some(Pass::T0 {
                all_distinct: false
            })
        );
        assert_eq!(run(setup, &bytes[1..]), None);
    }
}

//! Compares a kernel with a plain bit-by-bit version, in portable code and with the machine's SIMD.

use proptest::prelude::any;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use pulp::Arch;
use randlab_sources::TestSource;

use super::Bits;

/// How many kinds of stream [`stream`] makes.
pub const KINDS: usize = 8;

/// A good stream, or one that is biased, sticky, periodic or constant.
pub fn stream(kind: usize, len: usize, seed: u64) -> Vec<bool> {
    let noise = TestSource::Chacha20.bytes(len, seed);
    let period = 1 + (seed % 97) as usize;
    let mut held = false;
    let bit = |index: usize| match kind {
        0 => noise[index] < 8,
        1 => noise[index] < 220,
        2 => {
            held ^= noise[index] < 30;
            held
        }
        3 => noise[index % period] < 128,
        4 => seed.is_multiple_of(2),
        _ => noise[index] < 128,
    };
    (0..len).map(bit).collect()
}

/// The stream `offset` bits into bytes whose other bits are set.
pub fn bytes(plain: &[bool], offset: usize) -> Vec<u8> {
    let mut bytes = vec![0xff; (offset + plain.len()) / 8 + 2];
    for (position, &bit) in (offset..).zip(plain) {
        bytes[position / 8] ^= u8::from(!bit) << (7 - position % 8);
    }
    bytes
}

/// The stream on each instruction set, loaded from `offset` bits into its bytes.
pub fn packed(plain: &[bool], offset: usize) -> Vec<Bits> {
    let bytes = bytes(plain, offset);
    let load = |mut bits: Bits| {
        bits.load(&bytes, offset, plain.len()).unwrap();
        bits
    };
    let sets = [
        Some(Bits::with_arch(Arch::Scalar)),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(|avx2| Bits::with_arch(Arch::V3(avx2))),
        Some(Bits::default()),
    ];
    sets.into_iter().flatten().map(load).collect()
}

/// A stream written as zeros and ones.
pub fn digits(text: &str) -> Vec<bool> {
    text.chars().map(|digit| digit == '1').collect()
}

/// The bits as a number, first bit highest.
pub fn number(bits: &[bool]) -> usize {
    bits.iter()
        .fold(0, |value, &bit| 2 * value + usize::from(bit))
}

/// Gives `check` seeded streams, plain and packed, and a number from which to pick parameters.
pub fn compare(max_len: usize, check: impl Fn(&[bool], &Bits, usize)) {
    let config = Config {
        cases: 64,
        failure_persistence: None,
        ..Config::default()
    };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let cases = (0..KINDS, 10..=max_len, any::<u64>(), 0..1usize << 30);
    let outcome =
        TestRunner::new_with_rng(config, seeded).run(&cases, |(kind, len, seed, pick)| {
            let plain = stream(kind, len, seed);
            for bits in packed(&plain, pick % 19) {
                check(&plain, &bits, pick);
            }
            Ok(())
        });
    outcome.unwrap();
}

//! Generated inputs on which fast code is compared with a plain reading of the standard.

use std::ops::Range;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use randlab_sources::TestSource;

use super::samples::{Samples, Sequence};

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(90),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    }
}

pub fn bits_of(packed: &[u8]) -> Vec<u8> {
    let bits = |&byte: &u8| (0..8).rev().map(move |place| byte >> place & 1);
    packed.iter().flat_map(bits).collect()
}

/// Samples that are not constant, from uniform to nearly periodic or nearly stuck.
pub fn samples(lengths: Range<usize>) -> impl Strategy<Value = Samples> {
    let width = prop_oneof![Just(1), 1..=8u8];
    let lag = prop_oneof![Just(1), 1..150usize];
    let copy_below = prop_oneof![Just(0), Just(250), Just(255), any::<u8>()];
    (lengths, width, lag, copy_below, any::<u64>()).prop_map(
        |(length, width, lag, copy_below, seed)| {
            let noise = TestSource::Chacha20.bytes(2 * length, seed);
            let mut values = noise[..length].to_vec();
            for i in (lag..length).filter(|i| noise[length + i] < copy_below) {
                values[i] = values[i - lag];
            }
            values[0] = !values[1];
            Samples::from_low_bits(&values, width).unwrap()
        },
    )
}

pub fn sequences(lengths: Range<usize>) -> impl Strategy<Value = Sequence> {
    samples(lengths).prop_map(|samples| samples.symbols())
}

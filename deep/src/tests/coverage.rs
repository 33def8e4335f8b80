//! The promise that a weak generator is found in any stretch that is long enough.

use randlab_sources::TestSource;
use randlab_sources::zoo::{self, Layout};
use strum::VariantArray;

use super::{good, only, run};
use crate::block::MIB;
use crate::stats::TestId::{self, *};
use crate::{Effort, Options};

/// Plants each generator, in a stretch as short as the promise allows, at a random byte offset under
/// `limit`. Only the test that finds it is run, since the others would only add time.
fn plant(generators: &[(&str, TestId)], part: usize, limit: usize) {
    let mut data = good(limit + limit / part + (3 << 20));
    let draws = TestSource::Chacha20.bytes(8 * generators.len(), part as u64);
    for (&(name, test), &draw) in generators.iter().zip(draws.as_chunks().0) {
        let draw = u64::from_le_bytes(draw);
        let offset = (draw >> 8) as usize % limit;
        let stretch = offset..offset + (offset / part).max(2 << 20);
        let layout = Layout::VARIANTS[draw as usize % Layout::VARIANTS.len()];
        let mut weak = zoo::find(name).unwrap().stream(draw).written(layout);
        let sound = data[stretch.clone()].to_vec();
        data[stretch.clone()].copy_from_slice(&weak.next_bytes(stretch.len()));
        let stats = run(&data[..stretch.end + (1 << 20)], only(&[test]), usize::MAX);
        let found = stats.causes.first().map(|cause| cause.test);
        assert_eq!(found, Some(test), "{name}, {layout}, in {stretch:?}");
        data[stretch].copy_from_slice(&sound);
    }
}

#[test]
fn what_fails_within_16_kib_is_found_in_a_thirty_second_of_the_stream() {
    let generators = [
        ("lcg64_high32", Lattice),
        ("lcg128_high64", Lattice),
        ("lcg48_high8", Lattice),
        ("mwc1616", Lattice),
        ("xoshiro256_plus", LinearComplexity),
        ("xorwow", LinearComplexity),
        ("glibc_random_high16", LaggedRelations),
        ("lagged1279_high32", LaggedRelations),
        ("splitmix_counter", BitPairs),
        ("murmur32_counter", BitPairs),
        ("add_rotate96_other", Residues),
    ];
    plant(&generators, 32, 3 << 20);
    plant(&generators[5..7], 32, 100 << 20);
}

#[test]
fn what_fails_within_512_kib_is_found_in_an_eighth_of_the_stream() {
    let generators = [
        ("mt19937", LinearComplexity),
        ("xorshift128_plus_from_bit1", LinearComplexity),
        ("lagged9689_xor", LaggedRelations),
        ("lagged_four_terms", LaggedRelations),
        ("ranrot17", LaggedRelations),
        ("mwc256", Lattice),
        ("mwc_lag4096", Lattice),
        ("add_rotate96", Residues),
    ];
    plant(&generators, 8, 3 << 20);
    plant(&generators[..2], 8, 60 << 20);
}

#[test]
fn the_end_is_searched_and_the_finding_says_where() {
    let mut data = good(2_712_345);
    data.extend(zoo::find("lcg64_high32").unwrap().bytes(8_000, 1));
    let stats = run(&data, only(&[Lattice]), usize::MAX);
    let said = stats.causes[0].finding.sentence();
    assert!(
        said.contains("32-bit words lie on a lattice") && said.contains("from offset 2,71"),
        "{said}"
    );
}

#[test]
fn each_test_says_how_much_it_read() {
    let data = good(2 << 20);
    let read = |effort| {
        let options = Options {
            effort,
            ..only(&[Stalls, BitPairs])
        };
        let tests = run(&data, options, usize::MAX).tests;
        [tests[0].read_bytes, tests[1].read_bytes]
    };
    // All of the first 128 KiB, and 64 KiB of each doubling after it.
    assert_eq!(read(Effort::Standard), [2 * MIB, 384 << 10]);
    assert_eq!(read(Effort::Full), [2 * MIB; 2]);
    let searched = run(&data, only(&[LaggedRelations]), usize::MAX).tests[0].read_bytes;
    assert!((100_000..300_000).contains(&searched), "{searched}");
}

#[test]
fn a_hint_earns_a_count_more_of_the_stream() {
    // Two bits agree a little too often: too little for the count alone, which thins to 1/128 here.
    let mut data = good(16 << 20);
    let noise = TestSource::Chacha20.bytes(data.len() / 8, 2);
    for (word, chance) in data.as_chunks_mut::<8>().0.iter_mut().zip(noise) {
        if chance < 6 {
            word[3] = word[3] & !1 | word[0] & 1;
        }
    }
    let stats = run(&data, only(&[BitPairs]), usize::MAX);
    assert!(
        stats.causes[0]
            .finding
            .sentence()
            .starts_with("Bits 0 and 24 of each")
    );
    // At that share of agreements, the words that the count itself read could not have given this.
    let words = stats.tests[0].read_bytes as f64 / 8.0;
    let most = (words.sqrt() * 6.0 / 256.0 + 4.0).powi(2) / 2.0;
    assert!(-stats.tests[0].log10_p.unwrap().log10() * std::f64::consts::LN_10 > most);
}

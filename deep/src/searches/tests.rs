//! The family as a whole: what it finds, how it names it, and what it leaves alone.

use randlab_sources::TestSource;
use randlab_sources::zoo::{self, Layout};
use strum::VariantArray;

use crate::finding::Kind;
use crate::schedule::{TestId, Work};
use crate::stats::Stats;
use crate::test::Sample;
use crate::word::{WordSize, Words};
use crate::{Deep, Options};

fn run(tests: &[TestId], bytes: &[u8], word_size: Option<WordSize>) -> Stats {
    let mut deep = Deep::new(Options {
        tests: tests.to_vec(),
        word_size,
        ..Options::default()
    });
    deep.feed(bytes);
    deep.finish()
}

/// What one search says at the first doubling where its p-value is under 10^-9.
fn finding(test: TestId, bytes: &[u8], size: Option<WordSize>) -> Option<String> {
    let Work::Search(search) = test.row().work else {
        panic!("{test} is no search");
    };
    let (stream, words) = (Sample { bytes, offset: 0 }, Words::new(size, None));
    let levels = (10..=bytes.len().ilog2()).filter(|&level| search.sample_bytes(level) > 0);
    let mut looks = levels.filter_map(|level| {
        let sample = stream.part(0..1 << level).last(search.sample_bytes(level));
        search.examine(&sample, level, &words)
    });
    let finding = looks.find(|look| look.ln_p < 1e-9f64.ln())?.finding?;
    (finding.kind != Kind::Doubtful).then(|| finding.sentence())
}

fn zoo_bytes(name: &str, log2_bytes: u32, layout: Layout) -> Vec<u8> {
    zoo::find(name)
        .unwrap()
        .stream(1)
        .written(layout)
        .next_bytes(1 << log2_bytes)
}

#[test]
fn each_kind_of_fault_is_found_however_the_words_are_written() {
    use TestId::*;
    for (name, test, log2_bytes) in [
        ("lcg32_high8", Lattice, 10),
        ("lcg128_high64", Lattice, 10),
        ("lcg128_high16", Lattice, 16),
        ("mwc1616_other", Lattice, 10),
        ("mwc_lag4096", Lattice, 18),
        ("flea32_other", Lattice, 10),
        ("xoshiro256_plus_rotated", LinearComplexity, 13),
        ("twisted_44k", LinearComplexity, 20),
        ("lagged55_high8", LaggedRelations, 12),
        ("lagged97_offset", LaggedRelations, 12),
        ("lagged4423", LaggedRelations, 16),
        ("lagged9689_xor", LaggedRelations, 16),
        ("lagged_four_terms", LaggedRelations, 18),
        ("ranrot17_wide", LaggedRelations, 15),
        ("murmur32_counter", Collisions, 21),
        ("murmur_counter_by3", Collisions, 21),
        ("block_checksum", Rank, 14),
        ("java_random", BirthdaySpacings, 21),
    ] {
        for &layout in Layout::VARIANTS {
            let bytes = zoo_bytes(name, log2_bytes, layout);
            assert!(finding(test, &bytes, None).is_some(), "{name}, {layout}");
        }
    }
}

#[test]
fn findings_give_the_generators_own_rule() {
    use TestId::*;
    for (name, layout, test, expected) in [
        (
            "xorshift128_plus",
            Layout::LittleEndian,
            LinearComplexity,
            "Bit 0 of each little-endian 64-bit word follows a linear recurrence of degree 128.",
        ),
        (
            "mt19937",
            Layout::LittleEndian,
            LinearComplexity,
            "Bit 0 of each little-endian 32-bit word follows a linear recurrence of degree 19,937.",
        ),
        (
            "subtract_with_borrow",
            Layout::BigEndian,
            LaggedRelations,
            "Each 32-bit word follows the rule x[n] = x[n-22] - x[n-43], apart from any carry and offset.",
        ),
        (
            "mwc_lag4096",
            Layout::BigEndian,
            Lattice,
            "The big-endian 32-bit words lie on a lattice. Modulo 2^32, x[n] - 18782 x[n-4096] keeps coming near the same values.",
        ),
    ] {
        let found = finding(test, &zoo_bytes(name, 18, layout), None);
        assert_eq!(found.as_deref(), Some(expected));
    }
}

#[test]
fn a_given_word_size_is_enough() {
    for (name, test) in [
        ("xorwow", TestId::LinearComplexity),
        ("lagged1279_high32", TestId::LaggedRelations),
        ("lcg96_high32", TestId::Lattice),
    ] {
        let bytes = zoo_bytes(name, 14, Layout::LittleEndian);
        assert!(
            finding(test, &bytes, Some(WordSize::Bits32)).is_some(),
            "{name}"
        );
    }
}

#[test]
fn sound_data_of_any_length_gives_few_small_p_values() {
    let mut searches = TestId::ALL.to_vec();
    searches.retain(|test| matches!(test.row().work, Work::Search(_)));
    let lengths = (1..1_100).step_by(13).chain([4_000, 33_333, 300_001]);
    let all = lengths.flat_map(|length| {
        let bytes = TestSource::Chacha20.bytes(length, length as u64);
        run(&searches, &bytes, None)
            .checkpoints
            .pop()
            .unwrap()
            .alone
    });
    let ln_ps: Vec<f64> = all.map(|(_, p)| p.p_value().ln()).collect();
    assert!(ln_ps.len() > 200 && ln_ps.iter().all(|&ln_p| ln_p > -9.0));
    let under_a_tenth = ln_ps.iter().filter(|&&ln_p| ln_p < 0.1f64.ln());
    assert!(10 * under_a_tenth.count() <= ln_ps.len());
}

#[test]
fn data_that_is_only_lopsided_obeys_no_rule() {
    let noise = TestSource::Chacha20.bytes(1 << 18, 1);
    let shapes: [fn(u8) -> u8; 5] = [
        |_| 0,
        |byte| byte % 2,
        |byte| byte / 250 * 255,
        |byte| byte % 16,
        |byte| byte / 2,
    ];
    for shape in shapes {
        let bytes: Vec<u8> = noise.iter().map(|&byte| shape(byte)).collect();
        for test in [
            TestId::LinearComplexity,
            TestId::LaggedRelations,
            TestId::Lattice,
        ] {
            assert_eq!(finding(test, &bytes, None), None);
        }
    }
}

#[test]
fn a_lagged_rule_shows_in_dice_of_few_faces() {
    let noise = TestSource::Chacha20.bytes(1 << 20, 1);
    let noise = noise
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word));
    let noise: Vec<u32> = noise.collect();
    for (faces, count, lags, sign, rule) in [
        (6, 1_024, [34, 55], -1, Some("x[n] = -x[n-34] + x[n-55],")),
        (
            20,
            1 << 18,
            [273, 607],
            1,
            Some("x[n] = x[n-273] + x[n-607],"),
        ),
        (3, 1 << 14, [37, 100], 1, Some("x[n] = x[n-37] + x[n-100],")),
        (6, 1 << 16, [0, 1 << 16], 0, None),
    ] {
        let mut state = noise[..lags[1]].to_vec();
        for at in lags[1]..count {
            let near = state[at - lags[0]].wrapping_mul(sign as u32);
            state.push(state[at - lags[1]].wrapping_add(near));
        }
        let words = state
            .iter()
            .zip(noise.iter().rev())
            .flat_map(|(&hidden, &filler)| {
                let value = (u64::from(hidden) * faces) >> 32;
                (((value << 32 | u64::from(filler)) / faces) as u32).to_le_bytes()
            });
        let mut deep = Deep::new(Options {
            tests: vec![TestId::LaggedRelations],
            word_size: Some(WordSize::Bits32),
            value_bits: Some(faces.next_power_of_two().ilog2()),
            ..Options::default()
        });
        deep.feed(&words.collect::<Vec<u8>>());
        let said = deep
            .finish()
            .causes
            .first()
            .map(|cause| cause.finding.sentence());
        assert_eq!(said.is_some(), rule.is_some(), "{faces}: {said:?}");
        assert!(
            said.iter()
                .zip(rule)
                .all(|(said, rule)| said.contains(rule)),
            "{said:?}"
        );
    }
}

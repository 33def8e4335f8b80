//! The battery as a whole.

mod coverage;
mod resume;

use randlab_batteries::simd::on_each_instruction_set;
use randlab_sources::TestSource;

use crate::stats::{Stats, TestId};
use crate::word::WordSize;
use crate::{Deep, Options};

fn good(bytes: usize) -> Vec<u8> {
    TestSource::Chacha20.bytes(bytes, 1)
}

fn run(data: &[u8], options: Options, chunk: usize) -> Stats {
    let mut deep = Deep::new(options);
    data.chunks(chunk).for_each(|chunk| deep.feed(chunk));
    deep.finish()
}

fn only(tests: &[TestId]) -> Options {
    Options {
        tests: tests.to_vec(),
        ..Options::default()
    }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap().install(work)
}

/// What is said of `data`, which must fail.
#[track_caller]
fn assert_named(data: &[u8], words: &str) {
    let stats = run(data, Options::default(), usize::MAX);
    let said: Vec<String> = stats
        .causes
        .iter()
        .map(|cause| cause.finding.sentence())
        .collect();
    assert!(said.len() == 1 && said[0].contains(words), "{said:?}");
}

/// `data`, with `change` applied to one bit in `rarity`, on average.
fn now_and_then(mut data: Vec<u8>, rarity: u32, change: impl Fn(&[u8], usize) -> u8) -> Vec<u8> {
    let mut mask = vec![u8::MAX; data.len()];
    for seed in 0..rarity.ilog2() {
        let noise = TestSource::Chacha20.bytes(data.len(), 100 + u64::from(seed));
        mask.iter_mut().zip(noise).for_each(|(a, b)| *a &= b);
    }
    for at in 0..data.len() {
        data[at] = data[at] & !mask[at] | change(&data, at) & mask[at];
    }
    data
}

#[test]
fn results_do_not_depend_on_chunks_threads_or_instructions() {
    let mut data = good(2_300_017);
    data[2_097_140..2_097_170].fill(7);
    let expected = on_threads(3, || run(&data, Options::default(), usize::MAX));
    assert_eq!(expected.failed_at_bytes, Some(1 << 21));
    on_threads(1, || {
        on_each_instruction_set(|| assert_eq!(run(&data, Options::default(), 4099), expected));
    });
}

#[test]
fn sound_data_of_any_length_passes_and_every_test_runs() {
    for bytes in [
        0, 1, 2, 7, 31, 33, 127, 1023, 1024, 1025, 2049, 5000, 65_537,
    ] {
        let stats = run(&good(bytes), Options::default(), 1000);
        assert_eq!(
            (stats.tested_bytes, stats.failed_at_bytes),
            (bytes as u64, None)
        );
    }
    let stats = run(&good(1 << 21), Options::default(), usize::MAX);
    assert_eq!((stats.failed_at_bytes, stats.checkpoints.len()), (None, 12));
    let ran = stats.tests.iter().filter(|result| result.log10_p.is_some());
    assert!(
        ran.map(|result| result.test).eq(TestId::ALL
            .iter()
            .copied()
            .filter(|test| !test.is_of_values()))
    );
}

#[test]
fn a_failure_stops_the_battery_unless_it_is_to_keep_going() {
    let mut data = good(600_000);
    data[3000..3016].fill(0x11);
    data.copy_within(10_000..11_000, 550_001);
    let stopped = run(&data, Options::default(), 1000);
    assert_eq!(
        (stopped.tested_bytes, stopped.failed_at_bytes),
        (4096, Some(4096))
    );
    let options = Options {
        keep_going: true,
        word_size: Some(WordSize::Bits32),
        ..Options::default()
    };
    let whole = run(&data, options, 1000);
    assert_eq!(
        (whole.tested_bytes, whole.failed_at_bytes),
        (600_000, Some(4096))
    );
    let tests: Vec<TestId> = whole.causes.iter().map(|cause| cause.test).collect();
    assert_eq!(tests, [TestId::Stalls, TestId::Copies]);
}

#[test]
fn constant_data_fails_from_a_few_bytes_and_to_any_length() {
    let options = Options {
        keep_going: true,
        ..Options::default()
    };
    for (byte, bytes) in [(0, 16), (0xff, 17), (0x55, 1500), (0x5a, 1_200_000)] {
        let stats = run(&vec![byte; bytes], options.clone(), usize::MAX);
        assert!(
            stats.failed_at_bytes.is_some() && stats.causes.len() == 1,
            "{byte} {stats:?}"
        );
    }
}

#[test]
fn sixteen_equal_bytes_are_found_at_any_alignment() {
    for offset in (0..8).chain(1010..1026).chain([2984]) {
        let mut data = good(3000);
        data[offset..offset + 16].fill(0xc3);
        let offset = randlab_schema::text::grouped(offset as u64);
        assert_named(&data, &format!("16 bytes at offset {offset} are all 0xc3"));
    }
}

#[test]
fn local_faults_are_located() {
    let flawed = |change: &dyn Fn(&mut [u8])| {
        let mut data = good(200_000);
        change(&mut data);
        data
    };
    let word_stall = flawed(&|data| (90_009..90_033).for_each(|at| data[at] = data[at - 8]));
    assert_named(
        &word_stall,
        "8 bytes, which fills 32 bytes at offset 90,001",
    );
    let lane = flawed(&|data| (51_205..53_248).step_by(8).for_each(|at| data[at] |= 2));
    assert_named(&lane, "Bit 41 of each little-endian 64-bit word");
    let burst = flawed(&|data| (65_536..67_584).for_each(|at| data[at] |= 1 << (at % 7)));
    assert_named(&burst, "burst: in the 2,048 bytes at offset 65,536");
    let counter = flawed(&|data| (0..133).for_each(|frame| data[1501 * frame + 77] = frame as u8));
    assert_named(
        &counter,
        "frames of 1,501 bytes: byte 77 of each counts up by 1",
    );
    let flag = flawed(&|data| (3..200_000).step_by(601).for_each(|at| data[at] |= 16));
    assert_named(&flag, "Bit 4 of byte 3 of every 601 bytes is always 1");
}

#[test]
fn a_copy_of_what_is_no_longer_at_hand_is_found() {
    let mut data = good(4_000_000);
    data.copy_within(100_003..102_003, 3_500_000);
    assert_named(&data, "3,399,997 bytes earlier");
}

#[test]
fn a_short_copy_in_the_first_mebibytes_is_found() {
    for place in 0..4 {
        let mut data = good(4 << 20);
        let original = 1_100_003 + 250_001 * place;
        data.copy_within(original..original + 64, 3_900_000 + 11 * place);
        let stats = run(&data, only(&[TestId::Copies]), usize::MAX);
        assert_eq!(stats.causes[0].test, TestId::Copies);
    }
}

#[test]
fn echo_and_hum_are_measured() {
    let echo = |data: &[u8], at: usize| data[at.checked_sub(90_001).unwrap_or(at)];
    assert_named(
        &now_and_then(good(1 << 20), 32, echo),
        "the bit 90,001 bytes before it",
    );
    let hum = |_: &[u8], at: usize| if at % 771 < 385 { 0xff } else { 0 };
    assert_named(
        &now_and_then(good(1 << 20), 64, hum),
        "a period of about 77",
    );
}

#[test]
fn an_inverted_copy_is_a_copy() {
    let mut data = good(100_000);
    (0..5_000).for_each(|at| data[60_001 + at] = !data[77 + at]);
    assert_named(
        &data,
        "5,000 bytes at offset 60,001 repeat those at 77, 59,924 bytes earlier, with every bit inverted",
    );
}

#[test]
fn failed_reads_are_named_at_any_alignment() {
    for (phase, fill, name) in [(0, 0, "zeros"), (1, 0xff, "ones"), (3, 0, "zeros")] {
        let mut data = good(60_000);
        (0..4).for_each(|read| data[40_000 + 4_004 * read + phase..][..4].fill(fill));
        assert_named(
            &data,
            &format!("Some 32-bit words are all {name}: 4 in the "),
        );
    }
}

#[test]
fn a_failure_that_does_not_stand_out_is_named_too() {
    for (fill, words) in [
        (0, "64-bit words are all zeros: 1 in"),
        (0x77, "8 bytes at offset 0 are all 0x77"),
    ] {
        let mut data = good(5_000);
        data[..8].fill(fill);
        assert_named(&data, words);
    }
}

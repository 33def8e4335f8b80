use randlab_sources::TestSource;

use super::*;

/// The standard's tests, bit by bit.
fn plain(primed: &[u8]) -> [bool; 5] {
    let bits = |bytes: &[u8]| -> Vec<u8> {
        let of = |&byte: &u8| (0..8).rev().map(move |place| byte >> place & 1);
        bytes.iter().flat_map(of).collect()
    };
    let (all, block) = (bits(primed), bits(&primed[4..]));
    let ones = block.iter().filter(|&&bit| bit == 1).count();
    let mut nibbles = [0.0f64; 16];
    for nibble in block.chunks(4) {
        nibbles[nibble
            .iter()
            .fold(0, |value, &bit| 2 * value + bit as usize)] += 1.0;
    }
    let poker = 16.0 * nibbles.iter().map(|count| count * count).sum::<f64>() - 5000.0 * 5000.0;
    let (mut runs, mut longest) = ([[0; 6]; 2], 0);
    for run in block.chunk_by(|a, b| a == b) {
        runs[run[0] as usize][run.len().min(6) - 1] += 1;
        longest = run.len().max(longest);
    }
    let mut counts = runs.iter().flat_map(|counts| counts.iter().zip(&RUNS));
    let words: Vec<&[u8]> = all.chunks(32).collect();
    [
        !(9725 < ones && ones < 10_275),
        // 5,000 times the standard's limits.
        !(10_800.0 < poker && poker < 230_850.0),
        counts.any(|(count, limits)| !limits.contains(count)),
        longest >= 26,
        words.windows(2).any(|pair| pair[0] == pair[1]),
    ]
}

#[track_caller]
fn agreed(primed: &[u8]) -> Counts {
    let expected = Counts::of_block(plain(primed));
    for arch in crate::sets::all() {
        assert_eq!(test_with(arch, primed), expected, "{arch:?}");
    }
    expected
}

fn set_bit(bytes: &mut [u8], position: usize, one: bool) {
    let mask = 0x80 >> (position % 8);
    bytes[position / 8] = bytes[position / 8] & !mask | if one { mask } else { 0 };
}

#[test]
fn blocks_near_every_limit_agree_with_the_plain_tests() {
    let mut counts = Counts::default();
    for seed in 0..600 {
        let mut primed = TestSource::Chacha20.bytes(2504, seed);
        // Up to twice as many bits are forced as it takes to fail a block.
        for position in (33..20_032).step_by(18 + seed as usize % 50) {
            let before = primed[(position - 1) / 8] << ((position - 1) % 8) >= 0x80;
            let bit = [true, false, before, !before][seed as usize / 50 % 4];
            set_bit(&mut primed, position, bit);
        }
        counts = counts.plus(agreed(&primed));
    }
    let is_mixed = |&failures: &u64| (50..550).contains(&failures);
    assert!(counts.failures[..3].iter().all(is_mixed), "{counts:?}");
    for byte in [0, 0xff, 0x55] {
        assert_eq!(agreed(&[byte; 2504]).failed_blocks, 1);
    }
}

#[test]
fn a_run_is_long_from_26_bits_within_its_block() {
    for start in (20..170).chain(19_930..20_020) {
        for (length, one) in [(25, false), (25, true), (26, false), (26, true)] {
            let mut primed = TestSource::Chacha20.bytes(2508, 1);
            for position in start - 1..=start + length {
                let is_inside = (start..start + length).contains(&position);
                set_bit(&mut primed, position, one == is_inside);
            }
            let is_long = length == 26 && start >= 32 && start + length <= 20_032;
            assert_eq!(agreed(&primed[..2504]).failures[3], u64::from(is_long));
        }
    }
}

#[test]
fn a_repeated_word_fails_the_block_of_its_second_copy() {
    for (word, failures) in [(1, [1, 0]), (625, [1, 0]), (626, [0, 1]), (1250, [0, 1])] {
        let mut bytes = TestSource::Chacha20.bytes(7000, 1);
        bytes.copy_within(4 * word - 4..4 * word, 4 * word);
        let blocks = [0, 2500].map(|start| agreed(&bytes[start..start + 2504]));
        assert_eq!(blocks.map(|block| block.failures[4]), failures);
        assert_eq!(test(&bytes), blocks[0].plus(blocks[1]));
    }
    assert_eq!(test(&[0; 2503]), Counts::default());
}

use randlab_schema::stats::testu01::Battery;
use randlab_sources::TestSource;
use randlab_testkit::fixture;

use super::*;
use crate::kernels::twin;
use crate::simd::on_each_instruction_set;

fn run(bytes: &[u8], block_width: Option<u32>, piece_bytes: usize) -> Vec<Statistic> {
    let mut alphabit = Alphabit::new(bytes.len() as u64, block_width);
    bytes
        .chunks(piece_bytes)
        .for_each(|piece| alphabit.add(piece));
    alphabit.finish()
}

#[test]
fn the_p_values_are_the_recorded_ones_however_the_input_is_cut() {
    let blocks = BLOCK_WIDTHS.map(Some);
    for (case, source, battery, widths) in [
        (
            "alphabit-good-quick",
            TestSource::Chacha20,
            Battery::Alphabit,
            &[None][..],
        ),
        (
            "alphabit-sticky-quick",
            TestSource::Sticky,
            Battery::Alphabit,
            &[None],
        ),
        (
            "block-alphabit-by-width-good-quick",
            TestSource::Chacha20,
            Battery::BlockAlphabit,
            &blocks,
        ),
    ] {
        let read =
            |name| std::fs::read_to_string(fixture(&format!("testu01/{case}/{name}"))).unwrap();
        let recorded =
            randlab_parsers::testu01::parse(&read("stdout"), &read("stderr"), battery, 1 << 20);
        let bytes = source.bytes(1 << 17, 1);
        on_each_instruction_set(|| {
            for piece_bytes in [70 * STEP_BYTES, bytes.len()] {
                let ours = Vec::from_iter(
                    widths
                        .iter()
                        .flat_map(|&width| run(&bytes, width, piece_bytes)),
                );
                assert_eq!(ours.len(), recorded.finished.len());
                for (ours, theirs) in ours.iter().zip(&recorded.finished) {
                    assert_eq!(
                        (&ours.name, ours.block_width),
                        (&theirs.name, theirs.block_width)
                    );
                    let gap = ours.p_value.unwrap() - theirs.p_value.unwrap();
                    assert!(gap.abs() < 1e-8, "{case}: {ours:?}, {theirs:?}");
                }
            }
        });
    }
}

fn packed(plain: &[bool]) -> Vec<u8> {
    Vec::from_iter(plain.chunks_exact(8).map(|byte| twin::number(byte) as u8))
}

#[test]
fn a_walk_is_measured_as_it_is_step_by_step() {
    twin::compare(3000, |plain, _, pick| {
        let steps = [64, 320][pick % 2];
        let measured = match steps {
            64 => walks::measure::<8>(packed(plain).as_chunks().0),
            _ => walks::measure::<40>(packed(plain).as_chunks().0),
        };
        for (lane, walk) in plain
            .chunks_exact(steps)
            .take(measured[0].len())
            .enumerate()
        {
            let mut heights = vec![0];
            for &bit in walk {
                heights.push(heights.last().unwrap() + if bit { 1 } else { -1 });
            }
            let expected = [
                walk.iter().filter(|&&bit| bit).count(),
                *heights.iter().max().unwrap() as usize,
                heights[1..]
                    .iter()
                    .step_by(2)
                    .filter(|&&height| height > 0)
                    .count(),
                heights[1..].iter().filter(|&&height| height == 0).count(),
                heights
                    .windows(3)
                    .filter(|three| three[0] * three[2] < 0i32)
                    .count(),
            ];
            assert_eq!(measured.map(|values| values[lane] as usize), expected);
        }
    });
}

#[test]
fn regrouping_brings_the_same_field_of_successive_words_together() {
    twin::compare(5000, |plain, _, pick| {
        let (width, plain) = (BLOCK_WIDTHS[pick % 6], &plain[..plain.len() / 1024 * 1024]);
        let mut expected = Vec::new();
        for square in plain.chunks(1024 / width as usize) {
            for field in (0..32).step_by(width as usize) {
                expected.extend(
                    square
                        .chunks(32)
                        .flat_map(|word| &word[field..][..width as usize]),
                );
            }
        }
        let mut regrouped = Vec::new();
        regroup(&packed(plain), width, &mut regrouped);
        assert_eq!(regrouped, packed(&expected));
    });
}

#[test]
fn the_tail_of_two_p_values_is_the_librarys_between_the_measured_points() {
    for (statistic, theirs) in [
        (0.2573, 0.966_591_849_463_88),
        (0.913, 0.392_041_959_244),
        (3.3333, 0.022_056_484_874_8),
        (4.99, 0.003_762_839_6),
        (7.5, 2.643_952_486_63e-4),
        (14.0, 2.171_631_771_43e-7),
    ] {
        assert!((anderson_darling::tail(statistic) - theirs).abs() < 1e-10);
    }
    assert!(anderson_darling::of_two(0.0, 0.0) < 1e-30);
}

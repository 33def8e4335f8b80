//! T1 to T5 on one block of 20,000 bits.

use randlab_schema::stats::ais31::{LONG_RUN, Measurements, ROUND_BITS, Setup, T5_PAIRS};

use super::{BLOCK_BYTES, Block, autocorrelation, bits_at};

pub(super) fn block(setup: Setup, bytes: &[u8], round: u64) -> Block {
    let cycle = round / (setup.bit_width + 1) * setup.cycle_bits();
    let (start, stride) = match setup.bit_position(round) {
        None => (cycle, 1),
        Some(position) => (
            cycle + setup.whole_samples(ROUND_BITS) + position,
            setup.bit_width,
        ),
    };
    let mut packed = [0; size_of::<Block>()];
    for (index, byte) in (0..).zip(&mut packed[..BLOCK_BYTES]) {
        *byte = gather(bytes, start + 8 * stride * index, stride) as u8;
    }
    std::array::from_fn(|word| u64::from_be_bytes(packed.as_chunks().0[word]))
}

/// Eight bits that lie `stride` apart.
#[inline(always)]
fn gather(bytes: &[u8], start: u64, stride: u64) -> u64 {
    match stride {
        1 => bits_at(bytes, start, 8),
        // The product moves the low bit of each byte into the top byte.
        8 => {
            (bits_at(bytes, start, 57) & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080)
                >> 56
        }
        _ => (0..8).fold(0, |bits, index| {
            bits << 1 | bits_at(bytes, start + index * stride, 1)
        }),
    }
}

pub(super) fn measure(block: &Block) -> Measurements {
    let (runs, long_run) = runs(block);
    let (shift, shift_deviation) = autocorrelation::most_correlated_shift(block);
    Measurements {
        ones: block.iter().map(|word| word.count_ones()).sum(),
        poker: poker(&block.map(u64::to_be_bytes).as_flattened()[..BLOCK_BYTES]),
        runs,
        long_run,
        shift,
        shift_deviation,
        differences: autocorrelation::differences(block, 2 * T5_PAIRS, shift),
    }
}

pub(super) fn poker(block: &[u8]) -> f64 {
    let mut counts = [0u32; 16];
    for byte in block {
        counts[usize::from(byte >> 4)] += 1;
        counts[usize::from(byte & 15)] += 1;
    }
    let squares: u32 = counts.iter().map(|count| count * count).sum();
    16.0 / 5000.0 * f64::from(squares) - 5000.0
}

/// T3's counts, and whether T4 finds a long run.
fn runs(block: &Block) -> ([[u32; 2]; 6], bool) {
    let mut inverse = block.map(|word| !word);
    inverse[BLOCK_BYTES / 8] &= !(u64::MAX >> (ROUND_BITS % 64));
    inverse[BLOCK_BYTES / 8 + 1] = 0;

    let (mut at_least, mut long_run) = ([[0; 2]; 7], false);
    for (value, words) in [&inverse, block].into_iter().enumerate() {
        let mut before = 0;
        for pair in words.windows(2) {
            let ahead = |bits: u32| pair[0] << bits | pair[1] >> (64 - bits);
            // Marks the first bit of each run that is still going on.
            let mut starts = pair[0] & !(pair[0] >> 1 | before << 63);
            for length in 1..LONG_RUN {
                if length <= 6 {
                    at_least[length as usize - 1][value] += starts.count_ones();
                } else if starts == 0 {
                    break;
                }
                starts &= ahead(length);
            }
            long_run |= starts != 0;
            before = pair[0];
        }
    }
    let exactly =
        |length: usize| [0, 1].map(|value| at_least[length][value] - at_least[length + 1][value]);
    (std::array::from_fn(exactly), long_run)
}

#[cfg(test)]
mod tests {
    use randlab_schema::stats::ais31::Procedure;
    use randlab_sources::TestSource;

    use super::*;

    fn setup(bit_width: u64) -> Setup {
        Setup {
            procedure: Procedure::T1T5,
            bit_width,
        }
    }

    fn unpack(block: &Block) -> Vec<u32> {
        (0..20_000)
            .map(|at| (block[at / 64] >> (63 - at % 64)) as u32 & 1)
            .collect()
    }

    fn plain(bits: &[u32]) -> Measurements {
        let (mut nibbles, mut runs) = ([0.0; 16], [[0; 2]; 6]);
        for nibble in bits.chunks(4) {
            nibbles[nibble.iter().fold(0, |sum, bit| 2 * sum + bit) as usize] += 1.0;
        }
        for run in bits.chunk_by(u32::eq) {
            runs[run.len().min(6) - 1][run[0] as usize] += 1;
        }
        let differences = |from: usize, shift: usize| -> u32 {
            let pairs = bits[from..from + 5000].iter().zip(&bits[from + shift..]);
            pairs.map(|(a, b)| a ^ b).sum()
        };
        let deviation = |&shift: &usize| differences(0, shift).abs_diff(2500);
        let shift = (1..=5000).rev().max_by_key(deviation).unwrap();
        Measurements {
            ones: bits.iter().sum(),
            poker: 16.0 / 5000.0 * nibbles.iter().map(|count| count * count).sum::<f64>() - 5000.0,
            runs,
            long_run: bits.chunk_by(u32::eq).any(|run| run.len() >= 34),
            shift: shift as u32,
            shift_deviation: deviation(&shift),
            differences: differences(10_000, shift),
        }
    }

    #[test]
    fn blocks_follow_the_standard_at_any_width() {
        for width in [1, 3, 8, 13, 64, 256] {
            let bytes = TestSource::Chacha20.bytes(setup(width).bits().div_ceil(8) as usize, width);
            let mut position = 0;
            for round in 0..257 {
                let k = round % (width + 1);
                if round % 16 == 0 {
                    let at = |i| position + if k == 0 { i } else { k - 1 + i * width };
                    let bit = |at: u64| u32::from(bytes[at as usize / 8] >> (7 - at % 8) & 1);
                    let expected: Vec<u32> = (0..20_000).map(at).map(bit).collect();
                    assert!(unpack(&block(setup(width), &bytes, round)) == expected);
                }
                position += u64::from(k == 0) * width * 20_000u64.div_ceil(width);
                position += u64::from(k == width) * 20_000 * width;
            }
        }
    }

    #[test]
    fn measurements_match_a_count_bit_by_bit() {
        let mut inputs = [
            TestSource::Chacha20,
            TestSource::Lcg32,
            TestSource::Noise4,
            TestSource::Zeros,
        ]
        .map(|source| source.bytes(2500, 1))
        .to_vec();
        // Runs of 33 and 34 bits at the start, across a word and at the end.
        for (at, patch) in [
            (0, [0, 0, 0, 0, 0x40]),
            (6, [0xff, 0xff, 0xff, 0xff, 0xc0]),
            (2495, [0x02, 0, 0, 0, 0]),
            (2495, [0x04, 0, 0, 0, 0]),
        ] {
            let mut bytes = TestSource::Chacha20.bytes(2500, at as u64);
            bytes[at..at + 5].copy_from_slice(&patch);
            inputs.push(bytes);
        }
        // Its only period is the last shift that T5 tries.
        inputs.push(TestSource::Chacha20.bytes(625, 1).repeat(4));
        for bytes in inputs {
            let block = block(setup(1), &bytes, 0);
            assert_eq!(measure(&block), plain(&unpack(&block)));
        }
    }
}

//! The tests and tables that GM/T 0005 does not share with SP 800-22.

use randlab_schema::stats::sts::{Class, Count};

use crate::kernels::statistics::{self as shared, RunClasses};
use crate::kernels::{Bits, Score, runs};

/// The count of each value in a stream of whole bytes.
pub fn count_bytes(bits: &Bits) -> [u32; 256] {
    let mut counts = [0; 256];
    for (word, length) in bits.words() {
        match word.to_be_bytes() {
            bytes if length == 64 => bytes
                .iter()
                .for_each(|&byte| counts[usize::from(byte)] += 1),
            bytes => bytes[..length / 8]
                .iter()
                .for_each(|&byte| counts[usize::from(byte)] += 1),
        }
    }
    counts
}

/// Disjoint patterns of 4 or 8 bits, from the counts of `bytes`.
pub fn poker(bytes: &[u32; 256], width: usize) -> Score {
    let mut histogram = vec![0; 1 << width];
    for (byte, count) in bytes.iter().enumerate() {
        for shift in (0..8).step_by(width) {
            histogram[(byte >> shift) % (1 << width)] += count;
        }
    }
    Score::fit(shared::pattern_counts(&histogram), histogram.len() - 1)
}

pub fn runs_distribution(bits: &Bits) -> Score {
    // The longest run that is expected at least five times.
    let longest = (1..)
        .take_while(|&length| bits.len() + 3 - length >= 5 << (length + 2))
        .count();
    let observed =
        [false, true].map(|of_ones| (of_ones, runs::run_lengths(bits, of_ones, longest)));
    let total = observed.iter().flat_map(|(_, counts)| counts).sum::<u64>() as f64;

    let mut counts = Vec::with_capacity(2 * longest);
    for (of_ones, by_length) in observed {
        for (length, observed) in (1..).zip(by_length) {
            let or_longer = length as usize == longest;
            let expected = total / f64::from(if or_longer { 1 } else { 2 } << length);
            counts.push(Count {
                class: Class::Run {
                    of_ones,
                    length,
                    or_longer,
                },
                observed,
                expected,
            });
        }
    }
    Score::fit(counts, 2 * longest - 2).with("runs", total)
}

/// For blocks of 8, 128 or 10,000 bits.
pub fn longest_run(bits: &Bits, block_bits: usize, of_ones: bool) -> Score {
    let (shortest, probabilities): (_, &[f64]) = match block_bits {
        8 => (1, &[0.2148, 0.3672, 0.2305, 0.1875]),
        128 => (4, &[0.1174, 0.2430, 0.2494, 0.1752, 0.1027, 0.1124]),
        _ => (
            10,
            &[
                0.086632, 0.208201, 0.248419, 0.193913, 0.121458, 0.068011, 0.073366,
            ],
        ),
    };
    shared::longest_run(
        bits,
        RunClasses {
            block_bits,
            shortest,
            probabilities,
        },
        of_ones,
    )
}

/// XORing neighbours `order` times leaves the bits whose binomial coefficient is odd.
pub fn binary_derivative(bits: &Bits, order: usize) -> Score {
    let taps: Vec<_> = (0..=order).filter(|tap| tap & order == *tap).collect();
    shared::balance(bits.odd_parities(&taps), bits.len() - order)
}

//! T6 to T8. The order of the floating-point operations gives BSI's digits exactly.

use std::f64::consts::LN_2;

use randlab_schema::stats::ais31::{
    CONTEXT_BITS, P2_BITS, P2Result, P2Test, T8_BITS, T8_SCORED_BYTES, T8_START_BYTES,
};

use super::bits_at;

const COUNTED: f64 = CONTEXT_BITS as f64;

pub(super) fn run(bytes: &[u8]) -> Vec<P2Result> {
    let (mut readings, mut position) = (Vec::new(), 0);
    let reading = |test, statistics, end_bit| P2Result {
        test,
        statistics,
        end_bit,
        padding_bits: 0,
    };
    for test in [P2Test::T6a, P2Test::T6b, P2Test::T7a, P2Test::T7b] {
        let Some((ones, end_bit)) = ones_by_context(bytes, position, test.tuple_bits()) else {
            readings.push(P2Result::out_of_data(test));
            return readings;
        };
        let statistics = match test {
            P2Test::T6a => vec![(ones[0] / COUNTED - 0.5).abs()],
            P2Test::T6b => vec![(ones[0] / COUNTED - ones[1] / COUNTED).abs()],
            _ => ones
                .as_chunks()
                .0
                .iter()
                .map(|&pair| homogeneity(pair))
                .collect(),
        };
        readings.push(reading(test, statistics, end_bit));
        position = end_bit;
    }
    if position + T8_BITS <= 8 * bytes.len() as u64 {
        readings.push(reading(
            P2Test::T8,
            vec![entropy(bytes, position)],
            position + T8_BITS,
        ));
    }
    readings
}

/// For each context, the ones among the first [`CONTEXT_BITS`] bits that follow it; and the
/// position at which every context had that many. A context's first bit is its index's lowest.
fn ones_by_context(bytes: &[u8], start: u64, tuple_bits: u64) -> Option<(Vec<f64>, u64)> {
    let contexts = 1 << (tuple_bits - 1);
    let (mut seen, mut ones, mut unfilled) = ([0u32; 8], [0u32; 8], contexts);
    for index in 0..(P2_BITS - start) / tuple_bits {
        let position = start + index * tuple_bits;
        let tuple = bits_at(bytes, position, tuple_bits) as u32;
        let context = tuple as usize / 2 % 8;
        if seen[context] == CONTEXT_BITS {
            continue;
        }
        seen[context] += 1;
        ones[context] += tuple & 1;
        if seen[context] == CONTEXT_BITS {
            unfilled -= 1;
            if unfilled == 0 {
                let reversed = |context: u8| u32::from(context.reverse_bits()) >> (9 - tuple_bits);
                let ones = (0..contexts).map(|context| ones[reversed(context) as usize].into());
                return Some((ones.collect(), position + tuple_bits));
            }
        }
    }
    None
}

/// The chi-square that compares the ones after two contexts. A bit value that never occurs adds 0.
fn homogeneity([a, b]: [f64; 2]) -> f64 {
    let term = |total: f64| {
        if total > 0.0 {
            (a - b).powi(2) / total
        } else {
            0.0
        }
    };
    term(a + b) + term(2.0 * COUNTED - a - b)
}

/// Coron's estimate of the entropy of a byte.
fn entropy(bytes: &[u8], start: u64) -> f64 {
    // `scores[d - 1]` is Coron's g(d) for a distance d. The table is extended as needed.
    let (mut scores, mut harmonic) = (vec![0.0], 0.0);
    let (mut after_last, mut sum) = ([0; 256], 0.0);
    for index in 0..T8_START_BYTES + T8_SCORED_BYTES {
        let byte = bits_at(bytes, start + 8 * index, 8) as usize;
        let gap = (index - std::mem::replace(&mut after_last[byte], index + 1)) as usize;
        while scores.len() <= gap {
            harmonic += 1.0 / scores.len() as f64;
            scores.push(harmonic / LN_2);
        }
        if index >= T8_START_BYTES {
            sum += scores[gap];
        }
    }
    sum / T8_SCORED_BYTES as f64
}

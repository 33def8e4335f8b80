//! Each of the first outputs, across the streams in their order.
//!
//! For independent uniform streams the outputs at one place are independent and uniform, and so are
//! the differences and the XORs of neighbours. A congruential generator that is seeded 1, 2, 3, ...
//! gives nearly one difference, and a linear one gives few XORs.

use rayon::prelude::*;

use super::finding::{Finding, Pattern, Tested};
use super::layout::Layout;
use crate::tails;

/// The outputs that are tested fill this many bits of each stream: 64 of the widest.
const TESTED_BITS: u32 = 64 * 64;

/// An output is named if its own p-value, adjusted for all of them, is below this.
const NAMED_BELOW: f64 = 1e-4;

/// What the outputs are.
#[derive(Clone, Copy, PartialEq)]
pub enum Outputs {
    /// Words whose byte order may be the other one.
    Guessed,
    Known,
    /// The words that values have become.
    Values,
}

/// Tests the first outputs of `heads`.
pub fn outputs(heads: &[Vec<u8>], layout: Layout, outputs: Outputs) -> Tested {
    let longest = heads.iter().map(|head| layout.count(head)).max();
    let count = longest
        .unwrap_or(0)
        .min((TESTED_BITS / layout.bits) as usize);
    let layouts = [layout, Layout::packed(layout.bits)];
    let test = |index| {
        let mut found = Vec::new();
        for (tried, layout) in layouts
            .iter()
            .take(if outputs == Outputs::Guessed { 2 } else { 1 })
            .enumerate()
        {
            let values = Vec::from_iter(heads.iter().filter_map(|head| layout.output(head, index)));
            let neighbours = |combine: fn(u64, u64) -> u64| {
                let pairs = values.windows(2);
                Vec::from_iter(pairs.map(|pair| combine(pair[1], pair[0]) & layout.mask()))
            };
            found.push((
                repeats(neighbours(u64::wrapping_sub), layout.bits),
                Pattern::Differences,
            ));
            // The rest do not depend on the order of the bytes.
            if tried == 0 {
                let xors = neighbours(|a, b| a ^ b);
                found.push((bias(&xors, layout.bits), Pattern::Xors));
                found.push((repeats(xors, layout.bits), Pattern::Xors));
                found.push((bias(&values, layout.bits), Pattern::Bias));
                found.push((repeats(values, layout.bits), Pattern::Repeats));
            }
        }
        let tries = (found.len() * count) as f64;
        let least = found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        least.map(|(ln_p, pattern)| (index, tails::least_of(ln_p, tries), pattern))
    };
    let tested: Vec<_> = (0..count).into_par_iter().filter_map(test).collect();
    let strongest = tested.iter().min_by(|a, b| a.1.total_cmp(&b.1));
    let mut named = tested.iter().filter(|it| it.1 < NAMED_BELOW.ln());
    let first = named.next().or(strongest);
    Tested {
        test: "outputs",
        ln_p: strongest.map_or(0.0, |it| it.1),
        finding: first.map(|&(index, _, pattern)| Finding::Output {
            index,
            bits: (outputs != Outputs::Values).then_some(layout.bits),
            pattern,
            others: named.count(),
            of: count,
        }),
    }
}

/// The evidence that some bit of `values` is uneven.
fn bias(values: &[u64], bits: u32) -> f64 {
    let ones = |bit| values.iter().map(|value| value >> bit & 1).sum::<u64>() as f64;
    let each = (0..bits).map(|bit| tails::fair_coin(ones(bit), values.len() as f64));
    tails::least_of(each.fold(0.0, f64::min), bits.into())
}

/// The evidence that too many `values` repeat an earlier one, in any number of their top or low bits.
///
/// Value number i does so with a chance of at most i / 2^t in t bits, whatever came before, so the
/// Poisson bound holds for the count.
fn repeats(values: Vec<u64>, bits: u32) -> f64 {
    let pairs = (values.len() * values.len().saturating_sub(1) / 2) as f64;
    let low = Vec::from_iter(values.iter().map(|value| value.reverse_bits()));
    let top = Vec::from_iter(values.into_iter().map(|value| value << (64 - bits)));
    let mut least = 0.0f64;
    for mut sorted in [top, low] {
        sorted.sort_unstable();
        let mut agreeing = [0u32; 65];
        for pair in sorted.windows(2) {
            agreeing[(pair[0] ^ pair[1]).leading_zeros().min(bits) as usize] += 1;
        }
        let mut count = 0.0;
        for width in (1..=bits).rev() {
            count += f64::from(agreeing[width as usize]);
            let mean = pairs / f64::from(width).exp2();
            if count > mean {
                least = least.min(tails::poisson(count, mean));
            }
        }
    }
    tails::least_of(least, 2.0 * f64::from(bits))
}

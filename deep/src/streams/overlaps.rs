//! Stretches that two streams share, from the anchors that they have in common.

use std::collections::HashMap;
use std::f64::consts::LN_2;

use rayon::slice::ParallelSliceMut;

use super::finding::{Finding, Shared, Tested};
use super::sketch::{Anchor, Spacing, WINDOW};
use crate::tails;

/// Only data that is far from random matches in more ways than this. It bounds the memory.
const MOST_MATCHES: usize = 1 << 20;

/// Two streams, by how many bits the second is ahead, and whether it is inverted.
type Relation = (usize, usize, i64, bool);

/// The anchors that two streams share at one offset, by their places in the second.
struct Matched {
    first: u64,
    last: u64,
    count: u64,
}

/// Finds what the streams share. `lengths` are in bytes, and `heads` tell how even the bytes are.
pub fn overlaps(
    mut anchors: Vec<Anchor>,
    spacing: Spacing,
    lengths: &[u64],
    heads: &[Vec<u8>],
) -> Tested {
    anchors.par_sort_unstable();
    // Of many equal windows each is paired with the next alone, so the work stays linear.
    let mut matches = HashMap::<Relation, Matched>::new();
    for pair in anchors
        .windows(2)
        .filter(|pair| pair[0].window == pair[1].window)
    {
        let [(a, in_a, flips_a), (b, in_b, flips_b)] = [0, 1].map(|at| pair[at].place(spacing));
        let key = (a, b, in_a as i64 - in_b as i64, flips_a != flips_b);
        if a != b && (matches.len() < MOST_MATCHES || matches.contains_key(&key)) {
            let new = Matched {
                first: in_b,
                last: in_b,
                count: 0,
            };
            let found = matches.entry(key).or_insert(new);
            (found.first, found.last) = (found.first.min(in_b), found.last.max(in_b));
            found.count += 1;
        }
    }
    // The digest of a window stands for its first row, so a stretch has its other rows too.
    let rest = spacing.windows.map_or(0, |it| WINDOW * (it.rows - 1));
    let slack = spacing.run - spacing.step;
    let stretch = |((a, b, offset, is_inverted), found): (Relation, Matched)| {
        // A shared stretch has an anchor in every run. Fewer are separate matches.
        let is_unbroken = (found.count - 1) * spacing.run >= found.last - found.first;
        let [bits_a, bits_b] = [a, b].map(|stream| spacing.bits(lengths[stream]) as i64);
        let (from, to) = ((-offset).max(0), bits_b.min(bits_a - offset));
        let is_whole = is_unbroken
            && found.first <= from as u64 + slack
            && found.last + slack + WINDOW >= to as u64;
        let seen = WINDOW
            + if is_unbroken {
                found.last - found.first
            } else {
                0
            };
        let (start, bits) = match is_whole {
            true => (from as u64, (to - from) as u64),
            false => (found.first, seen),
        };
        let starts = [start.saturating_add_signed(offset), start];
        (
            seen + rest,
            Shared {
                streams: [a, b],
                starts,
                bits: bits + rest,
                is_whole,
                is_inverted,
            },
        )
    };
    let total = lengths.iter().sum::<u64>();
    let (places, unit, ln_agreement) = match spacing.windows {
        Some(it) => (total / it.row_bytes as u64, WINDOW, it.ln_agreement),
        None => (8 * total, 8, ln_agreement(heads)),
    };
    let tries = (places as f64).powi(2);
    let ln_p = |bits: u64| tails::least_of((bits / unit) as f64 * ln_agreement, tries);
    let mut found = Vec::from_iter(matches.into_iter().map(stretch));
    if spacing.windows.is_none() {
        found.extend(short_twins(lengths, heads).map(|twins| (twins.bits, twins)));
    }
    let longest = found.iter().map(|&(seen, _)| seen).max();
    // Uneven data has short matches by chance, which are not worth naming.
    found.retain(|&(seen, _)| ln_p(seen) < -20.0 * LN_2 || Some(seen) == longest);
    let mut shared = Vec::from_iter(found.into_iter().map(|(_, shared)| shared));
    shared.sort_by_key(|it| (!it.is_whole, it.streams, it.starts));
    Tested {
        test: "overlap",
        ln_p: longest.map_or(0.0, ln_p),
        finding: longest.map(|_| Finding::Overlaps(shared, spacing.unit)),
    }
}

/// Streams that are too short for an anchor, and equal.
fn short_twins<'a>(
    lengths: &[u64],
    heads: &'a [Vec<u8>],
) -> impl Iterator<Item = Shared> + use<'a> {
    let mut short = Vec::from_iter((0..heads.len()).filter(|&at| 8 * lengths[at] < WINDOW));
    short.sort_by_key(|&at| &heads[at]);
    let pairs = (1..short.len()).map(move |at| [short[at - 1], short[at]]);
    let twins = pairs.filter(|&[a, b]| heads[a] == heads[b]);
    twins.map(|streams| Shared {
        streams,
        starts: [0; 2],
        bits: 8 * heads[streams[0]].len() as u64,
        is_whole: true,
        is_inverted: false,
    })
}

/// The logarithm of the chance that two of the streams' bytes are equal: 1/256 or more.
fn ln_agreement(heads: &[Vec<u8>]) -> f64 {
    let mut counts = [0u64; 256];
    let bytes = heads.iter().flat_map(|head| head.iter().take(1 << 16));
    bytes.for_each(|&byte| counts[usize::from(byte)] += 1);
    let total = counts.iter().sum::<u64>().max(1) as f64;
    let squares = counts.iter().map(|&count| (count as f64 / total).powi(2));
    squares.sum::<f64>().max(1.0 / 256.0).ln()
}

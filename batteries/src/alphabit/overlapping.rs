//! MultinomialBitsOver: the counts of overlapping patterns, with the stream closed into a ring.

use super::{Class, anderson_darling};
use crate::kernels::Bits;
use crate::kernels::patterns::Patterns;
use crate::special::chi_square_tail;

const WIDTHS: [usize; 4] = [2, 4, 8, 16];
const WIDEST: usize = 16;

/// Past 10^9 bits the library tests two halves, and then their two p-values. It takes more rings
/// past twice that, which is beyond the largest size that is run.
const MOST_RING_BYTES: u64 = 125_000_000;

pub(super) struct Overlapping {
    rings: Vec<Ring>,
    bits: Bits,
    patterns: Patterns,
}

#[derive(Clone)]
struct Ring {
    missing_bytes: u64,
    /// The first 16 bits and the last, once there are any.
    ends: Option<(u16, u16)>,
    counts: Vec<u64>,
}

impl Overlapping {
    pub fn new(bytes: u64) -> Self {
        let rings = if bytes > MOST_RING_BYTES { 2 } else { 1 };
        let ring = Ring {
            missing_bytes: bytes / rings / 4 * 4,
            ends: None,
            counts: vec![0; 1 << WIDEST],
        };
        Self {
            rings: vec![ring; rings as usize],
            bits: Bits::default(),
            patterns: Patterns::default(),
        }
    }

    pub fn add(&mut self, mut bytes: &[u8]) {
        for ring in &mut self.rings {
            let part;
            (part, bytes) = bytes.split_at(ring.missing_bytes.min(bytes.len() as u64) as usize);
            let (Some(&first), Some(&last), Ok(())) = (
                part.first_chunk(),
                part.last_chunk(),
                self.bits.load(part, 0, 8 * part.len()),
            ) else {
                continue;
            };
            self.patterns
                .count_within(&self.bits, 0..8 * part.len(), WIDEST);
            for (sum, &count) in ring.counts.iter_mut().zip(self.patterns.of_width(WIDEST)) {
                *sum += u64::from(count);
            }
            let [mut first, last] = [first, last].map(u16::from_be_bytes);
            if let Some((very_first, before)) = ring.ends {
                ring.count_across(before, first);
                first = very_first;
            }
            ring.ends = Some((first, last));
            ring.missing_bytes -= part.len() as u64;
        }
    }

    pub fn p_values(self) -> Vec<(String, f64)> {
        let of_rings = Vec::from_iter(self.rings.into_iter().map(Ring::p_values));
        let p_value = |index: usize| match of_rings[..] {
            [first, second] => anderson_darling::of_two(first[index], second[index]),
            _ => of_rings[0][index],
        };
        let named = |(index, width)| (format!("MultinomialBitsOver, L = {width}"), p_value(index));
        WIDTHS.into_iter().enumerate().map(named).collect()
    }
}

impl Ring {
    /// Counts the patterns that begin in `before` and end in `after`.
    fn count_across(&mut self, before: u16, after: u16) {
        let both = u32::from(before) << 16 | u32::from(after);
        (1..WIDEST).for_each(|shift| self.counts[usize::from((both >> shift) as u16)] += 1);
    }

    fn p_values(mut self) -> [f64; 4] {
        let (first, last) = self.ends.unwrap_or_default();
        self.count_across(last, first);
        let mut counts = self.counts;
        let mut chi_squares = [0.0; WIDEST + 1];
        for width in (1..=WIDEST).rev() {
            let chance = 1.0 / counts.len() as f64;
            chi_squares[width] = Class::all(&counts, |_| chance).map(Class::term).sum();
            counts = Vec::from_iter(counts.chunks(2).map(|pair| pair.iter().sum()));
        }
        // The library's correction of the mean and variance for a finite number of patterns.
        let sigma = (1.0 - 1.0 / counts[0] as f64).sqrt();
        WIDTHS.map(|width| {
            let freedom = f64::from(1 << (width - 1));
            let difference = chi_squares[width] - chi_squares[width - 1];
            let corrected = (difference - (freedom - 1.0) * (1.0 - sigma)) / sigma;
            chi_square_tail(corrected, freedom)
        })
    }
}

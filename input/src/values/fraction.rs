//! Fractions from 0 to 1: their leading bits, and their words.

use anyhow::{Result, ensure};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{DecodingStep, Grid};
use randlab_values::{Coding, Fractions, Precision};

use super::advice::ENOUGH_VALUES;
use crate::decoder::Log;
use crate::options::Decoding;
use crate::packer::{Packer, low_bits};

/// The bits that are taken of a fraction by default. Most generators make one from a 32-bit word.
const USUAL_FRACTION_BITS: u32 = 32;

/// Decimals do not divide evenly among binary values. With this many bits to spare, no value is
/// more than 0.4% too common.
const SPARE_BITS: u32 = 8;

pub struct FractionEncoder {
    pub width: u32,
    fractions: Fractions,
    coding: Option<Coding>,
}

impl FractionEncoder {
    /// `precision` is in bits, and `decimals` is the usual number in a text.
    pub fn new(
        decoding: &Decoding,
        precision: u32,
        decimals: Option<u32>,
        head: &[f64],
        warnings: &mut Vec<String>,
    ) -> Result<Self> {
        let written = decimals.map_or(Precision::Binary(precision), Precision::Text);
        let fractions = Fractions::new(head, written, decoding.bit_width);
        let even_on_grid = fractions.grid().map_or(u32::MAX, |grid| {
            let bits = (grid.points as f64).log2();
            match (bits - bits.round()).abs() < 1e-6 {
                true => bits.round() as u32,
                false => (bits as u32).saturating_sub(SPARE_BITS).max(1),
            }
        });
        Ok(Self {
            width: width(
                decoding.bit_width,
                precision,
                decimals,
                even_on_grid,
                head,
                warnings,
            )?,
            coding: decoding
                .makes_words()
                .then(|| Coding::of(&fractions.kind())),
            fractions,
        })
    }

    #[inline]
    pub fn push(&self, value: f64, out: &mut Packer) {
        if let Some(bits) = out.words.plain_double(value) {
            out.words.push(bits, 8);
        } else if let Some(coding) = &self.coding {
            let cell = self.fractions.cell(value, out.words.count);
            out.words.push_value(cell, coding);
        }
        let bits = (value * (1u64 << self.width) as f64) as u64;
        out.push_counted(bits.min(low_bits(self.width)), self.width);
    }

    pub fn describe(&self, count: u64, log: &mut Log) {
        let bit_width = self.width;
        log.steps.push(DecodingStep::Fractions { bit_width });
        // A run without `deep` would not fail for it.
        if let Some(grid) = self.fractions.grid().filter(|grid| grid.surprise.is_some()) {
            let said = format!("the values lie on {}", grid_in_words(grid));
            log.warnings.push(said + "; a sound generator has more");
        }
        if self.coding.is_some() {
            log.add_model(self.fractions.kind(), count);
        }
    }
}

/// How many leading bits to take of fractions like those in `head`.
fn width(
    width: Option<u32>,
    precision: u32,
    decimals: Option<u32>,
    even_on_grid: u32,
    head: &[f64],
    warnings: &mut Vec<String>,
) -> Result<u32> {
    let mut precision = precision;
    let is_varied = head.len() >= ENOUGH_VALUES && head.iter().any(|value| *value != head[0]);
    // Floats that were made from shorter words, or from narrower floats, end in zeros.
    let is_multiple = |bits: u32| {
        head.iter()
            .all(|value| (value * 2f64.powi(bits as i32)).fract() == 0.0)
    };
    if let Some(bits) = (1..precision).find(|&bits| is_varied && is_multiple(bits)) {
        precision = bits;
    }
    let decimal_bits = decimals.map(|decimals| (f64::from(decimals) * 10f64.log2()) as u32);
    let decimal_bits = decimal_bits.filter(|&bits| is_varied && bits < precision);
    let precision = decimal_bits.unwrap_or(precision).max(1);
    let even = decimal_bits.map_or(precision, |bits| bits.saturating_sub(SPARE_BITS).max(1));
    let width = width.unwrap_or(even.min(even_on_grid).min(USUAL_FRACTION_BITS));
    ensure!(
        (1..=precision).contains(&width),
        "its values have a precision of only {}, so {width} cannot be taken of each; give \
         `--bit-width {even}`, or save them with more digits",
        counted(precision.into(), "bit")
    );
    if width > even {
        warnings.push(format!(
            "the values have so few decimals that their first {width} bits are a little uneven, \
             which a long input would fail for; give `--bit-width {even}`, or save more digits"
        ));
    }
    Ok(width)
}

pub fn grid_in_words(grid: Grid) -> String {
    let bits = counted((grid.points as f64).log2().round() as u64, "bit");
    format!(
        "a grid of {} points, a resolution of {bits}",
        grouped(grid.points)
    )
}

//! Finds multiply-with-carry at any lag, whatever its multiplier.
//!
//! Read backwards from any place, the words are the digits of a fraction F, and one lag later they
//! are those of G = a F modulo 1. A continued fraction gives a whole number q for which q F is
//! within 2^-80 of a whole number. Then q G is near one too, if a has no more than about 64 bits.

use randlab_schema::ByteOrder;
use randlab_schema::diagnostics::Picture;
use randlab_schema::text::{counted, grouped};
use rayon::prelude::*;

use super::{FULL_REACH, closeness};
use crate::block::distinct_values;
use crate::finding::{Finding, Kind};
use crate::tails;
use crate::test::{Look, Note, Sample, Search};
use crate::word::{View, WordSize, Words};

pub const NOTE: Note = Note {
    name: "multiply_with_carry",
    measures: "Whether the words, read as the digits of one long number, are a fixed multiple of \
               those some way before them. The multiplier may have up to 64 bits.",
    failure_suggests: "A multiply-with-carry generator with a long lag, plain or complementary.",
    needs: "The lag and 1 kB. It searches samples, for lags of up to 128 KiB by that length and \
            1 MiB from then on.",
};

/// The bytes of G, and so the least lag and the distance between places: each G is then fresh.
const DIGITS: usize = 16;
/// The bytes of F.
const FINE_DIGITS: usize = 20;
const PLACES: usize = 32;
/// The byte after the last F.
const SPAN: usize = 24 + (PLACES - 1) * DIGITS;

pub struct Carries;

impl Search for Carries {
    fn sample_bytes(&self, level: u32) -> usize {
        match level {
            10 | 12 | 14 | 17 | 20 => 1 << level,
            29 | FULL_REACH.. => 1 << 20,
            _ => 0,
        }
    }

    fn examine(&self, sample: &Sample, _: u32, words: &Words) -> Option<Look> {
        let lags = sample.bytes.len().checked_sub(SPAN + 2 * DIGITS)? + DIGITS + 1;
        // Words whose low byte comes first make the same digits as bytes do.
        let is_turned = |view: &View| {
            view.size != WordSize::Bits8 && (view.order == ByteOrder::Big) != view.reversed
        };
        let bytes = View::all(WordSize::Bits8).filter(|_| !words.is_shifted);
        let views = Vec::from_iter(bytes.chain(words.views().filter(is_turned)));
        let found = views.par_iter().filter_map(|&view| {
            let rule = Multiples::new(sample.bytes, view);
            let mut lags = (DIGITS..=rule.digits.len() - SPAN).step_by(view.size.bytes());
            // Three errors under 2^-10 pick the lag. That can only raise the p-value.
            let is_small = |error: i32| error.unsigned_abs() < 1 << 22;
            let holds = |&lag: &usize| rule.errors(lag).take(3).all(is_small);
            let first = lags.find(holds)?;
            // At a digit less than the lag the rule holds too, with a larger multiplier.
            let lag = lags.take(DIGITS).take_while(holds).last().unwrap_or(first);
            Some((closeness::ln_p(rule.errors(lag), 32), lag, rule))
        });
        Some(match found.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((ln_p, lag, rule)) => {
                let ln_p = tails::least_of(ln_p, (lags * views.len()) as f64);
                Look::new(ln_p, || rule.describe(lag))
            }
            None => Look::default(),
        })
    }
}

/// A sample as digits, the lowest first, and the q of each place at its start.
struct Multiples {
    view: View,
    digits: Vec<u8>,
    factors: [u128; PLACES],
}

fn end_of(place: usize) -> usize {
    SPAN - (PLACES - 1 - place) * DIGITS
}

fn fraction(digits: &[u8], end: usize) -> u128 {
    u128::from_le_bytes(digits[end - DIGITS..end].as_chunks().0[0])
}

impl Multiples {
    fn new(bytes: &[u8], view: View) -> Self {
        let mut digits = bytes.to_vec();
        // Swapping the halves of ever larger parts turns the bytes of each word round.
        for group in digits.as_chunks_mut().0 {
            let mut turned = u64::from_le_bytes(*group);
            for (bits, low) in [
                (8, 0x00ff_00ff_00ff_00ff),
                (16, 0x0000_ffff_0000_ffff),
                (32, 0xffff_ffff),
            ] {
                if bits < view.size.bits() {
                    turned = (turned & low) << bits | turned >> bits & low;
                }
            }
            if view.reversed {
                turned = turned.reverse_bits().swap_bytes();
            }
            *group = turned.to_le_bytes();
        }
        let factors = std::array::from_fn(|place| {
            let end = end_of(place);
            let below = end - (FINE_DIGITS - DIGITS);
            factor(fraction(&digits, end), fraction(&digits, below))
        });
        Self {
            view,
            digits,
            factors,
        }
    }

    /// How far each q G is from a whole number. For a sound source these are uniform and independent.
    fn errors(&self, lag: usize) -> impl Iterator<Item = i32> {
        self.factors.iter().enumerate().map(move |(place, factor)| {
            (factor.wrapping_mul(fraction(&self.digits, end_of(place) + lag)) >> 96) as i32
        })
    }

    fn describe(&self, lag: usize) -> (Option<Finding>, Option<Picture>) {
        // Digits that hardly vary are a multiple of anything.
        if distinct_values(&self.digits[lag..lag + SPAN]) < 128 {
            return (None, None);
        }
        let distance = counted(lag as u64, "byte");
        let sentence = format!(
            "The output is a fixed multiple of the output {distance} before it, with carries. \
             That holds when the {}s are read as the digits of one long number, the lowest first.",
            self.view
        );
        let meaning = "Multiply-with-carry generators do this. One lag of output gives away all \
                       the rest, so the source is unfit for keys. It may still serve simulations \
                       that do not use words so far apart together.";
        let step = self.view.size.bytes();
        let first = lag - step * ((lag - DIGITS) / step).min(64);
        let near = (first..=self.digits.len() - SPAN).step_by(step).take(128);
        let zeros = |error: i32| f64::from(error.unsigned_abs().leading_zeros()) - 1.0;
        let mean_zeros = |lag| self.errors(lag).map(zeros).sum::<f64>() / PLACES as f64;
        let picture = Picture {
            caption: "If the output is a multiple of earlier output, a certain product of the \
                      two starts with many zero bits. A sound source stays in the band at every lag."
                .to_owned(),
            x_label: "Lag, bytes".to_owned(),
            y_label: "Zero bits, on average".to_owned(),
            points: Vec::from_iter(near.map(|lag| [lag as f64, mean_zeros(lag)])),
            band: Some([0.0, 2.5]),
            label: Some((lag as f64, grouped(lag as u64))),
            ..Picture::default()
        };
        (
            Some(Finding::new(Kind::Rule, sentence, meaning)),
            Some(picture),
        )
    }
}

/// The q of a fraction of 160 bits, from its `top` and its `bottom` 128.
fn factor(top: u128, bottom: u128) -> u128 {
    // The top gives two factors that leave about 2^-48, so the bottom holds all of what they leave.
    let coarse = euclid([(0, u128::MAX), (1, top)], 1 << (128 - 48));
    let fine = coarse.map(|(factor, _)| {
        let left = factor.wrapping_mul(bottom) as i128;
        let sign = (left.signum() | 1) as u128;
        (factor.wrapping_mul(sign), left.unsigned_abs())
    });
    let [_, (factor, _)] = euclid(fine, 1 << (160 - 80));
    // The top 32 bits of a product are uniform only if the factor is no multiple of 2^97.
    if factor.trailing_zeros() > 96 {
        1
    } else {
        factor
    }
}

/// Euclid's algorithm on two factors, each with what it leaves, until the second leaves under `goal`.
fn euclid([mut earlier, mut later]: [(u128, u128); 2], goal: u128) -> [(u128, u128); 2] {
    while later.1 >= goal {
        let times = earlier.1 / later.1;
        let factor = earlier.0.wrapping_sub(times.wrapping_mul(later.0));
        (earlier, later) = (later, (factor, earlier.1 - times * later.1));
    }
    [earlier, later]
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;
    use randlab_sources::zoo::{self, Layout};
    use strum::VariantArray;

    use super::*;

    fn look(bytes: &[u8]) -> Look {
        let (sample, words) = (Sample { bytes, offset: 0 }, Words::new(None, None));
        Carries.examine(&sample, 17, &words).unwrap()
    }

    #[test]
    fn the_lag_is_found_for_every_word_size_multiplier_and_layout() {
        for (name, lag) in [
            ("carry8_lag1111", 1_111),
            ("carry16_lag777", 1_554),
            ("carry32_lag8222", 32_888),
            ("carry64_lag2500", 20_000),
            ("mwc_lag20011", 80_044),
        ] {
            for &layout in Layout::VARIANTS {
                let mut stream = zoo::find(name).unwrap().stream(2).written(layout);
                let look = look(&stream.next_bytes(lag + 1_001));
                assert!(look.ln_p < -100.0, "{name} {layout}");
                let distance = counted(lag as u64, "byte");
                assert!(look.finding.unwrap().sentence().contains(&distance));
            }
        }
    }

    #[test]
    fn sound_errors_are_spread_and_constant_bytes_get_no_finding() {
        let bytes = TestSource::Chacha20.bytes(1 << 14, 1);
        assert!(look(&bytes).ln_p >= 0.0);
        let rule = Multiples::new(&bytes, View::all(WordSize::Bits8).next().unwrap());
        let errors = (DIGITS..DIGITS + 1_000).flat_map(|lag| rule.errors(lag));
        let small = errors
            .filter(|error| error.unsigned_abs() < 1 << 27)
            .count();
        // Four standard deviations around 2,000.
        assert!((1_827..2_173).contains(&small), "{small}");
        assert_eq!(
            [0, 0x55, 0xff].map(|byte| look(&[byte; 999]).finding),
            [None, None, None]
        );
    }
}

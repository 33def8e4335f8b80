//! From one number to its bits.

use anyhow::{Result, bail, ensure};
use randlab_schema::DecodingStep;
use randlab_schema::text::{counted, grouped};

use super::advice::{self, ENOUGH_VALUES, FLOAT_ADVICE};
use super::deltas::Deltas;
use super::number::{Number, bit_length};
use super::range::RangeEncoder;
use crate::decoder::{Log, Samples, Shortfall};
use crate::options::{DEFAULT_WIDTH, Decoding};
use crate::packer::{Packer, low_bits};

/// The bits that are taken of a fraction by default. Most generators make one from a 32-bit word.
const USUAL_FRACTION_BITS: u32 = 32;

/// Decimals do not divide evenly among binary values. With this many bits to spare, no value is
/// more than 0.4% too common.
const SPARE_BITS: u32 = 8;

/// What a format knows about its numbers.
#[derive(Clone, Copy, Default)]
pub struct ValueType {
    /// The width of an integer, unless `--bit-width` says otherwise.
    pub width: Option<u32>,
    pub is_signed: bool,
    /// The significant bits, if they are floats.
    pub float_precision: Option<u32>,
    /// The usual number of decimal places, if they are floats in text.
    pub decimals: Option<u32>,
    /// How many values a header promised.
    pub count: Option<u64>,
}

enum Packing {
    Integer {
        width: u32,
        signed: bool,
    },
    /// `is_rounded` if the fractions were printed with so few decimals that some became 1.
    Fraction {
        width: u32,
        is_rounded: bool,
    },
    Range(Box<RangeEncoder>),
}

pub struct Converter {
    deltas: Option<Deltas>,
    step: Option<f64>,
    /// Whether there are neither deltas nor a step.
    is_plain: bool,
    packing: Packing,
    sample_width: u32,
    /// What the first values suggest, for an error message.
    suggestion: Option<String>,
    warnings: Vec<String>,
    /// Whether to warn if no value needs the whole width.
    should_fill: bool,
    /// The bits that are set in any integer so far.
    bits_used: u64,
    count: u64,
    promised: Option<u64>,
    has_finished: bool,
}

impl Converter {
    /// `head` holds the first numbers, which will be pushed too.
    pub fn new(decoding: &Decoding, value_type: ValueType, head: &[Number]) -> Result<Self> {
        let may_fall = decoding.signed || decoding.range.is_some_and(|range| range.low < 0);
        let deltas = decoding.deltas.then(|| Deltas::new(head, may_fall));
        let mut values = head.to_vec();
        if let Some(mut deltas) = deltas.clone() {
            values = Vec::from_iter(head.iter().filter_map(|&value| deltas.push(value).ok()?));
        }
        let suggestion = advice::suggest_flags(&values, decoding.deltas);
        let in_steps = |value: &Number| value.steps(decoding.step.unwrap_or(1.0));
        let integers = Vec::from_iter(values.iter().filter_map(in_steps));
        let are_whole = values.iter().all(|value| value.integer().is_some());
        let are_zero = values.iter().all(|value| value.to_f64() == 0.0);

        let mut warnings = Vec::new();
        let packing = match (decoding.range, value_type.float_precision) {
            (Some(range), _) => {
                let size = range.size();
                let plain = (decoding.keeps_values || size.is_power_of_two())
                    .then(|| bit_length(size as i128 - 1));
                Packing::Range(Box::new(RangeEncoder::new(range, plain)))
            }
            (None, Some(precision)) if decoding.step.is_none() && (!are_whole || are_zero) => {
                ensure!(
                    !decoding.deltas
                        && values
                            .iter()
                            .all(|value| (0.0..=1.0).contains(&value.to_f64())),
                    "its values are neither whole numbers nor fractions in [0, 1), so give the \
                     `--step` that they are multiples of{}",
                    suggestion.map_or(String::new(), |flags| format!("; {flags}"))
                );
                fraction(
                    decoding.bit_width,
                    precision,
                    value_type.decimals,
                    &values,
                    &mut warnings,
                )?
            }
            (None, _) => {
                if let Some(real) = values.iter().find(|value| value.integer().is_none())
                    && decoding.step.is_none()
                    && decoding.bit_width.is_none()
                {
                    bail!("`{real}` is not an integer; {FLOAT_ADVICE}");
                }
                // The bits that `--keep-bits` names are the same at any width.
                let any_width = (decoding.drops_bits() || head.is_empty()).then_some(64);
                let Some(width) = decoding.bit_width.or(value_type.width).or(any_width) else {
                    bail!(
                        "give `--bit-width`, the bits that the source gives for each value, or \
                         `--range LOW..HIGH` if they are uniform on a range; {}",
                        suggestion.as_deref().unwrap_or("the width may be 1 to 64")
                    );
                };
                ensure!(
                    (1..=64).contains(&width),
                    "values are 1 to 64 bits wide, not {width}; check `--bit-width`"
                );
                // A signed type may only be what a program keeps unsigned values in.
                let has_sign =
                    decoding.bit_width.is_none() || integers.iter().any(|&value| value < 0);
                let signed =
                    decoding.signed || (value_type.is_signed && has_sign && !decoding.deltas);
                let has_pattern = advice::common_factor(&integers).is_some()
                    || (!decoding.deltas
                        && !decoding.keeps_values
                        && advice::uniform_range(&integers).is_some());
                if let Some(flags) = suggestion.as_ref().filter(|_| has_pattern)
                    && !decoding.drops_bits()
                {
                    warnings.push(format!(
                        "unless the source is faulty, these values cannot fill their bits: {flags}"
                    ));
                }
                Packing::Integer { width, signed }
            }
        };
        let sample_width = match &packing {
            Packing::Integer { width, .. } | Packing::Fraction { width, .. } => *width,
            Packing::Range(encoder) => {
                (encoder.plain_width).unwrap_or(decoding.bit_width.unwrap_or(DEFAULT_WIDTH))
            }
        };
        let has_width =
            decoding.bit_width.is_some() || (value_type.width.is_some() && !decoding.drops_bits());
        Ok(Self {
            is_plain: deltas.is_none() && decoding.step.is_none(),
            deltas,
            step: decoding.step,
            packing,
            sample_width,
            suggestion,
            should_fill: has_width && !decoding.signed && warnings.is_empty(),
            warnings,
            bits_used: 0,
            count: 0,
            promised: value_type.count,
            has_finished: false,
        })
    }

    pub fn samples(&self) -> Samples {
        Samples {
            width: self.sample_width,
            are_packed: false,
        }
    }

    /// An error is the rest of a sentence that starts with the number.
    #[inline(always)]
    pub fn push(&mut self, number: Number, out: &mut Packer) -> Result<(), String> {
        self.count += 1;
        match self.is_plain && self.pack_integer(number, out) {
            true => Ok(()),
            false => self.convert(number, out),
        }
    }

    /// The usual case, kept small so that it is inlined. False unless the number was packed.
    #[inline(always)]
    fn pack_integer(&mut self, number: Number, out: &mut Packer) -> bool {
        let (&Packing::Integer { width, signed }, Some(value)) = (&self.packing, number.integer())
        else {
            return false;
        };
        let above_least = value + i128::from(u64::from(signed) << (width - 1));
        let fits = u64::try_from(above_least).is_ok_and(|above| above <= low_bits(width));
        if fits {
            let bits = value as u64 & low_bits(width);
            self.bits_used |= bits;
            out.push(bits, width);
        }
        fits
    }

    /// Counts `count` integers of a type as pushed, if the caller may copy them to the output, top
    /// byte first. That needs them to keep their width, and one of them to have filled it already.
    pub fn accept_whole(&mut self, count: u64, bits: u32, is_signed: bool) -> bool {
        let is_whole = matches!(self.packing, Packing::Integer { width, signed } if (width, signed) == (bits, is_signed))
            && self.is_plain
            && self.bits_used >> (bits - 1) == 1;
        self.count += if is_whole { count } else { 0 };
        is_whole
    }

    #[inline(never)]
    fn convert(&mut self, mut number: Number, out: &mut Packer) -> Result<(), String> {
        if let Some(deltas) = &mut self.deltas {
            let Some(delta) = deltas.push(number)? else {
                return Ok(());
            };
            number = delta;
        }
        if let Some(step) = self.step {
            let Some(steps) = number.steps(step) else {
                return Err(self.explain(
                    number,
                    &format!("is not a multiple of {step}; check `--step`"),
                ));
            };
            number = steps.into();
        }
        if self.pack_integer(number, out) {
            return Ok(());
        }
        match (&mut self.packing, number.integer()) {
            (&mut Packing::Fraction { width, .. }, _)
                if number.whole == 0 && number.fraction >= 0.0 =>
            {
                // A long run of nines is rounded to 1 when it is read.
                let bits = (number.fraction * (1u64 << width) as f64) as u64;
                out.push(bits.min(low_bits(width)), width);
            }
            (
                &mut Packing::Fraction {
                    width,
                    is_rounded: true,
                },
                Some(1),
            ) => out.push(low_bits(width), width),
            (Packing::Range(encoder), Some(value)) if encoder.range.contains(value) => {
                encoder.push((value - i128::from(encoder.range.low)) as u64, out);
            }
            _ => return Err(self.problem(number)),
        }
        Ok(())
    }

    #[cold]
    fn problem(&self, number: Number) -> String {
        let problem = match (&self.packing, number.integer()) {
            (Packing::Fraction { .. }, _) => {
                "is not a fraction in [0, 1); for other real numbers give `--step`"
            }
            (_, None) => &format!("is not an integer; {FLOAT_ADVICE}"),
            (Packing::Range(encoder), _) => &format!("is outside `--range {}`", encoder.range),
            (Packing::Integer { signed: false, .. }, Some(..0)) => {
                "is negative; give `--signed` to pack values in two's complement"
            }
            (&Packing::Integer { width, signed }, _) => {
                let (bits, sign) = (
                    counted(width.into(), "bit"),
                    if signed { " with a sign" } else { "" },
                );
                &format!("does not fit in {bits}{sign}; check `--bit-width`")
            }
        };
        self.explain(number, problem)
    }

    fn explain(&self, number: Number, problem: &str) -> String {
        let gives = match self.deltas.is_some() || self.step.is_some() {
            true => format!("gives {number}, which "),
            false => String::new(),
        };
        // The suggestion goes by the first values, so it says little about a fault far below them.
        match self
            .suggestion
            .as_ref()
            .filter(|_| self.count <= ENOUGH_VALUES as u64)
        {
            Some(suggestion) => format!("{gives}{problem} ({suggestion})"),
            None => format!("{gives}{problem}"),
        }
    }

    pub fn finish(&mut self, out: &mut Packer) {
        self.has_finished = true;
        if let Packing::Range(encoder) = &mut self.packing {
            encoder.flush(out);
        }
    }

    pub fn describe(&self, log: &mut Log) {
        log.steps.extend(self.deltas.as_ref().map(Deltas::step));
        let divide = |step: f64| DecodingStep::Divide {
            by: step.to_string(),
        };
        log.steps.extend(self.step.map(divide));
        log.steps.push(match self.packing {
            Packing::Integer {
                width: bit_width,
                signed,
            } => DecodingStep::Values { bit_width, signed },
            Packing::Fraction {
                width: bit_width, ..
            } => DecodingStep::Fractions { bit_width },
            Packing::Range(ref encoder) => encoder.step(),
        });
        log.warnings.extend_from_slice(&self.warnings);
        let (used, width) = (bit_length(self.bits_used.into()), self.sample_width);
        if self.should_fill && self.count >= ENOUGH_VALUES as u64 && (1..width).contains(&used) {
            log.warnings.push(format!(
                "no value needs more than {used} of its {width} bits; unless the others are stuck, give `--bit-width {used}`"
            ));
        }
        match (self.promised.filter(|_| self.has_finished), self.count) {
            (Some(promised), found) if found < promised => {
                log.shortfall = Some(Shortfall { promised, found });
            }
            (Some(promised), found) if found > promised => log.warnings.push(format!(
                "the header counts only {}, and all {} were read",
                counted(promised, "value"),
                grouped(found)
            )),
            _ => {}
        }
    }
}

/// How many leading bits to take of fractions like those in `head`.
fn fraction(
    width: Option<u32>,
    precision: u32,
    decimals: Option<u32>,
    head: &[Number],
    warnings: &mut Vec<String>,
) -> Result<Packing> {
    let mut precision = precision;
    let is_varied = head.len() >= ENOUGH_VALUES && head.iter().any(|value| *value != head[0]);
    // Floats that were made from shorter words, or from narrower floats, end in zeros.
    let is_multiple = |bits: u32| {
        head.iter()
            .all(|value| (value.fraction * 2f64.powi(bits as i32)).fract() == 0.0)
    };
    if let Some(bits) = (1..precision).find(|&bits| is_varied && is_multiple(bits)) {
        precision = bits;
    }
    let decimal_bits = decimals.map(|decimals| (f64::from(decimals) * 10f64.log2()) as u32);
    let decimal_bits = decimal_bits.filter(|&bits| is_varied && bits < precision);
    let precision = decimal_bits.unwrap_or(precision).max(1);
    let even = decimal_bits.map_or(precision, |bits| bits.saturating_sub(SPARE_BITS).max(1));
    let width = width.unwrap_or(even.min(USUAL_FRACTION_BITS));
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
    Ok(Packing::Fraction {
        width,
        is_rounded: decimal_bits.is_some(),
    })
}

//! From one number to its bits.

use anyhow::{Result, bail, ensure};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{DecodingStep, ValueRange};
use randlab_values::mix;

use super::advice::{self, ENOUGH_VALUES, FLOAT_ADVICE};
use super::deltas::Deltas;
use super::draws::DrawEncoder;
use super::fraction::FractionEncoder;
use super::law::LawEncoder;
use super::number::{Number, bit_length};
use super::range::RangeEncoder;
use crate::decoder::{Log, Samples, Shortfall, ValueType};
use crate::options::{DEFAULT_WIDTH, Decoding};
use crate::packer::{Packer, low_bits};

enum Packing {
    Integer { width: u32, signed: bool },
    Fraction(Box<FractionEncoder>),
    Law(Box<LawEncoder>),
    Draws(Box<DrawEncoder>),
    Range(Box<RangeEncoder>),
}

pub struct Converter {
    deltas: Option<Deltas>,
    offset: Option<Number>,
    step: Option<f64>,
    /// Whether there are no deltas, no offset and no step.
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
    value_type: ValueType,
    is_rounding_known: bool,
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
        let offset = decoding.offset.and_then(Number::real);
        if let Some(offset) = offset {
            values.iter_mut().for_each(|value| *value = *value - offset);
        }
        let in_steps = |value: &Number| value.steps(decoding.step.unwrap_or(1.0));
        let integers = Vec::from_iter(values.iter().filter_map(in_steps));
        let are_whole = values.iter().all(|value| value.integer().is_some());
        let are_zero = values.iter().all(|value| value.to_f64() == 0.0);

        let mut warnings = Vec::new();
        let reals = match decoding.step {
            Some(_) => Vec::from_iter(integers.iter().map(|&value| value as f64)),
            None => Vec::from_iter(values.iter().map(|value| value.to_f64())),
        };
        // Filler that reaches the packed bits must differ between inputs, which may be compared.
        let salt = (reals.iter()).fold(1, |hash, value| mix(hash ^ value.to_bits())) >> 2;
        let packing = match (decoding.range, value_type.float_precision) {
            _ if let Some(law) = &decoding.distribution => Packing::Law(Box::new(LawEncoder::new(
                law,
                decoding,
                &reals,
                value_type.decimals,
                salt,
            )?)),
            (Some(range), _) if let Some(order) = decoding.draws => {
                ensure!(!head.is_empty(), "it holds no draws");
                Packing::Draws(Box::new(DrawEncoder::new(
                    range,
                    order,
                    value_type.row,
                    salt,
                )?))
            }
            (Some(range), _) => {
                let size = range.size();
                let plain = (decoding.keeps_values || size.is_power_of_two())
                    .then(|| bit_length(size as i128 - 1));
                Packing::Range(Box::new(RangeEncoder::new(
                    range,
                    plain,
                    decoding.makes_words(),
                )))
            }
            (None, Some(precision)) if decoding.step.is_none() && (!are_whole || are_zero) => {
                ensure!(
                    !decoding.deltas
                        && values
                            .iter()
                            .all(|value| (0.0..=1.0).contains(&value.to_f64())),
                    "its values are neither whole numbers nor fractions in [0, 1), so give the \
                     `--distribution` that they should follow, or the `--step` that they are multiples of{}",
                    suggestion.map_or(String::new(), |flags| format!("; {flags}"))
                );
                let decimals = value_type.decimals;
                let encoder =
                    FractionEncoder::new(decoding, precision, decimals, &reals, &mut warnings)?;
                Packing::Fraction(Box::new(encoder))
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
            Packing::Integer { width, .. } => *width,
            Packing::Fraction(encoder) => encoder.width,
            Packing::Law(_) | Packing::Draws(_) => decoding.bit_width.unwrap_or(DEFAULT_WIDTH),
            Packing::Range(encoder) => {
                (encoder.plain_width).unwrap_or(decoding.bit_width.unwrap_or(DEFAULT_WIDTH))
            }
        };
        let has_width =
            decoding.bit_width.is_some() || (value_type.width.is_some() && !decoding.drops_bits());
        Ok(Self {
            is_plain: deltas.is_none() && offset.is_none() && decoding.step.is_none(),
            deltas,
            offset,
            step: decoding.step,
            packing,
            sample_width,
            suggestion,
            should_fill: has_width && !decoding.signed && warnings.is_empty(),
            warnings,
            bits_used: 0,
            count: 0,
            value_type,
            is_rounding_known: head.len() >= ENOUGH_VALUES,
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
        let (value, width, signed) = match (number.integer(), &mut self.packing) {
            (Some(value), &mut Packing::Integer { width, signed }) => (value, width, signed),
            (Some(value), Packing::Range(encoder)) if encoder.range.contains(value) => {
                encoder.push(&[(value - i128::from(encoder.range.low)) as u64], out);
                return true;
            }
            _ => return false,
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

    /// Takes the first of `integers` that are in a `--range`, many at a time, and counts them.
    #[inline(always)]
    pub fn push_in_range(
        &mut self,
        mut integers: impl Iterator<Item = i64>,
        out: &mut Packer,
    ) -> u64 {
        /// So many fit the nearest cache.
        const AT_ONCE: usize = 1024;
        let (Packing::Range(encoder), true) = (&mut self.packing, self.is_plain) else {
            return 0;
        };
        let (ValueRange { low, high }, before) = (encoder.range, self.count);
        let mut offsets = Vec::with_capacity(AT_ONCE);
        loop {
            let next = integers.by_ref().take(AT_ONCE);
            offsets.extend(next.map(|value| value.wrapping_sub(low).cast_unsigned()));
            let is_inside = |offset: &&u64| **offset <= high.abs_diff(low);
            let inside = offsets.iter().take_while(is_inside).count();
            encoder.push(&offsets[..inside], out);
            self.count += inside as u64;
            if inside < AT_ONCE {
                return self.count - before;
            }
            offsets.clear();
        }
    }

    #[inline(never)]
    fn convert(&mut self, mut number: Number, out: &mut Packer) -> Result<(), String> {
        if let Some(deltas) = &mut self.deltas {
            let Some(delta) = deltas.push(number)? else {
                return Ok(());
            };
            number = delta;
        }
        if let Some(offset) = self.offset {
            number = number - offset;
        }
        if let Some(step) = self.step {
            let Some(steps) = number.steps(step) else {
                return Err(self.explain(
                    number,
                    &format!("is not a multiple of {step}; check `--step` and `--offset`"),
                ));
            };
            number = steps.into();
        }
        if self.pack_integer(number, out) {
            return Ok(());
        }
        match (&mut self.packing, number.integer()) {
            (Packing::Law(encoder), _) => encoder.push(number.to_f64(), out)?,
            (Packing::Fraction(encoder), _) if (0.0..=1.0).contains(&number.to_f64()) => {
                encoder.push(number.to_f64(), out);
            }
            (Packing::Draws(encoder), Some(value)) if encoder.range.contains(value) => {
                encoder.push((value - i128::from(encoder.range.low)) as u64, out)?;
            }
            _ => return Err(self.problem(number)),
        }
        Ok(())
    }

    #[cold]
    fn problem(&self, number: Number) -> String {
        let problem = match (&self.packing, number.integer()) {
            (Packing::Fraction(_) | Packing::Law(_), _) => {
                "is not a fraction in [0, 1); for other real numbers give `--distribution` or `--step`"
            }
            (_, None) => &format!("is not an integer; {FLOAT_ADVICE}"),
            (Packing::Range(encoder), _) => &format!("is outside `--range {}`", encoder.range),
            (Packing::Draws(encoder), _) => &format!("is outside `--range {}`", encoder.range),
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
        let gives = match self.is_plain {
            true => String::new(),
            false => format!("gives {number}, which "),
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

    pub fn finish(&mut self, out: &mut Packer) -> Result<(), String> {
        self.has_finished = true;
        match &mut self.packing {
            Packing::Range(encoder) => encoder.flush(out),
            Packing::Draws(encoder) => encoder.finish(out)?,
            _ => {}
        }
        Ok(())
    }

    pub fn describe(&self, log: &mut Log) {
        log.steps.extend(self.deltas.as_ref().map(Deltas::step));
        let divide = |step: f64| DecodingStep::Divide {
            by: step.to_string(),
        };
        let subtract = |offset: Number| DecodingStep::Subtract {
            offset: offset.to_string(),
        };
        log.steps.extend(self.offset.map(subtract));
        log.steps.extend(self.step.map(divide));
        match &self.packing {
            &Packing::Integer {
                width: bit_width,
                signed,
            } => {
                log.steps.push(DecodingStep::Values { bit_width, signed });
            }
            Packing::Fraction(encoder) => encoder.describe(self.count, log),
            Packing::Law(encoder) => log.add_model(encoder.kind(), self.count),
            Packing::Draws(encoder) => log.add_model(encoder.kind(), self.count),
            Packing::Range(encoder) => {
                log.steps.push(encoder.step());
                if let Some(kind) = encoder.kind() {
                    log.add_model(kind, self.count);
                }
            }
        }
        (log.value_type, log.is_rounding_known) = (self.value_type, self.is_rounding_known);
        log.warnings.extend_from_slice(&self.warnings);
        let (used, width) = (bit_length(self.bits_used.into()), self.sample_width);
        if self.should_fill && self.count >= ENOUGH_VALUES as u64 && (1..width).contains(&used) {
            log.warnings.push(format!(
                "no value needs more than {used} of its {width} bits; unless the others are stuck, give `--bit-width {used}`"
            ));
        }
        match (
            self.value_type.count.filter(|_| self.has_finished),
            self.count,
        ) {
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

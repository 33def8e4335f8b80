//! The options that say how an input is written down. Messages name them by their flags.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use randlab_options::Command::*;
use randlab_options::options;
use randlab_options::parse::{by, one_of, switch, text, within};
use randlab_schema::{
    ByteOrder, DecodingStep, Draws, Format, Hertz, InputRecord, Law, ValueKind, ValueModel,
    ValueRange,
};
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

/// The width of a sample unless something says otherwise.
pub const DEFAULT_WIDTH: u32 = 8;

options! {
    /// How to turn an input into bits.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Decoding in "Input format" for &[Run, Plan, Assess, Health, Extract, Load], methods decoding_methods {
        /// How the input is written down [default: by content; anything but text is raw]
        #[option(format(text), "FORMAT", one_of::<Format>(), resume: same)]
        format: Option<Format>,
        /// The width of the source's samples [default: 8, or the word size]
        #[option(bit_width(u32), "N", within(1..=256), resume: same)]
        bit_width: Option<u32>,
        /// The column of a table or array, or the channel of a sound: its name, its number from 1, a span such as `2-7`, or `all`
        #[option(column(text), "NAME|N", text::<String>(), resume: same)]
        column: Option<String>,
        /// Leave out this many lines at the top of a text
        #[option(skip_lines(u64), "N", text::<u64>(), resume: same)]
        skip_lines: Option<u64>,
        /// For `symbols`: the value that stands for 1 [default: the greater]
        #[option(one(text), "VALUE", text::<String>(), resume: same, hyphen: true)]
        one: Option<String>,
        /// The bits in each binary word or float: 8, 16, 32 or 64. `--keep-bits` then counts within
        /// a word [default: 8]
        #[option(word_size(u32), "BITS", by(word_size), resume: same)]
        word_size: Option<u32>,
        /// The order of the bytes in a word [default: little]
        #[option(byte_order(text), "ORDER", one_of::<ByteOrder>(), resume: same)]
        byte_order: Option<ByteOrder>,
        /// Values may be negative, and are packed in two's complement
        #[option(signed(), "", switch(), resume: same)]
        signed: bool,
        /// Read only what follows TEXT, on the lines of a log that hold it
        #[option(line_prefix(text), "TEXT", text::<String>(), resume: same, hyphen: true)]
        line_prefix: Option<String>,
        /// Test the differences of successive values, such as time stamps
        #[option(deltas(), "", switch(), resume: same)]
        deltas: bool,
        /// Take X from each value before `--step` divides it, for volts that are no multiples of their step
        #[option(offset(f64), "X", text::<f64>(), resume: same, hyphen: true)]
        offset: Option<f64>,
        /// The values are multiples of X, such as a converter's volts or a clock's ticks: divide by it
        #[option(step(f64), "X", text::<f64>(), resume: same)]
        step: Option<f64>,
        /// The values are integers that should be uniform on this range, ends included, such as `1..6`
        #[option(range(text), "LOW..HIGH", text::<ValueRange>(), resume: same, hyphen: true)]
        range: Option<ValueRange>,
        /// The values should follow this law: uniform(a,b), normal(mean,sd), lognormal(mu,sigma),
        /// exponential(rate), gamma(shape,scale), beta(a,b), bernoulli(p), binomial(n,p),
        /// poisson(mean), geometric(p) or weights(w1,w2,...)
        #[option(distribution(text), "LAW", text::<Law>(), resume: same, commands: &[Run, Plan, Load])]
        distribution: Option<Law>,
        /// With `--range`: each row is drawn without replacement. A shuffle is `ordered`, and a hand
        /// or a lottery's result whose order says nothing is `sorted`
        #[option(draws(text), "ORDER", one_of::<Draws>(), resume: same, commands: &[Run, Plan, Load])]
        draws: Option<Draws>,
        /// The characters of `tokens`: a name such as `base62`, or a list such as `a-z0-9`
        /// [default: the smallest usual one that holds them]
        #[option(alphabet(text), "NAME|CHARACTERS", text::<String>(), resume: same, hyphen: true, commands: &[Run, Plan, Load])]
        alphabet: Option<String>,
        /// Test only these bits of each sample, such as `0-3` or `0,2`; 0 is the lowest
        #[option(keep_bits(text), "BITS", text::<BitMask>(), resume: same)]
        keep_bits: Option<BitMask>,
        /// Which bit of each sample, or of each byte of packed data, comes first [default: msb]
        #[option(bit_order(text), "ORDER", one_of::<BitOrder>(), resume: same)]
        bit_order: Option<BitOrder>,
        /// The samples a second, such as `48kHz` or `1e9`, for frequencies in hertz [default: a WAV's own]
        #[option(sample_rate(f64), "RATE", by(sample_rate), resume: same)]
        sample_rate: Option<Hertz>,
    }
    other {
        /// See [`Decoding::values_as_they_are`].
        keeps_values: bool,
        /// See [`Decoding::with_whole_samples`].
        caller_keeps_bits: bool,
    }
}

fn word_size(text: &str) -> Result<u32> {
    let bits = text
        .parse()
        .ok()
        .filter(|bits| matches!(bits, 8 | 16 | 32 | 64));
    bits.context("give 8, 16, 32 or 64")
}

/// A number, perhaps with `k`, `M` or `G`, and `Hz` or an oscilloscope's `S/s`.
fn sample_rate(text: &str) -> Result<Hertz> {
    let text = text.replace(' ', "");
    let mut units = ["Hz", "hz", "HZ", "Sa/s", "S/s", "SPS", "sps"].iter();
    let text = units
        .find_map(|unit| text.strip_suffix(unit))
        .unwrap_or(&text);
    let mut prefixes = [("k", 1e3), ("K", 1e3), ("M", 1e6), ("G", 1e9), ("", 1.0)].into_iter();
    let scaled =
        |(prefix, size): (&str, f64)| Some(text.strip_suffix(prefix)?.parse::<f64>().ok()? * size);
    let rate = prefixes
        .find_map(scaled)
        .filter(|rate| (1e-9..=1e15).contains(rate));
    rate.map(Hertz)
        .context("give the samples a second, such as `48000`, `48kHz` or `2.5GS/s`")
}

impl Decoding {
    /// The same options for a caller that wants the source's values themselves as samples. Under a
    /// `range`, a sample is then a value less the low end, in the fewest bits that hold the range.
    pub fn values_as_they_are(self) -> Self {
        Self {
            keeps_values: true,
            ..self
        }
    }

    /// The same options for a caller that applies `keep_bits` itself, to the whole samples.
    pub fn with_whole_samples(mut self) -> Self {
        self.caller_keeps_bits = self.keep_bits.take().is_some();
        self
    }

    /// Whether only some bits of each sample will be used, here or by the caller.
    pub(crate) fn drops_bits(&self) -> bool {
        self.keep_bits.is_some() || self.caller_keeps_bits
    }

    /// The options that read the bits of the store `name`, which were loaded as `record` says.
    pub(crate) fn for_store(&self, name: &str, record: &InputRecord) -> Result<Self> {
        let (bit_width, keeps_values) = (self.bit_width, self.keeps_values);
        ensure!(
            *self
                == Self {
                    bit_width,
                    keeps_values,
                    caller_keeps_bits: self.caller_keeps_bits,
                    sample_rate: self.sample_rate,
                    ..Self::default()
                },
            "store `{name}` is already decoded, so only `--bit-width` applies; \
             give the other format flags to `randlab load`"
        );
        let is_mixed = |step: &DecodingStep| {
            matches!(
                step,
                DecodingStep::Range {
                    bit_width: None,
                    ..
                } | DecodingStep::Model {
                    model: ValueModel {
                        kind: ValueKind::Law { .. } | ValueKind::Draws { .. },
                        ..
                    }
                }
            )
        };
        ensure!(
            !keeps_values || !record.steps.iter().any(is_mixed),
            "store `{name}` holds the unbiased bits of a range or a law, not its values; name the file itself"
        );
        Ok(Self {
            format: Some(Format::Raw),
            bit_width: bit_width.or(Some(record.bit_width)),
            sample_rate: self.sample_rate,
            ..Self::default()
        })
    }

    /// Whether an option is given that works on numbers.
    pub(crate) fn converts_values(&self) -> bool {
        let has_law = self.range.is_some() || self.distribution.is_some();
        self.deltas || self.offset.is_some() || self.step.is_some() || has_law
    }

    /// Whether the values should be real numbers that fill an interval.
    pub(crate) fn is_continuous(&self) -> bool {
        (self.distribution.as_ref()).is_some_and(|law| !law.is_discrete())
    }

    /// Whether values that have a range or a law are also made into words.
    pub(crate) fn makes_words(&self) -> bool {
        !(self.keeps_values || self.selects_bits() || self.drops_bits())
    }

    /// Whether an option is given that only text has a use for.
    pub(crate) fn needs_text(&self) -> bool {
        let has_lines = self.skip_lines.is_some() || self.line_prefix.is_some();
        self.column.is_some() || self.alphabet.is_some() || has_lines
    }

    /// Whether the bits of each sample are picked or reordered.
    pub(crate) fn selects_bits(&self) -> bool {
        self.keep_bits.is_some() || self.bit_order == Some(BitOrder::Lsb)
    }

    /// Refuses a flag that would have no effect on `format`.
    pub(crate) fn check(&self, format: Format) -> Result<()> {
        use Format::*;
        let text = &[Ints, Floats, Symbols, Bits, Hex, Base64, Tokens];
        let tables = &[Ints, Floats, Symbols, Bits, Hex, Base64, Tokens, Npy, Wav];
        let numbers = &[Ints, Samples, Floats, Hex, Npy, Wav];
        let words = &[Samples, Raw, Floats];
        let flags: [(&str, bool, &[Format]); _] = [
            ("--column", self.column.is_some(), tables),
            ("--skip-lines", self.skip_lines.is_some(), text),
            ("--line-prefix", self.line_prefix.is_some(), text),
            ("--one", self.one.is_some(), &[Symbols]),
            ("--word-size", self.word_size.is_some(), words),
            ("--byte-order", self.byte_order.is_some(), words),
            ("--signed", self.signed, &[Ints, Samples, Floats, Npy, Wav]),
            ("--deltas", self.deltas, numbers),
            ("--step", self.step.is_some(), numbers),
            ("--offset", self.offset.is_some(), numbers),
            ("--range", self.range.is_some(), numbers),
            ("--distribution", self.distribution.is_some(), numbers),
            ("--draws", self.draws.is_some(), numbers),
            ("--alphabet", self.alphabet.is_some(), &[Tokens]),
        ];
        for (flag, given, formats) in flags {
            let names: Vec<String> = formats
                .iter()
                .map(|name| format!("`--format {name}`"))
                .collect();
            ensure!(
                !given || formats.contains(&format),
                "`{flag}` does not apply to `{format}` input; it goes with {}",
                names.join(", ")
            );
        }
        ensure!(
            self.offset.is_none_or(|offset| offset.abs() < 1e30),
            "`--offset` must be a number below 1e30"
        );
        ensure!(
            self.draws.is_none()
                || (self.range.is_some() && self.distribution.is_none() && !self.deltas),
            "`--draws` needs the `--range` that the rows are drawn from, and goes with neither \
             `--distribution` nor `--deltas`"
        );
        ensure!(
            self.makes_words()
                || (self.draws.is_none() && self.distribution.is_none() && format != Tokens),
            "tokens, `--draws` and `--distribution` are tested whole, by `randlab run`, without \
             `--keep-bits` or `--bit-order`"
        );
        ensure!(
            self.step.is_none_or(|step| step > 0.0 && step.is_finite()),
            "`--step` must be a number above zero"
        );
        if let Some(range) = self.range {
            ensure!(
                range.low < range.high,
                "`--range` must hold two values or more"
            );
            ensure!(
                !self.selects_bits() || self.keeps_values,
                "`--range` tests whole values, so leave out `--keep-bits` and `--bit-order`"
            );
        }
        ensure!(
            format != Floats || self.word_size.is_none() || !self.needs_text(),
            "with `--word-size`, floats are binary, and have no lines or columns"
        );
        if format == Samples {
            let word_size = self.word_size.unwrap_or(DEFAULT_WIDTH);
            ensure!(
                self.bit_width.is_none_or(|width| width <= word_size),
                "`--bit-width` is more than a word of {word_size} bits holds; \
                 give `--word-size 16`, `32` or `64`"
            );
            ensure!(
                self.byte_order.is_none() || self.word_size.is_some(),
                "`--byte-order` needs `--word-size 16`, `32` or `64`"
            );
        }
        Ok(())
    }
}

/// Which end of a sample comes first.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum BitOrder {
    Msb,
    Lsb,
}

/// Some of the bits of a sample, at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BitMask(pub(crate) u64);

impl BitMask {
    /// Bit 0 stands for the lowest bit of a sample.
    pub fn bits(self) -> u64 {
        self.0
    }
}

impl FromStr for BitMask {
    type Err = &'static str;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        let bit = |text: &str| {
            let number = text.trim().parse::<u32>().ok().filter(|&bit| bit < 64);
            number.ok_or("give bits from 0 to 63, such as `0-3` or `0,2,4-5`")
        };
        let mut mask = 0;
        for range in list.split(',') {
            let (from, to) = range.split_once('-').unwrap_or((range, range));
            let (from, to) = (bit(from)?, bit(to)?);
            mask |= (u64::MAX << from.min(to)) & (u64::MAX >> (63 - from.max(to)));
        }
        Ok(Self(mask))
    }
}

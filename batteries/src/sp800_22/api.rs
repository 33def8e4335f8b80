//! Run one test of NIST SP 800-22 rev. 1a, and get its p-values with the figures behind them.
//!
//! Make a [`Sequence`] from bytes or from any two values, then give it to [`run`].
//!
//! ```
//! # use randlab_batteries::sp800_22::api as sp800_22;
//! use sp800_22::{Options, Sequence, Test};
//!
//! // The example of section 2.2.4.
//! let tosses = Sequence::from_symbols("THHTTHHTHT".chars(), 'H')?;
//! let outcome = sp800_22::run(Test::BlockFrequency, &tosses, Options::new().block_bits(3))?;
//! let statistic = &outcome.statistics[0];
//! assert_eq!((statistic.value, statistic.degrees_of_freedom), (1.0, Some(3)));
//! assert!(statistic.p_value.is_some_and(|p| (p - 0.801252).abs() < 1e-6));
//! assert!(outcome.warnings[0].contains("n ≥ 100"));
//!
//! let zeros = Sequence::from_bytes(&[0; 1000]);
//! let outcome = sp800_22::run(Test::Frequency, &zeros, Options::new())?;
//! assert_eq!(outcome.statistics[0].p_value, Some(0.0));
//! # Ok::<(), sp800_22::Error>(())
//! ```
//!
//! A perfect source gives a p-value below 0.01 once in a hundred, so one is not a verdict.

#![warn(missing_docs)]

use std::borrow::Cow;

pub use randlab_schema::stats::sts::Test;
use randlab_schema::stats::sts::{Detail, Distribution, PValue, Row, Variant};

use super::{Battery, Config, Needs, OutOfRange, Parameter, STREAM_BITS};

/// The bits to test: from 10 to 2^30 of them.
#[derive(Clone, Debug)]
pub struct Sequence<'a> {
    bytes: Cow<'a, [u8]>,
    bits: usize,
}

impl<'a> Sequence<'a> {
    /// Every bit of `bytes`, top bit first.
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self {
            bytes: bytes.into(),
            bits: bytes.len().saturating_mul(8),
        }
    }

    /// One bit for each symbol: 1 where it equals `one`, and 0 for the other value.
    ///
    /// # Errors
    ///
    /// If two different symbols are not `one`, or there are more than 2^30 symbols.
    pub fn from_symbols<T: PartialEq>(
        symbols: impl IntoIterator<Item = T>,
        one: T,
    ) -> Result<Self, Error> {
        let (mut bytes, mut bits, mut zero) = (Vec::new(), 0, None);
        for symbol in symbols {
            if bits == *STREAM_BITS.end() {
                return Err(Error::TooLong { max_bits: bits });
            }
            if bits % 8 == 0 {
                bytes.push(0);
            }
            match &zero {
                _ if symbol == one => bytes[bits / 8] |= 0x80 >> (bits % 8),
                None => zero = Some(symbol),
                Some(zero) if *zero == symbol => {}
                Some(_) => return Err(Error::ThirdSymbol { index: bits }),
            }
            bits += 1;
        }
        Ok(Self {
            bytes: bytes.into(),
            bits,
        })
    }

    /// Keeps at most the first `bits` bits.
    #[must_use]
    pub fn truncated(self, bits: usize) -> Self {
        Self {
            bits: self.bits.min(bits),
            ..self
        }
    }

    /// The number of bits.
    pub fn bits(&self) -> usize {
        self.bits
    }
}

/// Whose numbers to reproduce, and with what block length.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Options {
    variant: Variant,
    block_bits: Option<usize>,
}

impl Options {
    /// The constants and block lengths of arcetri/sts 3.2.7, as in the `randlab` command.
    pub fn new() -> Self {
        Self::default()
    }

    /// The constants and block lengths of NIST's release 2.1.2, which give the standard's Appendix B.
    pub fn nist() -> Self {
        Self {
            variant: Variant::Nist,
            block_bits: None,
        }
    }

    /// Sets the standard's M or m.
    ///
    /// | Test | Default |
    /// |---|---|
    /// | `BlockFrequency` | 16,384, or 128 with [`Options::nist`] |
    /// | `NonOverlappingTemplate`, `OverlappingTemplate` | 9 |
    /// | `ApproximateEntropy` | 10 |
    /// | `Serial` | 16 |
    /// | `LinearComplexity` | 500 |
    ///
    /// The other tests have none to set, and refuse it.
    pub fn block_bits(self, bits: usize) -> Self {
        Self {
            block_bits: Some(bits),
            ..self
        }
    }
}

/// What a test found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// One for most tests; otherwise one for each direction, template, state or difference.
    pub statistics: Vec<Statistic>,
    /// NIST's recommendations that the parameters break. The wording may change.
    pub warnings: Vec<String>,
}

/// One p-value and its intermediate values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Statistic {
    /// Such as `forward`, `000000001` or `+4`; empty if the test has one statistic.
    pub label: String,
    /// `None` if an excursion test found fewer than 500 cycles, so that it does not apply.
    ///
    /// A sequence too biased for the Runs test gets 0, as the standard says.
    pub p_value: Option<f64>,
    /// Chi-square, a standard normal score or, for cumulative sums, the walk's greatest distance.
    pub value: f64,
    /// Present if `value` is a chi-square.
    pub degrees_of_freedom: Option<u64>,
    /// What was counted; empty where the test has no classes, or more than 256.
    pub counts: Vec<Count>,
    /// Other named figures, such as `cycles`. More may be added.
    pub quantities: Vec<(String, f64)>,
}

/// How often a class was seen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// A label such as `≤10` or `block 3`.
    pub class: String,
    /// The count in the sequence.
    pub observed: u64,
    /// The mean count for a perfect source.
    pub expected: f64,
}

/// Why a test could not be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The symbols take more than two values.
    #[error("symbol {index} is neither the one given for 1 nor the one already taken for 0")]
    #[non_exhaustive]
    ThirdSymbol {
        /// Counted from 0.
        index: usize,
    },
    /// The sequence is too short for the test.
    #[error("the test needs at least {min_bits} bits")]
    #[non_exhaustive]
    TooShort {
        /// The least that will do.
        min_bits: usize,
    },
    /// The sequence is too long for the test.
    #[error("the test takes at most {max_bits} bits")]
    #[non_exhaustive]
    TooLong {
        /// A length that will do.
        max_bits: usize,
    },
    /// The block length is out of range.
    #[error("the block length must be from {min_bits} to {max_bits} bits")]
    #[non_exhaustive]
    BlockLength {
        /// The least allowed.
        min_bits: usize,
        /// The most allowed.
        max_bits: usize,
    },
    /// A block length was given to a test that has none.
    #[error("the test has no block length to set")]
    NoBlockLength,
}

/// Runs `test` on the whole of `sequence`, on the calling thread.
///
/// # Errors
///
/// If the test cannot be computed at this length or with this block length. Parameters that merely
/// break NIST's recommendations give [`Outcome::warnings`].
pub fn run(test: Test, sequence: &Sequence<'_>, options: Options) -> Result<Outcome, Error> {
    let mut config = Config {
        tests: vec![test],
        // A shorter sequence is refused below, with what this test needs if that is more.
        stream_bits: sequence.bits.max(*STREAM_BITS.start()),
        ..Config::new(options.variant)
    };
    if let Some(bits) = options.block_bits {
        *config.block_bits_mut(test).ok_or(Error::NoBlockLength)? = bits;
    }
    let review = config.review().map_err(out_of_range)?;
    match review.unrunnable.first().map(|unrunnable| unrunnable.needs) {
        Some(Needs::AtLeast { bits }) => return Err(Error::TooShort { min_bits: bits }),
        Some(Needs::AtMost { bits }) => return Err(Error::TooLong { max_bits: bits }),
        None => {}
    }
    let too_short = Error::TooShort {
        min_bits: config.stream_bits,
    };
    if sequence.bits < config.stream_bits {
        return Err(too_short);
    }

    let battery = Battery::new(&config).map_err(out_of_range)?;
    let tested = battery
        .tester()
        .run(&sequence.bytes, 0)
        .or(Err(too_short))?;
    let rows = battery
        .rows()
        .into_iter()
        .zip(tested.stream.p_values)
        .zip(tested.details);
    Ok(Outcome {
        statistics: rows
            .map(|((row, p_value), detail)| statistic(row, p_value, detail))
            .collect(),
        warnings: review.warnings.iter().map(ToString::to_string).collect(),
    })
}

fn out_of_range(error: OutOfRange) -> Error {
    let (min_bits, max_bits) = error.allowed.into_inner();
    match error.parameter {
        Parameter::Stream => Error::TooLong { max_bits },
        _ => Error::BlockLength { min_bits, max_bits },
    }
}

fn statistic(row: Row, p_value: PValue, detail: Detail) -> Statistic {
    let counts = detail.counts.iter().map(|count| Count {
        class: count.class.to_string(),
        observed: count.observed,
        expected: count.expected,
    });
    Statistic {
        label: row.variant,
        p_value: p_value.counted(Variant::Nist),
        value: detail.statistic,
        degrees_of_freedom: match detail.distribution {
            Distribution::ChiSquare { degrees_of_freedom } => Some(degrees_of_freedom),
            Distribution::Normal | Distribution::WalkMaximum { .. } => None,
        },
        counts: counts.collect(),
        quantities: detail
            .quantities
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect(),
    }
}

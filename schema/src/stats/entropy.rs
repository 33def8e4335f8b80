//! NIST SP 800-90B: entropy estimates, IID tests and restart tests. Sections cited are its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// The least count of samples that the standard accepts (3.1.1).
pub const STANDARD_SAMPLES: usize = 1_000_000;

/// Restart data is this many restarts of this many samples (3.1.4.1).
pub const RESTARTS: usize = 1000;

/// The most shuffles that a permutation test makes (5.1).
pub const SHUFFLES: u32 = 10_000;

/// The chi-square and longest-repeat tests fail below this p-value (5.2).
pub const SIGNIFICANCE: f64 = 0.001;

/// What came of assessing some samples.
#[derive(Clone, Debug, PartialEq)]
pub enum Assessed<T> {
    /// Every sample has the same value: there is no entropy, and nothing to estimate.
    Constant,
    Varied(T),
}

/// Whether a source is claimed to be independent and identically distributed (3.1.2).
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Track {
    NonIid,
    Iid,
}

/// Where samples were taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// At the noise source: assessed as symbols and as a bit string (3.1.3).
    Raw,
    /// After a conditioning component: assessed as a bit string only (3.1.5.2).
    Conditioned,
}

impl Origin {
    pub fn assesses_symbols(self) -> bool {
        self == Self::Raw
    }

    /// Raw data of two distinct values is a bit string as it stands.
    pub fn assesses_bitstring(self, alphabet: usize) -> bool {
        self == Self::Conditioned || alphabet > 2
    }
}

/// The estimators of 6.3, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Estimator {
    MostCommonValue,
    Collision,
    Markov,
    Compression,
    TTuple,
    Lrs,
    MultiMcw,
    Lag,
    MultiMmc,
    #[strum(serialize = "lz78y")]
    Lz78y,
}

impl Estimator {
    pub const ALL: &[Self] = Self::VARIANTS;

    /// Its name in the standard.
    pub fn title(self) -> &'static str {
        match self {
            Self::MostCommonValue => "Most Common Value",
            Self::Collision => "Collision",
            Self::Markov => "Markov",
            Self::Compression => "Compression",
            Self::TTuple => "t-Tuple",
            Self::Lrs => "LRS",
            Self::MultiMcw => "MultiMCW Prediction",
            Self::Lag => "Lag Prediction",
            Self::MultiMmc => "MultiMMC Prediction",
            Self::Lz78y => "LZ78Y Prediction",
        }
    }

    /// Whether `track` applies this estimator to a sequence of `alphabet` distinct symbols.
    pub fn applies(self, track: Track, alphabet: usize) -> bool {
        match self {
            Self::MostCommonValue => true,
            Self::Collision | Self::Markov | Self::Compression => {
                track == Track::NonIid && alphabet == 2
            }
            _ => track == Track::NonIid,
        }
    }

    /// Whether any `symbols` symbols of `alphabet` distinct values are enough for it.
    pub fn always_runs_on(self, symbols: usize, alphabet: usize) -> bool {
        match self {
            Self::Compression => symbols >= 6012,
            Self::TTuple => symbols >= 35 * alphabet,
            Self::Lrs => false,
            Self::MultiMcw => symbols >= 4096,
            _ => true,
        }
    }
}

/// The whole numbers from which an estimate follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counts {
    None,
    /// How often the most common value occurs.
    Mode(u64),
    /// How many collisions were found (v).
    Collisions(u64),
    /// The longest tuple length at which some tuple occurs 35 times (t).
    TupleLength(u64),
    /// The tuple lengths that were searched (u to v).
    RepeatLengths {
        from: u64,
        to: u64,
    },
    /// Correct guesses (C), their longest run plus one (r), and all guesses (N).
    Guesses {
        correct: u64,
        run: u64,
        total: u64,
    },
}

/// One estimator's result, in bits for each symbol of the sequence that it was given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub estimator: Estimator,
    pub min_entropy: f64,
    pub counts: Counts,
}

/// The lowest of `estimates`; the first of several that tie.
pub fn lowest(estimates: &[Estimate]) -> Option<&Estimate> {
    estimates
        .iter()
        .min_by(|a, b| a.min_entropy.total_cmp(&b.min_entropy))
}

/// The estimates for one data set. An estimator that the data is too short for is left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimates {
    /// Bits in a sample.
    pub width: u8,
    /// How many distinct values occur.
    pub alphabet: usize,
    /// Either list is empty if the data's [`Origin`] does not call for it.
    pub symbols: Vec<Estimate>,
    pub bitstring: Vec<Estimate>,
}

impl Estimates {
    /// min(H_original, width × H_bitstring), in bits a sample (3.1.3).
    pub fn min_entropy(&self) -> f64 {
        let width = f64::from(self.width);
        let symbols = self.symbols.iter().map(|one| one.min_entropy);
        let bits = self.bitstring.iter().map(|one| width * one.min_entropy);
        symbols.chain(bits).fold(width, f64::min)
    }
}

/// A chi-square test (5.2.1 to 5.2.4). It cannot be applied without a degree of freedom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChiSquare {
    pub statistic: f64,
    pub degrees_of_freedom: i64,
    pub p_value: f64,
}

impl ChiSquare {
    /// `None` if the test cannot be applied.
    pub fn passed(&self) -> Option<bool> {
        (self.degrees_of_freedom > 0).then_some(self.p_value >= SIGNIFICANCE)
    }
}

/// The test of the longest repeated substring (5.2.5).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LongestRepeat {
    pub length: u64,
    /// The chance that two samples are equal.
    pub collision_probability: f64,
    pub p_value: f64,
}

/// The statistics of 5.1.1 to 5.1.11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "snake_case")]
pub enum Statistic {
    Excursion,
    DirectionalRuns,
    LongestDirectionalRun,
    IncreasesDecreases,
    MedianRuns,
    LongestMedianRun,
    AverageCollision,
    MaximumCollision,
    #[strum(to_string = "periodicity_{0}")]
    Periodicity(usize),
    #[strum(to_string = "covariance_{0}")]
    Covariance(usize),
    Compression,
}

impl Statistic {
    pub const ALL: [Self; 19] = [
        Self::Excursion,
        Self::DirectionalRuns,
        Self::LongestDirectionalRun,
        Self::IncreasesDecreases,
        Self::MedianRuns,
        Self::LongestMedianRun,
        Self::AverageCollision,
        Self::MaximumCollision,
        Self::Periodicity(1),
        Self::Periodicity(2),
        Self::Periodicity(8),
        Self::Periodicity(16),
        Self::Periodicity(32),
        Self::Covariance(1),
        Self::Covariance(2),
        Self::Covariance(8),
        Self::Covariance(16),
        Self::Covariance(32),
        Self::Compression,
    ];
}

/// A statistic of the data, and how many shuffles scored above, the same and below.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Permutation {
    pub statistic: Statistic,
    pub value: f64,
    pub above: u32,
    pub equal: u32,
    pub below: u32,
}

impl Permutation {
    /// A test passes once this many shuffles lie on each side (5.1).
    pub const PASSES_AT: u32 = 6;

    pub fn shuffles(&self) -> u32 {
        self.above + self.equal + self.below
    }

    /// The shuffles that scored at least as far out as the data, on the side that has fewer.
    pub fn as_extreme(&self) -> u32 {
        self.equal + self.above.min(self.below)
    }

    /// `None` while the test is open: more shuffles could still pass it.
    pub fn passed(&self) -> Option<bool> {
        let passed = self.as_extreme() >= Self::PASSES_AT;
        (passed || self.shuffles() >= SHUFFLES).then_some(passed)
    }
}

/// The tests of the IID assumption (5).
#[derive(Clone, Debug, PartialEq)]
pub struct IidTests {
    /// Whether the data has just two distinct values, which have tests of their own.
    pub binary: bool,
    pub independence: ChiSquare,
    pub goodness_of_fit: ChiSquare,
    pub longest_repeat: LongestRepeat,
    /// Those that ran. Some are left out if another test had already failed.
    pub permutations: Vec<Permutation>,
}

impl IidTests {
    /// Binary data too lopsided for tuples of two bits fails (5.2.3).
    pub fn independence_passed(&self) -> Option<bool> {
        self.independence.passed().or(self.binary.then_some(false))
    }

    pub fn longest_repeat_passed(&self) -> bool {
        self.longest_repeat.p_value >= SIGNIFICANCE
    }

    /// The permutation tests that were given up before they had passed or failed.
    pub fn open(&self) -> impl Iterator<Item = &Permutation> {
        (self.permutations.iter()).filter(|test| test.passed().is_none())
    }

    /// Whether any test rejects the assumption.
    pub fn rejected(&self) -> bool {
        [self.independence_passed(), self.goodness_of_fit.passed()]
            .into_iter()
            .chain(self.permutations.iter().map(Permutation::passed))
            .any(|passed| passed == Some(false))
            || !self.longest_repeat_passed()
    }
}

/// The IID track: the estimate that holds if the tests pass (6.1).
#[derive(Clone, Debug, PartialEq)]
pub struct Iid {
    pub estimates: Estimates,
    pub tests: IidTests,
}

/// The restart sanity check (3.1.4.3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sanity {
    /// The highest count of one value in any row or column.
    pub highest_count: u32,
    pub cutoff: u32,
    /// Where that count is. NIST's tool does not tell.
    pub peak: Option<Peak>,
}

/// The value that is most common in any row or column of the restart matrix, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Peak {
    pub value: u8,
    #[serde(flatten)]
    pub line: Line,
}

/// A row or column of the restart matrix, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Line {
    /// The samples of one restart.
    Row(usize),
    /// The same sample of every restart.
    Column(usize),
}

impl Sanity {
    pub fn passed(&self) -> bool {
        self.highest_count <= self.cutoff
    }
}

/// The restart matrix read row by row, or column by column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    pub estimates: Vec<Estimate>,
    /// On the IID track only.
    pub tests: Option<IidTests>,
}

impl Reading {
    /// H_r or H_c.
    pub fn min_entropy(&self) -> Option<f64> {
        lowest(&self.estimates).map(|estimate| estimate.min_entropy)
    }
}

/// The restart tests (3.1.4).
#[derive(Clone, Debug, PartialEq)]
pub struct Restart {
    /// The initial estimate that is put to the test.
    pub h_i: f64,
    /// How many distinct values occur.
    pub alphabet: usize,
    pub sanity: Sanity,
    /// Rows, then columns. `None` if the sanity check failed.
    pub readings: Option<[Reading; 2]>,
}

impl Restart {
    /// min(H_r, H_c).
    pub fn min_entropy(&self) -> Option<f64> {
        let [rows, columns] = self.readings.as_ref()?;
        Some(rows.min_entropy()?.min(columns.min_entropy()?))
    }

    /// Whether rows and columns each keep half of the initial estimate (3.1.4.2).
    pub fn validated(&self) -> Option<bool> {
        Some(self.min_entropy()? >= self.h_i / 2.0)
    }
}

//! What each study runs.

use std::ops::Range;

use clap::ValueEnum;
use randlab_sources::TestSource;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

/// Corrections are tuned on the seeds below this one, and rates are reported on the others.
pub const FIRST_REPORTED_SEED: u64 = 1_000_000;

const QUICK_BYTES: u64 = 1_250_000;

const FAST_SUITES: &str = "deep,nist-sts,gmt-sts,ent,borel,fips-140-2,ais31-p1-t0,ais31-p1-t1-t5,\
                           ais31-p2,ais31-v3,testu01-alphabit,testu01-block-alphabit";
const ENTROPY_SUITES: &str = "entropy-iid,entropy-non-iid,entropy-restart";

/// One question that the calibration answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Study {
    /// False alarms of the built-in suites other than SP 800-90B, at quick size
    Quick,
    /// False alarms of all built-in suites, SP 800-90B among them
    Entropy,
    /// False alarms at 10,000 streams; each worker needs 1.25 GB of temporary space
    Paper,
    /// False alarms of the three TestU01 suites, which must be installed
    Testu01,
    /// False alarms of SmallCrush; TestU01 must be installed, and each worker needs 1 GB of space
    SmallCrush,
    /// False alarms of FIPS 140-2 on 1,000 blocks
    Fips,
    /// False alarms of Dieharder, which must be installed
    Dieharder,
    /// How often each flawed source fails at 1,250,000 bytes
    Power,
    /// The smallest size at which each flawed source fails
    Smallest,
}

/// One run of the binary.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Trial {
    pub study: Study,
    pub source: String,
    pub bytes: u64,
    pub seed: u64,
}

impl Study {
    /// The trials, seed by seed. `bytes` replaces the study's own size.
    pub fn trials(self, seeds: Range<u64>, bytes: Option<u64>) -> impl Iterator<Item = Trial> {
        let sizes = bytes.map_or_else(|| self.sizes(), |bytes| vec![bytes]);
        let sources = TestSource::VARIANTS.iter();
        let sources =
            sources.filter(|&&source| (source == TestSource::Chacha20) == self.is_of_good());
        let cases: Vec<_> = sources
            .flat_map(|source| sizes.iter().map(move |&bytes| (source.to_string(), bytes)))
            .collect();
        seeds.flat_map(move |seed| {
            cases.clone().into_iter().map(move |(source, bytes)| Trial {
                study: self,
                source,
                bytes,
                seed,
            })
        })
    }

    /// Whether it tests the good source, so that every alarm is a false one.
    pub fn is_of_good(self) -> bool {
        !matches!(self, Self::Power | Self::Smallest)
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Quick | Self::Power | Self::Smallest => "Built in, without SP 800-90B",
            Self::Entropy => "All built-in suites",
            Self::Paper => "Built in, at `paper` size",
            Self::Testu01 => "TestU01",
            Self::SmallCrush => "SmallCrush",
            Self::Fips => "FIPS 140-2",
            Self::Dieharder => "Dieharder",
        }
    }

    fn sizes(self) -> Vec<u64> {
        match self {
            Self::Quick | Self::Entropy | Self::Power => vec![QUICK_BYTES],
            Self::Paper => vec![1_250_000_000],
            Self::Testu01 => vec![1 << 17],
            Self::SmallCrush => vec![920_000_000],
            Self::Fips => vec![2_500_004],
            Self::Dieharder => vec![1 << 27],
            Self::Smallest => (4..=20).map(|power| 1 << power).collect(),
        }
    }

    /// What follows `randlab run INPUT`. The default profile tests all of the input that it can.
    pub fn arguments(self) -> Vec<&'static str> {
        let builtin = vec!["--engine", "builtin", "--suite", FAST_SUITES];
        match self {
            Self::Quick | Self::Paper | Self::Power | Self::Smallest => builtin,
            // Restarts of a perfect source are just more of its output.
            Self::Entropy => [builtin, vec!["--suite", ENTROPY_SUITES, "--restart-data"]].concat(),
            Self::Testu01 => vec![
                "--suite",
                "testu01-rabbit,testu01-alphabit,testu01-block-alphabit",
            ],
            Self::SmallCrush => vec!["--suite", "testu01-small-crush"],
            Self::Fips => vec!["--suite", "fips-140-2"],
            Self::Dieharder => vec!["--suite", "dieharder"],
        }
    }
}

//! What is asked of a suite, and what it asks for in return.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use randlab_options::Command::*;
use randlab_options::options;
use randlab_options::parse::{by, duration, size, switch};
use randlab_schema::text::counted;
use randlab_schema::{ByteOrder, Profile, SuiteId};
use serde::{Deserialize, Serialize};

/// Everything that decides a suite's result, apart from the bits and the engine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteRequest {
    pub suite: SuiteId,
    pub profile: Profile,
    pub supply: Supply,
    /// The width of the source's samples, at least 1.
    pub bit_width: u32,
    /// Whether the input is 1000 restarts of 1000 samples.
    pub restart_data: bool,
    pub settings: Settings,
    #[serde(default)]
    pub limits: StreamLimits,
    /// How the source's words lie in the packed stream, if the user said that it has words.
    #[serde(default)]
    pub word: Option<Word>,
    /// Whether the input's values are also made into words, for `deep`.
    #[serde(default)]
    pub has_values: bool,
    /// Whether the input is a command, of which several copies may run at once.
    #[serde(default)]
    pub from_generator: bool,
    /// Whether a suite that [has a budget](crate::Definition::has_budget) must keep to it.
    #[serde(default)]
    pub budgeted: bool,
    /// Whether randlab put the input together from whole words of other streams.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_aligned: bool,
}

options! {
    /// How far the streaming suites go.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub struct StreamLimits in "What to run" for &[Run, Plan], methods limit_methods {
        /// How much of the source to test: 1000000, 256MiB, 1TB or `all`. No suite reads further, the
        /// streaming suites read that far, and a source that has less cannot pass
        #[option(bytes(u64), "SIZE", by(size), resume: grows, commands: &[Run, Plan, Assess, Health, Extract])]
        bytes: Option<u64>,
        /// End the streaming suites after this long, with a whole result for what was read: 90, 10m, 2h
        #[option(duration(time), "TIME", by(duration), resume: grows, name: "for".into())]
        time: Option<Duration>,
        /// Do not stop a streaming suite at its first failure
        #[option(keep_going(), "", switch(), resume: same)]
        keep_going: bool,
    }
}

impl StreamLimits {
    /// The `bytes` of `--bytes all`.
    pub const ALL: u64 = u64::MAX;

    /// Whether the user said how far to go.
    pub fn is_set(self) -> bool {
        self.bytes.is_some() || self.time.is_some()
    }

    /// The length that was asked for, which a shorter input cannot make up for.
    pub fn exact_bytes(self) -> Option<u64> {
        self.bytes.filter(|&bytes| bytes != Self::ALL)
    }

    /// As many of `bytes` as may be read.
    pub fn cap(self, bytes: u64) -> u64 {
        self.bytes.map_or(bytes, |limit| limit.min(bytes))
    }
}

/// A source's words, as they lie in the packed stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word {
    /// 8, 16, 32 or 64.
    pub bits: u32,
    pub byte_order: ByteOrder,
}

/// How much input there is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Supply {
    /// A stream of this many bits.
    Bits(u64),
    /// A device, pipe or generator: as much as is asked for.
    Endless,
}

impl Supply {
    pub fn bits(self) -> u64 {
        match self {
            Self::Bits(bits) => bits,
            Self::Endless => u64::MAX,
        }
    }

    /// The bytes that hold no padding.
    pub fn whole_bytes(self) -> u64 {
        self.bits() / 8
    }
}

impl SuiteRequest {
    /// The default request for a suite on 8-bit samples.
    pub fn new(suite: SuiteId, profile: Profile, supply: Supply) -> Self {
        Self {
            suite,
            profile,
            supply,
            bit_width: 8,
            restart_data: false,
            settings: Settings::default(),
            limits: StreamLimits::default(),
            word: None,
            has_values: false,
            from_generator: false,
            budgeted: false,
            is_aligned: false,
        }
    }

    /// Whether the result of this request will do for `other`. One without a budget does for both.
    pub fn covers(&self, other: &Self) -> bool {
        let unlimited = Self {
            budgeted: false,
            ..other.clone()
        };
        self == other || *self == unlimited
    }

    /// The value of a `--set` key, if it was given.
    pub(crate) fn setting<T: FromStr<Err: Display>>(
        &self,
        key: &'static str,
    ) -> Result<Option<T>, Refusal> {
        let unreadable = |error| Refusal::Unreadable(key, self.invalid(key, error).to_string());
        let parse = |text: &String| text.parse().map_err(unreadable);
        self.settings.get(key).map(parse).transpose()
    }

    /// Whether the suite may fit itself to the input: no profile was named, and none of `keys` set.
    pub(crate) fn leaves_open(&self, keys: &[&str]) -> bool {
        self.profile == Profile::Auto && !keys.iter().any(|&key| self.settings.contains_key(key))
    }

    /// Refuses the value of a `--set` key.
    pub(crate) fn invalid(&self, key: &str, why: impl Display) -> Refusal {
        let value = self.settings.get(key).map_or("", String::as_str);
        Refusal::Invalid(format!("`--set {}.{key}={value}`: {why}", self.suite))
    }

    /// Refuses an input with fewer than `bits` true bits.
    pub(crate) fn require_bits(&self, bits: u64) -> Result<(), Refusal> {
        if self.supply.bits() < bits {
            return Err(Refusal::TooShort {
                needed_bytes: bits.div_ceil(8),
            });
        }
        Ok(())
    }

    pub(crate) fn require_bytes(&self, bytes: u64) -> Result<(), Refusal> {
        self.require_bits(bytes.saturating_mul(8))
    }

    /// The size for the profile, in any unit, from the sizes for `quick`, `nist-minimum` and
    /// `paper`. `auto` takes what is `available`, but no less than `least` and no more than `paper`.
    pub(crate) fn size(
        &self,
        [quick, minimum, paper]: [u64; 3],
        least: u64,
        available: u64,
    ) -> u64 {
        match self.profile {
            Profile::Auto => available.min(paper).max(least),
            Profile::Quick => quick,
            Profile::NistMinimum => minimum,
            Profile::Paper => paper,
        }
    }
}

/// A suite's `--set` values as they were typed, by key.
pub type Settings = BTreeMap<String, String>;

/// What a suite will take.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Demand {
    /// The most that it will read from the start of the input, any repeat included.
    pub bytes: u64,
    /// The size in the suite's own terms: `10 streams of 1,000,000 bits`.
    pub size: String,
    /// Whether a whole run at this size and with these settings meets the standard.
    pub normative: bool,
    /// Rough CPU time on one core.
    pub seconds: f64,
    /// The same on the slowest data, where the data can make it many times longer.
    #[serde(default)]
    pub worst_seconds: Option<f64>,
    /// Rough peak memory for each thread.
    pub memory_bytes: u64,
    /// The numbers of its [`crate::Parts`], if it can be spread over several machines.
    #[serde(default)]
    pub parts: Vec<u32>,
    /// Whether more threads make it faster.
    pub parallel: bool,
    /// Whether a live source should be piped to it rather than stored first.
    pub streamed: bool,
    /// Whether it reads its bytes once and in order, quickly enough to keep up with their hashing.
    #[serde(default)]
    pub single_pass: bool,
    /// The tests that this engine will leave out and the other would run, each with the reason.
    #[serde(default)]
    pub left_out: Vec<String>,
    pub warnings: Vec<String>,
}

impl Demand {
    /// Rough CPU time on one core, on the slowest data.
    pub fn longest_seconds(&self) -> f64 {
        self.worst_seconds.unwrap_or(self.seconds)
    }
}

/// Why a suite will not run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// A setting is wrong whatever the input. This stops the whole command, so it is checked first.
    #[error("{0}")]
    Invalid(String),
    /// The value of this key could not be parsed. Callers get it as `Invalid`, with the key's help.
    #[doc(hidden)]
    #[error("{1}")]
    Unreadable(&'static str, String),
    #[error("needs {}", counted(*needed_bytes, "byte"))]
    TooShort { needed_bytes: u64 },
    /// This engine cannot do what is asked, though the other may.
    #[error("{0}")]
    Unsupported(String),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_within_a_budget_does_not_do_for_a_request_without_one() {
        let whole = SuiteRequest::new(SuiteId::EntropyIid, Profile::Auto, Supply::Endless);
        let budgeted = SuiteRequest {
            budgeted: true,
            ..whole.clone()
        };
        assert!(whole.covers(&budgeted) && budgeted.covers(&budgeted));
        assert!(!budgeted.covers(&whole));
    }
}

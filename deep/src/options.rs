//! What the battery is asked to do.

use randlab_schema::ValueModel;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::schedule::TestId;
use crate::word::{WordSize, Words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The only size of word to try; all four if absent.
    pub word_size: Option<WordSize>,
    /// Where each little-endian word was made from a value: how many top bits are the value's own.
    pub value_bits: Option<u32>,
    /// What the words were made from, for the tests of values.
    pub values: Option<ValueModel>,
    /// The width of one sample, by which findings name bits.
    pub bit_width: u32,
    /// Whether to go on after a failure.
    pub keep_going: bool,
    pub effort: Effort,
    /// The tests to run, which share the whole error budget.
    pub tests: Vec<TestId>,
    /// Whether the stream was put together from whole words, so that no other start need be tried.
    #[serde(default)]
    pub is_aligned: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            word_size: None,
            value_bits: None,
            values: None,
            bit_width: 8,
            keep_going: false,
            effort: Effort::Standard,
            tests: TestId::ALL.to_vec(),
            is_aligned: false,
        }
    }
}

impl Options {
    pub(crate) fn words(&self) -> Words {
        let mut words = Words::new(self.word_size, self.value_bits);
        words.are_aligned |= self.is_aligned;
        words
    }

    /// A rough figure for the CPU time.
    pub fn seconds(&self, bytes: u64) -> f64 {
        let cost = |tests: &[TestId]| tests.iter().map(|test| test.row().cost).sum::<f64>();
        let mebibytes = bytes as f64 / f64::from(1 << 20);
        // Searches and spot checks cost about the square root of the length at first, and then the
        // same in each doubling. The tests that read every byte dominate a long stream.
        let searching = 0.7 * mebibytes.min(64.0).sqrt() + 1.6 * (mebibytes / 64.0).max(1.0).log2();
        let reading = match self.effort {
            Effort::Standard => 0.003,
            Effort::Full => 0.2,
        };
        (searching + reading * mebibytes) * cost(&self.tests) / cost(TestId::ALL)
    }
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, Serialize, Deserialize,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    #[default]
    Standard,
    /// Every count reads every byte, and each search also goes as far as it would in a stream 256
    /// times as long.
    Full,
}

//! `assessment.json`: whether a noise source's entropy claim holds by SP 800-90B.
//!
//! Entropy is in bits a sample unless a field says otherwise. Sections cited are the standard's.

mod findings;
mod predictions;
mod standards;

use std::ops::Range;

pub use findings::{Fact, Finding, Findings};
pub use predictions::{Prediction, Predictor, Rule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use standards::{Ptg2, Seeding};

use crate::diagnostics::{Correlation, Estimate};
use crate::stats::entropy::{Peak, RESTARTS, Track};
use crate::{EngineRecord, InputRecord, Verdict};

/// Data with less entropy than this supports no claim.
pub const NO_ENTROPY: f64 = 0.001;

/// Everything about an assessment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Assessment {
    pub schema_version: u32,
    pub randlab_version: String,
    /// The words of the command that made it.
    pub command: Vec<String>,
    /// RFC 3339, in UTC.
    pub started_at: String,
    /// `pass` if every step that ran supports the claim. Never `suspect`.
    pub verdict: Verdict,
    /// The answer, in a few sentences.
    pub headline: String,
    /// Why it failed or is inconclusive, with the numbers.
    pub reasons: Vec<String>,
    pub claim: Option<f64>,
    /// The least of `sp800_90b_min_entropy` and the predictors' bounds.
    pub min_entropy: Option<f64>,
    /// The standard's estimate, for the worst block of the worst capture. Null in assessments before
    /// 0.3, where `min_entropy` is that.
    #[serde(default)]
    pub sp800_90b_min_entropy: Option<f64>,
    /// For each capture, those that had something to go by. They are randlab's own, not the standard's.
    #[serde(default)]
    pub predictors: Vec<Prediction>,
    /// The estimator or predictor that sets `min_entropy`.
    pub estimator: Option<String>,
    /// `min_entropy` less the claim.
    pub margin: Option<f64>,
    /// The largest claim that `min_entropy` and the restart tests allow, rounded down.
    pub largest_claim: Option<f64>,
    pub track: Track,
    /// The width of the samples that were assessed.
    pub bit_width: u32,
    /// The width of the source's own samples. Null in assessments before 0.3.
    #[serde(default)]
    pub source_width: Option<u32>,
    /// The bits of each sample that were chosen, by the user or by the sweep, as `--keep-bits` takes them.
    pub keep_bits: Option<String>,
    pub engines: Vec<EngineRecord>,
    /// In natural order.
    pub captures: Vec<Capture>,
    pub restart: Option<RestartTests>,
    pub health: Option<Health>,
    pub conditioning: Option<Conditioning>,
    #[serde(default)]
    pub ptg2: Option<Ptg2>,
    #[serde(default)]
    pub seeding: Vec<Seeding>,
    pub sweep: Option<Vec<SweepRow>>,
    /// The lowest estimate of the chosen bits on blocks that the sweep did not see, if there are any.
    pub sweep_confirmed: Option<f64>,
    /// Empty in assessments before 0.3, which have only the sentences.
    #[serde(default)]
    pub findings: Findings,
    /// The steps of a validation that were not done.
    pub not_done: Vec<String>,
    pub warnings: Vec<String>,
    /// The data sets in `submission/`.
    pub submission: Vec<SubmittedFile>,
}

/// The raw samples of one condition, such as a temperature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Capture {
    pub name: String,
    pub input: InputRecord,
    pub samples: u64,
    /// That of the worst block, or a predictor's bound if that is lower. Null if there are too few samples for any estimate.
    pub min_entropy: Option<f64>,
    pub estimator: Option<String>,
    pub blocks: Vec<Block>,
    /// Every estimate of the worst block.
    pub estimates: Vec<Estimate>,
}

/// Up to 1,000,000 consecutive samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Block {
    /// Counted from 0.
    pub first_sample: u64,
    pub samples: u64,
    /// On the IID track, the non-IID estimate if any IID test failed.
    pub min_entropy: f64,
    pub failed_iid_tests: Vec<String>,
    /// The lowest bound of the predictors whose stretch reaches into it, if any does.
    pub prediction_limit: Option<f64>,
}

impl Assessment {
    /// The capture that sets the result.
    pub fn worst(&self) -> Option<&Capture> {
        (self.captures.iter()).find(|capture| capture.min_entropy == self.min_entropy)
    }

    pub fn predictions_of(&self, capture: &Capture) -> impl Iterator<Item = &Prediction> {
        (self.predictors.iter()).filter(|found| found.capture == capture.name)
    }

    /// The predictor that sets the figure of `capture`, unless the standard's estimate does.
    pub fn cap(&self, capture: &Capture) -> Option<&Prediction> {
        let estimate = capture.worst_block()?.min_entropy;
        Prediction::lowest(self.predictions_of(capture)).filter(|it| it.min_entropy < estimate)
    }
}

impl Block {
    pub fn range(&self) -> Range<u64> {
        self.first_sample..self.first_sample + self.samples
    }
}

impl Capture {
    pub fn worst_block(&self) -> Option<&Block> {
        (self.blocks.iter()).min_by(|a, b| a.min_entropy.total_cmp(&b.min_entropy))
    }
}

/// The restart tests (3.1.4).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RestartTests {
    pub passed: bool,
    /// The initial estimate: the raw data's, or the claim if that is lower.
    pub h_i: f64,
    /// The highest count of one value in a row or column.
    pub highest_count: u32,
    /// The sanity check fails above this count.
    pub cutoff: u32,
    /// Where that count is.
    pub peak: Peak,
    /// The estimates by rows and by columns. Null if the sanity check failed.
    pub h_r: Option<f64>,
    pub h_c: Option<f64>,
    /// min(H_r, H_c, H_I), if the tests passed.
    pub min_entropy: Option<f64>,
    pub failed_iid_tests: Vec<String>,
}

impl RestartTests {
    pub fn is_sane(&self) -> bool {
        self.highest_count <= self.cutoff
    }

    /// H_r and H_c. A failed sanity check stops the tests before them, and failed IID tests void them.
    pub fn estimates(&self) -> Option<(f64, f64)> {
        let estimates = self.h_r.zip(self.h_c);
        estimates.filter(|_| self.failed_iid_tests.is_empty())
    }

    /// Whether an estimate by rows or columns keeps half of H_I (3.1.4.2).
    pub fn validates(&self, estimate: f64) -> bool {
        estimate >= self.h_i / 2.0
    }
}

/// The continuous health tests (4.4) for one claim.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Health {
    pub claim: f64,
    pub alpha: f64,
    pub repetition_count_cutoff: u64,
    pub adaptive_proportion_cutoff: u64,
    /// The samples in a window of the adaptive proportion test.
    pub window: u64,
    /// Absent in older assessments.
    #[serde(flatten)]
    pub lag: Option<LagPrediction>,
    /// A source with the claimed entropy gives at least this many samples between alarms, on average.
    pub samples_between_false_alarms: f64,
    /// The mean wait for an alarm, if the samples are independent and have half of the claimed entropy.
    pub samples_to_notice_half_entropy: f64,
    /// Present if the tests were run on samples.
    #[serde(flatten)]
    pub run: Option<HealthRun>,
}

/// The cutoffs of a third health test, which guesses that a sample equals one of the last few.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LagPrediction {
    /// The hits in a window that raise an alarm.
    pub lag_prediction_cutoff: u64,
    pub lag_prediction_window: u64,
    /// The hits in a row that do.
    pub lag_prediction_run_cutoff: u64,
}

/// What the health tests made of some samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HealthRun {
    /// `fail` if the alarms are more or worse than the claim and alpha explain, or on a replay.
    pub verdict: Verdict,
    pub samples: u64,
    pub alarm_count: u64,
    /// The most that a source with the claimed entropy would raise on average.
    pub expected_alarms: f64,
    pub longest_repetition: u64,
    /// The highest count of a window's first value in that window.
    pub highest_proportion: u64,
    /// Whether the verdict is `fail`, and would not be with the two tests of 4.4 alone.
    #[serde(default)]
    pub only_lag_prediction_fails: bool,
    /// The first stretch that repeats an earlier one, which fails the source whatever the alarms
    /// were. An assessment leaves this to its predictors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
    /// The chance, at most, that such a source raises such alarms.
    pub p_value: f64,
    /// The first 10,000.
    pub alarms: Vec<Alarm>,
}

/// Samples that equal earlier ones, or their complements, for longer than the claim allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    /// A sample near the start of the repetition, counted from 0.
    pub sample: u64,
    /// How many samples earlier the original is. For a cycle, it is a multiple of the period.
    pub distance: u64,
}

/// A health test that reached its cutoff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Alarm {
    pub test: HealthTest,
    /// The sample that raised it, counted from 0.
    pub sample: u64,
    /// The capture, in an assessment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capture: Option<String>,
}

/// The two tests of 4.4, and the lag predictor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum HealthTest {
    #[strum(to_string = "repetition count")]
    RepetitionCount,
    #[strum(to_string = "adaptive proportion")]
    AdaptiveProportion,
    #[strum(to_string = "lag prediction")]
    LagPrediction,
}

/// The sizes of a conditioning component, in bits (3.1.5).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Conditioner {
    pub n_in: u32,
    pub n_out: u32,
    /// Its narrowest internal width.
    pub nw: u32,
}

/// What a conditioning component is fed, where only some bits of each sample are assessed.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ConditionerInput {
    /// Whole samples, each with the entropy of its kept bits.
    #[default]
    Whole,
    /// Only the kept bits.
    Kept,
}

/// The entropy that comes out of a conditioning component.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Conditioning {
    #[serde(flatten)]
    pub conditioner: Conditioner,
    /// In the whole input.
    pub h_in: f64,
    /// The estimate for one bit of its output. Null for a vetted component.
    pub h_prime: Option<f64>,
    /// In the whole output.
    pub h_out: f64,
    pub full_entropy: bool,
    /// The bits of n_in that one raw sample takes.
    pub bit_width: u32,
    /// Null if every bit of a sample was assessed.
    #[serde(default)]
    pub input: Option<ConditionerInput>,
    /// The raw samples that one output of full entropy needs. Null if this component cannot give it.
    pub samples_for_full_entropy: Option<u64>,
}

/// The estimate for one choice of bits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SweepRow {
    /// As `--keep-bits` takes it.
    pub keep_bits: String,
    pub min_entropy: f64,
    pub best: bool,
}

/// A data set for a lab: 1,000,000 samples, one a byte.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct SubmittedFile {
    /// Its name in `submission/`.
    pub file: String,
    pub sha256: String,
    /// What it holds.
    pub content: String,
    /// The bits of each byte that hold its sample. Null in assessments before 0.3.
    #[serde(default)]
    pub bit_width: Option<u8>,
}

/// `pictures.json`: what the charts of an assessment need beyond `assessment.json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pictures {
    pub schema_version: u32,
    /// Of the worst block, before any bits were chosen.
    pub signal: Option<Signal>,
    /// The estimate of each bit position alone, lowest bit first.
    pub by_position: Vec<f64>,
    pub restarts: Option<RestartPicture>,
}

/// What is drawn of the restart matrix.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RestartPicture {
    /// The first [`Self::WIDTH`] samples of each of the first restarts.
    #[serde(with = "hex")]
    pub corner: Vec<u8>,
    /// For each sample after a restart, its mean over all restarts.
    pub means: Vec<f64>,
}

impl RestartPicture {
    /// The corner is small enough for single samples to stay visible.
    pub const WIDTH: usize = 200;
    const HEIGHT: usize = 100;

    /// `matrix` holds restart after restart.
    pub fn of(matrix: &[u8]) -> Self {
        let rows = || matrix.chunks_exact(RESTARTS);
        let mean =
            |at: usize| rows().map(|row: &[u8]| f64::from(row[at])).sum::<f64>() / RESTARTS as f64;
        let corner = rows()
            .take(Self::HEIGHT)
            .flat_map(|row| &row[..Self::WIDTH]);
        Self {
            corner: corner.copied().collect(),
            means: (0..RESTARTS).map(mean).collect(),
        }
    }
}

/// A block of samples as an engineer looks at it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub first_values: Vec<f64>,
    /// The means of equal stretches, from start to end.
    pub means: Vec<f64>,
    /// The lowest value of each bin, and its share of the samples.
    pub histogram: Vec<(f64, f64)>,
    /// How many samples make one value of the histogram: more than one for single bits.
    pub histogram_group: usize,
    pub correlation: Correlation,
    /// Whether nothing here tells it from uniform, independent bits.
    pub is_featureless: bool,
}

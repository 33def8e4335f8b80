//! `deep`, the streaming battery.

mod choice;

use randlab_deep::finding::Kind;
use randlab_deep::stats::{Checkpoint, Stats, TestId};
use randlab_deep::word::WordSize;
use randlab_deep::{Effort, Options};
use randlab_schema::diagnostics::{self, Figures};
use randlab_schema::text::{binary_size, counted};
use randlab_schema::{EngineKind, Evidence, Log10P, Metric, Role, Share};
use serde::Serialize;

use crate::adapter::{Adapter, Judged, Planned};
use crate::context::{EngineContext, Failure};
use crate::streaming;
use crate::{Definition, Demand, Headline, StreamLimits, SuiteRequest};

/// Its part of the run's error budget. At a tenth, its own failure and the run's `fail` coincide.
pub(crate) const SHARE: f64 = 0.1;

/// What it reads of a live source when it runs alone.
const DEFAULT_BYTES: u64 = 1 << 30;
/// The memory of a short stream, and how it grows until the tables are full.
const LEAST_MEMORY: u64 = 20 << 20;
const MEMORY_PER_BYTE: u64 = 32;
/// 265 MB were measured on 4 GiB with two threads. The rest is for the longest samples and a save.
const MOST_MEMORY: u64 = 500_000_000;

static DEFINITION: Definition = Definition {
    title: "randlab deep",
    about: "Reads the whole stream once and looks for anything that tells it from random: the \
            rules that weak generators obey, small surpluses of patterns, and the faults of \
            hardware, wherever they lie. It tries words of 8, 16, 32 and 64 bits in either byte \
            order, reports at each doubling of the length, and says what it found.",
    rule: "`failed` when a p-value is at most 0.00001 after allowing for every test and every \
           checkpoint, so a perfect source fails less than one run in 100,000 at any length. It \
           stops there unless `--keep-going` is given.",
    has_builtin: true,
    settings: choice::SETTINGS,
    tests: &choice::NOTES,
    headline_metrics: &["tested_bytes", "failed_at_bytes"],
    headline: Headline::Figure,
    in_example: true,
    role: Role {
        share: Share::Fixed(SHARE),
        ..Role::DEFAULT
    },
    ..Definition::DEFAULT
};

/// Fewer packed bytes could not fail even if all bits, or all values, were the same.
fn least_bytes(has_values: bool) -> u64 {
    if has_values { 5 } else { 16 }
}

pub(crate) struct DeepSuite;

#[derive(Serialize)]
pub(crate) struct Params {
    /// The most that is read, if there is a limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    word_size: Option<u32>,
    keep_going: bool,
    effort: Effort,
    /// The tests that the user left out.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    skip: Vec<String>,
    #[serde(skip)]
    options: Options,
    /// The bits of a file of values. Those that fill no byte are tested too, as words.
    #[serde(skip)]
    value_bits: Option<u64>,
}

impl Adapter for DeepSuite {
    type Params = Params;
    type Stats = Stats;

    fn definition(&self) -> &'static Definition {
        &DEFINITION
    }

    fn plan(&self, request: &SuiteRequest, _engine: EngineKind) -> Planned<Params> {
        request.require_bytes(least_bytes(request.has_values))?;
        let word_size = request.word.map(|word| word.bits);
        let options = Options {
            word_size: word_size.and_then(WordSize::from_bits),
            value_bits: None,
            values: None,
            bit_width: request.bit_width,
            keep_going: request.limits.keep_going,
            effort: choice::effort(request)?,
            tests: choice::tests(request)?,
            is_aligned: request.is_aligned,
        };
        let demand = streaming::demand(request, DEFAULT_BYTES, |bytes| options.seconds(bytes));
        let skip = TestId::ALL.iter().filter(|test| {
            !options.tests.contains(test) && (request.has_values || !test.is_of_values())
        });
        let growth = demand.bytes.saturating_mul(MEMORY_PER_BYTE);
        let params = Params {
            bytes: Some(demand.bytes).filter(|&bytes| bytes != StreamLimits::ALL),
            word_size,
            keep_going: options.keep_going,
            effort: options.effort,
            skip: skip.map(TestId::to_string).collect(),
            options,
            value_bits: request.has_values.then_some(request.supply.bits()),
        };
        let demand = Demand {
            parallel: true,
            normative: true,
            memory_bytes: growth.saturating_add(LEAST_MEMORY).min(MOST_MEMORY),
            ..demand
        };
        Ok((params, demand))
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Stats, Failure> {
        let options = Options {
            values: context.stream().and_then(|stream| stream.values()),
            ..params.options.clone()
        };
        let (bytes, least) = (
            params.bytes.unwrap_or(StreamLimits::ALL),
            least_bytes(options.values.is_some()),
        );
        let stats = streaming::run(&options, bytes, checkpoint_line, context)?;
        // The plan cannot refuse a live source, whose length it does not know.
        if stats.tested_bytes < least {
            let got = counted(stats.tested_bytes, "byte");
            context.fall_short(format!("it got {got}, and needs at least {least}"));
        }
        Ok(stats)
    }

    fn assess(&self, params: &Params, stats: &Stats) -> Judged {
        let failed_at = Metric::new("failed_at_bytes");
        let mut metrics = vec![
            Metric::new("tested_bytes").count(stats.tested_bytes),
            match stats.failed_at_bytes {
                Some(bytes) => failed_at.count(bytes),
                None => failed_at,
            },
        ];
        let mut too_short = Vec::new();
        for result in &stats.tests {
            let metric =
                Metric::new(result.test.to_string()).detail("read_bytes", result.read_bytes);
            metrics.push(match result.log10_p {
                Some(log10_p) => metric
                    .real(log10_p.p_value())
                    .p_value(log10_p.p_value())
                    .passed(!stats.is_failure(log10_p))
                    .detail("log10_p", log10_p)
                    .detail("at_bytes", result.at_bytes),
                None => {
                    too_short.push(result.test.to_string());
                    metric
                }
            });
        }
        let all = params
            .value_bits
            .filter(|bits| bits / 8 == stats.tested_bytes);
        let mut assessment =
            Judged::of(metrics, all.unwrap_or(stats.tested_bytes.saturating_mul(8)));
        assessment.findings = findings(stats);
        assessment.left_out = params.skip.clone();
        if !params.skip.is_empty() {
            let line = format!("{}, which `--set` left out", params.skip.join(", "));
            assessment.not_tested.push(line);
        }
        if !too_short.is_empty() && stats.failed_at_bytes.is_none() {
            let (tests, bytes) = (too_short.join(", "), counted(stats.tested_bytes, "byte"));
            let line = format!("{tests}, for which {bytes} are too few");
            assessment.not_tested.push(line);
        }
        assessment
    }

    fn evidence(&self, _params: &Params, stats: &Stats) -> Vec<Evidence> {
        evidence(stats)
    }

    fn figures(&self, _params: &Params, stats: &Stats) -> Figures {
        figures(stats)
    }
}

fn checkpoint_line(checkpoint: &Checkpoint, failed_at: Option<u64>) -> String {
    let length = binary_size(checkpoint.bytes);
    match checkpoint.strongest {
        Some((test, p)) if checkpoint.failed => format!("{length}: failed {test}, p-value {p}"),
        // More data may dilute the evidence of a short fault, which is a fault all the same.
        _ => match failed_at.filter(|&bytes| bytes < checkpoint.bytes) {
            Some(bytes) => format!("{length}: failed already at {}", binary_size(bytes)),
            None => format!("{length}: no fault"),
        },
    }
}

pub(crate) fn findings(stats: &Stats) -> Vec<String> {
    let causes = stats.causes.iter();
    causes.map(|cause| cause.finding.text()).collect()
}

/// The verdict multiplies by the number of these. Tests that had too little data keep their part
/// of the budget, as they do in the battery's own rule.
pub(crate) fn evidence(stats: &Stats) -> Vec<Evidence> {
    let results = stats.tests.iter();
    let ran: Vec<_> = results
        .filter_map(|each| Some((each, each.log10_p?)))
        .collect();
    let unused = stats.tests.len() as f64 / ran.len() as f64;
    let evidence = ran.iter().map(|(result, log10_p)| {
        let note = format!("in the first {}", counted(result.at_bytes, "byte"));
        Evidence::new(result.test.to_string(), log10_p.times(unused), note)
    });
    evidence.collect()
}

pub(crate) fn figures(stats: &Stats) -> Figures {
    let points = stats.checkpoints.iter().filter_map(|checkpoint| {
        let alone = || checkpoint.alone.iter();
        let &(test, worst_log10_p) = alone().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let unusual = alone().filter(|(_, p)| stats.among_tests(*p) <= Log10P::of(0.001));
        Some(diagnostics::Checkpoint {
            bytes: checkpoint.bytes,
            results: checkpoint.alone.len() as u64,
            anomalies: unusual.count() as u64,
            worst_log10_p,
            worst_assessment: test.to_string(),
            failed: checkpoint.failed,
            tests: Vec::from_iter(alone().map(|(test, p)| (test.to_string(), *p))),
        })
    });
    let cause = stats.causes.first();
    Figures {
        evidence_by_length: points.collect(),
        fault_picture: cause.and_then(|cause| cause.picture.clone()),
        value_pictures: stats.pictures.clone(),
        fault_survey: cause.and_then(|cause| match &cause.finding.kind {
            Kind::Gross { survey, .. } => Some(survey.as_ref().clone()),
            _ => None,
        }),
        line_period_bytes: cause.and_then(|cause| match cause.finding.kind {
            Kind::Line { period_bytes } => Some(period_bytes),
            _ => None,
        }),
        ..Figures::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_after_a_failure_says_no_fault() {
        let diluted = Checkpoint {
            bytes: 1 << 26,
            alone: Vec::new(),
            strongest: None,
            failed: false,
        };
        let line = |failed_at| checkpoint_line(&diluted, failed_at);
        assert_eq!(line(Some(1024)), "64 MiB: failed already at 1 KiB");
        assert_eq!(line(Some(1 << 27)), "64 MiB: no fault");
    }
}

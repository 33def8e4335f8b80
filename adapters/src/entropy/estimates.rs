//! Entropy estimates as metrics, evidence and pictures.

use randlab_schema::diagnostics::{self, Figures};
use randlab_schema::stats::entropy::{
    Counts, Estimate, Estimates, Estimator, Origin, Track, lowest,
};
use randlab_schema::{Evidence, Log10P, Metric};
use strum::Display;

use super::measured::Measured;
use super::sampling::Sampling;
use crate::adapter::Judged;
use crate::compare::Comparison;

/// An estimate below this many bits a sample means that the data is as good as predictable.
const NEGLIGIBLE_ENTROPY: f64 = 0.001;

/// How far apart two engines' estimates may be.
pub const TOLERANCE: f64 = 1e-9;

/// What a list of estimates was made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Series {
    Symbols,
    Bitstring,
    Rows,
    Columns,
}

/// The estimates made from one series.
#[derive(Clone, Copy)]
pub struct EstimateList<'a> {
    pub series: Series,
    pub estimates: &'a [Estimate],
    /// Distinct symbols in the series.
    pub alphabet: usize,
    /// Symbols of the series in one sample.
    pub per_sample: f64,
}

/// The series that `origin` calls for.
pub fn lists(found: &Estimates, origin: Origin) -> Vec<EstimateList<'_>> {
    let symbols = origin.assesses_symbols().then_some(EstimateList {
        series: Series::Symbols,
        estimates: &found.symbols,
        alphabet: found.alphabet,
        per_sample: 1.0,
    });
    let bitstring = origin
        .assesses_bitstring(found.alphabet)
        .then_some(EstimateList {
            series: Series::Bitstring,
            estimates: &found.bitstring,
            alphabet: 2,
            per_sample: found.width.into(),
        });
    symbols.into_iter().chain(bitstring).collect()
}

impl EstimateList<'_> {
    fn name(&self, estimator: Estimator) -> String {
        format!("{estimator}_{}", self.series)
    }

    /// A metric for the lowest estimate, and one for each estimator that `track` applies.
    fn metrics(&self, track: Track, complete: bool, not_tested: &mut Vec<String>) -> Vec<Metric> {
        let name = match self.series {
            Series::Symbols => "h_original",
            Series::Bitstring => "h_bitstring",
            Series::Rows => "h_r",
            Series::Columns => "h_c",
        };
        let lowest = lowest(self.estimates).filter(|_| complete);
        let mut metrics = Vec::from_iter(lowest.map(|lowest| {
            let metric = Metric::new(name).real(lowest.min_entropy);
            metric.detail("estimator", self.name(lowest.estimator))
        }));
        for &estimator in Estimator::ALL {
            let name = self.name(estimator);
            if let Some(estimate) = self.estimates.iter().find(|e| e.estimator == estimator) {
                let metric = with_counts(
                    Metric::new(name).real(estimate.min_entropy),
                    estimate.counts,
                );
                metrics
                    .push(metric.detail("bits_per_sample", estimate.min_entropy * self.per_sample));
            } else if estimator.applies(track, self.alphabet) {
                not_tested.push(match needs(estimator).filter(|_| complete) {
                    Some(needs) => format!("{name}: needs {needs}"),
                    None => format!("{name}: the engine did not finish"),
                });
                metrics.push(Metric::new(name));
            }
        }
        metrics
    }
}

/// What data must have for an estimator to run, if not all data has it.
fn needs(estimator: Estimator) -> Option<&'static str> {
    match estimator {
        Estimator::Compression => Some("6,012 bits"),
        Estimator::TTuple => Some("a value that occurs 35 times"),
        Estimator::Lrs => Some("a repeat longer than any that occurs 35 times"),
        Estimator::MultiMcw => Some("4,096 symbols"),
        _ => None,
    }
}

/// Adds the counts under the standard's own letters.
pub fn with_counts(metric: Metric, counts: Counts) -> Metric {
    match counts {
        Counts::None => metric,
        Counts::Mode(count) => metric.detail("mode_count", count),
        Counts::Collisions(count) => metric.detail("v", count),
        Counts::TupleLength(length) => metric.detail("t", length),
        Counts::RepeatLengths { from, to } => metric.detail("u", from).detail("v", to),
        Counts::Guesses {
            correct,
            run,
            total,
        } => metric
            .detail("C", correct)
            .detail("r", run)
            .detail("N", total),
    }
}

/// Every estimate under its metric's name, in bits a sample.
fn per_sample<'a>(lists: &'a [EstimateList]) -> impl Iterator<Item = (String, f64)> + 'a {
    lists.iter().flat_map(|list| {
        let scaled = |e: &Estimate| (list.name(e.estimator), e.min_entropy * list.per_sample);
        list.estimates.iter().map(scaled)
    })
}

/// The name of the estimate that sets the result.
pub fn decisive(lists: &[EstimateList]) -> Option<String> {
    let lowest = per_sample(lists).min_by(|a, b| a.1.total_cmp(&b.1));
    lowest.map(|(name, _)| name)
}

impl Measured<Estimates> {
    /// The result in bits a sample, if the engine finished.
    pub fn min_entropy(&self) -> Option<f64> {
        self.complete
            .then(|| self.varied().map_or(0.0, Estimates::min_entropy))
    }
}

/// The result as the metric `min_entropy`, which fails at zero.
pub fn result_metric(min_entropy: Option<f64>, lists: &[EstimateList]) -> Metric {
    Metric::new("min_entropy")
        .real(min_entropy)
        .passed((min_entropy == Some(0.0)).then_some(false))
        .detail("estimator", min_entropy.and(decisive(lists)))
}

/// `result`, and for bytes the same under the name that NIST's tool prints.
pub fn with_alias(result: Metric, sampling: Sampling) -> Vec<Metric> {
    let alias = (sampling.bit_width == 8).then(|| Metric {
        name: "min(H_original, 8 X H_bitstring)".to_owned(),
        ..result.clone()
    });
    [result].into_iter().chain(alias).collect()
}

/// Adds every estimator to `assessment`, and says which could not run.
pub fn add(assessment: &mut Judged, lists: &[EstimateList], track: Track, complete: bool) {
    let mut not_tested = Vec::new();
    for list in lists {
        assessment
            .metrics
            .extend(list.metrics(track, complete, &mut not_tested));
    }
    if complete && !not_tested.is_empty() {
        let list = not_tested.join("; ");
        assessment.flag(format!(
            "some estimators could not run on this data ({list})"
        ));
    }
    assessment.not_tested.extend(not_tested);
}

/// What to tell the user about data with no entropy to speak of.
pub fn warning(constant: bool, min_entropy: Option<f64>) -> Option<String> {
    if constant {
        return Some("every sample has the same value, so there is no entropy".to_owned());
    }
    let negligible = min_entropy.is_some_and(|entropy| entropy < NEGLIGIBLE_ENTROPY);
    negligible
        .then(|| "the data is as good as predictable: check that it does not repeat".to_owned())
}

/// An estimate is a figure and not a test, unless it finds no entropy at all.
pub fn evidence(constant: bool, min_entropy: Option<f64>, sampling: Sampling) -> Evidence {
    /// Such an estimate takes thousands of predictable bits, which is rarer than this by far.
    const LOG10_P: f64 = -100.0;

    let note = warning(
        constant,
        min_entropy.filter(|_| Sampling::can_weigh(sampling.samples)),
    );
    let log10_p = match (constant, &note) {
        (true, _) => (sampling.bits() - u64::from(sampling.bit_width)) as f64 * 0.5f64.log10(),
        (false, Some(_)) => LOG10_P,
        (false, None) => 0.0,
    };
    Evidence::new("min_entropy", Log10P::from_log10(log10_p), note)
}

pub fn figures(lists: &[EstimateList]) -> Figures {
    let decisive = decisive(lists);
    let mut estimates = Vec::new();
    for list in lists {
        let series = match list.series {
            Series::Bitstring => "bit string".to_owned(),
            series => series.to_string(),
        };
        estimates.extend(list.estimates.iter().map(|estimate| diagnostics::Estimate {
            label: format!("{}, {series}", estimate.estimator.title()),
            bits_per_sample: estimate.min_entropy * list.per_sample,
            decisive: decisive == Some(list.name(estimate.estimator)),
        }));
    }
    Figures {
        estimates,
        ..Figures::default()
    }
}

pub fn compare(native: &[EstimateList], builtin: &[EstimateList], comparison: &mut Comparison) {
    let names = |lists: &[EstimateList]| Vec::from_iter(per_sample(lists).map(|(name, _)| name));
    comparison.equal("the list of estimators", names(native), names(builtin));
    for (list, builtin) in native.iter().zip(builtin) {
        for (native, builtin) in list.estimates.iter().zip(builtin.estimates) {
            let name = list.name(native.estimator);
            comparison.close(&name, native.min_entropy, builtin.min_entropy, TOLERANCE);
            comparison.equal(&name, native.counts, builtin.counts);
        }
    }
}

//! The IID tests as settings, metrics and evidence, for the IID and the restart suite.

use randlab_batteries::sp800_90b::Shuffling;
use randlab_batteries::special::chi_square_tail;
use randlab_schema::stats::entropy::{ChiSquare, IidTests, Permutation, SHUFFLES, Statistic};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence, Log10P, Metric, Status, SuiteId};
use serde::Serialize;

use super::estimates::{Series, TOLERANCE};
use crate::adapter::Judged;
use crate::compare::Comparison;
use crate::{Refusal, SuiteRequest};

const DEFAULT_SEED: u64 = 1;

const TOO_RARE: &str =
    "one value is too rare for the independence test, which SP 800-90B counts as a failure";

const INDEPENDENCE: &str = "chi_square_independence";
const GOODNESS_OF_FIT: &str = "chi_square_goodness_of_fit";
const LONGEST_REPEAT: &str = "longest_repeated_substring";

/// Whether a metric is one of the IID tests.
pub fn is_iid_test(metric: &str) -> bool {
    let permutations = Statistic::ALL.map(permutation_name);
    let mut tests = [INDEPENDENCE, GOODNESS_OF_FIT, LONGEST_REPEAT]
        .into_iter()
        .chain(permutations.iter().map(String::as_str));
    tests.any(|test| metric.starts_with(test))
}

/// How the permutation tests are run.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Shuffles {
    /// NIST's tool has none: it draws a new one each time, and does not tell.
    seed: Option<u64>,
    exhaustive: bool,
    pub budgeted: bool,
}

impl Shuffles {
    /// The outer error is an invalid setting, and the inner one a setting that `engine` lacks.
    pub fn of(
        request: &SuiteRequest,
        engine: EngineKind,
    ) -> Result<Result<Self, Refusal>, Refusal> {
        let (seed, exhaustive) = (request.setting("seed")?, request.setting("exhaustive")?);
        Ok(match (engine, seed, exhaustive) {
            (EngineKind::Builtin, ..) => Ok(Self {
                seed: seed.or(Some(DEFAULT_SEED)),
                exhaustive: exhaustive.unwrap_or(false),
                budgeted: request.budgeted,
            }),
            (EngineKind::Native, None, None | Some(true)) => Ok(Self {
                seed: None,
                exhaustive: true,
                budgeted: false,
            }),
            (EngineKind::Native, ..) => Err(Refusal::Unsupported(
                "NIST's tool takes no seed and never stops early".to_owned(),
            )),
        })
    }
}

impl From<Shuffles> for Shuffling {
    fn from(shuffles: Shuffles) -> Self {
        Self {
            seed: shuffles.seed.unwrap_or(DEFAULT_SEED),
            exhaustive: shuffles.exhaustive,
            budgeted: shuffles.budgeted,
        }
    }
}

/// The tests of one data set.
pub struct IidResults<'a> {
    pub tests: &'a IidTests,
    pub samples: usize,
    pub alphabet: usize,
    /// Which way the restart matrix was read, if the data is that.
    pub reading: Option<Series>,
}

impl IidResults<'_> {
    fn name(&self, test: &str) -> String {
        (self.reading).map_or(test.to_owned(), |series| format!("{test}_{series}"))
    }

    /// All nineteen by their names, whether they ran or not.
    fn permutations(&self) -> impl Iterator<Item = (String, Option<&Permutation>)> {
        Statistic::ALL.into_iter().map(|statistic| {
            let found = (self.tests.permutations.iter()).find(|test| test.statistic == statistic);
            (self.name(&permutation_name(statistic)), found)
        })
    }

    /// Adds a metric for each test. `complete` says that the engine finished all that it meant to.
    pub fn add_to(&self, assessment: &mut Judged, complete: bool) {
        let tests = self.tests;
        let (independence, fit) = (tests.independence, tests.goodness_of_fit);
        for (test, found, passed) in [
            (INDEPENDENCE, independence, tests.independence_passed()),
            (GOODNESS_OF_FIT, fit, fit.passed()),
        ] {
            let metric = Metric::new(self.name(test)).passed(passed);
            let mut metric = metric.detail("degrees_of_freedom", found.degrees_of_freedom);
            if found.passed().is_some() {
                metric = metric.real(found.statistic).p_value(found.p_value);
            } else if passed.is_some() {
                (assessment.warnings).push(format!("{}: {TOO_RARE}", metric.name));
            } else {
                let reason = format!("{}: needs more samples of the rarer values", metric.name);
                assessment.flag(format!("a test could not be applied ({reason})"));
                assessment.not_tested.push(reason);
            }
            assessment.metrics.push(metric);
        }

        let repeat = tests.longest_repeat;
        let mut metric = Metric::new(self.name(LONGEST_REPEAT)).count(repeat.length);
        metric = metric
            .p_value(repeat.p_value)
            .passed(tests.longest_repeat_passed());
        if repeat.p_value < f64::MIN_POSITIVE {
            metric = metric.detail("log10_p", self.longest_repeat_bound());
        }
        assessment
            .metrics
            .push(metric.detail("collision_probability", repeat.collision_probability));

        for (name, found) in self.permutations() {
            let metric = Metric::new(name);
            assessment.metrics.push(match found {
                None => metric.detail("shuffles", 0),
                Some(test) => (metric.real(test.value).passed(test.passed()))
                    .p_value(two_sided_rank(test))
                    .detail("shuffles", test.shuffles())
                    .detail("above", test.above)
                    .detail("equal", test.equal)
                    .detail("below", test.below),
            });
        }
        let left = Statistic::ALL
            .len()
            .saturating_sub(tests.permutations.len());
        if left > 0 {
            let (suite, of) = match self.reading {
                None => (SuiteId::EntropyIid, String::new()),
                Some(series) => (SuiteId::EntropyRestart, format!(" of the {series}")),
            };
            let why = match complete {
                true => &format!(
                    "the data had already failed; `--set {suite}.exhaustive=true` runs them all"
                ),
                false => "the engine did not finish",
            };
            let tests = counted(left as u64, "permutation test");
            assessment.not_tested.push(format!("{tests}{of}: {why}"));
        }
        for test in tests.open() {
            let name = self.name(&permutation_name(test.statistic));
            let shuffles = counted(test.shuffles().into(), "shuffle");
            let reason = format!(
                "{name}: not finished after {shuffles}; `--suite {}` runs it to the end",
                SuiteId::EntropyIid
            );
            assessment.flag(&reason);
            assessment.not_tested.push(reason);
            assessment.unfinished = true;
        }
        if tests.rejected() {
            assessment.status = Status::Failed;
        }
    }

    /// Always 22 items: were tests that did not run left out, the count would depend on the data.
    pub fn evidence(&self) -> Vec<Evidence> {
        let tests = self.tests;
        // The tool takes off a degree for each estimated share, which is too many once cells are
        // pooled: on 10,000 good bytes it reports 5e-11. With none taken off it is a bound.
        let independence = self.chi_square_bound(tests.independence, self.alphabet - 1);
        let fit = self.chi_square_bound(tests.goodness_of_fit, 0);
        let repeat = format!("{} repeat", counted(tests.longest_repeat.length, "sample"));
        let mut evidence = vec![
            Evidence::new(self.name(INDEPENDENCE), independence, None),
            Evidence::new(self.name(GOODNESS_OF_FIT), fit, None),
            Evidence::new(
                self.name(LONGEST_REPEAT),
                self.longest_repeat_bound(),
                repeat,
            ),
        ];
        evidence.extend(self.permutations().map(|(name, found)| {
            Evidence::new(name, Log10P::of(found.map_or(1.0, two_sided_rank)), None)
        }));
        evidence
    }

    fn chi_square_bound(&self, test: ChiSquare, added_degrees: usize) -> Log10P {
        /// Covers what is left of the excess that small counts give the far tail.
        const MARGIN: f64 = 4.0;

        if !super::sampling::Sampling::can_weigh(self.samples) || test.passed().is_none() {
            return Log10P::of(1.0);
        }
        let degrees = test.degrees_of_freedom as f64 + added_degrees as f64;
        Log10P::of(chi_square_tail(test.statistic, degrees)).times(MARGIN)
    }

    /// The expected count of repeats as long as the longest, which bounds the chance of one.
    fn longest_repeat_bound(&self) -> Log10P {
        let repeat = self.tests.longest_repeat;
        let tuples = (self.samples as f64 - repeat.length as f64 + 1.0).max(2.0);
        let one_match = repeat.length as f64 * repeat.collision_probability.log10();
        Log10P::from_log10(one_match + (tuples * (tuples - 1.0) / 2.0).log10())
    }
}

/// The independence test can fail without giving a p-value. That cannot be weighed, and cannot pass.
pub fn inconclusive_reason(assessment: &Judged) -> Option<String> {
    (assessment
        .metrics
        .iter()
        .filter(|metric| metric.has_failed()))
    .any(|metric| metric.name.starts_with(INDEPENDENCE) && metric.p_value.is_none())
    .then(|| TOO_RARE.to_owned())
}

/// Ranks are not compared, since the engines shuffle differently.
pub fn compare(native: &IidResults, builtin: &IidResults, comparison: &mut Comparison) {
    let figures = |tests: &IidTests| {
        let mut figures = vec![(
            LONGEST_REPEAT.to_owned(),
            tests.longest_repeat.length as f64,
        )];
        for (name, test) in [
            (INDEPENDENCE, tests.independence),
            (GOODNESS_OF_FIT, tests.goodness_of_fit),
        ] {
            figures.push((name.to_owned(), test.statistic));
            figures.push((
                format!("the degrees of freedom of {name}"),
                test.degrees_of_freedom as f64,
            ));
        }
        let permutations = tests.permutations.iter();
        figures.extend(permutations.map(|test| (permutation_name(test.statistic), test.value)));
        figures
    };
    // An engine that stops early leaves out the end of the list.
    for ((name, theirs), (_, ours)) in figures(native.tests)
        .into_iter()
        .zip(figures(builtin.tests))
    {
        let tolerance = TOLERANCE * theirs.abs().max(1.0);
        comparison.close(native.name(&name), theirs, ours, tolerance);
    }
}

fn permutation_name(statistic: Statistic) -> String {
    format!("permutation_{statistic}")
}

/// Besag and Clifford's p-value for shuffling that stops early, doubled for the two sides.
fn two_sided_rank(test: &Permutation) -> f64 {
    let ran_out = test.shuffles() >= SHUFFLES || test.passed().is_none();
    let data_itself = f64::from(u8::from(ran_out));
    let (extreme, shuffles) = (f64::from(test.as_extreme()), f64::from(test.shuffles()));
    (2.0 * (extreme + data_itself) / (shuffles + data_itself)).min(1.0)
}

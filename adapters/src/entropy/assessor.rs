//! The SP 800-90B suites as `assess` calls them: samples in memory in, typed figures out.

use std::path::Path;

use randlab_batteries::sp800_90b::{self, Samples};
use randlab_schema::assessment::RestartTests;
use randlab_schema::diagnostics::Estimate;
use randlab_schema::stats::entropy::{Origin, Track};
use randlab_schema::{Metric, Number, Profile, SuiteId, SuiteOutcome, SuiteResult};
use randlab_system::Monitor;

use super::iid::IidSuite;
use super::iid_tests::is_iid_test;
use super::non_iid::NonIidSuite;
use super::restart::{RESULT, RestartSuite, SANITY};
use crate::context::{Data, TaskContext};
use crate::execute::Suite;
use crate::request::{SuiteRequest, Supply};
use crate::tools::Engine;

/// Runs the suites with one engine, or with two that must agree.
#[derive(Clone, Copy)]
pub struct Assessor<'a> {
    pub engines: &'a [Engine],
    /// A folder, by its absolute path, in which each call makes and removes one of its own.
    pub scratch: &'a Path,
    pub threads: usize,
    pub monitor: &'a Monitor,
}

/// The estimates of one data set.
#[derive(Clone, Debug)]
pub struct Estimated {
    pub min_entropy: f64,
    /// Empty for constant data, and where an IID test failed.
    pub estimates: Vec<Estimate>,
    pub failed_iid_tests: Vec<String>,
    /// Estimators and tests that this data does not allow, each with its reason.
    pub not_tested: Vec<String>,
}

impl Assessor<'_> {
    /// The entropy of `samples` in bits a sample, or why an engine gave none.
    pub fn estimate(
        &self,
        samples: &Samples,
        track: Track,
        origin: Origin,
    ) -> Result<Estimated, String> {
        let count = ("samples", samples.values().len().to_string());
        let conditioned = ("conditioned", (origin == Origin::Conditioned).to_string());
        let SuiteOutcome {
            result, figures, ..
        } = match track {
            Track::Iid => self.run(&IidSuite, SuiteId::EntropyIid, samples, [count])?,
            Track::NonIid => self.run(
                &NonIidSuite,
                SuiteId::EntropyNonIid,
                samples,
                [count, conditioned],
            )?,
        };
        Ok(Estimated {
            min_entropy: value(&result, "min_entropy").ok_or("the engine gave no estimate")?,
            estimates: figures.estimates,
            failed_iid_tests: failed_iid_tests(&result),
            not_tested: result.not_tested,
        })
    }

    /// The restart tests of `rows` against the initial estimate `h_i`, which must be above zero.
    /// With them comes what this data does not allow, as in [`Estimated::not_tested`].
    pub fn restart(
        &self,
        rows: &Samples,
        track: Track,
        h_i: f64,
    ) -> Result<(RestartTests, Vec<String>), String> {
        let settings = [("h_i", h_i.to_string()), ("track", track.to_string())];
        let result = self
            .run(&RestartSuite, SuiteId::EntropyRestart, rows, settings)?
            .result;
        let (highest_count, peak) =
            sp800_90b::restart_peak(rows).map_err(|error| error.to_string())?;
        // NIST's tool simulates its cutoff, so each engine's own is reported. Constant data has none.
        let cutoff = result
            .metric(SANITY)
            .and_then(|sanity| sanity.details.get("cutoff")?.as_u64());
        let passed = result
            .metric(RESULT)
            .is_some_and(|awarded| awarded.passed == Some(true));
        let tests = RestartTests {
            passed,
            h_i,
            highest_count,
            cutoff: cutoff.map_or_else(|| sp800_90b::sanity_cutoff(h_i), |cutoff| cutoff as u32),
            peak,
            h_r: value(&result, "h_r"),
            h_c: value(&result, "h_c"),
            min_entropy: value(&result, RESULT).filter(|_| passed),
            failed_iid_tests: failed_iid_tests(&result),
        };
        Ok((tests, result.not_tested))
    }

    /// The outcome of the last engine, once all have finished and agree.
    fn run<const N: usize>(
        &self,
        suite: &dyn Suite,
        id: SuiteId,
        samples: &Samples,
        settings: [(&str, String); N],
    ) -> Result<SuiteOutcome, String> {
        let folder = tempfile::tempdir_in(self.scratch).map_err(|error| error.to_string())?;
        let [path, work] = ["samples", "work"].map(|name| folder.path().join(name));
        fs_err::write(&path, samples.packed()).map_err(|error| error.to_string())?;
        let context = TaskContext {
            data: Data::File(&path),
            scratch: &work,
            raw: &work,
            threads: self.threads,
            time_limit: None,
            cancel: &self.monitor.cancel,
            progress: &|_| {},
            checkpoint: &|line| self.monitor.note(line),
            parts: None,
            estimates: None,
        };
        let bit_width = u32::from(samples.width());
        let bits = samples.values().len() as u64 * u64::from(bit_width);
        let request = SuiteRequest {
            bit_width,
            restart_data: true,
            settings: settings
                .into_iter()
                .map(|(key, value)| (key.to_owned(), value))
                .collect(),
            ..SuiteRequest::new(id, Profile::Auto, Supply::Bits(bits))
        };
        let mut outcomes = suite.execute(&request, self.engines, &context);
        match outcomes
            .iter()
            .find_map(|outcome| outcome.result.errors.first())
        {
            Some(error) => Err(error.clone()),
            None => outcomes.pop().ok_or_else(|| "no engine ran".to_owned()),
        }
    }
}

fn value(result: &SuiteResult, metric: &str) -> Option<f64> {
    result.metric(metric)?.value.map(Number::as_f64)
}

/// Each as `NAME (p = P)`.
fn failed_iid_tests(result: &SuiteResult) -> Vec<String> {
    let describe = |Metric { name, p_value, .. }: &Metric| match p_value {
        Some(p) => format!("{name} (p-value {})", randlab_schema::Log10P::of(*p)),
        None => name.clone(),
    };
    let failed = result
        .metrics
        .iter()
        .filter(|metric| metric.has_failed() && is_iid_test(&metric.name));
    failed.map(describe).collect()
}

//! `entropy-restart`: whether an entropy estimate holds across restarts of the source.

use randlab_batteries::sp800_90b::{self, sanity_tail};
use randlab_schema::diagnostics::Figures;
use randlab_schema::stats::entropy::{
    Assessed, Estimates, Line, Origin, Peak, RESTARTS, Reading, Restart, STANDARD_SAMPLES, Sanity,
    Track,
};
use randlab_schema::{EngineKind, Evidence, Log10P, Metric};
use serde::Serialize;

use super::estimates::{self, EstimateList, Series, TOLERANCE};
use super::iid_tests::{self, IidResults, Shuffles};
use super::measured::{Measured, StepProgress};
use super::native::{Call, seconds_if_not_iid, seconds_on_repeats};
use super::sampling::Sampling;
use super::{cost, definitions, non_iid};
use crate::adapter::{Adapter, Judged, Planned};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::shared_estimates::of_first_block;
use crate::{Definition, Installed, SuiteRequest};

pub(super) const RESULT: &str = "min(H_r, H_c, H_I)";
pub(super) const SANITY: &str = "sanity_check";
const VALIDATION: &str = "validation";

const SERIES: [Series; 2] = [Series::Rows, Series::Columns];

pub(crate) struct RestartSuite;

#[derive(Serialize)]
pub(crate) struct Params {
    #[serde(flatten)]
    sampling: Sampling,
    /// As given; without it, the input's own estimate stands in.
    h_i: Option<f64>,
    track: Track,
    restart_data: bool,
    #[serde(flatten)]
    shuffles: Shuffles,
}

impl Params {
    /// The initial estimate: as given, or else from `estimate`.
    fn h_i(
        &self,
        estimate: impl FnOnce() -> Result<Measured<Estimates>, Failure>,
    ) -> Result<f64, Failure> {
        match self.h_i {
            Some(h_i) => Ok(h_i),
            None => estimate()?.min_entropy().ok_or_else(|| {
                Failure::new(
                    "H_I could not be estimated; give it with `--set entropy-restart.h_i=BITS`",
                )
            }),
        }
    }
}

impl Measured<Restart> {
    fn readings(&self) -> impl Iterator<Item = (&Reading, usize, Series)> {
        self.varied().into_iter().flat_map(|restart| {
            let readings = restart.readings.iter().flatten().zip(SERIES);
            readings.map(|(reading, series)| (reading, restart.alphabet, series))
        })
    }

    fn lists(&self) -> Vec<EstimateList<'_>> {
        let list = self
            .readings()
            .map(|(reading, alphabet, series)| EstimateList {
                series,
                estimates: &reading.estimates,
                alphabet,
                per_sample: 1.0,
            });
        list.collect()
    }

    fn tested(&self) -> impl Iterator<Item = IidResults<'_>> {
        self.readings().filter_map(|(reading, alphabet, series)| {
            Some(IidResults {
                tests: reading.tests.as_ref()?,
                samples: STANDARD_SAMPLES,
                alphabet,
                reading: Some(series),
            })
        })
    }

    /// min(H_r, H_c), if the engine finished.
    fn min_entropy(&self) -> Option<f64> {
        self.varied()?.min_entropy().filter(|_| self.complete)
    }

    fn validated(&self) -> Option<bool> {
        self.varied()?.validated().filter(|_| self.complete)
    }

    /// The entropy that the source is awarded, and the two tests that it rests on.
    fn metrics(&self, params: &Params) -> Vec<Metric> {
        let Some(restart) = self.varied() else {
            return vec![Metric::new(RESULT).real(0.0).passed(false)];
        };
        let (h_i, sanity) = (restart.h_i, restart.sanity);
        let rejected = self.tested().any(|tested| tested.tests.rejected());
        let failed = !sanity.passed() || self.validated() == Some(false) || rejected;
        let awarded = self
            .min_entropy()
            .filter(|_| !failed)
            .map(|entropy| entropy.min(h_i));
        let decisive = match awarded {
            Some(entropy) if entropy == h_i => Some("h_i".to_owned()),
            _ => awarded.and(estimates::decisive(&self.lists())),
        };
        let passed = (awarded.map(|entropy| entropy > 0.0)).or(failed.then_some(false));
        vec![
            Metric::new(RESULT)
                .real(awarded)
                .passed(passed)
                .detail("estimator", decisive)
                .detail("valid", !rejected),
            Metric::new(SANITY)
                .count(sanity.highest_count.into())
                .passed(sanity.passed())
                .detail("cutoff", sanity.cutoff)
                .details(&sanity.peak),
            Metric::new(VALIDATION)
                .real(self.min_entropy())
                // Failed IID tests void the estimates, so those can fail but not pass.
                .passed(self.validated().filter(|&passed| !(passed && rejected)))
                .detail("threshold", h_i / 2.0),
            Metric::new("h_i")
                .real(h_i)
                .detail("given", params.h_i.is_some()),
        ]
    }
}

/// The sanity check's count, its place and its cutoff, in words.
pub fn peak_in_words(peak: impl Into<Option<Peak>>, count: u32, cutoff: u32) -> String {
    let seen = match peak.into().map(|peak| (peak.value, peak.line)) {
        None => format!("one value occurs {count} times in a row or column"),
        Some((value, line)) => {
            let line = match line {
                Line::Row(at) => format!("row {at} (the samples of restart {at}"),
                Line::Column(at) => format!("column {at} (sample {at} of each restart"),
            };
            format!("the value {value} occurs {count} times in {line}, counting from 1)")
        }
    };
    format!("{seen}, and the cutoff is {cutoff}")
}

fn seen(sanity: Sanity) -> String {
    peak_in_words(sanity.peak, sanity.highest_count, sanity.cutoff)
}

impl Adapter for RestartSuite {
    type Params = Params;
    type Stats = Measured<Restart>;

    fn definition(&self) -> &'static Definition {
        &definitions::RESTART
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        let h_i: Option<f64> = request.setting("h_i")?;
        let width = request.bit_width;
        if h_i.is_some_and(|h_i| !(h_i > 0.0 && h_i <= f64::from(width))) {
            let why = format!("H_I is in bits a sample: above 0, and at most the width of {width}");
            return Err(request.invalid("h_i", why));
        }
        if request
            .setting("samples")?
            .is_some_and(|count: usize| count != STANDARD_SAMPLES)
        {
            let why = format!("the restart tests take {RESTARTS} restarts of {RESTARTS} samples");
            return Err(request.invalid("samples", why));
        }
        let track = request.setting::<String>("track")?;
        let track = track.map_or(Ok(Track::NonIid), |track| track.parse());
        let track = track.map_err(|_| request.invalid("track", "choose `non-iid` or `iid`"))?;
        let shuffles = Shuffles::of(request, engine)?;
        let (sampling, shuffles) = (Sampling::of(request)?, shuffles?);

        let mut demand = sampling.demand(request, 1)?;
        let (estimate_seconds, memory) = non_iid::block_cost(engine, sampling, Origin::Raw);
        let [usual_tests, longest_tests] = cost::iid(sampling, shuffles.budgeted);
        demand.seconds = match (engine, track) {
            (EngineKind::Builtin, Track::NonIid) => 2.0 * cost::of_symbols(sampling),
            (EngineKind::Builtin, Track::Iid) => 2.0 * usual_tests,
            (EngineKind::Native, Track::NonIid) => 80.0,
            (EngineKind::Native, Track::Iid) => 105.0,
        };
        // The matrix takes a byte a sample, whatever the width.
        (demand.memory_bytes, demand.parallel) = ((memory / sampling.scale()) as u64, true);
        demand.normative = h_i.is_some() && request.restart_data;
        if h_i.is_none() {
            demand.seconds += estimate_seconds;
            demand.warnings.push(
                "H_I is the non-IID estimate of this same input; the standard takes it from a \
                 separate capture: give that with `--set entropy-restart.h_i=BITS`"
                    .to_owned(),
            );
        }
        if engine == EngineKind::Native {
            // Rows and columns are each assessed, and `ea_restart` shuffles the rows twice.
            let of_matrix = match track {
                Track::NonIid => 2.0 * seconds_on_repeats(STANDARD_SAMPLES),
                Track::Iid => 3.0 * seconds_if_not_iid(STANDARD_SAMPLES),
            };
            let of_h_i = h_i.map_or(seconds_on_repeats(STANDARD_SAMPLES), |_| 0.0);
            demand.worst_seconds = Some(demand.seconds + of_matrix + of_h_i);
        } else if track == Track::Iid {
            demand.worst_seconds = Some(demand.seconds + 2.0 * (longest_tests - usual_tests));
        }
        if !request.restart_data {
            demand.warnings.push(format!(
                "this result says nothing about restarts unless the input is {RESTARTS} restarts \
                 of {RESTARTS} samples; if it is, say so with `--restart-data`"
            ));
        }
        let restart_data = request.restart_data;
        let params = Params {
            sampling,
            h_i,
            track,
            restart_data,
            shuffles,
        };
        Ok((params, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Self::Stats, Failure> {
        let rows = params.sampling.read(0, context)?;
        let h_i = params.h_i(|| Call::new(engine, context, &rows, "h_i-").non_iid(Origin::Raw))?;
        let mut stats = Call::new(engine, context, &rows, "").restart(h_i, params.track)?;
        if let Assessed::Varied(restart) = &mut stats.found {
            restart.sanity.peak = Some(sp800_90b::restart_peak(&rows)?.1);
        }
        // `ea_restart` shuffles the rows twice and the columns never, so `ea_iid` gets the columns.
        if let Assessed::Varied(Restart {
            readings: Some([_, reading]),
            ..
        }) = &mut stats.found
            && stats.complete
            && params.track == Track::Iid
        {
            match Call::new(engine, context, &rows.columns()?, "columns-").iid() {
                Ok(columns) => {
                    stats.complete = columns.complete;
                    reading.tests = columns.varied().map(|iid| iid.tests.clone());
                }
                Err(Failure(error)) => {
                    stats.complete = false;
                    context.error(error);
                }
            }
        }
        Ok(stats)
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Self::Stats, Failure> {
        let rows = params.sampling.read(0, context)?;
        let count = 1 + u64::from(params.h_i.is_none());
        let step = |index| StepProgress {
            control: context,
            index,
            count,
        };
        let estimate = || of_first_block(context.estimates(), &rows, Origin::Raw, &step(0));
        let h_i = params.h_i(|| Ok(estimate()?.into()))?;
        let shuffling = params.shuffles.into();
        Ok(sp800_90b::restart(&rows, h_i, params.track, shuffling, &step(count - 1))?.into())
    }

    fn assess(&self, params: &Params, stats: &Self::Stats) -> Judged {
        let mut assessment = Judged::of(stats.metrics(params), params.sampling.bits());
        let warning = estimates::warning(stats.varied().is_none(), stats.min_entropy());
        assessment.warnings.extend(warning);
        if let Some(restart) = stats.varied().filter(|restart| !restart.sanity.passed()) {
            if params.restart_data {
                assessment.findings.push(format!(
                    "The restart sanity check of SP 800-90B fails: {}.",
                    seen(restart.sanity)
                ));
                assessment
                    .warnings
                    .push(format!("the sanity check fails: {}", seen(restart.sanity)));
            }
            let reason = "the row and column estimates: the sanity check failed first";
            assessment.not_tested.push(reason.to_owned());
        }
        let lists = stats.lists();
        estimates::add(&mut assessment, &lists, params.track, stats.complete);
        for tested in stats.tested() {
            tested.add_to(&mut assessment, stats.complete);
        }
        if stats.tested().any(|tested| tested.tests.rejected()) {
            let warning = "the rows or columns failed the IID tests, so the IID track is not \
                           valid; use `--set entropy-restart.track=non-iid`";
            assessment.warnings.push(warning.to_owned());
        }
        assessment
    }

    fn inconclusive_reason(&self, params: &Params, assessment: &Judged) -> Option<String> {
        iid_tests::inconclusive_reason(assessment).filter(|_| params.restart_data)
    }

    fn evidence(&self, params: &Params, stats: &Self::Stats) -> Vec<Evidence> {
        /// A perfect source loses half of its entropy most easily by a lucky run of six right
        /// guesses at bytes, which has a chance of 3e-8 over all predictors, rows and columns.
        const FAILED_VALIDATION: f64 = 1e-7;

        let constant = stats.varied().is_none();
        let entropy = estimates::evidence(constant, stats.min_entropy(), params.sampling);
        let Some(restart) = stats.varied().filter(|_| params.restart_data) else {
            return vec![entropy];
        };
        let (h_i, count) = (restart.h_i, restart.sanity.highest_count);
        // The tail for a source of entropy H_I is no lighter than a perfect source's.
        let tail = Log10P::of(sanity_tail(h_i, count)).times(2.0 * RESTARTS as f64);
        let failed = stats.validated() == Some(false);
        let chance = Log10P::of(if failed { FAILED_VALIDATION } else { 1.0 });
        let loss = failed.then(|| "rows or columns have less than half of H_I".to_owned());
        let mut evidence = vec![
            entropy,
            Evidence::new(SANITY, tail, seen(restart.sanity)),
            Evidence::new(VALIDATION, chance, loss),
        ];
        evidence.extend(stats.tested().flat_map(|tested| tested.evidence()));
        evidence
    }

    fn figures(&self, _: &Params, stats: &Self::Stats) -> Figures {
        match stats.complete {
            true => estimates::figures(&stats.lists()),
            false => Figures::default(),
        }
    }

    fn compare(&self, native: &Self::Stats, builtin: &Self::Stats, comparison: &mut Comparison) {
        /// NIST's cutoff is simulated, with a standard deviation of up to about 0.8.
        const CUTOFF_SPREAD: f64 = 4.0;

        let [theirs, ours] = [native, builtin].map(Measured::varied);
        let alphabets = [theirs, ours].map(|restart| restart.map(|it| it.alphabet));
        comparison.equal("the alphabet", alphabets[0], alphabets[1]);
        let Some((theirs, ours)) = theirs.zip(ours) else {
            return;
        };
        comparison.close("h_i", theirs.h_i, ours.h_i, TOLERANCE);
        let counts = [theirs, ours].map(|restart| restart.sanity.highest_count);
        comparison.equal(SANITY, counts[0], counts[1]);
        let [native_cutoff, cutoff] = [theirs, ours].map(|r| f64::from(r.sanity.cutoff));
        comparison.close("the cutoff", native_cutoff, cutoff, CUTOFF_SPREAD);
        // If the count lies between the two cutoffs, only one engine makes estimates.
        if theirs.sanity.passed() && ours.sanity.passed() {
            estimates::compare(&native.lists(), &builtin.lists(), comparison);
        }
        for (theirs, ours) in native.tested().zip(builtin.tested()) {
            iid_tests::compare(&theirs, &ours, comparison);
        }
    }
}

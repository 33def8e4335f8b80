//! `entropy-iid`: whether samples are IID, and their entropy if they are.

use randlab_batteries::sp800_90b;
use randlab_schema::diagnostics::Figures;
use randlab_schema::stats::entropy::{Iid, Origin, Track};
use randlab_schema::{EngineKind, Evidence, Metric};
use serde::Serialize;

use super::estimates::{self, EstimateList};
use super::iid_tests::{self, IidResults, Shuffles};
use super::measured::Measured;
use super::native::{Call, seconds_if_not_iid};
use super::sampling::Sampling;
use super::{cost, definitions};
use crate::adapter::{Adapter, Judged, Planned};
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::{Definition, Demand, Installed, SuiteRequest};

pub(crate) struct IidSuite;

#[derive(Serialize)]
pub(crate) struct Params {
    #[serde(flatten)]
    sampling: Sampling,
    #[serde(flatten)]
    shuffles: Shuffles,
}

impl Measured<Iid> {
    fn lists(&self) -> Vec<EstimateList<'_>> {
        let lists = |iid| estimates::lists(iid, Origin::Raw);
        self.varied()
            .map(|iid| &iid.estimates)
            .map(lists)
            .unwrap_or_default()
    }

    fn tested(&self, samples: usize) -> Option<IidResults<'_>> {
        self.varied().map(|iid| IidResults {
            tests: &iid.tests,
            samples,
            alphabet: iid.estimates.alphabet,
            reading: None,
        })
    }

    /// Whether the estimate holds: no test has failed, or could still do so.
    fn is_valid(&self) -> bool {
        let is_in_doubt = |iid: &Iid| iid.tests.rejected() || iid.tests.open().next().is_some();
        self.complete && !self.varied().is_some_and(is_in_doubt)
    }

    fn min_entropy(&self) -> f64 {
        self.varied().map_or(0.0, |iid| iid.estimates.min_entropy())
    }
}

impl Adapter for IidSuite {
    type Params = Params;
    type Stats = Measured<Iid>;

    fn definition(&self) -> &'static Definition {
        &definitions::IID
    }

    fn plan(&self, request: &SuiteRequest, engine: EngineKind) -> Planned<Params> {
        let shuffles = Shuffles::of(request, engine)?;
        let (sampling, shuffles) = (Sampling::of(request)?, shuffles?);
        let millions = sampling.samples as f64 / 1e6;
        let ([seconds, worst_seconds], memory) = match engine {
            EngineKind::Builtin => (cost::iid(sampling, shuffles.budgeted), 30e6),
            EngineKind::Native => {
                let usual = 25.0 * millions;
                ([usual, usual + seconds_if_not_iid(sampling.samples)], 32e6)
            }
        };
        let demand = Demand {
            seconds,
            worst_seconds: Some(worst_seconds),
            memory_bytes: (memory * millions) as u64,
            parallel: true,
            ..sampling.demand(request, 1)?
        };
        Ok((Params { sampling, shuffles }, demand))
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Self::Stats, Failure> {
        Call::new(engine, context, &params.sampling.read(0, context)?, "").iid()
    }

    fn builtin(&self, params: &Params, context: &EngineContext) -> Result<Self::Stats, Failure> {
        let samples = params.sampling.read(0, context)?;
        Ok(sp800_90b::iid(&samples, params.shuffles.into(), context)?.into())
    }

    fn assess(&self, params: &Params, stats: &Self::Stats) -> Judged {
        let (lists, tested) = (stats.lists(), stats.tested(params.sampling.samples));
        let rejected = tested
            .as_ref()
            .is_some_and(|tested| tested.tests.rejected());
        let (figure, valid) = (Some(stats.min_entropy()), stats.is_valid());
        let result = estimates::result_metric(figure, &lists).detail("valid", valid);
        let mut metrics = estimates::with_alias(result, params.sampling);
        // Tables show this one, so that they never show a figure that is not valid.
        metrics.push(Metric::new("valid_min_entropy").real(figure.filter(|_| valid)));
        let mut assessment = Judged::of(metrics, params.sampling.bits());
        if rejected {
            assessment.warnings.push(
                "the data failed the IID tests, so the IID entropy figure is not valid; \
                 use the one from `entropy-non-iid`"
                    .to_owned(),
            );
        }
        assessment
            .warnings
            .extend(estimates::warning(tested.is_none(), None));
        estimates::add(&mut assessment, &lists, Track::Iid, true);
        if let Some(tested) = tested {
            tested.add_to(&mut assessment, stats.complete);
        }
        assessment
    }

    fn inconclusive_reason(&self, params: &Params, assessment: &Judged) -> Option<String> {
        (params.sampling.inconclusive_reason(assessment))
            .or_else(|| iid_tests::inconclusive_reason(assessment))
    }

    fn evidence(&self, params: &Params, stats: &Self::Stats) -> Vec<Evidence> {
        let tested = stats.tested(params.sampling.samples);
        let entropy =
            estimates::evidence(tested.is_none(), Some(stats.min_entropy()), params.sampling);
        [entropy]
            .into_iter()
            .chain(tested.iter().flat_map(IidResults::evidence))
            .collect()
    }

    fn figures(&self, _: &Params, stats: &Self::Stats) -> Figures {
        // A figure that is not valid should not be drawn as if it were.
        match stats.varied() {
            Some(_) if stats.is_valid() => estimates::figures(&stats.lists()),
            _ => Figures::default(),
        }
    }

    fn compare(&self, native: &Self::Stats, builtin: &Self::Stats, comparison: &mut Comparison) {
        estimates::compare(&native.lists(), &builtin.lists(), comparison);
        if let Some((native, builtin)) = native.tested(0).zip(builtin.tested(0)) {
            iid_tests::compare(&native, &builtin, comparison);
        }
    }
}

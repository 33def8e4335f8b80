//! TestU01's SmallCrush, Crush and BigCrush, through `runners/randlab-testu01.c`.

mod notes;
mod plan;
mod run;
mod sizes;

use plan::Params;
use randlab_schema::stats::crush::{Battery, TestResult};
use randlab_schema::stats::testu01::Statistic;
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence};
use run::Runner;

use crate::adapter::{Adapter, Judged, Planned};
use crate::context::{EngineContext, Failure};
use crate::external::{TailQuality, Tails, numbered};
use crate::testu01::{ROUNDING, assess_rows, metric, test_given_up};
use crate::{Definition, Installed, SuiteRequest};

pub(crate) static SMALL_CRUSH: Crush = Crush(Battery::SmallCrush);
pub(crate) static CRUSH: Crush = Crush(Battery::Crush);
pub(crate) static BIG_CRUSH: Crush = Crush(Battery::BigCrush);

pub(crate) struct Crush(Battery);

impl Adapter for Crush {
    type Params = Params;
    type Stats = Vec<TestResult>;

    fn definition(&self) -> &'static Definition {
        match self.0 {
            Battery::SmallCrush => &notes::SMALL_CRUSH,
            Battery::Crush => &notes::CRUSH,
            Battery::BigCrush => &notes::BIG_CRUSH,
        }
    }

    fn plan(&self, request: &SuiteRequest, _: EngineKind) -> Planned<Params> {
        plan::plan(self.0, request)
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Self::Stats, Failure> {
        let runner = Runner {
            battery: self.0,
            params,
            engine,
        };
        runner.run(context)
    }

    fn assess(&self, params: &Params, results: &Self::Stats) -> Judged {
        let row = |(name, (test, statistic))| metric(name, statistic).detail("test_number", test);
        let sizes = results.iter().map(|result| result.bytes_read);
        let bytes = match params.sequential {
            true => sizes.fold(0, u64::saturating_add),
            false => sizes.max().unwrap_or(0),
        };
        let (rows, bits) = (named(results).map(row).collect(), bytes.saturating_mul(8));
        let mut assessment = assess_rows(rows, bits, "TestU01 gave up on a test");
        if params.left_out > 0 {
            let others = counted(params.left_out as u64, "other test");
            assessment.not_tested.push(format!("{others}: not chosen"));
        }
        assessment
    }

    fn inconclusive_reason(&self, _: &Params, assessment: &Judged) -> Option<String> {
        test_given_up(assessment)
    }

    /// Side by side, the tests read the same bytes and so are not independent. The verdict only
    /// multiplies the least p-value by their number, which holds under any dependence.
    fn evidence(&self, _: &Params, results: &Self::Stats) -> Vec<Evidence> {
        let weigh = |(name, (test, statistic)): (String, (u32, &Statistic))| {
            let source = format!("TestU01's test {test}");
            Some(tails(statistic).evidence(name, statistic.p_value?, &source))
        };
        named(results).filter_map(weigh).collect()
    }
}

/// Every statistic with a name of its own, and the number of its test.
fn named(results: &[TestResult]) -> impl Iterator<Item = (String, (u32, &Statistic))> {
    let rows = || {
        (results.iter()).flat_map(|result| result.statistics.iter().map(|row| (result.number, row)))
    };
    numbered(rows().map(|(_, statistic)| statistic.name.clone())).zip(rows())
}

fn tails(statistic: &Statistic) -> Tails {
    let low = match statistic.family() {
        // Few values, or a fitted mean and variance.
        "ClosePairsBitMatch" | "LempelZiv" => TailQuality::Rough,
        _ => TailQuality::HeavyTailed,
    };
    Tails {
        low,
        high: TailQuality::Rough,
        rounding: ROUNDING,
    }
}

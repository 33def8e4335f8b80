//! Running any adapter: from a request to a result for each engine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use randlab_schema::{EngineKind, Profile, Status, SuiteOutcome, SuiteResult, details_of};

use crate::adapter::Adapter;
use crate::compare::Comparison;
use crate::context::{EngineContext, Failure};
use crate::{Definition, Demand, Engine, Refusal, SuiteRequest, Supply, TaskContext};

/// The default time limit is this many times the estimate, and at least [`LEAST_TIME_LIMIT`]: some
/// engines take a hundred times longer on bad data.
const TIME_LIMIT_FACTOR: f64 = 50.0;
const LEAST_TIME_LIMIT: Duration = Duration::from_secs(2 * 3600);

/// A suite, whatever its statistics are.
pub trait Suite: Sync {
    fn definition(&self) -> &'static Definition;

    /// What the suite would take with an engine of this kind, or why it would not run.
    fn demand(&self, request: &SuiteRequest, engine: EngineKind) -> Result<Demand, Refusal>;

    /// Runs each engine in turn. Given a native and a built-in one, it also compares them.
    fn execute(
        &self,
        request: &SuiteRequest,
        engines: &[Engine],
        task: &TaskContext<'_>,
    ) -> Vec<SuiteOutcome>;
}

impl<A: Adapter> Suite for A {
    fn definition(&self) -> &'static Definition {
        Adapter::definition(self)
    }

    fn demand(&self, request: &SuiteRequest, engine: EngineKind) -> Result<Demand, Refusal> {
        Ok(resolve(self, request, engine)?.1)
    }

    fn execute(
        &self,
        request: &SuiteRequest,
        engines: &[Engine],
        task: &TaskContext<'_>,
    ) -> Vec<SuiteOutcome> {
        let (mut outcomes, mut native, mut builtin) = (Vec::new(), None, None);
        for engine in engines {
            let raw = match engine {
                Engine::Builtin if engines.len() > 1 => task.raw.join("builtin"),
                _ => task.raw.to_owned(),
            };
            let (outcome, stats) = run_engine(self, request, engine, task, raw);
            let whole = stats.filter(|_| outcome.result.status != Status::Error);
            match engine {
                Engine::Builtin => builtin = whole,
                Engine::Native(_) => native = whole,
            }
            outcomes.push(outcome);
        }
        if let (Some(native), Some(builtin)) = (native, builtin) {
            let mut comparison = Comparison::default();
            self.compare(&native, &builtin, &mut comparison);
            if let Some(error) = comparison.error() {
                for outcome in &mut outcomes {
                    outcome.result.add_error(&error);
                    // One of the two is wrong, so neither may condemn the source.
                    outcome.evidence.clear();
                }
            }
        }
        outcomes
    }
}

fn resolve<A: Adapter>(
    adapter: &A,
    request: &SuiteRequest,
    engine: EngineKind,
) -> Result<(A::Params, Demand), Refusal> {
    let with_help = |refusal| match refusal {
        Refusal::Unreadable(key, why) => {
            let mut settings = Adapter::definition(adapter).settings.iter();
            let setting = settings.find(|setting| setting.key == key);
            let help = setting.map(|it| format!(". It takes {}: {}", it.value, it.help));
            Refusal::Invalid(why + &help.unwrap_or_default())
        }
        other => other,
    };
    let (params, mut demand) = adapter.plan(request, engine).map_err(with_help)?;
    demand.normative &= request.profile != Profile::Quick;
    Ok((params, demand))
}

fn run_engine<A: Adapter>(
    adapter: &A,
    request: &SuiteRequest,
    engine: &Engine,
    task: &TaskContext<'_>,
    raw: PathBuf,
) -> (SuiteOutcome, Option<A::Stats>) {
    let mut result = SuiteResult::empty(
        request.suite,
        engine.record(Adapter::definition(adapter).native),
    );
    result.timings.started_at =
        Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
    record_consumption(&mut result, 0, request.supply);
    let (params, demand) = match resolve(adapter, request, engine.kind()) {
        Ok(resolved) => resolved,
        Err(refusal) => {
            result.add_error(refusal);
            return (result.into(), None);
        }
    };
    result.settings = details_of(&params);
    result.warnings.clone_from(&demand.warnings);

    // A streaming engine goes at its source's pace, which no estimate knows.
    let time_limit = task.time_limit.unwrap_or(match engine {
        Engine::Builtin if demand.streamed => Duration::MAX,
        _ => default_time_limit(&demand),
    });
    let context = EngineContext::new(task, raw, time_limit, request.limits, result);
    // A bug in one engine or parser must cost only its own suite.
    let judged = catch_unwind(AssertUnwindSafe(|| {
        let stats = measure(adapter, &params, engine, &context)?;
        if let Err(Failure(error)) = adapter.save(&params, &stats, &context) {
            context.error(error);
        }
        let assessment = adapter.assess(&params, &stats);
        Ok((
            assessment,
            adapter.evidence(&params, &stats),
            adapter.figures(&params, &stats),
            stats,
        ))
    }))
    .unwrap_or_else(|_| {
        Err(Failure::new(
            "randlab hit a bug of its own in this suite; please report it",
        ))
    });
    let (overdue, shortfall) = (context.is_overdue(), context.shortfall());

    let mut outcome = SuiteOutcome::from(context.into_result());
    let result = &mut outcome.result;
    let stats = match judged {
        Ok((mut assessment, evidence, figures, stats)) => {
            (outcome.evidence, outcome.figures) = (evidence, figures);
            outcome.findings = std::mem::take(&mut assessment.findings);
            let is_whole = shortfall.is_none() && !assessment.unfinished;
            outcome.inconclusive_reason =
                shortfall.or_else(|| adapter.inconclusive_reason(&params, &assessment));
            record_consumption(result, assessment.consumed_bits, request.supply);
            result.metrics = assessment.metrics;
            result.not_tested = assessment.not_tested;
            result.left_out = assessment.left_out;
            result.warnings.extend(assessment.warnings);
            result.errors.extend(assessment.errors);
            if result.errors.is_empty() {
                result.status = assessment.status;
                result.normative = demand.normative && is_whole;
            }
            Some(stats)
        }
        Err(Failure(error)) => {
            result.add_error(error);
            None
        }
    };
    if overdue && result.status == Status::Error {
        let limit = humantime::format_duration(time_limit);
        result.errors.insert(
            0,
            format!("timed out after {limit}; allow more with `--timeout`"),
        );
    }
    (outcome, stats)
}

fn measure<A: Adapter>(
    adapter: &A,
    params: &A::Params,
    engine: &Engine,
    context: &EngineContext<'_>,
) -> Result<A::Stats, Failure> {
    context.create_folders()?;
    match engine {
        Engine::Native(installed) => adapter.native(params, installed, context),
        Engine::Builtin => {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(context.threads())
                .build()?;
            pool.install(|| adapter.builtin(params, context))
        }
    }
}

fn record_consumption(result: &mut SuiteResult, bits: u64, supply: Supply) {
    result.consumed_bits = bits.min(supply.bits());
    result.consumed_bytes = result.consumed_bits.div_ceil(8);
    result.untested_remainder_bytes = match supply {
        Supply::Bits(all) => all.div_ceil(8) - result.consumed_bytes,
        Supply::Endless => 0,
    };
}

fn default_time_limit(demand: &Demand) -> Duration {
    // The worst case is itself an estimate, so it gets a margin too.
    let seconds = (demand.seconds * TIME_LIMIT_FACTOR).max(2.0 * demand.longest_seconds());
    Duration::from_secs(seconds as u64).max(LEAST_TIME_LIMIT)
}

//! Dieharder, always through its standard input, which it cannot rewind.

mod evidence;
mod notes;
mod plan;
mod steps;

use std::sync::{Mutex, PoisonError};

use plan::Params;
use randlab_batteries::Control;
use randlab_parsers::dieharder::parse;
use randlab_schema::stats::dieharder::{Grade, Row};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence, Metric};
use randlab_supervisor::Stdin;
use rayon::prelude::*;
use steps::{Reliability, Task};

use crate::adapter::{Adapter, Assessment};
use crate::context::{EngineContext, Failure};
use crate::external::{finished_rows, numbered, run_fed};
use crate::{Definition, Demand, Installed, Refusal, SuiteRequest};

pub(crate) static DIEHARDER: Dieharder = Dieharder;

const PROGRAM: &str = "dieharder";
const FULL: &str = "full";
const TESTS: &str = "tests";
const RAW_STDIN: [&str; 2] = ["-g", "200"];
/// Naming the fields and leaving out `rate` skips a speed measurement that reads 40 MB.
const FIELDS: [&str; 8] = [
    "show_num",
    "test_name",
    "ntuple",
    "tsamples",
    "psamples",
    "pvalues",
    "assessment",
    "no_whitespace",
];
/// A step may read this many times what good data takes, so that it ends on any data.
const APPETITE: u64 = 4;
const STS_SERIAL: u32 = 102;
const RELIABILITY: &str = "reliability";

pub(crate) struct Dieharder;

/// A row, and the task that gave it.
pub(crate) struct Finding {
    task: Task,
    row: Row,
}

impl Adapter for Dieharder {
    type Params = Params;
    type Stats = Vec<Finding>;

    fn definition(&self) -> &'static Definition {
        &notes::DIEHARDER
    }

    fn plan(&self, request: &SuiteRequest, _: EngineKind) -> Result<(Params, Demand), Refusal> {
        plan::plan(request)
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext<'_>,
    ) -> Result<Self::Stats, Failure> {
        if params.full {
            run_all(params, engine, context)
        } else {
            run_steps(params, engine, context)
        }
    }

    fn assess(&self, params: &Params, findings: &Self::Stats) -> Assessment {
        let count = |grade| {
            findings
                .iter()
                .filter(|finding| finding.row.grade == grade)
                .count() as u64
        };
        let totals =
            [("failed_rows", Grade::Failed), ("weak_rows", Grade::Weak)].map(|(name, grade)| {
                Metric::new(name)
                    .count(count(grade))
                    .detail("rows", findings.len())
            });
        let totals = totals.into_iter().filter(|_| !findings.is_empty());
        let metrics = totals.chain(named(findings).map(|(name, finding)| metric(name, finding)));
        let mut assessment = Assessment::of(metrics.collect(), 8 * bytes_tested(params, findings));
        assessment.not_tested.clone_from(&params.not_tested);
        if let weak @ 1.. = count(Grade::Weak) {
            let rows = counted(findings.len() as u64, "row");
            assessment.flag(format!(
                "WEAK in {weak} of {rows}; chance alone gives 1 or 2 in 100"
            ));
        }
        let distrusted = |(_, finding): &(String, &Finding)| {
            finding.row.grade == Grade::Failed
                && finding.task.step.reliability() != Reliability::Good
        };
        for (name, _) in named(findings).filter(distrusted) {
            assessment.warnings.push(format!(
                "`{name}` failed, but Dieharder itself distrusts that test"
            ));
        }
        assessment
    }

    fn evidence(&self, _: &Params, findings: &Self::Stats) -> Vec<Evidence> {
        evidence::of(findings)
    }

    fn inconclusive_reason(&self, params: &Params, assessment: &Assessment) -> Option<String> {
        let left_out = |test| format!("`{test}` was asked for, but needs more bytes");
        evidence::inconclusive_reason(&assessment.metrics).or(params.left_out.map(left_out))
    }
}

fn run_all(
    params: &Params,
    engine: &Installed,
    context: &EngineContext<'_>,
) -> Result<Vec<Finding>, Failure> {
    let mut command = engine.command(PROGRAM);
    command.arg("-a").args(RAW_STDIN);
    let child = run_fed(context, command, params.bytes)?;
    let (tasks, expected): (Vec<_>, Vec<_>) = (params.tasks.iter())
        .flat_map(|&task| task.expected_rows().map(move |row| (task, row)))
        .unzip();
    let parsed = parse(&child.stdout, &child.stderr, &expected);
    let rows = finished_rows(parsed, &child, |error| context.error(error));
    Ok(tasks
        .into_iter()
        .zip(rows)
        .map(|(task, row)| Finding { task, row })
        .collect())
}

fn run_steps(
    params: &Params,
    engine: &Installed,
    context: &EngineContext<'_>,
) -> Result<Vec<Finding>, Failure> {
    let total_seconds: f64 = params.tasks.iter().map(|task| task.seconds()).sum();
    let done_seconds = Mutex::new(0.0);
    let run = |&task: &Task| {
        let label = task.step.label();
        let report = |error| context.error(format!("{label}: {error}"));
        let rows = run_step(task, params.bytes, engine, context, report).unwrap_or_else(
            |Failure(error)| {
                // Once the run is stopped, every remaining step would say the same.
                if context.check().is_ok() {
                    report(error);
                }
                Vec::new()
            },
        );
        let mut done = done_seconds.lock().unwrap_or_else(PoisonError::into_inner);
        *done += task.seconds();
        context.progress(*done / total_seconds);
        rows.into_iter().map(move |row| Finding { task, row })
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(context.threads())
        .build()?;
    let findings = pool.install(|| {
        params
            .tasks
            .par_iter()
            .with_max_len(1)
            .flat_map_iter(run)
            .collect()
    });
    if context.check().is_err() {
        context.error("stopped before every step had run");
    }
    Ok(findings)
}

fn run_step(
    task: Task,
    budget: u64,
    engine: &Installed,
    context: &EngineContext<'_>,
    report: impl Fn(String),
) -> Result<Vec<Row>, Failure> {
    let mut command = engine.command(PROGRAM);
    command.args(["-d", &task.step.id.to_string()]);
    if let Some(ntuple) = task.step.ntuple {
        command.args(["-n", &ntuple.to_string()]);
    }
    command
        .args(["-p", &task.psamples.to_string()])
        .args(RAW_STDIN)
        .args(["-c", ","]);
    command.args(FIELDS.iter().flat_map(|field| ["-D", field]));
    let input = context.reader(budget.min(task.bytes() * APPETITE))?;
    let child = context.run(
        command,
        Stdin::Feed(input),
        &format!("{}.", task.step.label()),
    )?;
    let expected: Vec<_> = task.expected_rows().collect();
    Ok(finished_rows(
        parse(&child.stdout, &child.stderr, &expected),
        &child,
        report,
    ))
}

/// Separate steps all start at byte 0. Those of `-a` follow one another.
fn bytes_tested(params: &Params, findings: &[Finding]) -> u64 {
    let steps = findings.chunk_by(|a, b| std::ptr::eq(a.task.step, b.task.step));
    let bytes = steps.filter_map(|rows| Some(rows.first()?.task.bytes()));
    if params.full {
        bytes.sum()
    } else {
        bytes.max().unwrap_or(0)
    }
}

fn named(findings: &[Finding]) -> impl Iterator<Item = (String, &Finding)> {
    let names = findings
        .iter()
        .map(|Finding { task, row }| match task.step.id {
            STS_SERIAL => format!("{}_n{}", row.name, row.ntuple),
            _ => task.step.label(),
        });
    numbered(names).zip(findings)
}

fn metric(name: String, Finding { task, row }: &Finding) -> Metric {
    Metric::new(name)
        .p_value(row.p_value)
        .passed(row.grade != Grade::Failed)
        .detail("assessment", row.grade.to_string())
        .detail("test", task.step.name)
        .detail("test_id", task.step.id)
        .detail("ntuple", row.ntuple)
        .detail("tsamples", row.tsamples)
        .detail("psamples", row.psamples)
        .detail(RELIABILITY, task.step.reliability())
}

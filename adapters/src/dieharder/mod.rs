//! Dieharder, always through its standard input, which it cannot rewind.

mod evidence;
mod notes;
mod plan;
mod rows;
mod steps;

use std::sync::{Mutex, PoisonError};

use notes::PROGRAM;
use plan::Params;
use randlab_batteries::Control;
use randlab_parsers::dieharder::parse;
use randlab_schema::stats::dieharder::{Grade, Row};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, Evidence, Metric};
use randlab_system::Stdin;
use rows::{TaskRow, metric, named};
use steps::{Reliability, Task};

use crate::adapter::{Adapter, Judged, Planned};
use crate::context::{EngineContext, Failure};
use crate::external::{finished_rows, run_fed, side_by_side};
use crate::{Definition, Installed, SuiteRequest};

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
    // `no_whitespace`, which only Debian's build knows by name.
    "32768",
];
/// A step may read this many times what good data takes, so that it ends on any data.
const READ_LIMIT_FACTOR: u64 = 4;

pub(crate) struct Dieharder;

impl Adapter for Dieharder {
    type Params = Params;
    type Stats = Vec<TaskRow>;

    fn definition(&self) -> &'static Definition {
        &notes::DIEHARDER
    }

    fn plan(&self, request: &SuiteRequest, _: EngineKind) -> Planned<Params> {
        plan::plan(request)
    }

    fn native(
        &self,
        params: &Params,
        engine: &Installed,
        context: &EngineContext,
    ) -> Result<Self::Stats, Failure> {
        if params.full {
            run_all(params, engine, context)
        } else {
            run_steps(params, engine, context)
        }
    }

    fn assess(&self, params: &Params, results: &Self::Stats) -> Judged {
        let count = |grade| results.iter().filter(|it| it.row.grade == grade).count() as u64;
        let totals =
            [("failed_rows", Grade::Failed), ("weak_rows", Grade::Weak)].map(|(name, grade)| {
                Metric::new(name)
                    .count(count(grade))
                    .detail("rows", results.len())
            });
        let totals = totals.into_iter().filter(|_| !results.is_empty());
        let metrics = totals.chain(named(results).map(|(name, result)| metric(name, result)));
        let mut assessment = Judged::of(metrics.collect(), 8 * bytes_tested(params, results));
        assessment.not_tested.clone_from(&params.not_tested);
        if let weak @ 1.. = count(Grade::Weak) {
            let rows = counted(results.len() as u64, "row");
            assessment.flag(format!(
                "WEAK in {weak} of {rows}; chance alone gives 1 or 2 in 100"
            ));
        }
        let distrusted = |(_, result): &(String, &TaskRow)| {
            result.row.grade == Grade::Failed && result.task.step.reliability() != Reliability::Good
        };
        for (name, _) in named(results).filter(distrusted) {
            assessment.warnings.push(format!(
                "`{name}` failed, but Dieharder itself distrusts that test"
            ));
        }
        assessment
    }

    fn evidence(&self, _: &Params, results: &Self::Stats) -> Vec<Evidence> {
        evidence::of(results)
    }

    fn inconclusive_reason(&self, params: &Params, assessment: &Judged) -> Option<String> {
        let left_out = |test| format!("`{test}` was asked for, but needs more bytes");
        evidence::inconclusive_reason(&assessment.metrics).or(params.left_out.map(left_out))
    }
}

fn run_all(
    params: &Params,
    engine: &Installed,
    context: &EngineContext,
) -> Result<Vec<TaskRow>, Failure> {
    let mut command = engine.command(PROGRAM);
    command.arg("-a").args(RAW_STDIN);
    let (tasks, expected): (Vec<_>, Vec<_>) = (params.tasks.iter())
        .flat_map(|&task| task.expected_rows().map(move |row| (task, row)))
        .unzip();
    let input = context.reader(params.bytes)?;
    let rows = run_fed(context, command, (input, params.bytes), |child| {
        parse(&child.stdout, &child.stderr, &expected)
    })?;
    // The rows are in order, but those without a result are missing.
    let mut pending = tasks.into_iter().zip(expected);
    let with_task = |row| {
        let (task, _) = pending.find(|(_, expected)| expected.matches(&row))?;
        Some(TaskRow { task, row })
    };
    Ok(rows.into_iter().filter_map(with_task).collect())
}

fn run_steps(
    params: &Params,
    engine: &Installed,
    context: &EngineContext,
) -> Result<Vec<TaskRow>, Failure> {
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
        rows.into_iter().map(move |row| TaskRow { task, row })
    };
    let results = side_by_side(context, &params.tasks, run)?;
    if context.check().is_err() {
        context.error("stopped before every step had run");
    }
    Ok(results.into_iter().flatten().collect())
}

fn run_step(
    task: Task,
    budget: u64,
    engine: &Installed,
    context: &EngineContext,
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
    let input = context.reader(budget.min(task.bytes() * READ_LIMIT_FACTOR))?;
    let prefix = format!("{}.", task.step.label());
    let child = context.run(command, Stdin::Feed(input), &prefix)?;
    let expected: Vec<_> = task.expected_rows().collect();
    let parsed = parse(&child.stdout, &child.stderr, &expected);
    Ok(finished_rows(parsed, &child, report))
}

/// Separate steps all start at byte 0. Those of `-a` follow one another.
fn bytes_tested(params: &Params, results: &[TaskRow]) -> u64 {
    let steps = results.chunk_by(|a, b| std::ptr::eq(a.task.step, b.task.step));
    let bytes = steps.filter_map(|rows| Some(rows.first()?.task.bytes()));
    if params.full {
        bytes.sum()
    } else {
        bytes.max().unwrap_or(0)
    }
}

//! Dieharder's rows of results, and their names as metrics.

use randlab_schema::Metric;
use randlab_schema::stats::dieharder::{Grade, Row};

use super::steps::Task;
use crate::external::numbered;

pub const STS_SERIAL: u32 = 102;
pub const RELIABILITY: &str = "reliability";

/// A row, and the task that gave it.
pub(crate) struct TaskRow {
    pub(super) task: Task,
    pub row: Row,
}

pub(super) fn named(results: &[TaskRow]) -> impl Iterator<Item = (String, &TaskRow)> {
    let names = results
        .iter()
        .map(|TaskRow { task, row }| match task.step.id {
            STS_SERIAL => format!("{}_n{}", row.name, row.ntuple),
            _ => task.step.label(),
        });
    numbered(names).zip(results)
}

pub(super) fn metric(name: String, TaskRow { task, row }: &TaskRow) -> Metric {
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

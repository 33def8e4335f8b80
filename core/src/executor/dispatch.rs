//! Hands tasks to the executor that the request names.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::local;
use super::slurm::{self, Submission};
use crate::request::Request;
use crate::run::{IfTaken, Losses, Pending, Setup};

/// What became of the tasks that were handed to an executor.
pub enum Dispatched {
    Ended(Losses),
    /// They go on without us.
    Detached(Submission),
    /// Slurm stopped answering, so they may still be running.
    OutOfTouch,
}

/// Refuses a request that its executor cannot carry out.
pub fn check(request: &Request, detach: bool) -> Result<()> {
    if request.is_for_slurm() {
        randlab_system::require_unix("`--executor slurm`")?;
        return slurm::require(&request.slurm_args);
    }
    ensure!(
        !detach && request.slurm_args.is_empty(),
        "`--detach` and `--slurm-arg` need `--executor slurm`"
    );
    Ok(())
}

/// Waits for the Slurm jobs of an earlier command that still work in `out`. With `--detach` they
/// are returned instead.
pub fn settle_earlier_jobs(out: &Path, setup: &Setup<'_>) -> Result<Option<Submission>> {
    match Submission::active_in(out)? {
        Some(active) if setup.if_taken != IfTaken::Resume => bail!(
            "`{}` is in use by {active}; collect them with `--resume`, or `scancel` them",
            out.display()
        ),
        Some(active) if !setup.detach => active.wait(setup.monitor).map(|()| None),
        active => Ok(active),
    }
}

/// Runs the tasks, longest first. `label` names one in progress events.
pub fn dispatch(
    mut tasks: Vec<Pending<'_>>,
    out: &Path,
    setup: &Setup<'_>,
    label: impl Fn(Pending<'_>) -> String + Sync,
) -> Result<Dispatched> {
    let Setup {
        request, monitor, ..
    } = *setup;
    let longest = |pending: &Pending<'_>| pending.task.demand.longest_seconds();
    tasks.sort_by(|a, b| longest(b).total_cmp(&longest(a)));
    // An input that is held open for its tasks is not kept waiting.
    tasks.sort_by_key(|pending| !pending.task.shared);
    // Submitting removes a task's earlier result, and a live source need not fail a second time.
    tasks.retain(|Pending { run, task }| {
        !(request.is_for_slurm() && task.reads_live_source() && run.has_failure(task))
    });
    if !request.is_for_slurm() || tasks.is_empty() {
        let losses = local::execute(tasks, request.threads(), monitor, label);
        return Ok(Dispatched::Ended(losses));
    }
    let batch = slurm::submit(tasks, out, setup)?;
    if setup.detach && !monitor.cancel.is_requested() {
        batch.submission.warn_if_blocked(monitor);
        return Ok(Dispatched::Detached(batch.submission));
    }
    Ok(batch.collect(monitor).map_or_else(
        |error| {
            monitor.error(format!("{error:#}"));
            Dispatched::OutOfTouch
        },
        Dispatched::Ended,
    ))
}

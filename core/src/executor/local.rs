//! Runs tasks side by side on this machine, in the order given, within its cores and memory.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use anyhow::{Result, anyhow};
use randlab_adapters::Demand;
use randlab_schema::Status;
use randlab_system::{Monitor, Unit};

use super::budget::{Budget, available_memory};
use crate::plan::time_range;
use crate::run::{Losses, PartsToRun, Pending, TaskListener};

/// Runs every task, unless cancelled. `label` names a task in progress events.
pub fn execute(
    tasks: Vec<Pending<'_>>,
    jobs: usize,
    monitor: &Monitor,
    label: impl Fn(Pending<'_>) -> String + Sync,
) -> Losses {
    let overall = monitor.step("suites", Unit::Items, Some(tasks.len() as u64));
    let tasks = tasks.into_iter().map(|it| (it, &it.task.demand)).collect();
    let share_input = |a: Pending<'_>, b: Pending<'_>| {
        a.task.shared && b.task.shared && std::ptr::eq(a.run, b.run)
    };
    let work = |pending, threads| {
        let saved = run_task(pending, threads, monitor, &label(pending));
        overall.add(1);
        saved
    };
    let mut losses = Losses::default();
    for (pending, saved) in side_by_side(tasks, jobs, monitor, share_input, work) {
        if let Err(error) = saved {
            losses.record(pending, format!("{error:#}"));
        }
    }
    losses
}

/// Does `work` on each task with the threads that it is granted, unless cancelled, and gives the
/// results in the tasks' order. Tasks that `are_partners` wait for each other, so they start together.
pub fn side_by_side<T: Copy + Send, R: Send>(
    tasks: Vec<(T, &Demand)>,
    jobs: usize,
    monitor: &Monitor,
    are_partners: impl Fn(T, T) -> bool,
    work: impl Fn(T, usize) -> Result<R> + Sync,
) -> Vec<(T, Result<R>)> {
    let mut budget = Budget::new(jobs, available_memory(), tasks.iter().map(|it| it.1));
    let numbered = tasks.into_iter().enumerate();
    let mut waiting =
        VecDeque::from_iter(numbered.map(|(index, (task, demand))| (index, task, demand)));
    let ((sender, finished), mut results) = (mpsc::channel(), BTreeMap::new());
    thread::scope(|scope| {
        loop {
            while !monitor.cancel.is_requested()
                && let Some(admitted @ ((_, first, _), _)) = budget.admit(&mut waiting, |it| it.2)
            {
                let mut starting = vec![admitted];
                waiting.retain(|&entry @ (_, task, demand)| {
                    // One that only keeps up with the hash mostly waits, and leaves its core free.
                    let threads = usize::from(!demand.single_pass);
                    let is_partner = are_partners(first, task);
                    if is_partner {
                        budget.reserve(demand, threads);
                        starting.push((entry, threads));
                    }
                    !is_partner
                });
                for started @ ((_, task, _), threads) in starting {
                    let (sender, work) = (sender.clone(), &work);
                    scope.spawn(move || {
                        // The loop waits for an answer from every task, so a bug must give one too.
                        let done = catch_unwind(AssertUnwindSafe(|| work(task, threads.max(1))));
                        let bug =
                            |_| Err(anyhow!("randlab hit a bug of its own; please report it"));
                        sender.send((started, done.unwrap_or_else(bug))).is_ok()
                    });
                }
            }
            if budget.is_idle() {
                break;
            }
            let Ok((((index, task, demand), threads), result)) = finished.recv() else {
                break;
            };
            budget.release(demand, threads);
            results.insert(index, (task, result));
        }
    });
    results.into_values().collect()
}

/// Runs one task and reports its progress.
fn run_task(
    Pending { run, task }: Pending<'_>,
    threads: usize,
    monitor: &Monitor,
    label: &str,
) -> Result<()> {
    const PERMILLE: u64 = 1000;
    let elapsed = |seconds| task.elapsed(seconds, threads);
    let estimate = time_range(
        elapsed(task.demand.seconds),
        task.demand.worst_seconds.map(elapsed),
    );
    monitor.status(format!(
        "{label}: started ({}, {estimate})",
        task.engine_kinds()
    ));
    let step = monitor.step(
        format!("{label} ({estimate})"),
        Unit::Permille,
        Some(PERMILLE),
    );
    let started = Instant::now();
    let progress = |share: f64| step.set((share * PERMILLE as f64) as u64);
    // Among a study's many runs, or the suites of a default run, these lines would be noise.
    let selection = &run.file.selection;
    let shows_checkpoints = label == task.suite().as_str()
        && (selection.asks_for(task.suite()) || selection.limits.is_set());
    let checkpoint = |line: &str| {
        if shows_checkpoints {
            monitor.note(format!("{label}: {line}"))
        }
    };
    let listener = TaskListener {
        progress: &progress,
        checkpoint: &checkpoint,
    };
    let parts = PartsToRun::Unfinished;
    let saved = run.execute(task, parts, threads, &monitor.cancel, &listener);
    match &saved {
        Ok(statuses) => {
            let how = if statuses.contains(&Status::Error) {
                "ended with an error"
            } else {
                "finished"
            };
            monitor.status(format!(
                "{label}: {how} in {:.1} s",
                started.elapsed().as_secs_f64()
            ));
        }
        Err(error) if !monitor.cancel.is_requested() => {
            monitor.error(format!("{label}: {error:#}"))
        }
        Err(_) => {}
    }
    saved.map(drop)
}

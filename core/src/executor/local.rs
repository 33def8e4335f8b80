//! Runs tasks side by side on this machine, in the order given, within its cores and memory.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use anyhow::anyhow;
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
    label: impl Fn(Pending<'_>) -> String,
) -> Losses {
    let mut budget = Budget::new(
        jobs,
        available_memory(),
        tasks.iter().map(|pending| pending.task),
    );
    let overall = monitor.step("suites", Unit::Items, Some(tasks.len() as u64));
    let mut waiting = VecDeque::from(tasks);
    let mut losses = Losses::default();
    let (sender, finished) = mpsc::channel();

    thread::scope(|scope| {
        loop {
            while !monitor.cancel.is_requested()
                && let Some((pending, threads)) = budget.admit(&mut waiting, |pending| pending.task)
            {
                // Tasks that share an input wait for each other, so they start together.
                let is_partner =
                    |other: &Pending<'_>| other.task.shared && std::ptr::eq(pending.run, other.run);
                let mut partners = Vec::new();
                if pending.task.shared {
                    partners.extend(waiting.iter().copied().filter(is_partner));
                    waiting.retain(|other| !is_partner(other));
                }
                let mut starting = vec![(pending, threads)];
                for partner in partners {
                    // One that only keeps up with the hash mostly waits, and leaves its core free.
                    let threads = usize::from(!partner.task.demand.single_pass);
                    budget.reserve(partner.task, threads);
                    starting.push((partner, threads));
                }
                for (pending, threads) in starting {
                    let (sender, label) = (sender.clone(), label(pending));
                    scope.spawn(move || {
                        sender
                            .send((
                                pending,
                                threads,
                                run_task(pending, threads.max(1), monitor, &label),
                            ))
                            .is_ok()
                    });
                }
            }
            if budget.is_idle() {
                break;
            }
            let Ok((pending, threads, saved)) = finished.recv() else {
                break;
            };
            budget.release(pending.task, threads);
            overall.add(1);
            if let Err(error) = saved {
                losses.record(pending, format!("{error:#}"));
            }
        }
    });
    losses
}

/// Runs one task and reports its progress.
fn run_task(
    Pending { run, task }: Pending<'_>,
    threads: usize,
    monitor: &Monitor,
    label: &str,
) -> anyhow::Result<()> {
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
    // The dispatcher waits for an answer from every task, so a bug must give one too.
    let saved = catch_unwind(AssertUnwindSafe(|| {
        run.execute(
            task,
            PartsToRun::Unfinished,
            threads,
            &monitor.cancel,
            &listener,
        )
    }))
    .unwrap_or_else(|_| Err(anyhow!("randlab hit a bug of its own; please report it")));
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

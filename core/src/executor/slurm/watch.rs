//! Waiting for submitted jobs.

use std::collections::{HashMap, HashSet};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use randlab_system::{Monitor, Unit};

use super::client::{self, JobId};
use super::queue::{Queue, State, explain_block, time_to_settle};

/// How long Slurm's controller may stay silent before we give up on it.
const OUTAGE_TIME_LIMIT: Duration = Duration::from_secs(600);

/// How long cancelled tasks may take to stop: a little over Slurm's default `KillWait` of 30 s.
const CANCEL_TIME_LIMIT: Duration = Duration::from_secs(40);

const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// The last state that was seen of each task, by array and index.
pub type States = HashMap<(JobId, usize), State>;

/// Shows progress until no task is active. It cancels a job that can never start, and on
/// cancellation all of them. `look` asks Slurm.
pub fn until_ended(
    jobs: &[JobId],
    total: usize,
    look: impl Fn() -> Result<Queue>,
    monitor: &Monitor,
) -> Result<States> {
    let step = monitor.step("Slurm tasks", Unit::Items, Some(total as u64));
    let mut reported = 0;
    let (mut seen, mut blocked, mut said) = (States::new(), States::new(), HashSet::new());
    let mut blocked_since = HashMap::new();
    let mut say_once = |line: String| {
        if said.insert(line.clone()) {
            monitor.note(line);
        }
    };
    let (started, mut last_reply) = (Instant::now(), Instant::now());
    loop {
        match look() {
            Ok(queue) => {
                last_reply = Instant::now();
                for &job in jobs {
                    if let Some(reason) = queue.wait_reason(job) {
                        say_once(format!("Slurm job {job} is waiting: {reason}"));
                    }
                    let Some(reason) = queue.block(job) else {
                        blocked_since.remove(&job);
                        continue;
                    };
                    if blocked_since.entry(job).or_insert(last_reply).elapsed()
                        >= time_to_settle(reason)
                    {
                        let why = explain_block(reason);
                        say_once(format!("Slurm job {job} can never start: {why}"));
                        let tasks = queue.tasks.clone().into_iter();
                        blocked.extend(
                            tasks.filter(|(task, state)| task.0 == job && state.is_active()),
                        );
                        client::cancel(&[job])?;
                    }
                }
                let active = queue.active();
                seen.extend(queue.tasks);
                // That these were cancelled says less than why.
                seen.extend(blocked.clone());
                let ended = total.saturating_sub(active) as u64;
                if ended != std::mem::replace(&mut reported, ended) {
                    monitor.status(format!("{ended} of {total} tasks ended"));
                }
                step.set(ended);
                if active == 0 {
                    return Ok(seen);
                }
            }
            Err(error) if last_reply.elapsed() > OUTAGE_TIME_LIMIT => {
                return Err(error.context(
                    "lost touch with Slurm; the jobs may still run, and `--resume` collects them",
                ));
            }
            Err(error) => say_once(format!("{error:#}; still waiting")),
        }
        // The longer the jobs take, the less often the controller is bothered.
        let wake = Instant::now()
            + (started.elapsed() / 20).clamp(Duration::from_millis(500), LONGEST_PAUSE);
        while Instant::now() < wake && !monitor.cancel.is_requested() {
            sleep(Duration::from_millis(50));
        }
        if monitor.cancel.is_requested() {
            stop(jobs, monitor);
            return Ok(seen);
        }
    }
}

/// Cancels jobs, and waits for their tasks to stop writing.
pub fn stop(jobs: &[JobId], monitor: &Monitor) {
    monitor.note(format!("cancelling Slurm job {}", client::listed(jobs)));
    if let Err(error) = client::cancel(jobs) {
        return monitor.error(format!("{error:#}"));
    }
    let since = Instant::now();
    while since.elapsed() < CANCEL_TIME_LIMIT
        && Queue::of(jobs).is_ok_and(|queue| queue.active() > 0)
    {
        sleep(Duration::from_millis(500));
    }
}

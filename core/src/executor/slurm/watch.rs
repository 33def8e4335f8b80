//! Waiting for submitted jobs.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use randlab_common::{Monitor, Unit};

use super::client::{self, JobId, Queue, State};

/// How long Slurm's controller may stay silent before we give up on it.
const OUTAGE_TIME_LIMIT: Duration = Duration::from_secs(600);

/// How long cancelled tasks may take to stop: a little over Slurm's default `KillWait` of 30 s.
const CANCEL_TIME_LIMIT: Duration = Duration::from_secs(40);

const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// Shows progress until no task is active, and returns the last state seen of each. On
/// cancellation it cancels the jobs.
pub fn until_ended(jobs: &[JobId], total: usize, monitor: &Monitor) -> Result<Queue> {
    let step = monitor.step("Slurm tasks", Unit::Items, Some(total as u64));
    let mut reported = 0;
    let mut seen = Queue::new();
    let (started, mut last_reply) = (Instant::now(), Instant::now());
    loop {
        match client::queue(jobs) {
            Ok(queue) => {
                last_reply = Instant::now();
                let active = active(&queue);
                seen.extend(queue);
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
            Err(_) => {}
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
        && client::queue(jobs).is_ok_and(|queue| active(&queue) > 0)
    {
        sleep(Duration::from_millis(500));
    }
}

pub fn active(queue: &Queue) -> usize {
    queue
        .values()
        .filter(|&&state| state == State::Active)
        .count()
}

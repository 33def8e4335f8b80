//! Waiting for submitted jobs.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use randlab_supervisor::Cancel;

use super::client::{self, JobId, Queue, State};
use crate::ui;

/// How long Slurm's controller may stay silent before we give up on it.
const OUTAGE_PATIENCE: Duration = Duration::from_secs(600);

/// How long cancelled tasks may take to stop.
const CANCEL_PATIENCE: Duration = Duration::from_secs(40);

const LONGEST_PAUSE: Duration = Duration::from_secs(20);

/// Shows progress until no task is active, and returns the last state seen of each. On
/// cancellation it cancels the jobs.
pub fn until_ended(jobs: &[JobId], total: usize, cancel: &Cancel) -> Result<Queue> {
    let bar = ui::bar(
        "Slurm [{bar:30}] {pos} of {len} tasks ended, {elapsed}",
        total as u64,
        "",
    );
    bar.enable_steady_tick(Duration::from_secs(1));
    let mut seen = Queue::new();
    let (started, mut last_reply) = (Instant::now(), Instant::now());
    loop {
        match client::queue(jobs) {
            Ok(queue) => {
                last_reply = Instant::now();
                let active = active(&queue);
                seen.extend(queue);
                let ended = total.saturating_sub(active) as u64;
                if ended != bar.position() && !ui::shows_bars() {
                    ui::note(format!("{ended} of {total} tasks ended"));
                }
                bar.set_position(ended);
                if active == 0 {
                    return Ok(seen);
                }
            }
            Err(error) if last_reply.elapsed() > OUTAGE_PATIENCE => {
                return Err(error.context(
                    "lost touch with Slurm; the jobs may still run, and `--resume` collects them",
                ));
            }
            Err(_) => {}
        }
        // The longer the jobs take, the less often the controller is bothered.
        let wake = Instant::now()
            + (started.elapsed() / 20).clamp(Duration::from_millis(500), LONGEST_PAUSE);
        while Instant::now() < wake && !cancel.is_requested() {
            sleep(Duration::from_millis(50));
        }
        if cancel.is_requested() {
            stop(jobs);
            return Ok(seen);
        }
    }
}

/// Cancels jobs, and waits for their tasks to stop writing.
pub fn stop(jobs: &[JobId]) {
    ui::note(format!("cancelling Slurm job {}", client::listed(jobs)));
    if let Err(error) = client::cancel(jobs) {
        return ui::error(format!("{error:#}"));
    }
    let since = Instant::now();
    while since.elapsed() < CANCEL_PATIENCE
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

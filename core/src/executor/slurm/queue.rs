//! Where submitted tasks stand.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::Result;

use super::client::{self, JobId};

/// Array, index, state, partitions, and the reason for waiting, which may have spaces in it.
const FORMAT: &str = "%F %K %T %P %r";

/// Where one task of an array stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    /// In the queue, for Slurm's reason.
    Waiting(String),
    /// In the queue for a reason that no wait can clear.
    Blocked(String),
    /// Running or tidying up.
    Running,
    Completed,
    Cancelled,
    OutOfTime,
    OutOfMemory,
    /// Its program, its node or its reservation failed.
    Failed,
}

impl State {
    fn parse(word: &str, partitions: &str, reason: &str) -> Self {
        match word {
            // With several partitions, the reason may be true of only one.
            "PENDING" if cannot_clear(reason) && !partitions.contains(',') => {
                Self::Blocked(reason.to_owned())
            }
            "PENDING" => Self::Waiting(reason.to_owned()),
            "COMPLETED" => Self::Completed,
            "CANCELLED" => Self::Cancelled,
            "TIMEOUT" | "DEADLINE" => Self::OutOfTime,
            "OUT_OF_MEMORY" => Self::OutOfMemory,
            "FAILED" | "NODE_FAIL" | "BOOT_FAIL" | "PREEMPTED" | "REVOKED" => Self::Failed,
            _ => Self::Running,
        }
    }

    pub fn is_active(&self) -> bool {
        matches!(self, Self::Waiting(_) | Self::Blocked(_) | Self::Running)
    }
}

/// Whether the request itself breaks a rule. Limits on what a user or group has in use at one time,
/// held jobs, and partitions or nodes that are down can all clear. So can `PartitionNodeLimit`,
/// which drained nodes cause too, and `InvalidAccount` and `InvalidQOS`: `sbatch` has accepted both,
/// and Slurm 23.11 and 24.05 give the first to sound jobs for a while.
fn cannot_clear(reason: &str) -> bool {
    const WHOLE: [&str; 7] = [
        "PartitionTimeLimit",
        "PartitionConfig",
        "BadConstraints",
        "DependencyNeverSatisfied",
        "AccountNotAllowed",
        "QOSNotAllowed",
        "MaxMemPerLimit",
    ];
    // As in `QOSMaxWallDurationPerJobLimit`, `AssocMaxMemPerNode` and `QOSMinCpuNotSatisfied`.
    const PARTS: [&str; 3] = ["PerJob", "PerNode", "QOSMin"];
    WHOLE.contains(&reason) || PARTS.iter().any(|part| reason.contains(part))
}

/// How long a reason must stand before it is believed.
pub fn time_to_settle(reason: &str) -> Duration {
    match reason {
        // A new job has this for any trouble with its partition, even one that is only down. The
        // scheduler then names the real one, within 60 s by default.
        "PartitionConfig" => Duration::from_secs(150),
        _ => Duration::ZERO,
    }
}

/// Says why a task is blocked, and what to do.
pub fn explain_block(reason: &str) -> String {
    let may_be_time = ["TimeLimit", "WallDuration", "PartitionConfig"];
    let remedy = match may_be_time.iter().any(|part| reason.contains(part)) {
        true => "ask for less time with `--slurm-arg=--time=MINUTES`, or for another partition",
        false => "change the request with `--slurm-arg`",
    };
    format!("Slurm gives the reason {reason} ({remedy})")
}

/// What Slurm says of some jobs at one moment.
#[derive(Debug, Default)]
pub struct Queue {
    /// The tasks that it still remembers, by array and index.
    pub tasks: HashMap<(JobId, usize), State>,
    /// The jobs that it neither lists nor says that it has forgotten. They may well be running.
    pub unlisted: Vec<JobId>,
}

impl Queue {
    pub fn of(jobs: &[JobId]) -> Result<Self> {
        let mut queue = Self::default();
        if !jobs.is_empty() {
            queue.add(&client::list(jobs, FORMAT)?.unwrap_or_default());
        }
        for &job in jobs {
            if queue.states_of(job).next().is_none()
                && let Some(listing) = client::list(&[job], FORMAT)?
            {
                queue.add(&listing);
                if queue.states_of(job).next().is_none() {
                    queue.unlisted.push(job);
                }
            }
        }
        Ok(queue)
    }

    fn add(&mut self, listing: &str) {
        self.tasks.extend(listing.lines().filter_map(parse_row));
    }

    fn states_of(&self, job: JobId) -> impl Iterator<Item = &State> {
        let tasks = self.tasks.iter().filter(move |((of, _), _)| *of == job);
        tasks.map(|(_, state)| state)
    }

    pub fn active(&self) -> usize {
        self.tasks.values().filter(|it| it.is_active()).count()
    }

    /// Why none of a job's remaining tasks can ever start, if that is so.
    pub fn block(&self, job: JobId) -> Option<&str> {
        let active = self.states_of(job).filter(|state| state.is_active());
        let reasons = active.map(|state| match state {
            State::Blocked(reason) => Some(reason.as_str()),
            _ => None,
        });
        reasons.collect::<Option<Vec<_>>>()?.pop()
    }

    /// Why a job is waiting, if none of its tasks runs.
    pub fn wait_reason(&self, job: JobId) -> Option<&str> {
        let is_running = self.states_of(job).any(|state| *state == State::Running);
        let reasons = self.states_of(job).filter_map(|state| match state {
            State::Waiting(reason) | State::Blocked(reason) if reason != "None" => {
                Some(reason.as_str())
            }
            _ => None,
        });
        reasons.min().filter(|_| !is_running)
    }
}

fn parse_row(row: &str) -> Option<((JobId, usize), State)> {
    let mut words = row.trim().splitn(5, ' ');
    let job = JobId(words.next()?.parse().ok()?);
    // Tasks that were cancelled together before they started may share a row without an index.
    let index = words.next()?.parse().unwrap_or(usize::MAX);
    let state = words.next()?;
    let [partitions, reason] = [(); 2].map(|()| words.next().unwrap_or("None"));
    Some(((job, index), State::parse(state, partitions, reason)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_request_that_breaks_a_rule_is_blocked() {
        let mut queue = Queue::default();
        queue.add(
            "1 0 PENDING main PartitionTimeLimit\n1 1 COMPLETED main None\n\
             2 0 PENDING main QOSMaxWallDurationPerJobLimit\n\
             3 0 PENDING main QOSMaxJobsPerUserLimit\n\
             4 0 PENDING short,long PartitionTimeLimit\n\
             5 0 PENDING main ReqNodeNotAvail, Reserved for maintenance\n\
             6 0 PENDING main Resources\n6 1 RUNNING main None\n\
             7 0 PENDING main InvalidAccount\n8 0 PENDING main PartitionNodeLimit\n",
        );
        let blocked: Vec<u64> = (1..=9)
            .filter(|&id| queue.block(JobId(id)).is_some())
            .collect();
        assert_eq!(blocked, [1, 2]);
        let reason = |id| queue.wait_reason(JobId(id));
        assert_eq!(reason(5), Some("ReqNodeNotAvail, Reserved for maintenance"));
        assert_eq!((reason(6), queue.active()), (None, 9));
    }
}

//! Tasks grouped into job arrays by what they need.

use std::collections::BTreeMap;
use std::time::Duration;

use randlab_adapters::Demand;

use crate::run::Pending;

/// A task gets another core for each this many CPU seconds, up to [`MOST_CPUS`].
const SECONDS_A_CORE: f64 = 30.0;
const MOST_CPUS: usize = 8;

/// Estimates are rough, and a shared node may be slow.
const TIME_MARGIN: f64 = 20.0;

/// What each task of an array asks for. Sizes are rounded up so that like tasks share an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Resources {
    pub minutes: u64,
    pub cpus: usize,
    pub mebibytes: u64,
}

impl Resources {
    fn of(demand: &Demand, time_limit: Option<Duration>, jobs: usize) -> Self {
        let useful = if demand.parallel {
            (demand.seconds / SECONDS_A_CORE) as usize
        } else {
            1
        };
        let cpus = useful.clamp(1, jobs.clamp(1, MOST_CPUS));
        let engines = (demand.memory_bytes >> 20) * cpus as u64;
        let minutes = match time_limit {
            // randlab's own limit should strike first, since it keeps the rows that finished.
            Some(limit) => limit.as_secs() / 60 + 2,
            None => {
                let seconds = (demand.seconds * TIME_MARGIN).max(2.0 * demand.longest_seconds());
                let estimate = seconds / cpus as f64 / 60.0;
                u64::from(estimate as u32).max(16).next_power_of_two()
            }
        };
        Self {
            minutes,
            cpus,
            mebibytes: (engines + engines / 4 + 128).max(512).next_power_of_two(),
        }
    }
}

/// What one Slurm task does: a suite on an input, or one part of that.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub pending: Pending<'a>,
    pub part: Option<u32>,
}

impl Work<'_> {
    fn resources(self, jobs: usize) -> Resources {
        let Pending { run, task } = self.pending;
        let engines = task.engines.len() as u32;
        let time_limit = (run.file.time_limit).map(|limit| limit.saturating_mul(engines));
        match self.part {
            None => Resources::of(&task.demand, time_limit, jobs),
            Some(_) => {
                let seconds = task.demand.longest_seconds() / task.demand.parts.len() as f64;
                let demand = Demand {
                    seconds,
                    worst_seconds: None,
                    ..task.demand.clone()
                };
                Resources::of(&demand, time_limit, 1)
            }
        }
    }
}

/// The arrays to submit, of at most `longest` tasks each. Those with the longest tasks come first.
pub fn group(tasks: Vec<Work<'_>>, jobs: usize, longest: usize) -> Vec<(Resources, Vec<Work<'_>>)> {
    let mut alike = BTreeMap::<Resources, Vec<Work<'_>>>::new();
    for work in tasks {
        alike.entry(work.resources(jobs)).or_default().push(work);
    }
    let arrays = alike.iter().rev().flat_map(|(&resources, tasks)| {
        tasks
            .chunks(longest)
            .map(move |array| (resources, array.to_vec()))
    });
    arrays.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_follow_the_plan() {
        let demand = |seconds, mebibytes: u64, parallel| Demand {
            seconds,
            memory_bytes: mebibytes << 20,
            parallel,
            ..Demand::default()
        };
        let asked = |minutes, cpus, mebibytes| Resources {
            minutes,
            cpus,
            mebibytes,
        };
        assert_eq!(
            Resources::of(&demand(0.1, 10, true), None, 64),
            asked(16, 1, 512)
        );
        assert_eq!(
            Resources::of(&demand(190.0, 420, false), None, 64),
            asked(64, 1, 1024)
        );
        assert_eq!(
            Resources::of(&demand(13_000.0, 50, true), None, 4),
            asked(2048, 4, 512)
        );
        let limit = Some(Duration::from_secs(600));
        assert_eq!(
            Resources::of(&demand(13_000.0, 50, true), limit, 1),
            asked(12, 1, 512)
        );
    }
}

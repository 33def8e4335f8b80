//! Shares the cores and memory of this machine among tasks.

use std::collections::VecDeque;

use randlab_adapters::Demand;

/// What the machine has free now, within the limit of a container.
pub fn available_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let limit = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory);
    system.available_memory().min(limit)
}

/// The cores and memory that running tasks leave free.
pub struct Budget {
    jobs: usize,
    memory: u64,
    running: usize,
    threads_in_use: usize,
    memory_in_use: u64,
    unfinished_seconds: f64,
    running_seconds: f64,
}

impl Budget {
    pub fn new<'a>(jobs: usize, memory: u64, tasks: impl Iterator<Item = &'a Demand>) -> Self {
        let unfinished_seconds = tasks.map(Demand::longest_seconds).sum();
        Self {
            jobs,
            memory,
            running: 0,
            threads_in_use: 0,
            memory_in_use: 0,
            unfinished_seconds,
            running_seconds: 0.0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.running == 0
    }

    /// Takes the first waiting task that fits, and says how many threads it gets.
    pub fn admit<T>(
        &mut self,
        waiting: &mut VecDeque<T>,
        demand_of: impl Fn(&T) -> &Demand,
    ) -> Option<(T, usize)> {
        if self.threads_in_use >= self.jobs {
            return None;
        }
        let mut is_held = false;
        let (index, threads) = waiting.iter().enumerate().find_map(|(index, item)| {
            let demand = demand_of(item);
            let threads = self.threads_for(demand);
            is_held |= threads.is_none();
            let threads = threads.filter(|&threads| threads > 0)?;
            // Cores that an earlier task waits for are lent only for as long as it waits anyway.
            let is_brief = demand.longest_seconds() / threads as f64 <= self.running_seconds;
            (is_brief || !is_held).then_some((index, threads))
        })?;
        let item = waiting.remove(index)?;
        self.reserve(demand_of(&item), threads);
        Some((item, threads))
    }

    /// Counts a task as running, whether or not it fits.
    pub fn reserve(&mut self, task: &Demand, threads: usize) {
        self.running += 1;
        self.running_seconds += task.longest_seconds();
        self.threads_in_use += threads;
        self.memory_in_use += task.memory_bytes * threads as u64;
    }

    /// A task that can use several threads gets them in proportion to its share of the work left.
    /// It cannot get more later, so the share is that on the slowest data. None if it waits for more.
    fn threads_for(&self, demand: &Demand) -> Option<usize> {
        let share = if demand.parallel {
            demand.longest_seconds() / self.unfinished_seconds
        } else {
            0.0
        };
        let fair = ((share * self.jobs as f64).ceil() as usize).clamp(1, self.jobs.max(1));
        let affordable =
            self.memory.saturating_sub(self.memory_in_use) / demand.memory_bytes.max(1);
        // Alone, a task is tried even if the machine seems too small for it.
        let affordable = (affordable as usize).max(usize::from(self.is_idle()));
        let (wanted, free) = (fair.min(affordable), self.jobs - self.threads_in_use);
        let time_on = |threads: usize| demand.longest_seconds() / threads as f64;
        // It may end sooner if it waits for the running tasks, and leaves the free cores to others.
        let waits = wanted > free && self.running_seconds + time_on(wanted) < time_on(free);
        (!waits).then_some(wanted.min(free))
    }

    pub fn release(&mut self, task: &Demand, threads: usize) {
        self.running -= 1;
        self.running_seconds -= task.longest_seconds();
        self.threads_in_use -= threads;
        self.memory_in_use -= task.memory_bytes * threads as u64;
        self.unfinished_seconds -= task.longest_seconds();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(seconds: f64, memory_bytes: u64, parallel: bool) -> Demand {
        Demand {
            seconds,
            memory_bytes,
            parallel,
            ..Demand::default()
        }
    }

    /// The seconds and threads of the tasks that start at once.
    fn first_wave(jobs: usize, memory: u64, tasks: Vec<Demand>) -> Vec<(f64, usize)> {
        let mut budget = Budget::new(jobs, memory, tasks.iter());
        let mut waiting = VecDeque::from(tasks);
        let admitted = std::iter::from_fn(|| budget.admit(&mut waiting, |task| task));
        admitted
            .map(|(task, threads)| (task.seconds, threads))
            .collect()
    }

    #[test]
    fn threads_follow_a_tasks_share_of_the_work() {
        let tasks = vec![
            task(70.0, 1, true),
            task(20.0, 1, false),
            task(10.0, 1, true),
        ];
        assert_eq!(first_wave(4, 100, tasks), [(70.0, 3), (20.0, 1)]);
    }

    #[test]
    fn a_task_that_may_run_long_gets_the_threads_for_that() {
        let mut uncertain = task(1.0, 1, true);
        uncertain.worst_seconds = Some(200.0);
        let tasks = vec![uncertain, task(3.0, 1, true)];
        assert_eq!(first_wave(4, 100, tasks), [(1.0, 4)]);
    }

    #[test]
    fn a_long_task_waits_for_its_threads_if_it_then_ends_sooner() {
        let after = |first: f64| {
            let tasks = vec![
                task(first, 1, false),
                task(50.0, 1, true),
                task(5.0, 1, true),
            ];
            first_wave(2, 100, tasks)
        };
        assert_eq!(after(10.0), [(10.0, 1), (5.0, 1)]);
        assert_eq!(after(30.0), [(30.0, 1), (50.0, 1)]);
    }

    #[test]
    fn and_no_long_task_takes_them_meanwhile() {
        let tasks = [10.0, 100.0, 60.0, 5.0].map(|seconds| task(seconds, 1, seconds > 10.0));
        assert_eq!(first_wave(2, 100, tasks.into()), [(10.0, 1), (5.0, 1)]);
    }

    #[test]
    fn the_last_task_starts_though_rounding_puts_its_share_above_one() {
        let last = task(0.1, 1, true);
        let mut budget = Budget::new(2, 100, [&last].into_iter());
        budget.unfinished_seconds = 0.1f64.next_down();
        assert_eq!(budget.threads_for(&last), Some(2));
    }

    #[test]
    fn memory_holds_back_what_does_not_fit_but_never_everything() {
        let tasks = vec![
            task(9.0, 60, false),
            task(8.0, 60, false),
            task(7.0, 30, false),
        ];
        assert_eq!(first_wave(4, 100, tasks), [(9.0, 1), (7.0, 1)]);
        assert_eq!(first_wave(4, 100, vec![task(9.0, 500, true)]), [(9.0, 1)]);
    }
}

//! A plan: the tasks that will run, and the suites that will not.

use randlab_adapters::{Demand, Engine, SuiteRequest, Supply, suite};
use randlab_schema::text::{roughly, rounded_time};
use randlab_schema::{EngineRecord, SuiteId, SuiteResult};
use serde::{Deserialize, Serialize};

/// What any run spends on starting and on its report, as timed on a kilobyte.
const RUN_SECONDS: f64 = 0.03;

/// Reading and SHA-256, as timed on a processor with SHA extensions.
const HASHED_BYTES_A_SECOND: f64 = 1.2e9;

/// One suite on one input: the unit of scheduling and of resuming.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub request: SuiteRequest,
    /// One engine, or the native and the built-in one.
    pub engines: Vec<Engine>,
    /// What the engines take together.
    pub demand: Demand,
    /// Whether it listens to the run's feed, at the same time as the run's other such tasks.
    #[serde(default)]
    pub shared: bool,
}

impl Task {
    pub fn suite(&self) -> SuiteId {
        self.request.suite
    }

    /// Whether it is built in and is fed a stream, so that it can end at any length.
    pub fn is_streaming_engine(&self) -> bool {
        self.demand.streamed && self.engines == [Engine::Builtin]
    }

    /// Whether `--for` will end it before it has read all that it may.
    pub fn is_ended_by_time(&self) -> bool {
        let time = self
            .request
            .limits
            .time
            .filter(|_| self.is_streaming_engine());
        time.is_some_and(|time| self.demand.seconds >= time.as_secs_f64())
    }

    /// The wall-clock time of `seconds` of its work, if it may use `threads`.
    pub fn elapsed(&self, seconds: f64, threads: usize) -> f64 {
        match self.demand.parallel && !self.is_ended_by_time() {
            true => seconds / threads as f64,
            false => seconds,
        }
    }

    /// Whether it reads a live source past the bytes that are stored.
    pub fn reads_live_source(&self) -> bool {
        self.request.supply == Supply::Endless && self.demand.streamed
    }

    pub fn engine_records(&self) -> impl Iterator<Item = EngineRecord> {
        self.engines
            .iter()
            .map(|engine| engine.record(suite(self.suite()).definition().native))
    }

    /// `builtin`, `native` or `native and builtin`.
    pub fn engine_kinds(&self) -> String {
        let kinds: Vec<String> = self
            .engines
            .iter()
            .map(|engine| engine.kind().to_string())
            .collect();
        kinds.join(" and ")
    }
}

/// Everything that was selected, as either a task or a skipped result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub tasks: Vec<Task>,
    pub skipped: Vec<SuiteResult>,
}

impl Plan {
    /// For resuming. An engine that can no longer be found must not take its suite, and with it a
    /// failure, out of the run.
    pub fn keep_tasks_of(&mut self, earlier: Self) {
        for task in earlier.tasks {
            let id = task.suite();
            let mut now = self.tasks.iter().filter(|now| now.suite() == id);
            if now.any(|now| now.engines.len() == task.engines.len()) {
                continue;
            }
            self.tasks.retain(|now| now.suite() != id);
            self.tasks.push(task);
            self.skipped.retain(|result| result.suite != id);
            let skipped = earlier.skipped.iter().filter(|result| result.suite == id);
            self.skipped.extend(skipped.cloned());
        }
    }

    /// Rough wall-clock seconds on `jobs` cores, if each task takes `seconds` of CPU time and
    /// `hashed_bytes` are read besides.
    pub fn seconds(&self, jobs: usize, hashed_bytes: u64, seconds: impl Fn(&Demand) -> f64) -> f64 {
        let tasks = || self.tasks.iter().map(|task| (task, seconds(&task.demand)));
        let shared = tasks().map(|(_, seconds)| seconds).sum::<f64>() / jobs as f64;
        let alone = tasks().map(|(task, seconds)| task.elapsed(seconds, jobs));
        let reading = RUN_SECONDS + hashed_bytes as f64 / HASHED_BYTES_A_SECOND;
        (alone.reduce(f64::max)).map_or(0.0, |longest| reading + longest.max(shared))
    }
}

/// An estimate in words: `about 25 s`, or `about 25 s to 67 min, depending on the data`.
pub fn time_range(seconds: f64, worst_seconds: Option<f64>) -> String {
    let usual = roughly(seconds);
    match worst_seconds.map(rounded_time) {
        Some(worst) if worst != rounded_time(seconds) => {
            format!("{usual} to {worst}, depending on the data")
        }
        _ => usual,
    }
}

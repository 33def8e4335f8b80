//! Decides what runs on an input, by which engine, and why anything does not. `plan` prints the
//! result and `run` carries it out.

mod selection;

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use randlab_adapters::{
    Demand, Engine, Installed, NativeEngine, Refusal, SuiteRequest, Supply, Tools, suite,
};
use randlab_schema::text::counted;
use randlab_schema::{EngineKind, EngineRecord, Skip, SkipCause, Status, SuiteId, SuiteResult};
pub use selection::{EngineChoice, Selection, SelectionArgs};
use serde::{Deserialize, Serialize};

use crate::ui;

/// The saving, in seconds, above which the built-in engine is recommended.
const WORTH_MENTIONING: f64 = 60.0;

/// One suite on one input: the unit of scheduling and of resuming.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub request: SuiteRequest,
    /// One engine, or the native and the built-in one.
    pub engines: Vec<Engine>,
    /// What the engines take together.
    pub demand: Demand,
}

impl Task {
    pub fn suite(&self) -> SuiteId {
        self.request.suite
    }

    /// Whether a live source is piped straight to the engine.
    pub fn is_fed_directly(&self) -> bool {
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
    /// The bytes to store from a live source, given whether it can also be piped to an engine.
    pub fn bytes_to_store(&self, can_feed: bool) -> u64 {
        /// Even with nothing to run on it, this much shows whether a source gives data at all.
        const GLIMPSE: u64 = 4096;
        let stored = self
            .tasks
            .iter()
            .filter(|task| !(can_feed && task.is_fed_directly()));
        stored
            .map(|task| task.demand.bytes)
            .max()
            .unwrap_or(GLIMPSE)
    }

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

    /// Rough wall-clock seconds on `jobs` cores.
    pub fn seconds(&self, jobs: usize) -> f64 {
        let demands = || self.tasks.iter().map(|task| &task.demand);
        let shared = demands().map(|demand| demand.seconds).sum::<f64>() / jobs as f64;
        demands()
            .filter(|demand| !demand.parallel)
            .map(|demand| demand.seconds)
            .fold(shared, f64::max)
    }
}

/// What a plan needs to know about an input.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub supply: Supply,
    pub bit_width: u32,
    /// Whether the source can be started again, to be piped to an engine.
    pub can_feed: bool,
}

impl Default for Extent {
    fn default() -> Self {
        Self {
            supply: Supply::Endless,
            bit_width: 8,
            can_feed: false,
        }
    }
}

/// A selection and the native engines that were found for it.
pub struct Planner {
    pub selection: Selection,
    installed: BTreeMap<&'static str, Option<Installed>>,
}

/// Why one engine will not run a suite.
enum Obstacle {
    Missing,
    Refused(Refusal),
}

impl Planner {
    /// Refuses settings that are wrong for any input.
    pub fn new(selection: Selection, tools: &Tools) -> Result<Self> {
        let mut installed = BTreeMap::new();
        if selection.engine != EngineChoice::Builtin {
            let natives = selection.suites.iter();
            for native in natives.filter_map(|&id| suite(id).definition().native) {
                installed
                    .entry(native.dependency)
                    .or_insert_with(|| tools.find(native));
            }
        }
        let planner = Self {
            selection,
            installed,
        };
        for &id in &planner.selection.suites {
            let request = planner.request(id, Extent::default());
            let kind = suite(id).definition().default_engine();
            // How a setting suits the sample width is checked once the input is known.
            if let Err(Refusal::Invalid(why)) = suite(id).demand(&request, kind) {
                bail!(why);
            }
        }
        Ok(planner)
    }

    pub fn plan(&self, extent: Extent) -> Result<Plan> {
        let mut plan = Plan::default();
        for &id in &self.selection.suites {
            let request = self.request(id, extent);
            let mut runnable = Vec::new();
            for kind in self.kinds(&request) {
                match self.attempt(&request, kind) {
                    Ok(engine_and_demand) => runnable.push(engine_and_demand),
                    Err(Obstacle::Refused(Refusal::Invalid(why))) => bail!(why),
                    Err(obstacle) => plan.skipped.push(self.skipped(&request, kind, obstacle)),
                }
            }
            let (engines, demands): (Vec<Engine>, Vec<Demand>) = runnable.into_iter().unzip();
            if let Some(demand) = demands.into_iter().reduce(one_after_the_other) {
                plan.tasks.push(Task {
                    request,
                    engines,
                    demand,
                });
            }
        }
        Ok(plan)
    }

    /// Says where the built-in engine would be much faster than the native one that was chosen.
    pub fn advice(&self, plan: &Plan) -> Vec<String> {
        let advise = |task: &Task| {
            let id = task.suite();
            let chosen_for_the_user = self.selection.engine == EngineChoice::Auto
                && suite(id).definition().has_builtin
                && task.engines != [Engine::Builtin];
            let builtin = suite(id).demand(&task.request, EngineKind::Builtin).ok()?;
            (chosen_for_the_user && task.demand.seconds - builtin.seconds > WORTH_MENTIONING).then(|| {
                format!(
                    "{id} will take {} with its native engine, and would take {} with `--engine builtin`",
                    ui::roughly(task.demand.seconds),
                    ui::roughly(builtin.seconds)
                )
            })
        };
        plan.tasks.iter().filter_map(advise).collect()
    }

    fn request(&self, id: SuiteId, extent: Extent) -> SuiteRequest {
        let endless = SuiteRequest {
            suite: id,
            profile: self.selection.profile,
            supply: Supply::Endless,
            bit_width: extent.bit_width,
            restart_data: self.selection.restart_data,
            settings: self
                .selection
                .settings
                .get(&id)
                .cloned()
                .unwrap_or_default(),
        };
        let streamed = |demand: Demand| demand.streamed;
        if extent.can_feed
            && suite(id)
                .demand(&endless, EngineKind::Native)
                .is_ok_and(streamed)
        {
            return endless;
        }
        SuiteRequest {
            supply: extent.supply,
            ..endless
        }
    }

    /// The engines to try for a suite.
    fn kinds(&self, request: &SuiteRequest) -> Vec<EngineKind> {
        use EngineKind::{Builtin, Native};
        let has_builtin = suite(request.suite).definition().has_builtin;
        match self.selection.engine {
            EngineChoice::Builtin => vec![Builtin],
            EngineChoice::Both if suite(request.suite).definition().native.is_none() => {
                vec![Builtin]
            }
            EngineChoice::Both if has_builtin => vec![Native, Builtin],
            EngineChoice::Auto if has_builtin && self.attempt(request, Native).is_err() => {
                vec![Builtin]
            }
            _ => vec![Native],
        }
    }

    fn engine(&self, id: SuiteId, kind: EngineKind) -> Option<Engine> {
        let definition = suite(id).definition();
        match kind {
            EngineKind::Builtin => definition.has_builtin.then_some(Engine::Builtin),
            EngineKind::Native => {
                let installed = self.installed.get(definition.native?.dependency)?.clone()?;
                Some(Engine::Native(Box::new(installed)))
            }
        }
    }

    fn attempt(
        &self,
        request: &SuiteRequest,
        kind: EngineKind,
    ) -> Result<(Engine, Demand), Obstacle> {
        let engine = self.engine(request.suite, kind).ok_or(Obstacle::Missing)?;
        Ok((
            engine,
            suite(request.suite)
                .demand(request, kind)
                .map_err(Obstacle::Refused)?,
        ))
    }

    fn skipped(&self, request: &SuiteRequest, kind: EngineKind, obstacle: Obstacle) -> SuiteResult {
        let id = request.suite;
        let native = suite(id).definition().native;
        let install = native
            .map(NativeEngine::install_command)
            .unwrap_or_default();
        let (cause, message, needed_bytes) = match obstacle {
            Obstacle::Missing if kind == EngineKind::Builtin => {
                let message =
                    format!("has no built-in engine; use `--engine auto`, after `{install}`");
                (SkipCause::NoEngine, message, None)
            }
            Obstacle::Missing if native.is_none() => {
                let message = "has only a built-in engine; use `--engine auto`".to_owned();
                (SkipCause::NoEngine, message, None)
            }
            Obstacle::Missing => (
                SkipCause::NoEngine,
                format!("not installed; run `{install}`"),
                None,
            ),
            Obstacle::Refused(refusal @ Refusal::TooShort { needed_bytes }) => {
                let message = format!(
                    "{refusal}; the input has {}",
                    counted(request.supply.whole_bytes(), "byte")
                );
                (SkipCause::TooLittleData, message, Some(needed_bytes))
            }
            Obstacle::Refused(refusal) => (SkipCause::Unsupported, refusal.to_string(), None),
        };
        let absent = || EngineRecord {
            kind: EngineKind::Native,
            name: native.map_or("none", |native| native.name).to_owned(),
            version: None,
            receipt: None,
        };
        let engine = self
            .engine(id, kind)
            .map_or_else(absent, |engine| engine.record(native));
        SuiteResult {
            status: Status::Skipped,
            warnings: vec![format!("skipped: {message}")],
            skip: Some(Skip {
                cause,
                message,
                requested: self.selection.named.contains(&id),
                needed_bytes,
            }),
            ..SuiteResult::empty(id, engine)
        }
    }
}

fn one_after_the_other(first: Demand, second: Demand) -> Demand {
    Demand {
        bytes: first.bytes.max(second.bytes),
        seconds: first.seconds + second.seconds,
        memory_bytes: first.memory_bytes.max(second.memory_bytes),
        parallel: first.parallel && second.parallel,
        ..first
    }
}

//! Chooses an engine and a size for each selected suite.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use randlab_adapters::{
    Demand, Engine, Installed, NativeEngine, Refusal, SuiteRequest, Supply, Tools, suite,
};
use randlab_schema::text::{counted, roughly};
use randlab_schema::{
    EngineKind, EngineRecord, Profile, Skip, SkipCause, Status, SuiteId, SuiteResult,
};
use randlab_system::places;

use super::intake::{Extent, Intake};
use super::selection::Selection;
use super::tasks::{Plan, Task, time_range};
use crate::request::Engine as EngineChoice;

/// `auto` takes the built-in engine if the native one may take this many seconds longer. Both give
/// the same numbers, so nothing is gained by the wait.
const LONGEST_EXTRA_WAIT: f64 = 10.0;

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
    pub fn new(selection: Selection, tools_root: Option<PathBuf>) -> Result<Self> {
        let tools = Tools {
            root: places::tools_root(tools_root)?,
        };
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
            let request = planner.request(id, Extent::ENDLESS);
            let kind = suite(id).definition().default_engine();
            // How a setting suits the sample width is checked once the input is known.
            if let Err(Refusal::Invalid(why)) = suite(id).demand(&request, kind) {
                bail!(why);
            }
        }
        Ok(planner)
    }

    /// How an input that has just been opened is to reach the suites.
    pub fn intake(&self, extent: Extent) -> Result<Intake> {
        let tasks = self.plan(extent, extent.supply, &Intake::default())?.tasks;
        Ok(Intake::of(&tasks, extent, self.selection.limits))
    }

    /// The plan for an input of which `stored` is on disk.
    pub fn plan(&self, extent: Extent, stored: Supply, intake: &Intake) -> Result<Plan> {
        let mut plan = Plan::default();
        for &id in &self.selection.suites {
            let is_fed = intake.fed.contains(&id);
            let supply = if is_fed { extent.supply } else { stored };
            let request = self.request(id, Extent { supply, ..extent });
            let mut runnable = Vec::new();
            for kind in self.kinds(&request) {
                match self.attempt(&request, kind) {
                    Ok(engine_and_demand) => runnable.push(engine_and_demand),
                    Err(Obstacle::Refused(Refusal::Invalid(why))) => bail!(why),
                    Err(obstacle) => plan
                        .skipped
                        .push(self.skipped(&request, extent, kind, obstacle)),
                }
            }
            let (engines, demands): (Vec<Engine>, Vec<Demand>) = runnable.into_iter().unzip();
            if let Some(demand) = demands.into_iter().reduce(one_after_the_other) {
                plan.tasks.push(Task {
                    request,
                    engines,
                    // Each part of a suite starts the generator for itself.
                    shared: is_fed && extent.can_listen && demand.parts.is_empty(),
                    demand,
                });
            }
        }
        Ok(plan)
    }

    /// Says where an installed native engine was passed over, or will leave tests out.
    pub fn advice(&self, plan: &Plan) -> Vec<String> {
        let advise = |task: &Task| {
            let (id, demand) = (task.suite(), &task.demand);
            if !demand.left_out.is_empty() {
                let tests = demand.left_out.join("; ");
                return Some(format!(
                    "{id}: the native engine will leave out tests: {tests}"
                ));
            }
            if self.selection.engine != EngineChoice::Auto || task.engines != [Engine::Builtin] {
                return None;
            }
            let why = self.reason_to_avoid_native(&task.request)?;
            Some(format!("{id} uses the built-in engine, since {why}"))
        };
        plan.tasks.iter().filter_map(advise).collect()
    }

    /// Why `auto` should not take the native engine, though it is installed.
    fn reason_to_avoid_native(&self, request: &SuiteRequest) -> Option<String> {
        let native = match self.attempt(request, EngineKind::Native) {
            Ok((_, demand)) => demand,
            Err(Obstacle::Missing) => return None,
            Err(Obstacle::Refused(refusal)) => {
                return Some(format!("the native one cannot run this: {refusal}"));
            }
        };
        let (_, builtin) = self.attempt(request, EngineKind::Builtin).ok()?;
        if !native.left_out.is_empty() {
            let tests = native.left_out.join("; ");
            return Some(format!("the native one would leave out tests: {tests}"));
        }
        (native.longest_seconds() - builtin.longest_seconds() > LONGEST_EXTRA_WAIT).then(|| {
            format!(
                "it takes {}, and the native one {}. For that one, give `--engine native`",
                roughly(builtin.seconds),
                time_range(native.seconds, native.worst_seconds)
            )
        })
    }

    fn request(&self, id: SuiteId, extent: Extent) -> SuiteRequest {
        SuiteRequest {
            suite: id,
            profile: self.selection.profile,
            supply: extent.supply,
            limits: self.selection.limits,
            word: extent.word.or(self.selection.word_for(id)),
            has_values: extent.has_values,
            is_aligned: self.selection.is_aligned,
            from_generator: extent.is_generator && extent.supply == Supply::Endless,
            bit_width: extent.bit_width,
            restart_data: self.selection.restart_data,
            budgeted: suite(id).definition().has_budget && !self.selection.asks_for(id),
            settings: self
                .selection
                .settings
                .get(&id)
                .cloned()
                .unwrap_or_default(),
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
            EngineChoice::Auto
                if has_builtin
                    && (self.engine(request.suite, Native).is_none()
                        || self.reason_to_avoid_native(request).is_some()) =>
            {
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

    fn skipped(
        &self,
        request: &SuiteRequest,
        extent: Extent,
        kind: EngineKind,
        obstacle: Obstacle,
    ) -> SuiteResult {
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
            Obstacle::Missing => {
                // Installing the engine is not enough if the suite would then refuse the input.
                let also = match suite(id).demand(request, kind) {
                    Err(refusal @ Refusal::TooShort { .. }) => format!("; it also {refusal}"),
                    _ => String::new(),
                };
                (
                    SkipCause::NoEngine,
                    format!("not installed; run `{install}`{also}"),
                    None,
                )
            }
            Obstacle::Refused(refusal @ Refusal::TooShort { needed_bytes }) => {
                let bytes = counted(request.supply.whole_bytes(), "byte");
                let mut message = format!("{refusal}; the input has {bytes}");
                let as_bits = SuiteRequest {
                    bit_width: 1,
                    ..request.clone()
                };
                if extent.has_single_bits && suite(id).demand(&as_bits, kind).is_ok() {
                    message += ", which is enough with `--bit-width 1` if each bit is a sample";
                }
                (SkipCause::TooLittleData, message, Some(needed_bytes))
            }
            Obstacle::Refused(refusal) => {
                let mut message = refusal.to_string();
                if self.attempt(request, EngineKind::Builtin).is_ok() {
                    message += "; use `--engine builtin`";
                }
                (SkipCause::Unsupported, message, None)
            }
        };
        let misses_profile = request.profile != Profile::Auto
            && cause == SkipCause::TooLittleData
            && suite(id).definition().role.essential;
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
                requested: self.selection.asks_for(id) || misses_profile,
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
        worst_seconds: (first.worst_seconds.or(second.worst_seconds))
            .map(|_| first.longest_seconds() + second.longest_seconds()),
        memory_bytes: first.memory_bytes.max(second.memory_bytes),
        parallel: first.parallel && second.parallel,
        single_pass: false,
        ..first
    }
}

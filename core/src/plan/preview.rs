//! What `randlab plan` shows, as data: each suite's sizes, or the plan for one input.

use std::collections::BTreeMap;

use anyhow::Result;
use randlab_adapters::{Demand, Refusal, StreamLimits, SuiteRequest, Supply, suite};
use randlab_input::{Input, Origin};
use randlab_schema::{EngineRecord, Format, Profile, SCHEMA_VERSION, Skip, SuiteId};
use randlab_system::Monitor;
use serde::Serialize;
use strum::VariantArray;

use super::intake::Extent;
use super::planner::Planner;
use super::selection::Selection;
use super::tasks::{Plan, Task};
use crate::request::Request;

/// The profiles, the formats and what each suite takes.
#[derive(Serialize)]
pub struct Sizes {
    pub schema_version: u32,
    pub profile: Profile,
    pub profiles: &'static [Profile],
    pub formats: &'static [Format],
    pub suites: Vec<SuiteSizes>,
}

#[derive(Serialize)]
pub struct SuiteSizes {
    pub suite: SuiteId,
    pub title: &'static str,
    pub builtin: bool,
    pub native_engine: Option<&'static str>,
    pub profiles: BTreeMap<&'static str, ProfileSize>,
}

/// What a suite takes in one profile.
#[derive(Clone, Copy, Serialize)]
pub struct ProfileSize {
    /// With less, it is skipped.
    pub needed_bytes: u64,
    /// From a live source.
    pub bytes_read: u64,
}

impl Sizes {
    /// The profiles that have sizes of their own.
    pub const PROFILES: [Profile; 3] = [Profile::Quick, Profile::NistMinimum, Profile::Paper];

    pub fn of(selection: &Selection) -> Self {
        let of_suite = |&id: &SuiteId| {
            let definition = suite(id).definition();
            let bytes = |profile: Profile| {
                let settings = selection.settings.get(&id).cloned().unwrap_or_default();
                let request = SuiteRequest {
                    settings,
                    ..SuiteRequest::new(id, profile, Supply::Endless)
                };
                let kind = definition.default_engine();
                let bytes_read = suite(id).demand(&request, kind).ok()?.bytes;
                let needed_bytes = match suite(id).demand(
                    &SuiteRequest {
                        supply: Supply::Bits(0),
                        ..request
                    },
                    kind,
                ) {
                    Err(Refusal::TooShort { needed_bytes }) => needed_bytes,
                    _ => 1,
                };
                Some((
                    profile.into(),
                    ProfileSize {
                        needed_bytes,
                        bytes_read,
                    },
                ))
            };
            SuiteSizes {
                suite: id,
                title: definition.title,
                builtin: definition.has_builtin,
                native_engine: definition.native.map(|native| native.name),
                profiles: Self::PROFILES.into_iter().filter_map(bytes).collect(),
            }
        };
        Self {
            schema_version: SCHEMA_VERSION,
            profile: selection.profile,
            profiles: Profile::VARIANTS,
            formats: Format::VARIANTS,
            suites: selection.suites.iter().map(of_suite).collect(),
        }
    }
}

/// What a run would do with one input.
#[derive(Serialize)]
pub struct Preview {
    pub schema_version: u32,
    pub profile: Profile,
    /// Null for a live source.
    pub input_bits: Option<u64>,
    /// The most that would be read from a live source.
    pub bytes_to_read: Option<u64>,
    pub estimated_seconds: f64,
    /// The same on the slowest data; null unless the data makes much difference.
    pub worst_case_seconds: Option<f64>,
    pub suites: Vec<Entry>,
    pub advice: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Work {
    pub size: String,
    pub bytes: u64,
    pub normative: bool,
    /// On one core.
    pub estimated_seconds: f64,
    /// The same on the slowest data; null unless the data makes much difference.
    pub worst_case_seconds: Option<f64>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct Entry {
    pub suite: SuiteId,
    pub engines: Vec<EngineRecord>,
    #[serde(flatten)]
    pub work: Work,
    pub skip: Option<Skip>,
}

fn entries(plan: Plan) -> Vec<Entry> {
    let running = plan.tasks.into_iter().map(|task| Entry {
        suite: task.suite(),
        engines: task.engine_records().collect(),
        work: Work {
            size: task.demand.size,
            bytes: task.demand.bytes,
            normative: task.demand.normative,
            estimated_seconds: task.demand.seconds,
            worst_case_seconds: task.demand.worst_seconds,
            warnings: task.demand.warnings,
        },
        skip: None,
    });
    let skipped = plan.skipped.into_iter().map(|result| Entry {
        suite: result.suite,
        engines: vec![result.engine],
        work: Work::default(),
        skip: result.skip,
    });
    let mut entries: Vec<Entry> = running.chain(skipped).collect();
    entries.sort_by_key(|entry| entry.suite);
    entries
}

impl Preview {
    /// Reads a file to learn its length, but nothing of a live source beyond its format.
    pub fn of(
        request: &Request,
        planner: &Planner,
        origin: &Origin,
        monitor: &Monitor,
    ) -> Result<Self> {
        let input = Input::open(origin, &request.decoding, request.asked(), monitor)?;
        let (limits, is_live) = (planner.selection.limits, input.is_live());
        let extent = Extent::of(&input, limits, !request.is_for_slurm());
        let intake = planner.intake(extent)?;
        let most_bits = limits.cap(u64::MAX).saturating_mul(8);
        let input_bits = input.measure()?;
        let stored = input_bits.map_or(intake.stored_bytes.saturating_mul(8), |bits| {
            bits.min(most_bits)
        });
        let plan = planner.plan(extent, Supply::Bits(stored), &intake)?;
        // All of a file is hashed, unless `--for` ends the reading.
        let is_read_whole = !plan.tasks.iter().any(Task::is_ended_by_time);
        let tasks = plan.tasks.iter().filter(|task| !task.is_ended_by_time());
        let lengths = tasks.map(|task| task.demand.bytes);
        let hashed = (lengths.filter(|&bytes| bytes != StreamLimits::ALL))
            .fold(if is_read_whole { stored / 8 } else { 0 }, u64::max);
        let seconds = |cpu: fn(&Demand) -> f64| plan.seconds(request.threads(), hashed, cpu);
        Ok(Self {
            schema_version: SCHEMA_VERSION,
            profile: planner.selection.profile,
            input_bits,
            bytes_to_read: is_live.then(|| {
                plan.tasks
                    .iter()
                    .map(|task| task.demand.bytes)
                    .fold(intake.stored_bytes, u64::max)
            }),
            estimated_seconds: seconds(|demand| demand.seconds),
            worst_case_seconds: (plan
                .tasks
                .iter()
                .any(|task| task.demand.worst_seconds.is_some()))
            .then(|| seconds(Demand::longest_seconds)),
            advice: planner.advice(&plan),
            suites: entries(plan),
        })
    }
}

//! `randlab plan`.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use randlab_adapters::{Refusal, SuiteRequest, Supply, suite};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{EngineRecord, Format, Profile, SCHEMA_VERSION, Skip, SuiteId};
use randlab_supervisor::Cancel;
use serde::Serialize;
use strum::VariantArray;

use super::executor::Jobs;
use super::inputs::InputArgs;
use crate::cli::tools_root::ToolsRoot;
use crate::input::{Input, Origin};
use crate::plan::{Extent, Plan, Planner, Selection, SelectionArgs};
use crate::report::text::{parts, section};
use crate::{files, ui};

const EXAMPLES: &str = "\
Examples:
  randlab plan                             the bytes that each suite takes in each profile
  randlab plan --input capture.bin         what would run on this file, and what would not
  randlab plan --input /dev/hwrng --profile paper --json";

const SIZED_PROFILES: [Profile; 3] = [Profile::Quick, Profile::NistMinimum, Profile::Paper];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PlanArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    tools_root: ToolsRoot,

    #[command(flatten)]
    inputs: InputArgs,

    #[command(flatten)]
    selection: SelectionArgs,
}

impl PlanArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<()> {
        let planner = Planner::new(self.selection.resolve()?, &self.tools_root.resolve()?)?;
        let origins = self.inputs.named();
        ensure!(
            !crate::study::is_study(&origins),
            "`plan` takes one input at a time; name one file of the study"
        );
        let output = match origins.first() {
            None => {
                let sizes = Sizes::of(&planner.selection);
                if self.json {
                    files::to_json(&sizes)?
                } else {
                    sizes.text()
                }
            }
            Some(origin) => {
                let preview = self.preview(&planner, origin, cancel)?;
                if self.json {
                    files::to_json(&preview)?
                } else {
                    preview.text()
                }
            }
        };
        Ok(ui::print(output)?)
    }

    fn preview(&self, planner: &Planner, origin: &Origin, cancel: &Cancel) -> Result<Preview> {
        let input = Input::open(
            origin,
            &self.inputs.decoding.clone().into(),
            &ui::monitor(cancel),
        )?;
        let (bit_width, can_feed) = (input.bit_width(), input.feed().is_some());
        let supply = input.measure()?.map_or(Supply::Endless, Supply::Bits);
        let plan = planner.plan(Extent {
            supply,
            bit_width,
            can_feed,
        })?;
        let is_live = supply == Supply::Endless;
        Ok(Preview {
            schema_version: SCHEMA_VERSION,
            profile: planner.selection.profile,
            input_bits: (!is_live).then(|| supply.bits()),
            bytes_to_read: is_live.then(|| plan.bytes_to_store(can_feed)),
            estimated_seconds: plan.seconds(self.jobs.count()),
            advice: planner.advice(&plan),
            suites: entries(plan),
        })
    }
}

/// The profiles, the formats and what each suite takes.
#[derive(Serialize)]
struct Sizes {
    schema_version: u32,
    profile: Profile,
    profiles: &'static [Profile],
    formats: &'static [Format],
    suites: Vec<SuiteSizes>,
}

#[derive(Serialize)]
struct SuiteSizes {
    suite: SuiteId,
    title: &'static str,
    builtin: bool,
    native_engine: Option<&'static str>,
    profiles: BTreeMap<&'static str, Appetite>,
}

/// What a suite takes in one profile.
#[derive(Clone, Copy, Serialize)]
struct Appetite {
    /// With less, it is skipped.
    needed_bytes: u64,
    /// From a live source.
    bytes_read: u64,
}

impl std::fmt::Display for Appetite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&grouped(self.needed_bytes))?;
        if self.bytes_read > self.needed_bytes {
            write!(f, " ({})", grouped(self.bytes_read))?;
        }
        Ok(())
    }
}

impl Sizes {
    fn of(selection: &Selection) -> Self {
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
                    Appetite {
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
                profiles: SIZED_PROFILES.into_iter().filter_map(bytes).collect(),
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

    fn text(&self) -> String {
        let shown: Vec<&str> = (SIZED_PROFILES.into_iter())
            .filter(|&profile| [profile, Profile::Auto].contains(&self.profile))
            .map(<&str>::from)
            .collect();
        let row = |sizes: &SuiteSizes| {
            let bytes = shown.iter().map(|profile| {
                sizes
                    .profiles
                    .get(profile)
                    .map_or(String::new(), Appetite::to_string)
            });
            let builtin = sizes.builtin.then_some("built in");
            let engines: Vec<_> = builtin.into_iter().chain(sizes.native_engine).collect();
            [sizes.suite.to_string()]
                .into_iter()
                .chain(bytes)
                .chain([engines.join(", or ")])
                .collect()
        };
        let header: Vec<&str> = ["Suite"]
            .into_iter()
            .chain(shown.iter().copied())
            .chain(["Engine"])
            .collect();
        let formats: Vec<&str> = self.formats.iter().map(<&str>::from).collect();
        format!(
            "Bytes needed, for 8-bit samples:\n\n{}\n\
             In brackets is what is read from a device or pipe, where that is more. `ent` and `borel` read\n\
             all of a file.\n\n\
             Profiles: `quick` is a smoke test, `nist-minimum` the least that the standards accept, and\n\
             `paper` is for publication. `auto`, the default, is `paper` where the input allows and\n\
             otherwise the most that each suite can do with it.\n\n\
             Formats: {}.\n",
            ui::table(&header, self.suites.iter().map(row)),
            formats.join(", ")
        )
    }
}

/// What a run would do with one input.
#[derive(Serialize)]
struct Preview {
    schema_version: u32,
    profile: Profile,
    /// Null for a live source.
    input_bits: Option<u64>,
    /// What would be stored from a live source.
    bytes_to_read: Option<u64>,
    estimated_seconds: f64,
    suites: Vec<Entry>,
    advice: Vec<String>,
}

#[derive(Default, Serialize)]
struct Work {
    size: String,
    bytes: u64,
    normative: bool,
    /// On one core.
    estimated_seconds: f64,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Entry {
    suite: SuiteId,
    engines: Vec<EngineRecord>,
    #[serde(flatten)]
    work: Work,
    skip: Option<Skip>,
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
    fn text(&self) -> String {
        let mut text = match (self.input_bits, self.bytes_to_read) {
            (Some(bits), _) => format!("The input holds {}.", counted(bits / 8, "byte")),
            (_, bytes) => format!(
                "A run would read {} from this source.",
                counted(bytes.unwrap_or(0), "byte")
            ),
        };
        text += &format!(" Profile: {}.\n\n", self.profile);

        let running = || self.suites.iter().filter(|entry| entry.skip.is_none());
        let row = |Entry {
                       suite,
                       engines,
                       work,
                       ..
                   }: &Entry| {
            let engines: Vec<String> = engines
                .iter()
                .map(|engine| format!("{} ({})", engine.kind, engine.name))
                .collect();
            let normative = if work.normative { "yes" } else { "no" };
            vec![
                suite.to_string(),
                engines.join(", "),
                work.size.clone(),
                normative.to_owned(),
                ui::roughly(work.estimated_seconds),
            ]
        };
        if running().next().is_some() {
            text += &ui::table(
                &["Suite", "Engine", "Size", "Normative", "CPU time"],
                running().map(row),
            );
            text += &format!(
                "\nThe run would take {}.\n",
                ui::roughly(self.estimated_seconds)
            );
        } else {
            text += "Nothing would run.\n";
        }
        let skipped = self
            .suites
            .iter()
            .filter_map(|entry| Some(format!("{}: {}", entry.suite, entry.skip.as_ref()?.message)));
        let warnings = running().flat_map(|entry| {
            entry
                .work
                .warnings
                .iter()
                .map(|warning| format!("{}: {warning}", entry.suite))
        });
        parts([
            text,
            section("Skipped", skipped),
            section("Notes", self.advice.iter().cloned().chain(warnings)),
        ])
    }
}

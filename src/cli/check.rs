//! `randlab check`.

use std::path::PathBuf;

use anyhow::Result;
use randlab_adapters::{NativeEngine, Tools, suite};
use randlab_schema::{Receipt, SCHEMA_VERSION, SuiteId};
use serde::Serialize;

use crate::places::ToolsRoot;
use crate::{files, ui};

const EXAMPLES: &str = "\
Examples:
  randlab check
  randlab check --tools-root /opt/randlab --json";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    #[command(flatten)]
    tools_root: ToolsRoot,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Inventory {
    schema_version: u32,
    tools_root: PathBuf,
    /// The suites that run with nothing installed.
    builtin: Vec<SuiteId>,
    engines: Vec<EngineState>,
}

#[derive(Serialize)]
struct EngineState {
    name: &'static str,
    dependency: &'static str,
    suites: Vec<SuiteId>,
    found: bool,
    path: Option<PathBuf>,
    version: Option<String>,
    receipt: Option<Receipt>,
    install_command: String,
}

impl CheckArgs {
    pub fn execute(self) -> Result<()> {
        let tools = self.tools_root.resolve()?;
        let suites = || SuiteId::ALL.iter().copied();
        let mut engines: Vec<&NativeEngine> =
            suites().map(|id| suite(id).definition().native).collect();
        engines.dedup();
        let inventory = Inventory {
            schema_version: SCHEMA_VERSION,
            builtin: suites()
                .filter(|&id| suite(id).definition().has_builtin)
                .collect(),
            engines: engines
                .into_iter()
                .map(|engine| state(engine, &tools))
                .collect(),
            tools_root: tools.root,
        };
        Ok(ui::print(if self.json {
            files::to_json(&inventory)?
        } else {
            text(&inventory)
        })?)
    }
}

fn state(engine: &'static NativeEngine, tools: &Tools) -> EngineState {
    let installed = tools.find(engine);
    let served = |&id: &SuiteId| suite(id).definition().native == engine;
    EngineState {
        name: engine.name,
        dependency: engine.dependency,
        suites: SuiteId::ALL.iter().copied().filter(served).collect(),
        found: installed.is_some(),
        path: installed
            .as_ref()
            .zip(engine.programs.first())
            .map(|(found, main)| found.folder.join(main)),
        version: installed.as_ref().and_then(|found| found.version.clone()),
        receipt: installed.and_then(|found| found.receipt),
        install_command: engine.install_command(),
    }
}

fn text(inventory: &Inventory) -> String {
    let row = |engine: &EngineState| {
        let (state, version, place) = match &engine.path {
            Some(path) => (
                ui::paint(ui::GOOD, "found"),
                ui::printable(engine.version.as_deref().unwrap_or("not stated")),
                ui::printable(path.display()),
            ),
            None => (
                ui::paint(ui::DOUBTFUL, "not found"),
                String::new(),
                engine.install_command.clone(),
            ),
        };
        vec![engine.name.to_owned(), state, version, place]
    };
    let builtin: Vec<&str> = inventory.builtin.iter().map(|id| id.as_str()).collect();
    format!(
        "{}\nTools root: {}\nBuilt in, with nothing to install: {}\n",
        ui::table(
            &[
                "Native engine",
                "State",
                "Version",
                "Where, or how to install"
            ],
            inventory.engines.iter().map(row)
        ),
        ui::printable(inventory.tools_root.display()),
        builtin.join(", ")
    )
}

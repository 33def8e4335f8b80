//! `randlab check`.

use std::path::PathBuf;

use anyhow::Result;
use randlab_adapters::{NativeEngine, Tools, suite, suites_where};
use randlab_installer::Recipes;
use randlab_schema::{Receipt, SCHEMA_VERSION, SuiteId};
use randlab_system::Cancel;
use randlab_system::Unit;
use serde::Serialize;

use crate::cli::exit::Exit;
use crate::cli::tools_root::ToolsRoot;
use crate::{files, ui};

const EXAMPLES: &str = "\
Examples:
  randlab check
  randlab check --verify
  randlab check --tools-root /opt/randlab --json";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct CheckArgs {
    #[command(flatten)]
    tools_root: ToolsRoot,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Run each engine that is found on a known input, and exit with 1 if one answers wrongly
    #[arg(long)]
    verify: bool,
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
    /// Whether it gave its known answers; null unless it was asked for them.
    verified: Option<bool>,
    verify_error: Option<String>,
}

impl CheckArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<Exit> {
        let tools = self.tools_root.resolve()?;
        let mut engines: Vec<&NativeEngine> = Vec::new();
        for native in (SuiteId::ALL.iter()).filter_map(|&id| suite(id).definition().native) {
            if !engines.contains(&native) {
                engines.push(native);
            }
        }
        let inventory = Inventory {
            schema_version: SCHEMA_VERSION,
            builtin: suites_where(|suite| suite.has_builtin).collect(),
            engines: engines
                .into_iter()
                .map(|engine| state(engine, &tools, self.verify.then_some(cancel)))
                .collect(),
            tools_root: tools.root,
        };
        cancel.check()?;
        ui::print(if self.json {
            files::to_json(&inventory)?
        } else {
            text(&inventory)
        })?;
        let mut code = Exit::Success;
        for engine in &inventory.engines {
            if let Some(error) = &engine.verify_error {
                ui::error(format!(
                    "{}: {error}\n  To build it again: `{} --force`",
                    engine.dependency, engine.install_command
                ));
                code = Exit::Failed;
            }
        }
        Ok(code)
    }
}

fn state(engine: &'static NativeEngine, tools: &Tools, verify: Option<&Cancel>) -> EngineState {
    let installed = tools.find(engine);
    let verified = installed.as_ref().zip(verify).map(|(installed, cancel)| {
        let _step =
            ui::monitor(cancel).step(format!("Verifying {}", engine.name), Unit::Items, None);
        let (recipes, scratch) = (Recipes::find(None)?, tempfile::tempdir()?);
        recipes
            .named(engine.dependency)?
            .verify(installed, scratch.path(), cancel)
    });
    EngineState {
        name: engine.name,
        dependency: engine.dependency,
        suites: suites_where(|suite| suite.native == Some(engine)).collect(),
        found: installed.is_some(),
        path: installed
            .as_ref()
            .zip(engine.programs.first())
            .map(|(found, main)| found.folder.join(main)),
        version: installed.as_ref().and_then(|found| found.version.clone()),
        receipt: installed.and_then(|found| found.receipt),
        install_command: engine.install_command(),
        verified: verified.as_ref().map(Result::is_ok),
        verify_error: verified
            .and_then(Result::err)
            .map(|error| format!("{error:#}")),
    }
}

fn text(inventory: &Inventory) -> String {
    let row = |engine: &EngineState| {
        let (state, version, place) = match &engine.path {
            Some(path) => (
                match engine.verified {
                    None => ui::paint(ui::GOOD, "found"),
                    Some(true) => ui::paint(ui::GOOD, "verified"),
                    Some(false) => ui::paint(ui::BAD, "not verified"),
                },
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

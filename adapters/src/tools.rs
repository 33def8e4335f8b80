//! Finding native engines.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use randlab_schema::{EngineKind, EngineRecord, Receipt};
use randlab_system::{Cancel, capture};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::NativeEngine;

/// The name of the receipt in `ROOT/DEPENDENCY/`. Programs are in `bin/` beside it.
pub const RECEIPT_FILE: &str = "receipt.json";

const PROBE_TIME_LIMIT: Duration = Duration::from_secs(5);

/// Where native engines are looked for: a tools root, then `PATH`.
#[derive(Clone, Debug)]
pub struct Tools {
    pub root: PathBuf,
}

impl Tools {
    pub fn find(&self, engine: &NativeEngine) -> Option<Installed> {
        Installed::under(&self.root.join(engine.dependency), engine).or_else(|| {
            let mut candidates = which::which_all(engine.programs.first()?).ok()?;
            candidates.find_map(|program| {
                // A link on `PATH` may have been made to the main program alone.
                Installed::among(program.parent()?, engine, None).or_else(|| {
                    Installed::among(program.canonicalize().ok()?.parent()?, engine, None)
                })
            })
        })
    }
}

/// A native engine that was found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Installed {
    /// The absolute path of the folder that holds its programs.
    pub folder: PathBuf,
    pub version: Option<String>,
    pub receipt: Option<Receipt>,
}

impl Installed {
    /// The engine as installed in a dependency's own folder.
    pub fn under(prefix: &Path, engine: &NativeEngine) -> Option<Self> {
        let receipt = fs_err::read(prefix.join(RECEIPT_FILE)).ok();
        let receipt = receipt.and_then(|json| serde_json::from_slice(&json).ok());
        Self::among(&prefix.join("bin"), engine, receipt)
    }

    fn among(folder: &Path, engine: &NativeEngine, receipt: Option<Receipt>) -> Option<Self> {
        let folder = std::path::absolute(folder).ok()?;
        let is_program = |name: &&str| which::which(folder.join(name)).is_ok();
        let complete = engine.programs.iter().all(is_program)
            && (engine.other_files.iter()).all(|path| folder.join(path).exists());
        complete.then(|| {
            let version = receipt.as_ref().map(|receipt| receipt.version.clone());
            Self {
                version: version.or_else(|| probe_version(&folder, engine)),
                folder,
                receipt,
            }
        })
    }

    /// A command for one of the engine's programs.
    pub(crate) fn command(&self, program: &str) -> Command {
        Command::new(self.folder.join(program))
    }
}

fn probe_version(folder: &Path, engine: &NativeEngine) -> Option<String> {
    let probe = engine.version_probe.as_ref()?;
    let mut command = Command::new(folder.join(engine.programs.first()?));
    command.args(probe.args);
    let output = capture(command, PROBE_TIME_LIMIT, &Cancel::default()).ok()?;
    let text = output.stdout + &output.stderr;
    let found = Regex::new(probe.pattern).ok()?.captures(&text)?;
    Some(found.get(1)?.as_str().to_owned())
}

/// An engine that is ready to run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Engine {
    Builtin,
    Native(Box<Installed>),
}

impl Engine {
    pub fn kind(&self) -> EngineKind {
        match self {
            Self::Builtin => EngineKind::Builtin,
            Self::Native(_) => EngineKind::Native,
        }
    }

    /// How a manifest names it, for a suite whose native engine is `native`.
    pub fn record(&self, native: Option<&NativeEngine>) -> EngineRecord {
        let (name, version, receipt) = match self {
            Self::Builtin => ("randlab", Some(env!("CARGO_PKG_VERSION").to_owned()), None),
            Self::Native(found) => (
                native.map_or("none", |native| native.name),
                found.version.clone(),
                found.receipt.clone(),
            ),
        };
        EngineRecord {
            kind: self.kind(),
            name: name.to_owned(),
            version,
            receipt,
        }
    }
}

//! What is asked of a run, as plain data. The command line, `--resume` and the library all build it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
pub use randlab_adapters::StreamLimits;
use randlab_input::{Decoding, Origin};
use randlab_schema::Profile;
use randlab_schema::text::counted;
use randlab_system::shell_line;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

/// What to test, and how. A field that is left at its default was not asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    /// One input makes a run; several, or a folder, make a study.
    pub inputs: Vec<Origin>,
    /// Where relative inputs are found and generators start, if not in the working directory.
    pub directory: Option<PathBuf>,
    /// With these, the one input is a generator that is run for each seed.
    pub seeds: Vec<u64>,
    pub decoding: Decoding,
    /// The flags that gave `decoding`, for hints that name a command.
    pub decoding_flags: Vec<String>,
    pub choices: Choices,
    pub engine: Engine,
    /// For each suite and engine.
    pub time_limit: Option<Duration>,
    pub tools_root: Option<PathBuf>,
    pub executor: Option<Executor>,
    /// More arguments for `sbatch`.
    pub slurm_args: Vec<String>,
    pub jobs: Option<NonZeroUsize>,
    pub exit: ExitPolicy,
}

/// The suites and their sizes, as the user wrote them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// Ids, or `all`.
    pub suites: Vec<String>,
    pub profile: Profile,
    /// Each is `SUITE.KEY=VALUE`.
    pub settings: Vec<String>,
    /// Names of SP 800-22 tests.
    pub tests: Vec<String>,
    pub restart_data: bool,
    pub limits: StreamLimits,
}

/// Whose code computes a suite's statistics.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Engine {
    /// The native engine where it is installed, can do all that is asked and cannot take ten
    /// minutes longer than the built-in one. Otherwise the built-in one.
    #[default]
    Auto,
    /// Only randlab's own engines.
    Builtin,
    /// Only the installed reference programs.
    Native,
    /// Both, with any disagreement reported as an error.
    Both,
}

/// Where the tasks run.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Executor {
    Local,
    Slurm,
}

/// How the command turns a verdict into its exit code. It is saved so that `--resume` keeps it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExitPolicy {
    /// A suite that fails by its own rule counts as a failure.
    pub strict: bool,
    /// A failure exits with 0.
    pub exit_zero: bool,
}

impl Request {
    /// The number of cores to use.
    pub fn threads(&self) -> usize {
        let all = || std::thread::available_parallelism().ok();
        self.jobs.or_else(all).map_or(1, usize::from)
    }

    pub fn is_for_slurm(&self) -> bool {
        self.executor == Some(Executor::Slurm)
    }

    /// For `--resume` with no input: `earlier`, which was made in the folder `made_in`, with what
    /// this request says in its place.
    pub fn over(self, earlier: Self, made_in: &Path) -> Result<Self> {
        ensure!(
            self.decoding == Decoding::default() || self.decoding == earlier.decoding,
            "it had other format flags; leave them out, or start again with `--force`"
        );
        let directory = earlier.directory.unwrap_or_else(|| made_in.to_owned());
        ensure!(
            directory.is_dir(),
            "`{}`, where it was started, is gone; name the input again",
            directory.display()
        );
        let has_choices = self.choices != Choices::default();
        let earlier_tools_root = earlier.tools_root.map(|root| directory.join(root));
        let tools_root = self.tools_root.map(std::path::absolute).transpose()?;
        Ok(Self {
            choices: if has_choices {
                self.choices
            } else {
                earlier.choices
            },
            engine: match self.engine {
                Engine::Auto if !has_choices => earlier.engine,
                engine => engine,
            },
            time_limit: self.time_limit.or(earlier.time_limit),
            tools_root: tools_root.or(earlier_tools_root),
            executor: self.executor.or(earlier.executor),
            slurm_args: match self.executor {
                None => [earlier.slurm_args, self.slurm_args].concat(),
                Some(_) => self.slurm_args,
            },
            jobs: self.jobs.or(earlier.jobs),
            exit: ExitPolicy {
                strict: self.exit.strict || earlier.exit.strict,
                exit_zero: self.exit.exit_zero || earlier.exit.exit_zero,
            },
            directory: (directory != std::env::current_dir()?).then_some(directory),
            ..earlier
        })
    }

    pub(crate) fn located_inputs(&self) -> Vec<Origin> {
        self.inputs
            .iter()
            .map(|origin| self.locate(origin))
            .collect()
    }

    /// An input as it is reached from the working directory.
    pub(crate) fn locate(&self, origin: &Origin) -> Origin {
        match (origin, &self.directory) {
            (Origin::Path(path), Some(directory)) => Origin::Path(directory.join(path)),
            (Origin::Generator(command), Some(directory)) => {
                let enter = shell_line(["cd", &directory.to_string_lossy()]);
                Origin::Generator(format!("{enter} || exit; {command}"))
            }
            _ => origin.clone(),
        }
    }
}

/// What to say of an input of `bytes` bytes, if that is less than `--bytes` has `asked` for.
pub(crate) fn shortfall(bytes: u64, asked: u64) -> Option<String> {
    (bytes < asked && asked != StreamLimits::ALL).then(|| {
        let [bytes, asked] = [bytes, asked].map(|count| counted(count, "byte"));
        format!("the input has only {bytes}, and `--bytes` asks for {asked}")
    })
}

/// How and when a run was started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invocation {
    /// The words of the command; none for a call of the library.
    pub command: Vec<String>,
    pub working_directory: PathBuf,
    pub started_at: String,
    /// Missing in folders that randlab 0.1 wrote, where only `command` tells what was asked.
    #[serde(default)]
    pub request: Option<Request>,
}

impl Invocation {
    pub(crate) fn now(command: Vec<String>) -> Result<Self> {
        Ok(Self {
            command,
            working_directory: std::env::current_dir()
                .context("cannot read the working directory")?,
            started_at: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            request: None,
        })
    }

    /// The same, with `request` on `inputs` to be saved. JSON cannot hold a path that is not text,
    /// so a run on such a path resumes only when the path is named again.
    pub(crate) fn asking(&self, request: &Request, inputs: &[Origin]) -> Self {
        let text = |path: &PathBuf| PathBuf::from(&*path.to_string_lossy());
        // A run within a study of seeds has its own seed in its command.
        let seeds = if inputs == request.inputs {
            request.seeds.clone()
        } else {
            Vec::new()
        };
        let inputs = inputs.iter().map(|origin| match origin {
            Origin::Path(path) => Origin::Path(text(path)),
            other => other.clone(),
        });
        Self {
            request: Some(Request {
                inputs: inputs.collect(),
                seeds,
                tools_root: request.tools_root.as_ref().map(text),
                ..request.clone()
            }),
            ..self.clone()
        }
    }
}

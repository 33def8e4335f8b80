//! What is asked of a run, as plain data. Each option is declared here, or with the struct that
//! holds it, and the command line, `--resume`, the library and Python follow from that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
pub use randlab_adapters::StreamLimits;
use randlab_input::{Asked, Decoding, Origin};
use randlab_options::Command::*;
use randlab_options::parse::{by, duration, one_of, path, switch, text};
use randlab_options::{Given, Options, options};
use randlab_schema::text::grouped;
use randlab_schema::{Profile, Varied};
use randlab_system::shell;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// The name that stands for the seed in a generator's command.
pub const SEED: &str = "seed";

/// The tests between this many streams stay within 1 GB.
pub const MOST_STREAMS: usize = 100_000;

/// Each has a run folder of its own. Two rotations of a 64-bit word make 4,096.
pub const MOST_COMBINATIONS: usize = 10_000;

options! {
    /// What to test, and how. A field that is left at its default was not asked for.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Request in "Input" for &[Run, Plan, Assess, Health, Extract], methods request_methods {
        /// A file, a device, or `-` for standard input. Several, or a folder, make a study
        #[option(input(path), "F", path::<Origin>(), resume: free)]
        /// Test what this shell command prints
        #[option(generator(text), "COMMAND", by(|text| Ok(Origin::Generator(text.into()))), resume: free)]
        /// Test a capture that `randlab load` stored
        #[option(store(text), "NAME", by(|name| Ok(Origin::Store(name.into()))), resume: free, plural: "stores")]
        inputs: Vec<Origin>,
        /// With `{seed}` in `--generator`: test the streams of up to 100,000 seeds, alone and against each
        /// other: `1,2,7` or `1..8`. `--bytes` is then for each
        #[option(seeds(text), "LIST", by(seeds), resume: same, commands: &[Run])]
        seeds: Vec<u64>,
        /// The inputs, or the columns of one, should be independent: test them against each other too.
        /// `--column a,b,c` chooses columns
        #[option(streams(), "", switch(), resume: same, commands: &[Run])]
        streams: bool,
        /// Run `--generator` for each value of `{NAME}` in it, and rank them by the length at which they
        /// fail: `rounds=2..8` or `k=0x9e37,0x7f4a`. Repeated, it takes every combination
        #[option(vary(text), "NAME=LIST", by(varied), resume: same, commands: &[Run])]
        vary: Vec<Varied>,
        /// The time that a live source may be silent, and that each suite of a run may take: 90, 30s,
        /// 10m, 2h [default for a suite: 50 times its estimate, and at least 2h]
        #[option(timeout(time), "T", by(duration), resume: free, commands: &[Run, Plan, Assess, Health, Extract, Load])]
        time_limit: Option<Duration>,
        /// Whose code computes the statistics: `auto` prefers an installed native engine unless it
        /// cannot do the job or may be much slower, and `both` reports any disagreement as an error
        /// [default: $RANDLAB_ENGINE, else auto]
        #[option(engine(Engine), "ENGINE", one_of::<Engine>(), resume: same, heading: WHERE, commands: &[Run, Plan, Assess])]
        engine: Engine,
        /// Where native engines are installed [default: $RANDLAB_TOOLS_ROOT, else ./.randlab/tools if
        /// it exists, else the user's data directory]
        #[option(tools_root(path), "DIR", path::<PathBuf>(), resume: free, heading: WHERE, commands: &[Run, Plan, Assess, Tools])]
        tools_root: Option<PathBuf>,
        /// How many cores to use; with Slurm, the most for one task [default: 0, which is all]
        #[option(jobs(usize), "N", text::<usize>(), resume: free, short: Some('j'), heading: WHERE, commands: &[Run, Plan, Assess, Extract])]
        jobs: Option<usize>,
        /// Where the suites run. For `slurm`, the input, the output and randlab must be on a shared
        /// file system [default: local]
        #[option(executor(text), "EXECUTOR", one_of::<Executor>(), resume: free, heading: WHERE, commands: &[Run])]
        executor: Option<Executor>,
        /// One more argument for `sbatch`, such as --slurm-arg=--partition=short; repeats
        #[option(slurm_arg(text), "ARG", text::<String>(), resume: free, hyphen: true, plural: "slurm_args", heading: WHERE, commands: &[Run])]
        slurm_args: Vec<String>,
    }
    nested {
        decoding: Decoding,
        choices: Choices,
        exit: ExitPolicy,
    }
    other {
        /// Where relative inputs are found and generators start, if not in the working directory.
        directory: Option<PathBuf>,
        /// The flags that gave `decoding`, for hints that name a command.
        decoding_flags: Vec<String>,
        /// The bits in each little-endian word of a generator that the library was given.
        own_word_size: Option<u32>,
    }
}

const WHERE: &str = "Where to run";

options! {
    /// The suites and their sizes, as the user wrote them.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(default)]
    pub struct Choices in "What to run" for &[Run, Plan], methods choice_methods {
        /// A suite to run, or `all` (the default); repeats and takes commas
        #[option(suite(text), "ID", text::<String>(), resume: same_in_any_order, plural: "suites")]
        suites: Vec<String>,
        /// How much data each suite is given; `auto`, the default, is `paper` where the input allows
        #[option(profile(Profile), "P", one_of::<Profile>(), resume: same)]
        profile: Profile,
        /// Change a suite's setting; `randlab explain SUITE` lists them
        #[option(set, "SUITE.KEY=VALUE", text::<String>(), resume: same_in_any_order, plural: "settings")]
        settings: Vec<String>,
        /// Run only this SP 800-22 test; repeats and takes commas. Alone, it implies `--suite nist-sts`
        #[option(test(text), "NAME", text::<String>(), resume: same_in_any_order, plural: "tests")]
        tests: Vec<String>,
        /// The input is 1000 restarts of the source, with 1000 samples from each
        #[option(restart_data(), "", switch(), resume: same)]
        restart_data: bool,
    }
    nested {
        limits: StreamLimits,
    }
}

options! {
    /// How the command turns a verdict into its exit code. It is saved so that `--resume` keeps it.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
    pub struct ExitPolicy in "Options" for &[Run], methods exit_methods {
        /// Also exit with 1 when a suite fails by its own rule, which a perfect source often does
        #[option(strict, "", switch(), resume: free)]
        strict: bool,
        /// Exit with 0 instead of 1 on a failure
        #[option(exit_zero, "", switch(), resume: free)]
        exit_zero: bool,
    }
}

options! {
    /// What belongs to one attempt at a request, and is not saved.
    #[derive(Clone, Debug)]
    pub struct Attempt in "Options" for &[Run], methods attempt_methods {
        /// The folder for the report and the other results [default: for the command, a new dated
        /// folder under results/]
        #[option(folder(path), "DIR", path::<PathBuf>(), resume: free, name: "out".into(), commands: &[Run, Assess])]
        out: Option<PathBuf>,
        /// Replace earlier results in that folder; other files there are left alone
        #[option(force(), "", switch(), resume: free, commands: &[Run, Assess])]
        force: bool,
        /// Run only what an earlier run in that folder left unfinished. What is not given again is
        /// taken from that run
        #[option(resume(), "", switch(), resume: free)]
        resume: bool,
        /// Submit to Slurm and return at once; `--resume` collects the results later
        #[option(detach, "", switch(), resume: free, heading: WHERE)]
        detach: bool,
    }
}

/// Numbers and ranges with both ends included: `1,2,7`, `1..8` or `1-8`.
fn seeds(text: &str) -> Result<Vec<u64>> {
    let number = |text: &str| {
        let number = text.trim().parse::<u64>().ok();
        number.context("give whole numbers, such as `1,2,7` or `1..8`")
    };
    let mut seeds = Vec::new();
    for item in text.split(',') {
        let ends = item.split_once("..").or(item.split_once('-'));
        let (first, last) = ends.unwrap_or((item, item));
        let range = number(first)?..=number(last)?;
        ensure!(!range.is_empty(), "write a range with its lower end first");
        seeds.extend(range.take(MOST_STREAMS + 1));
        ensure!(
            seeds.len() <= MOST_STREAMS,
            "give at most {} seeds",
            grouped(MOST_STREAMS as u64)
        );
    }
    Ok(seeds)
}

/// `NAME=LIST`, where the list has any texts, and ranges of whole numbers with both ends included.
fn varied(text: &str) -> Result<Varied> {
    let (name, list) = text
        .split_once('=')
        .context("write it as NAME=LIST, such as `rounds=2..8`")?;
    let name = name.trim().to_owned();
    ensure!(
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "a name has only letters, digits and `_`"
    );
    let mut values = Vec::new();
    for item in list.split(',').map(str::trim) {
        ensure!(!item.is_empty(), "a value is empty");
        let ends = item
            .split_once("..")
            .map(|(first, last)| [first.trim(), last.trim()]);
        let is_hex = ends.is_some_and(|[first, _]| first.starts_with("0x"));
        let number = |end: &str| match end.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16).ok(),
            None => end.parse().ok(),
        };
        match ends.map(|ends| (ends.map(number), ends)) {
            Some(([Some(first), Some(last)], _)) => {
                ensure!(first <= last, "write a range with its lower end first");
                let range = (first..=last).take(MOST_COMBINATIONS + 1);
                values.extend(range.map(|it| {
                    if is_hex {
                        format!("{it:#x}")
                    } else {
                        it.to_string()
                    }
                }));
            }
            Some((_, ends))
                if ends
                    .iter()
                    .any(|it| number(it).is_some() || it.parse::<f64>().is_ok()) =>
            {
                bail!(
                    "a range has a whole number at each end, as in `2..8`; list other values with commas"
                )
            }
            _ => values.push(item.to_owned()),
        }
        ensure!(
            values.len() <= MOST_COMBINATIONS,
            "give at most {} values",
            grouped(MOST_COMBINATIONS as u64)
        );
    }
    ensure!(
        BTreeSet::from_iter(&values).len() == values.len(),
        "it has a value twice"
    );
    Ok(Varied { name, values })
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
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Engine {
    /// The native engine where it is installed, can do all that is asked and cannot take ten
    /// seconds longer than the built-in one. Otherwise the built-in one.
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

impl Request {
    /// A new request for what was `given`.
    pub fn of(given: &Given) -> Result<Self> {
        let mut request = given.over(Self::default())?;
        request.decoding_flags = given.words::<Decoding>();
        if let (false, Ok(name)) = (given.has("engine"), std::env::var("RANDLAB_ENGINE")) {
            let known = "RANDLAB_ENGINE must be auto, builtin, native or both";
            request.engine = name.parse().ok().context(known)?;
        }
        let wants_seed = |origin: &Origin| matches!(origin, Origin::Generator(command) if shell::has_placeholder(command, SEED));
        let has_seeds = !request.seeds.is_empty() || request.vary.iter().any(|it| it.name == SEED);
        ensure!(
            has_seeds || !request.inputs.iter().any(wants_seed),
            "`--generator` has `{{{SEED}}}` in it; write a seed there, or give `randlab run` some with `--seeds 1..8`"
        );
        Ok(request)
    }

    /// For `--resume`: this request, which was made in the folder `made_in`, with what was `given`
    /// in its place. Fails if that changes what a resume must not.
    pub fn resumed(&self, made_in: &Path, given: &Given) -> Result<Self> {
        let (mut request, now) = (given.over(self.clone())?, given.over(Self::default())?);
        if let Some(method) = request.forbidden_change(self) {
            let flags = given.0.iter().filter(|(flag, _)| flag.method == method);
            let name = flags.map(|(flag, _)| flag.name.as_str()).next();
            bail!(
                "it had another `--{}`; leave that out, or start again with `--force`",
                name.unwrap_or(method)
            );
        }
        let directory = self.directory.as_deref().unwrap_or(made_in);
        let is_elsewhere = now.inputs.is_empty() && directory != std::env::current_dir()?;
        ensure!(
            !is_elsewhere || self.inputs.is_empty() || directory.is_dir(),
            "`{}`, where it was started, is gone; name the input again",
            directory.display()
        );
        request.directory = is_elsewhere.then(|| directory.to_owned());
        let earlier_root = self.tools_root.as_ref().map(|root| directory.join(root));
        request.tools_root =
            (now.tools_root.map(std::path::absolute).transpose()?).or(earlier_root);
        // Arguments for `sbatch` add up, and go with the executor that they were given for.
        request.slurm_args = match now.executor {
            None => [self.slurm_args.clone(), now.slurm_args].concat(),
            Some(_) => now.slurm_args,
        };
        Ok(request)
    }

    /// The number of cores to use.
    pub fn threads(&self) -> usize {
        let all = || std::thread::available_parallelism().map_or(1, usize::from);
        self.jobs.filter(|&jobs| jobs > 0).unwrap_or_else(all)
    }

    pub fn asked(&self) -> Asked {
        Asked {
            bytes: self.choices.limits.bytes,
            time: self.choices.limits.time,
            silence: self.time_limit,
        }
    }

    pub fn is_for_slurm(&self) -> bool {
        self.executor == Some(Executor::Slurm)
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
                Origin::Generator(shell::in_directory(directory, command))
            }
            _ => origin.clone(),
        }
    }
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
        let inputs_are_all = inputs == request.inputs;
        let seeds = if inputs_are_all {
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
                streams: request.streams && inputs_are_all,
                seeds,
                tools_root: request.tools_root.as_ref().map(text),
                ..request.clone()
            }),
            ..self.clone()
        }
    }
}

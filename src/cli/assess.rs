//! `randlab assess`, `health` and `conditioning`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueHint;
use randlab_batteries::sp800_90b;
use randlab_core::Request;
use randlab_core::assess::{self, AssessJob, AssessRequest, Assessed, DEFAULT_ALPHA};
use randlab_core::request::{Engine, ExitPolicy};
use randlab_report::{PAGE_FILE, assessment as render};
use randlab_schema::assessment::Conditioner;
use randlab_schema::stats::entropy::Track;
use randlab_schema::{SCHEMA_VERSION, Verdict};
use randlab_system::Cancel;
use randlab_system::{Monitor, files};
use serde::Serialize;

use super::executor::Jobs;
use super::exit::Exit;
use super::inputs::{self, InputArgs};
use super::launch::Launch;
use super::signals;
use super::tools_root::ToolsRoot;
use super::values::{self, one_of};
use crate::ui;

const EXAMPLES: &str = "\
Examples:
  randlab assess noise.bin --format samples --bit-width 4 --claim 2
  randlab assess adc.csv --format ints --column value --bit-width 12
  randlab assess cold.bin hot.bin --bit-width 1 --claim 0.8 --restart restarts/ --out lab

Exit codes:
  0 pass, 1 fail, 2 wrong usage or unreadable input, 3 inconclusive, 130 interrupted";

/// The flags that `assess` and `health` share.
#[derive(clap::Args)]
struct SourceArgs {
    /// The health tests' chance of a false alarm [default: 2^-20]
    #[arg(long, value_name = "P", value_parser = values::alpha)]
    alpha: Option<f64>,

    /// How much of each input to read [default: all of a file; of a live source 1,000,000 samples,
    /// or for `health` 100,000,000 of a pipe or generator]
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    bytes: Option<u64>,

    /// Give up on a live source that is silent for this long: 90, 30s, 10m
    #[arg(long, value_name = "T", value_parser = values::duration)]
    timeout: Option<Duration>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    inputs: InputArgs,
}

impl SourceArgs {
    fn request(&self) -> Request {
        let mut request = self.inputs.added_to(Request::default());
        (request.choices.limits.bytes, request.time_limit) = (self.bytes, self.timeout);
        request
    }
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("paths", |paths| paths.help("The raw samples: a file, a device, or `-` for standard input. Several, or a folder, are conditions such as temperatures, and the worst counts")))]
pub struct AssessArgs {
    /// The min-entropy that is claimed, in bits a sample
    #[arg(long, value_name = "H", value_parser = values::entropy)]
    claim: Option<f64>,

    /// 1,000 restarts of 1,000 samples, in the captures' format: one file, or a folder with a file
    /// for each restart
    #[arg(long, value_name = "FILE|FOLDER", value_hint = ValueHint::AnyPath)]
    restart: Option<PathBuf>,

    /// `iid` claims that the samples are independent and identically distributed, and tests that
    #[arg(long, default_value = "non-iid", value_parser = one_of::<Track>(), ignore_case = true)]
    track: Track,

    /// A conditioning component's bits in, bits out and narrowest width inside
    #[arg(long, value_name = "N_IN,N_OUT,WIDTH", value_parser = values::conditioner)]
    conditioner: Option<Conditioner>,

    /// That component's output, if it is not a vetted one
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    conditioned: Option<PathBuf>,

    /// Find which bits of each sample to keep. Samples wider than 8 bits get this anyway
    #[arg(long)]
    sweep: bool,

    /// The folder for the results [default: a new dated folder under results/]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    out: Option<PathBuf>,

    /// Replace an earlier assessment in that folder
    #[arg(long)]
    force: bool,

    /// `both` confirms the figures with NIST's tool; `auto` is the built-in engine
    #[arg(long, env = "RANDLAB_ENGINE", default_value = "auto", value_parser = one_of::<Engine>(), ignore_case = true)]
    engine: Engine,

    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    tools_root: ToolsRoot,

    #[command(flatten)]
    source: SourceArgs,
}

impl AssessArgs {
    /// The job that the flags ask for. It may still lack an input, and has no monitor.
    pub fn job(&self, launch: &Launch) -> AssessJob {
        AssessJob {
            request: AssessRequest {
                data: Request {
                    engine: self.engine,
                    jobs: self.jobs.jobs,
                    tools_root: self.tools_root.tools_root.clone(),
                    ..self.source.request()
                },
                claim: self.claim,
                restart: self.restart.clone(),
                track: self.track,
                alpha: self.source.alpha.unwrap_or(DEFAULT_ALPHA),
                conditioner: self.conditioner,
                conditioned: self.conditioned.clone(),
                sweep: self.sweep,
            },
            out: self.out.clone(),
            replace: self.force,
            command: launch.command(),
            monitor: Monitor::default(),
        }
    }

    pub fn execute(self, launch: &Launch, cancel: &Cancel) -> Result<Exit> {
        signals::cancel_on_hangup(cancel)?;
        let mut job = self.job(launch);
        job.monitor = ui::monitor(cancel);
        let captures = &mut job.request.data.inputs;
        if captures.is_empty() {
            captures.extend(inputs::implied(cancel).ok());
        }
        let Assessed { assessment, folder } = job.run()?;
        if self.source.json {
            assessment.warnings.iter().for_each(ui::warn);
            ui::print(files::to_json(&assessment)?)?;
        } else {
            let [page, submission] =
                [PAGE_FILE, "submission/"].map(|name| ui::printable(folder.join(name).display()));
            ui::print(format!(
                "{}\nReport: {page}\nFor a lab: {submission}\n",
                render::terminal(&assessment)
            ))?;
        }
        Ok(exit(assessment.verdict))
    }
}

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.help("Samples to run the tests on: a file, a device, or `-` for standard input")))]
#[command(
    after_help = "Examples:\n  randlab health --claim 0.8 --bit-width 1\n  randlab health /dev/hwrng --claim 6 --bytes 10MB"
)]
pub struct HealthArgs {
    /// The min-entropy that is claimed, in bits a sample
    #[arg(long, value_name = "H", value_parser = values::entropy)]
    claim: f64,

    #[command(flatten)]
    source: SourceArgs,
}

impl HealthArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<Exit> {
        let alpha = self.source.alpha.unwrap_or(DEFAULT_ALPHA);
        let request = self.source.request();
        if request.inputs.is_empty() && inputs::is_piped()? {
            ui::note("these are the cutoffs alone; to run the tests on standard input, give `-`");
        }
        let health = assess::health(&request, self.claim, alpha, &ui::monitor(cancel))?;
        print(&health, self.source.json, render::health_terminal)?;
        Ok(match health.run {
            _ if cancel.is_requested() => Exit::Interrupted,
            Some(run) => exit(run.verdict),
            None => Exit::Success,
        })
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  randlab conditioning --conditioner 512,256,256 --h-in 320")]
pub struct ConditioningArgs {
    /// The component's bits in, bits out and narrowest width inside
    #[arg(long, value_name = "N_IN,N_OUT,WIDTH", value_parser = values::conditioner)]
    conditioner: Conditioner,

    /// The entropy of its whole input, in bits
    #[arg(long, value_name = "H", value_parser = values::entropy)]
    h_in: f64,

    /// For a component that is not vetted: the estimate for one bit of its output
    #[arg(long, value_name = "H", value_parser = values::entropy)]
    h_prime: Option<f64>,

    /// The width of a raw sample, for counting the samples that full entropy needs
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=256))]
    bit_width: u32,

    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl ConditioningArgs {
    pub fn execute(self) -> Result<()> {
        let n_in = self.conditioner.n_in;
        ensure!(
            self.h_in <= f64::from(n_in),
            "an input of {n_in} bits cannot hold the `--h-in` of {}",
            self.h_in
        );
        ensure!(
            self.h_prime <= Some(1.0),
            "`--h-prime` is for one bit, so it is at most 1"
        );
        let found =
            sp800_90b::conditioning(self.conditioner, self.h_in, self.h_prime, self.bit_width);
        print(&found, self.json, render::conditioning_terminal)
    }
}

fn print<T: Serialize>(result: &T, json: bool, text: fn(&T) -> String) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        schema_version: u32,
        #[serde(flatten)]
        result: &'a T,
    }
    Ok(ui::print(match json {
        true => files::to_json(&Versioned {
            schema_version: SCHEMA_VERSION,
            result,
        })?,
        false => text(result),
    })?)
}

fn exit(verdict: Verdict) -> Exit {
    Exit::of(verdict, false, ExitPolicy::default())
}

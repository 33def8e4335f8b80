//! `randlab assess`, `health` and `conditioning`.

use anyhow::{Context, Result, ensure};
use randlab_batteries::sp800_90b;
use randlab_core::assess::{self, Assessed};
use randlab_core::request::ExitPolicy;
use randlab_options::Command;
use randlab_report::{PAGE_FILE, assessment as render};
use randlab_schema::assessment::Conditioner;
use randlab_schema::{SCHEMA_VERSION, Verdict};
use randlab_system::{Cancel, files};
use serde::Serialize;

use super::exit::Exit;
use super::inputs;
use super::launch::Launch;
use crate::flags::{Flags, PATHS};
use crate::{jobs, ui};

const EXAMPLES: &str = "\
Examples:
  randlab assess noise.bin --format samples --bit-width 4 --claim 2
  randlab assess adc.csv --format ints --column value --bit-width 12
  randlab assess cold.bin hot.bin --bit-width 1 --claim 0.8 --restart restarts/ --out lab

Exit codes:
  0 pass, 1 fail, 2 wrong usage or unreadable input, 3 inconclusive, 130 interrupted";

const BYTES: &str = "How much of each input to read, or `all` [default: all of a file; of a live source \
                     1,000,000 samples, or for `health` 100,000,000 of a pipe or generator]";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("bytes", |bytes| bytes.help(BYTES).help_heading("Input")))]
#[command(mut_arg("engine", |engine| engine.help("`both` confirms the figures with NIST's tool; `auto` is the built-in engine [one of: auto, builtin, native, both]")))]
#[command(mut_arg(PATHS, |paths| paths.help("The raw samples: a file, a device, or `-` for standard input. Several, or a folder, are conditions such as temperatures, and the worst counts")))]
pub struct AssessArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    flags: Flags<{ Command::Assess as usize }>,
}

impl AssessArgs {
    pub fn execute(self, launch: &Launch, cancel: &Cancel) -> Result<Exit> {
        randlab_system::signals::cancel_on_hangup(cancel)?;
        let mut job = jobs::assess(&self.flags.0)?;
        (job.command, job.monitor) = (launch.command(), ui::monitor(cancel));
        let captures = &mut job.request.data.inputs;
        if captures.is_empty() {
            captures.extend(inputs::implied(cancel).ok());
        }
        let Assessed { assessment, folder } = job.run()?;
        if self.json {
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
#[command(mut_arg("bytes", |bytes| bytes.help(BYTES).help_heading("Input")))]
#[command(mut_arg(PATHS, |paths| paths.help("Samples to run the tests on: a file, a device, or `-` for standard input")))]
#[command(
    after_help = "Examples:\n  randlab health --claim 0.8 --bit-width 1\n  randlab health /dev/hwrng --claim 6 --bytes 10MB"
)]
pub struct HealthArgs {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    flags: Flags<{ Command::Health as usize }>,
}

impl HealthArgs {
    pub fn execute(self, cancel: &Cancel) -> Result<Exit> {
        let asked = jobs::assess(&self.flags.0)?.request;
        let claim = asked
            .claim
            .context("give the min-entropy that is claimed, in bits a sample, with `--claim`")?;
        let (request, alpha) = (asked.data, asked.alpha);
        if request.inputs.is_empty() && inputs::is_piped()? {
            ui::note("these are the cutoffs alone; to run the tests on standard input, give `-`");
        }
        let health = assess::health(&request, claim, alpha, &ui::monitor(cancel))?;
        print(&health, self.json, render::health_terminal)?;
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
    #[arg(long, value_name = "N_IN,N_OUT,WIDTH", value_parser = assess::conditioner)]
    conditioner: Conditioner,

    /// The entropy of its whole input, in bits
    #[arg(long, value_name = "H", value_parser = assess::entropy)]
    h_in: f64,

    /// For a component that is not vetted: the estimate for one bit of its output
    #[arg(long, value_name = "H", value_parser = assess::entropy)]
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

//! Running NIST's three programs.

use std::collections::BTreeSet;

use randlab_batteries::sp800_90b::Samples;
use randlab_parsers::entropy::{self as parser, InputSize, Parsed};
use randlab_schema::stats::entropy::{Assessed, Estimates, Iid, Origin, Restart, Track};
use randlab_system::{ExitReason, Stdin};

use super::measured::Measured;
use crate::context::{EngineContext, Failure, Finished};
use crate::{Installed, NativeEngine, VersionProbe};

pub const ENGINE: NativeEngine = NativeEngine {
    name: "NIST SP 800-90B EntropyAssessment",
    dependency: "sp800-90b",
    programs: &["ea_non_iid", "ea_iid", "ea_restart"],
    other_files: &[],
    version_probe: Some(VersionProbe {
        args: &["--version"],
        pattern: r"\b(\d+\.\d+\.\d+)\b",
    }),
};

/// How the programs exit after an error, but also on constant data and a failed restart test.
const ERROR_EXIT: ExitReason = ExitReason::Exited(255);

/// The CPU seconds that the programs can take on `samples` that repeat. The time of their LRS
/// estimate grows with the square of the longest repeat: two recorded runs on repeating data
/// extrapolate to an hour for a million samples.
pub fn seconds_on_repeats(samples: usize) -> f64 {
    3600.0 * (samples as f64 / 1e6).powi(2)
}

/// The same for the IID tests on `samples` that are not IID, which can need all 10,000 shuffles.
/// A run on a million such samples took 160 times the 25 s of IID ones.
pub fn seconds_if_not_iid(samples: usize) -> f64 {
    4000.0 * samples as f64 / 1e6
}

/// One run of one program. Its files under `raw/` start with `prefix`.
pub struct Call<'a> {
    engine: &'a Installed,
    context: &'a EngineContext<'a>,
    samples: &'a Samples,
    prefix: &'a str,
}

impl<'a> Call<'a> {
    pub fn new(
        engine: &'a Installed,
        context: &'a EngineContext<'a>,
        samples: &'a Samples,
        prefix: &'a str,
    ) -> Self {
        Self {
            engine,
            context,
            samples,
            prefix,
        }
    }

    pub fn non_iid(&self, origin: Origin) -> Result<Measured<Estimates>, Failure> {
        let mode = match origin {
            Origin::Raw => "-i",
            Origin::Conditioned => "-c",
        };
        let finished = self.run("ea_non_iid", &[mode, "-a"], None)?;
        let parsed = parser::non_iid(&finished.stdout, self.size(), origin);
        self.conclude(&finished, parsed, |_| false)
    }

    pub fn iid(&self) -> Result<Measured<Iid>, Failure> {
        let finished = self.run("ea_iid", &["-i", "-a"], None)?;
        self.conclude(
            &finished,
            parser::iid(&finished.stdout, self.size()),
            |_| false,
        )
    }

    pub fn restart(&self, h_i: f64, track: Track) -> Result<Measured<Restart>, Failure> {
        let mode = match track {
            Track::NonIid => "-n",
            Track::Iid => "-i",
        };
        let distinct = BTreeSet::from_iter(self.samples.values()).len();
        // The program deals with constant data before it comes to this limit.
        if distinct > 1 && h_i.exp2() > distinct as f64 {
            return Err(Failure::new(format!(
                "`ea_restart` aborts unless the data has at least 2^H_I distinct values. H_I is \
                 {h_i}, but {distinct} values can hold at most {:.3} bits; check H_I, or use \
                 `--engine builtin`",
                (distinct as f64).log2()
            )));
        }
        let finished = self.run("ea_restart", &[mode], Some(h_i))?;
        let parsed = parser::restart(&finished.stdout, self.samples.width(), h_i, track);
        self.conclude(&finished, parsed, |restart| {
            restart.validated() != Some(true)
        })
    }

    fn size(&self) -> InputSize {
        InputSize {
            samples: self.samples.values().len(),
            width: self.samples.width(),
        }
    }

    fn run(&self, program: &str, mode: &[&str], h_i: Option<f64>) -> Result<Finished, Failure> {
        const INPUT: &str = "samples.bin";

        fs_err::write(self.context.scratch().join(INPUT), self.samples.values())?;
        let mut command = self.engine.command(program);
        // Exactly two `v`s print every figure in full.
        command.args(mode).args(["-vv", "-o"]);
        command.arg((self.context.raw()).join(format!("{}result.json", self.prefix)));
        command.args([INPUT, &self.samples.width().to_string()]);
        command.args(h_i.map(|h_i| h_i.to_string()));
        command.env("OMP_NUM_THREADS", self.context.threads().to_string());
        self.context.run(command, Stdin::Empty, self.prefix)
    }

    /// Reads the output and the exit code together. `explains_exit` says whether a result explains [`ERROR_EXIT`].
    fn conclude<T>(
        &self,
        finished: &Finished,
        parsed: Parsed<T>,
        explains_exit: impl Fn(&T) -> bool,
    ) -> Result<Measured<T>, Failure> {
        let explained = match &parsed {
            Ok(partial) if partial.error.is_none() => match &partial.finished {
                Assessed::Constant => true,
                Assessed::Varied(found) => explains_exit(found),
            },
            Ok(_) => false,
            Err(error) => matches!(error, randlab_parsers::ParseError::Reported(_)),
        };
        let mut exit = finished.require_success();
        match (finished.reason, &mut exit) {
            (ERROR_EXIT, _) if explained => exit = Ok(()),
            (ExitReason::Signalled(_), Err(Failure(message))) => {
                message.push_str("; it aborts on some data that `--engine builtin` can assess");
            }
            _ => {}
        }
        let partial = match parsed {
            Ok(partial) => partial,
            Err(error) => return exit.and(Err(error.into())),
        };
        let errors = exit.err().map(|Failure(message)| message).into_iter();
        let errors = Vec::from_iter(errors.chain(partial.error.map(|error| error.to_string())));
        errors.iter().for_each(|error| self.context.error(error));
        Ok(Measured {
            found: partial.finished,
            complete: errors.is_empty(),
        })
    }
}

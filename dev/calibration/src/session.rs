//! Running trials, each in a process of its own.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use fs_err::File;
use randlab_schema::{SCHEMA_VERSION, SuiteAlone, Summary, Verdict};
use randlab_sources::TestSource;
use serde::{Deserialize, Serialize};

use crate::Trial;
use crate::log::{self, Log};

/// One line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub schema_version: u32,
    #[serde(flatten)]
    pub trial: Trial,
    pub verdict: Verdict,
    /// The suite and statistic that decided a `fail` or `suspect`.
    pub cause: Option<String>,
    pub suites_alone: Vec<SuiteAlone>,
}

/// The records of a log, which may not exist yet. A last line that was cut short is left out.
pub fn read_log(path: &Path) -> Result<Vec<Record>> {
    log::read(path)
}

/// Where and for how long trials run.
pub struct Session {
    pub binary: PathBuf,
    pub log: PathBuf,
    pub workers: usize,
    /// No trial starts after this time.
    pub budget: Option<Duration>,
    /// For each suite of a trial. One that takes longer leaves its trial `inconclusive`.
    pub timeout: Option<Duration>,
}

impl Session {
    /// Runs the trials that the log lacks, and appends each as it ends.
    pub fn run(&self, trials: impl Iterator<Item = Trial> + Send) -> Result<()> {
        let done = read_log(&self.log)?.into_iter().map(|record| record.trial);
        let done: BTreeSet<_> = done.collect();
        let log = Log::open(&self.log)?;

        let started = Instant::now();
        let in_time = |_: &Trial| self.budget.is_none_or(|budget| started.elapsed() < budget);
        let missing = trials.filter(|trial| !done.contains(trial));
        let queue = Mutex::new(missing.take_while(in_time));
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let work = || -> Result<()> {
            while let Some(trial) = next() {
                let record = (self.try_once(&trial)).with_context(|| format!("{trial:?}"))?;
                log.append(&record)?;
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers: Vec<_> = (0..self.workers).map(|_| scope.spawn(work)).collect();
            (workers.into_iter())
                .try_for_each(|worker| worker.join().map_err(|_| anyhow!("a worker panicked"))?)
        })
    }

    fn try_once(&self, trial: &Trial) -> Result<Record> {
        let folder = tempfile::tempdir()?;
        let input = folder.path().join("input.bin");
        let source = trial.source.parse::<TestSource>()?.reader(trial.seed);
        let mut source = io::BufReader::with_capacity(1 << 20, source.take(trial.bytes));
        io::copy(&mut source, &mut File::create(&input)?)?;

        let mut command = Command::new(&self.binary);
        command.arg("run").arg(input).args(trial.study.arguments());
        command.args(
            self.timeout
                .map(|limit| format!("--timeout={}", limit.as_secs_f64())),
        );
        command.args(["--format", "raw", "--json", "--jobs", "1", "--out"]);
        let output = (command.arg(folder.path().join("out")).output())
            .with_context(|| format!("`{}` could not be run", self.binary.display()))?;
        let said = String::from_utf8_lossy(&output.stderr);
        let summary: Summary = serde_json::from_slice(&output.stdout)
            .with_context(|| format!("no summary was printed ({}): {said}", output.status))?;
        // A missing engine would otherwise fill the log with runs that tested nothing.
        if trial.study.is_of_good() && summary.judgement.statistics_weighed == 0 {
            bail!("{}\n{said}", summary.judgement.headline);
        }
        let strongest = summary.judgement.reasons.first();
        Ok(Record {
            schema_version: SCHEMA_VERSION,
            trial: trial.clone(),
            verdict: summary.verdict,
            cause: strongest
                .map(|reason| format!("{}: {}", reason.suite, reason.evidence.statistic)),
            suites_alone: summary.judgement.suites_alone,
        })
    }
}

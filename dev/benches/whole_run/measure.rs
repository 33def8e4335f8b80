//! Runs the command, and prints a figure beside its target.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use randlab_testkit::TestSource;
use randlab_testkit::bench::{Usage, usage};
use tempfile::TempDir;

pub const STREAM_BYTES: u64 = 125_000;

pub struct Bench {
    pub folder: TempDir,
    pub yardstick: Duration,
}

impl Bench {
    pub fn input(&self, source: TestSource, bytes: u64, seed: u64) -> PathBuf {
        let path = self.folder.path().join("input.bin");
        let mut file = File::create(&path).unwrap();
        io::copy(&mut source.reader(seed).take(bytes), &mut file).unwrap();
        file.sync_all().unwrap();
        path
    }

    pub fn run(&self, input: &Path, flags: &str) -> Usage {
        let used = self.run_to_any_verdict(input, flags);
        assert_eq!(used.exit_code, 0, "the run was not whole: {flags}");
        used
    }

    pub fn run_to_any_verdict(&self, input: &Path, flags: &str) -> Usage {
        let out = tempfile::tempdir_in(self.folder.path()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_randlab"));
        command.arg("run").arg(input).arg("--out").arg(out.path());
        usage(
            command
                .args(["--engine", "builtin", "--exit-zero"])
                .args(flags.split(' ')),
        )
    }

    /// The run with the middle CPU time of three.
    pub fn typical(&self, input: &Path, flags: &str) -> Usage {
        middle((0..3).map(|_| self.run(input, flags)))
    }

    pub fn yardsticks(&self, used: Usage) -> f64 {
        used.cpu.div_duration_f64(self.yardstick)
    }
}

pub fn middle(runs: impl Iterator<Item = Usage>) -> Usage {
    let mut runs: Vec<Usage> = runs.collect();
    runs.sort_by_key(|used| used.cpu);
    runs[runs.len() / 2]
}

pub fn megabytes(used: Usage) -> f64 {
    used.peak_bytes as f64 / 1e6
}

pub fn at_most(what: &str, figure: f64, target: f64) {
    row(what, figure, &format!("at most {target}"), figure <= target);
}

pub fn at_least(what: &str, figure: f64, target: f64) {
    row(
        what,
        figure,
        &format!("at least {target}"),
        figure >= target,
    );
}

pub fn row(what: &str, figure: f64, target: &str, met: bool) {
    println!(
        "  {what:62}{figure:10.2}  {target:14}{}",
        if met { "" } else { "MISSED" }
    );
}

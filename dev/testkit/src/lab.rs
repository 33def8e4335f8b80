//! A private folder in which the randlab binary runs, with only the engines that a test gives it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::TestSource;

/// The working directory, `PATH`, tools root and data directory of one test.
pub struct Lab {
    folder: TempDir,
    binary: PathBuf,
}

impl Lab {
    /// Pass `env!("CARGO_BIN_EXE_randlab")`.
    pub fn new(binary: &str) -> Self {
        let lab = Self {
            folder: tempfile::tempdir().unwrap(),
            binary: binary.into(),
        };
        fs::create_dir(lab.path("bin")).unwrap();
        lab
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Writes a file, and any folders above it.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes `input.bin` with the bytes that the recordings were made on.
    pub fn input(&self, source: TestSource, bytes: usize) -> PathBuf {
        self.write("input.bin", source.bytes(bytes, 1))
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn json(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    /// Puts a shell script on the lab's `PATH`. It stops at the first command that fails, has the
    /// system's own `PATH`, and finds the lab in `$LAB` and the recordings in `$FIXTURES`.
    #[cfg(unix)]
    pub fn stand_in(&self, program: &str, script: &str) {
        let (lab, fixtures) = (self.folder.path().display(), crate::fixture(""));
        let (path, fixtures) = (std::env::var("PATH").unwrap(), fixtures.display());
        let header =
            format!("#!/bin/sh\nset -eu\nPATH='{path}' LAB='{lab}' FIXTURES='{fixtures}'\n");
        let draft = self.write("stand-in.sh", header + script);
        // A script that this process had open for writing cannot be run while another test forks.
        let target = self.path("bin").join(program);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        let installed = Command::new("install")
            .args([&draft, &target])
            .status()
            .unwrap();
        assert!(installed.success());
    }

    /// Puts a program of this machine on the lab's `PATH`. It must be installed.
    #[cfg(unix)]
    pub fn use_real(&self, program: &str) {
        let folders = std::env::var_os("PATH").unwrap();
        let real = std::env::split_paths(&folders)
            .map(|folder| folder.join(program))
            .find(|path| path.is_file())
            .unwrap_or_else(|| panic!("this test needs `{program}` on PATH"));
        std::os::unix::fs::symlink(real, self.path("bin").join(program)).unwrap();
    }

    /// The binary, set up to see nothing outside the lab.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .current_dir(self.folder.path())
            .stdin(Stdio::null())
            .env_clear();
        command
            .env("PATH", self.path("bin"))
            .env("HOME", self.path("home"));
        command.env("RANDLAB_TOOLS_ROOT", self.path("tools"));
        command.env("RANDLAB_DATA_DIR", self.path("data"));
        // Windows needs the first to start a program, and has no temporary folder without the second.
        let kept = ["SystemRoot", "TMP"].into_iter().filter(|_| cfg!(windows));
        command.envs(kept.filter_map(|name| Some((name, std::env::var_os(name)?))));
        command
    }

    /// Runs randlab with arguments that are split at spaces.
    pub fn randlab(&self, arguments: &str) -> Ran {
        self.command()
            .args(arguments.split_whitespace())
            .output()
            .unwrap()
            .into()
    }

    /// Runs one suite on `input.bin` into `out/`, and returns the exit code and its first result.
    pub fn run_suite(&self, suite: &str, arguments: &str) -> (i32, Value) {
        let ran = self.randlab(&format!(
            "run input.bin --out out --force --suite {suite} {arguments}"
        ));
        assert!(
            ran.code != 2 && Path::exists(&self.path("out/manifest.json")),
            "{ran:#?}"
        );
        (
            ran.code,
            self.json("out/manifest.json")["results"][0].take(),
        )
    }
}

/// What a run of the binary printed.
#[derive(Debug)]
pub struct Ran {
    /// -1 if it was killed.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    /// Asserts that stdout or stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(
            said,
            "no {text:?} in stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

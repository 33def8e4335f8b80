//! What an adapter works with while one engine runs: the input, two folders and child processes.

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use fs_err::File;
use randlab_batteries::{Control, Stopped};
use randlab_schema::text::{counted, roughly, rounded_time};
use randlab_schema::{Block, CommandRecord, SuiteResult, ValueModel};
use randlab_system::{Cancel, ExitReason, Job, READ_BYTES, Stdin, words};
use serde::{Deserialize, Serialize};

use crate::parts::{PartOutput, Parts};
use crate::request::StreamLimits;
use crate::shared_estimates::SharedEstimates;

/// The most that is kept of each of a child's stdout and stderr.
const OUTPUT_CAP: u64 = 16 << 20;

/// A stream from its first byte. It ends with an error if what came before cannot pass.
pub type Blocks = Box<dyn Iterator<Item = io::Result<Block>> + Send>;

/// The packed bit stream of a task.
#[derive(Clone, Copy)]
pub enum Data<'a> {
    /// A seekable file, by its absolute path.
    File(&'a Path),
    Stream(&'a dyn Stream),
}

/// A task's feed, and the place where a streaming engine keeps its state.
pub trait Stream: Sync {
    /// A suite calls this once, or once for each of its [`Parts`].
    fn start(&self) -> io::Result<Blocks>;

    /// What the words of its blocks were made from, if they have any.
    fn values(&self) -> Option<ValueModel>;

    /// What an earlier attempt saved. The blocks end before its length unless they are the same.
    fn saved(&self) -> Option<(Reached, Vec<u8>)>;

    fn save(&self, reached: Reached, state: &[u8]) -> io::Result<()>;

    /// Whether a later command could go on after so many bytes, where the blocks have ended.
    fn may_go_on(&self, bytes: u64) -> bool;
}

/// How far a streaming engine has come, over all attempts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Reached {
    pub bytes: u64,
    pub time: Duration,
}

/// Where and within what limits a suite runs.
pub struct TaskContext<'a> {
    pub data: Data<'a>,
    /// An empty folder, by its absolute path, that is thrown away afterwards.
    pub scratch: &'a Path,
    /// An empty folder, by its absolute path, whose files are kept as `raw/SUITE/`.
    pub raw: &'a Path,
    pub threads: usize,
    /// For each engine. By default it follows from the suite's estimate.
    pub time_limit: Option<Duration>,
    pub cancel: &'a Cancel,
    /// Hears the share of the work that is done, from 0 to 1.
    pub progress: &'a (dyn Fn(f64) + Sync),
    /// Hears a line at each checkpoint of a streaming engine, and the time that slow tests have left.
    pub checkpoint: &'a (dyn Fn(&str) + Sync),
    /// Keeps the suite's parts as they end. Without it, they are all run and none is kept.
    pub parts: Option<&'a dyn Parts>,
    /// What the other suites on this input have already counted, if there are any.
    pub estimates: Option<&'a SharedEstimates>,
}

/// Why an engine gave no statistics.
#[derive(Debug)]
pub(crate) struct Failure(pub String);

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// What a child left behind.
pub(crate) struct Finished {
    program: String,
    pub reason: ExitReason,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Fails unless the program exited with 0, which alone proves nothing about its output.
    pub fn require_success(&self) -> Result<(), Failure> {
        if self.reason.is_success() {
            return Ok(());
        }
        let lines = self.stderr.lines().rev().chain(self.stdout.lines().rev());
        let last_line = (lines.map(str::trim)).find(|line| line.contains(char::is_alphabetic));
        let last_line = last_line.map_or(String::new(), |line| format!(": {line:.300}"));
        Err(Failure(format!(
            "`{}` {}{last_line}",
            self.program, self.reason
        )))
    }
}

/// One engine's run. It can be shared between threads.
pub(crate) struct EngineContext<'a> {
    task: &'a TaskContext<'a>,
    scratch: PathBuf,
    raw: PathBuf,
    started: Instant,
    time_limit: Duration,
    limits: StreamLimits,
    result: Mutex<SuiteResult>,
    shortfall: OnceLock<String>,
}

impl<'a> EngineContext<'a> {
    /// `raw` is the folder for the files to keep. Commands, warnings and errors go to `result`.
    pub fn new(
        task: &'a TaskContext<'a>,
        raw: PathBuf,
        time_limit: Duration,
        limits: StreamLimits,
        result: SuiteResult,
    ) -> Self {
        let scratch = task.scratch.join(result.engine.kind.to_string());
        Self {
            task,
            scratch,
            raw,
            started: Instant::now(),
            time_limit,
            limits,
            result: Mutex::new(result),
            shortfall: OnceLock::new(),
        }
    }

    pub fn create_folders(&self) -> io::Result<()> {
        fs_err::create_dir_all(&self.scratch)?;
        fs_err::create_dir_all(&self.raw)
    }

    /// The result so far, with the time that it took.
    pub fn into_result(self) -> SuiteResult {
        let mut result = self
            .result
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        result.timings.seconds = self.started.elapsed().as_secs_f64();
        result
    }

    /// A private folder that is thrown away. Children start in it unless told otherwise.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    /// The folder whose files are kept.
    pub fn raw(&self) -> &Path {
        &self.raw
    }

    pub fn estimates(&self) -> Option<&SharedEstimates> {
        self.task.estimates
    }

    /// The threads that the task may use.
    pub fn threads(&self) -> usize {
        self.task.threads
    }

    /// The input itself, which may be longer than the suite needs and must only be read.
    pub fn input_path(&self) -> Result<&Path, Failure> {
        match self.task.data {
            Data::File(path) => Ok(path),
            Data::Stream(_) => Err(Failure::new("this suite cannot read a live stream")),
        }
    }

    /// Up to `bytes` bytes from the start of the input, for [`Stdin::Feed`].
    pub fn reader(&self, bytes: u64) -> Result<Box<dyn BufRead + Send>, Failure> {
        let input: Box<dyn Read + Send> = match self.task.data {
            Data::File(path) => Box::new(File::open(path)?),
            Data::Stream(stream) => Box::new(BlockReader(stream.start()?, Block::default(), 0)),
        };
        Ok(Box::new(BufReader::with_capacity(
            READ_BYTES,
            input.take(bytes),
        )))
    }

    /// The input as a stream, which may be longer than the suite needs. A run gives a feed to every
    /// suite that asks for this, so a file is a short one, such as that of a known answer.
    pub fn blocks(&self) -> Result<Blocks, Failure> {
        match self.task.data {
            Data::Stream(stream) => Ok(stream.start()?),
            Data::File(path) => {
                let bytes = fs_err::read(path)?.into();
                Ok(Box::new(
                    [Ok(Block {
                        bytes,
                        ..Block::default()
                    })]
                    .into_iter(),
                ))
            }
        }
    }

    pub fn stream(&self) -> Option<&dyn Stream> {
        match self.task.data {
            Data::Stream(stream) => Some(stream),
            Data::File(_) => None,
        }
    }

    /// Fills `buffer` from byte `offset` of the input.
    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Failure> {
        Ok(self
            .open_range(offset, buffer.len() as u64)?
            .read_exact(buffer)?)
    }

    /// Copies a part of the input to the file `name` in the scratch folder.
    pub fn private_copy(&self, name: &str, offset: u64, bytes: u64) -> Result<PathBuf, Failure> {
        let path = self.scratch.join(name);
        io::copy(
            &mut self.open_range(offset, bytes)?,
            &mut File::create(&path)?,
        )?;
        Ok(path)
    }

    fn open_range(&self, offset: u64, bytes: u64) -> Result<io::Take<File>, Failure> {
        self.check()?;
        let mut file = File::open(self.input_path()?)?;
        let end = offset.saturating_add(bytes);
        if file.metadata()?.len() < end {
            let (path, end) = (file.path().display(), counted(end, "byte"));
            return Err(Failure(format!(
                "`{path}` no longer holds {end}; was it changed during the run?"
            )));
        }
        file.seek(SeekFrom::Start(offset))?;
        Ok(file.take(bytes))
    }

    /// Runs a child and records it. Its output is kept as `{prefix}stdout.txt` and
    /// `{prefix}stderr.txt`, so each child needs its own prefix. A crash, flood or time-out is
    /// not a failure here, so that the rows that did finish can be read.
    pub fn run(
        &self,
        mut command: Command,
        stdin: Stdin,
        prefix: &str,
    ) -> Result<Finished, Failure> {
        self.check()?;
        if command.get_current_dir().is_none() {
            command.current_dir(&self.scratch);
        }
        let argv = words(&command);
        let program = Path::new(command.get_program())
            .file_name()
            .unwrap_or_default();
        let program = program.display().to_string();
        let [stdout, stderr] =
            ["stdout", "stderr"].map(|name| self.raw.join(format!("{prefix}{name}.txt")));
        let job = Job {
            command,
            stdin,
            stdout: stdout.clone(),
            stderr: stderr.clone(),
            output_cap: OUTPUT_CAP,
            time_limit: self.time_limit.saturating_sub(self.started.elapsed()),
        };
        let exit = job.run(self.task.cancel)?;
        let (exit_code, seconds) = (exit.reason.code(), exit.elapsed.as_secs_f64());
        self.result().commands.push(CommandRecord {
            argv,
            exit_code,
            seconds,
        });
        // Whether a short input was enough for the engine shows in its output.
        let is_fault = |error: &io::Error| error.kind() != io::ErrorKind::UnexpectedEof;
        if let Some(error) = exit.feed_error.filter(is_fault) {
            self.error(format!("the input could not be read to its end: {error}"));
        }
        let text =
            |path| fs_err::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ok(Finished {
            program,
            reason: exit.reason,
            stdout: text(stdout)?,
            stderr: text(stderr)?,
        })
    }

    /// Runs one of the suite's [`Parts`], unless that was done earlier or is done elsewhere. `run`
    /// gets a context of its own, whose errors go to the output and whose files are not kept.
    pub fn part(
        &self,
        number: u32,
        run: impl FnOnce(&EngineContext) -> Result<Finished, Failure>,
    ) -> PartOutput {
        let settled = self.task.parts.and_then(|parts| parts.settled(number));
        let output = settled.unwrap_or_else(|| {
            let (suite, engine) = {
                let result = self.result();
                (result.suite, result.engine.clone())
            };
            let own = Self {
                scratch: self.scratch.clone(),
                raw: self.scratch.clone(),
                result: Mutex::new(SuiteResult::empty(suite, engine)),
                shortfall: OnceLock::new(),
                ..*self
            };
            let texts = run(&own).map(|child| (child.stdout, child.stderr));
            let (stdout, stderr) = texts
                .map_err(|error| own.error(error.0))
                .unwrap_or_default();
            let result = own.into_result();
            let output = PartOutput {
                stdout,
                stderr,
                commands: result.commands,
                errors: result.errors,
            };
            if let Some(parts) = self.task.parts.filter(|_| !self.is_cancelled())
                && let Err(error) = parts.save(number, &output)
            {
                self.warn(error.to_string());
            }
            output
        });
        self.result().commands.extend_from_slice(&output.commands);
        output
    }

    /// Adds a warning that only this engine has cause for.
    pub fn warn(&self, warning: impl Into<String>) {
        self.result().warnings.push(warning.into());
    }

    /// Makes the status `error`, while the statistics that are returned are kept.
    pub fn error(&self, error: impl ToString) {
        self.result().add_error(error);
    }

    /// Says that less was tested than was asked for, so the result is whole but cannot pass.
    pub fn fall_short(&self, reason: String) {
        self.shortfall.get_or_init(|| reason);
    }

    pub fn shortfall(&self) -> Option<String> {
        self.shortfall.get().cloned()
    }

    pub fn limits(&self) -> StreamLimits {
        self.limits
    }

    pub fn checkpoint(&self, line: &str) {
        (self.task.checkpoint)(line);
    }

    pub fn is_cancelled(&self) -> bool {
        self.task.cancel.is_requested()
    }

    pub fn is_overdue(&self) -> bool {
        self.started.elapsed() > self.time_limit
    }

    fn result(&self) -> MutexGuard<'_, SuiteResult> {
        self.result.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Blocks as bytes, with the current block and how much of it has been read.
struct BlockReader(Blocks, Block, usize);

impl Read for BlockReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(blocks, block, taken) = self;
        if *taken == block.len() {
            (*block, *taken) = (blocks.next().transpose()?.unwrap_or_default(), 0);
        }
        let count = (&block[*taken..]).read(buffer)?;
        *taken += count;
        Ok(count)
    }
}

impl Control for EngineContext<'_> {
    fn check(&self) -> Result<(), Stopped> {
        if self.is_cancelled() || self.is_overdue() {
            return Err(Stopped);
        }
        Ok(())
    }

    fn progress(&self, share: f64) {
        (self.task.progress)(share);
    }

    fn time_left(&self, likely: Duration, most: Duration, others_follow: bool) {
        let (likely, most) = (
            roughly(likely.as_secs_f64()),
            rounded_time(most.as_secs_f64()),
        );
        let then = if others_follow {
            "; other tests follow them"
        } else {
            ""
        };
        self.checkpoint(&format!(
            "the tests that are still open will take {likely} more, and {most} at most{then}"
        ));
    }
}

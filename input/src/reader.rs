//! The undecoded bytes of a file, device, pipe or generator.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use randlab_supervisor::{Cancel, ExitReason, Interruptible, Producer};

/// What sort of thing is being read.
#[derive(Clone, Debug)]
pub enum Kind {
    /// `path` is missing where engines could not open the same bytes by name.
    File {
        length: u64,
        path: Option<PathBuf>,
    },
    Device {
        is_terminal: bool,
    },
    Pipe,
    Generator,
}

/// How a generator ended by itself.
pub struct GeneratorExit {
    reason: ExitReason,
    stderr: String,
}

impl GeneratorExit {
    pub fn is_failure(&self) -> bool {
        !self.reason.is_success()
    }

    /// A sentence such as "the generator ended `when`".
    pub fn describe(&self, when: &str) -> String {
        let ending = match self.reason {
            ExitReason::Exited(0) => "ended".to_owned(),
            ExitReason::TimedOut => "closed its output".to_owned(),
            reason => reason.to_string(),
        };
        match self.stderr.as_str() {
            "" => format!("the generator {ending} {when}"),
            stderr => format!("the generator {ending} {when}; it said: {stderr}"),
        }
    }
}

/// Shared with the innermost reader, which [`Reader::wrap`] may have put out of reach.
#[derive(Default)]
struct Status {
    bytes_read: AtomicU64,
    exit: OnceLock<GeneratorExit>,
}

/// A buffered reader that reads only as much as it is told to, so that a pipe keeps the rest.
pub struct Reader {
    pub kind: Kind,
    /// Bytes that have been read and not yet decoded.
    pub buffer: Vec<u8>,
    /// Whether nothing follows `buffer`.
    pub has_ended: bool,
    status: Arc<Status>,
    inner: Box<dyn Read + Send>,
}

impl Reader {
    pub fn new(kind: Kind, inner: impl Read + Send + 'static, cancel: &Cancel) -> Self {
        Self::with_status(kind, inner, cancel, Arc::default())
    }

    fn with_status(
        kind: Kind,
        inner: impl Read + Send + 'static,
        cancel: &Cancel,
        status: Arc<Status>,
    ) -> Self {
        let inner = Box::new(Counting {
            inner,
            cancel: cancel.clone(),
            status: Arc::clone(&status),
        });
        Self {
            kind,
            buffer: Vec::new(),
            has_ended: false,
            status,
            inner,
        }
    }

    pub fn path(path: &Path, cancel: &Cancel) -> Result<Self> {
        // A blocking open of a named pipe or a serial port would wait, and ignore Ctrl-C.
        let flags = (OFlag::O_NONBLOCK | OFlag::O_NOCTTY).bits();
        let file = File::options().read(true).custom_flags(flags).open(path)?;
        fcntl(&file, FcntlArg::F_SETFL(OFlag::empty()))?;
        Self::file(file, path, cancel)
    }

    pub fn stdin(cancel: &Cancel) -> Result<Self> {
        ensure!(
            !io::stdin().is_terminal(),
            "it is a terminal; pipe data in or name a file"
        );
        let file = io::stdin().as_fd().try_clone_to_owned()?.into();
        Self::file(file, Path::new("/dev/stdin"), cancel)
    }

    fn file(mut file: File, path: &Path, cancel: &Cancel) -> Result<Self> {
        let metadata = file.metadata()?;
        ensure!(!metadata.is_dir(), "it is a folder; name a file in it");
        let kind = if metadata.is_file() {
            let start = file.stream_position()?;
            let identity = |file: &std::fs::Metadata| (file.dev(), file.ino());
            let path = path.canonicalize().ok().filter(|path| {
                let named = path.metadata().ok().as_ref().map(identity);
                start == 0 && !path.starts_with("/dev/fd") && named == Some(identity(&metadata))
            });
            let length = metadata.len().saturating_sub(start);
            Kind::File { length, path }
        } else if metadata.file_type().is_fifo() || metadata.file_type().is_socket() {
            enlarge_pipe(&file);
            Kind::Pipe
        } else {
            let is_terminal = file.is_terminal();
            Kind::Device { is_terminal }
        };
        Ok(Self::new(kind, Interruptible::new(file, cancel), cancel))
    }

    /// The calling thread must outlive the generator.
    pub fn generator(command_line: &str, cancel: &Cancel) -> Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(command_line);
        let (producer, output) = Producer::start(command, cancel)?;
        enlarge_pipe(&output);
        let status = Arc::<Status>::default();
        let generator = Generator {
            producer: Some(producer),
            output,
            status: Arc::clone(&status),
        };
        Ok(Self::with_status(
            Kind::Generator,
            generator,
            cancel,
            status,
        ))
    }

    /// Passes the buffer and all that follows it through `filter`.
    pub fn wrap<R: Read + Send + 'static>(
        &mut self,
        filter: impl FnOnce(Box<dyn Read + Send>) -> R,
    ) {
        let rest = std::mem::replace(&mut self.inner, Box::new(io::empty()));
        let buffered = io::Cursor::new(std::mem::take(&mut self.buffer));
        self.inner = Box::new(filter(Box::new(buffered.chain(rest))));
        self.has_ended = false;
    }

    /// Adds up to `length` bytes to the buffer, in one read.
    pub fn read_more(&mut self, length: usize) -> io::Result<()> {
        let held = self.buffer.len();
        self.buffer.resize(held + length, 0);
        let count = self.inner.read(&mut self.buffer[held..]);
        self.buffer.truncate(held + count.as_ref().unwrap_or(&0));
        self.has_ended = count? == 0;
        Ok(())
    }

    /// The next `length` bytes, or all that are left. They stay in the buffer.
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        let missing = length.saturating_sub(self.buffer.len());
        let mut more = self.inner.by_ref().take(missing as u64);
        self.has_ended |= more.read_to_end(&mut self.buffer)? < missing;
        Ok(&self.buffer[..length.min(self.buffer.len())])
    }

    /// The bytes that have come from the source itself.
    pub fn bytes_read(&self) -> u64 {
        self.status.bytes_read.load(Ordering::Relaxed)
    }

    pub fn generator_exit(&self) -> Option<&GeneratorExit> {
        self.status.exit.get()
    }

    /// Whether the buffer ends where the input was meant to. A generator that failed may have
    /// stopped in the middle of a value.
    pub fn has_ended_cleanly(&self) -> bool {
        self.has_ended && !self.generator_exit().is_some_and(GeneratorExit::is_failure)
    }
}

/// Fewer, larger reads make a pipe faster. 1 MiB is the most that Linux allows by default.
fn enlarge_pipe(_pipe: &impl AsFd) {
    #[cfg(target_os = "linux")]
    let _ = fcntl(_pipe, FcntlArg::F_SETPIPE_SZ(1 << 20));
}

/// Counts the bytes that are read, and stops on cancellation.
struct Counting<R> {
    inner: R,
    cancel: Cancel,
    status: Arc<Status>,
}

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.cancel.check()?;
        let count = self.inner.read(buffer)?;
        (self.status.bytes_read).fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

struct Generator {
    producer: Option<Producer>,
    output: Interruptible<PipeReader>,
    status: Arc<Status>,
}

impl Read for Generator {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.output.read(buffer)?;
        if let Some(producer) = self.producer.take_if(|_| count == 0 && !buffer.is_empty()) {
            let (reason, stderr) = producer.finish()?;
            let _ = self.status.exit.set(GeneratorExit { reason, stderr });
        }
        Ok(count)
    }
}

//! The undecoded bytes of a file, device, pipe or generator.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use randlab_system::{Cancel, Interruptible, Producer};

use crate::live::{EarlyEnd, Live, Waiting};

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

/// A buffered reader that reads only as much as it is told to, so that a pipe keeps the rest.
pub struct Reader {
    pub kind: Kind,
    /// Bytes that have been read and not yet decoded.
    pub buffer: Vec<u8>,
    /// Whether nothing follows `buffer`.
    pub has_ended: bool,
    /// Both are shared with the innermost reader, which [`Reader::wrap`] may put out of reach.
    bytes_read: Arc<AtomicU64>,
    early_end: Arc<OnceLock<EarlyEnd>>,
    inner: Box<dyn Read + Send>,
}

impl Reader {
    pub fn new(kind: Kind, inner: impl Read + Send + 'static, cancel: &Cancel) -> Self {
        let bytes_read = Arc::<AtomicU64>::default();
        let inner = Box::new(Counting {
            inner,
            cancel: cancel.clone(),
            bytes_read: Arc::clone(&bytes_read),
        });
        Self {
            kind,
            buffer: Vec::new(),
            has_ended: false,
            bytes_read,
            early_end: Arc::default(),
            inner,
        }
    }

    fn live(kind: Kind, source: Live<impl Read + AsFd + Send + 'static>, cancel: &Cancel) -> Self {
        let early_end = Arc::clone(&source.early_end);
        Self {
            early_end,
            ..Self::new(kind, source, cancel)
        }
    }

    pub fn path(path: &Path, waiting: &Waiting) -> Result<Self> {
        // A blocking open of a named pipe or a serial port would wait, and ignore Ctrl-C.
        let flags = (OFlag::O_NONBLOCK | OFlag::O_NOCTTY).bits();
        let file = File::options().read(true).custom_flags(flags).open(path)?;
        fcntl(&file, FcntlArg::F_SETFL(OFlag::empty()))?;
        Self::file(file, path, waiting)
    }

    pub fn stdin(waiting: &Waiting) -> Result<Self> {
        ensure!(
            !io::stdin().is_terminal(),
            "it is a terminal; pipe data in or name a file"
        );
        let file = io::stdin().as_fd().try_clone_to_owned()?.into();
        Self::file(file, Path::new("/dev/stdin"), waiting)
    }

    fn file(mut file: File, path: &Path, waiting: &Waiting) -> Result<Self> {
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
            Kind::Pipe
        } else {
            let is_terminal = file.is_terminal();
            Kind::Device { is_terminal }
        };
        let cancel = &waiting.monitor.cancel;
        let source = Live::new(Interruptible::new(file, cancel), None, waiting);
        Ok(Self::live(kind, source, cancel))
    }

    pub fn generator(command_line: &str, waiting: &Waiting) -> Result<Self> {
        let cancel = &waiting.monitor.cancel;
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(command_line);
        let (producer, output) = Producer::start(command, cancel)?;
        let source = Live::new(output, Some(producer), waiting);
        Ok(Self::live(Kind::Generator, source, cancel))
    }

    /// Passes the buffer and all that follows it through `filter`.
    pub fn wrap<R: Read + Send + 'static>(
        &mut self,
        filter: impl FnOnce(Box<dyn Read + Send>) -> io::Result<R>,
    ) -> io::Result<()> {
        let rest = std::mem::replace(&mut self.inner, Box::new(io::empty()));
        let buffered = io::Cursor::new(std::mem::take(&mut self.buffer));
        self.inner = Box::new(filter(Box::new(buffered.chain(rest)))?);
        self.has_ended = false;
        Ok(())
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
        self.bytes_read.load(Ordering::Relaxed)
    }

    pub fn early_end(&self) -> Option<&EarlyEnd> {
        self.early_end.get()
    }

    /// Whether the buffer ends where the input was meant to. A source that failed may have
    /// stopped in the middle of a value.
    pub fn has_ended_cleanly(&self) -> bool {
        self.has_ended && !self.early_end().is_some_and(|end| end.is_failure)
    }
}

/// Counts the bytes that are read, and stops on cancellation.
struct Counting<R> {
    inner: R,
    cancel: Cancel,
    bytes_read: Arc<AtomicU64>,
}

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.cancel.check()?;
        let count = self.inner.read(buffer)?;
        self.bytes_read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

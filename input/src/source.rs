//! The undecoded bytes of a file, device, pipe or generator.

use std::collections::VecDeque;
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
pub(super) enum Kind {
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
#[derive(Debug)]
pub(super) struct Demise {
    ending: ExitReason,
    stderr: String,
}

impl Demise {
    pub fn is_fault(&self) -> bool {
        !self.ending.is_success()
    }

    /// `when` follows the verb: `after 10 bytes`.
    pub fn describe(&self, when: &str) -> String {
        let ending = match self.ending {
            ExitReason::Exited(0) => "ended".to_owned(),
            ExitReason::TimedOut => "closed its output".to_owned(),
            ending => ending.to_string(),
        };
        match self.stderr.as_str() {
            "" => format!("the generator {ending} {when}"),
            stderr => format!("the generator {ending} {when}; it said: {stderr}"),
        }
    }
}

/// What can be seen of a [`Source`] once a decoder owns it.
#[derive(Debug, Default)]
pub(super) struct Watch {
    bytes_read: AtomicU64,
    demise: OnceLock<Demise>,
}

impl Watch {
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }

    pub fn demise(&self) -> Option<&Demise> {
        self.demise.get()
    }

    /// Whether a generator failed, and so may have stopped anywhere.
    pub fn has_died(&self) -> bool {
        self.demise().is_some_and(Demise::is_fault)
    }
}

pub(super) struct Source {
    pub kind: Kind,
    pub watch: Arc<Watch>,
    peeked: VecDeque<u8>,
    reader: Box<dyn Read + Send>,
}

impl Source {
    pub fn new(kind: Kind, reader: impl Read + Send + 'static) -> Self {
        Self {
            kind,
            watch: Arc::default(),
            peeked: VecDeque::new(),
            reader: Box::new(reader),
        }
    }

    pub fn path(path: &Path, cancel: &Cancel) -> Result<Self> {
        // Opening a named pipe or a serial port would otherwise wait, deaf to Ctrl-C.
        let flags = OFlag::O_NONBLOCK | OFlag::O_NOCTTY;
        let file = File::options()
            .read(true)
            .custom_flags(flags.bits())
            .open(path)?;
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
            let is_same = |path: &PathBuf| {
                let identity = |file: &std::fs::Metadata| (file.dev(), file.ino());
                path.metadata()
                    .is_ok_and(|named| identity(&named) == identity(&metadata))
            };
            let path = path.canonicalize().ok();
            Kind::File {
                length: metadata.len().saturating_sub(start),
                path: path
                    .filter(|path| start == 0 && !path.starts_with("/dev/fd") && is_same(path)),
            }
        } else if metadata.file_type().is_fifo() || metadata.file_type().is_socket() {
            enlarge_pipe(&file);
            Kind::Pipe
        } else {
            Kind::Device {
                is_terminal: file.is_terminal(),
            }
        };
        Ok(Self::new(kind, Interruptible::new(file, cancel)))
    }

    pub fn reader(reader: Box<dyn Read + Send>, length: Option<u64>, cancel: &Cancel) -> Self {
        let kind = length.map_or(Kind::Pipe, |length| Kind::File { length, path: None });
        let reader = Cancellable(reader.take(length.unwrap_or(u64::MAX)), cancel.clone());
        Self::new(kind, reader)
    }

    /// The calling thread must outlive the generator.
    pub fn generator(command_line: &str, cancel: &Cancel) -> Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.arg("-c").arg(command_line);
        let (producer, output) = Producer::start(command, cancel)?;
        enlarge_pipe(&output);
        let watch = Arc::<Watch>::default();
        let generator = Generator {
            producer: Some(producer),
            output,
            watch: Arc::clone(&watch),
        };
        Ok(Self {
            watch,
            ..Self::new(Kind::Generator, generator)
        })
    }

    /// The next `length` bytes, or all that are left. They will still be read.
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        let missing = length.saturating_sub(self.peeked.len());
        io::copy(
            &mut self.reader.by_ref().take(missing as u64),
            &mut self.peeked,
        )?;
        let peeked = self.peeked.make_contiguous();
        Ok(&peeked[..length.min(peeked.len())])
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if self.peeked.is_empty() {
            self.reader.read(buffer)?
        } else {
            self.peeked.read(buffer)?
        };
        self.watch
            .bytes_read
            .fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// Fewer, larger reads make a pipe faster. 1 MiB is the most that Linux allows by default.
fn enlarge_pipe(_pipe: &impl AsFd) {
    #[cfg(target_os = "linux")]
    let _ = fcntl(_pipe, FcntlArg::F_SETPIPE_SZ(1 << 20));
}

/// A reader that checks for cancellation before each read.
struct Cancellable<R>(R, Cancel);

impl<R: Read> Read for Cancellable<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check()?;
        self.0.read(buffer)
    }
}

struct Generator {
    producer: Option<Producer>,
    output: Interruptible<PipeReader>,
    watch: Arc<Watch>,
}

impl Read for Generator {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.output.read(buffer)?;
        if let Some(producer) = self.producer.take_if(|_| count == 0 && !buffer.is_empty()) {
            let (ending, stderr) = producer.finish()?;
            self.watch.demise.get_or_init(|| Demise { ending, stderr });
        }
        Ok(count)
    }
}

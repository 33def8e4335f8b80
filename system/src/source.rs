//! Files, pipes and devices whose reads notice a request to stop.

use std::fs::File;
use std::io::{self, IsTerminal, PipeReader, Read, Seek};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use crate::Cancel;

/// What sort of thing is being read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// `path` is missing where another program could not open the same bytes by name.
    File {
        length: u64,
        path: Option<PathBuf>,
    },
    /// One that has no end, such as a serial port.
    Device {
        is_terminal: bool,
    },
    /// A device that has an end.
    Disk,
    Pipe,
    Generator,
}

/// An unbuffered source whose reads fail on cancellation, even while it is silent.
pub struct Source {
    pub kind: SourceKind,
    file: File,
    cancel: Cancel,
}

impl Source {
    /// How long a wait goes on before it looks for a request to stop.
    pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

    pub fn open(path: &Path, cancel: &Cancel) -> io::Result<Self> {
        // A blocking open of a named pipe or a serial port would wait, and ignore Ctrl-C.
        let flags = (OFlag::O_NONBLOCK | OFlag::O_NOCTTY).bits();
        let file = File::options().read(true).custom_flags(flags).open(path)?;
        fcntl(&file, FcntlArg::F_SETFL(OFlag::empty()))?;
        Self::of(file, path, cancel)
    }

    pub fn stdin(cancel: &Cancel) -> io::Result<Self> {
        let file = io::stdin().as_fd().try_clone_to_owned()?.into();
        Self::of(file, Path::new("/dev/stdin"), cancel)
    }

    pub(crate) fn of_generator(output: PipeReader, cancel: &Cancel) -> io::Result<Self> {
        let mut source = Self::of(OwnedFd::from(output).into(), Path::new(""), cancel)?;
        source.kind = SourceKind::Generator;
        Ok(source)
    }

    fn of(mut file: File, path: &Path, cancel: &Cancel) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let kind = match metadata.file_type() {
            kind if kind.is_dir() => {
                return Err(io::Error::other("it is a folder; name a file in it"));
            }
            kind if kind.is_file() => {
                let start = file.stream_position()?;
                let identity = |file: &std::fs::Metadata| (file.dev(), file.ino());
                let path = path.canonicalize().ok().filter(|path| {
                    let named = path.metadata().ok().as_ref().map(identity);
                    start == 0 && !path.starts_with("/dev/fd") && named == Some(identity(&metadata))
                });
                let length = metadata.len().saturating_sub(start);
                SourceKind::File { length, path }
            }
            kind if kind.is_fifo() || kind.is_socket() => {
                // Fewer, larger reads are faster. 1 MiB is the most that Linux allows by default.
                #[cfg(target_os = "linux")]
                let _ = fcntl(&file, FcntlArg::F_SETPIPE_SZ(1 << 20));
                SourceKind::Pipe
            }
            kind if kind.is_block_device() => SourceKind::Disk,
            _ => SourceKind::Device {
                is_terminal: file.is_terminal(),
            },
        };
        let cancel = cancel.clone();
        Ok(Self { kind, file, cancel })
    }

    /// Reads what there is, or gives nothing after [`Self::POLL_INTERVAL`] of silence.
    pub fn try_read(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        self.cancel.check()?;
        let timeout = PollTimeout::try_from(Self::POLL_INTERVAL).map_err(io::Error::other)?;
        let mut watched = [PollFd::new(self.file.as_fd(), PollFlags::POLLIN)];
        match poll(&mut watched, timeout) {
            Ok(0) | Err(Errno::EINTR) => Ok(None),
            Ok(_) => self.file.read(buffer).map(Some),
            Err(error) => Err(error.into()),
        }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(count) = self.try_read(buffer)? {
                return Ok(count);
            }
        }
    }
}

//! Reads that give up after a while, by `poll`.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::select::{FD_SETSIZE, FdSet, select};
use nix::sys::time::{TimeVal, TimeValLike};

use crate::SourceKind;

pub fn open(path: &Path) -> io::Result<File> {
    // A blocking open of a named pipe or a serial port would wait, and ignore Ctrl-C.
    let flags = (OFlag::O_NONBLOCK | OFlag::O_NOCTTY).bits();
    let file = File::options().read(true).custom_flags(flags).open(path)?;
    fcntl(&file, FcntlArg::F_SETFL(OFlag::empty()))?;
    Ok(file)
}

pub fn duplicate(open: impl AsFd) -> io::Result<File> {
    Ok(open.as_fd().try_clone_to_owned()?.into())
}

pub struct Reader(File);

impl Reader {
    /// A file without a `path` is standard input or a pipe.
    pub fn of(mut file: File, path: Option<&Path>) -> io::Result<(SourceKind, Self)> {
        let metadata = file.metadata()?;
        let kind = match metadata.file_type() {
            kind if kind.is_file() => {
                let start = file.stream_position()?;
                let identity = |file: &std::fs::Metadata| (file.dev(), file.ino());
                let path = path.unwrap_or(Path::new("/dev/stdin"));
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
        Ok((kind, Self(file)))
    }

    /// Reads what there is, or gives nothing after `timeout`.
    pub fn read_within(
        &mut self,
        buffer: &mut [u8],
        timeout: Duration,
    ) -> io::Result<Option<usize>> {
        match self.is_ready(timeout) {
            Ok(false) | Err(Errno::EINTR) => Ok(None),
            Ok(true) => self.0.read(buffer).map(Some),
            Err(error) => Err(error.into()),
        }
    }

    fn is_ready(&self, timeout: Duration) -> nix::Result<bool> {
        let file = self.0.as_fd();
        let mut watched = [PollFd::new(file, PollFlags::POLLIN)];
        let count = poll(
            &mut watched,
            PollTimeout::try_from(timeout).unwrap_or(PollTimeout::MAX),
        )?;
        // macOS cannot poll a device, and `select` takes only low descriptors.
        let is_refused = watched[0].revents() == Some(PollFlags::POLLNVAL);
        if is_refused && (file.as_raw_fd() as usize) < FD_SETSIZE {
            let mut watched = FdSet::new();
            watched.insert(file);
            let mut timeout = TimeVal::microseconds(timeout.as_micros() as i64);
            return Ok(select(None, &mut watched, None, None, &mut timeout)? > 0);
        }
        Ok(count > 0)
    }
}

//! The request to stop, and reads that notice it.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, poll};

/// A shared request to stop. Asked once, children get a grace period; asked twice, they do not.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    requests: Arc<AtomicUsize>,
    parent: Option<Arc<Cancel>>,
}

impl Cancel {
    /// For a part of the work: it is requested whenever this one is, and can be requested alone.
    pub fn child(&self) -> Self {
        Self {
            requests: Arc::default(),
            parent: Some(Arc::new(self.clone())),
        }
    }

    fn count(&self) -> usize {
        let inherited = self.parent.as_deref().map_or(0, Self::count);
        inherited.max(self.requests.load(Ordering::Relaxed))
    }

    pub fn request(&self) {
        self.requests.fetch_add(1, Ordering::Relaxed);
    }

    pub fn is_requested(&self) -> bool {
        self.count() > 0
    }

    pub(crate) fn is_urgent(&self) -> bool {
        self.count() > 1
    }

    /// Fails once a stop has been requested.
    pub fn check(&self) -> io::Result<()> {
        // Not `ErrorKind::Interrupted`, which the standard library retries.
        if self.is_requested() {
            return Err(io::Error::other("interrupted"));
        }
        Ok(())
    }
}

/// An unbuffered pipe, device or file whose reads fail on cancellation, even while it is silent.
pub struct Interruptible<R> {
    source: R,
    cancel: Cancel,
}

impl<R> Interruptible<R> {
    pub fn new(source: R, cancel: &Cancel) -> Self {
        Self {
            source,
            cancel: cancel.clone(),
        }
    }
}

impl<R: AsFd> AsFd for Interruptible<R> {
    fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
        self.source.as_fd()
    }
}

impl<R: AsFd> Interruptible<R> {
    /// Waits until a read would not block. False if that took longer than `limit`.
    pub fn wait(&self, limit: Duration) -> io::Result<bool> {
        const POLL_INTERVAL_MS: u8 = 100;
        let start = Instant::now();
        loop {
            self.cancel.check()?;
            let mut watched = [PollFd::new(self.source.as_fd(), PollFlags::POLLIN)];
            match poll(&mut watched, POLL_INTERVAL_MS) {
                Ok(0) if start.elapsed() >= limit => return Ok(false),
                Ok(0) | Err(Errno::EINTR) => {}
                Ok(_) => return Ok(true),
                Err(error) => return Err(error.into()),
            }
        }
    }
}

impl<R: Read + AsFd> Read for Interruptible<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.wait(Duration::MAX)?;
        self.source.read(buffer)
    }
}

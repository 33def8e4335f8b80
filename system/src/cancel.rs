//! The request to stop.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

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

    /// For a signal. A user who has asked three times is not kept waiting any longer.
    pub(crate) fn request_or_exit(&self) {
        /// What a shell reports for a program that SIGINT ended.
        const INTERRUPTED: i32 = 130;
        if self.requests.fetch_add(1, Ordering::Relaxed) >= 2 {
            std::process::exit(INTERRUPTED);
        }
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

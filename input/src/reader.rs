//! The undecoded bytes of a file, device, pipe or generator.

use std::io::{self, Read};
use std::sync::{Arc, Mutex};

use randlab_schema::{Ending, SourceEnd};
use randlab_system::Monitor;
pub use randlab_system::SourceKind as Kind;

use crate::live::{Asked, Bytes, Watch, Watched, lock};

/// A buffered reader that reads only as much as it is told to, so that a pipe keeps the rest.
pub struct Reader {
    pub kind: Kind,
    /// Bytes that have been read and not yet decoded.
    pub buffer: Vec<u8>,
    /// Whether nothing follows `buffer`.
    pub has_ended: bool,
    pub watch: Arc<Mutex<Watch>>,
    inner: Box<dyn Read + Send>,
}

impl Reader {
    #[cfg(test)]
    pub fn new(
        kind: Kind,
        inner: impl Read + Send + 'static,
        cancel: &randlab_system::Cancel,
    ) -> Self {
        let monitor = Monitor::new(cancel.clone(), drop);
        Self::watching(
            kind,
            Bytes::Caller(Box::new(inner)),
            Asked::default(),
            &monitor,
        )
    }

    pub fn watching(kind: Kind, bytes: Bytes, asked: Asked, monitor: &Monitor) -> Self {
        let inner = Watched::new(bytes, &kind, asked, monitor);
        Self {
            kind,
            buffer: Vec::new(),
            has_ended: false,
            watch: Arc::clone(&inner.watch),
            inner: Box::new(inner),
        }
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

    /// How the source was cut off, if it was, after so many bytes of its own.
    pub fn cut_off(&self) -> Option<SourceEnd> {
        let watch = lock(&self.watch);
        Some(SourceEnd {
            ending: watch.ending.clone().filter(|how| *how != Ending::Ended)?,
            bytes: watch.bytes_read,
            stderr: watch.stderr.clone(),
        })
    }

    /// Whether the buffer ends where the input was meant to. A source that was cut off may have
    /// stopped in the middle of a value.
    pub fn has_ended_cleanly(&self) -> bool {
        self.has_ended && self.cut_off().is_none()
    }
}

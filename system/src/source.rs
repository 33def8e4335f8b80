//! Files, pipes and devices whose reads notice a request to stop.

use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::time::Duration;

use crate::os::reading::{self, Reader};
use crate::{Cancel, SourceKind};

/// An unbuffered source whose reads fail on cancellation, even while it is silent.
pub struct Source {
    pub kind: SourceKind,
    reader: Reader,
    cancel: Cancel,
}

impl Source {
    /// How long a wait goes on before it looks for a request to stop.
    pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

    pub fn open(path: &Path, cancel: &Cancel) -> io::Result<Self> {
        if path.is_dir() {
            return Err(io::Error::other("it is a folder; name a file in it"));
        }
        Self::of(reading::open(path)?, Some(path), cancel)
    }

    pub fn stdin(cancel: &Cancel) -> io::Result<Self> {
        Self::of(reading::duplicate(io::stdin())?, None, cancel)
    }

    pub(crate) fn of_generator(output: PipeReader, cancel: &Cancel) -> io::Result<Self> {
        let mut source = Self::of(reading::duplicate(output)?, None, cancel)?;
        source.kind = SourceKind::Generator;
        Ok(source)
    }

    fn of(file: File, path: Option<&Path>, cancel: &Cancel) -> io::Result<Self> {
        let (kind, reader) = Reader::of(file, path)?;
        let cancel = cancel.clone();
        Ok(Self {
            kind,
            reader,
            cancel,
        })
    }

    /// Reads what there is, or gives nothing after [`Self::POLL_INTERVAL`] of silence.
    pub fn try_read(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        self.cancel.check()?;
        self.reader.read_within(buffer, Self::POLL_INTERVAL)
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

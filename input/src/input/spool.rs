//! Saving an input where engines can read it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use randlab_schema::text::counted;
use randlab_schema::{InputRecord, SourceEnd};
use randlab_system::{READ_BYTES, Unit, files};

use super::Input;
use crate::live::lock;
use crate::reader::Kind;
use crate::store::DECODED_FILE;
use crate::words;

/// A [`Recorded`](crate::Recorded) input whose bits are in a file.
#[derive(Debug)]
pub struct Prepared {
    /// The packed stream, by its absolute path.
    pub path: PathBuf,
    pub record: InputRecord,
    pub end: SourceEnd,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
}

impl Input {
    /// The number of bits, unless it is live. Writes no file, and reports any warnings itself.
    pub fn measure(mut self) -> Result<Option<u64>> {
        self.hash = None;
        let bits = match (&self.store, self.kind()) {
            (Some(store), _) => store.input().bits,
            (None, &Kind::File { length, .. }) if self.stream.is_verbatim() => {
                // Hints need only the start.
                self.copy(READ_BYTES as u64, &mut io::sink(), &mut io::sink())?;
                length * 8
            }
            (None, Kind::File { .. }) => self.copy(u64::MAX, &mut io::sink(), &mut io::sink())?,
            (None, _) => return Ok(None),
        };
        for warning in self.describe().warnings {
            self.monitor.warn(warning);
        }
        Ok(Some(bits))
    }

    /// Decodes and hashes up to `wanted_bytes` into `scratch`. A file that needs no decoding stays
    /// where it is. The input stays open, to be read on.
    pub fn prepare(&mut self, wanted_bytes: u64, scratch: &Path) -> Result<Prepared> {
        let mut prepared = match self.kind().clone() {
            Kind::File {
                path: Some(path), ..
            } if self.stream.is_verbatim() => {
                // A store is read whole, to check its hash.
                let limit = self.store.as_ref().map_or(wanted_bytes, |_| u64::MAX);
                self.write(limit, path, &mut io::sink())
            }
            _ => self.save(Some(wanted_bytes), scratch),
        }?;
        // To look for more would take it from the pipe, or wait for it.
        let is_cut = *self.kind() == Kind::Pipe && !self.stream.is_exhausted;
        if is_cut && !self.is_remainder_expected && self.asked.bytes != Some(wanted_bytes) {
            prepared.warnings.push(format!(
                "the plan needs {}, so any more of {} was not read or tested; to test more, \
                 give `--bytes SIZE`, or save the capture to a file",
                counted(prepared.record.bytes, "byte"),
                self.origin.label()
            ));
        }
        Ok(prepared)
    }

    /// Writes the stream, or its first `wanted_bytes`, to [`DECODED_FILE`] in `folder`.
    pub fn save(&mut self, wanted_bytes: Option<u64>, folder: &Path) -> Result<Prepared> {
        // All of a pipe or generator is as much as it gives. A device has no end.
        let is_known = |&bytes: &u64| self.is_live() && (bytes < u64::MAX || self.is_device());
        if let Some(wanted_bytes) = wanted_bytes.filter(is_known) {
            let free = files::free_bytes(folder)?;
            ensure!(
                wanted_bytes <= free,
                "the input would take {} in `{}`, and the disk has {} free; make room, or ask for less",
                counted(wanted_bytes, "byte"),
                folder.display(),
                counted(free, "byte"),
            );
        }
        let path = std::path::absolute(folder.join(DECODED_FILE))?;
        let mut file = fs_err::File::create(&path)?;
        self.write(wanted_bytes.unwrap_or(u64::MAX), path, &mut file)
    }

    fn write(&mut self, limit: u64, path: PathBuf, file: &mut dyn Write) -> Result<Prepared> {
        match self.has_values() && self.store.is_none() {
            true => self.copy(
                limit,
                file,
                &mut fs_err::File::create(words::beside(&path))?,
            )?,
            false => self.copy(limit, file, &mut io::sink())?,
        };
        let recorded = self.record()?;
        Ok(Prepared {
            path,
            record: recorded.record,
            end: recorded.end,
            warnings: recorded.warnings,
            errors: recorded.errors,
        })
    }

    /// Decodes up to `limit` bytes into `file`, and returns the number of bits so far.
    pub(super) fn copy(
        &mut self,
        limit: u64,
        file: &mut dyn Write,
        words: &mut dyn Write,
    ) -> Result<u64> {
        let total = match self.kind() {
            &Kind::File { length, .. } => Some(length),
            _ => (limit < u64::MAX).then_some(limit),
        };
        let progress = self.monitor.step("reading", Unit::Bytes, total);
        let (is_live, watch) = (self.is_live(), self.stream.reader.watch.clone());
        self.read_with_words(limit, words, |bytes, _| {
            match is_live {
                true => progress.add(bytes.len() as u64),
                false => progress.set(lock(&watch).bytes_read),
            }
            file.write_all(bytes)
        })?;
        self.monitor.cancel.check()?;
        self.require_data()?;
        Ok(self.stream.bits)
    }
}

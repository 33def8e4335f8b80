//! Streams that are read once, and kept on disk for as long as the study lasts.

use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, anyhow, ensure};
use randlab_input::Asked;
use randlab_schema::text::counted;
use randlab_system::{Monitor, Unit, files};

use super::set::StreamSet;
use super::shape::{Length, Shape};
use crate::error::Error;
use crate::request::Request;

/// Unless `--bytes` says otherwise, live streams give this much in all, and each at least 1 KiB.
const USUAL_BYTES: u64 = 64 << 20;

/// After so many streams have broken, the command is at fault, and no more are started.
const MOST_FAULTS: usize = 16;

pub struct Spool {
    folder: PathBuf,
    /// One for each stream, but for those that were not started.
    pub streams: Vec<(usize, Result<Kept>)>,
}

/// Where a stream is, in its set's shape.
pub struct Kept {
    /// Its file goes by the number of the first stream in it.
    file: usize,
    bytes: Range<u64>,
    packed: u64,
}

impl Kept {
    pub fn length(&self) -> Length {
        Length {
            packed: self.packed,
            kept: self.bytes.end - self.bytes.start,
        }
    }
}

/// Gives each of `threads` its own stretch of `0..count`, and returns their results in order.
pub fn in_parallel<T: Send>(
    count: usize,
    threads: usize,
    work: impl Fn(Range<usize>) -> T + Sync,
) -> Vec<T> {
    let (each, work) = (count.div_ceil(threads).max(1), &work);
    thread::scope(|scope| {
        let starts = (0..count).step_by(each);
        let threads = Vec::from_iter(
            starts.map(|start| scope.spawn(move || work(start..count.min(start + each)))),
        );
        let ended = threads.into_iter().map(|thread| thread.join());
        ended
            .map(|ended| ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}

impl Spool {
    /// Reads every stream into `scratch`. The first settles the `shape`.
    pub fn fill(
        set: &StreamSet<'_>,
        request: &Request,
        scratch: &Path,
        monitor: &Monitor,
        shape: &OnceLock<Shape>,
    ) -> Result<Self> {
        let (limits, count) = (request.choices.limits, set.len() as u64);
        let refuse = |why: String| anyhow!(Error::Request(why));
        ensure!(
            limits.time.is_none() && (!set.is_live() || limits.exact_bytes() == limits.bytes),
            refuse("these streams are stored before they are tested, so give a size for each with `--bytes`, and no `--for`".to_owned())
        );
        let usual = (USUAL_BYTES / count / 1024).max(1) * 1024;
        let mut spool = Self {
            folder: scratch.join("streams"),
            streams: Vec::new(),
        };
        fs_err::create_dir_all(&spool.folder)?;
        // The run on all of them keeps a copy.
        let needed = limits.bytes.unwrap_or(usual).saturating_mul(2 * count);
        let free = files::free_bytes(&spool.folder)?;
        ensure!(
            !set.is_live() || needed <= free,
            refuse(format!(
                "{} would take {}, and the disk has {} free; ask for fewer, or for fewer `--bytes`",
                counted(count, "stream"),
                counted(needed, "byte"),
                counted(free, "byte")
            ))
        );
        let step = monitor.step("reading streams", Unit::Items, Some(count));
        let (quiet, faults) = (
            Monitor::new(monitor.cancel.clone(), drop),
            AtomicUsize::new(0),
        );
        let asked = Asked {
            time: None,
            ..request.asked()
        };
        let read_some = |indices: Range<usize>| -> Result<Vec<_>> {
            let (file, mut end, mut kept) = (indices.start, 0, Vec::new());
            let mut writer = BufWriter::new(fs_err::File::create(spool.path(file))?);
            for index in indices.take_while(|_| faults.load(Ordering::Relaxed) < MOST_FAULTS) {
                monitor.cancel.check()?;
                let start = end;
                // The first stream's notes say how they all are read.
                let read = set
                    .open(index, asked, if index == 0 { monitor } else { &quiet })
                    .and_then(|mut input| {
                        let shape = Shape::of_set(shape, &input, &set.label(index))?;
                        let unasked = if input.is_live() { usual } else { u64::MAX };
                        // Values may take far more room than their packed bits.
                        let unasked = Length {
                            packed: unasked,
                            kept: unasked,
                        };
                        let limit = limits.bytes.map_or(unasked, Length::of_packed);
                        let packed = shape.read(&mut input, limit, &mut |bytes| {
                            end += bytes.len() as u64;
                            writer.write_all(bytes)
                        })?;
                        let fault = input.record()?.errors.pop();
                        fault.map_or(
                            Ok(Kept {
                                file,
                                bytes: start..end,
                                packed,
                            }),
                            |fault| Err(anyhow!(fault)),
                        )
                    });
                faults.fetch_add(usize::from(read.is_err()), Ordering::Relaxed);
                kept.push((index, read));
                step.add(1);
            }
            writer.flush()?;
            Ok(kept)
        };
        // A generator spends much of its short life waiting to be started and to be ended.
        let threads = if set.is_provided() {
            1
        } else {
            2 * request.threads()
        };
        let parts = in_parallel(set.len(), threads.min(64), read_some);
        for part in parts {
            spool.streams.extend(part?);
        }
        monitor.cancel.check()?;
        Ok(spool)
    }

    fn path(&self, file: usize) -> PathBuf {
        self.folder.join(file.to_string())
    }

    /// The streams, end to end.
    pub fn reader<'a>(&self, streams: impl IntoIterator<Item = &'a Kept>) -> Sections {
        let sections = streams
            .into_iter()
            .map(|kept| (self.path(kept.file), kept.bytes.clone()));
        Sections {
            waiting: Vec::from_iter(sections).into_iter(),
            open: None,
        }
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        let _ = fs_err::remove_dir_all(&self.folder);
        let _ = self.folder.parent().map(fs_err::remove_dir);
    }
}

/// Reads stretches of files, one after the other.
pub struct Sections {
    waiting: std::vec::IntoIter<(PathBuf, Range<u64>)>,
    open: Option<io::Take<fs_err::File>>,
}

impl Read for Sections {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.open.as_mut().filter(|file| file.limit() > 0) {
                Some(file) => match file.read(&mut buffer[filled..])? {
                    0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                    count => filled += count,
                },
                None => {
                    let Some((path, bytes)) = self.waiting.next() else {
                        break;
                    };
                    let mut file = fs_err::File::open(path)?;
                    file.seek(SeekFrom::Start(bytes.start))?;
                    self.open = Some(file.take(bytes.end - bytes.start));
                }
            }
        }
        Ok(filled)
    }
}

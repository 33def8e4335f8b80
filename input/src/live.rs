//! Watches a source as it is read: it may fall silent, run out of time, hang up or fail.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use randlab_schema::Ending;
use randlab_system::{ExitReason, Monitor, Producer, Source, SourceKind};

/// After this long without data, the user is told. A person begins to wonder at about this point.
const NOTED_SILENCE: Duration = Duration::from_secs(3);

/// A busy machine may hold a sound source up for about this long.
const HARMLESS_SILENCE: Duration = Duration::from_secs(1);

/// What the user asked of a source.
#[derive(Clone, Copy, Debug, Default)]
pub struct Asked {
    /// `--bytes`, where `u64::MAX` is all that there is.
    pub bytes: Option<u64>,
    /// `--for`.
    pub time: Option<Duration>,
    /// `--timeout`: a live source that is silent for this long has stalled.
    pub silence: Option<Duration>,
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What is known of a source. It is shared, since a decompressor puts its reader out of reach.
#[derive(Default)]
pub struct Watch {
    pub bytes_read: u64,
    /// Once it has ended. What was asked for is not yet taken into account.
    pub ending: Option<Ending>,
    pub stderr: String,
    /// The part of `--for` that reading has not used up. The clock stands while a run is planned or
    /// waits its turn.
    pub time_left: Option<Duration>,
    /// Takes the place of `time_left` once the source is being tested.
    pub deadline: Option<Instant>,
}

pub enum Bytes {
    System(Source, Option<Producer>),
    /// A reader of the library's caller, which cannot be waited for.
    Caller(Box<dyn Read + Send>),
}

pub struct Watched {
    pub watch: Arc<Mutex<Watch>>,
    bytes: Bytes,
    asked: Asked,
    monitor: Monitor,
    /// The longest wait for any bytes but the first.
    longest_pause: Duration,
    has_noted_silence: bool,
}

impl Watched {
    pub fn new(bytes: Bytes, kind: &SourceKind, asked: Asked, monitor: &Monitor) -> Self {
        let is_live = !matches!(kind, SourceKind::File { .. });
        Self {
            watch: Arc::new(Mutex::new(Watch {
                time_left: asked.time.filter(|_| is_live),
                ..Watch::default()
            })),
            bytes,
            asked,
            monitor: monitor.clone(),
            longest_pause: Duration::ZERO,
            has_noted_silence: false,
        }
    }

    /// How the source ends if it is waited for no longer, after this much silence.
    fn give_up(&self, silence: Duration) -> Option<Ending> {
        let watch = lock(&self.watch);
        let is_time_up = watch.time_left.is_some_and(|left| silence >= left)
            || watch.deadline.is_some_and(|end| Instant::now() >= end);
        // A source that comes in bursts has stalled only if it is far later than it has ever been.
        let harmless = HARMLESS_SILENCE.min(self.asked.time.unwrap_or_default() / 4);
        let has_stalled = self.asked.silence.is_some_and(|limit| silence >= limit)
            || is_time_up && silence > harmless.max(2 * self.longest_pause);
        let seconds = silence.as_secs_f64();
        match has_stalled {
            true => Some(Ending::Stalled { seconds }),
            false => is_time_up.then_some(Ending::Reached),
        }
    }

    /// The number of bytes that were read, or else how the source ended.
    fn wait(&mut self, buffer: &mut [u8], since: Instant) -> io::Result<Result<usize, Ending>> {
        let mut silence = Duration::ZERO;
        loop {
            self.monitor.cancel.check()?;
            if let Some(ending) = self.give_up(silence) {
                return Ok(Err(ending));
            }
            let (read, is_device) = match &mut self.bytes {
                Bytes::Caller(reader) => (reader.read(buffer).map(Some), false),
                Bytes::System(source, _) => {
                    let is_device = matches!(source.kind, SourceKind::Device { .. });
                    (source.try_read(buffer), is_device)
                }
            };
            let is_under_way = || lock(&self.watch).bytes_read > 0;
            match read {
                Ok(Some(0)) | Err(_) if is_device && is_under_way() => {
                    return self.monitor.cancel.check().map(|()| Err(Ending::HungUp));
                }
                Ok(Some(0)) => return self.end_of_output().map(Err),
                Ok(Some(count)) => return Ok(Ok(count)),
                Ok(None) => silence = since.elapsed(),
                Err(error) => return Err(error),
            }
            if silence >= NOTED_SILENCE && !std::mem::replace(&mut self.has_noted_silence, true) {
                self.monitor.note(format_args!(
                    "the source has given no data for {} s; still waiting, until Ctrl-C or `--timeout`",
                    NOTED_SILENCE.as_secs()
                ));
            }
        }
    }

    fn end_of_output(&mut self) -> io::Result<Ending> {
        let Bytes::System(_, generator) = &mut self.bytes else {
            return Ok(Ending::Ended);
        };
        let Some((reason, stderr)) = generator.take().map(Producer::finish).transpose()? else {
            return Ok(Ending::Ended);
        };
        self.monitor.cancel.check()?;
        lock(&self.watch).stderr = stderr;
        let (code, signal) = match reason {
            ExitReason::Exited(0) => return Ok(Ending::Ended),
            ExitReason::Signalled(signal) => (None, Some(signal)),
            other => (other.code(), None),
        };
        Ok(Ending::GeneratorFailed { code, signal })
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() || lock(&self.watch).ending.is_some() {
            return Ok(0);
        }
        let since = Instant::now();
        let read = self.wait(buffer, since)?;
        let (mut watch, pause) = (lock(&self.watch), since.elapsed());
        watch.time_left = watch.time_left.map(|left| left.saturating_sub(pause));
        if watch.bytes_read > 0 {
            self.longest_pause = self.longest_pause.max(pause);
        }
        let count = read.unwrap_or_else(|ending| {
            watch.ending = Some(ending);
            0
        });
        watch.bytes_read += count as u64;
        Ok(count)
    }
}

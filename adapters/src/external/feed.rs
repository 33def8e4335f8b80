//! Piping the input to an engine, with the bytes that it has taken as its progress.

use std::io::{self, Read};
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use randlab_batteries::Control;
use randlab_supervisor::Stdin;

use crate::context::{EngineContext, Failure, Finished};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);

/// Runs `command` on at most `bytes` bytes from the start of the input.
pub(crate) fn run_fed(
    context: &EngineContext,
    command: Command,
    bytes: u64,
) -> Result<Finished, Failure> {
    let taken = Arc::new(AtomicU64::new(0));
    let reader = Counted {
        inner: context.reader(bytes)?,
        taken: Arc::clone(&taken),
    };
    thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(PROGRESS_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                context.progress(taken.load(Ordering::Relaxed) as f64 / bytes as f64);
            }
        });
        context.run(command, Stdin::Feed(Box::new(reader)), "")
    })
}

struct Counted {
    inner: Box<dyn Read + Send>,
    taken: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.taken.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

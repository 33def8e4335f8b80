//! Piping the input to an engine, with the bytes that it has taken as its progress.

use std::io::{self, Read};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use randlab_batteries::Control;
use randlab_parsers::{ParseError, Partial};
use randlab_schema::text::counted;
use randlab_system::Stdin;

use super::{finished_rows, with_progress};
use crate::context::{EngineContext, Failure, Finished};

/// Runs `command` on `input`, which should hold `bytes` bytes, and returns the rows that finished.
///
/// If the input ends early and leaves the result incomplete, that is the error. What the engine
/// says about it, such as `error reading from file`, would only mislead.
pub(crate) fn run_fed<T>(
    context: &EngineContext,
    command: Command,
    (input, bytes): (Box<dyn Read + Send>, u64),
    parse: impl FnOnce(&Finished) -> Partial<T>,
) -> Result<T, Failure> {
    let meter = Arc::new(Meter::default());
    let reader = Metered(input, Arc::clone(&meter));
    let taken = || meter.taken.load(Ordering::Relaxed);
    let child = with_progress(
        || context.progress(taken() as f64 / bytes as f64),
        || context.run(command, Stdin::Feed(Box::new(reader)), ""),
    )?;
    let mut parsed = parse(&child);
    if meter.has_ended.load(Ordering::Relaxed)
        && taken() < bytes
        && matches!(
            parsed.error,
            Some(ParseError::Reported(_) | ParseError::CutShort(_))
        )
    {
        parsed.error = None;
        let [given, needed] = [taken(), bytes].map(|bytes| counted(bytes, "byte"));
        context.error(format!(
            "the input ran out after {given}, and this suite needs {needed}"
        ));
    }
    Ok(finished_rows(parsed, &child, |error| context.error(error)))
}

/// How much of the input has been read, and whether it has ended.
#[derive(Default)]
struct Meter {
    taken: AtomicU64,
    has_ended: AtomicBool,
}

struct Metered(Box<dyn Read + Send>, Arc<Meter>);

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(input, meter) = self;
        let read = input.read(buffer);
        match &read {
            Ok(count @ 1..) => _ = meter.taken.fetch_add(*count as u64, Ordering::Relaxed),
            Ok(0) | Err(_) => meter.has_ended.store(true, Ordering::Relaxed),
        }
        read
    }
}

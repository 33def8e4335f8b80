//! Built-in engines that are fed a stream, and so need neither a file nor a known length.

use std::io::{BufRead, ErrorKind};
use std::time::{Duration, Instant};

use randlab_batteries::Control;
use randlab_schema::text::{counted, roughly};

use crate::context::{EngineContext, Failure};
use crate::request::{Demand, StreamLimits, SuiteRequest, Supply};

/// An engine that takes its input in chunks, in order.
pub(crate) trait StreamingEngine {
    type Stats;

    /// Takes the next bytes. Returns a line for each checkpoint that they complete, which sums up
    /// the statistics at that length: `64 MiB: no fault`.
    fn feed(&mut self, bytes: &[u8]) -> Vec<String>;

    /// Whether more input would be of no use.
    fn has_seen_enough(&self) -> bool;

    /// The statistics of all that was fed.
    fn finish(self) -> Self::Stats;
}

/// What a streaming engine will take: all of a file, or what was asked of a live source, or else
/// `default_bytes` of it. The suite adds its memory and whether it is parallel or normative.
pub(crate) fn demand(
    request: &SuiteRequest,
    default_bytes: u64,
    seconds: fn(u64) -> f64,
) -> Demand {
    let StreamLimits { bytes, time, .. } = request.limits;
    let bytes = match request.supply {
        Supply::Bits(bits) => bits / 8,
        Supply::Endless => (bytes.or(time.map(|_| StreamLimits::ALL))).unwrap_or(default_bytes),
    };
    let (size, timed_bytes) = match (bytes, time) {
        (StreamLimits::ALL, Some(time)) => (
            format!("{} of input", humantime::format_duration(time)),
            bytes,
        ),
        (StreamLimits::ALL, None) => ("all of the input".to_owned(), default_bytes),
        _ => (counted(bytes, "byte"), bytes),
    };
    let seconds = seconds(timed_bytes);
    Demand {
        bytes,
        size,
        seconds: time.map_or(seconds, |time| seconds.min(time.as_secs_f64())),
        streamed: true,
        ..Demand::default()
    }
}

/// Feeds `engine` up to `bytes` bytes. However the stream ends, the statistics are whole for what
/// was read; where that is less than was asked for, the result cannot pass.
pub(crate) fn run<E: StreamingEngine>(
    mut engine: E,
    bytes: u64,
    context: &EngineContext<'_>,
) -> Result<E::Stats, Failure> {
    let limits = context.limits();
    let mut input = context.reader(bytes)?;
    let mut pace = Pace {
        started: Instant::now(),
        done: 0,
        total: bytes,
        time: limits.time,
        last_checkpoint: Default::default(),
    };
    let (mut last_input, mut has_ended) = (pace.started, false);
    while pace.done < bytes && !engine.has_seen_enough() && !pace.is_time_up() {
        let so_far = || counted(pace.done, "byte");
        if context.is_cancelled() {
            context.fall_short(format!("the run was interrupted after {}", so_far()));
            break;
        }
        if context.is_overdue() {
            context.error(format!("it was stopped after {}", so_far()));
            break;
        }
        let chunk = match input.fill_buf() {
            // Cancellation ends the source too, and must not be taken for its own end.
            Ok([]) | Err(_) if context.is_cancelled() => continue,
            Ok([]) => {
                has_ended = true;
                break;
            }
            Ok(chunk) => chunk,
            // A silent source returns this now and then, so that the checks above are made.
            Err(error) if error.kind() == ErrorKind::Interrupted => {
                continue;
            }
            Err(error) => {
                context.error(format!("the input could not be read to its end: {error}"));
                break;
            }
        };
        let (checkpoints, length) = (engine.feed(chunk), chunk.len());
        input.consume(length);
        pace.done += length as u64;
        last_input = Instant::now();
        if !checkpoints.is_empty() {
            let speed = pace.describe(engine.has_seen_enough());
            for line in checkpoints {
                context.checkpoint(&(line + &speed));
            }
        }
        context.progress(pace.share_done());
    }
    // Of a file that is too short, `bytes` is the length.
    if (has_ended || pace.done == bytes) && !engine.has_seen_enough() {
        let ended = format!("the input ended after {}", counted(pace.done, "byte"));
        match limits.exact_bytes() {
            Some(asked) if asked > pace.done => {
                let asked = counted(asked, "byte");
                context.fall_short(format!("{ended}, and `--bytes` asks for {asked}"));
            }
            // A pipe does not tell whether its writer failed.
            None if has_ended && limits.time.is_some() => context.warn(format!(
                "{ended}, before the time of `--for` was up; check that its source did not fail"
            )),
            _ => {}
        }
    }
    let silence = last_input.elapsed();
    if pace.is_time_up() && silence > pace.started.elapsed() / 2 {
        context.warn(format!(
            "the source gave nothing for the last {:.1} s; check that it has not stalled",
            silence.as_secs_f64()
        ));
    }
    if pace.done == 0 {
        return Err(Failure::new("it got no input"));
    }
    Ok(engine.finish())
}

/// How far a stream has come, by its length and by the clock.
struct Pace {
    started: Instant,
    done: u64,
    total: u64,
    time: Option<Duration>,
    /// The time taken and the bytes done.
    last_checkpoint: (Duration, u64),
}

impl Pace {
    fn is_time_up(&self) -> bool {
        self.time.is_some_and(|time| self.started.elapsed() >= time)
    }

    fn share_done(&self) -> f64 {
        let by_time = (self.time).map_or(0.0, |time| self.started.elapsed().div_duration_f64(time));
        by_time.max(self.done as f64 / self.total as f64).min(1.0)
    }

    /// The speed since the last checkpoint and, if an end is in sight, the time left at that speed.
    /// Nothing at the start, where an engine's setting up would make both misleading.
    fn describe(&mut self, is_ending: bool) -> String {
        const SETTLED_BYTES: u64 = 4 << 20;
        const SETTLED_TIME: Duration = Duration::from_secs(2);
        let elapsed = self.started.elapsed();
        let (then, done_then) = std::mem::replace(&mut self.last_checkpoint, (elapsed, self.done));
        if self.done < SETTLED_BYTES && elapsed < SETTLED_TIME {
            return String::new();
        }
        let rate = (self.done - done_then) as f64 / (elapsed - then).as_secs_f64();
        let speed = match rate {
            ..1e6 => format!("{:.0} kB/s", rate / 1e3),
            _ => format!("{:.0} MB/s", rate / 1e6),
        };
        let by_length =
            (self.total != StreamLimits::ALL).then(|| (self.total - self.done) as f64 / rate);
        let by_time = self
            .time
            .map(|time| time.saturating_sub(elapsed).as_secs_f64());
        match by_length.into_iter().chain(by_time).reduce(f64::min) {
            Some(left) if left > 0.0 && !is_ending => format!(" ({speed}, {} left)", roughly(left)),
            _ => format!(" ({speed})"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_latest_speed() {
        let ago = |seconds| Instant::now() - Duration::from_secs(seconds);
        let mut pace = Pace {
            started: ago(20),
            done: 3_000_000_000,
            total: 63_000_000_000,
            time: None,
            last_checkpoint: (Duration::from_secs(10), 2_000_000_000),
        };
        assert_eq!(pace.describe(false), " (100 MB/s, about 10 min left)");
        (pace.started, pace.done, pace.last_checkpoint) = (ago(0), 1024, Default::default());
        assert_eq!(pace.describe(false), "");
    }
}

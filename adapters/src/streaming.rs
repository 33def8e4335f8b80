//! Built-in engines that are fed a stream, and so need neither a file nor a known length.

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
    seconds: impl Fn(u64) -> f64,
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
/// was read. The feed says whether that can pass.
pub(crate) fn run<E: StreamingEngine>(
    mut engine: E,
    bytes: u64,
    context: &EngineContext<'_>,
) -> Result<E::Stats, Failure> {
    let mut pace = Pace {
        started: Instant::now(),
        done: 0,
        total: bytes,
        time: context.limits().time,
        last_checkpoint: Default::default(),
    };
    for block in context.blocks()? {
        let block = match block {
            Ok(block) => block,
            Err(fault) => {
                context.fall_short(fault.to_string());
                break;
            }
        };
        let wanted = (bytes - pace.done).min(block.len() as u64);
        let checkpoints = engine.feed(&block[..wanted as usize]);
        pace.done += wanted;
        if !checkpoints.is_empty() {
            let speed = pace.describe(engine.has_seen_enough());
            for line in checkpoints {
                context.checkpoint(&(line + &speed));
            }
        }
        context.progress(pace.share_done());
        if pace.done == bytes || engine.has_seen_enough() {
            break;
        }
        if context.is_overdue() {
            let so_far = counted(pace.done, "byte");
            context.error(format!("it was stopped after {so_far}"));
            break;
        }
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

//! Feeds `deep` a stream, so that it needs neither a file nor a known length, and saves its state.

use std::time::{Duration, Instant};

use randlab_batteries::Control;
use randlab_deep::stats::{Checkpoint, Stats};
use randlab_deep::{Battery, End, Options};
use randlab_schema::text::{counted, roughly};

use crate::context::{EngineContext, Failure, Reached};
use crate::request::{Demand, StreamLimits, SuiteRequest, Supply};

/// The most work that is lost to `kill -9`.
const LONGEST_UNSAVED: Duration = Duration::from_secs(300);

/// A checkpoint is saved if the work since the last save took this many times as long as that
/// save, and at least [`LEAST_UNSAVED`]. So saving takes under 5% of the time.
const WORK_PER_SAVE: u32 = 20;
const LEAST_UNSAVED: Duration = Duration::from_secs(1);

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

/// Tests up to `bytes` bytes, going on from a saved state if there is one. However the stream ends,
/// the statistics are whole for what was read. The feed says whether that can pass.
pub(crate) fn run(
    options: &Options,
    bytes: u64,
    line: fn(&Checkpoint, Option<u64>) -> String,
    context: &EngineContext<'_>,
) -> Result<Stats, Failure> {
    let stream = context.stream();
    let restored = stream.and_then(|stream| {
        let (reached, state) = stream.saved()?;
        Some((Battery::restore(options.clone(), &state).ok()?, reached))
    });
    let (mut deep, from) =
        restored.unwrap_or_else(|| (Battery::new(options.clone()), Reached::default()));
    if from.bytes > 0 {
        let tested = counted(from.bytes, "byte");
        context.checkpoint(&format!(
            "going on after {tested}, once they are found to be the same"
        ));
    }
    let save = |pace: &Pace, state: &[u8]| {
        if let Some(Err(error)) = stream.map(|stream| stream.save(pace.reached(), state)) {
            context.checkpoint(&format!("its state was not saved: {error}"));
        }
    };
    let mut pace = Pace::new(from, bytes, context.limits().time);
    let (mut saved_at, mut pause, mut has_saved_failure) = (Instant::now(), LEAST_UNSAVED, false);
    let (mut read, mut fault) = (0, None);
    for block in context.blocks()? {
        let Ok(block) = block.map_err(|error| fault = Some(error.to_string())) else {
            break;
        };
        let reported = deep.stats().checkpoints.len();
        read = block.end().min(bytes);
        if read <= from.bytes {
            (pace.started, saved_at) = (Instant::now(), Instant::now());
        } else {
            pace.done = read;
        }
        deep.feed(&block, read);
        let (stats, is_over) = (deep.stats(), read == bytes || deep.has_seen_enough());
        let checkpoints = stats.checkpoints.get(reported..).unwrap_or_default();
        // A live source need not show its fault again, so a failure is saved at once.
        let is_new_failure = stats.failed_at_bytes.is_some() && !has_saved_failure;
        let is_due = saved_at.elapsed() >= LONGEST_UNSAVED
            || !checkpoints.is_empty() && (is_new_failure || saved_at.elapsed() >= pause);
        if is_due && !is_over {
            let began = Instant::now();
            save(&pace, &deep.save());
            pause = LEAST_UNSAVED.max(WORK_PER_SAVE * began.elapsed());
            (saved_at, has_saved_failure) = (Instant::now(), stats.failed_at_bytes.is_some());
        }
        if !checkpoints.is_empty() {
            let speed = pace.describe(deep.has_seen_enough());
            for checkpoint in checkpoints {
                context.checkpoint(&(line(checkpoint, stats.failed_at_bytes) + &speed));
            }
        }
        context.progress(pace.share_done());
        if is_over && read >= from.bytes {
            break;
        }
        if context.is_overdue() {
            fault = Some(format!("it was stopped after {}", counted(read, "byte")));
            fault.iter().for_each(|error| context.error(error));
            break;
        }
    }
    if read < from.bytes.max(1) {
        return Err(Failure(fault.unwrap_or("it got no input".to_owned())));
    }
    let end = fault.as_ref().map_or(End::Planned, |_| End::Interrupted);
    fault
        .into_iter()
        .for_each(|fault| context.fall_short(fault));
    let may_go_on = end == End::Interrupted || stream.is_some_and(|stream| stream.may_go_on(read));
    if deep.has_seen_enough() || !may_go_on {
        return Ok(deep.finish());
    }
    let (stats, state) = deep.finish_and_save(end);
    save(&pace, &state);
    Ok(stats)
}

/// How far a stream has come, by its length and by the clock.
struct Pace {
    started: Instant,
    /// The time that earlier attempts took.
    earlier: Duration,
    done: u64,
    total: u64,
    time: Option<Duration>,
    last_checkpoint: Reached,
}

impl Pace {
    fn new(from: Reached, total: u64, time: Option<Duration>) -> Self {
        Self {
            started: Instant::now(),
            earlier: from.time,
            done: from.bytes,
            total,
            time,
            last_checkpoint: from,
        }
    }

    fn reached(&self) -> Reached {
        Reached {
            bytes: self.done,
            time: self.earlier.saturating_add(self.started.elapsed()),
        }
    }

    fn share_done(&self) -> f64 {
        let by_time = (self.time).map_or(0.0, |time| self.reached().time.div_duration_f64(time));
        by_time.max(self.done as f64 / self.total as f64).min(1.0)
    }

    /// The speed since the last checkpoint and, if an end is in sight, the time left at that speed.
    /// Nothing at the start, where an engine's setting up would make both misleading.
    fn describe(&mut self, is_ending: bool) -> String {
        const SETTLED_BYTES: u64 = 4 << 20;
        const SETTLED_TIME: Duration = Duration::from_secs(2);
        let now = self.reached();
        let (then, elapsed) = (std::mem::replace(&mut self.last_checkpoint, now), now.time);
        if self.done < SETTLED_BYTES && elapsed < SETTLED_TIME {
            return String::new();
        }
        let rate = (self.done - then.bytes) as f64 / (elapsed - then.time).as_secs_f64();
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
        let at = |bytes, seconds| Reached {
            bytes,
            time: Duration::from_secs(seconds),
        };
        let mut pace = Pace::new(at(3_000_000_000, 20), 63_000_000_000, None);
        pace.last_checkpoint = at(2_000_000_000, 10);
        assert_eq!(pace.describe(false), " (100 MB/s, about 10 min left)");
        assert_eq!(Pace::new(at(1024, 0), 1 << 30, None).describe(false), "");
    }
}

//! The health tests alone, on any input.

use anyhow::{Result, bail, ensure};
use randlab_batteries::sp800_90b::health_cutoffs;
use randlab_input::Input;
use randlab_schema::assessment::{Alarm, Health};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Ending, Verdict};
use randlab_system::{Monitor, Unit};

use super::samples::{BLOCK, bytes_of};
use super::watch::Watch;
use crate::request::Request;

/// Unless `--bytes` says otherwise, a pipe or generator is read for this many samples, which the
/// tests go through in about a second. A device may be slow, and is read for one block.
const STREAM_SAMPLES: u64 = 100 * BLOCK;

/// The cutoffs for `claim` and, if the request has an input, the alarms on it. The input is tested
/// as it arrives, and none of it is stored. Cancelled, it gives the alarms so far.
pub fn health(request: &Request, claim: f64, alpha: f64, monitor: &Monitor) -> Result<Health> {
    let cutoffs = |width: u32| {
        ensure!(
            claim <= f64::from(width),
            "samples of {} cannot hold the claim of {claim}; give their `--bit-width`",
            counted(width.into(), "bit")
        );
        Ok(health_cutoffs(claim, width, alpha))
    };
    let (decoding, asked) = (request.decoding.clone(), request.asked());
    let mut input = match request.inputs.as_slice() {
        [] => return cutoffs(decoding.bit_width.unwrap_or(u8::BITS)),
        [origin] => Input::open(origin, &decoding.values_as_they_are(), asked, monitor)?,
        _ => bail!("`health` takes one input; `randlab assess` takes several"),
    };
    let (width, is_live) = (input.bit_width(), input.is_live());
    let samples = if input.is_device() {
        BLOCK
    } else {
        STREAM_SAMPLES
    };
    let usual = bytes_of(&input, is_live.then_some(samples))?;
    let limit = asked.bytes.unwrap_or(usual);
    let step = monitor.step("testing", Unit::Bytes, (limit < u64::MAX).then_some(limit));
    let mut watch = Watch::new(cutoffs(width)?, width);
    input.read(limit, |bytes, bits| {
        let earlier = watch.replay();
        let alarms = watch.feed(bytes, bits);
        if is_live {
            announce(&alarms, monitor);
            if let (None, Some(replay)) = (earlier, watch.replay()) {
                monitor.warn(format!("replay at sample {}", grouped(replay.sample)));
            }
        }
        step.add(bytes.len() as u64);
        Ok(())
    })?;
    let read = input.record()?;
    if asked.bytes.is_none() && read.end.ending == Ending::Reached {
        let samples = counted(samples, "sample");
        monitor.note(format!(
            "tested the first {samples}; `--bytes` asks for more"
        ));
    }
    read.warnings.iter().for_each(|it| monitor.warn(it));
    read.errors.iter().for_each(|it| monitor.error(it));
    let mut health = watch.finish();
    if let Some(run) = &mut health.run
        && run.verdict == Verdict::Pass
        && !read.errors.is_empty()
    {
        run.verdict = Verdict::Inconclusive;
    }
    Ok(health)
}

/// Tells of the alarms that one read has raised. A stuck source raises hundreds at a time.
fn announce(alarms: &[Alarm], monitor: &Monitor) {
    const AT_A_TIME: usize = 10;
    for Alarm { test, sample, .. } in alarms.iter().take(AT_A_TIME) {
        monitor.warn(format!("{test} alarm at sample {}", grouped(*sample)));
    }
    if let Some([.., last]) = alarms.get(AT_A_TIME..) {
        let more = counted((alarms.len() - AT_A_TIME) as u64, "more alarm");
        monitor.warn(format!("{more} up to sample {}", grouped(last.sample)));
    }
}

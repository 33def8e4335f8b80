//! The health tests alone, on any input.

use anyhow::{Result, bail, ensure};
use randlab_batteries::sp800_90b::{HealthTests, health_cutoffs};
use randlab_input::{Input, Recorded};
use randlab_schema::Verdict;
use randlab_schema::assessment::Health;
use randlab_schema::text::counted;
use randlab_system::{Monitor, Unit};

use super::samples::{self, BLOCK, Length, SampleFile, Unpacker};
use crate::request::{Request, StreamLimits};

/// Unless `--bytes` says otherwise, a pipe or generator is read for this many samples, which the
/// tests go through in about a second. A device may be slow, and is read for one block.
const STREAM_SAMPLES: u64 = 100 * BLOCK;

/// The cutoffs for `claim` and, if the request has an input, the alarms on it. Cancelled on a live
/// source, it gives the alarms so far.
pub fn health(request: &Request, claim: f64, alpha: f64, monitor: &Monitor) -> Result<Health> {
    let cutoffs = |width: u32| {
        ensure!(
            claim <= f64::from(width),
            "samples of {} cannot hold the claim of {claim}; give their `--bit-width`",
            counted(width.into(), "bit")
        );
        Ok(health_cutoffs(claim, width, alpha))
    };
    let input = match request.inputs.as_slice() {
        [] => return cutoffs(request.decoding.bit_width.unwrap_or(u8::BITS)),
        [origin] => samples::open(origin, &request.decoding, request.asked(), monitor)?,
        _ => bail!("`health` takes one input; `randlab assess` takes several"),
    };
    let mut tests = HealthTests::new(cutoffs(input.bit_width())?);
    let asked = request.choices.limits.bytes;
    let (warnings, errors) = if input.is_live() {
        let Recorded {
            warnings, errors, ..
        } = feed_live(&mut tests, input, asked, monitor)?;
        (warnings, errors)
    } else {
        let length = Length::Bytes(asked.unwrap_or(StreamLimits::ALL));
        let file = SampleFile::of(input, &request.decoding, length, &std::env::temp_dir())?;
        for block in file.blocks() {
            monitor.cancel.check()?;
            tests.feed(&block?);
        }
        (file.warnings, file.errors)
    };
    warnings.iter().for_each(|warning| monitor.warn(warning));
    errors.iter().for_each(|error| monitor.error(error));
    let mut health = tests.finish();
    if let Some(run) = health
        .run
        .as_mut()
        .filter(|run| run.verdict == Verdict::Pass && !errors.is_empty())
    {
        run.verdict = Verdict::Inconclusive;
    }
    Ok(health)
}

/// Tests a live source as it arrives, and stores none of it.
fn feed_live(
    tests: &mut HealthTests,
    mut input: Input,
    asked: Option<u64>,
    monitor: &Monitor,
) -> Result<Recorded> {
    let samples = if input.is_device() {
        BLOCK
    } else {
        STREAM_SAMPLES
    };
    let limit = asked.unwrap_or(samples * u64::from(input.bit_width()) / 8);
    let step = monitor.step(
        "testing",
        Unit::Bytes,
        (limit != StreamLimits::ALL).then_some(limit),
    );
    let (mut unpacker, mut done) = (Unpacker::new(input.bit_width(), 0), 0);
    input.read(limit, |bytes, bits| {
        tests.feed(&unpacker.unpack(&bytes[..bits / 8]));
        done += bytes.len() as u64;
        step.set(done);
        Ok(())
    })?;
    let recorded = input.record()?;
    if asked.is_none() && done == limit {
        monitor.note(format!(
            "tested the first {}; `--bytes` asks for more",
            counted(samples, "sample")
        ));
    }
    Ok(recorded)
}

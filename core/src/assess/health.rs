//! The health tests alone, on any input.

use anyhow::{Result, ensure};
use randlab_batteries::sp800_90b::{HealthTests, health_cutoffs};
use randlab_common::Monitor;
use randlab_schema::Verdict;
use randlab_schema::assessment::Health;
use randlab_schema::text::counted;

use super::samples::{BLOCK, Length, SampleFile};
use crate::request::Request;

/// Unless `--bytes` says otherwise, a pipe or generator is read for this many samples, which the
/// tests go through in about a second. A device may be slow, and is read for one block.
const STREAM_SAMPLES: u64 = 100 * BLOCK;

/// The cutoffs for `claim` and, if the request has an input, the alarms on it.
pub fn health(request: &Request, claim: f64, alpha: f64, monitor: &Monitor) -> Result<Health> {
    let cutoffs = |width: u32| {
        ensure!(
            claim <= f64::from(width),
            "samples of {} cannot hold the claim of {claim}; give their `--bit-width`",
            counted(width.into(), "bit")
        );
        Ok(health_cutoffs(claim, width, alpha))
    };
    let origin = match request.inputs.as_slice() {
        [] => return cutoffs(request.decoding.bit_width.unwrap_or(u8::BITS)),
        [origin] => origin,
        _ => anyhow::bail!("`health` takes one input; `randlab assess` takes several"),
    };
    let live_samples = match origin {
        randlab_input::Origin::Path(path)
            if path.starts_with("/dev") && !path.starts_with("/dev/fd") =>
        {
            BLOCK
        }
        _ => STREAM_SAMPLES,
    };
    let limits = request.choices.limits;
    let length = limits
        .bytes
        .map_or(Length::Usual { live_samples }, Length::Bytes);
    let file = SampleFile::open(
        origin,
        &request.decoding,
        length,
        &std::env::temp_dir(),
        monitor,
    )?;
    let mut tests = HealthTests::new(cutoffs(file.width())?);
    for block in file.blocks() {
        monitor.cancel.check()?;
        tests.feed(&block?);
    }
    file.warnings
        .iter()
        .for_each(|warning| monitor.warn(warning));
    file.errors.iter().for_each(|error| monitor.error(error));
    let mut health = tests.finish();
    if let Some(run) = health
        .run
        .as_mut()
        .filter(|run| run.verdict == Verdict::Pass && !file.errors.is_empty())
    {
        run.verdict = Verdict::Inconclusive;
    }
    Ok(health)
}

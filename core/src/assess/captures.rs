//! The estimate of one capture: that of its worst block.

use std::ops::Range;

use anyhow::Result;
use randlab_adapters::{Assessor, Estimated};
use randlab_batteries::linear_prediction::entropy_limit;
use randlab_batteries::sp800_90b::{MIN_SAMPLES, Samples};
use randlab_schema::assessment::{Block, Capture};
use randlab_schema::stats::entropy::{Origin, Track};
use randlab_schema::text::{counted, grouped};
use randlab_system::{Monitor, Unit};

use super::judge::Remarks;
use super::samples::{BLOCK, Bits, SampleFile};

/// Samples after the last whole block get a block of their own, which overlaps it, if they are
/// at least this many. Fewer are under 1% of a block, and are left to the health tests.
const LEAST_TAIL: u64 = 10_000;

/// Estimates every block of `file`. Returns the capture and the range of its worst block.
pub fn estimate(
    name: &str,
    file: &SampleFile,
    bits: Bits,
    track: Track,
    assessor: &Assessor<'_>,
    remarks: &mut Remarks,
    monitor: &Monitor,
) -> Result<(Capture, Option<Range<u64>>)> {
    let mut capture = Capture {
        name: name.to_owned(),
        input: file.record.clone(),
        samples: file.count,
        min_entropy: None,
        estimator: None,
        blocks: Vec::new(),
        estimates: Vec::new(),
    };
    let ranges = blocks(file.count);
    let covered = ranges.last().map_or(0, |last| last.end);
    if file.count < BLOCK {
        remarks.gaps.push(format!(
            "`{name}` has {}, and SP 800-90B needs {}. Fewer give a lower and less certain figure.",
            counted(file.count, "sample"),
            grouped(BLOCK)
        ));
    } else if covered < file.count {
        remarks.not_done.push(format!(
            "The last {} of `{name}` went through the health tests only.",
            counted(file.count - covered, "sample")
        ));
    }
    let step = monitor.step(
        format!("blocks of {name}"),
        Unit::Items,
        Some(ranges.len() as u64),
    );
    let mut worst = None;
    for range in ranges {
        let values = file.read(range.clone())?;
        let found = estimate_block(&bits.samples(&values)?, track, assessor);
        monitor.cancel.check()?;
        let found = match found {
            Ok(found) => found,
            Err(error) => {
                remarks.gaps.push(format!(
                    "`{name}` was not assessed from sample {} on: {error}.",
                    grouped(range.start)
                ));
                break;
            }
        };
        step.add(1);
        monitor.status(format!(
            "{name}: samples {} to {} are assessed",
            grouped(range.start),
            grouped(range.end - 1)
        ));
        for reason in found.not_tested {
            remarks.add_not_done(format!("In `{name}`, {reason}."));
        }
        capture.blocks.push(Block {
            first_sample: range.start,
            samples: range.end - range.start,
            min_entropy: found.min_entropy,
            failed_iid_tests: found.failed_iid_tests,
            prediction_limit: prediction_limit(&values, file.width(), bits),
        });
        if capture
            .min_entropy
            .is_none_or(|least| found.min_entropy < least)
        {
            let decisive = found.estimates.iter().find(|estimate| estimate.decisive);
            capture.estimator = decisive.map(|estimate| estimate.label.clone());
            (capture.min_entropy, capture.estimates, worst) =
                (Some(found.min_entropy), found.estimates, Some(range));
        }
    }
    Ok((capture, worst))
}

/// The kept bits are the same whether or not samples are signed, so a user need not have said.
fn prediction_limit(values: &[u64], width: u32, bits: Bits) -> Option<f64> {
    // Single bits hold nothing that the estimators have not seen.
    let readings = [false, true].into_iter().filter(|_| width > 1);
    readings
        .filter_map(|signed| entropy_limit(values, width, signed, bits.0))
        .reduce(f64::min)
}

/// The IID figure holds only if the IID tests pass. Where they fail, the non-IID one is given.
fn estimate_block(
    samples: &Samples,
    track: Track,
    assessor: &Assessor<'_>,
) -> Result<Estimated, String> {
    let found = assessor.estimate(samples, track, Origin::Raw)?;
    if found.failed_iid_tests.is_empty() {
        return Ok(found);
    }
    Ok(Estimated {
        failed_iid_tests: found.failed_iid_tests,
        ..assessor.estimate(samples, Track::NonIid, Origin::Raw)?
    })
}

fn blocks(samples: u64) -> Vec<Range<u64>> {
    if samples < BLOCK {
        return Vec::from_iter((samples >= MIN_SAMPLES as u64).then_some(0..samples));
    }
    let whole = (0..samples / BLOCK).map(|block| block * BLOCK..(block + 1) * BLOCK);
    let tail = (samples % BLOCK >= LEAST_TAIL).then_some(samples - BLOCK..samples);
    whole.chain(tail).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_leave_out_only_a_slight_tail() {
        let starts = |samples| Vec::from_iter(blocks(samples).into_iter().map(|block| block.start));
        assert_eq!(
            [starts(19), starts(20), starts(1_009_999)],
            [vec![], vec![0], vec![0]]
        );
        assert_eq!(starts(2_500_000), [0, 1_000_000, 1_500_000]);
    }
}

//! The estimate of one capture: that of its worst block.

use std::ops::Range;

use anyhow::Result;
use randlab_adapters::{Assessor, Estimated};
use randlab_batteries::sp800_90b::{MIN_SAMPLES, Samples};
use randlab_schema::assessment::{Block, Capture, Fact, Findings, Prediction};
use randlab_schema::stats::entropy::{Origin, Track};
use randlab_schema::text::grouped;
use randlab_system::Unit;

use super::samples::{BLOCK, Bits, DataSet};

/// Estimates every block of `data`, one after another, so that memory stays flat in the length.
pub fn estimate(
    data: &DataSet,
    bits: Bits,
    track: Track,
    assessor: Assessor<'_>,
) -> Result<(Capture, Findings)> {
    let (name, samples, monitor) = (&data.name, data.count, assessor.monitor);
    let mut capture = Capture {
        name: name.clone(),
        input: data.record.clone(),
        samples,
        min_entropy: None,
        estimator: None,
        blocks: Vec::new(),
        estimates: Vec::new(),
    };
    let mut findings = Findings::default();
    let too_few = (samples < BLOCK).then(|| Fact::TooFewSamples { samples }.of(name));
    findings.gaps.extend(too_few);
    let ranges = blocks(samples);
    let total = Some(ranges.len() as u64);
    let step = monitor.step(format!("blocks of {name}"), Unit::Items, total);
    for range in ranges {
        let values = data.read(range.clone())?;
        let found = estimate_block(&bits.samples(&values)?, track, assessor);
        monitor.cancel.check()?;
        let found = match found {
            Ok(found) => found,
            Err(error) => {
                let place = (range.start > 0).then_some(range.start);
                findings
                    .gaps
                    .push(Fact::EngineFailed { error }.at(name, place));
                break;
            }
        };
        step.add(1);
        let [first, last] = [range.start, range.end - 1].map(grouped);
        monitor.status(format!("{name}: samples {first} to {last} are assessed"));
        for reason in found.not_tested {
            let finding = Fact::NotTested { reason }.of(name);
            if !findings.not_done.contains(&finding) {
                findings.not_done.push(finding);
            }
        }
        capture.blocks.push(Block {
            first_sample: range.start,
            samples: range.end - range.start,
            min_entropy: found.min_entropy,
            failed_iid_tests: found.failed_iid_tests,
            prediction_limit: None,
        });
        if capture.min_entropy.is_none_or(|it| found.min_entropy < it) {
            let decisive = found.estimates.iter().find(|estimate| estimate.decisive);
            capture.estimator = decisive.map(|estimate| estimate.label.clone());
            (capture.min_entropy, capture.estimates) = (Some(found.min_entropy), found.estimates);
        }
    }
    Ok((capture, findings))
}

/// Lowers the capture's figure to what its predictors allow.
pub fn cap(capture: &mut Capture, predictions: &[Prediction]) {
    let own = || predictions.iter().filter(|it| it.capture == capture.name);
    for block in &mut capture.blocks {
        let Range { start, end } = block.range();
        let inside = own().filter(|it| it.first_sample < end && start < it.range().end);
        block.prediction_limit = Prediction::lowest(inside).map(|it| it.min_entropy);
    }
    let bounds = own().map(|it| it.min_entropy);
    capture.min_entropy = capture.min_entropy.map(|it| bounds.fold(it, f64::min));
}

/// The IID figure holds only if the IID tests pass. Where they fail, the non-IID one is given.
fn estimate_block(
    samples: &Samples,
    track: Track,
    assessor: Assessor<'_>,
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

/// The last block overlaps the one before it as far as it must to be whole.
fn blocks(samples: u64) -> Vec<Range<u64>> {
    let ends = (1..=samples.div_ceil(BLOCK)).map(|block| samples.min(block * BLOCK));
    let ends = ends.filter(|&end| end >= MIN_SAMPLES as u64);
    ends.map(|end| end.saturating_sub(BLOCK)..end).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_cover_every_sample() {
        let starts = |samples| Vec::from_iter(blocks(samples).into_iter().map(|block| block.start));
        assert_eq!(
            [19, 20, 1_000_000, 1_000_009].map(starts),
            [vec![], vec![0], vec![0], vec![0, 9]]
        );
        assert_eq!(starts(2_500_000), [0, 1_000_000, 1_500_000]);
    }
}

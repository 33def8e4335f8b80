//! The charts of an assessment. One that would have a single point or bar is left out.

use randlab_schema::assessment::{
    Assessment, Capture, NO_ENTROPY, Pictures, RestartPicture, Signal,
};
use randlab_schema::text::grouped;

use super::tables::tone;
use crate::chart::{Bar, Chart, Plot, Point, Raster, around, ranking, ticks};
use crate::figures::{self, correlation, rows_of_numbers};
use crate::number::{entropy, percent, significant};
use crate::table::{Cell, Table, Tone};

const MIN_ENTROPY: &str = "min-entropy, in bits a sample";

fn number(value: f64) -> String {
    significant(value, 5)
}

/// The values at `first`, `first + step` and so on.
fn series(values: &[f64], first: f64, step: f64) -> impl Iterator<Item = Point> {
    values
        .iter()
        .enumerate()
        .map(move |(index, &value)| (first + index as f64 * step, value))
}

/// Those of the worst block, and the predictors of its capture.
pub fn estimators(assessment: &Assessment) -> Option<Chart> {
    let estimates = &super::predictions::estimates(assessment, assessment.worst()?);
    let width = assessment.bit_width;
    (estimates.len() > 1).then(|| figures::estimates(estimates, Some(width.into())))
}

/// The estimate by capture, by block and by bit.
pub fn breakdown(assessment: &Assessment, pictures: &Pictures) -> Vec<Chart> {
    let trends = (assessment.captures.iter()).filter_map(|it| trend(it, assessment.claim));
    let charts = captures(assessment).into_iter().chain(trends);
    charts.chain(positions(&pictures.by_position)).collect()
}

fn captures(assessment: &Assessment) -> Option<Chart> {
    let Assessment {
        captures, claim, ..
    } = assessment;
    let bar = |capture: &Capture| {
        let bits = capture.min_entropy?;
        Some(Bar {
            label: capture.name.clone(),
            length: bits,
            value: entropy(bits),
            tone: tone(bits, *claim),
        })
    };
    let mut bars: Vec<Bar> = captures.iter().filter_map(bar).collect();
    (bars.len() > 1).then(|| {
        bars.extend(claim.map(|claim| Bar {
            label: "The claim".to_owned(),
            length: claim,
            value: claim.to_string(),
            tone: Tone::Neutral,
        }));
        ranking(MIN_ENTROPY, assessment.bit_width.into(), &bars)
            .chart(
                "captures",
                "By capture",
                "The min-entropy of each capture, in bits a sample.",
            )
            .hint("The worst capture counts.")
    })
}

fn trend(capture: &Capture, claim: Option<f64>) -> Option<Chart> {
    let estimates = Vec::from_iter(capture.blocks.iter().map(|block| block.min_entropy));
    let points = Vec::from_iter(series(&estimates, 1.0, 1.0));
    let [_, .., (last, _)] = *points.as_slice() else {
        return None;
    };
    // From zero, since estimates differ by a tenth from chance alone.
    let top = points
        .iter()
        .map(|point| point.1)
        .chain(claim)
        .fold(NO_ENTROPY, f64::max);
    let blocks = ticks([1.0, last])
        .into_iter()
        .filter(|it| it.fract() == 0.0);
    let plot = Plot::new([0.5, last + 0.5], [0.0, 1.1 * top])
        .y_axis("min-entropy", number)
        .x_axis("block", blocks.map(|block| (block, number(block))));
    let below = points
        .iter()
        .copied()
        .filter(|point| tone(point.1, claim) == Tone::Bad);
    let plot = (claim.into_iter().fold(plot, Plot::rule))
        .line(Tone::Neutral, points.clone())
        .dots(Tone::Neutral, points.clone())
        .dots(Tone::Bad, below);
    let caption = format!(
        "The SP 800-90B estimate of each block of 1,000,000 samples.{}",
        claim.map_or("", |_| " The dashed line is the claim.")
    );
    Some(
        plot.drawn()
            .chart("blocks", &format!("Along {}", capture.name), &caption)
            .hint("Estimates differ by up to a tenth by chance. A steady slope is drift."),
    )
}

fn positions(entropies: &[f64]) -> Option<Chart> {
    let count = entropies.len();
    let labels = (0..count)
        .step_by(count.div_ceil(16).max(1))
        .map(|bit| (bit as f64, bit.to_string()));
    let plot = Plot::new([-0.5, count as f64 - 0.5], [0.0, 1.0])
        .y_axis("min-entropy", number)
        .x_axis("bit, where 0 is the lowest", labels);
    let plot = plot.bars(Tone::Neutral, 0.0, series(entropies, 0.0, 1.0));
    (count > 1).then(|| {
        plot.drawn()
            .chart(
                "bit-positions",
                "Entropy by bit position",
                "The SP 800-90B estimate of each bit when it is kept alone.",
            )
            .hint("A perfect bit scores about 0.85.")
    })
}

pub fn signal(signal: &Signal, assessment: &Assessment) -> Vec<Chart> {
    let Signal {
        first_values,
        means,
        correlation: found,
        ..
    } = signal;
    let first = Plot::new(
        [0.0, first_values.len() as f64],
        around(first_values.iter().copied()),
    )
    .axes("sample", "value")
    .line(Tone::Neutral, series(first_values, 0.0, 1.0));
    let stretch = found.samples / means.len().max(1);
    let course = Plot::new(
        [0.0, found.samples as f64 / 1e3],
        around(means.iter().copied()),
    )
    .axes("sample, in thousands", "mean value")
    .line(
        Tone::Neutral,
        series(means, stretch as f64 / 2e3, stretch as f64 / 1e3),
    );
    let drift = format!(
        "Each point is the mean of {} samples.",
        grouped(stretch as u64)
    );
    let start = "The start of the block with the lowest estimate.";
    let mut charts = vec![
        first
            .drawn()
            .chart("first-values", "The first values", start)
            .hint("Look for a waveform, flat stretches or clipping."),
        course
            .drawn()
            .chart("mean", "The mean over time", &drift)
            .hint("It wanders if the source drifts."),
    ];
    charts.extend(histogram(&signal.histogram, signal.histogram_group));
    let rate = assessment
        .worst()
        .and_then(|capture| capture.input.sample_rate());
    charts.extend(correlation::charts(found, "sample", rate));
    charts
}

fn histogram(bins: &[Point], group: usize) -> Option<Chart> {
    let (least, step) = (bins.first()?.0, bins.get(1)?.0 - bins[0].0);
    let shares = Vec::from_iter(bins.iter().map(|bin| bin.1));
    let top = shares.iter().copied().fold(0.0, f64::max);
    let values = ticks([least, least + step * (bins.len() - 1) as f64])
        .into_iter()
        .filter(|value| value.fract() == 0.0);
    let title = if group == 1 {
        "value".to_owned()
    } else {
        format!("{group} bits in a row, as a number")
    };
    let plot = Plot::new([-0.5, bins.len() as f64 - 0.5], [0.0, 1.08 * top])
        .y_axis("share", percent)
        .x_axis(
            &title,
            values.map(|value| ((value - least) / step, number(value))),
        )
        .bars(Tone::Neutral, 0.0, series(&shares, 0.0, 1.0));
    let rows = bins
        .iter()
        .map(|&(value, share)| [value, share].map(|it| Cell::number(Some(it))));
    let numbers = Table::new(["lowest value of the bin", "share"], rows);
    Some(plot.drawn().with_numbers(numbers).chart(
        "histogram",
        "Histogram",
        "The share of each value in the block with the lowest estimate.",
    ).hint("Raw noise need not be flat. Gaps or spikes are codes that a converter skips or favours."))
}

/// The corner of the matrix as a picture, and the mean of each column.
pub fn restarts(picture: &RestartPicture) -> [Chart; 2] {
    let RestartPicture { corner, means } = picture;
    let rows = corner.chunks_exact(RestartPicture::WIDTH);
    let (width, height) = (RestartPicture::WIDTH as u32, rows.len() as u32);
    let [least, most] = [corner.iter().min(), corner.iter().max()].map(|it| *it.unwrap_or(&0));
    let shade = |&value: &u8| {
        (255 - u32::from(value - least) * 220 / u32::from((most - least).max(1))) as u8
    };
    let raster = Raster {
        width,
        height,
        depth: png::BitDepth::Eight,
        rows: rows.clone().flatten().map(shade).collect(),
    };
    let matrix = Plot::new([0.0, width.into()], [height.into(), 0.0])
        .height(220.0)
        .axes("sample after the restart", "restart")
        .raster(raster);
    let numbers = rows_of_numbers("restart", 0..width.into(), rows.map(Vec::from));
    let stripes = format!(
        "The first {width} samples of the first {height} restarts, a row for each, high values \
         dark."
    );
    let cloud = Plot::new([0.0, means.len() as f64], around(means.iter().copied()))
        .axes("sample after the restart", "mean value")
        .dots(Tone::Neutral, series(means, 1.0, 1.0));
    [
        matrix.drawn().with_numbers(numbers).chart("restart-matrix", "The restart matrix", &stripes).hint("Vertical stripes mean that restarts are alike."),
        cloud.drawn().chart(
            "restart-means",
            "The mean over all restarts",
            "Each point is the mean of one sample over 1,000 restarts.",
        ).hint("It should be an even cloud. Points that stand apart on the left are a source that has not settled."),
    ]
}

//! The charts of an assessment. One that would have a single point or bar is left out.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};
use randlab_schema::assessment::{Assessment, Capture, Signal};
use randlab_schema::stats::entropy::RESTARTS;
use randlab_schema::text::grouped;

use super::tables::tone;
use super::words::entropy;
use crate::chart::{Bar, Plot, Point, Span, ranking, ticks};
use crate::number::{percent, significant};
use crate::page::figure;
use crate::table::Tone;

/// The shaded bands are this many standard deviations wide, which chance leaves once in 2,000.
const BAND_SIGMAS: f64 = 3.5;

/// The corner of the restart matrix that is drawn, so that single samples stay visible.
const MATRIX_SHOWN: (usize, usize) = (200, 100);

/// From the least to the greatest value, with a little room.
fn span(values: impl IntoIterator<Item = f64>) -> Span {
    let [low, high] = values
        .into_iter()
        .fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
            [low.min(value), high.max(value)]
        });
    let room = if high > low { (high - low) / 12.0 } else { 0.5 };
    [low - room, high + room]
}

fn number(value: f64) -> String {
    significant(value, 5)
}

/// Both axes, with round values as their labels.
fn axes(x: Span, y: Span, title: &str) -> Plot {
    Plot::new(x, y)
        .y_axis(number)
        .x_axis(title, ticks(x).into_iter().map(|tick| (tick, number(tick))))
}

/// The values at `first`, `first + step` and so on.
fn series(values: &[f64], first: f64, step: f64) -> impl Iterator<Item = Point> {
    values
        .iter()
        .enumerate()
        .map(move |(index, &value)| (first + index as f64 * step, value))
}

fn with_claim(plot: Plot, claim: Option<f64>) -> Plot {
    claim.into_iter().fold(plot, Plot::rule)
}

pub fn captures(assessment: &Assessment) -> Option<Markup> {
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
        let chart = ranking("Min-entropy by capture", assessment.bit_width.into(), &bars);
        figure(
            "By capture",
            chart,
            "Bits a sample, in each capture's worst block. The worst capture counts.",
        )
    })
}

pub fn trend(capture: &Capture, claim: Option<f64>) -> Option<Markup> {
    let points: Vec<Point> = capture
        .blocks
        .iter()
        .map(|block| (block.first_sample as f64 / 1e6, block.min_entropy))
        .collect();
    let [_, .., (last, _)] = *points.as_slice() else {
        return None;
    };
    let plot = axes(
        [0.0, last],
        span(points.iter().map(|point| point.1).chain(claim)),
        "first sample of the block, in millions",
    );
    let below = points
        .iter()
        .copied()
        .filter(|point| tone(point.1, claim) == Tone::Bad);
    let plot = with_claim(plot, claim)
        .line(Tone::Neutral, points.clone())
        .dots(Tone::Neutral, points.clone())
        .dots(Tone::Bad, below);
    let caption = format!(
        "Bits a sample in each block of 1,000,000. A slope is drift.{}",
        claim.map_or("", |_| " The dashed line is the claim.")
    );
    Some(figure(
        &format!("Along {}", capture.name),
        plot.svg("Min-entropy by block"),
        &caption,
    ))
}

pub fn estimators(capture: &Capture, width: u32) -> Option<Markup> {
    let bars = capture.estimates.iter().map(|estimate| Bar {
        label: estimate.label.clone(),
        length: estimate.bits_per_sample,
        value: entropy(estimate.bits_per_sample),
        tone: if estimate.decisive {
            Tone::Doubtful
        } else {
            Tone::Neutral
        },
    });
    let bars: Vec<Bar> = bars.collect();
    (bars.len() > 1).then(|| {
        figure(
            "The estimators",
            ranking("Each estimator's figure", width.into(), &bars),
            "Bits a sample, in the worst block. The lowest, which is marked, is the result.",
        )
    })
}

pub fn positions(entropies: &[f64]) -> Option<Markup> {
    let count = entropies.len();
    let labels = (0..count)
        .step_by(count.div_ceil(16).max(1))
        .map(|bit| (bit as f64, bit.to_string()));
    let plot = Plot::new([-0.5, count as f64 - 0.5], [0.0, 1.0])
        .y_axis(number)
        .x_axis("bit, where 0 is the lowest", labels);
    let plot = plot.bars(Tone::Neutral, 0.0, series(entropies, 0.0, 1.0));
    (count > 1).then(|| {
        figure(
            "Entropy by bit position",
            plot.svg("Min-entropy of each bit alone"),
            "Each bit's estimate when it is kept alone. A perfect bit scores about 0.85.",
        )
    })
}

pub fn signal(signal: &Signal) -> Markup {
    let Signal {
        first_values,
        means,
        histogram,
        autocorrelation,
        spectrum,
        ..
    } = signal;
    let first = axes(
        [0.0, first_values.len() as f64],
        span(first_values.iter().copied()),
        "sample",
    );
    let first = first.line(Tone::Neutral, series(first_values, 0.0, 1.0));
    let stretch = signal.samples / means.len().max(1);
    let course = axes(
        [0.0, signal.samples as f64 / 1e3],
        span(means.iter().copied()),
        "sample, in thousands",
    );
    let course = course.line(
        Tone::Neutral,
        series(means, stretch as f64 / 2e3, stretch as f64 / 1e3),
    );
    html! {
        (figure("The first values", first.svg("The first samples in order"), "Look for a waveform, flat stretches or clipping."))
        (figure("The mean over time", course.svg("The mean along the block"), &format!("Each point is the mean of {} samples. It wanders if the source drifts.", grouped(stretch as u64))))
        @if histogram.len() > 1 { (histogram_figure(histogram, signal.histogram_group)) }
        @if autocorrelation.len() > 1 { (autocorrelation_figure(autocorrelation, signal.samples)) }
        @if !spectrum.is_empty() { (spectrum_figure(spectrum, signal.segments)) }
    }
}

fn histogram_figure(bins: &[Point], group: usize) -> Markup {
    let (least, step) = (bins[0].0, bins[1].0 - bins[0].0);
    let top = bins.iter().map(|bin| bin.1).fold(0.0, f64::max);
    let values = ticks([least, least + step * (bins.len() - 1) as f64])
        .into_iter()
        .filter(|value| value.fract() == 0.0);
    let title = if group == 1 {
        "value".to_owned()
    } else {
        format!("{group} bits in a row, as a number")
    };
    let plot = Plot::new([-0.5, bins.len() as f64 - 0.5], [0.0, 1.08 * top]).y_axis(percent);
    let plot = plot.x_axis(
        &title,
        values.map(|value| ((value - least) / step, number(value))),
    );
    let plot = plot.bars(
        Tone::Neutral,
        0.0,
        bins.iter()
            .enumerate()
            .map(|(index, bin)| (index as f64, bin.1)),
    );
    figure(
        "Histogram",
        plot.svg("How often each value occurs"),
        "Raw noise need not be flat. Gaps or spikes are codes that a converter skips or favours.",
    )
}

fn autocorrelation_figure(by_lag: &[f64], samples: usize) -> Markup {
    let chance = BAND_SIGMAS / (samples as f64).sqrt();
    let plot = axes(
        [0.0, by_lag.len() as f64 + 1.0],
        span(by_lag.iter().copied().chain([-chance, chance])),
        "lag, in samples",
    );
    let plot = plot
        .band([-chance, chance])
        .bars(Tone::Neutral, 0.0, series(by_lag, 1.0, 1.0));
    figure(
        "Autocorrelation",
        plot.svg("Correlation by lag"),
        "Independent samples stay in the band. A slow decay means that the source is sampled faster than it changes.",
    )
}

fn spectrum_figure(decibels: &[f64], segments: usize) -> Markup {
    let spread = BAND_SIGMAS / (segments as f64).sqrt();
    let chance = [(1.0 - spread).max(0.01), 1.0 + spread].map(|power| 10.0 * power.log10());
    let step = 0.5 / decibels.len() as f64;
    let plot = axes(
        [0.0, 0.5],
        span(decibels.iter().copied().chain(chance)),
        "frequency, as a share of the sample rate",
    );
    let plot = plot
        .band(chance)
        .line(Tone::Neutral, series(decibels, step, step));
    figure(
        "Spectrum",
        plot.svg("Power by frequency"),
        "Decibels above white noise of the same power, which stays in the band. A sharp peak is hum or a clock.",
    )
}

/// The corner of the matrix as a picture, and the mean of each column.
pub fn restarts(matrix: &[u8]) -> Option<Markup> {
    let (least, most) = (*matrix.iter().min()?, *matrix.iter().max()?);
    let (width, height) = MATRIX_SHOWN;
    let shade = |&value: &u8| {
        (255 - u32::from(value - least) * 220 / u32::from((most - least).max(1))) as u8
    };
    let pixels: Vec<u8> = matrix
        .chunks_exact(RESTARTS)
        .take(height)
        .flat_map(|row| row[..width].iter().map(shade))
        .collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Grayscale);
    let mut writer = encoder.write_header().ok()?;
    writer.write_image_data(&pixels).ok()?;
    writer.finish().ok()?;
    let source = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(file));

    let column = |first: usize| {
        matrix
            .iter()
            .skip(first)
            .step_by(RESTARTS)
            .map(|&value| f64::from(value))
            .sum::<f64>()
            / RESTARTS as f64
    };
    let means: Vec<f64> = (0..RESTARTS).map(column).collect();
    let plot = axes(
        [0.0, RESTARTS as f64],
        span(means.iter().copied()),
        "sample after the restart",
    )
    .dots(Tone::Neutral, series(&means, 1.0, 1.0));
    Some(html! {
        (figure("The restart matrix", html! { img.bitmap src=(source) alt="The first samples of the first restarts, high values dark"; },
            &format!("The first {width} samples of the first {height} restarts, a row for each. Vertical stripes mean that restarts are alike.")))
        (figure("The mean over all restarts", plot.svg("The mean of each column"), "It should be an even cloud. Points that stand apart on the left are a source that has not settled."))
    })
}

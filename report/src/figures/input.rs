//! Pictures of the input itself, and of what is wrong with it.

use randlab_deep::finding::frame;
use randlab_schema::diagnostics::{BitCycle, Bitmap, Fault, Shares, Survey};
use randlab_schema::text::{counted, grouped};

use super::{OUTSIDE_BAND, bitmap};
use crate::chart::{Bar, Chart, Drawn, Plot, Point, Span, ranking};
use crate::number::{ordinal, percent, significant};
use crate::table::Tone;

const CYCLES_SHOWN: usize = 6;

/// What the band of a chart of counts means.
const BAND: &str = "Shaded is the simultaneous 99.9% band";

pub fn overview(survey: &Survey) -> Vec<Chart> {
    let mut charts = Vec::from_iter(whole(&survey.bitmap));
    if survey.bytes > 0 {
        for mut chart in [ones(&survey.ones, survey), histogram(&survey.byte_counts)] {
            let extent = format!("Of the first {}. ", counted(survey.bytes, "byte"));
            chart.caption.insert_str(0, &extent);
            charts.push(chart);
        }
    }
    charts
}

/// The pictures that show the first fault.
pub fn fault(survey: &Survey) -> Vec<Chart> {
    let Some(fault) = survey.faults.first() else {
        return Vec::new();
    };
    let close_up = survey
        .close_up
        .as_ref()
        .and_then(|bits| close_up(bits, survey));
    let chart = match fault {
        Fault::Skew(outliers) => ones(&outliers.around, survey),
        Fault::Dependence {
            outliers, expected, ..
        } => shares(&outliers.around, "share equal", *expected, survey).chart(
            "dependence",
            "How often each bit equals the earlier one",
            &format!("{BAND} of independent bits."),
        ),
        Fault::BitCycles {
            stride_bits,
            cycles,
        } => periods(*stride_bits, cycles, survey),
        Fault::Linear {
            stride_bits, order, ..
        } => rule_length(*stride_bits, *order, survey),
        Fault::UnevenValues { counts, .. } => histogram(counts),
        Fault::Text | Fault::TextMode { .. } | Fault::OddBytes { .. } | Fault::TooEven { .. } => {
            histogram(&survey.byte_counts)
        }
        Fault::Cycle { .. } if close_up.is_some() => return Vec::from_iter(close_up),
        Fault::Cycle { .. } | Fault::Stalls { .. } | Fault::Copies { .. } => extent(fault, survey),
    };
    close_up.into_iter().chain([chart]).collect()
}

fn whole(bits: &Bitmap) -> Option<Chart> {
    let caption = format!("{} to a row, ones dark.", counted(bits.width, "bit"));
    Some(
        bitmap::image(bits)?
            .chart("bitmap", "The first bits", &caption)
            .hint("Random bits show no pattern."),
    )
}

fn close_up(bits: &Bitmap, survey: &Survey) -> Option<Chart> {
    let frame = frame(bits.stride_bits, survey);
    let part = if bits.width < bits.stride_bits {
        format!("the same {} of the next", counted(bits.width, "bit"))
    } else {
        "the next".to_owned()
    };
    let fault = if bits.marked.is_empty() {
        ""
    } else {
        " The fault is in the highlighted rows."
    };
    let caption = format!("Each column is {part} {frame}, with ones filled in.{fault}");
    Some(
        bitmap::stripes(bits, &frame)?
            .chart("close-up", "The bits, side by side", &caption)
            .hint("Random bits look like static, and bits that repeat make stripes."),
    )
}

fn ones(ones: &Shares, survey: &Survey) -> Chart {
    shares(ones, "share of ones", 0.5, survey).chart(
        "bit-positions",
        "Share of ones at each bit position",
        &format!("{BAND} of fair bits."),
    )
}

/// How many standard deviations any of `bars` bars may stray.
fn allowed_deviations(bars: usize) -> f64 {
    (2.0 * (2.0 * bars as f64 / OUTSIDE_BAND).ln()).sqrt()
}

/// Bars from `base`, red where they leave `band`.
fn judged_bars(plot: Plot, base: f64, band: Span, points: impl Iterator<Item = Point>) -> Plot {
    let (inside, outside): (Vec<_>, Vec<_>) =
        points.partition(|(_, y)| (band[0]..=band[1]).contains(y));
    plot.band(band)
        .bars(Tone::Neutral, base, inside)
        .bars(Tone::Bad, base, outside)
}

fn shares(shares: &Shares, what: &str, expected: f64, survey: &Survey) -> Drawn {
    let count = shares.shares.len();
    let margin = allowed_deviations(count) * 0.5 / (shares.frames.max(1) as f64).sqrt();
    let points = || {
        (shares.first_position..)
            .map(|position| position as f64)
            .zip(shares.shares.iter().copied())
    };
    let distance = |point: &Point| (point.1 - expected).abs();
    let worst = points().max_by(|a, b| distance(a).total_cmp(&distance(b)));
    let worst = worst.filter(|worst| distance(worst) > margin);
    let reach = 1.3 * worst.as_ref().map_or(margin, distance);
    let x = [-0.5, count as f64 - 0.5].map(|end| shares.first_position as f64 + end);
    let (title, labels) = position_axis(shares, survey);
    let plot = Plot::new(
        x,
        [(expected - reach).max(0.0), (expected + reach).min(1.0)],
    )
    .y_axis(what, |share| significant(100.0 * share, 5) + "%")
    .x_axis(&title, labels)
    .columns("position, from the first bit", what);
    let plot = judged_bars(
        plot,
        expected,
        [expected - margin, expected + margin],
        points(),
    );
    let plot = match worst {
        Some((position, share)) => {
            plot.dots(Tone::Bad, [(position, share)])
                .label(Tone::Bad, position, &percent(share))
        }
        None => plot,
    };
    plot.rule(expected).drawn()
}

/// Bits of a sample count down from the top; a longer frame is labelled by byte.
fn position_axis(shares: &Shares, survey: &Survey) -> (String, Vec<(f64, String)>) {
    let (stride, count) = (shares.stride_bits, shares.shares.len() as u64);
    let frame = frame(stride, survey);
    let labelled = |unit: u64, label: &dyn Fn(u64) -> u64| {
        let step = unit * count.div_ceil(8 * unit).next_power_of_two();
        let positions = (shares.first_position..).take(count as usize);
        let positions = positions.filter(|position| position % step == 0);
        positions
            .map(|position| (position as f64, label(position).to_string()))
            .collect()
    };
    if stride == 1 {
        ("all bits together".to_owned(), Vec::new())
    } else if stride == 8 || stride == survey.bit_width {
        let title = format!("bit of each {frame} (0 is the lowest)");
        (
            title,
            labelled(1, &|position| stride.saturating_sub(position + 1)),
        )
    } else if stride % 8 == 0 {
        (
            format!("byte of each {frame}"),
            labelled(8, &|position| position / 8),
        )
    } else {
        (
            format!("bit of each {frame}"),
            labelled(1, &|position| position),
        )
    }
}

fn histogram(counts: &[u64]) -> Chart {
    let values = counts.len();
    let points = || {
        counts
            .iter()
            .enumerate()
            .map(|(value, &count)| (value as f64, count as f64))
    };
    let expected = points().map(|(_, count)| count).sum::<f64>() / values as f64;
    // Bernstein's bound: the second term matters where counts are small.
    let z = allowed_deviations(values);
    let margin = z * expected.sqrt() + z * z / 3.0;
    let tallest = points().fold(expected + margin, |tallest, (_, count)| tallest.max(count));
    let shortest = points().fold(expected - margin, |least, (_, count)| least.min(count));
    // Counts that are nearly level show their differences only against the expected count.
    let (base, y) = if shortest > expected / 2.0 {
        (expected, [shortest - margin / 4.0, tallest + margin / 4.0])
    } else {
        (0.0, [0.0, 1.1 * tallest])
    };
    let labels = (0..values).step_by((values / 8).max(1));
    let noun = if values == 256 { "byte" } else { "sample" };
    let plot = Plot::new([-0.5, values as f64 - 0.5], y)
        .y_axis("count", |count| match count {
            ..1e5 => significant(count, 5),
            _ => significant(count / 1e3, 5) + "k",
        })
        .x_axis(
            &format!("{noun} value"),
            labels.map(|value| (value as f64, value.to_string())),
        );
    let plot = judged_bars(plot, base, [expected - margin, expected + margin], points());
    plot.rule(expected).drawn().chart(
        "histogram",
        &format!("How often each {noun} occurs"),
        &format!("{BAND} of equally likely values."),
    )
}

fn periods(stride: u64, cycles: &[BitCycle], survey: &Survey) -> Chart {
    let shown = &cycles[..cycles.len().min(CYCLES_SHOWN)];
    let bars: Vec<_> = shown
        .iter()
        .map(|cycle| Bar {
            label: format!(
                "{} byte, bit {}",
                ordinal(cycle.position / 8 + 1),
                7 - cycle.position % 8
            ),
            length: cycle.period as f64,
            value: format!("repeats after {}", grouped(cycle.period)),
            tone: Tone::Bad,
        })
        .collect();
    let longest = shown.last().map_or(1.0, |cycle| cycle.period as f64);
    ranking("period", longest, &bars)
        .chart(
            "cycles",
            "The shortest cycles",
            &format!(
                "Counted in {}s. Bit 0 is a byte's lowest.",
                frame(stride, survey)
            ),
        )
        .hint("A random bit never settles into a cycle.")
}

fn bar(label: &str, count: u64, unit: &str, tone: Tone) -> Bar {
    Bar {
        label: label.to_owned(),
        length: count as f64,
        value: counted(count, unit),
        tone,
    }
}

fn rule_length(stride: u64, order: u64, survey: &Survey) -> Chart {
    let by_chance = survey.bytes.saturating_mul(4) / stride.max(1);
    let bars = [
        bar("This data", order, "term", Tone::Bad),
        bar(
            "Random data of this length",
            by_chance,
            "term",
            Tone::Neutral,
        ),
    ];
    ranking("terms", by_chance as f64, &bars).chart(
        "linear-complexity",
        "The shortest XOR rule that gives the bits",
        "For random bits, such a rule is half as long as the bits themselves.",
    )
}

/// How much of the data is not new.
fn extent(fault: &Fault, survey: &Survey) -> Chart {
    let repeated = match *fault {
        Fault::Cycle {
            from_byte,
            period_bytes,
            ..
        } => survey
            .bytes
            .saturating_sub(from_byte)
            .saturating_sub(period_bytes),
        Fault::Stalls { bytes, .. } | Fault::Copies { bytes, .. } => bytes,
        _ => 0,
    };
    let bars = [
        bar("Repeated", repeated, "byte", Tone::Bad),
        bar(
            "New",
            survey.bytes.saturating_sub(repeated),
            "byte",
            Tone::Neutral,
        ),
    ];
    ranking("bytes", survey.bytes as f64, &bars)
        .chart("repeats", "How much of the data is repeated", "")
        .hint("A sound source repeats no long stretch.")
}

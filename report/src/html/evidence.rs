//! How the evidence grew with the length of the stream, and the picture of a fault.

use maud::{Markup, html};
use randlab_schema::diagnostics::Checkpoint;
use randlab_schema::stats::deep::{Marks, Picture};
use randlab_schema::text::{binary_size, significant};

use crate::chart::{Plot, Point, Span, ticks};
use crate::page::figure;
use crate::table::Tone;

/// The plot ends at a p-value of ten to the minus this.
const TOP_EXPONENT: f64 = 20.0;
/// The least of some twenty valid p-values is below ten to the minus this at one length in 500.
const CHANCE_EXPONENT: f64 = 4.0;

pub fn by_length(checkpoints: &[Checkpoint]) -> Markup {
    let place = |each: &Checkpoint| {
        (
            (each.bytes.max(1) as f64).log2(),
            -each.worst_log10_p.log10(),
        )
    };
    let (Some(first), Some(last)) = (checkpoints.first(), checkpoints.last()) else {
        return html! {};
    };
    let x = [place(first).0.floor() - 0.5, place(last).0.ceil() + 0.5];
    let powers = x[0].ceil() as u32..=(x[1] as u32).min(63);
    let step = powers.clone().count().div_ceil(6).max(1);
    let labels = powers
        .step_by(step)
        .map(|power| (power.into(), binary_size(1 << power)));
    let dots = |failed| {
        checkpoints
            .iter()
            .filter(move |each| each.failed == failed)
            .map(place)
    };
    let mut plot = Plot::new(x, [0.0, TOP_EXPONENT])
        .y_axis(|exponent| match exponent {
            0.0 => "1".to_owned(),
            _ => format!("1e-{exponent}"),
        })
        .x_axis("length", labels)
        .band([0.0, CHANCE_EXPONENT])
        .line(Tone::Neutral, checkpoints.iter().map(place))
        .dots(Tone::Neutral, dots(false))
        .dots(Tone::Bad, dots(true));
    if let Some(failure) = checkpoints.iter().find(|each| each.failed) {
        let label = format!(
            "{} fails at {}",
            failure.worst_assessment,
            binary_size(failure.bytes)
        );
        plot = plot.label(Tone::Bad, place(failure).0, &label);
    }
    figure(
        "Evidence against length",
        plot.svg("The least p-value at each length"),
        "The least p-value of any test at each length. A sound source stays in the green band; a \
         real fault climbs as the stream grows.",
    )
}

pub fn fault(picture: &Picture) -> Markup {
    let points = || picture.points.iter().map(|&[x, y]| (x, y));
    let x = span(points().map(|point| point.0));
    let y = span(
        points()
            .map(|point| point.1)
            .chain(picture.band.into_iter().flatten()),
    );
    let number = |value: f64| match value.abs() {
        ..1e6 => significant(value, 6),
        _ => format!("{value:.3e}"),
    };
    let labels = ticks(x).into_iter().map(|x| (x, number(x)));
    let plot = Plot::new(x, y)
        .y_axis(number)
        .x_axis(&picture.x_label, labels)
        .label(Tone::Neutral, x[0], &picture.y_label)
        .bands(picture.band.map(|band| (x, band)));
    let strays = |(_, y): &Point| {
        picture
            .band
            .is_some_and(|[low, high]| !(low..=high).contains(y))
    };
    let plot = match picture.marks {
        Marks::Dots => plot.dots(Tone::Neutral, points()),
        Marks::Line => plot.line(Tone::Neutral, points()),
    };
    let plot = plot.dots(Tone::Bad, points().filter(strays));
    figure("The fault", plot.svg(&picture.caption), &picture.caption)
}

/// A range that holds the values, with a little room at each end.
fn span(values: impl Iterator<Item = f64>) -> Span {
    let [low, high] = values.fold([f64::MAX, f64::MIN], |[low, high], value| {
        [low.min(value), high.max(value)]
    });
    let room = if high > low { 0.04 * (high - low) } else { 1.0 };
    [low - room, high + room]
}

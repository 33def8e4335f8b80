//! How the evidence grew with the length of the stream, and the picture of a fault.

use randlab_schema::diagnostics::Checkpoint;
use randlab_schema::diagnostics::{Marks, Picture};
use randlab_schema::text::binary_size;

use crate::chart::{Chart, Plot, Point, around};
use crate::table::Tone;

/// The plot ends at a p-value of ten to the minus this.
const TOP_EXPONENT: f64 = 20.0;
/// The least of some twenty valid p-values is below ten to the minus this at one length in 500.
const CHANCE_EXPONENT: f64 = 4.0;

pub fn by_length(checkpoints: &[Checkpoint]) -> Option<Chart> {
    let place = |each: &Checkpoint| {
        (
            (each.bytes.max(1) as f64).log2(),
            -each.worst_log10_p.log10(),
        )
    };
    let (first, last) = (checkpoints.first()?, checkpoints.last()?);
    let x = [place(first).0.floor() - 0.5, place(last).0.ceil() + 0.5];
    let powers = x[0].ceil() as u32..=(x[1] as u32).min(63);
    let step = powers.clone().count().div_ceil(5).max(1);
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
        .y_axis("least p-value", |exponent| match exponent {
            0.0 => "1".to_owned(),
            _ => format!("1e-{exponent}"),
        })
        .x_axis("length", labels)
        .columns(
            "log2 of the length in bytes",
            "minus log10 of the least p-value",
        )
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
    Some(plot.drawn().chart(
        "evidence-by-length",
        "Evidence against length",
        "The least p-value of any test at each length. A sound source leaves the shaded band at \
         about one length in 500.",
    ).hint("A real fault climbs as the stream grows."))
}

pub fn fault(picture: &Picture) -> Chart {
    let points = || picture.points.iter().map(|&[x, y]| (x, y));
    let x = around(points().map(|point| point.0));
    let heights = points().map(|point| point.1);
    let plot = Plot::new(x, around(heights.chain(picture.band.into_iter().flatten())))
        .height(220.0)
        .axes(&picture.x_label, &picture.y_label)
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
    plot.drawn().chart("picture", "The fault", &picture.caption)
}

//! How the evidence grew with the length of the stream, and the picture of a fault.

use randlab_schema::Number;
use randlab_schema::diagnostics::Checkpoint;
use randlab_schema::diagnostics::{Marks, Picture};
use randlab_schema::text::binary_size;

use crate::chart::{Bar, Chart, Drawn, Plot, Point, around, panels, ranking};
use crate::number::significant;
use crate::table::{Cell, Table, Tone};

/// The plot ends at a p-value of ten to the minus this.
const TOP_EXPONENT: f64 = 20.0;
/// The least of some twenty valid p-values is below ten to the minus this at one length in 500.
const CHANCE_EXPONENT: f64 = 4.0;
/// A small plot of one test ends here, just past where a test fails.
const PANEL_EXPONENT: f64 = 10.0;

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

/// A small plot for each test, the one with the strongest evidence first.
pub fn by_test(checkpoints: &[Checkpoint]) -> Option<Chart> {
    let mut tests: Vec<(&str, Vec<Point>)> = Vec::new();
    let mut numbers = Vec::new();
    let place = |checkpoint: &Checkpoint| (checkpoint.bytes.max(1) as f64).log2();
    for checkpoint in checkpoints {
        for (test, p) in &checkpoint.tests {
            let point = (place(checkpoint), -p.log10());
            match tests.iter_mut().find(|(name, _)| name == test) {
                Some((_, points)) => points.push(point),
                None => tests.push((test, vec![point])),
            }
            let bytes = Cell::number(Some(checkpoint.bytes));
            numbers.push([
                Cell::text(test),
                bytes,
                Cell::number(Some(Number::Real(point.1))),
            ]);
        }
    }
    let peak = |points: &[Point]| points.iter().map(|point| point.1).fold(0.0, f64::max);
    tests.sort_by(|a, b| peak(&b.1).total_cmp(&peak(&a.1)));
    let (first, last) = (checkpoints.first()?, checkpoints.last()?);
    let plots = tests.iter().map(|(test, points)| {
        let tone = match peak(points) > CHANCE_EXPONENT {
            true => Tone::Bad,
            false => Tone::Neutral,
        };
        let plot = Plot::new(around([first, last].map(place)), [0.0, PANEL_EXPONENT])
            .band([0.0, CHANCE_EXPONENT])
            .rule(PANEL_EXPONENT)
            .line(tone, points.iter().copied())
            .dots(Tone::Neutral, points.last().copied());
        (test.replace('_', " "), plot)
    });
    let plots = Some(Vec::from_iter(plots)).filter(|plots| !plots.is_empty())?;
    let [from, to] = [first, last].map(|checkpoint| binary_size(checkpoint.bytes));
    let titles = [
        format!("length, from {from} to {to} in doublings"),
        format!("p-value, 1 to 1e-{PANEL_EXPONENT}"),
    ];
    let header = ["test", "bytes", "minus log10 of the p-value"];
    let titles = titles.each_ref().map(String::as_str);
    Some(panels(plots, titles, Table::new(header, numbers)).chart(
        "evidence-by-test",
        "Each test's evidence against length",
        "The p-value of each test at each length, the strongest test first. The shaded band ends \
         at 1e-4, and the dashed line is at 1e-10.",
    ).hint("A line that keeps climbing may be a fault that a longer stream will show; a lone peak in the band is chance."))
}

pub fn fault(picture: &Picture) -> Chart {
    drawn(picture).chart("picture", "The fault", &picture.caption)
}

pub fn of_values((number, (title, picture)): (u32, &(String, Picture))) -> Chart {
    drawn(picture).chart(&format!("values-{number}"), title, &picture.caption)
}

fn drawn(picture: &Picture) -> Drawn {
    match (&picture.bars[..], &picture.map[..], &picture.points[..]) {
        ([_, ..], ..) => compared(picture),
        (_, [first, ..], &[corner]) => mapped(picture, corner, first.len()),
        _ => plotted(picture),
    }
}

/// A cell is shaded once for each of these levels that its surplus reaches.
const SHADES: u32 = 5;

fn mapped(picture: &Picture, [left, bottom]: [f64; 2], columns: usize) -> Drawn {
    let cells = picture.map.iter().zip(0..).flat_map(|(row, up)| {
        let cell =
            move |(&ratio, across)| (left + f64::from(across), bottom + f64::from(up), ratio);
        row.iter().zip(0..).map(cell)
    });
    let span = |first: f64, count: usize| [first - 0.5, first + count as f64 - 0.5];
    let least = picture.band.map_or(1.0, |[_, usual]| usual);
    let most = cells.clone().map(|cell| cell.2).fold(least, f64::max);
    let plot = Plot::new(span(left, columns), span(bottom, picture.map.len()))
        .height(320.0)
        .axes(&picture.x_label, &picture.y_label);
    let plot = (0..SHADES).fold(plot, |plot, shade| {
        let level = least + (most - least) * f64::from(shade) / f64::from(SHADES);
        let shaded = cells.clone().filter(|cell| cell.2 > level);
        plot.shade(Tone::Bad, shaded.map(|(x, y, _)| (span(x, 1), span(y, 1))))
    });
    let header = [
        &picture.x_label[..],
        &picture.y_label,
        "Count over what is due",
    ];
    let rows = cells.map(|(x, y, ratio)| {
        [x, y, ratio].map(|number| Cell::number(Some(significant(number, 4))))
    });
    plot.drawn().with_numbers(Table::new(header, rows))
}

fn compared(picture: &Picture) -> Drawn {
    let bars = picture.bars.iter().enumerate();
    let bars = bars.map(|(index, (name, amount))| Bar {
        label: name.clone(),
        length: *amount,
        value: significant(*amount, 6),
        tone: if index == 0 { Tone::Bad } else { Tone::Neutral },
    });
    let longest = picture.bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
    ranking(&picture.x_label, longest, &Vec::from_iter(bars))
}

fn plotted(picture: &Picture) -> Drawn {
    let points = || picture.points.iter().map(|&[x, y]| (x, y));
    let reference = || picture.reference.iter().map(|&[x, y]| (x, y));
    let x = around(points().chain(reference()).map(|point| point.0));
    let heights = points().chain(reference()).map(|point| point.1);
    let plot = Plot::new(x, around(heights.chain(picture.band.into_iter().flatten())))
        .height(220.0)
        .axes(&picture.x_label, &picture.y_label)
        .bands(picture.band.map(|band| (x, band)))
        .dashed(reference());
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
    match &picture.label {
        Some((x, words)) => plot.label(Tone::Bad, *x, words).drawn(),
        None => plot.drawn(),
    }
}

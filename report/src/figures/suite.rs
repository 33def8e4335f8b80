//! The charts of one suite's result.

use randlab_schema::diagnostics::{Checkpoint, Estimate, Figures, RowSpread};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Metric, SuiteResult};

use super::evidence;
use crate::chart::{Bar, Chart, Plot, panels, ranking, ticks};
use crate::number::{entropy, significant};
use crate::overview::flag_tone;
use crate::table::{Cell, Table, Tone};

/// Checkpoint bars are full at a p-value of ten to the minus this.
const FULL_BAR_EXPONENT: f64 = 20.0;

pub fn of_suite(result: &SuiteResult, figures: &Figures) -> Vec<Chart> {
    let rows: Vec<&RowSpread> = figures.rows.iter().filter(|row| row.counted > 0).collect();
    let charts = [
        (!rows.is_empty()).then(|| proportions(result, &rows)),
        (!rows.is_empty()).then(|| spreads(result, &rows)),
        (!figures.estimates.is_empty()).then(|| estimates(&figures.estimates, None)),
        (!figures.checkpoints.is_empty()).then(|| checkpoints(&figures.checkpoints)),
        evidence::by_length(&figures.evidence_by_length),
        evidence::by_test(&figures.evidence_by_length),
    ];
    charts.into_iter().flatten().collect()
}

fn proportions(result: &SuiteResult, rows: &[&RowSpread]) -> Chart {
    let share = |row: &RowSpread| row.passed as f64 / row.counted as f64;
    let least = rows
        .iter()
        .map(|row| share(row).min(row.band[0]))
        .fold(1.0, f64::min);
    let tests = Vec::from_iter(rows.chunk_by(|a, b| a.test == b.test));
    let placed = || {
        let tests = (0..).map(f64::from).zip(&tests);
        tests.flat_map(|(y, rows)| rows.iter().map(move |&row| (row, y)))
    };
    let dots = |inside: bool| {
        let is_inside = |row: &RowSpread| (row.band[0]..=row.band[1]).contains(&share(row));
        let chosen = placed().filter(move |(row, _)| is_inside(row) == inside);
        chosen.map(|(row, y)| (share(row), y))
    };
    // The rows of a test count the same streams, and so have one band.
    let bands = (0..).map(f64::from).zip(&tests);
    let room = (0.08 * (1.0 - least)).max(0.001);
    // With few streams a band is one point, which must still show.
    let widened = |[low, high]: [f64; 2]| [low - room / 8.0, high + room / 8.0];
    let bands = bands.map(|(y, rows)| (widened(rows[0].band), [y - 0.4, y + 0.4]));
    let x = [least - room, 1.0 + room];
    let labels = ticks([x[0].max(0.0), 1.0]).into_iter();
    let plot = Plot::new(x, [tests.len() as f64 - 0.5, -0.5])
        .height(56.0 + 16.0 * tests.len() as f64)
        .rows(&Vec::from_iter(tests.iter().map(|rows| &*rows[0].test)))
        .x_axis("proportion passed", labels.map(|x| (x, significant(x, 4))))
        .bands(bands)
        .dots(Tone::Neutral, dots(true))
        .dots(flag_tone(result), dots(false));
    let numbers = rows.iter().map(|row| {
        let figures = [share(row), row.band[0], row.band[1]].map(|it| Cell::number(Some(it)));
        Vec::from_iter([Cell::text(&row.name)].into_iter().chain(figures))
    });
    let numbers = Table::new(
        ["row", "proportion passed", "band, low", "band, high"],
        numbers,
    );
    plot.drawn().with_numbers(numbers).chart(
        "proportions",
        "Proportion of streams that passed each test",
        "A test has a mark for each of its variants. Shaded is the range that the standard accepts \
         for each alone, and a cross lies outside it.",
    ).hint("Among many variants, a few leave it by chance.")
}

/// A histogram for each test, with its rows pooled.
fn spreads(result: &SuiteResult, rows: &[&RowSpread]) -> Chart {
    let (mut plots, mut numbers) = (Vec::new(), Vec::new());
    for rows in rows.chunk_by(|a, b| a.test == b.test) {
        let test = rows[0].test.as_str();
        let bins: [f64; 10] =
            std::array::from_fn(|bin| rows.iter().map(|row| row.bins[bin] as f64).sum());
        let level = bins.iter().sum::<f64>() / 10.0;
        let flagged = rows
            .iter()
            .any(|row| result.metric(&row.name).is_some_and(Metric::has_failed));
        let tone = if flagged {
            flag_tone(result)
        } else {
            Tone::Neutral
        };
        let plot = Plot::new(
            [-0.5, 9.5],
            [0.0, bins.into_iter().fold(2.0 * level, f64::max)],
        )
        .bars(tone, 0.0, (0..).map(f64::from).zip(bins))
        .rule(level);
        plots.push((format!("{test} ({})", significant(level, 3)), plot));
        let counts = bins.map(|count| Cell::number(Some(count)));
        numbers.push(Vec::from_iter([Cell::text(test)].into_iter().chain(counts)));
    }
    let header = ["test".to_owned()]
        .into_iter()
        .chain((1..=10).map(|bin| format!("C{bin}")));
    let titles = ["p-value, from 0 to 1 in tenths", "count, from 0"];
    panels(plots, titles, Table::new(header, numbers)).chart(
        "p-values",
        "Distribution of each test's p-values",
        "Its variants are pooled. The dashed line is at the expected count, which is in brackets, and \
         a test with a flagged variant is darker.",
    ).hint("With many streams the bars lie level; a fault piles them up on the left.")
}

/// On a scale up to the `width` of a sample, if that is known.
pub fn estimates(estimates: &[Estimate], width: Option<f64>) -> Chart {
    let bar = |estimate: &Estimate| {
        let (mark, tone) = match estimate.decisive {
            true => (" (the result)", Tone::Doubtful),
            false => ("", Tone::Neutral),
        };
        Bar {
            label: estimate.label.clone(),
            length: estimate.bits_per_sample,
            value: entropy(estimate.bits_per_sample) + mark,
            tone,
        }
    };
    let bars: Vec<_> = estimates.iter().map(bar).collect();
    let full = (bars.iter()).fold(1.0, |full, bar| bar.length.ceil().max(full));
    ranking(
        "min-entropy, in bits a sample",
        width.unwrap_or(full),
        &bars,
    )
    .chart(
        "estimators",
        "The estimators",
        "The lowest estimate is the result.",
    )
    .hint("Estimates are cautious, so even a perfect source scores below its width.")
}

fn checkpoints(checkpoints: &[Checkpoint]) -> Chart {
    let bars: Vec<_> = checkpoints
        .iter()
        .map(|point| Bar {
            label: format!(
                "{}: {} of {} odd",
                counted(point.bytes, "byte"),
                grouped(point.anomalies),
                grouped(point.results)
            ),
            length: -point.worst_log10_p.log10(),
            value: format!("{}, p {}", point.worst_assessment, point.worst_log10_p),
            tone: match point.anomalies {
                _ if point.failed => Tone::Bad,
                0 => Tone::Neutral,
                _ => Tone::Doubtful,
            },
        })
        .collect();
    ranking("minus log10 of the p-value", FULL_BAR_EXPONENT, &bars)
        .chart(
            "checkpoints",
            "The worst result at each length",
            "A longer bar is a less likely result.",
        )
        .hint("A real fault grows with length; chance comes and goes.")
}

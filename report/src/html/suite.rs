//! One suite's collapsible part of the page.

use maud::{Markup, html};
use randlab_schema::diagnostics::{Checkpoint, Estimate, Figures, RowSpread};
use randlab_schema::text::{counted, grouped};
use randlab_schema::{Metric, SuiteResult};

use super::evidence;
use super::walkthrough::walkthrough;
use crate::chart::{Bar, Plot, ranking, ticks};
use crate::number::significant;
use crate::overview::{self, flag_tone};
use crate::page::{self, figure, prose};
use crate::table::{Cell, Tone};

/// Up to this many rows are shown at once; of more, only those that were flagged.
const OPEN_ROWS: usize = 24;
const MOST_ROWS: usize = 400;
/// Checkpoint bars are full at a p-value of ten to the minus this.
const FULL_BAR_EXPONENT: f64 = 20.0;

pub fn detail(result: &SuiteResult, figures: Option<&Figures>) -> Markup {
    let definition = randlab_adapters::suite(result.suite).definition();
    let commands = result.commands.iter().take(OPEN_ROWS);
    let commands: Vec<_> = commands
        .map(|command| randlab_supervisor::shell_line(&command.argv))
        .collect();
    html! { details.card {
        summary { (Cell::verdict(result.verdict).html()) (definition.title) span.soft { (result.suite) ", " (overview::engine_kind(&result.engine)) } }
        // A link to something inside a collapsed part opens it.
        p #(overview::anchor(result)) { (prose(definition.about)) }
        p.soft { (prose(definition.rule)) }
        p.soft {
            "It tested " (counted(result.consumed_bytes, "byte")) " and left "
            (grouped(result.untested_remainder_bytes)) " untested."
        }
        (page::list("Errors", &result.errors))
        (page::list("Warnings", &result.warnings))
        (page::list("Not tested", &result.not_tested))
        @if let Some(figures) = figures { (pictures(result, figures)) }
        (metrics(result))
        @if let Some(figures) = figures.filter(|figures| !figures.walkthroughs.is_empty()) {
            details {
                summary { "Each test, step by step" }
                .figures.pairs { @for walk in &figures.walkthroughs { (walkthrough(walk, result)) } }
            }
        }
        @if !commands.is_empty() {
            details {
                summary { "Commands" }
                ul { @for command in &commands { li { code { (command) } } } }
                @if result.commands.len() > commands.len() { p.soft { (prose("The rest are in `manifest.json`.")) } }
            }
        }
    } }
}

fn metrics(result: &SuiteResult) -> Markup {
    let count = result.metrics.len();
    let all = overview::metrics(result, result.metrics.iter().take(MOST_ROWS));
    let flagged = || result.metrics.iter().filter(|metric| metric.has_failed());
    html! {
        @if count > OPEN_ROWS {
            @let flagged_count = flagged().count();
            @if flagged_count > 0 {
                h3 {
                    "Flagged by its own rule"
                    @if flagged_count > OPEN_ROWS { ": the first " (OPEN_ROWS) " of " (grouped(flagged_count as u64)) }
                }
                (overview::metrics(result, flagged().take(OPEN_ROWS)).html())
            }
            details {
                summary { "All " (counted(count as u64, "row")) }
                (all.html())
                @if count > MOST_ROWS { p.soft { (prose("The rest are in `summary.csv`.")) } }
            }
        } @else if count > 0 {
            h3 { "Results" }
            (all.html())
        }
    }
}

fn pictures(result: &SuiteResult, figures: &Figures) -> Markup {
    let rows: Vec<&RowSpread> = figures.rows.iter().filter(|row| row.counted > 0).collect();
    html! { .figures {
        @if !rows.is_empty() { (proportions(result, &rows)) (spreads(result, &rows)) }
        @if !figures.estimates.is_empty() { (estimates(&figures.estimates)) }
        @if !figures.checkpoints.is_empty() { (checkpoints(&figures.checkpoints)) }
        (evidence::by_length(&figures.evidence_by_length))
    } }
}

fn proportions(result: &SuiteResult, rows: &[&RowSpread]) -> Markup {
    let share = |row: &RowSpread| row.passed as f64 / row.counted as f64;
    let least = rows
        .iter()
        .map(|row| share(row).min(row.band[0]))
        .fold(1.0, f64::min);
    let numbered = || (1..).map(f64::from).zip(rows);
    let dots = |inside: bool| {
        let rows = numbered()
            .filter(move |(_, row)| (row.band[0]..=row.band[1]).contains(&share(row)) == inside);
        rows.map(|(x, row)| (x, share(row)))
    };
    let mut left = 0.5;
    let bands = rows.chunk_by(|a, b| a.band == b.band).map(|run| {
        left += run.len() as f64;
        ([left - run.len() as f64, left], run[0].band)
    });
    let x = [0.5, rows.len() as f64 + 0.5];
    let labels = ticks(x).into_iter().filter(|x| x.fract() == 0.0);
    let plot = Plot::new(x, [(least - 0.15 * (1.0 - least)).clamp(0.0, 0.99), 1.0])
        .y_axis(|share| significant(100.0 * share, 4) + "%")
        .x_axis("row", labels.map(|x| (x, x.to_string())))
        .bands(bands)
        .dots(Tone::Neutral, dots(true))
        .dots(flag_tone(result), dots(false));
    figure(
        "Share of streams that passed each row",
        plot.svg("A dot for each row"),
        "The standard accepts the green band. Among many rows, a few leave it by chance.",
    )
}

/// A histogram for each test, with its rows pooled.
fn spreads(result: &SuiteResult, rows: &[&RowSpread]) -> Markup {
    let histogram = |rows: &[&RowSpread]| {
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
        let plot = Plot::thumbnail(
            [-0.5, 9.5],
            [0.0, bins.into_iter().fold(2.0 * level, f64::max)],
        )
        .bars(tone, 0.0, (0..).map(f64::from).zip(bins))
        .rule(level);
        html! { div { (plot.svg("p-values in tenths")) (rows[0].test) } }
    };
    figure(
        "How each test's p-values fall, from 0 to 1",
        html! { .thumbnails { @for test in rows.chunk_by(|a, b| a.test == b.test) { (histogram(test)) } } },
        "With many streams they lie level at the dashed line; a fault piles them up on the left. \
         A test with a flagged row is coloured.",
    )
}

fn estimates(estimates: &[Estimate]) -> Markup {
    let bar = |estimate: &Estimate| {
        let (mark, tone) = match estimate.decisive {
            true => (" (the result)", Tone::Doubtful),
            false => ("", Tone::Neutral),
        };
        Bar {
            label: estimate.label.clone(),
            length: estimate.bits_per_sample,
            value: significant(estimate.bits_per_sample, 4) + mark,
            tone,
        }
    };
    let bars: Vec<_> = estimates.iter().map(bar).collect();
    let full = (bars.iter()).fold(1.0, |full, bar| bar.length.ceil().max(full));
    figure(
        "Min-entropy in bits a sample",
        ranking("A bar for each estimate", full, &bars),
        "The lowest estimate is the result. Estimates are cautious, so even a perfect source \
         scores below its width.",
    )
}

fn checkpoints(checkpoints: &[Checkpoint]) -> Markup {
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
    figure(
        "The worst result at each length",
        ranking("A bar for each length", FULL_BAR_EXPONENT, &bars),
        "A longer bar is a less likely result. A real fault grows with length; chance comes and goes.",
    )
}

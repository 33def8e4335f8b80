//! Plots of several runs.

use maud::{Markup, html};
use randlab_schema::text::grouped;
use randlab_schema::{Digest, Verdict};

use super::quantity::{Quantity, Reader};
use crate::chart::{self, Bar, Chart, Drawn, Plot};
use crate::table::{Cell, Table, Tone};
use crate::{number, page};

/// Up to this many runs are named in a plot; more are numbered.
const MOST_NAMED: usize = 12;

/// Evidence beyond an adjusted p-value of 10 to the minus this is drawn at the end of its scale.
const STRONGEST_DRAWN: f64 = 12.0;

/// A run as a plot shows it.
#[derive(Clone, Copy)]
pub struct Plotted<'a> {
    pub name: &'a str,
    /// Its own verdict, or the one that it has within a study.
    pub verdict: Verdict,
    pub digest: &'a Digest,
}

pub fn plots(runs: &[Plotted<'_>]) -> Markup {
    page::section(
        "plots",
        "Plots",
        html! {
            p.soft.small { "Colours are the runs' verdicts. Each scale spans the values on it, and a figure that is the same in every run is not drawn." }
            .figures { (page::all(charts(runs))) }
        },
    )
}

/// The strength of the evidence against each run, then each headline metric across the runs.
pub fn charts(runs: &[Plotted<'_>]) -> Vec<Chart> {
    let evidence = runs.iter().map(|run| {
        let p = run.digest.adjusted_log10_p?;
        Some((-p.log10(), p.to_string()))
    });
    let caption = match runs.len() {
        ..=MOST_NAMED => "Each run's own adjusted p-value.",
        _ => "Minus log10 of each run's own adjusted p-value, up to 12.",
    };
    let quantities = Quantity::all_of(
        &runs.iter().map(|run| run.digest).collect::<Vec<_>>(),
        Reader::Person,
    );
    let evidence = drawn(
        "minus log10 of the adjusted p",
        runs,
        evidence.collect(),
        Some(STRONGEST_DRAWN),
    );
    let evidence = evidence.map(|it| {
        it.chart("evidence", "Evidence of a fault", caption)
            .hint("More is stronger evidence.")
    });
    let metrics = quantities.iter().filter_map(|quantity| {
        let values = runs.iter().map(|run| {
            let value = quantity.number(run.digest)?;
            Some((value.as_f64(), number::value(value)))
        });
        let (title, (unit, caption)) = (quantity.to_string(), quantity.unit());
        Some(drawn(unit, runs, values.collect(), None)?.chart(&title, &title, &caption))
    });
    evidence.into_iter().chain(metrics).collect()
}

/// One value for each run that has it, with its text. `full` fixes the scale from zero.
fn drawn(
    unit: &str,
    runs: &[Plotted<'_>],
    values: Vec<Option<(f64, String)>>,
    full: Option<f64>,
) -> Option<Drawn> {
    let present = || {
        runs.iter()
            .zip(&values)
            .zip(1u32..)
            .filter_map(|((run, value), position)| Some((run, value.as_ref()?, position)))
    };
    let numbers = || present().map(|(_, &(value, _), _)| value);
    let (low, high) = (numbers().reduce(f64::min)?, numbers().reduce(f64::max)?);
    if full.is_none() && low == high {
        return None;
    }
    if runs.len() <= MOST_NAMED {
        let bar = |(run, (value, text), _): (&Plotted<'_>, &(f64, String), u32)| Bar {
            label: run.name.to_owned(),
            length: *value,
            value: text.clone(),
            tone: run.verdict.into(),
        };
        let bars: Vec<Bar> = present().map(bar).collect();
        return Some(match full {
            Some(full) => chart::ranking(unit, full, &bars),
            None => chart::positions(unit, [low, high], &bars),
        });
    }

    let (x, y) = (
        [0.0, runs.len() as f64 + 1.0],
        full.map_or(chart::around(numbers()), |full| [0.0, full]),
    );
    let labels = chart::ticks(x)
        .into_iter()
        .filter(|tick| *tick > 0.0 && tick.fract() == 0.0);
    let mut plot = Plot::new(x, y).y_axis(unit, number::real).x_axis(
        "run, in the table's order",
        labels.map(|tick| (tick, grouped(tick as u64))),
    );
    for tone in [Tone::Good, Tone::Doubtful, Tone::Bad] {
        let of_tone = present().filter(|(run, ..)| Tone::from(run.verdict) == tone);
        plot = plot.dots(
            tone,
            of_tone.map(|(_, &(value, _), position)| (f64::from(position), value)),
        );
    }
    let rows =
        present().map(|(run, (value, _), _)| [Cell::text(run.name), Cell::number(Some(value))]);
    Some(plot.drawn().with_numbers(Table::new(["name", unit], rows)))
}

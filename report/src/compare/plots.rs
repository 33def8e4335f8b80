//! Plots of several runs.

use maud::{Markup, html};
use randlab_schema::text::grouped;
use randlab_schema::{Digest, Verdict};

use super::quantity::{Quantity, Reader};
use crate::chart::{self, Bar, Plot};
use crate::table::Tone;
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

/// The strength of the evidence against each run, then each headline metric across the runs.
pub fn plots(runs: &[Plotted<'_>]) -> Markup {
    let evidence = runs.iter().map(|run| {
        let p = run.digest.adjusted_log10_p?;
        Some(((-p.log10()).min(STRONGEST_DRAWN), p.to_string()))
    });
    let caption = match runs.len() {
        ..=MOST_NAMED => "Each run's own adjusted p-value. A longer bar is stronger evidence.",
        _ => {
            "Minus log10 of each run's own adjusted p-value, up to 12. Higher is stronger evidence."
        }
    };
    let quantities = Quantity::all_of(
        &runs.iter().map(|run| run.digest).collect::<Vec<_>>(),
        Reader::Person,
    );
    page::section(
        "plots",
        "Plots",
        html! { p.soft.small { "Colours are the runs' verdicts. Each scale spans the values on it, and a figure that is the same in every run is not drawn." } .figures {
            (figure("Evidence of a fault", caption, runs, evidence.collect(), Some(STRONGEST_DRAWN)))
            @for quantity in quantities {
                @let values = runs.iter().map(|run| quantity.number(run.digest).map(|value| (value.as_f64(), number::value(value))));
                (figure(&quantity.to_string(), &quantity.unit(), runs, values.collect(), None))
            }
        } },
    )
}

/// One value for each run that has it, with its text. `full` fixes the scale from zero.
fn figure(
    title: &str,
    caption: &str,
    runs: &[Plotted<'_>],
    values: Vec<Option<(f64, String)>>,
    full: Option<f64>,
) -> Markup {
    let present = || {
        runs.iter()
            .zip(&values)
            .zip(1u32..)
            .filter_map(|((run, value), position)| Some((run, value.as_ref()?, position)))
    };
    let numbers = || present().map(|(_, &(value, _), _)| value);
    let (Some(low), Some(high)) = (numbers().reduce(f64::min), numbers().reduce(f64::max)) else {
        return html! {};
    };
    if full.is_none() && low == high {
        return html! {};
    }
    if runs.len() <= MOST_NAMED {
        let bar = |(run, (value, text), _): (&Plotted<'_>, &(f64, String), u32)| Bar {
            label: format!("{:.40}", run.name),
            length: *value,
            value: text.clone(),
            tone: run.verdict.into(),
        };
        let bars: Vec<Bar> = present().map(bar).collect();
        let picture = match full {
            Some(full) => chart::ranking(title, full, &bars),
            None => chart::positions(title, [low, high], &bars),
        };
        return page::figure(title, picture, caption);
    }

    let margin = if high > low { (high - low) / 10.0 } else { 1.0 };
    let (x, y) = (
        [0.0, runs.len() as f64 + 1.0],
        full.map_or([low - margin, high + margin], |full| [0.0, full]),
    );
    let labels = chart::ticks(x)
        .into_iter()
        .filter(|tick| *tick > 0.0 && tick.fract() == 0.0);
    let mut plot = Plot::new(x, y).y_axis(number::real).x_axis(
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
    page::figure(title, plot.svg(title), caption)
}

//! The ranking of a search over a generator's constants, and its map.

use std::collections::HashMap;
use std::iter::once;

use maud::{Markup, html};
use randlab_schema::text::binary_size;
use randlab_schema::{StudyRun, StudySummary, Verdict};

use crate::page;
use crate::table::{Cell, Table};

pub const LEGEND: &str = "Each cell gives n where that combination failed at about 2^n bytes. With a `+`, it lasted that long without failing.";

/// The combinations, longest lasting first. Those that lasted alike share a rank.
pub fn ranking(study: &StudySummary) -> Table {
    let mut last = (0, None);
    let row = |(place, run): (u64, &StudyRun)| {
        let lasted = run
            .alone
            .as_ref()
            .map(|it| run.failed_at_bytes.ok_or(it.input.bytes));
        last = if place > 1 && last.1 == lasted {
            last
        } else {
            (place, lasted)
        };
        let name = &run.judged.name;
        let link = match run.alone {
            Some(_) => Cell::link(&run.input, format!("{name}/{}", page::PAGE_FILE)),
            None => Cell::text(&run.input),
        };
        let reason = run
            .error
            .as_ref()
            .or(run.alone.as_ref().and_then(|it| it.reason.as_ref()));
        [
            Cell::count(last.0),
            link,
            Cell::verdict(run.judged.verdict),
            Cell::number(run.failed_at_bytes.map(binary_size)),
            Cell::number(lasted.and_then(Result::err).map(binary_size)),
            Cell::text(reason.map_or("", String::as_str)),
        ]
    };
    let titles = ["rank", "values", "verdict", "failed at", "lasted", "reason"];
    Table::new(titles, (1..).zip(&study.runs).map(row)).without_blank_columns()
}

/// The titles, and each row's value with its cells.
type Grid<'a, T> = (Vec<String>, Vec<(&'a str, Vec<T>)>);

/// A row for each value of the first name and a column for each of the second, if two names vary.
fn grid<T>(study: &StudySummary, cell: impl Fn(&StudyRun) -> T) -> Option<Grid<'_, T>> {
    let [down, along] = &study.varied[..] else {
        return None;
    };
    let runs = HashMap::<_, _>::from_iter(study.runs.iter().map(|run| (&run.values[..], run)));
    let row = |first: &String| {
        let found = along
            .values
            .iter()
            .filter_map(|second| runs.get(&[first.clone(), second.clone()][..]));
        Vec::from_iter(found.map(|run| cell(run)))
    };
    let titles = once(format!("{} \\ {}", down.name, along.name)).chain(along.values.clone());
    Some((
        titles.collect(),
        down.values
            .iter()
            .map(|first| (&**first, row(first)))
            .collect(),
    ))
}

/// The power of two of the length that a run lasted, and its text.
fn power(run: &StudyRun) -> (f64, String) {
    let tested = run
        .alone
        .as_ref()
        .filter(|it| it.verdict != Verdict::Inconclusive);
    let Some(bytes) = run.failed_at_bytes.or(tested.map(|it| it.input.bytes)) else {
        return (0.0, "?".to_owned());
    };
    let power = (bytes.max(1) as f64).log2().round();
    (
        power,
        format!(
            "{power}{}",
            if run.failed_at_bytes.is_some() {
                ""
            } else {
                "+"
            }
        ),
    )
}

pub fn map(study: &StudySummary) -> Option<Table> {
    let (titles, rows) = grid(study, |run| Cell::graded(power(run).1, run.judged.verdict))?;
    let row = |(first, cells)| Vec::from_iter(once(Cell::text(first)).chain(cells));
    Some(Table::new(titles, rows.into_iter().map(row)))
}

/// The map, with each cell the darker the longer it lasted.
pub fn shaded_map(study: &StudySummary) -> Option<Markup> {
    let powers = || {
        study
            .runs
            .iter()
            .map(|run| power(run).0)
            .filter(|&power| power > 0.0)
    };
    let (least, most) = (powers().reduce(f64::min)?, powers().reduce(f64::max)?);
    let (titles, rows) = grid(study, |run| {
        let (power, text) = power(run);
        let shade = 0.6 * ((power - least) / (most - least).max(1.0)).max(0.0);
        html! { td style=(format!("text-align:center;background:rgb(40 130 220 / {shade:.2})")) title=(run.input) { (text) } }
    })?;
    Some(page::section(
        "map",
        "Map",
        html! { .card {
            div style="overflow-x:auto" { table {
                tr { @for title in titles { th scope="col" style="text-align:center" { (title) } } }
                @for (first, cells) in rows { tr { th scope="row" { (first) } (page::all(cells)) } }
            } }
            p.soft.small { (page::prose(LEGEND)) }
        } },
    ))
}

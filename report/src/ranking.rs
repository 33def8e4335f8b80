//! The ranking of a search over a generator's constants, and its map.

use std::collections::HashMap;
use std::iter::once;

use maud::{Markup, html};
use randlab_schema::text::{binary_size, counted, grouped};
use randlab_schema::{StudyRun, StudySummary, Varied, Verdict};

use crate::table::{Cell, Table};
use crate::{compare, page};

/// A page has room for about this many lengths side by side.
const MOST_COLUMNS: usize = 12;

pub const LEGEND: &str = "Each cell gives n where that combination failed at about 2^n bytes. With a `+`, it lasted that long without failing.";

/// Where a run failed, or else as an error how far it came.
fn length(run: &StudyRun) -> Option<Result<u64, u64>> {
    (run.alone.as_ref()).map(|it| run.failed_at_bytes.ok_or(it.input.bytes))
}

/// What a search is for, as its headline. None unless a combination failed.
pub fn longest_lasting(study: &StudySummary) -> Option<String> {
    let runs = || study.runs.iter();
    let failed = runs().filter(|run| run.failed_at_bytes.is_some()).count() as u64;
    let best = runs().next().and_then(length).filter(|_| failed > 0)?;
    let tied = Vec::from_iter(runs().take_while(|run| length(run) == Some(best)));
    let names = compare::first_few(tied.iter().map(|run| &run.input), "; ");
    let all = counted(study.runs.len() as u64, "combination");
    let failed = format!("{} of {all} failed.", grouped(failed));
    Some(match best {
        Err(bytes) => format!("{failed} Lasting for all {}: {names}.", binary_size(bytes)),
        Ok(bytes) if tied.len() == study.runs.len() => {
            format!("{failed} None lasted beyond {}.", binary_size(bytes))
        }
        Ok(bytes) => format!(
            "{failed} The last to fail, at {}: {names}.",
            binary_size(bytes)
        ),
    })
}

/// The combinations, longest lasting first. Those that lasted alike share a rank.
pub fn ranking(study: &StudySummary) -> Table {
    let mut last = (0, None);
    let row = |(place, run): (u64, &StudyRun)| {
        let lasted = length(run);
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

/// A row for each value of `down` and a column for each of `along`, of the two names that vary.
fn grid<'a, T>(
    study: &StudySummary,
    [down, along]: [&'a Varied; 2],
    cell: impl Fn(&StudyRun) -> T,
) -> Vec<(&'a String, Vec<T>)> {
    let runs = HashMap::<_, _>::from_iter(study.runs.iter().map(|run| (&run.values[..], run)));
    let row = |first: &'a String| {
        let found = along.values.iter().filter_map(|second| {
            let mut values = [first.clone(), second.clone()];
            if down.name != study.varied[0].name {
                values.reverse();
            }
            runs.get(&values[..])
        });
        (first, Vec::from_iter(found.map(|run| cell(run))))
    };
    down.values.iter().map(row).collect()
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
    let [down, along] = &study.varied[..] else {
        return None;
    };
    let titles = once(format!("{} \\ {}", down.name, along.name)).chain(along.values.clone());
    let rows = grid(study, [down, along], |run| {
        Cell::graded(power(run).1, run.judged.verdict)
    });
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
    let [down, along] = match &study.varied[..] {
        [a, b] if b.values.len() > MOST_COLUMNS.max(a.values.len()) => [b, a],
        [a, b] => [a, b],
        _ => return None,
    };
    let rows = grid(study, [down, along], |run| {
        let power = power(run).0;
        let shade = 0.08 + 0.52 * (power - least) / (most - least).max(1.0);
        let text = match length(run) {
            Some(Ok(bytes)) => html! { (binary_size(bytes)) },
            Some(Err(bytes)) if power > 0.0 => html! { b { (binary_size(bytes)) "+" } },
            _ => return html! { td title=(run.input) { "?" } },
        };
        html! { td style=(format!("background:rgb(40 130 220 / {shade:.2})")) title=(run.input) {
            a href=(format!("{}/{}", run.judged.name, page::PAGE_FILE)) { (text) }
        } }
    });
    Some(page::section(
        "map",
        "Map",
        html! { .card {
            .table { table.map {
                tr { th {} th scope="colgroup" colspan=(along.values.len()) { (along.name) } }
                tr {
                    th scope="col" { (down.name) }
                    @for value in &along.values { th scope="col" { (value) } }
                }
                @for (first, cells) in rows { tr { th scope="row" { (first) } (page::all(cells)) } }
            } }
            p.soft.small { (page::prose("Each cell gives the length at which that combination failed, and links to its report. With a `+`, it lasted that long without failing.")) }
        } },
    ))
}

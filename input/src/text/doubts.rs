//! Text that would decode without a fault, but not to the bits that were meant.

use anyhow::{Result, bail, ensure};

use super::head::Line;
use super::layout::{ALL_COLUMNS, Grammar, Layout};
use super::numbers::{FLOAT_ADVICE, is_float, parse};
use super::table::Shape;
use super::{dump, tokens};

/// A pattern in fewer rows than this may be chance.
const ENOUGH_ROWS: usize = 8;

/// The groups of thousands in the largest 64-bit number.
const MOST_GROUPS: usize = 7;

/// Refuses to run the cells of a table together when they are not one series.
pub(super) fn check_series(layout: &Layout) -> Result<()> {
    let rows = layout.full_rows();
    let is_integers = matches!(layout.grammar, Grammar::Integers);
    ensure!(
        !dump::has_offsets(layout.body),
        "it is a listing whose lines start with offsets; make it with `od -An -v`, or with `xxd` \
         for `--format hex`"
    );
    if is_integers {
        check_thousands(rows)?;
        check_brackets(rows)?;
    }
    let advice = format!(
        "pick one with `--column`, or give `--column {ALL_COLUMNS}` to read them all, row by row"
    );
    if let Some(names) = distinct_columns(layout) {
        bail!(
            "it is a table with the columns {}; {advice}",
            names.join(", ")
        );
    }
    if let Some(number) = rising_column(rows) {
        bail!("it is a table whose column {number} counts the rows or the time; {advice}");
    }
    if is_integers {
        check_decimal_commas(layout)?;
    }
    Ok(())
}

fn header<'a>(layout: &Layout<'a>) -> Option<Vec<&'a str>> {
    let rows: Vec<&str> = layout.full_rows().iter().map(Line::content).collect();
    let (_, names) = Shape::of(&rows).headers(layout.headings).pop()?;
    Some(names).filter(|names| names.len() > 1 && layout.dieharder.is_none())
}

/// The names in the header, unless they only number one series, as `bit0,bit1,bit2` does.
pub(super) fn distinct_columns<'a>(layout: &Layout<'a>) -> Option<Vec<&'a str>> {
    let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    header(layout).filter(|names| names.windows(2).any(|pair| stem(pair[0]) != stem(pair[1])))
}

/// The number of a column that rises as an index or a clock does, unless the whole series rises.
fn rising_column(rows: &[Line]) -> Option<usize> {
    // Decimal numbers keep their order when they are read as hex.
    let cells =
        |row: &Line| Vec::from_iter(tokens(row.content()).map(|cell| parse(cell.as_bytes(), 16)));
    let rows: Vec<Vec<Option<i128>>> = rows.iter().map(cells).collect();
    if rises(rows.iter().flatten().copied()) {
        return None;
    }
    // Among many short columns, one may rise by chance.
    let columns = match rows.first()?.len() {
        ..2 => 0,
        _ if rows.len() < 2 * ENOUGH_ROWS => 1,
        columns => columns,
    };
    (1..=columns).find(|number| rises(rows.iter().map(|row| *row.get(number - 1)?)))
}

/// Allows for a counter that wraps round, and for a clock that seldom ticks.
fn rises(cells: impl Iterator<Item = Option<i128>>) -> bool {
    let values: Vec<i128> = cells.map_while(|cell| cell).collect();
    let ups = values.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let downs = values.windows(2).filter(|pair| pair[0] > pair[1]).count();
    downs * 16 < ups && (ups + 1 >= ENOUGH_ROWS || values.len() >= 8 * ENOUGH_ROWS)
}

/// What stands between blanks, semicolons and quotes, and so may be a number with a comma in it.
fn numerals(rows: &[Line]) -> impl Iterator<Item = &str> + Clone {
    rows.iter()
        .flat_map(|row| row.content().split([' ', ';', '\t', '"']))
        .map(|numeral| numeral.trim_matches(','))
}

/// Refuses `24,5`, which nothing tells from two values unless a header names both.
pub(super) fn check_decimal_commas(layout: &Layout) -> Result<()> {
    let mut numerals = numerals(layout.full_rows());
    let has_header = header(layout).is_some() && !layout.body.iter().any(is_divided);
    if !has_header
        && numerals
            .clone()
            .all(|numeral| numeral.matches(',').count() <= 1)
        && let Some(example) =
            numerals.find(|numeral| numeral.contains(',') && is_float(numeral.as_bytes()))
    {
        bail!(
            "`{example}` seems to have a decimal comma (give `--column {ALL_COLUMNS}` if it is two \
             values); {FLOAT_ADVICE}"
        );
    }
    Ok(())
}

/// Refuses `(12)`, which would lose its sign.
fn check_brackets(rows: &[Line]) -> Result<()> {
    let is_bracketed = |numeral: &&str| {
        let inside = numeral
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        inside.is_some_and(|inside| parse(inside.as_bytes(), 10).is_some())
    };
    match numerals(rows)
        .flat_map(|cells| cells.split(','))
        .find(is_bracketed)
    {
        Some(example) => bail!(
            "`{example}` may be a negative number; write it with a minus sign, or without brackets"
        ),
        None => Ok(()),
    }
}

/// Whether something other than a comma stands between its cells.
fn is_divided(row: &Line) -> bool {
    let cells = row.content().trim().trim_end_matches(';');
    cells.contains([';', '\t'])
}

/// Refuses `1,234`, which would be read as two values.
fn check_thousands(rows: &[Line]) -> Result<()> {
    let cells = rows
        .iter()
        .flat_map(|row| row.content().split([';', '\t', '"']));
    let cells: Vec<&str> = cells
        .map(|cell| cell.trim_matches([' ', ',']))
        .filter(|cell| !cell.is_empty())
        .collect();
    let parts: Vec<Vec<&str>> = cells
        .iter()
        .map(|cell| cell.split([',', ' ']).collect())
        .collect();
    let Some(example) = cells.iter().find(|cell| cell.contains([',', ' '])) else {
        return Ok(());
    };
    let is_set_apart = rows.iter().all(is_divided);
    let quoted_comma = |row: &Line| {
        let mut quoted = row.content().split('"').skip(1).step_by(2);
        quoted
            .find(|cell| {
                cell.matches(',').count() < MOST_GROUPS && cell.contains(',') && !cell.contains(' ')
            })
            .map(str::to_owned)
    };
    if let Some(cell) = rows.iter().find_map(quoted_comma) {
        bail!(
            "`\"{cell}\"` is one cell with a comma in it; save the numbers without thousands separators or decimals"
        );
    }

    let is_grouped = |parts: &Vec<&str>| {
        let is_lead = matches!(
            parts[0].trim_start_matches('-').as_bytes(),
            [b'1'..=b'9'] | [b'1'..=b'9', _] | [b'1'..=b'9', _, _]
        );
        (is_lead || parts == &["0"])
            && parts.len() <= MOST_GROUPS
            && parts[1..].iter().all(|part| part.len() == 3)
    };
    let all_grouped = parts.iter().all(is_grouped);
    let has_leading_zero = parts
        .iter()
        .any(|parts| parts[1..].iter().any(|part| part.starts_with('0')));
    let is_ragged = parts.iter().any(|row| row.len() != parts[0].len());
    ensure!(
        !(all_grouped && (is_set_apart || has_leading_zero || is_ragged)),
        "`{example}` looks like one number with thousands separators; save it without them, \
         or give `--column {ALL_COLUMNS}` if it is several"
    );
    Ok(())
}

/// A warning if the first line of data may be a heading.
pub(super) fn about_first_line(layout: &Layout) -> Option<String> {
    let first = layout.body.first()?;
    let is_numbering = tokens(first.content()).count() > 2
        && (0..)
            .zip(tokens(first.content()))
            .all(|(number, token)| token.parse() == Ok(number));
    (is_numbering || layout.odd_first_line().is_some()).then(|| {
        format!(
            "line {} is unlike the lines below it, but was read as data; if it is a heading, put `#` before it",
            first.number
        )
    })
}

//! Refuses text that would decode without an error, but not to the bits that were meant.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::body::{Body, Values};
use super::listing::has_offsets;
use super::log::common_prefix;
use super::numbers::{is_float, parse, parse_number};
use super::syntax::{Line, OD_STAR, full_lines};
use super::table::Table;
use crate::values::FLOAT_ADVICE;

/// A pattern in fewer rows than this may be chance: eight random values rise once in 8! times.
const ENOUGH_ROWS: usize = 8;

/// The most columns that are compared with each other.
const MOST_COLUMNS: usize = 7;

/// The groups of thousands in the largest 64-bit number.
const MOST_GROUPS: usize = 7;

const PICK_A_COLUMN: &str =
    "pick one with `--column`, or give `--column all` to read them all, row by row";

/// For a text without `--column`: fails unless its values are one series.
pub fn check(body: &Body) -> Result<()> {
    let (rows, is_numbers) = (
        full_lines(body.lines),
        matches!(body.values, Values::Numbers),
    );
    ensure!(
        !has_offsets(body.lines),
        "it is a listing whose lines start with offsets; make it with `od -An -v`, or with `xxd` \
         for `--format hex`"
    );
    if !matches!(body.values, Values::Symbols(_) | Values::Tokens(_)) {
        check_other_lines(body)?;
    }
    if is_numbers {
        check_thousands(rows)?;
        check_brackets(rows)?;
    }
    if let Some(names) = distinct_columns(body) {
        bail!("it is a table with the columns {names}; {PICK_A_COLUMN}");
    }
    if let Some(number) = rising_column(rows) {
        bail!("it is a table whose column {number} counts the rows or the time; {PICK_A_COLUMN}");
    }
    if is_numbers {
        check_decimal_commas(body)?;
        if let Some(number) = unlike_column(rows) {
            bail!(
                "it is a table whose columns {number} and {} plainly differ; {PICK_A_COLUMN}",
                number + 1
            );
        }
    }
    Ok(())
}

/// Refuses a console log, and what `od` has left of a stall.
pub fn check_other_lines(body: &Body) -> Result<()> {
    if let Some(line) = body.lines.iter().find(|line| line.text == "*") {
        bail!("line {}: {OD_STAR}", line.number);
    }
    if let Some(prefix) = common_prefix(body.lines) {
        bail!(
            "it looks like a log; to read what follows `{prefix}`, give `--line-prefix '{prefix}'`"
        );
    }
    Ok(())
}

/// The number of a column whose values are distributed quite unlike those of the next.
fn unlike_column(rows: &[Line]) -> Option<usize> {
    let number = |cell: &str| Some(parse_number(cell.as_bytes(), 10)?.to_f64());
    let column = |index: usize| {
        let mut values = Vec::from_iter(
            rows.iter()
                .filter_map(|row| number(row.tokens().nth(index)?)),
        );
        values.sort_by(f64::total_cmp);
        values
    };
    // Longer rows are one series that was wrapped, and a fault in one place of it should fail.
    let columns = Some(rows.first()?.tokens().count()).filter(|&count| count <= MOST_COLUMNS)?;
    (1..columns).find(|&number| {
        let (left, right) = (column(number - 1), column(number));
        let share = |values: &[f64], x: f64| {
            values.partition_point(|&v| v <= x) as f64 / values.len() as f64
        };
        let gaps = left
            .iter()
            .chain(&right)
            .map(|&x| (share(&left, x) - share(&right, x)).abs());
        // Kolmogorov and Smirnov: columns that are alike reach this gap twice in e^25 times.
        let by_chance = (25.0 / left.len().min(right.len()) as f64).sqrt();
        gaps.fold(0.0, f64::max) > by_chance.max(0.25)
    })
}

fn header(body: &Body) -> Option<Vec<String>> {
    let without_comment = |line: &Line| Line {
        text: line.data.clone(),
        ..line.clone()
    };
    let (table, _) = Table::of(&Vec::from_iter(
        full_lines(body.lines).iter().map(without_comment),
    ));
    let (_, names) = table.headers(body.headings.iter()).pop()?;
    (names.len() > 1 && body.dieharder.is_none()).then_some(names)
}

/// The names in the header, unless they only number one series, as `bit0,bit1,bit2` does.
pub fn distinct_columns(body: &Body) -> Option<String> {
    let stem = |name: &String| name.replace(|c: char| c.is_ascii_digit(), "");
    let names = header(body)?;
    (names.iter().any(|name| stem(name) != stem(&names[0]))).then(|| names.join(", "))
}

/// The number of a column that rises as an index or a clock does, unless the whole series rises.
fn rising_column(rows: &[Line]) -> Option<usize> {
    // Decimal numbers keep their order when they are read as hex.
    let cells = |row: &Line| Vec::from_iter(row.tokens().map(|cell| parse(cell.as_bytes(), 16)));
    let rows: Vec<Vec<Option<i128>>> = rows.iter().map(cells).collect();
    let columns = match rows.first()?.len() {
        ..2 => 0,
        _ if rises(rows.iter().flatten().copied()) => 0,
        // Among many short columns, one may rise by chance.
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
    // A column of 0s and 1s may rise once and never fall.
    let has_three_values = BTreeSet::from_iter(&values).len() > 2;
    has_three_values
        && downs * 16 < ups
        && (ups + 1 >= ENOUGH_ROWS || values.len() >= 8 * ENOUGH_ROWS)
}

/// What stands between the `delimiters`, and so may be a number with a comma in it.
fn fields<'a>(rows: &'a [Line], delimiters: &[char]) -> Vec<&'a str> {
    let fields = rows.iter().flat_map(|row| row.data.split(delimiters));
    let fields = fields.map(|field| field.trim_matches([' ', ',']));
    fields.filter(|field| !field.is_empty()).collect()
}

/// Whether something other than a comma stands between its cells.
fn has_other_delimiter(row: &Line) -> bool {
    row.data.trim().trim_end_matches(';').contains([';', '\t'])
}

/// Refuses `24,5`, which cannot be told from two values unless a header names both.
pub fn check_decimal_commas(body: &Body) -> Result<()> {
    let fields = fields(full_lines(body.lines), &[' ', ';', '\t', '"']);
    if fields.iter().all(|field| field.matches(',').count() <= 1)
        && let Some(example) = fields.iter().find(|f| f.contains(',') && is_float(f))
        && (header(body).is_none() || body.lines.iter().any(has_other_delimiter))
    {
        bail!(
            "`{example}` seems to have a decimal comma (give `--column all` if it is two values); {FLOAT_ADVICE}"
        );
    }
    Ok(())
}

/// Refuses `(12)`, the accountant's -12, which would lose its sign.
fn check_brackets(rows: &[Line]) -> Result<()> {
    for field in fields(rows, &[' ', ';', '\t', '"', ',']) {
        let inside = field.strip_prefix('(').and_then(|f| f.strip_suffix(')'));
        ensure!(
            inside.is_none_or(|inside| parse(inside.as_bytes(), 10).is_none()),
            "`{field}` may be a negative number; write it with a minus sign, or without brackets"
        );
    }
    Ok(())
}

/// Refuses `1,234` and `1 234`, which would be read as two values.
fn check_thousands(rows: &[Line]) -> Result<()> {
    for cell in rows
        .iter()
        .flat_map(|row| row.data.split('"').skip(1).step_by(2))
    {
        ensure!(
            !(1..MOST_GROUPS).contains(&cell.trim_matches(',').matches(',').count())
                || cell.contains(' '),
            "`\"{cell}\"` is one cell with a comma in it; save the numbers without thousands separators or decimals"
        );
    }
    let fields = fields(rows, &[';', '\t', '"']);
    let numbers = Vec::from_iter(fields.iter().map(|f| Vec::from_iter(f.split([',', ' ']))));
    let is_grouped = |groups: &Vec<&str>| {
        let lead = groups[0].trim_start_matches('-');
        let is_lead = lead.len() <= 3 && lead.starts_with(|c| matches!(c, '1'..='9'));
        let are_thousands = groups.len() <= MOST_GROUPS && groups[1..].iter().all(|g| g.len() == 3);
        (is_lead && are_thousands) || groups == &["0"]
    };
    // Separate values would have no leading zeros, and there would be as many on every row.
    let is_one_number = |groups: &Vec<&str>| {
        groups.len() != numbers[0].len() || groups[1..].iter().any(|g| g.starts_with('0'))
    };
    if let Some(example) = fields.iter().find(|field| field.contains([',', ' ']))
        && numbers.iter().all(is_grouped)
        && (rows.iter().all(has_other_delimiter) || numbers.iter().any(is_one_number))
    {
        bail!(
            "`{example}` looks like one number with thousands separators; save it without them, \
             or give `--column all` if it is several"
        );
    }
    Ok(())
}

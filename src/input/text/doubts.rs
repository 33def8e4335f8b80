//! Text that would decode without a fault, but not to the bits that were meant.

use anyhow::{Result, bail, ensure};

use super::digits::Alphabet;
use super::head::Line;
use super::layout::{ALL_COLUMNS, Grammar, Layout};
use super::numbers::{FLOAT_ADVICE, parse};
use super::table::Delimiter;
use super::tokens;

/// A pattern in fewer rows than this may be chance.
const ENOUGH_ROWS: usize = 8;

/// The groups of thousands in the largest 64-bit number.
const MOST_GROUPS: usize = 7;

/// Refuses to run the cells of a table together when they are not one series.
pub(super) fn check_series(layout: &Layout) -> Result<()> {
    // The last row may be short.
    let rows = &layout.body[..layout
        .body
        .len()
        .saturating_sub(1)
        .max(layout.body.len().min(1))];
    if matches!(layout.grammar, Grammar::Integers) {
        check_number_spelling(rows)?;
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
    let first_cell = |row: &Line| {
        let mut cells = tokens(row.content());
        parse(cells.next()?.as_bytes(), 10).filter(|_| cells.next().is_some())
    };
    let first_cells: Vec<i128> = rows.iter().map_while(first_cell).collect();
    let counts_up =
        first_cells.len() >= ENOUGH_ROWS && first_cells.is_sorted_by(|a, b| a + 1 == *b);
    ensure!(
        !counts_up,
        "it is a table whose first column counts the rows; {advice}"
    );
    Ok(())
}

/// The names in the header, unless they only number one series, as `bit0,bit1,bit2` does.
pub(super) fn distinct_columns<'a>(layout: &Layout<'a>) -> Option<Vec<&'a str>> {
    let delimiter = Delimiter::of(layout.body);
    let row_length = delimiter.split(layout.body.first()?.content()).len();
    let mut headers = layout
        .headings
        .iter()
        .rev()
        .map(|line| delimiter.split(&line.text));
    let names = headers.find(|names| names.len() == row_length)?;
    let stem = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_one_series = names.windows(2).all(|pair| stem(pair[0]) == stem(pair[1]));
    (!is_one_series && layout.dieharder.is_none()).then_some(names)
}

/// Refuses `1,234` and `0,5`, which would each be read as two values.
fn check_number_spelling(rows: &[Line]) -> Result<()> {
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
    let is_divided = |row: &Line| {
        row.content()
            .trim()
            .trim_end_matches(';')
            .contains([';', '\t'])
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
            [b'0'] | [b'1'..=b'9'] | [b'1'..=b'9', _] | [b'1'..=b'9', _, _]
        );
        is_lead && parts.len() <= MOST_GROUPS && parts[1..].iter().all(|part| part.len() == 3)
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

    let all_pairs = parts.len() >= ENOUGH_ROWS
        && cells
            .iter()
            .all(|cell| cell.matches(',').count() == 1 && !cell.contains(' '));
    let is_fraction =
        parts.iter().all(|parts| parts[0] == "0") && parts.iter().any(|row| row != &parts[0]);
    ensure!(
        !(all_pairs && (is_set_apart || is_fraction)),
        "`{example}` has a decimal comma; {FLOAT_ADVICE}"
    );
    Ok(())
}

/// The digits of the longest value, if the text is numbers that lack their leading zeros, as
/// Python's `hex` and `bin` write them. Run together, those would lose bits.
pub(super) fn unpadded_length(layout: &Layout, alphabet: Alphabet) -> Option<usize> {
    let mut values: Vec<&str> = layout.tokens().collect();
    let is_prefixed = |token: &&str| alphabet.digits(token.as_bytes()).len() < token.len();
    let all_prefixed = values.iter().all(is_prefixed);
    if !all_prefixed {
        // The last group of a run of digits may be short.
        values.pop();
    }
    let digits = || values.iter().map(|token| alphabet.digits(token.as_bytes()));
    let longest = digits().map(<[u8]>::len).max()?;
    // Bytes whose high half is stuck at zero all come out as `0x0` to `0xf`.
    let are_halves = all_prefixed && longest == 1 && alphabet == Alphabet::Hex;
    let is_uneven = are_halves || digits().any(|digits| digits.len() != longest);
    let is_padded = digits().any(|digits| matches!(digits, [b'0', _, ..]));
    let is_numbers = match alphabet {
        Alphabet::Bits => all_prefixed,
        Alphabet::Hex => all_prefixed || digits().any(|digits| digits.len() % 2 == 1),
        Alphabet::Base64 | Alphabet::Base64Url => false,
    };
    (is_numbers && is_uneven && !is_padded && longest * alphabet.bits() as usize <= 64)
        .then_some(longest)
}

/// What may be amiss with reading the text as it stands.
pub(super) fn warnings(layout: &Layout, bit_width: Option<u32>) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(first) = layout.body.first() {
        let is_numbering = tokens(first.content()).count() > 2
            && (0..)
                .zip(tokens(first.content()))
                .all(|(number, token)| token.parse() == Ok(number));
        if is_numbering || layout.odd_first_line().is_some() {
            warnings.push(format!(
                "line {} is unlike the lines below it, but was read as data; if it is a heading, put `#` before it",
                first.number
            ));
        }
    }
    let Grammar::Digits(alphabet) = layout.grammar else {
        return warnings;
    };
    let mut values: Vec<&[u8]> = layout
        .tokens()
        .map(|token| alphabet.digits(token.as_bytes()))
        .collect();
    values.pop();
    if values.len() < 4 * ENOUGH_ROWS {
        return warnings;
    }
    let is_even = values.iter().all(|value| value.len() == values[0].len());
    let bits = values[0].len() as u32 * alphabet.bits();
    match (alphabet, bit_width) {
        (Alphabet::Bits, _)
            if !is_even && !values.iter().any(|value| matches!(value, [b'0', _, ..])) =>
        {
            warnings.push("no group of bits starts with 0; if they are numbers, write them with their leading zeros".to_owned());
        }
        (Alphabet::Hex, None) if is_even && bits == 4 => {
            warnings.push("each value is one hex digit, and is read as 4 bits; if they are bytes, write them with their leading zeros".to_owned());
        }
        (Alphabet::Hex, Some(width))
            if is_even && (width..=64).contains(&bits) && !bits.is_multiple_of(width) =>
        {
            warnings.push(format!(
                "each value has {bits} bits, and all of them are tested; for the low {width} give \
                 `--bit-width {bits} --keep-bits 0-{}`",
                width - 1
            ));
        }
        (Alphabet::Base64 | Alphabet::Base64Url, _)
            if is_even
                && !bits.is_multiple_of(8)
                && !layout.tokens().any(|token| token.ends_with('=')) =>
        {
            warnings.push("the lines were joined into one run of base64; if each stands alone, end each with `=`".to_owned());
        }
        _ => {}
    }
    warnings
}

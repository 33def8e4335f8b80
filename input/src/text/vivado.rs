//! The CSV of Vivado's logic analyser, whose second row gives each column's radix.

use anyhow::{Result, ensure};
use randlab_schema::Format;

use super::syntax::Line;
use super::table::{Column, MOST_HEADINGS};

/// How the values of one column are written.
#[derive(Clone, Copy)]
pub struct Probe {
    pub radix: u32,
    pub is_signed: bool,
    /// From the `[11:0]` that ends its name. A single wire has none.
    pub width: u32,
}

impl Probe {
    pub fn find(column: &Column, rows: &[Line]) -> Option<Self> {
        let cells = |row: &Line| column.table.cells(&row.text.to_lowercase());
        let cell = |row| cells(row).into_iter().nth(*column.indexes.start());
        // The first cell of the row starts with `Radix - `.
        let radix = |cell: &String| match cell.split_whitespace().next_back()? {
            "binary" => Some((2, false)),
            "octal" => Some((8, false)),
            "hex" => Some((16, false)),
            "unsigned" => Some((10, false)),
            "signed" => Some((10, true)),
            _ => None,
        };
        let mut pairs = rows.array_windows().take(MOST_HEADINGS);
        let [names, radixes] = pairs.find(|[_, row]| {
            let cells = cells(row);
            let named = cells.iter().filter_map(radix).count();
            named > 1
                && 2 * named > cells.len()
                && cells.iter().any(|cell| cell.ends_with("unsigned"))
        })?;
        let (radix, is_signed) = radix(&cell(radixes)?)?;
        let span = |name: String| {
            let (high, low) = name
                .rsplit_once('[')?
                .1
                .strip_suffix(']')?
                .split_once(':')?;
            Some(high.parse::<u16>().ok()?.abs_diff(low.parse().ok()?))
        };
        Some(Self {
            radix,
            is_signed,
            width: cell(names)
                .and_then(span)
                .map_or(1, |span| u32::from(span) + 1),
        })
    }

    /// A bus that is too wide for a number is a run of digits.
    pub fn format(self) -> Format {
        match (self.radix, self.width) {
            (2, 65..) => Format::Bits,
            (16, 65..) => Format::Hex,
            _ => Format::Ints,
        }
    }

    pub fn check(self, format: Format) -> Result<()> {
        ensure!(
            !matches!(
                (format, self.radix),
                (Format::Hex, 2 | 8 | 10) | (Format::Base64, _)
            ),
            "the table says that the column is written in base {}; leave out `--format {format}`",
            self.radix
        );
        Ok(())
    }
}

//! One table, written for a terminal, a spreadsheet, a paper or a page, with its text escaped for each.

use std::fmt::Display;

use anstyle::Style;
use anyhow::Result;
use maud::{Markup, html};
use randlab_schema::{Number, Status, Verdict};

use crate::{number, style};

/// How good a result is, which sets its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Tone {
    Good,
    Doubtful,
    Bad,
    Neutral,
}

impl Tone {
    pub fn style(self) -> Style {
        match self {
            Self::Good => style::GOOD,
            Self::Doubtful => style::DOUBTFUL,
            Self::Bad => style::BAD,
            Self::Neutral => style::DIM,
        }
    }

    /// The CSS class.
    pub fn class(self) -> &'static str {
        self.into()
    }
}

impl From<Verdict> for Tone {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Good,
            Verdict::Suspect | Verdict::Inconclusive => Self::Doubtful,
            Verdict::Fail => Self::Bad,
        }
    }
}

impl From<Status> for Tone {
    fn from(status: Status) -> Self {
        match status {
            Status::Passed => Self::Good,
            Status::Warning | Status::Error => Self::Doubtful,
            Status::Failed => Self::Bad,
            Status::Skipped => Self::Neutral,
        }
    }
}

/// Plain text, and what kind of thing it is.
#[derive(Clone, Debug)]
pub struct Cell {
    text: String,
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Text,
    Number,
    /// Rounded for people. A spreadsheet gets every digit.
    Rounded(Option<Number>),
    /// So many out of so many.
    Share([u64; 2]),
    Graded(Tone),
    Badge(Tone),
    Link(String),
}

impl Cell {
    fn new(text: impl Display, kind: Kind) -> Self {
        let text = text.to_string();
        Self { text, kind }
    }

    pub fn text(text: impl Display) -> Self {
        Self::new(text, Kind::Text)
    }

    /// A figure that randlab formatted itself, or a blank in its place.
    pub fn number(figure: Option<impl Display>) -> Self {
        let text = figure.map(|figure| figure.to_string());
        Self::new(text.unwrap_or_default(), Kind::Number)
    }

    pub fn value(value: Option<Number>) -> Self {
        Self::new(
            value.map_or(String::new(), number::value),
            Kind::Rounded(value),
        )
    }

    pub fn count(count: impl Into<Option<u64>>) -> Self {
        Self::value(count.into().map(Number::Count))
    }

    pub fn real(value: Option<f64>, show: impl Fn(f64) -> String) -> Self {
        let kind = Kind::Rounded(value.map(Number::Real));
        Self::new(value.map_or(String::new(), show), kind)
    }

    pub fn p_value(p: Option<f64>) -> Self {
        Self::real(p, number::p_value)
    }

    pub fn entropy(bits: Option<f64>) -> Self {
        Self::real(bits, number::entropy)
    }

    pub fn share(part: u64, whole: u64) -> Self {
        let text = (whole > 0).then(|| format!("{part}/{whole}"));
        Self::new(text.unwrap_or_default(), Kind::Share([part, whole]))
    }

    /// A word in the colour of its tone.
    pub fn graded(word: impl Display, tone: impl Into<Tone>) -> Self {
        Self::new(word, Kind::Graded(tone.into()))
    }

    pub fn verdict(verdict: Verdict) -> Self {
        Self::new(verdict, Kind::Badge(verdict.into()))
    }

    /// Text that on a page leads to `target`, an anchor or a relative address.
    pub fn link(text: impl Display, target: String) -> Self {
        Self::new(text, Kind::Link(target))
    }

    pub fn html(&self) -> Markup {
        html! {
            @match &self.kind {
                Kind::Graded(tone) => span class={ "graded " (tone.class()) } { (self.text) },
                Kind::Badge(tone) => span class={ "badge " (tone.class()) } { (self.text) },
                Kind::Link(target) => a href=(target) { (self.text) },
                _ => (self.text),
            }
        }
    }

    fn terminal(&self) -> String {
        match self.kind {
            Kind::Graded(tone) | Kind::Badge(tone) => style::paint(tone.style(), &self.text),
            _ => style::printable(&self.text),
        }
    }

    /// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
    fn csv(&self) -> String {
        let is_formula = self.text.trim_start().starts_with(['=', '+', '-', '@']);
        match self.kind {
            Kind::Rounded(Some(value)) => value.to_string(),
            Kind::Share([part, whole @ (1..)]) => format!("{:?}", part as f64 / whole as f64),
            _ if is_formula && !self.is_number() => format!("'{}", self.text),
            _ => self.text.clone(),
        }
    }

    fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Rounded(_) | Kind::Share(_))
    }

    /// In print, a dash stands for a figure that is missing.
    pub(crate) fn printed(&self) -> &str {
        match self.kind {
            Kind::Rounded(None) | Kind::Share([_, 0]) => "–",
            _ => &self.text,
        }
    }
}

/// Rows of cells under a header.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new<Row: Into<Vec<Cell>>>(
        header: impl IntoIterator<Item = impl Display>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        Self {
            header: header.into_iter().map(|title| title.to_string()).collect(),
            rows: rows.into_iter().map(Into::into).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Drops the columns in which no row has anything.
    pub fn without_blank_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.column(column).all(|cell| cell.text.is_empty()) {
                self.remove_column(column);
            }
        }
        self
    }

    pub fn without_column(mut self, title: &str) -> Self {
        if let Some(column) = self.header.iter().position(|header| header == title) {
            self.remove_column(column);
        }
        self
    }

    fn remove_column(&mut self, column: usize) {
        self.header.remove(column);
        for row in self.rows.iter_mut().filter(|row| column < row.len()) {
            row.remove(column);
        }
    }

    fn column(&self, index: usize) -> impl Iterator<Item = &Cell> {
        self.rows.iter().filter_map(move |row| row.get(index))
    }

    /// For each column, `numeric` if it holds only numbers and `other` if not.
    pub(crate) fn by_column<T: Copy>(&self, numeric: T, other: T) -> Vec<T> {
        let is_numeric = |index| self.column(index).all(Cell::is_number);
        (0..self.header.len())
            .map(|index| if is_numeric(index) { numeric } else { other })
            .collect()
    }

    pub fn terminal(&self) -> String {
        let header = Vec::from_iter(self.header.iter().map(String::as_str));
        let row = |row: &Vec<Cell>| row.iter().map(Cell::terminal).collect();
        style::table(&header, self.rows.iter().map(row))
    }

    /// A spreadsheet reads 9/10 as a date, so the two counts of a share get columns of their own.
    pub fn csv(&self) -> Result<String> {
        let share = |row: &Vec<Cell>| {
            row.iter().find_map(|cell| match cell.kind {
                Kind::Share(counts) => Some(counts.map(|it| it.to_string())),
                _ => None,
            })
        };
        let more = 2 * usize::from(self.rows.iter().any(|row| share(row).is_some()));
        let mut writer = csv::Writer::from_writer(Vec::new());
        let header = self.header.iter().map(|title| Cell::text(title).csv());
        let titles = ["Passed", "Counted"].map(String::from);
        writer.write_record(header.chain(titles.into_iter().take(more)))?;
        for row in &self.rows {
            let counts = share(row).unwrap_or_default().into_iter().take(more);
            writer.write_record(row.iter().map(Cell::csv).chain(counts))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }

    pub fn markdown(&self) -> String {
        let header = Vec::from_iter(self.header.iter().map(|it| markdown_text(it)));
        let rule = self.by_column("--:", "---").join(" | ");
        let row =
            |row: &Vec<Cell>| Vec::from_iter(row.iter().map(|it| markdown_text(it.printed())));
        let rows = self.rows.iter().map(|it| row(it).join(" | "));
        let lines = [header.join(" | "), rule].into_iter().chain(rows);
        lines.map(|line| format!("| {line} |\n")).collect()
    }

    pub fn html(&self) -> Markup {
        let numeric = self.by_column(true, false);
        html! {
            .table { table {
                thead { tr {
                    @for (title, &numeric) in self.header.iter().zip(&numeric) {
                        th class=[numeric.then_some("n")] { (title) }
                    }
                } }
                tbody { @for row in &self.rows { tr {
                    @for (cell, &numeric) in row.iter().zip(&numeric) {
                        td class=[numeric.then_some("n")] { (cell.html()) }
                    }
                } } }
            } }
        }
    }
}

/// Text on one line, with nothing in it that Markdown would read as markup.
pub fn markdown_text(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        _ if c.is_control() => " ".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        '<' => "&lt;".into(),
        '&' => "&amp;".into(),
        _ => String::from(c),
    });
    escaped.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_text(text: &str) -> Table {
        Table::new(
            ["name", "value"],
            [[Cell::text(text), Cell::number(Some(-0.5))]],
        )
    }

    #[test]
    fn formulas_become_text_and_negative_numbers_stay_numbers() {
        for formula in ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"] {
            let csv = with_text(formula).csv().unwrap();
            assert_eq!(csv, format!("name,value\n'{formula},-0.5\n"));
        }
    }

    #[test]
    fn markup_stays_text() {
        let table = with_text("<b>|a_1\n\\x{%}");
        assert_eq!(
            table.markdown(),
            "| name | value |\n| --- | --: |\n| &lt;b>\\|a\\_1 \\\\x{%} | -0.5 |\n"
        );
        assert!(table.html().into_string().contains("&lt;b&gt;|a_1"));
        assert!(!with_text("\x1b[2J").terminal().contains("\x1b[2J"));
    }

    #[test]
    fn a_spreadsheet_gets_every_digit_and_no_date() {
        let row = [
            Cell::entropy(Some(0.12399)),
            Cell::count(None),
            Cell::share(9, 10),
        ];
        let table = Table::new(["a", "b", "c"], [row]);
        assert!(table.markdown().ends_with("| 0.123 | – | 9/10 |\n"));
        assert_eq!(
            table.csv().unwrap(),
            "a,b,c,Passed,Counted\n0.12399,,0.9,9,10\n"
        );
    }

    #[test]
    fn blank_columns_are_dropped() {
        let csv = with_text("").without_blank_columns().csv().unwrap();
        assert_eq!(csv, "value\n-0.5\n");
    }
}

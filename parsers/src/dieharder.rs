//! Dieharder's results, as its default table or as comma-separated rows.

use randlab_schema::stats::dieharder::{Grade, Row};

use crate::lines::{gather, probability, unexpected_line, whole_lines};
use crate::{ParseError, Partial};

/// The rounding error of a p-value, which is printed with eight decimals.
pub const ROUNDING: f64 = 5e-9;

/// A row that was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expected<'a> {
    pub name: &'a str,
    /// Absent where the test chooses its own.
    pub ntuple: Option<u32>,
    pub psamples: u32,
}

impl Expected<'_> {
    pub fn matches(&self, row: &Row) -> bool {
        (self.name, self.psamples) == (&row.name, row.psamples)
            && self.ntuple.is_none_or(|ntuple| ntuple == row.ntuple)
    }
}

/// Reads a run that should have given exactly the `expected` rows, in that order.
///
/// On some data a test's p-value is `nan`, which Dieharder grades `PASSED`. Such a row is left out
/// and is an error, but the rows after it are still read.
pub fn parse(stdout: &str, stderr: &str, expected: &[Expected<'_>]) -> Partial<Vec<Row>> {
    gather(|rows: &mut Vec<Row>| {
        let mut without_result = Vec::new();
        for line in whole_lines(stdout).filter(|line| !is_preamble(line)) {
            let row = row(line)
                .filter(|row| row.p_value.is_nan() || grade_matches(row))
                .ok_or_else(|| unexpected_line(line))?;
            let wanted = expected.get(rows.len() + without_result.len());
            if !wanted.is_some_and(|wanted| wanted.matches(&row)) {
                return Err(ParseError::NotUnderstood(format!(
                    "`{line:.120}` is not the row that was asked for"
                )));
            }
            match row.p_value.is_nan() {
                true => without_result.push(row.name),
                false => rows.push(row),
            }
        }
        match stderr.lines().find(|line| line.contains("Error")) {
            Some(line) if line.contains("EOF") => Err(ParseError::Reported(
                "the input ran out; bad data can make a test read without end".to_owned(),
            )),
            Some(line) => Err(ParseError::Reported(format!("{:.300}", line.trim()))),
            None if !without_result.is_empty() => Err(ParseError::Reported(format!(
                "`nan` as the p-value of {}, which is not a result",
                without_result.join(", ")
            ))),
            None if rows.len() < expected.len() => Err(ParseError::CutShort(format!(
                "it has {} of {} rows",
                rows.len(),
                expected.len()
            ))),
            None => Ok(()),
        }
    })
}

fn is_preamble(line: &str) -> bool {
    const OPENINGS: [&str; 5] = [
        "#",
        "rng_name",
        "stdin_input_raw",
        "test_name",
        "Preparing to run",
    ];
    line.is_empty() || OPENINGS.iter().any(|opening| line.starts_with(opening))
}

fn row(line: &str) -> Option<Row> {
    let fields: Vec<&str> = line.split(['|', ',']).map(str::trim).collect();
    // The test's number, where it is shown, comes second.
    let ([name, ntuple, tsamples, psamples, p_value, grade]
    | [name, _, ntuple, tsamples, psamples, p_value, grade]) = fields[..]
    else {
        return None;
    };
    Some(Row {
        // The table cuts a name to its column, and comma-separated rows do not.
        name: format!("{name:.20}"),
        ntuple: ntuple.parse().ok()?,
        tsamples: tsamples.parse().ok()?,
        psamples: psamples.parse().ok()?,
        p_value: probability(p_value).or(p_value.parse().ok().filter(|p: &f64| p.is_nan()))?,
        grade: grade.parse().ok()?,
    })
}

/// Dieharder grades the p-value before rounding it, so either side of the rounding is accepted.
fn grade_matches(row: &Row) -> bool {
    let distance = row.p_value.min(1.0 - row.p_value);
    let grade = |distance| match distance {
        ..1e-6 => Grade::Failed,
        ..0.005 => Grade::Weak,
        _ => Grade::Passed,
    };
    [distance - ROUNDING, distance + ROUNDING]
        .map(grade)
        .contains(&row.grade)
}

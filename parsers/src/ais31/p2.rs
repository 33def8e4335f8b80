//! The part of the log that holds T6 to T8.

use randlab_schema::stats::ais31::{P2_BITS, P2Result, P2Test, T8_BITS};

use super::{cut_short, outcome, unexpected_line, value};
use crate::ParseError;

/// Adds each test that finished, and returns whether all passed.
pub(super) fn read<'a>(
    lines: &mut impl Iterator<Item = &'a str>,
    readings: &mut Vec<P2Result>,
) -> Result<bool, ParseError> {
    for test in P2Test::ALL {
        let start_bit = readings.last().map_or(0, |reading| reading.end_bit);
        readings.push(read_test(lines, test, start_bit)?);
        if readings.last().is_some_and(P2Result::ran_out_of_data) {
            break;
        }
    }
    Ok(readings.iter().all(P2Result::passed))
}

fn read_test<'a>(
    lines: &mut impl Iterator<Item = &'a str>,
    test: P2Test,
    start_bit: u64,
) -> Result<P2Result, ParseError> {
    let (mut statistics, mut end_bit, mut out_of_data) = (Vec::new(), 0u64, false);
    for line in lines {
        if line.starts_with('|') || line.starts_with("Testgr") {
            statistics.push(match value(line)? {
                // T7 divides 0 by 0 when two contexts are always followed by the same bit.
                statistic if f64::is_nan(statistic) && test.statistic_count() > 1 => 0.0,
                statistic @ 0.0..f64::INFINITY => statistic,
                _ => return Err(unexpected_line(line)),
            });
        } else if line.starts_with("Letztes Element") {
            end_bit = value(line)?;
        } else if line.starts_with("Inputdatei zu klein") {
            out_of_data = true;
        } else if let Some((name, passed)) = outcome(line) {
            let latest_end = if test == P2Test::T8 {
                start_bit + T8_BITS
            } else {
                P2_BITS
            };
            let complete = statistics.len() == test.statistic_count()
                && (start_bit + 1..=latest_end).contains(&end_bit);
            let padding_bits = end_bit.saturating_sub(P2_BITS);
            let reading = match out_of_data {
                true => P2Result::out_of_data(test),
                false => P2Result {
                    test,
                    statistics,
                    end_bit,
                    padding_bits,
                },
            };
            if name.parse() == Ok(test) && (out_of_data || complete) && reading.passed() == passed {
                return Ok(reading);
            }
            return Err(ParseError::NotUnderstood(format!(
                "`{line:.200}` does not follow from the figures of {test}"
            )));
        }
    }
    Err(cut_short(format!("{test} has no outcome")))
}

//! The part of the log that holds the rounds of T1 to T5.

use std::iter::Peekable;

use randlab_schema::stats::ais31::{Measurements, ROUNDS, Round};

use super::{cut_short, outcome, unexpected_line, value};
use crate::ParseError;

/// Adds each round that finished, and returns whether the engine passed them all.
pub(super) fn read<'a>(
    lines: &mut Peekable<impl Iterator<Item = &'a str>>,
    rounds: &mut Vec<Round>,
) -> Result<bool, ParseError> {
    let mut all_passed = true;
    for number in 1..=ROUNDS {
        let unfinished = || cut_short(format!("round {number} of {ROUNDS} is not whole"));
        let opening = lines.next().ok_or_else(unfinished)?;
        if opening != format!("Durchlauf {number} von {ROUNDS} beginnt.") {
            return Err(unexpected_line(opening));
        }
        let mut partial = PartialRound::default();
        while let Some(line) = lines.next_if(|line| !line.starts_with("Durchlauf")) {
            partial.read(line)?;
        }
        if lines.next_if(|line| line.ends_with("bestanden.")).is_none() {
            return Err(unfinished());
        }
        all_passed &= !partial.outcomes.contains(&Some(false));
        rounds.push(partial.finish().ok_or_else(|| {
            ParseError::NotUnderstood(format!(
                "the outcomes of round {number} do not follow from its figures"
            ))
        })?);
    }
    Ok(all_passed)
}

/// What a round's lines have said so far.
#[derive(Default)]
struct PartialRound {
    /// BSI's compiled classes require 233 runs of length 4, where its source and the standard have 223.
    misprinted_limit: bool,
    outcomes: [Option<bool>; 5],
    ones: Option<u32>,
    poker: Option<f64>,
    runs: Vec<u32>,
    shift_deviation: Option<u32>,
    shift_and_differences: Option<(u32, u32)>,
}

impl PartialRound {
    fn read(&mut self, line: &str) -> Result<(), ParseError> {
        let line = line.strip_prefix("FEHLER: ").unwrap_or(line);
        if let Some((test, passed)) = outcome(line) {
            let index = ["T1", "T2", "T3", "T4", "T5"]
                .iter()
                .position(|&name| name == test);
            self.outcomes[index.ok_or_else(|| unexpected_line(line))?] = Some(passed);
        } else if line.starts_with("Anzahl Einsen") {
            self.ones = Some(value(line)?);
        } else if line.starts_with("Testgroesse") {
            self.poker = Some(value(line)?);
        } else if line.starts_with("0-Runs[") || line.starts_with("1-Runs[") {
            self.runs.push(value(line)?);
            self.misprinted_limit |= line.ends_with("[233; 402]");
        } else if line.starts_with("Maximale Z_tau") {
            self.shift_deviation = Some(value(line)?);
        } else if let Some(rest) = line.strip_prefix("Z_") {
            let shift = rest.split(' ').next().and_then(|shift| shift.parse().ok());
            self.shift_and_differences =
                Some((shift.ok_or_else(|| unexpected_line(line))?, value(line)?));
        }
        Ok(())
    }

    fn finish(mut self) -> Option<Round> {
        let (shift, differences) = self.shift_and_differences?;
        let round = Round::from(Measurements {
            ones: self.ones?,
            poker: self.poker.filter(|poker| poker.is_finite())?,
            runs: self.runs.as_chunks().0.try_into().ok()?,
            long_run: !self.outcomes[3]?,
            shift,
            shift_deviation: self.shift_deviation?,
            differences,
        });
        if self.misprinted_limit {
            self.outcomes[2] = Some(round.passed[2]);
        }
        (round.passed.map(Some) == self.outcomes).then_some(round)
    }
}

//! The report of PractRand's `RNG_test`.

use randlab_schema::Log10P;
use randlab_schema::stats::practrand::{Checkpoint, Grade, PValue, Row};
use randlab_schema::text::counted;

use crate::lines::{gather, probability, unexpected_line, whole_lines};
use crate::{ParseError, Partial};

/// A length is printed as a power of two, with three decimals.
const EXPONENT_TOLERANCE: f64 = 0.001;

/// Reads a run that was to report at these `lengths`. It may stop early after a failure.
pub fn parse(stdout: &str, stderr: &str, lengths: &[u64]) -> Partial<Vec<Checkpoint>> {
    gather(|checkpoints: &mut Vec<Checkpoint>| {
        let read = read_checkpoints(stdout, lengths, checkpoints);
        let error_line = whole_lines(stdout)
            .find(|line| line.starts_with("invalid") || line.contains("internal error"));
        if let Some(line) = error_line.or(stderr.lines().find(|line| !line.trim().is_empty())) {
            return Err(ParseError::Reported(format!("{line:.300}")));
        }
        read?;
        match lengths.get(checkpoints.len()) {
            Some(&missing) if !checkpoints.last().is_some_and(Checkpoint::has_failed) => {
                Err(ParseError::CutShort(format!(
                    "it has no results for {}",
                    counted(missing, "byte")
                )))
            }
            _ => Ok(()),
        }
    })
}

fn read_checkpoints(
    stdout: &str,
    lengths: &[u64],
    checkpoints: &mut Vec<Checkpoint>,
) -> Result<(), ParseError> {
    let mut lines = whole_lines(stdout).skip_while(|line| !line.starts_with("length="));
    // Any other text between two tables could be a row that belongs to one.
    while let Some(heading) = lines.find(|line| !line.is_empty() && !line.starts_with("rng=")) {
        if !heading.starts_with("length=") {
            return Err(unexpected_line(heading));
        }
        let wanted = lengths.get(checkpoints.len());
        let Some(&bytes) = wanted.filter(|&&bytes| states_length(heading, bytes)) else {
            return Err(ParseError::NotUnderstood(format!(
                "`{heading:.120}` is not the length that was asked for"
            )));
        };
        let mut checkpoint = Checkpoint {
            bytes,
            rows: Vec::new(),
            unlisted: 0,
        };
        // Only the blank line after a table shows that no row is missing.
        loop {
            match lines.next() {
                None => return Err(ParseError::CutShort("it ends inside a table".to_owned())),
                Some("") => break,
                Some(line) if line.starts_with("Test Name") => {}
                Some(line) => match unlisted(line) {
                    Some(count) => checkpoint.unlisted = count,
                    None => checkpoint
                        .rows
                        .push(row(line).ok_or_else(|| unexpected_line(line))?),
                },
            }
        }
        if checkpoint.results() == 0 {
            return Err(ParseError::NotUnderstood(format!(
                "`{heading:.120}` has no results"
            )));
        }
        checkpoints.push(checkpoint);
    }
    Ok(())
}

fn states_length(heading: &str, bytes: u64) -> bool {
    let exponent = heading.split_once("(2^").and_then(|(_, rest)| {
        let (exponent, _) = rest.split_once(" bytes)")?;
        exponent.parse::<f64>().ok()
    });
    exponent.is_some_and(|exponent| (exponent - (bytes as f64).log2()).abs() <= EXPONENT_TOLERANCE)
}

fn unlisted(line: &str) -> Option<u32> {
    let rest = line
        .strip_prefix("no anomalies in ")
        .or(line.strip_prefix("...and "))?;
    rest.split_once(" test result(s)")?.0.parse().ok()
}

fn row(line: &str) -> Option<Row> {
    // A long name touches the raw score, so columns are found by what they hold.
    let at = ["R=", "R>", "R<"]
        .iter()
        .find_map(|mark| line.rfind(mark))?;
    let (name, rest) = line.split_at_checked(at)?;
    let (raw, rest) = rest.get(2..)?.trim_start().split_once(' ')?;
    let (processed, grade) = split_grade(rest)?;
    let processed = processed.trim();
    Some(Row {
        name: Some(name.trim())
            .filter(|name| !name.is_empty())?
            .to_owned(),
        raw: raw.parse().ok().filter(|raw: &f64| raw.is_finite())?,
        processed: processed.to_owned(),
        p_value: match processed {
            "" | "\"pass\"" | "\"fail\"" => None,
            text => Some(p_value(text)?),
        },
        grade,
    })
}

/// The text before the grade that ends `text`, and that grade.
fn split_grade(text: &str) -> Option<(&str, Grade)> {
    if let Some((before, marks)) = text.split_once("FAIL") {
        let marks = Some(marks.trim()).filter(|marks| marks.bytes().all(|mark| mark == b'!'))?;
        return Some((before, Grade::Fail(marks.len().try_into().ok()?)));
    }
    // `suspicious` also ends `very suspicious`: the longest match is the grade.
    let splits = Grade::PASSING.map(|grade| Some((text.strip_suffix(&grade.to_string())?, grade)));
    splits
        .into_iter()
        .flatten()
        .min_by_key(|(before, _)| before.len())
}

fn p_value(text: &str) -> Option<PValue> {
    let approximate = text.starts_with("p~=");
    let number = text
        .strip_prefix("p~=")
        .or(text.strip_prefix("p ="))?
        .trim();
    let complement = number.strip_prefix("1-").map(str::trim);
    let written = complement.unwrap_or(number);
    let value = probability(written)?;
    // The exponent goes to -9999, where `value` is 0.
    let distance = match written.split_once('e') {
        Some((mantissa, exponent)) => Log10P::from_log10(
            mantissa.parse::<f64>().ok()?.log10() + f64::from(exponent.parse::<i16>().ok()?),
        ),
        None => Log10P::of(value.min(1.0 - value)),
    };
    Some(PValue {
        rounded: complement.map_or(value, |_| 1.0 - value),
        distance,
        approximate,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_p_value_is_read() {
        for (text, rounded, log10) in [
            ("p = 0.016", 0.016, -1.796),
            ("p~= 0.9", 0.9, -1.0),
            ("p =  5.1e-4", 5.1e-4, -3.292),
            ("p~=  1.4e-534", 0.0, -533.854),
            ("p =  9e-5834", 0.0, -5833.046),
            ("p =1-3.2e-5", 1.0 - 3.2e-5, -4.495),
            ("p~=1-2e-1193", 1.0, -1192.699),
            ("p = 0", 0.0, -324.0),
            ("p~=  1", 1.0, -324.0),
        ] {
            let p = p_value(text).unwrap();
            assert_eq!((p.rounded, p.approximate), (rounded, text.contains('~')));
            assert!((p.distance.log10() - log10).abs() < 1e-3, "{text}: {p:?}");
        }
        assert_eq!(p_value("p = nan").or(p_value("p = 1.5")), None);
    }

    #[test]
    fn rows_that_no_recording_holds_are_read() {
        let row =
            row("[Low1/64]BCFN_FF(2+10,13-9U):freq12R<-99999                 very suspicious")
                .unwrap();
        assert_eq!(row.name, "[Low1/64]BCFN_FF(2+10,13-9U):freq12");
        assert_eq!(
            (row.raw, row.p_value, row.grade),
            (-99999.0, None, Grade::VerySuspicious)
        );
    }
}

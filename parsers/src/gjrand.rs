//! The report of gjrand's `mcp`.

use randlab_schema::stats::gjrand::{Overall, Report, Subtest};

use crate::lines::{gather, probability, unexpected_line, whole_lines};
use crate::{ParseError, Partial};

/// The subtests in their order, each with a divisor: it reads the size divided by that.
pub const SUBTESTS: [(&str, u64); 13] = [
    ("binr -c", 280),
    ("rda", 1),
    ("z9", 1),
    ("diff12", 7),
    ("lownda", 2),
    ("nda", 28),
    ("v256", 1),
    ("mod3", 1),
    ("selfcor", 1),
    ("rda16", 12),
    ("z9 -t", 1),
    ("sh5da", 1),
    ("slicerda", 3),
];

/// Reads a run that was asked to test `size` bytes.
pub fn parse(stdout: &str, stderr: &str, size: u64) -> Partial<Report> {
    gather(|report: &mut Report| {
        let read = read_report(stdout, size, report);
        match stderr.lines().find(|line| line.starts_with("trouble")) {
            Some(trouble) => {
                let cause = whole_lines(stdout).find(|line| is_short_read(line));
                let cause = cause.map_or(String::new(), |line| format!("; {line:.120}"));
                Err(ParseError::Reported(format!("{trouble:.120}{cause}")))
            }
            None => read,
        }
    })
}

fn is_short_read(line: &str) -> bool {
    line.starts_with("Warning, expected")
}

fn read_report(stdout: &str, size: u64, report: &mut Report) -> Result<(), ParseError> {
    let mut lines = whole_lines(stdout);
    let mut next = |wanted: &dyn Fn(&str) -> bool, place: &str| match lines
        .find(|line| wanted(line) || is_short_read(line))
    {
        Some(line) if is_short_read(line) => Err(ParseError::Reported(format!("{line:.120}"))),
        Some(line) => Ok(line),
        None => Err(ParseError::CutShort(format!("it ends at {place}"))),
    };
    let is_result = |line: &str| line.starts_with("P = ");
    for (name, divisor) in SUBTESTS {
        let bytes = size / divisor;
        let place = format!("`{name}`");
        let heading = next(&|line| line.ends_with(" bytes)"), &place)?;
        let wanted = format!("{name} 1/{divisor} ({bytes} bytes)");
        if heading != wanted {
            return Err(ParseError::NotUnderstood(format!(
                "`{heading:.120}` stands where `{wanted}` should"
            )));
        }
        let result = next(&is_result, &place)?;
        // A subtest in trouble prints a result too. Only what follows shows that it was accepted.
        let is_accepted =
            |line: &str| line.starts_with("... after") || line == "completed 13 tests";
        next(&is_accepted, &place)?;
        let p_value = result.strip_prefix("P = ").and_then(probability);
        report.subtests.push(Subtest {
            name,
            bytes,
            p_value: p_value.ok_or_else(|| unexpected_line(result))?,
        });
    }
    let last = next(&is_result, "the summary")?;
    report.overall = Some(overall(last).ok_or_else(|| unexpected_line(last))?);
    Ok(())
}

fn overall(line: &str) -> Option<Overall> {
    let (p_value, assessment) = line.strip_prefix("P = ")?.split_once(" : ")?;
    Some(Overall {
        p_value: probability(p_value)?,
        assessment: assessment.to_owned(),
    })
}

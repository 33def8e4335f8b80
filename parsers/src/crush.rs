//! The output of `randlab-testu01` for a Crush battery: a summary of each test on stdout, and on
//! stderr its p-values and then the bytes that it read.

use randlab_schema::stats::crush::{Battery, Test, TestResult};
use randlab_schema::stats::testu01::{self, Statistic};

use crate::lines::{gather, unexpected_line, whole_lines};
use crate::testu01::{library_error, statistic};
use crate::{ParseError, Partial};

const OLD_RUNNER: &str =
    "no such battery; install it again with `randlab deps install --dependency testu01`";

/// Reads a run of `tests`, which must come in that order and each with all its statistics.
pub fn parse(
    stdout: &str,
    stderr: &str,
    battery: Battery,
    tests: &[Test],
) -> Partial<Vec<TestResult>> {
    gather(|results: &mut Vec<TestResult>| {
        let mut statistics = Vec::new();
        for line in whole_lines(stderr) {
            if line.contains("ran out of data") {
                return Err(ParseError::Reported(format!("{line:.120}")));
            }
            if line.starts_with("usage:") {
                return Err(ParseError::Reported(OLD_RUNNER.to_owned()));
            }
            // Like Rabbit's, these rows have no block width.
            if let Some(statistic) = statistic(line, testu01::Battery::Rabbit) {
                statistics.push(statistic);
                continue;
            }
            let test = tests.get(results.len());
            let ended = test.and_then(|test| Some((test, bytes_read(line, test)?)));
            let (test, bytes_read) = ended.ok_or_else(|| unexpected_line(line))?;
            check_statistics(test, &statistics)?;
            results.push(TestResult {
                number: test.number,
                bytes_read,
                statistics: std::mem::take(&mut statistics),
            });
        }
        if let Some(error) = library_error(stdout) {
            return Err(ParseError::Reported(format!("{error:.300}")));
        }
        if let Some(test) = tests.get(results.len()) {
            let missing = format!("test {} has no result", test.number);
            return Err(ParseError::CutShort(missing));
        }
        if let Some(extra) = statistics.first() {
            return Err(unexpected_line(&extra.name));
        }
        check_summaries(stdout, battery, tests.len())
    })
}

fn bytes_read(line: &str, test: &Test) -> Option<u64> {
    let rest = line.strip_prefix(&format!("test {} read ", test.number))?;
    rest.strip_suffix(" bytes")?.parse().ok()
}

fn check_statistics(test: &Test, statistics: &[Statistic]) -> Result<(), ParseError> {
    let are_its_own = statistics.iter().all(|each| each.family() == test.family);
    if are_its_own && statistics.len() == test.statistics {
        return Ok(());
    }
    let names: Vec<&str> = statistics.iter().map(|each| each.name.as_str()).collect();
    Err(ParseError::NotUnderstood(format!(
        "test {} should give {} of {}, but gave `{:.200}`",
        test.number,
        randlab_schema::text::counted(test.statistics as u64, "p-value"),
        test.family,
        names.join("; ")
    )))
}

fn check_summaries(stdout: &str, battery: Battery, tests: usize) -> Result<(), ParseError> {
    // The variants are spelled as the library's titles.
    let title = format!("========= Summary results of {battery:?} =========");
    match whole_lines(stdout).filter(|line| *line == title).count() {
        found if found == tests => Ok(()),
        found => Err(ParseError::CutShort(format!(
            "it has {found} of {tests} summaries of {battery:?}"
        ))),
    }
}

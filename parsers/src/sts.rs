//! The binary p-value file of arcetri/sts (`-m i`).
//!
//! For each test it holds the test's number, a count, and that many p-values stream by stream, all
//! as 8 bytes in the machine's order.

use std::collections::BTreeMap;

use randlab_schema::stats::sts::{PValue, Row, Stream, Test, rows};

use crate::{ParseError, Partial};

/// What the engine writes where a test did not apply to a stream.
const NOT_COMPUTED: f64 = -99_999_999.0;

/// The series for the cumulative sums can end slightly outside the unit interval.
const OVERSHOOT: f64 = 0.01;

/// What the engine was asked to do.
#[derive(Clone, Copy, Debug)]
pub struct Expected<'a> {
    pub tests: &'a [Test],
    pub template_bits: usize,
    pub streams: usize,
}

/// The p-values of the tests that finished.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    pub rows: Vec<Row>,
    pub streams: Vec<Stream>,
    /// The tests that the engine declined to run, each with its reason.
    pub dropped: Vec<(Test, String)>,
}

/// Reads the file. Every test that was asked for must be in it whole, or be declined on `stderr`.
pub fn parse(file: &[u8], stderr: &str, expected: Expected<'_>) -> Partial<Output> {
    let mut sections = BTreeMap::new();
    let mut error = split(file, &mut sections).err();
    let mut output = Output {
        streams: vec![Stream::default(); expected.streams],
        ..Output::default()
    };
    for &test in expected.tests {
        let added = match (sections.get(&test), reason_for_dropping(test, stderr)) {
            (Some(words), _) => output.add(test, words, expected),
            (None, Some(reason)) => {
                output.dropped.push((test, reason.to_owned()));
                Ok(())
            }
            (None, None) => Err(ParseError::CutShort(format!("no p-values for {test}"))),
        };
        error = error.or(added.err());
    }
    Partial {
        finished: output,
        error,
    }
}

fn split<'a>(
    file: &'a [u8],
    sections: &mut BTreeMap<Test, &'a [[u8; 8]]>,
) -> Result<(), ParseError> {
    let (mut words, odd_bytes) = file.as_chunks::<8>();
    while let [number, count, rest @ ..] = words {
        let [number, count] = [number, count].map(|word| i64::from_ne_bytes(*word));
        let test = usize::try_from(number).ok().and_then(Test::from_number);
        let test = test
            .filter(|test| !sections.contains_key(test))
            .ok_or_else(|| ParseError::NotUnderstood(format!("unexpected test number {number}")))?;
        let (values, rest) = usize::try_from(count)
            .ok()
            .and_then(|count| rest.split_at_checked(count))
            .ok_or_else(|| ParseError::CutShort(format!("it ends inside {test}")))?;
        sections.insert(test, values);
        words = rest;
    }
    if words.is_empty() && odd_bytes.is_empty() {
        return Ok(());
    }
    Err(ParseError::CutShort("it ends inside a heading".to_owned()))
}

/// From `Warning: Rank_init: disabling test Rank[6]: REASON`.
fn reason_for_dropping(test: Test, stderr: &str) -> Option<&str> {
    let number = format!("[{}]: ", test.number());
    stderr
        .lines()
        .find_map(|line| Some(line.split_once("disabling test ")?.1.split_once(&number)?.1))
}

impl Output {
    fn add(&mut self, test: Test, words: &[[u8; 8]], run: Expected<'_>) -> Result<(), ParseError> {
        let rows = rows(&[test], run.template_bits);
        let wanted = rows.len() * run.streams;
        if words.len() != wanted || wanted == 0 {
            let found = words.len();
            return Err(ParseError::NotUnderstood(format!(
                "{test} has {found} p-values where {wanted} were asked for"
            )));
        }
        let values = words.iter().map(|word| p_value(test, *word));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        for (stream, values) in self.streams.iter_mut().zip(values.chunks(rows.len())) {
            stream.p_values.extend_from_slice(values);
        }
        self.rows.extend(rows);
        Ok(())
    }
}

fn p_value(test: Test, word: [u8; 8]) -> Result<PValue, ParseError> {
    match (f64::from_ne_bytes(word), test) {
        (NOT_COMPUTED, Test::Runs) => Ok(PValue::RunsPreconditionFailed),
        (NOT_COMPUTED, Test::RandomExcursions | Test::RandomExcursionsVariant) => {
            Ok(PValue::TooFewCycles)
        }
        (p, _) if (-OVERSHOOT..=1.0 + OVERSHOOT).contains(&p) => {
            Ok(PValue::Computed(p.clamp(0.0, 1.0)))
        }
        (p, _) => Err(ParseError::NotUnderstood(format!(
            "{test} has the p-value {p:?}"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use randlab_testkit::fixture;

    use super::*;

    const THREE_STREAMS: Expected<'static> = Expected {
        tests: Test::ALL,
        template_bits: 9,
        streams: 3,
    };

    fn recording(name: &str) -> Vec<u8> {
        std::fs::read(fixture(&format!("nist-sts/{name}"))).unwrap()
    }

    #[test]
    fn values_that_were_not_computed_keep_their_reason() {
        let parsed = parse(&recording("zeros-3.pvalues"), "", THREE_STREAMS);
        assert_eq!((parsed.error, parsed.finished.rows.len()), (None, 188));
        let p_values = &parsed.finished.streams[2].p_values;
        assert_eq!(p_values[0], PValue::Computed(0.0));
        assert_eq!(p_values[4], PValue::RunsPreconditionFailed);
        assert_eq!(p_values[160], PValue::TooFewCycles);
    }

    #[test]
    fn a_missing_test_is_an_error_unless_the_engine_declined_it() {
        let file = recording("short-streams-3.pvalues");
        let stderr = String::from_utf8(recording("short-streams-3.stderr")).unwrap();
        let parsed = parse(&file, &stderr, THREE_STREAMS);
        assert_eq!((parsed.error, parsed.finished.dropped.len()), (None, 6));
        let silent = parse(&file, "", THREE_STREAMS);
        assert!(matches!(silent.error, Some(ParseError::CutShort(_))));
    }

    #[test]
    fn another_number_of_streams_is_not_understood() {
        let parsed = parse(&recording("chacha20-10.pvalues"), "", THREE_STREAMS);
        assert!(matches!(parsed.error, Some(ParseError::NotUnderstood(_))));
        assert_eq!(parsed.finished.rows, []);
    }

    proptest! {
        #[test]
        fn a_cut_file_is_an_error_that_keeps_whole_tests(length in 0..4752usize) {
            let file = recording("biased-3.pvalues");
            let whole = parse(&file, "", THREE_STREAMS).finished;
            let cut = parse(&file[..length], "", THREE_STREAMS);
            prop_assert!(cut.error.is_some());
            prop_assert!(whole.streams[2].p_values.starts_with(&cut.finished.streams[2].p_values));
        }
    }
}

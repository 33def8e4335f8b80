//! The German log of BSI's AIS 31 program, as randlab's runner prints it.

mod p2;
mod rounds;

use randlab_schema::stats::ais31::{Pass, Procedure, Setup};

use crate::lines::{unexpected_line, whole_lines};
use crate::{ParseError, Partial};

/// Reads one pass, which must be the one that `setup` describes. An error means that no test
/// finished.
pub fn parse(log: &str, setup: Setup) -> Result<Partial<Pass>, ParseError> {
    let mut lines = whole_lines(log).filter(|line| !line.is_empty()).peekable();
    let result_words = ["Durchlauf", "Start", "Test"];
    let in_header = |line: &&str| !result_words.iter().any(|word| line.starts_with(word));
    check_header(std::iter::from_fn(|| lines.next_if(in_header)), setup)?;

    let (finished, ended) = match setup.procedure {
        Procedure::T0 => {
            let verdict = lines.find_map(|line| outcome(line).filter(|(test, _)| *test == "T0"));
            let (_, all_distinct) = verdict.ok_or_else(|| cut_short("T0 has no outcome"))?;
            (Pass::T0 { all_distinct }, Ok(all_distinct))
        }
        Procedure::T1T5 => {
            let mut rounds = Vec::new();
            let ended = rounds::read(&mut lines, &mut rounds);
            (Pass::T1T5(rounds), ended)
        }
        Procedure::P2 => {
            let mut readings = Vec::new();
            let ended = p2::read(&mut lines, &mut readings);
            (Pass::P2(readings), ended)
        }
    };
    match ended.and_then(|passed| check_closing(log, passed)) {
        Err(error) if finished.outcomes().is_empty() => Err(error),
        result => Ok(Partial {
            finished,
            error: result.err(),
        }),
    }
}

fn check_header<'a>(lines: impl Iterator<Item = &'a str>, setup: Setup) -> Result<(), ParseError> {
    let title = match setup.procedure {
        Procedure::T0 => "P1/T0",
        Procedure::T1T5 => "P1/T1-T5",
        Procedure::P2 => "P2 (spezifische Tests)",
    };
    let lines: Vec<&str> = lines.collect();
    // Given a file that is one byte short, the program prints the first of these and tests it anyway.
    let error_prefixes = [
        "Dateifehler:",
        "Element Nr.",
        "Bitbreite der",
        "Einlesen der Datei fehl",
    ];
    let last_with = |start| lines.iter().rfind(|line| line.starts_with(start));
    if let Some(line) = error_prefixes.into_iter().find_map(last_with) {
        return Err(ParseError::Reported(format!("{line:.200}")));
    }
    let expect = |what: &str, said: Option<&str>, asked: &str| match said.map(str::trim) {
        Some(said) if said == asked => Ok(()),
        Some(said) => Err(ParseError::NotUnderstood(format!(
            "the {what} is `{said:.80}`, not `{asked}`"
        ))),
        None => Err(cut_short(format!("the log does not give the {what}"))),
    };
    let field = |name| lines.iter().find_map(|line| line.strip_prefix(name));
    expect("procedure", field("TEST-SUITE:"), title)?;
    expect(
        "bit width",
        field("RND-BITBREITE:"),
        &format!("{} bit.", setup.bit_width),
    )?;
    let mut counts =
        (lines.iter()).filter_map(|line| line.strip_suffix("Elemente in RAM kopiert."));
    match counts.next() {
        // At some widths a pass ends inside a byte, and the file holds all of that byte.
        Some(count) if count.trim().parse() == Ok(setup.bits().next_multiple_of(8)) => Ok(()),
        count => expect("count of bits read", count, &setup.bits().to_string()),
    }
}

fn check_closing(log: &str, passed: bool) -> Result<(), ParseError> {
    let last = whole_lines(log).filter(|line| !line.is_empty()).last();
    let closing = |start| last.is_some_and(|line| line.starts_with(start));
    match (
        closing("Durchlauf erfolgreich beendet"),
        closing("Bitte durchsuchen Sie"),
    ) {
        (false, false) => Err(cut_short("the closing message is missing")),
        (success, _) if success == passed => Ok(()),
        _ => Err(ParseError::NotUnderstood(
            "the closing message contradicts the tests".to_owned(),
        )),
    }
}

/// The test that a line such as `Test T1 … nicht bestanden.` names, and whether it passed.
fn outcome(line: &str) -> Option<(&str, bool)> {
    let rest = line.strip_suffix(" bestanden.")?;
    let mut words = rest.split(' ');
    words
        .next()
        .filter(|&word| word == "Test" || word == "Testprozedur")?;
    Some((words.next()?, !rest.ends_with(" nicht")))
}

/// The number after the first `=` or `:` of a line, up to any `;`.
fn value<T: std::str::FromStr>(line: &str) -> Result<T, ParseError> {
    let text = line.split(['=', ':', ';']).nth(1);
    text.and_then(|text| text.trim().parse().ok())
        .ok_or_else(|| unexpected_line(line))
}

fn cut_short(what: impl Into<String>) -> ParseError {
    ParseError::CutShort(what.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recorded(case: &str) -> String {
        std::fs::read_to_string(randlab_testkit::fixture(&format!("ais31/{case}.txt"))).unwrap()
    }

    fn read(log: &str, procedure: Procedure) -> Result<Partial<Pass>, ParseError> {
        parse(
            log,
            Setup {
                procedure,
                bit_width: 8,
            },
        )
    }

    fn is_whole(log: &str, procedure: Procedure) -> bool {
        read(log, procedure).is_ok_and(|partial| partial.error.is_none())
    }

    #[test]
    fn a_log_is_whole_only_to_its_last_byte() {
        for (case, procedure, outcomes, failures) in [
            ("t0-chacha20", Procedure::T0, 1, 0),
            ("t0-repeat", Procedure::T0, 1, 1),
            ("p2-chacha20", Procedure::P2, 9, 0),
            ("p2-chacha20-seed3221", Procedure::P2, 9, 1),
            ("p2-zeros", Procedure::P2, 2, 2),
        ] {
            let log = recorded(case);
            let Partial { finished, error } = read(&log, procedure).unwrap();
            assert_eq!(
                (finished.outcomes().len(), finished.failures(), error),
                (outcomes, failures, None)
            );
            assert!(
                log.char_indices()
                    .all(|(end, _)| !is_whole(&log[..end], procedure))
            );
        }
    }

    #[test]
    fn finished_rounds_outlive_a_cut() {
        let log = recorded("t1-t5-lcg32-start");
        let Partial { finished, error } = read(&log, Procedure::T1T5).unwrap();
        assert_eq!(finished.outcomes().len(), 3 * 5);
        assert!(matches!(error, Some(ParseError::CutShort(_))));
    }

    #[test]
    fn input_errors_are_not_failed_tests() {
        for case in ["t0-short-by-1", "t0-short-by-2", "t0-width-0"] {
            assert!(matches!(
                read(&recorded(case), Procedure::T0),
                Err(ParseError::Reported(_))
            ));
        }
    }

    #[test]
    fn a_log_of_something_else_or_at_odds_with_itself_is_refused() {
        let log = recorded("p2-chacha20");
        assert!(!is_whole(&log, Procedure::T0));
        for (from, to) in [
            ("8 bit.", "4 bit."),
            ("7200000 El", "7100000 El"),
            ("T7a bestanden", "T7a nicht bestanden"),
            ("Testgröße = ", "Testgröße = -"),
            ("Testgröße[1]", "Anderes"),
            ("Durchlauf erfolgreich beendet", "Bitte durchsuchen Sie"),
        ] {
            assert!(!is_whole(&log.replace(from, to), Procedure::P2), "{to}");
        }
    }
}

//! The terse output of Fourmilab's ENT (`ent -t`).

use randlab_schema::stats::ent::{POINT_BYTES, Stats, Unit};

use crate::ParseError;
use crate::lines::{unexpected_line, whole_lines};

const COLUMNS: &str = "Entropy,Chi-square,Mean,Monte-Carlo-Pi,Serial-Correlation";

/// ENT's serial correlation when all samples are equal.
const UNDEFINED: f64 = -100_000.0;

pub fn parse(stdout: &str) -> Result<Stats, ParseError> {
    let mut lines = whole_lines(stdout);
    let cut_short = || ParseError::CutShort("the row of figures is not whole".to_owned());
    let mut line = || lines.next().ok_or_else(cut_short);
    let header = line()?;
    let unit = match header.strip_suffix(COLUMNS) {
        Some("0,File-bytes,") => Unit::Byte,
        Some("0,File-bits,") => Unit::Bit,
        _ if header.starts_with("Cannot open") => {
            return Err(ParseError::Reported(format!("{header:.200}")));
        }
        _ => return Err(unexpected_line(header)),
    };
    let row = line()?;
    if row.starts_with("1,0,") {
        return Err(ParseError::Reported("an empty input".to_owned()));
    }
    figures(unit, row).ok_or_else(|| unexpected_line(row))
}

fn figures(unit: Unit, row: &str) -> Option<Stats> {
    let fields: Vec<&str> = row.split(',').collect();
    let ["1", samples, entropy, chi_square, mean, pi, serial] = fields[..] else {
        return None;
    };
    let within = |text: &str, least: f64, most: f64| {
        let value: f64 = text.parse().ok()?;
        (least..=most).contains(&value).then_some(value)
    };
    let samples: u64 = samples.parse().ok()?;
    let entropy = within(entropy, 0.0, unit.values().log2())?;
    let has_points = samples / unit.per_byte() >= POINT_BYTES as u64;
    Some(Stats {
        unit,
        samples,
        entropy,
        chi_square: within(chi_square, 0.0, f64::MAX)?,
        mean: within(mean, 0.0, unit.values() - 1.0)?,
        pi: if has_points {
            Some(within(pi, 0.0, 4.0)?)
        } else {
            None
        },
        serial_correlation: match serial.parse() {
            Ok(UNDEFINED) if entropy == 0.0 => None,
            _ => Some(within(serial, -1.0, 1.0)?),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recorded(case: &str) -> String {
        std::fs::read_to_string(randlab_testkit::fixture(&format!("ent/{case}.txt"))).unwrap()
    }

    #[test]
    fn figures_and_their_absence_are_read() {
        let good = parse(&recorded("chacha20-byte-terse")).unwrap();
        assert_eq!((good.samples, good.chi_square), (1_000_000, 235.324416));
        assert_eq!(
            (good.pi, good.serial_correlation),
            (Some(3.141037), Some(-0.000302))
        );
        assert_eq!(parse(&recorded("five-bytes-bit-terse")).unwrap().pi, None);
        let zeros = parse(&recorded("zeros-bit-terse")).unwrap();
        assert_eq!((zeros.unit, zeros.serial_correlation), (Unit::Bit, None));
    }

    #[test]
    fn anything_but_a_whole_row_is_an_error() {
        let error = |case| parse(&recorded(case)).unwrap_err();
        assert!(matches!(error("empty-byte-terse"), ParseError::Reported(_)));
        assert!(matches!(error("missing-file"), ParseError::Reported(_)));
        assert!(matches!(error("bad-flag"), ParseError::NotUnderstood(_)));
        let whole = recorded("chacha20-byte-terse");
        assert!(parse(&whole.replace("3.141037", "-nan")).is_err());
        assert!(parse(&whole.replace("-0.000302", "-100000.000000")).is_err());
        for length in 0..whole.len() {
            assert!(matches!(
                parse(&whole[..length]),
                Err(ParseError::CutShort(_))
            ));
        }
    }
}

//! The output of the Borel normality program: a last line with the file's name and the metric.

use randlab_schema::stats::borel::Stats;

use crate::ParseError;

/// `file_name` is the name that the program was given.
pub fn parse(stdout: &str, file_name: &str) -> Result<Stats, ParseError> {
    let line = stdout.trim_end().lines().last();
    let Some(line) = line.filter(|_| stdout.ends_with('\n')) else {
        return Err(ParseError::CutShort(
            "the line with the metric is not whole".to_owned(),
        ));
    };
    let metric = line
        .strip_prefix(file_name)
        .filter(|rest| rest.starts_with(char::is_whitespace))
        .and_then(|rest| rest.trim().parse::<f64>().ok());
    match metric {
        // An empty file gives `-0`, which would pass.
        Some(metric) if metric.is_finite() && metric.is_sign_positive() => Ok(Stats {
            metric,
            deviations: None,
        }),
        _ => Err(ParseError::NotUnderstood(format!(
            "`{line:.200}` is not a metric for `{file_name}`"
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_metric_for_the_right_file_is_read() {
        let recorded = |case| std::fs::read_to_string(randlab_testkit::fixture(case)).unwrap();
        let (whole, name) = (recorded("borel/chacha20-125000.txt"), "chacha20.bin");
        assert_eq!(parse(&whole, name).unwrap().metric, 0.403631);
        assert!(parse(&whole, "other.bin").is_err());
        assert!(parse("chacha20.bin0\n", name).is_err());
        assert!(parse(&recorded("borel/empty.txt"), name).is_err());
        assert!((0..whole.len()).all(|length| parse(&whole[..length], name).is_err()));
    }
}

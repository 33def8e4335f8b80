//! Figures rounded for people. The JSON and CSV files keep every digit.

use randlab_schema::Number;
use randlab_schema::text::grouped;

/// About six significant digits, without trailing zeros.
pub fn real(value: f64) -> String {
    significant(value, 6)
}

pub fn significant(value: f64, digits: usize) -> String {
    let size = value.abs();
    if size == 0.0 {
        return "0".to_owned();
    }
    if !(1e-4..1e15).contains(&size) {
        return format!("{value:.*e}", digits.clamp(1, 3) - 1);
    }
    let decimals = (digits as f64 - 1.0 - size.log10().floor()).max(0.0) as usize;
    let text = format!("{size:.decimals$}");
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let sign = if value < 0.0 { "-" } else { "" };
    let whole = grouped(whole.parse().unwrap_or_default());
    match fraction.trim_end_matches('0') {
        "" => format!("{sign}{whole}"),
        fraction => format!("{sign}{whole}.{fraction}"),
    }
}

/// The value of a metric.
pub fn value(number: Number) -> String {
    match number {
        Number::Count(count) => grouped(count),
        Number::Real(value) => real(value),
    }
}

/// Three digits, or more where those would pass a p-value off as 1.
pub fn p_value(p: f64) -> String {
    significant(p, if p > 0.999 { 8 } else { 3 })
}

/// A share, with the digits that tell it from none, a half and all.
pub fn percent(share: f64) -> String {
    let gaps = [0.0, 0.5, 1.0].map(|mark: f64| 100.0 * (share - mark).abs());
    let gap = gaps.into_iter().fold(f64::MAX, f64::min);
    let decimals = if gap < 1e-9 {
        0.0
    } else {
        (1.0 - gap.log10().floor()).clamp(1.0, 5.0)
    };
    format!("{:.*}%", decimals as usize, 100.0 * share)
}

pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.2} s"),
        ..600.0 => format!("{seconds:.0} s"),
        ..36_000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.0} h", seconds / 3600.0),
    }
}

/// `64` as `64th`.
pub fn ordinal(number: u64) -> String {
    let ending = match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    };
    grouped(number) + ending
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_keeps_what_matters() {
        let reals = [-0.5, 1234567.8, 7.9998549, 1.234e-9, 0.0].map(real);
        assert_eq!(reals, ["-0.5", "1,234,568", "7.99985", "1.23e-9", "0"]);
        assert_eq!([0.12345, 0.999_99].map(p_value), ["0.123", "0.99999"]);
        let shares = [0.5, 0.500_98, 0.7, 0.999_8].map(percent);
        assert_eq!(shares, ["50%", "50.098%", "70.0%", "99.980%"]);
        assert_eq!([2, 12, 1001].map(ordinal), ["2nd", "12th", "1,001st"]);
    }
}

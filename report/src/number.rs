//! Figures rounded for people. The JSON and CSV files keep every digit.

use randlab_schema::Number;
use randlab_schema::text::grouped;
pub use randlab_schema::text::{ordinal, percent, significant};

/// About six significant digits, without trailing zeros.
pub fn real(value: f64) -> String {
    significant(value, 6)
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

/// Entropy in bits, rounded down so that a figure can be claimed as it is shown.
pub fn entropy(bits: f64) -> String {
    // The allowance keeps a figure such as 0.29 from falling by the error of its product.
    format!("{:.3}", (bits * 1000.0 + 1e-9).floor() / 1000.0)
}

pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.2} s"),
        ..600.0 => format!("{seconds:.0} s"),
        ..36_000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.0} h", seconds / 3600.0),
    }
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

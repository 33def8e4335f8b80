//! Lengths as people type them, and as `RNG_test` takes them.

use std::fmt;
use std::str::FromStr;

/// The engine tests whole blocks of this size.
pub(super) const BLOCK: u64 = 1024;
/// Far more than any run will read, and its bits still fit a `u64`.
pub(super) const MOST: u64 = 1 << 60;
const UNITS: [&str; 6] = ["", "K", "M", "G", "T", "P"];

/// A number of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Length(pub u64);

impl FromStr for Length {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.replace([' ', '_'], "").to_uppercase();
        let bytes = bytes_of(&text)
            .ok_or("give a size such as `64MB`, `1TB`, `2^30` or a number of bytes")?;
        if bytes < BLOCK as f64 {
            return Err("the least is 1KB; a plain number counts bytes, so write a power as `2^N`");
        }
        if bytes > MOST as f64 {
            return Err("the most is `2^60`");
        }
        Ok(Self(bytes as u64))
    }
}

fn bytes_of(text: &str) -> Option<f64> {
    if let Some(exponent) = text.strip_prefix("2^").or(text.strip_prefix("2**")) {
        return Some(2f64.powi(exponent.parse().ok()?));
    }
    let text = ["BYTES", "IB", "B"]
        .iter()
        .find_map(|end| text.strip_suffix(end))
        .unwrap_or(text);
    let mut units = UNITS.iter().zip(0..UNITS.len() as i32).rev();
    let (number, power) =
        units.find_map(|(unit, power)| Some((text.strip_suffix(unit)?, power)))?;
    // `1,5GB` may mean one and a half, so commas must set off thousands.
    let in_thousands = number.split(',').skip(1).all(|group| group.len() == 3);
    let number: f64 = number.replace(',', "").parse().ok()?;
    (in_thousands && !number.is_nan()).then(|| number * (BLOCK as f64).powi(power))
}

/// Whole blocks, in the largest unit up to `TB` that is exact. To the engine, a bare N is 2^N.
impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.0.trailing_zeros() / BLOCK.ilog2()).clamp(1, 4);
        write!(f, "{}{}B", self.0 / BLOCK.pow(power), UNITS[power as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_typed_and_written_for_the_engine() {
        for typed in [
            "1GB",
            "1 gib",
            "1g",
            "1024MB",
            "2^30",
            "2**30",
            "1073741824",
            "1,073,741,824 bytes",
        ] {
            assert_eq!(typed.parse(), Ok(Length(1 << 30)), "{typed}");
        }
        let written = ["1.5GB", "1tb", "1PB", "1500KB"]
            .map(|typed| typed.parse::<Length>().unwrap().to_string());
        assert_eq!(written, ["1536MB", "1TB", "1024TB", "1500KB"]);
        for wrong in [
            "", "30", "-1GB", "1,5GB", "nan", "inf", "2^61", "2^", "lots",
        ] {
            assert!(wrong.parse::<Length>().is_err(), "{wrong}");
        }
    }
}

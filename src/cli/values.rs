//! Parsers for the values of flags.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use randlab_core::request::StreamLimits;
use strum::VariantArray;

/// One of an enum's variants, by name.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + Copy + Into<&'static str> + FromStr<Err = strum::ParseError> + Send + Sync,
{
    PossibleValuesParser::new(T::VARIANTS.iter().map(|&variant| variant.into()))
        .try_map(|name| name.parse::<T>())
}

/// A time with a unit, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration> {
    let limit = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds)?,
        Err(_) => humantime::parse_duration(text)?,
    };
    ensure!(!limit.is_zero(), "it must be more than zero");
    Ok(limit)
}

/// A number of bytes: `1000000`, `1TB` (10^12), `256MiB`, `2^30`, or `all`.
pub fn size(text: &str) -> Result<u64> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(StreamLimits::ALL);
    }
    let bytes = match text.strip_prefix("2^") {
        Some(power) => power.parse().ok().and_then(|power| 1u64.checked_shl(power)),
        None => parse_size::parse_size(text).ok(),
    };
    bytes.context("give a size such as `1000000`, `256MiB`, `1TB`, `2^30` or `all`")
}

//! Parsers for the values of flags.

use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use randlab_core::request::StreamLimits;
use randlab_core::study::MOST_SEEDS;
use randlab_schema::assessment::Conditioner;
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

/// An amount of entropy in bits.
pub fn entropy(text: &str) -> Result<f64> {
    let bits = text
        .parse()
        .ok()
        .filter(|&bits: &f64| bits.is_finite() && bits > 0.0);
    bits.context("give a number of bits above zero, such as `0.8`")
}

/// The chance of a false alarm: `2^-20` or `1e-6`.
pub fn alpha(text: &str) -> Result<f64> {
    let alpha = match text.strip_prefix("2^").or(text.strip_prefix("2**")) {
        Some(power) => power.parse().map(f64::exp2),
        None => text.parse(),
    };
    let alpha = alpha.ok().filter(|alpha| (1e-100..=0.01).contains(alpha));
    alpha.context("give a chance from 1e-100 to 0.01; the standard suggests `2^-20` to `2^-40`")
}

/// `N_IN,N_OUT,WIDTH`, in bits.
pub fn conditioner(text: &str) -> Result<Conditioner> {
    let sizes: Option<Vec<u32>> = text
        .split(',')
        .map(|size| size.trim().parse().ok())
        .collect();
    match sizes.as_deref() {
        Some(sizes @ &[n_in, n_out, nw]) if !sizes.contains(&0) => {
            Ok(Conditioner { n_in, n_out, nw })
        }
        _ => bail!(
            "give the bits going in, the bits coming out and the narrowest width inside, such as `512,256,256`"
        ),
    }
}

/// Under this name clap takes the list as one value.
pub type Seeds = Vec<u64>;

/// Numbers and ranges with both ends included: `1,2,7`, `1..8` or `1-8`.
pub fn seeds(text: &str) -> Result<Seeds> {
    let number = |text: &str| {
        text.trim()
            .parse::<u64>()
            .context("give whole numbers, such as `1,2,7` or `1..8`")
    };
    let mut seeds = Vec::new();
    for item in text.split(',') {
        let (first, last) = item
            .split_once("..")
            .or(item.split_once('-'))
            .unwrap_or((item, item));
        let range = number(first)?..=number(last)?;
        ensure!(!range.is_empty(), "write a range with its lower end first");
        seeds.extend(range.take(MOST_SEEDS + 1));
    }
    ensure!(seeds.len() <= MOST_SEEDS, "give at most {MOST_SEEDS} seeds");
    Ok(seeds)
}

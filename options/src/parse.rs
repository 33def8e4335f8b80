//! Parsers for the values of options.

use std::ffi::OsStr;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use strum::VariantArray;

use crate::given::{Command, Field, Flag, Given, Takes};

type Read<T> = dyn Fn(&OsStr) -> Result<T>;

/// Reads one value of an option.
pub struct Parser<T> {
    read: Box<Read<T>>,
    /// What the kind of value says of the flag.
    flag: Flag,
}

impl<T> Parser<T> {
    /// The values that were given for one option.
    pub fn values(self, given: &Given, method: &str) -> Result<Vec<T>> {
        let own = given.0.iter().filter(|(flag, _)| flag.method == method);
        let values = own.map(|(flag, text)| {
            (self.read)(text).with_context(|| format!("`--{} {}`", flag.name, text.display()))
        });
        values.collect()
    }

    /// The flag of a field `F` that this parser fills.
    pub fn flag<F: Field<T>>(
        self,
        method: &'static str,
        heading: &'static str,
        commands: &'static [Command],
    ) -> Flag {
        Flag {
            name: method.replace('_', "-"),
            takes: [self.flag.takes, Takes::Many][usize::from(F::REPEATS)],
            method,
            heading,
            commands,
            ..self.flag
        }
    }
}

/// What `read` makes of the text.
pub fn by<T>(read: impl Fn(&str) -> Result<T> + 'static) -> Parser<T> {
    let read = Box::new(move |text: &OsStr| read(text.to_str().context("it is not UTF-8")?));
    let flag = Flag::default();
    Parser { read, flag }
}

/// What the type's `FromStr` makes of the text.
pub fn text<T: FromStr<Err: Display>>() -> Parser<T> {
    by(|text| text.parse().map_err(|error| anyhow!("{error}")))
}

/// For a flag that takes no value.
pub fn switch() -> Parser<bool> {
    let mut parser = text();
    parser.flag.takes = Takes::Nothing;
    parser
}

pub fn path<T: From<PathBuf>>() -> Parser<T> {
    let read = Box::new(|text: &OsStr| {
        ensure!(!text.is_empty(), "the path is empty");
        Ok(PathBuf::from(text).into())
    });
    let flag = Flag {
        is_path: true,
        ..Flag::default()
    };
    Parser { read, flag }
}

/// One of an enum's variants, by name.
pub fn one_of<T: VariantArray + Copy + Into<&'static str> + FromStr>() -> Parser<T> {
    let choices = Vec::from_iter(T::VARIANTS.iter().map(|&variant| variant.into()));
    let listed = format!("give one of {}", choices.join(", "));
    let mut parser = by(move |name| name.parse().ok().context(listed.clone()));
    parser.flag.choices = choices;
    parser
}

pub fn within(range: RangeInclusive<u32>) -> Parser<u32> {
    by(move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.with_context(|| format!("give a number from {} to {}", range.start(), range.end()))
    })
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

/// What [`duration`] reads as `time`.
pub fn time_text(time: Duration) -> String {
    humantime::format_duration(time).to_string()
}

/// A number of bytes: `1000000`, `1TB` (10^12), `256MiB`, `2^30`, or `all`, which is the greatest.
pub fn size(text: &str) -> Result<u64> {
    let bytes = match text.strip_prefix("2^") {
        _ if text.eq_ignore_ascii_case("all") => Some(u64::MAX),
        Some(power) => power.parse().ok().and_then(|power| 1u64.checked_shl(power)),
        None => parse_size::parse_size(text).ok(),
    };
    ensure!(bytes != Some(0), "it must be more than zero");
    bytes.context("give a size such as `1000000`, `256MiB`, `1TB`, `2^30` or `all`")
}

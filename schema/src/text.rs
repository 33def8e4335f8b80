//! Numbers and names as messages show them.

/// `1250000` as `1,250,000`.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A count and its noun, which takes an `s` unless the count is one: `1,000 streams`.
pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(count),
        if count == 1 { "" } else { "s" }
    )
}

/// An estimate of time, no more exact than it deserves.
pub fn roughly(seconds: f64) -> String {
    let about = if seconds < 1.0 { "" } else { "about " };
    format!("{about}{}", rounded_time(seconds))
}

/// `25 s`, `67 min` or `2.5 h`.
pub fn rounded_time(seconds: f64) -> String {
    match seconds {
        ..1.0 => "under 1 s".to_owned(),
        ..100.0 => format!("{seconds:.0} s"),
        ..6000.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// The unit that suits a frequency, and how many hertz it is.
pub fn unit_of_frequency(hertz: f64) -> (&'static str, f64) {
    let mut units = [("GHz", 1e9), ("MHz", 1e6), ("kHz", 1e3)].into_iter();
    units.find(|unit| hertz >= unit.1).unwrap_or(("Hz", 1.0))
}

/// `44100.0` as `44.1 kHz`.
pub fn hertz(hertz: f64) -> String {
    let (unit, size) = unit_of_frequency(hertz);
    format!("{} {unit}", significant(hertz / size, 5))
}

/// An expected count.
pub fn on_average(count: f64) -> String {
    match count {
        ..0.01 => "fewer than 0.01 on average".to_owned(),
        ..1.0 => format!("{count:.2} on average"),
        _ => format!("{count:.1} on average"),
    }
}

/// `64 MiB` for a whole number of some binary unit, else `1,250,000 bytes`.
pub fn binary_size(bytes: u64) -> String {
    let units = (1..).zip(["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]);
    let whole = units.filter(|(power, _)| bytes > 0 && bytes.trailing_zeros() >= 10 * power);
    match whole.last() {
        Some((power, unit)) => format!("{} {unit}", grouped(bytes >> (10 * power))),
        None => counted(bytes, "byte"),
    }
}

/// `value` to this many significant digits, without trailing zeros.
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

/// `text` with a capital first letter.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    let first = letters.next().map(|first| first.to_ascii_uppercase());
    first.into_iter().chain(letters).collect()
}

/// What to say after a name that is not among `known`: the nearest one, or else all of them.
pub fn suggestion<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> String {
    const CLOSE_ENOUGH: f64 = 0.7;
    let typed = typed.to_lowercase();
    let known: Vec<String> = known
        .into_iter()
        .map(|name| name.as_ref().to_owned())
        .collect();
    let likeness = |name: &String| {
        let name = name.to_lowercase();
        let floor = if typed.len() > 2 && name.contains(&typed) {
            0.9
        } else {
            0.0
        };
        strsim::jaro_winkler(&typed, &name).max(floor)
    };
    // Reversed, so that the first of equally near names wins.
    match known
        .iter()
        .rev()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        Some(nearest) if likeness(nearest) >= CLOSE_ENOUGH => format!("did you mean `{nearest}`?"),
        Some(_) => format!("choose from {}", known.join(", ")),
        None => "there are none".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_counted() {
        assert_eq!(grouped(1_000_050), "1,000,050");
        assert_eq!(
            [counted(1, "bit"), counted(999, "bit")],
            ["1 bit", "999 bits"]
        );
    }

    #[test]
    fn the_nearest_name_is_suggested() {
        let known = ["nist-sts", "testu01-rabbit"];
        assert_eq!(suggestion("nist_sst", known), "did you mean `nist-sts`?");
        assert_eq!(
            suggestion("Rabbit", known),
            "did you mean `testu01-rabbit`?"
        );
        assert_eq!(
            suggestion("zzz", known),
            "choose from nist-sts, testu01-rabbit"
        );
    }
}

//! Names in the order that a person would put them: -40, 0, 25, 85, 125.

use std::cmp::Ordering;

/// Sorts by name, with each number in a name compared as a number.
pub fn sort_naturally<T>(items: &mut [T], name: impl Fn(&T) -> &str) {
    let first = items.first().map_or("", &name);
    let shared_with_first = |item: &T| {
        first
            .bytes()
            .zip(name(item).bytes())
            .take_while(|(a, b)| a == b)
            .count()
    };
    let shared = items.iter().map(shared_with_first).min().unwrap_or(0);
    items.sort_by(|a, b| {
        let (a, b) = (parts(name(a), shared), parts(name(b), shared));
        let mut orders = a
            .iter()
            .zip(&b)
            .map(|(a, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        orders
            .find(|order| *order != Ordering::Equal)
            .unwrap_or(a.len().cmp(&b.len()))
    });
}

/// A name as stretches of text, each with the number that follows it.
///
/// A hyphen is a minus sign where it cannot be a separator: after no letter or digit, as in `t_-40`,
/// or just after the `shared` bytes that all names start with, as in `t-40` beside `t25`.
fn parts(name: &str, shared: usize) -> Vec<(String, f64)> {
    let (mut parts, mut rest) = (Vec::new(), name);
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (text, tail) = rest.split_at(start);
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let whole = digits(tail);
        let fraction = tail[whole..].strip_prefix('.').map_or(0, digits);
        let (number, after) = tail.split_at(whole + fraction + usize::from(fraction > 0));
        let before = &name[..name.len() - tail.len()];
        let is_negative = before.strip_suffix('-').is_some_and(|before| {
            before.len() == shared || !before.ends_with(char::is_alphanumeric)
        });
        let value: f64 = number.parse().unwrap_or_default();
        parts.push(match is_negative {
            true => (text[..start - 1].to_lowercase(), -value),
            false => (text.to_lowercase(), value),
        });
        rest = after;
    }
    parts.push((rest.to_lowercase(), 0.0));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_are_ordered_as_numbers() {
        for names in [
            "-40C.bin 0C.bin 25C.bin 85C.bin 125C.bin",
            "t-40 t-5 t0 t25 t125",
            "temp_-40 temp_-10",
            "chip-1 chip-2 chip-10",
            "run001 run2 run010 run1000",
            "1.08V 1.2V 3.3V 12V",
            "a/9.bin a/10.bin b/1.bin",
        ] {
            let mut sorted: Vec<&str> = names.rsplit(' ').collect();
            sort_naturally(&mut sorted, |name| name);
            assert_eq!(sorted.join(" "), names);
        }
    }
}

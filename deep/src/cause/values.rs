//! Faults in how often each value occurs.

use randlab_batteries::special::{chi_square_tail, igam};
use randlab_schema::diagnostics::Fault;

use super::bitmap::bit;

/// The chance, at most, that a count of perfect data is called a fault. No verdict rests on it.
pub const FALSE_FINDING: f64 = 1e-7;

/// Below this expected count, the far tails of chi-square cannot be trusted.
const LEAST_EXPECTED: f64 = 20.0;
/// Even at the least expected count, chance strays this far less than once in 10^10.
const ODD_DEVIATIONS: f64 = 9.0;
const MOST_ODD: usize = 8;

/// How often each value of `width` bits, at most 8, occurs.
pub fn counts(data: &[u8], width: usize) -> Vec<u64> {
    let mut counts = vec![0; 1 << width];
    if width == 8 {
        data.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
    } else {
        for sample in 0..8 * data.len() / width {
            let bits = (0..width).map(|offset| bit(data, sample * width + offset));
            counts[bits.fold(0, |value, bit| 2 * value + usize::from(bit))] += 1;
        }
    }
    counts
}

pub fn text(data: &[u8]) -> Option<Fault> {
    // 100 of the 256 values pass, so 32 bytes do by chance less than once in 10^13.
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    (data.len() >= 32 && data.iter().all(is_text)).then_some(Fault::Text)
}

/// The mark of Windows' text mode, which writes each 0x0A as 0x0D 0x0A.
pub fn text_mode(data: &[u8], byte_counts: &[u64]) -> Option<Fault> {
    // A 0x0D comes before this many by chance once in 10^9.
    const LEAST_LINE_FEEDS: u64 = 4;
    let line_feeds = byte_counts[usize::from(b'\n')];
    // Lines of text, or of small values, have worse faults than their ends.
    let is_binary = byte_counts.iter().filter(|&&count| count > 0).count() > 128;
    let pairs = || data.array_windows().filter(|&pair| pair == b"\r\n").count() as u64;
    // One is excused: the data may have been cut between the two.
    (is_binary
        && line_feeds >= LEAST_LINE_FEEDS
        && pairs() + u64::from(data[0] == b'\n') == line_feeds)
        .then_some(Fault::TextMode { line_feeds })
}

/// The mark of a channel that drops or adds control characters.
pub fn odd_bytes(byte_counts: &[u64]) -> Option<Fault> {
    let mut sorted = byte_counts.to_vec();
    sorted.sort_unstable();
    let median = *sorted.get(sorted.len() / 2)? as f64;
    let distance = |value: &u8| (byte_counts[usize::from(*value)] as f64 - median).abs();
    let (mut values, rest): (Vec<u8>, Vec<u8>) =
        (0..=u8::MAX).partition(|value| distance(value) > ODD_DEVIATIONS * median.sqrt());
    values.sort_by(|a, b| distance(b).total_cmp(&distance(a)));
    let rest: Vec<u64> = rest
        .iter()
        .map(|&value| byte_counts[usize::from(value)])
        .collect();
    let rest_is_level = chi_square_tail(chi_square(&rest)?, rest.len() as f64 - 1.0) > 1e-4;
    ((1..=MOST_ODD).contains(&values.len()) && rest_is_level).then_some(Fault::OddBytes { values })
}

pub fn uneven(data: &[u8], width: usize) -> Option<Fault> {
    let counts = counts(data, width);
    let tail = chi_square_tail(chi_square(&counts)?, counts.len() as f64 - 1.0);
    (tail < FALSE_FINDING / 10.0).then_some(Fault::UnevenValues {
        width: width as u64,
        counts,
    })
}

pub fn too_even(byte_counts: &[u64]) -> Option<Fault> {
    let chi_square = chi_square(byte_counts)?;
    (igam(255.0 / 2.0, chi_square / 2.0) < FALSE_FINDING).then_some(Fault::TooEven { chi_square })
}

fn chi_square(counts: &[u64]) -> Option<f64> {
    let expected = counts.iter().sum::<u64>() as f64 / counts.len() as f64;
    let squares = counts
        .iter()
        .map(|&count| (count as f64 - expected).powi(2));
    (expected >= LEAST_EXPECTED).then(|| squares.sum::<f64>() / expected)
}

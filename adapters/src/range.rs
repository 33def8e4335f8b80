//! Tests the counts of values and of pairs that `--range` made, outside any suite.

use randlab_batteries::special::chi_square_tail;
use randlab_deep::tails;
use randlab_schema::text::{counted, grouped};
use randlab_schema::{DecodingStep, Evidence, InputRecord, Log10P, ValueRange};

/// With fewer expected in a cell, the far tail of the chi-square statistic is too heavy to trust.
const LEAST_EXPECTED: f64 = 20.0;

/// These tests add to the suites' false alarms, so they get a quarter of the run's rate.
const SHARE: f64 = 0.25;

/// A table is named as a finding from here down. With four statistics, that is where a run becomes
/// suspect.
const NAMED_BELOW: f64 = 0.005;

/// The evidence in an input's counts, and a sentence on the value or pair that is furthest off.
pub fn test(input: &InputRecord) -> (Vec<Evidence>, Option<String>) {
    let (mut evidence, mut finding) = (Vec::new(), None);
    for step in &input.steps {
        let DecodingStep::Range { range, counts, .. } = step else {
            continue;
        };
        let [singles, in_pairs] = range.classes().map(|classes| classes_of(*range, classes));
        let pairs = in_pairs.iter().flat_map(|(first, p)| {
            in_pairs
                .iter()
                .map(move |(second, q)| (format!("{first} followed by {second}"), p * q))
        });
        let tables = [
            ("value", singles, &counts.values),
            ("pair", pairs.collect(), &counts.pairs),
        ];
        for (noun, cells, counts) in tables {
            let (found, sentence) = test_table(noun, &cells, counts);
            let is_unusual = found
                .iter()
                .any(|each| each.log10_p.p_value() <= NAMED_BELOW);
            // Uneven values make uneven pairs, so only the first table that is off is named.
            finding = finding.or(sentence.filter(|_| is_unusual));
            evidence.extend(found);
        }
    }
    (evidence, finding)
}

/// The name and the probability of each class.
fn classes_of(range: ValueRange, classes: usize) -> Vec<(String, f64)> {
    let describe = |class: ValueRange| {
        let name = if class.size() == 1 {
            class.low.to_string()
        } else {
            class.to_string()
        };
        (name, class.size() as f64 / range.size() as f64)
    };
    (0..classes)
        .map(|index| describe(range.class(index, classes)))
        .collect()
}

fn test_table(
    noun: &str,
    cells: &[(String, f64)],
    counts: &[u64],
) -> (Vec<Evidence>, Option<String>) {
    let total: u64 = counts.iter().sum();
    let (n, table) = (total as f64, cells.iter().zip(counts));
    let bounds = table
        .clone()
        .map(|((name, p), &count)| (tails::binomial(count as f64, n, *p), name, count, n * p));
    let Some((ln_p, name, count, expected)) = bounds
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|_| total > 0)
    else {
        return (Vec::new(), None);
    };
    // Any cell could have been the furthest off, in either direction.
    let furthest = Log10P::from_log10(ln_p / 10f64.ln()).times(2.0 * cells.len() as f64 / SHARE);
    let mut evidence = vec![Evidence::new(format!("range: one {noun}"), furthest, None)];
    if cells.iter().all(|(_, p)| n * p >= LEAST_EXPECTED) {
        let terms = table.map(|((_, p), &count)| (count as f64 - n * p).powi(2) / (n * p));
        let p = chi_square_tail(terms.sum(), cells.len() as f64 - 1.0);
        evidence.push(Evidence::new(
            format!("range: all {noun}s"),
            Log10P::of(p).times(SHARE.recip()),
            None,
        ));
    }
    let direction = if count as f64 > expected {
        "often"
    } else {
        "seldom"
    };
    let sentence = format!(
        "The {noun} {name} comes too {direction}: {} in {}, where about {} would be fair.",
        counted(count, "time"),
        counted(total, noun),
        grouped(expected.round() as u64)
    );
    (evidence, Some(sentence))
}

#[cfg(test)]
mod tests {
    use randlab_sources::TestSource;

    use super::*;

    #[test]
    fn fair_counts_give_small_p_values_no_more_often_than_they_claim() {
        const RUNS: u64 = 2000;
        for (faces, rolls) in [(4, 12), (8, 160), (64, 100), (16, 1000)] {
            let cells = classes_of(
                ValueRange {
                    low: 1,
                    high: faces as i64,
                },
                faces,
            );
            let alarms = (0..RUNS).filter(|&seed| {
                let mut counts = vec![0; faces];
                for byte in TestSource::Chacha20.bytes(rolls, seed) {
                    counts[usize::from(byte) % faces] += 1;
                }
                let (evidence, _) = test_table("value", &cells, &counts);
                evidence.iter().any(|each| each.log10_p.p_value() <= 0.04)
            });
            // Two statistics at 1% each would give 40 on average.
            assert!(alarms.count() <= 50, "{faces} faces, {rolls} rolls");
        }
    }

    #[test]
    fn classes_cover_a_large_range_exactly() {
        let range = ValueRange {
            low: -5,
            high: 999_994,
        };
        let classes = Vec::from_iter((0..1024).map(|index| range.class(index, 1024)));
        assert_eq!(
            classes.iter().map(|class| class.size()).sum::<u128>(),
            1_000_000
        );
        for (index, class) in classes.iter().enumerate() {
            for end in [class.low, class.high] {
                assert_eq!(range.class_of(end.abs_diff(range.low), 1024), index);
            }
        }
    }
}

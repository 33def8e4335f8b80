//! Items at lengths and with parameters that no [`SampleSize`] has, and the longest size.

use std::f64::consts::PI;
use std::fs;

use randlab_testkit::{TestSource, reference};
use serde_json::Value;

use super::*;
use crate::kernels::twin;

fn example_item(example: &Value) -> Item {
    let parameter = |name: &str| example["parameters"][name].as_u64().unwrap_or(0) as usize;
    let m = parameter("m");
    match example["test"].as_str().unwrap() {
        "monobit" => Item::Monobit,
        "block_frequency" => Item::BlockFrequency { m },
        "poker" => Item::Poker { m },
        "serial_1" => Item::SerialP1 { m },
        "serial_2" => Item::SerialP2 { m },
        "runs" => Item::Runs,
        "runs_distribution" => Item::RunsDistribution,
        "longest_run_ones" => Item::LongestRunOfOnes { m },
        "longest_run_zeros" => Item::LongestRunOfZeros { m },
        "binary_derivative" => Item::BinaryDerivative { k: parameter("k") },
        "autocorrelation" => Item::Autocorrelation { d: parameter("d") },
        "matrix_rank" => Item::MatrixRank,
        "cumulative_sums_forward" => Item::CumulativeForward,
        "cumulative_sums_backward" => Item::CumulativeBackward,
        "approximate_entropy" => Item::ApproximateEntropy { m },
        "linear_complexity" => Item::LinearComplexity { m },
        "maurer_universal" => Item::Universal,
        "dft" => Item::Dft,
        other => panic!("unknown test {other}"),
    }
}

#[test]
#[ignore = "needs the standard's examples"]
fn the_worked_examples_come_out() {
    let read = |name: &str| fs::read(reference(&format!("gmt/public/{name}"))).unwrap();
    let file: Value = serde_json::from_slice(&read("examples.json")).unwrap();
    let examples = file["examples"].as_array().unwrap();
    assert_eq!(examples.len(), 18);
    for example in examples {
        let input = &file["inputs"][example["input"].as_str().unwrap()];
        let (bytes, bits) = match input["bits"].as_str() {
            Some(text) => (twin::bytes(&twin::digits(text), 0), text.len()),
            None => (read(input["file"].as_str().unwrap()), 1_000_000),
        };
        let battery = Battery::with_items(bits, vec![example_item(example)]);
        let Values { p, q } = battery.tester().run(&bytes).unwrap().sample.values[0];
        for (found, key, tolerance) in [
            (p, "p", 1e-6),
            (q, "q", 1e-6),
            (p, "engine_p", 1e-8),
            (q, "engine_q", 1e-8),
        ] {
            let expected = example[key].as_f64().unwrap();
            assert!(
                (found - expected).abs() < tolerance,
                "{key} is {found} for {example}"
            );
        }
    }
}

/// The standard's examples at parameters that no [`SampleSize`] has.
#[test]
fn the_examples_with_the_smallest_blocks_come_out() {
    let digits = twin::digits(concat!(
        "1100110000010101011011000100110011100000000000100100110101010001",
        "0001001111010110100000001101011111001100111001101101100010110010",
    ));
    for (item, expected) in [
        (Item::LongestRunOfOnes { m: 8 }, 0.180598),
        (Item::LongestRunOfZeros { m: 8 }, 0.839299),
        (Item::SerialP1 { m: 2 }, 0.436868),
        (Item::SerialP2 { m: 2 }, 0.723674),
    ] {
        let battery = Battery::with_items(digits.len(), vec![item]);
        let tested = battery.tester().run(&twin::bytes(&digits, 0)).unwrap();
        assert!(
            (tested.sample.values[0].p - expected).abs() < 1e-6,
            "{item}"
        );
    }
}

/// The recordings have only M = 500. The formula is that of SP 800-22, section 2.10.4.
#[test]
fn linear_complexity_classes_follow_the_formula_at_any_block_length() {
    let bits = twin::packed(&twin::stream(twin::KINDS - 1, 200_000, 1), 0).remove(1);
    for m in [501, 1000] {
        let (size, sign) = (m as f64, (-1f64).powi(m as i32));
        let mean = size / 2.0 + (9.0 - sign) / 36.0 - (size / 3.0 + 2.0 / 9.0) / size.exp2();
        let mut expected = [0; 7];
        crate::kernels::complexity::linear_complexities(&bits, m, |length| {
            let t = sign * (length as f64 - mean) + 2.0 / 9.0;
            expected[[-2.5, -1.5, -0.5, 0.5, 1.5, 2.5].partition_point(|&edge| edge < t)] += 1;
        });
        let score = shared::linear_complexity(&bits, m, &LINEAR_COMPLEXITY_PROBABILITIES);
        let observed = score.detail.counts.iter().map(|count| count.observed);
        assert_eq!(Vec::from_iter(observed), expected, "M = {m}");
    }
}

#[test]
fn derivatives_match_the_plain_ones() {
    twin::compare(2000, |plain, bits, pick| {
        let order = pick % plain.len().min(16);
        let mut derived = plain.to_vec();
        for _ in 0..order {
            derived = derived.windows(2).map(|pair| pair[0] ^ pair[1]).collect();
        }
        let ones = derived.iter().filter(|&&bit| bit).count() as u64;
        let expected = shared::balance(ones, derived.len());
        assert_eq!(
            statistics::binary_derivative(bits, order).detail,
            expected.detail
        );
    });
}

#[test]
#[ignore = "takes some seconds and half a gigabyte"]
fn the_longest_samples_are_told_apart() {
    let size = SampleSize::HundredMillion;
    let battery = Battery::new(size);
    let mut tester = battery.tester();
    let good = tester
        .run(&TestSource::Chacha20.bytes(size.bytes(), 1))
        .unwrap()
        .sample
        .values;
    assert_eq!(good.len(), 29);
    assert!(good.iter().all(|values| values.p > 1e-4), "{good:?}");

    // The spectrum of a constant sample has a closed form.
    let zeros = tester.run(&vec![0; size.bytes()]).unwrap();
    assert!(zeros.sample.values.iter().all(|values| values.p < 1e-100));
    let params = dft_params(size.bits());
    let sine =
        |multiple: usize| (PI * (multiple % params.points) as f64 / params.points as f64).sin();
    let above =
        |&bin: &usize| (sine(bin * params.bits) / sine(bin)).powi(2) >= params.threshold_squared;
    // Further out, 1 / sine(bin) is below the threshold; bin 0 is above it.
    let below = params.bins - 1 - (1..10_000).filter(above).count();
    assert_eq!(zeros.details[28].counts[0].observed, below as u64);
}

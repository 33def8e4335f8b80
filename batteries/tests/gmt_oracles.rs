//! GM/T 0005 against the recorded values of `rddetector`.

use std::fs;
use std::path::Path;

use randlab_batteries::gmt::Battery;
use randlab_schema::stats::gmt::SampleSize;
use randlab_testkit::{TestSource, fixture, reference};
use serde::Deserialize;

#[derive(Deserialize)]
struct RecordedSample {
    #[serde(rename = "文件名")]
    file: String,
    #[serde(rename = "检测项目结果")]
    items: Vec<RecordedItem>,
}

#[derive(Debug, Deserialize)]
struct RecordedItem {
    #[serde(rename = "检测项目")]
    name: String,
    #[serde(rename = "P值")]
    p: f64,
    #[serde(rename = "Q值")]
    q: f64,
}

/// Checks a JSON report. `case` starts with the sample size and the source, as in `1e6-zeros`.
fn check_report(path: &Path, case: &str) {
    let size = if case.starts_with("2e4") {
        SampleSize::TwentyThousand
    } else {
        SampleSize::Million
    };
    let source: TestSource = case.split('-').nth(1).unwrap().parse().unwrap();
    let samples: Vec<RecordedSample> = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    assert!(!samples.is_empty());
    let bytes = source.bytes(samples.len() * size.bytes(), 1);
    let battery = Battery::new(size);
    let (items, mut tester) = (size.items(), battery.tester());
    let mut worst = 0f64;
    for sample in &samples {
        let index: usize = sample.file.trim_end_matches(".bin").parse().unwrap();
        let found = tester
            .run(&bytes[index * size.bytes()..])
            .unwrap()
            .sample
            .values;
        assert_eq!(
            (found.len(), sample.items.len()),
            (items.len(), items.len())
        );
        for ((item, found), recorded) in items.iter().zip(found).zip(&sample.items) {
            assert_eq!(item.chinese_name(), recorded.name);
            for difference in [(found.p - recorded.p).abs(), (found.q - recorded.q).abs()] {
                assert!(
                    difference < 1e-8,
                    "{case} {index}: {found:?} for {recorded:?}"
                );
                worst = worst.max(difference);
            }
        }
    }
    println!("{case}: {} samples within {worst:.1e}", samples.len());
}

#[test]
fn good_bad_and_zero_samples_match_rddetector() {
    for case in ["1e6-chacha20", "1e6-biased", "1e6-zeros", "2e4-sticky"] {
        check_report(&fixture(&format!("oracles/gmt/{case}.json")), case);
    }
}

#[test]
#[ignore = "needs the full recordings"]
fn every_recorded_sample_matches_rddetector() {
    let cases = [
        "1e6-chacha20-100",
        "1e6-biased-10",
        "1e6-lcg32-10",
        "1e6-sticky-10",
        "1e6-xorshift32-10",
        "1e6-zeros-2",
        "2e4-chacha20-100",
        "2e4-sticky-20",
    ];
    for case in cases {
        check_report(&reference(&format!("gmt/{case}/report.json")), case);
    }
}

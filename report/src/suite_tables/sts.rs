//! SP 800-22 as papers print it.

use randlab_adapters::size_in_words;
use randlab_schema::SuiteResult;
use randlab_schema::stats::sts::{Test, Variant};
use randlab_schema::text::grouped;

use super::stored;
use super::streams::{Layout, StoredRow, TestRows};

/// In the order of [`Test::ALL`].
const TITLES: [&str; 15] = [
    "Frequency",
    "Block frequency",
    "Cumulative sums",
    "Runs",
    "Longest run",
    "Rank",
    "FFT",
    "Non-overlapping template",
    "Overlapping template",
    "Universal",
    "Approximate entropy",
    "Random excursions",
    "Random excursions variant",
    "Serial",
    "Linear complexity",
];

/// The tests that have a block length, and its key in the settings.
const BLOCKS: [(Test, &str); 6] = [
    (Test::BlockFrequency, "block_frequency_m"),
    (Test::NonOverlappingTemplate, "non_overlapping_m"),
    (Test::OverlappingTemplate, "overlapping_m"),
    (Test::ApproximateEntropy, "approximate_entropy_m"),
    (Test::Serial, "serial_m"),
    (Test::LinearComplexity, "linear_complexity_m"),
];

pub fn layout(result: &SuiteResult) -> Layout {
    let rows = |(&test, title): (&Test, _)| TestRows {
        title,
        rows: test.metrics(&result.metrics).map(StoredRow::of).collect(),
    };
    let tests = Vec::from_iter(Test::ALL.iter().zip(TITLES).map(rows));
    let length = |key| stored::<u64>(&result.settings, key).unwrap_or_default();
    let bits = length("stream_bits");
    let blocks = BLOCKS
        .iter()
        .map(|&(test, key)| (&tests[test as usize], length(key)));
    let blocks = blocks.filter(|(test, _)| !test.rows.is_empty());
    let blocks =
        blocks.map(|(test, bits)| format!("{} {}", test.title.to_lowercase(), grouped(bits)));
    let blocks = Vec::from_iter(blocks).join(", ");
    let mut settings = String::from(
        match stored(&result.settings, "variant").unwrap_or_default() {
            Variant::Arcetri => ", computed as by arcetri/sts 3.2.7",
            Variant::Nist => ", computed as by NIST's STS 2.1.2",
        },
    );
    settings.extend((!blocks.is_empty()).then(|| format!(" (block lengths: {blocks})")));
    Layout {
        tests,
        size: size_in_words(result.consumed_bits / bits.max(1), "sequence", bits),
        nouns: ["sequence", "p-values"],
        alpha: stored(&result.settings, "alpha").unwrap_or(f64::NAN),
        settings,
    }
}

//! SP 800-22 as papers print it.

use randlab_schema::SuiteResult;
use randlab_schema::stats::sts::{Test, Variant};
use randlab_schema::text::grouped;

use super::final_analysis;
use super::params::LENGTHS;
use crate::streams::size_in_words;
use crate::streams::tables::{self, StoredRow, TestRows};
use crate::tables::{Listing, Tables, stored};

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

/// The tests whose block lengths follow the stream's length in [`LENGTHS`].
const WITH_BLOCKS: [Test; 6] = [
    Test::BlockFrequency,
    Test::NonOverlappingTemplate,
    Test::OverlappingTemplate,
    Test::ApproximateEntropy,
    Test::Serial,
    Test::LinearComplexity,
];

pub fn of(result: &SuiteResult) -> Tables {
    let rows = |(&test, title)| TestRows {
        title,
        rows: final_analysis::metrics(result, test)
            .map(StoredRow::of)
            .collect(),
    };
    let tests = Vec::from_iter(Test::ALL.iter().zip(TITLES).map(rows));
    let length = |key| stored::<u64>(&result.settings, key).unwrap_or_default();
    let bits = length("stream_bits");
    let size = size_in_words(result.consumed_bits / bits.max(1), "sequence", bits);
    let alpha = stored(&result.settings, "alpha").unwrap_or(f64::NAN);
    let mut tables = tables::of(&tests, &size, "sequence", alpha);

    let blocks = WITH_BLOCKS.iter().zip(&LENGTHS[1..]);
    let blocks = blocks.map(|(&test, (key, ..))| (&tests[test as usize], length(key)));
    let blocks = blocks.filter(|(test, _)| !test.rows.is_empty());
    let blocks =
        blocks.map(|(test, bits)| format!("{} {}", test.title.to_lowercase(), grouped(bits)));
    let blocks = Vec::from_iter(blocks).join(", ");
    let settings = tables.settings.get_or_insert_default();
    *settings += match stored(&result.settings, "variant").unwrap_or_default() {
        Variant::Arcetri => ", computed as by arcetri/sts 3.2.7",
        Variant::Nist => ", computed as by NIST's STS 2.1.2",
    };
    if !blocks.is_empty() {
        *settings += &format!("; block lengths: {blocks}");
    }
    tables.listing = Some(Listing {
        file: "finalAnalysisReport.txt",
        text: final_analysis::text,
    });
    tables
}

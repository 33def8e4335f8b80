//! GM/T 0005 as papers print it.

use randlab_adapters::size_in_words;
use randlab_schema::SuiteResult;
use randlab_schema::stats::gmt::{ALPHA, Item, SampleSize};

use super::stored;
use super::streams::{Layout, StoredRow, TestRows};

fn title(item: Item) -> &'static str {
    match item {
        Item::Monobit => "Monobit frequency",
        Item::BlockFrequency { .. } => "Block frequency",
        Item::Poker { .. } => "Poker",
        Item::SerialP1 { .. } | Item::SerialP2 { .. } => "Overlapping subsequences",
        Item::Runs => "Runs",
        Item::RunsDistribution => "Runs distribution",
        Item::LongestRunOfOnes { .. } | Item::LongestRunOfZeros { .. } => "Longest run",
        Item::BinaryDerivative { .. } => "Binary derivative",
        Item::Autocorrelation { .. } => "Autocorrelation",
        Item::MatrixRank => "Matrix rank",
        Item::CumulativeForward | Item::CumulativeBackward => "Cumulative sums",
        Item::ApproximateEntropy { .. } => "Approximate entropy",
        Item::LinearComplexity { .. } => "Linear complexity",
        Item::Universal => "Universal",
        Item::Dft => "Discrete Fourier transform",
    }
}

pub fn layout(result: &SuiteResult) -> Layout {
    let bits: u64 = stored(&result.settings, "sample_bits").unwrap_or_default();
    let items = SampleSize::from_bits(bits).unwrap_or_default().items();
    // The usual size has every test, so those that a shorter sample lacks show as not run.
    let mut titles = Vec::from_iter(SampleSize::Million.items().into_iter().map(title));
    titles.dedup();
    let rows = |name| {
        let items = items.iter().filter(|&&item| title(item) == name);
        let metrics = items.filter_map(|item| result.metric(&item.to_string()));
        TestRows {
            title: name,
            rows: metrics.map(StoredRow::of).collect(),
        }
    };
    Layout {
        tests: titles.into_iter().map(rows).collect(),
        size: size_in_words(result.consumed_bits / bits.max(1), "sample", bits),
        nouns: ["sample", "Q values"],
        alpha: ALPHA,
        settings: String::new(),
    }
}

//! GM/T 0005 as papers print it.

use randlab_schema::SuiteResult;
use randlab_schema::stats::gmt::{Item, SampleSize};

use super::params::ALPHA;
use crate::streams::size_in_words;
use crate::streams::tables::{self, StoredRow, TestRows};
use crate::tables::{Tables, stored};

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

pub fn of(result: &SuiteResult) -> Tables {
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
    let size = size_in_words(result.consumed_bits / bits.max(1), "sample", bits);
    let tests = Vec::from_iter(titles.into_iter().map(rows));
    let mut tables = tables::of(&tests, &size, "sample", ALPHA);
    for table in [&mut tables.main]
        .into_iter()
        .chain(tables.more.iter_mut().map(|it| &mut it.1))
    {
        table.caption += " Uniformity is that of the Q values.";
    }
    tables
}

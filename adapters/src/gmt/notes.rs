//! GM/T 0005-2021 in plain words.

use randlab_schema::stats::gmt::Item;

use crate::{Definition, Headline, NativeEngine, Setting, TestNote, VersionProbe};

pub static DEFINITION: Definition = Definition {
    title: "GM/T 0005-2021",
    about: "China's standard for the randomness of cryptographic generators. It cuts the input \
        into samples and puts each through 15 tests, which give 26 items at the usual size. It \
        shares most tests with SP 800-22, and adds poker, run lengths, binary derivatives and \
        autocorrelation.",
    rule: "An item fails when too few samples have P of at least 0.01 (981 of 1,000 must), or \
        when, from 10 samples up, its Q values fill ten bins unevenly (p below 0.0001). One \
        failed item fails the suite, which a perfect source does in about one run of ten at 10 or \
        1,000 samples. Under 1,000 samples the result is not normative.",
    has_builtin: true,
    native: Some(&NativeEngine {
        name: "rddetector",
        dependency: "gmt-randomness",
        programs: &["rddetector"],
        other_files: &[],
        version_probe: Some(VersionProbe {
            args: &["-v"],
            pattern: r"v(\d+\.\d+\.\d+)",
        }),
    }),
    settings: &[
        Setting {
            key: "sample_bits",
            value: "20000|1000000|100000000",
            help: "The bits in each sample (default: 1000000, or 20000 for a shorter input)",
        },
        Setting {
            key: "samples",
            value: "N",
            help: "The number of samples (default: by profile; `auto` takes what fits, up to 1,000)",
        },
    ],
    tests: TESTS,
    headline_metrics: &["mono_bit_frequency", "poker_m8", "runs"],
    in_example: true,
    headline: Headline::PassRates("samples"),
    role: crate::streams::ROLE,
    ..Definition::DEFAULT
};

/// The name of the test that an item belongs to.
pub fn name(item: Item) -> &'static str {
    match item {
        Item::Monobit => "monobit",
        Item::BlockFrequency { .. } => "block-frequency",
        Item::Poker { .. } => "poker",
        Item::SerialP1 { .. } | Item::SerialP2 { .. } => "overlapping",
        Item::Runs => "runs",
        Item::RunsDistribution => "runs-distribution",
        Item::LongestRunOfOnes { .. } | Item::LongestRunOfZeros { .. } => "longest-run",
        Item::BinaryDerivative { .. } => "binary-derivative",
        Item::Autocorrelation { .. } => "autocorrelation",
        Item::MatrixRank => "matrix-rank",
        Item::CumulativeForward | Item::CumulativeBackward => "cumulative-sums",
        Item::ApproximateEntropy { .. } => "approximate-entropy",
        Item::LinearComplexity { .. } => "linear-complexity",
        Item::Universal => "universal",
        Item::Dft => "dft",
    }
}

const ANY_SIZE: &str = "One sample of any of the three sizes.";
const LONG: &str = "One sample of 1,000,000 bits or more.";

const TESTS: &[TestNote] = &[
    TestNote {
        name: "monobit",
        measures: "The excess of ones over zeros in a sample.",
        failure_suggests: "The source is biased; expect other items to fail with it.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "block-frequency",
        measures: "The share of ones in each block of a sample.",
        failure_suggests: "The bias wanders, or is held to zero more tightly than chance allows.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "poker",
        measures: "Whether all values of a half byte, and of a byte, are equally common.",
        failure_suggests: "A skewed bit position, missing converter codes, or unwhitened samples.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "overlapping",
        measures: "Whether short patterns, read at every position, are equally common. \
            SP 800-22 calls this the serial test.",
        failure_suggests: "A bit depends on the few before it.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "runs",
        measures: "The number of unbroken stretches of equal bits.",
        failure_suggests: "The source changes value too slowly or too eagerly.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "runs-distribution",
        measures: "Whether each length of stretch is half as common as the one before it.",
        failure_suggests: "The source has a favourite dwell time, as an oscillator would.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "longest-run",
        measures: "The longest stretch of ones, and of zeros, in each block.",
        failure_suggests: "The source stalls at one value, or a health test removes long runs.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "binary-derivative",
        measures: "The balance that is left after XORing neighbouring bits several times over.",
        failure_suggests: "The parity of a few adjacent bits is biased.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "autocorrelation",
        measures: "How often a bit equals the one 1, 2, 8 or 16 places later.",
        failure_suggests: "Memory at that distance; 8 and 16 point to successive bytes or words.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "matrix-rank",
        measures: "How many of 32 successive 32-bit words are independent under XOR.",
        failure_suggests: "A linear generator, or a bit position that never changes.",
        needs: LONG,
    },
    TestNote {
        name: "cumulative-sums",
        measures: "The largest lead that ones or zeros build up, counted from either end.",
        failure_suggests: "A bias in all or part of the sample.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "approximate-entropy",
        measures: "How much the last two or five bits tell about the next.",
        failure_suggests: "The next bit is partly predictable.",
        needs: ANY_SIZE,
    },
    TestNote {
        name: "linear-complexity",
        measures: "The length of shift register that it takes to produce each 500 bits.",
        failure_suggests: "A short linear recurrence makes the bits.",
        needs: LONG,
    },
    TestNote {
        name: "universal",
        measures: "The distances between repeats of seven-bit words (Maurer's test).",
        failure_suggests: "The sample could be compressed.",
        needs: LONG,
    },
    TestNote {
        name: "dft",
        measures: "The number of low peaks in the spectrum of the sample, padded to a power of two.",
        failure_suggests: "A periodic signal. The padding makes sound sources fail too often, \
            mildly at 1,000,000 bits and badly at the other two sizes.",
        needs: ANY_SIZE,
    },
];

#[cfg(test)]
mod tests {
    use randlab_schema::stats::gmt::SampleSize;

    use super::*;

    #[test]
    fn every_item_has_a_note_and_is_weighed() {
        for &size in SampleSize::ALL {
            for item in size.items() {
                assert!(TESTS.iter().any(|note| note.name == name(item)), "{item}");
                assert!(crate::gmt::accuracy::of(item, size).is_some(), "{item}");
            }
        }
    }
}

//! The three Crush batteries and their tests, in plain words.

use std::sync::LazyLock;

use randlab_schema::stats::crush::Battery;

use super::sizes;
use crate::external::TESTS;
use crate::testu01::notes::SHARED;
use crate::{Definition, Setting, TestNote};

pub(super) const SEQUENTIAL: &str = "sequential";

const SETTINGS: &[Setting] = &[
    Setting {
        key: TESTS,
        value: "LIST",
        help: "Only these tests, by number or name, such as `1,MatrixRank`. The default is all.",
    },
    Setting {
        key: SEQUENTIAL,
        value: "true|false",
        help: "Start a generator once and run the tests one after the other, as TestU01 does. \
                   By default each test starts it anew, so that they can run side by side.",
    },
];

pub(super) static SMALL_CRUSH: LazyLock<Definition> = LazyLock::new(|| Definition {
    title: "TestU01 SmallCrush",
    about: "The first check of a generator: 10 tests with 15 statistics, on 0.9 GB, in about ten \
            seconds. A generator that fails here is unfit for simulation.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. By chance alone, about 3% of runs \
           have one.",
    ..with_tests_of(Battery::SmallCrush)
});

pub(super) static CRUSH: LazyLock<Definition> = LazyLock::new(|| Definition {
    title: "TestU01 Crush",
    about: "TestU01's stringent battery for generators: 96 tests with 144 statistics, on 135 GB, \
            in about 50 minutes of one core.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. By chance alone, about 25% of runs \
           have one.",
    ..with_tests_of(Battery::Crush)
});

pub(super) static BIG_CRUSH: LazyLock<Definition> = LazyLock::new(|| Definition {
    title: "TestU01 BigCrush",
    about: "The battery that papers on generators cite: 106 tests with 160 statistics, on 1.4 \
            TB, in about four hours of one core.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. By chance alone, about 27% of runs \
           have one.",
    ..with_tests_of(Battery::BigCrush)
});

/// What the three share, with a note on each family of tests in the order that `battery` has them.
fn with_tests_of(battery: Battery) -> Definition {
    let first_test = |name| sizes::tests(battery).position(|(test, _)| test.family == name);
    let note = |(name, measures, failure_suggests)| TestNote {
        name,
        measures,
        failure_suggests,
        needs: "A fixed amount, which `randlab plan` shows if you choose this test with `--set`.",
    };
    let mut tests = Vec::from(FAMILIES.map(note));
    tests.retain(|test| first_test(test.name).is_some());
    tests.sort_by_key(|test| first_test(test.name));
    Definition {
        settings: SETTINGS,
        tests: tests.leak(),
        in_all: false,
        ..SHARED
    }
}

/// The name of each family of tests, what it measures, and what a failure suggests.
const FAMILIES: [(&str, &str, &str); 32] = [
    (
        "BirthdaySpacings",
        "Makes points from successive numbers, and counts how many gaps between the points are equal.",
        "Points on a lattice, as from a congruential or lagged Fibonacci generator.",
    ),
    (
        "Collision",
        "How often a pair of numbers lands in a cell that an earlier pair took.",
        "Too few bits of state, or pairs that avoid one another.",
    ),
    (
        "Gap",
        "The waits between numbers that fall in a small interval.",
        "Numbers that depend on much earlier ones, or low bits with a short period.",
    ),
    (
        "SimpPoker",
        "How many different values there are in a group of small numbers.",
        "Values that repeat too often or too seldom.",
    ),
    (
        "CouponCollector",
        "How many numbers it takes to see every value of a small set.",
        "Bits that cycle through their values.",
    ),
    (
        "MaxOft",
        "The distribution of the largest of several numbers.",
        "Dependence between neighbours, or too few bits in a number.",
    ),
    (
        "WeightDistrib",
        "How many of 256 numbers fall in a given interval.",
        "Low bits that are too evenly spread, or a bias that drifts.",
    ),
    (
        "MatrixRank",
        "The ranks of square matrices of bits.",
        "Linear relations among the bits, as in xorshift or an LFSR.",
    ),
    (
        "HammingIndep",
        "Whether the numbers of ones in neighbouring blocks are independent.",
        "Each word carries over into the next, as in a simple recurrence.",
    ),
    (
        "RandomWalk1",
        "Takes bits as steps up and down, and checks five features of the walks.",
        "A bias, or bits that tend to repeat or to alternate.",
    ),
    (
        "SerialOver",
        "How often each overlapping tuple of numbers occurs.",
        "Tuples that are spread too evenly, or not evenly enough.",
    ),
    (
        "CollisionOver",
        "How often an overlapping tuple lands in a cell that an earlier one took.",
        "Too few bits of state, or tuples on a lattice.",
    ),
    (
        "ClosePairs",
        "The distances between the nearest of millions of points.",
        "Points on a lattice, or repeated output.",
    ),
    (
        "ClosePairsBitMatch",
        "The most leading bits that any two points share.",
        "Repeated output, or points that keep too far apart.",
    ),
    (
        "Run",
        "The lengths of rising or falling runs of numbers, or of runs of equal bits.",
        "Dependence between neighbours.",
    ),
    (
        "Permutation",
        "How often each ordering of a few successive numbers occurs.",
        "Dependence between neighbours.",
    ),
    (
        "CollisionPermut",
        "How often an ordering of 13 or 14 numbers occurs twice.",
        "Too few bits of state.",
    ),
    (
        "SampleProd",
        "The distribution of the product of several numbers.",
        "Small numbers that come together.",
    ),
    (
        "SampleMean",
        "The distribution of the mean of 20 or 30 numbers.",
        "An additive recurrence with short lags.",
    ),
    (
        "SampleCorr",
        "The correlation of each number with one that follows closely.",
        "Memory in the source.",
    ),
    (
        "AppearanceSpacings",
        "The distance back to the last occurrence of each block of 15 bits.",
        "Data that can be compressed, or blocks that recur too regularly.",
    ),
    (
        "SumCollector",
        "How many numbers it takes for their sum to pass 10.",
        "An additive recurrence with short lags.",
    ),
    (
        "Savir2",
        "The end of a chain in which each number scales the range of the next.",
        "Dependence among several successive numbers.",
    ),
    (
        "GCD",
        "The greatest common divisors of pairs of numbers.",
        "Low bits that follow a pattern.",
    ),
    (
        "LinearComp",
        "How the shortest shift register that yields one bit of each number grows.",
        "A linear generator, such as the Mersenne Twister or xorshift.",
    ),
    (
        "LempelZiv",
        "The number of distinct phrases that a Lempel-Ziv compressor finds.",
        "Repeated material, or a bias.",
    ),
    (
        "Fourier3",
        "The power at each frequency, summed over many blocks.",
        "A weak periodic component.",
    ),
    (
        "LongestHeadRun",
        "The longest run of ones in ten million bits.",
        "A source that sticks, or cannot give long runs.",
    ),
    (
        "PeriodsInStrings",
        "How often short strings overlap with shifted copies of themselves.",
        "Short repeating patterns.",
    ),
    (
        "HammingWeight2",
        "The number of ones in blocks of a million bits.",
        "A slight bias, or one that drifts.",
    ),
    (
        "HammingCorr",
        "Whether the number of ones in a block is correlated with that in the next.",
        "A memory longer than a word.",
    ),
    (
        "AutoCor",
        "How often a bit differs from the one a fixed distance later.",
        "Dependence between nearby bits.",
    ),
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_family_of_a_battery_has_a_note() {
        let counts = [&SMALL_CRUSH, &CRUSH, &BIG_CRUSH].map(|battery| battery.tests.len());
        assert_eq!(counts, [10, 31, 30]);
    }
}

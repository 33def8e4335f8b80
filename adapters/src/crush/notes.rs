//! The three Crush batteries and their tests, in plain words.

use crate::testu01::notes::SHARED;
use crate::{Definition, Setting, TestNote};

pub(super) const TESTS: &str = "tests";
pub(super) const SEQUENTIAL: &str = "sequential";

const BY_NAME: Definition = Definition {
    settings: &[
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
    ],
    in_all: false,
    ..SHARED
};

pub(super) static SMALL_CRUSH: Definition = Definition {
    title: "TestU01 SmallCrush",
    about: "The first check of a generator: 10 tests with 15 statistics, on 0.9 GB, in about ten \
            seconds. A generator that fails here is unfit for simulation.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. By chance alone, about 3% of runs \
           have one.",
    tests: &[
        BIRTHDAY_SPACINGS,
        COLLISION,
        GAP,
        SIMP_POKER,
        COUPON_COLLECTOR,
        MAX_OF_T,
        WEIGHT_DISTRIB,
        MATRIX_RANK,
        HAMMING_INDEP,
        RANDOM_WALK1,
    ],
    ..BY_NAME
};

pub(super) static CRUSH: Definition = Definition {
    title: "TestU01 Crush",
    about: "TestU01's stringent battery for generators: 96 tests with 144 statistics, on 135 GB, \
            in about 50 minutes of one core.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. By chance alone, about 25% of runs \
           have one.",
    tests: &[
        SERIAL_OVER,
        COLLISION_OVER,
        BIRTHDAY_SPACINGS,
        CLOSE_PAIRS,
        CLOSE_PAIRS_BIT_MATCH,
        SIMP_POKER,
        COUPON_COLLECTOR,
        GAP,
        RUN,
        PERMUTATION,
        COLLISION_PERMUT,
        MAX_OF_T,
        SAMPLE_PROD,
        SAMPLE_MEAN,
        SAMPLE_CORR,
        APPEARANCE_SPACINGS,
        WEIGHT_DISTRIB,
        SUM_COLLECTOR,
        MATRIX_RANK,
        SAVIR2,
        GCD,
        RANDOM_WALK1,
        LINEAR_COMP,
        LEMPEL_ZIV,
        FOURIER3,
        LONGEST_HEAD_RUN,
        PERIODS_IN_STRINGS,
        HAMMING_WEIGHT2,
        HAMMING_CORR,
        HAMMING_INDEP,
        AUTO_COR,
    ],
    ..BY_NAME
};

pub(super) static BIG_CRUSH: Definition = Definition {
    title: "TestU01 BigCrush",
    about: "The battery that papers on generators cite: 106 tests with 160 statistics, on 1.4 \
            TB, in about four hours of one core.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. By chance alone, about 27% of runs \
           have one.",
    tests: &[
        SERIAL_OVER,
        COLLISION_OVER,
        BIRTHDAY_SPACINGS,
        CLOSE_PAIRS,
        SIMP_POKER,
        COUPON_COLLECTOR,
        GAP,
        RUN,
        PERMUTATION,
        COLLISION_PERMUT,
        MAX_OF_T,
        SAMPLE_PROD,
        SAMPLE_MEAN,
        SAMPLE_CORR,
        APPEARANCE_SPACINGS,
        WEIGHT_DISTRIB,
        SUM_COLLECTOR,
        MATRIX_RANK,
        SAVIR2,
        GCD,
        RANDOM_WALK1,
        LINEAR_COMP,
        LEMPEL_ZIV,
        FOURIER3,
        LONGEST_HEAD_RUN,
        PERIODS_IN_STRINGS,
        HAMMING_WEIGHT2,
        HAMMING_CORR,
        HAMMING_INDEP,
        AUTO_COR,
    ],
    ..BY_NAME
};

const fn note(name: &'static str, measures: &'static str, suggests: &'static str) -> TestNote {
    TestNote {
        name,
        measures,
        failure_suggests: suggests,
        needs: "A fixed amount, which `randlab plan` shows if you choose this test with `--set`.",
    }
}

const BIRTHDAY_SPACINGS: TestNote = note(
    "BirthdaySpacings",
    "Makes points from successive numbers, and counts how many gaps between the points are equal.",
    "Points on a lattice, as from a congruential or lagged Fibonacci generator.",
);
const COLLISION: TestNote = note(
    "Collision",
    "How often a pair of numbers lands in a cell that an earlier pair took.",
    "Too few bits of state, or pairs that avoid one another.",
);
const GAP: TestNote = note(
    "Gap",
    "The waits between numbers that fall in a small interval.",
    "Numbers that depend on much earlier ones, or low bits with a short period.",
);
const SIMP_POKER: TestNote = note(
    "SimpPoker",
    "How many different values there are in a group of small numbers.",
    "Values that repeat too often or too seldom.",
);
const COUPON_COLLECTOR: TestNote = note(
    "CouponCollector",
    "How many numbers it takes to see every value of a small set.",
    "Bits that cycle through their values.",
);
const MAX_OF_T: TestNote = note(
    "MaxOft",
    "The distribution of the largest of several numbers.",
    "Dependence between neighbours, or too few bits in a number.",
);
const WEIGHT_DISTRIB: TestNote = note(
    "WeightDistrib",
    "How many of 256 numbers fall in a given interval.",
    "Low bits that are too evenly spread, or a bias that drifts.",
);
const MATRIX_RANK: TestNote = note(
    "MatrixRank",
    "The ranks of square matrices of bits.",
    "Linear relations among the bits, as in xorshift or an LFSR.",
);
const HAMMING_INDEP: TestNote = note(
    "HammingIndep",
    "Whether the numbers of ones in neighbouring blocks are independent.",
    "Each word carries over into the next, as in a simple recurrence.",
);
const RANDOM_WALK1: TestNote = note(
    "RandomWalk1",
    "Takes bits as steps up and down, and checks five features of the walks.",
    "A bias, or bits that tend to repeat or to alternate.",
);
const SERIAL_OVER: TestNote = note(
    "SerialOver",
    "How often each overlapping tuple of numbers occurs.",
    "Tuples that are spread too evenly, or not evenly enough.",
);
const COLLISION_OVER: TestNote = note(
    "CollisionOver",
    "How often an overlapping tuple lands in a cell that an earlier one took.",
    "Too few bits of state, or tuples on a lattice.",
);
const CLOSE_PAIRS: TestNote = note(
    "ClosePairs",
    "The distances between the nearest of millions of points.",
    "Points on a lattice, or repeated output.",
);
const CLOSE_PAIRS_BIT_MATCH: TestNote = note(
    "ClosePairsBitMatch",
    "The most leading bits that any two points share.",
    "Repeated output, or points that keep too far apart.",
);
const RUN: TestNote = note(
    "Run",
    "The lengths of rising or falling runs of numbers, or of runs of equal bits.",
    "Dependence between neighbours.",
);
const PERMUTATION: TestNote = note(
    "Permutation",
    "How often each ordering of a few successive numbers occurs.",
    "Dependence between neighbours.",
);
const COLLISION_PERMUT: TestNote = note(
    "CollisionPermut",
    "How often an ordering of 13 or 14 numbers occurs twice.",
    "Too few bits of state.",
);
const SAMPLE_PROD: TestNote = note(
    "SampleProd",
    "The distribution of the product of several numbers.",
    "Small numbers that come together.",
);
const SAMPLE_MEAN: TestNote = note(
    "SampleMean",
    "The distribution of the mean of 20 or 30 numbers.",
    "An additive recurrence with short lags.",
);
const SAMPLE_CORR: TestNote = note(
    "SampleCorr",
    "The correlation of each number with one that follows closely.",
    "Memory in the source.",
);
const APPEARANCE_SPACINGS: TestNote = note(
    "AppearanceSpacings",
    "The distance back to the last occurrence of each block of 15 bits.",
    "Data that can be compressed, or blocks that recur too regularly.",
);
const SUM_COLLECTOR: TestNote = note(
    "SumCollector",
    "How many numbers it takes for their sum to pass 10.",
    "An additive recurrence with short lags.",
);
const SAVIR2: TestNote = note(
    "Savir2",
    "The end of a chain in which each number scales the range of the next.",
    "Dependence among several successive numbers.",
);
const GCD: TestNote = note(
    "GCD",
    "The greatest common divisors of pairs of numbers.",
    "Low bits that follow a pattern.",
);
const LINEAR_COMP: TestNote = note(
    "LinearComp",
    "How the shortest shift register that yields one bit of each number grows.",
    "A linear generator, such as the Mersenne Twister or xorshift.",
);
const LEMPEL_ZIV: TestNote = note(
    "LempelZiv",
    "The number of distinct phrases that a Lempel-Ziv compressor finds.",
    "Repeated material, or a bias.",
);
const FOURIER3: TestNote = note(
    "Fourier3",
    "The power at each frequency, summed over many blocks.",
    "A weak periodic component.",
);
const LONGEST_HEAD_RUN: TestNote = note(
    "LongestHeadRun",
    "The longest run of ones in ten million bits.",
    "A source that sticks, or cannot give long runs.",
);
const PERIODS_IN_STRINGS: TestNote = note(
    "PeriodsInStrings",
    "How often short strings overlap with shifted copies of themselves.",
    "Short repeating patterns.",
);
const HAMMING_WEIGHT2: TestNote = note(
    "HammingWeight2",
    "The number of ones in blocks of a million bits.",
    "A slight bias, or one that drifts.",
);
const HAMMING_CORR: TestNote = note(
    "HammingCorr",
    "Whether the number of ones in a block is correlated with that in the next.",
    "A memory longer than a word.",
);
const AUTO_COR: TestNote = note(
    "AutoCor",
    "How often a bit differs from the one a fixed distance later.",
    "Dependence between nearby bits.",
);

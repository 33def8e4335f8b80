//! Dieharder and its tests, in plain words.

use crate::external::TESTS;
use crate::{Definition, NativeEngine, Setting, TestNote, VersionProbe};

pub(super) const PROGRAM: &str = "dieharder";
pub(super) const FULL: &str = "full";

static ENGINE: NativeEngine = NativeEngine {
    name: "Dieharder",
    dependency: "dieharder",
    programs: &[PROGRAM],
    other_files: &[],
    version_probe: Some(VersionProbe {
        args: &["-l"],
        pattern: r"dieharder version (\d[\d.]*)",
    }),
};

pub(super) static DIEHARDER: Definition = Definition {
    title: "Dieharder",
    about: "Marsaglia's Diehard tests and later additions, on 32-bit words: 31 tests in 80 \
            steps. A whole run reads 246 GB, so each step that fits is run from the start of the \
            input, and the rest are listed.",
    rule: "Failed when any p-value is within 1e-6 of 0 or 1 (`FAILED`); a warning within 0.005 \
            (`WEAK`). With all 114 rows a perfect source gets a warning in 70% to 90% of runs.",
    native: Some(&ENGINE),
    settings: &[
        Setting {
            key: FULL,
            value: "true|false",
            help: "Run `dieharder -a` on one unbroken stream of about 247 GB. A generator is \
                    piped to the engine and never stored. Default: false.",
        },
        Setting {
            key: TESTS,
            value: "NAME|NUMBER,...",
            help: "Run only these tests, such as `sts_serial,0,203`. Default: all.",
        },
    ],
    tests: &[
        TestNote {
            name: "diehard_birthdays",
            measures: "Repeats among the spacings of sorted 24-bit values.",
            failure_suggests: "The lattice of a congruential or lagged generator.",
            needs: "153,624 bytes for each psample.",
        },
        TestNote {
            name: "diehard_operm5",
            measures: "The order in which every five successive words fall.",
            failure_suggests: "Dependence among neighbouring words.",
            needs: "4,000,020 bytes for each psample.",
        },
        TestNote {
            name: "diehard_rank_32x32",
            measures: "The ranks of matrices of 32 words.",
            failure_suggests: "Linear relations among words, or a stuck bit.",
            needs: "5,120,000 bytes for each psample.",
        },
        TestNote {
            name: "diehard_rank_6x8",
            measures: "The ranks of matrices of one byte from each of six words.",
            failure_suggests: "Linear relations within one byte position.",
            needs: "2,400,000 bytes for each psample.",
        },
        TestNote {
            name: "diehard_bitstream",
            measures: "How many 20-bit patterns never occur.",
            failure_suggests: "Patterns that are favoured, or spread too evenly.",
            needs: "1,048,584 bytes for each psample.",
        },
        TestNote {
            name: "diehard_opso",
            measures: "How many pairs of 10-bit letters never occur.",
            failure_suggests: "Dependence between successive words. Dieharder itself distrusts this \
                        test, so look for another that agrees.",
            needs: "8,388,608 bytes for each psample.",
        },
        TestNote {
            name: "diehard_oqso",
            measures: "How many words of four 5-bit letters never occur.",
            failure_suggests: "Dependence among successive words. Dieharder itself distrusts this test, \
                        so look for another that agrees.",
            needs: "5,592,416 bytes for each psample.",
        },
        TestNote {
            name: "diehard_dna",
            measures: "How many words of ten 2-bit letters never occur.",
            failure_suggests: "Dependence in a few bit positions. Dieharder itself distrusts this test, \
                        so look for another that agrees.",
            needs: "2,621,484 bytes for each psample.",
        },
        TestNote {
            name: "diehard_count_1s_str",
            measures: "Patterns in the numbers of ones in five successive bytes.",
            failure_suggests: "A bias, or dependence among neighbouring bytes.",
            needs: "256,004 bytes for each psample.",
        },
        TestNote {
            name: "diehard_count_1s_byt",
            measures: "Patterns in the numbers of ones in one byte of five successive words.",
            failure_suggests: "A fault in one byte position.",
            needs: "5,120,000 bytes for each psample.",
        },
        TestNote {
            name: "diehard_parking_lot",
            measures: "How many squares can be dropped on a field without touching.",
            failure_suggests: "Pairs of words that cluster or form a grid.",
            needs: "96,000 bytes for each psample.",
        },
        TestNote {
            name: "diehard_2dsphere",
            measures: "The least distance among points in a square.",
            failure_suggests: "Repeated values, or a lattice.",
            needs: "64,000 bytes for each psample.",
        },
        TestNote {
            name: "diehard_3dsphere",
            measures: "The least distance among points in a cube.",
            failure_suggests: "Repeated values, or a lattice.",
            needs: "48,000 bytes for each psample.",
        },
        TestNote {
            name: "diehard_squeeze",
            measures: "How many random fractions it takes to multiply 2^31 down to 1.",
            failure_suggests: "A bias or dependence in the high bits.",
            needs: "About 9,200,000 bytes for each psample.",
        },
        TestNote {
            name: "diehard_sums",
            measures: "Overlapping sums of 100 words.",
            failure_suggests: "Little: it fails good data, and Dieharder says not to use it.",
            needs: "796 bytes for each psample.",
        },
        TestNote {
            name: "diehard_runs",
            measures: "The lengths of rising and of falling runs of words.",
            failure_suggests: "A trend, or correlation between successive words.",
            needs: "400,000 bytes for each psample.",
        },
        TestNote {
            name: "diehard_craps",
            measures: "The wins and the throws in games of dice.",
            failure_suggests: "A bias or dependence in the high bits.",
            needs: "About 5,400,000 bytes for each psample.",
        },
        TestNote {
            name: "marsaglia_tsang_gcd",
            measures: "The greatest common divisors of pairs of words, and the steps that \
                        Euclid's method takes.",
            failure_suggests: "Arithmetic structure, often in the low bits.",
            needs: "80,000,000 bytes for each psample.",
        },
        TestNote {
            name: "sts_monobit",
            measures: "The share of ones.",
            failure_suggests: "A bias.",
            needs: "400,000 bytes for each psample.",
        },
        TestNote {
            name: "sts_runs",
            measures: "The number of runs of equal bits.",
            failure_suggests: "Bits that tend to repeat or to alternate.",
            needs: "400,000 bytes for each psample.",
        },
        TestNote {
            name: "sts_serial",
            measures: "How often each overlapping pattern of 1 to 16 bits occurs.",
            failure_suggests: "A bias, or dependence among nearby bits.",
            needs: "400,000 bytes for each psample.",
        },
        TestNote {
            name: "rgb_bitdist",
            measures: "How the count of each pattern of 1 to 12 bits varies from block to \
                        block.",
            failure_suggests: "Patterns that are favoured, or that come in bursts.",
            needs: "800,004 to 9,600,004 bytes for each psample.",
        },
        TestNote {
            name: "rgb_minimum_distance",
            measures: "The least distance among points in 2 to 5 dimensions.",
            failure_suggests: "Points that lie on a few planes.",
            needs: "80,000 to 200,000 bytes for each psample.",
        },
        TestNote {
            name: "rgb_permutations",
            measures: "The order in which separate groups of 2 to 5 words fall.",
            failure_suggests: "Dependence among neighbouring words.",
            needs: "800,000 to 2,000,000 bytes for each psample.",
        },
        TestNote {
            name: "rgb_lagged_sum",
            measures: "The mean of words taken with 0 to 32 words skipped between them.",
            failure_suggests: "A bias in the high bits, or a period.",
            needs: "4,000,000 to 132,000,000 bytes for each psample.",
        },
        TestNote {
            name: "rgb_kstest_test",
            measures: "Whether words are evenly spread over their range.",
            failure_suggests: "A bias in the high bits.",
            needs: "40,000 bytes for each psample.",
        },
        TestNote {
            name: "dab_bytedistrib",
            measures: "How often each value occurs in chosen bytes of words.",
            failure_suggests: "A small bias in one byte position.",
            needs: "614,400,000 bytes for each psample.",
        },
        TestNote {
            name: "dab_dct",
            measures: "Where the cosine transform of each block of words peaks.",
            failure_suggests: "A periodic component.",
            needs: "51,200,000 bytes for each psample.",
        },
        TestNote {
            name: "dab_filltree",
            measures: "How soon, and where, words overflow a small binary search tree.",
            failure_suggests: "Dependence in the order of words.",
            needs: "About 452,000,000 bytes for each psample.",
        },
        TestNote {
            name: "dab_filltree2",
            measures: "How soon, and where, paths steered by single bits collide in a small \
                        tree.",
            failure_suggests: "Dependence among nearby bits.",
            needs: "About 116,800,000 bytes for each psample.",
        },
        TestNote {
            name: "dab_monobit2",
            measures: "The number of ones in blocks of many sizes.",
            failure_suggests: "A bias that is small or that drifts.",
            needs: "260,000,000 bytes for each psample.",
        },
    ],
    headline_metrics: &["failed_rows", "weak_rows"],
    ..Definition::DEFAULT
};

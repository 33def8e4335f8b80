//! PractRand and its families of tests, in plain words.

use crate::{Definition, NativeEngine, Setting, TestNote, VersionProbe};

pub(super) const PROGRAM: &str = "RNG_test";
pub(super) const TLMAX: &str = "tlmax";
pub(super) const TLMIN: &str = "tlmin";
pub(super) const FOLDING: &str = "tf";
pub(super) const TEST_SET: &str = "te";

static ENGINE: NativeEngine = NativeEngine {
    name: "PractRand",
    dependency: "practrand",
    programs: &[PROGRAM],
    other_files: &[],
    version_probe: Some(VersionProbe {
        args: &["-version"],
        pattern: r"PractRand version (\d[\d.]*)",
    }),
};

const LONG_ENOUGH: &str = "Runs once the input is long enough for it. `[LowN/M]` before its name \
                        means that it saw only the low N bits of every M.";

pub(super) static PRACTRAND: Definition = Definition {
    title: "PractRand",
    about: "A fast battery that reads on and reports at each doubling of the length, so it shows \
            how much output it takes to reveal a fault. It is strongest against algorithmic \
            generators, and also tests the low bits of words on their own.",
    rule: "Failed on any `FAIL`; a warning on any of the four suspicious grades. A perfect \
            source gets a warning in about 3% of runs, and practically never fails.",
    native: Some(&ENGINE),
    settings: &[
        Setting {
            key: TLMAX,
            value: "SIZE",
            help: "The length to test, in place of the profile's: `64MB`, `1TB`, `2^30` or a \
                    number of bytes. Units are powers of 1024. A generator is piped to the \
                    engine and never stored.",
        },
        Setting {
            key: TLMIN,
            value: "SIZE",
            help: "The length of the first report. By default an eighth of `tlmax`, and at least 256KB.",
        },
        Setting {
            key: FOLDING,
            value: "0|1|2",
            help: "Folding: 0 tests only the data as it is, 1 (the default) also its low bits, and 2 \
               many more choices of bits.",
        },
        Setting {
            key: TEST_SET,
            value: "0|1|10",
            help: "The tests: 0 (the default) is the core set, 1 the expanded set, and 10 the special \
               birthday test.",
        },
    ],
    tests: &[
        TestNote {
            name: "BCFN",
            measures: "Patterns in whether successive blocks hold more ones than zeros, at many \
                        block sizes.",
            failure_suggests: "A bias, or a dependence over long distances.",
            needs: LONG_ENOUGH,
        },
        TestNote {
            name: "DC6",
            measures: "Patterns in the numbers of ones in neighbouring bytes.",
            failure_suggests: "Poor mixing from one output to the next.",
            needs: LONG_ENOUGH,
        },
        TestNote {
            name: "Gap-16",
            measures: "The distances between repeats of each 16-bit value.",
            failure_suggests: "Values that return too soon, too late or too regularly, as with a short \
                        period.",
            needs: LONG_ENOUGH,
        },
        TestNote {
            name: "FPF",
            measures: "The frequencies of values when the bits are read as small floating-point \
                        numbers.",
            failure_suggests: "Values that are unevenly spread, or too evenly.",
            needs: LONG_ENOUGH,
        },
        TestNote {
            name: "BDayS2",
            measures: "Repeats among the spacings of sorted values.",
            failure_suggests: "The lattice of a congruential or lagged generator.",
            needs: LONG_ENOUGH,
        },
        TestNote {
            name: "BRank",
            measures: "The ranks of matrices of bits, which grow with the input.",
            failure_suggests: "A linear generator, such as an LFSR, xorshift or Mersenne Twister.",
            needs: LONG_ENOUGH,
        },
        TestNote {
            name: "mod3n",
            measures: "Patterns in the remainders of successive blocks after division by 3.",
            failure_suggests: "Arithmetic structure from additions, multiplications and rotations.",
            needs: LONG_ENOUGH,
        },
        TestNote {
            name: "TMFn",
            measures: "Relations among three outputs that lie a large power of two apart.",
            failure_suggests: "A congruential generator with a power-of-two modulus.",
            needs: "Only long inputs.",
        },
    ],
    headline_metrics: &["total_tests_at_final_checkpoint"],
    ..Definition::DEFAULT
};

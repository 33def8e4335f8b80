//! AIS 31 in plain words.

use crate::{Definition, NativeEngine, TestNote};

pub(super) const LAUNCHER: &str = "randlab-ais31";

static NATIVE: NativeEngine = NativeEngine {
    name: "BSI AIS 31 V1",
    dependency: "ais31-headless",
    programs: &[LAUNCHER],
    other_files: &[],
    version_probe: None,
};

const SHARED: Definition = Definition {
    has_builtin: true,
    native: Some(&NATIVE),
    headline_metrics: &["ais31_outcomes_passed"],
    in_example: true,
    ..Definition::DEFAULT
};

pub(super) static T0: Definition = Definition {
    title: "AIS 31 T0",
    about: "The disjointness test of the German BSI: 65,536 words of 48 bits must all differ. It \
            catches a source that is stuck, loops or has very few states, and little else. \
            Version 3.0 (`ais31-v3`) has replaced it for new evaluations.",
    rule: "A duplicate fails, which happens to a perfect source once in 131,000 runs. If the input \
           is long enough, the test is then repeated once on fresh bits, and the repeat decides.",
    tests: &[TestNote {
        name: "T0",
        measures: "Whether any two of 65,536 words of 48 bits are equal.",
        failure_suggests: "Repeated data: a short period, a reused buffer or a stuck source.",
        needs: "393,216 bytes when the sample width divides 48, and more otherwise.",
    }],
    ..SHARED
};

const A_ROUND: &str = "20,000 bits a round; 652,500 bytes for all 257 rounds at width 8.";

pub(super) static T1_T5: Definition = Definition {
    title: "AIS 31 T1-T5",
    about: "Five simple tests of the German BSI, each on 257 blocks of 20,000 bits. Some blocks are \
            consecutive bits and the others hold one bit position of the samples. The limits are \
            wide, so only gross faults fail. Version 3.0 (`ais31-v3`) has replaced them for new \
            evaluations.",
    rule: "All 1,285 basic tests must pass; a perfect source misses that in 0.16% of runs. If \
           exactly one fails and the input is long enough, one repeat on fresh bits decides.",
    tests: &[
        TestNote {
            name: "T1",
            measures: "The number of ones, which must be from 9,655 to 10,345.",
            failure_suggests: "A bias, or a stuck bit position.",
            needs: A_ROUND,
        },
        TestNote {
            name: "T2",
            measures: "How evenly the sixteen four-bit patterns occur, as a chi-square.",
            failure_suggests: "Favoured short patterns or, if it is very low, a counter.",
            needs: A_ROUND,
        },
        TestNote {
            name: "T3",
            measures: "The number of runs of zeros and of ones, for lengths 1 to 5 and longer.",
            failure_suggests: "Bits that change too often or too seldom.",
            needs: A_ROUND,
        },
        TestNote {
            name: "T4",
            measures: "Whether 34 equal bits occur in a row.",
            failure_suggests: "A source that stalls, or gaps filled with a constant.",
            needs: A_ROUND,
        },
        TestNote {
            name: "T5",
            measures: "Finds the shift, up to 5,000, at which the first half of a block most \
                       resembles itself, and measures that shift again on the second half.",
            failure_suggests: "A periodic signal, such as a clock or a linear generator's low bits.",
            needs: A_ROUND,
        },
    ],
    ..SHARED
};

pub(super) static P2: Definition = Definition {
    title: "AIS 31 P2",
    about: "The German BSI's tests for the raw signal of a physical source: bias, dependence on \
            the last one to three bits, and an estimate of entropy. Each test starts where the \
            one before it ended. Version 3.0 (`ais31-v3`) has replaced them for new evaluations.",
    rule: "All nine basic tests must pass; a perfect source misses that in 0.06% of runs. If \
           exactly one fails and the input is long enough, one repeat on fresh bits decides.",
    tests: &[
        TestNote {
            name: "T6a",
            measures: "How far the share of ones is from a half. It must be under 0.025.",
            failure_suggests: "A large bias.",
            needs: "100,000 bits.",
        },
        TestNote {
            name: "T6b",
            measures: "The difference between the shares of ones after a zero and after a one. It \
                       must be under 0.02.",
            failure_suggests: "Each bit depends on the one before.",
            needs: "About 400,000 bits; more if the source is biased.",
        },
        TestNote {
            name: "T7a",
            measures: "Whether the bit two places back changes the share of ones. Two \
                       chi-squares, each at most 15.13.",
            failure_suggests: "Memory that reaches back two bits.",
            needs: "About 1,200,000 bits; more if some pattern is rare.",
        },
        TestNote {
            name: "T7b",
            measures: "Whether the bit three places back changes the share of ones. Four \
                       chi-squares, each at most 15.13.",
            failure_suggests: "Memory that reaches back three bits.",
            needs: "About 3,200,000 bits; more if some pattern is rare.",
        },
        TestNote {
            name: "T8",
            measures: "Coron's estimate of the entropy of a byte, from the distances between \
                       equal bytes. It must be above 7.976 bits.",
            failure_suggests: "Some bytes recur too soon, through bias or dependence.",
            needs: "258,560 bytes after the end of T7b.",
        },
    ],
    headline_metrics: &["ais31_outcomes_passed", "T8"],
    ..SHARED
};

pub(super) static V3: Definition = Definition {
    title: "AIS 20/31 version 3.0",
    about: "The German BSI's current tests of a generator's output: two counts and two predictors, \
            each on bits of its own. They catch gross faults only. This suite was written from \
            second-hand accounts of the standard.",
    rule: "All four tests must pass. A perfect source misses that in about 1.5% of trials, nearly \
           always by a lucky run of guesses in T3 or T4. If the input is long enough, the suite is \
           then run once more on fresh bits, and the repeat decides.",
    has_builtin: true,
    tests: &[
        TestNote {
            name: "T1",
            measures: "The number of ones, which must be from 9,655 to 10,345.",
            failure_suggests: "A bias.",
            needs: "20,000 bits.",
        },
        TestNote {
            name: "T2",
            measures: "How evenly the sixteen four-bit patterns occur, as a chi-square. It must \
                       lie between 1.03 and 57.4.",
            failure_suggests: "Favoured short patterns or, if it is very low, a counter.",
            needs: "20,000 bits.",
        },
        TestNote {
            name: "T3",
            measures: "SP 800-90B's MultiMMC estimate, which must be at least 0.95 a bit.",
            failure_suggests: "Bits that can be guessed from the sixteen before them.",
            needs: "1,000,000 bits.",
        },
        TestNote {
            name: "T4",
            measures: "SP 800-90B's LZ78Y estimate, which must be at least 0.95 a bit.",
            failure_suggests: "Strings of bits that tend to go on as they did before.",
            needs: "1,000,000 bits.",
        },
    ],
    headline_metrics: &["T3", "T4"],
    ..Definition::DEFAULT
};

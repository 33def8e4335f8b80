//! What the three suites are, in plain words.

use super::native::ENGINE;
use randlab_schema::{Purpose, Role, SuiteId};

use crate::{Definition, Headline, Setting, TestNote};

const SAMPLES: Setting = Setting {
    key: "samples",
    value: "N",
    help: "Samples to assess, from 20 to 100,000,000. The default, and the standard's least, is 1,000,000.",
};

const SEED: Setting = Setting {
    key: "seed",
    value: "N",
    help: "Seed of the shuffles in the permutation tests; 1 by default. Built-in engine only.",
};

const EXHAUSTIVE: Setting = Setting {
    key: "exhaustive",
    value: "true|false",
    help: "Run every permutation test even after a test has failed, as NIST's tool always does. \
           It can take several minutes. False by default.",
};

const MOST_COMMON_VALUE: TestNote = TestNote {
    name: "most-common-value",
    measures: "How often the most common value occurs.",
    failure_suggests: "A low figure means that some values are likelier than others.",
    needs: "Any samples.",
};

/// The suite and metric of the estimate that holds without assuming independent samples.
pub const MIN_ENTROPY: (SuiteId, &str) = (SuiteId::EntropyNonIid, "min_entropy");

const SHARED: Definition = Definition {
    has_builtin: true,
    native: Some(&ENGINE),
    headline: Headline::Figure,
    ..Definition::DEFAULT
};

pub static NON_IID: Definition = Definition {
    title: "NIST SP 800-90B, non-IID track",
    about: "Estimates the min-entropy of a raw noise source, in bits a sample, as the lowest of ten \
            cautious estimates. A perfect source scores about 7.1 of 8, and so does any passable \
            generator: the figure does not rank generators. A figure far below the width means \
            that samples are biased or can be predicted from earlier ones.",
    rule: "It only measures: passed once it has its figures, and failed at zero entropy, which a \
           perfect source never gives. A warning means that the data was too short for an estimator.",
    settings: &[
        SAMPLES,
        Setting {
            key: "blocks",
            value: "N|all",
            help: "Successive blocks of samples to assess, for a minimum, median and spread; 1 by default.",
        },
        Setting {
            key: "conditioned",
            value: "true|false",
            help: "Assess the output of a conditioning component, as a bit string only. False by default.",
        },
    ],
    tests: &[
        MOST_COMMON_VALUE,
        TestNote {
            name: "collision",
            measures: "How soon, on average, a bit value comes up again.",
            failure_suggests: "A low figure means bias, or neighbouring bits that tend to agree.",
            needs: "Bits.",
        },
        TestNote {
            name: "markov",
            measures: "The likeliest run of 128 bits if each bit depends on the one before.",
            failure_suggests: "A low figure means that bits tend to stick or to alternate.",
            needs: "Bits.",
        },
        TestNote {
            name: "compression",
            measures: "How far apart equal blocks of six bits lie. It often sets the result for good data.",
            failure_suggests: "A figure well below 0.85 a bit means that blocks come back too soon.",
            needs: "6,012 bits.",
        },
        TestNote {
            name: "t-tuple",
            measures: "How often the most common short sequences occur.",
            failure_suggests: "A low figure means that the source favours some patterns.",
            needs: "A value that occurs 35 times.",
        },
        TestNote {
            name: "lrs",
            measures: "How often long sequences occur twice, up to the longest repeated substring.",
            failure_suggests: "A low figure means a short period, or a buffer that was read twice.",
            needs: "A repeat longer than any that occurs 35 times.",
        },
        TestNote {
            name: "multi-mcw",
            measures: "How well the most common value in a recent window predicts the next.",
            failure_suggests: "A low figure means a bias that drifts.",
            needs: "4,096 symbols.",
        },
        TestNote {
            name: "lag",
            measures: "How well the value 1 to 128 places back predicts the next.",
            failure_suggests: "A low figure means periodic interference, or sampling faster than the noise changes.",
            needs: "Any samples.",
        },
        TestNote {
            name: "multi-mmc",
            measures: "How well Markov models of order 1 to 16 predict the next value.",
            failure_suggests: "A low figure means that the source has memory.",
            needs: "Any samples.",
        },
        TestNote {
            name: "lz78y",
            measures: "How well a dictionary of earlier strings predicts the next value.",
            failure_suggests: "A low figure means that strings recur with the same continuation.",
            needs: "Any samples.",
        },
    ],
    headline_metrics: &["min_entropy", "min_entropy_median"],
    role: Role {
        purpose: Purpose::Measurement,
        ..Role::DEFAULT
    },
    ..SHARED
};

pub static IID: Definition = Definition {
    title: "NIST SP 800-90B, IID track",
    about: "Tests whether samples are independent and identically distributed (IID), and gives the \
            min-entropy that holds if they are. Biased samples can be IID. A failure means that \
            samples depend on each other or drift; the non-IID figure is then the one to use.",
    rule: "Failed if any of 22 tests fails at its level of about 0.1%, or the data is constant. \
           A perfect source fails about 2% of the time. Unless the suite is named, it has a budget \
           of shuffles, and a warning means that a test was still open at the end of it.",
    settings: &[SAMPLES, SEED, EXHAUSTIVE],
    tests: &[
        TestNote {
            name: "chi-square-independence",
            measures: "Whether pairs of neighbouring samples, or tuples of bits, occur as often as their parts imply.",
            failure_suggests: "A sample depends on the one before it.",
            needs: "Enough samples for more bins of five than there are distinct values.",
        },
        TestNote {
            name: "chi-square-goodness-of-fit",
            measures: "Whether the ten tenths of the data have the same distribution.",
            failure_suggests: "The source drifts, as while it warms up.",
            needs: "Enough samples for two bins of five in each tenth.",
        },
        TestNote {
            name: "longest-repeated-substring",
            measures: "Whether the longest sequence that occurs twice is longer than chance allows.",
            failure_suggests: "A short period, or a buffer that was read twice.",
            needs: "Any samples.",
        },
        TestNote {
            name: "permutation",
            measures: "Whether any of 19 statistics ranks in the outer 0.05% among 10,000 shuffles of the data.",
            failure_suggests: "The order of the samples matters: there are trends, runs or periodic interference.",
            needs: "Any samples.",
        },
        MOST_COMMON_VALUE,
    ],
    has_budget: true,
    headline_metrics: &["valid_min_entropy"],
    role: Role {
        purpose: Purpose::NoiseTest,
        // Sections 5.1 and 5.2.
        row_false_alarm_rate: 0.001,
        ..Role::DEFAULT
    },
    ..SHARED
};

pub static RESTART: Definition = Definition {
    title: "NIST SP 800-90B, restart tests",
    about: "Checks an entropy estimate, H_I, against 1000 restarts of the source with 1000 samples \
            each. A failure means that the source behaves alike after every restart, or that H_I \
            is too high. On one continuous capture it says nothing about restarts.",
    rule: "Failed if one value fills too much of a row or column, if rows or columns have less than \
           half of H_I, or on the IID track if they are not IID. A source that has exactly H_I fails \
           the first at most 1% of the time, and a perfect one the last about 4% of the time.",
    settings: &[
        Setting {
            key: "h_i",
            value: "BITS",
            help: "The initial estimate in bits a sample, from a separate capture. By default, \
                   the non-IID estimate of the input itself.",
        },
        Setting {
            key: "track",
            value: "non-iid|iid",
            help: "How rows and columns are assessed; non-iid by default.",
        },
        Setting {
            help: "Always 1000000: the standard fixes the size of the matrix.",
            ..SAMPLES
        },
        SEED,
        EXHAUSTIVE,
    ],
    tests: &[
        TestNote {
            name: "sanity-check",
            measures: "The highest count of one value in any row or column, against a cutoff that H_I sets.",
            failure_suggests: "The source gives the same value at the same time after each restart, or H_I is too high.",
            needs: "1000 restarts of 1000 samples.",
        },
        TestNote {
            name: "validation",
            measures: "The entropy of the data read by rows and by columns, against half of H_I.",
            failure_suggests: "One restart's output helps to predict another's.",
            needs: "1000 restarts of 1000 samples.",
        },
    ],
    reads_restart_data: true,
    headline_metrics: &["min(H_r, H_c, H_I)"],
    role: Role {
        purpose: Purpose::NoiseTestIf {
            setting: "restart_data",
            flag: "--restart-data",
        },
        // Section 3.1.4.3.
        row_false_alarm_rate: 0.01,
        ..Role::DEFAULT
    },
    ..SHARED
};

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
           It can take most of an hour. False by default.",
};

const fn note(
    name: &'static str,
    measures: &'static str,
    failure_suggests: &'static str,
    needs: &'static str,
) -> TestNote {
    TestNote {
        name,
        measures,
        failure_suggests,
        needs,
    }
}

const MOST_COMMON_VALUE: TestNote = note(
    "most-common-value",
    "How often the most common value occurs.",
    "A low figure means that some values are likelier than others.",
    "Any samples.",
);

/// The suite and metric of the estimate that holds without assuming independent samples.
pub const MIN_ENTROPY: (SuiteId, &str) = (SuiteId::EntropyNonIid, "min_entropy");

pub static NON_IID: Definition = Definition {
    title: "NIST SP 800-90B, non-IID track",
    about: "Estimates the min-entropy of a raw noise source, in bits a sample, as the lowest of ten \
            cautious estimates. A perfect source scores about 7.1 of 8, and so does any passable \
            generator: the figure does not rank generators. A figure far below the width means \
            that samples are biased or can be predicted from earlier ones.",
    rule: "It only measures: passed once it has its figures, and failed at zero entropy, which a \
           perfect source never gives. A warning means that the data was too short for an estimator.",
    has_builtin: true,
    native: Some(&ENGINE),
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
        note(
            "collision",
            "How soon, on average, a bit value comes up again.",
            "A low figure means bias, or neighbouring bits that tend to agree.",
            "Bits.",
        ),
        note(
            "markov",
            "The likeliest run of 128 bits if each bit depends on the one before.",
            "A low figure means that bits tend to stick or to alternate.",
            "Bits.",
        ),
        note(
            "compression",
            "How far apart equal blocks of six bits lie. It often sets the result for good data.",
            "A figure well below 0.85 a bit means that blocks come back too soon.",
            "6,012 bits.",
        ),
        note(
            "t-tuple",
            "How often the most common short sequences occur.",
            "A low figure means that the source favours some patterns.",
            "A value that occurs 35 times.",
        ),
        note(
            "lrs",
            "How often long sequences occur twice, up to the longest repeated substring.",
            "A low figure means a short period, or a buffer that was read twice.",
            "A repeat longer than any that occurs 35 times.",
        ),
        note(
            "multi-mcw",
            "How well the most common value in a recent window predicts the next.",
            "A low figure means a bias that drifts.",
            "4,096 symbols.",
        ),
        note(
            "lag",
            "How well the value 1 to 128 places back predicts the next.",
            "A low figure means periodic interference, or sampling faster than the noise changes.",
            "Any samples.",
        ),
        note(
            "multi-mmc",
            "How well Markov models of order 1 to 16 predict the next value.",
            "A low figure means that the source has memory.",
            "Any samples.",
        ),
        note(
            "lz78y",
            "How well a dictionary of earlier strings predicts the next value.",
            "A low figure means that strings recur with the same continuation.",
            "Any samples.",
        ),
    ],
    headline_metrics: &["min_entropy", "min_entropy_median"],
    headline: Headline::Figure,
    role: Role {
        purpose: Purpose::Measurement,
        ..Role::DEFAULT
    },
    ..Definition::DEFAULT
};

pub static IID: Definition = Definition {
    title: "NIST SP 800-90B, IID track",
    about: "Tests whether samples are independent and identically distributed (IID), and gives the \
            min-entropy that holds if they are. Biased samples can be IID. A failure means that \
            samples depend on each other or drift; the non-IID figure is then the one to use.",
    rule: "Failed if any of 22 tests fails at its level of about 0.1%, or the data is constant. \
           A perfect source fails about 2% of the time.",
    has_builtin: true,
    native: Some(&ENGINE),
    settings: &[SAMPLES, SEED, EXHAUSTIVE],
    tests: &[
        note(
            "chi-square-independence",
            "Whether pairs of neighbouring samples, or tuples of bits, occur as often as their parts imply.",
            "A sample depends on the one before it.",
            "Enough samples for more bins of five than there are distinct values.",
        ),
        note(
            "chi-square-goodness-of-fit",
            "Whether the ten tenths of the data have the same distribution.",
            "The source drifts, as while it warms up.",
            "Enough samples for two bins of five in each tenth.",
        ),
        note(
            "longest-repeated-substring",
            "Whether the longest sequence that occurs twice is longer than chance allows.",
            "A short period, or a buffer that was read twice.",
            "Any samples.",
        ),
        note(
            "permutation",
            "Whether any of 19 statistics ranks in the outer 0.05% among 10,000 shuffles of the data.",
            "The order of the samples matters: there are trends, runs or periodic interference.",
            "Any samples.",
        ),
        MOST_COMMON_VALUE,
    ],
    headline_metrics: &["valid_min_entropy"],
    headline: Headline::Figure,
    role: Role {
        purpose: Purpose::NoiseTest,
        // Sections 5.1 and 5.2.
        row_false_alarm_rate: 0.001,
        ..Role::DEFAULT
    },
    ..Definition::DEFAULT
};

pub static RESTART: Definition = Definition {
    title: "NIST SP 800-90B, restart tests",
    about: "Checks an entropy estimate, H_I, against 1000 restarts of the source with 1000 samples \
            each. A failure means that the source behaves alike after every restart, or that H_I \
            is too high. On one continuous capture it says nothing about restarts.",
    rule: "Failed if one value fills too much of a row or column, if rows or columns have less than \
           half of H_I, or on the IID track if they are not IID. A source that has exactly H_I fails \
           the first at most 1% of the time, and a perfect one the last about 4% of the time.",
    has_builtin: true,
    native: Some(&ENGINE),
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
        note(
            "sanity-check",
            "The highest count of one value in any row or column, against a cutoff that H_I sets.",
            "The source gives the same value at the same time after each restart, or H_I is too high.",
            "1000 restarts of 1000 samples.",
        ),
        note(
            "validation",
            "The entropy of the data read by rows and by columns, against half of H_I.",
            "One restart's output helps to predict another's.",
            "1000 restarts of 1000 samples.",
        ),
    ],
    headline_metrics: &["min(H_r, H_c, H_I)"],
    headline: Headline::Figure,
    role: Role {
        purpose: Purpose::NoiseTestIf {
            setting: "restart_data",
            flag: "--restart-data",
        },
        // Section 3.1.4.3.
        row_false_alarm_rate: 0.01,
        ..Role::DEFAULT
    },
    ..Definition::DEFAULT
};

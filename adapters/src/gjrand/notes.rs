//! `mcp` and its subtests, in plain words.

use crate::{Definition, Headline, NativeEngine, TestNote};

pub(super) const PROGRAM: &str = "mcp";

static ENGINE: NativeEngine = NativeEngine {
    name: "gjrand",
    dependency: "gjrand",
    programs: &[PROGRAM],
    other_files: &["bin/binr", "bin/slicerda"],
    version_probe: None,
};

pub(super) static MCP: Definition = Definition {
    title: "gjrand mcp",
    about: "Thirteen tests of uniform bits from the gjrand library, summed up in one p-value. \
            They look at the distances between repeats, the weights of words, linear structure \
            and correlation.",
    rule: "Failed when the overall P is at most 1e-6; a warning when it or any subtest's P is \
            at most 0.1. A perfect source gets a warning in about 75% of runs, and by design \
            fails one in a million.",
    native: Some(&ENGINE),
    tests: &[
        TestNote {
            name: "binr",
            measures: "The ranks of ever larger matrices of bits.",
            failure_suggests: "A linear generator, or stuck bits.",
            needs: "10 MiB, of which it reads 1/280.",
        },
        TestNote {
            name: "rda",
            measures: "The distances between repeats of each byte value.",
            failure_suggests: "Bytes that are unevenly spread or that recur in a rhythm.",
            needs: "10 MiB, of which it reads all.",
        },
        TestNote {
            name: "z9",
            measures: "Patterns in the numbers of ones in successive words; with `-t`, in the \
                        numbers of changes from bit to bit.",
            failure_suggests: "A sparse or dense word makes the next ones so too.",
            needs: "10 MiB, of which it reads all.",
        },
        TestNote {
            name: "diff12",
            measures: "The distribution of repeated differences of successive words, to twelve \
                        orders.",
            failure_suggests: "Words that follow a polynomial or additive rule.",
            needs: "10 MiB, of which it reads 1/7.",
        },
        TestNote {
            name: "lownda",
            measures: "The distances between pairs of values in the low four bits of words.",
            failure_suggests: "Weak low bits, as in a congruential generator.",
            needs: "10 MiB, of which it reads 1/2.",
        },
        TestNote {
            name: "nda",
            measures: "The distances between pairs of four-bit values.",
            failure_suggests: "Dependence over a short range.",
            needs: "10 MiB, of which it reads 1/28.",
        },
        TestNote {
            name: "v256",
            measures: "How evenly values made from the input fill a table.",
            failure_suggests: "Values that are favoured or avoided, or a spread that is too even.",
            needs: "10 MiB, of which it reads all.",
        },
        TestNote {
            name: "mod3",
            measures: "Patterns in the remainders of successive words after division by 3.",
            failure_suggests: "Arithmetic structure.",
            needs: "10 MiB, of which it reads all.",
        },
        TestNote {
            name: "selfcor",
            measures: "The correlation of the bits with themselves, at many distances.",
            failure_suggests: "A period or an echo.",
            needs: "10 MiB, of which it reads all.",
        },
        TestNote {
            name: "rda16",
            measures: "The distances between repeats of each 16-bit value.",
            failure_suggests: "A short period, or dependence between neighbouring bytes.",
            needs: "10 MiB, of which it reads 1/12.",
        },
        TestNote {
            name: "sh5da",
            measures: "The distances between repeats of the order in which five words fall.",
            failure_suggests: "Dependence in the high bits of successive words.",
            needs: "10 MiB, of which it reads all.",
        },
        TestNote {
            name: "slicerda",
            measures: "The distances between repeats in narrow slices of successive words.",
            failure_suggests: "A fault in a few bit positions.",
            needs: "10 MiB, of which it reads 1/3.",
        },
    ],
    headline_metrics: &["overall_p_value"],
    headline: Headline::Figure,
    ..Definition::DEFAULT
};

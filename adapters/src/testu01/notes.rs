//! The three batteries and their tests, in plain words.

use randlab_schema::Role;

use crate::{Definition, NativeEngine, TestNote, VersionProbe};

pub(crate) const RUNNER: &str = "randlab-testu01";

static ENGINE: NativeEngine = NativeEngine {
    name: "TestU01",
    dependency: "testu01",
    programs: &[RUNNER],
    other_files: &[],
    version_probe: Some(VersionProbe {
        args: &["--version"],
        pattern: r"TestU01 (\d[\d.]*)",
    }),
};

pub(crate) const SHARED: Definition = Definition {
    native: Some(&ENGINE),
    headline_metrics: &["suspect_p_values"],
    role: Role {
        // TestU01 flags a p-value outside [0.001, 0.999].
        row_false_alarm_rate: 0.002,
        ..Role::DEFAULT
    },
    ..Definition::DEFAULT
};

pub(super) static RABBIT: Definition = Definition {
    title: "TestU01 Rabbit",
    about: "TestU01's broad battery for a finite file of bits: up to 40 statistics on patterns, \
            runs, spectra, compression and linear structure. It finds faults of hardware and of \
            algorithms alike.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. A perfect source fails that in \
            about 12% of runs.",
    tests: &[
        MULTINOMIAL,
        HAMMING_CORRELATION,
        HAMMING_INDEPENDENCE,
        RANDOM_WALK,
        TestNote {
            name: "ClosePairsBitMatch",
            measures: "Makes points from words, and finds the pair that share the most leading \
                        bits.",
            failure_suggests: "Repeated output, or points that keep too far apart, as on a lattice.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "AppearanceSpacings",
            measures: "The distance back to the last occurrence of each block: Maurer's \
                        estimate of entropy.",
            failure_suggests: "Data that can be compressed, or blocks that recur too regularly.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "LinearComp",
            measures: "How the shortest shift register that yields the bits grows with them: \
                        the number of jumps, and their sizes.",
            failure_suggests: "A linear generator, such as an LFSR or xorshift.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "LempelZiv",
            measures: "The number of distinct phrases that a Lempel-Ziv compressor finds.",
            failure_suggests: "Repeated material, or a bias.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "Fourier1",
            measures: "The spread of the Fourier coefficients of one long block.",
            failure_suggests: "A strong periodic component.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "Fourier3",
            measures: "The power at each frequency, summed over many blocks.",
            failure_suggests: "A weak periodic component, such as a clock or mains hum.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "LongestHeadRun",
            measures: "The longest run of ones.",
            failure_suggests: "A source that sticks, or a filter that cuts long runs.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "PeriodsInStrings",
            measures: "How often short strings overlap with shifted copies of themselves.",
            failure_suggests: "Short repeating patterns.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "HammingWeight",
            measures: "The distribution of the number of ones in a word.",
            failure_suggests: "A bias, or dependence within a word.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "AutoCor",
            measures: "How often a bit differs from the one 1 or 2 places later.",
            failure_suggests: "Sampling faster than the source changes.",
            needs: "8,192 bytes.",
        },
        TestNote {
            name: "Run",
            measures: "The lengths of runs of equal bits, and the bits that a given number of \
                        runs take up.",
            failure_suggests: "Bits that tend to repeat or to alternate.",
            needs: "8,192 bytes. It cannot finish on data that changes too seldom.",
        },
        TestNote {
            name: "MatrixRank",
            measures: "The ranks of square matrices of bits, with sides of 32, 320 and 1024.",
            failure_suggests: "Linear relations among the bits.",
            needs: "8,192 bytes; 640,000 and 6,553,600 for the larger sides.",
        },
    ],
    ..SHARED
};

pub(super) static ALPHABIT: Definition = Definition {
    title: "TestU01 Alphabit",
    about: "TestU01's fast battery for hardware generators: 17 statistics on bias and on \
            dependence between nearby bits. It does not look for linear structure.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. A perfect source fails that in \
            about 4% of runs.",
    has_builtin: true,
    tests: ALPHABIT_TESTS,
    ..SHARED
};

pub(super) static BLOCK_ALPHABIT: Definition = Definition {
    title: "TestU01 BlockAlphabit",
    about: "Alphabit six times over, after regrouping the bits of each 32 words in blocks of 1, \
            2, 4, 8, 16 and 32. That brings the same bit of successive words together, so it \
            finds a fault that lives in one bit position.",
    rule: "Failed when any p-value is outside [0.001, 0.999]. A perfect source fails that in \
            about 25% of runs.",
    has_builtin: true,
    tests: ALPHABIT_TESTS,
    ..SHARED
};

const ALPHABIT_TESTS: &[TestNote] = &[
    MULTINOMIAL,
    HAMMING_CORRELATION,
    HAMMING_INDEPENDENCE,
    RANDOM_WALK,
];

const MULTINOMIAL: TestNote = TestNote {
    name: "MultinomialBitsOver",
    measures: "How often each pattern of a given length occurs, at every bit position.",
    failure_suggests: "A bias, or bits that depend on their close neighbours.",
    needs: "8,192 bytes.",
};

const HAMMING_CORRELATION: TestNote = TestNote {
    name: "HammingCorr",
    measures: "Whether the number of ones in a block is correlated with that in the \
                        next.",
    failure_suggests: "A bias that drifts, or a memory longer than a word.",
    needs: "8,192 bytes.",
};

const HAMMING_INDEPENDENCE: TestNote = TestNote {
    name: "HammingIndep",
    measures: "Whether the numbers of ones in two neighbouring blocks are independent \
                        in any way.",
    failure_suggests: "Each word carries over into the next, as in a simple recurrence.",
    needs: "8,192 bytes.",
};

const RANDOM_WALK: TestNote = TestNote {
    name: "RandomWalk1",
    measures: "Takes bits as steps up and down, and checks five features of the walks: \
                        steps up (H), highest point (M), time above zero (J), returns to zero \
                        (R) and changes of sign (C).",
    failure_suggests: "A bias, or bits that tend to repeat or to alternate.",
    needs: "8,192 bytes; 37,560 for Rabbit's longest walks.",
};

//! SP 800-22 in plain words.

use randlab_schema::stats::sts::Test;

use crate::{Definition, Headline, NativeEngine, Setting, TestNote, VersionProbe};

pub static DEFINITION: Definition = Definition {
    title: "NIST SP 800-22",
    about: "Cuts the input into streams and puts each through 15 tests of balance, runs, patterns, \
        spectrum and linear structure, which give 188 p-values a stream. It is meant for output \
        that should be perfectly uniform, so raw noise nearly always fails it.",
    rule: "A row fails when the share of streams with p of at least 0.01 is more than three \
        standard deviations from 99%, or when, from 10 streams up, its p-values fill ten bins \
        unevenly (p below 0.0001). One failed row fails the suite. A perfect source does that in \
        about nine runs of ten at 10 or 100 streams, and in half or more of larger runs.",
    has_builtin: true,
    native: Some(&NativeEngine {
        name: "arcetri/sts",
        dependency: "nist-sts",
        programs: &["sts"],
        other_files: &[],
        version_probe: Some(VersionProbe {
            args: &["-h"],
            pattern: r"Version: (\S+)",
        }),
    }),
    settings: SETTINGS,
    tests: &TESTS,
    headline_metrics: &["Frequency", "Runs", "DFT"],
    in_example: true,
    headline: Headline::PassRates("streams"),
    role: crate::streams::ROLE,
    ..Definition::DEFAULT
};

const SETTINGS: &[Setting] = &[
    Setting {
        key: "variant",
        value: "arcetri|nist",
        help: "Whose numbers to give: arcetri/sts 3.2.7 (the default) or NIST's 2.1.2",
    },
    Setting {
        key: "tests",
        value: "NAME,...",
        help: "The tests to run, by name or number (default: all 15)",
    },
    Setting {
        key: "streams",
        value: "N",
        help: "The number of streams (default: by profile; `auto` takes what fits, up to 10,000)",
    },
    Setting {
        key: "stream_bits",
        value: "N",
        help: "The bits in each stream, from 10 (default: 1000000, or all of a shorter input)",
    },
    Setting {
        key: "alpha",
        value: "P",
        help: "A stream fails a row below this p-value; the verdict ignores it (default: 0.01)",
    },
    Setting {
        key: "block_frequency_m",
        value: "N",
        help: "The block length of block-frequency (default: 16384; 128 for the nist variant)",
    },
    Setting {
        key: "non_overlapping_m",
        value: "N",
        help: "The template length of non-overlapping-template (default: 9)",
    },
    Setting {
        key: "overlapping_m",
        value: "N",
        help: "The template length of overlapping-template (default: 9)",
    },
    Setting {
        key: "approximate_entropy_m",
        value: "N",
        help: "The pattern length of approximate-entropy (default: 10)",
    },
    Setting {
        key: "serial_m",
        value: "N",
        help: "The pattern length of serial (default: 16)",
    },
    Setting {
        key: "linear_complexity_m",
        value: "N",
        help: "The block length of linear-complexity (default: 500)",
    },
];

/// A test's name as it is typed.
pub fn name(test: Test) -> &'static str {
    TESTS[test as usize].name
}

/// In the order of [`Test::ALL`].
pub static TESTS: [TestNote; 15] = [
    TestNote {
        name: "frequency",
        measures: "Whether a stream has about as many ones as zeros.",
        failure_suggests: "A bias, as from a comparator offset or a stuck bit. Most other tests \
            then fail too, so mend this first.",
        needs: "Streams of 100 bits or more.",
    },
    TestNote {
        name: "block-frequency",
        measures: "Whether ones and zeros balance within each block of a stream.",
        failure_suggests: "A bias that comes and goes, as with drift or slow interference.",
        needs: "At least one block, of 20 bits or more.",
    },
    TestNote {
        name: "cumulative-sums",
        measures: "How far a walk strays that steps up for a one and down for a zero, from the \
            start of a stream and from its end.",
        failure_suggests: "A bias, perhaps only early or late in the stream.",
        needs: "Streams of 100 bits or more.",
    },
    TestNote {
        name: "runs",
        measures: "How often a bit differs from the one before it.",
        failure_suggests: "Neighbouring bits depend on each other, as when noise is sampled \
            faster than it changes. A stream too biased for this test counts as failing it.",
        needs: "Streams of 100 bits or more.",
    },
    TestNote {
        name: "longest-run",
        measures: "The longest stretch of ones in each block.",
        failure_suggests: "The source sticks now and then, or something cuts long stretches off.",
        needs: "Streams of 128 bits or more.",
    },
    TestNote {
        name: "rank",
        measures: "The rank of 32 by 32 matrices filled from the stream, with XOR as addition.",
        failure_suggests: "Some bits are XORs of others, as in a shift register or xorshift.",
        needs: "Streams of 1,024 bits to run, and 38,912 to be reliable.",
    },
    TestNote {
        name: "dft",
        measures: "How many peaks of the spectrum exceed the height that 5% should exceed.",
        failure_suggests: "Something periodic: hum, a clock that couples in, or repeated data. \
            The standard's variance is a little too small, so sound sources fail this row \
            at 10,000 streams.",
        needs: "Streams of 1,000 bits or more.",
    },
    TestNote {
        name: "non-overlapping-template",
        measures: "How often each of 148 nine-bit patterns occurs in each eighth of a stream.",
        failure_suggests: "Some short patterns are favoured. With so many rows, a few fail by \
            chance in most runs.",
        needs: "Streams long enough to hold each pattern many times: about 100,000 bits.",
    },
    TestNote {
        name: "overlapping-template",
        measures: "How often nine ones in a row occur in blocks of 1,032 bits, overlaps counted.",
        failure_suggests: "Stretches of ones are too common or too rare.",
        needs: "Streams of 1,032 bits to run, and 1,000,000 by the standard.",
    },
    TestNote {
        name: "universal",
        measures: "How long it takes for short words to recur, which tells how well the stream \
            would compress (Maurer's test).",
        failure_suggests: "The stream is redundant: some words are likelier than others.",
        needs: "Streams of 387,840 bits or more.",
    },
    TestNote {
        name: "approximate-entropy",
        measures: "How well the last ten bits predict the next one.",
        failure_suggests: "Short-range memory in the source.",
        needs: "Streams of 65,536 bits or more at the default length.",
    },
    TestNote {
        name: "random-excursions",
        measures: "How many times the up-and-down walk visits each level from -4 to +4 between \
            two returns to zero.",
        failure_suggests: "The walk lingers or hurries near zero, so nearby bits are related.",
        needs: "A walk that returns to zero 500 times. About three in five sound streams of \
            1,000,000 bits do; the others are left out.",
    },
    TestNote {
        name: "random-excursions-variant",
        measures: "How many times in all the up-and-down walk visits each level from -9 to +9.",
        failure_suggests: "The walk favours some levels, so nearby bits are related.",
        needs: "A walk that returns to zero 500 times, as for random-excursions.",
    },
    TestNote {
        name: "serial",
        measures: "Whether all 16-bit patterns, read at every position, are equally common.",
        failure_suggests: "Dependence within 16 bits, or data that repeats. Counts that are too \
            even point to a small deterministic generator.",
        needs: "Streams of 524,288 bits or more at the default length.",
    },
    TestNote {
        name: "linear-complexity",
        measures: "The shortest feedback shift register that produces each block of 500 bits.",
        failure_suggests: "The bits come from a short linear recurrence and can be predicted.",
        needs: "One block to run, and streams of 1,000,000 bits by the standard.",
    },
];

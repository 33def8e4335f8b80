//! ENT in plain words.

use randlab_schema::Role;

use crate::{Definition, NativeEngine, Setting, TestNote, VersionProbe};

pub(super) static DEFINITION: Definition = Definition {
    title: "ENT",
    about: "Five quick figures for the whole input: entropy, chi-square, mean, an estimate of pi \
            and serial correlation. They show bias and crude dependence between neighbours. Many \
            poor generators look perfect here.",
    rule: "ENT only measures. Zero entropy is `failed`. A chi-square within 1% of either end of \
           its distribution is a `warning`, which a perfect source gets in 2% of runs.",
    has_builtin: true,
    native: Some(&NativeEngine {
        name: "Fourmilab ENT",
        dependency: "ent",
        programs: &["ent"],
        other_files: &[],
        version_probe: Some(VersionProbe {
            args: &["-u"],
            // The 2008 release gives only its date.
            pattern: r"(?:Version |\w+ \d+\w\w, )(\d[\d.]*)",
        }),
    }),
    settings: &[Setting {
        key: "unit",
        value: "byte|bit",
        help: "What counts as one sample. The default is `byte`.",
    }],
    tests: &[
        TestNote {
            name: "entropy",
            measures: "The Shannon entropy of the sample counts: at most 8 bits a byte.",
            failure_suggests: "Some values are far more common than others. A high figure proves \
                               little, since a counter also reaches 8.",
            needs: "Thousands of bytes; on less, even a perfect source falls visibly short of 8.",
        },
        TestNote {
            name: "chi_square",
            measures: "How far the counts of the values are from equal, and how often chance \
                       would put them further.",
            failure_suggests: "Near 0%, a bias or repeated data. Near 100%, counts too even for \
                               chance, as from a counter or a short-period generator.",
            needs: "About 1,280 bytes for the percentage to be accurate.",
        },
        TestNote {
            name: "arithmetic_mean",
            measures: "The average sample: 127.5 for bytes and 0.5 for bits.",
            failure_suggests: "A bias, most of all in the high bits of a byte.",
            needs: "One byte.",
        },
        TestNote {
            name: "monte_carlo_pi",
            measures: "Pi, from the share of six-byte points that fall inside a circle.",
            failure_suggests: "A bias, or a link between bytes three apart.",
            needs: "Six bytes. The error shrinks slowly: about 0.004 at 1,000,000 bytes.",
        },
        TestNote {
            name: "serial_correlation",
            measures: "How well each sample predicts the next, from -1 to 1. Zero is ideal.",
            failure_suggests: "Memory in the source, such as sampling faster than the noise changes.",
            needs: "Samples that are not all equal.",
        },
    ],
    headline_metrics: &["entropy", "chi_square_exceed_percent", "serial_correlation"],
    in_example: true,
    role: Role {
        only_counts: true,
        ..Role::DEFAULT
    },
    ..Definition::DEFAULT
};

//! FIPS 140-2 in plain words.

use randlab_schema::Role;

use crate::{Definition, Headline, TestNote};

const NEEDS: &str = "2,504 bytes: one block, and a word before it.";

pub(super) static DEFINITION: Definition = Definition {
    title: "FIPS 140-2",
    about: "The five checks that `rngtest` makes of each 20,000 bits, with the same counts. They \
            find a hardware source that is stuck or grossly biased, and little else. A few failed \
            blocks are normal: a perfect source fails about 8 in 10,000.",
    rule: "Failed when any block fails, which is when `rngtest` exits with 1. A perfect source \
           fails that in 55% of runs of 1,000 blocks, so go by the verdict, which asks whether \
           chance explains the counts.",
    has_builtin: true,
    tests: &[
        TestNote {
            name: "monobit",
            measures: "The blocks that do not have 9,726 to 10,274 ones.",
            failure_suggests: "A bias, if well over 1 block in 10,000 fails.",
            needs: NEEDS,
        },
        TestNote {
            name: "poker",
            measures: "The blocks whose sixteen 4-bit values are too unevenly, or too evenly, \
                       frequent.",
            failure_suggests: "A bias or a short pattern, if well over 1 block in 10,000 fails.",
            needs: NEEDS,
        },
        TestNote {
            name: "runs",
            measures: "The blocks with too many or too few runs of zeros or ones of some length, \
                       from 1 to 6 or more.",
            failure_suggests: "Bits that tend to repeat or to alternate, if well over 3 blocks in \
                               10,000 fail.",
            needs: NEEDS,
        },
        TestNote {
            name: "long_run",
            measures: "The blocks with 26 equal bits in a row.",
            failure_suggests: "A source that sticks now and then, if well over 3 blocks in 10,000 \
                               fail.",
            needs: NEEDS,
        },
        TestNote {
            name: "continuous",
            measures: "The blocks in which a 32-bit word equals the one before.",
            failure_suggests: "A register that was read again before it had a new value. Chance \
                               does this to 1 block in 7 million.",
            needs: NEEDS,
        },
    ],
    headline_metrics: &["failed_blocks", "blocks"],
    headline: Headline::Figure,
    role: Role {
        only_counts: true,
        ..Role::DEFAULT
    },
    ..Definition::DEFAULT
};

//! gjrand.

use randlab_testkit::TestSource;

use super::{QUICK, gives, holds_input, lab_with, replay, rows};

#[test]
fn gjrand_recordings_are_judged() {
    let lab = lab_with(TestSource::Zeros, 10 << 20);
    let checks = format!(
        "[ -x bin/binr ]\n[ -z \"$(ls out)\" ]\n[ -f /dev/stdin ]\n{}",
        holds_input("-", 10 << 20)
    );
    for subtest in ["bin/binr", "bin/slicerda"] {
        lab.stand_in(subtest, "");
    }
    for (case, code, answers, metrics) in [
        ("good-tiny", 0, "warning pass", 14),
        ("good-tiny-low-p", 0, "warning suspect", 14),
        ("sticky-tiny", 0, "failed fail", 14),
        ("short-5MB", 1, "error inconclusive", 1),
        ("wrong-directory", 1, "error inconclusive", 0),
    ] {
        replay(
            &lab,
            "mcp",
            "--tiny -d out",
            &checks,
            &format!("gjrand/{case}"),
            code,
        );
        assert_eq!(
            rows(&gives(&lab, "gjrand-mcp", QUICK, answers)),
            metrics,
            "{case}"
        );
    }
}
